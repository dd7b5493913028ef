//! Where a line belongs whose parent is lost. The line before it is wrong after a rewind, which other lines can show.

use std::cell::OnceCell;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{Row, RowId, Transcript, salvage};
use crate::model::{HashedStr, Line, LineFacts, LineKind};
use crate::syntax::json::{Node, Tree};

/// How many lines are searched for a prompt's number, so that a file full of breaks is not read once for each.
const FARTHEST_PROMPT: usize = 4096;

/// A line can bear an earlier time than its parent, by about this much.
const CLOCK_JITTER: Duration = Duration::from_secs(1);

pub(super) struct Clues<'t, 'a> {
    transcript: &'t Transcript<'a>,
    /// In file order.
    remains: OnceCell<Vec<Remnant>>,
    /// For each uuid that no line has, where it is first named. The line was written before that.
    first_named: OnceCell<FxHashMap<u64, u32>>,
}

/// What can still be read of a line that the client does not load.
struct Remnant {
    start: u32,
    /// Its index in `Transcript::torn`, unless it has been set aside.
    torn: Option<usize>,
    uuid: Option<u64>,
    parent: Parent,
    turn: Option<u32>,
    is_whole: bool,
    is_summary: bool,
}

#[derive(Clone, Copy)]
enum Parent {
    Named(u64),
    Null,
    Unreadable,
}

/// What is known of the line that is sought.
struct Lead {
    parent: Parent,
    /// It was written before this offset.
    before: u32,
    /// The number of the next prompt.
    turn: Option<u32>,
    /// Whether it may have had other children, from which the person rewound.
    may_branch: bool,
}

pub(super) struct Trail {
    pub predecessor: RowId,
    /// The unreadable line on the way there that is to be mended first: one with a whole record, or else the nearest.
    pub torn: Option<usize>,
}

impl Remnant {
    /// `None` for bookkeeping, or a line of another conversation.
    fn read(transcript: &Transcript, text: &str, start: u32, torn: Option<usize>) -> Option<Remnant> {
        let tree = Tree::parse(text);
        let root = tree.root();
        let (tag, link) = (root.and_then(Node::tag), root.and_then(|root| root.get("parentUuid")));
        let parent = match link.map(|link| HashedStr::read(link).ok_or(link.is_null())) {
            Some(Ok(uuid)) => Parent::Named(uuid.hash),
            // The way to a compaction leads through its summary. With both lost, the old history is all there is.
            Some(Err(true)) if tag != Some("system") => Parent::Null,
            None if tag.is_some_and(|tag| LineKind::of(tag, "").is_bookkeeping()) => return None,
            _ => Parent::Unreadable,
        };
        let is_in_sidechain = |uuid| transcript.row_of(uuid).is_some_and(|row| transcript.is_sidechain(row));
        if root.is_some_and(|root| root.is_true("isSidechain")) && !transcript.is_subagent_file
            || matches!(parent, Parent::Named(uuid) if is_in_sidechain(uuid))
        {
            return None;
        }
        let line = root.and_then(Line::read).unwrap_or_default();
        let uuid = line.uuid.is_present().then_some(line.uuid.hash);
        Some(Remnant {
            start,
            torn,
            uuid,
            parent,
            turn: line.turn,
            is_whole: tree.error.is_none(),
            is_summary: line.is(LineFacts::SUMMARY),
        })
    }
}

impl<'t, 'a> Clues<'t, 'a> {
    pub(super) fn new(transcript: &'t Transcript<'a>) -> Clues<'t, 'a> {
        Clues { transcript, remains: OnceCell::new(), first_named: OnceCell::new() }
    }

    /// Follows what is left of lost lines back to one that can be loaded. `None` if they lead to a root.
    /// `turn` is the number of the nearest prompt at or below `row`.
    pub(super) fn trace(&self, row: RowId, turn: Option<u32>, visited: &[bool]) -> Option<Trail> {
        let Row { line, base } = self.transcript.rows[row];
        let named = if self.transcript.is_bypass(row) { line.mention } else { line.parent };
        let parent = if named.is_present() { Parent::Named(named.hash) } else { Parent::Unreadable };
        self.follow(Lead { parent, before: base, turn, may_branch: line.is_prompt() }, visited)
    }

    /// The last line, or the one that unreadable lines after it go on from.
    pub(super) fn newest_leaf(&self) -> Option<RowId> {
        let (last, end) = (self.transcript.last_node(), self.transcript.text.span().end);
        if self.remnant_between(last, end).is_none() {
            return last;
        }
        let lead = Lead { parent: Parent::Unreadable, before: end, turn: None, may_branch: false };
        Some(self.follow(lead, &vec![false; self.transcript.rows.len()])?.predecessor)
    }

    fn follow(
        &self,
        Lead { mut parent, mut before, mut turn, mut may_branch }: Lead,
        visited: &[bool],
    ) -> Option<Trail> {
        let transcript = self.transcript;
        let is_open = |&row: &RowId| !visited[row] && transcript.is_main(row);
        let mut torn = None;
        let predecessor = loop {
            if let Parent::Named(uuid) = parent {
                // A line of a type that the client does not follow still shows its own parent.
                let named = transcript.row_of(uuid).and_then(|named| {
                    if transcript.rows[named].line.is_node() {
                        Some(named)
                    } else {
                        transcript.parent_of(named)
                    }
                });
                if let Some(named) = named.filter(is_open) {
                    break named;
                }
                if may_branch {
                    before = before.min(self.first_named().get(&uuid).copied().unwrap_or(before));
                }
            }
            let previous = self.previous_node(before, visited);
            let Some(remnant) = self.remnant_between(previous, before) else {
                break self.above_rewound(previous?, turn, visited)?;
            };
            if matches!(remnant.parent, Parent::Null) || remnant.is_whole && remnant.is_summary {
                return None;
            }
            torn = if remnant.is_whole { remnant.torn } else { torn.or(remnant.torn) };
            (parent, before) = (remnant.parent, remnant.start);
            (turn, may_branch) = (remnant.turn.or(turn), true);
        };

        let is_bare_boundary = Some(predecessor) == transcript.boundary && transcript.anchor.is_none();
        Some(Trail {
            predecessor: transcript.preserved_tail.filter(|_| is_bare_boundary).unwrap_or(predecessor),
            torn,
        })
    }

