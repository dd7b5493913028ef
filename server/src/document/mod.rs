//! A document as units that are read one by one, so that an edit costs only the units it touches.

mod broken;
mod comments;
mod editor;
mod extensions;
mod format;
mod host;
mod lines;
mod list;
mod locate;
mod per_unit;
mod render;
mod style;
mod unit;
mod units;

use std::sync::Arc;

pub use broken::Broken;
pub use editor::Editor;
pub use format::Format;
use list::OuterText;
pub use locate::{Parsed, Place, Surroundings};
pub use per_unit::{PerUnit, Subject};
pub use unit::{Body, Request, Unit};
use units::{Read, Units};

use crate::base::text::{Span, Text, UnitOffsets};
use crate::model::Head;
use crate::model::options::{Options, Syntax};
use crate::syntax::json::{Problem, SyntaxError, Tree};

/// Past this many scattered edits, reading the document afresh is quicker than mending its units.
const MOST_RUNS: usize = 64;

#[derive(Clone, Debug)]
pub struct Document {
    options: Arc<Options>,
    layout: Layout,
    units: Units,
    format: Option<Format>,
    is_edited: bool,
    /// Regions with edits that have left their units as they were.
    edited_regions: Vec<host::RegionId>,
}

#[derive(Clone, Debug)]
enum Layout {
    /// One unit, read again after every edit.
    Whole,
    Lines,
    List(Box<OuterText>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mending {
    Done,
    /// The units are up to date, but the text may now be valid in another layout.
    Doubtful,
    Impossible,
}

impl Document {
    pub fn read(text: &str, options: Arc<Options>) -> Document {
        Document::read_into(text, options, &mut PerUnit::nothing())
    }

    /// Fills `cache` as well. From then on, the same cache goes to each `refresh`.
    pub fn read_into<T: Send>(text: &str, options: Arc<Options>, cache: &mut PerUnit<T>) -> Document {
        let (layout, units) = if options.syntax == Syntax::Yaml {
            let read = vec![Read::uninspected(0, host::read_yaml(text, &options))];
            (Layout::Whole, Units::new(read, text.len() as u32, cache))
        } else if options.dialect.is_some() {
            Document::read_whole(text, &options, cache)
        } else if lines::is_lines(text, options.syntax) {
            (Layout::Lines, lines::read(text, &options, cache))
        } else if let Some((outer, units)) = list::read(text, &options, cache) {
            (Layout::List(Box::new(outer)), units)
        } else {
            Document::read_whole(text, &options, cache)
        };
        let mut document =
            Document { options, layout, units, format: None, is_edited: false, edited_regions: Vec::new() };
        document.format = Format::of(&document).or_else(|| document.runs_on(text).then_some(Format::Records));
        document
    }

    /// Whether the text is values of ours that follow one another, but not one a line.
    fn runs_on(&self, text: &str) -> bool {
        if !self.syntax_errors().any(|(_, error)| error.problem == Problem::Trailing) {
            return false;
        }
        let units = lines::read_values(text, &self.options);
        let as_lines = Document {
            options: Arc::clone(&self.options),
            layout: Layout::Lines,
            units,
            format: None,
            is_edited: false,
            edited_regions: Vec::new(),
        };
        Format::of(&as_lines).is_some()
    }

    fn read_whole<T>(text: &str, options: &Options, cache: &mut PerUnit<T>) -> (Layout, Units) {
        let (unit, inspection) = Unit::read(&Tree::parse(text), unit::Expected::File, options, cache.inspect);
        (Layout::Whole, Units::new(vec![Read { start: 0, unit, inspection }], text.len() as u32, cache))
    }

    /// Records that `old` became `new_len` bytes. Call `refresh` before reading anything.
    pub fn edit(&mut self, old: Span, new_len: u32) {
        if self.is_edited || !self.edit_region(old, new_len) {
            self.give_up_on_regions();
            self.edit_units(old, new_len);
        }
    }

    fn edit_units(&mut self, old: Span, new_len: u32) {
        self.is_edited = true;
        match &mut self.layout {
            Layout::Whole => {}
            Layout::Lines => lines::mark_edited(&mut self.units, old, new_len),
            Layout::List(outer) => {
                if !outer.mark_edited(&mut self.units, old, new_len) {
                    self.layout = Layout::Whole;
                }
            }
        }
    }

    /// Reads what was edited. Until the text parses again, the document keeps its format and its units.
    pub fn refresh<T: Send>(&mut self, text: Text, cache: &mut PerUnit<T>) {
        self.refresh_regions(text);
        if !std::mem::take(&mut self.is_edited) {
            return;
        }
        let earlier_format = self.format;
        let outcome = self.mend_units(text, cache);
        self.format = Format::of(self);
        if outcome != Mending::Done {
            let mut fresh_cache = cache.emptied();
            let fresh = Document::read_into(&text.whole(), Arc::clone(&self.options), &mut fresh_cache);
            if outcome == Mending::Impossible || !fresh.is_broken() || !self.is_broken() {
                (*self, *cache) = (fresh, fresh_cache);
            }
        }
        if self.is_broken() {
            self.format =
                if self.is_lines() { self.format.or(earlier_format) } else { earlier_format.or(self.format) };
        }
    }

    /// This document after edits, given from the last to the first, which made it `text`. It keeps its format,
    /// since an edit can remove the last sign that a history is ours.
    pub fn edited_copy<T: Clone + Send>(
        &self,
        edits: impl ExactSizeIterator<Item = (Span, u32)>,
        text: Text,
        cache: &PerUnit<T>,
    ) -> (Document, PerUnit<T>) {
        let (mut copy, mut copied_cache);
        if edits.len() > MOST_RUNS || matches!(self.layout, Layout::Whole) {
            copied_cache = cache.emptied();
            copy = Document::read_into(&text.whole(), Arc::clone(&self.options), &mut copied_cache);
        } else {
            (copy, copied_cache) = (self.clone(), cache.clone());
            edits.for_each(|(old, new_len)| copy.edit(old, new_len));
            copy.refresh(text, &mut copied_cache);
        }
        if copy.is_laid_out_like(self) {
            copy.format = self.format;
        }
        (copy, copied_cache)
    }

    pub fn is_laid_out_like(&self, other: &Document) -> bool {
        let key = |document: &Document| document.outer().map(|outer| outer.key);
        self.is_lines() == other.is_lines() && key(self) == key(other)
    }

    fn mend_units<T: Send>(&mut self, text: Text, cache: &mut PerUnit<T>) -> Mending {
        let runs = self.units.edited_runs();
        let is_done = match &mut self.layout {
            Layout::Lines if runs.len() <= MOST_RUNS => {
                lines::refresh(&mut self.units, runs, text, &self.options, cache);
                self.options.syntax == Syntax::Events || self.opens_with_two_records()
            }
            Layout::List(outer) if runs.len() <= MOST_RUNS => {
                outer.refresh(&mut self.units, runs, text, &self.options, cache);
                outer.is_valid(&self.units) || outer.is_surely_broken(&self.units, text)
            }
            _ => return Mending::Impossible,
        };
        if is_done { Mending::Done } else { Mending::Doubtful }
    }

    fn opens_with_two_records(&self) -> bool {
        let records = self.units.iter().filter(|(_, unit)| !unit.is_blank()).take(2);
        records.filter(|(_, unit)| !matches!(unit.body, Body::Broken(_))).count() == 2
    }

    pub fn options(&self) -> &Arc<Options> {
        &self.options
    }

    /// `None` for a file that is none of ours.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    pub fn is_lines(&self) -> bool {
        matches!(self.layout, Layout::Lines)
    }

    pub fn is_broken(&self) -> bool {
        self.syntax_errors().next().is_some()
    }

    fn outer(&self) -> Option<&OuterText> {
        match &self.layout {
            Layout::List(outer) => Some(outer),
            _ => None,
        }
    }

    /// The text around the list, if the document has one, and where that text is unless it is broken.
    pub fn head(&self) -> Option<(&Head, Option<UnitOffsets>)> {
        self.outer().map(|outer| {
            (&outer.head, outer.error.is_none().then(|| UnitOffsets::around(self.units.extent())))
        })
    }

    /// Each unit with the offset that its spans count from.
    pub fn units(&self) -> impl DoubleEndedIterator<Item = (u32, &Unit)> + ExactSizeIterator + Clone {
        self.units.iter()
    }

    pub fn unit(&self, index: usize) -> &Unit {
        self.units.unit(index)
    }

    pub fn span_of_unit(&self, index: usize) -> Span {
        self.units.span_of(index)
    }

    /// Each syntax error, with its place in the document.
    pub fn syntax_errors(&self) -> impl Iterator<Item = (Span, &SyntaxError)> {
        let in_outer = self.outer().and_then(|outer| outer.error.as_ref());
        let in_outer =
            in_outer.map(|error| (UnitOffsets::around(self.units.extent()).to_document(error.span), error));
        in_outer.into_iter().chain(self.units.broken().filter_map(
            |index| match &self.units.unit(index).body {
                Body::Broken(broken) => {
                    Some((broken.error.span.shifted(self.units.span_of(index).start), &broken.error))
                }
                _ => None,
            },
        ))
    }
}
