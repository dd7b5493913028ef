//! From lines to turns: recovering what parallel calls left off the path, and merging the lines of a reply.

use std::borrow::Cow;
use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, Row, RowId, Transcript};
use crate::conversation::{Conversation, Origin};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::options::Options;
use crate::model::{LineFacts, LineKind};

/// One reply and the user lines after it. A reply's lines may have results between them.
#[derive(Default)]
pub(super) struct Exchange {
    reply: Option<u64>,
    assistant: Vec<RowId>,
    user: Vec<RowId>,
    has_prompt: bool,
}

/// The message lines off the path that the client can still find.
#[derive(Default)]
struct OffPath {
    by_reply: FxHashMap<u64, Vec<RowId>>,
    by_result: FxHashMap<u64, Vec<RowId>>,
    /// Results whose call is nowhere in the file, by the line of the path that they follow.
    strays: FxHashMap<RowId, Vec<RowId>>,
}

fn ids(row: Row<'_>, kind: BlockKind) -> impl Iterator<Item = u64> {
    let blocks = row.line.message.iter().flat_map(|message| &message.blocks);
    blocks.filter(move |block| block.kind == kind).map(|block| block.id.hash)
}

impl Exchange {
    /// Takes in a line, unless it opens the next exchange.
    pub(super) fn accepts(&mut self, id: RowId, row: Row) -> bool {
        let Some(message) = row.line.sent() else { return true };
        if message.role != Role::Assistant {
            self.has_prompt |= row.line.is_prompt();
            self.user.push(id);
            return true;
        }
        let reply = Some(row.line.reply).filter(|reply| reply.is_present()).map(|reply| reply.hash);
        let goes_on = reply == self.reply && !self.has_prompt && (reply.is_some() || self.user.is_empty());
        if goes_on || self.assistant.is_empty() && self.user.is_empty() {
            self.reply = reply;
            self.assistant.push(id);
            return true;
        }
        false
    }

    pub(super) fn finish<'a>(&mut self, rows: &[Row<'a>], conversation: &mut Conversation<'a>) {
        for side in [&mut self.assistant, &mut self.user] {
            for (index, row) in side.drain(..).map(|id| rows[id]).enumerate() {
                if let Some(message) = row.line.sent() {
                    conversation.push_as(message, row.base, index > 0);
                }
            }
        }
        (self.reply, self.has_prompt) = (None, false);
    }

    fn recover(&mut self, rows: &[Row], off_path: &mut OffPath, claimed: &mut [bool]) {
        let mut claim = |row: &RowId| !std::mem::replace(&mut claimed[*row], true);
        if let Some(others) = self.reply.and_then(|reply| off_path.by_reply.remove(&reply)) {
            self.assistant.extend(others.into_iter().filter(&mut claim));
            self.assistant.sort_unstable();
        }
        let calls = || self.assistant.iter().flat_map(|&row| ids(rows[row], BlockKind::Call));
        if off_path.by_result.is_empty() || !calls().any(|id| off_path.by_result.contains_key(&id)) {
            return;
        }
        let answered: FxHashSet<_> =
            self.user.iter().flat_map(|&row| ids(rows[row], BlockKind::Result)).collect();
        let unanswered = calls().filter(|id| !answered.contains(id));
        // An id can be used again, so the result written after this reply began is preferred.
        let began = self.assistant[0];
        let found = unanswered.filter_map(|id| {
            let results = off_path.by_result.get(&id)?;
            results.get(results.partition_point(|&row| row < began)).or(results.last()).copied()
        });
        let found: Vec<_> = found.filter(claim).collect();
        let has_result = |row: &&RowId| ids(rows[**row], BlockKind::Result).next().is_some();
        let results = self.user.iter().take_while(has_result).count();
        self.user.splice(results..results, found);
        let run = self.user.iter().take_while(has_result).count();
        self.user[..run].sort_unstable();
    }
}

impl<'a> Transcript<'a> {
    /// Visits the conversation that resumes, and then each stretch of lines that is not loaded.
    pub fn for_each<'t>(&'t self, options: &'t Options, mut visit: impl FnMut(&Conversation)) {
        let (mut claimed, left, first_findable) = self.beside(&self.path);
        let (discarded, findable) = left.split_at(first_findable);

        let mut off_path = self.off_path(findable);
        off_path.strays = self.strays(findable);
        let mut live = self.merge(&self.path, Origin::Resumed, options, &mut off_path, &mut claimed);
        self.mark_unreadable(&mut live);
        visit(&live);

