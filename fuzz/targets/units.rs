//! Every finding can be printed, and valid JSON has no syntax error.
#![no_main]

use turnlint::analysis::Syntax;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (options, text) = turnlint_fuzz::file(input);
    let is_json = options.syntax == Syntax::Json && serde_json::from_str::<serde_json::Value>(text).is_ok();
    let (analysis, findings) = turnlint_fuzz::check(text, options);
    let spans: Vec<_> = findings.iter().map(|finding| finding.span).collect();
    assert_eq!(analysis.excerpts(&spans).len(), analysis.pointers(&spans).len());
    assert!(!(is_json && analysis.is_broken()));
});
