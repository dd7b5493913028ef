//! The turns of a conversation as the API would see them, whatever file they came from.

mod doubt;
mod edit;
pub mod media;
pub mod pairing;
mod read;
pub mod transcript;

use std::cell::OnceCell;
use std::ops::{Deref, Range};

use pairing::Pairing;
pub use read::{find_at, for_each, for_each_in};

use crate::base::display;
use crate::base::text::{Span, Text, UnitOffsets};
use crate::knowledge::blocks::Role;
use crate::knowledge::models::{self, Model};
use crate::model::options::Options;
use crate::model::{Block, BlockFacts, HashedStr, Head, HeadKind, Line, Mark, Message, MessageFacts};
use crate::syntax::json::Tree;
use transcript::Transcript;

pub struct Conversation<'a> {
    pub text: Text<'a>,
    pub options: &'a Options,
    pub origin: Origin,
    pub head: Option<&'a Head>,
    /// `None` while the head does not parse.
    pub head_offsets: Option<UnitOffsets>,
    pub transcript: Option<&'a Transcript<'a>>,
    /// Earlier turns exist, but are not in the file.
    pub starts_midway: bool,
    pub entries: Vec<Entry<'a>>,
    pub turns: Vec<Turn>,
    /// The facts of all its messages together.
    pub facts: MessageFacts,
    pairing: OnceCell<Pairing<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A request or a saved history.
    Messages,
    /// One reply, which may answer calls from an earlier one.
    Response,
    /// What Claude Code loads from a transcript.
    Resumed,
    /// A dead branch, a subagent, or the history before a compaction.
    Unloaded,
    /// One lane of a stream-json capture.
    Capture,
}

/// A message, with the offset that its spans count from.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub message: &'a Message,
    pub base: u32,
    pub turn: u32,
}

/// Neighbouring messages with one role, which the API joins.
#[derive(Clone)]
pub struct Turn {
    pub role: Role,
    pub facts: MessageFacts,
    pub entries: Range<u32>,
}

/// A block and where it is.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub block: &'a Block,
    pub base: u32,
    pub entry: u32,
}

