//! Documents with one record a line.

use std::borrow::Cow;
use std::ops::Range;

use super::per_unit::{Inspect, PerUnit};
use super::unit::{Expected, Unit};
use super::units::{Read, Units, read_all};
use crate::base::text::{BOM, Span, Text};
use crate::model::options::{Options, Syntax};
use crate::syntax::json::{Tree, skim};

/// Whether text is JSONL. The extension decides only where the text itself does not.
pub fn is_lines(text: &str, syntax: Syntax) -> bool {
    let by_content = || {
        let start = skim::root_start(text)?;
        let rest = &text.as_bytes()[start..];
        let line_end = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        if syntax == Syntax::Lines {
            let end = skim::value_end(rest, 0)?;
            if rest[..line_end].trim_ascii() == b"{" {
                return Some(false);
            }
            let is_one_value = rest[end..].trim_ascii().is_empty();
            return Some(!is_one_value || rest[0] == b'{' && end <= line_end);
        }
        let (line, later) = rest.split_at(line_end);
        let is_followed = later.trim_ascii_start().starts_with(b"{");
        Some(is_followed && line[skim::value_end(line, 0)?..].trim_ascii().is_empty())
    };
    syntax == Syntax::Events || by_content().unwrap_or(syntax == Syntax::Lines)
}

pub fn read<T: Send>(text: &str, options: &Options, cache: &mut PerUnit<T>) -> Units {
    Units::new(read_lines(text, 0, true, options, cache.inspect), text.len() as u32, cache)
}

/// The objects that a text opens with, whatever stands between them.
pub fn read_values(text: &str, options: &Options) -> Units {
    let bytes = text.as_bytes();
    let object_at = |at: Option<usize>| {
        let start = at.filter(|&at| bytes.get(at) == Some(&b'{'))?;
        Some(Span::from(start..skim::value_end(bytes, start)?))
    };
    let next = |last: &Span| object_at(skim::trivia_end(bytes, last.end as usize));
    let spans: Vec<_> = std::iter::successors(object_at(skim::root_start(text)), next).collect();
    let read =
        |span: Span| Unit::read(&Tree::parse(&text[span.range()]), Expected::Record, options, |_, _| None);
    Units::new(read_all(&spans, read), text.len() as u32, &mut PerUnit::nothing())
}

pub fn mark_edited(units: &mut Units, old: Span, new_len: u32) {
    units.mark_edited(units.index_at(old.start)..units.index_at(old.end) + 1, old, new_len);
}

pub fn refresh<T: Send>(
    units: &mut Units,
    runs: Vec<Range<usize>>,
    text: Text,
    options: &Options,
    cache: &mut PerUnit<T>,
) {
    for run in runs.into_iter().rev() {
        let span = units.span(run.clone());
        let lines =
            read_lines(&text.slice(span), span.start, run.end == units.count(), options, cache.inspect);
        units.replace(run, lines, cache);
    }
}

/// Every line is a unit, even the empty one after the last line break, so a unit's index is its line.
fn read_lines<T: Send>(
    text: &str,
    base: u32,
    is_end: bool,
    options: &Options,
    inspect: Inspect<T>,
) -> Vec<Read<T>> {
    let ends =
        memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain(is_end.then_some(text.len()));
    let mut start = 0;
    let spans: Vec<_> =
        ends.map(|end| Span::from(std::mem::replace(&mut start, end)..end).shifted(base)).collect();
    read_all(&spans, |span| {
        let line = &text[(span.start - base) as usize..(span.end - base) as usize];
        let json =
            if options.syntax == Syntax::Events { event_data(line).into() } else { Cow::Borrowed(line) };
        Unit::read(&Tree::parse(json), Expected::Record, options, inspect)
    })
}

/// The JSON of a `data:` line at its own offsets. Any other line of an event stream has none.
pub fn event_data(line: &str) -> String {
    let field = line.trim_start_matches(BOM);
    match field.strip_prefix("data:").filter(|data| data.trim() != "[DONE]") {
        Some(data) => " ".repeat(line.len() - data.len()) + data,
        None if field.starts_with('{') => line.to_owned(),
        None => String::new(),
    }
}
