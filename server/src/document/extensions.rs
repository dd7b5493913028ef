//! Comments and trailing commas, which turnlint reads and JSON does not have.

use super::{Body, Document, Parsed, Place};
use crate::base::text::{Span, Text};
use crate::syntax::json::Tree;

/// Spans count from the start of their unit.
#[derive(Default)]
pub struct Extensions {
    pub comments: Vec<Span>,
    pub trailing_commas: Vec<Span>,
}

impl Document {
    /// At least the units that have any, found without parsing.
    pub fn places_with_extensions(&self, text: Text) -> impl Iterator<Item = Place> {
        let outer = self.outer().filter(|outer| outer.error.is_none());
        let last = self.units.count() - 1;
        // No item is read with what comes before the first, and the last may have become so since it was read.
        let at_edge = move |index: usize| {
            let (unit, value) = (self.units.span_of(index), self.units.unit(index).value);
            outer.is_some()
                && text.slice(Span::new(unit.start + value.end, unit.end)).contains(if index == 0 {
                    '/'
                } else {
                    ','
                })
        };
        let units = self.units.iter().enumerate();
        let flagged = units.filter(move |&(index, (_, unit))| {
            unit.has_extensions || (index == 0 || index == last) && at_edge(index)
        });
        let flagged = flagged
            .filter(|(_, (_, unit))| !matches!(unit.body, Body::Broken(_)))
            .map(|(index, _)| Place::Unit(index));
        flagged.chain(outer.filter(|outer| outer.has_extensions).map(|_| Place::Outer))
    }

    /// Those of a unit, and for an item of a list also those between it and the next.
    pub fn extensions(&self, unit: &Parsed) -> Extensions {
        let tree = &unit.tree;
        let mut found =
            Extensions { comments: tree.comments.clone(), trailing_commas: tree.trailing_commas.clone() };
        if let (Some(_), Place::Unit(index @ 1..)) = (self.outer(), unit.place)
            && let Some(item) = tree.whole_root()
        {
            const ITEM: &str = "[0";
            let end = item.span().end;
            let next = if index + 1 == self.units.count() { "]" } else { "0]" };
            let gap = Tree::parse([ITEM, &tree.text()[end as usize..], next].concat());
            let place = |span: &Span| {
                Span::new(span.start + end - ITEM.len() as u32, span.end + end - ITEM.len() as u32)
            };
            found.comments.retain(|comment| comment.start < end);
            found.comments.extend(gap.comments.iter().map(place));
            found.trailing_commas.extend(gap.trailing_commas.iter().map(place));
        }
        found
    }
}
