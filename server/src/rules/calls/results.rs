//! Every call has exactly one result, in the next user turn.

use std::sync::Arc;

use super::lost_ids;
use crate::base::Severity;
use crate::base::display::count;
use crate::conversation::pairing::{Answer, Call, Verdict};
use crate::conversation::{Conversation, Located};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::knowledge::is_slip_for;
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::case::Effect::{Drops, Healed, Sent};
use crate::rules::case::{Case, OnResume};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};

/// A result that exists, but in another turn.
const IN_WRONG_TURN: Case = Case::pairing(OnResume::changed_in_2_1(Sent, Drops("the real output")));

/// A result that stands twice in one turn, word for word.
const COPY: Case = Case::pairing(OnResume::changed_in_2_1(Sent, Healed));

rules! {
    effect: REJECTED;

    /// A `tool_use` has no `tool_result` in the next user turn.
    ///
    /// This follows an interrupt, a crash, or code that keeps only some results of parallel calls. Neighbouring
    /// messages with one role count as one turn. A saved history may end on an open call; a request may not,
    /// though that is only a warning on a model that can continue an assistant message.
    ///
    /// If the real result is elsewhere, the fix moves it. Otherwise it adds an error result, which is unsafe.
    /// Beside one result with another id this is a hint, and `unexpected-tool-result` is the error.
    MISSING_TOOL_RESULT: "missing-tool-result", Error,
    case: Case::pairing(OnResume::always(Drops("the call"))),
    api_errors: ["ids were found without tool_result blocks", "tool_result block(s) at the beginning"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": «"Never mind."¦[{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]»}"#);

    /// A `tool_result` answers no call of the previous assistant turn.
    ///
    /// Usually the history was trimmed between a call and its result, or the id is mistyped. Results in the
    /// first turn of a continued thread are not checked, since their calls are on the server.
    ///
    /// The fix keeps the output as text. It corrects the id instead if that nearly matches the one unanswered call's.
    UNEXPECTED_TOOL_RESULT: "unexpected-tool-result", Error,
    case: Case::pairing(OnResume::changed_in_2_1(Sent, Drops("the result"))),
    api_errors: ["unexpected tool_use_id found in tool_result blocks", "tool_result block(s) provided when previous message"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "«tolu_1¦toolu_1»", "content": "Rain."}]}"#);

    /// A call has a second result after its final one.
    ///
    /// A retry often stores a result twice. Only a result with `"status": "running"` may be followed by another.
    ///
    /// The fix removes an exact copy, and keeps a result that differs as text.
    DUPLICATE_TOOL_RESULT: "duplicate-tool-result", Error,
    case: Case::pairing(OnResume::changed_in_2_1(Sent, Drops("the result"))),
    api_errors: ["must have a single result", "found multiple tool_result blocks"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [
          «{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."},¦»
          {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}
        ]}"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    let pairing = conversation.pairing();
    let is_unanswered = |call: &&Call| call.block.kind == BlockKind::Call && call.answer.is_none();
    let is_amiss = |answer: &&Answer| {
        matches!(answer.verdict, Verdict::WrongTurn | Verdict::Orphan | Verdict::Repeats)
            && answer.block.kind == BlockKind::Result
            && !answer.block.is(BlockFacts::MISPLACED)
    };
    let unanswered: Vec<_> =
        pairing.calls.iter().filter(is_unanswered).filter(|call| is_owed(conversation, call)).collect();
    let (mut orphans, mut strayed) = (Vec::new(), Vec::new());
    for answer in pairing.answers.iter().filter(is_amiss) {
        match (answer.verdict, pairing.call_of(answer)) {
            (Verdict::WrongTurn, Some(call)) if is_owed(conversation, call) => strayed.push((call, answer)),
            (Verdict::Repeats, Some(call)) => found.extend(repeated(conversation, call, answer, &unanswered)),
            (Verdict::Orphan, _) if is_provably_orphaned(conversation, answer) => orphans.push(answer),
            _ => {}
        }
    }
    let mut mistyped_turns = Vec::new();
    for calls in unanswered.chunk_by(|a, b| a.turn == b.turn) {
        let reply = conversation.turn_after(calls[0].turn as usize).map(|turn| turn as u32);
        let until = |end: Option<u32>| orphans.partition_point(|orphan| Some(orphan.turn) < end);
        match (calls, &orphans[until(reply)..until(reply.map(|turn| turn + 1))]) {
            ([call], [orphan]) => {
                mistyped_turns.push(orphan.turn);
                found.extend(mistyped(conversation, call, orphan));
            }
            ([call, ..], []) if is_still_running(conversation, call) => {}
            _ => missing(conversation, calls, found),
        }
    }
    orphans.retain(|orphan| mistyped_turns.binary_search(&orphan.turn).is_err());
    found.extend(orphans.into_iter().map(|orphan| orphaned(conversation, orphan)));
    found.extend(strayed.into_iter().map(|(call, answer)| misplaced(conversation, call, answer)));
}

