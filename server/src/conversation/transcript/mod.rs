//! Claude Code transcripts: a tree of fragments, from which the client rebuilds one conversation.

mod capture;
mod history;
mod lost;
mod merge;
mod recorded;
mod repair;
mod resume;
pub mod salvage;
mod walk;

use std::cell::OnceCell;
use std::time::SystemTime;

pub use capture::for_each_lane;
pub use history::{Harm, History};
pub use recorded::RecordedError;
use rustc_hash::FxHashMap;
pub use walk::{Break, Cause};

use crate::base::text::{Span, Text};
use crate::document::{Body, Broken, Document};
use crate::knowledge::resume::Version;
use crate::model::{HashedStr, Line, LineFacts, LineKind};
use crate::syntax::json::Tree;

/// An index into `Transcript::rows`.
pub type RowId = usize;

/// A line, with the offset that its spans count from.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub line: &'a Line,
    pub base: u32,
}

/// A line that does not parse.
#[derive(Clone, Copy)]
pub struct TornRow<'a> {
    pub broken: &'a Broken,
    /// The whole line, with its line break.
    pub span: Span,
    /// Whether the client loads a whole record at its start.
    pub opens_with_a_row: bool,
}

pub struct Transcript<'a> {
    text: Text<'a>,
    pub rows: Vec<Row<'a>>,
    pub torn: Vec<TornRow<'a>>,
    /// A line by the newest client in the file, whose behaviour decides what a fault does.
    pub newest: Option<RowId>,
    /// The lines that the client follows, from the root to the leaf, as they would be once `breaks` are mended.
    pub path: Vec<RowId>,
    /// From the leaf towards the root.
    pub breaks: Vec<Break>,
    /// The last compaction.
    pub boundary: Option<RowId>,
    /// The lines that it carries over and that the file lacks.
    pub missing_preserved: Vec<HashedStr>,
    /// The `last-prompt` that decides which branch resumes.
    pub pointer: Option<RowId>,
    /// Where a uuid repeats, the later line wins.
    by_uuid: FxHashMap<u64, u32>,
    /// Parents that the compaction changes. The first line that it carries over has none if the anchor is lost.
    moved: FxHashMap<RowId, Option<RowId>>,
    /// The line that those carried over follow, and the last of them.
    anchor: Option<RowId>,
    pub preserved_tail: Option<RowId>,
    /// The rows that lose in this way, by uuid.
    superseded: FxHashMap<u64, Vec<RowId>>,
    is_subagent_file: bool,
    with_queued_media: Vec<RowId>,
    /// Each row's place in `path`.
    depths: Vec<Option<u32>>,
    mentions: OnceCell<repair::Mentions>,
    recorded_errors: OnceCell<Vec<RecordedError>>,
    /// The nodes that have a time, oldest first.
    by_time: OnceCell<Vec<(SystemTime, RowId)>>,
}

impl Row<'_> {
    pub fn place(self, span: Span) -> Span {
        span.shifted(self.base)
    }
}

