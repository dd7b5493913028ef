//! Variables, which every client spells differently, and the secrets that they should stand for.

use crate::base::display::quote;
use crate::base::secrets;
use crate::base::text::Span;
use crate::knowledge::clients::{EntryBehaviour, FileBehaviour, VariableSpellings};
use crate::knowledge::near_miss;
use crate::model::config::{Config, Server};
use crate::rules::case::Case;
use crate::rules::tools::names::respell_name;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

const WITHHELD: &[&str] =
    &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "HTTPS_PROXY", "NPM_TOKEN"];
const PLACEHOLDER_MARKS: &[&str] =
    &["your", "xxx", "example", "placeholder", "redacted", "changeme", "replace", "_here", "-here"];
const PROJECT_FOLDER: &str = "${CLAUDE_PROJECT_DIR:-.}";

rules! {
    effect: "";

    /// A variable is written in a way that this client does not expand.
    ///
    /// The server gets the text as it stands. Claude Code, Gemini CLI and Copilot CLI write `${NAME}`; Cursor, VS Code,
    /// Cline and Roo Code `${env:NAME}`; OpenCode `{env:NAME}`. Claude Desktop expands nothing. A script for a shell
    /// is left alone.
    WRONG_VARIABLE_SYNTAX: "wrong-variable-syntax", Warning,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "env": {"TOKEN": "${«env:¦»NOTES_TOKEN}"}}}}"#);

    /// `${input:id}` names no entry of `inputs`.
    UNDEFINED_INPUT: "undefined-input", Warning,
    case: Case::FILE,
    example: Example::file(".vscode/mcp.json", r#"
        {
          "inputs": [{"type": "promptString", "id": "token", "password": true}],
          "servers": {"notes": {"command": "notes-mcp", "env": {"TOKEN": "${input:«tokens¦token»}"}}}
        }"#);

    /// A remote server is sent one of Claude Code's own credentials, which reads as empty there.
    ///
    /// Copy the value into a variable with another name, if the server should have it.
    CREDENTIAL_READS_EMPTY: "credential-reads-empty", Warning,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"docs": {"type": "http", "url": "https://example.org/mcp", "headers": {"X-Key": "${«ANTHROPIC¦DOCS»_API_KEY}"}}}}"#);

    /// A project's config holds what looks like a real token.
    ///
    /// turnlint never prints the value. Replacing it with a variable would lose your only copy, so that fix is offered
    /// only in the editor. If the file was ever committed, revoke the token.
    LITERAL_SECRET: "literal-secret", Warning,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"issues": {"command": "issues-mcp", "env": {"GITHUB_TOKEN": "«ghp_0000000000000000¦${GITHUB_TOKEN}»"}}}}"#);
}

struct Variable<'t> {
    form: VariableSpellings,
    name: &'t str,
    /// What follows the name's `:` or `:-`.
    default: Option<&'t str>,
    span: Span,
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The variables in a string. They are sought in its source, where they have no escapes and exact spans.
fn variables<'t>(field: &str, node: Node<'t>) -> Vec<Variable<'t>> {
    let (text, start) = (&node.raw()[1..node.raw().len() - 1], node.span().start + 1);
    let braced = text.match_indices('{').filter_map(|(open, _)| {
        let inner = &text[open + 1..open + 1 + text[open + 1..].find(['{', '}'])?];
        let (has_dollar, end) = (text[..open].ends_with('$'), open + inner.len() + 2);
        let (form, name, default) = match (inner, inner.split_once(':')) {
            _ if !text[..end].ends_with('}') => return None,
            ("workspaceFolder", _) => (
                if has_dollar { VariableSpellings::WORKSPACE } else { VariableSpellings::NO_DOLLAR },
                inner,
                None,
            ),
            _ if !has_dollar => return None,
            (_, Some(("env", name))) => (VariableSpellings::ENV, name, None),
            (_, Some(("input", name))) => (VariableSpellings::INPUT, name, None),
            (_, Some((name, rest))) if is_name(name) => match rest.strip_prefix('-') {
                Some(default) => (VariableSpellings::BRACED, name, Some(default)),
                None => (VariableSpellings::BAD_DEFAULT, name, Some(rest)),
            },
            _ if is_name(inner) => (VariableSpellings::BRACED, inner, None),
            _ => (VariableSpellings::PROCESS_ENV, inner.strip_prefix("process.env.")?, None),
        };
        Some(Variable {
            form,
            name,
            default,
            span: Span::from(open - usize::from(has_dollar)..end).shifted(start),
        })
    });
    // Anywhere else, and in lower case, `$word` is more likely data, such as a password.
    let bare = text.strip_prefix("Bearer ").unwrap_or(text).strip_prefix('$');
    let bare = bare
        .filter(|name| ["env", "headers"].contains(&field) && is_name(name) && *name == name.to_uppercase());
    let span = |name: &str| Span::from(text.len() - name.len() - 1..text.len()).shifted(start);
    braced
        .chain(bare.map(|name| Variable {
            form: VariableSpellings::BARE,
            name,
            default: None,
            span: span(name),
        }))
        .collect()
}

