//! The images and documents of a conversation, and the limits that hold for them.

use super::Conversation;
use super::transcript::Transcript;
use crate::base::text::Span;
use crate::knowledge::limits::Limits;
use crate::model::media::Media;
use crate::model::{MarkKind, MessageFacts};

/// An image or a document, and where it is.
#[derive(Clone, Copy)]
pub struct Attached {
    pub media: Media,
    /// The start of its data.
    pub span: Span,
    pub block: Span,
}

impl Conversation<'_> {
    /// Those of messages and their results in the order in which they are sent, and then those of queued prompts.
    pub fn media(&self) -> impl Iterator<Item = Attached> {
        let in_messages =
            self.entries_with(MessageFacts::MEDIA).map(|(_, entry)| (&entry.message.marks, entry.base));
        let queued = self.resumed_from().into_iter().flat_map(Transcript::queued_media);
        in_messages.chain(queued.map(|row| (&row.line.queued_media, row.base))).flat_map(|(marks, base)| {
            marks.iter().filter_map(move |mark| {
                let MarkKind::Media(media) = mark.kind else { return None };
                Some(Attached { media, span: mark.span.shifted(base), block: mark.owner.shifted(base) })
            })
        })
    }

    /// The size of its messages, without whitespace.
    pub fn bytes(&self) -> u64 {
        self.entries.iter().map(|entry| u64::from(entry.message.bytes)).sum()
    }

    pub fn limits(&self) -> Limits {
        let mut limits = Limits::of(self.head.map(|head| head.platform).unwrap_or_default(), self.model());
        for error in self.resumed_from().into_iter().flat_map(Transcript::recorded_errors).rev() {
            limits.heed(&error.words);
        }
        limits
    }
}
