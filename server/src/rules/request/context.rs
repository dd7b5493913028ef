//! `context_management`, and the budget of a task.

use crate::model::Head;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

const CLEAR_THINKING: &str = "clear_thinking_20251015";
const COMPACT: &str = "compact_20260112";

rules! {
    effect: REJECTED;

    /// A context edit or the task's budget is out of place or too small.
    ///
    /// The edit that clears thinking must come first, keep at least one turn, and have thinking on. Compaction starts at
    /// 50,000 tokens or more, and a task's budget is at least 20,000.
    INVALID_CONTEXT_EDIT: "invalid-context-edit", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["strategy requires thinking to be enabled"],
    example: Example::fields(r#"
        «¦"thinking": {"type": "adaptive"},»
        "context_management": {"edits": [{"type": "clear_thinking_20251015"}]}"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    found.extend(below(root, &["output_config", "task_budget", "total"], 20_000, "A task's budget"));
    for edit in root.path(&["context_management", "edits"]).into_iter().flat_map(Node::items) {
        found.extend(match edit.tag() {
            Some(CLEAR_THINKING) => clears_nothing(root, head, edit)
                .or_else(|| not_first(edit))
                .or_else(|| below(edit, &["keep", "value"], 1, "The number of turns to keep")),
            Some(COMPACT) => below(edit, &["trigger", "value"], 50_000, "The trigger of a compaction"),
            _ => None,
        });
    }
}

fn below(owner: Node, path: &[&str], least: i64, name: &str) -> Option<Finding> {
    let value = owner.path(path).filter(|value| value.as_integer().is_some_and(|number| number < least))?;
    let fix = Fix::unsafe_edit(format!("Make it {least}"), [Op::set(value, Piece::literal(least))]);
    Some(
        INVALID_CONTEXT_EDIT
            .at(value.span(), format!("{name} must be at least {least}."))
            .unless_model_is_newer()
            .fix(fix),
    )
}

fn clears_nothing(root: Node, head: &Head, edit: Node) -> Option<Finding> {
    let is_off = match root.field("thinking") {
        Some(thinking) => thinking.tag() == Some("disabled"),
        None => !head.model?.thinks_by_default,
    };
    let finding = INVALID_CONTEXT_EDIT
        .at(edit.get("type")?.span(), "This edit clears thinking, which the request has off.");
    is_off.then(|| finding.fix(Fix::removing("Remove the edit", edit)))
}

fn not_first(edit: Node) -> Option<Finding> {
    let first = edit.parent()?.items().next().filter(|first| first.tag() != Some(CLEAR_THINKING))?;
    let fix = Fix::safe_edit(
        "Move the edit to the front",
        [Op::remove(edit), Op::Before(first.span(), vec![Piece::copy(edit)])],
    );
    Some(
        INVALID_CONTEXT_EDIT
            .at(edit.get("type")?.span(), "The edit that clears thinking must be the first.")
            .fix(fix),
    )
}
