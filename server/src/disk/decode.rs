//! Bytes as text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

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

pub fn read_text(path: &std::path::Path) -> std::io::Result<String> {
    Ok(decode(&std::fs::read(path)?).text.into_owned())
}
