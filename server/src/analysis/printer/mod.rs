//! The one way that a file's own text reaches the output.
//!
//! Only a token that the parser read can be shown, and only as far as `harmless` allows. Of all other
//! text, be it a comment or what follows a syntax error, the punctuation alone is left.

mod diff;
mod elisions;
mod excerpt;
mod harmless;
mod tokens;
mod yaml;

pub use diff::unified_diff;
pub use excerpt::Excerpt;
use harmless::Zone;
use rustc_hash::FxHashMap;

use crate::base::text::{Span, Text};
use crate::document::{Document, Format, Parsed, Place};
use crate::model::options::Syntax;
use crate::syntax::json::Node;

const ELLIPSIS: &str = "…";

pub struct Printer<'a> {
    document: &'a Document,
    text: &'a str,
    /// Whether what was said may be shown, apart from any credentials in it.
    shows_talk: bool,
    /// The offsets that excerpts will be about, in order. A recorded body is read only if it holds one.
    subjects: Vec<u32>,
    /// What is left out of each unit that has been asked for.
    elided: FxHashMap<Place, Vec<Span>>,
    last_unit: Option<Parsed<'a>>,
}

/// A stretch of the text that is all shown or all left out. One that is left out has no line break.
#[derive(Clone, Copy)]
struct Piece {
    span: Span,
    is_elided: bool,
}

impl<'a> Printer<'a> {
    pub fn for_excerpts(document: &'a Document, text: &'a str, mut subjects: Vec<u32>) -> Printer<'a> {
        subjects.sort_unstable();
        Printer { document, text, shows_talk: false, subjects, elided: FxHashMap::default(), last_unit: None }
    }

    fn for_diff(document: &'a Document, text: &'a str) -> Printer<'a> {
        let is_config = document.is_config() || document.options().dialect.is_some();
        Printer { shows_talk: !is_config, ..Printer::for_excerpts(document, text, Vec::new()) }
    }

    /// The piece that holds the byte at `offset`.
    fn piece_at(&mut self, offset: u32) -> Piece {
        let place = self.document.place_at(offset);
        if !self.elided.contains_key(&place) {
            let elided = self.elide(place);
            self.elided.insert(place, elided);
        }
        let elided = &self.elided[&place];
        let next = elided.partition_point(|span| span.end <= offset);
        if let Some(&span) = elided.get(next).filter(|span| span.start <= offset) {
            return Piece { span, is_elided: true };
        }
        let unit = self.document.extent_at(offset, Text::Str(self.text));
        let start = next.checked_sub(1).map_or(0, |previous| elided[previous].end).max(unit.start);
        let end = elided.get(next).map_or(unit.end, |span| span.start.min(unit.end));
        Piece { span: Span::new(start, end), is_elided: false }
    }

    fn elide(&self, place: Place) -> Vec<Span> {
        if self.document.options().syntax == Syntax::Yaml {
            return yaml::elide(self.text, &self.subjects);
        }
        let zone = self.zone_of(place);
        let unit = self.document.parse(place, Text::Str(self.text));
        let is_subject = |span| tokens::holds_any(unit.offsets.to_document(span), &self.subjects);
        let text = match place {
            Place::Unit(index) => &self.text[self.document.span_of_unit(index).range()],
            Place::Outer => unit.tree.text(),
        };
        let elided = tokens::elide(text, &unit.tree, zone, &is_subject);
        elided.into_iter().map(|span| unit.offsets.to_document(span)).collect()
    }

    fn zone_of(&self, place: Place) -> Zone {
        let is_talk = self.document.holds_message(place)
            || matches!(self.document.format(), Some(Format::Transcript | Format::Capture | Format::Stream));
        let mut zone = Zone::empty();
        zone.set(Zone::TALK, is_talk);
        zone.set(Zone::DIFF, self.shows_talk);
        zone.set(Zone::BROKEN, self.document.is_broken_at(place));
        zone
    }

    /// The JSON Pointer of the value at `offset`. It stops short of any key that a frame would leave out.
    pub fn pointer(&mut self, offset: u32) -> String {
        let place = self.document.place_at(offset);
        let mut zone = self.zone_of(place);
        self.last_unit.take_if(|unit| unit.place != place);
        let unit = self.last_unit.get_or_insert_with(|| self.document.parse(place, Text::Str(self.text)));
        let path: Vec<_> =
            unit.node_at(offset).into_iter().flat_map(|node| node.value().ancestors()).collect();
        let mut shown = None;
        for &node in path.iter().rev() {
            zone = zone.within(node);
            if node.key().is_some_and(|key| !harmless::is_harmless_key(key, zone)) {
                break;
            }
            shown = Some(node);
        }
        self.document.pointer_to(place) + &shown.map(Node::pointer).unwrap_or_default()
    }

    /// All that may be shown of a span.
    fn show(&mut self, span: Span) -> String {
        let (mut shown, mut at) = (String::new(), span.start);
        while at < span.end {
            let piece = self.piece_at(at);
            let end = piece.span.end.min(span.end);
            shown += if piece.is_elided { ELLIPSIS } else { &self.text[Span::new(at, end).range()] };
            at = end;
        }
        shown
    }
}
