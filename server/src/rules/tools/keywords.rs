//! The keywords of a JSON Schema, at any depth.

use rustc_hash::FxHashSet;

use crate::base::display::{alternatives, quote};
use crate::knowledge::json_schema::{self, TYPES, Takes};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::types::unquote;
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::{Kind, Node};

rules! {
    effect: REJECTED;

    /// A keyword of a schema has a value that JSON Schema 2020-12 does not allow.
    ///
    /// The API's error names no keyword. The usual causes are forms of older drafts, whatever `$schema` says: a list under
    /// `items`, a boolean `exclusiveMinimum`, and `"required": true` on a property. Keywords that are merely unknown pass.
    INVALID_SCHEMA_KEYWORD: "invalid-schema-keyword", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["json schema is invalid"],
    example: Example::fields(r#"
        "tools": [{"name": "weather", "input_schema": {"type": "object", "properties": {"days": {"type": "«int¦integer»"}}}}]"#);
}

pub fn inspect(root: Node, found: &mut Vec<Finding>) {
    let mut pending = vec![(root, Takes::Schema)];
    while let Some((value, takes)) = pending.pop() {
        match takes {
            _ if !fits(value, takes) => found.push(misfit(value, takes)),
            Takes::SchemaOrNames => {
                pending.push((value, if value.is_array() { Takes::Names } else { Takes::Schema }))
            }
            Takes::Schema => {
                // The meta-schema refuses these, but the SDK's types allow them.
                let is_excused = |key, member: Node| {
                    value.span() == root.span()
                        && member.is_null()
                        && ["properties", "required"].contains(&key)
                };
                let members = value.members().filter(|&(key, member)| !is_excused(key, member));
                pending.extend(members.filter_map(|(key, member)| Some((member, json_schema::takes(key)?))));
            }
            Takes::Schemas => pending.extend(value.items().map(|item| (item, Takes::Schema))),
            Takes::Map(&each) => pending.extend(value.children().map(|member| (member, each))),
            Takes::Type if value.is_string() => found.extend(unknown_type(value)),
            Takes::Type | Takes::Names => inspect_names(value, takes, found),
            _ => {}
        }
    }
}

/// Whether the value is of the right kind, whatever it holds.
fn fits(value: Node, takes: Takes) -> bool {
    let is_schema = matches!(value.kind(), Kind::Object | Kind::Boolean);
    let is_anchor = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
    };
    match takes {
        Takes::Schema => is_schema,
        Takes::Schemas => value.is_array() && !value.is_empty(),
        Takes::Map(_) => value.is_object(),
        Takes::Type => value.is_string() || value.is_array() && !value.is_empty(),
        Takes::Names | Takes::List => value.is_array(),
        Takes::SchemaOrNames => is_schema || value.is_array(),
        Takes::String => value.is_string(),
        Takes::Anchor => value.as_str().is_some_and(is_anchor),
        Takes::Address => value.as_str().is_some_and(|id| id.find('#').is_none_or(|at| at + 1 == id.len())),
        Takes::Boolean => value.kind() == Kind::Boolean,
        Takes::Number => value.kind() == Kind::Number,
        Takes::Positive => value.as_number().is_some_and(|number| number > 0.0),
        Takes::Count => value.as_number().is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
    }
}

fn inspect_names(list: Node, takes: Takes, found: &mut Vec<Finding>) {
    let mut seen = FxHashSet::default();
    for item in list.items() {
        found.extend(match item.as_str() {
            Some(name) if !seen.insert(name) => Some(
                INVALID_SCHEMA_KEYWORD
                    .at(item.span(), format!("{} is in this list twice.", quote(name)))
                    .fix(Fix::safe_edit("Remove the repeated name", [Op::remove(item)])),
            ),
            Some(_) if takes == Takes::Type => unknown_type(item),
            Some(_) => None,
            None => Some(misfit(item, Takes::String)),
        });
    }
}

fn unknown_type(node: Node) -> Option<Finding> {
    let name = node.as_str().filter(|name| !TYPES.contains(name))?;
    let fix = match json_schema::type_meant_by(name) {
        Some(meant) => Some(Fix::unsafe_edit(format!("Use `{meant}`"), [Op::set_string(node.span(), meant)])),
        None if name.eq_ignore_ascii_case("any") && node.key().is_some() => {
            Some(Fix::removing("Remove `type`, which allows any", node))
        }
        None => None,
    };
    let cause = format!("A schema's `type` is {}, not {}.", alternatives(TYPES), quote(name));
    Some(INVALID_SCHEMA_KEYWORD.at(node.span(), cause).fixes(fix))
}

