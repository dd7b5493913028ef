//! What the API's types do not say about ids and names.

pub const PARALLEL_FLAG: &str = "disable_parallel_tool_use";

/// Whether text may be the id of a call or the name of a tool, length aside.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

pub fn is_server_id(text: &str) -> bool {
    text.strip_prefix("srvtoolu_").is_some_and(|rest| is_identifier(rest) && !rest.contains('-'))
}

/// The identifier nearest to `text` that `claim` accepts, numbered from `first_suffix` if it must be.
pub fn unused_identifier(
    text: &str,
    longest: usize,
    first_suffix: usize,
    mut claim: impl FnMut(&str) -> bool,
) -> String {
    let respelled =
        text.replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_");
    let stem = if respelled.is_empty() { "unnamed" } else { &respelled };
    let suffixes = ["".to_owned()].into_iter().chain((first_suffix..).map(|number| format!("_{number}")));
    let mut candidates =
        suffixes.map(|suffix| stem[..stem.len().min(longest - suffix.len())].to_owned() + &suffix);
    candidates.find(|candidate| claim(candidate)).unwrap_or_default()
}
