//! Which of the API's types describes a place in a tree.

use crate::knowledge::api;
use crate::knowledge::types::Type;
use crate::model::Head;
use crate::model::typed::Site;
use crate::syntax::json::Node;

/// The sites down to a value, from the outermost that is the API's. `None` within data that the API does not read,
/// such as a tool's input. `known` is the type of the root, if its place tells.
pub fn path_to<'t>(value: Node<'t>, known: Option<&'static Type>) -> Option<Vec<Site<'t>>> {
    let way: Vec<_> = value.ancestors().collect();
    let mut way = way.into_iter().rev().peekable();
    while let Some(node) = way.next() {
        let is_envelope =
            matches!(way.peek().and_then(|inner| inner.key_name()), Some("message" | "modelInput"));
        match known.or_else(|| shown_by(node).filter(|_| !is_envelope)) {
            Some(expected) => return Site::path(Site::new(node, expected), value),
            None if is_envelope || node.is_array() => {}
            None => break,
        }
    }
    None
}

fn shown_by(node: Node) -> Option<&'static Type> {
    let has = |key| node.get(key).is_some();
    if node.is_array() {
        let messages = api::REQUEST.field("messages")?.value;
        node.items().any(|item| item.has("role")).then_some(messages)
    } else if has("role") && !has("messages") || node.key_name() == Some("message") {
        Some(&api::MESSAGE)
    } else if has("custom_id") {
        Some(&api::BATCH_RECORD)
    } else if has("requests") {
        Some(&api::BATCH_BODY)
    } else if Head::is_tool_entry(node) {
        Some(&api::TOOL_UNION)
    } else {
        ["model", "messages", "tools", "tool_choice", "max_tokens"]
            .into_iter()
            .any(has)
            .then_some(&api::REQUEST_BODY)
    }
}
