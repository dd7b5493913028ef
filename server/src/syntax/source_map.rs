//! Carries findings from one spelling of a text to another.
//!
//! Quoting, escaping and line folding change whitespace and the spelling of characters, but not their order.
//! So the nth visible character of one spelling is the nth of the other, and no table of offsets is kept.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::text::Span;
use crate::rules::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    None,
    /// YAML's, with `''` for a quote.
    Single,
    /// JSON's or YAML's, with backslash escapes.
    Double,
    /// Not a spelling of the text, such as base64 or an alias: everything in it is at its start.
    Opaque,
}

/// The same text in two places, each with its quotes.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub from: (Span, Quoting),
    pub to: (Span, Quoting),
}

/// `stretches` are in the order of `from`, the text that the findings are in.
pub fn carry(findings: &[Finding], stretches: &[Stretch], from: &str, to: &str) -> Vec<Finding> {
    let carry = carrier(findings.iter().flat_map(Finding::spans), stretches, from, to);
    findings.iter().map(|finding| finding.relocated(&carry)).collect()
}

/// The function that carries any of `spans`.
pub fn carrier<Spans: Iterator<Item = Span>>(
    spans: Spans,
    stretches: &[Stretch],
    from: &str,
    to: &str,
) -> impl Fn(Span) -> Span + use<Spans> {
    // An end is carried as the last byte before it, which lies in the right stretch and character.
    let last_byte = |span: Span| span.end.saturating_sub(1).max(span.start);
    let mut offsets: Vec<_> = spans.flat_map(|span| [span.start, last_byte(span)]).collect();
    offsets.sort_unstable();
    let stretch_of =
        |offset: u32| stretches.partition_point(|stretch| stretch.from.0.start <= offset).saturating_sub(1);
    let mut carried = FxHashMap::default();
    for group in offsets.chunk_by(|&a, &b| stretch_of(a) == stretch_of(b)) {
        let Some(stretch) = stretches.get(stretch_of(group[0])) else { continue };
        let (whole, target) = (stretch.from.0, stretch.to.0);
        let mut pairs = visible(from, stretch.from).zip(visible(to, stretch.to)).peekable();
        for &offset in group {
            while pairs.next_if(|(character, _)| character.end <= offset as usize).is_some() {}
            let is_opening_quote = offset == whole.start && stretch.from.1 != Quoting::None;
            let place = match pairs.peek() {
                _ if stretch.to.1 == Quoting::Opaque || is_opening_quote => Span::empty(target.start),
                Some((_, character)) => Span::from(character.clone()),
                None => Span::empty(target.end),
            };
            carried.insert(offset, place);
        }
    }
    move |span: Span| {
        let place = |offset| carried.get(&offset).copied().unwrap_or_default();
        let start = place(span.start).start;
        Span::new(start, if span.is_empty() { start } else { place(last_byte(span)).end.max(start) })
    }
}

/// Where each character other than whitespace is spelled.
fn visible(text: &str, (span, quoting): (Span, Quoting)) -> impl Iterator<Item = Range<usize>> {
    let inner = match quoting {
        Quoting::Single | Quoting::Double if span.len() >= 2 => span.interior().range(),
        Quoting::None => span.range(),
        _ => 0..0,
    };
    let mut at = inner.start;
    std::iter::from_fn(move || {
        loop {
            let rest = text.get(at..inner.end)?;
            let (length, is_space) = match (quoting, rest.chars().next()?) {
                (Quoting::Double, '\\') => escape(rest),
                (Quoting::Single, '\'') => (2, false),
                (_, character) => (character.len_utf8(), matches!(character, ' ' | '\t' | '\r' | '\n')),
            };
            at = inner.end.min(at + length);
            if !is_space {
                return Some(inner.end - rest.len()..at);
            }
        }
    })
}

/// The length of the escape that `text` starts with, and whether it stands for whitespace or nothing.
fn escape(text: &str) -> (usize, bool) {
    let digits = match text.as_bytes().get(1) {
        Some(b'x') => 2,
        Some(b'u') => 4,
        Some(b'U') => 8,
        letter => return (2, matches!(letter, Some(b' ' | b'\t' | b'\r' | b'\n' | b'n' | b'r' | b't'))),
    };
    let code = |at: usize| text.get(at..at + digits).and_then(|hex| u32::from_str_radix(hex, 16).ok());
    match code(2) {
        Some(0xD800..=0xDBFF)
            if text.get(6..8) == Some("\\u") && matches!(code(8), Some(0xDC00..=0xDFFF)) =>
        {
            (12, false)
        }
        code => (2 + digits, matches!(code, Some(0x20 | 0x09 | 0x0A | 0x0D))),
    }
}
