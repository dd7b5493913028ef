//! Maps between a text and its spelling inside another, such as a JSON string or a YAML scalar.
//!
//! Quoting, escaping and line folding change whitespace and the spelling of characters, but not their order.
//! So the nth visible character of one spelling is the nth of the other, and no table of offsets is kept.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::edit::Splice;
use crate::base::text::Span;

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
    pub decoded: (Span, Quoting),
    pub spelled: (Span, Quoting),
}

#[derive(Clone, Copy)]
pub struct SourceMap<'a> {
    /// In the order of the text.
    pub stretches: &'a [Stretch],
    pub decoded: &'a str,
    pub host: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub enum Unspellable {
    /// The host does not spell the string out there: it is an alias, base64 or a folded scalar.
    Place,
    /// The new text would need quotes or escapes.
    Text,
}

impl Stretch {
    /// All of a text, spelled in one piece.
    pub fn whole(decoded: &str, spelled: (Span, Quoting)) -> Stretch {
        Stretch { decoded: (Span::from(0..decoded.len()), Quoting::None), spelled }
    }
}

impl SourceMap<'_> {
    /// The function that maps any of `spans`. They are named ahead, so that each stretch is walked once.
    pub fn to_host<Spans: Iterator<Item = Span>>(self, spans: Spans) -> impl Fn(Span) -> Span + use<Spans> {
        // An end is mapped as the last byte before it, which lies in the right stretch and character.
        let last_byte = |span: Span| span.end.saturating_sub(1).max(span.start);
        let mut offsets: Vec<_> = spans.flat_map(|span| [span.start, last_byte(span)]).collect();
        offsets.sort_unstable();
        let mut places = FxHashMap::default();
        for group in offsets.chunk_by(|&a, &b| self.index_at(a) == self.index_at(b)) {
            let Some(stretch) = self.stretches.get(self.index_at(group[0])) else { continue };
            let Stretch { decoded: (whole, quoting), spelled: (target, host_quoting) } = *stretch;
            let mut pairs = self.characters(stretch).peekable();
            for &offset in group {
                while pairs.next_if(|(character, _)| character.end <= offset as usize).is_some() {}
                let is_opening_quote = offset == whole.start && quoting != Quoting::None;
                let place = match pairs.peek() {
                    _ if host_quoting == Quoting::Opaque || is_opening_quote => Span::empty(target.start),
                    Some((_, character)) => Span::from(character.clone()),
                    None => Span::empty(target.end),
                };
                places.insert(offset, place);
            }
        }
        move |span: Span| {
            let place = |offset| places.get(&offset).copied().unwrap_or_default();
            let start = place(span.start).start;
            Span::new(start, if span.is_empty() { start } else { place(last_byte(span)).end.max(start) })
        }
    }

    pub fn span_in_host(self, span: Span) -> Span {
        self.to_host([span].into_iter())(span)
    }

    /// The decoded character that is spelled at or after an offset of the host. `None` where none is.
    pub fn to_decoded(self, offset: u32) -> Option<u32> {
        let earlier =
            &self.stretches[..self.stretches.partition_point(|stretch| stretch.spelled.0.start <= offset)];
        let stretch = earlier.last().filter(|stretch| stretch.spelled.0.touches(offset))?;
        if stretch.spelled.1 == Quoting::Opaque {
            return None;
        }
        let found = self.characters(stretch).find(|(_, spelled)| spelled.end > offset as usize);
        Some(found.map_or(stretch.decoded.0.end.saturating_sub(1), |(decoded, _)| decoded.start as u32))
    }

    /// The same change to all that is between a string's quotes, in the host.
    pub fn respell(self, splice: &Splice) -> Result<Splice, Unspellable> {
        let stretch = self.stretches.get(self.index_at(splice.span.start)).ok_or(Unspellable::Place)?;
        let Span { start, end } = splice.span;
        let span = match (stretch.decoded.1, stretch.spelled) {
            (_, (_, Quoting::Opaque)) | (Quoting::Opaque, _) => return Err(Unspellable::Place),
            // Whitespace has no place of its own in the map, and the quotes do.
            (Quoting::None, _) => {
                let [opening, closing] = [start - 1, end].map(|at| self.span_in_host(Span::new(at, at + 1)));
                Span::new(opening.end, closing.start)
            }
            (_, (scalar, Quoting::Single | Quoting::Double)) => scalar.interior(),
            (_, (scalar, Quoting::None))
                if self.host[scalar.range()] != self.decoded[splice.span.range()] =>
            {
                return Err(Unspellable::Place);
            }
            _ if !stays_a_string_in_yaml(&splice.text) => return Err(Unspellable::Text),
            (_, (scalar, Quoting::None)) => scalar,
        };
        let is_word = splice.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if is_word { Ok(Splice { span, text: splice.text.clone() }) } else { Err(Unspellable::Text) }
    }

    fn index_at(self, offset: u32) -> usize {
        self.stretches.partition_point(|stretch| stretch.decoded.0.start <= offset).saturating_sub(1)
    }

    fn characters(self, stretch: &Stretch) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        visible(self.decoded, stretch.decoded).zip(visible(self.host, stretch.spelled))
    }
}

fn stays_a_string_in_yaml(word: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    word.starts_with(char::is_alphabetic) && !KEYWORDS.contains(&word.to_lowercase().as_str())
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
