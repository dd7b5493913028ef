use serde_json::{Value, json};
use turnlint::analysis::Applicability;

use crate::support::build::*;
use crate::support::harness::{Linted, check, check_text, options};

#[test]
fn accepted_shapes_are_silent() {
    let accepted = [
        vec![assistant([call("a"), call("b")]), user([result("b"), result("a"), text("More.")])],
        vec![assistant([text("One."), call("a")]), assistant([call("b")]), user([result("a"), result("b")])],
        vec![assistant([call("a")]), user([result("a")]), prompt("More.")],
        vec![assistant([call("a")]), user([json!({"type": "hologram"}), result("a")])],
        vec![
            assistant([with(call("a"), json!({"input": {"content": [result("inner")]}}))]),
            user([result("a")]),
        ],
    ];
    for messages in accepted {
        check(&request(messages), &[]);
    }
}

#[test]
fn a_running_result_keeps_its_call_open() {
    let status = |status| user([with(result("a"), json!({"status": status}))]);
    let tools = json!({"tools": [tool("lookup"), {"type": "wait_20261101", "name": "wait"}]});
    let mut messages =
        vec![assistant([call("a")]), status("running"), reply("Waiting."), status("completed")];
    check(&with(request(messages.clone()), tools.clone()), &[]);
    messages.extend([reply("Done."), status("completed")]);
    check(&with(request(messages), tools), &["duplicate-tool-result"]);
}

#[test]
fn a_continued_thread_may_open_with_results() {
    let body = |messages: Value| {
        with(
            without(request([]), "tools"),
            json!({"thread": {"type": "continue", "previous_message_id": "msg_1"}, "messages": messages}),
        )
    };
    check(&body(json!([user([result("a")])])), &[]);
    check(
        &body(json!([user([result("a")]), reply("Yes."), user([result("b")])])),
        &["unexpected-tool-result"],
    );
}

#[test]
fn only_a_request_must_answer_its_last_call() {
    let open = request([assistant([call("a")])]);
    check(&open, &["missing-tool-result"]).mended();
    check(&with(open.clone(), json!({"model": "claude-haiku-4-5"})), &["missing-tool-result:warning"]);
    check(&open["messages"], &[]);
    check(&request([assistant([call("a"), call("b")]), user([result("a")])])["messages"], &[]);
}

#[test]
fn all_missing_results_go_into_one_new_message() {
    let linted = check(&request([assistant([call("a"), call("b")])]), &["missing-tool-result"; 2]);
    assert_eq!(linted.fixed(Applicability::Safe).text, linted.text);
    let results = &linted.mended()["messages"][2]["content"];
    assert_eq!((&results[0]["tool_use_id"], &results[1]["is_error"]), (&json!("a"), &json!(true)));
}

#[test]
fn a_result_in_the_wrong_turn_is_moved_not_invented() {
    let late =
        request([assistant([call("a")]), prompt("Well?"), reply("Soon."), user([result("a"), text("Now.")])]);
    let linted = check(&late, &["missing-tool-result"]);
    assert!(linted.messages().contains("3 messages later"));
    assert_eq!(linted.mended()["messages"][2], user([result("a"), text("Well?")]));

    let early =
        request([reply("Hm."), user([result("a"), text("So.")]), assistant([call("a")]), prompt("Well?")]);
    assert_eq!(
        check(&early, &["missing-tool-result"]).mended()["messages"][4],
        user([result("a"), text("Well?")])
    );
}

#[test]
fn a_mistyped_id_is_one_error_on_the_result() {
    let body = request([assistant([call("a"), call("b")]), user([result("a"), result("bb")])]);
    let linted = check(&body, &["missing-tool-result:hint", "unexpected-tool-result"]);
    assert_eq!(linted.marked(), ["\"b\"", "\"bb\""]);
    assert_eq!(linted.mended()["messages"][2]["content"][1]["tool_use_id"], "b");
}

#[test]
fn a_stray_result_becomes_text_behind_the_real_ones() {
    let image = json!({"type": "image", "source": {"type": "url", "url": "https://example.org/a.png"}});
    let stray = with(result("x"), json!({"content": [text("kept"), image]}));
    let mended =
        check(&request([assistant([call("a")]), user([stray, result("a")])]), &["unexpected-tool-result"])
            .mended();
    assert_eq!(
        mended["messages"][2],
        user([result("a"), text("Result of tool call x:"), text("kept"), image])
    );
}

#[test]
fn a_second_result_is_dropped_only_if_it_is_a_copy() {
    let twice = |second| request([assistant([call("a")]), user([result("a"), second])]);
    assert_eq!(
        check(&twice(result("a")), &["duplicate-tool-result"]).mended()["messages"][2],
        user([result("a")])
    );
    let differing = twice(with(result("a"), json!({"content": "other"})));
    assert_eq!(
        check(&differing, &["duplicate-tool-result"]).mended()["messages"][2]["content"][2],
        text("other")
    );
}

