//! JSON that is mostly one list: `messages`, the `requests` of a batch, or the root itself.
//!
//! Inside the list, the first unit holds leading whitespace, and each
//! further one an item, its comma and the whitespace after that.

use std::ops::Range;

use super::per_unit::{Inspect, PerUnit, Subject};
use super::unit::{Body, Expected, Unit};
use super::units::{Read, Units, read_all};
use crate::base::text::{Span, Text};
use crate::knowledge::blocks::Role;
use crate::model::options::Options;
use crate::model::{Head, Message, MessageFacts, VendorEvidence};
use crate::syntax::json::{Problem, SyntaxError, Tree, skim};

/// The root keys whose list is cut up, by precedence.
const KEYS: [&str; 2] = ["messages", "requests"];

#[derive(Clone, Debug)]
pub struct OuterText {
    /// `None` when the root is the list.
    pub key: Option<&'static str>,
    /// While it is broken, this is the last one that parsed, and its spans are out of date.
    pub head: Head,
    pub error: Option<SyntaxError>,
    pub has_extensions: bool,
    /// Whether the brackets around the units still read as the list.
    holds_list: bool,
    is_edited: bool,
}

/// The items of a list, as far as they can be told apart.
struct Items {
    values: Vec<Span>,
    /// Where skimming stopped: at the closing bracket, at the end of the text, or at something broken.
    end: usize,
    ends_with_comma: bool,
}

fn skim_items(bytes: &[u8], start: usize) -> Items {
    let mut items = Items { values: Vec::new(), end: start, ends_with_comma: true };
    items.end = skim::trivia_end(bytes, start).unwrap_or(start);
    while items.ends_with_comma
        && let Some(value_end) = skim::value_end(bytes, items.end)
        && let Some((next, has_comma)) = skim::next_item(bytes, value_end)
    {
        items.values.push(Span::from(items.end..value_end));
        (items.end, items.ends_with_comma) = (next, has_comma);
    }
    items
}

/// The list to cut up: its key, the offset just inside its bracket, and its items.
fn find_list(text: &str) -> Option<(Option<&'static str>, usize, Items)> {
    let (bytes, root) = (text.as_bytes(), skim::root_start(text)?);
    let list_at =
        |at: usize| Some(skim_items(bytes, at + 1)).filter(|items| bytes.get(items.end) == Some(&b']'));
    match bytes.get(root)? {
        b'[' => return Some((None, root + 1, list_at(root)?)),
        b'{' => {}
        _ => return None,
    }
    let mut lists = [None, None];
    let mut at = skim::trivia_end(bytes, root + 1)?;
    while let Some((key, value)) = skim::member(text, at) {
        let rank = KEYS.iter().position(|known| *known == key);
        let items = if rank.is_some() && bytes.get(value) == Some(&b'[') { list_at(value) } else { None };
        let end = items.as_ref().map(|items| items.end + 1).or_else(|| skim::value_end(bytes, value))?;
        if let Some(rank) = rank {
            lists[rank] = items.map(|items| (Some(KEYS[rank]), value + 1, items));
        }
        at = skim::next_item(bytes, end)?.0;
    }
    lists.into_iter().flatten().next()
}

/// `None` if there is no list to cut up, or the text is not valid JSON.
pub fn read<T: Send>(text: &str, options: &Options, cache: &mut PerUnit<T>) -> Option<(OuterText, Units)> {
    let (key, start, items) = find_list(text)?;
    let mut outer = OuterText {
        key,
        head: Head::default(),
        error: None,
        has_extensions: false,
        holds_list: true,
        is_edited: true,
    };
    let (mut read, inspect) = (vec![Read::uninspected(start as u32, Unit::BLANK)], cache.inspect);
    read.extend(read_all(&items.values, |span| outer.read_item(text, span, options, inspect)));
    let units = Units::new(read, items.end as u32, cache);
    outer.refresh_head(&units, Text::Str(text), options, cache);
    outer.is_valid(&units).then_some((outer, units))
}

impl OuterText {
    pub fn depth(&self) -> usize {
        1 + usize::from(self.key.is_some())
    }

    pub fn holds_messages(&self) -> bool {
        self.key == Some(KEYS[0])
    }

    pub fn text(units: &Units, text: Text) -> String {
        let hole = units.extent();
        text.slice(Span::new(0, hole.start)).into_owned() + &text.slice(Span::new(hole.end, text.span().end))
    }

    fn read_item<T>(
        &self,
        text: &str,
        item: Span,
        options: &Options,
        inspect: Inspect<T>,
    ) -> (Unit, Option<T>) {
        let expected = if self.holds_messages() { Expected::Message } else { Expected::Record };
        let tree = Tree::parse_nested(&text[item.range()], self.depth());
        let (mut unit, inspection) = Unit::read(&tree, expected, options, inspect);
        unit.has_extensions |=
            text[item.end as usize..].trim_start_matches([',', ' ', '\t', '\r', '\n']).starts_with('/');
        (unit, inspection)
    }

    /// Returns false if the edit runs across one of the list's brackets.
    pub fn mark_edited(&mut self, units: &mut Units, old: Span, new_len: u32) -> bool {
        let list = units.extent();
        if list.contains(old) {
            // Text typed between two items belongs to the earlier one, whose comma shields it.
            let first = units.index_at(old.start.saturating_sub(u32::from(old.is_empty())));
            let last = units.index_at(old.end.saturating_sub(1)).max(first);
            units.mark_edited(first..last + 1, old, new_len);
            return true;
        }
        self.is_edited = true;
        if old.end <= list.start {
            units.shift_from(0, old, new_len);
        }
        old.end <= list.start || old.start >= list.end
    }

