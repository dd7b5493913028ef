//! Moving, adding and removing blocks, in terms that rules can ask for whatever the format.

use super::pairing::Verdict;
use super::transcript::{RowId, Transcript};
use super::{Conversation, Entry, Located};
use crate::base::text::Span;
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::{Block, BlockFacts, ContentKind, MessageFacts};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Node, Tree};

/// What a result that is kept as text starts with.
pub(super) const RESULT_HEADING: &str = "Result of tool call";

impl Conversation<'_> {
    /// Removes blocks, given in order, and any message that they leave empty.
    pub fn remove_blocks(&self, blocks: &[Located]) -> Vec<Op> {
        let (mut ops, mut emptied) = (Vec::new(), Vec::new());
        for group in blocks.chunk_by(|a, b| a.entry == b.entry) {
            let entry = self.entry_of(group[0]);
            if group.len() == entry.message.blocks.len() {
                emptied.push(entry);
            } else {
                ops.extend(group.iter().map(|block| Op::Remove(block.span())));
            }
        }
        ops.extend(self.remove_messages(&emptied));
        ops
    }

    /// A fix that takes blocks, given in order, out of the conversation for good.
    pub fn drop_blocks(&self, applicability: Applicability, title: &str, blocks: &[Located]) -> Fix {
        Fix::new(applicability, title, self.remove_blocks(blocks))
            .dropping(blocks.iter().map(|block| block.span()))
    }

    pub fn remove_messages(&self, entries: &[Entry]) -> Vec<Op> {
        match self.transcript {
            Some(transcript) => transcript
                .remove(&Vec::from_iter(entries.iter().filter_map(|entry| transcript.row_at(entry.base)))),
            None => entries.iter().map(|entry| Op::Remove(entry.span())).collect(),
        }
    }

    /// Whether a request would still end on a user turn without this message.
    pub fn can_spare(&self, entry: Entry) -> bool {
        let turn = &self.turns[entry.turn as usize];
        let is_last_word = turn.role == Role::User && self.turn_after(entry.turn as usize).is_none();
        let others_speak = || {
            self.blocks(entry.turn as usize)
                .any(|block| !std::ptr::eq(self.entry_of(block).message, entry.message))
        };
        !(self.request().is_some() && is_last_word) || others_speak()
    }

    fn line_of(&self, entry: Entry) -> Option<(&Transcript<'_>, RowId)> {
        let transcript = self.transcript?;
        Some((transcript, transcript.row_at(entry.base)?))
    }

    /// In a transcript, the line after which more results for this turn belong.
    fn end_of_exchange(&self, assistant_turn: usize) -> Option<(&Transcript<'_>, RowId)> {
        let transcript = self.transcript?;
        let answers = self
            .pairing()
            .answers_in(assistant_turn + 1)
            .iter()
            .filter(|answer| answer.verdict == Verdict::Answers);
        let entries =
            self.turns[assistant_turn].entries.clone().chain(answers.map(|answer| answer.block.entry));
        let rows = entries.filter_map(|entry| transcript.row_at(self.entries[entry as usize].base));
        Some((transcript, transcript.deepest(rows)?))
    }

    /// Moving blocks is safe unless it takes away a message that has keys of its own.
    pub fn grade_of_moving(&self, blocks: &[Located]) -> Applicability {
        let loses_keys = blocks.chunk_by(|a, b| a.entry == b.entry).any(|group| {
            let message = self.entry_of(group[0]).message;
            group.len() == message.blocks.len() && message.facts.contains(MessageFacts::EXTRA_KEYS)
        });
        if loses_keys { Applicability::Unsafe } else { Applicability::Safe }
    }

    /// Puts new blocks in front of `block`.
    pub fn insert_before(&self, block: Located, mut pieces: Vec<Piece>) -> Op {
        if block.is(BlockFacts::BARE) {
            pieces.push(block.piece());
            return Op::Replace(block.span(), vec![Piece::Array(pieces)]);
        }
        Op::Before(block.span(), pieces)
    }

    /// Adds results to the user turn that follows an assistant turn, making one if there is none.
    pub fn add_results(&self, assistant_turn: usize, results: Vec<Piece>) -> Vec<Op> {
        if let Some((transcript, anchor)) = self.end_of_exchange(assistant_turn) {
            return transcript.insert(anchor, results);
        }
        let reply = self.turn_after(assistant_turn).filter(|&turn| self.turns[turn].role == Role::User);
        let is_kept = |block: &Located| block.kind == BlockKind::Result;
        if let Some(reply) = reply {
            if let Some(last) = self.blocks(reply).take_while(is_kept).last() {
                return vec![Op::After(last.span(), results)];
            }
            if let Some(first) = self.blocks(reply).next() {
                return vec![self.insert_before(first, results)];
            }
        }
        let last = self.entries[self.turns[assistant_turn].entries.end as usize - 1];
        vec![Op::After(last.span(), vec![Piece::message(Role::User, results)])]
    }

    /// Moves a result to where the calls of an assistant turn are answered.
    pub fn move_result(&self, result: Located, assistant_turn: usize) -> (Applicability, Vec<Op>) {
        // Taking away a whole message joins its neighbours, or ends the request on another turn.
        let is_alone = self.entry_of(result).message.blocks.len() == 1;
        let ops = match (self.line_of(self.entry_of(result)), self.end_of_exchange(assistant_turn)) {
            (Some((transcript, row)), Some((_, anchor))) if is_alone => transcript.relocate(row, anchor),
            _ => [self.remove_blocks(&[result]), self.add_results(assistant_turn, vec![result.piece()])]
                .concat(),
        };
        let is_early = result.entry < self.turns[assistant_turn].entries.start;
        (
            if is_alone || is_early && result.has_reusable_id() {
                Applicability::Unsafe
            } else {
                Applicability::Safe
            },
            ops,
        )
    }

    /// Keeps what a result says as ordinary content, behind the results that stay. `None` if text cannot hold it.
    pub fn demote_result(&self, result: Located) -> Option<Vec<Op>> {
        let content = self.as_content(result)?;
        Some(match result.kind {
            BlockKind::Result => self.put_behind_results(result, content),
            _ => vec![Op::Replace(result.span(), content)],
        })
    }

    /// The content of a result, as blocks that may stand anywhere, under a heading.
    fn as_content(&self, result: Located) -> Option<Vec<Piece>> {
        let heading = format!("{RESULT_HEADING} {}:", self.string(result.id_span()));
        let mut blocks = vec![Piece::text_block(Piece::string(&heading))];
        let start = result.content_span().start;
        let tree = Tree::parse(self.text.slice(result.content_span()));
        let Some(content) = tree.root().filter(|content| !content.is_null() && !content.is_empty()) else {
            return Some(blocks);
        };
        let can_stand_alone =
            |item: Node| Block::is_whole(item) && matches!(item.tag(), Some("text" | "image" | "document"));
        let items =
            if content.items().any(can_stand_alone) { content.items().collect() } else { vec![content] };
        for item in items {
            let mut block = if can_stand_alone(item) {
                Piece::copy(item)
            } else {
                Piece::text_block(Piece::as_text(item)?)
            };
            block.relocate(&|span| span.shifted(start));
            blocks.push(block);
        }
        Some(blocks)
    }

    fn put_behind_results(&self, result: Located, content: Vec<Piece>) -> Vec<Op> {
        if let Some((transcript, row)) = self.line_of(self.entry_of(result)) {
            // Text is loaded only from the path, which a parallel result need not be on.
            let turn = self.turn_of(result);
            let nearby = self.turns[turn.saturating_sub(1)].entries.start..self.turns[turn].entries.end;
            let anchor = || {
                transcript
                    .deepest(nearby.filter_map(|entry| transcript.row_at(self.entries[entry as usize].base)))
            };
            return match (!transcript.is_on_path(row)).then(anchor).flatten() {
                Some(anchor) => [self.remove_blocks(&[result]), transcript.insert(anchor, content)].concat(),
                None => vec![Op::Replace(result.span(), content)],
            };
        }
        let stays =
            |verdict| matches!(verdict, Verdict::Answers | Verdict::AfterContent | Verdict::FollowsUp);
        let answers = self.pairing().answers_in(self.turn_of(result));
        let mut later = answers.iter().rev().take_while(|answer| answer.block != result);
        match later.find(|answer| stays(answer.verdict)) {
            Some(last) => {
                [self.remove_blocks(&[result]), vec![Op::After(last.block.span(), content)]].concat()
            }
            None => vec![Op::Replace(result.span(), content)],
        }
    }

    pub fn add_tool(&self, entry: Piece) -> Option<Op> {
        let head = self.head?;
        Some(match head.tools_span.map(|list| self.in_head(list)) {
            Some(list) if self.text.slice(list?).starts_with('[') => Op::Append(list?, vec![entry]),
            Some(null) => Op::Replace(null?, vec![Piece::Array(vec![entry])]),
            None => {
                Op::Append(self.in_head(head.span)?, vec![Piece::member("tools", Piece::Array(vec![entry]))])
            }
        })
    }

    /// Whether two calls, or two results, say the same in the same spelling.
    pub fn is_copy(&self, a: Located, b: Located) -> bool {
        let same = |a, b| self.text.slice(a) == self.text.slice(b);
        (a.name.hash, a.facts) == (b.name.hash, b.facts)
            && a.content.span.len() == b.content.span.len()
            && same(a.content_span(), b.content_span())
    }
}

