use serde_json::{Value, json};
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::harness::{Linted, check_as, check_ignored, check_text, check_with, options};
use crate::support::project::Project;

const CLAUDE: &str = ".mcp.json";
const CLINE: &str = "cline_mcp_settings.json";
const ROO: &str = ".roo/mcp.json";
const CURSOR: &str = ".cursor/mcp.json";
const GEMINI: &str = ".gemini/settings.json";
const VSCODE: &str = ".vscode/mcp.json";
const ZED: &str = ".zed/settings.json";
const OPENCODE: &str = "opencode.json";
const DESKTOP: &str = "claude_desktop_config.json";
const UNKNOWN: &str = "fixtures/servers.json";

fn servers_key(file: &str) -> &'static str {
    options(file, "").dialect.map_or("mcpServers", |dialect| dialect.file.servers[0][0])
}

#[track_caller]
fn check(file: &str, entry: Value, expected: &[&str]) -> Linted {
    check_as(file, &json!({servers_key(file): {"s": entry}}), expected)
}

#[track_caller]
fn mended(file: &str, entry: Value, expected: &[&str]) -> Value {
    check(file, entry, expected).mended()[servers_key(file)]["s"].take()
}

fn local(fields: Value) -> Value {
    with(json!({"command": "notes"}), fields)
}

#[test]
fn dialects_are_found_from_the_paths_of_every_system() {
    let paths = [
        (r"C:\Users\me\AppData\Roaming\Claude\claude_desktop_config.json", Some("claude-desktop")),
        (r"C:\Users\me\AppData\Roaming\Code\User\profiles\-1f\mcp.json", Some("vscode")),
        (r"C:\Users\me\AppData\Roaming\Zed\settings.json", Some("zed")),
        (r"D:\Work\App\.Cursor\MCP.json", Some("cursor")),
        ("/Users/me/Library/Application Support/Code/User/mcp.json", Some("vscode")),
        ("/Library/Application Support/ClaudeCode/managed-mcp.json", Some("claude-code")),
        ("/home/me/.aws/amazonq/mcp.json", Some("amazon-q")),
        ("/work/my.mcp.json", None),
        ("/work/mcp.json", None),
    ];
    for (path, client) in paths {
        assert_eq!(options(path, "").dialect.map(|dialect| dialect.client.id), client, "{path}");
    }
    let mut editor = Editor::start();
    let config = json!({"mcpServers": {"s": local(json!({"timeout": 60000}))}});
    let buffer = editor.open("file:///c%3A/Users/me/app/.roo/mcp.json", &pretty(&config));
    assert_eq!(editor.codes(&buffer), ["timeout-too-long"]);
}

#[test]
fn one_timeout_is_judged_by_each_clients_unit() {
    let timeout = |value: Value| local(json!({"timeout": value}));
    for file in [CLAUDE, GEMINI, UNKNOWN] {
        assert_eq!(mended(file, timeout(json!(60)), &["timeout-too-short:warning"])["timeout"], 60_000);
    }
    for file in [ROO, CLINE, ZED, CURSOR, VSCODE, ".kiro/settings/mcp.json"] {
        check(file, timeout(json!(60)), &[]);
    }
    check(UNKNOWN, local(json!({"timeout": 60, "autoApprove": []})), &[]);
    assert_eq!(mended(ROO, timeout(json!(90_000)), &["timeout-too-long"])["timeout"], 90);
    assert_eq!(mended(ZED, timeout(json!(900)), &["timeout-too-long:warning"])["timeout"], 600);
    for invalid in [json!(0), json!(-1), json!(1500.5), json!("2000"), Value::Null] {
        mended(CLAUDE, timeout(invalid), &["timeout-invalid"]);
    }
}

#[test]
fn a_remote_entry_gets_its_clients_own_transport() {
    let url = |url: &str| json!({"url": url});
    assert_eq!(mended(CLAUDE, url("wss://example.org"), &["url-without-type"])["type"], "ws");
    assert_eq!(mended(OPENCODE, url("https://example.org/sse"), &["url-without-type"])["type"], "remote");
    assert_eq!(
        mended(CLINE, url("https://example.org"), &["url-without-type:warning"])["type"],
        "streamableHttp"
    );
    check(ROO, url("https://example.org/sse"), &[]);
    check(CURSOR, url("example.org"), &[]);
    let nested = json!({"transport": {"type": "sse", "url": "https://example.org"}});
    check(CLINE, nested.clone(), &[]);
    assert_eq!(mended(CLAUDE, nested.clone(), &["missing-command-or-url"]), nested["transport"]);
    let config = pretty(&json!({"s": url("https://example.org")}));
    check_with(CLAUDE, "mcp-clients.'.mcp.json' = 'copilot-cli'", &config, &[]);
}

