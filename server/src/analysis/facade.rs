//! A text, and all that has been read of it.

use std::sync::Arc;

use ropey::Rope;

use super::explain::{self, Explanation};
use super::fix::{self, Bulk, Fixer, Refused};
use super::ide::completion::{self, Completions};
use super::ide::hover::{self, Hover};
use super::ide::in_region::InRegion;
use super::ide::links::{self, Links};
use super::ide::outline::{self, Hint, OutlineItem};
use super::lint::{self, Outcome};
use super::printer::{self, Excerpt, Printer};
use super::reading::Reading;
use super::regions::RegionFindings;
use super::shape;
use super::storage::Storage;
use crate::base::text::{Span, Text, WORTH_THREADS};
use crate::conversation::transcript::Transcript;
use crate::document::{Document, Format};
use crate::model::options::Options;
use crate::rules::Finding;
use crate::syntax::edit::Splice;
use crate::syntax::fix::{Applicability, Fix};

/// After an `edit`, call `lint` before asking anything else.
pub struct Analysis<'t> {
    text: Storage<'t>,
    reading: Reading,
    regions: RegionFindings,
}

/// A file after every fix of some grade that passed vetting.
pub struct Fixed<'t> {
    pub analysis: Analysis<'t>,
    /// What turns the original into it. Empty if no fix passed.
    pub splices: Vec<Splice>,
    /// How many findings were mended.
    pub mended: usize,
    /// The fixes that did it, in order.
    pub applied: Vec<Arc<Fix>>,
    /// The findings that remain, without the fixes that were refused.
    pub findings: Vec<Finding>,
    pub refused: Vec<Refused>,
}

impl<'t> Analysis<'t> {
    pub fn new(text: &'t str, options: Arc<Options>) -> Analysis<'t> {
        Analysis::of(Storage::Str(text.into()), Reading::new(text, options))
    }

    /// Keeps a copy of the text, in a form that is cheap to edit.
    pub fn editable(text: &str, options: Arc<Options>) -> Analysis<'static> {
        let (copy, read) = (|| Rope::from_str(text), || Reading::new(text, options));
        let (rope, reading) =
            if text.len() > WORTH_THREADS as usize { rayon::join(copy, read) } else { (copy(), read()) };
        Analysis::of(Storage::Rope(rope), reading)
    }

    fn of(text: Storage<'t>, reading: Reading) -> Analysis<'t> {
        Analysis { text, reading, regions: RegionFindings::default() }
    }

    pub fn edit(&mut self, old: Span, new: &str) {
        self.text.replace(old, new);
        self.reading.document.edit(old, new.len() as u32);
    }

    pub fn lint(&mut self) -> Outcome {
        self.reading.refresh(self.text.text());
        let Some(found) = lint::with_every_rule(&self.reading, self.text()) else { return Outcome::NotOurs };
        self.joined_with_regions(lint::at_chosen_levels(found, self.options()))
    }

    fn joined_with_regions(&mut self, mut found: Vec<Finding>) -> Outcome {
        let document = &self.reading.document;
        let in_regions = match document.format() {
            Some(Format::Records | Format::Recording) => self.regions.lint(document, self.text.text()),
            _ => None,
        };
        match in_regions {
            Some(in_regions) => {
                found.extend(in_regions);
                found.sort_by_key(|finding| (finding.span.start, finding.rule.code));
            }
            None if document.format() == Some(Format::Recording) => {
                return Outcome::NotOurs;
            }
            None => {}
        }
        Outcome::of(found)
    }

    pub fn text(&self) -> Text<'_> {
        self.text.text()
    }

    pub fn options(&self) -> &Arc<Options> {
        self.reading.document.options()
    }

    pub fn is_broken(&self) -> bool {
        self.reading.document.is_broken()
    }

    /// Whether it has one record a line.
    pub fn is_lines(&self) -> bool {
        self.reading.document.is_lines()
    }

    pub fn is_transcript(&self) -> bool {
        self.reading.document.format() == Some(Format::Transcript)
    }

    pub(super) fn document(&self) -> &Document {
        &self.reading.document
    }

