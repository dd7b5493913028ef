//! Ids that several calls share, where the file does not show which result is whose.

use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::{Answer, Call};
use super::{Conversation, Located};
use crate::base::text::Span;
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::HashedStr;

#[derive(Default)]
struct Namesakes<'c, 'a> {
    calls: Vec<&'c Call<'a>>,
    answers: Vec<&'c Answer<'a>>,
}

impl Conversation<'_> {
    /// The id and the type of each call or result that has such an id.
    pub fn doubtful_ids(&self) -> FxHashSet<Span> {
        let pairing = self.pairing();
        let shared = pairing.calls.iter().filter(|call| call.twin.is_some());
        let mut by_id: FxHashMap<_, _> =
            shared.map(|call| (call.block.id.hash, Namesakes::default())).collect();
        if by_id.is_empty() {
            return FxHashSet::default();
        }
        for call in &pairing.calls {
            by_id.entry(call.block.id.hash).and_modify(|namesakes| namesakes.calls.push(call));
        }
        for answer in &pairing.answers {
            by_id.entry(answer.block.id.hash).and_modify(|namesakes| namesakes.answers.push(answer));
        }
        let doubtful = by_id.values().filter(|namesakes| !self.settles(namesakes));
        let blocks = doubtful.flat_map(|namesakes| {
            namesakes
                .calls
                .iter()
                .map(|call| call.block)
                .chain(namesakes.answers.iter().map(|answer| answer.block))
        });
        blocks.flat_map(|block| [block.id_span(), block.tag_span()]).collect()
    }

    /// Whether each result follows a turn with just one such call, or with as many as there are results.
    fn settles(&self, Namesakes { calls, answers }: &Namesakes) -> bool {
        let kinds_of_call = |calls: &[&Call]| self.count_distinct(calls.iter().map(|call| call.block));
        kinds_of_call(calls) == 1
            || answers.chunk_by(|a, b| a.turn == b.turn).all(|results| {
                let turn = match results[0].block.kind {
                    BlockKind::ServerResult => Some(results[0].turn as usize),
                    _ => self.turn_before(results[0].turn as usize),
                };
                let start = calls.partition_point(|call| Some(call.turn as usize) < turn);
                let before = &calls[start..calls.partition_point(|call| Some(call.turn as usize) <= turn)];
                if results[0].block.kind == BlockKind::Result {
                    // Every call since the user last spoke is still open, whichever turn it stands in.
                    let own = results[0].turn as usize;
                    let last_user = self.turns[..own].iter().rposition(|turn| turn.role == Role::User);
                    let until = |turn| calls.partition_point(|call| Some(call.turn as usize) <= turn);
                    let open = &calls[until(last_user)..until(Some(own))];
                    if open.len() > before.len() && kinds_of_call(open) > 1 {
                        return false;
                    }
                }
                let kinds_of_result = self.count_distinct(results.iter().map(|answer| answer.block));
                kinds_of_call(before) == 1
                    || before.len() == results.len() && kinds_of_call(before) == kinds_of_result
            })
    }

    fn count_distinct<'b>(&self, blocks: impl Iterator<Item = Located<'b>>) -> usize {
        let essence =
            |block: Located| (block.name.hash, HashedStr::hash(&self.text.slice(block.content_span())));
        blocks.map(essence).collect::<FxHashSet<_>>().len()
    }
}
