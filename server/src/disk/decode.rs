//! Bytes as text.

use std::borrow::Cow;
use std::collections::VecDeque;

use encoding_rs::{Encoding, UTF_8};
use rustc_hash::FxHashMap;
use serde::de::IgnoredAny;

pub struct Decoded<'b> {
    /// Borrowed if it is the very bytes, as it must be to be written back. A byte order mark stays in it.
    pub text: Cow<'b, str>,
    /// Where the first bytes stood that are no character, and were replaced.
    pub first_invalid: Option<u32>,
}

/// UTF-8, unless a byte order mark says otherwise.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let (text, had_errors) = encoding.decode_without_bom_handling(bytes);
    let first_invalid = (had_errors && encoding == UTF_8).then(|| Encoding::utf8_valid_up_to(bytes) as u32);
    Decoded { text, first_invalid }
}

/// `new` as bytes, where `old` had some that are no character: each line that has not changed gets its own back.
/// `None` if one that has changed is a whole record, since that was saved in another encoding and not cut short.
pub fn encode_lines(old: &[u8], new: &str) -> Option<Vec<u8>> {
    let lines = old.split(|&byte| byte == b'\n').filter(|line| str::from_utf8(line).is_err());
    let mut originals: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
    lines.for_each(|line| originals.entry(String::from_utf8_lossy(line)).or_default().push_back(line));
    let restored = new
        .split('\n')
        .map(|line| originals.get_mut(line).and_then(VecDeque::pop_front).unwrap_or(line.as_bytes()));
    let bytes = restored.collect::<Vec<_>>().join(&b'\n');
    let is_torn = |line: &str| serde_json::from_str::<IgnoredAny>(line).is_err();
    originals.iter().all(|(line, changed)| changed.is_empty() || is_torn(line)).then_some(bytes)
}

pub fn read_text(path: &std::path::Path) -> std::io::Result<String> {
    Ok(decode(&std::fs::read(path)?).text.into_owned())
}
