//! Files that are not what they seem, and text that tries to be more than text.

use serde_json::json;

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::project::Project;

const SLY: &str =
    "a\u{1b}]0;title\u{7}\u{9b}2J\n::error::forged\r\n`[link](https://example.org)` <img src=x>";

fn sly_request() -> String {
    let sly_call = with(call(SLY), json!({"name": SLY}));
    pretty(&request([assistant([sly_call]), prompt("Well?")]))
}

#[test]
fn files_that_are_not_text_are_skipped_and_left_whole() {
    let broken = pretty(&text_first());
    let strangers = [("empty.json", Vec::new()), ("binary.jsonl", (0..=255).collect())];
    let project = Project::with("real.json", &broken);
    strangers.iter().for_each(|(name, bytes)| project.write(name, bytes));
    assert_eq!(project.check(&[]).each("file"), ["real.json"]);
    assert_eq!(project.check(&["--fix"]).status, 0);
    for (name, bytes) in strangers {
        assert_eq!(std::fs::read(project.path(name)).unwrap(), bytes);
        let run = project.check(&[name]);
        assert!(run.status == 2 && run.stderr.contains(&format!("Skipped {name}")), "{name}: {}", run.stderr);
    }
}

#[cfg(unix)]
#[test]
fn loops_pipes_and_vanished_files_cost_only_themselves() {
    let project = Project::with("real.json", pretty(&text_first()));
    for (target, link) in [(".", "again"), ("loop.json", "loop.json"), ("nowhere", "gone.json")] {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(project.path("pipe.json")).status().unwrap().success());
    let walked = project.check(&[]);
    assert_eq!((walked.status, walked.each("file")), (1, vec!["real.json".to_owned()]));
    for name in ["loop.json", "gone.json", "pipe.json"] {
        let named = project.check(&[name, "real.json"]);
        assert_eq!((named.status, named.each("file")), (2, vec!["real.json".to_owned()]));
        assert!(named.stderr.contains(&format!("cannot read {name}")), "{}", named.stderr);
    }
}

#[test]
fn a_closed_pipe_ends_the_report_quietly() {
    let project = Project::with("a.json", pretty(&text_first()));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = project.command(&["check"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
}

#[test]
fn ids_and_names_are_inert_in_every_output() {
    // JSON lets the C1 controls stand unescaped, so they reach code frames and diffs as they are.
    let project = Project::with("a.json", sly_request());
    let check = |format| vec!["check", "--output-format", format];
    let runs = [
        check("full"),
        check("concise"),
        check("github"),
        vec!["check", "--diff", "--unsafe-fixes"],
        vec!["shape", "a.json"],
        vec!["explain", "messages.1: tool_use ids were found without tool_result blocks", "a.json"],
    ];
    for arguments in runs {
        let run = project.run(&arguments);
        assert!(!run.stdout.is_empty(), "{arguments:?}: {}", run.stderr);
        let printed = run.stdout + &run.stderr;
        assert!(printed.chars().all(|c| c == '\n' || !c.is_control()), "{arguments:?}: {printed:?}");
        assert!(!printed.lines().any(|line| line.trim_start().starts_with("::error::")), "{printed}");
    }
}

#[test]
fn a_name_stays_inside_its_code_span_in_a_hover() {
    let name = "`[link](https://example.org)`\n\n# Title";
    let text =
        pretty(&request([assistant([with(call("sly"), json!({"name": name}))]), user([result("sly")])]));
    let mut editor = Editor::start();
    let buffer = editor.open("a.json", &text);
    let hover = editor.hover(&buffer, "sly");
    assert!(hover.starts_with(r"Call of `\u{60}[link](https://example.org)\u{60}\n\n# Title`: "), "{hover}");
}
