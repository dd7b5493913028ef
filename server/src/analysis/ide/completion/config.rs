//! What to offer in an MCP config, in its client's own terms.

use std::sync::Arc;

use super::cursor::Cursor;
use super::sketch::Sketch;
use super::template::Template;
use super::trial::Trial;
use super::values::Values;
use super::{Completion, CompletionKind, Completions, Suggestion};
use crate::base::display::brief;
use crate::base::text::{Span, Text};
use crate::knowledge::clients::{Client, EntryBehaviour, FileBehaviour, Unit};
use crate::knowledge::types::Field;
use crate::model::config::Config;
use crate::model::options::Options;
use crate::rules::mcp::variables::inputs_owner;
use crate::syntax::json::{Node, literal};

pub fn suggest(config: &Config, options: &Arc<Options>, cursor: &Cursor) -> Option<Vec<Suggestion>> {
    let (node, client) = (cursor.node()?, config.dialect.client);
    let Some(parent) = node.parent() else {
        return Some(Vec::from_iter(
            server_map(config, cursor).map(|map| map.map(|member| Template::object([member]))),
        ));
    };
    let is_parent = |other: Node| other.span() == parent.span();
    let timeout = client.timeout.map(|timeout| if timeout.unit == Unit::Seconds { "60" } else { "60000" });
    let values = Values(&|_, field| timeout.filter(|_| field == "timeout").map(Template::number));
    let suggestions = if config.servers().any(|server| is_parent(server.entry) || is_parent(server.launch)) {
        match node.key_name() {
            None => {
                let absent = client.all_fields().filter(|field| parent.get(field.name).is_none());
                absent
                    .map(|field| {
                        Suggestion::field(field, forms(client, values, field, parent.has("type")), cursor)
                    })
                    .collect()
            }
            Some("type") => client
                .transports
                .iter()
                .map(|word| Suggestion::value(word, "", Template::text(literal(word))))
                .collect(),
            Some(key) => values.choices(client.field(key)?.value),
        }
    } else if cursor.is_key()
        && is_parent(config.root)
        && !config.servers().any(|server| server.entry.is_object())
    {
        Vec::from_iter(server_map(config, cursor))
    } else if cursor.is_key() && !cursor.has_colon && config.server_maps().any(is_parent) {
        servers(client, values)
    } else {
        return None;
    };
    let trial = Trial::new(Sketch::new(config.root, node.value(), ("", "")), Arc::clone(options), cursor);
    Some(match trial {
        Some(trial) => trial.sift(suggestions, cursor.word()),
        None => suggestions,
    })
}

/// The key under which this file keeps its servers.
fn server_map(config: &Config, cursor: &Cursor) -> Option<Suggestion> {
    let [key] = config.dialect.file.servers[0] else { return None };
    let form = if cursor.has_colon {
        Template::text(literal(key))
    } else {
        Template::member(key, Template::object([]))
    };
    let suggestion = Suggestion::value(
        key,
        format!("The MCP servers that {} starts, by name.", config.dialect.client.name),
        form,
    );
    let is_absent = config.root.get(key).is_none();
    let is_read = !config.dialect.has(FileBehaviour::WRONG_PLACE | FileBehaviour::OLD_PLACE);
    (is_read && is_absent).then_some(Suggestion {
        kind: CompletionKind::Field,
        is_needed: !cursor.has_colon,
        ..suggestion
    })
}

/// A field, with the `type` that the client needs beside it.
fn forms(client: &Client, values: Values, field: &Field, has_type: bool) -> Vec<Template> {
    let transport = match field.name {
        _ if has_type => None,
        "command" if client.has(EntryBehaviour::NEEDS_TYPE) => client.transports.first(),
        "url" if client.on_untyped_url.is_some() => client.transports.get(1),
        _ => None,
    };
    let typed = |transport: &&str| Template::member("type", Template::stop(&literal(transport)));
    if field.name == "type" {
        return client.transports.iter().map(typed).collect();
    }
    let beside_type = |form| Template::joined(transport.map(typed).into_iter().chain([form]), ", ");
    values.members(None, field).into_iter().map(beside_type).collect()
}

fn servers(client: &Client, values: Values) -> Vec<Suggestion> {
    let kinds = [
        ("local server", "A program that the client starts.", ["command", "args"]),
        ("remote server", "A server that the client connects to.", [client.addresses[0], ""]),
    ];
    let server = |(label, doc, keys): (&str, &str, [&str; 2])| {
        client.field(keys[0])?;
        let fields = keys
            .into_iter()
            .filter_map(|key| forms(client, values, client.field(key)?, false).into_iter().next());
        let form = Template::joined([Template::string("name", "name"), Template::object(fields)], ": ");
        Some(Suggestion::value(label, doc, form))
    };
    kinds.into_iter().filter_map(server).collect()
}

/// In a server's strings, the variables in its client's own spelling. They replace what follows the last `$` or `{`.
pub fn variables(config: &Config, text: Text, cursor: &Cursor) -> Option<Completions> {
    let node = cursor.node().filter(|_| cursor.is_quoted() && !cursor.is_key())?;
    let offset = cursor.token.start + cursor.typed().len() as u32;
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
        let ids = inputs_owner(config).list("inputs").filter_map(|input| input.string("id"));
        let names: Vec<_> =
            if spelling.contains("input:") { ids.collect() } else { vec![own_name.unwrap_or("NAME")] };
        for variable in names.into_iter().map(|name| spelling.replace("NAME", name)) {
            let escaped = literal(&variable);
            let doc = format!("A variable that {} expands.", server.client.name);
            let text = escaped[1..escaped.len() - 1].to_owned();
            items.push(Completion {
                label: brief(&variable),
                kind: CompletionKind::Variable,
                filter: text.clone(),
                text,
                snippet: None,
                doc,
            });
        }
    }
    let open = cursor.typed().rsplit('}').next()?;
    let begun = open.rfind('$').or(open.rfind('{')).map_or(0, |start| open.len() - start) as u32;
    let closer = u32::from(begun > 0 && text.window(offset, offset + 1) == "}");
    Some(Completions { span: Span::new(offset - begun, offset + closer), comma: None, items })
}
