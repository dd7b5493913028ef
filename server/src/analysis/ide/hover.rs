//! Hover text, in Markdown. Whatever comes from the file stands in a code span.

use std::time::Duration;

use super::links::IdAt;
use super::site;
use crate::base::display::{alternatives, quote};
use crate::base::text::{Span, Text};
use crate::conversation::{self, Conversation, Located};
use crate::document::Document;
use crate::knowledge::api;
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::clients::Unit;
use crate::knowledge::models::{self, Model};
use crate::knowledge::types::{Field, Scalars};
use crate::model::BlockFacts;
use crate::model::config::Config;
use crate::rules::mcp::timeouts;
use crate::syntax::json::{Kind, Node};

pub struct Hover {
    pub span: Span,
    pub markdown: String,
}

/// `line_of` gives the line of an offset, counted from 1.
pub fn hover(document: &Document, text: Text, offset: u32, line_of: impl Fn(u32) -> u32) -> Option<Hover> {
    let on_id = |conversation: &Conversation| {
        let id = IdAt::find(conversation, offset)?;
        Some(Hover { span: id.origin, markdown: describe_id(conversation, &id, &line_of) })
    };
    conversation::find_at(document, text, offset, on_id).or_else(|| on_field(document, text, offset))
}

fn describe_id(conversation: &Conversation, id: &IdAt, line_of: &impl Fn(u32) -> u32) -> String {
    let Some(call) = id.call else { return "No call in this conversation has this id.".to_owned() };
    let place = |block: Located| {
        format!("`messages.{}`, line {}", conversation.turn_of(block), line_of(block.id_span().start))
    };
    let state = match id.answers.last() {
        None => "pending",
        Some(_) if call.is_running => "running",
        Some(last) if last.block.is(BlockFacts::FAILED) => "failed",
        Some(_) => "answered",
    };
    let partner = match id.answers.last() {
        _ if id.origin != call.block.id_span() => format!("The call is in {}.", place(call.block)),
        None => "It has no result.".to_owned(),
        Some(only) if id.answers.len() == 1 => format!("Its result is in {}.", place(only.block)),
        Some(last) => format!("The last of its {} results is in {}.", id.answers.len(), place(last.block)),
    };
    let kind = if call.block.kind == BlockKind::ServerCall { "Server call" } else { "Call" };
    format!("{kind} of {}: **{state}**\n\n{partner}", conversation.quote(call.block.place(call.block.name)))
}

fn on_field(document: &Document, text: Text, offset: u32) -> Option<Hover> {
    let unit = document.parse(document.place_at(offset), text);
    let node = unit.node_at(offset)?;
    let (object, key) = (node.parent()?, node.value().key_name()?);
    let span = unit.offsets.to_document(node.span());
    if let Some(markdown) = on_config(document, node) {
        return Some(Hover { span, markdown });
    }
    let known = document.holds_message(unit.place).then_some(&api::MESSAGE);
    let config = Config::read(object.tree().root()?, document.options());
    let doc = match config {
        Some(config) => {
            let server = config
                .servers()
                .find(|server| [server.entry.span(), server.launch.span()].contains(&object.span()))?;
            describe_field(server.client.field(key).filter(|_| node.kind() == Kind::Key)?)
        }
        None => match *site::path_to(object, known)?.last()? {
            site if site.expected.tag_key() == Some(key) && !site.object?.doc.is_empty() => {
                site.object?.doc.to_owned()
            }
            site if node.kind() == Kind::Key => describe_field(site.field(key)?),
            site => {
                describe_model(site.field(key).filter(|_| key == "model").and(models::find(node.as_str()?))?)
            }
        },
    };
    Some(Hover { span, markdown: format!("{}\n\n{doc}", quote(node.as_str()?)) })
}

/// A timeout as the client reads it, and what the client makes of a `type` or a variable.
fn on_config(document: &Document, node: Node) -> Option<String> {
    let config = Config::read(node.tree().root()?, document.options())?;
    let server = config.servers().find(|server| server.entry.span().contains(node.span()))?;
    let (client, value) = (server.client, node.value());
    if server.entry.get("timeout").is_some_and(|timeout| timeout.span() == value.span()) {
        let (reader, timeout) = timeouts::reader(server)?;
        let (unit, scale) =
            if timeout.unit == Unit::Seconds { ("seconds", 1000.0) } else { ("milliseconds", 1.0) };
        let Some(number) = value.as_number().filter(|&number| number >= 0.0) else {
            return Some(format!("{} reads `timeout` as a number of {unit}.", reader.name));
        };
        let duration = humantime::format_duration(Duration::from_millis((number * scale) as u64));
        let is_outside = timeout.most.map_or(number * scale < 1000.0, |(most, _)| number > most);
        let remark = if is_outside { format!(" It {}.", timeout.out_of_range) } else { String::new() };
        return Some(format!("**{duration}**: {} reads `timeout` in {unit}.{remark}", reader.name));
    }
    let is_type = node.key_name() == Some("type") && !client.transports.is_empty();
    let has_variable =
        server.strings().any(|(_, string)| string.span() == node.span()) && node.raw().contains(['$', '{']);
    match client.variables {
        _ if is_type => Some(format!("{} takes {}.", client.name, alternatives(client.transports))),
        variables @ [_, ..] if has_variable => {
            Some(format!("{} expands {}.", client.name, alternatives(variables)))
        }
        _ => None,
    }
}

pub fn describe_field(field: &Field) -> String {
    let (expected, need) = (field.value, if field.is_required { "Required" } else { "Optional" });
    let words: Vec<_> = expected.words.iter().copied().chain(expected.tags()).collect();
    let takes = match words.len() {
        1..=8
            if expected.objects.is_empty()
                && !expected.scalars.contains(Scalars::STRING)
                && expected.items.is_none() =>
        {
            alternatives(&words)
        }
        2..=8 if expected.words.is_empty() => format!("{} of type {}", expected.noun(), alternatives(&words)),
        _ => expected.noun(),
    };
    format!("{}\n\n{need}: {takes}.", field.doc).trim_start().to_owned()
}

pub fn describe_model(model: &Model) -> String {
    let answer = |accepts| if accepts { "yes" } else { "no" };
    let efforts = match model.efforts {
        None => "not known".to_owned(),
        Some([]) => "none".to_owned(),
        Some(levels) => alternatives(levels),
    };
    format!(
        "- Output: up to {} tokens\n- Thinking: {}\n- Effort: {efforts}\n- Prefill: {}\n- Forced tool choice: {}\n- Sampling parameters: {}",
        model.max_output,
        alternatives(model.thinking),
        answer(model.prefill),
        answer(model.forced_tool_choice),
        answer(model.sampling),
    )
}
