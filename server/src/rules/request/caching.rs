//! Cache markers.

use crate::conversation::Conversation;
use crate::model::{Head, HeadKind, Mark, MarkKind, Message, MessageFacts};
use crate::rules::case::Effect::Sent;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

const MOST_MARKERS: usize = 4;
const KEY: &str = "cache_control";

/// A saved message may have keys of any kind.
const ON_MESSAGE: Case =
    Case { scope: Scope::Request, on_resume: OnResume::Harmless, other_vendors: MayAccept };

rules! {
    effect: REJECTED;

    /// The request has `cache_control` in more than four places.
    ///
    /// They are counted over tools, system and messages, and a top-level `cache_control` takes a slot. The fix removes
    /// the earliest ones in the messages.
    TOO_MANY_CACHE_BREAKPOINTS: "too-many-cache-breakpoints", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["blocks with cache_control may be provided"],
    example: Example::messages(r#"
        {"role": "user", "content": [
          {"type": "text", "text": "Monday."«, "cache_control": {"type": "ephemeral"}¦»},
          {"type": "text", "text": "Tuesday.", "cache_control": {"type": "ephemeral"}},
          {"type": "text", "text": "Wednesday.", "cache_control": {"type": "ephemeral"}},
          {"type": "text", "text": "Thursday.", "cache_control": {"type": "ephemeral"}},
          {"type": "text", "text": "Friday.", "cache_control": {"type": "ephemeral"}}
        ]}"#);

    /// A one-hour `cache_control` comes after a five-minute one.
    ///
    /// The order is tools, system, messages and then the top level, whatever the order of the keys.
    CACHE_TTL_ORDER: "cache-ttl-order", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["cache_control block must not come after"],
    example: Example::fields(r#"
        "system": [{"type": "text", "text": "Answer briefly.", "cache_control": {"type": "ephemeral"«¦, "ttl": "1h"»}}],
        "cache_control": {"type": "ephemeral", "ttl": "1h"}"#);

    /// The top-level `cache_control` has another `ttl` than the one on the last block.
    CACHE_TTL_CONFLICT: "cache-ttl-conflict", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["target block already has cache_control"],
    example: Example::fields(r#"
        "cache_control": {"type": "ephemeral"«¦, "ttl": "1h"»},
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Hello.", "cache_control": {"type": "ephemeral", "ttl": "1h"}}]}]"#);

    /// A `cache_control`'s `type` is not `ephemeral`, or its `ttl` not `5m` or `1h`.
    INVALID_CACHE_CONTROL: "invalid-cache-control", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["cache_control.ephemeral.ttl: input should be", "cache_control.type", "cache_control: input"],
    example: Example::fields(r#"
        "cache_control": {"type": "ephemeral", "ttl": "«60m¦1h»"}"#);

    /// `cache_control` is on something that cannot be cached.
    ///
    /// That is a thinking block, a message rather than its block, a deferred tool, or a system message that is cleared at
    /// the next user message.
    MISPLACED_CACHE_CONTROL: "misplaced-cache-control", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["cache_control: extra inputs are not permitted", "cache_control cannot be set"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "text", "text": "Briefly."«}]¦», "cache_control": {"type": "ephemeral"}«¦}]»}"#);

    /// `cache_control` is on a block inside a `tool_result`, rather than on the result.
    ///
    /// The SDK's types allow it, but the API has often been seen to reject it.
    NESTED_CACHE_CONTROL: "nested-cache-control", Warning,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["cache_control may not be specified within"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1",
          "content": [{"type": "text", "text": "Rain."«¦}]», "cache_control": {"type": "ephemeral"}«}]¦»}]}"#);
}

/// Moves a marker onto `owner`, or removes it if there is none or that has its own.
fn relocate(marker: Node, owner: Option<Node>) -> Fix {
    match owner.filter(|owner| !owner.has(KEY)) {
        Some(owner) => Fix::unsafe_edit(
            "Move it to where it is allowed",
            [Op::remove(marker), Op::put(owner, KEY, Piece::copy(marker))],
        ),
        None => Fix::removing_field(marker),
    }
}

fn misplaced(marker: Node, place: &str, owner: Option<Node>) -> Finding {
    MISPLACED_CACHE_CONTROL
        .at(marker.key_span(), format!("`cache_control` may not be {place}."))
        .fix(relocate(marker, owner))
}

pub fn inspect_head(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let deferred =
        Head::tool_entries(root).filter(|tool| head.kind != HeadKind::Agent && tool.is_true("defer_loading"));
    found.extend(deferred.filter_map(|tool| Some(misplaced(tool.field(KEY)?, "on a deferred tool", None))));
}

