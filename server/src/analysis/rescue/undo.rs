//! Telling what was written to a transcript after its repair from what the repair wrote.

use rustc_hash::FxHashSet;

use super::read;
use crate::base::text::BOM;
use crate::conversation::transcript::salvage;
use crate::document::Body;
use crate::model::{HashedStr, Line, LineKind};
use crate::syntax::json::Tree;

pub enum Added<'t> {
    /// Counted from 0, since the file has its exact bytes.
    Line(usize),
    /// One of several writes on a line.
    Part(&'t str),
}

/// What was added to `current` since it was repaired from `backup`.
pub fn added_since<'t>(backup: &str, current: &'t str) -> Vec<Added<'t>> {
    // A repair may have given each part of a torn line a line of its own.
    let parts = backup.lines().flat_map(|line| salvage::parts(line).into_iter().map(move |part| &line[part]));
    let parts: FxHashSet<_> = parts.collect();
    let uuid = |part: &&str| Some(HashedStr::under(Tree::parse(*part).whole_root()?, "uuid")?.hash);
    let known: FxHashSet<_> = parts.iter().filter_map(uuid).collect();

    let analysis = read(current);
    let transcript = analysis.transcript();
    let is_new = |line: &Line| line.uuid.is_present() && !known.contains(&line.uuid.hash);
    let rows = || transcript.rows.iter().enumerate();
    let first_turn =
        rows().find(|&(id, row)| is_new(row.line) && !transcript.is_inserted(id)).map(|(_, row)| row);

    // The new turns may hang on lines that the repair inserted.
    let above = |line: &&Line| {
        Some(transcript.rows[transcript.find(line.parent)?].line).filter(|parent| is_new(parent))
    };
    let needed = std::iter::successors(first_turn.map(|row| row.line), above).take(transcript.rows.len());
    let needed: FxHashSet<_> = needed.map(|line| line.uuid.hash).collect();

    let mut added = Vec::new();
    for (number, ((base, unit), text)) in analysis.document().units().zip(current.split('\n')).enumerate() {
        let follows_a_turn = first_turn.is_some_and(|first| first.base <= base);
        let is_added = match &unit.body {
            Body::Blank => false,
            Body::Broken(_) => {
                let writes: Vec<_> = salvage::parts(text).into_iter().map(|part| &text[part]).collect();
                let is_new = |part: &&&str| {
                    !parts.contains(**part) && uuid(part).is_none_or(|uuid| !known.contains(&uuid))
                };
                let new: Vec<_> = writes.iter().filter(is_new).map(|part| Added::Part(part)).collect();
                let is_all_new = !new.is_empty() && new.len() == writes.len();
                added.extend(new.into_iter().filter(|_| !is_all_new));
                is_all_new
            }
            Body::Line(line) if line.uuid.is_present() => {
                is_new(line) && (follows_a_turn || needed.contains(&line.uuid.hash))
            }
            Body::Line(line) if matches!(line.kind, LineKind::Pointer | LineKind::SetAside) => follows_a_turn,
            _ => follows_a_turn || !parts.contains(text.trim().trim_start_matches(BOM)),
        };
        added.extend(is_added.then_some(Added::Line(number)));
    }
    added
}
