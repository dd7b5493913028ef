//! The lines that Claude Code follows on resume, as the file stands.

use std::borrow::Cow;
use std::time::Duration;

use super::{RowId, Transcript};
use crate::knowledge::resume::Version;
use crate::model::{LineFacts, LineKind, MessageFacts};

/// How far back in time the client looks for a line to stand in for a missing parent.
const BRIDGE: Duration = Duration::from_secs(5);

impl Transcript<'_> {
    pub fn last_node(&self) -> Option<RowId> {
        (0..self.rows.len()).rfind(|&row| self.rows[row].line.kind != LineKind::Progress && self.is_main(row))
    }

    /// The line that the last pointer names.
    pub(super) fn pointed_at(&self) -> Option<RowId> {
        self.find(self.rows[self.pointer?].line.mention)
            .filter(|&row| self.is_main(row) && !self.is_discarded(row))
    }

    /// The same, if the person chose it and nothing was written since.
    pub fn chosen_leaf(&self) -> Option<RowId> {
        let is_final =
            self.rows[self.pointer?].line.is(LineFacts::EXPLICIT) && self.pointer > self.last_node();
        self.pointed_at().filter(|_| is_final)
    }

    /// The line that the conversation goes on from. It is chosen before any gap is bridged.
    pub(super) fn client_leaf(&self) -> Option<RowId> {
        let (last, named) = (self.last_node()?, self.pointed_at());
        let wanted = match named {
            Some(named) if self.chosen_leaf().is_some() => named,
            // Once a compaction has moved lines, a pointer only chooses among the ends of branches.
            Some(named) if self.preserved_tail.is_some() && !self.tips().contains(&named) => last,
            Some(named) if !self.passes_through(self.upwards(last), named) => named,
            _ => last,
        };
        let newest = || self.tips().into_iter().max_by_key(|&row| self.rows[row].line.time);
        [wanted, last].into_iter().find(|&row| self.message_above(row).is_some()).or_else(newest)
    }

    /// From the root to the leaf.
    pub(super) fn client_path(&self) -> Cow<'_, [RowId]> {
        let is_rooted = |&root: &RowId| !self.rows[root].line.parent.is_present();
        if self.breaks.is_empty() && self.path.first().is_none_or(is_rooted) {
            return Cow::Borrowed(&self.path);
        }
        let (mut visited, mut path) = (vec![false; self.rows.len()], Vec::new());
        let mut next = self.client_leaf();
        while let Some(row) = next {
            visited[row] = true;
            path.push(row);
            next = self
                .linked_parent(row)
                .filter(|&parent| !visited[parent])
                .or_else(|| self.bridge(row, &visited));
        }
        path.reverse();
        Cow::Owned(path)
    }

    /// The parent, if the client follows the link to it.
    pub(super) fn linked_parent(&self, row: RowId) -> Option<RowId> {
        if self.rows[row].line.kind == LineKind::Boundary {
            return None;
        }
        // A client newer than the known ones may have node types of its own.
        self.parent_of(row)
            .filter(|&parent| self.rows[parent].line.is_node() || self.client() > Version::NEWEST_KNOWN)
    }

    /// The line that the client takes for a missing parent: the nearest in time that is no newer.
    pub(super) fn bridge(&self, row: RowId, visited: &[bool]) -> Option<RowId> {
        let line = self.rows[row].line;
        if self.client() < Version::MENDS || !line.parent.is_present() || line.kind == LineKind::Boundary {
            return None;
        }
        let time = line.time?;
        let by_time = self.by_time.get_or_init(|| {
            let nodes = (0..self.rows.len()).filter(|&row| self.is_main(row) && !self.is_discarded(row));
            let mut timed: Vec<_> = nodes.filter_map(|row| Some((self.rows[row].line.time?, row))).collect();
            timed.sort();
            timed
        });
        let no_newer = &by_time[..by_time.partition_point(|&(other, _)| other <= time)];
        let recent = no_newer.iter().rev().take_while(|&&(other, _)| other + BRIDGE >= time);
        recent.map(|&(_, row)| row).find(|&row| !visited[row])
    }

    /// A row and its ancestors. A cycle ends it after as many steps as there are rows.
    fn upwards(&self, row: RowId) -> impl Iterator<Item = RowId> {
        std::iter::successors(Some(row), |&row| self.linked_parent(row)).take(self.rows.len())
    }

    fn message_above(&self, row: RowId) -> Option<RowId> {
        self.upwards(row).find(|&row| self.rows[row].line.kind == LineKind::Message)
    }

    /// The last message of each branch.
    fn tips(&self) -> Vec<RowId> {
        let nodes = || (0..self.rows.len()).filter(|&row| self.is_main(row) && !self.is_discarded(row));
        let mut is_parent = vec![false; self.rows.len()];
        nodes().filter_map(|row| self.linked_parent(row)).for_each(|parent| is_parent[parent] = true);
        let mut seen = vec![false; self.rows.len()];
        let mut tip_above = |end| {
            let mut unseen = self.upwards(end).take_while(|&row| !std::mem::replace(&mut seen[row], true));
            unseen.find(|&row| self.rows[row].line.kind == LineKind::Message)
        };
        nodes().filter(|&row| !is_parent[row]).filter_map(&mut tip_above).collect()
    }

    /// Whether a path meets the line that a pointer names. A call or a result stands for its whole reply.
    pub(super) fn passes_through(&self, mut path: impl Iterator<Item = RowId>, named: RowId) -> bool {
        let reply = self.reply_of(named);
        path.any(|row| row == named || reply.is_some() && reply == self.own_reply(row))
    }

    pub(super) fn own_reply(&self, row: RowId) -> Option<u64> {
        Some(self.rows[row].line.reply).filter(|reply| reply.is_present()).map(|reply| reply.hash)
    }

    pub(super) fn reply_of(&self, row: RowId) -> Option<u64> {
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
