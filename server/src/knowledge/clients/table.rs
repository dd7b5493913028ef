//! One row a client.

use super::Unit::{Milliseconds, Seconds};
use super::{Client, EntryBehaviour, File, FileBehaviour, Timeout, VariableSpellings};
use crate::base::Severity::{Error, Warning};
use crate::knowledge::types::{ANY, BOOLEAN, Field, NOTHING, NUMBER, STRING, Type, optional};

const STRINGS: Type = Type { items: Some(&STRING), ..NOTHING };
const STRING_MAP: Type = Type { values: Some(&STRING), ..NOTHING };
const OBJECT: Type = Type { values: Some(&ANY), ..NOTHING };

const TYPE: Field = optional("type", &STRING, "How the client talks to the server.");
const COMMAND: Field = optional("command", &STRING, "The program to start, without its arguments.");
const ARGS: Field = optional("args", &STRINGS, "The program's arguments, each a string.");
const ENV: Field = optional("env", &STRING_MAP, "Environment variables for the program.");
const URL: Field = optional("url", &STRING, "The address of a remote server.");
const HEADERS: Field = optional("headers", &STRING_MAP, "HTTP headers sent to a remote server.");
const CWD: Field = optional("cwd", &STRING, "The folder in which the program starts.");
const DISABLED: Field = optional("disabled", &BOOLEAN, "Keeps the entry without starting the server.");
const ENABLED: Field = optional("enabled", &BOOLEAN, "Whether the server is started.");
const OAUTH: Field = optional("oauth", &ANY, "OAuth settings for a remote server.");
const ENV_FILE: Field = optional("envFile", &STRING, "A file of environment variables for the program.");
const AUTO_APPROVE: Field = optional("autoApprove", &STRINGS, "Tools that run without asking.");
const DISABLED_TOOLS: Field = optional("disabledTools", &STRINGS, "Tools to hide from the model.");
const MILLISECONDS: Field = optional("timeout", &NUMBER, "How long to wait, in milliseconds.");
const SECONDS: Field = optional("timeout", &NUMBER, "How long to wait, in seconds.");
const LOCAL: &[Field] = &[COMMAND, ARGS, ENV];
const REMOTE: &[Field] = &[URL, HEADERS];

const MCP_SERVERS: &[&[&str]] = &[&["mcpServers"]];
const STRICT: FileBehaviour = FileBehaviour::NO_COMMENTS.union(FileBehaviour::NO_TRAILING_COMMAS);
const PLAIN: FileBehaviour = FileBehaviour::empty();
const SETTINGS: FileBehaviour = FileBehaviour::HAS_OTHER_SETTINGS;
const OWN_SETTINGS: FileBehaviour = SETTINGS.union(FileBehaviour::PERSONAL);
const VALIDATES: EntryBehaviour =
    EntryBehaviour::CHECKS_FIELD_TYPES.union(EntryBehaviour::CHECKS_URL).union(EntryBehaviour::OBEYS_TYPE);
const ALL_BUT_ENV: VariableSpellings =
    VariableSpellings::all().difference(VariableSpellings::ENV.union(VariableSpellings::NO_DOLLAR));
const IN_MILLISECONDS: Timeout =
    Timeout { unit: Milliseconds, out_of_range: "gives up that soon", most: None, on_invalid: None };

const fn file(paths: &'static [&'static str], quirks: FileBehaviour) -> File {
    File { paths, servers: MCP_SERVERS, quirks }
}

/// What holds for every client. Each row says how it differs.
const NEUTRAL: Client = Client {
    id: "",
    name: "The client",
    files: &[file(&[], PLAIN)],
    on_fault: "cannot start this server",
    transports: &[],
    on_unknown_transport: None,
    on_untyped_url: None,
    on_command_and_url: None,
    on_env_value_type: None,
    addresses: &["url"],
    timeout: None,
    variables: &[],
    unexpanded: VariableSpellings::empty(),
    ignored_fields: &[],
    habits: EntryBehaviour::empty(),
    fields: &[LOCAL, REMOTE],
};

/// For a file with `mcpServers` whose path names no client.
pub static UNKNOWN_CLIENT: Client = Client {
    addresses: &["url", "serverUrl", "httpUrl", "baseUrl", "tcp"],
    habits: EntryBehaviour::NESTS_TRANSPORT,
    ..NEUTRAL
};

