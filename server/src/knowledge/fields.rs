//! The fields of a request and of the objects in it.

use super::models::EFFORTS;

#[derive(Debug)]
pub struct Field {
    pub name: &'static str,
    pub value: Value,
    pub required: bool,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Any,
    String,
    Number,
    Boolean,
    Array,
    /// One of these strings, as far as is known.
    OneOf(&'static [&'static str]),
    /// An object with these fields. With none listed it takes any.
    Object(&'static [Field]),
}

use Value::{Any, Array, Boolean, Number, Object, OneOf, String};

pub const fn optional(name: &'static str, value: Value, doc: &'static str) -> Field {
    Field { name, value, required: false, doc }
}

pub const fn required(name: &'static str, value: Value, doc: &'static str) -> Field {
    Field { name, value, required: true, doc }
}

pub const ROLES: &[&str] = &["user", "assistant", "system"];
pub const TOOL_CHOICES: &[&str] = &["auto", "any", "tool", "none"];
pub const THINKING_TYPES: &[&str] = &["adaptive", "enabled", "disabled", "between_tools"];
pub const THINKING_DISPLAYS: &[&str] = &["summarized", "omitted", "updates", "titles"];
pub const CACHE_TTLS: &[&str] = &["5m", "1h"];
pub const PARALLEL_FLAG: &str = "disable_parallel_tool_use";

pub const CACHE_CONTROL: Field = optional(
    "cache_control",
    Object(&[
        required("type", OneOf(&["ephemeral"]), "The kind of cache entry."),
        optional("ttl", OneOf(CACHE_TTLS), "How long the entry lives. One-hour markers must come first."),
    ]),
    "Caches the prompt up to here. A request may have four markers.",
);

const OUTPUT_CONFIG: Field = optional(
    "output_config",
    Object(&[
        optional("effort", OneOf(EFFORTS), "How much the model thinks and writes. Levels vary by model."),
        optional("format", Object(&[]), "A JSON Schema that the reply must follow."),
        optional("task_budget", Object(&[]), "A token budget for the whole task."),
    ]),
    "Effort, and the format of the reply.",
);

const TOOL_CHOICE: &[Field] = &[
    required("type", OneOf(TOOL_CHOICES), "`any` and `tool` force a call, `none` forbids one."),
    optional("name", String, "The tool to call, when `type` is `tool`."),
    optional(PARALLEL_FLAG, Boolean, "Allows at most one call a turn."),
];

const THINKING: &[Field] = &[
    required("type", OneOf(THINKING_TYPES), "`adaptive` lets the model decide; `enabled` takes a budget."),
    optional("budget_tokens", Number, "With `enabled`: at least 1024, and less than `max_tokens`."),
    optional("display", OneOf(THINKING_DISPLAYS), "How much of the thinking is returned."),
    optional(
        "block_binding",
        Object(&[]),
        "What happens to a thinking block when the history before it changed.",
    ),
];

pub static REQUEST: &[Field] = &[
    optional("model", String, "The model that answers. Bedrock and Vertex take it in the URL instead."),
    optional("max_tokens", Number, "The most tokens to generate, thinking included. 0 only warms the cache."),
    optional("messages", Array, "The conversation. Neighbours with one role are joined into one turn."),
    optional("system", Any, "The system prompt: a string or a list of text blocks."),
    optional("tools", Array, "The tools that the model may call."),
    optional("tool_choice", Object(TOOL_CHOICE), "Whether the model may, must or must not call a tool."),
    optional("thinking", Object(THINKING), "How the model reasons before it answers."),
    OUTPUT_CONFIG,
    CACHE_CONTROL,
    optional("stop_sequences", Array, "Strings that end the reply."),
    optional("stream", Boolean, "Returns the reply as server-sent events."),
    optional(
        "metadata",
        Object(&[optional("user_id", String, "An opaque id of the end user.")]),
        "Data about the request. Only `user_id` is allowed.",
    ),
    optional("container", Any, "The code execution container to reuse: `container.id` of the last response."),
    optional("service_tier", OneOf(&["auto", "standard_only"]), "Whether priority capacity may be used."),
    optional("speed", String, "The inference speed. Not available in a batch."),
    optional("inference_geo", String, "The region where inference runs."),
    optional("diagnostics", Object(&[]), "Asks for diagnostics in the response."),
    optional(
        "temperature",
        Number,
        "Randomness, from 0 to 1. Removed from 4.7 on and in API version 2026-10-21.",
    ),
    optional(
        "top_p",
        Number,
        "Nucleus sampling, from 0 to 1. Removed from 4.7 on and in API version 2026-10-21.",
    ),
    optional(
        "top_k",
        Number,
        "Samples from the top K tokens. Removed from 4.7 on and in API version 2026-10-21.",
    ),
    optional("mcp_servers", Array, "Remote MCP servers, each used through one `mcp_toolset` (beta)."),
    optional("context_management", Object(&[]), "Edits that clear or compact old context (beta)."),
    optional("compaction", Object(&[]), "Asks for the conversation to be compacted (beta)."),
    optional(
        "thread",
        Object(&[]),
        "Keeps the history on the server; `continue` sends only new turns (beta).",
    ),
    optional("resumption", Object(&[]), "Resumes an interrupted response (beta)."),
    optional("fallbacks", Any, "Models to try after a refusal (beta)."),
    optional("fallback_credit_token", Any, "Carries credit over to a retry on a fallback model (beta)."),
    optional("billing_policy", Object(&[]), "Who is billed for the request (beta)."),
    optional("server_timeout_minutes", Number, "How long the server may work, from 15 to 60 (beta)."),
    optional("output_format", Object(&[]), "Deprecated: use `output_config.format`."),
    optional("anthropic_version", String, "The API version, which Bedrock and Vertex take in the body."),
    optional("anthropic_beta", Array, "Beta features, which Bedrock takes in the body."),
    optional("betas", Array, "An SDK argument that becomes the `anthropic-beta` header."),
    optional("user_profile_id", String, "An SDK argument that becomes a header."),
    optional("workspace_id", String, "An SDK argument that becomes a header."),
];

pub static MESSAGE: &[Field] = &[
    required("role", OneOf(ROLES), "Who speaks. Tool results are sent as `user`."),
    optional("content", Any, "A string or a list of blocks. Tool results must come before anything else."),
    optional("clear_at", OneOf(&["next_user_message"]), "When a system message stops applying."),
    OUTPUT_CONFIG,
];

pub fn find(fields: &'static [Field], name: &str) -> Option<&'static Field> {
    fields.iter().find(|field| field.name == name)
}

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
) -> std::string::String {
    let respelled =
        text.replace(|character: char| !character.is_ascii_alphanumeric() && character != '-', "_");
    let stem = if respelled.is_empty() { "unnamed" } else { &respelled };
    let suffixes = ["".to_owned()].into_iter().chain((first_suffix..).map(|number| format!("_{number}")));
    let mut candidates =
        suffixes.map(|suffix| stem[..stem.len().min(longest - suffix.len())].to_owned() + &suffix);
    candidates.find(|candidate| claim(candidate)).unwrap_or_default()
}
