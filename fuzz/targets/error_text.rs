//! Any pasted error is explained, at real places in the file.
#![no_main]

use turnlint::analysis::explain::{File, explain};
use turnlint::base::text::Text;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (error, rest) = input.split_once('\n').unwrap_or((input, ""));
    let (options, text) = turnlint_fuzz::file(rest);
    let (document, findings) = turnlint_fuzz::check(text, options);
    let explanation =
        explain(error, Some(File { document: &document, text: Text::Str(text), findings: &findings }));
    assert!(explanation.places.iter().all(|place| text.get(place.span.range()).is_some()));
});
