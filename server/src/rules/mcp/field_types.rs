//! Fields of the wrong JSON type, and fields that the client does not read.

use super::launch::{plain_words, split_command};
use crate::base::Severity;
use crate::knowledge::clients::EntryBehaviour;
use crate::model::config::Server;
use crate::rules::case::Case;
use crate::rules::types::{INVALID_FIELD_TYPE, unquote};
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Kind, Node, literal};

rules! {
    effect: "";

    /// A value in a server's `env` is not a string.
    ///
    /// VS Code takes numbers and null; Gemini CLI only warns.
    ENV_VALUE_NOT_STRING: "env-value-not-string", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "env": {"PORT": «8080¦"8080"»}}}}"#);

    /// A server has a field that other clients read and this one does not.
    ///
    /// Claude Code ignores `disabled`, `cwd` and `environment`. To turn a server off there, list it under
    /// `disabledMcpjsonServers` in the settings. OpenCode ignores `env` and `args`.
    IGNORED_FIELD: "ignored-field", Warning,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "«environment¦env»": {"MODE": "test"}}}}"#);

    /// A value starts or ends with whitespace, which Claude Code passes on as it is.
    ///
    /// A line break pasted along with a token is the usual cause.
    STRAY_WHITESPACE: "stray-whitespace", Warning,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp« ¦»"}}}"#);
}

pub fn check(server: Server, found: &mut Vec<Finding>) {
    let client = server.client;
    if client.has(EntryBehaviour::CHECKS_FIELD_TYPES) {
        let mut wrong = |node: Node, name: &str, wanted: &str, fix: Option<Fix>| {
            let cause = format!("{name} must be {wanted}, not {}.", node.kind().noun());
            found.push(INVALID_FIELD_TYPE.at(node.span(), cause).effect(server.cost()).fixes(fix));
        };
        if !server.entry.is_object() {
            return wrong(server.entry, "A server", "an object", None);
        }
        common_types(server, &mut wrong);
        if client.is_claude_code() {
            claude_code_types(server, &mut wrong);
        }
    }
    let values = server.launch.get("env").into_iter().flat_map(Node::members).map(|(_, value)| value);
    for (value, severity) in
        values.filter(|value| !value.is_string()).filter_map(|value| Some((value, client.on_env_value_type?)))
    {
        let effect = if severity == Severity::Error {
            server.cost()
        } else {
            format!("{} warns of it at every start.", client.name)
        };
        let cause = format!("A value in `env` must be a string, not {}.", value.kind().noun());
        found.push(
            ENV_VALUE_NOT_STRING
                .at(value.span(), cause)
                .severity(severity)
                .effect(effect)
                .fix(to_string(value)),
        );
    }
    found.extend(client.ignored_fields.iter().filter_map(|key| ignored(server, key)));
    if client.is_claude_code() {
        stray_whitespace(server, found);
    }
}

type Report<'r> = dyn FnMut(Node, &str, &str, Option<Fix>) + 'r;

fn to_string(value: Node) -> Fix {
    match value.kind() {
        Kind::Null => Fix::removing_field(value),
        Kind::Number | Kind::Boolean => {
            Fix::safe_edit("Put it in quotes", [Op::Rewrite(value.span(), literal(value.raw()))])
        }
        _ => Fix::unsafe_edit(
            "Write it as a string of JSON",
            [Op::set(value, Piece::Stringified(value.span()))],
        ),
    }
}

fn remove_if_empty(value: Node) -> Option<Fix> {
    (value.is_null() || value.is_empty()).then(|| Fix::removing_field(value))
}

fn to_list(value: Node) -> Option<Fix> {
    let words = value.as_str().and_then(plain_words);
    remove_if_empty(value)
        .or(words
            .map(|words| Fix::unsafe_edit("Make it a list of words", [Op::set(value, Piece::Array(words))])))
}

