//! How large images and documents may be, and how many.

use super::{CASE, notes_for};
use crate::base::display::megabytes;
use crate::conversation::Conversation;
use crate::conversation::media::Attached;
use crate::knowledge::limits::Limits;
use crate::rules::{Example, Finding, REJECTED, rules};

rules! {
    effect: REJECTED;

    /// An image has a side over 8,000 pixels, or over 10 MB of base64 (5 MB on Bedrock), and must be made smaller.
    ///
    /// The base64 text is what counts, so the file itself may have three quarters of that.
    IMAGE_TOO_LARGE: "image-too-large", Error,
    case: CASE,
    api_errors: ["image exceeds", "exceed max allowed size:", "image was too large", "image base64 size"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": "«R0lGODlhQR8BAAAA¦R0lGODlhQB8BAAAA»"}}]}"#);

    /// An image has a side over 3,000 pixels, which is too large in a request with more than 20 images.
    ///
    /// Images in earlier turns and in results count, and on Bedrock and Vertex documents too. It is a warning,
    /// since the figure has moved.
    IMAGE_TOO_LARGE_AMONG_MANY: "image-too-large-among-many", Warning,
    case: CASE,
    api_errors: ["for many-image requests"],
    example: Example::messages(r#"
        {"role": "user", "content": [
          …20 images…,
          {"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": "«R0lGODlhuQsBAAAA¦R0lGODlhuAsBAAAA»"}}
        ]}"#);

    /// The request has over 600 images, or over 100 on Haiku 4.5.
    ///
    /// The fix puts notes in the place of the oldest.
    TOO_MANY_IMAGES: "too-many-images", Error,
    case: CASE,
    api_errors: ["too many images", "too much media"],
    example: Example::messages(r#"
        {"role": "user", "content": [«…601 images…, ¦»{"type": "text", "text": "Which shows rain?"}]}"#);

    /// A PDF is encrypted.
    ///
    /// It is a warning, since such a file may open without a password.
    ENCRYPTED_PDF: "encrypted-pdf", Warning,
    case: CASE,
    api_errors: ["is password protected"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "«JVBERi0xLjQKdHJhaWxlcjw8L1Jvb3QgMSAwIFIvRW5jcnlwdCAyIDAgUj4+¦JVBERi0x»"}}]}"#);

    /// The PDFs of a request have over 600 pages, or over 100 on Haiku 4.5.
    ///
    /// It is a warning, since the count is read from the two ends of each file. Where it is compressed, nothing is said.
    TOO_MANY_PDF_PAGES: "too-many-pdf-pages", Warning,
    case: CASE,
    api_errors: ["pdf pages may be provided", "pdf too large"],
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "«JVBERi0xLjQKMSAwIG9iajw8L1R5cGUvUGFnZXMvQ291bnQgNjAxPj4=¦JVBERi0x»"}}]}"#);
}

const MAY_REJECT: &str = "The API may reject this.";

pub fn check(conversation: &Conversation, media: &[Attached], found: &mut Vec<Finding>) {
    let limits = conversation.limits();
    let is_counted = |attached: &Attached| attached.media.is_image || limits.counts_documents;
    let counted: Vec<_> = media.iter().copied().filter(is_counted).collect();
    found.extend(media.iter().filter_map(|attached| by_itself(attached, &limits, counted.len() as u64)));
    if let Some(surplus @ 1..) = counted.len().checked_sub(limits.images as usize) {
        let cause = format!("The conversation has {} images, and may have {}.", counted.len(), limits.images);
        let finding = TOO_MANY_IMAGES.at(counted[limits.images as usize].span, cause).unless_model_is_newer();
        let fix = notes_for(conversation, &finding, &counted[..surplus]);
        found.push(finding.fix(fix));
    }
    let mut pages = 0;
    for attached in media {
        let total = pages + u64::from(attached.media.pages);
        if total <= limits.pdf_pages {
            pages = total;
            continue;
        }
        let others = if pages > 0 { format!(", those before it {pages}") } else { String::new() };
        let cause = format!(
            "This PDF has {} pages{others}, and a request may have {}.",
            attached.media.pages, limits.pdf_pages
        );
        found.push(TOO_MANY_PDF_PAGES.at(attached.span, cause).effect(MAY_REJECT));
    }
}

fn by_itself(&Attached { media, span, .. }: &Attached, limits: &Limits, images: u64) -> Option<Finding> {
    let (bytes, side) = (u64::from(media.bytes), u64::from(media.side));
    Some(if media.is_encrypted {
        ENCRYPTED_PDF.at(span, "This PDF is encrypted.").effect("If it needs a password, the API rejects it.")
    } else if media.is_image && bytes > limits.image_bytes {
        let cause = format!(
            "This image is {} as base64, and may be {}.",
            megabytes(bytes),
            megabytes(limits.image_bytes)
        );
        IMAGE_TOO_LARGE.at(span, cause)
    } else if side > limits.image_side {
        IMAGE_TOO_LARGE
            .at(span, format!("This image has a side of {side} pixels, and may have {}.", limits.image_side))
    } else if side > limits.side_among_many && images > limits.few_images {
        let most = limits.side_among_many;
        let cause =
            format!("This image has a side of {side} pixels, and among {images} images may have {most}.");
        IMAGE_TOO_LARGE_AMONG_MANY.at(span, cause).effect(MAY_REJECT)
    } else {
        return None;
    })
}
