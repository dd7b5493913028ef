//! Which role may hold which block.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::conversation::pairing::{Call, Verdict};
use crate::conversation::{Conversation, Located, Origin};
use crate::knowledge::blocks::Role;
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::case::Effect::Sent;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::rules::syntax::NOT_CHECKED;
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;

rules! {
    effect: REJECTED;

    /// A block is in a message whose role may not hold it.
    ///
    /// Calls, thinking and the results of server tools belong to the assistant. Tool results, images, search
    /// results and uploads belong to the user.
    ///
    /// The fix changes the role, or splits the message where the role must change.
    BLOCK_IN_WRONG_ROLE: "block-in-wrong-role", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["blocks can only be in", "blocks may only be in", "blocks are not permitted within assistant turns"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "«assistant¦user»", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    for (index, entry) in conversation.entries_with(MessageFacts::MISPLACED) {
        let blocks: Vec<_> = conversation.blocks_of(index).collect();
        let (role, other) = match entry.message.role {
            Role::User => (Role::User, Role::Assistant),
            _ => (Role::Assistant, Role::User),
        };
        let role_for = |block: &Located| if block.is(BlockFacts::MISPLACED) { other } else { role };
        let runs: Vec<_> = blocks.chunk_by(|a, b| role_for(a) == role_for(b)).collect();
        let mut ops = conversation.remove_blocks(&blocks[runs[0].len()..]);
        if role_for(&blocks[0]) == other {
            ops.push(Op::set_string(entry.role_span(), other.name()));
        }
        let title = if runs.len() == 1 {
            format!("Change the role to `{}`", other.name())
        } else {
            let message = |run: &&[Located]| {
                Piece::message(role_for(&run[0]), run.iter().map(|block| block.piece()).collect())
            };
            ops.push(Op::After(entry.span(), runs[1..].iter().map(message).collect()));
            "Split the message by role".to_owned()
        };
        // The role of a line is its `type`, and a new line would need its own links.
        let fix = (!conversation.is_merged()).then(|| Arc::new(Fix::unsafe_edit(title, ops)));
        for block in blocks.iter().filter(|block| block.is(BlockFacts::MISPLACED)) {
            let cause = format!(
                "A `{}` block may stand only in a message of role `{}`.",
                block.type_name(),
                other.name()
            );
            let finding = BLOCK_IN_WRONG_ROLE
                .at(block.tag_span(), cause)
                .related(entry.role_span(), "the message's role");
            found.push(finding.fixes(fix.clone()));
        }
    }
}

/// A role that cannot be placed silences the pairing beside it. That may hide nothing, but must not pass for a clean result.
pub fn unjudged(conversation: &Conversation, found: &[Finding]) -> Option<Finding> {
    // In a request the role is a finding itself, and a store may well keep its results under a role of its own.
    let is_excused = conversation.request().is_some() || conversation.head.is_some_and(|head| head.is_store);
    if is_excused || conversation.origin != Origin::Messages {
        return None;
    }
    let (_, entry) = conversation
        .entries_with(MessageFacts::OTHER_ROLE)
        .find(|(_, entry)| entry.message.role == Role::Unknown)?;
    let pairing = conversation.pairing();
    let is_open =
        |call: &&Call| call.answer.is_none() && conversation.turn_after(call.turn as usize).is_some();
    let calls = pairing.calls.iter().filter(is_open).map(|call| call.block);
    let results = pairing
        .answers
        .iter()
        .filter(|answer| matches!(answer.verdict, Verdict::WrongTurn | Verdict::Orphan));
    let reported: FxHashSet<_> = found.iter().flat_map(Finding::spans).collect();
    let hidden =
        calls.chain(results.map(|answer| answer.block)).find(|block| !reported.contains(&block.id_span()))?;
    let cause = "This role is neither the user's nor the assistant's, so the calls and results beside it were not checked.";
    Some(
        NOT_CHECKED
            .at(entry.role_span(), cause)
            .related(hidden.id_span(), "this one has no partner in the next or previous message"),
    )
}
