//! Fixes come to an end, and none is refused for breaking the JSON or losing content.
#![no_main]

use turnlint::analysis::{Applicability, Refusal};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (options, text) = turnlint_fuzz::file(input);
    let (analysis, _) = turnlint_fuzz::check(text, options);
    for grade in [Applicability::Safe, Applicability::Unsafe] {
        for fix in analysis.fix_all(grade).iter().flat_map(|fixed| &fixed.refused) {
            let is_bug = matches!(fix.why, Refusal::Endless | Refusal::BreaksSyntax | Refusal::LosesContent);
            assert!(!is_bug, "{}: {}", fix.title, fix.why);
        }
    }
});
