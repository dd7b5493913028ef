//! The tools that an MCP server lists, judged as the definitions that a client makes of them.

use super::schemas::{self, INVALID_INPUT_SCHEMA, TOP_LEVEL_SCHEMA_COMBINATOR};
use crate::base::Severity;
use crate::base::display::quote;
use crate::model::tool_list::SCHEMA_KEY;
use crate::rules::Finding;
use crate::syntax::json::Node;

pub fn inspect(tools: Node, found: &mut Vec<Finding>) {
    for tool in tools.items() {
        let before = found.len();
        schemas::inspect_schema(tool, SCHEMA_KEY, found);
        if !tool.has(SCHEMA_KEY) {
            found.push(INVALID_INPUT_SCHEMA.at(tool.opening(), format!("It has no `{SCHEMA_KEY}`.")));
        }
        let draft = tool.path(&[SCHEMA_KEY, "$schema"]).and_then(Node::as_str);
        for finding in &mut found[before..] {
            finding.cause =
                format!("Tool {}: {}", quote(tool.string("name").unwrap_or_default()), finding.cause);
            let (severity, effect) = if *finding.rule == TOP_LEVEL_SCHEMA_COMBINATOR {
                (
                    Severity::Warning,
                    "Claude Code flattens it, and the API rejects it from a client that does not.",
                )
            } else if draft.is_none_or(|draft| draft.contains("2020-12")) {
                (
                    Severity::Error,
                    "Claude Code leaves the tool out, and the API rejects it from a client that does not.",
                )
            } else {
                (Severity::Error, "The API rejects every request that has this tool as it stands.")
            };
            (finding.severity, finding.effect) = (severity, Some(effect.into()));
        }
    }
}
