//! Calls that the API runs itself, and turns that are paused or wait for one.

use rustc_hash::FxHashSet;

use super::results;
use crate::base::Severity;
use crate::base::display::quote;
use crate::conversation::pairing::{Answer, Call, Verdict};
use crate::conversation::{Conversation, Located};
use crate::knowledge::blocks::{BlockKind, Role};
use crate::knowledge::{api, tools};
use crate::model::{BlockFacts, Head, MessageFacts, Tool};
use crate::rules::case::Effect::{Drops, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};

rules! {
    effect: REJECTED;

    /// A user turn holds more than results while a server call is waiting.
    ///
    /// When a turn mixes client and server calls, or code calls your tool, the server's work resumes with your
    /// results. Anything else in that user turn ends it unfinished. A second user message is joined to the first
    /// and does not help: send the content once the turn has ended.
    ///
    /// The fix moves text into the last result.
    CONTENT_WITH_PENDING_SERVER_TOOL: "content-with-pending-server-tool", Error,
    case: Case::messages(OnResume::Harmless, MayAccept),
    api_errors: ["was found without a corresponding"],
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search"}],
        "messages": [
          {"role": "user", "content": "Is it raining in Oslo?"},
          {"role": "assistant", "content": [
            {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}},
            {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}
          ]},
          {"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}«,¦»
            «{"type": "text", "text": "Answer briefly."}¦»
          ]}
        ]"#);

    /// A server call never got its result, and the conversation went on.
    ///
    /// A turn that stopped with `pause_turn` must be sent back as it is, with nothing after it.
    ///
    /// The fix removes the call. A server's result cannot be made up.
    UNRESOLVED_SERVER_TOOL_USE: "unresolved-server-tool-use", Error,
    case: Case::pairing(OnResume::changed_in_2_1(Sent, Drops("the call"))),
    api_errors: ["was found without a corresponding"],
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search"}],
        "messages": [
          {"role": "user", "content": "Is it raining in Oslo?"},
          {"role": "assistant", "content": [{"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}]}«,¦»
          «{"role": "user", "content": "Go on."}¦»
        ]"#);

    /// The result of a server tool has no call before it.
    ///
    /// The fix keeps what it says as text.
    UNEXPECTED_SERVER_TOOL_RESULT: "unexpected-server-tool-result", Error,
    case: Case::pairing(OnResume::always(Sent)),
    api_errors: ["must have a corresponding server_tool_use block", "must have a corresponding mcp_tool_use block"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          «¦{"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}},»
          {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
          {"type": "text", "text": "I found nothing."}
        ]},
        {"role": "user", "content": "Try again."}"#);

    /// A `tool_result` answers a call that the server runs.
    ///
    /// Frameworks that treat every call as their own do this. The fix keeps the result's content as text.
    CLIENT_RESULT_FOR_SERVER_TOOL: "client-result-for-server-tool", Error,
    case: Case::messages(OnResume::changed_in_2_1(Sent, Drops("the result")), MayAccept),
    api_errors: ["unexpected tool_use_id found in tool_result blocks"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}},
          {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []}
        ]},
        {"role": "user", "content": «[{"type": "tool_result", "tool_use_id": "srvtoolu_1", "content": "Unknown tool."}]¦"Go on."»}"#);

    /// A server call is pending, but its tool is not in `tools`.
    ///
    /// A request that resumes a turn must still define the tool that is waiting. Finished calls need no
    /// definition. The fix adds a plain entry: restore any domain filter that the original had.
    MISSING_SERVER_TOOL_DEFINITION: "missing-server-tool-definition", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["tool was provided"],
    example: Example::fields(r#"
        "tools": [«¦{"type": "web_fetch_20250910", "name": "web_fetch"}»],
        "messages": [
          {"role": "user", "content": "Is it raining in Oslo?"},
          {"role": "assistant", "content": [{"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_fetch", "input": {}}]}
        ]"#);

    /// Running code waits for a tool, but the request names no `container`.
    ///
    /// Copy `container.id` from the last response; no fix can know it. When the code has called no tool yet this
    /// is a warning, since such requests have been both rejected and accepted.
    MISSING_CONTAINER: "missing-container", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["container_id is required"],
    example: Example::fields(r#"
        «¦"container": "container_1",»
        "tools": [{"type": "code_execution_20260120", "name": "code_execution"}],
        "messages": [
          {"role": "user", "content": "Is it raining in Oslo?"},
          {"role": "assistant", "content": [
            {"type": "server_tool_use", "id": "srvtoolu_1", "name": "code_execution", "input": {}},
            {"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {},
             "caller": {"type": "code_execution_20260120", "tool_id": "srvtoolu_1"}}
          ]},
          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}
        ]"#);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    if !conversation.facts.intersects(MessageFacts::SERVER | MessageFacts::CALLED_FROM_CODE) {
        return;
    }
    let pairing = conversation.pairing();
    let has_prompt = |turn: &usize| is_prompt(conversation, *turn);
    let prompts: Vec<_> = (0..conversation.turns.len()).filter(has_prompt).collect();
    let mut explained = FxHashSet::default();
    for &turn in &prompts {
        if let Some(blocker) = blocker_of(conversation, turn) {
            explained.insert(blocker.turn);
            found.extend(content_too_soon(conversation, turn, blocker));
        }
    }
    let gaps = || {
        conversation
            .entries_with(MessageFacts::GAP)
            .filter(|(_, gap)| gap.message.facts.contains(MessageFacts::SERVER))
    };
    let (first_gap, last_gap) = (gaps().next().map(|(at, _)| at), gaps().next_back().map(|(at, _)| at));
    let usurped: FxHashSet<_> = pairing
        .answers
        .iter()
        .filter(|answer| answer.verdict == Verdict::AnswersServerCall)
        .map(|answer| answer.block.id.hash)
        .collect();
    let mut pending = Vec::new();
    for call in pairing.calls.iter().filter(|call| is_unfinished(call) && last_gap < Some(call.block.entry)) {
        match prompts.get(prompts.partition_point(|&prompt| prompt <= call.turn as usize)) {
            _ if conversation.is_unreadable(call.turn as usize) => {}
            _ if explained.contains(&call.turn) || usurped.contains(&call.block.id.hash) => {}
            Some(&prompt) => found.push(unresolved(conversation, call, prompt)),
            None => pending.push(call),
        }
    }
    for answer in &pairing.answers {
        let turn = answer.turn as usize;
        let may_have_unseen_call = conversation.starts_midway && turn < 2
            || conversation.is_unreadable(turn)
            || first_gap.is_some_and(|gap| gap < answer.block.entry);
        match (answer.verdict, answer.block.kind) {
            _ if answer.block.known.is_none() || answer.block.is(BlockFacts::MISPLACED) => {}
            (Verdict::AnswersServerCall, _) => found.extend(usurper(conversation, answer)),
            (Verdict::WrongTurn, BlockKind::ServerResult) => found.extend(
                pairing.call_of(answer).map(|call| too_early(conversation, answer.block, call.block)),
            ),
            (Verdict::Orphan, BlockKind::ServerResult) if !may_have_unseen_call => {
                found.push(orphaned(conversation, answer.block));
            }
            _ => {}
        }
    }
    if let Some(head) = conversation.head.filter(|head| conversation.awaits_reply() && !head.continues_thread)
    {
        if conversation.shows_all_tools() {
            found.extend(pending.iter().filter_map(|call| undefined(conversation, head, call.block)));
        }
        if !head.has_container {
            found.extend(without_container(conversation, &pending));
        }
    }
}