pub static CLAUDE_CODE: &Client = &CLIENTS[0];

/// A `.mcp.json` that belongs to a plugin.
pub static PLUGIN_FILE: File = file(&[], STRICT.union(FileBehaviour::BARE_MAP).union(FileBehaviour::PLUGIN));

#[rustfmt::skip]
pub static CLIENTS: &[Client] = &[
    Client {
        id: "claude-code",
        name: "Claude Code",
        files: &[
            file(&[".mcp.json"], STRICT.union(FileBehaviour::NEEDS_SERVERS_KEY)),
            file(&[".claude-plugin/plugin.json"], STRICT.union(FileBehaviour::PLUGIN)),
            file(&["managed-mcp.json"], FileBehaviour::PERSONAL),
            File { servers: &[&["mcpServers"], &["projects", "*", "mcpServers"]], ..file(&[".claude.json"], OWN_SETTINGS) },
            file(&[".claude/.mcp.json"], FileBehaviour::WRONG_PLACE),
            file(&[".claude/settings.json", ".claude/settings.local.json", "managed-settings.json"],
                STRICT.union(FileBehaviour::CLAUDE_SETTINGS).union(FileBehaviour::WRONG_PLACE)),
        ],
        on_fault: "skips this server",
        transports: &["stdio", "http", "streamable-http", "sse", "ws"],
        on_unknown_transport: Some(Error),
        on_untyped_url: Some(Error),
        on_command_and_url: Some(Warning),
        on_env_value_type: Some(Error),
        timeout: Some(Timeout { out_of_range: "ignores anything under 1000", on_invalid: Some(Error), ..IN_MILLISECONDS }),
        variables: &["${NAME}", "${NAME:-default}", "${CLAUDE_PROJECT_DIR:-.}"],
        unexpanded: VariableSpellings::BARE.union(VariableSpellings::ENV).union(VariableSpellings::INPUT).union(VariableSpellings::WORKSPACE).union(VariableSpellings::BAD_DEFAULT),
        ignored_fields: &["disabled", "cwd", "environment"],
        habits: VALIDATES.union(EntryBehaviour::RUNS_WITHOUT_SHELL),
        fields: &[LOCAL, REMOTE, &[TYPE, MILLISECONDS, OAUTH,
            optional("headersHelper", &STRING, "A command that prints headers for a remote server."),
            optional("alwaysLoad", &BOOLEAN, "Loads the server's tools at once, rather than on a search.")]],
        ..NEUTRAL
    },
    Client {
        id: "claude-desktop",
        name: "Claude Desktop",
        files: &[file(&["claude_desktop_config.json"], OWN_SETTINGS)],
        on_fault: "skips this server",
        unexpanded: ALL_BUT_ENV.union(VariableSpellings::ENV),
        habits: EntryBehaviour::LOCAL_ONLY,
        fields: &[LOCAL],
        ..NEUTRAL
    },
    Client {
        id: "cursor",
        name: "Cursor",
        files: &[file(&[".cursor/mcp.json"], PLAIN)],
        variables: &["${env:NAME}", "${userHome}", "${workspaceFolder}", "${workspaceFolderBasename}", "${pathSeparator}"],
        fields: &[LOCAL, REMOTE, &[ENV_FILE]],
        ..NEUTRAL
    },
    Client {
        id: "vscode",
        name: "VS Code",
        files: &[
            File { servers: &[&["servers"]], ..file(&[".vscode/mcp.json"], PLAIN) },
            File { servers: &[&["servers"]], ..file(&["code/user/mcp.json", "code - insiders/user/mcp.json",
                "user/profiles/*/mcp.json", ".vscode-server/data/user/mcp.json"], FileBehaviour::PERSONAL) },
            File { servers: &[&["settings", "mcp", "servers"]], ..file(&["*.code-workspace"], FileBehaviour::INCIDENTAL) },
            File { servers: &[&["mcp", "servers"], &["mcp.servers"]], ..file(&[".vscode/settings.json",
                "code/user/settings.json", "code - insiders/user/settings.json"], FileBehaviour::INCIDENTAL.union(FileBehaviour::OLD_PLACE)) },
        ],
        transports: &["stdio", "http", "sse"],
        variables: &["${env:NAME}", "${input:NAME}", "${workspaceFolder}", "${userHome}"],
        unexpanded: VariableSpellings::NO_DOLLAR,
        habits: EntryBehaviour::OBEYS_TYPE.union(EntryBehaviour::HAS_INPUTS),
        fields: &[LOCAL, REMOTE, &[TYPE, CWD, ENV_FILE, OAUTH,
            optional("dev", &OBJECT, "Watches and debugs a server that you are developing."),
            optional("sandboxEnabled", &BOOLEAN, "Runs the program in a sandbox.")]],
        ..NEUTRAL
    },
    Client {
        id: "windsurf",
        name: "Windsurf",
        files: &[file(&[".codeium/windsurf/mcp_config.json", ".codeium/mcp_config.json"], FileBehaviour::PERSONAL)],
        addresses: &["serverUrl", "url"],
        variables: &["${env:NAME}"],
        fields: &[LOCAL, &[HEADERS, Field { name: "serverUrl", ..URL }]],
        ..NEUTRAL
    },
    Client {
        id: "cline",
        name: "Cline",
        files: &[file(&["cline_mcp_settings.json", ".cline/mcp.json"], STRICT.union(FileBehaviour::PERSONAL))],
        on_fault: "loads no server from this file",
        transports: &["stdio", "streamableHttp", "sse"],
        on_unknown_transport: Some(Error),
        on_untyped_url: Some(Warning),
        on_env_value_type: Some(Error),
        timeout: Some(Timeout { unit: Seconds, out_of_range: "cuts it to 3600", most: Some((3600.0, Warning)), on_invalid: Some(Warning) }),
        variables: &["${env:NAME}"],
        unexpanded: ALL_BUT_ENV,
        habits: VALIDATES.union(EntryBehaviour::NESTS_TRANSPORT).union(EntryBehaviour::FAULT_COSTS_FILE),
        fields: &[LOCAL, REMOTE, &[TYPE, SECONDS, CWD, DISABLED, AUTO_APPROVE]],
        ..NEUTRAL
    },
    Client {
        id: "roo-code",
        name: "Roo Code",
        files: &[file(&[".roo/mcp.json"], STRICT), file(&["mcp_settings.json"], STRICT.union(FileBehaviour::PERSONAL))],
        on_fault: "refuses this file",
        transports: &["stdio", "streamable-http", "sse"],
        on_unknown_transport: Some(Error),
        on_untyped_url: Some(Warning),
        on_command_and_url: Some(Error),
        on_env_value_type: Some(Error),
        timeout: Some(Timeout { unit: Seconds, out_of_range: "refuses anything over 3600", most: Some((3600.0, Error)), on_invalid: Some(Error) }),
        variables: &["${env:NAME}", "${workspaceFolder}"],
        unexpanded: ALL_BUT_ENV.difference(VariableSpellings::WORKSPACE),
        habits: VALIDATES.union(EntryBehaviour::FAULT_COSTS_FILE),
        fields: &[LOCAL, REMOTE, &[TYPE, SECONDS, CWD, DISABLED, DISABLED_TOOLS, Field { name: "alwaysAllow", ..AUTO_APPROVE },
            optional("watchPaths", &STRINGS, "Files whose change restarts the server.")]],
        ..NEUTRAL
    },
    Client {
        id: "kiro",
        name: "Kiro",
        files: &[file(&[".kiro/settings/mcp.json"], PLAIN)],
        variables: &["${NAME}"],
        fields: &[LOCAL, REMOTE, &[DISABLED, AUTO_APPROVE, DISABLED_TOOLS]],
        ..NEUTRAL
    },
    Client {
        id: "amazon-q",
        name: "Amazon Q CLI",
        files: &[file(&[".amazonq/mcp.json"], STRICT), file(&[".aws/amazonq/mcp.json"], STRICT.union(FileBehaviour::PERSONAL))],
        transports: &["stdio", "http"],
        on_unknown_transport: Some(Error),
        on_untyped_url: Some(Error),
        on_env_value_type: Some(Error),
        timeout: Some(IN_MILLISECONDS),
        variables: &["${env:NAME}"],
        habits: VALIDATES.difference(EntryBehaviour::CHECKS_URL).union(EntryBehaviour::RUNS_WITHOUT_SHELL).union(EntryBehaviour::LEAVES_ARGS_UNEXPANDED),
        fields: &[LOCAL, REMOTE, &[TYPE, MILLISECONDS, DISABLED, OAUTH, optional("oauthScopes", &STRINGS, "The OAuth scopes to ask for.")]],
        ..NEUTRAL
    },
    Client {
        id: "gemini-cli",
        name: "Gemini CLI",
        files: &[
            file(&[".gemini/settings.json"], SETTINGS.union(FileBehaviour::NO_TRAILING_COMMAS)),
            file(&["gemini-cli/settings.json", "geminicli/settings.json"], OWN_SETTINGS.union(FileBehaviour::NO_TRAILING_COMMAS)),
        ],
        transports: &["stdio", "http", "sse"],
        on_unknown_transport: Some(Warning),
        on_env_value_type: Some(Warning),
        addresses: &["url", "httpUrl", "tcp"],
        timeout: Some(IN_MILLISECONDS),
        variables: &["${NAME}", "${NAME:-default}"],
        unexpanded: VariableSpellings::ENV.union(VariableSpellings::INPUT).union(VariableSpellings::PROCESS_ENV),
        fields: &[LOCAL, REMOTE, &[TYPE, MILLISECONDS, CWD, OAUTH,
            optional("httpUrl", &STRING, "The address of a streamable HTTP server."),
            optional("trust", &BOOLEAN, "Runs all its tools without asking."),
            optional("description", &STRING, "What the server is for."),
            optional("includeTools", &STRINGS, "The only tools to offer."),
            Field { name: "excludeTools", ..DISABLED_TOOLS }]],
        ..NEUTRAL
    },
    Client {
        id: "copilot-cli",
        name: "Copilot CLI",
        files: &[file(&[".github/mcp.json"], FileBehaviour::BARE_MAP), file(&[".copilot/mcp-config.json"], FileBehaviour::PERSONAL)],
        on_fault: "drops this server without a word",
        transports: &["stdio", "http", "local", "streamable-http", "sse"],
        on_unknown_transport: Some(Error),
        on_env_value_type: Some(Error),
        timeout: Some(Timeout { on_invalid: Some(Error), ..IN_MILLISECONDS }),
        variables: &["${NAME}", "${NAME:-default}"],
        unexpanded: VariableSpellings::INPUT,
        habits: VALIDATES,
        fields: &[LOCAL, REMOTE, &[TYPE, MILLISECONDS, CWD, optional("tools", &STRINGS, "The tools to offer, or `[\"*\"]`.")]],
        ..NEUTRAL
    },
    Client {
        id: "zed",
        name: "Zed",
        files: &[
            File { servers: &[&["context_servers"]], ..file(&[".zed/settings.json"], SETTINGS) },
            File { servers: &[&["context_servers"]], ..file(&["zed/settings.json"], OWN_SETTINGS) },
        ],
        timeout: Some(Timeout { unit: Seconds, out_of_range: "cuts it to 600", most: Some((600.0, Warning)), on_invalid: None }),
        habits: EntryBehaviour::HAS_EXTENSIONS,
        fields: &[LOCAL, REMOTE, &[SECONDS, ENABLED, optional("settings", &OBJECT, "Settings for an extension's server.")]],
        ..NEUTRAL
    },
    Client {
        id: "opencode",
        name: "OpenCode",
        files: &[File { servers: &[&["mcp"]], ..file(&["opencode.json", "opencode.jsonc"], SETTINGS) }],
        on_fault: "refuses this file",
        transports: &["local", "remote"],
        on_unknown_transport: Some(Error),
        on_untyped_url: Some(Error),
        timeout: Some(IN_MILLISECONDS),
        variables: &["{env:NAME}"],
        ignored_fields: &["env", "args"],
        habits: VALIDATES.difference(EntryBehaviour::CHECKS_URL).union(EntryBehaviour::NEEDS_TYPE).union(EntryBehaviour::COMMAND_IS_LIST)
            .union(EntryBehaviour::FAULT_COSTS_FILE),
        fields: &[REMOTE, &[TYPE, MILLISECONDS, ENABLED, CWD, OAUTH, Field { name: "environment", ..ENV },
            optional("command", &STRINGS, "The program and its arguments, as one array.")]],
        ..NEUTRAL
    },
];
