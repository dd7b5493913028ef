//! Comments and trailing commas, which turnlint reads and JSON does not have.

use super::{Document, Parsed, Place};
use crate::json::Tree;
use crate::text::Span;

/// Spans count from the start of their unit.
#[derive(Default)]
pub struct Extensions {
    pub comments: Vec<Span>,
    pub trailing_commas: Vec<Span>,
}

impl Document {
    /// Those of a unit, and for an item of a list also those between it and the next.
    pub fn extensions(&self, unit: &Parsed) -> Extensions {
        let tree = &unit.tree;
        let mut found =
            Extensions { comments: tree.comments.clone(), trailing_commas: tree.trailing_commas.clone() };
        if let (Some(_), Place::Tile(index @ 1..)) = (self.shell(), unit.place)
            && let Some(item) = tree.root().filter(|_| tree.has_whole_root())
        {
            const ITEM: &str = "[0";
            let end = item.span().end;
            let next = if index + 1 == self.tiles.count() { "]" } else { "0]" };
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
