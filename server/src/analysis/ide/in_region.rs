//! Answers about a request inside a recording: asked of the decoded body, and mapped back to the file.

use std::borrow::Cow;

use super::hover::{self, Hover};
use super::links::{self, Links};
use crate::base::text::{Span, Text};
use crate::document::Document;
use crate::model::region::Region;
use crate::syntax::edit::Splice;
use crate::syntax::source_map::{SourceMap, Unspellable};

/// A cursor in a region.
pub struct InRegion<'a> {
    region: &'a Region,
    start: u32,
    spelled: Cow<'a, str>,
    document: Document,
    /// In the decoded text.
    offset: u32,
}

impl<'a> InRegion<'a> {
    /// `None` outside every region, and in one that is none of ours or does not spell its text.
    pub fn at(host: &'a Document, text: Text<'a>, offset: u32) -> Option<InRegion<'a>> {
        let (span, region) = host.region_at(offset)?;
        let spelled = text.slice(span);
        let offset = region.source_map(&spelled).to_decoded(offset - span.start)?;
        let document = Document::of_region(region, host.options());
        document.format()?;
        Some(InRegion { region, start: span.start, spelled, document, offset })
    }

    pub fn hover(&self, line_of: &dyn Fn(u32) -> u32) -> Option<Hover> {
        let line_of = |offset| line_of(self.in_file(Span::empty(offset)).start);
        let hover = hover::hover(&self.document, self.text(), self.offset, line_of)?;
        Some(Hover { span: self.in_file(hover.span), ..hover })
    }

    pub fn links(&self) -> Option<Links> {
        let links = Links::at(&self.document, self.text(), self.offset)?;
        let to_host = self.map().to_host(links.all().into_iter().chain([links.origin, links.name]));
        let in_file = |span| to_host(span).shifted(self.start);
        Some(Links {
            origin: in_file(links.origin),
            name: in_file(links.name),
            declaration: links.declaration.map(in_file),
            uses: links.uses.iter().copied().map(in_file).collect(),
            is_id: links.is_id,
        })
    }

    pub fn rename(&self, new_id: &str) -> Result<Vec<Splice>, String> {
        let respell = |splice: &Splice| {
            let splice = self.map().respell(splice).map_err(|why| match why {
                Unspellable::Place => {
                    "This id is also written as an alias, or over several lines. Rename it by hand."
                }
                Unspellable::Text => {
                    "Without quotes, YAML would not read this id as a string. Start it with a letter."
                }
            })?;
            Ok(Splice { span: splice.span.shifted(self.start), ..splice })
        };
        links::rename(&self.document, self.text(), self.offset, new_id)?.iter().map(respell).collect()
    }

    fn text(&self) -> Text<'_> {
        Text::Str(self.region.text())
    }

    fn map(&self) -> SourceMap<'_> {
        self.region.source_map(&self.spelled)
    }

    fn in_file(&self, span: Span) -> Span {
        self.map().span_in_host(span).shifted(self.start)
    }
}
