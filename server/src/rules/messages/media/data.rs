//! Whether the data of an image or a document is what its block says.

use super::CASE;
use crate::base::Severity;
use crate::base::display::alternatives;
use crate::base::text::Span;
use crate::knowledge::blocks::Role;
use crate::model::media::{Media, PDF, Payload};
use crate::rules::calls::BLOCK_IN_WRONG_ROLE;
use crate::rules::case::Effect::Sent;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

const IMAGE_TYPES: &[&str] = &["image/jpeg", "image/png", "image/gif", "image/webp"];

/// Older versions of the API take an image in a reply.
const IN_REPLY: Case =
    Case { scope: Scope::NewApi, on_resume: OnResume::always(Sent), other_vendors: MayAccept };

rules! {
    effect: REJECTED;

    /// A `media_type` is not one that its block takes.
    ///
    /// Images are `image/jpeg`, `image/png`, `image/gif` or `image/webp`. A base64 document is `application/pdf`, and a
    /// text document `text/plain`.
    UNSUPPORTED_MEDIA_TYPE: "unsupported-media-type", Error,
    case: CASE,
    api_errors: ["media_type: input should be"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/«jpg¦jpeg»", "data": "/9j/4AAQ"}}]}"#);

    /// The data is of another format than its `media_type` says.
    MEDIA_TYPE_MISMATCH: "media-type-mismatch", Error,
    case: CASE,
    api_errors: ["but the image appears to be", "does not match the provided media type"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/«png¦jpeg»", "data": "/9j/4AAQ"}}]}"#);

    /// The `data` of a base64 source is empty, or a `data:` URL.
    ///
    /// Other text that is not base64 is a warning, since logs often shorten the data.
    INVALID_MEDIA_DATA: "invalid-media-data", Error,
    case: CASE,
    api_errors: ["image cannot be empty", "invalid base64 data"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": "«data:image/jpeg;base64,¦»/9j/4AAQ"}}]}"#);

    /// The data of an image is not a JPEG, PNG, GIF or WebP file.
    ///
    /// A failed download often saves an error page under the name of the image.
    INVALID_IMAGE: "invalid-image", Error,
    case: CASE,
    api_errors: ["does not appear to be a valid", "could not process image"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": "«PGh0bWw+¦/9j/4AAQ»"}}]}"#);

    /// The data of a base64 document is not a PDF.
    ///
    /// Send other text as a document whose source has the type `text`.
    INVALID_PDF: "invalid-pdf", Error,
    case: CASE,
    api_errors: ["pdf specified was not valid", "could not process pdf", "pdf file was not valid"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "«PGh0bWw+¦JVBERi0x»"}}]}"#);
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
        ("document", Some("base64")) => &[PDF],
        ("document", Some("text")) => &["text/plain"],
        _ => return,
    };
    let data = Media::data(block);
    let payload = data.and_then(Node::as_str).map(Payload::new);
    let (detected, before) = (payload.and_then(Payload::format), found.len());
    found.extend(data.and_then(invalid_data));
    let is_unknown = detected.is_none() && data.is_some_and(Node::is_string) && found.len() == before;
    let mistyped = source.get("media_type").and_then(|declared| wrong_type(declared, allowed, detected));
    // No other spelling of its type would make such data good.
    found.extend(
        mistyped.map(|finding| if is_unknown { Finding { fixes: Vec::new(), ..finding } } else { finding }),
    );
    if let Some(data) = data.filter(|_| is_unknown && found.len() == before) {
        found.push(match kind {
            "image" => INVALID_IMAGE.at(data.opening(), "This data is not a JPEG, PNG, GIF or WebP image."),
            _ => INVALID_PDF.at(data.opening(), "This data is not a PDF."),
        });
    }
}

fn invalid_data(node: Node) -> Option<Finding> {
    let data = node.as_str()?;
    if data.is_empty() {
        Some(INVALID_MEDIA_DATA.at(node.span(), "This `data` is empty."))
    } else if let Some(prefix) = Payload::url_prefix(&node.raw()[1..]) {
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
        (!Payload::new(data).is_sound())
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
