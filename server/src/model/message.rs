//! One message and its blocks.

use super::{Block, Content, Flags, Form, Forms, Mark, MarkKind};
use crate::base::text::Span;
use crate::knowledge::blocks::{self, BlockKind, Role};
use crate::knowledge::{mistakes, models};
use crate::rules::Finding;
use crate::syntax::json::Node;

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
        const BLANK_TEXT = 1 << 16;
        const SYSTEM = 1 << 17;
        const TOOLSET = 1 << 18;
        const COMPACTION = 1 << 19;
        const MARKS = 1 << 20;
        const CACHE_MARKER = 1 << 21;
        const DEFINES_TOOLS = 1 << 22;
        /// It has an application's own keys, such as an id or a time.
        const BOOKKEEPING = 1 << 23;
        /// Its role is none of the API's. `role` is the one that it stands for, if that is plain.
        const OTHER_ROLE = 1 << 24;
    }
}

#[derive(Clone, Debug)]
pub struct Message {
    pub span: Span,
    pub role: Role,
    pub role_span: Span,
    pub content: Content,
    pub blocks: Box<[Block]>,
    pub traits: Traits,
    pub forms: Forms,
    /// Its size without whitespace.
    pub bytes: u32,
    pub marks: Box<[Mark]>,
    pub faults: Box<[Finding]>,
}

impl Traits {
    /// What a message can hold that explains a block in another one.
    pub const PAIRING: Traits = Traits::CALL
        .union(Traits::RESULT)
        .union(Traits::SERVER)
        .union(Traits::ASYNC)
        .union(Traits::DEFINES_TOOLS);
}

/// Frameworks have their own names for the two sides, and a call or a result shows the side by itself.
fn role_meant_by(name: &str, content: Option<Node>) -> Role {
    match name.to_lowercase().as_str() {
        "user" | "human" => Role::User,
        "assistant" | "ai" | "model" | "bot" => Role::Assistant,
        _ => {
            let mut blocks = content.into_iter().flat_map(Node::items);
            blocks.find_map(|block| blocks::find(block.tag()?)?.role).unwrap_or(Role::Unknown)
        }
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
        if message.role == Role::Unknown
            && let Some(name) = node.string("role")
        {
            message.traits |= Traits::OTHER_ROLE;
            message.role = role_meant_by(name, content);
        }
        if let Some(content) = content {
            message.content = Content::read(content);
            match content.as_str() {
                _ if content.is_empty() && !content.is_object() => message.traits |= Traits::EMPTY,
                Some(_) => message.set_blocks([(content, Block::bare(content))].into_iter()),
                None => message.set_blocks(content.items().map(|block| (block, Block::read(block)))),
            }
        }
        if message.role == Role::Unknown || matches!(message.content.form, Form::Object | Form::Other) {
            message.traits |= Traits::OPAQUE;
        }
        if message.traits.contains(Traits::RESPONSE) {
            message.traits -= Traits::BOOKKEEPING;
        }
        message.traits.set(Traits::SYSTEM, message.role == Role::System);
        message.bytes = node.compact_len();
        message
    }

    /// One block of a streamed reply, as a message of its own.
    pub fn of_block(block: Node) -> Message {
        let mut message = Message {
            span: block.span(),
            role_span: block.opening(),
            traits: Traits::empty(),
            ..Message::gap(Role::Assistant, Traits::empty(), Forms::empty())
        };
        message.set_blocks([(block, Block::read(block))].into_iter());
        message
    }

    fn set_blocks<'t>(&mut self, blocks: impl Iterator<Item = (Node<'t>, Block)>) {
        let mut marks = Vec::new();
        let read = |(node, mut block): (Node, Block)| {
            if block.kind == BlockKind::Other || block.flags.contains(Flags::MAY_HAVE_MARKS) {
                Mark::read(node, &mut marks);
            }
            self.note_block(node, &mut block);
            block
        };
        self.blocks = blocks.map(read).collect();
        for mark in &marks {
            self.traits |= Traits::MARKS
                | match mark.kind {
                    MarkKind::Cache { .. } => Traits::CACHE_MARKER,
                    MarkKind::Definition(_) => Traits::DEFINES_TOOLS,
                    _ => Traits::empty(),
                };
        }
        self.marks = marks.into();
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
            bytes: 0,
            marks: Box::default(),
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
            _ if mistakes::is_bookkeeping(key) => self.traits |= Traits::BOOKKEEPING,
            _ => {}
        }
    }

    fn note_block(&mut self, node: Node, block: &mut Block) {
        let home = block.known.and_then(|known| known.role);
        if home.is_some_and(|home| home != self.role) && matches!(self.role, Role::User | Role::Assistant) {
            block.flags |= Flags::MISPLACED;
            self.traits |= Traits::MISPLACED;
        }
        let has_id = block.id.is_present();
        self.traits |= match block.kind {
            BlockKind::Call if has_id => Traits::CALL | Traits::CONTENT,
            BlockKind::Result if has_id => Traits::RESULT,
            BlockKind::ServerResult if block.known.is_none() && self.role != Role::Assistant => {
                Traits::SERVER | Traits::OPAQUE
            }
            BlockKind::ServerCall | BlockKind::ServerResult if has_id => Traits::SERVER,
            BlockKind::Call | BlockKind::Result | BlockKind::ServerCall | BlockKind::ServerResult => {
                Traits::OPAQUE
            }
            _ if block.known.is_some() => Traits::CONTENT,
            _ => Traits::OPAQUE,
        };
        let is_thinking = block.kind == BlockKind::Thinking;
        let implied = [
            (is_thinking && block.flags.contains(Flags::SIGNED), Traits::SIGNED_THINKING),
            (is_thinking && !block.flags.contains(Flags::SIGNED), Traits::UNSIGNED_THINKING),
            (block.flags.contains(Flags::INVALID_ID), Traits::INVALID_ID),
            (block.flags.contains(Flags::HAS_STATUS), Traits::ASYNC),
            (block.flags.contains(Flags::BLANK), Traits::BLANK_TEXT),
            (block.caller.is_present(), Traits::CALLED_FROM_CODE),
            (block.toolset.is_present(), Traits::TOOLSET),
            (block.kind == BlockKind::Other && block.type_name() == "compaction", Traits::COMPACTION),
        ];
        self.traits.extend(implied.into_iter().filter(|(holds, _)| *holds).map(|(_, implied)| implied));
        if block.known.is_none() {
            let is_theirs =
                matches!(node.tag(), Some("image_url" | "input_image" | "input_text" | "output_text"));
            self.forms |= if is_theirs { Forms::THEIR_BLOCK } else { Forms::empty() };
        } else if has_id
            || block.flags.contains(Flags::SIGNED)
            || block.kind == BlockKind::Other && node.path(&["source", "media_type"]).is_some()
        {
            self.forms |= Forms::OUR_BLOCK;
        }
    }
}
