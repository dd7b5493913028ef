//! The MCP clients: where each keeps its servers, and how it reads them. Where that is unknown, nothing is checked.

#[cfg(test)]
mod docs;
mod table;

use std::path::Path;

pub use table::{CLAUDE_CODE, CLIENTS, PLUGIN_FILE, UNKNOWN_CLIENT};

use super::types::Field;
use crate::base::Severity;

#[derive(Debug)]
pub struct Client {
    /// The name in `[mcp-clients]`.
    pub id: &'static str,
    pub name: &'static str,
    /// The first is the kind of file that `[mcp-clients]` assumes.
    pub files: &'static [File],
    /// What it does about one bad entry, to follow its name in a sentence.
    pub on_fault: &'static str,
    /// The values of `type`: the local one, the one for streamable HTTP, then any others.
    pub transports: &'static [&'static str],
    pub on_unknown_transport: Option<Severity>,
    pub on_untyped_url: Option<Severity>,
    pub on_command_and_url: Option<Severity>,
    pub on_env_value_type: Option<Severity>,
    /// The fields that can hold a remote server's address, the usual one first.
    pub addresses: &'static [&'static str],
    pub timeout: Option<Timeout>,
    /// How it spells an environment variable, with `NAME` for the name; then its other variables.
    pub variables: &'static [&'static str],
    /// The spellings that it is known to leave as they are.
    pub unexpanded: VariableSpellings,
    pub ignored_fields: &'static [&'static str],
    pub habits: EntryBehaviour,
    pub fields: &'static [&'static [Field]],
}

#[derive(Debug)]
pub struct File {
    /// How its path ends, in lower case. `*` stands for any one name, or the start of one.
    pub paths: &'static [&'static str],
    /// The keys that lead to a map of servers, the usual ones first. `*` stands for any key.
    pub servers: &'static [&'static [&'static str]],
    pub quirks: FileBehaviour,
}

#[derive(Clone, Copy, Debug)]
pub struct Timeout {
    pub unit: Unit,
    /// What becomes of a value below one second, or above `most` seconds.
    pub out_of_range: &'static str,
    pub most: Option<(f64, Severity)>,
    pub on_invalid: Option<Severity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Milliseconds,
    Seconds,
}

bitflags::bitflags! {
    /// Ways to write a variable.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct VariableSpellings: u16 {
        /// `$NAME`
        const BARE = 1 << 0;
        /// `${NAME}` and `${NAME:-default}`
        const BRACED = 1 << 1;
        /// `${env:NAME}`
        const ENV = 1 << 2;
        /// `${input:id}`
        const INPUT = 1 << 3;
        /// `${workspaceFolder}`
        const WORKSPACE = 1 << 4;
        /// `${process.env.NAME}`
        const PROCESS_ENV = 1 << 5;
        /// `${NAME:default}`
        const BAD_DEFAULT = 1 << 6;
        /// `{workspaceFolder}`
        const NO_DOLLAR = 1 << 7;
    }

    /// How a client reads an entry.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct EntryBehaviour: u16 {
        const CHECKS_FIELD_TYPES = 1 << 0;
        const CHECKS_URL = 1 << 1;
        /// `type` decides whether it reads `command` or the address.
        const OBEYS_TYPE = 1 << 2;
        const NEEDS_TYPE = 1 << 3;
        /// The whole of `command` is the name of one program.
        const RUNS_WITHOUT_SHELL = 1 << 4;
        /// `command` is an array that includes the arguments.
        const COMMAND_IS_LIST = 1 << 5;
        const LOCAL_ONLY = 1 << 6;
        /// An entry's fields may stand in a `transport` object.
        const NESTS_TRANSPORT = 1 << 7;
        /// An entry may only configure a server that an extension provides.
        const HAS_EXTENSIONS = 1 << 8;
        const LEAVES_ARGS_UNEXPANDED = 1 << 9;
        const HAS_INPUTS = 1 << 10;
        /// One bad entry keeps the others from loading too.
        const FAULT_COSTS_FILE = 1 << 11;
    }

    /// How a client reads one kind of file.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FileBehaviour: u16 {
        const NO_COMMENTS = 1 << 0;
        const NO_TRAILING_COMMAS = 1 << 1;
        const NEEDS_SERVERS_KEY = 1 << 2;
        /// The servers may stand at the root.
        const BARE_MAP = 1 << 3;
        const PLUGIN = 1 << 4;
        /// It is not in a project, so a secret in it is not shared.
        const PERSONAL = 1 << 5;
        /// Servers in it are never loaded.
        const WRONG_PLACE = 1 << 6;
        /// Servers in it are loaded, with a notice to move them.
        const OLD_PLACE = 1 << 7;
        const CLAUDE_SETTINGS = 1 << 8;
        /// It is mostly about other things, and is ours only if it has servers.
        const INCIDENTAL = 1 << 9;
        /// Its root holds other settings too, which can look like servers.
        const HAS_OTHER_SETTINGS = 1 << 10;
    }
}

