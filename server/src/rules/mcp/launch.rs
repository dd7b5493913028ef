//! How a server is started or reached.

use crate::base::Severity;
use crate::base::display::alternatives;
use crate::knowledge::clients::{Client, EntryBehaviour, UNKNOWN_CLIENT};
use crate::model::config::Server;
use crate::rules::case::Case;
use crate::rules::tools::domains::split_address;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

rules! {
    effect: "";

    /// A server has neither a `command` nor an address that its client reads, or not the one that its `type` needs.
    ///
    /// The address may be under another client's name: `serverUrl` is Windsurf's, `httpUrl` Gemini CLI's, and a nested
    /// `transport` Cline's.
    MISSING_COMMAND_OR_URL: "missing-command-or-url", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"docs": {"type": "http", "«serverUrl¦url»": "https://example.org/mcp"}}}"#);

    /// A server has a `url` but no `type`, and its client does not work the transport out.
    ///
    /// Claude Code, Amazon Q CLI and OpenCode cannot load it. Cline and Roo Code take it for SSE, which is a warning.
    URL_WITHOUT_TYPE: "url-without-type", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"docs": {«¦"type": "http", »"url": "https://example.org/mcp"}}}"#);

    /// `type` is not a transport in this client's spelling.
    ///
    /// Streamable HTTP is `http` in Claude Code, `streamableHttp` in Cline, `streamable-http` in Roo Code and `remote`
    /// in OpenCode, which also needs `local` spelled out.
    UNKNOWN_TRANSPORT: "unknown-transport", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"docs": {"type": "«streamableHttp¦http»", "url": "https://example.org/mcp"}}}"#);

    /// A server has both a `command` and a `url`.
    ///
    /// Roo Code refuses it. Claude Code uses the one that `type` names, which is a warning.
    COMMAND_AND_URL: "command-and-url", Error,
    case: Case::FILE,
    example: Example::file(".roo/mcp.json", r#"
        {"mcpServers": {"notes": {"type": "stdio", "command": "notes-mcp"«, "url": "https://example.org/mcp"¦»}}}"#);

    /// Claude Desktop's config names a remote server.
    ///
    /// That file starts local programs only. Add the server under Settings, Connectors, or use a stdio bridge.
    REMOTE_NOT_SUPPORTED: "remote-not-supported", Error,
    case: Case::FILE,
    example: Example::file("claude_desktop_config.json", r#"
        {"mcpServers": {"docs": {«"url": "https://example.org/mcp"¦"command": "npx", "args": ["mcp-remote", "https://example.org/mcp"]»}}}"#);

    /// `command` holds the program's arguments too.
    ///
    /// No shell runs it, so the whole string is looked up as one program. A path with spaces is fine.
    COMMAND_CONTAINS_ARGS: "command-contains-args", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": «"npx -y notes-mcp"¦"npx", "args": ["-y", "notes-mcp"]»}}}"#);

    /// `url` is not of the form `scheme://host`.
    INVALID_URL: "invalid-url", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"docs": {"type": "http", "url": "«¦https://»example.org/mcp"}}}"#);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Transport {
    Local,
    Http,
    Sse,
    Socket,
}

impl Transport {
    /// What a `type` means, in any client's spelling.
    fn meant_by(name: &str) -> Option<Transport> {
        Some(match name.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "stdio" | "local" => Transport::Local,
            "http" | "https" | "streamablehttp" | "httpstream" | "streamable" | "remote" | "url" => {
                Transport::Http
            }
            "sse" => Transport::Sse,
            "ws" | "websocket" => Transport::Socket,
            _ => return None,
        })
    }

    fn of_url(url: &str) -> Transport {
        match url.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/') {
            url if url.starts_with("ws://") || url.starts_with("wss://") => Transport::Socket,
            url if url.ends_with("/sse") => Transport::Sse,
            _ => Transport::Http,
        }
    }

    fn spelled_by(self, client: &Client) -> Option<&'static str> {
        let is_any_remote = |name| name == "remote" && self == Transport::Sse;
        client
            .transports
            .iter()
            .copied()
            .find(|&name| Transport::meant_by(name) == Some(self) || is_any_remote(name))
    }
}