fn common_types(server: Server, wrong: &mut Report) {
    let list_key = if server.client.has(EntryBehaviour::COMMAND_IS_LIST) { "command" } else { "args" };
    if let Some(command) = server.command().filter(|command| list_key == "args" && !command.is_string()) {
        let mut words = command.items().map(Piece::copy);
        let ops = words.next().and_then(|program| split_command(server, command, program, words.collect()));
        wrong(
            command,
            "`command`",
            "a string",
            ops.map(|ops| Fix::unsafe_edit("Move the arguments to `args`", ops)),
        );
    }
    match server.launch.get(list_key) {
        Some(list) if !list.is_array() => {
            wrong(list, &format!("`{list_key}`"), "a list of strings", to_list(list))
        }
        list => {
            for item in list.into_iter().flat_map(Node::items).filter(|item| !item.is_string()) {
                wrong(item, "An argument", "a string", Some(to_string(item)));
            }
        }
    }
    for key in [server.client.env_key(), "headers"] {
        if let Some(map) = server.launch.get(key).filter(|map| !map.is_object()) {
            wrong(map, &format!("`{key}`"), "an object", remove_if_empty(map));
        }
    }
    for (_, value) in server
        .launch
        .get("headers")
        .into_iter()
        .flat_map(Node::members)
        .filter(|(_, value)| !value.is_string())
    {
        wrong(value, "A header's value", "a string", Some(to_string(value)));
    }
}

fn claude_code_types(server: Server, wrong: &mut Report) {
    let entry = server.entry;
    if let Some(flag) = entry.get("alwaysLoad").filter(|flag| flag.as_bool().is_none()) {
        wrong(flag, "`alwaysLoad`", "a boolean", unquote(flag, Kind::Boolean));
    }
    if let Some(scopes) = entry.path(&["oauth", "scopes"]).filter(|scopes| !scopes.is_string()) {
        let words: Option<Vec<_>> = scopes.items().map(Node::as_str).collect();
        let joined = words
            .filter(|words| !words.is_empty())
            .map(|words| Op::set(scopes, Piece::string(&words.join(" "))));
        wrong(
            scopes,
            "`oauth.scopes`",
            "one string",
            joined.map(|op| Fix::safe_edit("Join the scopes with spaces", [op])),
        );
    }
    let is_remote = server.command().is_none() && server.address().is_some() && entry.tag() != Some("ws");
    if is_remote
        && let Some(tools) = entry.get("tools")
        && let Some(name) = tools.items().find(|name| name.is_string())
    {
        wrong(
            name,
            "An item of `tools` on a remote server",
            "an object",
            Some(Fix::removing("Remove `tools`, which offers every tool", tools)),
        );
    }
}

fn ignored(server: Server, key: &str) -> Option<Finding> {
    let (entry, env_key) = (server.entry, server.client.env_key());
    let value = entry.field(key).filter(|value| value.as_bool() != Some(false) && !value.is_empty())?;
    let merge = |into: Option<Node>, name| {
        let into = into.filter(|into| {
            into.kind() == value.kind() && value.members().all(|(key, _)| into.get(key).is_none())
        })?;
        Some(Fix::unsafe_edit(
            format!("Merge it into `{name}`"),
            [Op::remove(value), Op::Append(into.span(), vec![Piece::Contents(value.span())])],
        ))
    };
    let (effect, fix) = match key {
        "disabled" => {
            ("It starts the server anyway: list it under `disabledMcpjsonServers` in the settings.", None)
        }
        "cwd" => (
            "The program does not start in that folder.",
            Some(Fix::removing_field(value).at_least(Applicability::Choice)),
        ),
        "args" => ("The arguments belong in `command`.", merge(server.command(), "command")),
        _ if entry.get(env_key).is_some() => {
            ("The program does not get these variables.", merge(entry.get(env_key), env_key))
        }
        _ => (
            "The program does not get these variables.",
            value
                .is_object()
                .then(|| Fix::unsafe_edit(format!("Rename it to `{env_key}`"), [Op::rename(value, env_key)])),
        ),
    };
    Some(
        IGNORED_FIELD
            .at(value.key_span(), format!("{} does not read `{key}`.", server.client.name))
            .effect(effect)
            .fixes(fix),
    )
}

fn stray_whitespace(server: Server, found: &mut Vec<Finding>) {
    let values =
        server.strings().filter(|(field, _)| !["cwd", "envFile"].contains(field)).map(|(_, value)| value);
    let maps = ["env", "headers"].into_iter().filter_map(|key| server.launch.get(key));
    for node in values.chain(maps.flat_map(Node::children).filter_map(Node::key)) {
        if let Some(text) = node.as_str().filter(|text| text.trim() != *text) {
            let finding = STRAY_WHITESPACE
                .at(node.span(), "This starts or ends with whitespace.")
                .effect("Claude Code passes it on as it is.");
            let collides =
                node.kind() == Kind::Key && node.parent().is_some_and(|map| map.get(text.trim()).is_some());
            found.push(finding.fixes(
                (!collides).then(|| Fix::unsafe_edit("Trim it", [Op::set_string(node.span(), text.trim())])),
            ));
        }
    }
}
