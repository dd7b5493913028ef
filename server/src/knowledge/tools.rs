//! What the API's types do not say about the built-in tools.

use super::api;
use super::fields::Value::{Any, Array, Boolean, Number, Object, String};
use super::fields::{CACHE_CONTROL, Field, optional, required};

#[derive(Debug)]
pub struct Builtin {
    /// Oldest first.
    pub types: &'static [&'static str],
    /// The `name` that an entry must have. Toolsets have none.
    pub name: Option<&'static str>,
    /// The names in its `server_tool_use` blocks. Empty for a tool that the client runs.
    pub server_calls: &'static [&'static str],
    pub doc: &'static str,
    pub fields: &'static [Field],
}

use super::types;

pub const WEB_SEARCH: &str = "web_search";
pub const WEB_FETCH: &str = "web_fetch";
pub const CODE_EXECUTION: &str = "code_execution";
pub const MCP_TOOLSET: &str = "mcp_toolset";
pub const AGENT_TOOLSET_PREFIX: &str = "agent_toolset_";
pub const WAIT_TYPE: &str = "wait_20261101";
pub const LONGEST_NAME: usize = 128;
pub const DOMAIN_LISTS: [&str; 2] = ["allowed_domains", "blocked_domains"];

/// The oldest code execution that dynamic web tools work beside.
pub const DYNAMIC_CODE_EXECUTION: &str = "code_execution_20260120";

/// From this version on, a web tool filters its results by running code.
const FIRST_DYNAMIC_DATE: &str = "20260209";

/// What a tool's `configs` entry in Managed Agents lacks.
pub const MESSAGES_ONLY_FIELDS: &[&str] = &[
    "max_uses",
    "citations",
    "cache_control",
    "allowed_callers",
    "defer_loading",
    "strict",
    "use_cache",
    "response_inclusion",
];

pub static SHARED_FIELDS: &[Field] = &[
    optional("name", String, "What the model calls the tool: up to 128 letters, digits, `_` and `-`."),
    CACHE_CONTROL,
    optional("allowed_callers", Array, "Who may call it: `direct`, or a code execution version."),
    optional("defer_loading", Boolean, "Keeps the tool out of the prompt until a search finds it."),
    optional("strict", Boolean, "Guarantees that the input follows the schema, which limits the schema."),
];

pub static CUSTOM_FIELDS: &[Field] = &[
    optional("description", String, "What the tool does and when to use it."),
    optional("input_schema", Any, "The JSON Schema of the input. Its root must have `\"type\": \"object\"`."),
    optional("input_examples", Array, "Example inputs that follow the schema."),
    optional("eager_input_streaming", Boolean, "Streams the input without waiting for valid JSON."),
];

const MAX_USES: Field = optional("max_uses", Number, "The most calls in one request.");
const ALLOWED: Field =
    optional("allowed_domains", Array, "The only hosts to use, subdomains included. No scheme.");
const BLOCKED: Field =
    optional("blocked_domains", Array, "Hosts never to use. Not together with `allowed_domains`.");
const INCLUSION: Field = optional("response_inclusion", Any, "Which results the response includes.");
const CONFIGS: Field = optional("configs", Any, "Settings for single tools of the set.");

const fn builtin(
    types: &'static [&'static str],
    name: Option<&'static str>,
    server_calls: &'static [&'static str],
    doc: &'static str,
    fields: &'static [Field],
) -> Builtin {
    Builtin { types, name, server_calls, doc, fields }
}

