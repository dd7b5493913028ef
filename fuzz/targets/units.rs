//! Units lie on whole characters, and valid JSON has no syntax error.
#![no_main]

use turnlint::model::options::Syntax;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (options, text) = turnlint_fuzz::file(input);
    let is_json = options.syntax == Syntax::Json && serde_json::from_str::<serde_json::Value>(text).is_ok();
    let (document, _) = turnlint_fuzz::check(text, options);
    let spans: Vec<_> = (0..document.units().len()).map(|index| document.span_of_unit(index)).collect();
    assert!(spans.iter().all(|span| text.get(span.range()).is_some()));
    assert!(!(is_json && document.is_broken()));
});