pub fn check(config: &Config, server: Server, found: &mut Vec<Finding>) {
    for (field, node) in server.strings() {
        for variable in variables(field, node) {
            found.extend(unexpanded(config, server, field, node, &variable));
            if server.client.has(EntryBehaviour::HAS_INPUTS) {
                found.extend(undefined_input(config, &variable));
            }
            let is_sent = ["url", "headers"].contains(&field) && variable.form == VariableSpellings::BRACED;
            if is_sent && server.client.is_claude_code() && WITHHELD.contains(&variable.name) {
                let other = format!("${{MCP_{}}}", variable.name);
                let finding = CREDENTIAL_READS_EMPTY
                    .at(variable.span, format!("Claude Code keeps `{}` from remote servers.", variable.name))
                    .effect("It sends an empty value.")
                    .fix(Fix::editor_choice(
                        format!("Use `{other}`, which you must set"),
                        [Op::Rewrite(variable.span, other)],
                    ));
                found.push(finding);
            }
        }
        if !config.dialect.is_personal {
            found.extend(literal_secret(server, field, node));
        }
    }
}

/// Whether the program that gets this argument expands the variable itself.
fn is_left_to_program(server: Server, argument: Node, variable: &Variable) -> bool {
    let runs = |programs: &[&str]| {
        let is_one = |word: &str| {
            programs.contains(
                &word.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase().trim_end_matches(".exe"),
            )
        };
        // A wrapper such as `cmd /c` or `env` may come first.
        let words = server.command().into_iter().chain(server.launch.list("args").take(2));
        words.filter_map(Node::as_str).any(is_one)
    };
    let runs_powershell = runs(&["pwsh", "powershell"]);
    let follows_option = argument
        .previous_sibling()
        .and_then(Node::as_str)
        .is_some_and(|word| word.starts_with('-') && word.ends_with('c'));
    let is_script = follows_option || runs_powershell || runs(&["sh", "bash", "zsh", "dash"]);
    let is_passed_on = server.launch.path(&["env", variable.name]).is_some();
    variable.form.intersects(VariableSpellings::BRACED | VariableSpellings::BAD_DEFAULT)
        && (is_script || is_passed_on)
        || variable.form == VariableSpellings::ENV && runs_powershell
}

fn unexpanded(
    config: &Config,
    server: Server,
    field: &str,
    node: Node,
    variable: &Variable,
) -> Option<Finding> {
    let client = server.client;
    let report = |cause: String| {
        WRONG_VARIABLE_SYNTAX.at(variable.span, cause).effect("The server gets the text as it stands.")
    };
    let rewrite = |text: String| [Op::Rewrite(variable.span, text)];
    if field == "args" && is_left_to_program(server, node, variable) {
        return None;
    }
    if field == "args"
        && client.has(EntryBehaviour::LEAVES_ARGS_UNEXPANDED)
        && variable.form != VariableSpellings::NO_DOLLAR
    {
        return Some(report(format!("{} expands no variable in `args`.", client.name)));
    }
    let lacks_default = (variable.form, variable.name, variable.default)
        == (VariableSpellings::BRACED, "CLAUDE_PROJECT_DIR", None);
    if client.is_claude_code() && lacks_default && !config.dialect.has(FileBehaviour::PLUGIN) {
        let finding = report(
            "Outside a plugin, `CLAUDE_PROJECT_DIR` is not set when Claude Code expands it.".to_owned(),
        );
        return Some(
            finding
                .fix(Fix::unsafe_edit("Fall back on the current folder", rewrite(PROJECT_FOLDER.to_owned()))),
        );
    }
    if !client.unexpanded.contains(variable.form) {
        return None;
    }
    let own = if is_name(variable.name) { client.variable(variable.name) } else { None };
    let fix = match (variable.form, variable.default) {
        (VariableSpellings::NO_DOLLAR, _) => {
            Some(Fix::safe_edit("Add the `$`", rewrite("${workspaceFolder}".to_owned())))
        }
        (VariableSpellings::WORKSPACE, _) => client
            .is_claude_code()
            .then(|| Fix::unsafe_edit(format!("Use `{PROJECT_FOLDER}`"), rewrite(PROJECT_FOLDER.to_owned()))),
        (VariableSpellings::BAD_DEFAULT, Some(default)) if client.is_claude_code() => Some(Fix::unsafe_edit(
            "Write the default with `:-`",
            rewrite(format!("${{{}:-{default}}}", variable.name)),
        )),
        (VariableSpellings::INPUT, _) => (client.variable(&variable_name(variable.name)))
            .map(|own| Fix::unsafe_edit(format!("Read it from {}", quote(&own)), rewrite(own))),
        (_, Some(_)) => own.map(|own| {
            Fix::editor_choice(format!("Write {}, without its default", quote(&own)), rewrite(own))
        }),
        // This may be a password that works as it is, so the title does not repeat it.
        (VariableSpellings::BARE, _) => {
            own.map(|own| Fix::unsafe_edit("Write it as a variable", rewrite(own)))
        }
        (_, None) => {
            // A program may expand its own arguments.
            let applicability = if field == "args" { Applicability::Unsafe } else { Applicability::Safe };
            own.map(|own| Fix::new(applicability, format!("Write {}", quote(&own)), rewrite(own)))
        }
    };
    let cause = match client.variables.first() {
        Some(spelling) => format!("{} does not expand this spelling; its own is `{spelling}`.", client.name),
        None => format!("{} expands no variables.", client.name),
    };
    Some(report(cause).fixes(fix))
}

