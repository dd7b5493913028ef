//! Which files are ours, and what broken or outsized ones get.

use serde_json::json;

use crate::support::build::*;
use crate::support::harness::{Linted, check, check_as, check_ignored, check_text, options};
use crate::support::session::healthy;

const FOUND: &[&str] = &["text-before-result"];

#[test]
fn every_container_of_a_conversation_is_read() {
    let body = text_first();
    check(&with(without(body.clone(), "model"), json!({"anthropic_version": "bedrock-2023-05-31"})), FOUND);
    check(&with(body.clone(), json!({"model": "some-compatible-model"})), FOUND);
    check(
        &json!({"requests": [{"custom_id": "a", "params": request([])}, {"custom_id": "b", "params": body}]}),
        FOUND,
    );
    check(&json!({"title": "Saved chat", "messages": body["messages"]}), FOUND);
    check(&body["messages"], FOUND);
    check(&json!([request([]), body]), FOUND);
    check_as("misnamed.jsonl", &body["messages"], FOUND);
    for name in ["log.jsonl", "log.txt"] {
        check_text(name, &lines([&request([]), &body]), FOUND);
        check_text(name, &lines(body["messages"].as_array().unwrap()).replace('\n', "\r\n\r\n"), FOUND);
    }
}

#[test]
fn other_peoples_json_is_left_alone() {
    let chat = json!({"model": "claude-opus-4-8", "tools": [{"type": "function", "function": {"name": "f"}}], "messages": [
        {"role": "assistant", "tool_calls": [{"id": "a"}]}, {"role": "tool", "tool_call_id": "a", "content": "x"}]});
    let others = [
        chat,
        json!({"model": "gpt-5", "max_tokens": 5, "messages": [prompt("Hi.")]}),
        json!({"model": "anthropic/claude-opus-4.8", "messages": [{"role": "system", "content": "Be brief."}]}),
        json!({"messages": [{"role": "user", "content": [{"toolResult": {"toolUseId": "a"}}]}]}),
        json!({"name": "my-plugin", "version": "1", "tools": [tool("my.tool")]}),
        json!({"name": "helper", "model": "claude-opus-4-8", "tools": ["read"]}),
        json!([1, 2]),
    ];
    others.iter().for_each(|other| check_ignored("a.json", &pretty(other)));
    ["", "{\"name\": ", "\0\u{1}"].into_iter().for_each(|broken| check_ignored("a.json", broken));
}

