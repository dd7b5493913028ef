//! Images and documents that are sent inline.

use crate::base::Severity;
use crate::base::display::alternatives;
use crate::base::text::Span;
use crate::knowledge::blocks::Role;
use crate::rules::calls::BLOCK_IN_WRONG_ROLE;
use crate::rules::case::Effect::Sent;
use crate::rules::case::OnResume::{self, Unobserved};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

/// How each format starts in base64.
const SIGNATURES: [(&str, &str); 5] = [
    ("/9j/", "image/jpeg"),
    ("iVBORw0KGgo", "image/png"),
    ("R0lGOD", "image/gif"),
    ("UklGR", "image/webp"),
    ("JVBERi0", "application/pdf"),
];
const IMAGE_TYPES: &[&str] = &["image/jpeg", "image/png", "image/gif", "image/webp"];

const NO_DATA: Case = Case::messages(OnResume::always(Sent), MayAccept);

/// Older versions of the API take an image in a reply.
const IN_REPLY: Case = Case { scope: Scope::NewApi, on_resume: Unobserved, other_vendors: MayAccept };

rules! {
    effect: REJECTED;

    /// A `media_type` is not one that its block takes.
    ///
    /// Images are `image/jpeg`, `image/png`, `image/gif` or `image/webp`. A base64 document is `application/pdf`, and a
    /// text document `text/plain`.
    UNSUPPORTED_MEDIA_TYPE: "unsupported-media-type", Error,
    case: Case::messages(Unobserved, MayAccept),
    api_errors: ["media_type: input should be"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/«jpg¦jpeg»", "data": "/9j/4AAQ"}}]}"#);

    /// The data is of another format than its `media_type` says.
    MEDIA_TYPE_MISMATCH: "media-type-mismatch", Error,
    case: Case::messages(Unobserved, MayAccept),
    api_errors: ["but the image appears to be", "does not match the provided media type"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/«png¦jpeg»", "data": "/9j/4AAQ"}}]}"#);

    /// The `data` of a base64 source is empty, or a `data:` URL.
    ///
    /// Other text that is not base64 is a warning, since logs often shorten the data.
    INVALID_MEDIA_DATA: "invalid-media-data", Error,
    case: Case::messages(Unobserved, MayAccept),
    api_errors: ["image cannot be empty", "invalid base64 data"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": "«data:image/jpeg;base64,¦»/9j/4AAQ"}}]}"#);
}

pub fn inspect(block: Node, kind: &str, role: Role, found: &mut Vec<Finding>) {
    if (kind, role) == ("document", Role::Assistant)
        && let Some(tag) = block.get("type")
    {
        let cause =
            "From API version 2026-10-21 on, a `document` may stand only in a message of role `user`.";
        found.push(BLOCK_IN_WRONG_ROLE.at(tag.span(), cause).case(&IN_REPLY));
    }
    let Some(source) = block.get("source") else { return };
    let allowed = match (kind, source.tag()) {
        ("image", Some("base64")) => IMAGE_TYPES,
        ("document", Some("base64")) => &["application/pdf"],
        ("document", Some("text")) => &["text/plain"],
        _ => return,
    };
    let data = if source.tag() == Some("base64") { source.get("data") } else { None };
    found.extend(data.and_then(invalid_data));
    let payload =
        data.and_then(Node::as_str).map(|data| url_prefix(data).map_or(data, |prefix| &data[prefix.len()..]));
    let detected = SIGNATURES
        .iter()
        .find(|(start, _)| payload.is_some_and(|data| data.starts_with(start)))
        .map(|(_, format)| *format);
    found.extend(source.get("media_type").and_then(|declared| wrong_type(declared, allowed, detected)));
}

fn url_prefix(data: &str) -> Option<&str> {
    data.starts_with("data:").then(|| data.find(',').map(|comma| &data[..=comma]))?
}

fn invalid_data(node: Node) -> Option<Finding> {
    // The ends are enough to tell a placeholder, and a payload can be megabytes.
    const SAMPLE: usize = 128;
    let data = node.as_str()?;
    let ends = data.bytes().take(SAMPLE).chain(data.bytes().rev().take(SAMPLE));
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=-_\r\n".contains(&byte);
    if data.is_empty() {
        Some(INVALID_MEDIA_DATA.at(node.span(), "This `data` is empty.").case(&NO_DATA))
    } else if let Some(prefix) = url_prefix(&node.raw()[1..]) {
        let span = Span::from(1..1 + prefix.len()).shifted(node.span().start);
        let fix = Fix::safe_edit("Remove the prefix", [Op::Rewrite(span, String::new())]);
        Some(
            INVALID_MEDIA_DATA
                .at(span, "`data` must be bare base64, not a `data:` URL.")
                .fixes(prefix.ends_with(";base64,").then_some(fix)),
        )
    } else {
        let finding = || {
            INVALID_MEDIA_DATA.at(node.opening(), "This `data` is not base64.").severity(Severity::Warning)
        };
        (!ends.into_iter().all(is_base64))
            .then(|| finding().effect("If it is sent like this, the API rejects it."))
    }
}

fn wrong_type(node: Node, allowed: &[&str], detected: Option<&str>) -> Option<Finding> {
    let declared = node.as_str()?;
    let respelled = declared.to_lowercase().split(';').next().unwrap_or_default().replace("jpg", "jpeg");
    let guess = if allowed == ["text/plain"] { allowed[0] } else { &respelled };
    let right = Some(detected.unwrap_or(guess)).filter(|right| allowed.contains(right));
    let fix =
        right.map(|right| Fix::safe_edit(format!("Use `{right}`"), [Op::set_string(node.span(), right)]));
    let finding = if allowed.contains(&declared) {
        let detected = detected.filter(|&detected| detected != declared)?;
        MEDIA_TYPE_MISMATCH.at(node.span(), format!("The data is `{detected}`, not `{declared}`."))
    } else {
        UNSUPPORTED_MEDIA_TYPE
            .at(node.span(), format!("The media type here must be {}.", alternatives(allowed)))
    };
    let may_be_outgrown = detected.is_none() && !allowed.contains(&&*respelled);
    Some(Finding { may_be_outgrown, ..finding }.fixes(fix))
}
