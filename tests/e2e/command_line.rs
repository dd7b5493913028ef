use serde_json::json;

use crate::support::build::*;
use crate::support::project::Project;

fn missing() -> String {
    pretty(&request([assistant([call("a")]), prompt("Well?")]))
}

#[test]
fn the_json_report_has_the_documented_shape() {
    let text = format!("\u{feff}[{}, {},\r\n{}]", prompt("🌧"), assistant([call("a")]), prompt("Well?"));
    let run = Project::with("a.json", text).check(&[]);
    let expected = json!({"version": 1, "checked": 1, "skipped": 0, "diagnostics": [{
        "file": "a.json", "code": "missing-tool-result", "severity": "error", "pointer": "/1/content/0/id",
        "message": "Call `a` has no result in the next turn, or anywhere else. The API rejects this.",
        "start": {"line": 1, "column": 51}, "end": {"line": 1, "column": 54},
        "related": [{"message": "its result belongs here", "start": {"line": 2, "column": 27}, "end": {"line": 2, "column": 33}}],
        "fixes": [{"title": "Add an error result", "safe": false}],
    }]});
    assert_eq!((run.status, run.json()), (1, expected));
}

#[test]
fn a_file_name_is_escaped_in_the_formats_for_ci() {
    let project = Project::with("a b,c.json", missing());
    let github = project.run(&["check", "--output-format", "github"]).stdout;
    let place = "file=a b%2Cc.json,line=11,endLine=11,col=17,endColumn=20";
    assert!(
        github.starts_with(&format!("::error {place},title=turnlint (missing-tool-result)::Call `a`")),
        "{github}"
    );

    let run = project.run(&["check", "--output-format", "sarif"]).json()["runs"][0].take();
    let location = json!({
        "artifactLocation": {"uri": "a%20b%2Cc.json"},
        "region": {"startLine": 11, "startColumn": 17, "endLine": 11, "endColumn": 20},
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], location);
    assert_eq!(run["results"][0]["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
}

#[test]
fn completions_know_the_flags() {
    assert!(Project::new().run(&["completions", "bash"]).stdout.contains("--unsafe-fixes"));
}

#[test]
fn a_frame_on_a_long_line_is_cropped() {
    let body = request([assistant([call("a")]), prompt(&"긴 ".repeat(100_000)), user([result("a")])]);
    let output = Project::with("a.json", body.to_string()).run(&["check"]).stdout;
    assert!(output.contains("text-before-result") && output.contains('…') && output.len() < 1500, "{output}");
}

#[test]
fn exit_codes() {
    let split = request([assistant([call("a"), call("b")]), user([result("a")]), user([result("b")])]);
    let project = Project::with("warned.json", pretty(&split));
    project.write("other.json", "{}");
    let status = |arguments| project.check(arguments).status;
    assert_eq!([status(&[]), status(&["--deny-warnings"])], [0, 1]);
    assert_eq!([status(&["other.json"]), status(&["other.json", "--allow-empty"])], [2, 0]);
    let absent = project.check(&["absent.json", "warned.json"]);
    assert_eq!((absent.status, &absent.json()["checked"]), (2, &json!(1)));
    assert!(absent.stderr.contains("absent.json"));
}

#[test]
fn walks_include_hidden_folders_and_honour_ignores() {
    let project = Project::with(".gitignore", "logs/\n");
    project.write("turnlint.toml", "exclude = ['vendor/**']");
    for name in [".hidden/a.json", "logs/b.json", "vendor/c.json", ".git/d.json", "notes.txt"] {
        project.write(name, missing());
    }
    assert_eq!(project.check(&[]).each("file"), [".hidden/a.json"]);
    let named = ["logs/b.json", "notes.txt", "vendor/c.json"];
    assert_eq!(project.check(&named).each("file"), named);
    assert_eq!(project.check(&["--force-exclude", "vendor/c.json", "notes.txt"]).each("file"), ["notes.txt"]);
}

#[test]
fn unsafe_fixes_need_consent_and_a_diff_writes_nothing() {
    let project = Project::with("a.json", missing());
    assert_eq!(project.check(&["--fix"]).status, 1);
    assert!(
        project
            .run(&["check", "--diff", "--unsafe-fixes"])
            .stdout
            .contains("+          \"is_error\": true,\n")
    );
    assert_eq!(project.read("a.json"), missing());
    let run = project.run(&["check", "--fix", "--unsafe-fixes"]);
    assert_eq!(
        (run.status, run.stdout.as_str()),
        (0, "Checked 1 file, skipped 0: no findings. Fixed 1 finding.\n")
    );
}

#[test]
fn standard_input_is_checked_under_its_given_name_and_fixed_to_standard_output() {
    let config = r#"{"mcpServers": {"a": {"command": "a", "timeout": 60}}}"#;
    let fixed = |name| {
        Project::new()
            .pipe(config, &["check", "-", "--stdin-filename", name, "--fix", "--unsafe-fixes"])
            .stdout
    };
    assert_eq!(fixed(".mcp.json"), config.replace("60", "60000"));
    assert_eq!(fixed(".roo/mcp.json"), config);
}

#[test]
fn a_named_failed_call_must_be_marked() {
    let empty = without(result("a"), "content");
    let project = Project::with("a.json", pretty(&request([assistant([call("a")]), user([empty])])));
    assert_eq!(project.check(&["--failed-call", "a"]).each("severity"), ["error"]);
    assert_eq!(project.check(&["--failed-call", "a", "--fix", "--unsafe-fixes"]).status, 0);
    assert!(project.read("a.json").contains("The call failed."));
}

#[test]
fn a_file_that_is_not_utf8_is_checked_but_never_rewritten() {
    let mut bytes = pretty(&text_first()).into_bytes();
    let at = bytes.iter().position(|byte| !byte.is_ascii()).unwrap();
    bytes[at] = 0xff;
    let project = Project::with("a.json", &bytes);
    let run = project.check(&["--fix"]);
    assert_eq!(
        (run.status, run.each("code")),
        (2, ["invalid-utf8", "text-before-result"].map(String::from).into())
    );
    assert!(run.stderr.contains("UTF-8"));
    assert_eq!(std::fs::read(project.path("a.json")).unwrap(), bytes);
}

#[test]
fn a_file_past_the_size_limit_is_refused_by_name() {
    let project = Project::with("huge.json", missing());
    std::fs::File::options()
        .write(true)
        .open(project.path("huge.json"))
        .unwrap()
        .set_len((2 << 30) + 1)
        .unwrap();
    assert_eq!(project.check(&["--fix"]).each("code"), ["limit-exceeded"]);
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_links_and_permissions_and_respects_read_only() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::with("real.txt", pretty(&text_first()));
    let set_mode =
        |mode| std::fs::set_permissions(project.path("real.txt"), PermissionsExt::from_mode(mode)).unwrap();
    symlink("real.txt", project.path("link.json")).unwrap();
    set_mode(0o444);
    assert!(project.check(&["--fix"]).stderr.contains("read-only"));
    set_mode(0o640);
    assert_eq!(project.check(&["--fix"]).status, 0);
    assert!(project.path("link.json").is_symlink());
    assert_eq!(project.path("real.txt").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(target_os = "linux")]
#[test]
fn a_fix_keeps_hard_links_and_attributes_and_leaves_nothing_behind() {
    let project = Project::with("a.json", pretty(&text_first()));
    std::fs::hard_link(project.path("a.json"), project.path("other")).unwrap();
    xattr::set(project.path("a.json"), "user.note", b"kept").unwrap();
    assert_eq!(project.check(&["--fix"]).status, 0);
    assert!(
        project.read("other") == project.read("a.json") && project.read("other") != pretty(&text_first())
    );
    assert_eq!(xattr::get(project.path("a.json"), "user.note").unwrap().unwrap(), b"kept");
    assert_eq!(project.path("").read_dir().unwrap().count(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_that_another_program_is_writing_is_left_alone() {
    let log = lines([&text_first(), &request([])]);
    let project = Project::with("log.jsonl", &log);
    let _writer = std::fs::File::options().write(true).open(project.path("log.jsonl")).unwrap();
    let run = project.check(&["--fix"]);
    assert!(run.status == 2 && run.stderr.contains("open for writing"), "{}", run.stderr);
    assert_eq!(project.read("log.jsonl"), log);
}

#[test]
fn a_named_file_that_is_skipped_is_named_and_verbose_lists_the_rest() {
    let project = Project::with(".gitignore", "logs/\n");
    project.write("turnlint.toml", "exclude = ['vendor']");
    project.write("a.json", pretty(&request([])));
    for name in ["logs/b.json", "vendor/c.json", "package.json"] {
        project.write(name, "{}");
    }
    let named = project.run(&["check", "a.json", "package.json"]);
    assert!(
        named.status == 0 && named.stdout.starts_with("Skipped package.json: it is no request"),
        "{}",
        named.stdout
    );
    assert!(project.check(&["a.json", "package.json"]).stderr.contains("package.json"));
    assert!(!project.run(&["check"]).stdout.contains("Skipped"));
    let listed = project.run(&["check", "--verbose"]).stdout;
    for note in [
        "logs: .gitignore",
        "vendor: `exclude`",
        "package.json: it is no request",
        "turnlint.toml: turnlint does not look",
    ] {
        assert!(listed.contains(&format!("Skipped {note}")), "{listed}");
    }
}

#[test]
fn a_walk_checks_a_clients_config_even_if_git_ignores_it() {
    let project = Project::with(".gitignore", ".mcp.json\n.kiro/\nnode_modules/\n");
    for name in [".mcp.json", ".kiro/settings/mcp.json", ".kiro/other.json", "node_modules/a/.mcp.json"] {
        project.write(name, r#"{"mcpServers": {"s": {}}}"#);
    }
    assert_eq!(project.check(&[]).each("file"), [".kiro/settings/mcp.json", ".mcp.json"]);
}

#[test]
fn a_file_that_could_not_be_judged_never_passes() {
    let history =
        lines([&assistant([call("a")]), &json!({"role": "observer", "content": "Hm."}), &reply("So.")]);
    let gzipped =
        "- request: {uri: 'https://api.anthropic.com/v1/messages', body: !!binary H4sIAAAAAAACAw==}";
    let wide: Vec<_> = missing().encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [("a.jsonl", history.as_bytes()), ("a.yaml", gzipped.as_bytes()), ("a.json", &wide)]
    {
        let project = Project::with(name, bytes);
        project.write("clean.json", pretty(&request([])));
        let run = project.check(&["--select", "empty-text"]);
        assert!(
            run.status == 2 && run.each("code") == ["not-checked"] && run.stderr.contains(name),
            "{name}: {}",
            run.stdout
        );
        assert_eq!(project.check(&["--ignore", "not-checked"]).status, 0);
    }
    let broken = Project::with("a.json", missing().replace("Well?\"", "Well?"));
    assert_eq!(broken.check(&["--select", "empty-text"]).each("code"), ["invalid-json"]);
}

#[test]
fn utf16_with_its_mark_gives_the_same_report_and_is_never_rewritten() {
    let wide = |text: &str, to_bytes: fn(u16) -> [u8; 2]| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(to_bytes))
    };
    let (text, settings) = (pretty(&text_first()), "rules.text-before-result = 'warning'");
    let plain = Project::with("a.json", &text);
    plain.write("turnlint.toml", settings);
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let project = Project::with("a.json", wide(&text, to_bytes));
        project.write("turnlint.toml", wide(settings, to_bytes));
        assert_eq!(
            project.check(&[]).json()["diagnostics"][0]["start"],
            plain.check(&[]).json()["diagnostics"][0]["start"]
        );
        assert_eq!(project.check(&[]).each("severity"), ["warning"]);
        assert_eq!(project.check(&["--fix"]).status, 2);
        assert_eq!(std::fs::read(project.path("a.json")).unwrap(), wide(&text, to_bytes));
    }
}