/// Who reads a file, and as what.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    pub client: &'static Client,
    pub file: &'static File,
    pub is_personal: bool,
}

impl PartialEq for Client {
    fn eq(&self, other: &Client) -> bool {
        self.id == other.id
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Dialect) -> bool {
        self.client == other.client
            && (self.file.quirks, self.file.servers, self.is_personal)
                == (other.file.quirks, other.file.servers, other.is_personal)
    }
}

impl Client {
    pub fn has(&self, habit: EntryBehaviour) -> bool {
        self.habits.contains(habit)
    }

    pub fn all_fields(&self) -> impl Iterator<Item = &'static Field> + use<> {
        self.fields.iter().copied().flatten()
    }

    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.all_fields().find(|field| field.name == name)
    }

    pub fn is_claude_code(&self) -> bool {
        self == CLAUDE_CODE
    }

    pub fn env_key(&self) -> &'static str {
        if self.has(EntryBehaviour::COMMAND_IS_LIST) { "environment" } else { "env" }
    }

    /// How this client spells the environment variable `name`.
    pub fn variable(&self, name: &str) -> Option<String> {
        Some(self.variables.first()?.replace("NAME", name))
    }
}

impl Dialect {
    pub fn has(&self, quirk: FileBehaviour) -> bool {
        self.file.quirks.intersects(quirk)
    }

    /// The dialect that a path names, on any system. `chosen` overrides the client.
    pub fn of_path(path: &str, chosen: Option<&'static Client>) -> Option<Dialect> {
        let path = path.to_lowercase();
        let names: Vec<_> = path.split(['/', '\\']).collect();
        let is_name = |(pattern, name): (&str, &&str)| {
            pattern.strip_prefix('*').map_or(pattern == *name, |end| name.ends_with(end))
        };
        let matches = |ending: &&str| {
            ending.rsplit('/').zip(names.iter().rev()).all(is_name)
                && ending.split('/').count() <= names.len()
        };
        let files = CLIENTS.iter().filter(|client| chosen.is_none_or(|chosen| chosen == *client));
        let files = files.flat_map(|client| client.files.iter().map(move |file| (client, file)));
        let longest = |file: &File| file.paths.iter().copied().filter(matches).map(str::len).max();
        let named = files
            .filter_map(|(client, file)| Some((longest(file)?, client, file)))
            .max_by_key(|(length, ..)| *length);
        let (client, file) = named
            .map(|(_, client, file)| (client, file))
            .or(chosen.map(|client| (client, &client.files[0])))?;
        Some(Dialect {
            client,
            file,
            is_personal: file.quirks.contains(FileBehaviour::PERSONAL) || is_in_home(&names),
        })
    }
}

/// Whether the file is in a hidden folder directly under a home folder, as `~/.cursor/mcp.json` is.
fn is_in_home(names: &[&str]) -> bool {
    let Some(hidden) = names.iter().position(|name| name.starts_with('.')).filter(|&at| at + 1 < names.len())
    else {
        return false;
    };
    matches!(names[..hidden], [.., "home" | "users", _] | ["", "root"])
}

/// Whether a folder is on the way to some client's config in a project, as `.kiro` and `.kiro/settings` are.
pub fn may_keep_config_in(folder: &Path) -> bool {
    let paths = CLIENTS.iter().flat_map(|client| client.files).flat_map(|file| file.paths);
    let mut ways =
        paths.filter(|path| path.starts_with('.')).flat_map(|path| Path::new(path).ancestors().skip(1));
    ways.any(|way| way != "" && folder.ends_with(way))
}

pub fn by_id(id: &str) -> Option<&'static Client> {
    CLIENTS.iter().find(|client| client.id == id)
}
