//! Telling a repeat log from other JSON.

use crate::syntax::json::Node;

pub const SESSIONS: &[&str] = &["interactive", "non_interactive"];
pub const REASONS: &[&str] = &["elicitation_unanswered", "elicitation_timeout", "outcome_unknown", "none"];
pub const REQUIRED: [&str; 5] = ["session", "tool", "status", "reason", "repeat"];

/// Many other files have a `session`, so it also takes one of the log's own values, or nearly all its keys.
pub fn is_log(root: Node) -> bool {
    if root.has("resultType") || root.get("session").is_none() && !(root.has("tool") && root.has("reason")) {
        return false;
    }
    let keys = REQUIRED.iter().filter(|key| root.get(key).is_some()).count();
    let has_own = |key, values: &[&str]| root.string(key).is_some_and(|value| values.contains(&value));
    has_own("session", &SESSIONS[1..])
        || has_own("reason", &REASONS[..3])
        || keys >= 3 && has_own("session", SESSIONS)
        || keys >= 4 && root.get("repeat").is_some()
}
