//! Conversations that end in errors, and the least repair of each.

use serde_json::{Value, json};
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::harness::{Linted, check_text};
use crate::support::session::{Session, healthy};
use crate::transcripts::{check, resumed};

/// Two prompts that draw the same 400.
fn refused(session: &mut Session, words: &str) -> Session {
    let words = format!("API Error: 400 {words}");
    session.failed(&words, json!({})).say("again").failed(&words, json!({}));
    session.clone()
}

/// A healthy history with a good image in it, and then a prompt with these blocks.
fn attaching(blocks: Value) -> Session {
    let mut session = healthy();
    session.line("p1")["message"]["content"] = json!([png(7, 0)]);
    session.user("p4", blocks).clone()
}

fn replying(blocks: impl IntoIterator<Item = Value>) -> Session {
    let mut session = healthy();
    session.say("p4");
    for (index, block) in blocks.into_iter().chain([text("Four.")]).enumerate() {
        session.assistant(&format!("block{index}"), "m6", block);
    }
    session.say("p5").clone()
}

fn answering(call: Value, blocks: Value) -> Session {
    let mut session = healthy();
    session.say("p4").assistant("e", "m6", call).user("re", blocks).assistant("t4", "m7", text("Four."));
    session.say("p5").clone()
}

/// What is loaded after the repair, which leaves nothing worse than a hint and keeps every prompt.
#[track_caller]
fn repaired(linted: &Linted) -> String {
    let fixed = linted.fixed(Applicability::Unsafe);
    assert!(fixed.codes().iter().all(|code| code == "stuck-conversation:hint"), "{}", fixed.messages());
    let loaded = resumed(&fixed);
    assert_eq!(loaded.matches("\"prompt ").count(), linted.text.matches("\"prompt ").count());
    loaded
}

fn holds(loaded: &str, block: &Value) -> bool {
    loaded.contains(&block.to_string())
}

#[test]
fn media_that_the_error_is_about_gives_way_to_a_note_and_other_media_stays() {
    let cut_short = attachment("image", "image/jpeg", b"\xff\xd8\xff\xe0");
    for (block, words, code) in [
        (png(9000, 0), "image dimensions exceed max allowed size: 8000 pixels", "image-too-large"),
        (png(5000, 0), "image dimensions exceed max allowed size: 4000 pixels", "image-too-large"),
        (png(1, 2 << 20), "image exceeds 1 MB maximum: 2097152 bytes > 1048576 bytes", "image-too-large"),
        (
            attachment("image", "image/bmp", b"BM"),
            "media_type: Input should be 'image/jpeg'",
            "unsupported-media-type",
        ),
        (attachment("image", "image/png", b""), "image cannot be empty", "invalid-media-data"),
        (attachment("image", "image/png", b"<html>"), "Could not process image", "invalid-image"),
        (cut_short, "Could not process image", "stuck-conversation"),
        (
            attachment("document", "application/pdf", b"<html>"),
            "The PDF specified was not valid.",
            "invalid-pdf",
        ),
        (
            attachment("document", "application/pdf", b"%PDF-1.4"),
            "Could not process PDF",
            "stuck-conversation",
        ),
        (pdf("<<>>", "/Encrypt 2 0 R"), "The PDF specified is password protected.", "encrypted-pdf"),
        (
            pdf("<</Type/Pages/Count 101>>", ""),
            "A maximum of 100 PDF pages may be provided.",
            "too-many-pdf-pages",
        ),
        (pdf("<<>>", ""), "A maximum of 100 PDF pages may be provided.", "stuck-conversation"),
    ] {
        let good = [png(8, 0), pdf("<</Type/Pages/Count 0>>", "").clone()];
        let good = if words.contains("pages") { &good[..1] } else { &good[..] };
        let linted = check(
            &refused(&mut attaching(json!([good, std::slice::from_ref(&block)].concat())), words),
            &[code],
        );
        assert_eq!(linted.fixed(Applicability::Safe).text, linted.text);
        let loaded = repaired(&linted);
        assert!(!holds(&loaded, &block) && loaded.contains("was removed"), "{words}");
        assert!(holds(&loaded, &png(7, 0)) && good.iter().all(|block| holds(&loaded, block)), "{words}");
    }
}

#[test]
fn what_is_only_a_warning_is_removed_only_once_an_error_proves_it() {
    let mut session = attaching(json!([vec![png(1, 0); 20], vec![png(2500, 0), png(3500, 0)]].concat()));
    let linted = check(&session, &["image-too-large-among-many:warning"]);
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
    let session = refused(&mut session, "exceed max allowed size for many-image requests: 2000 pixels");
    assert_eq!(
        repaired(&check(&session, &["image-too-large-among-many"; 2])).matches("was removed").count(),
        2
    );
}

