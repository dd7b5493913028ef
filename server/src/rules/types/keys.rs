//! Fields that are missing or misnamed.

use super::claims::Claim;
use super::misfit::{self, Misfits, is_in_message, is_message};
use super::{MAY_BE_REJECTED, MISSING_FIELD, UNKNOWN_FIELD, strays};
use crate::base::Severity;
use crate::base::display::{alternatives, quote};
use crate::knowledge::mistakes::{self, Remedy};
use crate::knowledge::types::{Field, Object, Scalars, Type};
use crate::knowledge::{api, near_miss, tools};
use crate::model::typed::{Fault, Reach, Site, is_of_kind};
use crate::rules::Finding;
use crate::rules::request::conversions;
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

/// A key that its object does not take, and the field that it stands for.
struct Misnamed {
    finding: Finding,
    meant: Option<&'static str>,
}

/// A misnamed field is the one finding about the field that it was meant to be.
pub fn report(path: &[Site], reach: Reach, misfits: &mut Misfits) {
    let [.., site @ Site { node, object: Some(object), .. }] = *path else { return };
    let mut absent: Vec<_> =
        object.fields.iter().filter(|field| reach.needs(path, field) && is_absent(node, field)).collect();
    let unknown = node.members().filter(|(key, _)| !object.is_open && !object.has(key));
    let response = if is_message(site) { pasted_response(path, site, misfits) } else { &[] };
    for (key, value) in unknown.clone().filter(|(key, _)| !response.contains(key)) {
        let misnamed = mistaken(path, object, key, value).or_else(|| misspelled(path, object, key, value));
        let Some(Misnamed { mut finding, meant }) =
            misnamed.or_else(|| Some(Misnamed { finding: strays::find(path, key, value)?, meant: None }))
        else {
            continue;
        };
        if let Some(index) = absent.iter().position(|field| Some(field.name) == meant) {
            absent.remove(index);
            (finding.severity, finding.effect) = (Severity::Error, None);
        }
        misfits.add_on_keys(finding, value.member_span(), site);
    }
    let has_own_form = is_message(site) && unknown.count() > 0;
    let (general, claimed): (Vec<_>, Vec<_>) = absent
        .into_iter()
        .partition(|field| matches!(Claim::on_field(path, field.name, Fault::Keys), Claim::None));
    for finding in claimed.chunks(1).chain([&general[..]]).filter_map(|fields| missing(path, fields)) {
        misfits.add_on_keys(
            finding.case_if(has_own_form, misfit::case_when_sent(path)),
            node.opening(),
            site,
        );
    }
}

fn is_absent(object: Node, field: &Field) -> bool {
    object.get(field.name).is_none_or(|value| value.is_null() && !field.value.scalars.contains(Scalars::ANY))
}

pub fn report_no_tag(path: &[Site], misfits: &mut Misfits) {
    let [.., site] = *path else { return };
    let Some(key) = site.expected.tag_key() else { return };
    let is_complete = |object: &&Object| {
        object.fields[1..].iter().all(|field| !field.is_needed() || site.node.has(field.name))
    };
    let knows_a_key = |object: &&Object| site.node.members().any(|(name, _)| name != key && object.has(name));
    // What a message says does not show who said it.
    let likely =
        site.likely_objects().into_iter().filter(knows_a_key).find(is_complete).filter(|_| !is_message(site));
    let answers_server = site
        .node
        .string("tool_use_id")
        .is_some_and(|id| id.starts_with("srvtoolu_") || id.starts_with("mcptoolu_"));
    let likely = likely.filter(|&object| !(answers_server && *object == api::TOOL_RESULT_BLOCK));
    // Which version of a tool is meant, only a person knows.
    let is_versioned = likely.is_some_and(|object| tools::family(object.tags[0]) != object.tags[0]);
    let applicability = if is_versioned { Applicability::Choice } else { Applicability::Unsafe };
    let fix = likely.map(|object| add_tag(applicability, site.node, key, object.tags[0]));
    let cause = format!("This {} has no `{key}`.", misfit::noun(site));
    if let Some(finding) =
        Claim::on_field(path, key, Fault::NoTag).finding(&MISSING_FIELD, path, site.node.opening(), cause)
    {
        misfits.add(
            finding.case_if(is_message(site), misfit::case_when_sent(path)).fixes(fix),
            site.node.opening(),
        );
    }
}

