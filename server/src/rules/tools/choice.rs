//! `tool_choice`.

use super::names::respell_name;
use crate::base::display::quote;
use crate::knowledge::fields::PARALLEL_FLAG;
use crate::knowledge::near_miss;
use crate::model::{Head, Thinking};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// `tool_choice` is not an object of type `auto`, `any`, `tool` or `none`, or it is `tool` with no `name`.
    ///
    /// The fix converts OpenAI's strings and function object.
    INVALID_TOOL_CHOICE: "invalid-tool-choice", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["tool_choice: input", "tool_choice.tool.name: field required"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object"}}],
        "tool_choice": «"required"¦{"type": "any"}»"#);

    /// `tool_choice` names a tool that is not in `tools`.
    UNKNOWN_TOOL_CHOICE: "unknown-tool-choice", Error,
    case: Case::body(Scope::RequestWithAllTools, MayAccept),
    api_errors: ["not found in provided tools"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object"}}],
        "tool_choice": {"type": "tool", "name": "«wether¦weather»"}"#);

    /// `tool_choice` forces a call, but there are no tools.
    TOOL_CHOICE_WITHOUT_TOOLS: "tool-choice-without-tools", Error,
    case: Case::body(Scope::RequestWithAllTools, MayAccept),
    api_errors: ["may only be specified while providing tools"],
    example: Example::fields(r#"
        «¦"tools": [{"name": "weather", "input_schema": {"type": "object"}}],»
        "tool_choice": {"type": "any"}"#);

    /// `tool_choice` forces a call, on a model that cannot be forced.
    ///
    /// Use `auto`, with `strict` or an instruction.
    FORCED_TOOL_CHOICE_UNSUPPORTED: "forced-tool-choice-unsupported", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["tool and any are not supported for this model"],
    example: Example::fields(r#"
        "model": "claude-opus-5-6",
        "tools": [{"name": "weather", "input_schema": {"type": "object"}}],
        "tool_choice": {"type": "«any¦auto»"}"#);

    /// `tool_choice` forces a call while thinking is `enabled`. Adaptive thinking allows it.
    THINKING_WITH_FORCED_TOOL: "thinking-with-forced-tool", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["thinking may not be enabled when tool_choice forces"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "thinking": {"type": "enabled", "budget_tokens": 1024},
        "tools": [{"name": "weather", "input_schema": {"type": "object"}}],
        "tool_choice": {"type": "«any¦auto»"}"#);

    /// A setting does not go with a tool that code may call.
    ///
    /// `tool_choice` cannot name a tool whose `allowed_callers` lacks `direct`, and such a tool's schema cannot be
    /// recursive. `strict` and `disable_parallel_tool_use` are not supported with it, which is a warning.
    PROGRAMMATIC_CONFLICT: "programmatic-conflict", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["circular $ref detected"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object"}, "allowed_callers": ["code_execution_20260120"«¦, "direct"»]}],
        "tool_choice": {"type": "tool", "name": "weather"}"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let Some(choice) = root.field("tool_choice") else { return };
    found.extend(of_function(choice).or_else(|| forced(root, head, choice)));
    let is_code_callable = head.tools.iter().any(|tool| tool.family.is_empty() && tool.runs_from_code);
    if is_code_callable && let Some(flag) = choice.set_flag(PARALLEL_FLAG) {
        found.push(super::schemas::unsupported_from_code(flag));
    }
}

/// OpenAI's way to name a tool.
fn of_function(choice: Node) -> Option<Finding> {
    if choice.tag().map_or(!choice.has("function"), |tag| tag != "function") {
        return None;
    }
    // Written anew, it would lose the flag.
    let name =
        choice.path(&["function", "name"]).or(choice.field("name")).filter(|_| !choice.has(PARALLEL_FLAG));
    let meant = name.map(|name| Piece::tagged("tool", [("name", Piece::copy(name))]));
    let fix = meant.map(|meant| Fix::unsafe_edit("Write it in this API's form", [Op::set(choice, meant)]));
    let cause = "A `tool_choice` that names a tool has the type `tool`, and a `name`.";
    Some(INVALID_TOOL_CHOICE.at(choice.get("type").map_or(choice.opening(), Node::span), cause).fixes(fix))
}

fn forced(root: Node, head: &Head, choice: Node) -> Option<Finding> {
    let tag = choice.get("type").filter(|tag| matches!(tag.as_str(), Some("any" | "tool")))?;
    let relax = || {
        Fix::unsafe_edit(
            "Use `auto`",
            choice.get("name").map(Op::remove).into_iter().chain([Op::set_string(tag.span(), "auto")]),
        )
    };
    if let Some(model) = head.model.filter(|model| !model.forced_tool_choice) {
        return Some(
            FORCED_TOOL_CHOICE_UNSUPPORTED
                .at(tag.span(), format!("`{}` cannot be forced to call a tool.", model.id))
                .fix(relax()),
        );
    }
    if head.thinking == Thinking::Budgeted
        && head.model.is_none_or(|model| model.thinking.contains(&"enabled"))
    {
        return Some(
            THINKING_WITH_FORCED_TOOL
                .at(tag.span(), "A call cannot be forced while thinking is `enabled`.")
                .fix(relax()),
        );
    }
    let has_tools = root.field("tools").is_some_and(|tools| !tools.is_empty())
        || head.has_mcp_servers
        || root.has("functions");
    if !has_tools {
        let finding =
            TOOL_CHOICE_WITHOUT_TOOLS.at(tag.span(), "This forces a call, but the request has no tools.");
        return Some(finding.fix(Fix::removing("Remove `tool_choice`", choice)));
    }
    if tag.as_str() != Some("tool") {
        return None;
    }
    let name = choice.get("name")?;
    let Some(tool) = root.list("tools").find(|tool| tool.string("name") == name.as_str()) else {
        let given = name.as_str()?;
        let nearest = near_miss(given, root.list("tools").filter_map(|tool| tool.string("name")));
        let fix = nearest.map(|nearest| respell_name(given, nearest, Op::set_string(name.span(), nearest)));
        let finding = UNKNOWN_TOOL_CHOICE.at(name.span(), format!("No tool is named {}.", quote(given)));
        return (!head.has_unnamed_tools() && !head.tools.is_empty()).then(|| finding.fixes(fix));
    };
    let callers = tool.get("allowed_callers").filter(|callers| {
        callers.is_array() && callers.items().all(|caller| caller.as_str() != Some("direct"))
    })?;
    let fix = Fix::unsafe_edit(
        "Let the model call it too",
        [Op::Append(callers.span(), vec![Piece::string("direct")])],
    );
    Some(
        PROGRAMMATIC_CONFLICT
            .at(name.span(), "Only code may call this tool, so the model cannot be forced to.")
            .related(callers.key_span(), "its callers")
            .fix(fix),
    )
}
