//! Thinking blocks in the history.

use crate::conversation::{Conversation, Turn};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::{BlockFacts, LineFacts, MessageFacts, Thinking};
use crate::rules::case::Effect::{Sent, Sheds};
use crate::rules::case::OtherVendors::{MayAccept, WriteThis};
use crate::rules::case::{Case, OnResume};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::fix::Applicability;

rules! {
    effect: REJECTED;

    /// A thinking block has no signature, or a redacted one no data.
    ///
    /// Code that rebuilds a streamed reply often drops `signature_delta`, and other vendors' models write none.
    /// A signature cannot be made up, so the fix removes the block.
    MISSING_THINKING_SIGNATURE: "missing-thinking-signature", Error,
    case: Case::messages(
        OnResume::changed_after_2_1_150(Sent, Sheds("all thinking", LineFacts::THINKING_STRIPPED)),
        WriteThis,
    ),
    api_errors: ["thinking.signature: field required", "invalid signature in thinking block", "thinking.data: field required", "invalid data in redacted_thinking"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          {"type": "thinking", "thinking": "Two cities have that name."«¦, "signature": "RXFFQ2"»},
          {"type": "text", "text": "Which Oslo?"}
        ]},
        {"role": "user", "content": "Norway."}"#);

    /// Thinking is `enabled`, but the reply whose calls are being answered has lost its thinking block.
    ///
    /// The documentation says both that the API rejects this and that it switches thinking off. Send the block back
    /// as it came.
    MISSING_THINKING_BLOCK: "missing-thinking-block", Warning,
    case: Case::messages(OnResume::Harmless, MayAccept),
    api_errors: ["expected thinking or redacted_thinking"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "thinking": {"type": "enabled", "budget_tokens": 1024},
        "messages": [
          {"role": "user", "content": "Is it raining in Oslo?"},
          {"role": "assistant", "content": [
            «¦{"type": "thinking", "thinking": "I can look that up.", "signature": "RXFFQ2"},»
            {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}
          ]},
          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}
        ]"#);
}

fn dropped(conversation: &Conversation) -> Option<Finding> {
    conversation.head.filter(|head| {
        head.thinking == Thinking::Budgeted && conversation.awaits_reply() && !head.continues_thread
    })?;
    let turns = &conversation.turns;
    let is_prompt = |turn: &Turn| turn.role == Role::User && turn.facts.contains(MessageFacts::CONTENT);
    turns.last().filter(|last| {
        last.role == Role::User && last.facts.contains(MessageFacts::RESULT) && !is_prompt(last)
    })?;
    let start = turns.iter().rposition(is_prompt).map_or(0, |prompt| prompt + 1);
    let opening = (start..turns.len())
        .find(|&turn| turns[turn].role == Role::Assistant)
        .filter(|&turn| !conversation.is_unreadable(turn))?;
    let first = conversation.blocks(opening).next().filter(|first| first.kind != BlockKind::Thinking)?;
    let finding = MISSING_THINKING_BLOCK.at(
        first.tag_span(),
        "With thinking `enabled`, a reply whose calls you answer must still start with its thinking block.",
    );
    Some(finding.effect("The API may reject this, or go on without thinking."))
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    found.extend(dropped(conversation));
    for (index, _) in conversation.entries_with(MessageFacts::UNSIGNED_THINKING) {
        let thinking = conversation.blocks_of(index).filter(|block| block.kind == BlockKind::Thinking);
        for block in thinking.filter(|block| !block.is(BlockFacts::SIGNED | BlockFacts::MISPLACED)) {
            let lacks = if block.type_name() == "thinking" { "signature" } else { "data" };
            let finding = MISSING_THINKING_SIGNATURE
                .at(block.tag_span(), format!("This `{}` block has no `{lacks}`.", block.type_name()));
            found.push(finding.fix(conversation.drop_blocks(
                Applicability::Unsafe,
                "Remove the unsigned thinking",
                &[block],
            )));
        }
    }
}
