//! Images and PDFs in requests.

use serde_json::{Value, json};
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::harness::{Linted, check, check_text};

#[track_caller]
fn check_blocks(fields: Value, blocks: Vec<Value>, expected: &[&str]) -> Linted {
    check_text("request.json", &with(request([user(blocks)]), fields).to_string(), expected)
}

#[track_caller]
fn check_block(block: Value, expected: &[&str]) -> Linted {
    check(&request([user([block])]), expected)
}

#[test]
fn a_side_is_read_from_the_header_of_each_format() {
    let jpeg = |side: u16| {
        let comment = [&[0xff, 0xfe, 0xff, 0xff][..], &[0; 0xfffd]].concat();
        [&[0xff, 0xd8][..], &comment, &[0xff, 0xc0, 0, 17, 8, 0, 1], &side.to_be_bytes(), &[0; 12]].concat()
    };
    let gif = |side: u16| [&b"GIF89a\x01\0"[..], &side.to_le_bytes(), &[0; 8]].concat();
    let webp = |side: u16| {
        [&b"RIFF\0\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0"[..], &(side - 1).to_le_bytes(), &[0; 8]].concat()
    };
    for (side, expected) in [(8000, &[][..]), (8001, &["image-too-large"])] {
        check_block(png(side.into(), 0), expected);
        for (kind, bytes) in
            [("image/jpeg", jpeg(side)), ("image/gif", gif(side)), ("image/webp", webp(side))]
        {
            check_block(attachment("image", kind, &bytes), expected);
        }
    }
}

#[test]
fn line_breaks_and_the_other_alphabet_hide_nothing_and_are_no_fault() {
    let respelled = |mut block: Value| {
        let data = block["source"]["data"]
            .as_str()
            .unwrap()
            .replace('/', "_")
            .replace('+', "-")
            .replace('A', "A\r\n");
        block["source"]["data"] = json!(data);
        block
    };
    check_block(respelled(attachment("image", "image/jpeg", b"\xff\xd8\xff\xe0")), &[]);
    check_block(respelled(png(9000, 0)), &["image-too-large"]);
}

#[test]
fn the_limit_on_bytes_is_the_platforms_and_counts_the_base64() {
    let bedrock = json!({"anthropic_version": "bedrock-2023-05-31"});
    check_blocks(json!({}), vec![png(1, (10 << 20) - 12)], &[]);
    check_blocks(bedrock, vec![png(1, 5 << 20)], &["image-too-large"]);
    let linted = check_blocks(json!({}), vec![png(1, 10 << 20)], &["image-too-large"]);
    assert!(linted.messages().contains("is 10.1 MB as base64, and may be 10 MB"), "{}", linted.messages());
}

#[test]
fn a_request_loses_its_media_only_to_a_quick_fix() {
    let linted = check_block(png(9000, 0), &["image-too-large"]);
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
    assert!(linted.offers(&linted.findings[0])[0].1.contains("The image that was here was removed"));
}

#[test]
fn images_are_counted_across_turns_and_results() {
    let with_earlier = |images| {
        let shots = with(result("a"), json!({"content": vec![png(1, 0); images]}));
        request([assistant([call("a")]), user([shots]), reply("Seen."), user([png(3001, 0)])])
    };
    check(&with_earlier(19), &[]);
    check(&with_earlier(20), &["image-too-large-among-many:warning"]);
    check_blocks(json!({"model": "claude-haiku-4-5"}), vec![png(1, 0); 100], &[]);
    check_blocks(json!({"model": "claude-haiku-4-5"}), vec![png(1, 0); 101], &["too-many-images"]);
    check_blocks(json!({}), vec![png(1, 0); 101], &[]);
}

#[test]
fn a_pdf_is_judged_by_its_structure_and_not_by_the_words_on_its_pages() {
    let pages = |count| pdf(&format!("<</Type /Pages /Count {count}>>"), "");
    let page = |words: &str| format!("<</Length 1>>stream\n{words}\nendstream");
    check_block(pdf(&page("/Root /Encrypt /Type /Pages /Count 900"), ""), &[]);
    check_block(pdf("<</Type /Outlines /Count 900>>", ""), &[]);
    check_block(pdf(&page(&"words ".repeat(50_000)), "/Encrypt 2 0 R"), &["encrypted-pdf:warning"]);
    check_blocks(json!({}), vec![pages(300), pages(300)], &[]);
    check_blocks(json!({}), vec![pages(300), pages(301)], &["too-many-pdf-pages:warning"]);
}

#[test]
fn data_of_no_format_is_one_finding() {
    check_block(attachment("image", "image/png", b"<html>"), &["invalid-image"]);
    check_block(attachment("document", "application/pdf", b"<html>"), &["invalid-pdf"]);
    check_block(attachment("document", "application/pdf", b"\xef\xbb\xbf\r\n%PDF-1.4"), &[]);
    check_block(attachment("image", "image/bmp", b"BM"), &["unsupported-media-type"]);
    let mut cut = png(1, 2000);
    let data = cut["source"]["data"].as_str().unwrap();
    cut["source"]["data"] = json!(format!("{}...(cut)...{}", &data[..900], &data[1100..]));
    check_block(cut, &["invalid-media-data:warning"]);
}

#[test]
fn a_request_over_32_megabytes_is_an_error_only_where_the_platform_is_known() {
    let large = || vec![text(&"x".repeat(33 << 20))];
    check_blocks(json!({}), large(), &["request-too-large:warning"]);
    check_blocks(json!({"anthropic_version": "vertex-2023-10-16"}), large(), &["request-too-large"]);
}

#[test]
fn a_header_that_is_none_gives_no_size() {
    check_block(attachment("image", "image/png", &[&b"\x89PNG\r\n\x1a\n"[..], &[0x77; 64]].concat()), &[]);
}