#[test]
fn an_image_of_another_type_is_kept_whatever_the_error_calls_it() {
    let mut mistyped = png(8, 0);
    mistyped["source"]["media_type"] = json!("image/jpeg");
    for words in
        ["but the image appears to be a image/png image", "Could not process image", "Something new."]
    {
        let mut session = refused(&mut attaching(json!([mistyped])), words);
        session.written_by("2.0.76");
        assert!(holds(&repaired(&check(&session, &["media-type-mismatch"])), &png(8, 0)));
    }
}

#[test]
fn the_oldest_media_goes_until_the_request_fits() {
    let mut session = attaching(json!([png(1, 1 << 20), png(2, 1 << 20), png(3, 1 << 20)]));
    session.failed("Request too large (max 3MB).", json!({"apiErrorStatus": 413}));
    let loaded = repaired(&check_text("s.jsonl", &session.text(), &["request-too-large"]));
    assert!(holds(&loaded, &png(7, 0)) && holds(&loaded, &png(3, 1 << 20)));
    assert_eq!(loaded.matches("was removed").count(), 2);
}

#[test]
fn only_the_thinking_that_is_in_doubt_is_removed() {
    let signed = |words: &str| with(thinking(), json!({"thinking": words}));
    let session = || {
        let mut session = replying([signed("Early.")]);
        session.assistant("bad", "m7", signed("Bad.")).assistant("worse", "m7", signed("Worse."));
        session.assistant("t5", "m7", text("Five.")).say("p6").clone()
    };
    let mut foreign = session();
    for uuid in ["bad", "worse", "t5"] {
        foreign.line(uuid)["message"]["model"] = json!("glm-5");
    }
    for (mut session, place, keeps_early) in
        [(session(), 13, true), (session(), 99, false), (foreign, 99, true)]
    {
        let words = format!("messages.{place}.content.0: Invalid `signature` in `thinking` block");
        let loaded = repaired(&check(&refused(&mut session, &words), &["stuck-conversation"]));
        assert_eq!(
            (loaded.contains("Early."), loaded.contains("Bad.") || loaded.contains("Worse.")),
            (keeps_early, false)
        );
        assert!(loaded.contains("Five."));
    }
    let redacted = json!({"type": "redacted_thinking", "data": "YmFk"});
    let session =
        refused(&mut replying([thinking(), redacted.clone()]), "Invalid `data` in `redacted_thinking` block");
    let loaded = repaired(&check(&session, &["stuck-conversation"]));
    assert!(holds(&loaded, &thinking()) && !holds(&loaded, &redacted));
}

#[test]
fn a_fault_in_a_call_or_a_result_is_mended_in_place() {
    let named = |name: String| with(call("E"), json!({"name": name}));
    let empty_error = with(result("E"), json!({"is_error": true, "content": ""}));
    for (mut session, words, code) in [
        (
            answering(named("x".repeat(201)), json!([result("E")])),
            "tool_use.name: String should have at most 200",
            "invalid-call-name",
        ),
        (
            answering(named(String::new()), json!([result("E")])),
            "tool_use.name: String should have at least 1",
            "invalid-call-name",
        ),
        (
            answering(call("f.E:0"), json!([result("f.E:0")])),
            "tool_use.id: String should match pattern",
            "invalid-tool-use-id",
        ),
        (
            answering(call("E"), json!([empty_error])),
            "content cannot be empty if `is_error` is true",
            "empty-error-result",
        ),
        (
            answering(call("E"), json!([text("First."), result("E")])),
            "due to tool use concurrency issues.",
            "text-before-result",
        ),
        (
            replying([server_call("ws_1", "web_search"), search_result("ws_1")]),
            "server_tool_use.id: String should match pattern",
            "invalid-server-tool-use-id",
        ),
        (
            replying([search_result("srvtoolu_1")]),
            "must have a corresponding `server_tool_use` block",
            "unexpected-server-tool-result",
        ),
        (replying([text("")]), "text content blocks must be non-empty", "empty-text"),
    ] {
        assert!(repaired(&check(&refused(&mut session, words), &[code])).contains("Four."));
    }
}

#[test]
fn an_error_in_the_apis_words_shows_that_another_vendors_history_now_goes_to_claude() {
    let mut session = answering(call("f.E:0"), json!([result("f.E:0")]));
    session.line("t4")["message"]["model"] = json!("kimi-k3");
    check(&session, &["invalid-tool-use-id:hint"]);
    repaired(&check(
        &refused(&mut session, "tool_use.id: String should match pattern"),
        &["invalid-tool-use-id"],
    ));
}

#[test]
fn replies_that_the_client_made_up_go_if_it_sends_their_id() {
    let session = refused(
        healthy().say("p4"),
        "diagnostics.previous_message_id: must be the `id` from a prior response",
    );
    let fixed = check(&session, &["stuck-conversation"]).fixed(Applicability::Unsafe);
    assert!(
        fixed.findings.is_empty()
            && !fixed.text.contains("<synthetic>")
            && resumed(&fixed).contains("prompt again")
    );
}