#[test]
fn a_reused_id_is_renamed_with_its_own_result() {
    let exchange = || [assistant([call("a")]), user([result("a")])];
    let body = request([exchange(), exchange(), exchange()].concat());
    let mended = check(&body, &["duplicate-tool-use-id:warning"; 2]).mended();
    let ids: Vec<_> =
        [2, 4, 6].map(|index| mended["messages"][index]["content"][0]["tool_use_id"].clone()).into();
    assert_eq!(ids, ["a", "a_2", "a_3"]);
}

#[test]
fn content_anywhere_before_a_result_is_one_finding() {
    let calls = || assistant([call("a"), call("b")]);
    let sorted = user([result("a"), result("b"), text("Note.")]);
    for replies in [
        vec![user([result("a"), text("Note."), result("b")])],
        vec![user([result("a"), text("Note.")]), user([result("b")])],
        vec![prompt("Note."), user([result("a")]), user([result("b")])],
    ] {
        let linted = check(&request([calls()].into_iter().chain(replies)), &["text-before-result"]);
        assert_eq!(linted.fixed(Applicability::Safe).mended(), request([calls(), sorted.clone()]));
    }
}

#[test]
fn merging_messages_is_safe_only_if_they_have_no_keys_of_their_own() {
    let history =
        |second| json!([prompt("Hi."), assistant([call("a"), call("b")]), user([result("a")]), second]);
    assert!(
        check(&history(user([result("b")])), &["split-tool-results:warning"])
            .fixed(Applicability::Safe)
            .findings
            .is_empty()
    );
    let stamped =
        check(&history(with(user([result("b")]), json!({"ts": 17}))), &["split-tool-results:warning"]);
    assert_eq!(stamped.fixed(Applicability::Safe).text, stamped.text);
}

#[test]
fn no_fix_ahead_of_a_bound_signature_is_safe() {
    let body = request([
        assistant([call("a")]),
        user([text("Note."), result("a")]),
        assistant([thinking(), text("So.")]),
        prompt("And?"),
    ]);
    let grade = |model| {
        check(&with(body.clone(), json!({"model": model})), &["text-before-result"]).findings[0].fixes[0]
            .applicability
    };
    assert_eq!(
        (grade("claude-opus-4-8"), grade("claude-opus-5-6")),
        (Applicability::Safe, Applicability::Unsafe)
    );
}

#[test]
fn a_block_in_the_wrong_role_is_the_only_finding() {
    let fused = request([assistant([call("a"), result("a"), text("So.")]), prompt("And?")]);
    let split =
        request([assistant([call("a")]), user([result("a")]), assistant([text("So.")]), prompt("And?")]);
    assert_eq!(check(&fused, &["block-in-wrong-role"]).mended(), split);
    check(&request([user([call("a")]), user([result("a")])]), &["block-in-wrong-role"]).mended();
}

#[test]
fn a_failure_is_marked_without_mixing_status_and_is_error() {
    let failed = with(result("a"), json!({"content": [text("<tool_use_error>No.")], "status": "completed"}));
    let mended = check(
        &request([assistant([call("a")]), user([failed.clone()])]),
        &["failed-result-not-error:warning"],
    )
    .mended();
    assert_eq!(mended["messages"][2], user([with(failed, json!({"status": "failed"}))]));
}

#[test]
fn a_bad_line_silences_only_its_neighbours() {
    let records = [
        prompt("Hi."),
        assistant([call("a")]),
        user([result("a")]),
        assistant([call("b")]),
        user([text("Note."), result("b")]),
    ];
    let torn = lines(&records).replace("output of a\"", "output of a");
    check_text("history.jsonl", &torn, &["invalid-json", "text-before-result"]);
}

#[test]
fn an_unrelated_id_is_not_taken_for_a_slip() {
    for (asked, given) in
        [("toolu_01Hq7sVb2LmXw9RcT4eKpN6d", "toolu_01Z3fYu8GaJo5DiE1nWtB0xM"), ("call_1", "call_2")]
    {
        let body = request([assistant([call(asked)]), user([result(given)])]);
        let reply = &check(&body, &["missing-tool-result:hint", "unexpected-tool-result"]).mended()["messages"]
            [2]["content"];
        assert_eq!((&reply[0]["is_error"], &reply[2]), (&json!(true), &text(&format!("output of {given}"))));
    }
}

#[test]
fn no_bulk_fix_chooses_among_calls_with_one_id() {
    let other = with(call("a"), json!({"input": {"for": "another"}}));
    let linted =
        check(&request([assistant([call("a"), other]), user([result("a")])]), &["duplicate-tool-use-id"]);
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
}

