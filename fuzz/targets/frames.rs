//! Any bytes are read to their end without a panic.
#![no_main]

use turnlint::lsp::frames;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut rest = input;
    while frames::read(&mut rest).is_some() {}
    assert!(rest.is_empty(), "the reader gave up before the end of the stream");
});
