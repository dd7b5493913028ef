//! Finds where values end without reading them, so that a document can be cut into units.
//!
//! These functions are right on valid JSON and merely terminate on the rest: the parser judges each unit.

use memchr::{memchr, memchr2, memmem};

use super::Tree;
use crate::base::text::BOM;

/// The end of the whitespace and comments at `at`, or `None` if the text ends inside a comment.
pub fn trivia_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        match &bytes[at..] {
            [b' ' | b'\t' | b'\r' | b'\n', ..] => at += 1,
            [b'/', b'/', rest @ ..] => at += 2 + memchr2(b'\n', b'\r', rest)?,
            [b'/', b'*', rest @ ..] => at += 4 + memmem::find(rest, b"*/")?,
            _ => return Some(at),
        }
    }
}

/// Where the document's first value starts.
pub fn root_start(text: &str) -> Option<usize> {
    trivia_end(text.as_bytes(), if text.starts_with(BOM) { BOM.len() } else { 0 })
}

/// The end of the string whose opening quote is at `start`.
pub fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += memchr(b'"', &bytes[at..])?;
        let backslashes = bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count();
        at += 1;
        if backslashes % 2 == 0 {
            return Some(at);
        }
    }
}

/// The end of the value that starts at `start`.
pub fn value_end(bytes: &[u8], start: usize) -> Option<usize> {
    match bytes.get(start)? {
        b'"' => string_end(bytes, start),
        b'{' | b'[' => container_end(bytes, start),
        _ => {
            let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
            let length = bytes[start..].iter().take_while(is_part).count();
            (length > 0).then_some(start + length)
        }
    }
}

fn container_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    let mut depth = 0_usize;
    loop {
        at = match bytes.get(at)? {
            b'"' => string_end(bytes, at)?,
            b'/' => trivia_end(bytes, at)?.max(at + 1),
            b'{' | b'[' => {
                depth += 1;
                at + 1
            }
            b'}' | b']' if depth == 1 => return Some(at + 1),
            b'}' | b']' => {
                depth -= 1;
                at + 1
            }
            _ => at + 1,
        };
    }
}

/// Where the next item starts, past the comma that follows a value, and whether there was one.
pub fn next_item(bytes: &[u8], value_end: usize) -> Option<(usize, bool)> {
    let at = trivia_end(bytes, value_end)?;
    if bytes.get(at) == Some(&b',') { Some((trivia_end(bytes, at + 1)?, true)) } else { Some((at, false)) }
}

/// The decoded key of the member at `start`, and where its value starts.
pub fn member(text: &str, start: usize) -> Option<(String, usize)> {
    let bytes = text.as_bytes();
    bytes.get(start).filter(|&&byte| byte == b'"')?;
    let key_end = string_end(bytes, start)?;
    let key = Tree::parse(&text[start..key_end]).root()?.as_str()?.to_owned();
    let colon = trivia_end(bytes, key_end).filter(|&at| bytes.get(at) == Some(&b':'))?;
    Some((key, trivia_end(bytes, colon + 1)?))
}
