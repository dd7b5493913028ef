//! The ids of calls.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Severity;
use crate::base::display::quote;
use crate::base::text::Span;
use crate::conversation::Conversation;
use crate::conversation::pairing::Call;
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::fields;
use crate::model::{BlockFacts, HashedStr, MessageFacts};
use crate::rules::case::Effect::{Drops, Healed, Sent};
use crate::rules::case::OtherVendors::WriteThis;
use crate::rules::case::{Case, OnResume};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::{Applicability, Fix};

/// A call that stands twice in one turn, word for word.
const COPY: Case = Case::pairing(OnResume::changed_in_2_1(Sent, Healed));

rules! {
    effect: REJECTED;

    /// Two calls have the same id.
    ///
    /// Within one turn the API rejects it. Across turns it is a warning, since such requests have been both
    /// rejected and accepted. Server calls need to be unique only within their turn.
    ///
    /// The fix renames the later call with its result, or removes it if it is an unanswered copy. Where
    /// the file does not show which call a result answers, only the editor offers a fix.
    DUPLICATE_TOOL_USE_ID: "duplicate-tool-use-id", Error,
    case: Case::pairing(OnResume::changed_in_2_1(Sent, Drops("this call and its result"))),
    api_errors: ["tool_use ids must be unique", "must have a single result"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          {"type": "tool_use", "id": "call_0", "name": "weather", "input": {}},
          {"type": "tool_use", "id": "«call_0¦call_1»", "name": "radar", "input": {}}
        ]},
        {"role": "user", "content": [
          {"type": "tool_result", "tool_use_id": "call_0", "content": "Rain."},
          {"type": "tool_result", "tool_use_id": "«call_0¦call_1»", "content": "Clearing."}
                ]}"#);

    /// A call's id has a character other than a letter, a digit, `_` or `-`.
    ///
    /// Ids such as `functions.Bash:0` come from another vendor's model, and fail after a switch to Claude.
    /// The fix respells the id in the call and in its results.
    INVALID_TOOL_USE_ID: "invalid-tool-use-id", Error,
    case: Case::messages(OnResume::always(Sent), WriteThis),
    api_errors: ["tool_use.id: string should match pattern", "tool_use_id: string should match pattern"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "«functions.weather:0¦weather_0»", "name": "weather", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "«functions.weather:0¦weather_0»", "content": "Rain."}]}"#);

    /// A server call's id does not start with `srvtoolu_`, or has more than letters, digits and `_`.
    ///
    /// Such a call was run by another vendor, and its result cannot be replayed. The fix removes the call,
    /// and keeps the result as text.
    INVALID_SERVER_TOOL_USE_ID: "invalid-server-tool-use-id", Error,
    case: Case::messages(OnResume::always(Sent), WriteThis),
    api_errors: ["server_tool_use.id: string should match pattern"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          {"type": "server_tool_use", "id": "«ws¦srvtoolu»_1", "name": "web_search", "input": {}},
          {"type": "web_search_tool_result", "tool_use_id": "«ws¦srvtoolu»_1", "content": []},
          {"type": "text", "text": "I found nothing."}
        ]},
        {"role": "user", "content": "Try again."}"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    let calls = &conversation.pairing().calls;
    let mut renamer = None;
    for (index, call) in calls.iter().enumerate() {
        if conversation.facts.contains(MessageFacts::INVALID_ID) && call.block.is(BlockFacts::INVALID_ID) {
            found.push(match call.block.type_name() {
                "server_tool_use" => foreign(conversation, call),
                _ if call.block.kind == BlockKind::Call => {
                    invalid(conversation, index, renamer.get_or_insert_with(|| Renamer::new(conversation)))
                }
                _ => continue,
            });
            continue;
        }
        let Some(twin) = call.twin.map(|twin| &calls[twin as usize]) else { continue };
        if twin.turn == call.turn || call.block.kind == BlockKind::Call {
            let renamer = renamer.get_or_insert_with(|| Renamer::new(conversation));
            found.push(duplicate(conversation, index, twin, renamer));
        }
    }
}

fn invalid(conversation: &Conversation, index: usize, renamer: &mut Renamer) -> Finding {
    let call = &conversation.pairing().calls[index];
    let id = conversation.string(call.block.id_span());
    let (new_id, ops) = renamer.rename(index, call, &id);
    // Calls of one turn that share the id get their results by order alone.
    let applicability = if renamer.shared.contains(&(call.turn, call.block.id.hash)) {
        Applicability::Unsafe
    } else {
        Applicability::Safe
    };
    INVALID_TOOL_USE_ID
        .at(call.block.id_span(), format!("The id {} must be letters, digits, `_` and `-`.", quote(&id)))
        .fix(Fix::new(applicability, format!("Respell it as {}, in its results too", quote(&new_id)), ops))
}