impl Located<'_> {
    /// This block, ready to stand in another list.
    pub fn piece(self) -> Piece {
        if self.is(BlockFacts::BARE) {
            Piece::text_block(Piece::Copy(self.span()))
        } else {
            Piece::Copy(self.span())
        }
    }

    /// Adds blocks to the content of this result.
    pub fn extend_content(self, blocks: Vec<Piece>) -> Op {
        match self.content_span() {
            absent if absent.is_empty() => {
                Op::Append(self.span(), vec![Piece::member("content", Piece::Array(blocks))])
            }
            content => Op::extend_blocks(content, self.content.kind, blocks),
        }
    }
}

impl Op {
    /// Adds blocks to a value that is a string or a list of blocks.
    pub fn extend_blocks(content: Span, kind: ContentKind, mut blocks: Vec<Piece>) -> Op {
        match kind {
            ContentKind::List => return Op::Append(content, blocks),
            ContentKind::String if content.len() > 2 => {
                blocks.insert(0, Piece::text_block(Piece::Copy(content)))
            }
            ContentKind::Object | ContentKind::Other => {
                blocks.insert(0, Piece::text_block(Piece::Stringified(content)))
            }
            ContentKind::String | ContentKind::Absent => {}
        }
        Op::Replace(content, vec![Piece::Array(blocks)])
    }
}

impl Piece {
    /// A value as a string. `None` if it holds an image or a document, which would be one no longer.
    pub fn as_text(value: Node) -> Option<Piece> {
        if value.descendants().any(Block::is_media) {
            return None;
        }
        Some(if value.is_string() { Piece::copy(value) } else { Piece::Stringified(value.span()) })
    }

    pub fn message(role: Role, blocks: Vec<Piece>) -> Piece {
        Piece::object([("role", Piece::string(role.name())), ("content", Piece::Array(blocks))])
    }
}
