//! `thinking` and `output_config.effort`.

use crate::base::Severity;
use crate::base::display::alternatives;
use crate::conversation::Conversation;
use crate::knowledge::models::{EFFORTS, Model};
use crate::knowledge::{api, near_miss};
use crate::model::{Head, MessageFacts, Thinking};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::{Node, Tree};

const LEAST_BUDGET: i64 = 1024;

rules! {
    effect: REJECTED;

    /// The model does not take this `thinking.type`.
    ///
    /// `enabled` with a budget ends with 4.6, `adaptive` starts there, and the newest models cannot be `disabled`.
    THINKING_TYPE_UNSUPPORTED: "thinking-type-unsupported", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["thinking.type.enabled is not supported", "thinking.type.disabled is not supported", "thinking.type.between_tools is not supported", "adaptive thinking is not supported", "input tag adaptive found using type does not match any of the expected tags"],
    example: Example::fields(r#"
        "thinking": {"type": «"enabled", "budget_tokens": 1024¦"adaptive"»}"#);

    /// Thinking is off at effort `xhigh` or `max`, on a model that allows that only up to `high`.
    THINKING_OFF_HIGH_EFFORT: "thinking-off-high-effort", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["is not supported when thinking is disabled"],
    example: Example::fields(r#"
        "model": "claude-opus-5",
        "thinking": {"type": "disabled"},
        "output_config": {"effort": "«max¦high»"}"#);

    /// A system message changes the effort while thinking is off, which Sonnet 5.5 and Haiku 5.5 do not allow.
    EFFORT_CHANGE_WITHOUT_THINKING: "effort-change-without-thinking", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["effort cannot change when thinking is disabled"],
    example: Example::fields(r#"
        "model": "claude-haiku-5-5",
        "thinking": {"type": "«disabled¦adaptive»"},
        "output_config": {"effort": "high"},
        "messages": [{"role": "user", "content": "Is it raining in Oslo?"}, {"role": "system", "output_config": {"effort": "low"}}]"#);

    /// `budget_tokens` is absent or below 1024.
    THINKING_BUDGET_TOO_SMALL: "thinking-budget-too-small", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["budget_tokens: input should be greater than or equal to", "budget_tokens: field required"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "thinking": {"type": "enabled", "budget_tokens": «500¦1024»}"#);

    /// `budget_tokens` is not less than `max_tokens`, which includes it.
    ///
    /// With tools it is a warning, since a beta lifts the limit, except on Haiku 4.5 and Opus 4.6.
    THINKING_BUDGET_EXCEEDS_MAX: "thinking-budget-exceeds-max", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["max_tokens must be greater than thinking.budget_tokens"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "max_tokens": «2048¦10048»,
        "thinking": {"type": "enabled", "budget_tokens": 8000}"#);

    /// `thinking` has a field or a value that its type does not take.
    INVALID_THINKING_CONFIG: "invalid-thinking-config", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["budget_tokens: extra inputs are not permitted", "display: extra inputs are not permitted", "display: input should be"],
    example: Example::fields(r#"
        "thinking": {"type": "adaptive"«, "budget_tokens": 1024¦»}"#);

    /// The model does not take this `output_config.effort`.
    EFFORT_UNSUPPORTED: "effort-unsupported", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["does not support effort level", "does not support the effort parameter"],
    example: Example::fields(r#"
        "model": "claude-opus-4-6",
        "output_config": {"effort": "«xhigh¦high»"}"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let effort = root.path(&["output_config", "effort"]);
    found.extend(effort.zip(head.model).and_then(|(effort, model)| unsupported_effort(effort, model)));
    let Some((thinking, kind)) = root.get("thinking").and_then(|thinking| Some((thinking, thinking.tag()?)))
    else {
        return;
    };
    if let Some(finding) = head.model.and_then(|model| unsupported_type(root, thinking, model)) {
        return found.push(finding);
    }
    if kind == "enabled" {
        found.extend(budget(root, head, thinking));
    }
    if let Some((effort, model)) = effort.zip(head.model).filter(|(effort, _)| {
        head.thinking == Thinking::Off && matches!(effort.as_str(), Some("xhigh" | "max"))
    }) && model.thinks_at_high_effort
    {
        let finding = THINKING_OFF_HIGH_EFFORT
            .at(effort.span(), format!("On `{}`, thinking can be off only up to effort `high`.", model.id));
        found.push(finding.fix(Fix::unsafe_edit("Use `high`", [Op::set_string(effort.span(), "high")])));
    }
}

/// With no level in the request, the first message to name one may be naming the default.
pub fn check(conversation: &Conversation, head: &Head, found: &mut Vec<Finding>) {
    let Some(model) =
        head.model.filter(|model| model.changes_effort_only_when_thinking && head.thinking == Thinking::Off)
    else {
        return;
    };
    let mut in_effect = head.effort;
    for (_, entry) in conversation.entries_with(MessageFacts::SYSTEM) {
        let message = Tree::parse(conversation.text.slice(entry.span()));
        let Some((span, level)) = message.root().and_then(Head::effort_in) else { continue };
        let (span, kept) = (span.shifted(entry.span().start), *in_effect.get_or_insert(level));
        if level != kept {
            let cause = format!("With thinking off, `{}` cannot change its effort from `{kept}`.", model.id);
            let fix =
                Fix::unsafe_edit(format!("Keep `{kept}`"), [Op::set_string(span, kept)]).dropping([span]);
            found.push(EFFORT_CHANGE_WITHOUT_THINKING.at(span, cause).fix(fix));
        }
    }
}

fn unsupported_type(root: Node, thinking: Node, model: &Model) -> Option<Finding> {
    let (tag, kind) = (thinking.get("type")?, thinking.tag()?);
    let takes = |kind| model.thinking.contains(&kind);
    // `between_tools` is known to fail only where thinking cannot be switched off at all.
    if takes(kind)
        || api::THINKING_CONFIG.tagged(kind).is_none()
        || kind == "between_tools" && takes("disabled")
    {
        return None;
    }
    let switch = |to: &str, op: Option<Op>| {
        Fix::unsafe_edit(format!("Use `{to}`"), op.into_iter().chain([Op::set_string(tag.span(), to)]))
    };
    let has_room = root.get("max_tokens").and_then(Node::as_integer).is_none_or(|most| most > LEAST_BUDGET);
    let fix = match kind {
        "enabled" => switch("adaptive", thinking.get("budget_tokens").map(Op::remove)),
        "adaptive" if has_room => switch(
            "enabled",
            (!thinking.has("budget_tokens"))
                .then(|| Op::put(thinking, "budget_tokens", Piece::literal(LEAST_BUDGET))),
        ),
        "disabled" if takes("between_tools") => switch("between_tools", None),
        _ => Fix::removing("Remove `thinking`", thinking),
    };
    Some(
        THINKING_TYPE_UNSUPPORTED
            .at(
                tag.span(),
                format!(
                    "On `{}`, the `type` of `thinking` must be {}.",
                    model.id,
                    alternatives(model.thinking)
                ),
            )
            .fix(fix),
    )
}

fn budget(root: Node, head: &Head, thinking: Node) -> Option<Finding> {
    let node = thinking.field("budget_tokens")?;
    let budget = node.as_integer()?;
    let limit =
        root.get("max_tokens").and_then(|limit| Some((limit, limit.as_integer().filter(|&most| most > 0)?)));
    let raise = |(limit, most): (Node, i64), budget: i64| {
        let raised = head.model.map_or(i64::MAX, |model| model.max_output).min(budget.saturating_add(most));
        (raised > budget).then(|| Op::set(limit, Piece::literal(raised)))
    };
    if budget < LEAST_BUDGET {
        let room =
            limit.filter(|(_, most)| *most <= LEAST_BUDGET).and_then(|limit| raise(limit, LEAST_BUDGET));
        let fix = Fix::unsafe_edit(
            format!("Make it {LEAST_BUDGET}"),
            room.into_iter().chain([Op::put(thinking, "budget_tokens", Piece::literal(LEAST_BUDGET))]),
        );
        return Some(
            THINKING_BUDGET_TOO_SMALL
                .at(node.span(), format!("`budget_tokens` must be at least {LEAST_BUDGET}."))
                .fix(fix),
        );
    }
    let limit = limit.filter(|(_, most)| budget >= *most)?;
    let may_interleave = !head.tools.is_empty() && head.model.is_none_or(|model| model.interleaved_budget);
    let finding = THINKING_BUDGET_EXCEEDS_MAX
        .at(node.span(), format!("The thinking budget must be less than `max_tokens`, which is {}.", limit.1))
        .severity(Severity::error_if(!may_interleave))
        .related(limit.0.span(), "the limit")
        .fixes(raise(limit, budget).map(|op| Fix::unsafe_edit("Raise `max_tokens` by the budget", [op])));
    Some(if may_interleave {
        finding.effect("The API rejects this without the interleaved-thinking beta.")
    } else {
        finding
    })
}

fn unsupported_effort(effort: Node, model: &Model) -> Option<Finding> {
    let taken = model.efforts?;
    let level = effort.as_str().filter(|level| !taken.contains(level))?;
    let lower = EFFORTS[..EFFORTS.iter().position(|known| *known == level).unwrap_or(0)]
        .iter()
        .copied()
        .rfind(|known| taken.contains(known));
    let fix = match lower.or_else(|| near_miss(level, taken.iter().copied())) {
        Some(nearest) => {
            Fix::unsafe_edit(format!("Use `{nearest}`"), [Op::set_string(effort.span(), nearest)])
        }
        None => Fix::removing_field(effort),
    };
    let levels = if taken.is_empty() {
        "no effort".to_owned()
    } else {
        format!("only effort {}", alternatives(taken))
    };
    Some(EFFORT_UNSUPPORTED.at(effort.span(), format!("`{}` takes {levels}.", model.id)).fix(fix))
}
