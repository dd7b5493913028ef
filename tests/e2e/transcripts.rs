use fastrand::Rng;
use serde_json::{Value, json};
use turnlint::analysis::Applicability;

use crate::properties::{check_edits, seeds};
use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::harness::{Linted, check_ignored, check_text, options};
use crate::support::project::Project;
use crate::support::session::{Session, healthy};

#[track_caller]
pub fn check(session: &Session, expected: &[&str]) -> Linted {
    check_text("s.jsonl", &format!("\u{feff}{}", session.text().replace('\n', "\r\n\r\n")), expected);
    check_text("s.jsonl", &session.text(), expected)
}

/// The source of each message that is loaded on resume.
pub fn resumed(linted: &Linted) -> String {
    linted.analysis.outline().unwrap()[0].iter().map(|message| &linted.text[message.span.range()]).collect()
}

/// Repairs it, and checks that nothing is left to report and that all prompts and output are loaded.
#[track_caller]
fn repair(linted: &Linted) -> Linted {
    let fixed = linted.fixed(Applicability::Unsafe);
    assert!(fixed.findings.is_empty(), "{}{}", fixed.messages(), fixed.text);
    let loaded = resumed(&fixed);
    for words in
        linted.text.split('"').filter(|words| words.starts_with("prompt ") || words.starts_with("output of"))
    {
        assert!(loaded.contains(words), "{words} is not loaded:\n{}", fixed.text);
    }
    fixed
}

pub fn compacted(preserved: Value) -> Session {
    let mut session = healthy();
    let metadata = json!({"preservedMessages": {"anchorUuid": "summary", "uuids": preserved}});
    session.add("boundary", json!({"type": "system", "subtype": "compact_boundary", "parentUuid": null, "compactMetadata": metadata}));
    session.user("summary", json!("Summary.")).say("p4");
    session
}

#[test]
fn the_shapes_of_a_healthy_file_are_silent() {
    assert_eq!(resumed(&check(&healthy(), &[])).matches("output of").count(), 4);
    check(healthy().under("t1").say("rewound").assistant("t4", "m6", text("Four.")).point_to("t4"), &[]);
    check(
        healthy()
            .say("p4")
            .assistant("e", "m6", call("E"))
            .assistant("f", "m6", call("F"))
            .user("rf", json!([result("F")])),
        &[],
    );
    let mut interleaved = healthy();
    interleaved.say("p4").assistant("e", "m6", call("E")).user("re", json!([result("E")]));
    check(
        interleaved
            .assistant("f", "m6", call("F"))
            .user("rf", json!([result("F")]))
            .rejected()
            .say("p5")
            .assistant("t5", "m7", text("Five.")),
        &[],
    );
    check_text("s.jsonl", &healthy().text().repeat(2), &[]);
    check(healthy().delete("p1"), &[]);
    let mut restarted = healthy();
    restarted.records.pop();
    check(restarted.add("again", json!({"type": "user", "parentUuid": null, "turnPosition": {"turnIndex": 1}, "message": prompt("Hi.")})), &[]);
}

#[test]
fn other_agents_logs_are_left_alone() {
    check_ignored("s.jsonl", &healthy().text().replace("\"content\"", "\"parts\""));
    check_ignored("s.jsonl", &healthy().written_by("1.0.0").text().replace("claude-opus-4-8", "glm-5"));
}

#[test]
fn a_broken_link_says_what_it_costs_and_is_mended() {
    for parent in [json!("nowhere"), Value::Null, json!("t3")] {
        let mut session = healthy();
        session.line("p2")["parentUuid"] = parent;
        let linted = check(&session, &["broken-parent-link"]);
        assert!(linted.messages().contains("loses the 4 messages before this"), "{}", linted.messages());
        assert_eq!(repair(&linted).text, healthy().text());
    }
}

#[test]
fn a_short_gap_is_bridged_only_by_newer_clients() {
    let mut session = healthy();
    session.line("p2")["parentUuid"] = json!("nowhere");
    session.line("p2")["timestamp"] = session.line("t1")["timestamp"].clone();
    check(&session, &["broken-parent-link:hint"]);
    check(session.written_by("2.0.76"), &["broken-parent-link"]);
}

#[test]
fn deleting_any_line_is_repaired_with_the_rest_loaded() {
    for uuid in ["note", "a", "ra", "t1", "p2", "b", "c", "d", "rb", "rc", "rd", "t2"] {
        repair(&Linted::new(&healthy().delete(uuid).text(), options("s.jsonl", "")).prove_fixes());
        repair(&Linted::new(&healthy().unlink(uuid).text(), options("s.jsonl", "")).prove_fixes());
    }
}

