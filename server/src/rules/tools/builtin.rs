//! The `type` of a tool, and what follows from it.

use super::names;
use crate::base::Severity;
use crate::base::display::quote;
use crate::knowledge::limits::Platform;
use crate::knowledge::models::{self, Refusal};
use crate::knowledge::{api, near_miss, tools};
use crate::model::Head;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::request::conversions;
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// A tool's `type` is OpenAI's `function`, lacks its date, or is misspelled.
    ///
    /// A version or a tool that is merely new passes in silence.
    UNKNOWN_TOOL_TYPE: "unknown-tool-type", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["does not match any of the expected tags"],
    example: Example::fields(r#"
        "tools": [{"type": "web_search«¦_20250305»", "name": "web_search"}]"#);

    /// A built-in tool does not have the one name that its type takes.
    WRONG_BUILTIN_TOOL_NAME: "wrong-builtin-tool-name", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["name: input should be"],
    example: Example::fields(r#"
        "tools": [{"type": "text_editor_20250728", "name": "«str_replace_editor¦str_replace_based_edit_tool»"}]"#);

    /// The model does not take this version of a built-in tool.
    ///
    /// The newest models take computer use only as `computer_toolset_20260801`, whose calls your code must learn.
    TOOL_UNSUPPORTED_ON_MODEL: "tool-unsupported-on-model", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["does not support tool types"],
    example: Example::fields(r#"
        "model": "claude-opus-5-5",
        "tools": [{"type": «"computer_20251124", "name": "computer", "display_width_px": 1024, "display_height_px": 768¦"computer_toolset_20260801"»}]"#);

    /// Every tool has `defer_loading`, so the model has none with which to find the others.
    ALL_TOOLS_DEFERRED: "all-tools-deferred", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["all tools cannot be deferred"],
    example: Example::fields(r#"
        "tools": [
          {"type": "tool_search_tool_bm25", "name": "tool_search_tool_bm25"«, "defer_loading": true¦»},
          {"name": "weather", "input_schema": {"type": "object"}, "defer_loading": true}
        ]"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    names::inspect_duplicates(root, found);
    found.extend(root.list("tools").filter_map(|tool| refused(head, tool)));
    found.extend(all_deferred(root));
}

fn refused(head: &Head, tool: Node) -> Option<Finding> {
    let model = head.model?;
    let (version, refusal) = model.refused_tools.iter().find(|(version, _)| tool.tag() == Some(version))?;
    let is_first_party =
        head.platform == Platform::Anthropic && head.model_id.as_deref().is_some_and(models::is_first_party);
    let toolset = api::COMPUTER_TOOLSET_20260801.tags[0];
    let marker = tool.field("cache_control").map(|marker| ("cache_control", Piece::copy(marker)));
    let fix = Fix::unsafe_edit(format!("Use `{toolset}`"), [Op::set(tool, Piece::tagged(toolset, marker))]);
    let finding = TOOL_UNSUPPORTED_ON_MODEL
        .at(tool.get("type")?.span(), format!("`{}` does not take `{version}`.", model.id));
    (*refusal == Refusal::Everywhere || is_first_party).then(|| finding.fix(fix))
}

pub fn unknown_type(tool: Node, tag: &str) -> Option<Finding> {
    let node = tool.get("type")?;
    if tag == "function" {
        let fix = conversions::tool(tool.get("function").unwrap_or(tool))
            .map(|custom| Fix::unsafe_edit("Make it a custom tool", [Op::set(tool, custom)]));
        return Some(
            UNKNOWN_TOOL_TYPE
                .at(node.span(), "A custom tool is `{name, description, input_schema}`, not a `function`.")
                .fixes(fix),
        );
    }
    let (versions, family) = (api::TOOL_UNION.tags(), tools::family(tag));
    let meant = near_miss(family, versions.clone().map(tools::family));
    let of_family = || versions.clone().filter(|&version| Some(tools::family(version)) == meant);
    if meant == Some(family) && tag != family && of_family().all(|version| version < tag) {
        return None;
    }
    let has_name = |version: &&str| {
        tools::find(version).is_some_and(|known| tools::name_of(known) == tool.string("name"))
    };
    let respelled = || near_miss(tag, versions.clone()).filter(|_| meant != Some(family));
    let usual = || {
        of_family()
            .filter(|version| !tools::is_dynamic(version))
            .max_by_key(|version| (has_name(version), *version))
    };
    let nearest = respelled().or_else(usual)?;
    let finding = UNKNOWN_TOOL_TYPE
        .at(node.span(), format!("There is no tool of type {}.", quote(tag)))
        .severity(Severity::error_if(Some(tag) == meant))
        .fix(Fix::unsafe_edit(format!("Use `{nearest}`"), [Op::set_string(node.span(), nearest)]));
    Some(finding)
}

fn all_deferred(root: Node) -> Option<Finding> {
    let entries = root.list("tools");
    let search = entries.clone().find(|tool| tool.tag().is_some_and(|tag| tag.starts_with("tool_search")));
    if !entries.clone().all(|tool| tool.is_true("defer_loading")) {
        return None;
    }
    let flag = search.or(entries.clone().next())?.get("defer_loading")?;
    let finding = ALL_TOOLS_DEFERRED
        .at(flag.key_span(), "Every tool has `defer_loading`, and at least one must do without.");
    Some(finding.fix(Fix::removing("Load this tool at once", flag)))
}
