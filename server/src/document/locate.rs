//! Finding the JSON at an offset, by reparsing the one unit that holds it.

use super::list::OuterText;
use super::{Body, Document, Layout, Unit, lines};
use crate::base::text::{Span, Text, UnitOffsets};
use crate::model::options::Syntax;
use crate::syntax::json::{Node, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The text around a list.
    Outer,
    Unit(usize),
}

pub struct Parsed<'a> {
    pub place: Place,
    pub offsets: UnitOffsets,
    pub tree: Tree<'a>,
}

impl Parsed<'_> {
    /// The innermost key or value at a document offset.
    pub fn node_at(&self, offset: u32) -> Option<Node<'_>> {
        self.tree.node_at(self.offsets.to_unit(offset))
    }
}

/// A value among its siblings, in document offsets.
pub struct Surroundings {
    pub value: Span,
    /// The value with its key.
    pub span: Span,
    /// Where the sibling before it ends.
    pub previous: Option<u32>,
    /// Where the sibling after it starts.
    pub next: Option<u32>,
    /// `None` for a whole record.
    pub container: Option<Span>,
    /// For a whole record, the end of its line, line break included.
    pub line_end: u32,
}

impl Document {
    pub fn place_at(&self, offset: u32) -> Place {
        match self.layout {
            Layout::List(_) if !self.units.extent().range().contains(&(offset as usize)) => Place::Outer,
            _ => Place::Unit(self.units.index_at(offset)),
        }
    }

    /// The unbroken stretch of the unit at `offset`. The text around a list has two.
    pub fn extent_at(&self, offset: u32, text: Text) -> Span {
        let list = self.units.extent();
        match self.place_at(offset) {
            Place::Unit(index) => self.units.span_of(index),
            Place::Outer if offset < list.start => Span::new(0, list.start),
            Place::Outer => Span::new(list.end, text.span().end),
        }
    }

    pub fn is_broken_at(&self, place: Place) -> bool {
        match place {
            Place::Outer => self.outer().is_some_and(|outer| outer.error.is_some()),
            Place::Unit(index) => matches!(self.units.unit(index).body, Body::Broken(_)),
        }
    }

    /// Whether the unit is an item of `messages`, whatever it looks like.
    pub fn holds_message(&self, place: Place) -> bool {
        place != Place::Outer && self.outer().is_some_and(OuterText::holds_messages)
    }

    /// Whether the whole document is one unit that needs no context, as an MCP config or a cassette is.
    pub fn is_config(&self) -> bool {
        matches!(self.layout, Layout::Whole)
            && matches!(
                self.units.unit(0).body,
                Body::Config | Body::Task | Body::ToolList | Body::RepeatLog | Body::Host(_)
            )
    }

    /// The units that have any text in `span`, each with the offset that its spans count from.
    pub fn units_in(&self, span: Span) -> impl Iterator<Item = (u32, &Unit)> {
        let units = self.units.index_at(span.start)..=self.units.index_at(span.end);
        units.map(|index| (self.units.span_of(index).start, self.units.unit(index)))
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        (0..self.units.count()).map(Place::Unit).chain(self.outer().map(|_| Place::Outer))
    }

    /// The units that start in a span of whole units.
    pub fn places_within(&self, span: Span) -> impl Iterator<Item = Place> {
        let units = self.units.index_at(span.start)..=self.units.index_at(span.end);
        units.filter(move |&index| self.units.span_of(index).start < span.end).map(Place::Unit)
    }

    /// The whole units that an edit of `span` can change: the one before takes over what is left between items.
    /// `None` if the span is not among the units, but in the text around a list.
    pub fn units_around(&self, span: Span) -> Option<Span> {
        let units = self.units.index_at(span.start).saturating_sub(1)..self.units.index_at(span.end) + 1;
        self.units.extent().contains(span).then(|| self.units.span(units))
    }

