//! What is wrong with text that does not parse.

use std::borrow::Cow;

use crate::base::text::Span;

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Span,
    pub problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// No text that might follow can make this valid.
    Malformed(Cow<'static, str>),
    /// The text ends too soon.
    Unfinished(&'static str),
    /// More follows a whole value, as it would in JSONL.
    Trailing,
    TooDeep,
    /// The YAML that this JSON was made from does not parse.
    Yaml(String),
    /// It expands past a limit, which the sentence names.
    TooLarge(String),
}

impl SyntaxError {
    pub fn new(span: Span, reason: impl Into<Cow<'static, str>>) -> SyntaxError {
        SyntaxError { span, problem: Problem::Malformed(reason.into()) }
    }

    /// Whether the text is wrong whatever follows it, and however it is cut into lines.
    pub fn is_final(&self) -> bool {
        !matches!(self.problem, Problem::Unfinished(_) | Problem::Trailing)
    }

    pub fn is_unfinished(&self) -> bool {
        matches!(self.problem, Problem::Unfinished(_))
    }
}
