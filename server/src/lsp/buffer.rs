//! An open document: its text, its units and its latest findings.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent};

use crate::analysis::{Analysis, Finding, Options, Outcome};
use crate::base::text::{self, Span, Text};

pub type Lint = fn(&mut Analysis<'static>) -> Outcome;

/// What the client counts columns in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

pub struct Buffer {
    /// It shares its text with the analysis, and outlives a panic there.
    rope: Rope,
    encoding: Encoding,
    pub version: i32,
    pub language: String,
    /// `None` after a panic, whose leftovers cannot be trusted.
    analysis: Option<Analysis<'static>>,
    pub findings: Vec<Finding>,
    /// Whether the client holds diagnostics that must be replaced or cleared.
    pub is_published: bool,
    /// The last few versions for which fixes were offered. They share their text with `rope`.
    offered: VecDeque<(i32, Rope)>,
}

impl Buffer {
    pub fn open(text: &str, version: i32, language: String, encoding: Encoding, options: Options) -> Buffer {
        let analysis = catch_unwind(AssertUnwindSafe(|| Analysis::editable(text, Arc::new(options)))).ok();
        let rope = analysis.as_ref().map_or(Text::Str(text), Analysis::text).to_rope();
        Buffer {
            rope,
            encoding,
            version,
            language,
            analysis,
            findings: Vec::new(),
            is_published: false,
            offered: VecDeque::new(),
        }
    }

    pub fn text(&self) -> Text<'_> {
        Text::Rope(&self.rope)
    }

    pub fn analysis(&self) -> Option<&Analysis<'static>> {
        self.analysis.as_ref()
    }

    pub fn is_transcript(&self) -> bool {
        self.analysis().is_some_and(Analysis::is_transcript)
    }

    /// A client applies a repair first and asks for its backup afterwards, perhaps after it has saved.
    pub fn keep_for_backup(&mut self) {
        const KEPT: usize = 4;
        if self.is_transcript() && self.offered.front().is_none_or(|(version, _)| *version != self.version) {
            self.offered.push_front((self.version, self.rope.clone()));
            self.offered.truncate(KEPT);
        }
    }

    pub fn text_of_version(&self, version: &str) -> Option<String> {
        self.offered.iter().find(|(kept, _)| kept.to_string() == version).map(|(_, rope)| rope.to_string())
    }

    pub fn has_options(&self, options: &Options) -> bool {
        self.analysis().is_none_or(|analysis| **analysis.options() == *options)
    }

    pub fn change(&mut self, change: &TextDocumentContentChangeEvent) {
        let (old, new) = match change.range {
            Some(range) => (self.span(range), change.text.as_str()),
            None => difference(&self.text().whole(), &change.text),
        };
        match &mut self.analysis {
            Some(analysis) => {
                analysis.edit(old, new);
                self.rope = analysis.text().to_rope();
            }
            None => text::replace(&mut self.rope, old, new),
        }
    }

    /// Brings the findings up to date, and says whether the document is ours.
    pub fn lint(&mut self, options: Options, lint: Lint) -> bool {
        self.findings.clear();
        let mut analysis = match self.analysis.take() {
            Some(analysis) if **analysis.options() == options => analysis,
            _ => Analysis::editable(&self.text().whole(), Arc::new(options)),
        };
        let findings = lint(&mut analysis).into_findings();
        self.analysis = Some(analysis);
        findings.map(|findings| self.findings = findings).is_some()
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> u32 {
        let rope = &self.rope;
        let Some(line) = rope.get_line(position.line as usize) else { return rope.len_bytes() as u32 };
        let line_break = line
            .chars_at(line.len_chars())
            .reversed()
            .take_while(|character| matches!(character, '\n' | '\r'));
        let line = line.slice(..line.len_chars() - line_break.count());
        let column = position.character as usize;
        let character = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
        };
        (rope.line_to_byte(position.line as usize) + line.char_to_byte(character)) as u32
    }

    pub fn span(&self, range: Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span::new(start.min(end), start.max(end))
    }

    pub fn position(&self, offset: u32) -> Position {
        let rope = &self.rope;
        let offset = rope.len_bytes().min(offset as usize);
        let line = rope.byte_to_line(offset);
        let column = match self.encoding {
            Encoding::Utf8 => offset - rope.line_to_byte(line),
            Encoding::Utf16 => {
                rope.char_to_utf16_cu(rope.byte_to_char(offset))
                    - rope.char_to_utf16_cu(rope.line_to_char(line))
            }
        };
        Position::new(line as u32, column as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }
}

/// The one stretch of `old` to replace, and the part of `new` that replaces it.
pub fn difference<'n>(old: &str, new: &'n str) -> (Span, &'n str) {
    let same = |(a, b): &(u8, u8)| a == b;
    let mut start = new.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(same).count());
    // LSP has no position between the two bytes of a CRLF.
    start -= usize::from(new[..start].ends_with('\r'));
    let shared = old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(same).count();
    let mut end = new.ceil_char_boundary(new.len() - shared);
    end += usize::from(new[end..].starts_with('\n'));
    (Span::from(start..old.len() - (new.len() - end)), &new[start..end])
}
