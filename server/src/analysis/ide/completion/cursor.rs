//! Where the cursor is in text that may be half typed.

use crate::base::text::{Span, Text};
use crate::document::Document;
use crate::syntax::json::{Kind, Node, Tree, skim};

const STAND_IN: &str = "\"\"";

/// The text around the cursor, parsed with a stand-in for the token that is being typed.
pub struct Cursor {
    /// What a completion replaces, in the document.
    pub token: Span,
    /// The token's text, and how much of it is before the cursor.
    source: String,
    typed: usize,
    /// Whether the token is a key that already has its colon.
    pub has_colon: bool,
    tree: Tree<'static>,
    stand_in: Span,
}

impl Cursor {
    pub fn new(document: &Document, text: Text, offset: u32) -> Option<Cursor> {
        let (excerpt, at) = document.text_around(offset, text);
        let (start, end) = token_around(&excerpt, excerpt.floor_char_boundary(at))?;
        let (before, after) = (&excerpt[..start], &excerpt[end..]);
        let with = |stand_in: &str| Cursor {
            token: Span::new(offset - (at - start) as u32, offset + (end - at) as u32),
            source: excerpt[start..end].to_owned(),
            typed: at - start,
            has_colon: after.trim_start().starts_with(':'),
            tree: Tree::parse_half_typed([before, stand_in, after].concat()),
            stand_in: Span::from(start..start + stand_in.len()),
        };
        let cursor = if follows_missing_value(before) && !after.trim_start().starts_with(':') {
            with("\"\":0")
        } else {
            with(STAND_IN)
        };
        cursor.has_room().then_some(cursor)
    }

    /// The key, or the value, that stands for the token.
    pub fn node(&self) -> Option<Node<'_>> {
        self.tree.node_at(self.stand_in.start).filter(|node| node.span().start == self.stand_in.start)
    }

    pub fn is_key(&self) -> bool {
        self.node().is_some_and(|node| node.kind() == Kind::Key)
    }

    pub fn typed(&self) -> &str {
        &self.source[..self.typed]
    }

    pub fn is_quoted(&self) -> bool {
        self.source.starts_with('"')
    }

    /// The whole token, without its quotes.
    pub fn word(&self) -> &str {
        self.source.trim_matches('"')
    }

    /// Where the comma before the new text is missing, in the document.
    pub fn missing_comma_before(&self) -> Option<u32> {
        let node = self.node().filter(|node| node.key().is_none())?;
        let end = node.value().previous_sibling().filter(|previous| !previous.span().is_empty())?.span().end;
        (!self.has_comma_at(end)).then(|| self.token.start - (self.stand_in.start - end))
    }

    pub fn needs_comma_after(&self) -> bool {
        let has_next = self.node().and_then(|node| node.value().next_sibling()).is_some();
        has_next && !self.has_colon && !self.has_comma_at(self.stand_in.end)
    }

    fn has_comma_at(&self, end: u32) -> bool {
        skim::next_item(self.tree.text().as_bytes(), end as usize).is_some_and(|(_, has_comma)| has_comma)
    }

    /// Whether something can stand here, which it cannot between a key and its colon, or before a value that is there.
    fn has_room(&self) -> bool {
        let Some(value) = self.node().map(Node::value) else { return false };
        let text = self.tree.text();
        let lacks_colon = |member: Node| {
            let colon =
                member.key().and_then(|key| skim::trivia_end(text.as_bytes(), key.span().end as usize));
            colon.is_some_and(|at| !text[at..].starts_with(':'))
        };
        let next_token = skim::trivia_end(text.as_bytes(), self.stand_in.end as usize);
        let stops_the_parser = self
            .tree
            .error
            .as_ref()
            .is_some_and(|error| !error.is_unfinished() && Some(error.span.start as usize) == next_token);
        let neighbour = if self.is_key() { value.previous_sibling() } else { value.next_sibling() };
        !stops_the_parser && !neighbour.is_some_and(lacks_colon)
    }
}

/// Whether a new line has begun after a key's colon, with no more indentation than the key has.
fn follows_missing_value(before: &str) -> bool {
    let Some((key_line, gap)) = before.trim_end().strip_suffix(':').map(|key| before.split_at(key.len()))
    else {
        return false;
    };
    let line = key_line.rsplit('\n').next().unwrap_or_default();
    gap.rsplit_once('\n').is_some_and(|(_, indent)| indent.len() <= line.len() - line.trim_start().len())
}

/// The string or bare word at `at`, which may be empty or unclosed. `None` in a comment, or where a string has just ended.
fn token_around(source: &str, at: usize) -> Option<(usize, usize)> {
    let is_word = |character: char| character.is_alphanumeric() || "_-.$+".contains(character);
    let word_end = source.len() - source[at..].trim_start_matches(is_word).len();
    let before = Tree::parse_half_typed(&source[..at]);
    if before.comments.last().is_some_and(|comment| comment.end as usize == at) {
        return None;
    }
    match before.error.filter(|error| error.is_unfinished() && !error.span.is_empty()) {
        Some(open) if source[open.span.range()] == *"\"" => {
            let start = open.span.start as usize;
            Some((start, closed_end(source, start).unwrap_or(word_end)))
        }
        Some(_) => None,
        None if source[..at].ends_with('"') => None,
        None => Some((source[..at].trim_end_matches(is_word).len(), word_end)),
    }
}

/// The end of the string at `start`, if what follows shows that its closing quote is its own.
fn closed_end(source: &str, start: usize) -> Option<usize> {
    let end = skim::string_end(source.as_bytes(), start).filter(|&end| !source[start..end].contains('\n'))?;
    let rest = &source[end..];
    (rest.is_empty() || rest.starts_with([',', ':', '}', ']', '/', ' ', '\t', '\r', '\n'])).then_some(end)
}
