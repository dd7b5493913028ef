//! Top-level fields whose values have rules of their own.

use super::conversions;
use crate::base::display::quote;
use crate::knowledge::models;
use crate::model::Head;
use crate::model::options::Options;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// The model is one that Anthropic's API no longer has, and answers with a 404.
    ///
    /// Cloud platforms keep their own dates, so their spellings of an id pass. So does a recording.
    RETIRED_MODEL: "retired-model", Hint,
    case: Case::body(Scope::Request, MayAccept),
    example: Example::fields(r#"
        "model": "claude-sonnet-4-«5¦6»""#);

    /// The request has `output_format`, which is now `output_config.format`.
    DEPRECATED_OUTPUT_FORMAT: "deprecated-output-format", Hint,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["use output_config.format instead"],
    example: Example::fields(r#"
        «"output_format": ¦"output_config": {"format": »{"type": "json_schema", "schema": {"type": "string"}}«¦}»"#);

    /// `diagnostics.previous_message_id` is not the `id` of a response, which starts with `msg_`.
    ///
    /// On a first turn it is `null`.
    INVALID_PREVIOUS_MESSAGE_ID: "invalid-previous-message-id", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["previous_message_id: must be the id"],
    example: Example::fields(r#"
        "diagnostics": {"previous_message_id": "«req¦msg»_1"}"#);

    /// A stop sequence is empty, or only whitespace.
    ///
    /// Other APIs take a line break. Here it needs some other text beside it.
    INVALID_STOP_SEQUENCE: "invalid-stop-sequence", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["each stop sequence must contain non-whitespace"],
    example: Example::fields(r#"
        "stop_sequences": ["\n«¦User:»"]"#);

    /// `metadata.user_id` holds an email address.
    ///
    /// Send a hash or another opaque id.
    INVALID_USER_ID: "invalid-user-id", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["appears to contain an email address"],
    example: Example::fields(r#"
        "metadata": {"user_id": "«user@example.org¦5f0c2a9e»"}"#);

    /// A request that continues a thread has `system` or `tools`, which the thread already holds.
    THREAD_CONTINUE_CONFLICT: "thread-continue-conflict", Error,
    case: Case::body(Scope::Request, MayAccept),
    example: Example::fields(r#"
        «"system": "Answer briefly.",¦»
        "thread": {"type": "continue", "previous_message_id": "msg_1"}"#);
}

pub fn inspect(root: Node, head: &Head, options: &Options, found: &mut Vec<Finding>) {
    found.extend(previous_message_id(root));
    if options.endpoint.is_none() {
        found.extend(retired_model(root));
    }
    found.extend(root.list("stop_sequences").filter_map(blank_sequence));
    found.extend(email_as_user_id(root));
    if let Some(format) = root.field("output_format") {
        let fix =
            conversions::nest(format, "output_config", "format", Piece::copy(format), Applicability::Safe);
        found.push(
            DEPRECATED_OUTPUT_FORMAT
                .at(format.key_span(), "`output_format` is deprecated in favour of `output_config.format`.")
                .fixes(fix),
        );
    }
    for (key, value) in
        root.members().filter(|(key, _)| head.continues_thread && matches!(*key, "system" | "tools"))
    {
        let finding = THREAD_CONTINUE_CONFLICT
            .at(value.key_span(), format!("A continued thread takes no `{key}`, not even null."));
        found.push(finding.fix(Fix::removing_field(value)));
    }
}

fn previous_message_id(root: Node) -> Option<Finding> {
    let id = root.path(&["diagnostics", "previous_message_id"])?;
    (!id.as_str()?.starts_with("msg_")).then(|| {
        INVALID_PREVIOUS_MESSAGE_ID
            .at(id.span(), "This is not the `id` of a response, which starts with `msg_`.")
            .fix(Fix::unsafe_edit("Use `null`", [Op::set(id, Piece::literal("null"))]))
    })
}

fn retired_model(root: Node) -> Option<Finding> {
    let node = root.get("model")?;
    let id = node.as_str().filter(|id| models::is_first_party(id) && models::is_retired(id))?;
    let finding = RETIRED_MODEL.at(node.span(), format!("{} has been retired.", quote(id)));
    Some(finding.effect("Anthropic's API no longer has it, though a cloud platform may."))
}

fn blank_sequence(sequence: Node) -> Option<Finding> {
    sequence.as_str()?.trim().is_empty().then(|| {
        INVALID_STOP_SEQUENCE
            .at(sequence.span(), "A stop sequence must have more than whitespace in it.")
            .fix(Fix::removing("Remove the stop sequence", sequence))
    })
}

fn email_as_user_id(root: Node) -> Option<Finding> {
    let id = root.path(&["metadata", "user_id"])?;
    let is_address = |word: &str| {
        let parts = word
            .split_once('@')
            .and_then(|(name, host)| Some((name, host.trim_end_matches('.').rsplit_once('.')?)));
        parts.is_some_and(|(name, (domain, top))| {
            !name.is_empty()
                && !domain.is_empty()
                && top.len() > 1
                && top.bytes().all(|byte| byte.is_ascii_alphabetic())
        })
    };
    let mut words = id
        .as_str()?
        .split(|character: char| !character.is_ascii_alphanumeric() && !"@.-".contains(character));
    words.any(is_address).then(|| {
        INVALID_USER_ID
            .at(id.span(), "`user_id` must be opaque, and this holds an email address.")
            .fix(Fix::removing("Remove `user_id`", id))
    })
}
