//! Choosing the leaf and following parents from it, as the client does, and on past each break.

use std::time::{Duration, SystemTime};

use super::{RowId, Transcript};
use crate::knowledge::resume::Version;
use crate::summary::{LineFlags, LineKind, Traits};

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

struct Walker<'t, 'a> {
    transcript: &'t Transcript<'a>,
    visited: Vec<bool>,
    /// From the leaf upwards.
    path: Vec<RowId>,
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

    pub fn last_node(&self) -> Option<RowId> {
        (0..self.rows.len()).rfind(|&row| self.rows[row].line.kind != LineKind::Progress && self.is_main(row))
    }

    fn walk_from_leaf(&self) -> (Vec<RowId>, Vec<Break>) {
        let pointer = self.pointer.map(|pointer| self.rows[pointer].line);
        let Some(named) =
            pointer.and_then(|pointer| self.find(pointer.mention)).filter(|&row| self.is_main(row))
        else {
            return Walker::run(self, self.last_node());
        };
        let last = self.last_node();
        if pointer.is_some_and(|pointer| pointer.is(LineFlags::EXPLICIT)) && self.pointer > last {
            return Walker::run(self, Some(named));
        }
        // A pointer to a call or a result stands for the whole reply.
        let reply = self.reply_of(named);
        let (path, mut breaks) = Walker::run(self, last);
        let leads_there = |&row: &RowId| row == named || reply.is_some() && reply == self.own_reply(row);
        let Some(reached) = path.iter().position(leads_there) else { return Walker::run(self, Some(named)) };
        let mut below = path[..reached].iter();
        for fault in breaks.iter_mut().take_while(|fault| below.any(|&row| row == fault.row)) {
            if fault.loss == Loss::Earlier {
                fault.loss = Loss::Later;
            }
        }
        (path, breaks)
    }

    fn own_reply(&self, row: RowId) -> Option<u64> {
        Some(self.rows[row].line.reply).filter(|reply| reply.is_present()).map(|reply| reply.hash)
    }

    fn reply_of(&self, row: RowId) -> Option<u64> {
        let traits = self.rows[row].line.message.as_ref()?.traits;
        match traits.contains(Traits::RESULT) {
            true => self.own_reply(self.find(self.rows[row].line.mention).or(self.parent_of(row))?),
            false => self.own_reply(row).filter(|_| traits.contains(Traits::CALL)),
        }
    }

    fn time_of(&self, row: RowId) -> Option<SystemTime> {
        humantime::parse_rfc3339(&self.string(row, self.rows[row].line.timestamp)).ok()
    }
}

impl<'t, 'a> Walker<'t, 'a> {
    fn run(transcript: &'t Transcript<'a>, leaf: Option<RowId>) -> (Vec<RowId>, Vec<Break>) {
        let rows = &transcript.rows;
        let mut walker = Walker {
            transcript,
            visited: vec![false; rows.len()],
            path: Vec::with_capacity(rows.len()),
            breaks: Vec::new(),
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
            None if line.is(LineFlags::FIRST_PROMPT) => return None,
            None => (Cause::Null, None),
        };
        let known = known.filter(|&parent| !self.visited[parent] && transcript.is_main(parent));

        let predecessor = known.or_else(|| self.previous_node(row))?;
        let is_other_session = transcript.rows[predecessor].line.session.hash != line.session.hash;
        if cause == Cause::Null && is_other_session
            || self.first_message.is_none_or(|first| first > predecessor)
        {
            return None;
        }
        let is_bridged = !matches!(cause, Cause::Null | Cause::Cycle) && self.is_bridged(row);
        self.breaks.push(Break {
            row,
            cause,
            loss: if is_bridged { Loss::Bridged } else { Loss::Earlier },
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
            self.previous_node(row).is_none_or(|previous| transcript.rows[previous].base < torn.span.start)
        };
        let names_it = || {
            transcript
                .text
                .slice(torn.span)
                .contains(&transcript.string(row, transcript.rows[row].line.parent.span))
        };
        (is_next() || names_it()).then(|| (Cause::Torn(index), transcript.find(torn.broken.parent)))
    }

    fn previous_node(&self, row: RowId) -> Option<RowId> {
        let is_candidate = |&earlier: &RowId| {
            !self.visited[earlier]
                && self.transcript.rows[earlier].line.kind != LineKind::Progress
                && self.transcript.is_main(earlier)
        };
        (0..row).rfind(is_candidate)
    }

    fn is_bridged(&self, row: RowId) -> bool {
        let transcript = self.transcript;
        let gap = || {
            Some(
                transcript
                    .time_of(row)?
                    .duration_since(transcript.time_of(self.previous_node(row)?)?)
                    .unwrap_or_default(),
            )
        };
        transcript.client() >= Version::MENDS && gap().is_some_and(|gap| gap <= BRIDGE)
    }
}
