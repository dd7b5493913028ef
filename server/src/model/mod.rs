//! The small, context-free facts that are kept of each unit once its payloads are dropped.
//!
//! Spans here are relative to the unit, so an edit elsewhere leaves a summary valid.

mod block;
pub mod config;
mod event;
mod evidence;
pub mod exchange;
mod head;
mod line;
mod mark;
pub mod media;
mod message;
pub mod options;
pub mod region;
pub mod repeat_log;
pub mod task;
pub mod tool_list;
pub mod typed;

pub use block::{Block, BlockFacts, Content, ContentKind};
pub use event::{Event, EventKind};
pub use evidence::VendorEvidence;
pub use head::{Head, HeadKind, Thinking, Tool};
pub use line::{Line, LineFacts, LineKind, SET_ASIDE};
pub use mark::{Mark, MarkKind};
pub use message::{Message, MessageFacts};

use crate::base::text::Span;
use crate::syntax::json::Node;

/// An id or a name. Summaries compare hashes, and fetch the text only to show it.
#[derive(Clone, Copy, Debug, Default)]
pub struct HashedStr {
    pub hash: u64,
    pub span: Span,
}

impl HashedStr {
    pub fn read(node: Node) -> Option<HashedStr> {
        Some(HashedStr { hash: HashedStr::hash(node.as_str()?), span: node.span() })
    }

    pub fn under(object: Node, key: &str) -> Option<HashedStr> {
        HashedStr::read(object.get(key)?)
    }

    pub fn hash(text: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    }

    pub fn is(self, text: &str) -> bool {
        self.hash == HashedStr::hash(text)
    }

    pub fn is_present(self) -> bool {
        !self.span.is_empty()
    }
}
