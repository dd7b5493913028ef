//! Captured event streams.

use std::collections::BTreeMap;

use super::calls::responses::paused_with_call;
use super::{Example, rules};
use crate::base::text::Span;
use crate::document::{Body, Document};
use crate::model::{EventKind, MessageFacts};
use crate::rules::Finding;
use crate::rules::case::Case;
use crate::syntax::json::Tree;

rules! {
    effect: "The reply cannot be rebuilt from it.";

    /// A stream ends, or a new message starts, inside a block.
    INCOMPLETE_STREAM: "incomplete-stream", Error,
    case: Case::FILE,
    example: Example::file("reply.sse", r#"
        data: {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "It is"}}
        «¦data: {"type": "content_block_stop", "index": 0}»"#);

    /// The pieces of a call's input do not join into a JSON object.
    ///
    /// An event was lost, or the reply reached `max_tokens` in the middle of the call.
    INVALID_STREAMED_INPUT: "invalid-streamed-input", Error,
    case: Case::FILE,
    example: Example::file("reply.sse", r#"
        data: {"type": "content_block_start", "index": 0, "content_block": {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}}
        data: {"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": "{\"city\": \"Os"}}
        «¦data: {"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": "lo\"}"}}»
        data: {"type": "content_block_stop", "index": 0}"#);
}

struct OpenBlock {
    start: Span,
    input: String,
    /// Where each piece starts in `input`, and where it is in the document.
    pieces: Vec<(usize, Span)>,
}

pub fn check(document: &Document, found: &mut Vec<Finding>) {
    let mut open: BTreeMap<i64, OpenBlock> = BTreeMap::new();
    let mut has_call = false;
    let cut =
        |block: OpenBlock| INCOMPLETE_STREAM.at(block.start, "The stream is cut before this block stops.");
    for (base, unit) in document.units() {
        let event = match &unit.body {
            Body::Event(event) => event,
            // The line that does not parse is the finding, and may be what the open blocks lack.
            Body::Broken(_) => {
                open.clear();
                continue;
            }
            _ => continue,
        };
        let span = event.span.shifted(base);
        match &event.kind {
            EventKind::MessageStart => {
                found.extend(std::mem::take(&mut open).into_values().map(cut));
                has_call = false;
            }
            EventKind::BlockStart(block) => {
                found.extend(
                    open.insert(
                        event.index,
                        OpenBlock { start: span, input: String::new(), pieces: Vec::new() },
                    )
                    .map(cut),
                );
                has_call |= block.facts.contains(MessageFacts::CALL);
            }
            EventKind::InputDelta(piece) => {
                if let Some(block) = open.get_mut(&event.index) {
                    block.pieces.push((block.input.len(), span));
                    block.input += piece;
                }
            }
            EventKind::BlockStop => found.extend(open.remove(&event.index).and_then(invalid_input)),
            EventKind::Paused => found.extend(has_call.then(|| paused_with_call(span))),
        }
    }
    found.extend(open.into_values().map(cut));
}

fn invalid_input(block: OpenBlock) -> Option<Finding> {
    let tree = Tree::parse(block.input.as_str());
    if block.input.trim().is_empty() || tree.error.is_none() && tree.root()?.is_object() {
        return None;
    }
    let offset = tree
        .error
        .as_ref()
        .map_or(0, |error| if error.is_unfinished() { block.input.len() } else { error.span.start as usize });
    let (_, piece) = block.pieces.iter().rfind(|(start, _)| *start <= offset)?;
    Some(
        INVALID_STREAMED_INPUT
            .at(*piece, "The pieces of this call's input do not join into a JSON object.")
            .related(block.start, "the call starts here"),
    )
}
