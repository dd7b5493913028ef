//! Faults that only the recorded error shows, and the fewest blocks that can be behind each.

use super::stuck::{DeadEnd, STUCK_CONVERSATION};
use crate::base::Severity;
use crate::base::display::count;
use crate::conversation::media::Attached;
use crate::conversation::{Conversation, Entry, Located};
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::errors::Blame;
use crate::knowledge::limits::{Limits, Platform};
use crate::model::media::{Media, Payload};
use crate::model::{LineFacts, MessageFacts};
use crate::rules::Finding;
use crate::rules::case::Case;
use crate::rules::messages::media::data::{INVALID_IMAGE, INVALID_PDF};
use crate::rules::messages::media::limits::{ENCRYPTED_PDF, IMAGE_TOO_LARGE, TOO_MANY_PDF_PAGES};
use crate::rules::messages::media::{self, notes};
use crate::rules::messages::thinking_blocks::MISSING_THINKING_SIGNATURE;
use crate::rules::request::fields::INVALID_PREVIOUS_MESSAGE_ID;
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Node, Tree};

/// The fewest pages that any model is limited to.
const FEWEST_PAGES: u32 = 100;

pub fn guess(conversation: &Conversation, end: &DeadEnd) -> Option<Finding> {
    if end.suspects.contains(&&INVALID_PREVIOUS_MESSAGE_ID) {
        return Some(made_up_replies(end));
    }
    let (span, cause, mut fix, case): (_, _, _, &Case) = if end.blame == Some(Blame::Signature) {
        let blocks = thinking(conversation, end);
        let title = format!("Remove {}", count(blocks.len(), "thinking block"));
        let cause =
            "The API does not take the signature of this thinking, or of some that follows it.".to_owned();
        let fix = conversation.drop_blocks(Applicability::Unsafe, &title, &blocks);
        (blocks.first()?.tag_span(), cause, fix, &MISSING_THINKING_SIGNATURE.usual)
    } else {
        let suspected = media(conversation, end);
        let others = if suspected.len() > 1 { ", or another that came with it" } else { "" };
        let cause = format!("The API refuses this {}{others}.", suspected.first()?.media.noun());
        (suspected[0].span, cause, notes(&suspected), &media::CASE)
    };
    fix.ops.push(end.transcript.mark_as_repaired(end.error));
    let finding = STUCK_CONVERSATION.at(span, cause).severity(Severity::Error).effect(end.effect());
    let is_cured_by_update = case.on_resume.is_cured_after(end.transcript.client());
    Some(Finding { is_cured_by_update, ..finding }.related(end.error.span, "the recorded error").fix(fix))
}

