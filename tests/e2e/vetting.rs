//! What becomes of fixes that fail their trial, or get in each other's way.

use serde_json::json;
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::harness::{Linted, check, options};
use crate::support::project::Project;
use crate::support::session::healthy;

/// Renaming `parameters` lays bare a schema that no fix can mend.
fn with_a_bad_fix() -> String {
    pretty(&with(text_first(), json!({"tools": [{"name": "lookup", "parameters": {"anyOf": []}}]})))
}

#[test]
fn a_bad_fix_is_dropped_alone_and_named() {
    let note = "\"Rename it to `input_schema`\" was not applied, since it would lead to top-level-schema-combinator.";
    let project = Project::with("a.json", with_a_bad_fix());
    let diff = project.run(&["check", "--diff"]);
    assert!(
        diff.stderr.contains(note)
            && diff.stdout.contains("output of a")
            && !diff.stdout.contains("input_schema")
    );
    let run = project.run(&["check", "--fix"]);
    assert!(
        run.stdout.contains(note)
            && run.stdout.contains("Fixed 1 finding")
            && !run.stdout.contains("can be fixed"),
        "{}",
        run.stdout
    );
    let again = project.check(&["--fix"]);
    assert!(again.each("code") == ["unknown-field"] && again.stderr.contains(note));
}

#[test]
fn the_editor_is_told_why_a_fix_is_not_offered() {
    for can_show in [false, true] {
        let mut editor = Editor::start_in(
            Project::new(),
            json!({"textDocument": {"codeAction": {"disabledSupport": can_show}}}),
        );
        let buffer = editor.open("a.json", &with_a_bad_fix());
        let actions = editor.actions(&buffer, buffer.text.find("parameters").unwrap(), "quickfix");
        assert!(actions.iter().all(|action| action.get("edit").is_none()));
        assert_eq!(actions.iter().any(|action| action["disabled"]["reason"].is_string()), can_show);
    }
}

#[test]
fn a_rule_that_is_off_still_judges_a_fix() {
    let linted =
        Linted::new(&with_a_bad_fix(), options("a.json", "rules.top-level-schema-combinator = 'off'"));
    assert_eq!(linted.fixed_despite_refusals(Applicability::Unsafe).1.len(), 1);
}

#[test]
fn a_few_bad_fixes_among_many_of_one_rule_cost_only_themselves() {
    let schema =
        |number: usize| if number % 100 == 7 { json!({"anyOf": []}) } else { json!({"type": "object"}) };
    let tools: Vec<_> =
        (0..300).map(|number| json!({"name": format!("t{number}"), "parameters": schema(number)})).collect();
    let linted = Linted::new(&pretty(&with(request([]), json!({"tools": tools}))), options("a.json", ""));
    let (fixed, refusals) = linted.fixed_despite_refusals(Applicability::Safe);
    assert_eq!((fixed.text.matches("input_schema").count(), refusals.len()), (297, 3));
}

#[test]
fn any_number_of_fixes_at_one_place_apply_in_order() {
    let rules: Vec<_> = (0..60).map(|number| format!("Rule {number}.")).collect();
    let messages = rules.iter().map(|rule| json!({"role": "system", "content": rule})).chain([prompt("Hi.")]);
    let body = with(request([]), json!({"messages": Vec::from_iter(messages)}));
    let mended = Linted::new(&pretty(&body), options("a.json", "")).fixed(Applicability::Safe).mended();
    assert_eq!(mended["system"], json!(Vec::from_iter(rules.iter().map(|rule| text(rule)))));
}

#[test]
fn a_fix_waits_for_one_that_changes_what_it_copies() {
    let body = request([assistant([call("f.a:0")]), prompt("Well?")]);
    let mended = check(&body, &["invalid-tool-use-id", "missing-tool-result"]).mended();
    assert_eq!(mended["messages"][2]["content"][0]["tool_use_id"], "f_a_0");
    assert_eq!(mended["messages"][2]["content"].as_array().unwrap().len(), 2);
}

#[test]
fn a_restored_line_may_not_unload_what_loads() {
    let mut session = healthy();
    session.records.pop();
    let stale = json!({"type": "last-prompt", "leafUuid": "old", "sessionId": "s"});
    let last = session.records.pop().unwrap();
    session.under("t1").say("old");
    let text = format!("{}{last}{stale}\n", session.text());
    let (fixed, refusals) =
        Linted::new(&text, options("s.jsonl", "")).fixed_despite_refusals(Applicability::Unsafe);
    assert!(fixed.text == text && refusals[0].contains("no longer load"), "{refusals:?}");
}

#[test]
fn a_repair_may_not_bring_back_what_was_rewound_or_compacted() {
    let mut rewound = healthy();
    rewound.records.pop();
    rewound.under("t2").say("last").delete("t2");
    let mut compacted = healthy();
    compacted.records.pop();
    compacted.under("lost").user("last", json!("Summary.")).line("last")["isCompactSummary"] = json!(true);
    for session in [rewound, compacted] {
        let damaged = Linted::new(&session.text(), options("s.jsonl", ""));
        assert!(!damaged.fixed(Applicability::Unsafe).text.contains(r#""parentUuid":"t3""#));
    }
}

#[test]
fn a_message_is_not_empty_if_another_key_holds_its_words() {
    let body = request([
        reply("Yes."),
        with(prompt(""), json!({"parts": [{"text": "My prompt."}]})),
        prompt("Well?"),
    ]);
    let (fixed, refusals) =
        Linted::new(&pretty(&body), options("a.json", "")).fixed_despite_refusals(Applicability::Unsafe);
    assert!(fixed.text.contains("My prompt."), "{refusals:?}");
}
