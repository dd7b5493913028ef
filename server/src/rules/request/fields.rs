//! Fields that are missing or misnamed, judged by the tables.

use super::conversions;
use crate::base::Severity;
use crate::base::display::{alternatives, quote};
use crate::knowledge::blocks::{self, BlockType, Role};
use crate::knowledge::fields::{self, Field, Value};
use crate::knowledge::mistakes::{self, Mistakes, Remedy};
use crate::knowledge::{near_miss, tools};
use crate::model::{Block, ContentKind, Head, HeadKind, Message, MessageFacts};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::types::{IN_REQUEST, INVALID_FIELD_TYPE, MISSING_FIELD, UNKNOWN_FIELD};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

const IN_BLOCK: Case = Case { scope: Scope::Sent, on_resume: OnResume::Varies, other_vendors: MayAccept };
/// The entry of a tool is judged in a fragment too.
const IN_TOOL: Case = Case::body(Scope::Tools, MayAccept);

rules! {
    effect: REJECTED;

    /// The request has `output_format`, which is now `output_config.format`.
    DEPRECATED_OUTPUT_FORMAT: "deprecated-output-format", Hint,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["use output_config.format instead"],
    example: Example::fields(r#"
        «"output_format": ¦"output_config": {"format": »{"type": "json_schema", "schema": {"type": "string"}}«¦}»"#);

    /// `diagnostics.previous_message_id` is not the `id` of a response, which starts with `msg_`.
    ///
    /// On a first turn it is `null`.
    INVALID_PREVIOUS_MESSAGE_ID: "invalid-previous-message-id", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["previous_message_id: must be the id"],
    example: Example::fields(r#"
        "diagnostics": {"previous_message_id": "«req¦msg»_1"}"#);

    /// A request that continues a thread has `system` or `tools`, which the thread already holds.
    THREAD_CONTINUE_CONFLICT: "thread-continue-conflict", Error,
    case: Case::body(Scope::Request, MayAccept),
    example: Example::fields(r#"
        «"system": "Answer briefly.",¦»
        "thread": {"type": "continue", "previous_message_id": "msg_1"}"#);
}

/// The fields that an object takes, the mistakes that are made in it, and those of its fields that it must have.
struct Shape<'s> {
    tables: &'s [&'static [Field]],
    mistakes: Mistakes,
    required: &'s [&'static str],
    noun: &'static str,
}

impl Shape<'_> {
    fn fields(&self) -> impl Iterator<Item = &'static Field> {
        self.tables.iter().copied().flatten()
    }

    /// A misnamed field is the one finding about the field that it was meant to be.
    fn inspect(&self, object: Node, case: &'static Case, found: &mut Vec<Finding>) {
        let (mut meant, mut present) = (Vec::new(), 0_u64);
        for (key, value) in object.members() {
            if let Some((index, field)) = self.fields().enumerate().find(|(_, field)| field.name == key) {
                present |= u64::from(!value.is_null() || matches!(field.value, Value::Any) && field.required)
                    << index;
                found.extend(wrong_type(field, value).map(|finding| finding.case(case)));
            } else if let Some((finding, name)) = self.misnamed(object, key, value) {
                found.push(finding.case(case));
                meant.extend(name);
            }
        }
        let absent = self
            .fields()
            .enumerate()
            .filter(|(index, field)| present & 1 << index == 0 && self.requires(field));
        let absent: Vec<_> =
            absent.map(|(_, field)| field.name).filter(|name| !meant.contains(name)).collect();
        if !absent.is_empty() {
            let default = match absent[..] {
                ["input"] => Some(Piece::Object(Vec::new())),
                ["max_tokens"] => Some(Piece::literal(4096)),
                _ => None,
            };
            let fix = default.map(|default| {
                Fix::unsafe_edit(format!("Add `{}`", absent[0]), [Op::put(object, absent[0], default)])
            });
            found.push(
                MISSING_FIELD
                    .at(object.opening(), format!("This {} has no {}.", self.noun, alternatives(&absent)))
                    .case(case)
                    .fixes(fix),
            );
        }
    }

    fn requires(&self, field: &Field) -> bool {
        field.required || self.required.contains(&field.name)
    }

    /// The finding about a key that is not in the tables, and the field that it stands for.
    fn misnamed(&self, object: Node, key: &str, value: Node) -> Option<(Finding, Option<&'static str>)> {
        let known = mistakes::remedy(self.mistakes, key);
        let remedy =
            known.or_else(|| near_miss(key, self.fields().map(|field| field.name)).map(Remedy::Rename))?;
        let remove = || Fix::removing("Remove it", value);
        let (advice, meant, fix) = match remedy {
            Remedy::Remove => (String::new(), None, Some(remove())),
            _ if value.is_null() => (String::new(), None, Some(remove())),
            Remedy::Rename(name) | Remedy::RenameAsList(name) => {
                let wrap = (remedy == Remedy::RenameAsList(name) && !value.is_array())
                    .then(|| Op::set(value, Piece::Array(vec![Piece::copy(value)])));
                // Which of two stand-ins for one field holds its value, only a person knows.
                let is_rival = |(other, rival): (&str, Node)| {
                    other != key
                        && !rival.is_null()
                        && rival.raw() != value.raw()
                        && mistakes::remedy(self.mistakes, other) == known
                };
                let applicability = match known {
                    Some(_) if object.members().any(is_rival) => Applicability::Choice,
                    Some(_) => Applicability::Safe,
                    None => Applicability::Unsafe,
                };
                let rename = Fix::new(
                    applicability,
                    format!("Rename it to `{name}`"),
                    wrap.into_iter().chain([Op::rename(value, name)]),
                );
                (
                    format!("; here it is `{name}`"),
                    Some(name),
                    Some(if object.get(name).is_some() { remove() } else { rename }),
                )
            }
            Remedy::Nest(owner, name) => (
                format!("; here it is `{owner}.{name}`"),
                None,
                conversions::nest(value, owner, name, Piece::copy(value), Applicability::Unsafe),
            ),
            Remedy::Convert(counterpart) => (
                format!("; use `{counterpart}`"),
                (key == "tool_calls").then_some("content"),
                conversions::convert(object, key, value),
            ),
        };
        let is_needed = self.fields().any(|field| {
            Some(field.name) == meant && self.requires(field) && object.get(field.name).is_none()
        });
        let finding = UNKNOWN_FIELD
            .at(value.key_span(), format!("A {} has no field {}{advice}.", self.noun, quote(key)));
        Some((finding.severity(Severity::error_if(known.is_some() || is_needed)).fixes(fix), meant))
    }
}