impl<'a> Conversation<'a> {
    fn new(text: Text<'a>, options: &'a Options, origin: Origin, capacity: usize) -> Conversation<'a> {
        Conversation {
            text,
            options,
            origin,
            head: None,
            head_offsets: None,
            transcript: None,
            starts_midway: false,
            entries: Vec::with_capacity(capacity),
            turns: Vec::with_capacity(capacity),
            facts: MessageFacts::empty(),
            pairing: OnceCell::new(),
        }
    }

    fn set_head(&mut self, head: &'a Head, offsets: Option<UnitOffsets>) {
        (self.head, self.head_offsets, self.starts_midway) = (Some(head), offsets, head.continues_thread);
    }

    /// Adds a message, joined to the last turn if it has that turn's role.
    fn push(&mut self, message: &'a Message, base: u32) {
        let joins = matches!(message.role, Role::User | Role::Assistant)
            && self.turns.last().is_some_and(|turn| turn.role == message.role);
        self.push_as(message, base, joins);
    }

    fn push_as(&mut self, message: &'a Message, base: u32, joins: bool) {
        let index = self.entries.len() as u32;
        match self.turns.last_mut() {
            Some(turn) if joins => {
                turn.entries.end += 1;
                turn.facts |= message.facts;
            }
            _ => {
                self.turns.push(Turn { role: message.role, facts: message.facts, entries: index..index + 1 })
            }
        }
        self.entries.push(Entry { message, base, turn: self.turns.len() as u32 - 1 });
        self.facts |= message.facts;
    }

    /// Marks the turns on both sides of each offset as ones that may have lost a line.
    fn blur_around(&mut self, offsets: Vec<u32>) {
        if offsets.is_empty() {
            return;
        }
        let mut by_offset: Vec<_> =
            self.entries.iter().map(|entry| (entry.base, entry.turn as usize)).collect();
        by_offset.sort_unstable();
        for offset in offsets {
            let at = by_offset.partition_point(|&(base, _)| base < offset);
            for &(_, turn) in by_offset.iter().take(at + 1).skip(at.saturating_sub(1)) {
                self.turns[turn].facts |= MessageFacts::OPAQUE;
            }
        }
    }

    pub fn pairing(&self) -> &Pairing<'a> {
        self.pairing.get_or_init(|| Pairing::of(self))
    }

    /// The transcript, if this is the conversation that resumes from it.
    pub fn resumed_from(&self) -> Option<&'a Transcript<'a>> {
        if self.origin == Origin::Resumed { self.transcript } else { None }
    }

    /// The head, if rules about a whole request apply.
    pub fn request(&self) -> Option<&'a Head> {
        self.head.filter(|head| head.is_request())
    }

    /// Whether it is an application's own record of a conversation, from which that builds its requests.
    pub fn is_store(&self) -> bool {
        let has_own_keys =
            self.head.is_some_and(|head| head.is_store) || self.facts.contains(MessageFacts::BOOKKEEPING);
        has_own_keys && self.origin == Origin::Messages && self.request().is_none()
    }

    /// Whether the last turn is one that the model is asked to follow. A history may stop anywhere.
    pub fn awaits_reply(&self) -> bool {
        self.head.is_some_and(|head| head.kind == HeadKind::Request)
    }

    /// Whether it is a request whose head has every tool, with none on the server or defined in the history.
    pub fn shows_all_tools(&self) -> bool {
        self.request().is_some_and(|head| !head.continues_thread)
            && !self.facts.contains(MessageFacts::DEFINES_TOOLS)
    }

    /// The messages of a transcript that a person typed, to each of which `/rewind` can return.
    pub fn prompts(&self) -> Vec<Entry<'a>> {
        let is_prompt = |entry: &Entry| self.line(*entry).is_some_and(Line::is_prompt);
        self.entries.iter().copied().filter(is_prompt).collect()
    }

    /// The line of a transcript that holds a message.
    pub fn line(&self, entry: Entry) -> Option<&'a Line> {
        let transcript = self.transcript?;
        Some(transcript.rows[transcript.row_at(entry.base)?].line)
    }

    /// The marks of all its messages, in document offsets.
    pub fn marks(&self) -> impl Iterator<Item = Mark> {
        let of_entry = |(_, entry): (u32, Entry<'a>)| {
            entry.message.marks.iter().map(move |mark| mark.relocated(|span| span.shifted(entry.base)))
        };
        self.entries_with(MessageFacts::MARKS).flat_map(of_entry)
    }

    /// Whether Claude Code merged it from lines.
    pub fn is_merged(&self) -> bool {
        matches!(self.origin, Origin::Resumed | Origin::Unloaded | Origin::Capture)
    }

    pub fn model_id(&self) -> Option<String> {
        match self.transcript {
            Some(transcript) => transcript.model(),
            None => self.head?.model_id.clone(),
        }
    }

    pub fn model(&self) -> Option<&'static Model> {
        match self.head {
            Some(head) => head.model,
            None => models::find(&self.model_id()?),
        }
    }

    /// The place in the document of a span of the head.
    pub fn in_head(&self, span: Span) -> Option<Span> {
        Some(self.head_offsets?.to_document(span))
    }

    /// Where each unit that it was read from starts.
    pub fn bases(&self) -> impl Iterator<Item = u32> {
        // A request that is one unit has its messages in it, if it has any.
        let whole = self.head_offsets.filter(|offsets| offsets.is_one_unit());
        let entries = if whole.is_some() { &[] } else { &self.entries[..] };
        let queued = self.resumed_from().into_iter().flat_map(Transcript::queued_media).map(|row| row.base);
        whole
            .map(|offsets| offsets.base)
            .into_iter()
            .chain(entries.iter().map(|entry| entry.base))
            .chain(queued)
    }

    pub fn entry_of(&self, block: Located) -> Entry<'a> {
        self.entries[block.entry as usize]
    }

    pub fn turn_of(&self, block: Located) -> usize {
        self.entry_of(block).turn as usize
    }

    pub fn blocks_of(&self, entry: u32) -> impl DoubleEndedIterator<Item = Located<'a>> + Clone + use<'a> {
        let Entry { message, base, .. } = self.entries[entry as usize];
        message.blocks.iter().map(move |block| Located { block, base, entry })
    }

    pub fn blocks(&self, turn: usize) -> impl DoubleEndedIterator<Item = Located<'a>> + Clone {
        self.turns[turn].entries.clone().flat_map(|entry| self.blocks_of(entry))
    }

    /// The messages that have any of these facts, by index.
    pub fn entries_with(&self, facts: MessageFacts) -> impl DoubleEndedIterator<Item = (u32, Entry<'a>)> {
        let entries = if self.facts.intersects(facts) { &self.entries[..] } else { &[] };
        let numbered = entries.iter().enumerate().map(|(index, entry)| (index as u32, *entry));
        numbered.filter(move |(_, entry)| entry.message.facts.intersects(facts))
    }

    /// The turn that follows, passing over system messages, which have rules of their own.
    pub fn turn_after(&self, turn: usize) -> Option<usize> {
        (turn + 1..self.turns.len()).find(|&next| self.turns[next].role != Role::System)
    }

    pub fn turn_before(&self, turn: usize) -> Option<usize> {
        (0..turn).rev().find(|&previous| self.turns[previous].role != Role::System)
    }

    /// Whether a turn, or a neighbour that may be part of it, could hold calls or results that cannot be read.
    pub fn is_unreadable(&self, turn: usize) -> bool {
        let neighbours = [self.turn_before(turn), self.turn_after(turn)];
        self.turns[turn].facts.contains(MessageFacts::OPAQUE)
            || neighbours.into_iter().flatten().any(|neighbour| self.turns[neighbour].role == Role::Unknown)
    }

    /// The string at a span of the document.
    pub fn string(&self, span: Span) -> String {
        Tree::string(&self.text.slice(span))
    }

    pub fn quote(&self, span: Span) -> String {
        display::quote(&self.string(span))
    }
}

impl Entry<'_> {
    pub fn span(self) -> Span {
        self.message.span.shifted(self.base)
    }

    pub fn role_span(self) -> Span {
        self.message.role_span.shifted(self.base)
    }

    pub fn content_span(self) -> Span {
        self.message.content.span.shifted(self.base)
    }
}

impl Located<'_> {
    pub fn span(self) -> Span {
        self.block.span.shifted(self.base)
    }

    pub fn tag_span(self) -> Span {
        self.block.tag.shifted(self.base)
    }

    /// Whether its id is short enough to be a counter, such as `call_0`, that starts again in every turn.
    pub fn has_reusable_id(self) -> bool {
        const SHORTEST_RANDOM_ID: u32 = 20;
        self.id_span().len() < SHORTEST_RANDOM_ID
    }

    pub fn id_span(self) -> Span {
        self.place(self.block.id)
    }

    pub fn content_span(self) -> Span {
        self.block.content.span.shifted(self.base)
    }

    pub fn place(self, word: HashedStr) -> Span {
        word.span.shifted(self.base)
    }

    pub fn is(self, facts: BlockFacts) -> bool {
        self.block.facts.intersects(facts)
    }
}

impl Deref for Located<'_> {
    type Target = Block;

    fn deref(&self) -> &Block {
        self.block
    }
}

impl PartialEq for Located<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.block, other.block)
    }
}
