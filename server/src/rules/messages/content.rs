//! Messages and results with nothing in them.

use std::sync::Arc;

use crate::base::Severity;
use crate::conversation::{Conversation, Located};
use crate::knowledge::blocks::Role;
use crate::model::{Block, BlockFacts, ContentKind, MessageFacts};
use crate::rules::case::Effect::{Healed, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

/// Claude Code drops or fills a reply with nothing in it, and joins blank text to the rest of its turn.
const PASSES: Case = Case::messages(OnResume::Harmless, MayAccept);

const IN_SYSTEM: Case = Case::body(Scope::Request, MayAccept);
const MENDED_SINCE_2_1: Case = Case::messages(OnResume::changed_in_2_1(Sent, Healed), MayAccept);
const BLANK_BLOCKS: Case = Case::messages(OnResume::changed_after_2_1_150(Sent, Healed), MayAccept);
const NO_BLOCKS: Case = Case::messages(
    OnResume::Observed { before_2_1: Healed, until_2_1_150: Sent, current: Healed },
    MayAccept,
);

rules! {
    effect: REJECTED;

    /// A message's content is `""` or `[]`.
    ///
    /// For an assistant message it is a warning, since such requests have been both rejected and accepted, and
    /// the last one may be empty. The fix removes the message.
    EMPTY_CONTENT: "empty-content", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["must have non-empty content"],
    example: Example::messages(r#"
        {"role": "assistant", "content": "Which Oslo?"},
        {"role": "user", "content": "«¦Norway.»"}"#);

    /// A text block is empty.
    ///
    /// Streaming leaves one in front of a call. The fix removes it.
    EMPTY_TEXT: "empty-text", Error,
    case: Case::messages(OnResume::changed_after_2_1_150(Sent, Healed), MayAccept),
    api_errors: ["text content blocks must be non-empty", "cache_control cannot be set for empty text"],
    example: Example::messages(r#"
        {"role": "user", "content": [«{"type": "text", "text": ""}, ¦»{"type": "text", "text": "Answer briefly."}]}"#);

    /// A message has nothing in it but whitespace.
    ///
    /// A blank block beside real text is fine, except in the top-level `system`. The fix removes the message, or that block.
    WHITESPACE_TEXT: "whitespace-text", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["text content blocks must contain non-whitespace"],
    example: Example::messages(r#"
        {"role": "assistant", "content": "«\n\n¦Which Oslo?»"},
        {"role": "user", "content": "Norway."}"#);

    /// A result has `"is_error": true` and no content.
    ///
    /// The fix adds a short note that the call failed.
    EMPTY_ERROR_RESULT: "empty-error-result", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["content cannot be empty if is_error is true"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "is_error": true«¦, "content": "Timed out."»}]}"#);
}

pub const FAILURE_NOTE: &str = "The call failed.";

pub fn inspect_system(root: Node, found: &mut Vec<Finding>) {
    for block in root.list("system").filter(|block| block.tag() == Some("text")) {
        let Some(text) =
            block.get("text").filter(|text| text.as_str().is_some_and(|words| words.trim().is_empty()))
        else {
            continue;
        };
        let finding = match text.is_empty() {
            true => EMPTY_TEXT.at(text.span(), "This block of the system prompt is empty."),
            false => WHITESPACE_TEXT.at(text.span(), "This block of the system prompt is only whitespace."),
        };
        found.push(
            finding.case(&IN_SYSTEM).fix(Fix::unsafe_edit("Remove the blank block", [Op::remove(block)])),
        );
    }
}

pub fn inspect_result(result: Node, summary: &Block, found: &mut Vec<Finding>) {
    if summary.facts.contains(BlockFacts::FAILED)
        && let Some(flag) = result.get("is_error").filter(|flag| flag.as_bool() == Some(true))
        && result.field("content").is_none_or(|content| content.is_empty() && !content.is_object())
    {
        let fix = Fix::unsafe_edit(
            "Say that the call failed",
            [Op::put(result, "content", Piece::string(FAILURE_NOTE))],
        );
        let span = result.get("content").unwrap_or(flag).span();
        found.push(
            EMPTY_ERROR_RESULT.at(span, "A result that is marked as an error needs some content.").fix(fix),
        );
    }
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    empty_messages(conversation, found);
    for (index, entry) in conversation
        .entries_with(MessageFacts::BLANK_TEXT)
        .filter(|(_, entry)| matches!(entry.message.role, Role::User | Role::Assistant))
    {
        let blocks = || conversation.blocks_of(index);
        let empty: Vec<_> =
            blocks().filter(|block| block.is(BlockFacts::BLANK) && block.content.span.len() == 2).collect();
        let is_all_blank = blocks().all(|block| block.is(BlockFacts::BLANK));
        let remove = |blocks: &[Located]| {
            (!is_all_blank || conversation.can_spare(entry)).then(|| {
                Arc::new(Fix::unsafe_edit("Remove the blank text", conversation.remove_blocks(blocks)))
            })
        };
        let is_reply = entry.message.role == Role::Assistant;
        let is_turn_blank = conversation.is_merged() && {
            let mut turn = conversation.blocks(entry.turn as usize);
            !conversation.turns[entry.turn as usize].facts.intersects(MessageFacts::PAIRING)
                && turn.all(|block| block.is(BlockFacts::BLANK))
        };
        match blocks().find(|block| block.content.span.len() > 2) {
            Some(text) if is_all_blank => found.push(
                WHITESPACE_TEXT
                    .at(text.content_span(), "This message is only whitespace.")
                    .case_if(!text.is(BlockFacts::BARE), &BLANK_BLOCKS)
                    .case_if(is_reply, &MENDED_SINCE_2_1)
                    .case_if(!is_turn_blank, &PASSES)
                    .fixes(remove(&blocks().collect::<Vec<_>>())),
            ),
            _ if empty.is_empty() => {}
            _ => {
                let fix = remove(&empty);

                let finding = |text: &Located| {
                    EMPTY_TEXT
                        .at(text.content_span(), "This text block is empty.")
                        .case_if(is_reply && is_turn_blank, &PASSES)
                };
                found.extend(empty.iter().map(|text| finding(text).fixes(fix.clone())));
            }
        }
    }
}

fn empty_messages(conversation: &Conversation, found: &mut Vec<Finding>) {
    for (index, entry) in conversation.entries_with(MessageFacts::EMPTY) {
        let is_last = index as usize + 1 == conversation.entries.len();
        let finding = EMPTY_CONTENT
            .at(entry.content_span(), format!("This {} message is empty.", entry.message.role.name()));
        let finding = match (entry.message.role, entry.message.content.kind) {
            (Role::User, ContentKind::String) => {
                finding.case_if(conversation.turns[entry.turn as usize].entries.len() > 1, &MENDED_SINCE_2_1)
            }
            (Role::User, _) => finding.case(&NO_BLOCKS),
            (Role::Assistant, _) if !is_last => {
                finding.severity(Severity::Warning).effect("The API may reject this.").case(&PASSES)
            }
            _ => continue,
        };
        let removal = conversation
            .can_spare(entry)
            .then(|| Fix::unsafe_edit("Remove the empty message", conversation.remove_messages(&[entry])));
        found.push(finding.fixes(removal));
    }
}