#[test]
fn commands_are_split_only_where_it_is_plain_how() {
    let command = |line: &str| json!({"command": line, "args": ["last"]});
    assert_eq!(
        mended(CLAUDE, command("npx -y ${P:-a b}"), &["command-contains-args"])["args"],
        json!(["-y", "${P:-a b}", "last"])
    );
    check(CLAUDE, command(r"C:\Users\me\OneDrive - Company\my server.exe"), &[]);
    assert!(
        check(CLAUDE, command("cd app && npm start"), &["command-contains-args"]).findings[0]
            .fixes
            .is_empty()
    );
    let foreign = json!({"type": "stdio", "command": "npx", "args": ["notes"], "env": {"A": "b"}});
    let codes = ["ignored-field:warning", "invalid-field-type", "ignored-field:warning", "unknown-transport"];
    assert_eq!(
        mended(OPENCODE, foreign, &codes),
        json!({"type": "local", "command": ["npx", "notes"], "environment": {"A": "b"}})
    );
}

#[test]
fn variables_are_respelled_unless_something_else_expands_them() {
    let env = |value: &str| local(json!({"env": {"KEY": value}}));
    const WRONG: &[&str] = &["wrong-variable-syntax:warning"];
    assert_eq!(mended(CLAUDE, env("Bearer $TOKEN"), WRONG)["env"]["KEY"], "Bearer ${TOKEN}");
    assert_eq!(mended(ROO, env("a ${TOKEN} b"), WRONG)["env"]["KEY"], "a ${env:TOKEN} b");
    assert_eq!(mended(VSCODE, env("{workspaceFolder}/a"), WRONG)["env"]["KEY"], "${workspaceFolder}/a");
    check(DESKTOP, env("${TOKEN}"), WRONG);
    for silent in ["pa$$WORD", "$ecret", "${token:-}", "{\"json\": 1}"] {
        check(CLAUDE, env(silent), &[]);
    }
    check(DESKTOP, json!({"command": "bash", "args": ["-c", "run ${HOME}"]}), &[]);
    check(DESKTOP, local(json!({"args": ["--header", "Auth:${AUTH}"], "env": {"AUTH": "x"}})), &[]);
}

#[test]
fn servers_under_the_wrong_key_are_checked_as_they_will_be_read() {
    let bare = json!({"s": {"url": "https://example.org"}});
    let fixed = check_as(CLAUDE, &bare, &["wrong-top-level-key", "url-without-type"]).mended();
    assert_eq!(fixed, json!({"mcpServers": {"s": {"type": "http", "url": "https://example.org"}}}));
    assert_eq!(
        check_as(VSCODE, &json!({"mcp": {"servers": bare}}), &["wrong-top-level-key"]).mended(),
        json!({"servers": bare})
    );
    check_as(CLAUDE, &json!({"s": {"command": "${CLAUDE_PLUGIN_ROOT}/run"}}), &[]);
    check_as(".claude-plugin/plugin.json", &json!({"name": "p", "mcpServers": "./servers.json"}), &[]);
    check_as(".claude.json", &json!({"projects": {"/a": {"mcpServers": bare}}}), &["url-without-type"]);
    check_as(".vscode/settings.json", &json!({"mcp": {"servers": bare}}), &["servers-in-wrong-file:warning"]);
    check_ignored(".vscode/settings.json", "{\"editor.tabSize\": 2");
    check_text(CLAUDE, "", &[]);
    check_as(OPENCODE, &json!({"enterprise": {"url": "https://example.org"}}), &[]);
}

#[test]
fn comments_matter_only_to_strict_clients() {
    let text = "{\r\n  // Notes\r\n  \"mcpServers\": {}, /* none yet */\r\n}\r\n";
    assert_eq!(
        check_text(CLAUDE, text, &["comments-not-allowed"; 3]).fixed(Applicability::Unsafe).text,
        "{\r\n  \"mcpServers\": {}\r\n}\r\n"
    );
    check_text(GEMINI, text, &["comments-not-allowed"]);
    check_text(CURSOR, text, &[]);
}

#[test]
fn a_secret_is_never_echoed_and_never_lost() {
    let secrets = [format!("ghp_{}", "a1B2".repeat(40)), "hunter2hunter2".to_owned()];
    for secret in secrets {
        let entries = [
            json!({"command": "run", "env": {"API_KEY": secret}, "timeout": 5}),
            json!({"command": "run", "timeout": 5, "args": ["--api-token", secret]}),
            json!({"command": format!("run --api-key {secret}"), "env": {"PLAIN": format!("a\"{secret}")}}),
            json!({"url": format!("https://me:{secret}@example.org/?token={secret}"), "headers": {"Authorization": format!("Bearer {secret} ")}}),
        ];
        for config in entries.map(|entry| json!({"mcpServers": {"s": entry}})) {
            for text in [config.to_string(), pretty(&config)] {
                let project = Project::with(CLAUDE, text);
                let formats = ["full", "concise", "json", "sarif", "github"]
                    .map(|format| vec!["check", "--output-format", format]);
                for arguments in formats.into_iter().chain([vec!["check", "--diff", "--unsafe-fixes"]]) {
                    let run = project.run(&arguments);
                    assert!(
                        run.stdout.len() > 60 && !(run.stdout.clone() + &run.stderr).contains(&secret[4..12]),
                        "{}",
                        run.stdout
                    );
                }
                project.check(&["--fix", "--unsafe-fixes"]);
                assert!(project.read(CLAUDE).contains(&secret));
            }
        }
    }
}

