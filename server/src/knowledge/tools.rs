//! What the API's types do not say about the built-in tools.

use super::api;
use super::types::Object;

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

/// A built-in tool.
pub fn find(tool_type: &str) -> Option<&'static Object> {
    api::TOOL_UNION.tagged(tool_type).filter(|&tool| *tool != api::TOOL)
}

/// The `name` that an entry must have. Toolsets have none.
pub fn name_of(tool: &Object) -> Option<&'static str> {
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
