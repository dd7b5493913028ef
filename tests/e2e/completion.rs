use serde_json::json;
use turnlint::analysis::Analysis;

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::harness::options;
use crate::support::project::Project;

/// A request whose last message answers one of three calls, with `$` where more can be typed.
fn template() -> String {
    pretty(&request([assistant([call("a"), call("b"), call("c")]), user([result("a"), json!("$")])]))
}

fn labels(typed: &str) -> Vec<String> {
    let valid = template().replace("\"$\"", &text("Hi.").to_string());
    Editor::start().complete("a.json", &valid, &template().replace("\"$\"", typed))
}

#[test]
fn a_half_typed_block_offers_types_fields_and_open_ids() {
    let types = labels("{\"type\": \"to|");
    assert!(
        types.contains(&"tool_result".to_owned()) && !types.contains(&"tool_use".to_owned()),
        "{types:?}"
    );
    for typed in ["{|, \"type\": \"text\"}", "{\"type\": \"text\", \"|\"}", "{\"type\": \"text\", te|"] {
        assert_eq!(labels(typed), ["text", "citations", "cache_control"], "{typed}");
    }
    for typed in [
        "{\"type\": \"tool_result\", \"tool_use_id\": |",
        "{\"tool_use_id\": \"|\", \"type\": \"tool_result\"}",
    ] {
        assert_eq!(labels(typed), ["b", "c"], "{typed}");
    }
    assert!(labels("{\"type\": \"text\", \"text\": \"Hello |").is_empty());
}

#[test]
fn a_whole_result_is_offered_for_each_open_call() {
    let mut editor = Editor::start();
    let valid = template().replace("\"$\"", &text("Hi.").to_string());
    let (mut buffer, items) = editor.completions("a.json", &valid, &template().replace("\"$\"", "|"));
    let labels: Vec<_> = items.iter().map(|item| &item["label"]).collect();
    assert_eq!(labels[..3], ["tool_result for lookup (b)", "tool_result for lookup (c)", "text"]);
    let edit = json!({"changes": {buffer.uri.clone(): [items[0]["textEdit"]]}});
    editor.apply(&mut buffer, &edit);
    let left = editor.diagnostics(&buffer);
    assert!(left.len() == 1 && left[0]["message"].as_str().unwrap().starts_with("Call `c`"), "{left:?}");
}

#[test]
fn the_head_offers_models_tools_and_settings() {
    let valid = pretty(&request([]));
    let mut editor = Editor::start();
    let models = editor.complete("a.json", &valid, &valid.replace("claude-opus-4-8", "claude-|"));
    let rank = |model| models.iter().position(|offered| offered == model).unwrap();
    assert!(rank("claude-opus-5-6") < rank("claude-opus-4-8"));
    let mut first = |old, new| editor.complete("a.json", &valid, &valid.replace(old, new)).remove(0);
    assert_eq!(
        first("\"tools\": [", "\"tools\": [{\"type\": \"|\", \"max_uses\": 1},"),
        "web_search_20260318"
    );
    assert_eq!(first("2048,", "2048, \"thinking\": {\"type\": |},"), "adaptive");
    assert_eq!(first("2048,", "2048,\n  \"sy|"), "system");
}

/// Each label at the `|` of a file that has just been opened, with the text after accepting it.
fn accepted(file: &str, typed: &str) -> Vec<(String, String)> {
    let (text, at) = (typed.replacen('|', "", 1), typed.find('|').unwrap());
    let Some(found) = Analysis::new(&text, options(file, "")).complete(at as u32) else { return Vec::new() };
    let accept = |item: &turnlint::analysis::Completion| {
        let mut text = text.clone();
        text.replace_range(found.span.range(), &item.text);
        found.comma.inspect(|&at| text.insert(at as usize, ','));
        (item.label.clone(), text)
    };
    found.items.iter().map(accept).collect()
}

fn offered(file: &str, typed: &str) -> Vec<String> {
    accepted(file, typed).into_iter().map(|(label, _)| label).collect()
}

#[track_caller]
fn accept(file: &str, typed: &str, label: &str) -> String {
    let all = accepted(file, typed);
    all.iter()
        .find(|(offered, _)| offered == label)
        .unwrap_or_else(|| panic!("no {label} in {typed}: {all:?}"))
        .1
        .clone()
}

