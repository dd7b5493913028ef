//! Seeded property tests. `PROPERTY_ROUNDS=100` runs a hundred times as many cases.

use std::ops::Range;

use fastrand::Rng;
use serde_json::{Value, json};
use turnlint::analysis::{Analysis, Applicability, Finding, Span};

use crate::support::build::*;
use crate::support::editor::Editor;
use crate::support::harness::{Linted, check, options};

pub fn seeds(count: u64) -> Range<u64> {
    0..count * std::env::var("PROPERTY_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

/// Valid messages: a call at each even index, and its results after it.
fn exchanges(rng: &mut Rng) -> Vec<Value> {
    let mut messages = Vec::new();
    for turn in 0..rng.usize(3..6) {
        let mut ids: Vec<_> = (0..rng.usize(2..4)).map(|number| format!("t{turn}_{number}")).collect();
        messages.push(assistant(
            rng.bool().then(|| text("확인 🙂")).into_iter().chain(ids.iter().map(|id| call(id))),
        ));
        rng.shuffle(&mut ids);
        messages.push(user(ids.iter().map(|id| result(id)).chain(rng.bool().then(|| text("Go on.")))));
    }
    messages
}

/// Damages the messages in one way, and returns the finding that it should draw.
fn damage(rng: &mut Rng, messages: &mut Vec<Value>) -> &'static [&'static str] {
    let at = rng.usize(..messages.len() / 2 - 1) * 2 + 1;
    let first = messages[at]["content"][0].clone();
    let blocks = |messages: &'_ mut Vec<Value>, index: usize, change: &dyn Fn(&mut Vec<Value>)| {
        change(messages[index]["content"].as_array_mut().unwrap());
    };
    let take_first = |messages: &mut Vec<Value>| blocks(messages, at, &|content| drop(content.remove(0)));
    match rng.u8(..8) {
        0 => {
            take_first(messages);
            &["missing-tool-result"]
        }
        1 => {
            blocks(messages, at, &|content| content.insert(1, text("Wait.")));
            &["text-before-result"]
        }
        2 => {
            blocks(messages, at, &|content| content.insert(0, first.clone()));
            &["duplicate-tool-result"]
        }
        3 => {
            blocks(messages, at - 1, &|content| content.retain(|block| block["id"] != first["tool_use_id"]));
            &["unexpected-tool-result"]
        }
        4 => {
            take_first(messages);
            blocks(messages, at + 2, &|content| content.insert(0, first.clone()));
            &["missing-tool-result"]
        }
        5 => {
            take_first(messages);
            messages.insert(at, user([first]));
            &["split-tool-results:warning"]
        }
        6 => {
            take_first(messages);
            blocks(messages, at - 1, &|content| content.push(first.clone()));
            &["block-in-wrong-role"]
        }
        _ => {
            messages[at]["content"][0]["tool_use_id"] = json!("typo");
            &["missing-tool-result:hint", "unexpected-tool-result"]
        }
    }
}

fn outputs(text: &str) -> Vec<&str> {
    let mut outputs: Vec<_> = text.split('"').filter(|part| part.starts_with("output of")).collect();
    outputs.sort_unstable();
    outputs.dedup();
    outputs
}

#[test]
fn known_damage_is_found_and_its_fix_keeps_all_output() {
    for seed in seeds(80) {
        let mut rng = Rng::with_seed(seed);
        let mut messages = exchanges(&mut rng);
        check(&request(messages.clone()), &[]);
        let expected = damage(&mut rng, &mut messages);
        let linted = check(&request(messages), expected);
        assert_eq!(outputs(&linted.mended_text()), outputs(&linted.text), "seed {seed}");
    }
}

#[test]
fn any_jumble_of_blocks_is_mended_without_losing_output() {
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        let mut serial = 0;
        let mut block = |rng: &mut Rng| {
            let id = format!("t{}", rng.u8(..4));
            serial += 1;
            match rng.u8(..5) {
                0 => text("Words."),
                1 | 2 => call(&id),
                _ => with(result(&id), json!({"content": format!("output of {serial}")})),
            }
        };
        let mut messages = Vec::new();
        for _ in 0..rng.usize(1..7) {
            let blocks: Vec<_> = (0..rng.usize(1..4)).map(|_| block(&mut rng)).collect();
            messages.push(if rng.bool() { user(blocks) } else { assistant(blocks) });
        }
        messages.push(prompt("Well?"));
        let linted = Linted::new(&pretty(&request(messages)), options("a.json", ""));
        assert_eq!(outputs(&linted.mended_text()), outputs(&linted.text), "seed {seed}");
        // A safe fix is held back if it would lay bare an error that only an unsafe one can mend.
        let (safe, refusals) = linted.fixed_despite_refusals(Applicability::Safe);
        assert!(
            refusals.iter().all(|refusal| refusal.contains("would lead to")),
            "seed {seed}: {refusals:?}"
        );
        assert_eq!(outputs(&safe.text), outputs(&linted.text), "seed {seed}");
    }
}

