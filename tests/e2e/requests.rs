//! The rules beyond pairing: where they apply, and that one mistake draws one finding.

use serde_json::{Value, json};

use crate::support::build::*;
use crate::support::harness::{Linted, check, check_with};

#[track_caller]
fn set(fields: Value, expected: &[&str]) -> Linted {
    check(&with(request([]), fields), expected)
}

fn cached(block: Value, ttl: &str) -> Value {
    with(block, json!({"cache_control": {"type": "ephemeral", "ttl": ttl}}))
}

fn strict(schema: Value) -> Value {
    json!({"tools": [{"name": "t", "strict": true, "input_schema": with(json!({"type": "object", "additionalProperties": false}), schema)}]})
}

#[test]
fn what_is_merely_new_passes() {
    set(json!({"safeguards": {}, "thinking": {"type": "dreaming"}, "tool_choice": {"type": "several"}}), &[]);
    set(
        json!({"tools": [{"type": "web_search_20280101", "name": "web_search", "depth": 2}, {"type": "sonar_20280101"}]}),
        &[],
    );
    let newer = json!({"model": "claude-opus-5-99", "max_tokens": 900_000, "top_k": 3, "tool_choice": {"type": "any"}});
    check(&with(request([user([with(text("Hi."), json!({"language": "ko"}))]), reply("It")]), newer), &[]);
}

#[test]
fn rules_about_a_whole_request_stay_off_for_a_history() {
    let response = with(reply("Yes. "), json!({"id": "msg_1", "usage": {}}));
    let messages = json!([{"role": "system", "content": "Be brief."}, assistant([call("a")]), user([result("a")]), response]);
    check(&messages, &[]);
    check(
        &json!({"title": "Chat", "model": "claude-opus-4-8", "temperature": 0.2, "messages": messages}),
        &[],
    );
    set(json!({"messages": messages}), &["system-message-first", "unknown-field", "prefill-not-supported"])
        .mended();
}

#[test]
fn another_vendors_model_gets_errors_only_for_pairing() {
    let body = request([assistant([call("functions.f:0")]), user([text("Note."), result("functions.f:0")])]);
    let codes = ["invalid-tool-use-id:hint", "text-before-result", "sampling-out-of-range:warning"];
    check(&with(body, json!({"model": "kimi-k3", "temperature": 1.5})), &codes);
}

#[test]
fn openai_forms_are_converted() {
    let function = json!({"type": "function", "function": {"name": "lookup", "arguments": "{\"for\": \"a\"}"}, "id": "a"});
    let messages = [
        json!({"role": "assistant", "content": null, "tool_calls": [function]}),
        json!({"role": "tool", "tool_call_id": "a", "content": "output of a"}),
    ];
    let forced = json!({"tool_choice": {"type": "any"}});
    let mended = check(&with(request(messages), forced.clone()), &["unknown-field", "invalid-role"]).mended();
    assert_eq!(mended, with(request([assistant([call("a")]), user([result("a")])]), forced));

    let mended = set(
        json!({"system": "Hi.", "stop": "END", "user": "u1", "tool_choice": "required"}),
        &["unknown-field", "invalid-tool-choice", "unknown-field"],
    )
    .mended();
    assert_eq!(
        mended,
        with(
            request([]),
            json!({"system": "Hi.", "stop_sequences": ["END"], "metadata": {"user_id": "u1"}, "tool_choice": {"type": "any"}})
        )
    );
}

#[test]
fn a_misnamed_field_is_not_also_missing() {
    set(json!({"tools": [tool("a"), {"name": "b", "inputSchema": {"type": "object"}}]}), &["unknown-field"])
        .mended();
    let misnamed = json!({"type": "tool_result", "toolUseId": "a"});
    check(&request([assistant([call("a")]), user([misnamed])]), &["unknown-field"]).mended();
    set(json!({"temprature": 1}), &["unknown-field:warning"]);
}

#[test]
fn a_system_message_between_call_and_result_is_the_one_finding() {
    let system = json!({"role": "system", "content": "Be brief."});
    let mended = check(
        &request([assistant([call("a")]), system.clone(), user([result("a")])]),
        &["misplaced-system-message"],
    )
    .mended();
    assert_eq!(mended, request([assistant([call("a")]), user([result("a")]), system]));
    set(
        json!({"messages": [{"role": "system", "content": [], "output_config": {"effort": "low"}}, prompt("Hi.")]}),
        &[],
    );
}

