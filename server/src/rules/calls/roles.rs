//! Which role may hold which block.

use std::sync::Arc;

use crate::conversation::{Conversation, Located};
use crate::edit::{Op, Piece};
use crate::finding::{Finding, Fix};
use crate::knowledge::blocks::Role;
use crate::rules::{Example, REJECTED, rules};
use crate::summary::{Flags, Traits};

rules! {
    effect: REJECTED;

    /// A block is in a message whose role may not hold it.
    ///
    /// Calls, thinking and the results of server tools belong to the assistant. Tool results, images, search
    /// results and uploads belong to the user.
    ///
    /// The fix changes the role, or splits the message where the role must change.
    BLOCK_IN_WRONG_ROLE: "block-in-wrong-role", Error,
    api_errors: ["blocks can only be in", "blocks may only be in", "blocks are not permitted within assistant turns"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "«assistant¦user»", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    for (index, entry) in conversation.entries_with(Traits::MISPLACED) {
        let blocks: Vec<_> = conversation.blocks_of(index).collect();
        let (role, other) = match entry.message.role {
            Role::User => (Role::User, Role::Assistant),
            _ => (Role::Assistant, Role::User),
        };
        let role_for = |block: &Located| if block.is(Flags::MISPLACED) { other } else { role };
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
        let fix = Arc::new(Fix::risky(title, ops));
        for block in blocks.iter().filter(|block| block.is(Flags::MISPLACED)) {
            let cause = format!(
                "A `{}` block may stand only in a message of role `{}`.",
                block.type_name(),
                other.name()
            );
            let finding = BLOCK_IN_WRONG_ROLE
                .at(block.tag_span(), cause)
                .related(entry.role_span(), "the message's role");
            found.push(finding.fix(Arc::clone(&fix)));
        }
    }
}