fn foreign(conversation: &Conversation, call: &Call) -> Finding {
    let result = conversation.pairing().answer_to(call).map(|answer| answer.block);
    let blocks: Vec<_> = [call.block].into_iter().chain(result).collect();
    let keep = result.and_then(|result| conversation.demote_result(result)).map(|demote| {
        let ops = [conversation.remove_blocks(&[call.block]), demote].concat();
        Fix::unsafe_edit("Keep the result as text, and remove the call", ops).dropping([call.block.span()])
    });
    let remove = match result {
        Some(_) => conversation.drop_blocks(Applicability::Choice, "Remove the call and its result", &blocks),
        None => conversation.drop_blocks(Applicability::Unsafe, "Remove the call", &blocks),
    };
    INVALID_SERVER_TOOL_USE_ID
        .at(
            call.block.id_span(),
            format!(
                "The id of a server call is `srvtoolu_` and then letters, digits and `_`, unlike {}.",
                conversation.quote(call.block.id_span())
            ),
        )
        .fixes(keep)
        .fix(remove)
}

fn duplicate(conversation: &Conversation, index: usize, twin: &Call, renamer: &mut Renamer) -> Finding {
    let call = &conversation.pairing().calls[index];
    let id = conversation.string(call.block.id_span());
    let in_one_turn = twin.turn == call.turn;
    let is_copy = in_one_turn && call.answer.is_none() && conversation.is_copy(twin.block, call.block);
    let fix = if is_copy {
        conversation.drop_blocks(Applicability::Unsafe, "Remove the copy of the call", &[call.block])
    } else if call.block.kind == BlockKind::ServerCall && call.answer.is_none() {
        conversation.drop_blocks(Applicability::Unsafe, "Remove the unfinished call", &[call.block])
    } else {
        let (new_id, ops) = renamer.rename(index, call, &id);
        Fix::unsafe_edit(format!("Rename this call and its result to {}", quote(&new_id)), ops)
    };
    let place = if in_one_turn { "this turn" } else { "an earlier turn" };
    let finding = DUPLICATE_TOOL_USE_ID
        .at(call.block.id_span(), format!("Another call in {place} has the id {}.", quote(&id)))
        .severity(Severity::error_if(in_one_turn))
        .case_if(is_copy, &COPY)
        .related(twin.block.id_span(), "the earlier call")
        .fix(fix);
    if in_one_turn { finding } else { finding.effect("The API may reject this.") }
}

/// Gives calls ids that nothing else in the conversation has.
struct Renamer {
    taken: FxHashSet<u64>,
    /// The last suffix tried for each stem.
    suffixes: FxHashMap<u64, usize>,
    results: FxHashMap<u32, Vec<Span>>,
    /// Each id that several calls of one turn have, with that turn.
    shared: FxHashSet<(u32, u64)>,
}

impl Renamer {
    fn new(conversation: &Conversation) -> Renamer {
        let pairing = conversation.pairing();
        let mut taken: FxHashSet<_> = pairing.calls.iter().map(|call| call.block.id.hash).collect();
        let mut results: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for answer in &pairing.answers {
            taken.insert(answer.block.id.hash);
            if let Some(call) = answer.call {
                results.entry(call).or_default().push(answer.block.id_span());
            }
        }
        let has_twin_in_turn =
            |call: &&Call| call.twin.is_some_and(|twin| pairing.calls[twin as usize].turn == call.turn);
        let shared = pairing
            .calls
            .iter()
            .filter(has_twin_in_turn)
            .map(|call| (call.turn, call.block.id.hash))
            .collect();
        Renamer { taken, suffixes: FxHashMap::default(), results, shared }
    }

    fn rename(&mut self, index: usize, call: &Call, stem: &str) -> (String, Vec<Op>) {
        let suffix = self.suffixes.entry(HashedStr::hash(stem)).or_insert(1);
        *suffix += 1;
        let id =
            fields::unused_identifier(stem, usize::MAX, *suffix, |id| self.taken.insert(HashedStr::hash(id)));
        let results = self.results.get(&(index as u32)).into_iter().flatten().copied();
        let ops = results.chain([call.block.id_span()]).map(|span| Op::set_string(span, &id)).collect();
        (id, ops)
    }
}
