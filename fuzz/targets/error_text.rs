//! Any pasted error is explained, at real places in the file.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (error, rest) = input.split_once('\n').unwrap_or((input, ""));
    let (options, text) = turnlint_fuzz::file(rest);
    let (analysis, findings) = turnlint_fuzz::check(text, options);
    let explanation = analysis.explain(error, &findings);
    assert!(explanation.places.iter().all(|place| text.get(place.span.range()).is_some()));
});