/// Only where the type is certain: the API converts some scalars, and a template may stand for anything.
fn wrong_type(field: &Field, value: Node) -> Option<Finding> {
    let wanted = match field.value {
        Value::String if field.required && !value.is_string() => "a string",
        Value::Array
            if !value.is_array()
                && ["messages", "tools", "stop_sequences", "mcp_servers"].contains(&field.name) =>
        {
            "a list"
        }
        _ => return None,
    };
    if value.is_null() || value.as_str().is_some_and(|text| text.contains("{{") || text.contains("${")) {
        return None;
    }
    let fix = match (field.name, wanted) {
        ("stop_sequences", _) if value.is_string() => {
            Some(Fix::safe_edit("Make it a list", [Op::set(value, Piece::Array(vec![Piece::copy(value)]))]))
        }
        ("text", _) => Piece::as_text(value).map(|text| {
            // An object may be meant as text, or only wrap it.
            let applicability = if value.is_object() || value.is_array() {
                Applicability::Unsafe
            } else {
                Applicability::Safe
            };
            Fix::new(applicability, "Write it as a string", [Op::set(value, text)])
        }),
        _ => None,
    };
    Some(mistyped(value, &format!("`{}`", field.name), wanted).fixes(fix))
}

fn mistyped(value: Node, name: &str, wanted: &str) -> Finding {
    INVALID_FIELD_TYPE
        .at(value.opening(), format!("{name} must be {wanted}, not {}.", value.kind().noun()))
        .effect(REJECTED)
        .case(&IN_REQUEST)
}

pub fn inspect_request(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let has_model_in_url = root.has("anthropic_version");
    let needs_limit = head.asks_for_reply || has_model_in_url && !root.has("model");
    let required = [
        ("model", !has_model_in_url && head.kind == HeadKind::Request && !head.continues_thread),
        ("max_tokens", needs_limit),
        ("messages", true),
    ];
    let required: Vec<_> =
        required.into_iter().filter(|(_, is_required)| *is_required).map(|(name, _)| name).collect();
    Shape {
        tables: &[fields::REQUEST],
        mistakes: mistakes::IN_REQUEST,
        required: &required,
        noun: "request",
    }
    .inspect(root, &IN_REQUEST, found);
    for (key, value) in
        root.get("metadata").into_iter().flat_map(Node::members).filter(|(key, _)| *key != "user_id")
    {
        let finding = UNKNOWN_FIELD
            .at(value.key_span(), format!("`metadata` takes only `user_id`, not {}.", quote(key)));
        found.push(finding.unless_model_is_newer().fix(Fix::removing("Remove it", value)));
    }
    if let Some(format) = root.field("output_format") {
        let fix =
            conversions::nest(format, "output_config", "format", Piece::copy(format), Applicability::Safe);
        found.push(
            DEPRECATED_OUTPUT_FORMAT
                .at(format.key_span(), "`output_format` is deprecated in favour of `output_config.format`.")
                .fixes(fix),
        );
    }
    for (key, value) in
        root.members().filter(|(key, _)| head.continues_thread && matches!(*key, "system" | "tools"))
    {
        let finding = THREAD_CONTINUE_CONFLICT
            .at(value.key_span(), format!("A continued thread takes no `{key}`, not even null."));
        found.push(finding.fix(Fix::removing("Remove it", value)));
    }
}

