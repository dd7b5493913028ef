//! Values of the wrong JSON type, and how to make the right one of them.

use super::claims::Claim;
use super::keys::removal_of_null;
use super::misfit::{self, Misfits, is_message};
use super::{INVALID_FIELD_TYPE, MAY_BE_REJECTED};
use crate::base::Severity;
use crate::base::display::quote;
use crate::knowledge::types::{Scalars, Type};
use crate::knowledge::{api, mistakes};
use crate::model::Block;
use crate::model::typed::{Fault, Site, is_of_kind};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Kind, Node, Tree};

pub fn report(path: &[Site], misfits: &mut Misfits) {
    let [above @ .., site] = path else { return };
    let Site { node, expected, .. } = *site;
    if node.as_str().is_some_and(is_template) {
        return;
    }
    let name = node.key_name().map_or_else(|| format!("This {}", misfit::noun(*site)), quote);
    let cause = format!("{name} must be {}, not {}.", expected.noun(), node.kind().noun());
    let span = if node.is_object() || node.is_array() { node.opening() } else { node.span() };
    let is_unset = node.is_null() && node.key().is_some();
    let claim = match Claim::on_value(path, Fault::WrongKind) {
        Claim::Rule(..) if is_unset => Claim::None,
        claim => claim,
    };
    let Some(mut finding) = claim.finding(&INVALID_FIELD_TYPE, path, span, cause) else { return };
    if is_unset && !above.last().is_some_and(|&owner| refuses_null(owner, node)) {
        finding = finding.severity(Severity::Warning).effect(MAY_BE_REJECTED);
    }
    let field = above.last().zip(node.key_name()).and_then(|(owner, key)| owner.field(key));
    let is_required = field.is_some_and(|field| field.is_required);
    let is_no_message = is_message(*site);
    misfits.add(
        finding.case_if(is_no_message, misfit::case_when_sent(path)).fixes(converted(*site, is_required)),
        node.member_span(),
    );
}

pub fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("${")
}

/// Of other fields that the SDK does not make nullable, it is not known.
fn refuses_null(owner: Site, value: Node) -> bool {
    match value.key_name() {
        Some("system") => owner.is(&api::REQUEST),
        Some("description") => owner.is(&api::TOOL),
        _ => false,
    }
}

fn converted(site: Site, is_required: bool) -> Option<Fix> {
    let Site { node, expected, .. } = site;
    let replace =
        |applicability, title: &str, piece| Some(Fix::new(applicability, title, [Op::set(node, piece)]));
    let takes = |scalar| expected.scalars.contains(scalar);
    let word = node.as_str().unwrap_or(node.raw());
    let is_said = matches!(node.key_name(), Some("text" | "content"));
    let is_prose = takes(Scalars::STRING) && (is_said || node.key_name() == Some("system"));
    let removal = || (!is_required).then(|| Fix::removing_field(node));
    match node.kind() {
        Kind::Null if is_message(site) => None,
        Kind::Null => Some(removal_of_null(node)),
        Kind::String if takes(Scalars::NUMBER) => unquote(node, Kind::Number),
        Kind::String | Kind::Number
            if takes(Scalars::BOOLEAN)
                && let Some(flag) = mistakes::boolean_meant_by(word) =>
        {
            unquote(node, Kind::Boolean)
                .or_else(|| replace(Applicability::Unsafe, &format!("Use `{flag}`"), Piece::literal(flag)))
        }
        Kind::String if expected.includes(&api::TEXT_BLOCK) => {
            replace(Applicability::Safe, "Make it a text block", Piece::text_block(Piece::copy(node)))
        }
        Kind::String | Kind::Boolean
            if word != "false"
                && let Some(tag) = bare_tag(word, expected) =>
        {
            replace(
                Applicability::Unsafe,
                &format!("Write it as `{{\"type\": \"{tag}\"}}`"),
                Piece::tagged(tag, []),
            )
        }
        Kind::Number if let Some(meant) = mistakes::word_meant_by(word, expected.words.iter().copied()) => {
            replace(Applicability::Unsafe, &format!("Use `{meant}`"), Piece::string(meant))
        }
        // Unless a tool said it, this means "none".
        Kind::Boolean if word == "false" && node.key().is_some() && !is_said => removal(),
        Kind::Number | Kind::Boolean if takes(Scalars::STRING) => {
            let is_plain = is_said || node.kind() == Kind::Number;
            replace(
                if is_plain { Applicability::Safe } else { Applicability::Unsafe },
                "Put it in quotes",
                Piece::string(word),
            )
        }
        Kind::Array if node.is_empty() && expected.takes_object() => match may_be_empty(expected) {
            true => replace(Applicability::Unsafe, "Use an empty object", Piece::Object(Vec::new())),
            false => removal(),
        },
        _ if expected.items.is_some_and(|item| is_item(node, item)) => {
            let is_one_item = node.is_string() && !word.trim().contains([',', ';', '|', ' ', '\n', '\t']);
            let applicability = if is_one_item { Applicability::Safe } else { Applicability::Unsafe };
            replace(applicability, "Make it a list", Piece::Array(vec![Piece::copy(node)]))
        }
        _ if is_prose => replace(Applicability::Unsafe, "Write it as text", Piece::as_text(node)?),

        _ => None,
    }
}

fn may_be_empty(expected: &Type) -> bool {
    expected.values.is_some()
        || expected.objects.iter().any(|object| !object.fields.iter().any(|field| field.is_needed()))
}

fn is_item(node: Node, item: &'static Type) -> bool {
    match node.kind() {
        Kind::Object if item.includes(&api::TEXT_BLOCK) => Block::is_whole(node),
        Kind::Object => {
            !node.is_empty()
                && Site::new(node, item)
                    .object
                    .is_some_and(|object| node.members().all(|(key, _)| object.has(key)))
        }
        _ => is_of_kind(node, item),
    }
}

/// The tag that a word such as `"auto"` stands for, if its object needs nothing more.
fn bare_tag(word: &str, expected: &Type) -> Option<&'static str> {
    let only = expected.tags().next().filter(|_| word == "true" && expected.objects.len() == 1);
    let tag = mistakes::word_meant_by(word, expected.tags()).or(only)?;
    let needs_more = expected.tagged(tag)?.fields[1..].iter().any(|field| field.is_required);
    (!needs_more && expected.tag_key() == Some("type")).then_some(tag)
}

pub fn unquote(value: Node, kind: Kind) -> Option<Fix> {
    let inner = value.as_str()?.trim();
    let tree = Tree::parse(inner);
    let is_wanted =
        tree.error.is_none() && tree.root().is_some_and(|root| root.kind() == kind && root.raw() == inner);
    is_wanted.then(|| Fix::safe_edit("Remove the quotes", [Op::Rewrite(value.span(), inner.to_owned())]))
}
