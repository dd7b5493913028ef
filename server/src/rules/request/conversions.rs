//! Fixes that turn OpenAI's forms into Anthropic's.

use rustc_hash::FxHashSet;

use crate::model::ContentKind;
use crate::rules::tools::parallel_flag;
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Node, Tree};

/// Replaces a field with `owner.name`.
pub fn nest(old: Node, owner: &str, name: &str, value: Piece, applicability: Applicability) -> Option<Fix> {
    let ops = match old.parent()?.get(owner) {
        Some(object) if object.is_object() && !object.has(name) => {
            vec![Op::remove(old), Op::put(object, name, value)]
        }
        Some(_) => return None,
        None => vec![Op::set(old, Piece::member(owner, Piece::object([(name, value)])))],
    };
    Some(Fix::new(applicability, format!("Move it to `{owner}.{name}`"), ops))
}

pub fn convert(object: Node, key: &str, value: Node) -> Option<Fix> {
    match key {
        "parallel_tool_calls" if value.as_bool()? || object.list("tools").next().is_none() => {
            Some(Fix::safe_edit("Remove it, since it changes nothing", [Op::remove(value)]))
        }
        "parallel_tool_calls" => parallel_flag::move_into_choice(object, object, value, Piece::literal(true)),
        "response_format" => {
            let format = Piece::tagged(
                "json_schema",
                [("schema", Piece::copy(value.path(&["json_schema", "schema"])?))],
            );
            nest(value, "output_config", "format", format, Applicability::Unsafe)
        }
        "functions" if object.get("tools").is_none() => {
            let tools = value.items().map(tool).collect::<Option<_>>()?;
            Some(Fix::unsafe_edit(
                "Make them `tools`",
                [Op::set(value, Piece::member("tools", Piece::Array(tools)))],
            ))
        }
        "tool_calls" => tool_calls(object, value),
        "text" if value.is_empty() => Some(Fix::safe_edit("Remove the empty `text`", [Op::remove(value)])),
        "text" if value.is_string() => {
            let block = Op::Before(object.span(), vec![Piece::text_block(Piece::copy(value))]);
            Some(Fix::unsafe_edit("Move it to a text block before the call", [block, Op::remove(value)]))
        }
        _ => None,
    }
}

/// Puts the members of an object in its place.
pub fn hoist(wrapper: Node) -> Option<Fix> {
    let taken: FxHashSet<_> = wrapper.parent()?.members().map(|(key, _)| key).collect();
    if wrapper.is_null() || wrapper.is_empty() {
        return Some(Fix::safe_edit("Remove it, since it holds nothing", [Op::remove(wrapper)]));
    }
    let members = wrapper.members().map(|(key, value)| Piece::member(key, Piece::copy(value))).collect();
    (wrapper.is_object() && !wrapper.members().any(|(key, _)| taken.contains(key)))
        .then(|| Fix::unsafe_edit("Move its fields to the top level", [Op::Replace(wrapper.span(), members)]))
}

/// OpenAI wraps a format's `schema` in an object that also names it.
pub fn unwrap(object: Node, key: &str) -> Option<Fix> {
    let (wrapper, value) = (object.get("json_schema")?, object.path(&["json_schema", key])?);
    let op = Op::set(wrapper, Piece::member(key, Piece::copy(value)));
    Some(Fix::unsafe_edit(format!("Take `{key}` out of `json_schema`"), [op]))
}

/// A custom tool, from the definition of a function.
pub fn tool(function: Node) -> Option<Piece> {
    let schema = function.field("parameters").map_or_else(|| Piece::tagged("object", []), Piece::copy);
    let kept = ["name", "description", "strict"]
        .into_iter()
        .filter_map(|key| Some((key, Piece::copy(function.field(key)?))));
    function.has("name").then(|| Piece::object(kept.chain([("input_schema", schema)])))
}

fn tool_calls(message: Node, calls: Node) -> Option<Fix> {
    let block = |call: Node| {
        let (function, id) = (call.get("function")?, call.get("id")?);
        let arguments = function.get("arguments")?;
        let input = if arguments.is_object() { Piece::copy(arguments) } else { parsed_object(arguments)? };
        Some(Piece::tagged(
            "tool_use",
            [("id", Piece::copy(id)), ("name", Piece::copy(function.get("name")?)), ("input", input)],
        ))
    };
    let blocks: Vec<_> = calls.items().map(block).collect::<Option<_>>()?;
    let ops = match message.get("content") {
        _ if blocks.is_empty() => vec![Op::remove(calls)],
        Some(content) => {
            vec![Op::remove(calls), Op::extend_blocks(content.span(), ContentKind::of(content), blocks)]
        }
        None => vec![Op::set(calls, Piece::member("content", Piece::Array(blocks)))],
    };
    Some(
        Fix::unsafe_edit("Make them `tool_use` blocks", ops)
            .dropping(calls.items().filter_map(|call| call.get("index")).map(Node::span)),
    )
}

/// The object that a string holds as strict JSON, on one line.
pub fn parsed_object(string: Node) -> Option<Piece> {
    let text = string.as_str()?.trim();
    let tree = Tree::parse(text);
    let is_strict = tree.error.is_none() && !tree.has_extensions();
    let has_repeats = |root: Node| root.descendants().any(|node| !node.overridden().is_empty());
    let is_plain = text.starts_with('{') && is_strict && !tree.root().is_some_and(has_repeats);
    (is_plain || text.is_empty())
        .then(|| Piece::Literal(if is_plain { text.replace(['\r', '\n'], " ") } else { "{}".to_owned() }))
}
