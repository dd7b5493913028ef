//! What a line that does not parse is made of.

use std::ops::Range;

use crate::syntax::json::{Tree, skim};

/// How the client starts a record.
const OPENINGS: [&str; 2] = ["{\"parentUuid\"", "{\"type\""];

/// Each try parses the rest of the line.
const MOST_TRIES: usize = 64;

/// Each write, whole or cut short. Between two of them there is nothing but whitespace and NUL bytes.
pub fn parts(line: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = skim::root_start(line).unwrap_or_default();
    for stretch in line[start..].split('\0') {
        let end = start + stretch.trim_end().len();
        let mut at = start;
        while at < end {
            at = end - line[at..end].trim_start().len();
            let length = first_length(&line[at..end]);
            parts.push(at..at + length);
            at += length;
        }
        start += stretch.len() + 1;
    }
    parts
}

fn first_length(text: &str) -> usize {
    if let Some(record) = record_at(text) {
        return record.text().len();
    }
    // Blocks open with a `type` too, and a tool's output can hold anything.
    let is_next_write = |&at: &usize| match record_at(&text[at..]) {
        Some(record) => {
            let is_last = text[at + record.text().len()..].chars().next().is_none_or(|next| next == '{');
            is_last && record.root().is_some_and(|root| root.has("sessionId") || root.has("messageId"))
        }
        None => text[at..].starts_with(OPENINGS[0]),
    };
    // In JSON that is whole, an object follows a colon, a comma or a bracket.
    let may_open = |&at: &usize| {
        !text[..at].trim_end().ends_with([':', ',', '['])
            || OPENINGS.iter().any(|key| text[at..].starts_with(key))
    };
    let starts = text.match_indices("{\"").map(|(at, _)| at).filter(|&at| at > 0);
    starts.filter(may_open).take(MOST_TRIES).find(is_next_write).unwrap_or(text.len())
}

pub fn is_record(part: &str) -> bool {
    record_at(part).is_some()
}

fn record_at(text: &str) -> Option<Tree<'_>> {
    let end = text.starts_with('{').then(|| skim::value_end(text.as_bytes(), 0))??;
    Some(Tree::parse(&text[..end])).filter(|tree| tree.error.is_none())
}
