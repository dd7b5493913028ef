//! `temperature`, `top_p` and `top_k`. Each gets the first of these faults that it has.

use crate::knowledge::models;
use crate::model::Head;
use crate::model::options::ApiVersion;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// The request sets `temperature`, `top_p` or `top_k`, and its model or API version has none.
    ///
    /// Models from 4.7 on take only the defaults. API version 2026-10-21 takes no value on any model; that is reported
    /// only when the version is known.
    SAMPLING_PARAMETER_REMOVED: "sampling-parameter-removed", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["is deprecated for this model"],
    example: Example::fields(r#"
        «"temperature": 0.2¦"output_config": {"effort": "low"}»"#);

    /// `temperature` or `top_p` is outside 0 to 1.
    ///
    /// A `top_p` of -1 means "not set" to models before Opus 4.1. On later ones, the fix removes it.
    SAMPLING_OUT_OF_RANGE: "sampling-out-of-range", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["range: 0..1", "cannot be set to -1"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "temperature": «1.5¦1»"#);

    /// Thinking is on with a `temperature` other than 1, a `top_k`, or a `top_p` below 0.95.
    SAMPLING_WITH_THINKING: "sampling-with-thinking", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["may only be set to 1 when thinking is enabled", "must be unset when thinking is enabled", "or unset when thinking is enabled"],
    example: Example::fields(r#"
        "model": "claude-opus-4-6",
        «"temperature": 0.2,¦»
        "thinking": {"type": "adaptive"}"#);

    /// The request sets both `temperature` and `top_p`, on a model that takes only one.
    TEMPERATURE_WITH_TOP_P: "temperature-with-top-p", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["temperature and top_p cannot both be specified"],
    example: Example::fields(r#"
        "model": "claude-haiku-4-5",
        "temperature": 0.2«,¦»
        «"top_p": 0.9¦»"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    found.extend(["temperature", "top_p", "top_k"].into_iter().filter_map(|key| fault(root, head, key)));
}

fn fault(root: Node, head: &Head, key: &str) -> Option<Finding> {
    let node = root.field(key)?;
    let value = node.as_number()?;
    let (passes_as_default, suits_thinking) = match key {
        "temperature" => (value == 1.0, value == 1.0),
        // 0.99 has been accepted where 1 was not.
        "top_p" => ((0.99..1.0).contains(&value), value >= 0.95),
        // -1 means "not set".
        _ => (value == -1.0, false),
    };
    let finding = if head.api_version == Some(ApiVersion::V2026) {
        SAMPLING_PARAMETER_REMOVED.at(node.key_span(), format!("API version 2026-10-21 has no `{key}`."))
    } else if let Some(model) = head.model.filter(|model| !model.sampling && !passes_as_default) {
        SAMPLING_PARAMETER_REMOVED
            .at(node.key_span(), format!("`{}` does not let you set `{key}`.", model.id))
    } else if key != "temperature" && value == -1.0 {
        head.model_id.as_deref().filter(|id| key == "top_p" && models::refuses_unset_top_p(id))?;
        SAMPLING_OUT_OF_RANGE.at(node.span(), "This model does not take a `top_p` of -1 for \"not set\".")
    } else if head.thinking.is_on() && !suits_thinking {
        SAMPLING_WITH_THINKING.at(node.key_span(), format!("This `{key}` cannot be used with thinking."))
    } else if key != "top_k" && !(0.0..=1.0).contains(&value) {
        let nearest = value.clamp(0.0, 1.0);
        let fix = Fix::unsafe_edit(format!("Make it {nearest}"), [Op::set(node, Piece::literal(nearest))]);
        return Some(
            SAMPLING_OUT_OF_RANGE
                .at(node.span(), format!("`{key}` must be from 0 to 1."))
                .unless_model_is_newer()
                .fix(fix),
        );
    } else {
        let model = head.model.filter(|model| {
            model.sampling && !model.mixes_sampling && key == "top_p" && root.has("temperature")
        })?;
        TEMPERATURE_WITH_TOP_P
            .at(node.key_span(), format!("`{}` takes `temperature` or `top_p`, not both.", model.id))
    };
    Some(finding.fix(Fix::removing(format!("Remove `{key}`"), node)))
}
