//! Whatever does not fit the API's types. One walk finds it, and these modules word it and mend it.
//!
//! Where another rule has found fault with the same value, that finding is the only one.

mod claims;
mod keys;
mod kinds;
mod misfit;
mod strays;
mod words;

pub use kinds::unquote;
use misfit::Misfits;

use crate::knowledge::api;
use crate::knowledge::blocks::Role;
use crate::knowledge::types::Type;
use crate::model::typed::{Fault, Reach, Walk};
use crate::model::{Head, HeadKind, Message, MessageFacts};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, Placement, REJECTED, rules};
use crate::syntax::json::Node;

const IN_REQUEST: Case = Case::body(Scope::Request, MayAccept);

const MAY_BE_REJECTED: &str = "The API may reject this.";

rules! {
    effect: REJECTED;

    /// A required field is absent.
    ///
    /// Token counting takes no `max_tokens`, so that is missed only where the file shows that a reply is asked for: in a
    /// batch, a Bedrock or Vertex body, or a recording.
    MISSING_FIELD: "missing-field", Error,
    case: IN_REQUEST,
    api_errors: ["field required"],
    example: Example::messages(r#"
        {"role": "user"«¦, "content": "Answer briefly."»}"#);

    /// A field is another API's, belongs elsewhere in this one, or is a misspelling.
    ///
    /// New fields appear every month, so one that is merely unknown passes in silence. A known mistake is an error:
    /// OpenAI's fields, a whole response pasted into `messages`, or anything but `user_id` in `metadata`. It is a warning
    /// for a name that is a letter away from a known one, a field of another kind of block or of the level above or below,
    /// and an argument of the SDK such as `extra_body`.
    UNKNOWN_FIELD: "unknown-field", Error,
    case: IN_REQUEST,
    api_errors: ["extra inputs are not permitted", "extraneous key"],
    example: Example::fields(r#"
        "system": "Answer briefly.",
        "«stop¦stop_sequences»": ["END"]"#);

    /// A field that takes one of a few words has a misspelling of one, or another API's word for it.
    ///
    /// A word that is merely new passes in silence.
    UNKNOWN_VALUE: "unknown-value", Warning,
    case: IN_REQUEST,
    example: Example::fields(r#"
        "service_tier": "standard«-¦_»only""#);

    /// A field has the wrong JSON type.
    ///
    /// In a request, each field has the type that the SDK gives it. A `null` that the SDK does not allow is a warning,
    /// except for `system` and a tool's `description`. A string with `{{` or `${` may be a template, and passes.
    ///
    /// In a server, `command` is a string (in OpenCode an array), `args` a list of strings, and `env` and `headers`
    /// objects of strings. Claude Code also refuses Copilot CLI's `tools` list on a remote server.
    INVALID_FIELD_TYPE: "invalid-field-type", Error,
    case: Case::FILE,
    api_errors: ["input should be a valid", "input should be an object", "expected type: jsonarray"],
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "args": «"--read-only"¦["--read-only"]»}}}"#);
}

/// `others` is what the other rules have found in the head.
pub fn of_head(root: Node, head: &Head, others: &[Finding]) -> Vec<Finding> {
    let has_model_in_url = root.has("anthropic_version");
    let needs_model = !has_model_in_url && head.kind == HeadKind::Request && !head.continues_thread;
    let needs_limit = head.asks_for_reply || has_model_in_url && !root.has("model");
    let also_needed = [if needs_model { "model" } else { "" }, if needs_limit { "max_tokens" } else { "" }];
    let reach = Reach { skipped: Some(&api::MESSAGE), also_needed: &also_needed };
    match head.kind {
        HeadKind::Agent => Vec::new(),
        _ if Head::is_tool_entry(root) => walk(root, &api::TOOL_UNION, reach, others),
        _ if root.is_object() => walk(root, &api::REQUEST_BODY, reach, others),
        _ => Vec::new(),
    }
}

pub fn of_message(node: Node, message: &Message, placement: Placement, others: &[Finding]) -> Vec<Finding> {
    let has_own_form = placement == Placement::Alone && message.is_response()
        || message.facts.contains(MessageFacts::OTHER_ROLE) && message.role != Role::Unknown;
    if has_own_form {
        let blocks = node.get("content").filter(|content| content.is_array());
        return blocks
            .map_or(Vec::new(), |blocks| walk(blocks, &api::MESSAGE_CONTENT, Reach::default(), others));
    }
    let speaks = message.role == Role::System && !node.has("output_config");
    walk(
        node,
        &api::MESSAGE,
        Reach { skipped: None, also_needed: if speaks { &["content"] } else { &[] } },
        others,
    )
}

/// The object around the request of a batch's item.
pub fn of_envelope(record: Node) -> Vec<Finding> {
    let skipped = api::BATCH_ITEM.field("params").map(|params| params.value);
    walk(record, &api::BATCH_RECORD, Reach { skipped, also_needed: &[] }, &[])
}

/// An item that is too far from the right form to be read as a request.
pub fn of_unread_item(record: Node) -> Vec<Finding> {
    walk(record, &api::BATCH_RECORD, Reach::default(), &[])
}

fn walk(root: Node, expected: &'static Type, reach: Reach, others: &[Finding]) -> Vec<Finding> {
    let mut misfits = Misfits::default();
    Walk::run(root, expected, reach, &mut |path, fault| match fault {
        Fault::WrongKind => kinds::report(path, &mut misfits),
        Fault::UnknownWord => words::report_word(path, &mut misfits),
        Fault::UnknownTag => words::report_tag(path, &mut misfits),
        Fault::NoTag => keys::report_no_tag(path, &mut misfits),
        Fault::Keys => keys::report(path, reach, &mut misfits),
    });
    misfits.apart_from(others)
}
