//! Schemas that are compiled into a grammar: those of strict tools, and `output_config.format`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::knowledge::models::{self, StrictLimits};
use crate::model::Head;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

const UNSUPPORTED: &[&str] = &[
    "not",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "maxItems",
];
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

rules! {
    effect: REJECTED;

    /// A strict schema uses something that cannot be compiled.
    ///
    /// Every object needs `"additionalProperties": false`. Recursion, external references, `oneOf`, `not`, `anyOf` beside
    /// `type` or `properties`, bounds on numbers and lengths, `minItems` above 1, an `enum` that is empty or holds objects, and lookaround,
    /// backreferences or `\b` in a `pattern` are refused. Some SDK helpers rewrite a schema before they send it.
    UNSUPPORTED_STRICT_SCHEMA: "unsupported-strict-schema", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["enum must be a non-empty", "circular reference detected", "unsupported regex feature", "type, property", "type, properties", "additionalproperties must be explicitly set", "additionalproperties: true is not supported"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "strict": true, "input_schema": {"type": "object", "additionalProperties": false,
          "properties": {"days": {"type": "integer"«, "maximum": 7¦»}}, "required": ["days"]}}]"#);

    /// A request has more than 20 strict tools, or their schemas more than 24 optional or 16 union-typed parameters.
    ///
    /// Opus and Sonnet 5.6 take 256 strict tools. Make fewer tools strict.
    STRICT_LIMIT_EXCEEDED: "strict-limit-exceeded", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["too many strict tools", "too many optional parameters", "too many parameters with union types"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "strict": true, "input_schema": {"type": "object", "additionalProperties": false,
          "properties": {«…25 properties…¦"city": {"type": "string"}»}}}]"#);
}

/// `tools` holds each strict tool's flag and schema.
pub fn inspect(head: &Head, tools: &[(Node, Node)], format: Option<Node>, found: &mut Vec<Finding>) {
    let format = format.map(|schema| (schema, schema));
    let limits = head.model_id.as_deref().map_or(Some(models::USUAL_STRICT_LIMITS), models::strict_limits);
    let mut totals = [0; 3];
    for (index, &(flag, schema)) in tools.iter().chain(&format).enumerate() {
        subschemas(schema, true).into_iter().for_each(|schema| unsupported(schema, found));
        found.extend(recursion(schema).map(|reference| {
            UNSUPPORTED_STRICT_SCHEMA
                .at(reference.span(), "A strict schema may not be recursive.")
                .unless_model_is_newer()
        }));
        let [optional, unions] = count_parameters(schema);
        let added = [usize::from(index < tools.len()), optional, unions];
        let Some(StrictLimits(most)) = limits else { continue };
        for (kind, noun) in [
            "strict tools",
            "optional parameters in strict schemas",
            "union-typed parameters in strict schemas",
        ]
        .into_iter()
        .enumerate()
        {
            if (totals[kind]..totals[kind] + added[kind]).contains(&most[kind]) {
                found.push(STRICT_LIMIT_EXCEEDED.at(
                    flag.key_span(),
                    format!("With this one the request has more than {} {noun}.", most[kind]),
                ));
            }
            totals[kind] += added[kind];
        }
    }
}

/// A schema and those within it.
fn subschemas(schema: Node, with_definitions: bool) -> Vec<Node> {
    let mut all = vec![schema];
    let mut next = 0;
    while let Some(&schema) = all.get(next) {
        next += 1;
        for (key, value) in schema.members() {
            match key {
                "items" if value.is_object() => all.push(value),
                "properties" | "anyOf" | "allOf" | "oneOf" | "prefixItems" => all.extend(value.children()),
                _ if with_definitions && DEFINITIONS.contains(&key) => all.extend(value.children()),
                _ => {}
            }
        }
    }
    all
}

/// The optional and the union-typed ones. Those behind a `$ref` do not count.
fn count_parameters(schema: Node) -> [usize; 2] {
    let mut counts = [0; 2];
    for schema in subschemas(schema, false) {
        let required: FxHashSet<_> = schema.list("required").filter_map(Node::as_str).collect();
        for (name, property) in schema.get("properties").into_iter().flat_map(Node::members) {
            counts[0] += usize::from(!required.contains(name));
            counts[1] += usize::from(property.has("anyOf") || property.list("type").count() > 1);
        }
    }
    counts
}

