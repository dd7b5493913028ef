//! Requests that end on an assistant message.

use crate::base::text::Span;
use crate::conversation::{Conversation, Located};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::model::{BlockFacts, Head, MessageFacts};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Tree, literal};

rules! {
    effect: REJECTED;

    /// The request ends on an assistant message, which its model cannot continue.
    ///
    /// Such a message is called a prefill, and models from 4.6 on refuse it. A paused server-tool turn, a compaction and a resumption are not prefills. Use
    /// `output_config.format` or an instruction instead.
    ///
    /// The message may be a whole reply, so the fix adds a user message. Only the editor offers to remove it.
    PREFILL_NOT_SUPPORTED: "prefill-not-supported", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["does not support assistant message prefill"],
    example: Example::messages(r#"
        {"role": «"assistant", "content": "{"¦"user", "content": "Answer in JSON."»}"#);

    /// The request ends on an assistant message whose text ends in whitespace.
    PREFILL_TRAILING_WHITESPACE: "prefill-trailing-whitespace", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["cannot end with trailing whitespace"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "messages": [{"role": "user", "content": "Is it raining in Oslo?"}, {"role": "assistant", "content": "Answer:« ¦»"}]"#);

    /// The request ends on an assistant message, and has `output_config.format`.
    PREFILL_WITH_OUTPUT_FORMAT: "prefill-with-output-format", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["pre-filling the assistant response is not supported"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "output_config": {"format": {"type": "json_schema", "schema": {"type": "string"}}},
        "messages": [{"role": "user", "content": "Is it raining in Oslo?"}«, {"role": "assistant", "content": "It"}¦»]"#);

    /// The request ends on an assistant message, and has thinking on.
    ///
    /// The documentation forbids it; the API has been seen to answer without thinking.
    PREFILL_WITH_THINKING: "prefill-with-thinking", Warning,
    case: Case::body(Scope::Request, MayAccept),
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "thinking": {"type": "enabled", "budget_tokens": 1024},
        "messages": [{"role": "user", "content": "Is it raining in Oslo?"}«, {"role": "assistant", "content": "It"}¦»]"#);

    /// The request ends on a thinking block.
    ///
    /// A reply that was cut off while thinking leaves one. The fix adds a user message; the editor also offers to
    /// remove the block.
    TRAILING_THINKING_BLOCK: "trailing-thinking-block", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["final block in an assistant message cannot be thinking"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Which Oslo?", "signature": "RXFFQ2"}]}«¦,»
        «¦{"role": "user", "content": "Go on."}»"#);
}

pub fn check(conversation: &Conversation, head: &Head) -> Option<Finding> {
    let last = conversation.turns.len().checked_sub(1)?;
    let turn = &conversation.turns[last];
    // An open call and blank text have findings of their own.
    let is_no_prefill = MessageFacts::SERVER
        | MessageFacts::COMPACTION
        | MessageFacts::CALL
        | MessageFacts::OPAQUE
        | MessageFacts::MISPLACED
        | MessageFacts::BLANK_TEXT;
    if turn.role != Role::Assistant || turn.facts.intersects(is_no_prefill) || head.resumes || head.compacts {
        return None;
    }
    let (role, block) = (conversation.entries.last()?.role_span(), conversation.blocks(last).next_back());
    if let Some(thinking) = block.filter(|block| block.type_name() == "thinking") {
        let finding = TRAILING_THINKING_BLOCK
            .at(thinking.tag_span(), "A request may not end on a thinking block.")
            .fix(ask_to_continue(conversation)?)
            .fix(conversation.drop_blocks(Applicability::Choice, "Remove the block", &[thinking]));
        return thinking.is(BlockFacts::SIGNED).then_some(finding);
    }
    let fixes = || end_on_the_user(conversation, last);
    if let Some(model) = head.model.filter(|model| !model.prefill) {
        return Some(
            PREFILL_NOT_SUPPORTED
                .at(
                    role,
                    format!("The last message is the assistant's, but `{}` answers only a request that ends on the user's.", model.id),
                )
                .fixes(fixes()),
        );
    }
    let text = block.filter(|block| block.kind == BlockKind::Text)?;
    if head.has_output_format {
        Some(
            PREFILL_WITH_OUTPUT_FORMAT
                .at(
                    role,
                    "With `output_config.format`, the last message must be the user's, not the assistant's.",
                )
                .fixes(fixes()),
        )
    } else if text.is(BlockFacts::ENDS_IN_SPACE) {
        Some(trailing_space(conversation, text))
    } else {
        let finding = PREFILL_WITH_THINKING
            .at(role, "With thinking on, the last message should be the user's, not the assistant's.")
            .effect("The model may answer without thinking.");
        (head.thinking.is_on())
            .then(|| finding.fixes(fixes().into_iter().map(|fix| fix.at_least(Applicability::Choice))))
    }
}

/// The last turn may be the only copy of a whole reply, so only a person may remove it, unless it is empty.
fn end_on_the_user(conversation: &Conversation, last: usize) -> Vec<Fix> {
    let entries = conversation.turns[last].entries.clone().map(|entry| conversation.entries[entry as usize]);
    let remove = Fix::unsafe_edit(
        "Remove the assistant's last message",
        entries.flat_map(|entry| conversation.remove_messages(&[entry])),
    );
    let said: Vec<_> = conversation.blocks(last).map(Located::span).collect();
    let remove = if said.is_empty() { remove } else { remove.dropping(said).at_least(Applicability::Choice) };
    let mut fixes = Vec::from_iter((last > 0).then_some(remove));
    if fixes.iter().all(|fix| fix.applicability == Applicability::Choice) {
        fixes.splice(..0, ask_to_continue(conversation));
    }
    fixes
}

fn ask_to_continue(conversation: &Conversation) -> Option<Fix> {
    let message =
        Piece::object([("role", Piece::string(Role::User.name())), ("content", Piece::string("Continue."))]);
    let add = Op::After(conversation.entries.last()?.span(), vec![message]);
    Some(Fix::unsafe_edit("Add a user message that says \"Continue.\"", [add]))
}

fn trailing_space(conversation: &Conversation, text: Located) -> Finding {
    let span = text.content_span();
    let (source, value) = (conversation.text.slice(span), conversation.string(span));
    let wanted = value.trim_end();
    // Only the end is cut, so that the rest keeps its spelling.
    let tail = literal(&value[wanted.len()..]);
    let kept = source.strip_suffix(&tail[1..]).filter(|kept| Tree::string(&format!("{kept}\"")) == wanted);
    let op = match kept {
        Some(kept) => Op::Rewrite(Span::new(span.start + kept.len() as u32, span.end - 1), String::new()),
        None => Op::set_string(span, wanted),
    };
    PREFILL_TRAILING_WHITESPACE
        .at(op.target(), "The last message is the assistant's, so it may not end in whitespace.")
        .fix(Fix::unsafe_edit("Trim it", [op]))
}
