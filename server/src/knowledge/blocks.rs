//! The types of content block.

use super::fields::Value::{Any, Array, Boolean, Object, OneOf, String};
use super::fields::{CACHE_CONTROL, Field, optional, required};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    System,
    /// Not one of the three, or not readable.
    Unknown,
}

impl Role {
    pub fn named(name: &str) -> Role {
        [Role::User, Role::Assistant, Role::System]
            .into_iter()
            .find(|role| role.name() == name)
            .unwrap_or(Role::Unknown)
    }

    pub fn name(self) -> &'static str {
        match self {
            Role::User => "user",
            Role::Assistant => "assistant",
            Role::System => "system",
            Role::Unknown => "unknown",
        }
    }
}

/// What a block means to the rules that look across messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Text,
    Thinking,
    Call,
    Result,
    ServerCall,
    ServerResult,
    Other,
}

#[derive(Debug)]
pub struct BlockType {
    pub name: &'static str,
    pub kind: BlockKind,
    /// The one role that may hold it, if only one may.
    pub role: Option<Role>,
    pub doc: &'static str,
    pub fields: &'static [Field],
}

pub const RESULT_STATUSES: &[&str] = &["running", "completed", "failed"];

/// What may stand in the content of a `tool_result`.
pub const RESULT_CONTENT: &[&str] =
    &["text", "image", "document", "search_result", "tool_reference", "browser_state"];

pub static TYPE_FIELD: &[Field] = &[required("type", String, "The kind of block.")];

const CALLER: Field =
    optional("caller", Object(&[]), "Who made the call: the model directly, or code that it ran.");
const CALL_ID: Field = required("id", String, "The id that this call's result repeats.");
const INPUT: Field = required("input", Any, "The arguments, as an object.");
const NAME: Field = required("name", String, "The tool that is called.");
const TOOLSET: Field =
    optional("toolset_name", String, "The toolset of the call. Its result must repeat it.");
const ANSWERS: Field = required("tool_use_id", String, "The id of the call that this answers.");
const IS_ERROR: Field =
    optional("is_error", Boolean, "Marks a failed call. The content must then be non-empty text.");
const SOURCE: Field =
    required("source", Object(&[]), "Where the data is: `base64`, `url`, `file` or `text`.");
const CITATIONS: Field =
    optional("citations", Object(&[]), "Whether the reply may cite this. All or none must.");

const fn block(
    name: &'static str,
    kind: BlockKind,
    role: Option<Role>,
    doc: &'static str,
    fields: &'static [Field],
) -> BlockType {
    BlockType { name, kind, role, doc, fields }
}

const fn server_result(name: &'static str) -> BlockType {
    const FIELDS: &[Field] =
        &[ANSWERS, optional("content", Any, "What the tool returned."), IS_ERROR, CALLER, CACHE_CONTROL];
    let doc = "The result of a call that the API ran itself. Send it back unchanged.";
    block(name, BlockKind::ServerResult, ASSISTANT, doc, FIELDS)
}

const USER: Option<Role> = Some(Role::User);
const ASSISTANT: Option<Role> = Some(Role::Assistant);

#[rustfmt::skip]
pub static BLOCK_TYPES: &[BlockType] = &[
    block("text", BlockKind::Text, None, "Plain text.", &[
        required("text", String, "The text. It may not be empty."),
        optional("citations", Array, "The sources of this text, in an assistant message."),
        CACHE_CONTROL,
    ]),
    block("tool_use", BlockKind::Call, ASSISTANT, "A call that your code runs. The next user turn must answer it.",
        &[CALL_ID, NAME, INPUT, CALLER, TOOLSET, CACHE_CONTROL]),
    block("tool_result", BlockKind::Result, USER, "The answer to a `tool_use`. Results come first in their turn.", &[
        ANSWERS,
        optional("content", Any, "What the tool returned: a string or a list of blocks."),
        IS_ERROR,
        optional("status", OneOf(RESULT_STATUSES), "`running` keeps the call open for a later result."),
        TOOLSET,
        CACHE_CONTROL,
    ]),
    block("thinking", BlockKind::Thinking, ASSISTANT, "The model's reasoning. Send it back unchanged.", &[
        required("thinking", String, "The reasoning, which may be empty."),
        optional("signature", String, "Proves that the API wrote this block. It cannot be made up."),
    ]),
    block("redacted_thinking", BlockKind::Thinking, ASSISTANT, "Encrypted reasoning. Send it back unchanged.",
        &[optional("data", String, "The encrypted reasoning.")]),
    block("image", BlockKind::Other, USER, "A JPEG, PNG, GIF or WebP image.", &[SOURCE, CACHE_CONTROL]),
    block("document", BlockKind::Other, None, "A PDF or text document.", &[
        SOURCE,
        optional("title", String, "The document's title."),
        optional("context", String, "Text about the document that is not cited."),
        CITATIONS,
        CACHE_CONTROL,
    ]),
    block("search_result", BlockKind::Other, USER, "A search result of your own that the reply may cite.", &[
        required("source", String, "Where the result came from."),
        required("title", String, "The result's title."),
        required("content", Array, "The result's text blocks."),
        CITATIONS,
        CACHE_CONTROL,
    ]),
    block("container_upload", BlockKind::Other, USER, "Puts an uploaded file in the code execution container.",
        &[required("file_id", String, "The id from the Files API."), CACHE_CONTROL]),
    block("server_tool_use", BlockKind::ServerCall, ASSISTANT, "A call that the API runs itself. Never answer it.",
        &[CALL_ID, NAME, INPUT, CALLER, CACHE_CONTROL]),
    block("mcp_tool_use", BlockKind::ServerCall, ASSISTANT, "A call that the API sends to an MCP server.",
        &[CALL_ID, NAME, INPUT, required("server_name", String, "The entry of `mcp_servers`."), CACHE_CONTROL]),
    server_result("web_search_tool_result"),
    server_result("web_fetch_tool_result"),
    server_result("code_execution_tool_result"),
    server_result("bash_code_execution_tool_result"),
    server_result("text_editor_code_execution_tool_result"),
    server_result("tool_search_tool_result"),
    server_result("advisor_tool_result"),
    server_result("mcp_tool_result"),
    block("tool_reference", BlockKind::Other, None, "In a tool result: loads a deferred tool.",
        &[required("tool_name", String, "The tool to load."), CACHE_CONTROL]),
    block("browser_state", BlockKind::Other, None, "In a tool result: the state of the browser.", &[]),
    block("compaction", BlockKind::Other, None, "A summary that stands for everything before it (beta).", &[]),
    block("tool_addition", BlockKind::Other, None, "In a system message: makes a tool available (beta).", &[]),
    block("tool_removal", BlockKind::Other, None, "In a system message: withdraws a tool (beta).", &[]),
    block("mcp_tool_listing", BlockKind::Other, None, "The tools that an MCP server listed (beta).", &[]),
    block("fallback", BlockKind::Other, None, "Marks where a fallback model took over (beta).", &[]),
    block("connector_text", BlockKind::Other, None, "Text between tool calls, as the API returned it.", &[]),
];

pub fn find(name: &str) -> Option<&'static BlockType> {
    BLOCK_TYPES.iter().find(|block| block.name == name)
}
