//! Choosing the leaf and following parents from it, as the client does, and on past each break.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{RowId, Transcript};
use crate::knowledge::resume::Version;
use crate::model::{LineFacts, LineKind, MessageFacts};

/// How far back in time the client looks for a line to stand in for a missing parent.
const BRIDGE: Duration = Duration::from_secs(5);

/// A place where the client cannot follow the chain.
pub struct Break {
    /// The line whose parent is wrong.
    pub row: RowId,
    pub cause: Cause,
    pub loss: Loss,
    /// The line that it most likely follows.
    pub predecessor: RowId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Dangling,
    Null,
    Cycle,
    UnknownType,
    /// The parent is on this line of `Transcript::torn`.
    Torn(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    Earlier,
    /// The leaf pointer is above the break, so the client resumes there.
    Later,
    Bridged,
}

/// What a walk does where the chain is broken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AtBreak {
    /// Notes it, and goes on from the line that a repair would link to.
    Mend,
    /// Goes on only where the client does.
    Bridge,
    Stop,
}

struct Walker<'t, 'a> {
    at_break: AtBreak,
    transcript: &'t Transcript<'a>,
    visited: Vec<bool>,
    /// From the leaf upwards.
    path: Vec<RowId>,
    breaks: Vec<Break>,
    first_message: Option<RowId>,
    /// By the uuid of its parent.
    first_prompts: OnceCell<FxHashMap<u64, RowId>>,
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

    pub fn last_node(&self) -> Option<RowId> {
        (0..self.rows.len()).rfind(|&row| self.rows[row].line.kind != LineKind::Progress && self.is_main(row))
    }

    /// The line that the last pointer names, and whether the client resumes there even if it has descendants.
    fn pointed_at(&self) -> Option<(RowId, bool)> {
        let pointer = self.rows[self.pointer?].line;
        let named = self.find(pointer.mention).filter(|&row| self.is_main(row))?;
        Some((named, pointer.is(LineFacts::EXPLICIT) && self.pointer > self.last_node()))
    }

    /// Where a path upwards meets the line that a pointer names. A call or a result stands for its whole reply.
    fn meets(&self, upwards: &[RowId], named: RowId) -> Option<usize> {
        let reply = self.reply_of(named);
        upwards.iter().position(|&row| row == named || reply.is_some() && reply == self.own_reply(row))
    }

    fn walk_from_leaf(&self) -> (Vec<RowId>, Vec<Break>) {
        let from = |leaf| Walker::run(self, leaf, AtBreak::Mend);
        let named = match self.pointed_at() {
            None => return from(self.last_node()),
            Some((named, true)) => return from(Some(named)),
            Some((named, false)) => named,
        };
        let (path, mut breaks) = from(self.last_node());
        let Some(reached) = self.meets(&path, named) else { return from(Some(named)) };
        // The client chooses its leaf before it bridges anything.
        let mut below = path[..reached].iter();
        for fault in breaks.iter_mut().take_while(|fault| below.any(|&row| row == fault.row)) {
            fault.loss = Loss::Later;
        }
        (path, breaks)
    }

    /// The lines that the client follows as the file stands, from the root to the leaf.
    pub(super) fn client_path(&self) -> Cow<'_, [RowId]> {
        if self.breaks.is_empty() {
            return Cow::Borrowed(&self.path);
        }
        let last = self.last_node();
        let leaf = match self.pointed_at() {
            Some((named, is_final))
                if is_final || self.meets(&Walker::run(self, last, AtBreak::Stop).0, named).is_none() =>
            {
                Some(named)
            }
            _ => last,
        };
        Walker::run(self, leaf, AtBreak::Bridge).0.into_iter().rev().collect()
    }

    fn own_reply(&self, row: RowId) -> Option<u64> {
        Some(self.rows[row].line.reply).filter(|reply| reply.is_present()).map(|reply| reply.hash)
    }

    fn reply_of(&self, row: RowId) -> Option<u64> {
        let facts = self.rows[row].line.message.as_ref()?.facts;
        if facts.contains(MessageFacts::RESULT) {
            self.own_reply(self.find(self.rows[row].line.mention).or(self.parent_of(row))?)
        } else if facts.contains(MessageFacts::CALL) {
            self.own_reply(row)
        } else {
            None
        }
    }
}

impl<'t, 'a> Walker<'t, 'a> {
    fn run(
        transcript: &'t Transcript<'a>,
        leaf: Option<RowId>,
        at_break: AtBreak,
    ) -> (Vec<RowId>, Vec<Break>) {
        let rows = &transcript.rows;
        let mut walker = Walker {
            at_break,
            transcript,
            visited: vec![false; rows.len()],
            path: Vec::with_capacity(rows.len()),
            breaks: Vec::new(),
            first_prompts: OnceCell::new(),
            first_message: (0..rows.len())
                .find(|&row| rows[row].line.message.is_some() && transcript.is_main(row)),
        };
        let mut next = leaf;
        while let Some(row) = next {
            walker.visited[row] = true;
            walker.path.push(row);
            next = walker.step(row);
        }
        (walker.path, walker.breaks)
    }

