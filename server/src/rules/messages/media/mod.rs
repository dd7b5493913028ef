//! Images and documents.

pub mod data;
pub mod limits;

use std::sync::Arc;

use crate::base::Severity;
use crate::base::display::count;
use crate::conversation::Conversation;
use crate::conversation::media::Attached;
use crate::conversation::transcript::RecordedError;
use crate::model::LineFacts;
use crate::rules::Finding;
use crate::rules::case::Effect::{Sent, Sheds};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};

pub const CASE: Case =
    Case::messages(OnResume::changed_in_2_1(Sent, Sheds("it", LineFacts::MEDIA_REMOVED)), MayAccept);

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    let mut media: Vec<_> = conversation.media().collect();
    if media.is_empty() {
        return;
    }
    limits::check(conversation, &media, found);
    // Whatever else is wrong with it, a conversation can go on without it.
    media.sort_unstable_by_key(|attached| attached.block.start);
    let has_no_cure = |finding: &&mut Finding| {
        finding.fixes.is_empty()
            && [data::RULES, limits::RULES].iter().any(|rules| rules.contains(&finding.rule))
    };
    for finding in found.iter_mut().filter(has_no_cure) {
        let earlier = &media[..media.partition_point(|attached| attached.block.start <= finding.span.start)];
        if let Some(&attached) = earlier.last().filter(|attached| attached.block.contains(finding.span)) {
            finding.fixes.push(Arc::new(notes_for(conversation, finding, &[attached])));
        }
    }
}

/// Leaves out what a finding is about. Only a transcript, which is backed up, loses media to a bulk fix.
pub fn notes_for(conversation: &Conversation, finding: &Finding, media: &[Attached]) -> Fix {
    let is_proven = conversation.resumed_from().is_some_and(|transcript| {
        let is_named = |error: &RecordedError| finding.rule.longest_phrase_in(&error.words).is_some();
        finding.severity == Severity::Error || transcript.recorded_errors().iter().any(is_named)
    });
    notes(media).at_least(if is_proven { Applicability::Unsafe } else { Applicability::Choice })
}

pub fn notes(media: &[Attached]) -> Fix {
    let title = match media {
        [only] => format!("Put a note in the place of the {}", only.media.noun()),
        _ if media.iter().all(|attached| attached.media.is_image) => {
            format!("Put notes in the place of {}", count(media.len(), "image"))
        }
        _ => format!("Put notes in the place of {}", count(media.len(), "attachment")),
    };
    let note = |attached: &Attached| {
        let words =
            format!("[The {} that was here was removed, because the API refused it.]", attached.media.noun());
        Op::Replace(attached.block, vec![Piece::text_block(Piece::string(&words))])
    };
    Fix::unsafe_edit(title, media.iter().map(note)).dropping(media.iter().map(|attached| attached.block))
}