    /// Prompts are numbered along the conversation, so one that comes earlier and has no lower number was rewound.
    fn above_rewound(&self, mut predecessor: RowId, turn: Option<u32>, visited: &[bool]) -> Option<RowId> {
        let transcript = self.transcript;
        let Some(turn) = turn else { return Some(predecessor) };
        let (mut next, mut last_rewound) = (Some(predecessor), None);
        for _ in 0..FARTHEST_PROMPT {
            let Some(row) = next else { break };
            let line = transcript.rows[row].line;
            let number = line.turn.filter(|_| line.is_prompt());
            if number.is_some_and(|number| number < turn)
                || line.kind == LineKind::Boundary
                || line.is(LineFacts::SUMMARY)
            {
                break;
            }
            last_rewound = number.or(last_rewound);
            // What comes before a later prompt belongs to a turn that was rewound as well, whose own prompt may be lost.
            let is_rewound = number.is_some() || last_rewound > Some(turn);
            next = transcript.linked_parent(row).filter(|&parent| !visited[parent]);
            if is_rewound {
                next = next.or_else(|| self.previous_node(transcript.rows[row].base, visited));
                predecessor = next.filter(|_| number != Some(1))?;
                if transcript.linked_parent(row).is_none() {
                    last_rewound = None;
                }
            }
        }
        Some(predecessor)
    }

    /// The line that was written last before an offset. Neighbours can land in the wrong order.
    fn previous_node(&self, before: u32, visited: &[bool]) -> Option<RowId> {
        let transcript = self.transcript;
        let rows = &transcript.rows;
        let is_node = |&row: &RowId| rows[row].line.kind != LineKind::Progress && transcript.is_main(row);
        let at = rows.partition_point(|row| row.base < before);
        let mut earlier = (0..at).rev().filter(is_node).filter(|&row| !visited[row]);
        let (last, mut later) = (earlier.next()?, (at..rows.len()).filter(is_node));
        let (here, next) = (later.next(), later.next().filter(|&row| !visited[row]));
        let is_child =
            |child: RowId, parent: RowId| rows[child].line.parent.hash == rows[parent].line.uuid.hash;
        let is_newer = |row: RowId, other: RowId| {
            rows[row]
                .line
                .time
                .zip(rows[other].line.time)
                .is_some_and(|(own, other)| own > other + CLOCK_JITTER)
        };
        let swapped_with_last = earlier
            .next()
            .filter(|&other| is_child(other, last) || is_newer(other, last) && !is_child(last, other));
        let swapped_with_here = next.filter(|&next| {
            (is_child(next, last) || rows[next].line.kind == LineKind::Boundary)
                && here.is_some_and(|here| !is_newer(next, here))
        });
        swapped_with_here.or(swapped_with_last).or(Some(last))
    }

    fn remnant_between(&self, previous: Option<RowId>, before: u32) -> Option<&Remnant> {
        let remains = self.remains();
        let last = remains[..remains.partition_point(|remnant| remnant.start < before)].last()?;
        previous.is_none_or(|previous| self.transcript.rows[previous].base <= last.start).then_some(last)
    }

    fn remains(&self) -> &[Remnant] {
        self.remains.get_or_init(|| {
            let transcript = self.transcript;
            let mut remains = Vec::new();
            for (index, torn) in transcript.torn.iter().enumerate() {
                let line = transcript.text.slice(torn.span);
                for part in salvage::parts(&line).into_iter().skip(usize::from(torn.opens_with_a_row)) {
                    let start = torn.span.start + part.start as u32;
                    remains.extend(Remnant::read(transcript, &line[part], start, Some(index)));
                }
            }
            for row in transcript.rows.iter().filter(|row| row.line.kind == LineKind::SetAside) {
                let note = Tree::parse(transcript.text.slice(row.place(row.line.span)));
                let line = note.root().and_then(|note| note.string("text")).unwrap_or_default();
                for part in salvage::parts(line) {
                    remains.extend(Remnant::read(
                        transcript,
                        &line[part.clone()],
                        row.base + part.start as u32,
                        None,
                    ));
                }
            }
            remains.sort_by_key(|remnant| remnant.start);
            remains
        })
    }

    fn first_named(&self) -> &FxHashMap<u64, u32> {
        self.first_named.get_or_init(|| {
            let by_rows = self.transcript.rows.iter().flat_map(|row| {
                let named = [row.line.parent, row.line.mention].into_iter().filter(|uuid| uuid.is_present());
                named.map(|uuid| (uuid.hash, row.base))
            });
            let by_remains = self.remains().iter().flat_map(|remnant| {
                let parent =
                    if let Parent::Named(uuid) = remnant.parent { Some((uuid, remnant.start)) } else { None };
                parent.into_iter().chain(remnant.uuid.map(|uuid| (uuid, remnant.start + 1)))
            });
            let mut first = FxHashMap::default();
            for (uuid, at) in
                by_rows.chain(by_remains).filter(|&(uuid, _)| self.transcript.row_of(uuid).is_none())
            {
                first
                    .entry(uuid)
                    .and_modify(|earliest: &mut u32| *earliest = at.min(*earliest))
                    .or_insert(at);
            }
            first
        })
    }
}