pub fn inspect_message(node: Node, message: &Message, found: &mut Vec<Finding>) {
    if message.role != Role::Unknown
        && matches!(message.content.kind, ContentKind::String | ContentKind::List)
        && !message.facts.contains(MessageFacts::EXTRA_KEYS)
    {
        return;
    }
    if !node.is_object() {
        return found.push(mistyped(node, "A message", "an object"));
    }
    if let Some(first) = node.members().find(|(key, _)| mistakes::OF_RESPONSE.contains(key)) {
        let extras = node.members().filter(|(key, _)| {
            fields::find(fields::MESSAGE, key).is_none()
                && mistakes::remedy(mistakes::IN_MESSAGE, key).is_none()
        });
        let fix =
            Fix::unsafe_edit("Keep only `role` and `content`", extras.map(|(_, value)| Op::remove(value)));
        let cause =
            format!("`{}` is a field of a response; a message takes only its `role` and `content`.", first.0);
        found.push(UNKNOWN_FIELD.at(first.1.key_span(), cause).fix(fix));
    }
    let required: &[_] =
        if message.role == Role::System && node.has("output_config") { &[] } else { &["content"] };
    Shape { tables: &[fields::MESSAGE], mistakes: mistakes::IN_MESSAGE, required, noun: "message" }.inspect(
        node,
        &IN_REQUEST,
        found,
    );
    if matches!(message.content.kind, ContentKind::Object | ContentKind::Other)
        && let Some(content) = node.get("content")
    {
        let fix = if Block::is_whole(content) {
            Some(Fix::unsafe_edit(
                "Make it a list",
                [Op::set(content, Piece::Array(vec![Piece::copy(content)]))],
            ))
        } else {
            Piece::as_text(content).map(|text| Fix::unsafe_edit("Write it as text", [Op::set(content, text)]))
        };
        found.push(mistyped(content, "`content`", "a string or a list of blocks").fixes(fix));
    }
}

pub fn inspect_diagnostics(root: Node) -> Option<Finding> {
    let id = root.path(&["diagnostics", "previous_message_id"])?;
    (!id.as_str()?.starts_with("msg_")).then(|| {
        INVALID_PREVIOUS_MESSAGE_ID
            .at(id.span(), "This is not the `id` of a response, which starts with `msg_`.")
            .fix(Fix::unsafe_edit("Use `null`", [Op::set(id, Piece::literal("null"))]))
    })
}

pub fn inspect_block(block: Node, known: &'static BlockType, found: &mut Vec<Finding>) {
    Shape {
        tables: &[blocks::TYPE_FIELD, known.fields],
        mistakes: mistakes::IN_BLOCK,
        required: &[],
        noun: "block",
    }
    .inspect(block, &IN_BLOCK, found);
}

/// An item of `content` that has no `type`.
pub fn not_a_block(item: Node) -> Finding {
    if !item.is_object() {
        let fix = item.is_string().then(|| {
            Fix::safe_edit("Make it a text block", [Op::set(item, Piece::text_block(Piece::copy(item)))])
        });
        return mistyped(item, "A block", "an object").fixes(fix);
    }
    let text = if item.get("type").is_none() { item.get("text") } else { None };
    let fix = text.map(|text| Op::Before(text.span(), vec![Piece::member("type", Piece::string("text"))]));
    let finding = MISSING_FIELD.at(item.opening(), "This block has no `type`.");
    finding.fixes(fix.map(|op| Fix::unsafe_edit("Make it a text block", [op])))
}

pub fn inspect_tool(tool: Node, found: &mut Vec<Finding>) {
    let tables = [tools::TYPE_FIELD, tools::SHARED_FIELDS, tools::own_fields(tool.tag())];
    let is_custom = matches!(tool.tag(), None | Some("custom"));
    let (mistakes, required): (Mistakes, &[_]) =
        if is_custom { (mistakes::IN_TOOL, &["name"]) } else { (&[], &[]) };
    Shape { tables: &tables, mistakes, required, noun: "tool" }.inspect(tool, &IN_TOOL, found);
}
