//! Where the cursor is in text that may be half typed.

use crate::base::text::{Span, Text};
use crate::document::{Document, Parsed, Place};
use crate::syntax::json::{Kind, Node, Tree, skim};

/// The unit under the cursor, parsed with a stand-in for the token that is being typed.
pub struct Cursor {
    pub place: Place,
    /// What a completion replaces, in the document.
    pub token: Span,
    /// The part of the token before the cursor.
    pub typed: String,
    /// Whether the token is a key that already has its colon.
    pub has_colon: bool,
    tree: Tree<'static>,
    stand_in: u32,
}

impl Cursor {
    pub fn new(document: &Document, text: Text, offset: u32) -> Option<Cursor> {
        // Text typed at the end of a unit belongs to it, unless a new line has begun.
        let place = document.place_at(offset - u32::from(offset > 0 && !document.is_lines()));
        let Parsed { offsets, tree, .. } = document.parse(place, text);
        let (source, at) = (tree.text(), offsets.to_unit(offset) as usize);
        let (start, end) = token_around(source, source.floor_char_boundary(at))?;
        let (before, after) = (&source[..start], &source[end..]);
        // The repair that lets the parser get furthest tells a key from a value, and finds the siblings on both sides.
        let repairs =
            ["\"\"", "\"\":0", "\"\",", "\"\":0,", ",\"\"", ",\"\":0"].into_iter().filter_map(|repair| {
                let tree = Tree::parse(format!("{before}{repair}{after}"));
                let stand_in = (start + usize::from(repair.starts_with(','))) as u32;
                tree.node_at(stand_in).filter(|node| node.span().start == stand_in)?;
                let unread =
                    tree.error.as_ref().map_or(0, |error| 1 + tree.text().len() - error.span.start as usize);
                Some((unread, tree, stand_in))
            });
        let (_, tree, stand_in) = repairs.min_by_key(|(unread, ..)| *unread)?;
        let typed = source.get(start..at)?.to_owned();
        let token = Span::new(offset - typed.len() as u32, offset + (end - at) as u32);
        Some(Cursor { place, token, typed, has_colon: after.trim_start().starts_with(':'), tree, stand_in })
    }

    /// The key, or the value, that stands for the token.
    pub fn node(&self) -> Option<Node<'_>> {
        self.tree.node_at(self.stand_in)
    }

    pub fn is_key(&self) -> bool {
        self.node().is_some_and(|node| node.kind() == Kind::Key)
    }
}

/// The string or bare word at `at`, which may be empty or unclosed. `None` inside a comment.
fn token_around(source: &str, at: usize) -> Option<(usize, usize)> {
    let is_word = |character: char| character.is_alphanumeric() || "_-.$/".contains(character);
    let word_end = source.len() - source[at..].trim_start_matches(is_word).len();
    let before = Tree::parse(&source[..at]);
    if before.comments.last().is_some_and(|comment| comment.end as usize == at) {
        return None;
    }
    match before.error.filter(|error| error.is_unfinished() && !error.span.is_empty()) {
        Some(open) if source[open.span.range()] == *"\"" => {
            let start = open.span.start as usize;
            Some((start, closed_end(source, start).unwrap_or(word_end)))
        }
        Some(_) => None,
        None => Some((source[..at].trim_end_matches(is_word).len(), word_end)),
    }
}

/// The end of the string at `start`, if what follows shows that its closing quote is its own.
fn closed_end(source: &str, start: usize) -> Option<usize> {
    let end = skim::string_end(source.as_bytes(), start).filter(|&end| !source[start..end].contains('\n'))?;
    let rest = source[end..].trim_start_matches([' ', '\t']);
    (rest.is_empty() || rest.starts_with([',', ':', '}', ']', '\r', '\n'])).then_some(end)
}
