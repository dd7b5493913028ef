//! Completion, from the tables that drive the checks.

use super::cursor::Cursor;
use super::site::Site;
use crate::config::Config;
use crate::display::brief;
use crate::document::Document;
use crate::json::{Node, literal};
use crate::knowledge::clients::Quirks;
use crate::knowledge::fields::Value;
use crate::rules::mcp::variables::inputs_owner;
use crate::text::{Span, Text};

pub struct Completions {
    /// What each of them replaces.
    pub span: Span,
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub label: String,
    pub kind: Kind,
    pub text: String,
    /// What the editor matches against the text in the span.
    pub filter: String,
    pub doc: String,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Field,
    Value,
    Variable,
}

impl Completion {
    fn new(kind: Kind, label: &str, text: String, doc: impl Into<String>) -> Completion {
        Completion { label: label.to_owned(), kind, filter: text.clone(), text, doc: doc.into() }
    }

    fn string(value: &str, doc: impl Into<String>) -> Completion {
        Completion::new(Kind::Value, value, literal(value), doc)
    }
}

pub fn complete(document: &Document, text: Text, offset: u32) -> Option<Completions> {
    let cursor = Cursor::new(document, text, offset)?;
    let node = cursor.node()?;
    if !cursor.is_key()
        && let Some(variables) = variables(document, text, &cursor, node, offset)
    {
        return Some(variables);
    }
    let parent = node.parent()?;
    let site = Site::of(document, cursor.place, parent)?;
    let mut items =
        if cursor.is_key() { keys(site, parent, &cursor) } else { values(site, parent, node.key_name()?) };
    if !cursor.typed.starts_with('"') {
        items.iter_mut().for_each(|item| item.filter.clone_from(&item.label));
    }
    Some(Completions { span: cursor.token, items })
}

fn keys(site: Site, object: Node, cursor: &Cursor) -> Vec<Completion> {
    let colon = if cursor.has_colon { "" } else { ": " };
    let absent = site.fields(object).filter(|field| object.get(field.name).is_none());
    absent
        .map(|field| Completion::new(Kind::Field, field.name, literal(field.name) + colon, field.doc))
        .collect()
}

fn values(site: Site, object: Node, key: &str) -> Vec<Completion> {
    let plain = |words: &[&str]| words.iter().map(|word| Completion::string(word, "")).collect();
    match (site, key, site.field(object, key).map(|field| field.value)) {
        (Site::Server(client), "type", _) => plain(client.transports),
        (_, _, Some(Value::OneOf(words))) => plain(words),
        (_, _, Some(Value::Boolean)) => {
            ["true", "false"].map(|word| Completion::new(Kind::Value, word, word.to_owned(), "")).into()
        }
        _ => Vec::new(),
    }
}

/// In a server's strings, the variables in its client's own spelling. They replace what follows the last `$` or `{`.
fn variables(
    document: &Document,
    text: Text,
    cursor: &Cursor,
    node: Node,
    offset: u32,
) -> Option<Completions> {
    let config =
        Config::read(node.tree().root()?, document.options()).filter(|_| cursor.typed.starts_with('"'))?;
    let server =
        config.servers().find(|server| server.strings().any(|(_, string)| string.span() == node.span()))?;
    let plugin = ["${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}"]
        .into_iter()
        .filter(|_| config.dialect.has(Quirks::PLUGIN));
    let own_name =
        node.key_name().filter(|_| node.parent().and_then(Node::key_name) == Some(server.client.env_key()));
    let mut items = Vec::new();
    for spelling in server.client.variables.iter().copied().chain(plugin) {
        let ids = inputs_owner(&config).list("inputs").filter_map(|input| input.string("id"));
        let names: Vec<_> =
            if spelling.contains("input:") { ids.collect() } else { vec![own_name.unwrap_or("NAME")] };
        for variable in names.into_iter().map(|name| spelling.replace("NAME", name)) {
            let escaped = literal(&variable);
            let doc = format!("A variable that {} expands.", server.client.name);
            items.push(Completion::new(
                Kind::Variable,
                &brief(&variable),
                escaped[1..escaped.len() - 1].to_owned(),
                doc,
            ));
        }
    }
    let open = cursor.typed.rsplit('}').next()?;
    let begun = open.rfind('$').or(open.rfind('{')).map_or(0, |start| open.len() - start) as u32;
    let closer = u32::from(begun > 0 && text.window(offset, offset + 1) == "}");
    Some(Completions { span: Span::new(offset - begun, offset + closer), items })
}