/// Whether the file shows that this call's result is due in the next turn.
fn is_owed(conversation: &Conversation, call: &Call) -> bool {
    let turn = call.turn as usize;
    let repeats_in_turn =
        call.twin.is_some_and(|twin| conversation.pairing().calls[twin as usize].turn == call.turn);
    if call.block.is(BlockFacts::MISPLACED)
        || repeats_in_turn
        || conversation.turns[turn].role != Role::Assistant
    {
        return false;
    }
    match conversation.turn_after(turn) {
        Some(reply) => !conversation.is_unreadable(reply),
        None => conversation.awaits_reply() || call.answer.is_some(),
    }
}

/// A history that was saved while some of its last calls had returned and others had not.
fn is_still_running(conversation: &Conversation, call: &Call) -> bool {
    let is_last_results = |reply: usize| {
        let turn = &conversation.turns[reply];
        turn.role == Role::User
            && !turn.facts.contains(MessageFacts::CONTENT)
            && conversation.turn_after(reply).is_none()
    };
    !conversation.awaits_reply() && conversation.turn_after(call.turn as usize).is_some_and(is_last_results)
}

fn is_provably_orphaned(conversation: &Conversation, answer: &Answer) -> bool {
    let turn = answer.turn as usize;
    let previous = conversation.turn_before(turn);
    let may_follow_unseen_call = conversation.facts.contains(MessageFacts::ASYNC);
    let has_unseen_calls = conversation.starts_midway || conversation.facts.contains(MessageFacts::GAP);
    let may_be_unseen = match previous {
        None => conversation.starts_midway,
        Some(previous) => conversation.is_unreadable(previous) || has_unseen_calls && may_follow_unseen_call,
    };
    conversation.turns[turn].role == Role::User && !may_be_unseen
}

fn missing(conversation: &Conversation, calls: &[&Call], found: &mut Vec<Finding>) {
    let turn = calls[0].turn as usize;
    let title = match calls.len() {
        1 => "Add an error result".to_owned(),
        number => format!("Add error results for the {number} unanswered calls"),
    };
    let stubs = calls.iter().map(|call| error_result(call.block)).collect();
    let fix = Arc::new(Fix::unsafe_edit(title, conversation.add_results(turn, stubs)));
    let reply = conversation.turn_after(turn);
    for call in calls {
        let id = conversation.quote(call.block.id_span());
        let finding = match reply
            .map(|reply| conversation.entries[conversation.turns[reply].entries.start as usize])
        {
            Some(reply) => MISSING_TOOL_RESULT
                .at(
                    call.block.id_span(),
                    format!("Call {id} has no result in the next turn, or anywhere else."),
                )
                .related(reply.role_span(), "its result belongs here"),
            None => MISSING_TOOL_RESULT
                .at(call.block.id_span(), format!("The request ends on call {id}, with no result after it."))
                .severity(Severity::error_if(conversation.model().is_some_and(|model| !model.prefill))),
        };
        found.push(finding.fix(Arc::clone(&fix)));
    }
}

fn error_result(call: Located) -> Piece {
    let toolset = call.toolset.is_present().then(|| ("toolset_name", Piece::Copy(call.place(call.toolset))));
    let members = [
        ("tool_use_id", Piece::Copy(call.id_span())),
        ("is_error", Piece::literal(true)),
        ("content", Piece::string("No result was recorded for this call.")),
    ];
    Piece::tagged("tool_result", members.into_iter().chain(toolset))
}

