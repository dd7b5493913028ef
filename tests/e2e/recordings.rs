//! Cassettes, HAR files and captured event streams.

use base64::Engine;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::properties::{check_edits, seeds};
use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::harness::{check_as, check_ignored, check_text};

const FOUND: &[&str] = &["unexpected-tool-result"];

/// Awkward text comes before the fault, so that every kind of escape shifts it.
fn body() -> Value {
    request([reply("It's \"fine\", 괜찮아 🙂\n\t\\ yes"), user([result("stray")])])
}

fn cassette(body: &str, status: u16) -> String {
    format!(
        "interactions:\n- request:\n    uri: https://proxy.test/v1/messages?beta=true\n    {body}\n  response:\n    status:\n      code: {status}\n"
    )
}

#[test]
fn a_finding_sits_on_its_text_in_every_style_of_yaml() {
    let compact = body().to_string();
    let escaped = json!(compact).to_string().replace('🙂', "\\U0001F642").replace('괜', "\\uAD1C");
    let styles = [
        (format!("body: '{}'", compact.replace('\'', "''").replace(", ", ",\n      ")), "\"stray\""),
        (format!("body: {}", escaped.replace(", ", ",\\\n      \\ ")), "\\\"stray\\\""),
        (
            format!("body:\n      string: |\n        {}", pretty(&body()).replace('\n', "\n        ")),
            "\"stray\"",
        ),
        (format!("parsed_body: {}", compact.replace(":\"stray\"", ": stray")), "stray"),
    ];
    for (style, marked) in styles {
        for text in
            [cassette(&style, 200), format!("\u{feff}{}", cassette(&style, 200).replace('\n', "\r\n"))]
        {
            let linted = check_text("c.yaml", &text, FOUND);
            assert_eq!(linted.marked(), [marked], "{text}");
            assert!(linted.findings[0].fixes.is_empty());
        }
    }
    let binary = format!("body: !!binary |\n      {}", base64::prelude::BASE64_STANDARD.encode(compact));
    check_text("c.yml", &cassette(&binary, 200), FOUND);
}

#[test]
fn json_cassettes_and_har() {
    let har = |url, status| json!({"log": {"entries": [{"request": {"url": url, "postData": {"text": body().to_string()}}, "response": {"status": status}}]}});
    assert_eq!(check_as("a.har", &har("/v1/messages", 200), FOUND).marked(), ["\\\"stray\\\""]);
    check_as(
        "a.har",
        &har("https://b.test/model/us.anthropic.claude-opus-4-8/invoke", 400),
        &["unexpected-tool-result:hint"],
    );
    check_ignored("a.har", &har("https://b.test/v1/chat/completions", 200).to_string());
    let parsed = json!([{"request": {"url": "https://v.test/v1/publishers/anthropic/models/m:rawPredict", "body": body()}}]);
    assert_eq!(check_as("a.json", &parsed, FOUND).marked(), ["\"stray\""]);
}

#[test]
fn the_recorded_path_and_header_decide_what_applies() {
    let old =
        with(without(request([]), "max_tokens"), json!({"model": "claude-haiku-4-5", "temperature": 0.5}));
    let text = cassette(&format!("headers: {{Anthropic-Version: ['2026-10-21']}}\n    body: '{old}'"), 200);
    check_text("c.yaml", &text, &["missing-field", "sampling-parameter-removed"]);
    check_text(
        "c.yaml",
        &text.replace("2026-10-21", "2023-06-01").replace("messages?", "messages/count_tokens?"),
        &[],
    );
}

#[test]
fn other_yaml_is_silent_and_a_broken_cassette_is_not() {
    check_ignored("ci.yaml", "jobs: [unclosed");
    check_ignored("api.yaml", "paths:\n  /v1/messages:\n    post: {}");
    check_ignored("sms.yaml", &cassette("body: '{\"to\": \"555\"}'", 200));
    check_text(
        "c.yaml",
        &(cassette(&format!("body: '{}'", request([])), 200) + "- [unclosed"),
        &["invalid-json"],
    );
}

#[test]
fn alias_expansion_and_nesting_are_refused_by_name() {
    let doubling: String =
        (1..40).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1)).collect();
    assert!(
        check_text("c.yaml", &format!("a0: &a0 /v1/messages\n{doubling}"), &["limit-exceeded"])
            .messages()
            .contains("aliases")
    );
    for level in ["- ", "["] {
        check_text(
            "c.yaml",
            &format!("uri: /v1/messages\ndeep:\n  {}x", level.repeat(100_000)),
            &["limit-exceeded"],
        );
    }
}