impl<'a> Transcript<'a> {
    pub fn read(document: &'a Document, text: Text<'a>) -> Transcript<'a> {
        let capacity = document.units().len();
        let mut transcript = Transcript {
            text,
            rows: Vec::with_capacity(capacity),
            torn: Vec::new(),
            newest: None,
            path: Vec::new(),
            breaks: Vec::new(),
            boundary: None,
            missing_preserved: Vec::new(),
            pointer: None,
            by_uuid: FxHashMap::with_capacity_and_hasher(capacity, Default::default()),
            moved: FxHashMap::default(),
            anchor: None,
            preserved_tail: None,
            superseded: FxHashMap::default(),
            is_subagent_file: true,
            with_queued_media: Vec::new(),
            depths: Vec::new(),
            mentions: OnceCell::new(),
            recorded_errors: OnceCell::new(),
            by_time: OnceCell::new(),
        };
        let (mut newest, mut boundaries) = (None, [None; 2]);
        for (index, (base, unit)) in document.units().enumerate() {
            let mut line = unit.body.line();
            if let Body::Broken(broken) = &unit.body {
                line = line
                    .filter(|line| line.version.max(newest).is_none_or(|client| client >= Version::MENDS));
                let span = document.span_of_unit(index);
                transcript.torn.push(TornRow { broken, span, opens_with_a_row: line.is_some() });
            }
            let Some(line) = line else { continue };
            let id = transcript.rows.len();
            transcript.rows.push(Row { line, base });
            if line.uuid.is_present()
                && let Some(earlier) = transcript.by_uuid.insert(line.uuid.hash, id as u32)
            {
                transcript.superseded.entry(line.uuid.hash).or_default().push(earlier as usize);
            }
            if line.version > newest {
                (newest, transcript.newest) = (line.version, Some(id));
            }
            match line.kind {
                LineKind::Message => transcript.is_subagent_file &= line.is(LineFacts::SIDECHAIN),
                LineKind::Boundary => boundaries[usize::from(line.is(LineFacts::SIDECHAIN))] = Some(id),
                LineKind::Link if !line.queued_media.is_empty() => transcript.with_queued_media.push(id),
                LineKind::Pointer if line.mention.is_present() => transcript.pointer = Some(id),
                _ => {}
            }
        }
        transcript.boundary =
            if transcript.is_subagent_file { boundaries[0].max(boundaries[1]) } else { boundaries[0] };
        transcript.pointer = transcript
            .pointer
            .filter(|&pointer| Some(pointer) > transcript.boundary && transcript.client() >= Version::MENDS);
        transcript.carry_over();
        transcript.walk();
        transcript
    }

    pub fn client(&self) -> Version {
        self.newest.and_then(|row| self.rows[row].line.version).unwrap_or(Version::NEWEST_KNOWN)
    }

    pub fn find(&self, uuid: HashedStr) -> Option<RowId> {
        if !uuid.is_present() {
            return None;
        }
        self.row_of(uuid.hash)
    }

    fn row_of(&self, uuid: u64) -> Option<RowId> {
        self.by_uuid.get(&uuid).map(|&row| row as usize)
    }

    /// The last row that starts at or before `offset`.
    pub fn row_at(&self, offset: u32) -> Option<RowId> {
        self.rows.partition_point(|row| row.base <= offset).checked_sub(1)
    }

    /// A node of the main conversation that no later line with its uuid replaces.
    pub fn is_main(&self, row: RowId) -> bool {
        self.rows[row].line.is_node() && !self.is_sidechain(row) && self.is_current(row)
    }

    fn is_sidechain(&self, row: RowId) -> bool {
        self.rows[row].line.is(LineFacts::SIDECHAIN) && !self.is_subagent_file
    }

    /// A compaction that carries lines over makes the client forget all the others before it.
    fn is_discarded(&self, row: RowId) -> bool {
        self.preserved_tail.is_some() && Some(row) < self.boundary && !self.moved.contains_key(&row)
    }

    fn is_current(&self, row: RowId) -> bool {
        self.superseded.is_empty() || self.find(self.rows[row].line.uuid).is_none_or(|current| current == row)
    }

    fn parent_of(&self, row: RowId) -> Option<RowId> {
        let parent = self.rows[row].line.parent;
        // The parent is nearly always the line before, which spares the lookup.
        let before = row.checked_sub(1).filter(|&before| {
            self.superseded.is_empty()
                && parent.is_present()
                && self.rows[before].line.uuid.hash == parent.hash
        });
        self.moved.get(&row).copied().unwrap_or_else(|| before.or_else(|| self.find(parent)))
    }

    /// The string at a span of a row.
    pub fn string(&self, row: RowId, span: Span) -> String {
        Tree::string(&self.text.slice(self.rows[row].place(span)))
    }

    /// Where the client last got past a block that the API refused: at its note of that, or an error that a reply follows.
    pub fn left_out_before(&self, note: LineFacts) -> Option<u32> {
        let last_with = |rows: &[RowId], facts| {
            Some(self.rows[*rows.iter().rfind(|&&row| self.rows[row].line.is(facts))?].base)
        };
        let answered = &self.path[..self.path.len() - self.unanswered().len()];
        last_with(&self.path, note).max(last_with(answered, LineFacts::API_ERROR))
    }

    /// The queued prompts on the path that have media.
    pub fn queued_media(&self) -> impl Iterator<Item = Row<'a>> {
        self.with_queued_media.iter().filter(|&&row| self.is_on_path(row)).map(|&row| self.rows[row])
    }

    /// The model of the last reply.
    pub fn model(&self) -> Option<String> {
        let row = self.path.iter().copied().rfind(|&row| !self.rows[row].line.model.is_empty())?;
        Some(self.string(row, self.rows[row].line.model))
    }

    /// Hangs the lines that the last compaction preserves under its anchor, as the client does in memory.
    fn carry_over(&mut self) {
        let Some(boundary) = self.boundary else { return };
        let Some(preserved) = self.rows[boundary].line.preserved.as_deref() else { return };
        let named = preserved.list.as_deref().unwrap_or(&preserved.ends);
        self.missing_preserved =
            named.iter().copied().filter(|&uuid| uuid.is_present() && self.find(uuid).is_none()).collect();
        let kept: Option<Vec<_>> = match &preserved.list {
            Some(list) => list.iter().map(|&uuid| self.find(uuid)).collect(),
            None => self.segment(preserved.ends),
        };
        let Some(kept @ [.., last]) = kept.as_deref() else { return };
        let anchor = self.find(preserved.anchor);
        let parents = [anchor].into_iter().chain(kept.iter().copied().map(Some));
        (self.moved, self.anchor) = (kept.iter().copied().zip(parents).collect(), anchor);
        self.preserved_tail = Some(*last);
        let follows_them = |&row: &RowId| {
            self.rows[row].line.parent.hash == preserved.anchor.hash
                || self.parent_of(row).is_some_and(|parent| self.is_discarded(parent))
        };
        let followers: Vec<_> = (boundary + 1..self.rows.len()).filter(follows_them).collect();
        self.moved.extend(followers.into_iter().map(|row| (row, Some(*last))));
    }

    fn segment(&self, [head, tail]: [HashedStr; 2]) -> Option<Vec<RowId>> {
        let head = self.find(head)?;
        let upwards =
            || std::iter::successors(self.find(tail), |&row| self.parent_of(row)).take(self.rows.len());
        let mut rows: Vec<_> = upwards().take(upwards().position(|row| row == head)? + 1).collect();
        rows.reverse();
        Some(rows)
    }
}
