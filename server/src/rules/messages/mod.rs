//! What a message may hold, and where it may stand.

mod citations;
pub mod content;
pub mod media;
mod prefill;
pub mod result_content;
pub mod structure;
pub mod system;
pub mod thinking_blocks;

use super::request::caching;
use super::{Placement, Rule, calls, tools};
use crate::conversation::Conversation;
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::options::Options;
use crate::model::{Block, BlockFacts, ContentKind, Message};
use crate::rules::Finding;
use crate::syntax::json::Node;

pub static MODULES: &[&[&Rule]] = &[
    content::RULES,
    structure::RULES,
    result_content::RULES,
    thinking_blocks::RULES,
    prefill::RULES,
    system::RULES,
    media::data::RULES,
    media::limits::RULES,
    citations::RULES,
];

pub fn inspect(
    node: Node,
    message: &Message,
    placement: Placement,
    options: &Options,
    found: &mut Vec<Finding>,
) {
    if placement.admits(&[&structure::INVALID_ROLE]) {
        structure::inspect_message(node, message, found);
    }
    if placement.admits(system::RULES) {
        system::inspect(node, message, found);
    }
    if message.role == Role::Unknown {
        return;
    }
    caching::inspect_message(node, message, found);
    for (block, summary) in node.list("content").zip(&message.blocks) {
        inspect_block(block, summary, message.role, placement, found);
        if summary.kind == BlockKind::Result {
            found.extend(calls::responses::unmarked_failure(block, options));
            if summary.facts.contains(BlockFacts::HAS_STATUS) {
                found.extend(calls::inspect_result(block));
            }
            content::inspect_result(block, summary, found);
            result_content::inspect(block, summary, found);
        }
        if summary.kind == BlockKind::Result && summary.content.kind == ContentKind::List {
            for inner in block.list("content").filter(|inner| inner.is_object()) {
                inspect_block(inner, &Block::read(inner), message.role, placement, found);
            }
        }
    }
}

fn inspect_block(block: Node, summary: &Block, role: Role, placement: Placement, found: &mut Vec<Finding>) {
    structure::inspect_block(block, summary, placement, found);
    let Some(known) = summary.known else { return };
    match known.name {
        "image" | "document" => media::data::inspect(block, known.name, role, found),
        "text" | "search_result" if role == Role::User => citations::inspect_user_text(block, found),
        "tool_addition" => {
            let tool = block
                .path(&["tool", "definition"])
                .filter(|tool| matches!(tool.tag(), None | Some("custom")));
            tool.and_then(|tool| tools::schemas::inspect_schema(tool, "input_schema", found));
        }
        _ => {}
    }
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    content::check(conversation, found);
    thinking_blocks::check(conversation, found);
    media::check(conversation, found);
    if let Some(head) = conversation.request() {
        system::check(conversation, head, found);
        citations::check(conversation, head, found);
        if conversation.awaits_reply() {
            found.extend(prefill::check(conversation, head));
        }
    }
}
