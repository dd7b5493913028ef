//! Every piece of content carries a marker of its own. Whatever the damage, each marker outlives every fix.
//!
//! The markers are sought in the bare text, so these tests do not rely on vetting's own account of content.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};
use turnlint::analysis::{Applicability, apply};

use crate::properties::seeds;
use crate::support::build::*;
use crate::support::harness::{Linted, options};
use crate::support::session::Session;
use crate::transcripts::resumed;

const MARKER: &str = "Kept";

/// As long as a whole group of base64, so that it can stand in media too.
fn marker(rng: &mut Rng) -> String {
    MARKER.chars().chain((0..8).map(|_| rng.alphanumeric())).collect()
}

fn markers(text: &str) -> BTreeSet<&str> {
    text.match_indices(MARKER).filter_map(|(at, _)| text.get(at..at + MARKER.len() + 8)).collect()
}

#[track_caller]
fn assert_keeps(before: &str, after: &str, seed: u64) {
    let lost = &markers(before) - &markers(after);
    assert!(lost.is_empty(), "seed {seed} loses {lost:?}:\n{before}\n{after}");
}

fn attachment(rng: &mut Rng) -> Value {
    let source = |kind: &str, media_type: &str, data: String| json!({"type": kind, "media_type": media_type, "data": data});
    match rng.u8(..3) {
        0 => {
            json!({"type": "image", "source": source("base64", "image/png", format!("iVBORw0KGgoA{}", marker(rng)))})
        }
        1 => json!({"type": "document", "source": source("text", "text/plain", marker(rng))}),
        _ => text(&marker(rng)),
    }
}

fn output(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => json!({"rows": [marker(rng)]}),
        1 => json!([marker(rng), attachment(rng)]),
        2 => attachment(rng),
        3 | 4 => json!([attachment(rng), text(&marker(rng))]),
        _ => json!(marker(rng)),
    }
}

fn conversation(rng: &mut Rng) -> Vec<Value> {
    let mut messages = vec![user([attachment(rng), text(&marker(rng))])];
    for turn in 0..rng.usize(2..5) {
        let ids: Vec<_> =
            (0..rng.usize(1..4)).map(|number| format!("toolu_{turn}{number}{}", rng.u32(..))).collect();
        let mut said = vec![with(thinking(), json!({"thinking": marker(rng)})), text(&marker(rng))];
        if rng.u8(..4) == 0 {
            let id = format!("srvtoolu_{turn}");
            let page = json!({"type": "web_search_result", "url": "https://example.org", "title": marker(rng), "encrypted_content": "eA=="});
            // It has no marker: once its result is lost, the API takes it in no form.
            said.push(server_call(&id, "web_search"));
            said.push(with(search_result(&id), json!({"content": [page]})));
        }
        said.extend(ids.iter().map(|id| with(call(id), json!({"input": {"for": marker(rng)}}))));
        messages.push(assistant(said));
        messages.push(user(ids.iter().map(|id| with(result(id), json!({"content": output(rng)})))));
        if rng.bool() {
            messages.extend([reply(&marker(rng)), prompt(&marker(rng))]);
        }
    }
    messages
}

fn damage(rng: &mut Rng, messages: &mut Vec<Value>) {
    let (at, other) = (rng.usize(..messages.len()), rng.usize(..messages.len()));
    let take_block = |rng: &mut Rng, message: &mut Value| {
        let blocks = message["content"].as_array_mut().filter(|blocks| !blocks.is_empty())?;
        Some(blocks.remove(rng.usize(..blocks.len())))
    };
    match rng.u8(..8) {
        0 if messages.len() > 2 => drop(messages.remove(at)),
        1 => messages.truncate(at.max(2)),
        2 => messages.swap(at, other),
        3 => messages[at]["role"] = json!(if messages[at]["role"] == "user" { "assistant" } else { "user" }),
        4 => drop(take_block(rng, &mut messages[at])),
        change => {
            let Some(mut block) = take_block(rng, &mut messages[at]) else { return };
            let mut blocks = Vec::new();
            if block.get("tool_use_id").is_some() && change == 5 {
                blocks.push(with(block.clone(), json!({"content": marker(rng)})));
            } else if block.get("tool_use_id").is_some() && change == 6 {
                block["tool_use_id"] = json!("toolu_elsewhere");
            }
            blocks.push(block);
            if let Some(content) = messages[if rng.bool() { at } else { other }]["content"].as_array_mut() {
                let place = rng.usize(..=content.len());
                content.splice(place..place, blocks);
            }
        }
    }
}

fn damaged(rng: &mut Rng) -> Vec<Value> {
    let mut messages = conversation(rng);
    (0..rng.usize(1..4)).for_each(|_| damage(rng, &mut messages));
    messages
}

/// The text after each bulk fix, and after each single fix that a bulk fix may apply.
fn outcomes(linted: &Linted) -> Vec<Linted> {
    let fixer = linted.analysis.fixer().unwrap();
    let fixes = linted.findings.iter().flat_map(|finding| fixer.fixes_of(finding));
    let offers = fixes
        .filter(|fix| fix.applicability != Applicability::Choice)
        .filter_map(|fix| fixer.offer(fix).ok());
    let single = offers.map(|offer| apply(&linted.text, &offer.splices));
    let single = single.filter_map(|text| Linted::if_ours(&text, linted.analysis.options().clone()));
    single
        .chain(
            [Applicability::Safe, Applicability::Unsafe].map(|grade| linted.fixed_despite_refusals(grade).0),
        )
        .collect()
}

#[test]
fn no_fix_loses_any_content_of_a_request() {
    let mut changed = 0;
    for seed in seeds(250) {
        let body = request(damaged(&mut Rng::with_seed(seed)));
        let linted =
            Linted::new(&if seed % 2 == 0 { pretty(&body) } else { body.to_string() }, options("a.json", ""));
        for fixed in outcomes(&linted) {
            assert_keeps(&linted.text, &fixed.text, seed);
            changed += usize::from(fixed.text != linted.text);
        }
    }
    assert!(changed > 250, "only {changed} fixes were tried");
}

#[test]
fn no_repair_loses_or_unloads_any_content_of_a_transcript() {
    let mut changed = 0;
    for seed in seeds(150) {
        let rng = &mut Rng::with_seed(seed);
        let mut session = Session::default();
        for (number, message) in damaged(rng).into_iter().enumerate() {
            let message = with(message, json!({"id": format!("msg_{number}")}));
            session.add(&format!("u{number}"), json!({"type": message["role"], "message": message}));
        }
        session.say("last").point_to("last");
        let mut lines: Vec<_> = session.text().lines().map(str::to_owned).collect();
        let at = rng.usize(..lines.len() - 1);
        match rng.u8(..4) {
            0 => drop(lines.remove(at)),
            1 => lines[at] = lines[at][..lines[at].rfind("\"sessionId\"").unwrap()].to_owned(),
            _ => {}
        }
        let linted = Linted::new(&(lines.join("\n") + "\n"), options("s.jsonl", ""));
        let loaded = resumed(&linted);
        for fixed in outcomes(&linted) {
            assert_keeps(&linted.text, &fixed.text, seed);
            assert_keeps(&loaded, &resumed(&fixed), seed);
            changed += usize::from(fixed.text != linted.text);
        }
    }
    assert!(changed > 150, "only {changed} repairs were tried");
}
