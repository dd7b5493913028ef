//! Calls that stay open through `"status": "running"`.

use rustc_hash::FxHashSet;

use crate::conversation::Conversation;
use crate::knowledge::tools::WAIT_TYPE;
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::case::Effect::Sent;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// A result is `running`, but `tools` lacks the wait tool.
    ///
    /// It is needed for as long as the history holds such a result, even once the call has finished.
    MISSING_WAIT_TOOL: "missing-wait-tool", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["wait_20261101"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object"}}«¦, {"type": "wait_20261101", "name": "wait"}»],
        "messages": [
          {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "status": "running"}]}
        ]"#);

    /// A result has both `status` and `is_error`.
    ///
    /// The status `failed` says what `"is_error": true` does. The fix keeps `status`.
    STATUS_WITH_IS_ERROR: "status-with-is-error", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "No.", "status": "failed"«, "is_error": true¦»}]}"#);

    /// A result is `running`, but its call is not a direct call to a custom tool that the request defines.
    INVALID_ASYNC_CALL: "invalid-async-call", Error,
    case: Case::messages(OnResume::Harmless, MayAccept),
    api_errors: ["only when the calls tool is a custom tool"],
    example: Example::fields(r#"
        "tools": [{"type": "bash_20250124", "name": "bash"}, {"type": "wait_20261101", "name": "wait"}],
        "messages": [
          {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "bash", "input": {}}]},
          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "status": "«running¦completed»"}]}
        ]"#);

    /// A running call is sent along with `compaction`, or async tools are used in a batch.
    ASYNC_NOT_ALLOWED: "async-not-allowed", Error,
    case: Case::messages(OnResume::Harmless, MayAccept),
    example: Example::fields(r#"
        «"compaction": {"type": "summarize"},¦»
        "tools": [{"name": "weather", "input_schema": {"type": "object"}}, {"type": "wait_20261101", "name": "wait"}],
        "messages": [
          {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "status": "running"}]}
        ]"#);
}

pub fn inspect_result(result: Node) -> Option<Finding> {
    let (status, flag) = (result.field("status")?, result.field("is_error")?);
    let (is_error, has_failed) = (flag.as_bool() == Some(true), status.as_str() == Some("failed"));
    let fix = if is_error && !has_failed {
        Fix::unsafe_edit(
            "Say it with the status `failed`",
            [Op::remove(flag), Op::set_string(status.span(), "failed")],
        )
    } else {
        // If the two disagree, either may be the one that is meant.
        Fix::new(
            if is_error == has_failed { Applicability::Safe } else { Applicability::Unsafe },
            "Remove `is_error`",
            [Op::remove(flag)],
        )
    };
    let finding =
        STATUS_WITH_IS_ERROR.at(flag.key_span(), "A result may have `status` or `is_error`, not both.");
    Some(finding.related(status.key_span(), "its status").fix(fix))
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    let Some(head) = conversation
        .request()
        .filter(|head| head.is_batched || conversation.facts.contains(MessageFacts::ASYNC))
    else {
        return;
    };
    let pairing = conversation.pairing();
    let wait = head.tools.iter().find(|tool| tool.family == "wait");
    if head.is_batched {
        let status = pairing
            .answers
            .iter()
            .find(|answer| answer.block.is(BlockFacts::HAS_STATUS))
            .map(|answer| answer.block.id_span());
        let span = status.or_else(|| conversation.in_head(wait?.span));
        return found.extend(span.map(|span| {
            ASYNC_NOT_ALLOWED.at(span, "A batch takes neither a result's `status` nor the wait tool.")
        }));
    }
    let running: Vec<_> =
        pairing.answers.iter().filter(|answer| answer.block.is(BlockFacts::RUNNING)).collect();
    let Some(first) = running.first().map(|answer| answer.block.id_span()) else { return };
    if head.compacts {
        return found.push(
            ASYNC_NOT_ALLOWED.at(first, "A history with a running result cannot be sent with `compaction`."),
        );
    }
    if !conversation.shows_all_tools() {
        return;
    }
    let custom: FxHashSet<_> =
        head.tools.iter().filter(|tool| tool.family.is_empty()).map(|tool| tool.name.hash).collect();
    let before = found.len();
    for answer in &running {
        let Some(call) = pairing.call_of(answer).map(|call| call.block) else { continue };
        if call.caller.is_present() || call.toolset.is_present() || !custom.contains(&call.name.hash) {
            let cause = format!(
                "Call {} cannot have the status `running`: it is not a direct call to a custom tool in `tools`.",
                conversation.quote(call.id_span())
            );
            found.push(
                INVALID_ASYNC_CALL
                    .at(answer.block.id_span(), cause)
                    .related(call.place(call.name), "the call"),
            );
        }
    }
    if wait.is_none() && found.len() - before < running.len() {
        let add = conversation.add_tool(Piece::tagged(WAIT_TYPE, [("name", Piece::string("wait"))]));
        let finding =
            MISSING_WAIT_TOOL.at(first, "This result is `running`, so `tools` must have the wait tool.");
        found.push(finding.fixes(add.map(|op| Fix::unsafe_edit("Add the wait tool", [op]))));
    }
}
