//! Telling the result of MCP's `tools/list` from other JSON.

use crate::syntax::json::Node;

pub const SCHEMA_KEY: &str = "inputSchema";

/// The list of tools, in a result that is bare or inside JSON-RPC.
pub fn find(root: Node) -> Option<Node> {
    let result = root.get("result").unwrap_or(root);
    let tools = result.get("tools").filter(|_| result.get("messages").is_none())?;
    // Other programs use the same key for a file's name, or for a schema in a notation of their own.
    let is_json_schema = |schema: Node| {
        schema.string("type") == Some("object") || schema.get("properties").is_some_and(Node::is_object)
    };
    let has_schema = |tool: Node| tool.get(SCHEMA_KEY).is_some_and(is_json_schema);
    (tools.items().all(|tool| tool.has("name")) && tools.items().any(has_schema)).then_some(tools)
}
