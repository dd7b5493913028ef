//! One message and its blocks.

use super::{Block, BlockFacts, Content, ContentKind, Mark, MarkKind, VendorEvidence};
use crate::base::text::Span;
use crate::knowledge::blocks::{self, BlockKind, Role};
use crate::knowledge::{mistakes, models};
use crate::syntax::json::Node;

bitflags::bitflags! {
    /// What a message holds, so that a rule can pass over it, or the whole conversation, unread.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MessageFacts: u32 {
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
        const MEDIA = 1 << 25;
    }
}

#[derive(Clone, Debug)]
pub struct Message {
    pub span: Span,
    pub role: Role,
    pub role_span: Span,
    pub content: Content,
    pub blocks: Box<[Block]>,
    pub facts: MessageFacts,
    pub evidence: VendorEvidence,
    /// Its size without whitespace.
    pub bytes: u32,
    pub marks: Box<[Mark]>,
}

impl MessageFacts {
    /// What a message can hold that explains a block in another one.
    pub const PAIRING: MessageFacts = MessageFacts::CALL
        .union(MessageFacts::RESULT)
        .union(MessageFacts::SERVER)
        .union(MessageFacts::ASYNC)
        .union(MessageFacts::DEFINES_TOOLS);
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
        let mut message = Message::gap(Role::Unknown, MessageFacts::empty(), VendorEvidence::empty());
        (message.span, message.role_span, message.facts) = (node.span(), node.span(), MessageFacts::empty());
        let mut content = None;
        for (key, value) in node.members() {
            match key {
                "role" => {
                    let name = value.as_str().unwrap_or_default();
                    (message.role, message.role_span) = (Role::named(name), value.span());
                    message.evidence.set(VendorEvidence::SYSTEM_ROLE, message.role == Role::System);
                    message
                        .evidence
                        .set(VendorEvidence::THEIR_ROLE, matches!(name, "tool" | "function" | "developer"));
                }
                "content" => content = Some(value),
                _ => message.note_extra_key(key, value),
            }
        }
        if message.role == Role::Unknown
            && let Some(name) = node.string("role")
        {
            message.facts |= MessageFacts::OTHER_ROLE;
            message.role = role_meant_by(name, content);
        }
        if let Some(content) = content {
            message.content = Content::read(content);
            match content.as_str() {
                _ if content.is_empty() && !content.is_object() => message.facts |= MessageFacts::EMPTY,
                Some(_) => message.set_blocks([(content, Block::bare(content))].into_iter()),
                None => message.set_blocks(content.items().map(|block| (block, Block::read(block)))),
            }
        }
        if message.role == Role::Unknown
            || matches!(message.content.kind, ContentKind::Object | ContentKind::Other)
        {
            message.facts |= MessageFacts::OPAQUE;
        }
        if message.facts.contains(MessageFacts::RESPONSE) {
            message.facts -= MessageFacts::BOOKKEEPING;
        }
        message.facts.set(MessageFacts::SYSTEM, message.role == Role::System);
        message.bytes = node.compact_len();
        message
    }

    /// One block of a streamed reply, as a message of its own.
    pub fn of_block(block: Node) -> Message {
        let mut message = Message {
            span: block.span(),
            role_span: block.opening(),
            facts: MessageFacts::empty(),
            ..Message::gap(Role::Assistant, MessageFacts::empty(), VendorEvidence::empty())
        };
        message.set_blocks([(block, Block::read(block))].into_iter());
        message
    }

    fn set_blocks<'t>(&mut self, blocks: impl Iterator<Item = (Node<'t>, Block)>) {
        let mut marks = Vec::new();
        let read = |(node, mut block): (Node, Block)| {
            if block.kind == BlockKind::Other || block.facts.contains(BlockFacts::MAY_HAVE_MARKS) {
                Mark::read(node, &mut marks);
            }
            self.note_block(node, &mut block);
            block
        };
        self.blocks = blocks.map(read).collect();
        for mark in &marks {
            self.facts |= MessageFacts::MARKS
                | match mark.kind {
                    MarkKind::Cache { .. } => MessageFacts::CACHE_MARKER,
                    MarkKind::Media(_) => MessageFacts::MEDIA,
                    MarkKind::Definition(_) => MessageFacts::DEFINES_TOOLS,
                    _ => MessageFacts::empty(),
                };
        }
        self.marks = marks.into();
    }

    /// Stands in for a message that does not parse, with what is still known of it.
    pub fn gap(role: Role, facts: MessageFacts, evidence: VendorEvidence) -> Message {
        Message {
            span: Span::default(),
            role,
            role_span: Span::default(),
            content: Content::default(),
            blocks: Box::default(),
            facts: (facts & MessageFacts::PAIRING) | MessageFacts::GAP | MessageFacts::OPAQUE,
            evidence,
            bytes: 0,
            marks: Box::default(),
        }
    }

    pub fn is_response(&self) -> bool {
        self.role == Role::Assistant && self.facts.contains(MessageFacts::RESPONSE)
    }

    fn note_extra_key(&mut self, key: &str, value: Node) {
        self.facts |= MessageFacts::EXTRA_KEYS;
        match key {
            "type" if value.as_str() == Some("message") => self.facts |= MessageFacts::RESPONSE,
            "model" if value.as_str().is_some_and(models::is_claude) => {
                self.evidence |= VendorEvidence::CLAUDE_MODEL;
            }
            "tool_calls" | "tool_call_id" | "function_call" if !value.is_null() => {
                self.evidence |= VendorEvidence::THEIR_CALLS;
                self.facts |= MessageFacts::OPAQUE;
            }
            _ if mistakes::is_bookkeeping(key) => self.facts |= MessageFacts::BOOKKEEPING,
            _ => {}
        }
    }

    fn note_block(&mut self, node: Node, block: &mut Block) {
        let home = block.known.and_then(|known| known.role);
        if home.is_some_and(|home| home != self.role) && matches!(self.role, Role::User | Role::Assistant) {
            block.facts |= BlockFacts::MISPLACED;
            self.facts |= MessageFacts::MISPLACED;
        }
        let has_id = block.id.is_present();
        self.facts |= match block.kind {
            BlockKind::Call if has_id => MessageFacts::CALL | MessageFacts::CONTENT,
            BlockKind::Result if has_id => MessageFacts::RESULT,
            BlockKind::ServerResult if block.known.is_none() && self.role != Role::Assistant => {
                MessageFacts::SERVER | MessageFacts::OPAQUE
            }
            BlockKind::ServerCall | BlockKind::ServerResult if has_id => MessageFacts::SERVER,
            BlockKind::Call | BlockKind::Result | BlockKind::ServerCall | BlockKind::ServerResult => {
                MessageFacts::OPAQUE
            }
            _ if block.known.is_some() => MessageFacts::CONTENT,
            _ => MessageFacts::OPAQUE,
        };
        let is_thinking = block.kind == BlockKind::Thinking;
        let implied = [
            (is_thinking && block.facts.contains(BlockFacts::SIGNED), MessageFacts::SIGNED_THINKING),
            (is_thinking && !block.facts.contains(BlockFacts::SIGNED), MessageFacts::UNSIGNED_THINKING),
            (block.facts.contains(BlockFacts::INVALID_ID), MessageFacts::INVALID_ID),
            (block.facts.contains(BlockFacts::HAS_STATUS), MessageFacts::ASYNC),
            (block.facts.contains(BlockFacts::BLANK), MessageFacts::BLANK_TEXT),
            (block.caller.is_present(), MessageFacts::CALLED_FROM_CODE),
            (block.toolset.is_present(), MessageFacts::TOOLSET),
            (block.kind == BlockKind::Other && block.type_name() == "compaction", MessageFacts::COMPACTION),
        ];
        self.facts.extend(implied.into_iter().filter(|(holds, _)| *holds).map(|(_, implied)| implied));
        if block.known.is_none() {
            let is_theirs =
                matches!(node.tag(), Some("image_url" | "input_image" | "input_text" | "output_text"));
            self.evidence |= if is_theirs { VendorEvidence::THEIR_BLOCK } else { VendorEvidence::empty() };
        } else if has_id
            || block.facts.contains(BlockFacts::SIGNED)
            || block.kind == BlockKind::Other && node.path(&["source", "media_type"]).is_some()
        {
            self.evidence |= VendorEvidence::OUR_BLOCK;
        }
    }
}
