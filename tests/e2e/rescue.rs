//! `turnlint rescue`, in a scratch folder of Claude Code's.

use serde_json::json;

use crate::support::build::*;
use crate::support::project::{Project, Run};
use crate::support::session::{Session, healthy};

fn here(project: &Project) -> String {
    project.path("").canonicalize().unwrap().to_str().unwrap().to_owned()
}

/// Saves a conversation as one that started in `folder`, and returns its file.
fn save_from(project: &Project, folder: &str, id: &str, session: &Session) -> String {
    let name = folder.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    let file = format!("claude/projects/{name}/{id}.jsonl");
    project.write(&file, session.text().replace("\"/work\"", &json!(folder).to_string()));
    file
}

fn save(project: &Project, id: &str, session: &Session) -> String {
    save_from(project, &here(project), id, session)
}

fn broken() -> Session {
    let mut session = healthy();
    session.line("p2")["parentUuid"] = json!("nowhere");
    session
}

fn stuck() -> Session {
    let mut session = healthy();
    session.user("p4", json!([text("Look."), png(9000, 0)]));
    session
        .failed("API Error: 400 image dimensions exceed max allowed size: 8000 pixels", json!({}))
        .written_by("2.0.76");
    session.records.extend(
        ["Old name", "Fix the \u{1b}[31m\nlogin"]
            .map(|title| json!({"type": "custom-title", "customTitle": title})),
    );
    session.records.push(json!({"type": "ai-title", "aiTitle": "A guess"}));
    session
}

fn too_long() -> Session {
    let mut session = healthy();
    for (uuid, id, size) in [("ra", "A", 50_000), ("rb", "B", 90_000), ("rc", "C", 70_000)] {
        session.line(uuid)["message"]["content"] =
            json!([with(result(id), json!({"content": id.repeat(size)}))]);
    }
    session.say("p4").failed("Prompt is too long", json!({})).clone()
}

fn forked() -> Session {
    healthy().under("t1").say("newer").assistant("t4", "m6", text("Four.")).clone()
}

#[track_caller]
fn assert_says(run: &Run, status: i32, phrases: &[&str]) {
    let output = format!("{}{}", run.stdout, run.stderr);
    let mut said = &*output;
    assert_eq!(run.status, status, "{said}");
    for phrase in phrases {
        said = said.split_once(phrase).unwrap_or_else(|| panic!("no {phrase:?} in {output}")).1;
    }
}

#[test]
fn it_says_what_is_wrong_and_what_comes_back_and_changes_nothing_unasked() {
    let project = Project::new();
    let file = save(&project, "1234abcd-0000", &broken());
    let before = project.read(&file);
    let account =
        ["\"prompt p1\" (1234abcd, ", "history lost", "Line 7: ", "Link the line", "4 earlier messages"];
    for (flags, why) in
        [(&[][..], "pass --yes"), (&["--dry-run"], "dry run"), (&["--dry-run", "--yes"], "dry run")]
    {
        let run = project.pipe("", &[&["rescue"], flags].concat());
        assert_says(&run, 1, &[&account[..], &["Nothing was changed", why]].concat());
        assert_eq!(project.read(&file), before);
    }
    let run = project.run(&["rescue", "--yes"]);
    assert_says(&run, 0, &account);
    assert!(run.stdout.ends_with("claude --resume 1234abcd-0000\n"));
    assert_eq!(project.read(&format!("{file}.1.bak")), before);
    assert_says(&project.run(&["rescue"]), 0, &["healthy"]);
}

#[test]
fn several_are_listed_by_name_and_yes_answers_for_all() {
    let project = Project::new();
    for (id, session) in [("aaaa", broken()), ("bbbb", stuck()), ("cccc", healthy()), ("agent-1", broken())] {
        save(&project, id, &session);
    }
    let elsewhere = save_from(&project, "/elsewhere", "dddd", &broken());
    let list =
        ["2 of 3 conversations", "1  bbbb", "stuck: image too large", r"Fix the \u{1b}[31m login", "2  aaaa"];
    assert_says(&project.run(&["rescue"]), 1, &list);
    assert_says(&project.run(&["rescue", "--all"]), 1, &["3 of 4", "(in /elsewhere)"]);
    assert_says(
        &project.run(&["rescue", "--yes"]),
        0,
        &["Update Claude Code first", "What is wrong", "--resume bbbb", "--resume aaaa"],
    );
    assert!(project.read(&elsewhere).contains("nowhere"));
    assert_says(&project.run(&["rescue", "dd", "--yes"]), 0, &["run this in /elsewhere", "--resume dddd"]);
}

