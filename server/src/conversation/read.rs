//! The conversations in a document.

use super::transcript::{self, Transcript};
use super::{Conversation, Origin};
use crate::base::text::{Span, Text, UnitOffsets};
use crate::document::{Body, Document, Format};
use crate::model::{EventKind, VendorEvidence};

/// Visits them one at a time, since a log can hold very many.
pub fn for_each<'a>(document: &'a Document, text: Text<'a>, visit: impl FnMut(&Conversation)) {
    for_each_in(document, text, text.span(), visit);
}

/// The first answer from a conversation that may have text at `offset`.
pub fn find_at<T>(
    document: &Document,
    text: Text,
    offset: u32,
    find: impl Fn(&Conversation) -> Option<T>,
) -> Option<T> {
    let mut found = None;
    for_each_in(document, text, Span::empty(offset), |conversation| {
        found = found.take().or_else(|| find(conversation));
    });
    found
}

/// Visits at least the conversations that have text in `span`.
pub fn for_each_in<'a>(
    document: &'a Document,
    text: Text<'a>,
    span: Span,
    mut visit: impl FnMut(&Conversation),
) {
    let start = |origin, capacity| Conversation::new(text, document.options(), origin, capacity);
    match document.format() {
        None | Some(Format::Recording) => {}
        Some(Format::Transcript) => Transcript::read(document, text).for_each(document.options(), visit),
        Some(Format::Capture) => transcript::for_each_lane(document, text, visit),
        Some(Format::Conversation) => {
            let mut conversation = start(Origin::Messages, document.units().len());
            if let Some((head, offsets)) = document.head() {
                conversation.set_head(head, offsets);
            }
            for (base, unit) in document.units() {
                if let Some(message) = unit.message() {
                    conversation.push(message, base);
                }
            }
            visit(&conversation);
        }
        Some(Format::Stream) => {
            let mut response = start(Origin::Response, 0);
            for (base, unit) in document.units() {
                match &unit.body {
                    Body::Event(event) if let EventKind::BlockStart(block) = &event.kind => {
                        response.push(block, base)
                    }
                    Body::Event(event) if matches!(event.kind, EventKind::MessageStart) => {
                        visit(&std::mem::replace(&mut response, start(Origin::Response, 0)))
                    }
                    _ => {}
                }
            }
            visit(&response);
        }
        Some(Format::Records) => for_each_record(document, text, span, visit),
    }
}

/// Requests and responses stand alone. Bare messages among them are a history, which the next request ends.
fn for_each_record(document: &Document, text: Text, span: Span, mut visit: impl FnMut(&Conversation)) {
    let start = |origin, capacity| Conversation::new(text, document.options(), origin, capacity);
    let has_history = document
        .units()
        .any(|(_, unit)| matches!(&unit.body, Body::Message(message) if !message.is_response()));
    let (mut history, mut evidence) = (start(Origin::Messages, 0), VendorEvidence::empty());
    for (base, unit) in document.units_in(if has_history { text.span() } else { span }) {
        match (&unit.body, unit.message()) {
            (Body::Request(request), _) => {
                if !history.entries.is_empty() && evidence.is_ours() {
                    visit(&history);
                }
                (history, evidence) = (start(Origin::Messages, 0), request.head.evidence);
                history.starts_midway = !request.messages.is_empty();
                let mut conversation = start(Origin::Messages, request.messages.len());
                conversation.set_head(&request.head, Some(UnitOffsets::at(base)));
                request.messages.iter().for_each(|message| conversation.push(message, base));
                visit(&conversation);
            }
            (_, Some(message)) if has_history => {
                history.push(message, base);
                evidence |= message.evidence;
            }
            (Body::Message(response), _) if unit.body.is_ours() => {
                let mut conversation = start(Origin::Response, 1);
                conversation.push(response, base);
                visit(&conversation);
            }
            _ => {}
        }
    }
    if !history.entries.is_empty() && evidence.is_ours() {
        visit(&history);
    }
}
