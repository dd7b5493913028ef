use serde_json::{Value, json};
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::harness::{check, check_with};

fn web(name: &str, fields: Value) -> Value {
    let date = if name == "web_search" { "20250305" } else { "20250910" };
    with(
        request([]),
        json!({"tools": [with(json!({"type": format!("{name}_{date}"), "name": name}), fields)]}),
    )
}

fn agent(config: Value) -> Value {
    json!({"name": "helper", "model": {"id": "claude-opus-4-8"}, "tools": [{"type": "agent_toolset_20260401", "configs": [config]}]})
}

#[test]
fn legal_filters_are_silent() {
    check(
        &web(
            "web_search",
            json!({"allowed_domains": ["example.org/*/news", "xn--3e0b707e.kr"], "blocked_domains": null}),
        ),
        &[],
    );
    check(&agent(json!({"name": "web_fetch", "allowed_domains": ["example.org/"]})), &[]);
}

#[test]
fn faults_in_one_entry_are_mended_in_turn() {
    let body = web("web_fetch", json!({"blocked_domains": ["https://*.example.org/ads"]}));
    let linted = check(&body, &["domain-with-scheme", "fetch-domain-with-path:warning", "wildcard-domain"]);
    assert_eq!(linted.mended()["tools"][0]["blocked_domains"], json!(["example.org"]));
}

#[test]
fn managed_agents_are_stricter() {
    let config =
        json!({"name": "web_fetch", "blocked_domains": ["münchen.de", "example.org/ads"], "max_uses": 2});
    check(&agent(config), &["non-ascii-domain", "fetch-domain-with-path", "field-not-in-managed-agents"]);
}

#[test]
fn a_look_alike_is_named_and_left_to_a_person() {
    let linted =
        check(&web("web_search", json!({"allowed_domains": ["аpple.com"]})), &["non-ascii-domain:warning"]);
    assert!(linted.messages().contains("U+0430 CYRILLIC SMALL LETTER A), which looks like `a`"));
    assert_eq!(linted.findings[0].fixes.len(), 2);
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
}

#[test]
fn an_organisation_domain_covers_its_subdomains_only() {
    let body = pretty(&web("web_search", json!({"allowed_domains": ["Docs.Example.org", "badexample.org"]})));
    let outside = |settings| {
        check_with("a.json", settings, &body, &["domain-outside-organization"]).marked()[0].to_owned()
    };
    assert_eq!(outside("organization.allowed-domains = ['example.org']"), "\"badexample.org\"");
    assert_eq!(outside("organization.blocked-domains = ['example.org']"), "\"Docs.Example.org\"");
}

#[test]
fn dynamic_tools_depend_on_model_and_retention() {
    let dynamic = |callers| {
        with(
            request([]),
            json!({"tools": [{"type": "web_search_20260318", "name": "web_search", "allowed_callers": callers}]}),
        )
    };
    let retention = "organization.zero-data-retention = true";
    let from_code = dynamic(json!(["code_execution_20260120"]));
    check(&from_code, &[]);
    check_with("a.json", retention, &pretty(&from_code), &["direct-caller-required:warning"]).mended();
    check_with("a.json", retention, &pretty(&dynamic(json!(["direct"]))), &[]);
}

#[test]
fn the_parallel_flag_moves_into_the_choice() {
    let flagged = with(request([]), json!({"disable_parallel_tool_use": true}));
    for (choice, kind) in [(json!({}), "auto"), (json!({"tool_choice": {"type": "any"}}), "any")] {
        let mended = check(&with(flagged.clone(), choice), &["misplaced-disable-parallel-tool-use"]).mended();
        assert_eq!(mended["tool_choice"], json!({"type": kind, "disable_parallel_tool_use": true}));
    }
}

#[test]
fn an_agent_may_not_filter_by_a_bare_public_suffix() {
    let agent = |domain: &str| {
        let configs = json!([{"name": "web_fetch", "allowed_domains": [domain]}]);
        json!({"name": "a", "model": "claude-opus-4-8", "tools": [{"type": "agent_toolset_20260401", "configs": configs}]})
    };
    for suffix in ["co.uk", "gov.uk", "GOV.UK", "ne.jp."] {
        check(&agent(suffix), &["invalid-domain"]);
    }
    for site in ["service.gov.uk", "github.io", "co.com"] {
        check(&agent(site), &[]);
    }
}

#[test]
fn the_newest_models_refuse_old_computer_tools() {
    let body = |model: &str, version: &str| {
        let computer =
            json!({"type": version, "name": "computer", "display_width_px": 800, "display_height_px": 600});
        with(request([]), json!({"model": model, "tools": [computer]}))
    };
    let refused = check(&body("claude-opus-5-5", "computer_20251124"), &["tool-unsupported-on-model"]);
    assert_eq!(refused.mended()["tools"], json!([{"type": "computer_toolset_20260801"}]));
    check(&body("anthropic.claude-opus-5-5", "computer_20250124"), &["tool-unsupported-on-model"]);
    check(&body("anthropic.claude-opus-5-5", "computer_20251124"), &[]);
    check(&body("claude-opus-4-8", "computer_20251124"), &[]);
}
