//! Completion, from the tables that drive the checks.

use rustc_hash::FxHashSet;

use super::cursor::Cursor;
use super::hover::describe_model;
use super::site::Site;
use crate::base::display::{brief, quote};
use crate::base::text::{Span, Text};
use crate::conversation::{self, Conversation};
use crate::document::Document;
use crate::knowledge::blocks::{BLOCK_TYPES, BlockKind, BlockType, RESULT_CONTENT, Role};
use crate::knowledge::clients::FileBehaviour;
use crate::knowledge::fields::Value;
use crate::knowledge::models::MODELS;
use crate::knowledge::tools::{self, BUILTINS};
use crate::model::config::Config;
use crate::rules::mcp::variables::inputs_owner;
use crate::syntax::json::{Node, literal};

pub struct Completions {
    /// What each of them replaces.
    pub span: Span,
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub text: String,
    /// What the editor matches against the text in the span.
    pub filter: String,
    pub doc: String,
}

#[derive(Clone, Copy)]
pub enum CompletionKind {
    Field,
    Value,
    Variable,
}

impl Completion {
    fn new(kind: CompletionKind, label: &str, text: String, doc: impl Into<String>) -> Completion {
        Completion { label: brief(label), kind, filter: text.clone(), text, doc: doc.into() }
    }

    fn string(value: &str, doc: impl Into<String>) -> Completion {
        Completion::new(CompletionKind::Value, value, literal(value), doc)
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
    let site = |object| Site::of(document, cursor.place, object);
    let open_calls = |message| open_calls(document, text, message, offset);
    let mut items = if parent.is_array() {
        let message = parent.parent().filter(|&owner| {
            parent.key_name() == Some("content") && matches!(site(owner), Some(Site::Message))
        })?;
        open_calls(message).iter().map(result_block).collect()
    } else {
        match (site(parent)?, node.key_name()) {
            (site, None) => keys(site, parent, &cursor),
            (Site::Block, Some("tool_use_id")) => {
                let calls = open_calls(parent.parent()?.parent()?);
                calls
                    .iter()
                    .map(|(id, tool)| Completion::string(id, format!("The open call of {}.", quote(tool))))
                    .collect()
            }
            (Site::Block, Some("type")) => {
                // The role may come after the half-typed text, where only the summary remembers it.
                let remembered =
                    document.units_in(cursor.token).find_map(|(_, unit)| Some(unit.message()?.role));
                block_types(parent, remembered)
                    .map(|block| Completion::string(block.name, block.doc))
                    .collect()
            }
            (site, Some(key)) => values(site, parent, key),
        }
    };
    if !cursor.typed.starts_with('"') {
        items.iter_mut().for_each(|item| item.filter.clone_from(&item.label));
    }
    Some(Completions { span: cursor.token, items })
}

fn keys(site: Site, object: Node, cursor: &Cursor) -> Vec<Completion> {
    let colon = if cursor.has_colon { "" } else { ": " };
    let absent = site.fields(object).filter(|field| object.get(field.name).is_none());
    absent
        .map(|field| {
            Completion::new(CompletionKind::Field, field.name, literal(field.name) + colon, field.doc)
        })
        .collect()
}

fn values(site: Site, object: Node, key: &str) -> Vec<Completion> {
    let plain = |words: &[&str]| words.iter().map(|word| Completion::string(word, "")).collect();
    match (site, key, site.field(object, key).map(|field| field.value)) {
        (Site::Server(client), "type", _) => plain(client.transports),
        (Site::Request, "model", _) => {
            MODELS.iter().map(|model| Completion::string(model.id, describe_model(model))).collect()
        }
        (Site::Tool, "type", _) => {
            let versions = BUILTINS.iter().flat_map(|builtin| {
                builtin.types.iter().rev().map(|version| Completion::string(version, builtin.doc))
            });
            versions
                .chain([Completion::string("custom", "A tool that you define and your code runs.")])
                .collect()
        }
        (Site::Tool, "name", _) => {
            plain(object.tag().and_then(tools::find).and_then(tools::name_of).as_slice())
        }
        (_, _, Some(Value::OneOf(words))) => plain(words),
        (_, _, Some(Value::Boolean)) => ["true", "false"]
            .map(|word| Completion::new(CompletionKind::Value, word, word.to_owned(), ""))
            .into(),
        _ => Vec::new(),
    }
}

/// The types that may stand where this block does.
fn block_types(block: Node, remembered: Option<Role>) -> impl Iterator<Item = &'static BlockType> + use<> {
    let owner = block.parent().and_then(Node::parent);
    let is_nested = owner.and_then(Node::tag) == Some("tool_result");
    let role = owner
        .and_then(|owner| owner.string("role"))
        .map(Role::named)
        .or(remembered)
        .filter(|&role| role != Role::Unknown);
    let fits = move |known: &&BlockType| match is_nested {
        true => RESULT_CONTENT.contains(&known.name),
        false => known.role.zip(role).is_none_or(|(home, role)| home == role),
    };
    BLOCK_TYPES.iter().filter(fits)
}

