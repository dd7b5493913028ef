//! The server's life cycle, and what it survives.

use serde_json::{Value, json};

use crate::support::build::*;
use crate::support::editor::Editor;

#[test]
fn the_process_ends_on_exit_with_stdin_still_open() {
    for (shutdown_params, status) in [(Some(Value::Null), 0), (Some(json!({})), 0), (None, 1)] {
        let mut editor = Editor::start();
        if let Some(params) = shutdown_params {
            editor.request("shutdown", params);
        }
        editor.notify("exit", Value::Null);
        assert_eq!(editor.process.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn bad_frames_cost_only_themselves() {
    let mut editor = Editor::start();
    editor.send_raw(b"garbage\r\n\r\nContent-Length: many\r\n\r\nContent-Length: 99999999999999\r\n\r\n");
    editor.send_raw(b"content-length: 2\r\n\r\n{\"too\": \"long\"}");
    for body in [&b"{}"[..], b"[1]", b"\xff\xfe", b"", br#"{"jsonrpc": "2.0", "id": 77, "result": null}"#] {
        editor.send_body(body);
    }
    editor.notify("textDocument/didOpen", json!({"textDocument": 5}));
    editor.notify("$/cancelRequest", json!({"id": 999}));
    let buffer = editor.open("a.json", &pretty(&text_first()));
    assert_eq!(editor.codes(&buffer), ["text-before-result"]);
    assert!(editor.other.iter().any(|message| message["error"]["code"] == -32700));
}

#[test]
fn half_an_emoji_in_the_buffer_keeps_its_column() {
    let mut editor = Editor::start();
    let text = text_first().to_string();
    let whole = editor.open("untitled:whole", &text.replace('🌧', "x"));
    let open = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument":
        {"uri": "untitled:half", "languageId": "json", "version": 1, "text": text}}});
    editor.send_body(open.to_string().replace('🌧', "\\ud83c").as_bytes());
    let expected = editor.diagnostics(&whole)[0]["range"].clone();
    assert_eq!(editor.published["untitled:half"]["diagnostics"][0]["range"], expected);
}

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let mut editor = Editor::start();
    let mut buffer =
        editor.open("a.json", &request([assistant([call("a")]), user([result("a")])]).to_string());
    let id: String = (0..2000).map(|number| char::from(b'a' + (number % 26) as u8)).collect();
    let call_at = buffer.text.find("\"id\":\"a").unwrap() + 7;
    for (index, letter) in id.char_indices() {
        editor.edit(&mut buffer, call_at + index..call_at + index, &letter.to_string());
    }
    editor.replace(&mut buffer, "\"tool_use_id\":\"a", &format!("\"tool_use_id\":\"a{id}"));
    let late = json!({"textDocument": {"uri": buffer.uri, "version": 5}, "contentChanges": [{"text": "["}]});
    editor.notify("textDocument/didChange", late);
    assert!(editor.diagnostics(&buffer).is_empty());
    assert_eq!(editor.published[&buffer.uri]["version"], buffer.version);
}

#[test]
fn positions_out_of_range_are_clamped() {
    let mut editor = Editor::start();
    let mut buffer = editor.open("a.jsonc", &pretty(&text_first()).replace('\n', "\r\n"));
    let at = |line, character| json!({"start": {"line": line, "character": character}, "end": {"line": line, "character": character}});
    editor.change(
        &mut buffer,
        json!([{"range": at(0, 500), "text": " // fine"}, {"range": at(9000, 3), "text": "// fine"}]),
    );
    assert_eq!(editor.codes(&buffer), ["text-before-result"]);
}

#[test]
fn unrelated_json_gets_no_message_and_closing_clears() {
    let mut editor = Editor::start();
    editor.open("package.json", "{\"name\": ");
    let buffer = editor.open("dir [1]/요청.json", &pretty(&text_first()));
    assert_eq!(editor.codes(&buffer), ["text-before-result"]);
    editor.close(&buffer);
    assert!(editor.diagnostics(&buffer).is_empty());
    assert_eq!(editor.published.len(), 1);
}

#[test]
fn past_a_thousand_findings_the_rest_are_counted() {
    let mut editor = Editor::start();
    let calls = assistant((0..1200).map(|number| call(&format!("c{number}"))));
    let buffer = editor.open("a.json", &pretty(&request([calls])));
    let diagnostics = editor.diagnostics(&buffer);
    assert_eq!(diagnostics.len(), 1001);
    assert!(diagnostics[1000]["message"].as_str().unwrap().starts_with("200 more"));
}
