//! Which result answers which call. Rules and navigation both read this one analysis.

use rustc_hash::FxHashMap;

use super::{Conversation, Located};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::{BlockFacts, MessageFacts};

#[derive(Default)]
pub struct Pairing<'a> {
    /// Client and server calls, in order.
    pub calls: Vec<Call<'a>>,
    /// Client and server results, in order.
    pub answers: Vec<Answer<'a>>,
}

pub struct Call<'a> {
    pub block: Located<'a>,
    pub turn: u32,
    /// Its first result, as an index into `answers`.
    pub answer: Option<u32>,
    /// The nearest earlier call with the same id.
    pub twin: Option<u32>,
    /// Its latest result says `running`.
    pub is_running: bool,
}

pub struct Answer<'a> {
    pub block: Located<'a>,
    pub turn: u32,
    pub call: Option<u32>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The first result of its call, in the right turn.
    Answers,
    /// The same, but other content comes before it.
    AfterContent,
    /// A further result of a call that is running.
    FollowsUp,
    /// The first result of its call, in the wrong turn.
    WrongTurn,
    /// Its call already has a final result.
    Repeats,
    /// A client's result for a call that the server runs.
    AnswersServerCall,
    /// No call has its id.
    Orphan,
}

/// The calls that share an id: the one that takes the next result, and the newest.
#[derive(Clone, Copy)]
struct Namesakes {
    current: u32,
    newest: u32,
}

#[derive(Default)]
struct Matcher<'a> {
    pairing: Pairing<'a>,
    by_id: FxHashMap<u64, Namesakes>,
    /// For calls of one turn that share an id, the next in line for a result.
    next_twin: FxHashMap<u32, u32>,
    orphans: Vec<u32>,
}

impl<'a> Pairing<'a> {
    pub(super) fn of(conversation: &Conversation<'a>) -> Pairing<'a> {
        let mut matcher = Matcher::default();
        let expected = conversation.entries.len();
        matcher.by_id.reserve(expected);
        matcher.pairing.calls.reserve(expected);
        matcher.pairing.answers.reserve(expected);
        let is_merged = conversation.is_merged();
        let mut previous = None;
        for (index, turn) in conversation.turns.iter().enumerate() {
            if turn.facts.intersects(MessageFacts::CALL | MessageFacts::RESULT | MessageFacts::SERVER) {
                // When Claude Code merges lines, it moves all their results to the front.
                let keeps_order = !is_merged || turn.entries.len() == 1;
                let mut after_content = false;
                for block in conversation.blocks(index) {
                    match block.kind {
                        BlockKind::Call | BlockKind::ServerCall if block.id.is_present() => {
                            matcher.add_call(block, index as u32);
                        }
                        BlockKind::Result | BlockKind::ServerResult if block.id.is_present() => {
                            matcher.add_answer(block, index as u32, previous, after_content);
                        }
                        _ => {}
                    }
                    after_content |= keeps_order && block.is_content() && !block.is(BlockFacts::MISPLACED);
                }
            }
            if turn.role != Role::System {
                previous = Some(index as u32);
            }
        }
        matcher.adopt_early_results();
        matcher.pairing
    }

    pub fn call_of(&self, answer: &Answer) -> Option<&Call<'a>> {
        Some(&self.calls[answer.call? as usize])
    }

    pub fn answer_to(&self, call: &Call) -> Option<&Answer<'a>> {
        Some(&self.answers[call.answer? as usize])
    }

    pub fn calls_in(&self, turn: usize) -> &[Call<'a>] {
        let until = |turn| self.calls.partition_point(|call| (call.turn as usize) < turn);
        &self.calls[until(turn)..until(turn + 1)]
    }

    pub fn answers_in(&self, turn: usize) -> &[Answer<'a>] {
        let until = |turn| self.answers.partition_point(|answer| (answer.turn as usize) < turn);
        &self.answers[until(turn)..until(turn + 1)]
    }
}

impl<'a> Matcher<'a> {
    fn add_call(&mut self, block: Located<'a>, turn: u32) {
        let calls = &mut self.pairing.calls;
        let index = calls.len() as u32;
        let namesakes =
            self.by_id.entry(block.id.hash).or_insert(Namesakes { current: index, newest: index });
        let twin = Some(std::mem::replace(&mut namesakes.newest, index)).filter(|&twin| twin != index);
        match twin {
            Some(twin) if calls[twin as usize].turn == turn => drop(self.next_twin.insert(twin, index)),
            _ => namesakes.current = index,
        }
        calls.push(Call { block, turn, answer: None, twin, is_running: false });
    }

    fn add_answer(&mut self, block: Located<'a>, turn: u32, previous_turn: Option<u32>, after_content: bool) {
        let Pairing { calls, answers } = &mut self.pairing;
        let index = answers.len() as u32;
        let Some(namesakes) = self.by_id.get_mut(&block.id.hash) else {
            self.orphans.push(index);
            return answers.push(Answer { block, turn, call: None, verdict: Verdict::Orphan });
        };
        if calls[namesakes.current as usize].answer.is_some()
            && let Some(&next) = self.next_twin.get(&namesakes.current)
        {
            namesakes.current = next;
        }
        let call = &mut calls[namesakes.current as usize];
        let verdict = match (block.kind, call.block.kind) {
            (BlockKind::Result, BlockKind::ServerCall) => Verdict::AnswersServerCall,
            (BlockKind::ServerResult, BlockKind::Call) => Verdict::Orphan,
            _ if call.is_running => Verdict::FollowsUp,
            _ if call.answer.is_some() => Verdict::Repeats,
            (BlockKind::ServerResult, _) => Verdict::Answers,
            _ if Some(call.turn) != previous_turn => Verdict::WrongTurn,
            _ if after_content => Verdict::AfterContent,
            _ => Verdict::Answers,
        };
        if !matches!(verdict, Verdict::AnswersServerCall | Verdict::Orphan | Verdict::Repeats) {
            call.answer.get_or_insert(index);
            call.is_running = block.is(BlockFacts::RUNNING);
        }
        let call = (verdict != Verdict::Orphan).then_some(namesakes.current);
        answers.push(Answer { block, turn, call, verdict });
    }

    /// A result that comes before its call is that call's, if nothing else answers it.
    fn adopt_early_results(&mut self) {
        let Pairing { calls, answers } = &mut self.pairing;
        for &index in &self.orphans {
            let answer = &mut answers[index as usize];
            let Some(namesakes) = self.by_id.get(&answer.block.id.hash) else { continue };
            let call = &mut calls[namesakes.current as usize];
            // A history that was cut opens on the results of calls that are gone, whose ids may come again.
            let may_be_left_over = answer.turn == 0 && answer.block.has_reusable_id();
            if call.answer.is_none()
                && !may_be_left_over
                && (answer.block.kind == BlockKind::Result) == (call.block.kind == BlockKind::Call)
            {
                call.answer = Some(index);
                (answer.call, answer.verdict) = (Some(namesakes.current), Verdict::WrongTurn);
            }
        }
    }
}