/// The id and the tool of each call of the last assistant turn that nothing answers yet.
fn open_calls(document: &Document, text: Text, message: Node, offset: u32) -> Vec<(String, String)> {
    let from_summaries = |conversation: &Conversation| {
        let before = conversation.entries.iter().rfind(|entry| {
            entry.message.role == Role::Assistant && entry.span().end <= offset && entry.base < offset
        })?;
        let calls = conversation
            .pairing()
            .calls_in(before.turn as usize)
            .iter()
            .filter(|call| call.block.kind == BlockKind::Call && call.answer.is_none());
        Some(
            calls
                .map(|call| {
                    (
                        conversation.string(call.block.id_span()),
                        conversation.string(call.block.place(call.block.name)),
                    )
                })
                .collect(),
        )
    };
    // In a request that is one unit, the half-typed text hides the calls from the summaries too.
    let from_tree = |previous: Node| {
        let calls = previous.list("content").filter(|block| block.tag() == Some("tool_use"));
        calls
            .filter_map(|call| Some((call.string("id")?.to_owned(), call.string("name")?.to_owned())))
            .collect()
    };
    let calls: Option<Vec<_>> =
        if message.key().is_none() { message.previous_sibling().map(from_tree) } else { None };
    let mut calls =
        calls.or_else(|| conversation::find_at(document, text, offset, from_summaries)).unwrap_or_default();
    let answered: FxHashSet<_> =
        message.list("content").filter_map(|block| block.string("tool_use_id")).collect();
    calls.retain(|(id, _)| !answered.contains(id.as_str()) && message.string("role") != Some("assistant"));
    calls
}

fn result_block((id, tool): &(String, String)) -> Completion {
    let block = format!("{{\"type\": \"tool_result\", \"tool_use_id\": {}, \"content\": \"\"}}", literal(id));
    let label = format!("tool_result for {} ({})", brief(tool), brief(id));
    Completion {
        filter: literal(&label),
        ..Completion::new(CompletionKind::Value, &label, block, "Answers this open call.")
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
    if !cursor.typed.starts_with('"') {
        return None;
    }
    let config = Config::read(node.tree().root()?, document.options())?;
    let server =
        config.servers().find(|server| server.strings().any(|(_, string)| string.span() == node.span()))?;
    let plugin: &[_] = if config.dialect.has(FileBehaviour::PLUGIN) {
        &["${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}"]
    } else {
        &[]
    };
    let is_in_env = node.parent().and_then(Node::key_name) == Some(server.client.env_key());
    let own_name = if is_in_env { node.key_name() } else { None };
    let mut items = Vec::new();
    for spelling in server.client.variables.iter().chain(plugin) {
        let ids = inputs_owner(&config).list("inputs").filter_map(|input| input.string("id"));
        let names: Vec<_> =
            if spelling.contains("input:") { ids.collect() } else { vec![own_name.unwrap_or("NAME")] };
        for variable in names.into_iter().map(|name| spelling.replace("NAME", name)) {
            let escaped = literal(&variable);
            let doc = format!("A variable that {} expands.", server.client.name);
            items.push(Completion::new(
                CompletionKind::Variable,
                &variable,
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
