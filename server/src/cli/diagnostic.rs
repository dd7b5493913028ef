//! Findings as the reports show them: lines and columns from 1, with columns in characters.

use serde::Serialize;

use crate::analysis::printer::{Excerpt, Printer};
use crate::base::Severity;
use crate::base::position::{Position, positions};
use crate::document::Document;
use crate::rules::Finding;
use crate::syntax::fix::Applicability;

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
    pub applicability: Applicability,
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
            .map(|fix| Fix {
                title: fix.title.clone(),
                safe: fix.applicability == Applicability::Safe,
                applicability: fix.applicability,
            })
            .collect(),
        excerpt: (detail == Detail::Excerpt && !text.is_empty()).then(|| printer.excerpt(finding.span)),
    };
    findings.iter().map(describe).collect()
}
