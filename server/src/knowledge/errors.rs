//! Errors that no rule stands for. Phrases are in lower case, without quotes and backticks.

/// Claude Code's own summaries of a rejected history, which have neither an id nor an index.
pub static CLIENT_WORDINGS: &[&str] =
    &["tool use concurrency", "tool_history_mismatch", "in conversation history"];

/// Faults that no offline check can see, and what each means.
pub static UNSEEN_FAULTS: &[(&[&str], &str)] = &[
    (
        &["cannot be modified", "bound to a different conversation", "invalid signature"],
        "A thinking block, or the history before it, changed after it was signed. No offline check can see that. \
         Restore the history as it was sent, or remove the thinking blocks.",
    ),
    (
        &["prompt is too long", "input is too long", "exceed context limit", "too many total text bytes"],
        "This is not a fault in the history's structure: it is too long for the model. Compact or trim it.",
    ),
    (
        &[
            "rate_limit_error",
            "rate limit",
            "overloaded",
            "usage limit",
            "internal server error",
            "request timed out",
            "connection error",
        ],
        "This is not a fault in the history: the service was busy, unreachable, or at a limit. Try again later.",
    ),
    (
        &[
            "authentication_error",
            "permission_error",
            "credit balance",
            "invalid x-api-key",
            "invalid api key",
            "oauth token",
        ],
        "This is not a fault in the history: it is about the key or the account.",
    ),
    (
        &["not_found_error", "model identifier is invalid"],
        "This is not a fault in the history: the model or resource is not available to this account.",
    ),
    (
        &["content filtering policy", "usage policy"],
        "This is not a fault in the history's structure: the content was refused.",
    ),
    (
        &["unable to download the file"],
        "This is not a fault in the history's structure: the API could not fetch a file that it names.",
    ),
    (
        &["schema is too complex"],
        "The strict schemas are too complex to compile, by a limit that is not published. Make fewer tools strict.",
    ),
];
