//! What Claude Code loads from a damaged transcript, and where a repair links it.

use serde_json::{Value, json};
use turnlint::analysis::{Applicability, apply};

use crate::support::build::*;
use crate::support::harness::{Linted, check_text, options};
use crate::support::session::{Session, healthy};
use crate::transcripts::{check, compacted, resumed};

/// Three numbered turns, of which the second was rewound.
fn rewound() -> Session {
    let mut session = Session::default();
    session.turn("p1", 1).assistant("t1", "m1", text("One."));
    session.turn("p2", 2).assistant("t2", "m2", text("Abandoned."));
    session.under("t1").turn("p3", 2).assistant("t3", "m3", text("Three."));
    session
}

/// The file with one line as the client writes it, its parent first, and then changed.
fn damaged(session: &mut Session, uuid: &str, harm: impl Fn(&str) -> String) -> String {
    let line = session.line(uuid).clone();
    let rest = without(line.clone(), "parentUuid").to_string();
    let written = format!("{{\"parentUuid\":{},{}\n", line["parentUuid"], &rest[1..]);
    session.text().replace(&format!("{line}\n"), &harm(&written))
}

fn torn(line: &str) -> String {
    format!("{}\n", &line[..40])
}

#[track_caller]
fn loaded_after_repair(text: &str) -> String {
    let fixed = Linted::new(text, options("s.jsonl", "")).fixed(Applicability::Unsafe);
    assert!(fixed.findings.is_empty(), "{}{}", fixed.messages(), fixed.text);
    resumed(&fixed)
}

#[test]
fn a_repair_passes_over_a_rewound_branch_whatever_still_shows_it() {
    let unnumbered = || {
        let mut session = rewound();
        session.records.iter_mut().for_each(|record| *record = without(record.clone(), "turnPosition"));
        session
    };
    let mut misnamed = rewound();
    misnamed.line("p3")["parentUuid"] = json!("nowhere");
    for text in [
        unnumbered().delete("t1").text(),
        damaged(&mut unnumbered(), "p3", torn),
        damaged(unnumbered().say("p4"), "p3", |line| line[..40].to_owned()),
        misnamed.text(),
    ] {
        let loaded = loaded_after_repair(&text);
        assert!(
            loaded.contains("prompt p1") && loaded.contains("Three.") && !loaded.contains("Abandoned."),
            "{text}"
        );
    }
}

#[test]
fn a_torn_first_prompt_is_a_root_even_once_it_is_set_aside() {
    let mut session = rewound();
    session.line("p3")["parentUuid"] = Value::Null;
    let loaded = loaded_after_repair(&damaged(&mut session, "p3", torn));
    assert!(loaded.contains("Three.") && !loaded.contains("One."));
}

#[test]
fn a_link_never_leads_past_a_line_that_can_be_restored() {
    let mut session = healthy();
    let hidden = session.line("t2").to_string();
    let text = damaged(&mut session, "p3", torn).replace(&hidden, &format!("\0{hidden}"));
    assert!(loaded_after_repair(&text).contains("Two."));
}

#[test]
fn two_fragments_on_one_line_are_set_aside_together() {
    let mut session = healthy();
    let first = session.line("t2").to_string();
    let text = damaged(&mut session, "p3", torn).replace(&format!("{first}\n"), &first[..50]);
    assert!(loaded_after_repair(&text).contains("output of C"));
}

#[test]
fn a_bridge_that_passes_over_a_newer_line_loses_it() {
    let mut session = healthy();
    session.line("p3")["parentUuid"] = json!("nowhere");
    session.line("p3")["timestamp"] = session.line("rc")["timestamp"].clone();
    let messages = check(&session, &["broken-parent-link"]).messages();
    assert!(messages.contains("loses the 1 message before this"), "{messages}");
}