fn document(rng: &mut Rng) -> (&'static str, String) {
    let mut messages = exchanges(rng);
    damage(rng, &mut messages);
    let body = request(messages);
    match rng.u8(..6) {
        0 => ("a.json", body.to_string()),
        1 => ("a.json", pretty(&body["messages"])),
        2 => ("a.jsonl", lines(body["messages"].as_array().unwrap())),
        3 => ("a.txt", lines([&body, &text_first()])),
        4 => ("a.json", json!({"requests": [{"custom_id": "a", "params": body}, {"custom_id": "b", "params": text_first()}]}).to_string()),
        _ => ("a.json", pretty(&body)),
    }
}

/// Edits that favour the places where structure changes. Most are undone later, in reverse.
pub fn edits(rng: &mut Rng, original: &str) -> Vec<(Range<usize>, String)> {
    const SNIPPETS: &[&str] = &[
        "",
        "",
        "x",
        "\"",
        ",",
        "[",
        "]",
        "{",
        "}",
        "/*",
        "*/",
        "//",
        "\n",
        " ",
        "🙂",
        "'",
        "\n    ",
        ": ",
        "\\",
        "{},",
        "], \"messages\": [",
        "], \"more\": [",
        "{\"role\": \"user\", \"content\": \"New.\"},",
        "\"model\": 1,",
    ];
    let mut text = original.to_owned();
    let (mut script, mut undo) = (Vec::new(), Vec::new());
    for _ in 0..rng.usize(1..5) {
        let landmarks: Vec<_> =
            text.match_indices(["},{", "},\n", "}\n", "[", "]", "\""][rng.usize(..6)]).collect();
        let mut spot =
            || rng.choice(&landmarks).map_or(0, |(at, _)| text.floor_char_boundary(at + rng.usize(..3)));
        let (one, another) = (spot(), spot());
        let range = match rng.u8(..4) {
            0 => one.min(another)..one.max(another),
            1 => one..text.ceil_char_boundary(one + 1),
            _ => one..one,
        };
        let new = if rng.u8(..8) == 0 {
            text[one.min(another)..one.max(another)].to_owned()
        } else {
            SNIPPETS[rng.usize(..SNIPPETS.len())].to_owned()
        };
        undo.push((range.start..range.start + new.len(), text[range.clone()].to_owned()));
        text.replace_range(range.clone(), &new);
        script.push((range, new));
    }
    script.into_iter().chain(undo.into_iter().rev()).collect()
}

/// Edits a document step by step, and compares it with a fresh read wherever the two must agree.
pub fn check_edits(rng: &mut Rng, file: &str, original: &str) {
    let options = options(file, "");
    let Linted { mut text, mut analysis, .. } = Linted::new(original, options.clone());
    for (range, new) in (0..8).flat_map(|_| edits(rng, original)).collect::<Vec<_>>() {
        text.replace_range(range.clone(), &new);
        analysis.edit(Span::from(range), &new);
        if rng.u8(..4) == 0 {
            continue;
        }
        let found = analysis.lint().into_findings();
        let mut fresh = Analysis::new(&text, options.clone());
        if !fresh.is_broken() && !fresh.is_lines() || text == original {
            let brief = |findings: &[Finding]| {
                findings.iter().map(|finding| (finding.span, finding.message())).collect::<Vec<_>>()
            };
            assert_eq!(
                found.as_deref().map(brief),
                fresh.lint().into_findings().as_deref().map(brief),
                "{text}"
            );
        } else if fresh.is_broken() && !analysis.is_lines() {
            assert!(analysis.is_broken(), "{text}");
        }
    }
}

#[test]
fn findings_never_depend_on_the_edits_that_led_there() {
    for seed in seeds(150) {
        let mut rng = Rng::with_seed(seed);
        let (file, text) = document(&mut rng);
        check_edits(&mut rng, file, &text);
    }
}

#[test]
fn the_server_agrees_with_a_fresh_open_after_any_edits() {
    let mut editor = Editor::start();
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let (file, text) = document(&mut rng);
        let mut buffer = editor.open(file, &text);
        let fresh = editor.diagnostics(&buffer);
        for (range, new) in edits(&mut rng, &text) {
            editor.edit(&mut buffer, range.clone(), &new);
            if rng.bool() {
                editor.actions(&buffer, range.start, "quickfix");
            }
        }
        assert!(!fresh.is_empty());
        assert_eq!(editor.diagnostics(&buffer), fresh, "seed {seed}");
    }
    assert_eq!(editor.other, [Value::Null; 0]);
}
