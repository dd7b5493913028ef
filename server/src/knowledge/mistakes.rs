//! Fields that people carry over from other APIs, and what each should be.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Remove,
    Rename(&'static str),
    /// The same, for a field that takes only a list.
    RenameAsList(&'static str),
    /// Move it into this object, under this key.
    Nest(&'static str, &'static str),
    /// It has a counterpart of another shape.
    Convert(&'static str),
}

use Remedy::{Convert, Nest, Remove, Rename, RenameAsList};

pub type Mistakes = &'static [(&'static str, Remedy)];

pub static IN_REQUEST: Mistakes = &[
    ("stop", RenameAsList("stop_sequences")),
    ("max_completion_tokens", Rename("max_tokens")),
    ("max_output_tokens", Rename("max_tokens")),
    ("user", Nest("metadata", "user_id")),
    ("reasoning_effort", Nest("output_config", "effort")),
    ("response_format", Convert("output_config.format")),
    ("parallel_tool_calls", Convert("tool_choice.disable_parallel_tool_use")),
    ("functions", Convert("tools")),
    ("n", Remove),
    ("seed", Remove),
    ("frequency_penalty", Remove),
    ("presence_penalty", Remove),
    ("logit_bias", Remove),
    ("logprobs", Remove),
    ("stream_options", Remove),
];

pub static IN_MESSAGE: Mistakes = &[
    ("name", Remove),
    ("tool_calls", Convert("tool_use blocks")),
    ("tool_call_id", Convert("a tool_result block")),
];

/// What a response has beside `role` and `content`.
pub static OF_RESPONSE: &[&str] = &["id", "type", "model", "usage", "stop_reason", "stop_sequence"];

pub static IN_BLOCK: Mistakes = &[
    ("annotations", Remove),
    ("index", Remove),
    ("partial_json", Remove),
    ("tool_call_id", Rename("tool_use_id")),
];

pub static IN_TOOL: Mistakes =
    &[("parameters", Rename("input_schema")), ("inputSchema", Rename("input_schema"))];

pub fn remedy(mistakes: Mistakes, key: &str) -> Option<Remedy> {
    mistakes.iter().find(|(mistake, _)| *mistake == key).map(|(_, remedy)| *remedy)
}

/// Whether a key is one that applications keep beside a conversation or a message, and that the API never takes.
pub fn is_bookkeeping(key: &str) -> bool {
    const KEYS: &[&str] = &[
        "id",
        "uuid",
        "title",
        "timestamp",
        "created",
        "createdat",
        "updated",
        "updatedat",
        "lastmodified",
        "conversationid",
        "chatid",
        "messageid",
        "parentid",
        "pinned",
        "archived",
    ];
    let letters = || key.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
    KEYS.iter().any(|known| known.bytes().eq(letters()))
}
