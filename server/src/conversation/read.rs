//! The conversations in a document.

use super::{Conversation, Origin};
use crate::document::{Body, Document, Format};
use crate::text::{Frame, Text};

/// Visits them one at a time, since a log can hold very many.
pub fn for_each<'a>(document: &'a Document, text: Text<'a>, mut visit: impl FnMut(&Conversation<'a>)) {
    let start = |origin, capacity| Conversation::new(text, document.options(), origin, capacity);
    match document.format() {
        None => {}
        Some(Format::Conversation) => {
            let mut conversation = start(Origin::Messages, document.units().len());
            if let Some((head, frame)) = document.head() {
                (conversation.head, conversation.head_frame) = (Some(head), frame);
            }
            for (base, unit) in document.units() {
                if let Some(message) = unit.message() {
                    conversation.push(message, base);
                }
            }
            visit(&conversation);
        }
        Some(Format::Records) => {
            for (base, unit) in document.units() {
                match &unit.body {
                    Body::Request(request) => {
                        let mut conversation = start(Origin::Messages, request.messages.len());
                        (conversation.head, conversation.head_frame) =
                            (Some(&request.head), Some(Frame::at(base)));
                        request.messages.iter().for_each(|message| conversation.push(message, base));
                        visit(&conversation);
                    }
                    Body::Message(response) if unit.body.is_ours() => {
                        let mut conversation = start(Origin::Response, 1);
                        conversation.push(response, base);
                        visit(&conversation);
                    }
                    _ => {}
                }
            }
        }
    }
}
