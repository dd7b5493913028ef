//! What the API's types do not say about content blocks: what each is for, and whose it is.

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
    /// The role that it is written in. Of some, it is not known that another role is refused.
    pub usual_role: Option<Role>,
}

const fn only_in(role: Role, kind: BlockKind, name: &'static str) -> BlockType {
    BlockType { name, kind, role: Some(role), usual_role: Some(role) }
}

const fn usually_in(role: Role, name: &'static str) -> BlockType {
    BlockType { role: None, ..only_in(role, BlockKind::Other, name) }
}

static BLOCK_TYPES: &[BlockType] = &[
    BlockType { name: "text", kind: BlockKind::Text, role: None, usual_role: None },
    only_in(Role::Assistant, BlockKind::Call, "tool_use"),
    only_in(Role::User, BlockKind::Result, "tool_result"),
    only_in(Role::Assistant, BlockKind::Thinking, "thinking"),
    only_in(Role::Assistant, BlockKind::Thinking, "redacted_thinking"),
    only_in(Role::User, BlockKind::Other, "image"),
    only_in(Role::User, BlockKind::Other, "search_result"),
    only_in(Role::User, BlockKind::Other, "container_upload"),
    only_in(Role::Assistant, BlockKind::ServerCall, "server_tool_use"),
    only_in(Role::Assistant, BlockKind::ServerCall, "mcp_tool_use"),
    only_in(Role::Assistant, BlockKind::ServerResult, "web_search_tool_result"),
    only_in(Role::Assistant, BlockKind::ServerResult, "web_fetch_tool_result"),
    only_in(Role::Assistant, BlockKind::ServerResult, "code_execution_tool_result"),
    only_in(Role::Assistant, BlockKind::ServerResult, "bash_code_execution_tool_result"),
    only_in(Role::Assistant, BlockKind::ServerResult, "text_editor_code_execution_tool_result"),
    only_in(Role::Assistant, BlockKind::ServerResult, "tool_search_tool_result"),
    only_in(Role::Assistant, BlockKind::ServerResult, "advisor_tool_result"),
    only_in(Role::Assistant, BlockKind::ServerResult, "mcp_tool_result"),
    usually_in(Role::User, "document"),
    usually_in(Role::User, "tool_reference"),
    usually_in(Role::User, "browser_state"),
    usually_in(Role::System, "tool_addition"),
    usually_in(Role::System, "tool_removal"),
    usually_in(Role::Assistant, "compaction"),
    usually_in(Role::Assistant, "mcp_tool_listing"),
    usually_in(Role::Assistant, "fallback"),
    usually_in(Role::Assistant, "connector_text"),
];

pub fn find(name: &str) -> Option<&'static BlockType> {
    BLOCK_TYPES.iter().find(|block| block.name == name)
}
