use serde_json::{Value, json};

use crate::support::build::*;
use crate::support::editor::{Buffer, Editor};
use crate::support::project::Project;

fn open() -> (Editor, Buffer) {
    let body = request([
        prompt("And tomorrow?"),
        assistant([call("one"), call("two"), call("three")]),
        user([
            result("one"),
            with(result("two"), json!({"is_error": true})),
            with(result("three"), json!({"status": "running"})),
        ]),
        assistant([call("four")]),
    ]);
    let mut editor = Editor::start();
    let buffer = editor.open("a.json", &pretty(&body));
    (editor, buffer)
}

/// The trimmed line of each range in a reply.
fn lines_of(buffer: &Buffer, reply: &Value) -> Vec<String> {
    let line = |item: &Value| {
        buffer.text.lines().nth(item["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap()
    };
    reply["result"]
        .as_array()
        .unwrap()
        .iter()
        .map(|item| line(item).trim().trim_end_matches(',').replace('"', ""))
        .collect()
}

#[test]
fn definition_goes_between_call_result_and_tool() {
    let (mut editor, buffer) = open();
    let mut definition = |landmark| editor.ask_at(&buffer, "definition", landmark, json!({}));
    assert_eq!(lines_of(&buffer, &definition("\"tool_use_id\": \"two")), ["id: two"]);
    assert_eq!(lines_of(&buffer, &definition("\"id\": \"two")), ["tool_use_id: two"]);
    let tool_line = buffer.text[..buffer.text.rfind("lookup").unwrap()].matches('\n').count();
    assert_eq!(definition("\"name\": \"lookup")["result"][0]["range"]["start"]["line"], tool_line);
    assert_eq!(definition("\"for\": \"one")["result"], Value::Null);
}

#[test]
fn references_and_highlights_cover_both_ends() {
    let (mut editor, buffer) = open();
    let context = json!({"context": {"includeDeclaration": true}});
    for method in ["references", "documentHighlight"] {
        let reply = editor.ask_at(&buffer, method, "\"id\": \"one", context.clone());
        assert_eq!(lines_of(&buffer, &reply), ["id: one", "tool_use_id: one"]);
    }
    assert_eq!(
        lines_of(&buffer, &editor.ask_at(&buffer, "references", "\"name\": \"lookup", context)).len(),
        5
    );
}

#[test]
fn rename_changes_every_use_of_an_id_and_no_data() {
    let child =
        with(call("b"), json!({"caller": {"type": "code_execution_20260120", "tool_id": "srvtoolu_old"}}));
    let done = json!({"type": "code_execution_tool_result", "tool_use_id": "srvtoolu_old", "content": {}});
    let history = [
        assistant([server_call("srvtoolu_old", "code_execution"), child]),
        user([result("b")]),
        assistant([done, text("I ran srvtoolu_old.")]),
    ];
    let mut editor = Editor::start();
    let mut buffer = editor.open("a.jsonl", &lines(&history));
    for refused in ["b", "has space", "\""] {
        assert!(
            editor.ask_at(&buffer, "rename", "srvtoolu_old", json!({"newName": refused}))["error"]
                .is_object()
        );
    }
    let range = editor.ask_at(&buffer, "prepareRename", "srvtoolu_old", json!({}))["result"].take();
    assert_eq!(&buffer.text[editor.span(&buffer, &range)], "srvtoolu_old");
    let edit =
        editor.ask_at(&buffer, "rename", "srvtoolu_old", json!({"newName": "srvtoolu_new"}))["result"].take();
    editor.apply(&mut buffer, &edit);
    assert_eq!(buffer.text, lines(&history).replace("\"srvtoolu_old\"", "\"srvtoolu_new\""));
}

#[test]
fn hover_tells_the_state_of_a_call_and_what_a_field_does() {
    let (mut editor, buffer) = open();
    for (id, state) in [("one", "answered"), ("two", "failed"), ("three", "running"), ("four", "pending")] {
        let hover = editor.hover(&buffer, &format!("\"id\": \"{id}"));
        assert!(hover.starts_with(&format!("Call of `lookup`: **{state}**")), "{hover}");
    }
    assert!(
        editor.hover(&buffer, "\"tool_use_id\": \"one").contains("The call is in `messages.1`, line 15.")
    );
    assert!(editor.hover(&buffer, "\"is_error").contains("failed call"));
    assert!(editor.hover(&buffer, "\"input_schema").contains("JSON Schema"));
    assert!(editor.hover(&buffer, "claude-opus").contains("Prefill: no"));
    assert_eq!(editor.hover(&buffer, "\"for"), "");
    let entry = editor.open("tool.json", r#"{"type": "web_fetch_20250910", "name": "web_fetch"}"#);
    assert!(editor.hover(&entry, "web_fetch_").contains("Fetches a page"));
}

#[test]
fn the_outline_and_the_hints_count_joined_turns() {
    let (mut editor, buffer) = open();
    let labels = |items: Value, key| {
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[key].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let symbols = editor.request("textDocument/documentSymbol", json!({"textDocument": {"uri": buffer.uri}}));
    assert_eq!(
        labels(symbols, "name"),
        ["0 user", "0 user", "1 assistant: lookup, lookup, lookup", "2 user", "3 assistant: lookup"]
    );

    let end = editor.position(&buffer, buffer.text.find("output of two").unwrap());
    let range = json!({"start": {"line": 0, "character": 0}, "end": end});
    let hints = editor
        .request("textDocument/inlayHint", json!({"textDocument": {"uri": buffer.uri}, "range": range}));
    assert_eq!(labels(hints, "label"), ["messages.0", "messages.0", "messages.1", "messages.2", "lookup"]);
}

#[test]
fn ids_pair_within_their_own_request_of_a_log() {
    let mut editor = Editor::start();
    let buffer = editor.open("a.jsonl", &lines([&text_first(), &text_first()]));
    let reply = editor.ask_at(&buffer, "documentHighlight", "\"id\":\"a", json!({}));
    assert_eq!(reply["result"].as_array().unwrap().len(), 2);
}

#[test]
fn a_rule_can_be_ignored_for_one_file() {
    let kept = "# Team settings\r\n[rules]\r\nduplicate-key = 'off' # noisy\r\n";
    for (project, before) in [(Project::new(), ""), (Project::with("turnlint.toml", kept), kept)] {
        let mut editor = Editor::start_in(project, json!({}));
        let [buffer, namesake] =
            ["[a]*.json", "deep/[a]*.json"].map(|name| editor.open(name, &text_first().to_string()));
        let action = editor.actions(&buffer, 0, "quickfix").pop().unwrap();
        editor.request("workspace/executeCommand", action["command"].clone());
        assert!(editor.diagnostics(&buffer).is_empty());
        assert_eq!(editor.codes(&namesake), ["text-before-result"]);
        assert!(editor.project.read("turnlint.toml").starts_with(before));
    }
}

#[test]
fn an_id_is_not_renamed_at_one_end_while_the_other_does_not_parse() {
    let (mut editor, mut buffer) = open();
    editor.replace(&mut buffer, "\"is_error\": true,", "\"is_error\": true");
    let mut rename = |landmark| editor.ask_at(&buffer, "rename", landmark, json!({"newName": "new"}));
    assert!(rename("\"id\": \"one")["error"]["message"].as_str().unwrap().contains("syntax error"));
    assert!(rename("\"id\": \"four")["result"].is_object());
}

#[test]
fn two_faults_on_a_line_get_rows_that_differ() {
    let search = json!({"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["https://a.org", "https://b.org"]});
    let body = with(request([]), json!({"tools": [search], "seed": 1, "n": 1, "system": "Hi."}));
    let mut editor = Editor::start();
    let buffer = editor.open("a.json", &body.to_string());
    let actions = editor.actions(&buffer, 0, "quickfix");
    let titles: Vec<_> =
        actions.iter().filter(|action| action["edit"].is_object()).map(|action| &action["title"]).collect();
    assert_eq!(
        titles,
        [
            "Remove `n`",
            "Remove `seed`",
            "Remove the scheme (at tools.0.allowed_domains.0)",
            "Remove the scheme (at tools.0.allowed_domains.1)"
        ]
    );
}
