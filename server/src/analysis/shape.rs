//! `turnlint shape`: the structure of a conversation, safe to paste into a bug report.
//!
//! Nothing from the file is copied through. Each word here is a number, comes from turnlint's own tables,
//! or is an id that passed `shown_id`.

use rustc_hash::FxHashMap;

use crate::base::display::count;
use crate::base::position::positions;
use crate::base::secrets;
use crate::base::text::Text;
use crate::conversation::{self, Conversation, Located, Origin};
use crate::document::{Document, Format};
use crate::knowledge::{fields, models};
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::Finding;

/// How many turns are shown on each side of a finding, and at the end when there is none.
const NEARBY_TURNS: usize = 2;
const LONGEST_ID: usize = 64;
const MODEL_WORDS: &[&str] = &["claude", "opus", "sonnet", "haiku", "fable", "mythos", "latest"];

/// A line of the report, and the offset whose line number leads it.
type Row = (Option<u32>, String);

pub fn shape(document: &Document, text: &str, findings: &[Finding], everything: bool) -> String {
    let kind = match document.format() {
        Some(Format::Transcript) => "Claude Code transcript",
        Some(Format::Capture) => "stream-json capture",
        _ if document.is_lines() => "JSONL",
        _ => "JSON",
    };
    let mut rows = vec![(None, format!("turnlint {}: {kind}", env!("CARGO_PKG_VERSION")))];
    let mut aliases = FxHashMap::default();
    let mut number = 0;
    conversation::for_each(document, Text::Str(text), |conversation| {
        number += 1;
        let shown = shown_turns(conversation, findings, everything, number == 1);
        if shown.contains(&true) {
            rows.push((None, heading(conversation, number)));
            describe_turns(conversation, &shown, &mut aliases, &mut rows);
        }
    });
    rows.push((None, format!("\n{}", count(findings.len(), "finding"))));
    rows.extend(findings.iter().map(|finding| {
        (Some(finding.span.start), format!("{}[{}]", finding.severity.name(), finding.rule.code))
    }));
    let lines = positions(text, rows.iter().filter_map(|(offset, _)| *offset).collect());
    let render = |(offset, words): &Row| match offset {
        Some(offset) => format!("  line {:<6} {words}\n", lines[offset].line),
        None => format!("{words}\n"),
    };
    rows.iter().map(render).collect()
}

fn shown_turns(
    conversation: &Conversation,
    findings: &[Finding],
    everything: bool,
    is_first: bool,
) -> Vec<bool> {
    let total = conversation.turns.len();
    let mut shown = vec![everything; total];
    let mut show_around =
        |turn: usize| shown[turn.saturating_sub(NEARBY_TURNS)..total.min(turn + NEARBY_TURNS + 1)].fill(true);
    let recorded = conversation
        .resumed_from()
        .and_then(|transcript| Some(transcript.recorded_errors().first()?.span.start));
    let mut previous_end = conversation.entries.first().map_or(0, |first| first.base);
    for entry in &conversation.entries {
        // A finding between two messages, such as a torn line or a broken link, belongs to the later one.
        let stretch = previous_end.min(entry.base)..entry.span().end;
        let next = findings.get(findings.partition_point(|finding| finding.span.start < stretch.start));
        if next
            .map(|finding| finding.span.start)
            .into_iter()
            .chain(recorded)
            .any(|offset| stretch.contains(&offset))
        {
            show_around(entry.turn as usize);
        }
        previous_end = stretch.end;
    }
    if is_first && total > 0 && (findings.is_empty() || recorded > Some(previous_end)) {
        show_around(total - 1);
    }
    shown
}

fn heading(conversation: &Conversation, number: usize) -> String {
    let mut facts = vec![count(conversation.turns.len(), "turn")];
    facts.extend((conversation.origin == Origin::Unloaded).then(|| "not loaded on resume".to_owned()));
    facts.extend(conversation.model_id().map(|id| format!("model {}", shown_model(&id))));
    if let Some(transcript) = conversation.transcript {
        facts.extend(transcript.newest.map(|_| format!("Claude Code {}", transcript.client())));
        facts.extend(transcript.recorded_errors().first().map(|_| "it ends in a recorded error".to_owned()));
    }
    format!("\nConversation {number}: {}", facts.join(", "))
}

/// A platform's model id can hold an account number, and a gateway's anything at all.
fn shown_model(id: &str) -> String {
    let Some(start) = id.find("claude-") else { return "(not Claude)".to_owned() };
    let is_known = |word: &&str| {
        MODEL_WORDS.contains(word) || word.len() <= 8 && word.bytes().all(|byte| byte.is_ascii_digit())
    };
    let words = || {
        id[start..]
            .split(['-', '@', ':', '[', '.'])
            .take_while(is_known)
            .take(6)
            .collect::<Vec<_>>()
            .join("-")
    };
    models::find(id).map_or_else(words, |model| model.id.to_owned())
}

fn describe_turns(
    conversation: &Conversation,
    shown: &[bool],
    aliases: &mut FxHashMap<u64, usize>,
    rows: &mut Vec<Row>,
) {
    let mut turn = 0;
    for run in shown.chunk_by(bool::eq) {
        let turns = &conversation.turns[turn..turn + run.len()];
        turn += run.len();
        if !run[0] {
            rows.push((None, format!("  … {}", count(run.len(), "turn"))));
            continue;
        }
        for index in turns.iter().flat_map(|turn| turn.entries.clone()) {
            let entry = conversation.entries[index as usize];
            let blocks: Vec<_> = conversation
                .blocks_of(index)
                .map(|block| describe_block(conversation, block, aliases))
                .collect();
            let content = match entry.message.facts {
                facts if facts.contains(MessageFacts::GAP) => "(does not parse)".to_owned(),
                _ if blocks.is_empty() => "(no blocks)".to_owned(),
                _ => blocks.join(", "),
            };
            rows.push((
                Some(entry.span().start),
                format!("messages.{:<4} {:<9}  {content}", entry.turn, entry.message.role.name()),
            ));
        }
    }
}

fn describe_block(
    conversation: &Conversation,
    block: Located,
    aliases: &mut FxHashMap<u64, usize>,
) -> String {
    let mut words = block.type_name().to_owned();
    if block.id.is_present() && block.known.is_some() {
        let next = aliases.len() + 1;
        let id = shown_id(conversation.string(block.id_span()));
        words += &format!(
            " {}",
            id.unwrap_or_else(|| format!("(withheld id {})", aliases.entry(block.id.hash).or_insert(next)))
        );
    }
    for (flag, note) in [
        (BlockFacts::FAILED, " (failed)"),
        (BlockFacts::RUNNING, " (running)"),
        (BlockFacts::SIGNED, " (signed)"),
    ] {
        words += if block.is(flag) { note } else { "" };
    }
    words
}

/// An ill-formed id may be any text that ended up in the wrong field.
fn shown_id(id: String) -> Option<String> {
    (fields::is_identifier(&id) && id.len() <= LONGEST_ID && secrets::tokens(&id).next().is_none())
        .then_some(id)
}
