//! Text that follows a call in its own turn.

use crate::base::Severity;
use crate::conversation::Conversation;
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::case::OtherVendors::WriteThis;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::fix::{Applicability, Fix};

rules! {
    effect: REJECTED;

    /// Text follows the last call of the reply that the request answers.
    ///
    /// Such a request has been accepted, and also rejected as a prefill or as lacking its results. It is a warning where
    /// only results follow and the model takes no prefill, and otherwise a hint. The fix moves the text ahead of the calls.
    TEXT_AFTER_CALL: "text-after-call", Warning,
    case: Case::body(Scope::Request, WriteThis),
    api_errors: ["does not support assistant message prefill", "ids were found without tool_result blocks"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          «¦{"type": "text", "text": "Let me look."},»
          {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}«,¦»
          «{"type": "text", "text": "Let me look."}¦»
        ]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}"#);
}

pub fn check(conversation: &Conversation) -> Option<Finding> {
    let turns = &conversation.turns;
    let reply = turns
        .iter()
        .rposition(|turn| turn.role == Role::Assistant)
        .filter(|_| conversation.awaits_reply())?;
    let answer = &turns[conversation.turn_after(reply)?];
    let calls =
        conversation.pairing().calls_in(reply).iter().filter(|call| call.block.kind == BlockKind::Call);
    let (first, last) = (calls.clone().next()?.block, calls.clone().next_back()?.block);
    let after_first = conversation.blocks(reply).filter(|block| block.span().start > first.span().start);
    let texts: Vec<_> =
        after_first.filter(|block| block.kind == BlockKind::Text && !block.is(BlockFacts::BLANK)).collect();
    let trailing = texts.iter().find(|text| text.span().start > last.span().start)?;
    // An unanswered call or a block out of place explains the same errors better.
    if calls.clone().any(|call| call.answer.is_none())
        || (answer.facts | turns[reply].facts).intersects(MessageFacts::OPAQUE | MessageFacts::MISPLACED)
    {
        return None;
    }
    let is_likely = !answer.facts.contains(MessageFacts::CONTENT)
        && conversation.model().is_some_and(|model| !model.prefill);
    let mut ops = conversation.remove_blocks(&texts);
    ops.push(conversation.insert_before(first, texts.iter().map(|text| text.piece()).collect()));
    let applicability = if is_likely { Applicability::Unsafe } else { Applicability::Choice };
    let finding = TEXT_AFTER_CALL
        .at(trailing.tag_span(), "This text comes after the last call of its turn.")
        .severity(if is_likely { Severity::Warning } else { Severity::Hint })
        .effect("The API has been seen to reject that.")
        .related(last.id_span(), "the last call");
    Some(finding.fix(Fix::new(applicability, "Move the text ahead of the calls", ops)))
}
