//! Fields that people carry over from other APIs, and what each should be.

use super::types::Object;
use super::{api, near_miss, tools};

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
    /// The SDK takes it, and does not send it.
    Argument,
    /// The same, but it sends the members.
    Hoist,
}

use Remedy::{Argument, Convert, Hoist, Nest, Remove, Rename, RenameAsList};

type Mistakes = &'static [(&'static str, Remedy)];

/// These are evidence that a body is meant for Chat Completions.
static OF_OPENAI: Mistakes = &[
    ("stop", RenameAsList("stop_sequences")),
    ("max_completion_tokens", Rename("max_tokens")),
    ("max_output_tokens", Rename("max_tokens")),
    ("user", Nest("metadata", "user_id")),
    ("reasoning_effort", Nest("output_config", "effort")),
    ("response_format", Convert("`output_config.format`")),
    ("parallel_tool_calls", Convert("`tool_choice.disable_parallel_tool_use`")),
    ("functions", Convert("`tools`")),
    ("n", Remove),
    ("seed", Remove),
    ("frequency_penalty", Remove),
    ("presence_penalty", Remove),
    ("logit_bias", Remove),
    ("logprobs", Remove),
    ("stream_options", Remove),
];

static IN_REQUEST: Mistakes = &[
    ("response_mime_type", Remove),
    ("response_schema", Convert("`output_config.format`")),
    ("safety_settings", Remove),
    ("extra_body", Hoist),
    ("extra_headers", Argument),
    ("extra_query", Argument),
    ("timeout", Argument),
];

static IN_MESSAGE: Mistakes = &[
    ("name", Remove),
    ("tool_calls", Convert("`tool_use` blocks")),
    ("tool_call_id", Convert("a `tool_result` block")),
];

/// What a response has beside `role` and `content`.
pub static OF_RESPONSE: &[&str] = &["id", "type", "model", "usage", "stop_reason", "stop_sequence"];

static IN_BLOCK: Mistakes = &[("annotations", Remove), ("index", Remove), ("partial_json", Remove)];
static IN_CALL: Mistakes = &[("text", Convert("a `text` block"))];
static IN_RESULT: Mistakes = &[("tool_call_id", Rename("tool_use_id"))];
static IN_TOOL: Mistakes = &[("parameters", Rename("input_schema")), ("inputSchema", Rename("input_schema"))];

/// Keys that may hold a prompt, a reply or a tool's output, wherever they stand.
pub static MAY_HOLD_WORDS: &[&str] = &[
    "text",
    "content",
    "thinking",
    "input",
    "source",
    "data",
    "url",
    "title",
    "context",
    "system",
    "messages",
    "cited_text",
];

/// What else people call a field. It counts only where the object takes that field, and lacks it.
static SYNONYMS: &[(&str, &[&str])] = &[
    ("input", &["arguments", "args", "parameters"]),
    ("text", &["content", "value"]),
    ("content", &["text", "output", "result"]),
    ("tool_use_id", &["id", "call_id", "tool_id"]),
    ("name", &["tool_name"]),
    ("input_schema", &["schema"]),
    ("media_type", &["mime_type", "mimeType"]),
    ("budget_tokens", &["budget", "max_tokens"]),
    ("system", &["system_prompt"]),
    ("params", &["body", "request"]),
];

/// What else people call a value. It counts only where that value is allowed.
static WORDS: &[(&str, &[&str])] = &[
    ("any", &["required"]),
    ("auto", &["default"]),
    ("standard_only", &["standard"]),
    ("completed", &["success", "ok", "done"]),
    ("failed", &["error", "failure"]),
    ("json_schema", &["json", "json_object"]),
    ("url", &["image_url"]),
    ("1h", &["60m", "3600", "3600s", "1hr"]),
    ("5m", &["300", "300s", "5min"]),
];

fn remedy(mistakes: Mistakes, key: &str) -> Option<Remedy> {
    mistakes.iter().find(|(mistake, _)| *mistake == key).map(|(_, remedy)| *remedy)
}

pub fn is_of_openai(key: &str) -> bool {
    remedy(OF_OPENAI, key).is_some()
}

pub fn remedy_in(object: &Object, key: &str) -> Option<Remedy> {
    let tables: [(bool, &[Mistakes]); 6] = [
        (*object == api::REQUEST, &[OF_OPENAI, IN_REQUEST]),
        (*object == api::TOOL, &[IN_TOOL]),
        (*object == api::TOOL_USE_BLOCK, &[IN_CALL]),
        (*object == api::TOOL_RESULT_BLOCK, &[IN_RESULT]),
        (api::MESSAGE.includes(object), &[IN_MESSAGE]),
        (api::CONTENT_BLOCK.includes(object), &[IN_BLOCK]),
    ];
    tables
        .iter()
        .filter(|(applies, _)| *applies)
        .flat_map(|(_, tables)| *tables)
        .find_map(|table| remedy(table, key))
}

pub fn synonyms(key: &str) -> impl Iterator<Item = &'static str> {
    SYNONYMS.iter().filter(move |(_, others)| others.contains(&key)).map(|(field, _)| *field)
}

/// The known word that is misspelled, has another name, or lacks its date. One with another date is merely new.
pub fn word_meant_by(word: &str, known: impl Iterator<Item = &'static str> + Clone) -> Option<&'static str> {
    let is_synonym =
        |known: &&str| WORDS.iter().any(|(meant, others)| meant == known && others.contains(&word));
    let undated = known.clone().filter(|known| tools::family(known) == word).max();
    let is_new_version =
        word != tools::family(word) && known.clone().any(|known| tools::family(known) == tools::family(word));
    let slip = || near_miss(word, known.clone()).filter(|_| !is_new_version);
    known.clone().find(is_synonym).or(undated).or_else(slip)
}

pub fn boolean_meant_by(word: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let is_true = is_any(["true", "yes", "on", "1"]);
    (is_true || is_any(["false", "no", "off", "0"])).then_some(is_true)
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
