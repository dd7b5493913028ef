//! Escapes that stand for half a character. JSON's grammar allows them; Rust's parsers do not.

use std::ops::Range;

pub const REPLACEMENT: &str = "\\ufffd";

/// Overwrites each lone surrogate escape with one of the same length, and returns where they were.
pub fn mask(json: &mut String) -> Vec<Range<usize>> {
    let mut lone = Vec::new();
    let mut at = 0;
    while let Some(found) = json.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        match (code_unit(json, at), code_unit(json, at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 12,
            (Some(0xD800..=0xDFFF), _) => {
                json.replace_range(at..at + 6, REPLACEMENT);
                lone.push(at..at + 6);
                at += 6;
            }
            _ => at += 2,
        }
    }
    lone
}

fn code_unit(json: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}
