//! What a transcript loads before a repair, to hold the repaired text against.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::{RowId, Transcript};
use crate::base::text::{Span, Text};
use crate::conversation::Entry;
use crate::conversation::pairing::{Call, Pairing, Verdict};
use crate::document::Document;
use crate::model::options::Options;
use crate::model::{LineFacts, MessageFacts};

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

pub struct History {
    /// Of each line that has something to send, by uuid.
    standings: FxHashMap<u64, Standing>,
    /// The lines that a later one with the same uuid replaces.
    pub superseded: Vec<Span>,
}

impl Transcript<'_> {
    fn sendable(&self) -> impl Iterator<Item = (RowId, u64)> {
        let is_sendable = |&row: &RowId| {
            let line = self.rows[row].line;
            (line.sent().is_some() || line.is(LineFacts::QUEUED_PROMPT)) && self.is_current(row)
        };
        (0..self.rows.len()).filter(is_sendable).map(|row| (row, self.rows[row].line.uuid.hash))
    }

    /// For each message that is loaded as the file stands, the uuids of its lines.
    pub fn loaded_messages(&self, options: &Options) -> Vec<Vec<u64>> {
        let (_, conversation) = self.gather(&self.client_path(), options);
        let uuid = |entry: &Entry| Some(conversation.line(*entry)?.uuid.hash);
        conversation
            .entries
            .chunk_by(|a, b| a.turn == b.turn)
            .map(|turn| turn.iter().filter_map(uuid).collect())
            .collect()
    }

    /// The rows that are loaded, less the calls and results that the client drops for want of the other.
    fn sent(&self, options: &Options) -> Vec<bool> {
        let (mut sent, conversation) = self.gather(&self.client_path(), options);
        let went_on = conversation.turns.iter().rposition(|turn| turn.facts.contains(MessageFacts::CONTENT));
        let is_dropped = |call: &&Call| {
            call.answer.is_none()
                && Some(call.turn as usize) < went_on
                && conversation.entry_of(call.block).message.blocks.len() == 1
        };
        let Pairing { calls, answers } = conversation.pairing();
        let orphans =
            answers.iter().filter(|answer| answer.verdict == Verdict::Orphan).map(|answer| answer.block);
        let dropped = calls.iter().filter(is_dropped).map(|call| call.block).chain(orphans);
        dropped.filter_map(|block| self.row_at(block.base)).for_each(|row| sent[row] = false);
        sent
    }
}

impl History {
    pub fn of(document: &Document, text: Text) -> History {
        let transcript = Transcript::read(document, text);
        let (rows, loaded) = (&transcript.rows, transcript.sent(document.options()));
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
        let mut standings = FxHashMap::with_capacity_and_hasher(rows.len(), Default::default());
        standings.extend(transcript.sendable().map(|(row, uuid)| (uuid, standing(row))));
        let superseded = (0..rows.len()).filter(|&row| !transcript.is_current(row));
        History {
            standings,
            superseded: superseded.map(|row| rows[row].place(rows[row].line.span)).collect(),
        }
    }

    /// Each line that a changed text loads and this one does not, with the one before, which may no longer merge with
    /// the next. A line may go without harm, if any that comes in its place is loaded.
    pub fn gains(&self, document: &Document, text: Text) -> Result<Vec<Span>, Harm> {
        let transcript = Transcript::read(document, text);
        let (rows, loaded) = (&transcript.rows, transcript.sent(document.options()));
        let summary = (0..loaded.len()).rfind(|&row| loaded[row] && rows[row].line.is(LineFacts::SUMMARY));
        let newest = LazyCell::new(|| transcript.gather(&transcript.newest_path(), document.options()).0);
        let is_compacted = |row: RowId, summary: RowId| {
            row < summary && transcript.depths[row] <= transcript.depths[summary]
        };
        let is_abandoned =
            |row: RowId| !newest[row] || summary.is_some_and(|summary| is_compacted(row, summary));
        let (mut gains, mut still_loaded, mut adds_unloaded) = (Vec::new(), 0, false);
        let mut previous = None;
        for (row, uuid) in transcript.sendable() {
            let line = rows[row].place(rows[row].line.span);
            match (self.standings.get(&uuid), loaded[row]) {
                (Some(Standing::Loaded), true) => still_loaded += 1,
                (Some(Standing::Loaded), false) => return Err(Harm::Unloads),
                (Some(Standing::Rewound), true) => return Err(Harm::Revives),
                (_, true) if is_abandoned(row) => return Err(Harm::Revives),
                (_, true) => gains.extend(previous.into_iter().chain([line])),
                (None, false) => adds_unloaded = true,
                _ => {}
            }
            previous = loaded[row].then_some(line).or(previous);
        }
        let were_loaded =
            || self.standings.values().filter(|&&standing| standing == Standing::Loaded).count();
        if adds_unloaded && still_loaded < were_loaded() { Err(Harm::Unloads) } else { Ok(gains) }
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
        History::of(&read(&old), Text::Str(&old)).gains(&read(&new), Text::Str(&new)).err()
    }

    #[test]
    fn a_link_may_neither_unload_nor_revive() {
        assert_eq!(harm_of_relinking("lost", "second", false), None);
        assert_eq!(harm_of_relinking("second", "reply", false), Some(Harm::Unloads));
        assert_eq!(harm_of_relinking("reply", "second", false), Some(Harm::Revives));
        assert_eq!(harm_of_relinking("lost", "second", true), Some(Harm::Revives));
    }
}
