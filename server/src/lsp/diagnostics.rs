//! Findings as LSP diagnostics.

use tower_lsp::lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, Range,
    Url,
};

use super::buffer::Buffer;
use crate::analysis::Finding;
use crate::analysis::catalogue::LIMIT_EXCEEDED;
use crate::base::Severity;
use crate::settings::Mistake;

const MOST_SHOWN: usize = 1000;

pub fn all(uri: &Url, buffer: &Buffer) -> Vec<Diagnostic> {
    let (shown, hidden) = buffer.findings.split_at(buffer.findings.len().min(MOST_SHOWN));
    let notice = hidden.first().map(|first| {
        let cause = format!(
            "{} more findings from here on are not shown. `turnlint check` lists them all.",
            hidden.len()
        );
        Diagnostic {
            severity: Some(DiagnosticSeverity::INFORMATION),
            ..one(uri, buffer, &LIMIT_EXCEEDED.at(first.span, cause))
        }
    });
    shown.iter().map(|finding| one(uri, buffer, finding)).chain(notice).collect()
}

pub fn one(uri: &Url, buffer: &Buffer, finding: &Finding) -> Diagnostic {
    let related = finding.related.iter().map(|related| DiagnosticRelatedInformation {
        location: Location::new(uri.clone(), buffer.range(related.span)),
        message: related.label.to_string(),
    });
    Diagnostic {
        range: buffer.range(finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.code.to_owned())),
        source: Some("turnlint".to_owned()),
        message: finding.message(),
        related_information: (!finding.related.is_empty()).then(|| related.collect()),
        ..Diagnostic::default()
    }
}

/// It takes in the whole line, which needs no count of columns in the client's encoding.
pub fn in_settings(mistake: &Mistake) -> Diagnostic {
    const PAST_ANY_LINE: u32 = i32::MAX as u32;
    let line = mistake.line.unwrap_or_default() as u32;
    Diagnostic {
        range: Range::new(Position::new(line, 0), Position::new(line, PAST_ANY_LINE)),
        severity: Some(DiagnosticSeverity::ERROR),
        source: Some("turnlint".to_owned()),
        message: format!(
            "Invalid settings: {}. Until this is mended, the last good ones apply.",
            mistake.cause
        ),
        ..Diagnostic::default()
    }
}
