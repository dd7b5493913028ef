//! Messages and results with nothing in them.

use super::{Example, REJECTED, rules};
use crate::conversation::Conversation;
use crate::edit::{Op, Piece};
use crate::finding::{Finding, Fix, Severity};
use crate::json::Node;
use crate::knowledge::blocks::Role;
use crate::summary::{Form, Traits};

rules! {
    effect: REJECTED;

    /// A message's content is `""` or `[]`.
    ///
    /// For an assistant message it is a warning, since such requests have been both rejected and accepted, and
    /// the last one may be empty. The fix removes the message.
    EMPTY_CONTENT: "empty-content", Error,
    api_errors: ["must have non-empty content"],
    example: Example::messages(r#"
        {"role": "assistant", "content": "Which Oslo?"},
        {"role": "user", "content": "«¦Norway.»"}"#);

    /// A result has `"is_error": true` and no content.
    ///
    /// The fix adds a short note that the call failed.
    EMPTY_ERROR_RESULT: "empty-error-result", Error,
    api_errors: ["content cannot be empty if is_error is true"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "is_error": true«¦, "content": "Timed out."»}]}"#);
}

pub const FAILURE_NOTE: &str = "The call failed.";

pub fn inspect_result(result: Node, found: &mut Vec<Finding>) {
    if let Some(flag) = result.get("is_error").filter(|flag| flag.as_bool() == Some(true))
        && result.field("content").is_none_or(|content| content.is_empty() && !content.is_object())
    {
        let fix =
            Fix::risky("Say that the call failed", [Op::put(result, "content", Piece::string(FAILURE_NOTE))]);
        let span = result.get("content").unwrap_or(flag).span();
        found.push(
            EMPTY_ERROR_RESULT.at(span, "A result that is marked as an error needs some content.").fix(fix),
        );
    }
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    for (index, entry) in conversation.entries_with(Traits::EMPTY) {
        let is_last = index as usize + 1 == conversation.entries.len();
        let finding = EMPTY_CONTENT
            .at(entry.content_span(), format!("This {} message is empty.", entry.message.role.name()));
        let finding = match (entry.message.role, entry.message.content.form) {
            (Role::User, Form::String) => finding.variant("user string"),
            (Role::User, _) => finding,
            (Role::Assistant, _) if !is_last => {
                finding.severity(Severity::Warning).effect("The API may reject this.")
            }
            _ => continue,
        };
        let removal = conversation
            .can_spare(entry)
            .then(|| Fix::risky("Remove the message", conversation.remove_message(entry)));
        found.push(finding.fixes(removal));
    }
}