#[rustfmt::skip]
pub static BUILTINS: &[Builtin] = &[
    builtin(&["web_search_20250305", "web_search_20260209", "web_search_20260318"], Some(WEB_SEARCH), &[WEB_SEARCH],
        "Searches the web, on the server. From 20260209 on it filters results by running code.",
        &[MAX_USES, ALLOWED, BLOCKED, optional("user_location", Object(&[]), "Localises results."), INCLUSION]),
    builtin(&["web_fetch_20250910", "web_fetch_20260209", "web_fetch_20260309", "web_fetch_20260318"],
        Some(WEB_FETCH), &[WEB_FETCH],
        "Fetches a page, on the server. From 20260209 on it filters results by running code.", &[
            MAX_USES, ALLOWED, BLOCKED, INCLUSION,
            optional("citations", Object(&[]), "Whether the reply may cite fetched pages."),
            optional("max_content_tokens", Number, "Cuts a fetched page to this length."),
            optional("url_sources", Any, "Where URLs to fetch may come from."),
            optional("use_cache", Boolean, "Whether a cached copy of a page will do."),
        ]),
    builtin(&["code_execution_20250522", "code_execution_20250825", DYNAMIC_CODE_EXECUTION, "code_execution_20260521"],
        Some(CODE_EXECUTION), &[CODE_EXECUTION, "bash_code_execution", "text_editor_code_execution"],
        "Runs code in a container on the server.", &[]),
    builtin(&["tool_search_tool_regex", "tool_search_tool_regex_20251119"], Some("tool_search_tool_regex"),
        &["tool_search_tool_regex"], "Finds deferred tools by a regular expression, on the server.", &[]),
    builtin(&["tool_search_tool_bm25", "tool_search_tool_bm25_20251119"], Some("tool_search_tool_bm25"),
        &["tool_search_tool_bm25"], "Finds deferred tools by keywords, on the server.", &[]),
    builtin(&["advisor_20260301"], Some("advisor"), &["advisor"], "Consults another model, on the server (beta).", &[
        required("model", String, "The model that advises."),
        MAX_USES,
        optional("caching", Any, "Caches the advisor's prompt."),
        optional("max_tokens", Number, "The longest advice, at least 1024."),
    ]),
    builtin(&[MCP_TOOLSET], None, &[], "The tools of one entry of `mcp_servers` (beta).", &[
        required("mcp_server_name", String, "The `name` of the server."),
        optional("default_config", Object(&[]), "Settings for every tool of the server."),
        CONFIGS,
        optional("tools", Any, "The server's tools."),
    ]),
    builtin(&["bash_20241022", "bash_20250124"], Some("bash"), &[], "A shell that your code runs.", &[]),
    builtin(&["text_editor_20250429", "text_editor_20250728"], Some("str_replace_based_edit_tool"), &[],
        "A file editor that your code runs.", &[optional("max_characters", Number, "Cuts a viewed file.")]),
    builtin(&["text_editor_20241022", "text_editor_20250124"], Some("str_replace_editor"), &[],
        "A file editor that your code runs, for older models.", &[]),
    builtin(&["memory_20250818"], Some("memory"), &[], "A folder of notes that your code keeps.", &[]),
    builtin(&["computer_20241022", "computer_20250124", "computer_20251124"], Some("computer"), &[],
        "A screen, mouse and keyboard that your code drives (beta).", &[
            required("display_width_px", Number, "The width of the screen."),
            required("display_height_px", Number, "The height of the screen."),
            optional("display_number", Number, "The X11 display."),
            optional("enable_zoom", Boolean, "Lets the model zoom into a region."),
        ]),
    builtin(&["computer_toolset_20260801"], None, &[], "Computer use as a set of tools that your code runs.", &[CONFIGS]),
    builtin(&["browser_toolset_20260801"], None, &[], "A browser as a set of tools that your code runs.", &[CONFIGS]),
    builtin(&[WAIT_TYPE], Some("wait"), &[], "Lets the model wait for calls that are still running.",
        &[optional("max_wait_seconds", Number, "The longest wait.")]),
];

pub static TYPE_FIELD: &[Field] =
    &[optional("type", String, "A built-in tool and its version, or `custom`.")];

/// The fields of an entry of this type, beyond those that all share.
pub fn own_fields(tool_type: Option<&str>) -> &'static [Field] {
    match tool_type {
        None | Some("custom") => CUSTOM_FIELDS,
        Some(tool_type) => BUILTINS
            .iter()
            .find(|builtin| builtin.types.contains(&tool_type))
            .map_or(&[], |builtin| builtin.fields),
    }
}

/// A built-in tool.
pub fn find(tool_type: &str) -> Option<&'static types::Object> {
    api::TOOL_UNION.tagged(tool_type).filter(|&tool| *tool != api::TOOL)
}

/// The `name` that an entry must have. Toolsets have none.
pub fn name_of(tool: &types::Object) -> Option<&'static str> {
    tool.field("name")?.value.words.first().copied()
}

/// The tool behind a `server_tool_use` of this name. Its name is its family too.
pub fn serving(call_name: &str) -> Option<&'static str> {
    let name =
        *api::SERVER_TOOL_USE_BLOCK.field("name")?.value.words.iter().find(|&&name| name == call_name)?;
    Some(if name.ends_with(CODE_EXECUTION) { CODE_EXECUTION } else { name })
}

/// A tool type without its date, so that a version newer than the table still has its family.
pub fn family(tool_type: &str) -> &str {
    super::models::without_date(tool_type, '_').unwrap_or(tool_type)
}

pub fn is_of_known_family(tool_type: &str) -> bool {
    let stem = family(tool_type);
    find(tool_type).is_some()
        || stem != tool_type && api::TOOL_UNION.tags().any(|known| family(known) == stem)
}

pub fn is_dynamic(tool_type: &str) -> bool {
    let stem = family(tool_type);
    [WEB_SEARCH, WEB_FETCH].contains(&stem)
        && tool_type[stem.len()..].trim_start_matches('_') >= FIRST_DYNAMIC_DATE
}
