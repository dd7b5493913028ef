//! The MCP clients: where each keeps its servers, and how it reads them.

#[derive(Debug)]
pub struct Client {
    /// The name in `[mcp-clients]`.
    pub id: &'static str,
    pub name: &'static str,
    /// How the paths of its files end.
    pub paths: &'static [&'static str],
    pub servers_key: &'static str,
    pub counts_milliseconds: bool,
}

impl PartialEq for Client {
    fn eq(&self, other: &Client) -> bool {
        std::ptr::eq(self, other)
    }
}

const fn client(
    id: &'static str,
    name: &'static str,
    paths: &'static [&'static str],
    milliseconds: bool,
) -> Client {
    Client { id, name, paths, servers_key: "mcpServers", counts_milliseconds: milliseconds }
}

pub static CLIENTS: &[Client] = &[
    client("claude-code", "Claude Code", &[".mcp.json", ".claude.json", "managed-mcp.json"], true),
    client("claude-desktop", "Claude Desktop", &["claude_desktop_config.json"], false),
    client("cursor", "Cursor", &[".cursor/mcp.json"], false),
    Client { servers_key: "servers", ..client("vscode", "VS Code", &[".vscode/mcp.json"], false) },
    client("windsurf", "Windsurf", &["windsurf/mcp_config.json", ".codeium/mcp_config.json"], false),
    client("cline", "Cline", &["cline_mcp_settings.json", ".cline/mcp.json"], false),
    client("roo-code", "Roo Code", &[".roo/mcp.json", "mcp_settings.json"], false),
    client("kiro", "Kiro", &[".kiro/settings/mcp.json"], false),
    client("amazon-q", "Amazon Q CLI", &[".amazonq/mcp.json", "amazonq/mcp.json"], true),
    client("gemini-cli", "Gemini CLI", &[".gemini/settings.json", "gemini-cli/settings.json"], true),
    client("copilot-cli", "Copilot CLI", &[".copilot/mcp-config.json", ".github/mcp.json"], true),
    Client {
        servers_key: "mcp",
        ..client("opencode", "OpenCode", &["opencode.json", "opencode.jsonc"], true)
    },
];

pub fn by_id(id: &str) -> Option<&'static Client> {
    CLIENTS.iter().find(|client| client.id == id)
}

pub fn by_path(path: &std::path::Path) -> Option<&'static Client> {
    CLIENTS.iter().find(|client| client.paths.iter().any(|ending| path.ends_with(ending)))
}
