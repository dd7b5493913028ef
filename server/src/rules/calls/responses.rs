//! Messages that misreport what happened.

use crate::base::Severity;
use crate::base::display::quote;
use crate::base::text::Span;
use crate::model::options::Options;
use crate::model::{Message, MessageFacts};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: "";

    /// The result of a failed call lacks `"is_error": true`, so the model takes the failure for output.
    ///
    /// JSON does not show that a call failed. This is a warning when the content opens with `<tool_use_error>`,
    /// and an error when `--failed-call ID` names the call. A result with a `status` uses `failed` instead.
    FAILED_RESULT_NOT_ERROR: "failed-result-not-error", Warning,
    case: Case::messages(OnResume::Unchanged, MayAccept),
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [
          {"type": "tool_result", "tool_use_id": "toolu_1", "content": "<tool_use_error>Timed out.</tool_use_error>"«¦, "is_error": true»}
        ]}"#);

    /// A response holds a client call but stops with `pause_turn`.
    ///
    /// A turn that waits for your tool stops with `tool_use`, even while a server call is pending. Code that
    /// trusts `pause_turn` sends the turn back without the result, and that request is rejected.
    STOP_REASON_MISMATCH: "stop-reason-mismatch", Error,
    case: Case::messages(OnResume::Harmless, MayAccept),
    example: Example::file("response.json", r#"
        {
          "type": "message",
          "role": "assistant",
          "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}],
          "stop_reason": "«pause_turn¦tool_use»"
        }"#);
}

pub fn inspect(node: Node, message: &Message, found: &mut Vec<Finding>) {
    if message.facts.contains(MessageFacts::CALL | MessageFacts::EXTRA_KEYS)
        && let Some(reason) = node.get("stop_reason").filter(|reason| reason.as_str() == Some("pause_turn"))
    {
        found.push(paused_with_call(reason.span()));
    }
}

pub fn paused_with_call(reason: Span) -> Finding {
    STOP_REASON_MISMATCH
        .at(reason, "This response waits for a client tool, so it stops with `tool_use`, not `pause_turn`.")
        .effect("Sent back as a paused turn, it is rejected.")
        .fix(Fix::unsafe_edit("Change it to `tool_use`", [Op::set_string(reason, "tool_use")]))
}

/// The content of a result if it is a string, or the text of its first block.
fn opening_text(result: Node<'_>) -> Option<&str> {
    let content = result.get("content")?;
    content.as_str().or_else(|| content.items().next()?.string("text"))
}

pub fn unmarked_failure(result: Node, options: &Options) -> Option<Finding> {
    let reads_as_failure =
        opening_text(result).is_some_and(|text| text.trim_start().starts_with("<tool_use_error>"));
    if !reads_as_failure && options.failed_calls.is_empty() {
        return None;
    }
    let id = result.get("tool_use_id")?;
    let is_named = options.failed_calls.iter().any(|failed| Some(failed.as_str()) == id.as_str());
    let status = result.field("status");
    let is_marked =
        result.is_true("is_error") || matches!(status.and_then(Node::as_str), Some("failed" | "running"));
    if is_marked || !(is_named || reads_as_failure) {
        return None;
    }
    let fix = match status {
        Some(status) => {
            Fix::unsafe_edit("Set the status to `failed`", [Op::set_string(status.span(), "failed")])
        }
        None if result.field("content").is_none_or(Node::is_empty) => {
            let (flag, text) =
                (Piece::literal(true), Piece::string(crate::rules::messages::content::FAILURE_NOTE));
            let mut ops = Vec::new();
            let mut added = Vec::new();
            for (key, piece) in [("content", text), ("is_error", flag)] {
                match result.get(key) {
                    Some(value) => ops.push(Op::set(value, piece)),
                    None => added.push(Piece::member(key, piece)),
                }
            }
            ops.extend((!added.is_empty()).then(|| Op::Append(result.span(), added)));
            Fix::unsafe_edit("Mark the result as an error", ops)
        }
        None => Fix::unsafe_edit(
            "Mark the result as an error",
            [Op::put(result, "is_error", Piece::literal(true))],
        ),
    };
    let cause = format!("Call {} failed, but its result is not marked as an error.", quote(id.as_str()?));
    let finding = FAILED_RESULT_NOT_ERROR.at(id.span(), cause).severity(Severity::error_if(is_named));
    Some(finding.effect("The model will take the failure for output.").fix(fix))
}
