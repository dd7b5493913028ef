//! One content block.

use super::HashedStr;
use crate::base::text::Span;
use crate::knowledge::blocks::{self, BlockKind, BlockType};
use crate::knowledge::{api, fields, near_miss};
use crate::syntax::json::{Kind, Node};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct BlockFacts: u16 {
        const HAS_STATUS = 1 << 0;
        const RUNNING = 1 << 1;
        const SIGNED = 1 << 2;
        /// The whole content of its message, written as a string.
        const BARE = 1 << 3;
        /// Its message's role may not hold it.
        const MISPLACED = 1 << 4;
        /// It has `is_error`, or the status `failed`.
        const FAILED = 1 << 5;
        const INVALID_ID = 1 << 6;
        const NON_TEXT_CONTENT = 1 << 7;
        /// Text with nothing in it but whitespace, if that.
        const BLANK = 1 << 8;
        const ENDS_IN_SPACE = 1 << 9;
        /// It has a cache marker, or something else that may make a `Mark`.
        const MAY_HAVE_MARKS = 1 << 10;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Content {
    pub span: Span,
    pub kind: ContentKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ContentKind {
    #[default]
    Absent,
    String,
    List,
    Object,
    Other,
}

/// The fields that pairing reads come first, so that they share a cache line.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Block {
    pub kind: BlockKind,
    pub facts: BlockFacts,
    /// `None` for a type that is not in the table.
    pub known: Option<&'static BlockType>,
    /// The id of a call, or of the call that a result answers.
    pub id: HashedStr,
    pub span: Span,
    /// The value of `type`, or the whole block if it has none.
    pub tag: Span,
    pub name: HashedStr,
    /// The code execution that made this call.
    pub caller: HashedStr,
    pub toolset: HashedStr,
    pub content: Content,
}

impl ContentKind {
    pub fn of(node: Node) -> ContentKind {
        match node.kind() {
            Kind::Null => ContentKind::Absent,
            Kind::String => ContentKind::String,
            Kind::Array => ContentKind::List,
            Kind::Object => ContentKind::Object,
            _ => ContentKind::Other,
        }
    }
}

impl Content {
    pub fn read(node: Node) -> Content {
        Content { span: node.span(), kind: ContentKind::of(node) }
    }
}

impl Block {
    fn new(span: Span, known: Option<&'static BlockType>) -> Block {
        Block {
            kind: known.map_or(BlockKind::Other, |known| known.kind),
            facts: BlockFacts::empty(),
            known,
            id: HashedStr::default(),
            span,
            tag: span,
            name: HashedStr::default(),
            caller: HashedStr::default(),
            toolset: HashedStr::default(),
            content: Content::default(),
        }
    }

    pub fn bare(text: Node) -> Block {
        let mut block = Block { facts: BlockFacts::BARE, ..Block::new(text.span(), blocks::find("text")) };
        block.note_text(text);
        block
    }

    fn note_text(&mut self, text: Node) {
        self.content = Content::read(text);
        let words = text.as_str().unwrap_or("not text");
        self.facts.set(BlockFacts::BLANK, words.trim_start().is_empty());
        self.facts.set(BlockFacts::ENDS_IN_SPACE, words.ends_with(char::is_whitespace));
    }

    pub fn read(node: Node) -> Block {
        let tag = node.get("type");
        let name = tag.and_then(Node::as_str).unwrap_or_default();
        let mut block = Block::new(node.span(), blocks::find(name));
        block.tag = tag.unwrap_or(node).span();
        // A server tool that is newer than the table still pairs.
        if block.known.is_none() && node.has("tool_use_id") {
            block.kind = BlockKind::ServerResult;
        } else if block.known.is_none() && name.ends_with("_tool_use") {
            block.kind = BlockKind::ServerCall;
        }
        for (key, value) in node.members() {
            match (block.kind, key) {
                (BlockKind::Call | BlockKind::ServerCall, "id")
                | (BlockKind::Result | BlockKind::ServerResult, "tool_use_id") => {
                    block.id = HashedStr::read(value).unwrap_or_default();
                    let is_valid =
                        if name == "server_tool_use" { fields::is_server_id } else { fields::is_identifier };
                    block.facts.set(BlockFacts::INVALID_ID, value.as_str().is_some_and(|id| !is_valid(id)));
                }
                (BlockKind::Call | BlockKind::ServerCall, "name") => {
                    block.name = HashedStr::read(value).unwrap_or_default()
                }
                (BlockKind::Call | BlockKind::ServerCall, "caller") => {
                    block.caller = HashedStr::under(value, "tool_id").unwrap_or_default();
                }
                (BlockKind::Call | BlockKind::ServerCall, "input") => block.content = Content::read(value),
                (BlockKind::Text, "text") => block.note_text(value),
                (_, "cache_control") => block.facts |= BlockFacts::MAY_HAVE_MARKS,
                (BlockKind::Result, "content") => {
                    block.content = Content::read(value);
                    block.facts.set(
                        BlockFacts::NON_TEXT_CONTENT,
                        value.items().any(|item| item.tag() != Some("text")),
                    );
                    block.facts |=
                        if value.is_array() { BlockFacts::MAY_HAVE_MARKS } else { BlockFacts::empty() };
                }
                (BlockKind::Call | BlockKind::Result, "toolset_name") => {
                    block.toolset = HashedStr::read(value).unwrap_or_default()
                }
                (BlockKind::Result, "is_error") if value.as_bool() == Some(true) => {
                    block.facts |= BlockFacts::FAILED
                }
                (BlockKind::Result, "status") if value.as_str() == Some("failed") => {
                    block.facts |= BlockFacts::HAS_STATUS | BlockFacts::FAILED
                }
                (BlockKind::ServerResult, "is_error") if value.as_bool() == Some(true) => {
                    block.facts |= BlockFacts::FAILED
                }
                (BlockKind::ServerResult, "content") => {
                    block.content = Content::read(value);
                    block.facts |=
                        if value.has("error_code") { BlockFacts::FAILED } else { BlockFacts::empty() };
                }
                (BlockKind::Result, "status") => {
                    block.facts.set(BlockFacts::HAS_STATUS, !value.is_null());
                    block.facts.set(BlockFacts::RUNNING, value.as_str() == Some("running"));
                }
                (BlockKind::Thinking, "signature" | "data") | (BlockKind::Other, "signature") => {
                    block.facts.set(BlockFacts::SIGNED, value.is_string() && !value.is_empty());
                }
                // Under a misspelled key the signature is still there, and the block is not to be dropped.
                (BlockKind::Thinking, _)
                    if key != "type" && key != "thinking" && near_miss(key, ["signature"]).is_some() =>
                {
                    block.facts |= BlockFacts::SIGNED;
                }
                _ => {}
            }
        }
        block
    }

    /// Whether a value is a block with all that its type requires, rather than data that happens to have a `type`.
    pub fn is_whole(node: Node) -> bool {
        let known = node.tag().and_then(api::block);
        known.is_some_and(|known| known.fields.iter().all(|field| !field.is_needed() || node.has(field.name)))
    }

    pub fn is_media(node: Node) -> bool {
        matches!(node.tag(), Some("image" | "document")) && node.get("source").is_some_and(Node::is_object)
    }

    pub fn type_name(&self) -> &'static str {
        self.known.map_or("unknown", |known| known.name)
    }

    /// A known block that is not a result, and so ends a turn's run of results.
    pub fn is_content(&self) -> bool {
        self.known.is_some() && self.kind != BlockKind::Result
    }
}