fn add_tag(applicability: Applicability, object: Node, key: &str, tag: &str) -> Fix {
    let op = match object.children().next().filter(|_| object.get(key).is_none()) {
        Some(first) => Op::Before(first.span(), vec![Piece::member(key, Piece::string(tag))]),
        None => Op::put(object, key, Piece::string(tag)),
    };
    Fix::new(applicability, format!("Add `\"{key}\": \"{tag}\"`"), [op])
}

fn missing(path: &[Site], absent: &[&'static Field]) -> Option<Finding> {
    let [.., site] = *path else { return None };
    let claim = Claim::on_field(path, absent.first()?.name, Fault::Keys);
    let fix = match absent {
        [field] if let ("type", [tag]) = (field.name, field.value.words) => {
            Some(add_tag(Applicability::Safe, site.node, field.name, tag))
        }
        [field] => conversions::unwrap(site.node, field.name).or_else(|| {
            let value = usual_value(field.name).or_else(|| only_value(field.value))?;
            Some(Fix::unsafe_edit(format!("Add `{}`", field.name), [Op::put(site.node, field.name, value)]))
        }),
        _ => None,
    };
    let names: Vec<_> = absent.iter().map(|field| field.name).collect();
    let cause = format!("This {} has no {}.", misfit::noun(site), alternatives(&names));
    Some(claim.finding(&MISSING_FIELD, path, site.node.opening(), cause)?.fixes(fix))
}

fn usual_value(field: &str) -> Option<Piece> {
    match field {
        "input" => Some(Piece::Object(Vec::new())),
        "max_tokens" => Some(Piece::literal(4096)),
        "budget_tokens" => Some(Piece::literal(1024)),
        _ => None,
    }
}

/// The one word of a type, or its one object if that needs nothing but its tag.
fn only_value(expected: &Type) -> Option<Piece> {
    match (expected.words, expected.objects) {
        ([word], []) => Some(Piece::string(word)),
        ([], [Object { tags: [tag], fields, .. }]) if !fields[1..].iter().any(|field| field.is_required) => {
            Some(Piece::tagged(tag, []))
        }
        _ => None,
    }
}

/// Reports a message that has the fields of a response, and returns those.
fn pasted_response(path: &[Site], site: Site, misfits: &mut Misfits) -> &'static [&'static str] {
    if let Some((key, value)) = site.node.members().find(|(key, _)| mistakes::OF_RESPONSE.contains(key)) {
        let is_extra =
            |key| !api::SYSTEM_MESSAGE.has(key) && mistakes::remedy_in(&api::USER_MESSAGE, key).is_none();
        let extras = site.node.members().filter(|(key, _)| is_extra(key)).map(|(_, value)| Op::remove(value));
        let cause =
            format!("`{key}` is a field of a response; a message takes only its `role` and `content`.");
        let finding = UNKNOWN_FIELD.at(value.key_span(), cause).case(misfit::case_when_sent(path));
        misfits
            .add(finding.fix(Fix::unsafe_edit("Keep only `role` and `content`", extras)), value.key_span());
    }
    mistakes::OF_RESPONSE
}

pub fn not_taken(path: &[Site], key: &str, advice: &str) -> String {
    format!("This {} takes no {}{advice}.", misfit::noun(path[path.len() - 1]), quote(key))
}

pub fn removal_of_null(null: Node) -> Fix {
    Fix::safe_edit(Fix::removing_field(null).title, [Op::remove(null)])
}

/// What a message holds is for a person to delete.
pub fn removal(path: &[Site], value: Node) -> Fix {
    if value.is_null() {
        return removal_of_null(value);
    }
    let fix = Fix::removing_field(value);
    let may_be_said =
        mistakes::MAY_HOLD_WORDS.contains(&value.key_name().unwrap_or_default()) && !value.is_empty();
    if may_be_said && is_in_message(path) { fix.at_least(Applicability::Choice) } else { fix }
}