pub fn check(server: Server, found: &mut Vec<Finding>) {
    let checks = [missing, untyped_url, unknown_transport, both, command_with_arguments, invalid_url];
    found.extend(checks.into_iter().filter_map(|check| check(server)));
}

fn declared(server: Server) -> Option<Transport> {
    Transport::meant_by(server.launch.tag()?)
}

fn missing(server: Server) -> Option<Finding> {
    let Server { client, entry, launch } = server;
    let (command, address) = (server.command(), server.address());
    if client.has(EntryBehaviour::LOCAL_ONLY)
        && command.is_none()
        && let Some(remote) = address.or(entry.field("transport"))
    {
        let finding = REMOTE_NOT_SUPPORTED
            .at(remote.key_span(), format!("{} starts only local programs from this file.", client.name));
        return Some(
            finding.effect("It skips this server: add it under Settings, Connectors, or use a stdio bridge."),
        );
    }
    let obeyed = if client.has(EntryBehaviour::OBEYS_TYPE) { declared(server) } else { None };
    let needed = match obeyed {
        Some(Transport::Local) if command.is_none() => "`command`, which its `type` needs".to_owned(),
        Some(Transport::Http | Transport::Sse | Transport::Socket) if address.is_none() => {
            format!("`{}`, which its `type` needs", client.addresses[0])
        }
        _ if command.is_some() || address.is_some() || is_not_a_launch(server) => return None,
        _ if client.has(EntryBehaviour::LOCAL_ONLY) => "`command`".to_owned(),
        _ => alternatives(&["command", client.addresses[0]]),
    };
    let finding = MISSING_COMMAND_OR_URL
        .at(entry.key_span(), format!("This server has no {needed}."))
        .effect(server.cost());
    let foreign = UNKNOWN_CLIENT
        .addresses
        .iter()
        .find_map(|key| launch.field(key))
        .filter(|foreign| foreign.key_name() != Some("tcp") && launch.get(client.addresses[0]).is_none());
    let fix =
        match (foreign, entry.get("transport").filter(|nested| !nested.is_empty() && nested.is_object())) {
            _ if client.has(EntryBehaviour::LOCAL_ONLY) => None,
            (Some(foreign), _) => Some(Fix::unsafe_edit(
                format!("Rename it to `{}`", client.addresses[0]),
                [Op::rename(foreign, client.addresses[0])],
            )),
            (None, Some(nested))
                if nested.members().all(|(key, _)| entry.get(key).is_none())
                    && !client.has(EntryBehaviour::NESTS_TRANSPORT) =>
            {
                let members =
                    nested.members().map(|(key, value)| Piece::member(key, Piece::copy(value))).collect();
                Some(Fix::unsafe_edit(
                    "Lift the fields out of `transport`",
                    [Op::Replace(nested.span(), members)],
                ))
            }
            _ => None,
        };
    Some(finding.fixes(fix))
}

/// An entry that only switches or configures a server defined elsewhere, or that may be no server at all.
fn is_not_a_launch(server: Server) -> bool {
    let has_key = |keys: &[&str]| server.entry.members().any(|(key, _)| keys.contains(&key));
    let is_switch = has_key(&["enabled", "disabled"]) && server.entry.children().count() == 1;
    match server.client {
        client if client.has(EntryBehaviour::HAS_EXTENSIONS) => has_key(&["settings", "source", "enabled"]),
        client if *client == UNKNOWN_CLIENT => {
            !server.entry.is_empty() && !has_key(&["command", "args", "env", "headers"])
        }
        client => is_switch && !client.has(EntryBehaviour::CHECKS_URL),
    }
}