#[test]
fn a_fresh_read_of_broken_json_reports_its_first_error() {
    let text = pretty(&text_first());
    let linted = check_text("a.json", &text.replace("\"output of a\"", "nothing"), &["invalid-json"]);
    assert_eq!(linted.marked(), ["nothing"]);
    check_text("a.json", r#"{"model": "claude-opus-4-8", "max_tokens": 5, "tools": ["#, &["invalid-json"]);
    check_text(".mcp.json", "{\"mcp", &["invalid-json"]);
}

#[test]
fn nesting_is_limited_by_its_depth_in_the_whole_file() {
    let nested = |depth: usize| {
        let input = format!("{{\"deep\": {}{}}}", "[".repeat(depth - 6), "]".repeat(depth - 6));
        let body = request([assistant([with(call("a"), json!({"input": "INPUT"}))]), user([result("a")])]);
        body.to_string().replace("\"INPUT\"", &input)
    };
    check_text("a.json", &nested(512), &[]);
    check_text("a.json", &nested(513), &["limit-exceeded"]);
    check_text("a.json", &nested(100_000), &["limit-exceeded"]);
}

#[test]
fn the_last_of_two_message_lists_counts() {
    let text = format!(
        r#"{{"model": "claude-x", "messages": {}, "messages": [{}]}}"#,
        text_first()["messages"],
        prompt("Hi.")
    );
    check_text("a.json", &text, &["duplicate-key:warning"]);
}

#[test]
fn in_an_applications_store_only_the_pairing_is_judged() {
    let own_forms = [
        assistant([with(call("a"), json!({"input": "{}"}))]),
        user([with(result("a"), json!({"content": {"rain": true}}))]),
    ];
    let body = request([&own_forms[..], &[reply("Yes.")]].concat());
    let stamp = |message: &serde_json::Value| with(message.clone(), json!({"created_at": 17}));
    let stamped = Vec::from_iter(body["messages"].as_array().unwrap().iter().map(stamp));
    check(&with(body.clone(), json!({"title": "Weather"})), &[]);
    check(&with(body.clone(), json!({"folder": "a", "theme": "dark", "draft": ""})), &[]);
    check_text("chat.jsonl", &lines(&stamped), &[]);
    check(&with(text_first(), json!({"id": "chat-1"})), FOUND);
    check(
        &with(body, json!({"merely_new": 1})),
        &["tool-input-not-object", "invalid-result-content", "prefill-not-supported"],
    );
}

#[test]
fn what_follows_an_error_can_show_that_a_file_is_ours() {
    let early_break =
        |body: &serde_json::Value| pretty(body).replacen("\"content\": \"", "\"content\": \"\"", 1);
    let plain = without(request([]), "tools");
    for body in
        [&plain, &text_first()["messages"], &json!({"requests": [{"custom_id": "a", "params": plain}]})]
    {
        check_text("a.json", &early_break(body), &["invalid-json"]);
    }
    check_text("a.json", r#"{"theme": dark, "mcpServers": {}}"#, &["invalid-json"]);
    check_ignored("a.json", &early_break(&with(plain.clone(), json!({"model": "gpt-5"}))));
    check_ignored("a.json", &early_break(&json!({"about": "a fixture", "sent": plain})));
    let sorted = pretty(&with(plain.clone(), json!({"extra_headers": {"a": "b"}})));
    for broken in [
        sorted.replacen("\"b\"", "b", 1),
        sorted[1..].to_owned(),
        format!("# Note\n{sorted}"),
        format!("\0\0{sorted}"),
    ] {
        check_text("a.json", &broken, &["invalid-json"]);
    }
    check_ignored("a.json", r#"{"title": "Hi" "tabs": ["mcpServers"]}"#);
    check_ignored("a.json", "{\n  \"name\": a,\n  \"adds\": {\n    \"mcpServers\": {}\n  }\n}");
    check_ignored("a.json", r#"{"metadata": {"x": NaN}, "input_schema": {"a": 1}}"#);
    check_ignored("a.sh", &format!("#!/bin/sh\ncurl -d '{plain}'"));
    check_ignored("a.md", &format!("[A link](a.json) to\n{plain}"));
}

#[test]
fn values_that_are_not_one_a_line_are_named_as_such() {
    let history = text_first()["messages"].as_array().unwrap().clone();
    for records in [history, healthy().records, healthy().records[1..8].to_vec()] {
        let as_jq_prints: String = records.iter().map(pretty).collect();
        for file in ["a.json", "a.jsonl"] {
            assert!(check_text(file, &as_jq_prints, &["invalid-json"]).messages().contains("jq -c"));
            assert!(
                check_text(file, &lines(&records).replace('\n', "\r"), &["invalid-json"])
                    .messages()
                    .contains("carriage return")
            );
        }
    }
    check_ignored("a.json", &pretty(&json!({"name": "a"})).repeat(2));
}

#[test]
fn a_header_line_does_not_hide_the_messages_after_it() {
    let header = without(request([]), "messages");
    for header in [
        without(header.clone(), "max_tokens"),
        with(header, json!({"messages": []})),
        json!({"title": "Chat"}),
    ] {
        let history = lines([&header]) + &lines(text_first()["messages"].as_array().unwrap());
        let linted = Linted::new(&history, options("a.jsonl", ""));
        assert_eq!(linted.codes().last().unwrap(), FOUND[0], "{history}");
    }
}

#[test]
fn roles_under_other_names_are_paired_all_the_same() {
    let history = lines(text_first()["messages"].as_array().unwrap());
    check_text(
        "a.jsonl",
        &history.replace("\"user\"", "\"Human\"").replace("\"assistant\"", "\"AI\""),
        FOUND,
    );
    check_text(
        "a.jsonl",
        &history.replace("\"user\"", "\"customer\"").replace("\"assistant\"", "\"agent\""),
        FOUND,
    );
}

#[test]
fn a_comment_or_a_trailing_comma_is_a_warning_wherever_it_stands() {
    let [first, second] = [prompt("Hi."), prompt("Well?")].map(|message| message.to_string());
    let template = format!(
        r#"{{<1>"model": "claude-x", "messages": [<1>{first},<1>{}<2>}}<2>]<2>}}<1>"#,
        second.trim_end_matches('}')
    );
    let strict = template.replace("<1>", "").replace("<2>", "");
    for (slot, extension) in [("<1>", "/* note */"), ("<2>", ",")] {
        for (at, _) in template.match_indices(slot) {
            let text = format!("{}{extension}{}", &template[..at], &template[at..])
                .replace("<1>", "")
                .replace("<2>", "");
            let linted = check_text("a.json", &text, &["comments-not-allowed:warning"]);
            assert_eq!(
                (linted.marked(), &linted.offers(&linted.findings[0])[0].1),
                (vec![extension], &strict)
            );
            check_text("a.jsonc", &text, &[]);
        }
    }
}