fn mistaken(path: &[Site], object: &Object, key: &str, value: Node) -> Option<Misnamed> {
    let (owner, remedy) = (value.parent()?, mistakes::remedy_in(object, key)?);
    let (advice, meant, fix) = match remedy {
        Remedy::Argument | Remedy::Hoist => {
            let fix =
                if remedy == Remedy::Hoist { conversions::hoist(value) } else { Some(removal(path, value)) };
            let finding = UNKNOWN_FIELD.at(
                value.key_span(),
                format!("`{key}` is an argument of the SDK, not a field of the request."),
            );
            let finding =
                finding.severity(Severity::Warning).effect("If it is sent like this, the API rejects it.");
            return Some(Misnamed { finding: finding.fixes(fix), meant: None });
        }
        Remedy::Remove => (String::new(), None, Some(removal(path, value))),
        _ if value.is_null() => (String::new(), None, Some(removal(path, value))),
        Remedy::Rename(name) | Remedy::RenameAsList(name) => {
            let wrap = (remedy == Remedy::RenameAsList(name) && !value.is_array())
                .then(|| Op::set(value, Piece::Array(vec![Piece::copy(value)])));
            // Which of two stand-ins for one field holds its value, only a person knows.
            let is_rival = |(other, rival): (&str, Node)| {
                other != key
                    && !rival.is_null()
                    && rival.raw() != value.raw()
                    && mistakes::remedy_in(object, other) == Some(remedy)
            };
            let applicability =
                if owner.members().any(is_rival) { Applicability::Choice } else { Applicability::Safe };
            (
                format!("; here it is `{name}`"),
                Some(name),
                Some(renaming(path, applicability, value, name, wrap)),
            )
        }
        Remedy::Nest(inner, name) => (
            format!("; here it is `{inner}.{name}`"),
            None,
            conversions::nest(value, inner, name, Piece::copy(value), Applicability::Unsafe),
        ),
        Remedy::Convert(counterpart) => (
            format!("; use {counterpart}"),
            (key == "tool_calls").then_some("content"),
            conversions::convert(owner, key, value),
        ),
    };
    let finding =
        UNKNOWN_FIELD.at(value.key_span(), not_taken(path, key, &advice)).case(misfit::case_when_sent(path));
    Some(Misnamed { finding: finding.fixes(fix), meant })
}

fn misspelled(path: &[Site], object: &Object, key: &str, value: Node) -> Option<Misnamed> {
    let owner = value.parent()?;
    let is_wanted = |name: &&str| {
        object.field(name).is_some_and(|field| is_of_kind(value, field.value)) && owner.get(name).is_none()
    };
    let slip = near_miss(key, object.fields.iter().map(|field| field.name));
    let name = slip.or_else(|| mistakes::synonyms(key).find(is_wanted))?;
    let fix = if value.is_null() {
        removal(path, value)
    } else {
        renaming(path, Applicability::Unsafe, value, name, None)
    };
    let finding = UNKNOWN_FIELD
        .at(value.key_span(), not_taken(path, key, &format!("; here it is `{name}`")))
        .case(if slip.is_some() { misfit::case(path) } else { misfit::case_when_sent(path) })
        .severity(Severity::Warning)
        .effect(MAY_BE_REJECTED);
    Some(Misnamed { finding: finding.fix(fix), meant: (!value.is_null()).then_some(name) })
}

fn renaming(path: &[Site], applicability: Applicability, value: Node, name: &str, also: Option<Op>) -> Fix {
    match value.parent().and_then(|owner| owner.get(name)) {
        // The name may be a slip, but what it holds may be the only copy.
        Some(other) if is_in_message(path) && other.raw() != value.raw() => {
            removal(path, value).at_least(Applicability::Choice)
        }
        Some(_) => removal(path, value),
        None => Fix::new(
            applicability,
            format!("Rename it to `{name}`"),
            also.into_iter().chain([Op::rename(value, name)]),
        ),
    }
}