#[test]
fn the_level_follows_the_client_and_any_recorded_rejection() {
    let orphan = || healthy().unlink("a").clone();
    check(&orphan(), &["unexpected-tool-result:warning"]);
    check(orphan().rejected(), &["unexpected-tool-result"]);
    check(orphan().written_by("2.0.76"), &["outdated-claude-code:warning", "unexpected-tool-result"]);
    check(healthy().written_by("2.1.150"), &[]);
}

#[test]
fn a_late_result_is_moved_as_a_line() {
    let mut session = healthy();
    session.unlink("ra").say("p4").assistant("t4", "m6", text("Four.")).user("ra", json!([result("A")]));
    let fixed = repair(&check(&session, &["missing-tool-result:warning"]));
    assert!(
        !fixed.text.contains("is_error") && fixed.text.lines().nth(4).unwrap().contains("\"uuid\":\"ra\"")
    );
}

#[test]
fn removing_a_line_redirects_whatever_named_it() {
    let mut session = healthy();
    session.say("p4").assistant("unsigned", "m6", without(thinking(), "signature")).point_to("unsigned");
    assert!(!repair(&check(&session, &["missing-thinking-signature:warning"])).text.contains("unsigned"));
}

#[test]
fn torn_glued_and_padded_lines() {
    let (whole, line) = (healthy().text(), healthy().line("t1").to_string());
    for damaged in [whole.replace(&line, &format!("\0\0{line}")), whole.replace(&format!("{line}\n"), &line)]
    {
        assert_eq!(check_text("s.jsonl", &damaged, &["invalid-json"]).fixed(Applicability::Safe).text, whole);
    }
    let torn = check_text("s.jsonl", &whole.replace(&line, &line[..90]), &["invalid-json"]);
    assert!(torn.messages().contains("loses the 3 messages") && repair(&torn).text.contains("One."));
    let live = check_text("s.jsonl", &(whole + &line[..90]), &["invalid-json:hint"]);
    assert_eq!(live.fixed(Applicability::Unsafe).text, live.text);
}

#[test]
fn a_compaction_loads_only_what_it_preserves() {
    assert_eq!(resumed(&check(&compacted(json!(["a", "ra"])), &[])).matches("output of").count(), 1);
    check(compacted(json!(["t3"])).unlink("ra"), &["missing-tool-result:hint"]);
    let fixed =
        check(&compacted(json!(["gone", "t3"])), &["missing-preserved-line"]).fixed(Applicability::Unsafe);
    assert!(resumed(&fixed).contains("Three."));
    let fixed =
        check(&compacted(json!(["a", "t1"])), &["missing-tool-result:warning"]).fixed(Applicability::Unsafe);
    assert!(fixed.findings.is_empty() && resumed(&fixed).contains("is_error"));
}

#[test]
fn damage_to_a_compaction_is_undone() {
    let mut session = compacted(json!(["t3"]));
    let (whole, boundary) = (session.text(), session.line("boundary").to_string());
    let glued = Linted::new(&whole.replace(&format!("{boundary}\n"), &boundary), options("s.jsonl", ""));
    assert_eq!(glued.fixed(Applicability::Safe).text, whole);
    let fixed =
        check(session.delete("summary"), &["missing-preserved-line:warning"]).fixed(Applicability::Unsafe);
    assert!(fixed.findings.is_empty() && resumed(&fixed).contains("Three."));
}

#[test]
fn switching_branches_is_offered_only_in_the_editor() {
    let mut session = healthy();
    session.under("t1").say("newer").assistant("t4", "m6", text("Four."));
    let linted = check(&session, &["unloaded-messages:warning"]);
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);

    let mut editor = Editor::start();
    let mut buffer = editor.open("s.jsonl", &linted.text);
    let action = editor.actions(&buffer, linted.findings[0].span.start as usize, "quickfix").remove(0);
    editor.apply(&mut buffer, &action["edit"]);
    let switched = check_text("s.jsonl", &buffer.text, &[]);
    assert!(resumed(&switched).contains("Four."));
    assert!(resumed(&linted).contains("Three.") && !resumed(&switched).contains("Three."));
}

#[test]
fn a_half_typed_line_leaves_the_other_findings_as_they_were() {
    let mut editor = Editor::start();
    let mut buffer = editor.open("s.jsonl", &healthy().unlink("ra").text());
    let before = editor.diagnostics(&buffer).remove(0);
    editor.replace(&mut buffer, "output of B\"", "output of B");
    assert_eq!(editor.codes(&buffer), ["missing-tool-result", "invalid-json"]);
    assert_eq!(editor.diagnostics(&buffer)[0], before);
    assert!(editor.hover(&buffer, "\"tool_use_id\":\"D").contains("answered"));
}

