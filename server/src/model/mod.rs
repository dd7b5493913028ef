//! The small, context-free facts that are kept of each unit once its payloads are dropped.
//!
//! Spans here are relative to the unit, so an edit elsewhere leaves a summary valid.

mod block;
pub mod config;
mod event;
pub mod exchange;
mod forms;
mod head;
mod line;
mod mark;
mod message;
pub mod options;

pub use block::{Block, Content, Flags, Form};
pub use event::{Event, EventKind};
pub use forms::Forms;
pub use head::{Head, HeadKind, Thinking, Tool};
pub use line::{Line, LineFlags, LineKind};
pub use mark::{Mark, MarkKind};
pub use message::{Message, Traits};

use crate::base::text::Span;
use crate::syntax::json::Node;

/// An id or a name. Summaries compare hashes, and fetch the text only to show it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Word {
    pub hash: u64,
    pub span: Span,
}

impl Word {
    pub fn read(node: Node) -> Option<Word> {
        Some(Word { hash: Word::hash(node.as_str()?), span: node.span() })
    }

    pub fn under(object: Node, key: &str) -> Option<Word> {
        Word::read(object.get(key)?)
    }

    pub fn hash(text: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    }

    pub fn is(self, text: &str) -> bool {
        self.hash == Word::hash(text)
    }

    pub fn is_present(self) -> bool {
        !self.span.is_empty()
    }
}
