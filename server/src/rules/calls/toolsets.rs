//! Results that must fit the way their call was made.

use crate::conversation::{Conversation, Located};
use crate::knowledge::blocks::BlockKind;
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::case::Effect::{Healed, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};

rules! {
    effect: REJECTED;

    /// A call has a `toolset_name`, and its result does not repeat it.
    TOOLSET_NAME_MISMATCH: "toolset-name-mismatch", Error,
    case: Case::messages(OnResume::changed_after_2_1_150(Healed, Sent), MayAccept),
    api_errors: ["toolset_name"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "screenshot", "toolset_name": "computer", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", «¦"toolset_name": "computer", »"content": "Done."}]}"#);

    /// The result of a call that code made holds something other than text.
    PROGRAMMATIC_RESULT_NOT_TEXT: "programmatic-result-not-text", Error,
    case: Case::messages(OnResume::changed_after_2_1_150(Healed, Sent), MayAccept),
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "radar", "input": {},
          "caller": {"type": "code_execution_20260120", "tool_id": "srvtoolu_1"}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": [
          «{"type": "image", "source": {"type": "url", "url": "https://example.org/radar.png"}}¦{"type": "text", "text": "Rain."}»
        ]}]}"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    if !conversation.facts.intersects(MessageFacts::TOOLSET | MessageFacts::CALLED_FROM_CODE) {
        return;
    }
    let pairing = conversation.pairing();
    for answer in pairing.answers.iter().filter(|answer| answer.block.kind == BlockKind::Result) {
        let Some(call) =
            pairing.call_of(answer).map(|call| call.block).filter(|call| call.kind == BlockKind::Call)
        else {
            continue;
        };
        let result = answer.block;
        if call.toolset.is_present() && call.toolset.hash != result.toolset.hash {
            found.push(other_toolset(conversation, call, result));
        }
        if call.caller.is_present() && result.is(BlockFacts::NON_TEXT_CONTENT) {
            let cause = format!(
                "Call {} was made from code execution, so its result may hold only text.",
                conversation.quote(call.id_span())
            );
            found.push(
                PROGRAMMATIC_RESULT_NOT_TEXT
                    .at(result.id_span(), cause)
                    .related(call.place(call.caller), "the code"),
            );
        }
    }
}

fn other_toolset(conversation: &Conversation, call: Located, result: Located) -> Finding {
    let wanted = call.place(call.toolset);
    let (span, op) = match result.place(result.toolset) {
        given if result.toolset.is_present() => (given, Op::Replace(given, vec![Piece::Copy(wanted)])),
        _ => (
            result.id_span(),
            Op::Append(result.span(), vec![Piece::member("toolset_name", Piece::Copy(wanted))]),
        ),
    };
    TOOLSET_NAME_MISMATCH
        .at(
            span,
            format!("This result must repeat its call's `toolset_name`, {}.", conversation.quote(wanted)),
        )
        .related(wanted, "the call's toolset")
        .fix(Fix::new(
            if result.toolset.is_present() { Applicability::Unsafe } else { Applicability::Safe },
            "Copy it from the call",
            [op],
        ))
}
