//! A custom tool's `input_schema`, and what its root must be.

use super::choice::PROGRAMMATIC_CONFLICT;
use super::{keywords, strict};
use crate::base::Severity;
use crate::base::display::quote;
use crate::model::{Head, Tool};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

const LONGEST_KEY: usize = 64;

rules! {
    effect: REJECTED;

    /// A custom tool's `input_schema` is absent, or its root is not of type `object`.
    INVALID_INPUT_SCHEMA: "invalid-input-schema", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["input_schema.type: field required", "input_schema.type: input should be", "input_schema: field required", "input_schema: input"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {«¦"type": "object", »"properties": {}}}]"#);

    /// An `input_schema` has `oneOf`, `allOf` or `anyOf` at its root.
    ///
    /// Flatten the alternatives into one object, or nest them under a property.
    TOP_LEVEL_SCHEMA_COMBINATOR: "top-level-schema-combinator", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["does not support oneof, allof, or anyof", "input_schema.type: field required"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object",
          «¦"properties": {"place": {»"anyOf": [{"required": ["city"]}, {"required": ["zip"]}]«¦}}»}}]"#);

    /// A key of an `input_schema`'s root `properties` is not 1 to 64 letters, digits, `_`, `.` and `-`.
    INVALID_PROPERTY_KEY: "invalid-property-key", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["property keys should match pattern"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object", "properties": {"«cities[]¦cities»": {"type": "array"}}}}]"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let mut strict_schemas = Vec::new();
    for tool in Head::tool_entries(root).filter(|tool| matches!(tool.tag(), None | Some("custom"))) {
        let Some(schema) = inspect_schema(tool, "input_schema", found) else { continue };
        let flag = tool.set_flag("strict");
        strict_schemas.extend(flag.map(|flag| (flag, schema)));
        if tool.has("allowed_callers") && Tool::read(tool).runs_from_code {
            found.extend(flag.map(unsupported_from_code));
            let recursion = if flag.is_none() { strict::recursion(schema) } else { None };
            found.extend(recursion.map(|reference| {
                PROGRAMMATIC_CONFLICT
                    .at(reference.span(), "A tool that code may call cannot have a recursive schema.")
            }));
        }
    }
    let format =
        root.path(&["output_config", "format", "schema"]).or(root.path(&["output_format", "schema"]));
    let format = format.filter(|&schema| schema.is_object() && has_sound_keywords(schema, found));
    strict::inspect(head, &strict_schemas, format, found);
}

/// The schema that a tool has under `key`, if it is one.
pub fn inspect_schema<'t>(tool: Node<'t>, key: &str, found: &mut Vec<Finding>) -> Option<Node<'t>> {
    let schema = tool.field(key)?;
    if let Some(finding) = invalid_root(schema, key) {
        found.push(finding);
        return None;
    }
    let properties = schema.get("properties").into_iter().flat_map(Node::members);
    found.extend(properties.filter_map(|(name, value)| invalid_key(schema, name, value)));
    has_sound_keywords(schema, found).then_some(schema)
}

fn has_sound_keywords(schema: Node, found: &mut Vec<Finding>) -> bool {
    let before = found.len();
    keywords::inspect(schema, found);
    found.len() == before
}

pub fn unsupported_from_code(flag: Node) -> Finding {
    let cause =
        format!("`{}` is not supported with tools that code may call.", flag.key_name().unwrap_or_default());
    PROGRAMMATIC_CONFLICT
        .at(flag.key_span(), cause)
        .severity(Severity::Warning)
        .fix(Fix::removing_field(flag).at_least(Applicability::Choice))
}

fn invalid_root(schema: Node, name: &str) -> Option<Finding> {
    if let Some((key, combinator)) =
        schema.members().find(|(key, _)| matches!(*key, "oneOf" | "allOf" | "anyOf"))
    {
        return Some(
            TOP_LEVEL_SCHEMA_COMBINATOR
                .at(combinator.key_span(), format!("An `{name}` may not have `{key}` at its root.")),
        );
    }
    let fix = match schema.get("type") {
        Some(tag) if tag.as_str() == Some("object") => return None,
        Some(tag) if tag.as_str().is_none_or(|tag| tag.eq_ignore_ascii_case("object")) => {
            Some(Fix::unsafe_edit("Use `object`", [Op::set_string(tag.span(), "object")]))
        }
        Some(_) => {
            let required = ("required", Piece::Array(vec![Piece::string("value")]));
            let closed = ("additionalProperties", Piece::literal(false));
            let wrapper = Piece::tagged(
                "object",
                [("properties", Piece::object([("value", Piece::copy(schema))])), required, closed],
            );
            (!schema.has("$defs") && !schema.has("definitions"))
                .then(|| Fix::unsafe_edit("Wrap it in an object", [Op::set(schema, wrapper)]))
        }
        None if schema.is_object() && !schema.has("$ref") => Some(Fix::unsafe_edit(
            "Add `\"type\": \"object\"`",
            [Op::put(schema, "type", Piece::string("object"))],
        )),
        None if schema.is_empty() => Some(Fix::unsafe_edit(
            "Use a schema with no properties",
            [Op::set(schema, Piece::tagged("object", []))],
        )),
        None => None,
    };
    let span = schema.get("type").map_or(schema.opening(), Node::span);
    Some(
        INVALID_INPUT_SCHEMA
            .at(span, format!("An `{name}` must be an object with `\"type\": \"object\"`."))
            .fixes(fix),
    )
}

fn invalid_key(schema: Node, key: &str, property: Node) -> Option<Finding> {
    let is_allowed = |character: char| character.is_ascii_alphanumeric() || "_.-".contains(character);
    if (1..=LONGEST_KEY).contains(&key.len()) && key.chars().all(is_allowed) {
        return None;
    }
    let respelled = key.replace(|character| !is_allowed(character), "_");
    let new = respelled[..respelled.len().min(LONGEST_KEY)].trim_matches('_');
    let required = schema
        .list("required")
        .filter(|name| name.as_str() == Some(key))
        .map(|name| Op::set_string(name.span(), new));
    let is_free = !new.is_empty() && property.parent()?.get(new).is_none();
    let fix = is_free.then(|| {
        Fix::unsafe_edit(format!("Rename it to {}", quote(new)), required.chain([Op::rename(property, new)]))
    });
    let cause =
        format!("The key {} must be 1 to {LONGEST_KEY} letters, digits, `_`, `.` and `-`.", quote(key));
    Some(INVALID_PROPERTY_KEY.at(property.key_span(), cause).fixes(fix))
}
