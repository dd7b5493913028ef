//! Messages of role `system`.

use crate::base::Severity;
use crate::conversation::{Conversation, Entry};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::knowledge::models::SystemRole;
use crate::model::{Block, BlockFacts, Head, Message, MessageFacts};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// A system message comes before any user message.
    ///
    /// The opening prompt belongs in the top-level `system`, where the fix moves it.
    SYSTEM_MESSAGE_FIRST: "system-message-first", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["top-level system parameter"],
    example: Example::fields(r#"
        «¦"system": "Answer briefly.",»
        "messages": [«{"role": "system", "content": "Answer briefly."}, ¦»{"role": "user", "content": "Is it raining in Oslo?"}]"#);

    /// A system message is not between a user message and the assistant's reply.
    ///
    /// It may also follow an assistant message that ends in a server tool's result, and it may end the list. Between a
    /// call and its result it breaks the pair. The fix moves it behind the next user turn.
    MISPLACED_SYSTEM_MESSAGE: "misplaced-system-message", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["role system must follow", "role system must precede"],
    example: Example::messages(r#"
        {"role": "assistant", "content": "Which Oslo?"},
        «{"role": "system", "content": "Answer briefly."},¦»
        {"role": "user", "content": "Norway."}«¦,»
        «¦{"role": "system", "content": "Answer briefly."}»"#);

    /// The model takes no system messages.
    ///
    /// Sonnet 5 accepts and ignores them, which is a warning. The fix moves the text to the top-level `system`.
    SYSTEM_ROLE_UNSUPPORTED: "system-role-unsupported", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["role system is not supported on this model"],
    example: Example::fields(r#"
        "model": "claude-opus-4-«7¦8»",
        "messages": [{"role": "user", "content": "Is it raining in Oslo?"}, {"role": "system", "content": "Answer briefly."}]"#);

    /// A system message is empty, blank, or holds more than text and tool changes.
    ///
    /// It may be empty if it has `output_config`.
    INVALID_SYSTEM_CONTENT: "invalid-system-content", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["system content must contain", "system text blocks must contain", "role system supports text"],
    example: Example::messages(r#"
        {"role": "system", "content": "« ¦Answer briefly.»"}"#);

    /// A user or assistant message has `clear_at` or `output_config`, which only a system message may.
    SYSTEM_ONLY_FIELD: "system-only-field", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["only permitted on role system"],
    example: Example::messages(r#"
        {"role": "«user¦system»", "content": "Answer briefly.", "clear_at": "next_user_message"}"#);
}

pub fn inspect(node: Node, message: &Message, found: &mut Vec<Finding>) {
    if message.role == Role::System {
        found.extend(invalid_content(node, message));
    }
}

fn invalid_content(node: Node, message: &Message) -> Option<Finding> {
    let is_blank = |block: &&Block| block.facts.contains(BlockFacts::BLANK);
    let is_foreign = |block: &&Block| {
        block.known.is_some_and(|known| !matches!(known.name, "text" | "tool_addition" | "tool_removal"))
    };
    let blank: Vec<_> = message.blocks.iter().filter(is_blank).collect();
    if let Some(block) = message.blocks.iter().find(is_foreign) {
        return Some(
            INVALID_SYSTEM_CONTENT
                .at(block.tag, format!("A system message may not hold a `{}` block.", block.type_name())),
        );
    }
    let is_directive = node.has("output_config");
    let ops = match blank.len() == message.blocks.len() {
        true if !is_directive => vec![Op::remove(node)],
        true => vec![Op::Replace(message.content.span, vec![Piece::Array(Vec::new())])],
        false => blank.iter().map(|block| Op::Remove(block.span)).collect(),
    };
    let span = blank.first().map(|block| block.content.span).or((message
        .facts
        .contains(MessageFacts::EMPTY)
        && !is_directive)
        .then_some(message.content.span))?;
    Some(
        INVALID_SYSTEM_CONTENT
            .at(span, "A system message may not be empty or blank.")
            .fix(Fix::unsafe_edit("Remove what is blank", ops)),
    )
}

pub fn check(conversation: &Conversation, head: &Head, found: &mut Vec<Finding>) {
    if !conversation.facts.contains(MessageFacts::SYSTEM) {
        return;
    }
    let turns = &conversation.turns;
    let first_user =
        turns.iter().position(|turn| matches!(turn.role, Role::User | Role::Unknown)).unwrap_or(turns.len());
    let (mut start, mut next_user) = (0, 0);
    for run in turns.chunk_by(|a, b| (a.role == Role::System) == (b.role == Role::System)) {
        let (before, after) = (usize::checked_sub(start, 1), start + run.len());
        start = after;
        // A message that only changes `output_config` may stand anywhere.
        let speaks = |entry: &Entry| entry.message.role == Role::System && !entry.message.blocks.is_empty();
        for entry in run.iter().map(|turn| conversation.entries[turn.entries.start as usize]).filter(speaks) {
            next_user = (next_user.max(after)..turns.len())
                .find(|&turn| turns[turn].role == Role::User)
                .unwrap_or(turns.len());
            let role = entry.role_span();
            found.extend(match head.model.map(|model| (model.id, model.system_role)) {
                _ if after <= first_user && !conversation.starts_midway => {
                    let finding = SYSTEM_MESSAGE_FIRST
                        .at(role, "The opening prompt belongs in the top-level `system`.");
                    Some(finding.fixes(move_to_top(conversation, head, entry, Applicability::Safe)))
                }
                Some((id, support @ (SystemRole::Refused | SystemRole::Ignored))) => {
                    let verb = if support == SystemRole::Ignored { "ignores" } else { "does not accept" };
                    let finding = SYSTEM_ROLE_UNSUPPORTED.at(role, format!("`{id}` {verb} system messages."));
                    Some(
                        finding
                            .severity(Severity::error_if(support == SystemRole::Refused))
                            .fixes(move_to_top(conversation, head, entry, Applicability::Unsafe)),
                    )
                }
                _ => misplaced(conversation, entry, before, after, next_user),
            });
        }
    }
}

fn misplaced(
    conversation: &Conversation,
    entry: Entry,
    before: Option<usize>,
    after: usize,
    next_user: usize,
) -> Option<Finding> {
    let role_of = |turn: usize| conversation.turns.get(turn).map(|turn| turn.role);
    let may_lead = |turn: usize| {
        let last = conversation.blocks(turn).next_back();
        role_of(turn) != Some(Role::Assistant)
            || conversation.is_unreadable(turn)
            || last.is_some_and(|block| block.kind == BlockKind::ServerResult)
    };
    let cause = match before {
        Some(before) if !may_lead(before) => {
            "A system message must follow a user message, not an assistant's."
        }
        _ if role_of(after) == Some(Role::User) => {
            "A system message must come after the user's messages, just before the reply."
        }
        _ => return None,
    };
    let anchor =
        conversation.turns.get(next_user).map(|turn| conversation.entries[turn.entries.end as usize - 1]);
    let fix = anchor.map(|anchor| {
        Fix::safe_edit(
            "Move it behind the next user turn",
            [Op::Remove(entry.span()), Op::After(anchor.span(), vec![Piece::Copy(entry.span())])],
        )
    });
    Some(MISPLACED_SYSTEM_MESSAGE.at(entry.role_span(), cause).fixes(fix))
}

fn move_to_top(
    conversation: &Conversation,
    head: &Head,
    entry: Entry,
    applicability: Applicability,
) -> Option<Fix> {
    let message = entry.message;
    let is_plain_text = message.blocks.iter().all(|block| block.kind == BlockKind::Text)
        && !message.facts.intersects(MessageFacts::EXTRA_KEYS | MessageFacts::BLANK_TEXT);
    if !is_plain_text || head.continues_thread || conversation.entries.len() == 1 {
        return None;
    }
    let root = conversation.in_head(head.span)?;
    let content = entry.content_span();
    let op = if head.system.span.is_empty() {
        Op::Append(root, vec![Piece::member("system", Piece::Copy(content))])
    } else {
        let blocks = if message.blocks[0].facts.contains(BlockFacts::BARE) {
            Piece::text_block(Piece::Copy(content))
        } else {
            Piece::Contents(content)
        };
        Op::extend_blocks(conversation.in_head(head.system.span)?, head.system.kind, vec![blocks])
    };
    Some(Fix::new(applicability, "Move it to the top-level `system`", [Op::Remove(entry.span()), op]))
}
