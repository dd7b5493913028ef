//! What a transcript loads before a repair, to hold the repaired text against.

use rustc_hash::FxHashMap;

use super::{RowId, Transcript};
use crate::base::text::Text;
use crate::document::Document;
use crate::model::LineFacts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    Unloads,
    /// A branch that was rewound, or history that was compacted, is loaded again.
    Revives,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Loaded,
    /// A later prompt took its place.
    Rewound,
    Unloaded,
}

/// The standing of each line that has something to send, by uuid.
pub struct History(FxHashMap<u64, Standing>);

impl Transcript<'_> {
    fn sendable(&self) -> impl Iterator<Item = (RowId, u64)> {
        let is_sendable = |&row: &RowId| {
            let line = self.rows[row].line;
            (line.sent().is_some() || line.is(LineFacts::QUEUED_PROMPT)) && self.is_current(row)
        };
        (0..self.rows.len()).filter(is_sendable).map(|row| (row, self.rows[row].line.uuid.hash))
    }
}

impl History {
    pub fn of(document: &Document, text: Text) -> History {
        let transcript = Transcript::read(document, text);
        let (rows, loaded) = (&transcript.rows, transcript.loaded(document.options()));
        let prompts = transcript.path.iter().filter(|&&row| rows[row].line.is_prompt());
        let prompt_under: FxHashMap<_, _> = prompts.map(|&row| (rows[row].line.parent.hash, row)).collect();
        let is_replaced = |row: RowId| {
            let line = rows[row].line;
            line.is_prompt()
                && line.parent.is_present()
                && prompt_under.get(&line.parent.hash).is_some_and(|&other| other > row)
        };
        let standing = |row: RowId| {
            if loaded[row] {
                Standing::Loaded
            } else if is_replaced(row) {
                Standing::Rewound
            } else {
                Standing::Unloaded
            }
        };
        let mut history = FxHashMap::with_capacity_and_hasher(rows.len(), Default::default());
        history.extend(transcript.sendable().map(|(row, uuid)| (uuid, standing(row))));
        History(history)
    }

    /// What a changed text does to this history. A line may go, if any that comes in its place is loaded.
    pub fn harm(&self, document: &Document, text: Text) -> Option<Harm> {
        let transcript = Transcript::read(document, text);
        let loaded = transcript.loaded(document.options());
        let summary =
            (0..loaded.len()).rfind(|&row| loaded[row] && transcript.rows[row].line.is(LineFacts::SUMMARY));
        let is_compacted = |row: RowId| Some(row) < summary && !transcript.moved.contains_key(&row);
        let (mut still_loaded, mut adds_unloaded) = (0, false);
        for (row, uuid) in transcript.sendable() {
            match (self.0.get(&uuid), loaded[row]) {
                (Some(Standing::Loaded), true) => still_loaded += 1,
                (Some(Standing::Loaded), false) => return Some(Harm::Unloads),
                (Some(Standing::Rewound), true) => return Some(Harm::Revives),
                (Some(Standing::Unloaded), true) if is_compacted(row) => return Some(Harm::Revives),
                (None, false) => adds_unloaded = true,
                _ => {}
            }
        }
        let were_loaded = || self.0.values().filter(|&&standing| standing == Standing::Loaded).count();
        (adds_unloaded && still_loaded < were_loaded()).then_some(Harm::Unloads)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;

    /// A prompt, a reply and a second prompt, and then one more line under the given parent.
    fn transcript(parent: &str, is_summary: bool) -> String {
        let line = |uuid, parent: Option<&str>, role, is_summary| {
            let message = json!({"role": role, "content": "Words."});
            let line = json!({
                "uuid": uuid, "parentUuid": parent, "sessionId": "s", "type": role, "message": message,
                "isCompactSummary": is_summary,
            });
            format!("{line}\n")
        };
        line("first", None, "user", false)
            + &line("reply", Some("first"), "assistant", false)
            + &line("second", Some("reply"), "user", false)
            + &line("last", Some(parent), "user", is_summary)
    }

    fn harm_of_relinking(from: &str, to: &str, is_summary: bool) -> Option<Harm> {
        let [old, new] = [from, to].map(|parent| transcript(parent, is_summary));
        let read = |text: &str| Document::read(text, Arc::default());
        History::of(&read(&old), Text::Str(&old)).harm(&read(&new), Text::Str(&new))
    }

    #[test]
    fn a_link_may_neither_unload_nor_revive() {
        assert_eq!(harm_of_relinking("lost", "second", false), None);
        assert_eq!(harm_of_relinking("second", "reply", false), Some(Harm::Unloads));
        assert_eq!(harm_of_relinking("reply", "second", false), Some(Harm::Revives));
        assert_eq!(harm_of_relinking("lost", "second", true), Some(Harm::Revives));
    }
}