    pub(super) fn transcript(&self) -> Transcript<'_> {
        Transcript::read(&self.reading.document, self.text())
    }

    /// The document, if it is itself one of ours. Of a recording, only the regions are.
    fn ours(&self) -> Option<&Document> {
        let document = &self.reading.document;
        document.format().is_some_and(|format| format != Format::Recording).then_some(document)
    }

    fn in_region(&self, offset: u32) -> Option<InRegion<'_>> {
        InRegion::at(&self.reading.document, self.text(), offset)
    }
}

/// Fixing. No other method yields the text of a fix, and these vet it first.
impl Analysis<'_> {
    /// `None` if the file is none of ours.
    pub fn fixer(&self) -> Option<Fixer<'_>> {
        Fixer::new(&self.reading, self.text())
    }

    /// Applies each finding's first fix of at most the given grade that passes, until none is left.
    pub fn fix_all(&self, most: Applicability) -> Option<Fixed<'_>> {
        let Bulk { draft, mended, applied, findings, refused } =
            fix::fix_all(&self.reading, self.text(), most)?;
        let splices = draft.splices();
        let mut analysis = Analysis::of(draft.text, draft.reading.into_owned());
        let findings = analysis.joined_with_regions(findings).into_findings()?;
        Some(Fixed { analysis, splices, mended, applied, findings, refused })
    }
}

/// What an editor asks.
impl Analysis<'_> {
    /// `line_of` gives the line of an offset, counted from 1.
    pub fn hover(&self, offset: u32, line_of: &dyn Fn(u32) -> u32) -> Option<Hover> {
        match self.in_region(offset) {
            Some(region) => region.hover(line_of),
            None => hover::hover(self.ours()?, self.text(), offset, line_of),
        }
    }

    pub fn links(&self, offset: u32) -> Option<Links> {
        match self.in_region(offset) {
            Some(region) => region.links(),
            None => Links::at(self.ours()?, self.text(), offset),
        }
    }

    /// Gives the call at `offset` a new id. `None` if the file is none of ours.
    pub fn rename(&self, offset: u32, new_id: &str) -> Option<Result<Vec<Splice>, String>> {
        Some(match self.in_region(offset) {
            Some(region) => region.rename(new_id),
            None => links::rename(self.ours()?, self.text(), offset, new_id),
        })
    }

    pub fn complete(&self, offset: u32) -> Option<Completions> {
        completion::complete(&self.reading.document, self.text(), offset)
    }

    /// One list of messages for each conversation. In a transcript, the first is the one that resumes.
    pub fn outline(&self) -> Option<Vec<Vec<OutlineItem>>> {
        Some(outline::outline(self.ours()?, self.text()))
    }

    pub fn hints(&self, visible: Span) -> Option<Vec<Hint>> {
        Some(outline::hints(self.ours()?, self.text(), visible))
    }

    /// What an API error means, and which of the findings it is about.
    pub fn explain(&self, error: &str, findings: &[Finding]) -> Explanation {
        let document = &self.reading.document;
        explain::explain_in(
            error,
            document.format().map(|_| explain::File { document, text: self.text(), findings }),
        )
    }
}

/// The file's own text, as far as a report may show it.
impl Analysis<'_> {
    pub fn excerpts(&self, spans: &[Span]) -> Vec<Excerpt> {
        let text = self.text().whole();
        let mut printer = Printer::for_excerpts(
            &self.reading.document,
            &text,
            spans.iter().map(|span| span.start).collect(),
        );
        spans.iter().map(|&span| printer.excerpt(span)).collect()
    }

    /// The JSON Pointer of the value at the start of each span.
    pub fn pointers(&self, spans: &[Span]) -> Vec<String> {
        let text = self.text().whole();
        let mut printer = Printer::for_excerpts(&self.reading.document, &text, Vec::new());
        spans.iter().map(|span| printer.pointer(span.start)).collect()
    }

    pub fn diff_to(&self, new: &Analysis, file_name: &str) -> String {
        printer::unified_diff(
            file_name,
            (&self.reading.document, &self.text().whole()),
            (&new.reading.document, &new.text().whole()),
        )
    }

    /// The turns around the findings, or all of them, without a word of what was said.
    pub fn shape(&self, findings: &[Finding], everything: bool) -> String {
        shape::shape(&self.reading.document, &self.text().whole(), findings, everything)
    }
}
