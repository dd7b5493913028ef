//! A text with its reading and its findings: the original, or a copy that fixes have changed.

use std::borrow::Cow;
use std::cell::OnceCell;

use ropey::Rope;

use crate::analysis::lint;
use crate::base::text::{Span, Text};
use crate::conversation::transcript::History;
use crate::document::{Document, Format};
use crate::rules::Finding;
use crate::syntax::edit::{self, Splice};

pub struct Draft<'a> {
    text: Held<'a>,
    pub document: Cow<'a, Document>,
    /// With every rule on, since a rule that the user turned off still shows what a fix has broken.
    pub findings: Vec<Finding>,
    history: OnceCell<History>,
    change: Change,
}

enum Held<'a> {
    Str(Cow<'a, str>),
    Rope(Rope),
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
    pub fn new(document: &'a Document, text: Text<'a>) -> Option<Draft<'a>> {
        let held = match text {
            Text::Str(text) => Held::Str(Cow::Borrowed(text)),
            Text::Rope(rope) => Held::Rope(rope.clone()),
        };
        let findings = lint::with_every_rule(document, text)?;
        Some(Draft {
            text: held,
            document: Cow::Borrowed(document),
            findings,
            history: OnceCell::new(),
            change: Change::None,
        })
    }

    pub fn text(&self) -> Text<'_> {
        self.text.as_text()
    }

    /// `None` unless it is a transcript.
    pub fn history(&self) -> Option<&History> {
        if self.document.format() != Some(Format::Transcript) {
            return None;
        }
        Some(self.history.get_or_init(|| History::of(&self.document, self.text())))
    }

    /// A copy with splices, which are in order, applied. `None` if that is no longer ours.
    pub fn spliced(&self, splices: &[Splice]) -> Option<Draft<'a>> {
        let text = self.text.spliced(splices);
        let edits = splices.iter().rev().map(|splice| (splice.span, splice.text.len() as u32));
        let document = self.document.edited_copy(edits, text.as_text());
        let findings = lint::with_every_rule(&document, text.as_text())?;
        let change = self.change.followed_by(splices, self.text().span().end);
        Some(Draft { text, document: Cow::Owned(document), findings, history: OnceCell::new(), change })
    }

    pub fn is_changed(&self) -> bool {
        !matches!(self.change, Change::None)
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

impl Held<'_> {
    fn as_text(&self) -> Text<'_> {
        match self {
            Held::Str(text) => Text::Str(text),
            Held::Rope(rope) => Text::Rope(rope),
        }
    }

    fn spliced(&self, splices: &[Splice]) -> Held<'static> {
        match self {
            Held::Str(text) => Held::Str(Cow::Owned(edit::apply(text, splices))),
            Held::Rope(rope) => {
                let mut rope = rope.clone();
                splices.iter().rev().for_each(|splice| edit::replace(&mut rope, splice.span, &splice.text));
                Held::Rope(rope)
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
