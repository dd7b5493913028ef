//! What each model accepts. A model that is not listed gets no model rules.

#[derive(Debug)]
pub struct Model {
    /// Without a platform prefix or a date.
    pub id: &'static str,
    pub prefill: bool,
    /// Whether `temperature`, `top_p` and `top_k` may differ from their defaults.
    pub sampling: bool,
    /// Whether `temperature` and `top_p` may both be set.
    pub mixes_sampling: bool,
    /// The values of `thinking.type` that it takes.
    pub thinking: &'static [&'static str],
    /// Whether it thinks when the request does not say.
    pub thinks_by_default: bool,
    /// Whether thinking can be switched off only up to effort `high`.
    pub thinks_at_high_effort: bool,
    /// Whether a system message can change the effort only while thinking is on.
    pub changes_effort_only_when_thinking: bool,
    /// Whether a beta lets the thinking budget pass `max_tokens` when there are tools.
    pub interleaved_budget: bool,
    pub forced_tool_choice: bool,
    /// Whether it can call tools from code.
    pub programmatic: bool,
    /// Versions of built-in tools that it is known to refuse, and where.
    pub refused_tools: &'static [(&'static str, Refusal)],
    pub system_role: SystemRole,
    /// `None` if they are not known.
    pub efforts: Option<&'static [&'static str]>,
    pub max_output: i64,
    /// Whether its context window is 200k tokens, which allows fewer images and PDF pages.
    pub has_small_window: bool,
    /// Whether a thinking signature also covers everything before its block.
    pub binds_signatures: bool,
    pub strict_limits: StrictLimits,
}

/// The most strict tools, optional parameters and union-typed parameters in one request.
#[derive(Clone, Copy, Debug)]
pub struct StrictLimits(pub [usize; 3]);

pub const USUAL_STRICT_LIMITS: StrictLimits = StrictLimits([20, 24, 16]);
const RAISED_STRICT_LIMITS: StrictLimits = StrictLimits([256, usize::MAX, usize::MAX]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemRole {
    Read,
    Ignored,
    Refused,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Everywhere,
    OnFirstParty,
}

const OLD_COMPUTERS: &[(&str, Refusal)] =
    &[("computer_20250124", Refusal::Everywhere), ("computer_20251124", Refusal::OnFirstParty)];

pub const EFFORTS: &[&str] = &["low", "medium", "high", "xhigh", "max"];

/// The newest generation. Each other row says how it differs.
const NEWEST: Model = Model {
    id: "",
    prefill: false,
    sampling: false,
    mixes_sampling: false,
    thinking: &["adaptive"],
    thinks_by_default: true,
    thinks_at_high_effort: false,
    changes_effort_only_when_thinking: false,
    interleaved_budget: false,
    forced_tool_choice: false,
    programmatic: true,
    refused_tools: &[],
    system_role: SystemRole::Read,
    efforts: Some(EFFORTS),
    max_output: 128_000,
    has_small_window: false,
    binds_signatures: true,
    strict_limits: USUAL_STRICT_LIMITS,
};
const VERSION_5: Model = Model {
    thinking: &["adaptive", "disabled"],
    forced_tool_choice: true,
    binds_signatures: false,
    ..NEWEST
};
const VERSION_4_8: Model = Model { thinks_by_default: false, ..VERSION_5 };
const VERSION_4_6: Model = Model {
    sampling: true,
    thinking: &["adaptive", "enabled", "disabled"],
    system_role: SystemRole::Refused,
    efforts: Some(&["low", "medium", "high", "max"]),
    ..VERSION_4_8
};
const VERSION_4_5: Model =
    Model { prefill: true, thinking: &["enabled", "disabled"], max_output: 64_000, ..VERSION_4_6 };
const SONNET_4: Model =
    Model { efforts: None, system_role: SystemRole::Unknown, interleaved_budget: true, ..VERSION_4_5 };

/// Anthropic's own API no longer has these, nor any model before version 4.
const RETIRED: &[&str] =
    &["claude-mythos-preview", "claude-sonnet-4-5", "claude-opus-4-1", "claude-opus-4", "claude-sonnet-4"];

pub static MODELS: &[Model] = &[
    Model { id: "claude-opus-5-6", strict_limits: RAISED_STRICT_LIMITS, ..NEWEST },
    Model {
        id: "claude-sonnet-5-6",
        refused_tools: &[("computer_20251124", Refusal::Everywhere)],
        strict_limits: RAISED_STRICT_LIMITS,
        ..NEWEST
    },
    Model { id: "claude-fable-5-2", refused_tools: OLD_COMPUTERS, ..NEWEST },
    Model { id: "claude-mythos-5-2", refused_tools: OLD_COMPUTERS, ..NEWEST },
    Model { id: "claude-opus-5-5", refused_tools: OLD_COMPUTERS, ..NEWEST },
    Model {
        id: "claude-sonnet-5-5",
        refused_tools: OLD_COMPUTERS,
        thinking: &["adaptive", "between_tools"],
        thinks_at_high_effort: true,
        changes_effort_only_when_thinking: true,
        ..NEWEST
    },
    Model {
        id: "claude-haiku-5-5",
        refused_tools: OLD_COMPUTERS,
        thinks_at_high_effort: true,
        changes_effort_only_when_thinking: true,
        binds_signatures: true,
        ..VERSION_5
    },
    Model { id: "claude-fable-5-1", ..NEWEST },
    Model { id: "claude-mythos-5-1", binds_signatures: false, ..NEWEST },
    Model { id: "claude-fable-5", thinking: &["adaptive"], ..VERSION_5 },
    Model { id: "claude-mythos-5", thinking: &["adaptive"], ..VERSION_5 },
    Model { id: "claude-opus-5", thinks_at_high_effort: true, ..VERSION_5 },
    Model { id: "claude-sonnet-5", system_role: SystemRole::Ignored, ..VERSION_5 },
    Model { id: "claude-opus-4-8", ..VERSION_4_8 },
    Model { id: "claude-opus-4-7", system_role: SystemRole::Refused, ..VERSION_4_8 },
    Model { id: "claude-opus-4-6", ..VERSION_4_6 },
    Model { id: "claude-sonnet-4-6", interleaved_budget: true, ..VERSION_4_6 },
    Model {
        id: "claude-opus-4-5",
        efforts: Some(&["low", "medium", "high"]),
        interleaved_budget: true,
        ..VERSION_4_5
    },
    Model {
        id: "claude-haiku-4-5",
        efforts: Some(&[]),
        programmatic: false,
        has_small_window: true,
        ..VERSION_4_5
    },
    Model { id: "claude-sonnet-4-5", ..SONNET_4 },
    Model { id: "claude-sonnet-4", mixes_sampling: true, ..SONNET_4 },
];

pub fn is_claude(id: &str) -> bool {
    id.contains("claude-")
}

/// Matches exactly, since `claude-opus-5` is a prefix of models with other rules.
pub fn find(id: &str) -> Option<&'static Model> {
    let id = plain_id(id)?;
    MODELS.iter().find(|model| model.id == id)
}