/// A user turn with ordinary content, which ends whatever the assistant was doing.
fn is_prompt(conversation: &Conversation, turn: usize) -> bool {
    let turn = &conversation.turns[turn];
    turn.role == Role::User && turn.facts.contains(MessageFacts::CONTENT)
}

fn is_unfinished(call: &Call) -> bool {
    let block = call.block;
    block.kind == BlockKind::ServerCall
        && block.known.is_some()
        && !block.is(BlockFacts::MISPLACED)
        && call.answer.is_none()
        && call.twin.is_none()
        && !block.is(BlockFacts::INVALID_ID)
}

/// The call that allows nothing but results in this user turn, if there is one.
pub fn blocker_of<'c>(conversation: &'c Conversation, user_turn: usize) -> Option<&'c Call<'c>> {
    let turn = conversation.turn_before(user_turn)?;
    let facts = conversation.turns[turn].facts;
    let is_mixed = facts.contains(MessageFacts::CALL)
        && facts.intersects(MessageFacts::SERVER | MessageFacts::CALLED_FROM_CODE);
    if !is_mixed
        || conversation.is_merged()
        || !conversation.turns[user_turn].facts.contains(MessageFacts::RESULT)
        || conversation.is_unreadable(turn)
    {
        return None;
    }
    let pairing = conversation.pairing();
    pairing.calls_in(turn).iter().find(|call| match call.block.kind {
        BlockKind::Call => call.block.caller.is_present(),
        _ => call.twin.is_none() && pairing.answer_to(call).is_none_or(|answer| answer.turn != call.turn),
    })
}

