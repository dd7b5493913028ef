//! What the fuzz targets share.

use std::path::Path;
use std::sync::Arc;

use turnlint::document::Document;
use turnlint::rules::Finding;
use turnlint::analysis::lint::lint;
use turnlint::model::options::Options;
use turnlint::settings::Settings;
use turnlint::base::text::Text;

/// An input is a file name on its first line, and then the file.
pub fn file(input: &str) -> (Options, &str) {
    let (name, text) = input.split_once('\n').unwrap_or(("", input));
    (Settings::default().options_for(Some(Path::new(name))), text)
}

/// Lints the text, and asserts that every finding lies on whole characters of it.
pub fn check(text: &str, options: Options) -> (Document, Vec<Finding>) {
    let document = Document::read(text, Arc::new(options));
    let findings = lint(&document, Text::Str(text)).into_findings().unwrap_or_default();
    for finding in &findings {
        for span in finding.spans() {
            assert!(text.get(span.range()).is_some(), "{} is at {span:?}", finding.rule.code);
        }
    }
    (document, findings)
}
