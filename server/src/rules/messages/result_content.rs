//! What a result may hold.

use crate::knowledge::{api, blocks};
use crate::model::{Block, BlockFacts, ContentKind};
use crate::rules::case::Effect::{Drops, Healed, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

const NO_LIST: Case = Case::messages(OnResume::changed_after_2_1_150(Sent, Healed), MayAccept);

rules! {
    effect: REJECTED;

    /// A result's content is neither a string nor a list of the blocks that a result may hold.
    ///
    /// Data that a tool returns must be serialised. The fix writes it as a JSON string, and puts a lone
    /// block in a list.
    INVALID_RESULT_CONTENT: "invalid-result-content", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["tool_result.content: input should be", "tool_result.content: found an object", "tool_result.content.0: input should be", "tool_result.content.0.type: field required"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": «{"rain": true}¦"{\"rain\": true}"»}]}"#);

    /// A result has `"is_error": true` and a block that is not text.
    ///
    /// The fix moves the media behind the message's results.
    NON_TEXT_ERROR_RESULT: "non-text-error-result", Error,
    case: Case::messages(OnResume::Observed { before_2_1: Sent, until_2_1_150: Drops("what is not text"), current: Healed }, MayAccept),
    api_errors: ["all content must be type text if is_error is true"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "radar", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "is_error": true, "content": [
          {"type": "text", "text": "The map did not load."}«,¦»
          «{"type": "image", "source": {"type": "url", "url": "https://example.org/error.png"}}¦»
        ]}]}"#);

    /// A result mixes `search_result` or `tool_reference` blocks with blocks of another type.
    ///
    /// The fix moves the other blocks behind the message's results.
    MIXED_RESULT_CONTENT: "mixed-result-content", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["cannot be mixed with other content"],
    example: Example::file("history.json", r#"
        [
          {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "find_tools", "input": {}}]},
          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": [
            «{"type": "text", "text": "Found one."},¦»
            {"type": "tool_reference", "tool_name": "weather"}
          ]}]}
        ]"#);

    /// A web search result has lost its `encrypted_content`.
    ///
    /// It must be sent back as it came. Restore it, or remove the call together with its result.
    MISSING_ENCRYPTED_CONTENT: "missing-encrypted-content", Error,
    case: Case::messages(OnResume::always(Sent), MayAccept),
    api_errors: ["encrypted_content"],
    example: Example::messages(r#"
        {"role": "assistant", "content": [
          {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}},
          {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [
            {"type": "web_search_result", "url": "https://example.org", "title": "Oslo"«¦, "encrypted_content": "RXFF"»}
          ]}
        ]},
        {"role": "user", "content": "Thanks."}"#);
}

pub fn inspect(result: Node, summary: &Block, found: &mut Vec<Finding>) {
    let is_plain =
        matches!(summary.content.kind, ContentKind::Absent | ContentKind::String | ContentKind::List)
            && !summary.facts.contains(BlockFacts::NON_TEXT_CONTENT);
    if !is_plain && let Some(content) = result.get("content") {
        found.extend(invalid(content).or_else(|| intruders(result, content)));
    }
}

fn invalid(content: Node) -> Option<Finding> {
    let is_allowed = |item: Node| {
        item.tag().is_some_and(|tag| api::result_block().tagged(tag).is_some() || blocks::find(tag).is_none())
    };
    if content.is_array() && content.items().all(is_allowed) {
        return None;
    }
    let span = content.items().find(|&item| !is_allowed(item)).unwrap_or(content).opening();
    let finding = INVALID_RESULT_CONTENT
        .at(span, "A result's content must be a string, or a list of text, image and document blocks.");
    let fix = if is_allowed(content) && Block::is_whole(content) {
        Some(Fix::safe_edit(
            "Put the block in a list",
            [Op::set(content, Piece::Array(vec![Piece::copy(content)]))],
        ))
    } else if content.items().any(is_allowed) {
        let as_block = |item| Some(Op::set(item, Piece::text_block(Piece::as_text(item)?)));
        let ops: Option<Vec<_>> = content.items().filter(|&item| !is_allowed(item)).map(as_block).collect();
        ops.map(|ops| Fix::safe_edit("Write it as text", ops))
    } else {
        // A list may be one piece of data, or stand for as many blocks.
        let applicability = if content.is_array() { Applicability::Unsafe } else { Applicability::Safe };
        Piece::as_text(content)
            .map(|text| Fix::new(applicability, "Write it as text", [Op::set(content, text)]))
    };
    Some(finding.case_if(!content.is_array(), &NO_LIST).fixes(fix))
}

/// Known blocks that may not share this result with the rest of it.
fn intruders(result: Node, content: Node) -> Option<Finding> {
    let exclusive =
        content.items().filter_map(Node::tag).find(|tag| matches!(*tag, "search_result" | "tool_reference"));
    let (rule, only, cause) = match exclusive {
        _ if result.is_true("is_error") => (
            &NON_TEXT_ERROR_RESULT,
            "text",
            "A result that is marked as an error may hold only text.".to_owned(),
        ),
        Some(tag) => (&MIXED_RESULT_CONTENT, tag, format!("A result with a `{tag}` may hold nothing else.")),
        None => return None,
    };
    let others: Vec<_> = content
        .items()
        .filter(|item| item.tag().is_some_and(|tag| tag != only && api::result_block().tagged(tag).is_some()))
        .collect();
    let finding = rule.at(others.first()?.get("type")?.span(), cause);
    let can_move =
        others.iter().all(|item| matches!(item.tag(), Some("text" | "image" | "document" | "search_result")));
    let last_result = result.parent()?.items().filter(|block| block.tag() == Some("tool_result")).last()?;
    let mut ops = match others.len() == content.items().count() {
        true => vec![Op::set(content, Piece::string(super::content::FAILURE_NOTE))],
        false => others.iter().map(|&item| Op::remove(item)).collect(),
    };
    ops.push(Op::After(last_result.span(), others.iter().map(|&item| Piece::copy(item)).collect()));
    Some(finding.fixes(can_move.then(|| Fix::unsafe_edit("Move it behind the results", ops))))
}