fn content_too_soon(conversation: &Conversation, turn: usize, blocker: &Call) -> Option<Finding> {
    let extra: Vec<_> = conversation.blocks(turn).filter(|block| block.is_content()).collect();
    let last_result = conversation.blocks(turn).rfind(|block| block.kind == BlockKind::Result)?;
    let id = conversation.quote(blocker.block.id_span());
    let waiting =
        if blocker.block.kind == BlockKind::Call { "the code that made call" } else { "server call" };
    let cause = format!(
        "This user turn may hold only `tool_result` blocks, because {waiting} {id} is still waiting."
    );
    let mut finding = CONTENT_WITH_PENDING_SERVER_TOOL
        .at(extra.first()?.tag_span(), cause)
        .related(blocker.block.id_span(), "the call");
    let went_on = conversation.turn_after(turn).is_some();
    if went_on && is_unfinished(blocker) {
        finding = finding.fix(remove_call(conversation, blocker.block));
    } else if extra.iter().all(|block| block.kind == BlockKind::Text) {
        let mut ops = conversation.remove_blocks(&extra);
        ops.push(last_result.extend_content(extra.iter().map(|block| block.piece()).collect()));
        finding = finding.fix(Fix::unsafe_edit("Move the text into the last result", ops));
    }
    Some(finding.fix(conversation.drop_blocks(
        Applicability::Choice,
        "Remove the content, to send it later",
        &extra,
    )))
}

fn remove_call(conversation: &Conversation, call: Located) -> Fix {
    conversation.drop_blocks(Applicability::Unsafe, "Remove the unfinished call", &[call])
}

fn unresolved(conversation: &Conversation, call: &Call, prompt: usize) -> Finding {
    let id = conversation.quote(call.block.id_span());
    let prompt = conversation.entries[conversation.turns[prompt].entries.start as usize];
    UNRESOLVED_SERVER_TOOL_USE
        .at(
            call.block.id_span(),
            format!("Server call {id} has no result: a user message came before the API had finished it."),
        )
        .related(prompt.role_span(), "the user message")
        .fix(remove_call(conversation, call.block))
}

fn orphaned(conversation: &Conversation, result: Located) -> Finding {
    let (kind, id) = (result.type_name(), conversation.quote(result.id_span()));
    UNEXPECTED_SERVER_TOOL_RESULT
        .at(result.id_span(), format!("This `{kind}` has no call with the id {id} before it."))
        .fixes(results::keep_or_remove(conversation, result))
}

