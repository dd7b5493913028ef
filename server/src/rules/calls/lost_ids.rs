//! Fixes for a result whose id was left out, or pasted from the result above.

use rustc_hash::FxHashMap;

use crate::conversation::pairing::Call;
use crate::conversation::{Conversation, Located};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::MessageFacts;
use crate::rules::Finding;
use crate::rules::types::MISSING_FIELD;
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Tree;

/// A menu is no use past this length.
const MOST_OFFERED: usize = 8;

/// Which call the result answers, only a person knows. `unanswered` is in order.
pub fn other_ids(conversation: &Conversation, unanswered: &[&Call], result: Located) -> Vec<Fix> {
    let fix = |call: &&Call| {
        let op = Op::Replace(result.id_span(), vec![Piece::Copy(call.block.id_span())]);
        Fix::editor_choice(title(conversation, call), [op])
    };
    open_to(conversation, unanswered, conversation.turn_of(result))
        .iter()
        .take(MOST_OFFERED)
        .map(fix)
        .collect()
}

/// Gives fixes to the findings about results that have no `tool_use_id`.
pub fn offer_missing(conversation: &Conversation, found: &mut [Finding]) {
    let mut by_start: FxHashMap<_, _> = found
        .iter_mut()
        .filter(|finding| *finding.rule == MISSING_FIELD)
        .map(|finding| (finding.span.start, finding))
        .collect();
    if by_start.is_empty() {
        return;
    }
    let calls = conversation.pairing().calls.iter();
    let unanswered: Vec<_> =
        calls.filter(|call| call.block.kind == BlockKind::Call && call.answer.is_none()).collect();
    let turns = conversation.turns.iter().enumerate();
    for (turn, _) in
        turns.filter(|(_, turn)| turn.role == Role::User && turn.facts.contains(MessageFacts::OPAQUE))
    {
        let open = open_to(conversation, &unanswered, turn);
        let results: Vec<_> = conversation
            .blocks(turn)
            .filter(|block| block.kind == BlockKind::Result && !block.id.is_present())
            .collect();
        let applicability =
            if open.len() == 1 && results.len() == 1 { Applicability::Unsafe } else { Applicability::Choice };
        for result in results {
            let Some(finding) = by_start.get_mut(&result.span().start) else { continue };
            let tree = Tree::parse(conversation.text.slice(result.span()));
            let null = tree
                .root()
                .and_then(|root| root.get("tool_use_id"))
                .map(|null| null.span().shifted(result.span().start));
            for call in open.iter().take(MOST_OFFERED) {
                let id = Piece::Copy(call.block.id_span());
                let op = match null {
                    Some(null) => Op::Replace(null, vec![id]),
                    None => Op::After(result.tag_span(), vec![Piece::member("tool_use_id", id)]),
                };
                finding.fixes.push(Fix::new(applicability, title(conversation, call), [op]).into());
            }
        }
    }
}

/// Those that this turn should answer.
fn open_to<'u, 'c, 'a>(
    conversation: &Conversation,
    unanswered: &'u [&'c Call<'a>],
    turn: usize,
) -> &'u [&'c Call<'a>] {
    let Some(reply) = conversation.turn_before(turn) else { return &[] };
    let until = |end: usize| unanswered.partition_point(|call| (call.turn as usize) < end);
    &unanswered[until(reply)..until(reply + 1)]
}

fn title(conversation: &Conversation, call: &Call) -> String {
    let (id, tool) = (call.block.id_span(), call.block.place(call.block.name));
    format!(
        "Make it the result of {}, the unanswered call of {}",
        conversation.quote(id),
        conversation.quote(tool)
    )
}