#[test]
fn leading_system_messages_join_the_prompt_in_order() {
    let system = |words| json!({"role": "system", "content": words});
    let linted = set(
        json!({"system": "One.", "messages": [system("Two."), system("Three."), prompt("Hi.")]}),
        &["system-message-first"; 2],
    );
    assert_eq!(linted.mended()["system"], json!([text("One."), text("Two."), text("Three.")]));
}

#[test]
fn a_resumed_reply_is_no_prefill() {
    check(&with(request([reply("It")]), json!({"resumption": {"type": "enabled", "token": "t"}})), &[]);
    check(&request([assistant([json!({"type": "compaction", "content": "So far."})])]), &[]);
    let trimmed = check(
        &with(request([reply("café \n")]), json!({"model": "claude-haiku-4-5"})),
        &["prefill-trailing-whitespace"],
    );
    assert_eq!(trimmed.mended()["messages"][1], reply("café"));
}

#[test]
fn the_only_prompt_is_never_removed() {
    for (content, code) in
        [(json!(""), "empty-content"), (json!(" "), "whitespace-text"), (json!([text("")]), "empty-text")]
    {
        assert!(
            set(json!({"messages": [{"role": "user", "content": content}]}), &[code]).findings[0]
                .fixes
                .is_empty()
        );
    }
    check(&request([assistant([text(" "), text("Yes.")]), prompt("Thanks.")]), &[]);
}

#[test]
fn sampling_depends_on_model_thinking_and_version() {
    set(json!({"temperature": 1, "top_p": 0.99, "top_k": -1}), &[]);
    set(json!({"temperature": 3, "thinking": {"type": "adaptive"}}), &["sampling-parameter-removed"]);
    let old = with(request([]), json!({"model": "claude-haiku-4-5", "temperature": 1}));
    check(&old, &[]);
    check_with("a.json", "api-version = '2026-10-21'", &pretty(&old), &["sampling-parameter-removed"]);
    check(
        &with(without(old, "model"), json!({"anthropic_version": "2026-10-21"})),
        &["sampling-parameter-removed"],
    );
}

#[test]
fn the_budget_may_pass_max_tokens_only_with_tools() {
    let thinking = |model| json!({"model": model, "thinking": {"type": "enabled", "budget_tokens": 4096}});
    set(thinking("claude-sonnet-4-6"), &["thinking-budget-exceeds-max:warning"]);
    assert_eq!(
        set(thinking("claude-haiku-4-5"), &["thinking-budget-exceeds-max"]).mended()["max_tokens"],
        6144
    );
    set(thinking("claude-opus-4-7"), &["thinking-type-unsupported"]).mended();
}

#[test]
fn cache_markers_are_ordered_as_the_api_reads_them() {
    let body = |tool_ttl, message_ttl| json!({"tools": [cached(tool("a"), tool_ttl)], "messages": [user([cached(text("Hi."), message_ttl)])]});
    set(body("1h", "5m"), &[]);
    set(body("5m", "1h"), &["cache-ttl-order"]).mended();
    let four = user((0..4).map(|_| cached(text("Day."), "5m")));
    let top = json!({"cache_control": {"type": "ephemeral"}});
    check(&with(request([four.clone()]), top.clone()), &[]);
    check(&with(request([four, prompt("And?")]), top), &["too-many-cache-breakpoints"]).mended();
}

#[test]
fn a_renamed_tool_is_renamed_everywhere() {
    let called = with(call("a"), json!({"name": "my tool"}));
    let tools = json!({"tools": [tool("my tool"), tool("my_tool")], "tool_choice": {"type": "tool", "name": "my tool"}});
    let mended =
        check(&with(request([assistant([called]), user([result("a")])]), tools), &["invalid-tool-name"])
            .mended_text();
    assert_eq!(mended.matches("\"my_tool_1\"").count(), 3);
}

#[test]
fn tools_defined_in_the_history_count() {
    let addition =
        json!({"type": "tool_addition", "tool": {"type": "tool_definition", "definition": tool("late")}});
    let body = request([json!({"role": "system", "content": [addition]})]);
    check(&with(body, json!({"tool_choice": {"type": "tool", "name": "late"}})), &[]);
}