#[test]
fn a_break_below_the_pointer_loses_what_follows_unless_a_compaction_moved_lines() {
    for (mut session, lost) in [(healthy(), "from here on"), (compacted(json!(["t3"])), "before this")] {
        session.assistant("t4", "m6", text("Four.")).point_to("t4").say("p5");
        session.under("nowhere").assistant("t5", "m7", text("Five."));
        assert!(check(&session, &["broken-parent-link"]).messages().contains(lost));
    }
}

#[test]
fn a_last_line_with_no_message_above_it_costs_nothing() {
    let mut session = healthy();
    session.records.pop();
    check(session.under("nowhere").add("end", json!({"type": "system"})), &["broken-parent-link:hint"]);
}

#[test]
fn a_result_that_lost_its_call_is_kept_only_on_the_branch_that_resumes() {
    let mut session = Session::default();
    session.say("p1").assistant("t1", "m1", text("One.")).say("p2").assistant("a", "m2", call("A"));
    session.assistant("b", "m2", call("B")).user("rb", json!([result("B")]));
    session.under("a").user("ra", json!([result("A")])).delete("b");
    assert!(loaded_after_repair(&session.text()).contains("output of B"));
    session.under("t1").say("p3").assistant("t3", "m3", text("Three."));
    check(&session, &[]);
}

#[test]
fn a_safe_fix_does_not_bring_back_a_fault_that_it_cannot_mend() {
    let mut session = healthy();
    session.line("ra")["message"]["content"][0] = with(result("A"), json!({"is_error": true, "content": ""}));
    let text = damaged(&mut session, "p2", |line| format!("\0{line}"));
    let linted = Linted::new(&text, options("s.jsonl", ""));
    assert_eq!(linted.fixed_despite_refusals(Applicability::Safe).0.text, text);
    assert!(loaded_after_repair(&text).contains("The call failed."));
}

#[test]
fn nothing_more_is_loaded_of_a_branch_that_a_newer_one_replaced() {
    let mut session = rewound();
    session.point_to("t2").line("p2")["parentUuid"] = json!("nowhere");
    let linted = Linted::new(&session.text(), options("s.jsonl", ""));
    session.line("p3")["parentUuid"] = Value::Null;
    session.line("p3")["turnPosition"]["turnIndex"] = json!(1);
    let restarted = Linted::new(&session.text(), options("s.jsonl", ""));
    assert_ne!(linted.fixed(Applicability::Unsafe).text, linted.text);
    assert_eq!(restarted.fixed_despite_refusals(Applicability::Unsafe).0.text, restarted.text);
}

#[test]
fn a_line_is_removed_with_its_copies() {
    let mut session = healthy();
    session.say("p4").assistant("unsigned", "m6", without(thinking(), "signature")).assistant(
        "t4",
        "m6",
        text("Four."),
    );
    let fixed = check_text("s.jsonl", &session.text().repeat(2), &["missing-thinking-signature:warning"])
        .fixed(Applicability::Unsafe);
    assert!(fixed.findings.is_empty() && !fixed.text.contains("Hm."));
}

#[test]
fn only_a_person_restores_a_branch_that_would_take_the_place_of_the_one_that_resumes() {
    let text = damaged(&mut rewound(), "p3", |line| line[..40].to_owned());
    let linted = Linted::new(&text, options("s.jsonl", ""));
    assert_eq!(linted.fixed_despite_refusals(Applicability::Unsafe).0.text, text);
    let fixer = linted.analysis.fixer().unwrap();
    let choice = fixer.offer(&fixer.fixes_of(&linted.findings[0])[1]).unwrap();
    let loaded = loaded_after_repair(&apply(&text, &choice.splices));
    assert!(loaded.contains("One.") && loaded.contains("Three.") && !loaded.contains("Abandoned."));
}

#[test]
fn a_history_that_was_written_out_again_is_a_root_of_its_own() {
    let copy = |prefix: &str| {
        let mut session = Session::default();
        session.say(&format!("{prefix}-p")).assistant(&format!("{prefix}-t"), "m1", text("One."));
        session.written_by("2.0.76").text()
    };
    check_text("s.jsonl", &(copy("old") + &copy("new")), &[]);
}
