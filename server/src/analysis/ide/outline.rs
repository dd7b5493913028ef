//! A conversation at a glance: its outline, and hints beside its messages.

use crate::base::display::brief;
use crate::base::text::{Span, Text};
use crate::conversation::{self, Conversation};
use crate::document::Document;
use crate::knowledge::blocks::BlockKind;
use crate::model::MessageFacts;

const MOST_NAMES: usize = 8;

pub struct OutlineItem {
    pub label: String,
    pub span: Span,
    pub focus: Span,
}

pub struct Hint {
    pub offset: u32,
    pub label: String,
    /// Whether it stands before what it labels.
    pub leads: bool,
}

/// One list of items for each conversation in the document.
pub fn outline(document: &Document, text: Text) -> Vec<Vec<OutlineItem>> {
    let mut conversations = Vec::new();
    conversation::for_each(document, text, |conversation| {
        let indices = 0..conversation.entries.len() as u32;
        conversations.push(indices.filter_map(|index| item(conversation, index)).collect());
    });
    conversations
}

fn item(conversation: &Conversation, index: u32) -> Option<OutlineItem> {
    let entry = Some(conversation.entries[index as usize])
        .filter(|entry| !entry.message.facts.contains(MessageFacts::GAP))?;
    let calls = conversation
        .blocks_of(index)
        .filter(|block| matches!(block.kind, BlockKind::Call | BlockKind::ServerCall));
    let mut names: Vec<_> =
        calls.take(MOST_NAMES + 1).map(|call| brief(&conversation.string(call.place(call.name)))).collect();
    if let Some(beyond) = names.get_mut(MOST_NAMES) {
        "…".clone_into(beyond);
    }
    let tools = if names.is_empty() { String::new() } else { format!(": {}", names.join(", ")) };
    let label = format!("{} {}{tools}", entry.turn, entry.message.role.name());
    Some(OutlineItem { label, span: entry.span(), focus: entry.role_span() })
}

pub fn hints(document: &Document, text: Text, visible: Span) -> Vec<Hint> {
    let mut hints = Vec::new();
    conversation::for_each_in(document, text, visible, |conversation| {
        let shown = conversation.entries.iter().filter(|entry| visible.touches(entry.span().start));
        for entry in shown.filter(|entry| !entry.message.facts.contains(MessageFacts::GAP)) {
            hints.push(Hint {
                offset: entry.span().start,
                label: format!("messages.{}", entry.turn),
                leads: true,
            });
        }
        let pairing = conversation.pairing();
        for answer in pairing.answers.iter().filter(|answer| visible.touches(answer.block.id_span().end)) {
            if let Some(call) =
                pairing.call_of(answer).map(|call| call.block).filter(|call| call.name.is_present())
            {
                let label = brief(&conversation.string(call.place(call.name)));
                hints.push(Hint { offset: answer.block.id_span().end, label, leads: false });
            }
        }
    });
    hints.sort_by_key(|hint| hint.offset);
    hints.dedup_by_key(|hint| hint.offset);
    hints
}