#[test]
fn findings_never_depend_on_edits() {
    seeds(30).for_each(|seed| {
        check_edits(&mut Rng::with_seed(seed), "s.jsonl", &compacted(json!(["a", "ra"])).text())
    });
}

#[test]
fn a_capture_is_checked_lane_by_lane_and_never_repaired() {
    let event = |lane: Value, message: Value| json!({"type": message["role"], "session_id": "s", "parent_tool_use_id": lane, "message": message});
    let mut events = vec![
        event(Value::Null, assistant([call("task")])),
        event(json!("task"), assistant([call("inner")])),
        event(json!("task"), user([result("inner")])),
        event(Value::Null, user([result("task")])),
        event(Value::Null, reply("Done.")),
    ];
    check_text("run.jsonl", &lines(&events), &[]);
    events[3] = event(Value::Null, prompt("Stop."));
    assert!(
        check_text("run.jsonl", &lines(&events), &["missing-tool-result:warning"]).findings[0]
            .fixes
            .is_empty()
    );
}

#[test]
fn each_repair_saves_a_new_backup() {
    let project = Project::new();
    let damaged = ["ra", "t1"].map(|uuid| healthy().delete(uuid).text());
    for text in &damaged {
        project.write("s.jsonl", text);
        #[cfg(unix)]
        std::fs::set_permissions(
            project.path("s.jsonl"),
            std::os::unix::fs::PermissionsExt::from_mode(0o640),
        )
        .unwrap();
        let run = project.run(&["check", "--fix", "--unsafe-fixes"]);
        assert!(run.status == 0 && run.stdout.contains(".bak"), "{}", run.stdout);
    }
    assert_eq!([project.read("s.jsonl.1.bak"), project.read("s.jsonl.2.bak")], damaged);
    let permissions = |name| project.path(name).metadata().unwrap().permissions();
    assert_eq!(permissions("s.jsonl.1.bak"), permissions("s.jsonl"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_leaves_the_original_whole() {
    let original = healthy().delete("ra").text();
    // A limit on file size kills the writer, or, with its signal ignored, acts like a full disk. The first one stops
    // the backup, and the second the file as it grows.
    let padded = format!("{original:\n<4096}");
    for (blocks, prelude) in [(2, ""), (2, "trap '' XFSZ;"), (8, ""), (8, "trap '' XFSZ;")] {
        let project = Project::with("s.jsonl", &padded);
        let script = format!("{prelude} ulimit -f {blocks}; exec \"$0\" check --fix --unsafe-fixes");
        let mut command = std::process::Command::new("sh");
        let output =
            command.args(["-c", &script, crate::support::BINARY]).current_dir(project.path("")).output();
        assert_eq!(output.unwrap().status.code(), (!prelude.is_empty()).then_some(2));
        assert_eq!(project.read("s.jsonl"), padded);
        let backup = std::fs::read_to_string(project.path("s.jsonl.1.bak")).ok();
        assert_eq!(backup, (blocks == 8 && prelude.is_empty()).then(|| padded.clone()));
    }
}

#[test]
fn a_server_call_saved_with_its_input_as_a_string_is_no_fault() {
    let search = with(server_call("srvtoolu_1", "web_search"), json!({"input": "{}"}));
    let mut session = Session::default();
    session.say("u1").assistant("a1", "msg_1", search).assistant("a2", "msg_1", search_result("srvtoolu_1"));
    check(&session, &[]);
}

#[test]
fn a_repair_in_the_editor_is_backed_up_even_if_it_is_saved_at_once() {
    let whole = healthy().text();
    let glued = whole.replacen('\n', "", 2);
    for kind in ["quickfix", "source.fixAll.turnlint"] {
        let mut editor = Editor::start_in(Project::with("s.jsonl", &glued), json!({}));
        let mut buffer = editor.open("s.jsonl", &glued);
        let action = editor.actions(&buffer, 0, kind).remove(0);
        assert!(!editor.project.path("s.jsonl.1.bak").exists());
        editor.apply(&mut buffer, &action["edit"]);
        editor.project.write("s.jsonl", &buffer.text);
        editor.actions(&buffer, 0, kind);
        editor.request("workspace/executeCommand", action["command"].clone());
        assert_eq!((editor.project.read("s.jsonl.1.bak"), buffer.text), (glued.clone(), whole.clone()));
    }
}

#[test]
fn a_subagents_parents_may_lie_outside_its_file() {
    let mut session = Session::default();
    session
        .under("main-1")
        .assistant("a", "m1", call("A"))
        .under("main-2")
        .user("r", json!([result("elsewhere")]));
    session.under("main-3").say("p").assistant("t", "m2", text("Summary."));
    session.records.iter_mut().for_each(|record| record["isSidechain"] = json!(true));
    check(&session, &[]);
}

#[test]
fn merging_user_lines_heals_text_before_a_result() {
    let remark_before = |uuid, id| {
        let mut session = healthy();
        session.line(uuid)["message"]["content"] = json!([text("A remark."), result(id)]);
        session
    };
    check(&remark_before("ra", "A"), &["text-before-result"]);
    check(&remark_before("rb", "B"), &[]);
}

#[test]
fn a_fault_in_a_message_has_the_level_of_what_each_client_does_with_it() {
    let failed = with(result("A"), json!({"is_error": true, "content": [text("No."), png(1, 0)]}));
    for (uuid, content, code, levels) in [
        ("p2", json!([png(9000, 0)]), "image-too-large", ["", ":warning", ":warning"]),
        ("p2", json!([]), "empty-content", [":hint", "", ":hint"]),
        ("p2", json!(" "), "whitespace-text", ["", "", ""]),
        ("p2", json!([text(" ")]), "whitespace-text", ["", "", ":hint"]),
        ("p2", json!([{"type": "input_text", "text": "Hi."}]), "unknown-block-type", ["", "", ""]),
        ("p2", json!([{"type": "image"}]), "missing-field", [":warning"; 3]),
        ("ra", json!([failed]), "non-text-error-result", ["", ":warning", ":hint"]),
    ] {
        for (version, level) in ["2.0.76", "2.1.150", "2.1.358"].into_iter().zip(levels) {
            let mut session = healthy();
            session.written_by(version).line(uuid)["message"]["content"] = content.clone();
            check(&session, &[&format!("{code}{level}")]);
        }
    }
}

#[test]
fn blank_text_in_a_reply_that_has_more_is_normal() {
    let mut session = healthy();
    session.say("p4").assistant("blank", "m6", text("\n\n")).assistant("t4", "m6", text("Four."));
    check(session.written_by("2.0.76"), &[]);
}

#[test]
fn what_the_client_has_already_left_out_stays_in_the_file() {
    let mut session = healthy();
    session
        .user("p4", json!([png(9000, 0)]))
        .failed("An image was removed.", json!({"apiError": "media_removed"}));
    let linted = check(&session, &["image-too-large:hint"]);
    let mut went_on = healthy();
    went_on.user("p4", json!([png(9000, 0)])).failed("Image was too large.", json!({}));
    check(went_on.say("p5").assistant("t5", "m6", text("Five.")), &["image-too-large:hint"]);
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
}

#[test]
fn a_line_torn_inside_a_character_is_repaired_and_other_lines_keep_their_bytes() {
    let (whole, line) = (healthy().text(), healthy().line("t1").to_string());
    let with_bytes =
        |text: &str| text.split('¿').map(str::as_bytes).collect::<Vec<_>>().join(&b"\xec\x95"[..]);
    let torn = whole.replace(&line, &format!("{}¿", &line[..70]));
    let project = Project::with("s.jsonl", with_bytes(&torn.replace("prompt p1", "prompt ¿")));
    assert_eq!(project.run(&["check", "--fix", "--unsafe-fixes"]).status, 0);
    let fixed = std::fs::read(project.path("s.jsonl")).unwrap();
    assert!(fixed.windows(9).any(|bytes| bytes == with_bytes("prompt ¿")));
    assert_eq!(String::from_utf8_lossy(&fixed).matches("torn-line").count(), 1);

    let must_be_relinked = with_bytes(&torn.replace("prompt p2", "prompt ¿"));
    let project = Project::with("s.jsonl", &must_be_relinked);
    assert_eq!(project.run(&["check", "--fix", "--unsafe-fixes"]).status, 2);
    assert_eq!(std::fs::read(project.path("s.jsonl")).unwrap(), must_be_relinked);
}

#[test]
fn a_line_that_an_older_client_fails_on_is_an_error_for_that_client() {
    for message in [Value::Null, json!({"role": "assistant", "content": null}), reply("One.")] {
        let mut session = healthy();
        session.line("t1")["message"] = message;
        check(&session, &[]);
        repair(&check(session.written_by("2.1.150"), &["unloadable-line"]));
    }
}