#[test]
fn a_cassette_is_checked_as_it_is_edited() {
    let mut editor = Editor::start();
    let valid = request([assistant([call("a")]), user([result("a")])]);
    let mut buffer = editor.open("c.yaml", &cassette(&format!("body: '{valid}'"), 200));
    assert!(editor.diagnostics(&buffer).is_empty() && editor.published.len() == 1);
    editor.replace(&mut buffer, "\"tool_use_id\":\"a", "\"tool_use_id\":\"b");
    let diagnostic = editor.diagnostics(&buffer).remove(1);
    assert_eq!(&buffer.text[editor.span(&buffer, &diagnostic["range"])], "\"b\"");
}

fn events(pieces: &[&str]) -> Vec<Value> {
    let deltas = pieces.iter().map(|piece| json!({"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": piece}}));
    let opening = [
        json!({"type": "message_start", "message": assistant([])}),
        json!({"type": "content_block_start", "index": 0, "content_block": call("a")}),
    ];
    opening.into_iter().chain(deltas).chain([json!({"type": "content_block_stop", "index": 0})]).collect()
}

#[track_caller]
fn check_stream(events: &[Value], expected: &[&str]) {
    let framed: String = events
        .iter()
        .map(|event| format!("event: {}\r\ndata: {event}\r\n\r\n: ping\r\n", event["type"]))
        .collect();
    check_text("reply.sse", &framed, expected);
    check_text("reply.jsonl", &lines(events), expected);
}

#[test]
fn a_stream_is_rebuilt_and_checked() {
    let whole = events(&["", "{\"a\"", ": 1}"]);
    check_stream(&whole, &[]);
    check_stream(&events(&[""]), &[]);
    check_stream(&whole[..4], &["incomplete-stream"]);
    check_stream(&events(&["{\"a\"", "1}"]), &["invalid-streamed-input"]);
    check_stream(&[whole.clone(), whole.clone()].concat(), &[]);
    let paused = json!({"type": "message_delta", "delta": {"stop_reason": "pause_turn"}});
    check_stream(
        &[&whole, &whole[1..], &[paused]].concat(),
        &["duplicate-tool-use-id", "stop-reason-mismatch"],
    );
}

#[test]
fn only_a_recorded_400_makes_a_fault_expected() {
    for (status, expected) in [(400, &["unexpected-tool-result:hint"][..]), (401, FOUND), (429, FOUND)] {
        check_text("c.yaml", &cassette(&format!("parsed_body: {}", body()), status), expected);
    }
}