fn unsupported(schema: Node, found: &mut Vec<Finding>) {
    let mut report = |node: Node, what: &str, fix: Option<Fix>| {
        found.push(
            UNSUPPORTED_STRICT_SCHEMA
                .at(
                    node.key().map_or(node.opening(), Node::span),
                    format!("A strict schema may not have {what}."),
                )
                .unless_model_is_newer()
                .fixes(fix),
        );
    };
    if schema.as_bool().is_some() {
        return report(schema, "`true` or `false` in the place of a schema", None);
    }
    let is_object = schema
        .get("type")
        .is_some_and(|tag| tag.items().chain([tag]).any(|tag| tag.as_str() == Some("object")));
    let extra = schema.get("additionalProperties");
    if is_object && extra.and_then(Node::as_bool) != Some(false) && !schema.has("anyOf") {
        let fix = Fix::unsafe_edit(
            "Allow no other properties",
            [Op::put(schema, "additionalProperties", Piece::literal(false))],
        );
        report(
            extra.unwrap_or(schema),
            "an object without `\"additionalProperties\": false`",
            extra.is_none_or(|extra| !extra.is_object()).then_some(fix),
        );
    }
    for (key, value) in schema.members() {
        let remove = || Some(Fix::removing(format!("Remove `{key}`"), value));
        match key {
            _ if UNSUPPORTED.contains(&key) => report(value, &format!("`{key}`"), remove()),
            "minItems" if value.as_integer() > Some(1) => report(value, "`minItems` above 1", remove()),
            "oneOf" => {
                let is_alone = !schema.has("anyOf") && !schema.has("type") && !schema.has("properties");
                report(
                    value,
                    "`oneOf`",
                    is_alone.then(|| Fix::unsafe_edit("Use `anyOf`", [Op::rename(value, "anyOf")])),
                );
            }
            "anyOf" if schema.has("type") || schema.has("properties") => {
                report(value, "`anyOf` beside `type` or `properties`", None)
            }
            "$ref" if value.as_str().is_some_and(|target| !target.starts_with('#')) => {
                report(value, "a reference to another document", None)
            }
            "enum" if value.is_empty() => report(value, "an empty `enum`", remove()),
            "enum" if value.items().any(|item| item.is_object() || item.is_array()) => {
                report(value, "objects or arrays in an `enum`", remove())
            }
            "pattern" if value.as_str().is_some_and(needs_backtracking) => {
                report(value, "lookaround, a backreference or `\\b` in a `pattern`", remove())
            }
            _ => {}
        }
    }
}

fn needs_backtracking(pattern: &str) -> bool {
    let (mut rest, mut in_class) = (pattern.as_bytes(), false);
    loop {
        rest = match rest {
            [] => return false,
            [b'\\', b'b' | b'B' | b'1'..=b'9', ..]
            | [b'(', b'?', b'=' | b'!', ..]
            | [b'(', b'?', b'<', b'=' | b'!', ..]
                if !in_class =>
            {
                return true;
            }
            [b'\\', _, rest @ ..] => rest,
            [byte, rest @ ..] => {
                in_class = *byte == b'[' || in_class && *byte != b']';
                rest
            }
        };
    }
}

/// A `$ref` that closes a cycle among the definitions that the root can reach.
pub fn recursion(root: Node) -> Option<Node> {
    let definitions = DEFINITIONS.into_iter().flat_map(|key| {
        root.get(key)
            .into_iter()
            .flat_map(Node::members)
            .map(move |(name, schema)| (format!("#/{key}/{name}"), schema))
    });
    let targets: FxHashMap<_, _> = definitions.chain([("#".to_owned(), root)]).collect();
    let references = |schema| {
        subschemas(schema, false).into_iter().filter_map(|schema| schema.get("$ref")).collect::<Vec<_>>()
    };
    let mut is_open = FxHashMap::from_iter([("#", true)]);
    let mut stack = vec![("#", references(root))];
    while let Some((name, pending)) = stack.last_mut() {
        let Some(reference) = pending.pop() else {
            is_open.insert(name, false);
            stack.pop();
            continue;
        };
        let Some((target, &schema)) = reference.as_str().and_then(|target| targets.get_key_value(target))
        else {
            continue;
        };
        match is_open.get(target.as_str()) {
            Some(true) => return Some(reference),
            Some(false) => {}
            None => {
                is_open.insert(target, true);
                stack.push((target, references(schema)));
            }
        }
    }
    None
}
