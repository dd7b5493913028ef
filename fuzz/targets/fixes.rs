//! Fixes come to an end, and never break the JSON.
#![no_main]

use turnlint::document::Format;
use turnlint::finding::Grade;
use turnlint::fix::fix_all;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (options, text) = turnlint_fuzz::file(input);
    let (document, findings) = turnlint_fuzz::check(text, options);
    for grade in [Grade::Safe, Grade::Unsafe] {
        // A repair that would lose history is meant to be refused.
        if let Err(refusal) = fix_all(&document, text, &findings, grade) {
            assert_eq!(document.format(), Some(Format::Transcript), "{refusal}");
        }
    }
});