pub fn inspect_message(node: Node, message: &Message, found: &mut Vec<Finding>) {
    let is_thinking = |block: &Node| matches!(block.tag(), Some("thinking" | "redacted_thinking"));
    if message.facts.contains(MessageFacts::EXTRA_KEYS)
        && let Some(marker) = node.field(KEY)
    {
        let finding = misplaced(
            marker,
            "on a message, only on one of its blocks",
            node.list("content").filter(|block| block.is_object() && !is_thinking(block)).last(),
        );
        let as_block =
            node.get("content").filter(|content| content.is_string() && !content.is_empty()).map(|text| {
                let block = Piece::tagged("text", [("text", Piece::copy(text)), (KEY, Piece::copy(marker))]);
                Fix::unsafe_edit(
                    "Move it onto a text block",
                    [Op::remove(marker), Op::set(text, Piece::Array(vec![block]))],
                )
            });
        found.push(Finding {
            fixes: as_block.map(Into::into).into_iter().chain(finding.fixes).collect(),
            case: &ON_MESSAGE,
            ..finding
        });
    }
    if !message.facts.contains(MessageFacts::CACHE_MARKER) {
        return;
    }
    for block in node.list("content") {
        if let Some(marker) = block.field(KEY) {
            found.extend(match block.next_sibling() {
                next if is_thinking(&block) => Some(misplaced(
                    marker,
                    "on a thinking block",
                    next.filter(|next| next.is_object() && !is_thinking(next)),
                )),
                _ if node.string("clear_at") == Some("next_user_message") => {
                    Some(misplaced(marker, "in a message that is cleared", None))
                }
                _ => None,
            });
        }
        if block.tag() != Some("tool_result") {
            continue;
        }
        for marker in block.list("content").filter_map(|inner| inner.field(KEY)) {
            let finding = NESTED_CACHE_CONTROL.at(
                marker.key_span(),
                "This `cache_control` is inside a `tool_result`, and belongs on the result itself.",
            );
            found.push(finding.effect("The API may reject this.").fix(relocate(marker, Some(block))));
        }
    }
}

pub fn check(conversation: &Conversation, head: &Head, found: &mut Vec<Finding>) {
    let Some(frame) = conversation.head_offsets else { return };
    let is_marker = |mark: &Mark| matches!(mark.kind, MarkKind::Cache { .. });
    let is_long = |mark: &Mark| mark.kind == MarkKind::Cache { is_long: true };
    let in_head = |mark: &Mark| mark.relocated(|span| frame.to_document(span));
    let in_messages: Vec<_> = conversation.marks().filter(is_marker).collect();
    let mut markers: Vec<_> =
        head.cache_markers.iter().map(in_head).chain(in_messages.iter().copied()).collect();
    let last_block =
        conversation.turns.len().checked_sub(1).and_then(|turn| conversation.blocks(turn).next_back());
    let on_last =
        in_messages.last().filter(|mark| last_block.is_some_and(|block| block.span() == mark.owner));
    match (head.top_marker.as_ref().map(in_head), on_last) {
        (Some(top), Some(last)) if is_long(&top) != is_long(last) => {
            let fix = Fix::unsafe_edit(
                "Give it the block's `ttl`",
                [Op::Replace(top.span, vec![Piece::Copy(last.span)])],
            );
            let finding = CACHE_TTL_CONFLICT
                .at(top.span, "The top-level `cache_control` has another `ttl` than the last block's own.");
            found.push(finding.related(last.span, "the block's own").fix(fix));
        }
        (Some(top), None)
            if !conversation.turns.last().is_some_and(|turn| turn.facts.contains(MessageFacts::GAP)) =>
        {
            markers.push(top)
        }
        _ => {}
    }
    if let Some(fifth) = markers.get(MOST_MARKERS) {
        let (early, later) = markers.split_at(head.cache_markers.len());
        // The last marker is the one that saves the most.
        let surplus =
            later.iter().take(later.len().saturating_sub(1)).chain(early).take(markers.len() - MOST_MARKERS);
        let cause = format!(
            "This request has `cache_control` in {} places, and may have it in {MOST_MARKERS}.",
            markers.len()
        );
        found.push(TOO_MANY_CACHE_BREAKPOINTS.at(fifth.span, cause).unless_model_is_newer().fix(
            Fix::unsafe_edit(
                "Remove the earliest `cache_control`",
                surplus.map(|mark| Op::Remove(mark.span)),
            ),
        ));
    }
    let Some(short) = markers.iter().position(|mark| !is_long(mark)) else { return };
    let late: Vec<_> = markers[short..].iter().filter(|mark| is_long(mark)).collect();
    if let Some(first) = late.first() {
        let shorten = late.iter().map(|mark| Op::Replace(mark.span, vec![Piece::tagged("ephemeral", [])]));
        let finding = CACHE_TTL_ORDER
            .at(first.span, "A one-hour `cache_control` may not come after a five-minute one.");
        found.push(
            finding
                .related(markers[short].span, "the five-minute one")
                .fix(Fix::unsafe_edit("Make the later ones five minutes too", shorten)),
        );
    }
}
