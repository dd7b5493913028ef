use serde_json::{Value, json};

use crate::support::build::*;
use crate::support::harness::check;

fn searching(messages: impl IntoIterator<Item = Value>) -> Value {
    with(
        request(messages),
        json!({"tools": [tool("lookup"), {"type": "web_search_20250305", "name": "web_search"}]}),
    )
}

fn search() -> Value {
    server_call("srvtoolu_s", "web_search")
}

#[test]
fn paused_and_mixed_turns_are_silent() {
    let mixed = || [assistant([search(), call("a")]), user([result("a")])];
    check(&searching([assistant([search()])]), &[]);
    check(&searching(mixed()), &[]);
    check(
        &searching(mixed().into_iter().chain([assistant([search_result("srvtoolu_s")]), prompt("Thanks.")])),
        &[],
    );
    check(&request([assistant([search(), search_result("srvtoolu_s")]), prompt("Thanks.")]), &[]);
}

#[test]
fn a_server_tool_newer_than_the_table_is_silent() {
    let new_result = json!({"type": "sonar_echo", "tool_use_id": "srvtoolu_n"});
    check(&request([assistant([server_call("srvtoolu_n", "sonar"), new_result]), prompt("Thanks.")]), &[]);
    check(&request([assistant([server_call("srvtoolu_n", "sonar")])]), &[]);
}

#[test]
fn a_second_user_message_does_not_excuse_content() {
    let body = searching([assistant([search(), call("a")]), user([result("a")]), prompt("Be brief.")]);
    let mended = check(&body, &["content-with-pending-server-tool"]).mended();
    assert_eq!(
        mended["messages"][2]["content"][0]["content"],
        json!([text("output of a"), text("Be brief.")])
    );
}

#[test]
fn an_abandoned_call_is_removed_and_no_result_is_made_up() {
    let body = searching([assistant([text("Looking."), search()]), prompt("Stop.")]);
    let mended = check(&body, &["unresolved-server-tool-use"]).mended();
    assert_eq!(mended["messages"][1], assistant([text("Looking.")]));
}

#[test]
fn a_client_result_for_a_pending_call_is_the_only_finding() {
    let body = searching([assistant([search(), call("a")]), user([result("a"), result("srvtoolu_s")])]);
    assert!(check(&body, &["client-result-for-server-tool"]).mended_text().contains("output of srvtoolu_s"));
}

#[test]
fn a_server_result_ahead_of_its_call_is_moved() {
    let turn = |blocks| searching([assistant(blocks), prompt("Thanks.")]);
    let linted = check(&turn([search_result("srvtoolu_s"), search()]), &["unexpected-server-tool-result"]);
    assert_eq!(linted.mended(), turn([search(), search_result("srvtoolu_s")]));
}

#[test]
fn a_pending_call_needs_its_tool_but_code_execution_may_be_implied() {
    check(&without(request([assistant([search()])]), "tools"), &["missing-server-tool-definition"]).mended();
    let running = request([assistant([server_call("srvtoolu_c", "bash_code_execution")])]);
    let dynamic = with(running, json!({"tools": [{"type": "web_fetch_20260209", "name": "web_fetch"}]}));
    check(&dynamic, &["missing-container:warning"]);
    check(&with(dynamic, json!({"container": {"id": "container_1"}})), &[]);
}

#[test]
fn a_response_may_answer_a_call_of_the_one_before() {
    let response = with(
        assistant([search_result("srvtoolu_s"), call("a")]),
        json!({"type": "message", "stop_reason": "tool_use"}),
    );
    check(&response, &[]);
}
