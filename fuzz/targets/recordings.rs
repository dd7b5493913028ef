//! Findings in a recording are carried to real places in it, and bring no fixes.
#![no_main]

use turnlint::analysis::{Options, Syntax};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (options, text) = turnlint_fuzz::file(input);
    turnlint_fuzz::check(text, options);
    let (_, findings) = turnlint_fuzz::check(text, Options { syntax: Syntax::Yaml, ..Options::default() });
    assert!(findings.iter().all(|finding| finding.fixes.is_empty()));
});