fn misplaced(conversation: &Conversation, call: &Call, answer: &Answer) -> Finding {
    let (from, to) = (call.block.entry as usize, answer.block.entry as usize);
    let distance =
        format!("{} {}", count(from.abs_diff(to), "message"), if to > from { "later" } else { "earlier" });
    let id = conversation.quote(call.block.id_span());
    let (applicability, ops) = conversation.move_result(answer.block, call.turn as usize);
    MISSING_TOOL_RESULT
        .at(
            call.block.id_span(),
            format!("Call {id} has no result in the next turn: its result is {distance}."),
        )
        .case(&IN_WRONG_TURN)
        .related(answer.block.id_span(), "its result")
        .fix(Fix::new(applicability, "Move the result behind its call", ops))
}

fn mistyped(conversation: &Conversation, call: &Call, orphan: &Answer) -> [Finding; 2] {
    let (call, result) = (call.block, orphan.block);
    let (wanted, given) = (conversation.quote(call.id_span()), conversation.quote(result.id_span()));
    let correct = Fix::unsafe_edit(
        format!("Change the result's id to {wanted}"),
        [Op::Replace(result.id_span(), vec![Piece::Copy(call.id_span())])],
    );
    let keep = keep_as_text(conversation, result);
    // A cut through the middle of a history also leaves one call beside one result, which is not its own.
    let (guess, fixes) =
        if is_slip_for(&conversation.string(result.id_span()), &conversation.string(call.id_span())) {
            (
                format!("it is probably a slip for {wanted}, the one unanswered call"),
                [Some(correct), keep.map(|fix| fix.at_least(Applicability::Choice))],
            )
        } else {
            (
                format!("it stands where the result of {wanted} belongs"),
                [keep, Some(correct.at_least(Applicability::Choice))],
            )
        };
    let error = UNEXPECTED_TOOL_RESULT
        .at(result.id_span(), format!("No call has the id {given}; {guess}."))
        .related(call.id_span(), "the unanswered call")
        .fixes(fixes.into_iter().flatten());
    let pointer = MISSING_TOOL_RESULT
        .at(
            call.id_span(),
            format!("Call {wanted} has no result, because the one in its place names {given}."),
        )
        .severity(Severity::Hint)
        .related(result.id_span(), "the result")
        .fixes(error.fixes.first().cloned());
    [error, pointer]
}

fn orphaned(conversation: &Conversation, orphan: &Answer) -> Finding {
    let result = orphan.block;
    let why = match conversation.turn_before(orphan.turn as usize) {
        None => "the history starts here, so its call was probably cut off",
        Some(_) => "the previous turn has no such call",
    };
    let cause =
        format!("This result needs a call with the id {}, but {why}.", conversation.quote(result.id_span()));
    UNEXPECTED_TOOL_RESULT.at(result.id_span(), cause).fixes(keep_or_remove(conversation, result))
}

fn keep_as_text(conversation: &Conversation, result: Located) -> Option<Fix> {
    Some(Fix::unsafe_edit("Keep the result as text", conversation.demote_result(result)?))
}

pub fn keep_or_remove(conversation: &Conversation, result: Located) -> impl Iterator<Item = Fix> {
    let remove = conversation.drop_blocks(Applicability::Choice, "Remove the result", &[result]);
    keep_as_text(conversation, result).into_iter().chain([remove])
}

fn repeated(
    conversation: &Conversation,
    call: &Call,
    answer: &Answer,
    unanswered: &[&Call],
) -> Option<Finding> {
    let first = conversation.pairing().answer_to(call)?;
    let (result, id) = (answer.block, conversation.quote(answer.block.id_span()));
    let finding = if first.turn == answer.turn || first.block.is(BlockFacts::RUNNING) {
        DUPLICATE_TOOL_RESULT.at(result.id_span(), format!("Call {id} already has its final result."))
    } else if is_provably_orphaned(conversation, answer) {
        UNEXPECTED_TOOL_RESULT
            .at(result.id_span(), format!("Call {id} is from an earlier turn, and was answered there."))
    } else {
        return None;
    };
    let finding = finding.related(first.block.id_span(), "the first result");
    let finding = if conversation.is_merged() {
        finding
    } else {
        finding.fixes(lost_ids::other_ids(conversation, unanswered, result))
    };
    Some(if conversation.is_copy(first.block, result) {
        finding.case_if(first.turn == answer.turn, &COPY).fix(conversation.drop_blocks(
            Applicability::Unsafe,
            "Remove the copy",
            &[result],
        ))
    } else {
        finding.fixes(keep_or_remove(conversation, result))
    })
}