#[test]
fn strict_schemas_tell_keywords_from_property_names() {
    let shared = json!({"$ref": "#/$defs/a"});
    set(
        strict(
            json!({"properties": {"minimum": shared, "not": shared}, "$defs": {"a": {"type": "string", "pattern": "^[\\b]\\\\1$"}}}),
        ),
        &[],
    );
    let cycle = json!({"properties": {"p": shared}, "$defs": {"a": {"items": {"$ref": "#/$defs/b"}}, "b": {"anyOf": [shared]}}});
    set(strict(cycle), &["unsupported-strict-schema"]);
    set(
        strict(json!({"properties": {"p": {"type": "object"}, "q": {"pattern": "(?!x)"}}})),
        &["unsupported-strict-schema"; 2],
    )
    .mended();
}

#[test]
fn media_is_judged_by_its_first_bytes() {
    let image = |media_type, data| {
        request([user([
            json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}),
        ])])
    };
    let mended = check(
        &image("image/png", "data:image/jpeg;base64,/9j/AAAA"),
        &["invalid-media-data", "media-type-mismatch"],
    )
    .mended();
    assert_eq!(mended, image("image/jpeg", "/9j/AAAA"));
    check(&image("image/png", "iVBORw0KGgo... (cut)"), &["invalid-media-data:warning"]);
}

#[test]
fn faults_before_a_compaction_are_warnings() {
    let compaction = assistant([json!({"type": "compaction", "content": "So far."})]);
    check(
        &request([assistant([call("a")]), prompt("No."), compaction, prompt("Go on.")]),
        &["missing-tool-result:warning"],
    );
}

