//! The conversation as it was meant to be: the path from the leaf to the root, on past each break.

use std::borrow::Cow;

use super::lost::Clues;
use super::{RowId, Transcript};
use crate::model::{LineFacts, LineKind};

/// A place where the client cannot follow the chain.
pub struct Break {
    /// The line whose parent is wrong.
    pub row: RowId,
    pub cause: Cause,
    /// The line that it most likely follows.
    pub predecessor: RowId,
    /// The line that the client goes on from, if it gets this far.
    pub bridge: Option<RowId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Dangling,
    Null,
    Cycle,
    UnknownType,
    /// It is the result of a call that was taken out, and is linked past the other calls of that reply.
    Bypass,
    /// The parent is on this line of `Transcript::torn`.
    Torn(usize),
}

struct Walker<'t, 'a> {
    transcript: &'t Transcript<'a>,
    clues: Clues<'t, 'a>,
    visited: Vec<bool>,
    /// From the leaf upwards.
    path: Vec<RowId>,
    /// The number of the last prompt on the path.
    turn: Option<u32>,
    breaks: Vec<Break>,
    first_message: Option<RowId>,
}

impl Transcript<'_> {
    pub(super) fn walk(&mut self) {
        let (mut path, breaks) = if self.rows.iter().any(|row| row.line.parent.is_present()) {
            self.walk_from_leaf()
        } else {
            // Hand-made samples have no links, and are read in file order.
            ((0..self.rows.len()).rev().filter(|&row| self.is_main(row)).collect(), Vec::new())
        };
        path.reverse();
        self.depths = vec![None; self.rows.len()];
        for (depth, &row) in path.iter().enumerate() {
            self.depths[row] = Some(depth as u32);
        }
        (self.path, self.breaks) = (path, breaks);
    }

    /// From the last line, unless the client resumes a branch that this would not lead to even if it were mended.
    fn walk_from_leaf(&self) -> (Vec<RowId>, Vec<Break>) {
        let from_last = Walker::run(self, self.chosen_leaf().or(self.last_node()));
        let leads_to = |row| self.passes_through(from_last.0.iter().copied(), row);
        let has_message = from_last.0.iter().any(|&row| self.rows[row].line.kind == LineKind::Message);
        if has_message && self.pointed_at().is_none_or(leads_to) {
            return from_last;
        }
        match self.client_leaf() {
            Some(leaf) if !leads_to(leaf) => Walker::run(self, Some(leaf)),
            _ => from_last,
        }
    }

    /// The branch that was written last, or that the person chose, from the root to the leaf.
    pub fn newest_path(&self) -> Cow<'_, [RowId]> {
        match self.chosen_leaf().or_else(|| Clues::new(self).newest_leaf()) {
            leaf if leaf == self.path.last().copied() => Cow::Borrowed(&self.path),
            leaf => Walker::run(self, leaf).0.into_iter().rev().collect(),
        }
    }

    pub(super) fn is_bypass(&self, row: RowId) -> bool {
        let line = self.rows[row].line;
        let has_lost_call =
            line.kind == LineKind::Message && line.mention.is_present() && self.find(line.mention).is_none();
        let passes_a_reply = |parent: RowId| {
            let reply = self.rows[parent].line.reply;
            let mut between =
                (parent + 1..row).filter(|&other| self.is_main(other)).map(|other| self.rows[other].line);
            between.next().is_some_and(|first| {
                first.parent.hash == line.parent.hash
                    && first.reply.is_present()
                    && first.reply.hash != reply.hash
            })
        };
        has_lost_call && self.linked_parent(row).is_some_and(passes_a_reply)
    }
}

impl<'t, 'a> Walker<'t, 'a> {
    fn run(transcript: &'t Transcript<'a>, leaf: Option<RowId>) -> (Vec<RowId>, Vec<Break>) {
        let rows = &transcript.rows;
        let mut walker = Walker {
            transcript,
            clues: Clues::new(transcript),
            visited: vec![false; rows.len()],
            path: Vec::with_capacity(rows.len()),
            turn: None,
            breaks: Vec::new(),
            first_message: (0..rows.len())
                .find(|&row| rows[row].line.message.is_some() && transcript.is_main(row)),
        };
        let mut next = leaf;
        while let Some(row) = next {
            walker.visited[row] = true;
            walker.path.push(row);
            walker.turn = rows[row].line.turn.filter(|_| rows[row].line.is_prompt()).or(walker.turn);
            let parent = transcript.linked_parent(row).filter(|&parent| !walker.visited[parent]);
            next = match parent {
                Some(parent) if parent + 1 == row || !transcript.is_bypass(row) => Some(parent),
                _ => walker.mend(row).or(parent),
            };
        }
        (walker.path, walker.breaks)
    }

    /// Notes the break at a line whose link leads nowhere, and goes on where a repair would. `None` at a true root.
    fn mend(&mut self, row: RowId) -> Option<RowId> {
        let transcript = self.transcript;
        let line = transcript.rows[row].line;
        // What came before a summary was compacted, and rewinding to the first prompt starts a new root.
        let is_root = line.kind == LineKind::Boundary
            || line.is(LineFacts::SUMMARY)
            || line.turn == Some(1) && line.is_prompt()
            || transcript.moved.get(&row) == Some(&None);
        let cause = match transcript.parent_of(row) {
            _ if is_root => return None,
            Some(parent) if self.visited[parent] => Cause::Cycle,
            Some(parent) if transcript.rows[parent].line.is_node() => Cause::Bypass,
            Some(_) => Cause::UnknownType,
            None if line.parent.is_present() => Cause::Dangling,
            None => Cause::Null,
        };
        let trail = self.clues.trace(row, self.turn, &self.visited)?;
        let cause = trail.torn.filter(|_| cause == Cause::Dangling).map_or(cause, Cause::Torn);
        let predecessor = trail.predecessor;
        let (first, before) =
            (self.first_message.filter(|&first| first <= predecessor)?, transcript.rows[predecessor].line);
        // Claude Code 2.0 can write the whole history out again, with its old times.
        let starts_again = line.time == transcript.rows[first].line.time && line.time < before.time;
        let is_other_conversation = starts_again || before.session.hash != line.session.hash;
        // A subagent's parents may be in the session's own file.
        if cause == Cause::Dangling && transcript.is_subagent_file
            || cause == Cause::Null && is_other_conversation
        {
            return None;
        }
        let bridge = if cause == Cause::Bypass { None } else { transcript.bridge(row, &self.visited) };
        self.breaks.push(Break { row, cause, predecessor, bridge });
        transcript.preserved_tail.filter(|_| transcript.anchor == Some(predecessor)).or(Some(predecessor))
    }
}