fn too_early(conversation: &Conversation, result: Located, call: Located) -> Finding {
    let ops =
        [conversation.remove_blocks(&[result]), vec![Op::After(call.span(), vec![result.piece()])]].concat();
    UNEXPECTED_SERVER_TOOL_RESULT
        .at(
            result.id_span(),
            format!("This result comes before its call, {}.", conversation.quote(call.id_span())),
        )
        .related(call.id_span(), "the call")
        .fix(Fix::new(conversation.grade_of_moving(&[result]), "Move the result behind its call", ops))
}

fn usurper(conversation: &Conversation, answer: &Answer) -> Option<Finding> {
    let call = conversation.pairing().call_of(answer)?;
    let cause = format!(
        "The server runs call {}, so no `tool_result` may answer it.",
        conversation.quote(answer.block.id_span())
    );
    let finding = CLIENT_RESULT_FOR_SERVER_TOOL
        .at(answer.block.id_span(), cause)
        .related(call.block.id_span(), "the call");
    Some(match call.answer {
        Some(_) => finding.fixes(results::keep_or_remove(conversation, answer.block)),
        // Text in its place ends the turn, so the call must go with it.
        None => {
            let keep = conversation.demote_result(answer.block).map(|demote| {
                let ops = [conversation.remove_blocks(&[call.block]), demote].concat();
                Fix::unsafe_edit("Keep the result as text, and remove the unfinished call", ops)
                    .dropping([call.block.span()])
            });
            let title = "Remove the result, so that the server runs the call";
            finding.fixes(keep).fix(conversation.drop_blocks(Applicability::Choice, title, &[answer.block]))
        }
    })
}

fn undefined(conversation: &Conversation, head: &Head, call: Located) -> Option<Finding> {
    let (needed, fix) = if call.type_name() == "mcp_tool_use" {
        ((!head.has_mcp_servers).then(|| "`mcp_servers`".to_owned())?, None)
    } else {
        let family = tools::serving(&conversation.string(call.place(call.name)))?;
        let supplies = |tool: &Tool| {
            tool.family == family
                || tool.name.is(family)
                || family == tools::CODE_EXECUTION && tool.runs_from_code
        };
        if head.tools.iter().any(supplies) {
            return None;
        }
        (format!("{} tool", quote(family)), define(conversation, family))
    };
    let cause = format!(
        "Server call {} is pending, but the request has no {needed}.",
        conversation.quote(call.id_span())
    );
    Some(MISSING_SERVER_TOOL_DEFINITION.at(call.place(call.name), cause).fixes(fix))
}

fn define(conversation: &Conversation, name: &str) -> Option<Fix> {
    let tool_type = api::TOOL_UNION
        .tags()
        .find(|version| tools::family(version) == name && !tools::is_dynamic(version))?;
    if tools::find(tool_type)?
        .fields
        .iter()
        .any(|field| field.is_required && !["type", "name"].contains(&field.name))
    {
        return None;
    }
    let entry = Piece::tagged(tool_type, [("name", Piece::string(name))]);
    let op = conversation.add_tool(entry)?;
    Some(Fix::unsafe_edit(format!("Add the `{name}` tool"), [op]))
}

fn without_container(conversation: &Conversation, pending: &[&Call]) -> Option<Finding> {
    let is_execution = |call: &&&Call| {
        tools::serving(&conversation.string(call.block.place(call.block.name))) == Some(tools::CODE_EXECUTION)
    };
    let execution = pending.iter().find(is_execution)?.block;
    let pending: FxHashSet<_> = pending.iter().map(|call| call.block.id.hash).collect();
    let mut calls = conversation.pairing().calls.iter().map(|call| call.block);
    let id = conversation.quote(execution.id_span());
    Some(match calls.find(|call| call.caller.is_present() && pending.contains(&call.caller.hash)) {
        Some(child) => MISSING_CONTAINER
            .at(
                child.place(child.caller),
                "Code that is still running made this call, but the request has no `container`.",
            )
            .related(execution.id_span(), "the running code"),
        None => MISSING_CONTAINER
            .at(
                execution.id_span(),
                format!("Code execution {id} is pending, but the request has no `container`."),
            )
            .severity(Severity::Warning)
            .effect("The API may reject this."),
    })
}
