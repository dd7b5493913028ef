//! Builds the tree from tokens. After an error the tree holds what came before it.

use std::borrow::Cow;

use jsonc_parser::tokens::Token;

use super::Node;
use super::error::{Problem, SyntaxError};
use super::node::{Kind, NONE, Slot};
use super::tokens::Tokens;
use crate::base::text::{BOM, Span};

pub const MAX_DEPTH: usize = 512;

#[derive(Default)]
pub struct Tree<'a> {
    pub(super) text: Cow<'a, str>,
    /// Every key and value, in the order of the text.
    pub(super) slots: Vec<Slot>,
    pub(super) unescaped: Vec<String>,
    pub comments: Vec<Span>,
    pub trailing_commas: Vec<Span>,
    pub lone_surrogates: Vec<Span>,
    pub error: Option<SyntaxError>,
    /// A key and its colon came just before the error.
    pub key_without_value: Option<Span>,
    has_whole_root: bool,
}

impl<'a> Tree<'a> {
    pub fn parse(text: impl Into<Cow<'a, str>>) -> Tree<'a> {
        Tree::parse_nested(text, 0)
    }

    /// Parses a value that sits inside `depth` containers, which count towards the limit.
    pub fn parse_nested(text: impl Into<Cow<'a, str>>, depth: usize) -> Tree<'a> {
        Tree::build(text.into(), depth, false)
    }

    /// Reads on past what is missing from text that is being typed. A missing value is a null with an empty span.
    pub fn parse_half_typed(text: impl Into<Cow<'a, str>>) -> Tree<'a> {
        Tree::build(text.into(), 0, true)
    }

    fn build(text: Cow<'a, str>, depth: usize, is_lenient: bool) -> Tree<'a> {
        let start = if depth == 0 && text.starts_with(BOM) { BOM.len() } else { 0 };
        let mut tokens = Tokens::new(&text, start);
        let tree = Tree { slots: Vec::with_capacity(64), ..Tree::default() };
        let mut builder =
            Builder { tree, open: NONE, count: 0, depth, expect: Expect::Value, comma: None, is_lenient };
        let error = builder.run(&mut tokens).err();
        builder.tree.has_whole_root = builder.expect == Expect::Nothing;
        if error.is_some() {
            builder.abandon(text.len() as u32);
        }
        let lone_surrogates = tokens.lone_surrogates;
        Tree { text, lone_surrogates, error: builder.tree.error.take().or(error), ..builder.tree }
    }

    /// The value of a string literal. Empty for anything else.
    pub fn string(literal: &str) -> String {
        Tree::parse(literal).root().and_then(Node::as_str).unwrap_or_default().to_owned()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it has a comment or a trailing comma.
    pub fn has_extensions(&self) -> bool {
        !self.comments.is_empty() || !self.trailing_commas.is_empty()
    }

    /// Whether the first value was read to its end, whatever follows it.
    pub fn has_whole_root(&self) -> bool {
        self.has_whole_root
    }

    /// The first value, if it was read to its end.
    pub fn whole_root(&self) -> Option<Node<'_>> {
        if self.has_whole_root { self.root() } else { None }
    }

    pub fn root(&self) -> Option<Node<'_>> {
        (!self.slots.is_empty()).then(|| Node::new(self, 0))
    }

    /// The innermost key or value that covers `offset`.
    pub fn node_at(&self, offset: u32) -> Option<Node<'_>> {
        let index = self.slots.partition_point(|slot| slot.span.start <= offset).checked_sub(1)?;
        Node::new(self, index as u32).ancestors().find(|node| offset < node.span().end)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Value,
    ItemOrClose,
    KeyOrClose,
    Colon,
    CommaOrClose,
    Nothing,
}

struct Builder {
    tree: Tree<'static>,
    /// The innermost unclosed container, and how many values it has so far.
    open: u32,
    count: u32,
    depth: usize,
    expect: Expect,
    /// The last token, if it was a comma.
    comma: Option<Span>,
    is_lenient: bool,
}

impl Builder {
    fn run(&mut self, tokens: &mut Tokens) -> Result<(), SyntaxError> {
        use Expect::{Colon, CommaOrClose, ItemOrClose, KeyOrClose, Value};
        let mut last = Span::default();
        while let Some((token, span)) = tokens.next()? {
            match (self.expect, token) {
                (_, Token::CommentLine(_) | Token::CommentBlock(_)) => self.tree.comments.push(span),
                (KeyOrClose, Token::String(key)) => {
                    self.push(Kind::Key, span, Some(key));
                    self.expect = Colon;
                }
                (Colon, Token::Colon) => self.expect = Value,
                (Value | ItemOrClose, Token::String(value)) => self.scalar(Kind::String, span, Some(value)),
                (Value | ItemOrClose, Token::Number(_)) => self.scalar(Kind::Number, span, None),
                (Value | ItemOrClose, Token::Boolean(_)) => self.scalar(Kind::Boolean, span, None),
                (Value | ItemOrClose, Token::Null) => self.scalar(Kind::Null, span, None),
                // Reading goes on, since what follows may be what shows whose file this is.
                (Value | ItemOrClose, Token::OpenBrace | Token::OpenBracket) if self.depth >= MAX_DEPTH => {
                    let error = SyntaxError { span, problem: Problem::TooDeep };
                    self.tree.error.get_or_insert(error.clone());
                    self.scalar(Kind::Null, tokens.skip_value(span.start).ok_or(error)?, None);
                }
                (Value | ItemOrClose, Token::OpenBrace) => self.enter(Kind::Object, span),
                (Value | ItemOrClose, Token::OpenBracket) => self.enter(Kind::Array, span),
                (CommaOrClose, Token::Comma) => {
                    self.expect = if self.in_object() { KeyOrClose } else { ItemOrClose };
                    self.comma = Some(span);
                }
                (KeyOrClose | CommaOrClose, Token::CloseBrace) if self.in_object() => self.leave(span.end),
                (ItemOrClose | CommaOrClose, Token::CloseBracket) if !self.in_object() => {
                    self.leave(span.end)
                }
                (Expect::Nothing, _) => return Err(SyntaxError { span, problem: Problem::Trailing }),
                (_, token)
                    if self.is_lenient
                        && let Some(next) = self.recover(&token, span, last) =>
                {
                    tokens.resume_at(next as usize);
                    continue;
                }
                _ => return Err(SyntaxError::new(span, self.expectation())),
            }
            last = span;
        }
        if self.expect == Expect::Nothing {
            return Ok(());
        }
        if self.is_lenient && self.open != NONE && matches!(self.expect, Colon | Value) {
            self.scalar(Kind::Null, Span::empty(last.end), None);
        }
        Err(SyntaxError { span: Span::empty(last.end), problem: Problem::Unfinished(self.expectation()) })
    }

    /// Supplies what would let an unexpected token stand, or passes over it. Returns where to read on.
    #[cold]
    fn recover(&mut self, token: &Token, span: Span, last: Span) -> Option<u32> {
        use Expect::{Colon, CommaOrClose, ItemOrClose, KeyOrClose, Value};
        let in_object = self.open != NONE && self.in_object();
        let ends_member = matches!(token, Token::Comma | Token::CloseBrace | Token::CloseBracket);
        match (self.expect, token) {
            _ if self.open == NONE => return None,
            (KeyOrClose | ItemOrClose, Token::Comma) => return Some(span.end),
            (Colon, Token::String(_)) => self.scalar(Kind::Null, Span::empty(last.end), None),
            (Colon | Value, _) if ends_member => self.scalar(Kind::Null, Span::empty(last.end), None),
            (Colon, _) => self.expect = Value,
            (CommaOrClose, Token::Colon) if in_object => {
                // What was taken for a value is the next key.
                let key = self.tree.slots.pop_if(|slot| slot.kind == Kind::String && slot.span == last)?;
                self.count -= 1;
                self.scalar(Kind::Null, Span::empty(self.tree.slots.last()?.span.end), None);
                self.expect = KeyOrClose;
                return Some(key.span.start);
            }
            (_, Token::CloseBrace | Token::CloseBracket) => self.leave(last.end),
            (CommaOrClose, Token::String(_)) if in_object => self.expect = KeyOrClose,
            (CommaOrClose, _) if !in_object && !matches!(token, Token::Colon) => self.expect = ItemOrClose,
            _ => return None,
        }
        Some(span.start)
    }

    fn in_object(&self) -> bool {
        self.tree.slots[self.open as usize].kind == Kind::Object
    }

    fn expectation(&self) -> &'static str {
        match self.expect {
            Expect::Value => "expected a value",
            Expect::ItemOrClose => "expected a value or `]`",
            Expect::KeyOrClose => "expected a key in double quotes or `}`",
            Expect::Colon => "expected `:`",
            Expect::CommaOrClose if self.in_object() => "expected `,` or `}`",
            Expect::CommaOrClose | Expect::Nothing => "expected `,` or `]`",
        }
    }

    #[inline]
    fn push(&mut self, kind: Kind, span: Span, string: Option<Cow<str>>) {
        let mut unescaped = NONE;
        if let Some(Cow::Owned(string)) = string {
            unescaped = self.tree.unescaped.len() as u32;
            self.tree.unescaped.push(string);
        }
        let after = self.tree.slots.len() as u32 + 1;
        self.tree.slots.push(Slot { kind, span, parent: self.open, position: self.count, after, unescaped });
        self.comma = None;
    }

    #[inline]
    fn scalar(&mut self, kind: Kind, span: Span, string: Option<Cow<str>>) {
        self.push(kind, span, string);
        self.finish_value();
    }

    fn finish_value(&mut self) {
        self.count += 1;
        self.expect = if self.open == NONE { Expect::Nothing } else { Expect::CommaOrClose };
    }

    fn enter(&mut self, kind: Kind, span: Span) {
        self.push(kind, span, None);
        self.open = self.tree.slots.len() as u32 - 1;
        self.count = 0;
        self.depth += 1;
        self.expect = if kind == Kind::Object { Expect::KeyOrClose } else { Expect::ItemOrClose };
    }

    fn leave(&mut self, end: u32) {
        self.tree.trailing_commas.extend(self.comma.take());
        let after = self.tree.slots.len() as u32;
        let container = &mut self.tree.slots[self.open as usize];
        (container.span.end, container.after) = (end, after);
        (self.open, self.count) = (container.parent, container.position);
        self.depth -= 1;
        self.finish_value();
    }

    /// Leaves a well-formed tree behind: no key without a value, and no open container.
    fn abandon(&mut self, end: u32) {
        let key = self.tree.slots.pop_if(|slot| slot.kind == Kind::Key);
        if self.expect == Expect::Value {
            self.tree.key_without_value = key.map(|key| key.span);
        }
        self.comma = None;
        while self.open != NONE {
            self.leave(end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_json_refuses() {
        let broken = [
            "",
            "[1 2]",
            "[01]",
            r#""\q""#,
            "{a:1}",
            "['a']",
            "[NaN]",
            "[1,,]",
            "[,]",
            "{\"a\"}",
            "[1}",
            "[\u{a0}1]",
        ];
        for text in broken {
            assert!(Tree::parse(text).error.is_some(), "{text}");
        }
    }

    #[test]
    fn reads_comments_trailing_commas_and_lone_surrogates() {
        let tree =
            Tree::parse("\u{feff}{\"a\": [\"x\\ud83d\", \"\\ud83d\\ude00\", ], // note\n\"a\\u0062\": 1}");
        assert!(tree.error.is_none());
        assert_eq!((tree.comments.len(), tree.trailing_commas.len(), tree.lone_surrogates.len()), (1, 1, 1));
        let root = tree.root().unwrap();
        let strings: Vec<_> = root.list("a").filter_map(Node::as_str).collect();
        assert_eq!(strings, ["x\u{fffd}", "😀"]);
        assert_eq!(root.get("ab").unwrap().pointer(), "/ab");
    }

    #[test]
    fn the_last_of_two_keys_counts() {
        assert_eq!(Tree::parse(r#"{"a": "first", "a": "last"}"#).root().unwrap().string("a"), Some("last"));
    }

    #[test]
    fn keeps_what_came_before_an_error() {
        let tree = Tree::parse(r#"{"role": "user", "content": [{"type": "#);
        assert!(tree.error.as_ref().unwrap().is_unfinished());
        assert_eq!(tree.root().unwrap().string("role"), Some("user"));
    }

    #[test]
    fn half_typed_text_keeps_every_member() {
        for text in [
            r#"{"a": [1 2] "b": 3}"#,
            r#"{"a": , "b": 3}"#,
            r#"{"a": "b": 3}"#,
            r#"{"a" "b" 3}"#,
            r#"{"a": [{"c": 1], , "b": 3"#,
        ] {
            let tree = Tree::parse_half_typed(text);
            let members: Vec<_> = tree.root().unwrap().members().collect();
            assert_eq!((members[0].0, members[1].0, members[1].1.raw()), ("a", "b", "3"), "{text}");
        }
    }

    #[test]
    fn nesting_stops_at_the_limit() {
        let nested =
            |depth| Tree::parse("[".repeat(depth) + &"]".repeat(depth)).error.map(|error| error.problem);
        assert_eq!(nested(MAX_DEPTH), None);
        assert_eq!(nested(MAX_DEPTH + 1), Some(Problem::TooDeep));
    }
}