fn untyped_url(server: Server) -> Option<Finding> {
    if server.launch.has("type") || server.command().is_some() {
        return None;
    }
    let severity = server.client.on_untyped_url?;
    let url = server.launch.field("url").filter(|url| !url.is_empty())?;
    let transport = Transport::of_url(url.as_str()?);
    let effect = match severity {
        Severity::Error => server.cost(),
        _ if transport == Transport::Sse || server.entry.has("transportType") => return None,
        _ => format!("{} takes it for SSE.", server.client.name),
    };
    let fix =
        transport.spelled_by(server.client).map(|name| add_type(server, url, name, Applicability::Unsafe));
    Some(
        URL_WITHOUT_TYPE
            .at(url.key_span(), "This server has a `url` but no `type`.")
            .severity(severity)
            .effect(effect)
            .fixes(fix),
    )
}

fn add_type(server: Server, before: Node, name: &str, applicability: Applicability) -> Fix {
    let op = match server.launch.get("type") {
        Some(null) => Op::set_string(null.span(), name),
        None => Op::Before(before.span(), vec![Piece::member("type", Piece::string(name))]),
    };
    Fix::new(applicability, format!("Add `\"type\": \"{name}\"`"), [op])
}

fn unknown_transport(server: Server) -> Option<Finding> {
    let client = server.client;
    let severity = client.on_unknown_transport?;
    let known = alternatives(client.transports);
    let Some(given) = server.launch.field("type") else {
        if !client.has(EntryBehaviour::NEEDS_TYPE) {
            return None;
        }
        let command = server.command()?;
        let finding =
            UNKNOWN_TRANSPORT.at(command.key_span(), format!("This server needs a `type`: {known}."));
        return Some(finding.effect(server.cost()).fix(add_type(
            server,
            command,
            client.transports[0],
            Applicability::Unsafe,
        )));
    };
    if given.as_str().is_some_and(|name| client.transports.contains(&name)) {
        return None;
    }
    // These say that the server is remote, but not how it is reached.
    let is_vague =
        given.as_str().is_some_and(|name| ["remote", "url", "https"].contains(&name.to_lowercase().as_str()));
    let meant = match server.address().and_then(Node::as_str) {
        Some(url) if is_vague => Some(Transport::of_url(url)),
        _ => declared(server),
    };
    // Where it is only a warning, the server works as it is.
    let applicability =
        if is_vague || severity != Severity::Error { Applicability::Unsafe } else { Applicability::Safe };
    let respelled = meant.and_then(|transport| transport.spelled_by(client));
    let fix = respelled.map(|name| {
        Fix::new(applicability, format!("Spell it `{name}`"), [Op::set_string(given.span(), name)])
    });
    let finding =
        UNKNOWN_TRANSPORT.at(given.span(), format!("{} knows this `type` only as {known}.", client.name));
    Some(
        finding
            .severity(severity)
            .effect(if severity == Severity::Error { server.cost() } else { String::new() })
            .fixes(fix),
    )
}

fn both(server: Server) -> Option<Finding> {
    let severity = server.client.on_command_and_url?;
    let (command, url) = (server.command()?, server.address().filter(|url| !url.is_empty())?);
    let (unused, used) = if declared(server).is_none_or(|transport| transport == Transport::Local) {
        (url, command)
    } else {
        (command, url)
    };
    let name = unused.key_name()?;
    let effect = if severity == Severity::Error {
        server.cost()
    } else {
        format!("{} ignores `{name}`.", server.client.name)
    };
    let applicability = if server.launch.has("type") { Applicability::Unsafe } else { Applicability::Choice };
    let finding = COMMAND_AND_URL
        .at(unused.key_span(), "This server has both a `command` and a `url`.")
        .severity(severity)
        .effect(effect)
        .related(used.key_span(), "the other one")
        .fix(Fix::new(applicability, format!("Remove `{name}`"), [Op::remove(unused)]));
    let mut other_way = vec![Op::remove(used)];
    if let Some(tag) = server.launch.field("type") {
        let transport = if used.span() == command.span() {
            Transport::of_url(url.as_str().unwrap_or_default())
        } else {
            Transport::Local
        };
        let Some(name) = transport.spelled_by(server.client) else { return Some(finding) };
        other_way.push(Op::set_string(tag.span(), name));
    }
    Some(finding.fix(Fix::editor_choice(format!("Remove `{}`", used.key_name()?), other_way)))
}

