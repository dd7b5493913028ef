//! One message and its blocks.

use super::{Forms, Word};
use crate::finding::Finding;
use crate::json::{Kind, Node};
use crate::knowledge::blocks::{self, BlockKind, BlockType, Role};
use crate::knowledge::{fields, models};
use crate::text::Span;

bitflags::bitflags! {
    /// What a message holds, so that a rule can pass over it, or the whole conversation, unread.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Traits: u32 {
        const CALL = 1 << 0;
        const RESULT = 1 << 1;
        /// A server call or its result.
        const SERVER = 1 << 2;
        /// A known block other than a result.
        const CONTENT = 1 << 3;
        const SIGNED_THINKING = 1 << 4;
        const CALLED_FROM_CODE = 1 << 5;
        const MISPLACED = 1 << 6;
        /// It may hold calls or results that cannot be read.
        const OPAQUE = 1 << 7;
        /// It stands in for text that does not parse.
        const GAP = 1 << 8;
        /// It has keys beside `role` and `content`, which would be lost with it.
        const EXTRA_KEYS = 1 << 9;
        const RESPONSE = 1 << 10;
        const FAULTS = 1 << 11;
        /// A result with a `status`.
        const ASYNC = 1 << 12;
        const EMPTY = 1 << 13;
        const UNSIGNED_THINKING = 1 << 14;
        const INVALID_ID = 1 << 15;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u16 {
        const HAS_STATUS = 1 << 0;
        const RUNNING = 1 << 1;
        const SIGNED = 1 << 2;
        /// The whole content of its message, written as a string.
        const BARE = 1 << 3;
        /// Its message's role may not hold it.
        const MISPLACED = 1 << 4;
        /// Its content has blocks that may stand only inside a result.
        const RESULT_ONLY_CONTENT = 1 << 5;
        /// It has `is_error`, or the status `failed`.
        const FAILED = 1 << 6;
        const INVALID_ID = 1 << 7;
    }
}

#[derive(Debug)]
pub struct Message {
    pub span: Span,
    pub role: Role,
    pub role_span: Span,
    pub content: Content,
    pub blocks: Box<[Block]>,
    pub traits: Traits,
    pub forms: Forms,
    pub faults: Box<[Finding]>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Content {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Absent,
    String,
    List,
    Other,
}

/// The fields that pairing reads come first, so that they share a cache line.
#[derive(Debug)]
#[repr(C)]
pub struct Block {
    pub kind: BlockKind,
    pub flags: Flags,
    /// `None` for a type that is not in the table.
    pub known: Option<&'static BlockType>,
    /// The id of a call, or of the call that a result answers.
    pub id: Word,
    pub span: Span,
    /// The value of `type`, or the whole block if it has none.
    pub tag: Span,
    pub name: Word,
    /// The code execution that made this call.
    pub caller: Word,
    pub toolset: Word,
    pub content: Content,
}

impl Traits {
    /// What a message can hold that explains a block in another one.
    pub const PAIRING: Traits = Traits::CALL.union(Traits::RESULT).union(Traits::SERVER).union(Traits::ASYNC);
}

impl Content {
    fn read(node: Node) -> Content {
        let form = match node.kind() {
            Kind::Null => Form::Absent,
            Kind::String => Form::String,
            Kind::Array => Form::List,
            _ => Form::Other,
        };
        Content { span: node.span(), form }
    }
}

impl Message {
    pub fn read(node: Node) -> Message {
        let mut message = Message::gap(Role::Unknown, Traits::empty(), Forms::empty());
        (message.span, message.role_span, message.traits) = (node.span(), node.span(), Traits::empty());
        let mut content = None;
        for (key, value) in node.members() {
            match key {
                "role" => {
                    let name = value.as_str().unwrap_or_default();
                    (message.role, message.role_span) = (Role::named(name), value.span());
                    message.forms.set(Forms::SYSTEM_ROLE, message.role == Role::System);
                    message.forms.set(Forms::THEIR_ROLE, matches!(name, "tool" | "function" | "developer"));
                }
                "content" => content = Some(value),
                _ => message.note_extra_key(key, value),
            }
        }
        if let Some(content) = content {
            message.content = Content::read(content);
            message.blocks = match content.as_str() {
                Some("") => Box::default(),
                Some(_) => Box::new([Block::bare(content.span())]),
                None => content.items().map(|block| message.read_block(block)).collect(),
            };
            message.traits |= match message.content.form {
                Form::String | Form::List if content.is_empty() => Traits::EMPTY,
                Form::String => Traits::CONTENT,
                _ => Traits::empty(),
            };
        }
        if message.role == Role::Unknown || message.content.form == Form::Other {
            message.traits |= Traits::OPAQUE;
        }
        message
    }

    /// Stands in for a message that does not parse, with what is still known of it.
    pub fn gap(role: Role, traits: Traits, forms: Forms) -> Message {
        Message {
            span: Span::default(),
            role,
            role_span: Span::default(),
            content: Content::default(),
            blocks: Box::default(),
            traits: (traits & Traits::PAIRING) | Traits::GAP | Traits::OPAQUE,
            forms,
            faults: Box::default(),
        }
    }

    pub fn is_response(&self) -> bool {
        self.role == Role::Assistant && self.traits.contains(Traits::RESPONSE)
    }

    fn note_extra_key(&mut self, key: &str, value: Node) {
        self.traits |= Traits::EXTRA_KEYS;
        match key {
            "type" if value.as_str() == Some("message") => self.traits |= Traits::RESPONSE,
            "model" if value.as_str().is_some_and(models::is_claude) => {
                self.forms |= Forms::CLAUDE_MODEL;
            }
            "tool_calls" | "tool_call_id" | "function_call" if !value.is_null() => {
                self.forms |= Forms::THEIR_CALLS;
                self.traits |= Traits::OPAQUE;
            }
            _ => {}
        }
    }

