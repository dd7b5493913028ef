//! Changes to JSON as intent, and as the text splices that they become.

use crate::base::text::Span;
use crate::syntax::json::{self, Node};

/// One step of a fix. Except in the first two, a span is that of a JSON value; a member's key goes with its value.
#[derive(Clone, Debug)]
pub enum Op {
    /// Overwrites a range with literal text.
    Rewrite(Span, String),
    /// Starts a new line at an empty span.
    BreakLine(Span),
    /// Puts values in the place of a value, or members in the place of a member.
    Replace(Span, Vec<Piece>),
    Remove(Span),
    Before(Span, Vec<Piece>),
    After(Span, Vec<Piece>),
    /// Adds to the end of an array or an object.
    Append(Span, Vec<Piece>),
}

/// New JSON, which may reuse text from the document.
#[derive(Clone, Debug)]
pub enum Piece {
    Literal(String),
    /// The document's own text, indented for its new place.
    Copy(Span),
    /// The items of an array, or the members of an object.
    Contents(Span),
    /// A string that holds the JSON text of a value.
    Stringified(Span),
    /// Pieces written end to end.
    Joined(Vec<Piece>),
    Member(String, Box<Piece>),
    Array(Vec<Piece>),
    Object(Vec<Piece>),
}

impl Op {
    pub fn set(value: Node, piece: Piece) -> Op {
        Op::Replace(value.span(), vec![piece])
    }

    pub fn set_string(span: Span, text: &str) -> Op {
        Op::Rewrite(span, json::literal(text))
    }

    pub fn rename(value: Node, key: &str) -> Op {
        Op::set_string(value.key_span(), key)
    }

    pub fn remove(value: Node) -> Op {
        Op::Remove(value.span())
    }

    /// Gives `key` a value, whether or not the object has one already.
    pub fn put(object: Node, key: &str, piece: Piece) -> Op {
        match object.get(key) {
            Some(value) => Op::set(value, piece),
            None => Op::Append(object.span(), vec![Piece::member(key, piece)]),
        }
    }

    /// The place that this step changes.
    pub fn target(&self) -> Span {
        let (Op::Rewrite(span, _)
        | Op::BreakLine(span)
        | Op::Replace(span, _)
        | Op::Remove(span)
        | Op::Before(span, _)
        | Op::After(span, _)
        | Op::Append(span, _)) = self;
        *span
    }

    pub fn relocate(&mut self, to: &impl Fn(Span) -> Span) {
        match self {
            Op::Rewrite(span, _) | Op::BreakLine(span) | Op::Remove(span) => *span = to(*span),
            Op::Replace(span, pieces)
            | Op::Before(span, pieces)
            | Op::After(span, pieces)
            | Op::Append(span, pieces) => {
                *span = to(*span);
                pieces.iter_mut().for_each(|piece| piece.relocate(to));
            }
        }
    }
}

impl Piece {
    pub fn string(text: &str) -> Piece {
        Piece::Literal(json::literal(text))
    }

    pub fn literal(value: impl ToString) -> Piece {
        Piece::Literal(value.to_string())
    }

    pub fn copy(value: Node) -> Piece {
        Piece::Copy(value.span())
    }

    pub fn member(key: &str, value: Piece) -> Piece {
        Piece::Member(key.to_owned(), Box::new(value))
    }

    pub fn object<'k>(members: impl IntoIterator<Item = (&'k str, Piece)>) -> Piece {
        Piece::Object(members.into_iter().map(|(key, value)| Piece::member(key, value)).collect())
    }

    /// An object that opens with its `type`.
    pub fn tagged<'k>(tag: &str, members: impl IntoIterator<Item = (&'k str, Piece)>) -> Piece {
        Piece::object([("type", Piece::string(tag))].into_iter().chain(members))
    }

    pub fn text_block(text: Piece) -> Piece {
        Piece::tagged("text", [("text", text)])
    }

    pub fn relocate(&mut self, to: &impl Fn(Span) -> Span) {
        match self {
            Piece::Literal(_) => {}
            Piece::Copy(span) | Piece::Contents(span) | Piece::Stringified(span) => *span = to(*span),
            Piece::Member(_, value) => value.relocate(to),
            Piece::Joined(parts) | Piece::Array(parts) | Piece::Object(parts) => {
                parts.iter_mut().for_each(|part| part.relocate(to));
            }
        }
    }
}

/// A range of the document and the text that takes its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Span,
    pub text: String,
}

/// A fix as text, with what it needs to be left alone by others that are applied with it.
pub struct Edit {
    /// In order.
    pub splices: Vec<Splice>,
    /// The text that it repeats elsewhere.
    pub copied: Vec<Span>,
    /// The keys that it brings into an object, each with where that object starts.
    pub new_keys: Vec<(u32, String)>,
}

/// How much longer splices make a text. It wraps, so that adding it also shortens.
pub fn growth(splices: &[Splice]) -> u32 {
    splices
        .iter()
        .fold(0, |sum, splice| sum.wrapping_add(splice.text.len() as u32).wrapping_sub(splice.span.len()))
}

/// Applies splices that are in order and do not overlap.
pub fn apply(text: &str, splices: &[Splice]) -> String {
    let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
    let mut result = String::with_capacity(text.len() + added);
    let mut copied = 0;
    for splice in splices {
        result.push_str(&text[copied..splice.span.start as usize]);
        result.push_str(&splice.text);
        copied = splice.span.end as usize;
    }
    result + &text[copied..]
}
