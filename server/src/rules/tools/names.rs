//! The names of tools, which calls, references and `tool_choice` repeat.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::display::quote;
use crate::base::text::Span;
use crate::conversation::Conversation;
use crate::knowledge::{fields, tools};
use crate::model::{HashedStr, Head, HeadKind, MarkKind, MessageFacts};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// A tool's name is not 1 to 128 letters, digits, `_` and `-`.
    ///
    /// The fix respells it in the calls and in `tool_choice` too. Your code must then know it by the new name.
    INVALID_TOOL_NAME: "invalid-tool-name", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["name: string should match pattern", "name: string should have at most"],
    example: Example::fields(r#"
        "tools": [{"name": "weather«.¦_»now", "input_schema": {"type": "object"}}]"#);

    /// Two tools have the same name.
    ///
    /// Built-in tools count, and so do the `computer` and `browser` toolsets.
    DUPLICATE_TOOL_NAME: "duplicate-tool-name", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["tool names must be unique"],
    example: Example::fields(r#"
        "tools": [
          {"type": "web_search_20250305", "name": "web_search"},
          {"name": "«web¦wiki»_search", "input_schema": {"type": "object"}}
        ]"#);

    /// The history refers to a tool that the request does not define.
    ///
    /// A deferred tool must stay in `tools` for as long as a `tool_reference` names it.
    UNKNOWN_TOOL_REFERENCE: "unknown-tool-reference", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["not found in available tools"],
    example: Example::fields(r#"
        "tools": [
          {"name": "find_tools", "input_schema": {"type": "object"}}«¦,»
          «¦{"name": "weather", "input_schema": {"type": "object"}, "defer_loading": true}»
        ],
        "messages": [
          {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "find_tools", "input": {}}]},
          {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": [{"type": "tool_reference", "tool_name": "weather"}]}]}
        ]"#);
}

/// Points a reference at the name that it most resembles. `notes2` need not be a slip for `notes1`.
pub fn respell_name(given: &str, meant: &str, op: Op) -> Fix {
    let letters = |name: &str| name.replace(|character: char| character.is_ascii_digit(), "");
    let applicability =
        if letters(given) == letters(meant) { Applicability::Choice } else { Applicability::Unsafe };
    Fix::new(applicability, format!("Use {}", quote(meant)), [op])
}

pub fn inspect_duplicates(root: Node, found: &mut Vec<Finding>) {
    let mut seen: FxHashMap<&str, Node> = FxHashMap::default();
    let mut taken: FxHashSet<_> =
        Head::tool_entries(root).filter_map(|tool| tool.string("name")).map(str::to_owned).collect();
    let is_custom = |tool: &Node| matches!(tool.tag(), None | Some("custom"));
    for (index, tool) in Head::tool_entries(root).enumerate() {
        let toolset = tool
            .tag()
            .filter(|&tag| tag != tools::MCP_TOOLSET)
            .and_then(|tag| tools::family(tag).strip_suffix("_toolset"));
        let Some((name, node)) =
            toolset.zip(tool.get("type")).or_else(|| tool.string("name").zip(tool.get("name")))
        else {
            continue;
        };
        let Some(earlier) = seen.insert(name, tool) else { continue };
        let fix = match [tool, earlier].into_iter().find(is_custom).and_then(|custom| custom.get("name")) {
            _ if earlier.raw() == tool.raw() => Fix::safe_edit("Remove the copy", [Op::remove(tool)]),
            Some(custom) => {
                let new = fields::unused_identifier(name, tools::LONGEST_NAME, index + 1, |name| {
                    taken.insert(name.to_owned())
                });
                Fix::unsafe_edit(
                    format!("Rename the custom tool to {}", quote(&new)),
                    [Op::set_string(custom.span(), &new)],
                )
            }
            None => Fix::editor_choice("Remove this entry", [Op::remove(tool)]),
        };
        let finding =
            DUPLICATE_TOOL_NAME.at(node.span(), format!("An earlier tool is also named {}.", quote(name)));
        found.push(finding.related(earlier.opening(), "the earlier tool").fix(fix));
    }
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    let Some(head) = conversation.head.filter(|head| head.kind != HeadKind::History) else { return };
    if head.tools.iter().any(|tool| tool.has_invalid_name) {
        invalid_names(conversation, head, found);
    }
    let names_all = head.is_request()
        && !head.continues_thread
        && !head.has_unnamed_tools()
        && !conversation.facts.contains(MessageFacts::GAP);
    if !names_all || !conversation.facts.contains(MessageFacts::MARKS) {
        return;
    }
    let mut defined: Option<FxHashSet<_>> = None;
    for mark in conversation.marks() {
        let MarkKind::Reference(name) = mark.kind else { continue };
        let late = conversation
            .marks()
            .filter_map(|mark| if let MarkKind::Definition(name) = mark.kind { Some(name) } else { None });
        if !defined
            .get_or_insert_with(|| head.tools.iter().map(|tool| tool.name.hash).chain(late).collect())
            .contains(&name)
        {
            found.push(
                UNKNOWN_TOOL_REFERENCE
                    .at(mark.span, format!("No tool is named {}.", conversation.quote(mark.span))),
            );
        }
    }
}

fn invalid_names(conversation: &Conversation, head: &Head, found: &mut Vec<Finding>) {
    let calls = conversation
        .pairing()
        .calls
        .iter()
        .map(|call| (call.block.name.hash, call.block.place(call.block.name)));
    let references = conversation.marks().filter_map(|mark| {
        if let MarkKind::Reference(name) = mark.kind { Some((name, mark.span)) } else { None }
    });
    let chosen = head.chosen_tool.and_then(|name| Some((name.hash, conversation.in_head(name.span)?)));
    let mut uses: FxHashMap<u64, Vec<Span>> = FxHashMap::default();
    calls.chain(references).chain(chosen).for_each(|(name, span)| uses.entry(name).or_default().push(span));
    let mut taken: FxHashSet<_> = head.tools.iter().map(|tool| tool.name.hash).collect();
    for (index, tool) in head.tools.iter().enumerate().filter(|(_, tool)| tool.has_invalid_name) {
        let Some(span) = conversation.in_head(tool.name.span) else { return };
        let old = conversation.string(span);
        let new = fields::unused_identifier(&old, tools::LONGEST_NAME, index + 1, |name| {
            taken.insert(HashedStr::hash(name))
        });
        let ops = uses
            .remove(&tool.name.hash)
            .unwrap_or_default()
            .into_iter()
            .chain([span])
            .map(|span| Op::set_string(span, &new));
        let cause = format!(
            "The name {} must be 1 to {} letters, digits, `_` and `-`.",
            quote(&old),
            tools::LONGEST_NAME
        );
        found.push(
            INVALID_TOOL_NAME
                .at(span, cause)
                .fix(Fix::unsafe_edit(format!("Rename it to {} everywhere", quote(&new)), ops)),
        );
    }
}
