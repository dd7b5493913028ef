//! The stretches of a text that are left out, gathered from its start to its end.

use crate::base::text::{BOM, Span};

const PUNCTUATION: [char; 8] = ['{', '}', '[', ']', ',', ':', '"', '\n'];
/// What JSON has, and what other languages write in its place.
const LITERALS: &[&str] =
    &["true", "false", "null", "True", "False", "None", "NaN", "Infinity", "-Infinity", "undefined"];
/// Enough for `//`, or for a curly quote.
const MOST_LEADING_SYMBOLS: usize = 2;
/// No excerpt reaches further into unread text than this, from either end.
const REACH: usize = 1024;

pub struct Elisions<'t> {
    text: &'t str,
    /// Everything before this is decided.
    decided: u32,
    spans: Vec<Span>,
}

impl<'t> Elisions<'t> {
    pub fn new(text: &'t str) -> Elisions<'t> {
        let decided = if text.starts_with(BOM) { BOM.len() as u32 } else { 0 };
        Elisions { text, decided, spans: Vec::new() }
    }

    /// The next token, with the parts of it to leave out, in order.
    pub fn token(&mut self, token: Span, parts: impl IntoIterator<Item = Span>) {
        if token.start >= self.decided {
            self.unread_until(token.start);
            parts.into_iter().for_each(|part| self.hide(part));
            self.decided = token.end;
        }
    }

    pub fn finish(mut self) -> Vec<Span> {
        self.unread_until(self.text.len() as u32);
        self.spans
    }

    fn unread_until(&mut self, end: u32) {
        let unread = &self.text[Span::new(self.decided, end).range()];
        let head = unread.floor_char_boundary(REACH);
        let tail = unread.floor_char_boundary(unread.len().saturating_sub(REACH)).max(head);
        self.leave_punctuation(&unread[..head]);
        self.hide(Span::within(self.text, &unread[head..tail]));
        self.leave_punctuation(&unread[tail..]);
    }

    fn leave_punctuation(&mut self, unread: &str) {
        let runs = unread.split(PUNCTUATION).map(str::trim_ascii);
        for run in runs.filter(|run| !run.is_empty() && !LITERALS.contains(run)) {
            let symbols = run.chars().take(MOST_LEADING_SYMBOLS).take_while(|first| !first.is_alphanumeric());
            self.hide(Span::within(self.text, &run[symbols.map(char::len_utf8).sum()..]));
        }
    }

    /// Line breaks and indentation stay, so that lines keep their numbers.
    fn hide(&mut self, span: Span) {
        let text = &self.text[span.range()];
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]) {
            let line =
                Span::within(self.text, text[std::mem::replace(&mut start, end + 1)..end].trim_ascii());
            match self.spans.last_mut() {
                _ if line.is_empty() => {}
                Some(last) if last.end >= line.start => *last = last.join(line),
                _ => self.spans.push(line),
            }
        }
    }
}
