//! Web tools that filter their results by running code.

use crate::base::Severity;
use crate::base::display::quote;
use crate::knowledge::tools;
use crate::model::options::Options;
use crate::model::{Head, Tool};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// A dynamic web tool would run code where code cannot run.
    ///
    /// Web search and fetch from version 20260209 on are called from code unless `allowed_callers` is
    /// `["direct"]`. A model without programmatic tool calling rejects that. With `zero-data-retention` set
    /// in `turnlint.toml` it is a warning on any model, since such a request is not eligible.
    DIRECT_CALLER_REQUIRED: "direct-caller-required", Error,
    case: Case::body(Scope::Messages, MayAccept),
    api_errors: ["does not support programmatic tool calling"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "tools": [{"type": "web_search_20260209", "name": "web_search"«¦, "allowed_callers": ["direct"]»}]"#);

    /// An old code execution tool stands beside a dynamic web tool.
    ///
    /// The web tool brings its own code execution, and the two names collide. Use `code_execution_20260120` or
    /// later, or leave the entry out.
    OUTDATED_CODE_EXECUTION: "outdated-code-execution", Error,
    case: Case::body(Scope::Messages, MayAccept),
    api_errors: ["auto-injecting tools would conflict"],
    example: Example::fields(r#"
        "tools": [
          {"type": "web_search_20260209", "name": "web_search"},
          {"type": "code_execution_«20250825¦20260120»", "name": "code_execution"}
        ]"#);
}

pub fn inspect(root: Node, head: &Head, options: &Options, found: &mut Vec<Finding>) {
    let entries =
        || Head::tool_entries(root).filter_map(|entry| Some((entry, entry.get("type")?, entry.tag()?)));
    let mut dynamic =
        entries().filter(|&(entry, _, tag)| tools::is_dynamic(tag) && Tool::read(entry).runs_from_code);
    let Some(first) = dynamic.next() else { return };
    let unable = head.model.filter(|model| !model.programmatic);
    for (entry, type_value, tag) in [first].into_iter().chain(dynamic) {
        let finding = DIRECT_CALLER_REQUIRED
            .at(type_value.span(), format!("{} filters its results by running code", quote(tag)));
        let finding = match unable {
            Some(model) => {
                Finding { cause: format!("{}, which `{}` cannot do.", finding.cause, model.id), ..finding }
            }
            None if options.organization.zero_data_retention => {
                let cause =
                    format!("{}, so the request is not eligible for zero data retention.", finding.cause);
                Finding { cause, severity: Severity::Warning, ..finding }
            }
            None => break,
        };
        let direct = Op::put(entry, "allowed_callers", Piece::Array(vec![Piece::string("direct")]));
        found.push(finding.fix(Fix::unsafe_edit("Let only the model call it", [direct])));
    }
    let is_outdated = |tag: &str| {
        tools::find(tag).is_some()
            && tools::family(tag) == tools::CODE_EXECUTION
            && tag < tools::DYNAMIC_CODE_EXECUTION
    };
    for (entry, type_value, tag) in entries().filter(|&(_, _, tag)| unable.is_none() && is_outdated(tag)) {
        let newer = tools::DYNAMIC_CODE_EXECUTION;
        let cause =
            format!("{} collides with the code execution that {} brings.", quote(tag), quote(first.2));
        let finding = OUTDATED_CODE_EXECUTION
            .at(type_value.span(), cause)
            .related(first.1.span(), "the dynamic web tool")
            .fix(Fix::unsafe_edit(format!("Use `{newer}`"), [Op::set_string(type_value.span(), newer)]))
            .fix(Fix::editor_choice("Remove the entry", [Op::remove(entry)]));
        found.push(finding);
    }
}