    fn read_block(&mut self, node: Node) -> Block {
        let mut block = Block::read(node);
        let home = block.known.and_then(|known| known.role);
        if home.is_some_and(|home| home != self.role) && matches!(self.role, Role::User | Role::Assistant) {
            block.flags |= Flags::MISPLACED;
            self.traits |= Traits::MISPLACED;
        }
        let has_id = block.id.is_present();
        self.traits |= match block.kind {
            BlockKind::Call if has_id => Traits::CALL | Traits::CONTENT,
            BlockKind::Result if has_id => Traits::RESULT,
            BlockKind::ServerCall | BlockKind::ServerResult if has_id => Traits::SERVER,
            BlockKind::Call | BlockKind::Result | BlockKind::ServerCall | BlockKind::ServerResult => {
                Traits::OPAQUE
            }
            _ if block.known.is_some() => Traits::CONTENT,
            _ => Traits::OPAQUE,
        };
        if block.kind == BlockKind::Thinking {
            self.traits |= if block.flags.contains(Flags::SIGNED) {
                Traits::SIGNED_THINKING
            } else {
                Traits::UNSIGNED_THINKING
            };
        }
        if block.flags.contains(Flags::INVALID_ID) {
            self.traits |= Traits::INVALID_ID;
        }
        if block.flags.contains(Flags::HAS_STATUS) {
            self.traits |= Traits::ASYNC;
        }
        if block.caller.is_present() {
            self.traits |= Traits::CALLED_FROM_CODE;
        }
        if block.known.is_none() {
            let is_theirs =
                matches!(node.tag(), Some("image_url" | "input_image" | "input_text" | "output_text"));
            self.forms |= if is_theirs { Forms::THEIR_BLOCK } else { Forms::empty() };
        } else if has_id
            || block.flags.contains(Flags::SIGNED)
            || node.path(&["source", "media_type"]).is_some()
        {
            self.forms |= Forms::OUR_BLOCK;
        }
        block
    }
}

impl Block {
    fn new(span: Span, known: Option<&'static BlockType>) -> Block {
        Block {
            kind: known.map_or(BlockKind::Other, |known| known.kind),
            flags: Flags::empty(),
            known,
            id: Word::default(),
            span,
            tag: span,
            name: Word::default(),
            caller: Word::default(),
            toolset: Word::default(),
            content: Content::default(),
        }
    }

    fn bare(span: Span) -> Block {
        Block { flags: Flags::BARE, ..Block::new(span, blocks::find("text")) }
    }

    pub fn read(node: Node) -> Block {
        let tag = node.get("type");
        let name = tag.and_then(Node::as_str).unwrap_or_default();
        let mut block = Block::new(node.span(), blocks::find(name));
        block.tag = tag.unwrap_or(node).span();
        // A server tool that is newer than the table still pairs by its name.
        if block.known.is_none() && name.ends_with("_tool_result") {
            block.kind = BlockKind::ServerResult;
        } else if block.known.is_none() && name.ends_with("_tool_use") {
            block.kind = BlockKind::ServerCall;
        }
        for (key, value) in node.members() {
            match (block.kind, key) {
                (BlockKind::Call | BlockKind::ServerCall, "id")
                | (BlockKind::Result | BlockKind::ServerResult, "tool_use_id") => {
                    block.id = Word::read(value).unwrap_or_default();
                    block
                        .flags
                        .set(Flags::INVALID_ID, value.as_str().is_some_and(|id| !fields::is_identifier(id)));
                }
                (BlockKind::Call | BlockKind::ServerCall, "name") => {
                    block.name = Word::read(value).unwrap_or_default()
                }
                (BlockKind::Call | BlockKind::ServerCall, "caller") => {
                    block.caller = Word::under(value, "tool_id").unwrap_or_default();
                }
                (BlockKind::Call | BlockKind::ServerCall, "input") | (BlockKind::Text, "text") => {
                    block.content = Content::read(value);
                }
                (BlockKind::Result, "content") => {
                    block.content = Content::read(value);
                    let can_stand_alone =
                        |item: Node| matches!(item.tag(), Some("text" | "image" | "document"));
                    block.flags.set(Flags::RESULT_ONLY_CONTENT, !value.items().all(can_stand_alone));
                }
                (BlockKind::Call | BlockKind::Result, "toolset_name") => {
                    block.toolset = Word::read(value).unwrap_or_default()
                }
                (BlockKind::Result, "is_error") if value.as_bool() == Some(true) => {
                    block.flags |= Flags::FAILED
                }
                (BlockKind::Result, "status") if value.as_str() == Some("failed") => {
                    block.flags |= Flags::HAS_STATUS | Flags::FAILED
                }
                (BlockKind::ServerResult, "is_error" | "content")
                    if value.as_bool() == Some(true) || value.has("error_code") =>
                {
                    block.flags |= Flags::FAILED
                }
                (BlockKind::Result, "status") => {
                    block.flags.set(Flags::HAS_STATUS, !value.is_null());
                    block.flags.set(Flags::RUNNING, value.as_str() == Some("running"));
                }
                (BlockKind::Thinking, "signature" | "data") | (BlockKind::Other, "signature") => {
                    block.flags.set(Flags::SIGNED, value.is_string() && !value.is_empty());
                }
                _ => {}
            }
        }
        block
    }

    pub fn type_name(&self) -> &'static str {
        self.known.map_or("unknown", |known| known.name)
    }

    /// A known block that is not a result, and so ends a turn's run of results.
    pub fn is_content(&self) -> bool {
        self.known.is_some() && self.kind != BlockKind::Result
    }
}