    pub fn crosses_list(&self, span: Span) -> bool {
        let list = self.units.extent();
        span.start < list.end && list.start < span.end
    }

    /// The part of a broken unit that no reader takes for a value.
    pub fn unread(&self, unit: &Parsed) -> Option<Span> {
        let Place::Unit(index) = unit.place else { return None };
        let Body::Broken(_) = self.units.unit(index).body else { return None };
        let read = unit.tree.whole_root().map_or(0, |root| root.span().end);
        let whole = self.units.span_of(index);
        Some(Span::new(whole.start + read, whole.end))
    }

    pub fn parse<'a>(&self, place: Place, text: Text<'a>) -> Parsed<'a> {
        let (offsets, tree) = match place {
            Place::Outer => {
                (UnitOffsets::around(self.units.extent()), Tree::parse(OuterText::text(&self.units, text)))
            }
            Place::Unit(index) => {
                let span = self.units.span_of(index);
                let json = match self.options.syntax {
                    Syntax::Events => lines::event_data(&text.slice(span)).into(),
                    _ => text.slice(span),
                };
                (UnitOffsets::at(span.start), Tree::parse(json))
            }
        };
        Parsed { place, offsets, tree }
    }

    /// The text with the items that are far from `offset` left out, or its line alone, and where `offset` is in that.
    pub fn text_around(&self, offset: u32, text: Text) -> (String, usize) {
        const NEAR: u32 = 64 << 10;
        if self.outer().is_none() {
            let line = self.units.span_of(self.units.index_at(offset));
            return (text.slice(line).into_owned(), (offset - line.start) as usize);
        }
        let list = self.units.extent();
        let centre = if list.touches(offset) { offset } else { list.end };
        let first = self
            .units
            .index_at(centre.saturating_sub(NEAR).max(list.start))
            .min(self.units.index_at(centre).saturating_sub(1));
        let last = self
            .units
            .index_at(centre.saturating_add(NEAR).min(list.end))
            .max(self.units.index_at(centre) + 1);
        let near = self.units.span(first..self.units.count().min(last + 1));
        let parts = [Span::new(0, list.start), near, Span::new(list.end, text.span().end)];
        let left_out = if offset < list.start { 0 } else { near.start - list.start };
        (parts.map(|part| text.slice(part)).concat(), (offset - left_out) as usize)
    }

    /// The JSON Pointer of a unit. A line of JSONL is a root of its own.
    pub fn pointer_to(&self, place: Place) -> String {
        match (self.outer(), place) {
            (Some(outer), Place::Unit(index @ 1..)) => {
                format!("{}/{}", outer.key.map(|key| format!("/{key}")).unwrap_or_default(), index - 1)
            }
            _ => String::new(),
        }
    }

    /// `None` beside a broken unit, whose commas cannot be trusted.
    pub fn surroundings(&self, unit: &Parsed, offset: u32) -> Option<Surroundings> {
        let node = unit.node_at(offset)?.value();
        let place = |span| unit.offsets.to_document(span);
        let mut item = Surroundings {
            value: place(node.span()),
            span: place(node.member_span()),
            previous: node.previous_sibling().map(|previous| place(previous.span()).end),
            next: node.next_sibling().map(|next| place(next.member_span()).start),
            container: node.parent().map(|parent| place(parent.span())),
            line_end: place(node.span()).end,
        };
        let (None, Place::Unit(index)) = (item.container, unit.place) else {
            return Some(item);
        };
        item.line_end = self.units.span_of(index).end;
        if self.outer().is_some() {
            let list = self.units.extent();
            item.container = Some(Span::new(list.start - 1, list.end + 1));
            item.next = (index + 1 < self.units.count()).then_some(item.line_end);
            if index > 1 {
                let previous = self.units.unit(index - 1).value;
                item.previous = Some(self.units.span_of(index - 1).start + previous.end);
                if previous.is_empty() {
                    return None;
                }
            }
        }
        Some(item)
    }
}