#[test]
fn another_services_messages_are_left_alone() {
    let sms = cassette(r#"body: '{"messages": [{"content": "Hi.", "to": "555"}]}'"#, 202);
    check_ignored("c.yaml", &sms);
    check_text("c.yaml", &sms.replace("proxy.test", "api.anthropic.com"), &["missing-field"; 2]);
}

#[test]
fn faults_in_one_binary_body_are_each_reported() {
    let two = request([assistant([call("a"), call("b")]), prompt("Well?")]).to_string();
    let binary = format!("body: !!binary {}", base64::prelude::BASE64_STANDARD.encode(two));
    check_text("c.yaml", &cassette(&binary, 200), &["missing-tool-result"; 2]);
}

/// Two exchanges in each way of keeping a body. The second has the only call named `second`.
fn spellings() -> Vec<(&'static str, String)> {
    let bodies = ["first", "second"].map(|id| {
        request([reply("It's \"fine\" 🙂\n"), prompt("Go on."), assistant([call(id)]), user([result(id)])])
    });
    let yaml = |spell: &dyn Fn(&Value) -> String| {
        let exchanges = bodies.each_ref().map(|body| cassette(&spell(body), 200));
        ("c.yaml", exchanges.concat().replace("\ninteractions:", ""))
    };
    let exchanges = |spell: fn(&Value) -> Value| {
        bodies.each_ref().map(|body| json!({"request": {"url": "/v1/messages", "body": spell(body)}}))
    };
    let as_string = |body: &Value| json!(body.to_string());
    let indented = |body: &Value| pretty(body).trim_end().replace('\n', "\n      ");
    vec![
        yaml(&|body| {
            format!("body: '{}'", body.to_string().replace('\'', "''").replace("Go on", "Go\n      on"))
        }),
        yaml(&|body| format!("body: {}", as_string(body))),
        yaml(&|body| format!("body: |\n      {}", indented(body))),
        yaml(&|body| {
            let messages =
                body["messages"].as_array().unwrap().iter().map(|message| format!("\n      - {message}"));
            let messages = messages.collect::<String>().replace(":\"second\"", ": second");
            format!(
                "parsed_body:\n      model: claude-opus-4-8\n      messages:{messages}\n      max_tokens: 64"
            )
        }),
        ("a.har", pretty(&json!({"log": {"entries": exchanges(as_string)}}))),
        ("a.json", pretty(&json!(exchanges(Value::clone)))),
        ("a.jsonl", lines(&exchanges(as_string))),
    ]
}

#[test]
fn hover_definition_and_rename_work_inside_a_body() {
    for (file, text) in spellings() {
        let mut editor = Editor::start();
        let mut buffer = editor.open(file, &text);
        assert!(editor.diagnostics(&buffer).is_empty(), "{text}");
        let result = text.rfind("second").unwrap();
        let landmark = &text[..=result];
        let call = text.find("second").unwrap();
        let call_line = text[..call].matches('\n').count() + 1;
        let hover = editor.hover(&buffer, landmark);
        assert!(
            hover.contains("**answered**") && hover.contains(&format!("line {call_line}.")),
            "{hover}\n{text}"
        );
        assert!(editor.hover(&buffer, "max_tok").contains("`max_tokens`"), "{text}");

        let definition = editor.ask_at(&buffer, "definition", landmark, json!({}));
        assert!(editor.span(&buffer, &definition["result"][0]["range"]).contains(&call), "{text}");
        let range = editor.ask_at(&buffer, "prepareRename", landmark, json!({}));
        assert_eq!(editor.span(&buffer, &range["result"]), result..result + "second".len());

        let is_unquoted = text.contains(": second");
        let as_number = editor.ask_at(&buffer, "rename", landmark, json!({"newName": "12"}));
        assert_eq!(as_number.get("error").is_some(), is_unquoted, "{text}");
        let renamed = editor.ask_at(&buffer, "rename", landmark, json!({"newName": "renamed"}));
        editor.apply(&mut buffer, &renamed["result"]);
        assert_eq!(buffer.text.matches("renamed").count(), 2, "{}", buffer.text);
        assert_eq!(buffer.text.replace("renamed", "second"), text);
        assert!(editor.diagnostics(&buffer).is_empty());
        editor.replace(&mut buffer, "renamed", "other");
        assert_eq!(editor.codes(&buffer), ["missing-tool-result", "unexpected-tool-result"]);
    }
}

#[test]
fn findings_in_a_recording_never_depend_on_the_edits_that_led_there() {
    for (file, text) in spellings() {
        let damaged = text.replacen("second", "other", 1);
        seeds(20).for_each(|seed| check_edits(&mut Rng::with_seed(seed), file, &damaged));
    }
}

#[test]
fn an_id_is_renamed_whole_even_if_it_is_empty_or_has_spaces() {
    for id in ["", "ab ", " a b"] {
        for (file, text) in spellings() {
            let text = text.replace(": second", ": 'second'");
            let mut editor = Editor::start();
            let mut buffer = editor.open(file, &text.replace("second", id));
            let first = text.find("second").unwrap();
            let landmark = buffer.text[..first].to_owned();
            let renamed = editor.ask_at(&buffer, "rename", &landmark, json!({"newName": "second"}));
            editor.apply(&mut buffer, &renamed["result"]);
            assert_eq!(buffer.text.matches("second").count(), 2, "{}", buffer.text);
            assert!(editor.diagnostics(&buffer).is_empty(), "{}", buffer.text);
        }
    }
}

#[test]
fn an_edit_that_breaks_the_host_is_reported() {
    let exchange =
        |body: Value| json!({"request": {"url": "https://api.anthropic.com/v1/messages", "body": body}});
    let mut editor = Editor::start();
    let mut buffer = editor
        .open("a.jsonl", &lines(&[exchange(request([])), exchange(request([])), exchange(request([]))]));
    let at = buffer.text.rfind("\"max_tokens").unwrap();
    editor.edit(&mut buffer, at..at, "\n");
    assert_eq!(editor.codes(&buffer), ["invalid-json", "invalid-json"]);

    let mut buffer = editor.open("a.har", &pretty(&exchange(json!("{}"))));
    editor.settle();
    editor.replace(&mut buffer, "messages\"", "messages\" x");
    assert_eq!(editor.codes(&buffer), ["invalid-json"]);
}
