//! A history that has outgrown the request, or the model.

use std::cmp::Reverse;

use super::stuck::DeadEnd;
use crate::base::display::{megabytes, quote};
use crate::conversation::{Conversation, Located};
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::limits::MEGABYTE;
use crate::knowledge::resume::Version;
use crate::rules::case::Effect::{Drops, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::rules::messages::media::notes;
use crate::rules::request::limits::REQUEST_TOO_LARGE;
use crate::rules::{Example, Finding, Rule, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::{Node, Tree};

const OUTGROWN: Case =
    Case::messages(OnResume::changed_after_2_1_150(Sent, Drops("the history for a summary")), MayAccept);

/// Room for the system prompt, the tools and the next prompt, none of which the file shows.
pub const RESERVE: u64 = MEGABYTE;

const BYTES_A_TOKEN: f64 = 4.0;

/// How many of the largest results are offered, and how many bytes of each long text are kept.
const OFFERED: usize = 5;
const KEPT: usize = 2000;

rules! {
    effect: "";

    /// The conversation ends in "Prompt is too long".
    ///
    /// Try `/compact`, or a model with more room. Tokens cannot be counted offline, so what else to cut is for a person to
    /// choose: the editor and `turnlint rescue` offer to shorten each of the largest results.
    PROMPT_TOO_LONG: "prompt-too-long", Error,
    case: Case::FILE,
    example: Example::file("session.jsonl", r#"
        {"type": "user", "uuid": "a", "parentUuid": null, "sessionId": "s", "message": {"role": "user", "content": "Hi."}}
        «{"type": "assistant", "uuid": "b", "parentUuid": "a", "sessionId": "s", "isApiErrorMessage": true, "message": {"role": "assistant", "content": "Prompt is too long"}}¦»"#);
}

pub fn prompt_too_long(conversation: &Conversation, end: &DeadEnd) -> Finding {
    let number = |phrases| end.error.words.number_after(phrases);
    let by = match (number(&["too long:"]), number(&["too long:", ">"])) {
        (Some(tokens), Some(most)) if tokens > most => {
            format!(
                ", by {} tokens or roughly {:.0} kB of text",
                tokens - most,
                (tokens - most) * BYTES_A_TOKEN / 1024.0
            )
        }
        _ => String::new(),
    };
    let mut finding = PROMPT_TOO_LONG
        .at(end.error.span, format!("The conversation is too long for the model{by}."))
        .effect(end.effect());
    finding.is_cured_by_update = end.transcript.client() < Version::NEWEST_KNOWN;
    for (result, mut fix) in shortenings(conversation) {
        fix.ops.push(end.transcript.mark_as_repaired(end.error));
        finding = finding.related(result.id_span(), "one of the largest results").fix(fix);
    }
    finding
}

/// The fix leaves out the oldest media, until the rest fits.
pub fn request_too_large(conversation: &Conversation) -> Option<Finding> {
    let most = conversation.limits().request_bytes;
    if u64::from(conversation.text.span().len()) + RESERVE <= most {
        return None;
    }
    let bytes = conversation.bytes() + RESERVE;
    let mut surplus = bytes.checked_sub(most).filter(|&surplus| surplus > 0)?;
    // The small ones would not help, and are kept unless the large ones are not enough.
    let mut media: Vec<_> =
        conversation.media().filter(|attached| attached.media.bytes as usize > KEPT).collect();
    media.sort_by_key(|attached| u64::from(attached.media.bytes) < MEGABYTE / 8);
    let enough = media.iter().position(|attached| {
        surplus = surplus.saturating_sub(u64::from(attached.media.bytes) - KEPT as u64 / 2);
        surplus == 0
    });
    let cause = format!(
        "With its prompt and tools the request is about {}, and may be {}.",
        megabytes(bytes),
        megabytes(most)
    );
    let finding = |span| REQUEST_TOO_LARGE.at(span, cause).case(&OUTGROWN);
    Some(match enough {
        Some(last) => finding(media[0].span).fix(notes(&media[..=last])),
        None => finding(conversation.entries.last()?.role_span())
            .fixes(shortenings(conversation).map(|(_, fix)| fix)),
    })
}

/// Whether the choices among a rule's fixes each shorten a result, and so go together.
pub fn offers_shortenings(rule: &Rule) -> bool {
    [&PROMPT_TOO_LONG, &REQUEST_TOO_LARGE].contains(&rule)
}

fn shortenings<'a>(conversation: &Conversation<'a>) -> impl Iterator<Item = (Located<'a>, Fix)> {
    let pairing = conversation.pairing();
    let mut large: Vec<_> = (pairing.answers.iter())
        .filter(|answer| {
            answer.block.kind == BlockKind::Result && answer.block.content.span.len() as usize > 4 * KEPT
        })
        .collect();
    large.sort_by_key(|answer| Reverse(answer.block.content.span.len()));
    large.into_iter().take(OFFERED).filter_map(move |answer| {
        let content = answer.block.content_span();
        let tree = Tree::parse(conversation.text.slice(content));
        let large: Vec<_> = large_parts(tree.root()?).collect();
        let spans = || large.iter().map(|part| part.span().shifted(content.start));
        let ops = large.iter().zip(spans()).map(|(&part, span)| Op::Replace(span, vec![shortened(part)]));
        let tool = pairing
            .call_of(answer)
            .map(|call| quote(&conversation.string(call.block.place(call.block.name))));
        let title = format!(
            "Shorten the {} kB that {} returned to call {}",
            content.len() >> 10,
            tool.as_deref().unwrap_or("a tool"),
            conversation.quote(answer.block.id_span())
        );
        large.first().map(|_| (answer.block, Fix::editor_choice(title, ops).dropping(spans())))
    })
}

/// The long texts of a result's content, and its large blocks of other kinds.
fn large_parts(content: Node) -> impl Iterator<Item = Node> {
    let parts = content
        .items()
        .map(|block| block.get("text").unwrap_or(block))
        .chain(content.is_string().then_some(content));
    parts.filter(|part| part.span().len() as usize > 2 * KEPT)
}

fn shortened(part: Node) -> Piece {
    match part.as_str() {
        Some(words) => {
            let start = &words[..words.floor_char_boundary(KEPT)];
            Piece::string(&format!("{start}\n[The rest of this output was removed, to make room.]"))
        }
        None => Piece::text_block(Piece::string("[A large attachment was removed here, to make room.]")),
    }
}
