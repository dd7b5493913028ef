//! What can still be told about a unit that does not parse.

use std::sync::LazyLock;

use regex::RegexSet;

use super::host;
use super::unit::{self, Body, Expected};
use crate::knowledge::api;
use crate::knowledge::blocks::Role;
use crate::knowledge::clients::UNKNOWN_CLIENT;
use crate::model::options::Options;
use crate::model::{Line, Message, MessageFacts, VendorEvidence};
use crate::syntax::json::{Node, SyntaxError, Tree};

#[derive(Clone, Debug)]
pub struct Broken {
    pub error: SyntaxError,
    pub stand_in: Message,
    /// Whether its path or its text, before or after the error, shows that it is ours.
    pub is_ours: bool,
    /// A whole record of a transcript that comes before the error. Claude Code loads it, and skips the rest.
    pub opening: Option<Line>,
}

/// The evidence that a parser would gather, as far as a key and its value show it by themselves.
const SIGNS: [(&str, &str, VendorEvidence); 11] = [
    ("model", "Q[^\"']*claude-", VendorEvidence::CLAUDE_MODEL),
    ("model", "Q[^\"']*/", VendorEvidence::THEIR_ROUTING),
    ("anthropic_version", "", VendorEvidence::API_VERSION),
    ("type", "Q(?:tool_use|tool_result|server_tool_use)Q", VendorEvidence::OUR_BLOCK),
    ("input_schema", "", VendorEvidence::OUR_TOOL),
    ("system|stop_sequences|output_config", "", VendorEvidence::SHARED_FIELD),
    ("role", "Q(?:tool|function|developer)Q", VendorEvidence::THEIR_ROLE),
    ("role", "QsystemQ", VendorEvidence::SYSTEM_ROLE),
    ("tool_calls|tool_call_id", "", VendorEvidence::THEIR_CALLS),
    ("type", "QfunctionQ", VendorEvidence::THEIR_TOOL),
    ("inferenceConfig|toolConfig|max_completion_tokens|stream_options", "", VendorEvidence::THEIR_FIELD),
];

/// A key in either kind of quotes, and how its value starts.
fn member(key: &str, value: &str) -> String {
    format!(r"Q(?:{key})Q[ \t\r\n]*:[ \t\r\n]*{value}").replace('Q', "[\"']")
}

/// Whether the text has a conversation or tools, in forms that are ours.
fn shows_ours(text: &str) -> bool {
    static PATTERNS: LazyLock<RegexSet> = LazyLock::new(|| {
        let signs = SIGNS.iter().map(|(key, value, _)| member(key, value));
        RegexSet::new(signs.chain([member("messages|tools|role", "")])).expect("the patterns are fixed")
    });
    let found = PATTERNS.matches(text);
    let evidence: VendorEvidence = found.iter().filter_map(|index| Some(SIGNS.get(index)?.2)).collect();
    found.matched(SIGNS.len()) && evidence.is_ours()
}

/// Whether what was read could be the start of a request, a batch or a message, rather than of something around one.
fn may_be_ours(root: Node) -> bool {
    let object = root.items().next().unwrap_or(root);
    let is_field = |key| api::REQUEST.has(key) || api::SYSTEM_MESSAGE.has(key);
    let mut keys = object.members().map(|(key, _)| key);
    object.is_object()
        && (keys.clone().all(|key| is_field(key) || key.starts_with("extra_"))
            || keys.any(|key| ["messages", "role", "requests", "custom_id"].contains(&key)))
}

/// Whether JSON starts once what a slip can put before it is passed over, even if its first brace is lost.
fn starts_as_json(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.trim_start_matches(['\0', '\u{feff}', ' ', '\t']));
    lines
        .find(|line| !line.is_empty() && !line.starts_with('#'))
        .is_some_and(|line| line.starts_with(['{', '"']))
}

/// Whether the map in which this file would keep servers stands in it, indented no more than the first key.
fn names_servers(text: &str, options: &Options) -> bool {
    let paths = options.dialect.map_or(&UNKNOWN_CLIENT.files[0], |dialect| dialect.file).servers;
    let indentation = |at: usize| text[..at].len() - text[..at].trim_end_matches([' ', '\t']).len();
    let outermost = text.find('"').map_or(0, indentation).max(1);
    let has_map = |(depth, key): (usize, &&str)| {
        text.match_indices(&format!("\"{key}\"")).any(|(at, found)| {
            text[at + found.len()..].trim_start().starts_with([':', '{'])
                && (depth > 0 || indentation(at) <= outermost)
        })
    };
    paths.iter().any(|path| path.iter().enumerate().all(has_map))
}

impl Broken {
    pub fn new(error: SyntaxError, stand_in: Message) -> Broken {
        Broken { error, stand_in, is_ours: false, opening: None }
    }

    pub(super) fn read(tree: &Tree, error: SyntaxError, expected: Expected, options: &Options) -> Broken {
        let root = tree.root();
        let message = root.filter(|root| root.has("role")).map(Message::read);
        let (role, evidence) = message
            .map_or((Role::Unknown, VendorEvidence::empty()), |message| (message.role, message.evidence));
        let mut broken = Broken::new(error, Message::gap(role, MessageFacts::SERVER, evidence));
        broken.is_ours = unit::is_config_by_path(expected, options)
            || expected == Expected::File
                && root.is_none_or(Node::is_string)
                && starts_as_json(tree.text())
                && shows_ours(tree.text());
        let (Some(root), false) = (root, broken.is_ours) else { return broken };
        if expected == Expected::Record && tree.has_whole_root() {
            broken.opening = Line::read(root);
        }
        let is_request_field = |(key, _)| api::REQUEST.has(key);
        let is_ours = |body: Body| body.is_ours() || host::has_ours(body.regions(), options);
        let mut records = root.items().chain(root.list("requests"));
        broken.is_ours = (root.has("max_tokens") || root.members().all(is_request_field))
            && VendorEvidence::of_head(root).is_ours()
            || is_ours(Body::read(root, expected, options))
            || records.any(|record| is_ours(Body::read(record, Expected::Record, options)))
            || expected == Expected::File && root.is_object() && names_servers(tree.text(), options)
            || expected != Expected::Message && may_be_ours(root) && shows_ours(tree.text());
        broken
    }
}
