//! Fixes keep every byte that they are not about.

use serde_json::json;
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::harness::{Linted, check, check_text, options};

fn fixed(file: &str, text: &str, code: &str) -> String {
    check_text(file, text, &[code]).fixed(Applicability::Unsafe).text
}

#[test]
fn new_text_follows_the_style_of_the_file() {
    let broken = request([assistant([call("a")]), prompt("Well?")]);
    let mended = check_text("a.json", &pretty(&broken), &["missing-tool-result"]).mended();
    let sorted_lines = |text: &str| {
        let mut lines: Vec<_> = text.lines().map(|line| line.trim_end_matches(',').to_owned()).collect();
        lines.sort();
        lines
    };
    for indent in ["  ", "\t", "    "] {
        let styled = |value| pretty(value).replace("  ", indent);
        assert_eq!(
            sorted_lines(&fixed("a.json", &styled(&broken), "missing-tool-result")),
            sorted_lines(&styled(&mended))
        );
    }
    assert_eq!(fixed("a.json", &broken.to_string(), "missing-tool-result").len(), mended.to_string().len());
}

#[test]
fn jsonl_stays_one_record_a_line() {
    let history =
        [prompt("Hi."), assistant([call("a"), call("b")]), user([result("a")]), user([result("b")])];
    let merged = [prompt("Hi."), assistant([call("a"), call("b")]), user([result("a"), result("b")])];
    assert_eq!(fixed("a.jsonl", &lines(&history), "split-tool-results:warning"), lines(&merged));
}

#[test]
fn comments_survive_even_in_a_message_that_goes() {
    let text = format!(
        "[\n  {},\n  {{\"role\": \"user\", \"content\": [{}]}}, // one\n  /* two */ {{\"role\": \"user\", // three\n   \"content\": [/* four */ {},]}}, // five\n]",
        assistant([call("a"), call("b")]),
        result("a"),
        result("b").to_string().replace('}', "/* six */}"),
    );
    let after = fixed("a.jsonc", &text, "split-tool-results:warning");
    for comment in ["// one", "/* two */", "// three", "/* four */", "// five", "/* six */"] {
        assert_eq!(after.matches(comment).count(), 1, "{comment} in {after}");
    }
}

#[test]
fn removing_the_only_member_leaves_an_empty_object() {
    let config =
        |env| format!(r#"{{"mcpServers": {{"s": {{"command": "a", "env": {{ /* why */ {env}}}}}}}}}"#);
    assert_eq!(
        fixed(".gemini/settings.json", &config("\"A\": null "), "env-value-not-string:warning"),
        config("")
    );
}

#[test]
fn a_last_reply_is_kept() {
    for (last, code) in
        [(reply("At nine."), "prefill-not-supported"), (assistant([thinking()]), "trailing-thinking-block")]
    {
        assert_eq!(check(&request([last.clone()]), &[code]).mended(), request([last, prompt("Continue.")]));
    }
}

#[test]
fn only_strict_json_is_taken_out_of_a_string() {
    for input in ["{\"a\": 1,}", "\u{feff}{\"a\": 1}", "{\"a\": 1, \"a\": 2}"] {
        let body = request([assistant([with(call("a"), json!({"input": input}))]), user([result("a")])]);
        let mended = check(&body, &["tool-input-not-object"]).mended();
        assert_eq!(mended["messages"][1]["content"][0]["input"], json!({"value": input}));
    }
}

#[test]
fn of_two_names_for_one_field_only_equal_ones_are_settled_in_bulk() {
    let body = |other| {
        with(
            without(request([]), "max_tokens"),
            json!({"max_completion_tokens": 64, "max_output_tokens": other}),
        )
    };
    assert_eq!(
        check(&body(64), &["unknown-field"; 2]).mended(),
        with(request([]), json!({"max_tokens": 64}))
    );
    let rivals = check(&body(128), &["unknown-field"; 2]);
    assert_eq!(rivals.fixed(Applicability::Unsafe).text, rivals.text);
}

#[test]
fn a_look_alike_keeps_its_case_in_mind() {
    let search = json!({"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["\u{406}nfo.\u{397}ost.org"]});
    let linted = check(&with(request([]), json!({"tools": [search]})), &["non-ascii-domain:warning"]);
    assert!(linted.findings[0].fixes[0].title.contains("info.host.org"));
}

/// A request whose last user turn is written as given. `A`, `B` and `T` stand for two results and a text.
fn commented(messages: &str) -> String {
    let blocks = [('A', result("a")), ('B', result("b")), ('T', text("Hi."))];
    let messages = blocks.iter().fold(messages.to_owned(), |text, (name, block)| {
        text.replace(&format!("<{name}>"), &block.to_string())
    });
    format!("[\n  {},\n  {messages}\n]\n", assistant([call("a"), call("b")]).to_string().replace(':', ": "))
}

#[test]
fn comments_follow_their_blocks() {
    let message = |content: &str| format!("{{\"role\": \"user\", \"content\": [{content}]}}");
    let lines = |lines: &[&str]| {
        message(&(lines.iter().map(|line| format!("\n    {line}")).collect::<String>() + "\n  "))
    };
    for (before, after) in [
        (
            lines(&["// about t", "<T>, // t", "// about a", "<A>, // a", "/* about b */ <B> // b"]),
            lines(&["// about a", "<A>, // a", "/* about b */ <B>, // b", "// about t", "<T> // t"]),
        ),
        (
            lines(&["<A>, // a", "<T>, // t", "// about b", "<B>, // b", "<T> // last"]),
            lines(&["<A>, // a", "// about b", "<B>, // b", "<T>, // t", "<T> // last"]),
        ),
        (message("/* t */ <T>, /* a */ <A>, /* b */ <B>"), message("/* a */ <A>, /* b */ <B>, /* t */ <T>")),
        (
            format!("{},\n  {}", lines(&["<A> // a"]), lines(&["// about b", "<B> // b"])),
            lines(&["<A>, // a", "// about b", "<B> // b"]),
        ),
    ] {
        for line_end in ["\n", "\r\n"] {
            let [before, after] = [&before, &after].map(|text| commented(text).replace('\n', line_end));
            let linted = Linted::new(&before, options("history.jsonc", "")).prove_fixes();
            assert_eq!(linted.fixed(Applicability::Safe).text, after);
        }
    }
}
