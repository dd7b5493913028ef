//! The units that splices touch, before and after, and what a fix must not change about them.

use super::content::Content;
use super::refusal::Refusal;
use crate::base::text::{Span, Text};
use crate::document::{Document, Parsed, Place};
use crate::syntax::edit::{self, Splice};
use crate::syntax::json::{self, Node};

/// One side of a change.
pub type Side<'a> = (&'a Document, Text<'a>);

/// What a strict reader of JSON would object to.
#[derive(Default)]
struct Liberties {
    comments: usize,
    trailing_commas: usize,
    repeated_keys: usize,
}

/// Whether the new text is as strict as the old, and has all its content but for what is in `dropped`.
pub fn compare(before: Side, after: Side, splices: &[Splice], dropped: &[Span]) -> Result<(), Refusal> {
    let (old_places, new_places) = places(before.0, after.0, splices);
    let (old_units, new_units) = (parse(before, &old_places), parse(after, &new_places));
    let unread: Vec<_> = old_units.iter().filter_map(|unit| before.0.unread(unit)).collect();
    // A line that is made readable may hold anything.
    if unread.is_empty() {
        let (old, new) = (Liberties::of(before.0, &old_units), Liberties::of(after.0, &new_units));
        if new.repeated_keys > old.repeated_keys {
            return Err(Refusal::RepeatsKey);
        }
        if new.comments > old.comments || new.trailing_commas > old.trailing_commas {
            return Err(Refusal::BreaksSyntax);
        }
    }
    let keeps_unread = |splice: &Splice| {
        let next = unread.get(unread.partition_point(|span| span.end <= splice.span.start));
        next.is_none_or(|span| span.start >= splice.span.end) || keeps_as_it_is(splice, before.1)
    };
    let whole = old_units.iter().filter(|unit| unit.tree.has_whole_root());
    let (old, new) = (Content::at_stake(before.0, whole, dropped), Content::all(after.0, new_units.iter()));
    if old.survives_in(new) && splices.iter().all(keeps_unread) { Ok(()) } else { Err(Refusal::LosesContent) }
}

/// Nobody knows what broken text holds, so it may only lose padding, or be put in quotes.
fn keeps_as_it_is(splice: &Splice, text: Text) -> bool {
    let removed = text.slice(splice.span);
    let removed = removed.trim_matches(|character: char| character == '\0' || character.is_whitespace());
    let quoted = json::literal(removed);
    splice.text.contains(&quoted[1..quoted.len() - 1])
}

fn parse<'a>((document, text): Side<'a>, places: &[Place]) -> Vec<Parsed<'a>> {
    places.iter().map(|&place| document.parse(place, text)).collect()
}

/// The units of the old text that the splices touch, and those of the new one that stand in their place.
fn places(before: &Document, after: &Document, splices: &[Splice]) -> (Vec<Place>, Vec<Place>) {
    let everything = || (before.places().collect(), after.places().collect());
    if !before.is_laid_out_like(after) {
        return everything();
    }
    let (mut old, mut new) = (Vec::new(), Vec::new());
    let mut stretches: Vec<(Span, Span)> = Vec::new();
    let (mut growth, mut touches_outer) = (0_u32, false);
    for splice in splices {
        let start_growth = growth;
        growth = growth.wrapping_add(edit::growth(std::slice::from_ref(splice)));
        let Some(stretch) = before.units_around(splice.span) else {
            if before.crosses_list(splice.span) {
                return everything();
            }
            touches_outer = true;
            continue;
        };
        let new_end = stretch.end.wrapping_add(growth);
        match stretches.last_mut().filter(|(last, _)| last.end >= stretch.start) {
            Some((last, now)) => (last.end, now.end) = (stretch.end, new_end),
            None => stretches.push((stretch, Span::new(stretch.start.wrapping_add(start_growth), new_end))),
        }
    }
    for (then, now) in stretches {
        old.extend(before.places_within(then));
        new.extend(after.places_within(now));
    }
    if touches_outer {
        old.push(Place::Outer);
        new.push(Place::Outer);
    }
    (old, new)
}

impl Liberties {
    fn of(document: &Document, units: &[Parsed]) -> Liberties {
        let mut liberties = Liberties::default();
        for unit in units {
            let extensions = document.extensions(unit);
            liberties.comments += extensions.comments.len();
            liberties.trailing_commas += extensions.trailing_commas.len();
            let objects =
                unit.tree.root().into_iter().flat_map(Node::descendants).filter(|node| node.is_object());
            liberties.repeated_keys += objects.map(|object| object.overridden().len()).sum::<usize>();
        }
        liberties
    }
}
