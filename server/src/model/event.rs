//! One event of a streamed response.

use super::Message;
use crate::base::text::Span;
use crate::syntax::json::Node;

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    /// The block that it belongs to.
    pub index: i64,
    /// The value that a finding about it marks.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    MessageStart,
    BlockStart(Message),
    /// A piece of a call's input.
    InputDelta(String),
    BlockStop,
    Paused,
}

impl Event {
    /// `None` for anything else, including events that no rule reads.
    pub fn read(root: Node) -> Option<Event> {
        let tag = root.get("type")?;
        let (kind, marked) = match tag.as_str()? {
            "message_start" if root.get("message")?.has("role") => (EventKind::MessageStart, tag),
            "content_block_start" => {
                (EventKind::BlockStart(Message::of_block(root.get("content_block")?)), tag)
            }
            "content_block_delta" => {
                let piece = root.path(&["delta", "partial_json"])?;
                (EventKind::InputDelta(piece.as_str()?.to_owned()), piece)
            }
            "content_block_stop" => (EventKind::BlockStop, tag),
            "message_delta" => (
                EventKind::Paused,
                root.path(&["delta", "stop_reason"])
                    .filter(|reason| reason.as_str() == Some("pause_turn"))?,
            ),
            _ => return None,
        };
        Some(Event {
            kind,
            index: root.get("index").and_then(Node::as_integer).unwrap_or_default(),
            span: marked.span(),
        })
    }

    pub fn shows_stream(&self) -> bool {
        matches!(self.kind, EventKind::MessageStart | EventKind::BlockStart(_))
    }
}
