use serde_json::json;

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::harness::options;
use crate::support::project::Project;

#[test]
fn the_nearest_file_decides() {
    let project = Project::with("turnlint.toml", "[per-file-ignores]\n'broken/**' = ['text-before-result']");
    project.write("mild/turnlint.toml", "[rules]\ntext-before-result = 'hint'");
    for name in ["a.json", "broken/deep/b.json", "mild/c.json"] {
        project.write(name, pretty(&text_first()));
    }
    assert_eq!(project.check(&[]).each("severity"), ["error", "hint"]);
    assert_eq!(project.check(&["--config", "mild/turnlint.toml"]).each("severity"), ["hint"; 3]);
}

#[test]
fn flags_override_the_file() {
    let project = Project::with("a.json", pretty(&text_first()));
    assert_eq!(project.check(&["--ignore", "text-before-result"]).status, 0);
    assert_eq!(project.check(&["--select", "invalid-json,duplicate-key"]).status, 0);
    project.write("turnlint.toml", "rules.text-before-result = 'off'");
    assert_eq!(
        [project.check(&[]).status, project.check(&["--select", "text-before-result"]).status],
        [0, 1]
    );
}

#[test]
fn a_mistake_in_settings_is_named() {
    let mistakes = [
        ("exclued = []", "exclued"),
        ("rules.no-such-rule = 'off'", "no-such-rule"),
        ("rules.invalid-json = 'loud'", "rules.invalid-json"),
        ("api-version = '2020-01-01'", "api-version"),
        ("mcp-clients.'a.json' = 'emacs'", "emacs"),
        ("per-file-ignores.'a[' = []", "a["),
    ];
    for (settings, culprit) in mistakes {
        let project = Project::with("turnlint.toml", settings);
        project.write("a.json", pretty(&request([])));
        let run = project.check(&[]);
        assert!(
            run.status == 2 && run.stderr.contains(culprit) && run.json()["checked"] == 0,
            "{}",
            run.stderr
        );
    }
}

#[test]
fn the_server_follows_the_file_without_a_restart_or_a_watcher() {
    let mut editor = Editor::start();
    let mut buffer = editor.open("a.json", &pretty(&text_first()));
    assert_eq!(editor.diagnostics(&buffer)[0]["severity"], 1);

    editor.project.write("turnlint.toml", "rules.text-before-result = 'warning'");
    while editor.published[&buffer.uri]["diagnostics"][0]["severity"] != 2 {
        editor.receive();
    }

    editor.project.write("turnlint.toml", "rules.text-before-reslt = 'off'");
    editor.replace(&mut buffer, "참고", "Note");
    assert_eq!(editor.diagnostics(&buffer)[0]["severity"], 2, "the last good settings stay");
    editor.settle();
    assert!(editor.other.iter().any(|message| message.to_string().contains("text-before-reslt")));

    editor.project.write("other.toml", "rules.text-before-result = 'off'");
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"turnlint": {"configPath": "other.toml"}}}),
    );
    assert!(editor.diagnostics(&buffer).is_empty());
}

#[test]
fn what_a_pattern_matches() {
    let cases = [
        ("a.json", "x/a.json", true),
        ("./a.json", "a.json", true),
        ("./a.json", "x/a.json", false),
        ("/a.json", "x/a.json", false),
        ("x/a.json", "y/x/a.json", false),
        ("x/", "y/x/z/a.json", true),
        ("a.json/", "a.json", true),
        ("x/*.json", "x/y/a.json", false),
        ("x/*", "x/y/a.json", true),
        ("x/**", "x/y/a.json", true),
        ("**/y/*.json", "x/y/a.json", true),
        ("*.{json,har}", "x/a.har", true),
        ("#a.json", "x/#a.json", true),
        ("!a.json", "!a.json", true),
        ("!a.json", "a.json", false),
        ("/", "x/a.json", true),
        ("x ", "x /a.json", true),
        ("x ", "x/a.json", false),
    ];
    for (pattern, file, is_ignored) in cases {
        let options = options(file, &format!("per-file-ignores.'{pattern}' = ['empty-text']"));
        assert_eq!(!options.runs("empty-text"), is_ignored, "{pattern} on {file}");
    }
}

#[test]
fn a_mistake_has_a_diagnostic_on_its_line_until_it_is_mended() {
    let mut editor = Editor::start();
    let mut buffer = editor.open("a.json", &pretty(&text_first()));
    let uri = buffer.uri.replace("a.json", "turnlint.toml");
    let mut lines_after = |editor: &mut Editor| {
        editor.edit(&mut buffer, 0..0, " ");
        editor.notify("workspace/didChangeWatchedFiles", json!({"changes": []}));
        editor.settle();
        let diagnostics = editor.published[&uri]["diagnostics"].as_array().unwrap();
        diagnostics
            .iter()
            .map(|diagnostic| diagnostic["range"]["start"]["line"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    for (settings, lines) in [
        ("[rules]\nempty-text = 'off'\nempty-txet = 'off'", &[2][..]),
        ("exclude = [\n'a',\n'b',\n'c[',\n]", &[3]),
        ("", &[]),
        ("\n[per-file-ignores]\na = [\n\n'none']", &[4]),
        ("[mcp-clients]\n'a.json' = 'emacs'", &[1]),
        ("\n\nexclude = ", &[2]),
    ] {
        editor.project.write("turnlint.toml", settings);
        assert_eq!(lines_after(&mut editor), lines, "{settings}");
    }
    std::fs::remove_file(editor.project.path("turnlint.toml")).unwrap();
    assert_eq!(lines_after(&mut editor), [0; 0]);
}