/// The images or documents that an error about one of them may mean.
pub fn media(conversation: &Conversation, end: &DeadEnd) -> Vec<Attached> {
    let names = |rule| end.suspects.contains(&rule);
    let is_unreadable = |media: Media| names(if media.is_image { &INVALID_IMAGE } else { &INVALID_PDF });
    let strictest = Limits::of(Platform::Bedrock, None);
    let fits = |&Attached { media, .. }: &Attached| match media.is_image {
        _ if is_unreadable(media) => true,
        true => {
            names(&IMAGE_TOO_LARGE) && (media.side == 0 || u64::from(media.bytes) > strictest.image_bytes)
        }
        false if media.bytes == 0 => false,
        false => {
            names(&ENCRYPTED_PDF) || names(&TOO_MANY_PDF_PAGES) && !(1..=FEWEST_PAGES).contains(&media.pages)
        }
    };
    let fitting: Vec<_> = conversation.media().filter(fits).collect();
    if fitting.is_empty() {
        return fitting;
    }
    let is_cut_short = |attached: &Attached| {
        let tree = Tree::parse(conversation.text.slice(attached.block));
        let data = tree.root().and_then(Media::data).and_then(Node::as_str);
        is_unreadable(attached.media) && data.is_some_and(|data| Payload::new(data).is_cut_short())
    };
    // A reply shows that the API took all that came before it.
    let last = |facts| {
        let is_reply = |entry: &&Entry| {
            conversation.line(**entry).is_some_and(|line| line.is_reply() && line.facts.contains(facts))
        };
        conversation.entries.iter().rfind(is_reply).map(|entry| entry.base)
    };
    let taken = last(LineFacts::CLAUDE).or_else(|| last(LineFacts::empty()));
    let is_new = |attached: &Attached| Some(attached.block.start) > taken;
    let named = named_block(conversation, end);
    let is_named = |attached: &Attached| named.is_some_and(|block| block.span().contains(attached.block));
    let sieves: [&dyn Fn(&Attached) -> bool; 5] = [
        &|attached| is_new(attached) && is_cut_short(attached),
        &|attached| is_named(attached) && (is_new(attached) || is_cut_short(attached)),
        &is_new,
        &is_cut_short,
        // Another model has another limit on pages.
        &|attached| is_named(attached) || names(&TOO_MANY_PDF_PAGES),
    ];
    let mut sifted = sieves
        .into_iter()
        .map(|sieve| fitting.iter().copied().filter(|attached| sieve(attached)).collect::<Vec<_>>());
    sifted.find(|left| !left.is_empty()).unwrap_or_default()
}

/// The API names only the first bad block, so those after it are in doubt too.
fn thinking<'a>(conversation: &Conversation<'a>, end: &DeadEnd) -> Vec<Located<'a>> {
    let signed = conversation
        .entries_with(MessageFacts::SIGNED_THINKING)
        .flat_map(|(entry, _)| conversation.blocks_of(entry));
    let mut blocks: Vec<_> = signed.filter(|block| block.kind == BlockKind::Thinking).collect();
    let is_foreign = |entry: Entry| {
        conversation.line(entry).is_some_and(|line| !line.model.is_empty() && !line.is(LineFacts::CLAUDE))
    };
    if blocks.iter().any(|&block| is_foreign(conversation.entry_of(block))) {
        blocks.retain(|&block| is_foreign(conversation.entry_of(block)));
        return blocks;
    }
    for (kind, words) in
        [("thinking", "in thinking block"), ("redacted_thinking", "in redacted_thinking block")]
    {
        if end.error.words.says(words) {
            blocks.retain(|block| block.type_name() == kind);
        }
    }
    let first =
        named_block(conversation, end).and_then(|named| blocks.iter().position(|&block| block == named));
    blocks.split_off(first.unwrap_or_default())
}

/// The index counts the request, to which the client adds blocks and messages, so it may miss.
fn named_block<'a>(conversation: &Conversation<'a>, end: &DeadEnd) -> Option<Located<'a>> {
    let (_, turn) = end
        .error
        .words
        .path()
        .filter(|&(list, turn)| list == "messages" && turn < conversation.turns.len())?;
    conversation.blocks(turn).nth(end.error.words.block_index()?)
}

/// The client takes the id of the last reply for that of a response, even if it made the reply up.
fn made_up_replies(end: &DeadEnd) -> Finding {
    let transcript = end.transcript;
    let is_made_up = |&row: &usize| transcript.rows[row].line.is(LineFacts::SYNTHETIC | LineFacts::API_ERROR);
    let rows: Vec<_> = transcript.unanswered().iter().copied().filter(is_made_up).collect();
    let lines = rows.iter().map(|&row| transcript.rows[row].place(transcript.rows[row].line.span));
    let title =
        format!("Remove the {} that Claude Code made up, and keep the prompts", count(rows.len(), "line"));
    STUCK_CONVERSATION
        .at(
            end.error.span,
            "Claude Code sends the id of a reply that it made up, such as this one, as that of a response.",
        )
        .severity(Severity::Error)
        .effect(end.effect())
        .fix(Fix::unsafe_edit(title, transcript.remove(&rows)).dropping(lines))
}
