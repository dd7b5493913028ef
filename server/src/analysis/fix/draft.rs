//! A text with its reading and its findings: the original, or a copy that fixes have changed.

use std::borrow::Cow;
use std::cell::OnceCell;

use crate::analysis::lint;
use crate::analysis::reading::Reading;
use crate::analysis::storage::Storage;
use crate::base::text::{Span, Text};
use crate::conversation::transcript::History;
use crate::document::Format;
use crate::rules::Finding;
use crate::syntax::edit::{self, Splice};

pub struct Draft<'a> {
    pub text: Storage<'a>,
    pub reading: Cow<'a, Reading>,
    /// With every rule on, since a rule that the user turned off still shows what a fix has broken.
    pub findings: Vec<Finding>,
    history: OnceCell<History>,
    change: Change,
}

/// How a draft differs from the original.
enum Change {
    None,
    Spliced(Vec<Splice>),
    /// After several steps, only the stretch that holds them all is known.
    Within {
        old: Span,
        kept_at_end: u32,
    },
}

impl<'a> Draft<'a> {
    /// `None` if the document is none of ours.
    pub fn new(reading: &'a Reading, text: Text<'a>) -> Option<Draft<'a>> {
        let findings = lint::with_every_rule(reading, text)?;
        Some(Draft {
            text: Storage::sharing(text),
            reading: Cow::Borrowed(reading),
            findings,
            history: OnceCell::new(),
            change: Change::None,
        })
    }

    pub fn text(&self) -> Text<'_> {
        self.text.text()
    }

    /// `None` unless it is a transcript.
    pub fn history(&self) -> Option<&History> {
        if self.reading.document.format() != Some(Format::Transcript) {
            return None;
        }
        Some(self.history.get_or_init(|| History::of(&self.reading.document, self.text())))
    }

    /// A copy with splices, which are in order, applied. `None` if that is no longer ours.
    pub fn spliced(&self, splices: &[Splice]) -> Option<Draft<'a>> {
        let text = self.text.spliced(splices);
        let edits = splices.iter().rev().map(|splice| (splice.span, splice.text.len() as u32));
        let reading = self.reading.edited_copy(edits, text.text());
        let findings = lint::with_every_rule(&reading, text.text())?;
        let change = self.change.followed_by(splices, self.text().span().end);
        Some(Draft { text, reading: Cow::Owned(reading), findings, history: OnceCell::new(), change })
    }

    /// What turns the original into this.
    pub fn splices(&self) -> Vec<Splice> {
        match &self.change {
            Change::None => Vec::new(),
            Change::Spliced(splices) => splices.clone(),
            Change::Within { old, kept_at_end } => {
                let new = Span::new(old.start, self.text().span().end - kept_at_end);
                vec![Splice { span: *old, text: self.text().slice(new).into_owned() }]
            }
        }
    }
}

impl Change {
    /// `length` is that of the text that the splices apply to.
    fn followed_by(&self, splices: &[Splice], length: u32) -> Change {
        let extent = |splices: &[Splice]| {
            splices.iter().map(|splice| splice.span).reduce(Span::join).unwrap_or_default()
        };
        let (old, kept_at_end) = match self {
            Change::None => return Change::Spliced(splices.to_vec()),
            Change::Spliced(first) => {
                let original_length = length.wrapping_sub(edit::growth(first));
                (extent(first), original_length - extent(first).end)
            }
            Change::Within { old, kept_at_end } => (*old, *kept_at_end),
        };
        let still_kept = kept_at_end.min(length - extent(splices).end);
        let old = Span::new(old.start.min(extent(splices).start), old.end + kept_at_end - still_kept);
        Change::Within { old, kept_at_end: still_kept }
    }
}
