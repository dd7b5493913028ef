//! The list of what may be shown. Whatever is not on it is left out.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::secrets;
use crate::base::text::Span;
use crate::knowledge::{api, blocks};
use crate::model::Block;
use crate::syntax::json::Node;

/// Keys whose value is a word of a protocol, or a name that a program gave.
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "type", "subtype", "role", "model", "name", "media_type", "status", "stop_reason", "tool_choice", "ttl",
    "effort", "display", "service_tier", "anthropic_version", "betas", "transport", "format", "$ref", "$schema",
    "id", "tool_use_id", "tool_call_id", "tool_id", "tool_name", "toolset_name", "server_name", "custom_id",
    "mcp_server_name", "allowed_callers", "file_id", "container", "required", "error_code", "method", "version",
    "uuid", "parentUuid", "logicalParentUuid", "leafUuid", "sessionId", "timestamp", "country", "taskId",
    "anchorUuid", "uuids", "resultType", "clear_at",
];
/// Keys that hold more of the structure. What any other key holds is data, whatever it resembles.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "messages", "message", "content", "system", "source", "citations", "cache_control", "caller", "tool_calls",
    "tools", "function", "input_schema", "items", "anyOf", "allOf", "oneOf", "thinking", "output_config",
    "schema", "mcp_servers", "requests", "params", "modelInput", "content_block", "delta", "usage",
    "user_location", "default_config", "configs", "context_management", "edits", "args", "inputs", "task",
    "output_format", "compactMetadata", "preservedMessages", "sandbox", "network", "tool_choice", "format",
    "container", "command", "inputSchema",
];
/// Keys that hold structure under names that the user chose.
const MAPS: &[&str] =
    &["mcpServers", "servers", "context_servers", "mcp", "projects", "properties", "$defs", "definitions"];
/// Keys that hold what was said in a conversation, or to the model about it.
const TALK: &[&str] = &["messages", "message", "content", "system", "tools", "stop_sequences"];
const ADDRESSES: &[&str] = &["url", "uri", "serverUrl", "httpUrl"];
const DOMAINS: &[&str] = &["allowed_domains", "blocked_domains", "allowedDomains", "deniedDomains"];

const LONGEST_WORD: usize = 128;

bitflags::bitflags! {
    /// What is known of a value from the way down to it.
    #[derive(Clone, Copy)]
    pub struct Zone: u8 {
        const TALK = 1;
        /// Keys here mean whatever their author meant, so none is known to be harmless.
        const DATA = 1 << 1;
        const CREDENTIAL = 1 << 2;
        /// A stray bracket may have moved data into the structure.
        const BROKEN = 1 << 3;
        /// In a diff, talk is shown.
        const DIFF = 1 << 4;
        /// The nearest object holds what a tool returned.
        const RESULT = 1 << 5;
        /// The nearest object's `name` would be that of a person or a file.
        const PRIVATE_NAME = 1 << 6;
    }
}

impl Zone {
    /// The zone of a value whose parent is in this one.
    pub fn within(mut self, node: Node) -> Zone {
        let is_container = node.is_object() || node.is_array();
        let is_named = |node: Node| {
            node.key_name().is_some()
                && node.parent().and_then(Node::key_name).is_some_and(|key| MAPS.contains(&key))
        };
        if let Some(key) = node.key_name()
            && (self.contains(Zone::DATA) || !is_named(node))
        {
            if TALK.contains(&key) && !self.contains(Zone::DATA) {
                self |= Zone::TALK;
            }
            if DOMAINS.contains(&key) && !self.contains(Zone::DATA) {
                self -= Zone::TALK;
            }
            if secrets::names_a_credential(key) {
                self |= Zone::CREDENTIAL | Zone::DATA;
            }
            let lists = [CONTAINERS, MAPS, DOMAINS];
            let is_structure =
                || lists.iter().any(|keys| keys.contains(&key)) || node.is_array() && WORDS.contains(&key);
            if is_container && !is_structure() {
                self |= Zone::DATA;
            }
        }
        // It keeps text that could not be read.
        if node.parent().is_none() && node.tag() == Some("torn-line") {
            self -= Zone::DIFF;
        }
        if self.contains(Zone::DATA) || node.is_array() {
            return self;
        }
        let list = node.parent().filter(|list| list.is_array());
        let is_content = list.unwrap_or(node).key_name() == Some("content");
        // Only a message's own list surely holds blocks. A tool's data may happen to have a `type`.
        let is_block = || {
            if list.is_none() || self.contains(Zone::RESULT) {
                Block::is_whole(node)
            } else {
                node.has("type")
            }
        };
        if is_content && !is_block() {
            self |= Zone::DATA;
        } else if node.is_object() {
            self.set(
                Zone::RESULT,
                is_content || node.has("tool_use_id") || node.string("role") == Some("tool"),
            );
            self.set(Zone::PRIVATE_NAME, ["role", "content", "source"].iter().any(|key| node.has(key)));
        }
        self
    }

    fn is_open_talk(self) -> bool {
        self.contains(Zone::TALK | Zone::DIFF) && !self.contains(Zone::CREDENTIAL)
    }
}

pub fn is_word(text: &str) -> bool {
    is_phrase(text) && !text.contains([' ', '=', '?']) && !text.contains("\\n")
}

