//! Where the text of an analysis lives.

use std::borrow::Cow;

use ropey::Rope;

use crate::base::text::{self, Span, Text};
use crate::syntax::edit::{self, Splice};

pub enum Storage<'t> {
    Str(Cow<'t, str>),
    Rope(Rope),
}

impl<'t> Storage<'t> {
    /// It copies no text.
    pub fn sharing(text: Text<'t>) -> Storage<'t> {
        match text {
            Text::Str(text) => Storage::Str(Cow::Borrowed(text)),
            Text::Rope(rope) => Storage::Rope(rope.clone()),
        }
    }

    pub fn text(&self) -> Text<'_> {
        match self {
            Storage::Str(text) => Text::Str(text),
            Storage::Rope(rope) => Text::Rope(rope),
        }
    }

    pub fn replace(&mut self, old: Span, new: &str) {
        match self {
            Storage::Str(text) => text.to_mut().replace_range(old.range(), new),
            Storage::Rope(rope) => text::replace(rope, old, new),
        }
    }

    /// A copy with splices, which are in order, applied.
    pub fn spliced(&self, splices: &[Splice]) -> Storage<'static> {
        match self {
            Storage::Str(text) => Storage::Str(Cow::Owned(edit::apply(text, splices))),
            Storage::Rope(rope) => {
                let mut copy = Storage::Rope(rope.clone());
                splices.iter().rev().for_each(|splice| copy.replace(splice.span, &splice.text));
                copy
            }
        }
    }
}
