use serde_json::json;

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::project::Project;
use crate::support::session::healthy;

const ERROR: &str = "messages.3: `tool_use` ids were found without `tool_result` blocks immediately after: toolu_second. \
                     Each `tool_use` block must have a corresponding `tool_result` block in the next message.";

/// Three unanswered calls, on lines 3, 5 and 7. The first two messages are one turn.
fn history() -> String {
    let unanswered = |id| [assistant([call(id)]), prompt("No.")];
    let calls = ["toolu_first", "toolu_second", "toolu_second2"].into_iter().flat_map(unanswered);
    lines(&[prompt("Hi."), prompt("Hello?")].into_iter().chain(calls).collect::<Vec<_>>())
}

fn line_of(error: &str) -> String {
    let run = Project::with("h.jsonl", history()).run(&["explain", error, "h.jsonl"]);
    assert!(run.status == 0 && run.stdout.starts_with("This is missing-tool-result"), "{}", run.stdout);
    run.stdout.split("h.jsonl:").nth(1).unwrap().split(':').next().unwrap().to_owned()
}

#[test]
fn the_error_is_read_however_it_was_pasted() {
    let wrapped: String = ERROR
        .chars()
        .enumerate()
        .flat_map(|(at, letter)| if at % 40 == 39 { vec![letter, '\n', ' '] } else { vec![letter] })
        .collect();
    let body = json!({"type": "error", "error": {"message": ERROR}}).to_string();
    for pasted in [
        ERROR.to_owned(),
        wrapped,
        ERROR.replace('`', "\\'"),
        json!(body).to_string().replace('`', "\\u0060"),
        format!("⎿ API Error: 400 {body}"),
    ] {
        assert_eq!(line_of(&pasted), "5", "{pasted}");
    }
}

#[test]
fn an_id_is_trusted_over_an_index_which_counts_joined_turns() {
    assert_eq!(line_of(&ERROR.replace("messages.3", "messages.1")), "5");
    assert_eq!(line_of("messages.5: tool_use ids were found without tool_result blocks"), "7");
    assert_eq!(line_of("messages.2: tool_use ids were found without tool_result blocks"), "3");
}

#[test]
fn other_errors_are_told_apart() {
    let project = Project::with("a.json", pretty(&request([])));
    let busy = project.run(&["explain", "{'type': 'overloaded_error'}", "a.json"]);
    assert!(busy.status == 0 && busy.stdout.contains("not a fault in the history"));
    assert_eq!(project.run(&["explain", "the moon is full"]).status, 1);
    let absent = project.pipe(ERROR, &["explain", "-", "a.json"]);
    assert!(absent.status == 1 && absent.stdout.contains("not in this file"));
}

#[test]
fn claude_codes_wording_leads_to_the_turn_and_the_prompt_to_rewind_to() {
    let project = Project::with("s.jsonl", healthy().unlink("rb").rejected().text());
    let output =
        project.run(&["explain", "API Error: 400 due to tool use concurrency issues.", "s.jsonl"]).stdout;
    let places: Vec<_> = output.lines().skip(1).collect();
    assert!(
        places[0].starts_with("s.jsonl:8:") && places[0].contains("error[missing-tool-result]"),
        "{output}"
    );
    assert!(places[1].starts_with("s.jsonl:7:") && places[1].ends_with("number 2 of 3"), "{output}");
}

#[test]
fn the_editor_command_returns_the_place() {
    let mut editor = Editor::start();
    let buffer = editor.open("h.jsonl", &history());
    let reply = editor.request(
        "workspace/executeCommand",
        json!({"command": "turnlint.server.explain", "arguments": [buffer.uri, ERROR]}),
    );
    assert_eq!(&buffer.text[editor.span(&buffer, &reply["location"]["range"])], "\"toolu_second\"");
}
