//! Requests held to the API's types.

use serde_json::{Value, json};
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::harness::{Linted, check, check_as, check_text, options};

const TYPE: &str = "invalid-field-type";
const MISSING: &str = "missing-field";
const UNKNOWN: &str = "unknown-field";
const DOUBTFUL: &str = "unknown-field:warning";

fn head(fields: Value) -> Value {
    with(request([]), fields)
}

fn saying(block: Value) -> Value {
    request([user([block])])
}

fn linked(source: Value) -> Value {
    json!({"type": "image", "source": with(json!({"type": "url", "url": "https://example.org/a.png"}), source)})
}

#[test]
fn a_fault_in_the_head_has_one_finding_and_is_mended_as_it_was_meant() {
    let marker = json!({"type": "ephemeral"});
    let format = json!({"type": "json_schema", "schema": {"type": "string"}});
    let search = |fields| json!({"tools": [with(json!({"type": "web_search_20250305", "name": "web_search"}), fields)]});
    for (bad, code, good) in [
        (json!({"stream": "yes"}), TYPE, json!({"stream": true})),
        (json!({"stream": null}), "invalid-field-type:warning", json!({})),
        (json!({"system": null}), TYPE, json!({})),
        (json!({"system": false}), TYPE, json!({})),
        (json!({"thinking": []}), TYPE, json!({})),
        (json!({"system": ["Hi."]}), TYPE, json!({"system": [text("Hi.")]})),
        (json!({"system": text("Hi.")}), TYPE, json!({"system": [text("Hi.")]})),
        (json!({"system": [{"text": "Hi."}]}), MISSING, json!({"system": [text("Hi.")]})),
        (json!({"max_tokens": "64"}), "invalid-max-tokens", json!({"max_tokens": 64})),
        (json!({"stop_sequences": "END"}), TYPE, json!({"stop_sequences": ["END"]})),
        (json!({"metadata": {"user_id": 7}}), TYPE, json!({"metadata": {"user_id": "7"}})),
        (json!({"metadata": []}), TYPE, json!({"metadata": {}})),
        (json!({"thinking": "adaptive"}), TYPE, json!({"thinking": {"type": "adaptive"}})),
        (
            json!({"thinking": {"type": "adaptve"}}),
            "invalid-thinking-config",
            json!({"thinking": {"type": "adaptive"}}),
        ),
        (
            json!({"tool_choice": {"name": "lookup"}}),
            "invalid-tool-choice",
            json!({"tool_choice": {"type": "tool", "name": "lookup"}}),
        ),
        (json!({"cache_control": true}), "invalid-cache-control", json!({"cache_control": marker})),
        (json!({"service_tier": "default"}), "unknown-value:warning", json!({"service_tier": "auto"})),
        (json!({"effort": "low"}), DOUBTFUL, json!({"output_config": {"effort": "low"}})),
        (json!({"extra_body": {"stream": true}}), DOUBTFUL, json!({"stream": true})),
        (
            json!({"tools": [with(tool("a"), json!({"description": null}))]}),
            TYPE,
            json!({"tools": [tool("a")]}),
        ),
        (
            json!({"tools": [{"name": "a", "schema": {"type": "object"}}]}),
            UNKNOWN,
            json!({"tools": [tool("a")]}),
        ),
        (search(json!({"max_uses": "3"})), TYPE, search(json!({"max_uses": 3}))),
        (search(json!({"description": "Looks."})), DOUBTFUL, search(json!({}))),
        (search(json!({"type": "web-search-20250305"})), "unknown-tool-type:warning", search(json!({}))),
        (search(json!({"name": "search"})), "wrong-builtin-tool-name", search(json!({}))),
        (
            json!({"output_config": {"format": {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "string"}}}}}),
            MISSING,
            json!({"output_config": {"format": format}}),
        ),
    ] {
        assert_eq!(check(&head(bad), &[code]).mended(), head(good));
    }
}

#[test]
fn a_fault_in_a_block_is_found_in_a_request_a_batch_and_a_saved_history() {
    let scaled = |how| with(linked(json!({})), json!({"transformations": {"oversized_image": how}}));
    let marker = json!({"cache_control": {"type": "ephemeral"}});
    for (bad, code, good) in [
        (json!({"type": "text", "text": 7}), TYPE, text("7")),
        (json!({"type": "text", "txet": "Hi."}), UNKNOWN, text("Hi.")),
        (json!({"Type": "text", "text": "Hi."}), UNKNOWN, text("Hi.")),
        (json!({"text": "Hi."}), MISSING, text("Hi.")),
        (with(text("Hi."), json!({"is_error": true})), DOUBTFUL, text("Hi.")),
        (without(linked(json!({})), "type"), MISSING, linked(json!({}))),
        (json!({"type": "image", "suorce": linked(json!({}))["source"]}), UNKNOWN, linked(json!({}))),
        (scaled("eror"), "unknown-value:warning", scaled("error")),
        (linked(marker.clone()), DOUBTFUL, with(linked(json!({})), marker)),
        (linked(json!({"type": "image_url"})), "unknown-value:warning", linked(json!({}))),
    ] {
        let messages = |block: &Value| [assistant([call("a")]), user([result("a"), block.clone()])];
        let batch = |block| json!({"requests": [{"custom_id": "a", "params": request(messages(block))}]});
        assert_eq!(check(&request(messages(&bad)), &[code]).mended(), request(messages(&good)));
        assert_eq!(check(&batch(&bad), &[code]).mended(), batch(&good));
        assert_eq!(
            check_as("history.json", &json!(messages(&bad)), &[code]).mended(),
            json!(messages(&good))
        );
    }
}

