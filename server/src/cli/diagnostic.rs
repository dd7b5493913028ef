//! Findings as the reports show them: lines and columns from 1, with columns in characters.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::Severity;
use crate::document::Document;
use crate::printer::{Excerpt, Printer};
use crate::rules::Finding;
use crate::syntax::fix::Grade;
use crate::syntax::json::skim::BOM;

#[derive(Serialize)]
pub struct Diagnostic {
    pub file: String,
    pub code: &'static str,
    pub severity: Severity,
    pub message: String,
    pub pointer: String,
    pub start: Position,
    pub end: Position,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Serialize)]
pub struct Related {
    pub message: String,
    pub start: Position,
    pub end: Position,
}

#[derive(Serialize)]
pub struct Fix {
    pub title: String,
    pub safe: bool,
    #[serde(skip)]
    pub grade: Grade,
}

/// What a report needs beyond the message and its place. Each costs a little, so each is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    None,
    Pointer,
    Excerpt,
}

pub fn describe(
    file: &str,
    document: &Document,
    text: &str,
    findings: &[Finding],
    detail: Detail,
) -> Vec<Diagnostic> {
    if findings.is_empty() {
        return Vec::new();
    }
    let spans = findings.iter().flat_map(Finding::spans);
    let positions = positions(text, spans.flat_map(|span| [span.start, span.end]).collect());
    let subjects = findings.iter().map(|finding| finding.span.start).collect();
    let mut printer = Printer::for_excerpts(document, text, subjects);
    let describe = |finding: &Finding| Diagnostic {
        file: file.to_owned(),
        code: finding.rule.code,
        severity: finding.severity,
        message: finding.message(),
        pointer: if detail == Detail::Pointer { printer.pointer(finding.span.start) } else { String::new() },
        start: positions[&finding.span.start],
        end: positions[&finding.span.end],
        related: (finding.related.iter())
            .map(|related| Related {
                message: related.label.to_string(),
                start: positions[&related.span.start],
                end: positions[&related.span.end],
            })
            .collect(),
        fixes: (finding.fixes.iter())
            .map(|fix| Fix { title: fix.title.clone(), safe: fix.grade == Grade::Safe, grade: fix.grade })
            .collect(),
        excerpt: (detail == Detail::Excerpt && !text.is_empty()).then(|| printer.excerpt(finding.span)),
    };
    findings.iter().map(describe).collect()
}

/// The position of each offset, in one sweep. Lines end where they do in LSP, so that both agree.
pub fn positions(text: &str, mut offsets: Vec<u32>) -> FxHashMap<u32, Position> {
    offsets.sort_unstable();
    let bytes = text.as_bytes();
    let mut counted = if text.starts_with(BOM) { BOM.len() } else { 0 };
    let mut position = Position { line: 1, column: 1 };
    let locate = |offset: u32| {
        let (from, to) = (counted, counted.max(offset as usize));
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[from..to]).map(|at| from + at);
        for at in breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")) {
            (position, counted) = (Position { line: position.line + 1, column: 1 }, at + 1);
        }
        position.column += text[counted..to].chars().count();
        counted = to;
        (offset, position)
    };
    offsets.into_iter().map(locate).collect()
}
