//! Deciding what a document is from what its units are.

use super::{Body, Document};
use crate::model::{LineFacts, VendorEvidence};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The units are the messages of one request or saved history.
    Conversation,
    /// Each unit stands alone, but for any bare messages among them: a log, a batch, or a file that is one unit.
    Records,
    /// A Claude Code session.
    Transcript,
    /// The output of `claude -p --output-format stream-json`.
    Capture,
    /// The events of streamed responses.
    Stream,
    /// A cassette or HAR. Whether it is ours depends on the requests in it.
    Recording,
}

impl Format {
    pub(super) fn of(document: &Document) -> Option<Format> {
        let head = document.outer().filter(|outer| outer.holds_messages()).map(|outer| &outer.head);
        let mut evidence = head.map_or(VendorEvidence::empty(), |head| head.evidence);
        let (mut has_record, mut has_request, mut has_history) = (false, false, false);
        let (mut has_stream, mut has_host) = (false, false);
        let mut lines = LineFacts::empty();
        for (_, unit) in document.units() {
            if let Some(message) = unit.message() {
                evidence |= message.evidence;
            }
            if let Some(line) = unit.body.line() {
                lines |= line.facts;
            }
            match &unit.body {
                Body::Event(event) => has_stream |= event.shows_stream(),
                Body::Message(message) if !message.is_response() => has_history = true,
                Body::Host(_) => has_host = true,
                body => {
                    has_record |= body.is_ours();
                    has_request |= matches!(body, Body::Request(_));
                }
            }
        }
        let is_list = document.is_lines() || document.outer().is_some_and(|outer| outer.key.is_none());
        let is_claude_code = lines.contains(LineFacts::CLAUDE) || !lines.contains(LineFacts::LOOK_ALIKE);
        if is_claude_code && lines.contains(LineFacts::SHOWS_TRANSCRIPT) {
            Some(Format::Transcript)
        } else if is_claude_code && lines.contains(LineFacts::SHOWS_CAPTURE) {
            Some(Format::Capture)
        } else if has_stream && !has_record {
            Some(Format::Stream)
        } else if evidence.is_ours() && (head.is_some() || is_list && has_history && !has_request) {
            Some(Format::Conversation)
        } else if has_record {
            Some(Format::Records)
        } else {
            has_host.then_some(Format::Recording)
        }
    }
}