    fn step(&mut self, row: RowId) -> Option<RowId> {
        let transcript = self.transcript;
        let line = transcript.rows[row].line;
        if line.kind == LineKind::Boundary {
            return None;
        }
        // A client newer than the known ones may have node types of its own.
        let can_follow = |parent: RowId| {
            transcript.rows[parent].line.is_node() || transcript.client() > Version::NEWEST_KNOWN
        };
        let (cause, known) = match transcript.parent_of(row) {
            Some(parent) if self.visited[parent] => (Cause::Cycle, None),
            Some(parent) if can_follow(parent) => return Some(parent),
            Some(parent) => (Cause::UnknownType, transcript.parent_of(parent)),
            None if line.parent.is_present() => self.torn_parent(row).unwrap_or((Cause::Dangling, None)),
            // Rewinding to the first prompt starts a new root.
            None if line.is(LineFacts::FIRST_PROMPT) => return None,
            None => (Cause::Null, None),
        };
        let bridge = if matches!(cause, Cause::Null | Cause::Cycle) { None } else { self.bridge(row) };
        match self.at_break {
            AtBreak::Mend => {}
            AtBreak::Bridge => return bridge,
            AtBreak::Stop => return None,
        }
        // What came before a summary was compacted, and a subagent's parents may be in the session's own file.
        if line.is(LineFacts::SUMMARY) || cause == Cause::Dangling && transcript.is_subagent_file {
            return None;
        }
        let known = known.filter(|&parent| !self.visited[parent] && transcript.is_main(parent));

        let predecessor = known.or_else(|| self.previous_node(self.first_branch(row)))?;
        let is_other_session = transcript.rows[predecessor].line.session.hash != line.session.hash;
        if cause == Cause::Null && is_other_session
            || self.first_message.is_none_or(|first| first > predecessor)
        {
            return None;
        }
        self.breaks.push(Break {
            row,
            cause,
            loss: if bridge.is_some() { Loss::Bridged } else { Loss::Earlier },
            predecessor,
        });
        Some(predecessor)
    }

    /// The unreadable line that holds this row's parent, and that line's own parent if it can still be read.
    fn torn_parent(&self, row: RowId) -> Option<(Cause, Option<RowId>)> {
        let transcript = self.transcript;
        let index = transcript
            .torn
            .partition_point(|torn| torn.span.start < transcript.rows[row].base)
            .checked_sub(1)?;
        let torn = transcript.torn[index];
        let is_next = || {
            self.previous_node(row).is_none_or(|previous| transcript.rows[previous].base <= torn.span.start)
        };
        let names_it = || {
            transcript
                .text
                .slice(torn.span)
                .contains(&transcript.string(row, transcript.rows[row].line.parent.span))
        };
        // Behind a whole record, the parent that can be read is that record's.
        let parent = if torn.broken.opening.is_some() { None } else { transcript.find(torn.broken.parent) };
        (is_next() || names_it()).then_some((Cause::Torn(index), parent))
    }

    /// Prompts that name one parent are branches of a rewind, so that parent came before the first of them.
    fn first_branch(&self, row: RowId) -> RowId {
        let rows = &self.transcript.rows;
        let first_prompts = || {
            let prompts = (0..rows.len())
                .rev()
                .filter(|&row| rows[row].line.is_prompt() && rows[row].line.parent.is_present());
            prompts.map(|row| (rows[row].line.parent.hash, row)).collect()
        };
        if !rows[row].line.is_prompt() {
            return row;
        }
        self.first_prompts.get_or_init(first_prompts).get(&rows[row].line.parent.hash).copied().unwrap_or(row)
    }

    fn previous_node(&self, row: RowId) -> Option<RowId> {
        let is_candidate = |&earlier: &RowId| {
            !self.visited[earlier]
                && self.transcript.rows[earlier].line.kind != LineKind::Progress
                && self.transcript.is_main(earlier)
        };
        (0..row).rfind(is_candidate)
    }

    /// The line that the client takes for a missing parent: the nearest in time that is no newer.
    fn bridge(&self, row: RowId) -> Option<RowId> {
        let transcript = self.transcript;
        if transcript.client() < Version::MENDS {
            return None;
        }
        let time = transcript.rows[row].line.time?;
        let by_time = transcript.by_time.get_or_init(|| {
            let nodes = (0..transcript.rows.len()).filter(|&row| transcript.is_main(row));
            let mut timed: Vec<_> =
                nodes.filter_map(|row| Some((transcript.rows[row].line.time?, row))).collect();
            timed.sort();
            timed
        });
        let no_newer = &by_time[..by_time.partition_point(|&(other, _)| other <= time)];
        let recent = no_newer.iter().rev().take_while(|&&(other, _)| other + BRIDGE >= time);
        recent.map(|&(_, row)| row).find(|&row| !self.visited[row])
    }
}