fn is_phrase(text: &str) -> bool {
    text.len() <= LONGEST_WORD
        && !text.contains("://")
        && !text.contains("\\\"")
        && secrets::tokens(text).next().is_none()
}

pub fn is_harmless_key(key: Node, zone: Zone) -> bool {
    let name = key.raw();
    if zone.contains(Zone::DATA) && !zone.is_open_talk() {
        is_word(name) && !name.contains(['@', ':', '/'])
    } else {
        is_phrase(name) && !name.contains('=')
    }
}

pub fn shows_number(number: Node, zone: Zone) -> bool {
    let is_argument = number.parent().and_then(Node::key_name) == Some("args");
    !is_argument && (!zone.contains(Zone::DATA) || zone.is_open_talk())
}

/// Whether a value follows the name of a credential, as in `["--password", …]` or `{"name": "API_KEY", "value": …}`.
fn follows_credential_name(node: Node) -> bool {
    let name =
        node.previous_sibling().and_then(Node::as_str).filter(|name| secrets::names_a_credential(name));
    name.is_some_and(|name| node.key_name().map_or(name.starts_with('-'), |key| key == "value"))
}

/// What to leave out of `text`, which is how the string `node` is spelled between its quotes.
pub fn elided_parts(node: Node, text: &str, zone: Zone) -> Vec<Span> {
    if zone.is_open_talk() && !follows_credential_name(node) {
        return secrets::credentials(text);
    }
    let mut shown = if zone.contains(Zone::DATA) || zone.is_open_talk() {
        Vec::new()
    } else {
        harmless_parts(node, text, zone)
    };
    if !zone.contains(Zone::TALK) && text.contains(['$', '{', '%']) {
        shown.extend(REFERENCE.find_iter(text).map(|found| found.as_str()).filter(|found| is_word(found)));
    }
    let mut shown: Vec<_> = shown.into_iter().map(|part| Span::within(text, part)).collect();
    let (string, surrogates) = (node.span().interior(), &node.tree().lone_surrogates);
    let surrogates = surrogates[surrogates.partition_point(|half| half.start < string.start)..].iter();
    shown.extend(
        (surrogates.take_while(|half| half.end <= string.end))
            .map(|half| Span::new(half.start - string.start, half.end - string.start)),
    );
    shown.sort_unstable();
    shown.push(Span::empty(text.len() as u32));
    let mut start = 0;
    let before = |part: &Span| {
        let gap = Span::new(start, part.start.max(start));
        start = start.max(part.end);
        gap
    };
    shown.iter().map(before).collect()
}

/// The name of a variable, as one client or another writes it, without any default. One with a digit may be a
/// password that a fix took for a name.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[A-Za-z_][A-Za-z_.-]*";
    Regex::new(&format!(r"\$\{{(?:[a-z]+:)?{name}(?:\}}|:-)|\{{env:{name}\}}|^%[A-Z_]+%$"))
        .expect("the pattern is fixed")
});

fn harmless_parts<'t>(node: Node, text: &'t str, zone: Zone) -> Vec<&'t str> {
    let member = node.parent().filter(|list| list.is_array()).unwrap_or(node);
    let key = member.key_name().unwrap_or_default();
    let word = |text: &'t str| Vec::from_iter(is_word(text).then_some(text));
    match key {
        _ if node.as_str().is_some_and(|value| value.trim().is_empty()) => vec![text],
        "type" if blocks::find(text).is_some() => vec![text],
        "role" if api::MESSAGE.tagged(text).is_some() => vec![text],
        _ if zone.contains(Zone::BROKEN) => Vec::new(),
        "name" if zone.contains(Zone::PRIVATE_NAME) => Vec::new(),
        _ if WORDS.contains(&key) => word(text),
        _ if DOMAINS.contains(&key) => scheme_and_host(text),
        "data" => text
            .split_inclusive(";base64,")
            .next()
            .filter(|head| head.starts_with("data:") && head.ends_with(','))
            .map(word)
            .unwrap_or_default(),
        "is_error" if matches!(text, "true" | "false") => vec![text],
        _ if zone.contains(Zone::TALK) => Vec::new(),
        _ if ADDRESSES.contains(&key) && text.contains("://") => scheme_and_host(text),
        "command" if !member.is_array() || node.previous_sibling().is_none() => {
            word(text.split(' ').next().unwrap_or_default())
        }
        "command" | "args" => Vec::from_iter(option_name(text)),
        _ if matches!(text, "true" | "false") || text.len() <= 6 && text.parse::<f64>().is_ok() => vec![text],
        _ => Vec::new(),
    }
}

fn scheme_and_host(address: &str) -> Vec<&str> {
    let (scheme, host) = secrets::scheme_and_host(address);
    let host = host.filter(|host| is_word(host));
    let rest = host.map_or("", |host| &address[Span::within(address, host).end as usize..]);
    [scheme].into_iter().chain(host).chain(rest.get(..1)).collect()
}

/// `-e` or `--api-key=`, but not `-phunter2`.
fn option_name(argument: &str) -> Option<&str> {
    let option = argument.split_inclusive('=').next()?;
    let name = option.strip_prefix('-')?.trim_end_matches('=');
    let is_name = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    (name.len() == 1 || name.starts_with('-') && is_name).then_some(option)
}
