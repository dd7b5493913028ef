use serde_json::json;

use crate::support::build::*;
use crate::support::editor::Editor;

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
    assert_eq!(items.len(), 2);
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
    assert_eq!(first("\"name\": \"lookup\"", "\"type\": \"|\""), "web_search_20260318");
    assert_eq!(first("2048,", "2048, \"thinking\": {\"type\": |},"), "adaptive");
    assert_eq!(first("2048,", "2048,\n  \"sy|"), "system");
}
