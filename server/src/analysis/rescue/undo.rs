//! Telling what was written to a transcript after its repair from what the repair wrote.

use rustc_hash::FxHashSet;

use super::read;
use crate::conversation::transcript::salvage;
use crate::document::Body;
use crate::model::{HashedStr, Line, LineKind};
use crate::syntax::json::Tree;

/// The lines of `current`, counted from 0, that were added since it was repaired from `backup`.
pub fn lines_added(backup: &str, current: &str) -> Vec<usize> {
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
    let last_known = rows().rfind(|(_, row)| known.contains(&row.line.uuid.hash)).map(|(_, row)| row.base);
    // The new turns may hang on lines that the repair inserted.
    let above = |line: &&Line| {
        Some(transcript.rows[transcript.find(line.parent)?].line).filter(|parent| is_new(parent))
    };
    let needed = std::iter::successors(first_turn.map(|row| row.line), above).take(transcript.rows.len());
    let needed: FxHashSet<_> = needed.map(|line| line.uuid.hash).collect();

    let units = analysis.document().units().zip(current.split('\n')).enumerate();
    let added = units.filter(|&(_, ((base, unit), text))| {
        let follows_a_turn = first_turn.is_some_and(|first| first.base <= base);
        match unit.body.line() {
            _ if matches!(unit.body, Body::Blank) => false,
            Some(line) if line.uuid.is_present() => {
                is_new(line) && (follows_a_turn || needed.contains(&line.uuid.hash))
            }
            Some(line) if matches!(line.kind, LineKind::Pointer | LineKind::SetAside) => follows_a_turn,
            _ => Some(base) > last_known && (follows_a_turn || !parts.contains(text.trim())),
        }
    });
    added.map(|(number, _)| number).collect()
}