#[test]
fn what_is_merely_new_or_a_template_passes() {
    for fields in [
        json!({"quorum": 1, "service_tier": "quorum", "thinking": {"type": "quorum", "budget_tokens": "many"}}),
        json!({"thinking": {"type": "adaptive", "display": "outline", "quorum": {}}}),
        json!({"context_management": {"edits": [{"type": "clear_tool_uses_20270919", "keep": 1}]}}),
        json!({"stream": "{{stream}}", "stop_sequences": "${STOPS}"}),
        json!({"fallbacks": [{"model": "claude-opus-5", "stream": true}]}),
    ] {
        check(&head(fields), &[]);
    }
    check(&saying(linked(json!({"type": "quorum", "url": 1}))), &[]);
}

#[test]
fn the_system_prompt_takes_only_text() {
    check(&head(json!({"system": [linked(json!({}))]})), &["unknown-block-type"]);
}

#[test]
fn no_bulk_fix_deletes_words_that_stand_in_the_wrong_field() {
    let captioned = check(&saying(with(linked(json!({})), json!({"text": "A map."}))), &[DOUBTFUL]);
    assert_eq!(captioned.fixed(Applicability::Unsafe).text, captioned.text);
    let answered = |blocks: Vec<Value>| request([assistant(blocks), user([result("a")])]);
    let talking = answered(vec![with(call("a"), json!({"text": "Looking."}))]);
    assert_eq!(check(&talking, &[UNKNOWN]).mended(), answered(vec![text("Looking."), call("a")]));
    let misspelled = with(without(thinking(), "signature"), json!({"signture": "c2ln"}));
    assert_eq!(
        check(&answered(vec![misspelled, call("a")]), &[UNKNOWN]).mended(),
        answered(vec![thinking(), call("a")])
    );
}

#[test]
fn a_saved_history_may_keep_its_own_keys_but_a_request_may_not() {
    let messages = [
        with(assistant([with(call("a"), json!({"index": 0}))]), json!({"status": "sent"})),
        user([result("a")]),
    ];
    check_as("history.json", &json!(messages), &[]);
    check(&request(messages), &[UNKNOWN, DOUBTFUL]);
}

#[test]
fn an_item_of_a_batch_that_is_no_request_does_not_pass_unseen() {
    let good = json!({"custom_id": "a", "params": request([])});
    let bad = json!({"custom_id": "b", "param": request([])});
    check(&json!({"requests": [good, bad]}), &[UNKNOWN]).mended();
    check_text("batch.jsonl", &lines([&json!({"version": 1}), &good, &bad]), &[UNKNOWN]);
    check(&json!({"requests": [good, {"params": request([])}]}), &[MISSING]);
    check(&json!({"requests": [with(good, json!({"custom_id": 1}))]}), &[TYPE]).mended();
}

#[test]
fn a_server_block_that_has_lost_its_id_is_the_only_finding() {
    let (call, result) = (server_call("srvtoolu_a", "web_search"), search_result("srvtoolu_a"));
    for blocks in [[without(call.clone(), "id"), result.clone()], [call, without(result, "tool_use_id")]] {
        check(&request([assistant(blocks), prompt("Thanks.")]), &[MISSING]);
    }
}

#[test]
fn a_built_in_tool_without_its_type_is_not_taken_for_a_custom_one() {
    let linted = check(
        &head(json!({"tools": [{"name": "web_fetch", "max_uses": 3, "blocked_domains": ["example.org"]}]})),
        &[MISSING],
    );
    assert!(linted.offers(&linted.findings[0])[0].1.contains("web_fetch_2"));
}

#[test]
fn a_value_with_two_readings_has_no_safe_fix() {
    let search =
        json!({"type": "web_search_20250305", "name": "web_search", "blocked_domains": "a.org b.org"});
    for fields in [json!({"system": false}), json!({"system": true}), json!({"tools": [search]})] {
        let body = pretty(&head(fields));
        let linted = Linted::new(&body, options("a.json", ""));
        assert_eq!(linted.fixed(Applicability::Safe).codes(), [TYPE]);
    }
}

#[test]
fn a_field_of_the_request_on_a_message_is_not_deleted_in_bulk() {
    for fields in
        [json!({"tools": [tool("a")]}), json!({"temperature": 1}), json!({"thinking": {"type": "adaptive"}})]
    {
        let body =
            json!({"model": "claude-opus-4-8", "max_tokens": 9, "messages": [with(prompt("Hi."), fields)]});
        let linted = check(&body, &[DOUBTFUL]);
        assert!(linted.messages().contains("belongs on the request"), "{}", linted.messages());
        assert_eq!(linted.fixed(Applicability::Unsafe).codes(), [DOUBTFUL]);
    }
}