        let mut off_path = self.off_path(&[discarded, findable].concat());
        for &leaf in left.iter().rev() {
            let unclaimed = |&row: &RowId| !std::mem::replace(&mut claimed[row], true);
            let above = |&row: &RowId| {
                if self.rows[row].line.kind != LineKind::Boundary {
                    self.find(self.rows[row].line.parent)
                } else {
                    None
                }
            };
            let mut path: Vec<_> = std::iter::successors(Some(leaf), above).take_while(unclaimed).collect();
            if !path.is_empty() {
                path.reverse();
                visit(&self.merge(&path, Origin::Unloaded, options, &mut off_path, &mut claimed));
            }
        }
    }

    /// Which rows the client loads as the file stands, breaks and all.
    pub fn loaded(&self, options: &Options) -> Vec<bool> {
        self.gather(&self.client_path(), options).0
    }

    /// The same once the breaks are mended: of the branch that resumes, and of the newest one.
    pub fn loaded_if_mended(&self, options: &Options) -> [Vec<bool>; 2] {
        let resumed = self.gather(&self.path, options).0;
        match self.newest_path() {
            Cow::Borrowed(_) => [resumed.clone(), resumed],
            Cow::Owned(newest) => [resumed, self.gather(&newest, options).0],
        }
    }

    /// The conversation along a path, and which rows it takes.
    pub(super) fn gather<'t>(
        &'t self,
        path: &[RowId],
        options: &'t Options,
    ) -> (Vec<bool>, Conversation<'t>) {
        let (mut claimed, left, first_findable) = self.beside(path);
        let mut off_path = self.off_path(&left[first_findable..]);
        let conversation = self.merge(path, Origin::Resumed, options, &mut off_path, &mut claimed);
        (claimed, conversation)
    }

    /// Which rows are on a path, the other messages, and how many of those a compaction on it has discarded.
    fn beside(&self, path: &[RowId]) -> (Vec<bool>, Vec<RowId>, usize) {
        let mut on_path = vec![false; self.rows.len()];
        path.iter().for_each(|&row| on_path[row] = true);
        let is_left =
            |&row: &RowId| !on_path[row] && self.rows[row].line.sent().is_some() && self.is_current(row);
        let left: Vec<_> = (0..self.rows.len()).filter(is_left).collect();
        let boundary = self.boundary.filter(|&boundary| on_path[boundary]);
        let discarded = left.partition_point(|&row| Some(row) < boundary);
        (on_path, left, discarded)
    }

    fn off_path(&self, rows: &[RowId]) -> OffPath {
        let mut off_path = OffPath::default();
        for &row in rows {
            let line = self.rows[row].line;
            if line.reply.is_present() {
                off_path.by_reply.entry(line.reply.hash).or_default().push(row);
            }
            for id in ids(self.rows[row], BlockKind::Result) {
                off_path.by_result.entry(id).or_default().push(row);
            }
        }
        off_path
    }

    fn strays(&self, off_path: &[RowId]) -> FxHashMap<RowId, Vec<RowId>> {
        let mut strays: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut calls = None;
        // Where a reply went on from a result, that was a branch of its own.
        let is_reply = |row: &&RowId| self.rows[**row].line.is_reply();
        let went_on: LazyCell<FxHashSet<_>, _> = LazyCell::new(|| {
            off_path.iter().filter(is_reply).filter_map(|&row| self.parent_of(row)).collect()
        });
        for &row in off_path {
            let parent = self.parent_of(row);
            let Some(id) = ids(self.rows[row], BlockKind::Result).next() else { continue };
            if parent.is_some_and(|parent| ids(self.rows[parent], BlockKind::Call).any(|call| call == id)) {
                continue;
            }
            let calls: &FxHashSet<_> = calls
                .get_or_insert_with(|| self.rows.iter().flat_map(|&row| ids(row, BlockKind::Call)).collect());
            if !calls.contains(&id)
                && self.is_main(row)
                && !went_on.contains(&row)
                && let Some(before) =
                    self.end_of_path_before(row).or(parent.filter(|&parent| self.is_on_path(parent)))
            {
                strays.entry(before).or_default().push(row);
            }
        }
        strays
    }

    /// The line of the path that a row was written after, if only parallel calls and results lie between them.
    fn end_of_path_before(&self, row: RowId) -> Option<RowId> {
        const MOST_BETWEEN: usize = 256;
        let mut other_reply = None;
        for earlier in (0..row).rev().take(MOST_BETWEEN).filter(|&earlier| self.is_main(earlier)) {
            let line = self.rows[earlier].line;
            if self.is_on_path(earlier) {
                let is_same_reply = |reply| self.reply_of(earlier).or(self.own_reply(earlier)) == Some(reply);
                return other_reply.is_none_or(is_same_reply).then_some(earlier);
            }
            if line.is_prompt() || line.kind == LineKind::Boundary {
                return None;
            }
            other_reply = self.own_reply(earlier).or(other_reply);
        }
        None
    }

    fn merge<'t>(
        &'t self,
        path: &[RowId],
        origin: Origin,
        options: &'t Options,
        off_path: &mut OffPath,
        claimed: &mut [bool],
    ) -> Conversation<'t> {
        let mut conversation = Conversation::new(self.text, options, origin, path.len());
        conversation.transcript = Some(self);
        let root = path.first().map(|&root| self.rows[root].line);
        conversation.starts_midway = root.is_some_and(|root| {
            root.parent.is_present() && root.kind != LineKind::Boundary && !root.is(LineFacts::SUMMARY)
        });
        let mut exchange = Exchange::default();
        for &row in path {
            if !exchange.accepts(row, self.rows[row]) {
                exchange.recover(&self.rows, off_path, claimed);
                exchange.finish(&self.rows, &mut conversation);
                exchange.accepts(row, self.rows[row]);
            }
            for stray in (!off_path.strays.is_empty())
                .then(|| off_path.strays.remove(&row))
                .flatten()
                .unwrap_or_default()
            {
                claimed[stray] = true;
                exchange.user.push(stray);
            }
        }
        exchange.recover(&self.rows, off_path, claimed);
        exchange.finish(&self.rows, &mut conversation);
        conversation
    }

    /// A break or a torn line is the one finding there: pairing beside it would only repeat it.
    fn mark_unreadable(&self, live: &mut Conversation) {
        let lossy = self
            .breaks
            .iter()
            .filter(|fault| fault.bridge.is_none() && !matches!(fault.cause, Cause::Torn(_)));
        let offsets =
            lossy.map(|fault| self.rows[fault.row].base).chain(self.torn.iter().map(|torn| torn.span.start));
        live.blur_around(offsets.collect());
    }
}
