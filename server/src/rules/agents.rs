//! Managed Agents bodies.

use super::{Example, REJECTED, rules};
use crate::edit::Op;
use crate::finding::{Finding, Fix};
use crate::json::Node;
use crate::knowledge::tools;
use crate::summary::{Head, HeadKind};

rules! {
    effect: REJECTED;

    /// A tool's entry in a Managed Agents toolset has a field that only the Messages API takes.
    ///
    /// `max_uses`, `citations` and `cache_control` are the usual ones. The fix removes the field.
    FIELD_NOT_IN_MANAGED_AGENTS: "field-not-in-managed-agents", Error,
    example: Example::file("agent.json", r#"
        {
          "name": "forecaster",
          "model": "claude-opus-4-8",
          "tools": [{"type": "agent_toolset_20260401", "configs": [{"name": "web_search"«, "max_uses": 5¦»}]}]
        }"#);
}

/// The entries for single tools in an agent's built-in toolset.
pub fn tool_configs(root: Node) -> impl Iterator<Item = Node> {
    let is_toolset = |tool: &Node| tool.tag().is_some_and(|tag| tag.starts_with(tools::AGENT_TOOLSET_PREFIX));
    Head::tool_entries(root).filter(is_toolset).flat_map(|toolset| toolset.list("configs"))
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    if head.kind != HeadKind::Agent {
        return;
    }
    for (key, value) in tool_configs(root).flat_map(Node::members) {
        if tools::MESSAGES_ONLY_FIELDS.contains(&key) {
            let cause = format!("Managed Agents have no `{key}` on a tool.");
            let fix = Fix::risky(format!("Remove `{key}`"), [Op::remove(value)]);
            found.push(FIELD_NOT_IN_MANAGED_AGENTS.at(value.key_span(), cause).fix(fix));
        }
    }
}