#[test]
fn the_lines_decide_which_folder_a_conversation_is_of() {
    let project = Project::new();
    assert_says(&project.run(&["rescue"]), 2, &["no conversation", "projects", "--all"]);
    let namesake = here(&project).replacen('.', "_", 1);
    let file = save_from(&project, &namesake, "aaaa", &broken());
    assert_says(&project.run(&["rescue"]), 2, &["--all"]);
    project.write(
        "claude/projects/renamed/bbbb.jsonl",
        project.read(&file).replace(&json!(namesake).to_string(), &json!(here(&project)).to_string()),
    );
    assert_says(&project.run(&["rescue"]), 1, &["(bbbb, "]);
}

#[test]
fn what_names_no_one_conversation_is_an_error() {
    let project = Project::with("request.json", text_first().to_string());
    for id in ["ab1", "ab12", "ab2"] {
        save(&project, id, &healthy());
    }
    assert_says(&project.run(&["rescue", "ab"]), 2, &["3 conversations", "ab2.jsonl"]);
    assert_says(&project.run(&["rescue", "ab1"]), 0, &["healthy"]);
    assert_says(&project.run(&["rescue", "zz"]), 2, &["no conversation"]);
    assert_says(&project.run(&["rescue", "request.json", "--yes"]), 2, &["not a Claude Code conversation"]);
}

#[test]
fn a_file_elsewhere_is_resumed_by_its_quoted_path() {
    let project = Project::with("a $(b).jsonl", broken().text());
    let run = project.run(&["rescue", "a $(b).jsonl", "--yes"]);
    assert_says(&run, 0, &["claude --resume '", "a $(b).jsonl'"]);
}

#[test]
fn a_running_client_is_refused_and_the_record_of_a_dead_one_is_not() {
    let project = Project::new();
    let file = save(&project, "aaaa", &broken());
    let record = |fields| {
        project.write(
            "claude/sessions/1.json",
            with(json!({"pid": std::process::id(), "sessionId": "aaaa"}), fields).to_string(),
        )
    };
    record(json!({}));
    for arguments in [&["rescue", "--yes"][..], &["check", "--fix", "--unsafe-fixes", &file]] {
        assert_says(&project.run(arguments), 2, &["Claude Code is running"]);
        assert!(project.read(&file).contains("nowhere"));
    }
    let reused_id = cfg!(target_os = "linux").then(|| json!({"procStart": "1"}));
    for fields in [json!({"pid": i32::MAX}), json!({"sessionId": "bbbb"})].into_iter().chain(reused_id) {
        save(&project, "aaaa", &broken());
        record(fields);
        assert_says(&project.run(&["rescue", "--yes"]), 0, &["Repaired"]);
    }
}

#[test]
fn undo_gives_back_the_very_bytes_of_each_repair_in_turn() {
    let project = Project::new();
    let mut ends_on_a_stub = healthy();
    ends_on_a_stub.say("p4").assistant("e", "m6", call("E")).say("p5").unlink("b");
    let glued = healthy().text().replacen("}\n", "}", 3);
    let file = save(&project, "aaaa", &healthy());
    let originals = [ends_on_a_stub.text(), glued, forked().text()];
    for original in &originals {
        project.write(&file, original);
        let choice: &[_] = if original.contains("newer") { &["--choose", "1"] } else { &[] };
        assert_says(&project.run(&[&["rescue", "aaaa", "--yes"], choice].concat()), 0, &["--undo"]);
        let repaired = project.read(&file);
        assert_says(&project.run(&["rescue", "aaaa", "--undo", "--dry-run"]), 0, &["Nothing was changed"]);
        assert_eq!(project.read(&file), repaired);
        assert_says(&project.run(&["rescue", "aaaa", "--undo"]), 0, &["Undone"]);
        assert_eq!(&project.read(&file), original);
    }
    assert!(project.read(&format!("{file}.3.undone")).ends_with("}\n"));
    assert_says(&project.run(&["rescue", "aaaa", "--undo"]), 2, &["no backup"]);
}

#[test]
fn undo_keeps_the_turns_that_were_added_since() {
    let project = Project::new();
    let file = save(&project, "aaaa", healthy().unlink("ra"));
    let original = project.read(&file);
    assert_eq!(project.run(&["rescue", "--yes"]).status, 0);
    let mut later = Session::default();
    later.records.push(json!({"type": "custom-title", "customTitle": "Renamed"}));
    later
        .under("t3")
        .say("p4")
        .assistant("e", "m6", call("E"))
        .user("re", json!([result("E")]))
        .point_to("re");
    project.write(&file, project.read(&file) + &later.text());
    assert_says(&project.run(&["rescue", "--undo"]), 0, &["5 lines added since"]);
    assert_eq!(project.read(&file), original + &later.text());
}

