//! Lines and columns as reports show them: from 1, with columns in characters.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::text::BOM;

#[derive(Clone, Copy, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The position of each offset, in one sweep. Lines end where they do in LSP, so that both agree.
pub fn positions(text: &str, mut offsets: Vec<u32>) -> FxHashMap<u32, Position> {
    offsets.sort_unstable();
    let bytes = text.as_bytes();
    let mut counted = if text.starts_with(BOM) { BOM.len() } else { 0 };
    let mut position = Position { line: 1, column: 1 };
    let locate = |offset: u32| {
        let (from, to) = (counted, counted.max(offset as usize));
        let breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[from..to]).map(|at| from + at);
        for at in breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")) {
            (position, counted) = (Position { line: position.line + 1, column: 1 }, at + 1);
        }
        position.column += text[counted..to].chars().count();
        counted = to;
        (offset, position)
    };
    offsets.into_iter().map(locate).collect()
}