#[test]
fn a_top_p_of_minus_one_means_not_set() {
    let body = |model| with(request([]), json!({"model": model, "top_p": -1, "top_k": -1}));
    for takes_it in ["claude-3-5-sonnet@20240620", "claude-sonnet-4@20250514", "claude-opus-99"] {
        check(&body(takes_it), &[]);
    }
    for refuses_it in
        ["claude-opus-4-1@20250805", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-haiku-4-5"]
    {
        assert_eq!(
            check(&body(refuses_it), &["sampling-out-of-range"]).mended(),
            without(body(refuses_it), "top_p")
        );
    }
}

#[test]
fn a_newer_model_may_take_a_value_that_is_not_listed_but_no_known_mistake() {
    let image = |kind| {
        user([json!({"type": "image", "source": {"type": "base64", "media_type": kind, "data": "AAAA"}})])
    };
    let ttl = |ttl| json!({"cache_control": {"type": "ephemeral", "ttl": ttl}});
    let cases = [
        (ttl("24h"), "invalid-cache-control", true),
        (ttl("60m"), "invalid-cache-control", false),
        (json!({"messages": [image("image/avif")]}), "unsupported-media-type", true),
        (json!({"messages": [image("image/jpg")]}), "unsupported-media-type", false),
    ];
    for (fields, code, is_merely_new) in cases {
        let body = with(request([]), fields);
        check(&body, &[code]);
        check(&with(body, json!({"model": "claude-opus-99"})), &[code][usize::from(is_merely_new)..]);
    }
}

#[test]
fn a_calls_name_may_have_200_characters() {
    let named = |length| {
        request([assistant([with(call("a"), json!({"name": "é".repeat(length)}))]), user([result("a")])])
    };
    check(&named(200), &[]);
    assert_eq!(check(&named(201), &["invalid-call-name"]).mended(), named(200));
}

#[test]
fn retired_models_keep_their_rules_and_draw_a_hint_on_the_first_party() {
    let on = |model: &str, fields| with(with(request([]), json!({"model": model})), fields);
    let both = json!({"temperature": 0.5, "top_p": 0.9});
    check(&on("claude-sonnet-4-20250514", both.clone()), &["retired-model:hint"]);
    check(&on("claude-sonnet-4-5@20250929", both), &["temperature-with-top-p"]);
    check(
        &on("us.anthropic.claude-sonnet-4-5-20250929-v1:0", json!({"output_config": {"effort": "max"}})),
        &[],
    );
    check(
        &on("claude-sonnet-4-0", json!({"thinking": {"type": "adaptive"}})),
        &["retired-model:hint", "thinking-type-unsupported"],
    );
    check(&on("claude-3-5-haiku-latest", json!({})), &["retired-model:hint"]);
}

#[test]
fn the_system_prompt_and_the_stop_sequences_may_not_hold_blanks() {
    let head = |fields| with(request([]), fields);
    let (first, last) = (text("First."), text("Last."));
    let blank = head(json!({"system": [first, text("\n"), last, text("")]}));
    assert_eq!(
        check(&blank, &["whitespace-text", "empty-text"]).mended(),
        head(json!({"system": [first, last]}))
    );
    let stops = check(&head(json!({"stop_sequences": ["", "\n", "\nUser:"]})), &["invalid-stop-sequence"; 2]);
    assert_eq!(stops.mended()["stop_sequences"], json!(["\nUser:"]));
    set(json!({"system": "", "stop_sequences": []}), &[]);
}

#[test]
fn a_user_id_may_not_hold_an_email_address() {
    for id in ["a.b+c@mail.example.org", "team:a@example.org/7"] {
        set(json!({"metadata": {"user_id": id}}), &["invalid-user-id"]);
    }
    for id in ["@handle", "user@host", "app@1.2.3", "user_17"] {
        set(json!({"metadata": {"user_id": id}}), &[]);
    }
}

#[test]
fn the_edit_that_clears_thinking_needs_thinking_and_comes_first() {
    const CODE: &str = "invalid-context-edit";
    let (clear, tools) =
        (json!({"type": "clear_thinking_20251015"}), json!({"type": "clear_tool_uses_20250919"}));
    let body = |model: &str, edits| {
        with(request([]), json!({"model": model, "context_management": {"edits": edits}}))
    };
    assert_eq!(
        check(&body("claude-opus-4-8", json!([clear, tools])), &[CODE]).mended(),
        body("claude-opus-4-8", json!([tools]))
    );
    for model in ["claude-opus-5", "claude-opus-99"] {
        check(&body(model, json!([clear, tools])), &[]);
        assert_eq!(
            check(&body(model, json!([tools, clear])), &[CODE]).mended(),
            body(model, json!([clear, tools]))
        );
    }
    let compact = |value: u32| json!([{"type": "compact_20260112", "trigger": {"type": "input_tokens", "value": value}}]);
    assert_eq!(
        check(&body("claude-opus-5", compact(49_999)), &[CODE]).mended(),
        body("claude-opus-5", compact(50_000))
    );
}

#[test]
fn a_platforms_body_has_its_own_version_and_bedrocks_has_no_stream() {
    let body = |version: &str| with(without(request([]), "model"), json!({"anthropic_version": version}));
    check(&body("anthropic.claude-opus-4-8"), &["invalid-api-version"]);
    check(&body("2023-06-01"), &["invalid-api-version:warning"]);
    assert_eq!(
        check(&body("2023-05-31"), &["invalid-api-version:warning"]).mended(),
        body("bedrock-2023-05-31")
    );
    check(&body("bedrock-2027-06-01"), &[]);
    let streaming = |version| with(body(version), json!({"stream": true}));
    check(&streaming("vertex-2023-10-16"), &[]);
    assert_eq!(
        check(&streaming("bedrock-2023-05-31"), &["unsupported-on-platform:warning"]).mended(),
        body("bedrock-2023-05-31")
    );
}

#[test]
fn the_effort_may_not_change_while_thinking_is_off() {
    let body = |model: &str, thinking: &str, levels: [&str; 2]| {
        let [first, second] =
            levels.map(|level| json!({"role": "system", "output_config": {"effort": level}}));
        with(
            request([first, reply("Yes."), prompt("And?"), second]),
            json!({"model": model, "thinking": {"type": thinking}}),
        )
    };
    for (model, off) in [("claude-haiku-5-5", "disabled"), ("claude-sonnet-5-5", "between_tools")] {
        let changing = check(&body(model, off, ["low", "high"]), &["effort-change-without-thinking"]);
        assert_eq!(changing.mended(), body(model, off, ["low", "low"]));
        check(&body(model, "adaptive", ["low", "high"]), &[]);
    }
    check(&body("claude-opus-5", "disabled", ["low", "high"]), &[]);
}
