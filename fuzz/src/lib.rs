//! What the fuzz targets share.

use std::path::Path;
use std::sync::Arc;

use turnlint::analysis::{Analysis, Finding, Options};
use turnlint::settings::Settings;

/// An input is a file name on its first line, and then the file.
pub fn file(input: &str) -> (Options, &str) {
    let (name, text) = input.split_once('\n').unwrap_or(("", input));
    (Settings::default().options_for(Some(Path::new(name))), text)
}

/// Lints the text, and asserts that every finding lies on whole characters of it.
pub fn check(text: &str, options: Options) -> (Analysis<'_>, Vec<Finding>) {
    let mut analysis = Analysis::new(text, Arc::new(options));
    let findings = analysis.lint().into_findings().unwrap_or_default();
    for finding in &findings {
        for span in finding.spans() {
            assert!(text.get(span.range()).is_some(), "{} is at {span:?}", finding.rule.code);
        }
    }
    (analysis, findings)
}
