//! How much a request may ask for, and how large it may be.

use crate::base::Severity;
use crate::base::display::megabytes;
use crate::base::text::Span;
use crate::conversation::Conversation;
use crate::knowledge::limits::REQUEST_BYTES_ELSEWHERE;
use crate::model::{Head, Thinking};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::types::unquote;
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::{Kind, Node};

const MOST_MESSAGES: usize = 100_000;

rules! {
    effect: REJECTED;

    /// `max_tokens` is negative, not a whole number, or above the model's cap.
    ///
    /// A beta raises the cap in batches, so it is not applied there.
    INVALID_MAX_TOKENS: "invalid-max-tokens", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["maximum allowed number of output tokens", "max_tokens: must be greater than or equal to", "max_tokens: input should be"],
    example: Example::fields(r#"
        "max_tokens": «200000¦128000»"#);

    /// `max_tokens` is 0, which only warms the cache, beside a setting that needs output.
    ///
    /// Those are streaming, a thinking budget, `output_config.format` and a forced tool choice.
    ZERO_MAX_TOKENS_CONFLICT: "zero-max-tokens-conflict", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["when max_tokens is 0"],
    example: Example::fields(r#"
        "max_tokens": 0«,¦»
        «"stream": true¦»"#);

    /// `messages` is empty.
    EMPTY_MESSAGES: "empty-messages", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["at least one message is required"],
    example: Example::fields(r#"
        "messages": [«¦{"role": "user", "content": "Is it raining in Oslo?"}»]"#);

    /// The request is larger than the API takes.
    ///
    /// That is 128 MB, or 30 on Vertex, 20 on Bedrock and 256 for a batch, not counting indentation; or 100,000 messages.
    /// Over 32 MB it is a warning, since some cloud platforms take no more. Upload large files, and refer to them by id.
    REQUEST_TOO_LARGE: "request-too-large", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["request_too_large", "request exceeds the maximum", "request too large", "request entity too large"],
    example: Example::file("request.json", r#"
        {"anthropic_version": "bedrock-2023-05-31", "max_tokens": 2048, "messages": [{"role": "user", "content": "«…21 MB…¦Hello.»"}]}"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let Some(limit) = root.field("max_tokens") else { return };
    let set =
        |value: i64| Fix::unsafe_edit(format!("Make it {value}"), [Op::set(limit, Piece::literal(value))]);
    let capped = if head.is_batched { None } else { head.model };
    match (limit.as_integer(), capped) {
        (Some(0), _) if !head.is_batched => found.extend(needs_output(root, head)),
        (Some(value), Some(model)) if value > model.max_output => {
            let cause = format!("`{}` writes at most {} tokens.", model.id, model.max_output);
            found.push(INVALID_MAX_TOKENS.at(limit.span(), cause).fix(set(model.max_output)));
        }
        (Some(0..), _) => {}
        _ => {
            let rounded =
                limit.as_number().filter(|&value| value > 0.0).map(|value| set(value.ceil() as i64));
            let finding =
                INVALID_MAX_TOKENS.at(limit.span(), "`max_tokens` must be a whole number, 0 or more.");
            found.push(finding.fixes(unquote(limit, Kind::Number).or(rounded)));
        }
    }
}

fn needs_output(root: Node, head: &Head) -> impl Iterator<Item = Finding> {
    let settings = [
        root.set_flag("stream"),
        if head.thinking == Thinking::Budgeted { root.get("thinking") } else { None },
        root.path(&["output_config", "format"]),
        root.get("tool_choice").filter(|choice| matches!(choice.tag(), Some("any" | "tool"))),
    ];
    settings.into_iter().flatten().map(|setting| {
        let cause = format!(
            "With `max_tokens` 0 there is no output, so this `{}` cannot apply.",
            setting.key_name().unwrap_or_default()
        );
        ZERO_MAX_TOKENS_CONFLICT.at(setting.key_span(), cause).fix(Fix::removing_field(setting))
    })
}

pub fn check(conversation: &Conversation, head: &Head) -> Option<Finding> {
    let key = conversation.in_head(head.messages_key?)?;
    match conversation.entries.len() {
        0 => (!head.continues_thread && !head.resumes)
            .then(|| EMPTY_MESSAGES.at(key, "A request needs at least one message.")),
        count if count > MOST_MESSAGES => Some(
            REQUEST_TOO_LARGE
                .at(key, format!("This request has {count} messages, and may have {MOST_MESSAGES}.")),
        ),
        _ if head.is_batched => None,
        _ => too_large(conversation, head, key),
    }
}

fn too_large(conversation: &Conversation, head: &Head, key: Span) -> Option<Finding> {
    let most = conversation.limits().request_bytes;
    let least_limit = most.min(REQUEST_BYTES_ELSEWHERE);
    if u64::from(conversation.text.span().len()) <= least_limit {
        return None;
    }
    let bytes = conversation.bytes() + u64::from(head.bytes);
    let size = megabytes(bytes);
    if bytes > most {
        return Some(
            REQUEST_TOO_LARGE
                .at(key, format!("This request is {size}, and the limit is {}.", megabytes(most))),
        );
    }
    (bytes > least_limit).then(|| {
        let effect = format!(
            "Anthropic's API takes it, but some cloud platforms reject more than {}.",
            megabytes(least_limit)
        );
        REQUEST_TOO_LARGE
            .at(key, format!("This request is {size}."))
            .severity(Severity::Warning)
            .effect(effect)
    })
}
