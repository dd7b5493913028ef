//! Findings as the reports show them: lines and columns from 1, with columns in characters.

use serde::Serialize;

use crate::analysis::{Analysis, Applicability, Excerpt, Finding};
use crate::base::Severity;
use crate::base::position::{Position, positions};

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

pub fn describe(file: &str, analysis: &Analysis, findings: &[Finding], detail: Detail) -> Vec<Diagnostic> {
    if findings.is_empty() {
        return Vec::new();
    }
    let spans = findings.iter().flat_map(Finding::spans);
    let text = analysis.text().whole();
    let positions = positions(&text, spans.flat_map(|span| [span.start, span.end]).collect());
    let marked: Vec<_> = findings.iter().map(|finding| finding.span).collect();
    let (pointers, excerpts) = match detail {
        Detail::Pointer => (analysis.pointers(&marked), Vec::new()),
        Detail::Excerpt if !text.is_empty() => (Vec::new(), analysis.excerpts(&marked)),
        Detail::Excerpt | Detail::None => Default::default(),
    };
    let (mut pointers, mut excerpts) = (pointers.into_iter(), excerpts.into_iter());
    let describe = |finding: &Finding| Diagnostic {
        file: file.to_owned(),
        code: finding.rule.code,
        severity: finding.severity,
        message: finding.message(),
        pointer: pointers.next().unwrap_or_default(),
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
        excerpt: excerpts.next(),
    };
    findings.iter().map(describe).collect()
}