#[test]
fn what_to_cut_from_a_prompt_that_is_too_long_is_for_a_person_to_choose() {
    let content = json!([text(&"é".repeat(50_000)), png(1, 8000), text("Keep this.")]);
    let mut session = answering(call("E"), json!([with(result("E"), json!({"content": content}))]));
    let error = "prompt is too long: 210000 tokens > 200000 maximum";
    let linted = check(session.failed(error, json!({})), &["prompt-too-long"]);
    assert!(linted.findings[0].message().contains("by 10000 tokens or roughly 39 kB"));
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
    let (offer, text) = linted.offers(&linted.findings[0]).remove(0);
    assert_eq!(offer.title, "Shorten the 105 kB that `lookup` returned to call `E`");
    assert!(check_text("s.jsonl", &text, &[]).text.len() < 12_000 && text.contains("Keep this."));
}

#[test]
fn an_error_with_no_known_cause_never_checks_clean_and_no_bulk_fix_hides_it() {
    for (words, fields) in [
        ("API Error: 400 Something new.", json!({})),
        ("Something new.", json!({"apiErrorStatus": 400})),
        ("API Error: 413 <html>", json!({})),
        (
            "API Error: 400 messages.1.content.0: Input tag 'zork' does not match any of the expected tags",
            json!({}),
        ),
        ("API Error: 400 due to tool use concurrency issues.", json!({})),
        ("API Error: 400 context_management: Extra inputs are not permitted", json!({})),
    ] {
        let mut session = healthy();
        session.say("p4").failed(words, fields).say("p5").failed("API Error: 529 Overloaded", json!({}));
        session.assistant("filler", "m6", text("No response requested.")).line("filler")["message"]["model"] =
            json!("<synthetic>");
        let linted = check(&session, &["stuck-conversation:warning"]);
        assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
    }
}

#[test]
fn other_errors_and_those_that_are_over_are_healthy() {
    for words in [
        "API Error: 529 Overloaded",
        "API Error: 400 Your credit balance is too low",
        "API Error: terminated",
        "Limit reached, resets in 400 s",
    ] {
        check(healthy().say("p4").failed(words, json!({})), &[]);
    }
    let stuck = || refused(healthy().say("p4"), "Something new.");
    check(stuck().assistant("t4", "m6", text("Four.")), &[]);
    check(stuck().under("t3").say("rewound").point_to("rewound"), &[]);
    let boundary = json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null});
    check(stuck().add("boundary", boundary).user("summary", json!("Summary.")), &[]);
    for words in [
        "image cannot be empty",
        "Invalid `signature` in `thinking` block",
        "tools.3.input_schema: something new",
    ] {
        check(&refused(healthy().say("p4"), words), &["stuck-conversation:hint"]);
    }
}

#[test]
fn a_newer_client_is_named_first_where_it_is_a_cure() {
    let advises_update = |session: &mut Session, version, code| {
        check(session.written_by(version), &[code]).messages().starts_with("Update Claude Code first")
    };
    let mut image = refused(&mut attaching(json!([png(9000, 0)])), "exceed max allowed size: 8000 pixels");
    assert!(advises_update(&mut image, "2.0.76", "image-too-large"));
    assert!(!advises_update(&mut image, "2.1.358", "image-too-large"));
    assert!(!advises_update(
        &mut answering(call("f.E:0"), json!([result("f.E:0")])),
        "2.0.76",
        "invalid-tool-use-id"
    ));
}

#[test]
fn an_error_outranks_a_reply_where_a_limit_can_have_changed() {
    let answered = |blocks| attaching(blocks).assistant("t4", "m6", text("Four.")).say("p5").clone();
    let session =
        refused(&mut answered(json!([pdf("<<>>", "")])), "A maximum of 100 PDF pages may be provided.");
    assert!(repaired(&check(&session, &["stuck-conversation"])).contains("document that was here"));
    let session = refused(&mut answered(json!([png(2500, 0)])), "for many-image requests: 2000 pixels");
    assert!(holds(&repaired(&check(&session, &["image-too-large-among-many"])), &png(7, 0)));
}

#[test]
fn a_prompt_that_was_queued_is_sent_with_its_media() {
    for (block, words, code) in [
        (png(9000, 0), "exceed max allowed size: 8000 pixels", "image-too-large"),
        (attachment("image", "image/png", b""), "image cannot be empty", "invalid-media-data"),
    ] {
        let queued = json!({"type": "queued_command", "prompt": [text("Look."), block]});
        let session =
            refused(healthy().add("queued", json!({"type": "attachment", "attachment": queued})), words);
        let fixed = check(&session, &[code]).fixed(Applicability::Unsafe).text;
        assert!(fixed.contains("Look.") && fixed.contains("was removed") && !holds(&fixed, &block));
    }
}
