//! Results open their turn, in one message.

use super::server_calls;
use crate::conversation::pairing::{Answer, Verdict};
use crate::conversation::{Conversation, Located, Origin};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::case::Effect::{Healed, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;

rules! {
    effect: REJECTED;

    /// Other content comes before a `tool_result` in its turn.
    ///
    /// The API reads results only from the start of the user turn, so one behind text or an image counts as
    /// missing. That includes text between two results, and text in an earlier user message of the same turn.
    ///
    /// The fix moves the results to the front and keeps the order of everything else.
    TEXT_BEFORE_RESULT: "text-before-result", Error,
    case: Case::pairing(OnResume::changed_in_2_1(Healed, Sent)),
    api_errors: ["ids were found without tool_result blocks"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [
          «{"type": "text", "text": "Answer briefly."},¦»
          {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}«¦,»
          «¦{"type": "text", "text": "Answer briefly."}»
        ]}"#);

    /// The results of one turn's calls are spread over several user messages.
    ///
    /// Anthropic's API joins the messages, but the pattern teaches the model to make fewer parallel calls, and
    /// Bedrock Converse and some compatible endpoints reject it. For those, set this rule to `error`.
    ///
    /// The fix gathers the results in the first message.
    SPLIT_TOOL_RESULTS: "split-tool-results", Warning,
    case: Case::messages(OnResume::Harmless, MayAccept),
    api_errors: ["ids were found without tool_result blocks", "expected toolresult blocks at"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}},
          {"type": "tool_use", "id": "toolu_2", "name": "radar", "input": {}}
        ]},
        {"role": "user", "content": [
          {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}«¦,»
        «]},¦»
        «{"role": "user", "content": [¦»
          {"type": "tool_result", "tool_use_id": "toolu_2", "content": "Clearing."}
        ]}"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    for (index, turn) in conversation.turns.iter().enumerate() {
        let may_be_disordered = turn.entries.len() > 1 || turn.facts.contains(MessageFacts::CONTENT);
        if turn.role != Role::User || !turn.facts.contains(MessageFacts::RESULT) || !may_be_disordered {
            continue;
        }
        let answers = conversation.pairing().answers_in(index);
        found.extend(match answers.iter().find(|answer| answer.verdict == Verdict::AfterContent) {
            Some(displaced) => text_first(conversation, index, displaced.block),
            None => split(conversation, index, answers),
        });
    }
}

fn text_first(conversation: &Conversation, turn: usize, result: Located) -> Option<Finding> {
    // There the content may not be in the turn at all, and moving it would not help.
    if server_calls::blocker_of(conversation, turn).is_some() {
        return None;
    }
    let mut blocks = conversation.blocks(turn);
    let intruder = blocks.find(|block| block.is_content() && !block.is(BlockFacts::MISPLACED))?;
    let results: Vec<_> = blocks.filter(|block| block.kind == BlockKind::Result).collect();
    let mut ops = conversation.remove_blocks(&results);
    ops.push(conversation.insert_before(intruder, results.iter().map(|result| result.piece()).collect()));
    let cause = format!(
        "This {} comes before the result of {}, but results must open the turn.",
        if intruder.kind == BlockKind::Text {
            "text".to_owned()
        } else {
            format!("`{}` block", intruder.type_name())
        },
        conversation.quote(result.id_span()),
    );
    let fix = Fix::new(conversation.grade_of_moving(&results), "Move the results to the front", ops);
    Some(TEXT_BEFORE_RESULT.at(intruder.tag_span(), cause).related(result.id_span(), "the result").fix(fix))
}

fn split(conversation: &Conversation, turn: usize, answers: &[Answer]) -> Option<Finding> {
    let is_complete = || {
        let calls =
            conversation.turn_before(turn).map_or(&[][..], |turn| conversation.pairing().calls_in(turn));
        calls.iter().all(|call| call.answer.is_some() || call.block.kind != BlockKind::Call)
    };
    let run: Vec<_> = answers
        .iter()
        .filter(|answer| answer.verdict == Verdict::Answers)
        .map(|answer| answer.block)
        .collect();
    let (first, rest) = run.split_at(run.partition_point(|result| result.entry == run[0].entry));
    let (last_kept, first_moved) = (first.last()?, rest.first()?);
    if conversation.origin != Origin::Messages
        || conversation.turns[turn].facts.contains(MessageFacts::OPAQUE)
        || !is_complete()
    {
        return None;
    }
    let mut ops = conversation.remove_blocks(rest);
    ops.push(Op::After(last_kept.span(), rest.iter().map(|result| result.piece()).collect()));
    let cause =
        format!("The result of {} is in a message of its own.", conversation.quote(first_moved.id_span()));
    let finding = SPLIT_TOOL_RESULTS
        .at(first_moved.id_span(), cause)
        .effect("Anthropic's API joins the messages, but stricter endpoints reject them.")
        .related(last_kept.id_span(), "the turn's first results")
        .fix(Fix::new(conversation.grade_of_moving(rest), "Gather the results in one message", ops));
    Some(finding)
}
