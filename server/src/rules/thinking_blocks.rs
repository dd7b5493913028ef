//! Thinking blocks in the history.

use super::{Example, REJECTED, rules};
use crate::conversation::Conversation;
use crate::finding::{Finding, Fix};
use crate::knowledge::blocks::BlockKind;
use crate::summary::{Flags, Traits};

rules! {
    effect: REJECTED;

    /// A thinking block has no signature, or a redacted one no data.
    ///
    /// Code that rebuilds a streamed reply often drops `signature_delta`, and other vendors' models write none.
    /// A signature cannot be made up, so the fix removes the block.
    MISSING_THINKING_SIGNATURE: "missing-thinking-signature", Error,
    api_errors: ["thinking.signature: field required", "invalid signature in thinking block", "thinking.data: field required"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          {"type": "thinking", "thinking": "Two cities have that name."«¦, "signature": "RXFFQ2"»},
          {"type": "text", "text": "Which Oslo?"}
        ]},
        {"role": "user", "content": "Norway."}"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    for (index, _) in conversation.entries_with(Traits::UNSIGNED_THINKING) {
        let thinking = conversation.blocks_of(index).filter(|block| block.kind == BlockKind::Thinking);
        for block in thinking.filter(|block| !block.is(Flags::SIGNED | Flags::MISPLACED)) {
            let lacks = if block.type_name() == "thinking" { "signature" } else { "data" };
            let finding = MISSING_THINKING_SIGNATURE
                .at(block.tag_span(), format!("This `{}` block has no `{lacks}`.", block.type_name()));
            found.push(finding.fix(Fix::risky("Remove the block", conversation.remove_blocks(&[block]))));
        }
    }
}
