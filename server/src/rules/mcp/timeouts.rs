//! `timeout`, which is milliseconds to some clients and seconds to others.

use crate::base::Severity;
use crate::knowledge::clients::{CLAUDE_CODE, Client, Timeout, UNKNOWN_CLIENT, Unit};
use crate::model::config::Server;
use crate::rules::case::Case;
use crate::rules::types::unquote;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Kind, Node};

rules! {
    effect: "";

    /// A timeout looks like seconds, but the client counts milliseconds.
    ///
    /// `"timeout": 60` is a minute in Cline, Roo Code and Zed. Claude Code ignores it, and Gemini CLI, Copilot CLI,
    /// OpenCode and Amazon Q CLI give up at once. `MCP_TIMEOUT` and `MCP_TOOL_TIMEOUT` in Claude Code's settings are
    /// milliseconds too. A file whose path names no client is judged as Claude Code's, unless it has `autoApprove` or
    /// `alwaysAllow`.
    TIMEOUT_TOO_SHORT: "timeout-too-short", Warning,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "timeout": «60¦60000»}}}"#);

    /// A timeout looks like milliseconds, but the client counts seconds.
    ///
    /// Roo Code refuses more than 3600. Cline cuts it to 3600 and Zed to 600, which is a warning.
    TIMEOUT_TOO_LONG: "timeout-too-long", Error,
    case: Case::FILE,
    example: Example::file(".roo/mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "timeout": «60000¦60»}}}"#);

    /// A timeout is not a positive number.
    ///
    /// Claude Code and Copilot CLI need a whole one, and drop the server otherwise. Cline falls back on a value of its
    /// own, which is a warning.
    TIMEOUT_INVALID: "timeout-invalid", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "timeout": «"60000"¦60000»}}}"#);
}

/// The client whose reading of this server's timeout applies, if that is known.
pub fn reader(server: Server) -> Option<(&'static Client, Timeout)> {
    let may_count_seconds = || {
        let mut entries = server.entry.parent().into_iter().flat_map(Node::children);
        entries.any(|entry| entry.has("autoApprove") || entry.has("alwaysAllow"))
    };
    if *server.client != UNKNOWN_CLIENT {
        return Some((server.client, server.client.timeout?));
    }
    if may_count_seconds() {
        return None;
    }
    Some((CLAUDE_CODE, Timeout { on_invalid: None, ..CLAUDE_CODE.timeout? }))
}

pub fn check(server: Server, found: &mut Vec<Finding>) {
    let Some(node) = server.entry.get("timeout") else { return };
    let Some((client, timeout)) = reader(server) else { return };
    let set = |value: f64| [Op::Rewrite(node.span(), value.to_string())];
    let is_valid = |value: f64| value >= 1.0 && (timeout.unit == Unit::Seconds || value.fract() == 0.0);
    let effect = format!("{} {}.", client.name, timeout.out_of_range);
    found.extend(match (node.as_number().filter(|&value| is_valid(value)), timeout.most) {
        (None, _) => timeout.on_invalid.map(|severity| invalid(server, node, timeout, severity)),
        (Some(value), _) if timeout.unit == Unit::Milliseconds && value < 1000.0 => {
            let finding = TIMEOUT_TOO_SHORT
                .at(node.span(), format!("This timeout is {value} milliseconds, not seconds."));
            let fix = Fix::unsafe_edit(format!("Make it {value} seconds"), set(value * 1000.0));
            Some(
                finding
                    .effect(effect)
                    .fix(fix)
                    .fix(Fix::editor_choice("Remove `timeout`", [Op::remove(node)])),
            )
        }
        (Some(value), Some((most, severity))) if value > most => {
            let seconds = Some((value / 1000.0).ceil())
                .filter(|&seconds| value >= 1000.0 && seconds <= most)
                .unwrap_or(most);
            let finding = TIMEOUT_TOO_LONG
                .at(node.span(), format!("This timeout is {value} seconds, not milliseconds."));
            Some(
                finding
                    .severity(severity)
                    .effect(effect)
                    .fix(Fix::unsafe_edit(format!("Make it {seconds} seconds"), set(seconds))),
            )
        }
        _ => None,
    });
}

fn invalid(server: Server, node: Node, timeout: Timeout, severity: Severity) -> Finding {
    let number = node
        .as_number()
        .or_else(|| node.as_str()?.trim().parse().ok())
        .filter(|&value: &f64| value > 0.0 && value.is_finite());
    let fix = match (number, unquote(node, Kind::Number)) {
        (Some(value), Some(unquote)) if value.fract() == 0.0 => {
            let is_other_unit = timeout.most.is_some_and(|(most, _)| value > most)
                || timeout.unit == Unit::Milliseconds && value < 1000.0;
            unquote.at_least(if is_other_unit { Applicability::Unsafe } else { Applicability::Safe })
        }
        (Some(value), _) => {
            Fix::unsafe_edit("Round it up", [Op::Rewrite(node.span(), value.ceil().to_string())])
        }
        (None, _) => Fix::removing("Remove it, for the default", node),
    };
    let wanted = if timeout.unit == Unit::Seconds {
        "a number of seconds, at least 1"
    } else {
        "a whole number of milliseconds, above 0"
    };
    let effect = if severity == Severity::Error {
        server.cost()
    } else {
        format!("{} uses a value of its own.", server.client.name)
    };
    TIMEOUT_INVALID
        .at(node.span(), format!("`timeout` must be {wanted}."))
        .severity(severity)
        .effect(effect)
        .fix(fix)
}

/// The timeouts in the `env` of Claude Code's settings.
pub fn check_variables(settings: Node, found: &mut Vec<Finding>) {
    for (name, effect) in [
        ("MCP_TIMEOUT", "Claude Code gives a server no longer than that to start."),
        ("MCP_TOOL_TIMEOUT", "Claude Code gives each tool call one second."),
    ] {
        let Some(node) = settings.path(&["env", name]) else { continue };
        let value = node.as_number().or_else(|| node.as_str()?.trim().replace('_', "").parse().ok());
        if let Some(value) = value.filter(|value| (1.0..1000.0).contains(value)) {
            let span = if node.is_string() { node.span().interior() } else { node.span() };
            let fix = Fix::unsafe_edit(
                format!("Make it {value} seconds"),
                [Op::Rewrite(span, (value * 1000.0).round().to_string())],
            );
            found.push(
                TIMEOUT_TOO_SHORT
                    .at(node.span(), format!("`{name}` is {value} milliseconds, not seconds."))
                    .effect(effect)
                    .fix(fix),
            );
        }
    }
}