fn variable_name(text: &str) -> String {
    text.to_uppercase().replace(|character: char| !character.is_ascii_alphanumeric(), "_")
}

/// The object that has, or would have, VS Code's `inputs`.
pub fn inputs_owner<'t>(config: &Config<'t>) -> Node<'t> {
    config.server_maps().next().and_then(Node::parent).unwrap_or(config.root)
}

fn undefined_input(config: &Config, variable: &Variable) -> Option<Finding> {
    if variable.form != VariableSpellings::INPUT {
        return None;
    }
    let owner = inputs_owner(config);
    let ids = || owner.list("inputs").filter_map(|input| input.string("id"));
    if ids().any(|id| id == variable.name) {
        return None;
    }
    let nearest = near_miss(variable.name, ids()).filter(|id| !id.contains(['"', '\\']));
    let correct = nearest.map(|id| {
        let reference = format!("${{input:{id}}}");
        // An input that is in use is another server's secret.
        let is_in_use = config.root.raw().contains(&reference);
        let fix = respell_name(variable.name, id, Op::Rewrite(variable.span, reference));
        if is_in_use { fix.at_least(Applicability::Choice) } else { fix }
    });
    let id = Piece::literal(format!("\"{}\"", variable.name));
    let input = Piece::tagged(
        "promptString",
        [("id", id.clone()), ("description", id), ("password", Piece::literal(true))],
    );
    let add = match owner.get("inputs").filter(|inputs| inputs.is_array()) {
        Some(inputs) => Op::Append(inputs.span(), vec![input]),
        None => Op::put(owner, "inputs", Piece::Array(vec![input])),
    };
    let finding = UNDEFINED_INPUT
        .at(variable.span, format!("No entry of `inputs` has the id {}.", quote(variable.name)));
    Some(
        finding
            .effect("VS Code has nothing to ask for.")
            .fixes(correct)
            .fix(Fix::unsafe_edit("Add the input", [add])),
    )
}

fn literal_secret(server: Server, field: &str, node: Node) -> Option<Finding> {
    let raw = node.raw();
    let is_real = |token: &&str| !PLACEHOLDER_MARKS.iter().any(|mark| token.to_lowercase().contains(mark));
    if raw.contains('<') || raw.contains("...") {
        return None;
    }
    let token = secrets::tokens(raw).find(is_real)?;
    let span = Span::within(raw, token).shifted(node.span().start);
    let own_name =
        node.key_name().filter(|name| field == server.client.env_key() && is_name(name)).map(str::to_owned);
    let name =
        own_name.unwrap_or_else(|| variable_name(server.entry.key_name().unwrap_or_default()) + "_TOKEN");
    let fix = server.client.variable(&name).map(|own| {
        Fix::editor_choice(
            format!("Read it from {}, which you must set", quote(&own)),
            [Op::Rewrite(span, own)],
        )
    });
    let finding =
        LITERAL_SECRET.at(span, "This looks like a real token, in a file that is shared with the project.");
    Some(finding.effect("Anyone who can read the repository can use it.").fixes(fix))
}