#[test]
fn an_image_in_a_result_stays_an_image() {
    let image = json!({"type": "image", "source": {"type": "url", "url": "https://example.org/a.png"}});
    let answer = |id, content: Value| {
        request([assistant([call("a")]), user([with(result(id), json!({"content": content}))])])
    };
    let lone = check(&answer("a", image.clone()), &["invalid-result-content"]).fixed(Applicability::Safe);
    assert_eq!(lone.mended(), answer("a", json!([image])));
    assert!(
        check(&answer("a", json!({"chart": image})), &["invalid-result-content"]).findings[0]
            .fixes
            .is_empty()
    );
    let stray = answer("other", json!([{"type": "browser_state", "tabs": []}, image]));
    let mended = check(&stray, &["missing-tool-result:hint", "unexpected-tool-result"]).mended();
    assert_eq!(mended["messages"][2]["content"][3], image);
}

#[test]
fn a_result_is_not_given_to_a_call_that_may_only_share_its_id() {
    let cut = with(
        request([]),
        json!({"messages": [user([result("call_0"), text("Next.")]), assistant([call("call_0")]), prompt("Wait.")]}),
    );
    let mended = check(&cut, &["unexpected-tool-result", "missing-tool-result"]).mended();
    assert_eq!(mended["messages"][2]["content"][0]["is_error"], true);

    let calls = ["one", "two"].map(|name| with(call("f:0"), json!({"input": {"for": name}})));
    let results = ["one", "two"].map(|name| with(result("f:0"), json!({"content": name})));
    let by_order =
        check(&request([assistant(calls.clone()), user(results.clone())]), &["invalid-tool-use-id"; 2]);
    assert_eq!(by_order.fixed(Applicability::Safe).text, by_order.text);

    let [first, second] = results;
    let scattered = request([assistant(calls.into_iter().chain([first])), user([second])]);
    let scattered = Linted::new(&pretty(&scattered), options("a.json", ""));
    assert_eq!(scattered.fixed(Applicability::Unsafe).text, scattered.text);
}

#[test]
fn a_result_is_left_to_a_person_while_two_calls_with_its_id_are_open() {
    let [first, second] = ["one", "two"].map(|name| with(call("a"), json!({"input": {"for": name}})));
    let system = json!({"role": "system", "content": "Be brief."});
    for messages in [
        vec![assistant([first.clone()]), system, assistant([second.clone()]), user([result("a")])],
        vec![assistant([first]), user([second]), user([result("a")])],
    ] {
        let linted = Linted::new(&pretty(&request(messages)), options("a.json", ""));
        let fixed = linted.fixed_despite_refusals(Applicability::Unsafe).0.text;
        assert!(!fixed.contains("a_2") && !fixed.contains("No result was recorded"), "{fixed}");
    }
}

#[test]
fn text_after_the_last_call_is_a_warning_only_where_it_has_been_taken_for_a_prefill() {
    let body = |reply: Vec<Value>| request([assistant(reply), user([result("a"), result("b")])]);
    let late = body(vec![call("a"), text("And."), call("b"), text("Done.")]);
    let early = body(vec![text("And."), text("Done."), call("a"), call("b")]);
    assert_eq!(check(&late, &["text-after-call:warning"]).mended(), early);
    let on_haiku = with(late, json!({"model": "claude-haiku-4-5"}));
    assert_eq!(check(&on_haiku, &["text-after-call:hint"]).mended(), on_haiku);
    check(
        &request([
            assistant([call("a"), text("Done.")]),
            user([result("a")]),
            reply("Yes."),
            prompt("Thanks."),
        ]),
        &[],
    );
}

#[test]
fn a_result_with_no_id_or_with_the_one_above_is_offered_the_unanswered_call() {
    let body = |second| request([assistant([call("a"), call("b")]), user([result("a"), second])]);
    for lost in [without(result("b"), "tool_use_id"), with(result("b"), json!({"tool_use_id": null}))] {
        assert_eq!(check(&body(lost), &["missing-field"]).mended(), body(result("b")));
    }
    let pasted = check(
        &body(with(result("b"), json!({"tool_use_id": "a"}))),
        &["missing-tool-result", "duplicate-tool-result"],
    );
    let (offer, text) = pasted.offers(&pasted.findings[1]).remove(0);
    assert_eq!(offer.title, "Make it the result of `b`, the unanswered call of `lookup`");
    assert_eq!((offer.applicability, text), (Applicability::Choice, pretty(&body(result("b")))));
}

#[test]
fn among_several_unanswered_calls_only_a_person_can_choose() {
    let body = request([
        assistant([call("a"), call("b")]),
        user(["a", "b"].map(|id| without(result(id), "tool_use_id"))),
    ]);
    let linted = check(&body, &["missing-field"; 2]);
    assert_eq!(linted.offers(&linted.findings[1]).len(), 2);
    assert_eq!(linted.fixed(Applicability::Unsafe).text, linted.text);
}