fn plain_id(id: &str) -> Option<&str> {
    let id = id[id.find("claude-")?..].split(['@', ':', '[']).next()?;
    let id = id.strip_suffix("-v1").unwrap_or(id);
    Some(without_date(id, '-').or(id.strip_suffix("-0")).unwrap_or(id))
}

/// Whether the id is in the form of Anthropic's own API, and not of a cloud platform or a gateway.
pub fn is_first_party(id: &str) -> bool {
    id.starts_with("claude-") && !id.contains(['@', ':'])
}

pub fn is_retired(id: &str) -> bool {
    plain_id(id).is_some_and(|id| RETIRED.contains(&id)) || version(id).is_some_and(|(major, _)| major < 4)
}

/// The version in an id such as `claude-sonnet-4-5` or `claude-3-5-haiku-20241022`.
fn version(id: &str) -> Option<(u8, u8)> {
    let parts = id[id.find("claude-")?..].split(['-', '.', '@', ':', '[']);
    let mut numbers =
        parts.skip_while(|part| part.parse::<u8>().is_err()).map_while(|part| part.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

/// Whether it is a Claude model that came out after these tables were made, and so may take what they do not list.
pub fn is_newer(id: &str) -> bool {
    is_claude(id) && find(id).is_none() && version(id).is_none_or(|version| version > (4, 5))
}

/// Older models take a `top_p` of -1 for "not set".
pub fn refuses_unset_top_p(id: &str) -> bool {
    !is_newer(id) && version(id).is_some_and(|version| version >= (4, 1))
}

/// The usual limits held for every model before version 5, listed or not. Of a newer one nothing is known.
pub fn strict_limits(id: &str) -> Option<StrictLimits> {
    let is_old = version(id).is_some_and(|(major, _)| major < 5);
    find(id).map(|model| model.strict_limits).or(is_old.then_some(USUAL_STRICT_LIMITS))
}

/// `name` without its last part, if that is a date such as `20250305`.
pub fn without_date(name: &str, separator: char) -> Option<&str> {
    let (rest, date) = name.rsplit_once(separator)?;
    (date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit())).then_some(rest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_match_exactly_apart_from_platform_and_date() {
        let found = |id| super::find(id).map(|model| model.id);
        assert_eq!(found("us.anthropic.claude-haiku-4-5-20251001-v1:0"), Some("claude-haiku-4-5"));
        assert_eq!(found("claude-opus-4-5@20251101"), Some("claude-opus-4-5"));
        assert_eq!(found("claude-opus-5-5"), Some("claude-opus-5-5"));
        assert_eq!(found("claude-opus-5-9"), None);
    }
}
