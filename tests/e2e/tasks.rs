//! MCP tasks, the repeat log and the gate.

use serde_json::{Value, json};

use crate::support::build::*;
use crate::support::harness::{check, check_ignored, check_text};
use crate::support::project::Project;

fn task(fields: Value) -> Value {
    let time = "2027-01-01T09:00:00Z";
    with(
        json!({"resultType": "task", "taskId": "t1", "status": "working", "createdAt": time, "lastUpdatedAt": time, "ttlMs": null}),
        fields,
    )
}

fn log() -> Value {
    json!({"session": "non_interactive", "tool": "deploy", "status": "failed", "reason": "none", "repeat": false})
}

#[test]
fn only_the_full_state_needs_its_outcome() {
    let completed = task(json!({"status": "completed"}));
    check(&completed, &[]);
    let answer = json!({"jsonrpc": "2.0", "id": 1, "result": with(completed.clone(), json!({"resultType": "complete"}))});
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/tasks", "params": without(completed, "resultType")});
    let poll = json!({"jsonrpc": "2.0", "id": 1, "method": "tasks/get", "params": {"taskId": "t1"}});
    check_text("wire.jsonl", &lines([&poll, &answer, &notice]), &["task-missing-field"; 2]);
    check(&task(json!({"status": "input_required"})), &["task-missing-input-requests:warning"]);
}

#[test]
fn the_older_revision_is_checked_for_its_status_only() {
    let old = |status| json!({"jsonrpc": "2.0", "id": 1, "result": {"tasks": [{"taskId": "t 1", "status": status, "ttl": "soon"}]}});
    check(&old("working"), &[]);
    assert_eq!(check(&old("Canceled"), &["task-invalid-status"]).mended(), old("cancelled"));
}

#[test]
fn no_time_is_invented() {
    let linted = check(&without(task(json!({})), "createdAt"), &["task-missing-field"]);
    assert!(linted.findings[0].fixes.is_empty() && linted.messages().contains("2.1.317"));
}

#[test]
fn other_tasks_and_sessions_are_left_alone() {
    check_ignored("a.json", r#"{"task": {"taskId": "1", "status": "todo", "createdAt": "today"}}"#);
    check_ignored("a.json", r#"{"session": "abc", "tool": "Bash", "status": "ok"}"#);
}

#[test]
fn the_gate_decides_every_combination() {
    const STATUSES: [&str; 5] = ["working", "input_required", "completed", "failed", "cancelled"];
    // For a non-interactive session: the verdict by reason and by whether the status is `input_required`.
    let table = [
        ("elicitation_unanswered", ["waits", "waits"]),
        ("elicitation_timeout", ["waits", "waits"]),
        ("outcome_unknown", ["check_server", "check_server"]),
        ("none", ["no_rule", "waits"]),
    ];
    let project = Project::new();
    for (reason, verdicts) in table {
        for (status, repeat) in STATUSES.into_iter().flat_map(|status| [(status, false), (status, true)]) {
            let headless = match verdicts[usize::from(status == "input_required")] {
                "waits" => ["stop", "repeat_conflict"][usize::from(repeat)],
                verdict => verdict,
            };
            for (session, expected) in [("interactive", "not_headless"), ("non_interactive", headless)] {
                let record = with(
                    log(),
                    json!({"session": session, "status": status, "reason": reason, "repeat": repeat}),
                );
                let run = project.pipe(&record.to_string(), &["gate", "-"]);
                let status = i32::from(!["not_headless", "no_rule"].contains(&expected));
                assert_eq!((run.stdout, run.status), (format!("{expected}\n"), status), "{record}");
                check(&record, if expected == "repeat_conflict" { &["repeat-conflict"] } else { &[] });
            }
        }
    }
}

#[test]
fn a_missing_empty_or_malformed_log_lets_nothing_through() {
    let gate = |text: String| Project::with("log.json", text).run(&["gate", "log.json"]);
    assert_eq!(gate(format!("\u{feff}{}", pretty(&log()).replace('\n', "\r\n"))).status, 0);
    assert_eq!(Project::new().run(&["gate", "log.json"]).status, 2);
    for unreadable in [String::new(), "{".to_owned(), lines([&log(), &log()])] {
        let run = gate(unreadable);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
    }
    let changes = [json!({"repeat": null}), json!({"tool": ""}), json!({"taskId": 7}), json!({"note": "x"})];
    let misshapen = changes.map(|change| with(log(), change)).into_iter().chain([
        json!([]),
        json!({}),
        without(log(), "reason"),
    ]);
    for text in
        misshapen.map(|value| value.to_string()).chain([log().to_string().replace('{', "{\"repeat\":true,")])
    {
        let run = gate(text);
        assert_eq!((run.status, run.stdout.as_str()), (1, "schema\n"));
    }
}
