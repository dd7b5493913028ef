//! Every suggestion, at every position of several files, leaves JSON with no new error but on what is still to be filled.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::json;
use turnlint::analysis::{Analysis, Finding, Severity};

use crate::support::build::*;
use crate::support::harness::options;

/// A snippet as someone would fill it in, and the strings that they wrote or left for later.
fn filled(snippet: &str) -> (String, Vec<Range<usize>>) {
    let mut parts = snippet.split("${");
    let (mut text, mut blanks) = (parts.next().unwrap().to_owned(), Vec::new());
    for part in parts {
        let (proposal, rest) = part.split_once(':').unwrap().1.split_once('}').unwrap();
        let start = text.len();
        match proposal {
            "" if text.ends_with('"') => text += "x",
            "https://" => text += "https://example.org",
            _ => text += proposal,
        }
        // A new call has no result yet.
        if proposal.is_empty() && start < text.len() || proposal.starts_with("toolu_") {
            blanks.push(start - 1..text.len() + 1);
        }
        text += rest;
    }
    (text, blanks)
}

fn errors(file: &str, text: &str) -> Vec<Finding> {
    let found = Analysis::new(text, options(file, "")).lint().into_findings().unwrap_or_default();
    found.into_iter().filter(|finding| finding.severity == Severity::Error).collect()
}

/// A request is written in order, so for a moment it ends on the assistant's message.
fn is_unfinished(finding: &Finding) -> bool {
    finding.rule.code == "prefill-not-supported"
}

#[track_caller]
fn sweep(file: &str, text: &str, least: usize) {
    assert!(errors(file, text).is_empty(), "{}", errors(file, text)[0].message());
    let (analysis, mut tried, mut wrong) = (Analysis::new(text, options(file, "")), 0, Vec::new());
    let mut last_span = None;
    for at in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
        // Within one token, the suggestions are the same.
        let Some(found) =
            analysis.complete(at as u32).filter(|found| last_span.replace(found.span) != Some(found.span))
        else {
            continue;
        };
        for item in &found.items {
            let (new, blanks) = item.snippet.as_deref().map_or((item.text.clone(), Vec::new()), filled);
            let accept = |new: &str| {
                let mut text = text.to_owned();
                text.replace_range(found.span.range(), new);
                found.comma.inspect(|&at| text.insert(at as usize, ','));
                text
            };
            let base = found.span.start as usize + usize::from(found.comma.is_some());
            let is_on_blank = |finding: &Finding| {
                blanks.iter().any(|blank| blank.contains(&(finding.span.start as usize).wrapping_sub(base)))
            };
            let fault = match serde_json::from_str::<IgnoredAny>(&accept(&item.text)) {
                Err(error) => Some(error.to_string()),
                Ok(_) => errors(file, &accept(&new))
                    .iter()
                    .find(|error| !is_on_blank(error) && !is_unfinished(error))
                    .map(Finding::message),
            };
            let context = &text[text.floor_char_boundary(at.saturating_sub(25))..at];
            wrong.extend(fault.map(|fault| format!("{context:?} + {}: {fault}", item.text)));
            tried += 1;
        }
    }
    assert!(wrong.is_empty(), "{} of {tried}:\n{}", wrong.len(), wrong.join("\n"));
    assert!(tried >= least, "only {tried} suggestions");
}

#[test]
fn a_request_with_calls() {
    let body = request([
        assistant([thinking(), text("Hm."), call("a"), call("b")]),
        user([result("a"), result("b")]),
    ]);
    sweep("a.json", &with(body, json!({"model": "claude-opus-5-6"})).to_string(), 500);
}

#[test]
fn an_indented_request_with_settings() {
    let search =
        json!({"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["example.org"]});
    let settings = json!({
        "model": "claude-haiku-4-5", "temperature": 0.5, "tools": [tool("lookup"), search],
        "tool_choice": {"type": "tool", "name": "lookup"}, "system": [with(text("Hi."), json!({"cache_control": {"type": "ephemeral"}}))],
    });
    sweep("a.json", &pretty(&with(request([]), settings)).replace("  ", "").replace('\n', "\r\n"), 500);
}

#[test]
fn a_request_with_media_and_a_server_call() {
    let reply =
        assistant([server_call("srvtoolu_a", "web_search"), search_result("srvtoolu_a"), text("See.")]);
    let body = with(
        request([reply, user([png(1, 0)])]),
        json!({"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}}),
    );
    sweep("a.json", &without(body, "tools").to_string(), 400);
}

#[test]
fn a_batch_a_bedrock_body_and_a_history() {
    let plain = without(request([]), "tools");
    sweep("a.json", &json!({"requests": [{"custom_id": "a", "params": plain}]}).to_string(), 50);
    sweep(
        "a.json",
        &with(without(plain, "model"), json!({"anthropic_version": "bedrock-2023-05-31"})).to_string(),
        50,
    );
    sweep("a.json", &json!([prompt("Hi."), assistant([call("a")]), user([result("a")])]).to_string(), 50);
}

#[test]
fn configs() {
    let local = json!({"command": "notes", "args": ["-y"], "env": {"MODE": "a"}});
    let remote = |kind| json!({"type": kind, "url": "https://example.org/mcp"});
    for (file, config) in [
        (".mcp.json", json!({"mcpServers": {"a": local, "b": remote("http")}})),
        (".vscode/mcp.json", json!({"servers": {"a": local, "b": remote("http")}})),
        (
            ".roo/mcp.json",
            json!({"mcpServers": {"a": with(local.clone(), json!({"disabled": false})), "b": remote("sse")}}),
        ),
        (
            "opencode.json",
            json!({"mcp": {"a": {"type": "local", "command": ["notes"]}, "b": remote("remote")}}),
        ),
    ] {
        sweep(file, &pretty(&config), 50);
    }
}