/// The words of a command line. Whitespace inside `${…}` does not separate.
fn words(line: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let separates = |character: char| {
        depth = match character {
            '{' => depth + 1,
            '}' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && character.is_whitespace()
    };
    line.split(separates).filter(|word| !word.is_empty()).collect()
}

/// The same, unless only a shell could tell where the words end, or the program's path may have spaces.
pub fn plain_words(line: &str) -> Option<Vec<Piece>> {
    let words = words(line);
    let may_be_one_path =
        words.first()?.contains(['/', '\\']) && words.get(1).is_some_and(|word| !word.starts_with('-'));
    let needs_shell = line.contains(['"', '\'', '|', '&', ';', '<', '>', '`', '('])
        || words[0].contains('=') && !words[0].starts_with('-');
    (!may_be_one_path && !needs_shell).then(|| words.into_iter().map(Piece::string).collect())
}

/// Makes `program` the command, and puts `arguments` in front of any others.
pub fn split_command(
    server: Server,
    command: Node,
    program: Piece,
    arguments: Vec<Piece>,
) -> Option<Vec<Op>> {
    let set = Op::set(command, program);
    Some(match server.launch.get("args") {
        _ if arguments.is_empty() => vec![set],
        None => vec![set, Op::After(command.span(), vec![Piece::member("args", Piece::Array(arguments))])],
        Some(list) if list.is_array() => match list.items().next() {
            Some(first) => vec![set, Op::Before(first.span(), arguments)],
            None => vec![set, Op::Append(list.span(), arguments)],
        },
        Some(_) => return None,
    })
}

fn command_with_arguments(server: Server) -> Option<Finding> {
    if !server.client.has(EntryBehaviour::RUNS_WITHOUT_SHELL) {
        return None;
    }
    let command = server.command()?;
    let words = words(command.as_str()?);
    let (program, rest) = words.split_first()?;
    // A lone dash is part of a folder's name, as in "OneDrive - Company".
    let is_option = |word: &&str| word.len() > 1 && word.starts_with('-');
    if rest.is_empty() || program.contains(['/', '\\']) && !rest.iter().any(is_option) {
        return None;
    }
    let ops = plain_words(command.as_str()?)
        .and_then(|mut words| split_command(server, command, words.remove(0), words));
    let finding = COMMAND_CONTAINS_ARGS.at(command.span(), "`command` holds arguments too.").effect(format!(
        "{} looks the whole string up as one program, and cannot start it.",
        server.client.name
    ));
    Some(finding.fixes(ops.map(|ops| Fix::unsafe_edit("Move the arguments to `args`", ops))))
}

fn invalid_url(server: Server) -> Option<Finding> {
    let is_used =
        server.command().is_none() || declared(server).is_some_and(|transport| transport != Transport::Local);
    if !is_used || !server.client.has(EntryBehaviour::CHECKS_URL) {
        return None;
    }
    let node = server.address()?;
    let url = node.as_str().map(str::trim).filter(|url| !url.is_empty() && !url.contains(['$', '{']))?;
    let (scheme, host, _) = split_address(url);
    if scheme.len() > "://".len() && !host.is_empty() {
        return None;
    }
    let name = host.split(':').next().unwrap_or_default();
    let is_loopback = ["localhost", "127.0.0.1", "0.0.0.0"].contains(&name) || host.starts_with("[::1]");
    let scheme = match (declared(server) == Some(Transport::Socket), is_loopback) {
        (true, true) => "ws://",
        (true, false) => "wss://",
        (false, true) => "http://",
        (false, false) => "https://",
    };
    let is_host = is_loopback || name.trim_matches('.').contains('.') && !url.contains(' ');
    let fix = is_host.then(|| {
        Fix::unsafe_edit(format!("Add `{scheme}`"), [Op::set_string(node.span(), &format!("{scheme}{url}"))])
    });
    Some(
        INVALID_URL
            .at(node.span(), "This address is not of the form `scheme://host`.")
            .effect(server.cost())
            .fixes(fix),
    )
}