fn misfit(value: Node, takes: Takes) -> Finding {
    let name = value.key_name().map_or("this item".to_owned(), quote);
    let cause = format!("In JSON Schema 2020-12, {name} must be {}.", takes.noun());
    let span = if value.is_array() || value.is_object() { value.opening() } else { value.span() };
    INVALID_SCHEMA_KEYWORD
        .at(span, cause)
        .fixes(of_older_draft(value, takes).or_else(|| converted(value, takes)))
}

fn of_older_draft(value: Node, takes: Takes) -> Option<Fix> {
    let (schema, keyword) = (value.parent()?, value.key_name()?);
    // Under `properties`, these words are the names of properties.
    if is_map(schema) {
        return None;
    }
    match (keyword, value.as_bool(), takes) {
        ("items", _, _) if value.is_array() && !value.is_empty() && schema.get("prefixItems").is_none() => {
            let rest = schema.get("additionalItems").map(|rest| Op::rename(rest, "items"));
            Some(Fix::unsafe_edit(
                "Call the list `prefixItems`",
                rest.into_iter().chain([Op::rename(value, "prefixItems")]),
            ))
        }
        ("exclusiveMinimum" | "exclusiveMaximum", Some(true), _) => {
            let bound = schema
                .get(&keyword["exclusive".len()..].to_lowercase())
                .filter(|bound| bound.kind() == Kind::Number)?;
            let ops = [Op::set(value, Piece::literal(bound.raw())), Op::remove(bound)];
            Some(Fix::unsafe_edit(format!("Put the bound in `{keyword}`"), ops))
        }
        ("required", Some(true), _) => {
            let properties = schema.parent().filter(|parent| parent.key_name() == Some("properties"))?;
            list_required(properties.parent()?, schema.key_name()?, value)
        }
        (_, Some(false), Takes::Number | Takes::Names) => {
            Some(Fix::removing(format!("Remove `{keyword}`"), value))
        }
        _ => None,
    }
}

/// Whether its keys are names of the author's choosing.
fn is_map(object: Node) -> bool {
    matches!(object.key_name().and_then(json_schema::takes), Some(Takes::Map(_)))
        && !object.parent().is_some_and(is_map)
}

fn list_required(object: Node, property: &str, flag: Node) -> Option<Fix> {
    let name = vec![Piece::string(property)];
    let add = match object.field("required") {
        Some(list) if list.items().any(|listed| listed.as_str() == Some(property)) => None,
        Some(list) if list.is_array() => Some(Op::Append(list.span(), name)),
        Some(_) => return None,
        None => Some(Op::put(object, "required", Piece::Array(name))),
    };
    let title = format!("Name {} in the object's `required`", quote(property));
    Some(Fix::unsafe_edit(title, add.into_iter().chain([Op::remove(flag)])))
}

fn converted(value: Node, takes: Takes) -> Option<Fix> {
    let replace = |title: &str, piece| Some(Fix::unsafe_edit(title, [Op::set(value, piece)]));
    let as_list = || replace("Make it a list", Piece::Array(vec![Piece::copy(value)]));
    match (takes, value.kind()) {
        (Takes::Schema, Kind::String) => {
            let name = json_schema::type_meant_by(value.as_str()?)?;
            replace("Make it a schema of that type", Piece::tagged(name, []))
        }
        (Takes::Schema | Takes::Map(_), Kind::Array) if value.is_empty() => {
            replace("Use an empty object", Piece::Object(Vec::new()))
        }
        (Takes::Schema, Kind::Null) => {
            replace("Use a schema that allows anything", Piece::Object(Vec::new()))
        }
        (Takes::String | Takes::Type, Kind::Null) if value.key().is_none() => (value.parent()?.key_name()
            == Some("type"))
        .then(|| Fix::unsafe_edit("Use `\"null\"`", [Op::set_string(value.span(), "null")])),
        (_, Kind::Null | Kind::Array) if value.is_null() || value.is_empty() => {
            Some(Fix::removing(format!("Remove {}", quote(value.key_name()?)), value))
        }
        (Takes::Number | Takes::Positive | Takes::Count, Kind::String) => unquote(value, Kind::Number),
        (Takes::Boolean, Kind::String) => unquote(value, Kind::Boolean),
        (Takes::Names, Kind::String) | (Takes::Schemas, Kind::Object) | (Takes::List, _) => as_list(),
        _ => None,
    }
}