#[test]
fn a_file_that_has_just_been_begun_is_known_by_its_model_or_its_name() {
    assert_eq!(offered("a.json", r#"{"model": "claude-|"}"#)[0], "claude-opus-5-6");
    assert_eq!(offered("request.json", "{|}")[..3], ["model", "max_tokens", "messages"]);
    assert_eq!(accept(".mcp.json", "{|}", "mcpServers"), r#"{"mcpServers": {}}"#);
    assert_eq!(accept(".vscode/mcp.json", "|", "servers"), r#"{"servers": {}}"#);
    assert!(
        accept("request.json", "|", "request").contains(r#""messages": [{"role": "user", "content": ""}]"#)
    );
    for (file, typed) in [
        ("a.json", "{|}"),
        ("a.json", r#"{"model": "|"}"#),
        ("request.json", r#"{"model": "gpt-5", |}"#),
        ("request.json", r#"{"url": "https://example.org", |}"#),
        ("package.json", r#"{"name": "a", "tools": [|]}"#),
        (".claude/settings.json", r#"{"model": "claude-opus-5", |}"#),
    ] {
        assert_eq!(offered(file, typed), [""; 0], "{file}: {typed}");
    }
}

#[test]
fn only_what_the_place_the_role_and_the_model_accept_is_offered() {
    let on = |model: &str, rest: &str| {
        offered("a.json", &format!(r#"{{"model": "claude-{model}", "max_tokens": 2048, {rest}}}"#))
    };
    let has = |labels: Vec<String>, label: &str| labels.iter().any(|offered| offered == label);
    assert_eq!(on("opus-5-6", r#""system": [{"type": "|"}]"#), ["text"]);
    assert!(has(on("haiku-4-5", "|"), "temperature") && !has(on("opus-5-6", "|"), "temperature"));
    assert!(
        !has(on("haiku-4-5", r#""temperature": 0.5, |"#), "top_p")
            && !has(on("haiku-4-5", "|"), "output_format")
    );
    assert_eq!(on("opus-5-6", r#""thinking": {"type": "|"}"#), ["adaptive"]);
    assert_eq!(on("haiku-4-5", r#""thinking": |"#), ["enabled", "disabled"]);
    assert_eq!(on("opus-4-6", r#""output_config": {"effort": "|"}"#), ["low", "medium", "high", "max"]);
    let choice = format!(r#""tools": [{}], "tool_choice": {{"type": |}}"#, tool("a"));
    assert_eq!([on("opus-5-6", &choice).len(), on("opus-5", &choice).len()], [2, 4]);
    let after_prompt = |rest: &str| format!(r#""messages": [{}, {rest}]"#, prompt("Hi."));
    assert_eq!(on("opus-5-6", &after_prompt(r#"{"role": "|"}"#)), ["user", "assistant", "system"]);
    assert_eq!(on("opus-4-6", &after_prompt(r#"{"role": "|"}"#)), ["user", "assistant"]);
    assert_eq!(
        on("opus-5-6", &after_prompt(r#"{"role": "system", "content": [|]}"#)),
        ["text", "tool_addition", "tool_removal"]
    );
    let replies = on("opus-5-6", &after_prompt(r#"{"role": "assistant", "content": [|]}"#));
    assert!(has(replies.clone(), "tool_use") && !has(replies, "image"));
}

#[test]
fn a_suggestion_brings_its_commas_and_its_required_fields() {
    let body = |rest: &str| format!("{{\"model\": \"claude-opus-5\"{rest}}}");
    for (typed, label, expected) in [
        (",\n\"st|\"\n\"messages\": []", "stream", ",\n\"stream\": true,\n\"messages\": []"),
        (" // note\n|", "max_tokens", ", // note\n\"max_tokens\": 4096"),
        (r#", "str|": false"#, "stream", r#", "stream": false"#),
        (
            r#", "tools": [{"type": "|"}]"#,
            "computer_20251124",
            r#", "tools": [{"type": "computer_20251124", "name": "computer", "display_width_px": 1024, "display_height_px": 768}]"#,
        ),
        (
            r#", "messages": [{"role": "user", "content": [{"type": "im|"}]}]"#,
            "image",
            r#", "messages": [{"role": "user", "content": [{"type": "image", "source": {"type": "base64", "media_type": "image/jpeg", "data": ""}}]}]"#,
        ),
    ] {
        assert_eq!(accept("a.json", &body(typed), label), body(expected));
    }
    let server = |entry: &str| format!(r#"{{"mcpServers": {{"a": {{{entry}}}}}}}"#);
    assert_eq!(accept(".mcp.json", &server("|"), "url"), server(r#""type": "http", "url": "https://""#));
}

#[test]
fn a_missing_comma_or_value_before_the_cursor_does_not_stop_it() {
    for earlier in [
        r#""max_tokens": 64 "system": "Hi.","#,
        r#""max_tokens": ,"#,
        "\"max_tokens\":\n",
        r#""system", "stream": true,"#,
    ] {
        let labels = offered("a.json", &format!("{{\n\"model\": \"claude-opus-5-6\",\n{earlier}\"|\"\n}}"));
        assert!(
            labels.contains(&"tools".to_owned()) && !labels.contains(&"temperature".to_owned()),
            "{earlier}: {labels:?}"
        );
    }
    for earlier in
        [r#""a": {"command": "a"} "b": {"#, r#""a": {"command": }, "b": {"#, r#""a": {"command": "a" "#]
    {
        let labels = offered(".mcp.json", &format!(r#"{{"mcpServers": {{{earlier}|}}}}}}"#));
        assert!(labels.contains(&"env".to_owned()), "{earlier}: {labels:?}");
    }
}

#[test]
fn a_client_with_snippets_gets_stops_and_the_files_own_text_stays_text() {
    let capabilities = json!({"textDocument": {"completion": {"completionItem": {"snippetSupport": true}}}});
    let mut editor = Editor::start_in(Project::new(), capabilities);
    let valid = pretty(&request([assistant([call("$1")]), user([text("Hi.")])]));
    let (_, items) =
        editor.completions("a.json", &valid, &valid.replace("{\n          \"text\"", "|\n{\"text\""));
    assert_eq!(items[0]["insertTextFormat"], 2);
    assert_eq!(
        items[0]["textEdit"]["newText"],
        r#"{"type": "tool_result", "tool_use_id": "\$1", "content": "${1:}"},"#
    );
}

#[test]
fn the_middle_of_a_long_request_is_completed_like_a_short_one() {
    let filler = || (0..300).flat_map(|_| [reply(&"Yes. ".repeat(100)), prompt("And?")]);
    let messages =
        filler().chain([assistant([call("a"), call("b")]), user([result("a"), text("$")])]).chain(filler());
    let valid = request(messages).to_string();
    let labels = Editor::start().complete("a.json", &valid, &valid.replace(&text("$").to_string(), "|"));
    assert_eq!(labels[0], "tool_result for lookup (b)");
    let head = offered("a.json", &valid.replace("\"tools\":", "|\"tools\":"));
    assert!(head.contains(&"system".to_owned()) && !head.contains(&"temperature".to_owned()));
}
