//! The bodies of Bedrock's InvokeModel and Vertex's rawPredict.

use crate::base::Severity;
use crate::base::display::alternatives;
use crate::knowledge::limits::Platform;
use crate::knowledge::{api, models};
use crate::model::Head;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

const VERSION: &str = "anthropic_version";

/// The value of the `anthropic-version` header, which no body takes.
const OF_HEADER: &str = "2023-06-01";

rules! {
    effect: REJECTED;

    /// `anthropic_version` holds a model's id or the header's value, or is misspelled.
    ///
    /// Bedrock takes `bedrock-2023-05-31`, and Vertex `vertex-2023-10-16`. The header's `2023-06-01` is a warning, and a
    /// version that is merely new passes.
    INVALID_API_VERSION: "invalid-api-version", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["invalid api version"],
    example: Example::file("request.json", r#"
        {"anthropic_version": "«claude-opus-4-8¦bedrock-2023-05-31»", "max_tokens": 2048, "messages": [{"role": "user", "content": "Hello."}]}"#);

    /// A Bedrock body has `stream`.
    ///
    /// InvokeModel streams by its address, `invoke-with-response-stream`. The SDK takes the field out, so a dump of its
    /// arguments may have it.
    UNSUPPORTED_ON_PLATFORM: "unsupported-on-platform", Warning,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["extraneous key [stream]"],
    example: Example::file("request.json", r#"
        {"anthropic_version": "bedrock-2023-05-31", «"stream": true, ¦»"max_tokens": 2048, "messages": [{"role": "user", "content": "Hello."}]}"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    found.extend(invalid_version(root));
    // Bedrock's newer endpoint takes a `model`, and is the Messages API.
    if head.platform == Platform::Bedrock
        && !root.has("model")
        && let Some(stream) = root.get("stream")
    {
        let finding = UNSUPPORTED_ON_PLATFORM
            .at(stream.key_span(), "Bedrock's InvokeModel takes no `stream`: it streams by its address.");
        found.push(
            finding
                .effect("If it is sent like this, Bedrock rejects it.")
                .fix(Fix::removing("Remove `stream`", stream)),
        );
    }
}

fn invalid_version(root: Node) -> Option<Finding> {
    let (node, version) = (root.get(VERSION)?, root.string(VERSION)?);
    let known = api::REQUEST.field(VERSION)?.value.words;
    let digits = |text: &str| text.replace(|character: char| !character.is_ascii_digit(), "");
    let meant = known.iter().copied().find(|known| digits(known) == digits(version));
    let is_no_version = models::is_claude(version) || version.is_empty();
    if known.contains(&version) || !(is_no_version || version == OF_HEADER || meant.is_some()) {
        return None;
    }
    let set =
        |version: &str| Fix::unsafe_edit(format!("Use `{version}`"), [Op::set_string(node.span(), version)]);
    let choices = || known.iter().map(|version| set(version).at_least(Applicability::Choice)).collect();
    let finding = INVALID_API_VERSION
        .at(
            node.span(),
            format!("In a body, `{VERSION}` is the platform's own, such as {}.", alternatives(known)),
        )
        .fixes(meant.map_or_else(choices, |meant| vec![set(meant)]));
    Some(if is_no_version {
        finding
    } else {
        finding.severity(Severity::Warning).effect("The platform may reject this.")
    })
}
