//! jsonc-parser's scanner, held to strict JSON tokens and carried past lone surrogates.

use std::borrow::Cow;

use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseStringErrorKind, Scanner, ScannerOptions};

use super::{Problem, SyntaxError, skim};
use crate::base::surrogates;
use crate::base::text::Span;

const STRICT: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) struct Tokens<'a> {
    text: &'a str,
    scanner: Scanner<'a>,
    /// Where the scanner's text starts: it cannot resume after an error, so it is replaced.
    base: usize,
    previous_end: usize,
    pub lone_surrogates: Vec<Span>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str, start: usize) -> Tokens<'a> {
        let scanner = Scanner::new(&text[start..], &STRICT);
        Tokens { text, scanner, base: start, previous_end: start, lone_surrogates: Vec::new() }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<(Token<'a>, Span)>, SyntaxError> {
        let scanned = self.scanner.scan();
        let start = self.base + self.scanner.token_start();
        self.refuse_foreign_space(start)?;
        let token = match scanned {
            Ok(token) => token,
            Err(error) => Some(self.string_with_lone_surrogates(start, &error)?),
        };
        self.previous_end = self.base + self.scanner.token_end();
        Ok(token.map(|token| (token, Span::from(start..self.previous_end))))
    }

    /// The scanner skips no-break spaces and the like, which every JSON reader refuses.
    #[inline]
    fn refuse_foreign_space(&self, token_start: usize) -> Result<(), SyntaxError> {
        let gap = &self.text.as_bytes()[self.previous_end..token_start];
        let Some(at) = gap.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r' | b'\n')) else {
            return Ok(());
        };
        let span = Span::from(self.previous_end + at..token_start);
        Err(SyntaxError::new(span, "only spaces, tabs and line breaks may separate values"))
    }

    #[cold]
    fn string_with_lone_surrogates(
        &mut self,
        start: usize,
        error: &ParseError,
    ) -> Result<Token<'a>, SyntaxError> {
        if !matches!(error.kind(), ParseErrorKind::String(_)) {
            return Err(self.describe(error, self.base));
        }
        let end = skim::string_end(self.text.as_bytes(), start).unwrap_or(self.text.len());
        let mut masked = self.text[start..end].to_owned();
        let lone = surrogates::mask(&mut masked);
        let Some(Token::String(value)) =
            Scanner::new(&masked, &STRICT).scan().map_err(|error| self.describe(&error, start))?
        else {
            return Err(self.describe(error, self.base));
        };
        self.lone_surrogates.extend(lone.into_iter().map(|range| Span::from(range).shifted(start as u32)));
        self.resume_at(end);
        Ok(Token::String(Cow::Owned(value.into_owned())))
    }

    /// Passes over the container that opens at `start`, unread.
    pub fn skip_value(&mut self, start: u32) -> Option<Span> {
        let end = skim::value_end(self.text.as_bytes(), start as usize)?;
        self.resume_at(end);
        Some(Span::from(start as usize..end))
    }

    pub fn resume_at(&mut self, offset: usize) {
        self.scanner = Scanner::new(&self.text[offset..], &STRICT);
        (self.base, self.previous_end) = (offset, offset);
    }

    fn describe(&self, error: &ParseError, base: usize) -> SyntaxError {
        let span = Span::from(base + error.range().start..base + error.range().end);
        let opening = Span::new(span.start, span.start + 1);
        let at_line_end = matches!(self.text.as_bytes().get(span.start as usize), Some(b'\n' | b'\r'));
        match error.kind() {
            ParseErrorKind::String(ParseStringErrorKind::UnterminatedStringLiteral) => {
                SyntaxError { span: opening, problem: Problem::Unfinished("this string is not closed") }
            }
            ParseErrorKind::UnterminatedCommentBlock => {
                SyntaxError { span: opening, problem: Problem::Unfinished("this comment is not closed") }
            }
            ParseErrorKind::String(ParseStringErrorKind::UnexpectedControlCharacter) if at_line_end => {
                SyntaxError::new(Span::empty(span.start), "the line ends inside a string")
            }
            kind => SyntaxError::new(span, kind.to_string().to_lowercase()),
        }
    }
}