    pub fn refresh<T: Send>(
        &mut self,
        units: &mut Units,
        runs: Vec<Range<usize>>,
        text: Text,
        options: &Options,
        cache: &mut PerUnit<T>,
    ) {
        for run in runs.into_iter().rev() {
            let read = self.read_run(units, run.clone(), text, options, cache.inspect);
            units.replace(run, read, cache);
        }
        if self.is_edited {
            self.refresh_head(units, text, options, cache);
        }
    }

    fn refresh_head<T>(&mut self, units: &Units, text: Text, options: &Options, cache: &mut PerUnit<T>) {
        let tree = Tree::parse(OuterText::text(units, text));
        let cut = units.extent().start;
        let list = tree.root().and_then(|root| {
            let keyed = KEYS.iter().find_map(|key| root.get(key).filter(|list| list.is_array()));
            keyed.or(root.is_array().then_some(root))
        });
        self.holds_list = list.is_some_and(|list| {
            list.key_name() == self.key
                && list.span().start + 1 == cut
                && tree.text().as_bytes().get(cut as usize) == Some(&b']')
        });
        self.error = tree.error.clone();
        self.has_extensions = tree.has_extensions();
        self.is_edited = false;
        if self.error.is_none()
            && let Some(root) = tree.root()
        {
            let head = if self.holds_messages() { Head::read(root, options, options.endpoint) } else { None };
            self.head = head.unwrap_or_default();
            cache.outer = (cache.inspect)(Subject::Outer(root, &self.head), options);
        }
    }

    /// Reads items until one does not parse. What remains becomes one broken unit.
    fn read_run<T: Send>(
        &self,
        units: &Units,
        run: Range<usize>,
        text: Text,
        options: &Options,
        inspect: Inspect<T>,
    ) -> Vec<Read<T>> {
        let span = units.span(run.clone());
        let source = text.slice(span);
        let Items { mut values, mut end, ends_with_comma } = skim_items(source.as_bytes(), 0);
        let may_end_here = end == source.len() && run.end == units.count();
        if !ends_with_comma && !may_end_here {
            end = values.pop().map_or(end, |value| value.start as usize);
        }
        let mut read = read_all(&values, |value| self.read_item(&source, value, options, inspect));
        if let Some(first_broken) = read.iter().position(|read| matches!(read.unit.body, Body::Broken(_))) {
            end = read[first_broken].start as usize;
            read.truncate(first_broken);
        }
        if end < source.len() {
            let mut earlier = run.clone().filter_map(|index| units.unit(index).message()).skip(read.len());
            let stand_in = match (earlier.next(), earlier.next()) {
                (Some(before), None) => Message::gap(before.role, before.facts, before.evidence),
                (None, _) => Message::gap(Role::Unknown, MessageFacts::empty(), VendorEvidence::empty()),
                _ => Message::gap(Role::Unknown, MessageFacts::SERVER, VendorEvidence::empty()),
            };
            read.push(Read::uninspected(end as u32, Unit::broken(self.error_in(&source[end..]), stand_in)));
        }
        let lead = (run.start == 0).then_some(Read::uninspected(0, Unit::BLANK));
        lead.into_iter().chain(read).map(|read| Read { start: span.start + read.start, ..read }).collect()
    }

    /// Why the text of a unit is not one item and a comma.
    fn error_in(&self, unit: &str) -> SyntaxError {
        let tree = Tree::parse_nested(unit, self.depth());
        let value_end = tree.root().map_or(0, |root| root.span().end);
        match tree.error {
            Some(error) if error.span.start < value_end || tree.root().is_none() => error,
            _ => SyntaxError::new(
                Span::empty(value_end.min(unit.trim_end().len() as u32)),
                "expected `,` or `]`",
            ),
        }
    }

    pub fn is_valid(&self, units: &Units) -> bool {
        self.error.is_none() && self.holds_list && units.broken().next().is_none()
    }

    /// Whether the document is surely not JSON. Two broken units can add up to a valid document of
    /// another shape, so only an error that a parser would meet on its way from the start is proof.
    pub fn is_surely_broken(&self, units: &Units, text: Text) -> bool {
        let list = units.extent();
        if self.error.as_ref().is_some_and(|error| error.is_final() && error.span.start < list.start) {
            return true;
        }
        let Some(first) = units.broken().next() else {
            return self.holds_list
                && self.error.as_ref().is_some_and(|error| error.problem != Problem::Trailing);
        };
        let is_last = first + 1 == units.count();
        let end = if is_last { list.end + 1 } else { units.span_of(first + 1).end };
        let opening = if self.key.is_some() { "{\"\":[" } else { "[" };
        let probe = opening.to_owned() + &text.window(units.span_of(first).start, end);
        // The last token of the probe may be cut short, so an error in it proves nothing, unless it is the bracket.
        let limit = probe.len() as u32 + u32::from(is_last);
        let error = Tree::parse(probe.as_str()).error;
        self.holds_list && error.is_some_and(|error| error.is_final() && error.span.end < limit)
    }
}
