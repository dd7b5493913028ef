//! Errors that no rule stands for. Phrases are in lower case, without quotes and backticks.

use super::pasted::Pasted;

pub struct UnseenFault {
    phrases: &'static [&'static str],
    pub blame: Blame,
    pub meaning: &'static str,
}

/// What draws an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Signature,
    Length,
    /// Something else in the messages.
    History,
    /// Nothing in the messages.
    Elsewhere,
}

pub fn unseen(error: &Pasted) -> Option<&'static UnseenFault> {
    UNSEEN_FAULTS.iter().find(|fault| fault.phrases.iter().any(|phrase| error.says(phrase)))
}

pub fn is_client_wording(error: &Pasted) -> bool {
    CLIENT_WORDINGS.iter().any(|wording| error.says(wording))
}

/// Claude Code's own summaries of a rejected history, which have neither an id nor an index.
static CLIENT_WORDINGS: &[&str] =
    &["tool use concurrency", "tool_history_mismatch", "in conversation history"];

/// Faults that no offline check can see, and what each means.
static UNSEEN_FAULTS: &[UnseenFault] = &[
    UnseenFault {
        phrases: &[
            "cannot be modified",
            "bound to a different conversation",
            "invalid signature",
            "invalid data in redacted_thinking",
        ],
        blame: Blame::Signature,
        meaning: "A thinking block, or the history before it, changed after it was signed. No offline check can see that. \
         Restore the history as it was sent, or remove the thinking blocks.",
    },
    UnseenFault {
        phrases: &[
            "prompt is too long",
            "input is too long",
            "exceed context limit",
            "too many total text bytes",
            "prompt_too_long",
        ],
        blame: Blame::Length,
        meaning: "This is not a fault in the history's structure: it is too long for the model. Compact or trim it.",
    },
    UnseenFault {
        phrases: &[
            "rate_limit_error",
            "rate limit",
            "overloaded",
            "usage limit",
            "extra usage",
            "internal server error",
            "request timed out",
            "connection error",
        ],
        blame: Blame::Elsewhere,
        meaning: "This is not a fault in the history: the service was busy, unreachable, or at a limit. Try again later.",
    },
    UnseenFault {
        phrases: &[
            "authentication_error",
            "permission_error",
            "credit balance",
            "invalid x-api-key",
            "invalid api key",
            "oauth token",
            "organization has been disabled",
        ],
        blame: Blame::Elsewhere,
        meaning: "This is not a fault in the history: it is about the key or the account.",
    },
    UnseenFault {
        phrases: &["not_found_error", "model identifier is invalid"],
        blame: Blame::Elsewhere,
        meaning: "This is not a fault in the history: the model or resource is not available to this account.",
    },
    UnseenFault {
        phrases: &["content filtering policy", "usage policy"],
        blame: Blame::Elsewhere,
        meaning: "This is not a fault in the history's structure: the content was refused.",
    },
    UnseenFault {
        phrases: &["unable to download the file"],
        blame: Blame::History,
        meaning: "This is not a fault in the history's structure: the API could not fetch a file that it names.",
    },
    UnseenFault {
        phrases: &["schema is too complex"],
        blame: Blame::Elsewhere,
        meaning: "The strict schemas are too complex to compile, by a limit that is not published. Make fewer tools strict.",
    },
];
