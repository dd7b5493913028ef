use crate::knowledge::fields::PARALLEL_FLAG;
use crate::model::Head;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// `disable_parallel_tool_use` is at the top level, on a tool, or in a `none` choice.
    ///
    /// It belongs in a `tool_choice` of type `auto`, `any` or `tool`. The fix moves it there.
    MISPLACED_DISABLE_PARALLEL_TOOL_USE: "misplaced-disable-parallel-tool-use", Error,
    case: Case::body(Scope::Messages, MayAccept),
    api_errors: ["disable_parallel_tool_use: extra inputs are not permitted"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object"}}],
        «"disable_parallel_tool_use": true¦"tool_choice": {"type": "auto", "disable_parallel_tool_use": true}»"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let choice = root.field("tool_choice");
    let forbids_calls = choice.and_then(Node::tag) == Some("none");
    let on_tools = root.list("tools").map(|tool| (tool, "on a tool"));
    let in_choice =
        if forbids_calls { choice.map(|choice| (choice, "in a choice of type `none`")) } else { None };
    for (owner, place) in [(root, "at the top level")].into_iter().chain(on_tools).chain(in_choice) {
        let Some(flag) = owner.get(PARALLEL_FLAG) else { continue };
        let cause = format!("`{PARALLEL_FLAG}` is not allowed {place}.");
        let fix = if forbids_calls
            || head.is_request() && root.list("tools").next().is_none() && !head.continues_thread
        {
            Some(Fix::removing("Remove the flag, since no tool can be called", flag))
        } else {
            move_into_choice(root, owner, flag, Piece::copy(flag))
        };
        found.push(MISPLACED_DISABLE_PARALLEL_TOOL_USE.at(flag.key_span(), cause).fixes(fix));
    }
}

/// Replaces `flag`, a member of `owner`, with the real flag in the request's `tool_choice`.
pub fn move_into_choice(root: Node, owner: Node, flag: Node, value: Piece) -> Option<Fix> {
    let title = "Move it into `tool_choice`";
    let at_top = owner.span() == root.span();
    let new_choice = |value| Piece::tagged("auto", [(PARALLEL_FLAG, value)]);
    let ops = match root.get("tool_choice") {
        Some(choice) if choice.has(PARALLEL_FLAG) || choice.tag() == Some("none") => {
            return Some(Fix::removing("Remove it, since `tool_choice` settles it", flag));
        }
        Some(choice) if choice.is_object() => vec![Op::remove(flag), Op::put(choice, PARALLEL_FLAG, value)],
        Some(choice) if !choice.is_null() => return None,
        None if at_top => vec![Op::set(flag, Piece::member("tool_choice", new_choice(value)))],
        _ => vec![Op::remove(flag), Op::put(root, "tool_choice", new_choice(value))],
    };
    // On one tool the flag was meant for that tool, and moving it widens it to all.
    Some(if at_top { Fix::safe_edit(title, ops) } else { Fix::unsafe_edit(title, ops) })
}
