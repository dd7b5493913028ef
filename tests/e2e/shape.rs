use fastrand::Rng;
use serde_json::{Value, json};

use crate::properties::seeds;
use crate::support::build::*;
use crate::support::project::Project;
use crate::support::session::healthy;

const MARKER: &str = "zq9marker";

#[test]
fn only_the_turns_around_a_finding_are_shown() {
    let project = Project::with("s.jsonl", healthy().unlink("ra").text());
    let expected = "
Conversation 1: 9 turns, model claude-opus-4-8, Claude Code 2.1.358
  line 2      messages.0    user       text
  line 4      messages.1    assistant  tool_use A
  line 5      messages.2    assistant  text
  line 6      messages.3    user       text
  … 5 turns

1 finding
  line 4      warning[missing-tool-result]
";
    assert_eq!(project.run(&["shape", "s.jsonl"]).stdout.split_once('\n').unwrap().1, expected);
    assert!(project.run(&["shape", "--all", "s.jsonl"]).stdout.contains("tool_result D"));
}

/// Plants the marker in every string that is not structure, in some that are, and in new keys.
fn plant(rng: &mut Rng, key: &str, value: &mut Value) {
    const STRUCTURE: &[&str] =
        &["type", "role", "uuid", "parentUuid", "leafUuid", "model", "version", "subtype"];
    match value {
        // An id is shown only while it is well-formed.
        Value::String(id) if key.ends_with("id") && !STRUCTURE.contains(&key) => {
            *id += &if rng.u8(..6) == 0 { format!(" /{MARKER}") } else { String::new() };
        }
        Value::String(text) if !STRUCTURE.contains(&key) || rng.u8(..12) == 0 => {
            *text += &format!("-{MARKER}")
        }
        Value::Array(items) => items.iter_mut().for_each(|item| plant(rng, key, item)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, member)| plant(rng, key, member));
            members.insert(format!("key {MARKER}"), json!(MARKER));
        }
        _ => {}
    }
}

#[test]
fn no_free_text_of_any_format_is_printed() {
    let tools = json!({"system": "Be brief.", "tools": [tool("lookup"), {"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["*.example.org"]}]});
    let body = with(
        request([
            assistant([thinking(), call("a"), server_call("srvtoolu_s", "web_search")]),
            user([text("Hi."), result("a"), result("b")]),
        ]),
        tools,
    );
    let event = |message: &Value| json!({"type": message["role"], "session_id": "s", "parent_tool_use_id": null, "message": message});
    let messages = body["messages"].as_array().unwrap();
    let formats = [
        ("a.json", vec![body.clone()]),
        ("a.json", vec![json!({"requests": [{"custom_id": "one", "params": body}]})]),
        ("a.json", vec![with(messages[1].clone(), json!({"type": "message", "model": "claude-opus-4-8"}))]),
        ("a.jsonl", vec![body.clone(), body.clone()]),
        ("a.jsonl", messages.clone()),
        ("a.jsonl", messages.iter().map(event).collect()),
        ("a.jsonl", healthy().delete("ra").rejected().records.clone()),
        (
            ".mcp.json",
            vec![json!({"mcpServers": {"a": {"command": "run it", "timeout": 5, "env": {"KEY": "value"}}}})],
        ),
    ];
    for (file, records) in formats {
        let mut shapes = 0;
        for seed in seeds(12) {
            let (mut rng, mut records) = (Rng::with_seed(seed), records.clone());
            records.iter_mut().for_each(|record| plant(&mut rng, "", record));
            let torn = if records.len() > 1 { format!("{{\"{MARKER}\n") } else { String::new() };
            let name = format!("{MARKER}/{file}");
            let run = Project::with(&name, lines(&records) + &torn).run(&["shape", "--all", &name]);
            assert!(!run.stdout.contains(MARKER), "{}", run.stdout);
            shapes += usize::from(run.status == 0);
        }
        assert!(shapes > 5, "too few planted files were recognised: {records:?}");
    }
}