#[test]
fn only_a_real_token_in_a_shared_file_is_reported() {
    let token = |body: &str| local(json!({"env": {"KEY": format!("sk-ant-{body}")}}));
    check(CURSOR, token("a1B2c3D4e5F6g7H8"), &["literal-secret:warning"]);
    check(CURSOR, token("YOUR-KEY-GOES-IN-HERE"), &[]);
    check("/Users/me/.cursor/mcp.json", token("a1B2c3D4e5F6g7H8"), &[]);
}

#[test]
fn completion_and_hover_speak_the_clients_language() {
    let mut editor = Editor::start();
    let mut labels = |file, entry: &str| {
        editor.complete(file, "{\"mcpServers\": {}}", &format!("{{\"mcpServers\": {{\"s\": {entry}"))
    };
    assert_eq!(labels(ROO, "{\"type\": \"|\"}}}"), ["stdio", "streamable-http", "sse"]);
    assert_eq!(labels(CLINE, "{\"type\": |"), ["stdio", "streamableHttp", "sse"]);
    let keys = labels(ROO, "{\"al|\n\"command\": \"a\"}}}");
    assert!(keys.contains(&"alwaysAllow".to_owned()) && !keys.contains(&"command".to_owned()), "{keys:?}");
    assert_eq!(labels(CLINE, "{\"env\": {\"KEY\": \"${|}\"}}}}"), ["${env:KEY}"]);

    let text = pretty(&json!({"mcpServers": {"s": local(json!({"timeout": 90}))}}));
    let [claude, cline] = [CLAUDE, CLINE].map(|file| editor.open(file, &text));
    assert!(
        editor
            .hover(&claude, "90")
            .starts_with("**90ms**: Claude Code reads `timeout` in milliseconds. It ignores")
    );
    assert!(editor.hover(&cline, "\"timeout").starts_with("**1m 30s**"));
    assert!(editor.hover(&cline, "\"command").contains("program to start"));
}

#[test]
fn no_bulk_fix_starts_a_server_that_is_marked_as_off() {
    let remote = |switch| with(json!({"type": "streamable_http", "url": "https://example.org"}), switch);
    let is_fixed =
        |file, text: &str| Linted::new(text, options(file, "")).fixed(Applicability::Unsafe).text != text;
    let config = |entries: Value| json!({"mcpServers": entries}).to_string();
    let (off, fine) = (local(json!({"disabled": true})), remote(json!({})));
    assert!(!is_fixed(CLAUDE, &config(json!({"s": remote(json!({"disabled": true}))}))));
    assert!(!is_fixed(CLAUDE, &config(json!({"s": remote(json!({"enabled": "false"}))}))));
    for switch in [json!({"disabled": 1}), json!({"isActive": false}), json!({"_disabled": "yes"})] {
        assert!(!is_fixed(CLAUDE, &config(json!({"s": remote(switch)}))));
    }
    assert!(!is_fixed(CLAUDE, &json!({"servers": {"s": off}}).to_string()));
    assert!(!is_fixed(CLAUDE, &config(json!({"a": local(json!({})), "s": off})).replacen("},", ",},", 1)));
    assert!(!is_fixed(ROO, &config(json!({"a": fine, "s": local(json!({"enabled": false}))}))));
    // Another server's fault does not keep it off, and a client that heeds the switch needs no help.
    assert!(is_fixed(CLAUDE, &config(json!({"a": fine, "s": off}))));
    assert!(is_fixed(ROO, &config(json!({"s": remote(json!({"disabled": true}))}))));
}

#[test]
fn a_fix_that_guesses_is_not_safe() {
    let grade = |linted: Linted| linted.findings[0].fixes[0].applicability;
    let vague = json!({"type": "remote", "url": "https://example.org/sse"});
    assert_eq!(mended(CLAUDE, vague.clone(), &["unknown-transport"])["type"], "sse");
    assert_eq!(grade(check(CLAUDE, vague, &["unknown-transport"])), Applicability::Unsafe);
    let password =
        check(CLAUDE, local(json!({"env": {"PASSWORD": "$X7"}})), &["wrong-variable-syntax:warning"]);
    assert_eq!(grade(password), Applicability::Unsafe);
    check(
        CLAUDE,
        json!({"command": "cmd", "args": ["/c", "PowerShell.exe", "-Command", "${env:HOME}/run"]}),
        &[],
    );
}

#[test]
fn one_servers_input_is_not_given_to_another() {
    for (defined, other) in [("token1", "token2"), ("notes", "votes")] {
        let server = |id| local(json!({"env": {"KEY": format!("${{input:{id}}}")}}));
        let config =
            json!({"inputs": [{"id": defined}], "servers": {"a": server(defined), "b": server(other)}});
        let mended = check_as(VSCODE, &config, &["undefined-input:warning"]).mended();
        assert_eq!((&mended["servers"], &mended["inputs"][1]["id"]), (&config["servers"], &json!(other)));
    }
}
