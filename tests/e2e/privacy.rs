//! Markers are planted wherever a secret or free text can stand, and must reach no output.

use fastrand::Rng;
use serde_json::{Value, json};
use turnlint::analysis::{Analysis, Excerpt, Span};

use crate::properties::seeds;
use crate::support::build::*;
use crate::support::harness::options;
use crate::support::project::Project;
use crate::support::session::Session;

/// Short, and with no look of a token. Any four of its letters give it away.
const KEY: &str = "qzxq7jq";
const SAID: &str = "vwkv9yv";

fn leaks(output: &str, marker: &str) -> bool {
    (0..=marker.len() - 4).any(|start| output.contains(&marker[start..start + 4]))
}

/// Each has a fault, so that there is something to report and to fix.
fn messages() -> Vec<Value> {
    let data = json!({"type": SAID, "name": SAID, "id": SAID, "role": SAID, "password": KEY});
    let shell =
        json!({"command": format!("{SAID} -H 'Authorization: Bearer {KEY}' https://{KEY}@example.org")});
    let printed = [
        "DB_LOGIN: #",
        "password = \"a #\"",
        "{'password': '#'}",
        "curl -u bob:#",
        "Cookie: a=b; sid=#",
        "redis://:p@#@h",
        "-----BEGIN PRIVATE KEY-----\n#",
        "eyJhbGciOiJI.#",
    ];
    let printed = printed.map(|line| text(&line.replace('#', KEY)));
    let source = |kind: &str, key: &str, value: String| json!({"type": kind, key: value});
    vec![
        with(prompt(&format!("{SAID} \"{SAID}\": {SAID}\n{SAID} API_KEY={KEY}")), json!({"name": SAID})),
        assistant([
            json!({"type": "thinking", "thinking": SAID, "signature": SAID}),
            text(SAID),
            with(call("a"), json!({"input": with(data.clone(), json!({"env": {"PIN": KEY}}))})),
            with(call("b"), json!({"input": shell})),
            with(
                call("c"),
                json!({"input": {"run": ["--password", KEY], "set": {"name": "DB_PASSWORD", "value": KEY}}}),
            ),
        ]),
        user([
            text(SAID),
            with(result("a"), json!({"content": data})),
            with(result("b"), json!({"content": printed})),
            json!({"name": SAID}),
            result(&format!("As {SAID} said: {SAID}")),
            with(result("stray"), json!({"content": SAID})),
            json!({"type": "image", "source": source("url", "url", format!("https://{SAID}.example/{SAID}"))}),
            json!({"type": "document", "title": SAID, "source": source("text", "data", SAID.to_owned())}),
        ]),
    ]
}

fn body() -> Value {
    let schema =
        json!({"type": "object", "properties": {"to": {"description": SAID, "default": {"name": SAID}}}});
    let search = json!({
        "type": "web_search_20250305", "name": "web_search", "user_location": {"type": "approximate", "city": SAID},
        "allowed_domains": [format!("https://{KEY}@\u{435}xample.org/{SAID}")],
    });
    json!({
        "model": "claude-opus-4-8", "max_tokens": "2048", "api_key": KEY, "system": SAID, "stop_sequences": [SAID],
        "extra_headers": {"name": KEY}, "metadata": {"user_id": KEY},
        "mcp_servers": [{"type": "http", "name": "m", "url": format!("https://example.org/{KEY}?a={KEY}"), "authorization_token": KEY}],
        "tools": [{"name": "lookup", "description": SAID, "input_schema": schema}, search],
        "messages": messages(),
    })
}

fn config() -> Value {
    let arguments = json!(["-e", format!("DB={KEY}"), format!("-p{KEY}"), format!("--to={KEY}"), KEY]);
    json!({"mcpServers": {
        "a": {"command": format!("run {KEY}"), "args": arguments, "timeout": 5, "env": {"DB_LOGIN": KEY, "type": KEY}},
        "b": {"command": format!("PASS={KEY} run"), "environment": {"A": format!("${{A:-{KEY}}}")}},
        "c": {"url": format!("https://{KEY}:{KEY}/{KEY}@example.org"), "headers": {"name": format!("Bearer {KEY} ")}},
        "d": {"type": "sse", "url": KEY, "oauth": {"id": KEY}, "description": KEY},
        "f": {"url": format!("https://me:{KEY}/mcp"), "headers": {format!("Authorization: {KEY}"): true}},
        "e": {"url": format!("https://{KEY}@example.org/{KEY}#{KEY}")},
    }})
}

