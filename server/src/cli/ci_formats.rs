//! The reports that CI services read: SARIF, and GitHub's workflow commands.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::diagnostic::Diagnostic;
use crate::analysis::catalogue;
use crate::base::Severity;
use crate::base::display::inert;
use crate::base::position::Position;

pub fn github(diagnostic: &Diagnostic) -> String {
    let Diagnostic { code, start, end, .. } = diagnostic;
    let level = if diagnostic.severity == Severity::Hint { "notice" } else { diagnostic.severity.name() };
    // The runner also takes `##[…]` anywhere in a line for a command.
    let escape = |text: &str| inert(text).replace('%', "%25").replace("##[", "## [");
    let file = escape(&diagnostic.file).replace(':', "%3A").replace(',', "%2C");
    // GitHub drops an annotation that has columns and spans lines.
    let columns = if start.line == end.line {
        format!(",col={},endColumn={}", start.column, end.column)
    } else {
        String::new()
    };
    let message = escape(&diagnostic.message);
    format!(
        "::{level} file={file},line={},endLine={}{columns},title=turnlint ({code})::{message}\n",
        start.line, end.line
    )
}

pub fn sarif(diagnostics: &[Diagnostic], failures: &[String]) -> Value {
    let used: Vec<_> =
        catalogue::all().filter(|rule| diagnostics.iter().any(|found| found.code == rule.code)).collect();
    let rules = used.iter().map(|rule| {
        json!({
            "id": rule.code,
            "shortDescription": {"text": rule.summary()},
            "help": {"text": rule.paragraphs().join("\n\n")},
            "defaultConfiguration": {"level": level(rule.severity)},
        })
    });
    let results = diagnostics.iter().map(|found| {
        let related = found.related.iter().enumerate().map(|(id, related)| {
            json!({"id": id, "physicalLocation": location(&found.file, related.start, related.end), "message": message(&related.message)})
        });
        json!({
            "ruleId": found.code,
            "level": level(found.severity),
            "message": message(&found.message),
            "locations": [{"physicalLocation": location(&found.file, found.start, found.end)}],
            "relatedLocations": Value::from_iter(related),
        })
    });
    let notifications = failures.iter().map(|failure| json!({"level": "error", "message": message(failure)}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "turnlint", "version": env!("CARGO_PKG_VERSION"), "rules": Value::from_iter(rules)}},
            "invocations": [{"executionSuccessful": failures.is_empty(), "toolExecutionNotifications": Value::from_iter(notifications)}],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results),
        }],
    })
}

fn level(severity: Severity) -> &'static str {
    if severity == Severity::Hint { "note" } else { severity.name() }
}

/// In SARIF, square brackets make a link even in plain text.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]")})
}

fn location(file: &str, start: Position, end: Position) -> Value {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = file.replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = if std::path::Path::new(file).is_absolute() { "file:///" } else { "" };
    json!({
        "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(path.trim_start_matches('/'), RESERVED))},
        "region": {"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column},
    })
}
