//! Diagnostics and fixes while a person types.

use serde_json::{Value, json};

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::project::Project;

#[test]
fn columns_are_right_in_either_encoding() {
    for (offered, chosen) in [(json!(["utf-16"]), "utf-16"), (json!(["utf-8", "utf-16"]), "utf-8")] {
        let mut editor = Editor::start_in(Project::new(), json!({"general": {"positionEncodings": offered}}));
        assert_eq!(editor.capabilities["positionEncoding"], chosen);
        // None of these breaks a line in LSP.
        let mut buffer =
            editor.open("a.json", &text_first().to_string().replace('🌧', "🌧\u{2028}\u{2029}\u{85}"));
        editor.replace(&mut buffer, "참고", "메모 🙂");
        let diagnostic = editor.diagnostics(&buffer).remove(0);
        assert_eq!(&buffer.text[editor.span(&buffer, &diagnostic["range"])], "\"text\"");
        assert_eq!(
            &buffer.text[editor.span(&buffer, &diagnostic["relatedInformation"][0]["location"]["range"])],
            "\"a\""
        );
    }
}

#[test]
fn a_quick_fix_is_offered_from_anywhere_on_the_line() {
    let mut editor = Editor::start();
    let mut buffer = editor.open("untitled:Untitled-1", &pretty(&text_first()));
    let line_start = buffer.text[..buffer.text.find("\"type\": \"text\"").unwrap()].rfind('\n').unwrap() + 1;
    assert!(editor.actions(&buffer, 0, "quickfix").is_empty());
    let action = editor.actions(&buffer, line_start, "quickfix").remove(0);
    assert_eq!(action["isPreferred"], true);
    editor.apply(&mut buffer, &action["edit"]);
    assert_eq!(buffer.text, pretty(&request([assistant([call("a")]), user([result("a"), text("참고 🙂")])])));
    assert!(editor.diagnostics(&buffer).is_empty());
}

#[test]
fn fix_all_applies_only_safe_fixes_and_agrees_with_the_command_line() {
    let turn = |id: &str| [assistant([call(id)]), user([text("Note."), result(id)])];
    let tools = json!({"tools": [{"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["https://http://example.org"]}]});
    let text = pretty(&with(
        request([turn("a"), turn("b"), [assistant([call("c")]), prompt("No.")]].concat()),
        tools,
    ));
    let mut editor = Editor::start_in(Project::with("a.json", &text), json!({}));
    let mut buffer = editor.open("a.json", &text);
    let action = editor.actions(&buffer, 0, "source.fixAll").remove(0);
    assert_eq!(action["kind"], "source.fixAll.turnlint");
    editor.apply(&mut buffer, &action["edit"]);
    assert_eq!(editor.codes(&buffer), ["missing-tool-result"]);
    editor.project.check(&["--fix"]);
    assert_eq!(editor.project.read("a.json"), buffer.text);
}

fn two_faults() -> Value {
    request([
        assistant([call("a")]),
        prompt("Unanswered."),
        assistant([server_call("srvtoolu_s", "web_search"), call("b")]),
        user([result("b")]),
        assistant([search_result("srvtoolu_s"), call("c")]),
        user([text("Note."), result("c")]),
    ])
}

#[test]
fn breaking_one_message_adds_one_syntax_error_and_nothing_else() {
    for text in [pretty(&two_faults()), two_faults().to_string()] {
        let mut editor = Editor::start();
        let mut buffer = editor.open("a.json", &text);
        for (whole, broken) in [("\"output of b\"", "\"output of b"), ("\"for\"", "{[")] {
            let at = text.find("Unanswered").unwrap()
                + text[text.find("Unanswered").unwrap()..].find(whole).unwrap();
            editor.edit(&mut buffer, at..at + whole.len(), broken);
            assert_eq!(editor.codes(&buffer), ["missing-tool-result", "invalid-json", "text-before-result"]);
            editor.edit(&mut buffer, at..at + broken.len(), whole);
            assert_eq!(editor.codes(&buffer), ["missing-tool-result", "text-before-result"]);
        }
    }
}

#[test]
fn typing_a_new_message_disturbs_nothing_until_it_is_whole() {
    let mut editor = Editor::start();
    let mut buffer = editor.open("a.json", &pretty(&two_faults()));
    let start = buffer.text.find("\n    },").unwrap() + "\n    },".len();
    let typed = "{\"role\": \"user\", \"content\": \"And \\\"this\\\" ]\"},";
    for (index, character) in typed.char_indices() {
        editor.edit(&mut buffer, start + index..start + index, &character.to_string());
        let expected = ["invalid-json", "missing-tool-result", "text-before-result"];
        assert_eq!(
            editor.codes(&buffer),
            expected[usize::from(index + 1 == typed.len())..],
            "after {}",
            &typed[..=index]
        );
    }
}

#[test]
fn a_broken_head_leaves_the_messages_checked() {
    let mut editor = Editor::start();
    let mut buffer = editor.open("a.json", &pretty(&two_faults()));
    editor.replace(&mut buffer, "2048,", "2048");
    assert_eq!(editor.codes(&buffer), ["invalid-json", "missing-tool-result", "text-before-result"]);
}

#[test]
fn sending_the_whole_text_works_like_an_edit() {
    let mut editor = Editor::start();
    let text = pretty(&two_faults());
    let mut buffer = editor.open("a.json", &text);
    editor.change(&mut buffer, json!([{"text": text.replace("\"output of b\"", "\"output")}]));
    assert_eq!(editor.codes(&buffer), ["missing-tool-result", "invalid-json", "text-before-result"]);
    editor.change(&mut buffer, json!([{"text": "{}"}]));
    assert!(editor.diagnostics(&buffer).is_empty());
}