fn files() -> Vec<(&'static str, String)> {
    let mut session = Session::default();
    for (number, message) in messages().into_iter().enumerate() {
        let more = json!({"cwd": SAID, "gitBranch": SAID, "toolUseResult": {"name": SAID, "type": SAID}});
        session.add(&format!("u{number}"), with(more, json!({"type": message["role"], "message": message})));
    }
    session.add("title", json!({"type": "summary", "summary": SAID}));
    let uri = format!("https://api.anthropic.com/v1/messages?key={KEY}");
    let har = json!({"log": {"entries": [{
        "request": {"url": uri, "headers": [{"name": "x-api-key", "value": KEY}], "postData": {"text": body().to_string()}},
        "response": {"status": 200, "content": {"text": SAID}},
    }]}});
    let cassette = |body: String| {
        format!(
            "# {KEY}\ninteractions:\n- request:\n    uri: {uri}\n    body: {body}\n    headers: {{x-api-key: [{KEY}]}}\n  response:\n    body: {SAID} {SAID}\n"
        )
    };
    let start = json!({"type": "content_block_start", "index": 0, "content_block": call("a")});
    let delta = json!({"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": SAID}});
    let stop = json!({"type": "content_block_stop", "index": 0});
    vec![
        ("request.json", body().to_string()),
        ("pretty.json", pretty(&body()).replace("\"system\"", &format!("// {KEY}\n/* {KEY} */\"system\""))),
        ("batch.json", json!({"requests": [{"custom_id": "a", "params": body()}]}).to_string()),
        ("history.jsonl", lines(&messages())),
        ("log.jsonl", lines(&[body(), body()])),
        ("session.jsonl", session.text()),
        (".mcp.json", config().to_string()),
        ("pretty/.mcp.json", pretty(&config())),
        ("servers.json", pretty(&config())),
        ("traffic.har", har.to_string()),
        ("double.yaml", cassette(json!(body().to_string()).to_string())),
        ("single.yaml", cassette(format!("'{}'", body().to_string().replace('\'', "''")))),
        ("block.yaml", cassette(format!("|\n      {}", pretty(&body()).replace('\n', "\n      ")))),
        ("parsed.yaml", cassette(body().to_string())),
        ("stream.sse", format!(": {KEY}\ndata: {start}\n\ndata: {delta}\n\ndata: {stop}\n\n")),
    ]
}

/// The text with a slip at one of its marks of punctuation, such that it no longer parses.
fn broken(rng: &mut Rng, file: &str, text: &str) -> String {
    let marks: Vec<_> = text.match_indices(['"', ',', ':', '{', '}', '[', ']']).map(|(at, _)| at).collect();
    loop {
        let (before, after) = text.split_at(rng.choice(&marks).copied().unwrap());
        let slipped = match rng.u8(..4) {
            0 => before.to_owned(),
            1 => [before, &after[1..]].concat(),
            2 => [before, ["“", "'", "\n"][rng.usize(..3)], &after[1..]].concat(),
            _ => [before, ["\"", "}", "]", "\\", ","][rng.usize(..5)], after].concat(),
        };
        // A slip in a recording or a stream may break no more than a body or an event within it.
        if !file.contains(".json") || Analysis::new(&slipped, options(file, "")).is_broken() {
            return slipped;
        }
    }
}

#[test]
fn no_marker_reaches_any_report() {
    let project = Project::new();
    for (file, text) in files() {
        project.write(&format!("whole/{file}"), &text);
        let report = project.check(&[&format!("whole/{file}")]);
        assert!(!report.each("code").is_empty(), "{file} draws no finding");
        for seed in seeds(30) {
            project.write(&format!("{seed}/{file}"), broken(&mut Rng::with_seed(seed), file, &text));
        }
        let path = format!("whole/{file}");
        for command in
            [["shape", "--all", &path], ["explain", "400 due to tool use concurrency issues", &path]]
        {
            let run = project.run(&command);
            let output = run.stdout + &run.stderr;
            assert!(!leaks(&output, KEY) && !leaks(&output, SAID), "{command:?}:\n{output}");
        }
    }
    let output = |arguments: &[&str]| {
        let run = project.run(&[&["check", "--verbose"], arguments].concat());
        assert!(run.stdout.len() > 10_000 && !run.stderr.contains("bug in turnlint"), "{}", run.stderr);
        run.stdout + &run.stderr
    };
    for format in ["full", "concise", "json", "sarif", "github"] {
        for line in output(&["--output-format", format]).split(['\n', '{']) {
            assert!(!leaks(line, KEY) && !leaks(line, SAID), "{format}: {line}");
        }
    }
    let diff = output(&["--diff", "--unsafe-fixes"]);
    assert_eq!(diff.lines().find(|line| leaks(line, KEY)), None);
    assert!(diff.contains(SAID));
}

#[test]
fn no_marker_is_in_the_excerpt_of_any_place_that_a_rule_could_mark() {
    for (file, whole) in files() {
        let slips = seeds(12).map(|seed| broken(&mut Rng::with_seed(seed), file, &whole));
        for text in [whole.clone()].into_iter().chain(slips) {
            let spans: Vec<_> =
                text.char_indices().step_by(7).map(|(at, _)| Span::from(at..text.len())).collect();
            for Excerpt { text: excerpt, .. } in Analysis::new(&text, options(file, "")).excerpts(&spans) {
                assert!(!leaks(&excerpt, KEY) && !leaks(&excerpt, SAID), "{file}: {excerpt}\n{text}");
            }
        }
    }
}

#[test]
fn a_frame_shows_the_structure_inside_any_recording() {
    for (file, text) in
        files().into_iter().filter(|(file, _)| file.ends_with(".yaml") || file.ends_with(".har"))
    {
        let run = Project::with(file, text).run(&["check", "--select", "unexpected-tool-result"]);
        let is_frame =
            |line: &str| line.contains(" | ") && line.contains("tool_use_id") && line.contains("stray");
        assert!(run.stdout.lines().any(is_frame), "{}", run.stdout);
    }
}

#[test]
fn an_error_in_the_settings_names_the_key_and_not_the_value() {
    for (settings, named) in [
        (format!("api-key = '{KEY}'"), "line 1: unknown field `api-key`"),
        (format!("\nexclude = '{KEY}'"), "line 2: expected a sequence in `exclude`"),
        (format!("api-version = '{KEY}'"), "in `api-version`"),
        (format!("token = {KEY}"), "line 1: "),
        (format!("a = '{KEY}' b"), "line 1: "),
    ] {
        let project = Project::with("turnlint.toml", settings);
        project.write("a.json", pretty(&request([])));
        let run = project.run(&["check"]);
        assert!(run.status == 2 && run.stderr.contains(named) && !leaks(&run.stderr, KEY), "{}", run.stderr);
    }
}