#[test]
fn yes_makes_no_choice_for_a_person() {
    let project = Project::new();
    let (long, fork) = (save(&project, "long", &too_long()), save(&project, "fork", &forked()));
    let before = [project.read(&long), project.read(&fork)];
    let results = [
        "1  Shorten the 87 kB",
        "2  Shorten the 68 kB",
        "--choose",
        "/rewind to prompt 3 of 4, \"prompt p3\"",
    ];
    assert_says(&project.run(&["rescue", "long", "--yes"]), 1, &results);
    assert_says(
        &project.run(&["rescue", "fork", "--yes"]),
        1,
        &["\"prompt p3\"", "\"prompt newer\"", "--choose"],
    );
    assert_says(
        &project.run(&["rescue", "fork", "--yes", "--choose", "1,2"]),
        2,
        &["one number from 1 to 2"],
    );
    assert_eq!([project.read(&long), project.read(&fork)], before);

    assert_says(&project.run(&["rescue", "long", "--yes", "--choose", "1,3"]), 0, &["Repaired"]);
    assert_eq!(
        ["A", "B", "C"].map(|id| project.read(&long).contains(&id.repeat(50_000))),
        [false, false, true]
    );
    assert_says(
        &project.run(&["rescue", "fork", "--yes", "--choose", "2"]),
        0,
        &["Stay on the older branch"],
    );
    assert_says(&project.run(&["rescue"]), 0, &["All 2 conversations are healthy"]);
}

#[test]
fn an_error_with_no_known_cause_names_the_prompt_to_rewind_to() {
    let project = Project::new();
    save(&project, "aaaa", healthy().say("p4").failed("API Error: 400 Something new.", json!({})));
    assert_says(
        &project.run(&["rescue", "--yes"]),
        1,
        &["stuck", "cannot repair", "/rewind to prompt 3 of 4"],
    );
}

#[test]
fn a_program_gets_the_plan_as_json() {
    let project = Project::new();
    save(&project, "fork", &forked());
    let report = project.run(&["rescue", "--dry-run", "--json"]).json();
    let conversation = &report["conversations"][0];
    assert_eq!(
        (&conversation["repairable"], &conversation["question"]["choices"][1]),
        (&json!(false), &json!("Stay on the older branch"))
    );
    let chosen = project.run(&["rescue", "fork", "--dry-run", "--json", "--choose", "1"]).json();
    assert_eq!(chosen["conversations"][0]["repairable"], true);
}

#[cfg(unix)]
#[test]
fn at_a_terminal_it_asks_which_conversation_what_to_cut_and_whether_to_go_ahead() {
    use std::io::Write;

    let project = Project::new();
    let files = [save(&project, "long", &too_long()), save(&project, "lost", &broken())];
    let read = || files.clone().map(|file| project.read(&file));
    let before = read();
    for (typed, status, is_changed) in
        [("\n", 1, false), ("2\n\n", 1, false), ("1\n\n", 1, false), ("9\n1\n1 2\ny\n", 0, true)]
    {
        let terminal = nix::pty::openpty(None, None).unwrap();
        let mut keyboard = std::fs::File::from(terminal.master);
        keyboard.write_all(typed.as_bytes()).unwrap();
        let output = project.command(&["rescue"]).stdin(terminal.slave).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stdout));
        assert_eq!([0, 1].map(|index| read()[index] != before[index]), [is_changed, false]);
    }
}

#[test]
fn undo_keeps_an_added_turn_however_it_was_written_and_needs_no_transcript_to_be_left() {
    let original = broken().text().trim_end().to_owned();
    let turn = Session::default().under("t3").say("p4").text();
    let repeated = healthy().line("t3").to_string();
    for appended in [Some(turn.clone()), Some(format!("\n\0{turn}{repeated}\n")), None] {
        let project = Project::with("s.jsonl", &original);
        assert_eq!(project.run(&["rescue", "s.jsonl", "--yes"]).status, 0);
        project
            .write("s.jsonl", appended.as_ref().map_or(String::new(), |more| project.read("s.jsonl") + more));
        assert_says(&project.run(&["rescue", "s.jsonl", "--undo"]), 0, &["Undone"]);
        let kept = appended.map_or(String::new(), |_| format!("\n{turn}"));
        assert_eq!(project.read("s.jsonl").replace('\0', ""), original.clone() + &kept);
    }
}

#[test]
fn a_pasted_prompt_can_itself_be_what_is_too_long() {
    let project = Project::new();
    let mut session = healthy();
    session
        .user("command", json!("<command-name>/model</command-name>"))
        .user("p4", json!("x".repeat(50_000)));
    save(&project, "aaaa", session.failed("Prompt is too long", json!({})));
    assert_says(&project.run(&["rescue", "--yes"]), 1, &["/rewind to prompt 4 of 4"]);
}
