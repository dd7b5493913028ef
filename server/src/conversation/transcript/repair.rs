//! Adding, moving and removing lines. Each goes where it belongs, and the chain is linked through it:
//! a line appended to the file would become the leaf and cut the conversation short.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{RowId, Transcript};
use crate::base::text::Span;
use crate::conversation::edit::RESULT_HEADING;
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::{Block, HashedStr};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::json::Tree;

/// What a new line copies from the line before it.
const ENVELOPE: [&str; 6] = ["isSidechain", "userType", "cwd", "sessionId", "version", "timestamp"];

/// For each uuid, the places that name it, and whether each is an item of a list.
pub(super) type Mentions = FxHashMap<u64, Vec<(Span, bool)>>;

impl Transcript<'_> {
    fn mentions_of(&self, row: RowId) -> &[(Span, bool)] {
        let index = || {
            let mut mentions = Mentions::default();
            for row in &self.rows {
                let preserved = row.line.preserved.as_deref();
                let single = preserved
                    .into_iter()
                    .flat_map(|preserved| [preserved.anchor, preserved.ends[0], preserved.ends[1]]);
                let single = single.chain([row.line.parent, row.line.mention]).map(|word| (word, false));
                let listed = preserved
                    .into_iter()
                    .flat_map(|preserved| preserved.list.iter().flatten())
                    .map(|&word| (word, true));
                for (word, is_item) in single.chain(listed).filter(|(word, _)| word.is_present()) {
                    mentions.entry(word.hash).or_default().push((row.place(word.span), is_item));
                }
            }
            mentions
        };
        self.mentions.get_or_init(index).get(&self.rows[row].line.uuid.hash).map_or(&[], Vec::as_slice)
    }

    pub fn uuid_of(&self, row: RowId) -> Piece {
        Piece::Copy(self.rows[row].place(self.rows[row].line.uuid.span))
    }

    pub fn set_parent(&self, row: RowId, parent: Piece) -> Op {
        let row = self.rows[row];
        match row.line.parent_span.is_empty() {
            true => Op::Append(row.place(row.line.span), vec![Piece::member("parentUuid", parent)]),
            false => Op::Replace(row.place(row.line.parent_span), vec![parent]),
        }
    }

    /// Removes lines, with any earlier copies. Whatever named one names its nearest ancestor that stays.
    pub fn remove(&self, rows: &[RowId]) -> Vec<Op> {
        let removed: FxHashSet<_> = rows.iter().copied().collect();
        let copies =
            rows.iter().filter_map(|&row| self.superseded.get(&self.rows[row].line.uuid.hash)).flatten();
        let gone: FxHashSet<_> = rows.iter().chain(copies).copied().collect();
        let mut ops = Vec::new();
        // For each removed line, the highest one of the run that it is in.
        let mut tops = FxHashMap::default();
        for &row in rows {
            let parent = self.find(self.rows[row].line.parent).filter(|parent| removed.contains(parent));
            let top = parent.map_or(row, |parent| tops.get(&parent).copied().unwrap_or(parent));
            tops.insert(row, top);
            let link = Some(self.rows[top].line.parent).filter(|parent| parent.is_present());
            let heir =
                link.map_or(Piece::literal("null"), |link| Piece::Copy(self.rows[top].place(link.span)));
            let stays = |(span, _): &&(Span, bool)| {
                self.row_at(span.start).is_none_or(|owner| !gone.contains(&owner))
            };
            ops.extend(self.mentions_of(row).iter().filter(stays).map(|&(span, is_item)| {
                if is_item { Op::Remove(span) } else { Op::Replace(span, vec![heir.clone()]) }
            }));
        }
        let mut gone = Vec::from_iter(gone);
        gone.sort_unstable();
        ops.extend(gone.into_iter().map(|row| Op::Remove(self.rows[row].place(self.rows[row].line.span))));
        ops
    }

    /// The one of these rows that is furthest down the path.
    pub fn deepest(&self, rows: impl Iterator<Item = RowId>) -> Option<RowId> {
        rows.filter(|&row| self.is_on_path(row)).max_by_key(|&row| self.depths[row])
    }

    pub fn depth(&self, row: RowId) -> Option<u32> {
        self.depths[row]
    }

    pub fn is_on_path(&self, row: RowId) -> bool {
        self.depths[row].is_some()
    }

    /// Adds a user line with these blocks to the path, right after `anchor`.
    pub fn insert(&self, anchor: RowId, blocks: Vec<Piece>) -> Vec<Op> {
        let before = self.rows[anchor];
        let tree = Tree::parse(self.text.slice(before.place(before.line.span)));
        let start = before.place(before.line.span).start;
        let copied = ENVELOPE
            .into_iter()
            .filter_map(|key| Some((key, Piece::Copy(tree.root()?.get(key)?.span().shifted(start)))));
        let uuid = Piece::string(&self.new_uuid(&format!("{} {blocks:?}", before.line.uuid.hash)));
        let own = [
            ("type", Piece::string("user")),
            ("message", Piece::message(Role::User, blocks)),
            ("uuid", uuid.clone()),
        ];
        let line = Piece::object([("parentUuid", self.uuid_of(anchor))].into_iter().chain(own).chain(copied));
        self.link_in(anchor, line, uuid)
    }

    /// Whether a row looks as `insert` writes it: results, or what they said, at the very time of the line before.
    pub fn is_inserted(&self, id: RowId) -> bool {
        let row = self.rows[id];
        let holds_results = |first: &Block| {
            first.kind == BlockKind::Result || self.string(id, first.content.span).starts_with(RESULT_HEADING)
        };
        self.find(row.line.parent).is_some_and(|parent| self.rows[parent].line.time == row.line.time)
            && row.line.sent().and_then(|message| message.blocks.first()).is_some_and(holds_results)
    }

    /// Moves a whole line to right after `anchor`.
    pub fn relocate(&self, row: RowId, anchor: RowId) -> Vec<Op> {
        let moved = self.rows[row];
        let (whole, parent) = (moved.place(moved.line.span), moved.place(moved.line.parent_span));
        let line = match moved.line.parent_span.is_empty() {
            true => Piece::Copy(whole),
            false => Piece::Joined(vec![
                Piece::Copy(Span::new(whole.start, parent.start)),
                self.uuid_of(anchor),
                Piece::Copy(Span::new(parent.end, whole.end)),
            ]),
        };
        [self.remove(&[row]), self.link_in(anchor, line, self.uuid_of(row))].concat()
    }

    fn link_in(&self, anchor: RowId, line: Piece, uuid: Piece) -> Vec<Op> {
        let before = self.rows[anchor];
        let mut ops = vec![Op::After(before.place(before.line.span), vec![line])];
        let child = self.depths[anchor].and_then(|depth| self.path.get(depth as usize + 1)).copied();
        let is_linked = |child: &RowId| {
            self.moved.get(child).is_none_or(|_| self.rows[*child].line.parent.hash == before.line.uuid.hash)
        };
        ops.extend(child.filter(is_linked).map(|child| self.set_parent(child, uuid.clone())));
        // A line among the preserved ones is loaded only if the compaction names it.
        if let Some(boundary) = self.boundary.map(|boundary| self.rows[boundary])
            && let Some(preserved) = &boundary.line.preserved
        {
            let is_anchor = |word: &&HashedStr| word.hash == before.line.uuid.hash;
            let listed = preserved.list.iter().flatten().find(is_anchor);
            ops.extend(listed.map(|item| Op::After(boundary.place(item.span), vec![uuid.clone()])));
            ops.extend(
                Some(&preserved.ends[1])
                    .filter(is_anchor)
                    .map(|tail| Op::Replace(boundary.place(tail.span), vec![uuid])),
            );
        }
        ops
    }

    /// Derived from the file, so that the editor and the command line make the same repair.
    fn new_uuid(&self, seed: &str) -> String {
        let hex = format!("{:032x}", xxhash_rust::xxh3::xxh3_128(seed.as_bytes()));
        let uuid =
            format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..]);
        if self.by_uuid.contains_key(&HashedStr::hash(&uuid)) { self.new_uuid(&uuid) } else { uuid }
    }
}
