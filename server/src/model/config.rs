//! An MCP config as its client reads it: where the servers are, and what each entry says.

use crate::knowledge::clients::{
    Client, Dialect, EntryBehaviour, FileBehaviour, PLUGIN_FILE, UNKNOWN_CLIENT,
};
use crate::model::options::Options;
use crate::syntax::json::Node;

/// Every key under which some client keeps its servers.
const SERVER_KEYS: [&[&str]; 5] =
    [&["mcpServers"], &["servers"], &["context_servers"], &["mcp", "servers"], &["mcp"]];

pub struct Config<'t> {
    pub root: Node<'t>,
    pub dialect: Dialect,
    /// The values that stand where the client looks for servers.
    pub maps: Vec<Node<'t>>,
    /// Servers that stand somewhere else, if the client finds none.
    pub misplaced: Option<Node<'t>>,
}

#[derive(Clone, Copy)]
pub struct Server<'t> {
    pub client: &'static Client,
    pub entry: Node<'t>,
    /// The object that has `command` or the address: the entry, or its `transport`.
    pub launch: Node<'t>,
}

impl<'t> Config<'t> {
    /// `None` if the file is not an MCP config.
    pub fn read(root: Node<'t>, options: &Options) -> Option<Config<'t>> {
        let unknown =
            || Dialect { client: &UNKNOWN_CLIENT, file: &UNKNOWN_CLIENT.files[0], is_personal: false };
        let mut dialect = options
            .dialect
            .or_else(|| root.get("mcpServers").filter(|map| map.is_object()).map(|_| unknown()))?;
        if dialect.has(FileBehaviour::NEEDS_SERVERS_KEY) && root.raw().contains("${CLAUDE_PLUGIN_ROOT}") {
            dialect.file = &PLUGIN_FILE;
        }
        let mut maps: Vec<_> = dialect.file.servers.iter().flat_map(|keys| follow(root, keys)).collect();
        let mut misplaced = None;
        if maps.is_empty() {
            if dialect.has(FileBehaviour::INCIDENTAL) {
                return None;
            }
            let holds_servers = |map: &Node| map.is_object() && map.children().any(looks_like_server);
            let is_server = |value: Node| match dialect.has(FileBehaviour::HAS_OTHER_SETTINGS) {
                true => value.has("command") && value.has("args"),
                false => looks_like_server(value),
            };
            let is_bare = root.members().all(|(key, value)| key.starts_with('$') || is_server(value))
                && holds_servers(&root);
            match SERVER_KEYS.iter().filter_map(|keys| root.path(keys)).find(holds_servers) {
                None if dialect.has(FileBehaviour::BARE_MAP) => maps.push(root),
                found => misplaced = found.or(is_bare.then_some(root)),
            }
        }
        Some(Config { root, dialect, maps, misplaced })
    }

    /// The maps of servers, even one that the client does not find, since a fix is about to move it.
    pub fn server_maps(&self) -> impl Iterator<Item = Node<'t>> {
        self.maps.iter().copied().chain(self.misplaced).filter(|map| map.is_object())
    }

    /// The entries that count: where a name repeats, the last.
    pub fn servers(&self) -> impl Iterator<Item = Server<'t>> {
        self.server_maps().flat_map(move |map| {
            let last: rustc_hash::FxHashMap<_, _> =
                map.members().map(|(name, entry)| (name, entry.span())).collect();
            let is_entry = move |&(name, entry): &(&str, Node)| {
                last[name] == entry.span() && (map.parent().is_some() || entry.is_object())
            };
            map.members().filter(is_entry).map(|(_, entry)| Server::new(self.dialect.client, entry))
        })
    }
}

fn follow<'t>(root: Node<'t>, keys: &[&str]) -> Vec<Node<'t>> {
    keys.iter().fold(vec![root], |nodes, &key| match key {
        "*" => nodes.into_iter().flat_map(Node::children).collect(),
        _ => nodes.into_iter().filter_map(|node| node.get(key)).collect(),
    })
}

fn looks_like_server(entry: Node) -> bool {
    entry.has("command") || UNKNOWN_CLIENT.addresses.iter().any(|key| entry.string(key).is_some())
}

impl<'t> Server<'t> {
    fn new(client: &'static Client, entry: Node<'t>) -> Server<'t> {
        let nested = entry
            .get("transport")
            .filter(|nested| nested.is_object() && client.has(EntryBehaviour::NESTS_TRANSPORT));
        Server {
            client,
            entry,
            launch: if looks_like_server(entry) { entry } else { nested.unwrap_or(entry) },
        }
    }

    pub fn command(self) -> Option<Node<'t>> {
        self.launch.field("command").filter(|command| !command.is_empty())
    }

    pub fn address(self) -> Option<Node<'t>> {
        self.client.addresses.iter().find_map(|key| self.launch.field(key))
    }

    /// The strings in which a client may expand variables, each with the field that it is in.
    pub fn strings(self) -> impl Iterator<Item = (&'t str, Node<'t>)> {
        let is_read = move |(key, _): &(&str, Node)| {
            ["command", "args", "headers", "cwd", "envFile", self.client.env_key()].contains(key)
                || self.client.addresses.contains(key)
        };
        let fields = self.launch.members().filter(is_read);
        fields.flat_map(|(key, value)| {
            value.children().chain([value]).filter(|node| node.is_string()).map(move |node| (key, node))
        })
    }

    /// A sentence that names the client and what a bad entry costs.
    pub fn cost(self) -> String {
        format!("{} {}.", self.client.name, self.client.on_fault)
    }
}
