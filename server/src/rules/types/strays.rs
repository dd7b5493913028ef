//! Fields that the API has, but on another kind of object or on the next level up or down.

use super::claims::Claim;
use super::keys::{not_taken, removal};
use super::misfit::{self, is_message};
use super::{MAY_BE_REJECTED, UNKNOWN_FIELD};
use crate::base::Severity;
use crate::knowledge::blocks::{self, BlockKind};
use crate::knowledge::types::{Field, Object};
use crate::knowledge::{api, tools};
use crate::model::typed::{Site, is_of_kind};
use crate::rules::Finding;
use crate::rules::request::conversions;
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

/// The API returns these in places where its types do not show them.
const ROAMING: &[&str] = &["type", "caller", "citations"];

/// Where a field belongs, and the fix that puts it there.
struct Home {
    advice: String,
    fix: Option<Fix>,
}

pub fn find(path: &[Site], key: &str, value: Node) -> Option<Finding> {
    let [ref holders @ .., site] = *path else { return None };
    let object = site.object?;
    if *object == api::METADATA {
        let finding = UNKNOWN_FIELD.at(value.key_span(), not_taken(path, key, ", only `user_id`"));
        return Some(finding.unless_model_is_newer().fix(removal(path, value)));
    }
    let siblings = || site.expected.objects.iter().filter(|sibling| sibling.has(key));
    // Fields have been added to old versions of a tool.
    if ROAMING.contains(&key)
        || holders.iter().any(is_from_server)
        || siblings().any(|sibling| family(sibling) == family(object))
    {
        return None;
    }
    let claim =
        if siblings().next().is_some() && !value.is_null() { Claim::on_stray(site) } else { Claim::None };
    let kind = site.expected.tag_key().unwrap_or_default();
    let beside = || {
        let advice = format!("; that is for {kind} `{}`", family(siblings().next()?));
        Some(Home { advice, fix: Some(removal(path, value)) })
    };
    let home = match claim {
        Claim::Rule(..) => beside()?,
        _ => below(site, key, value).or_else(|| above(path, key, value)).or_else(beside)?,
    };
    let finding =
        claim.finding(&UNKNOWN_FIELD, path, value.key_span(), not_taken(path, key, &home.advice))?;
    let finding = match claim {
        Claim::Rule(..) => finding,
        _ => finding
            .severity(Severity::Warning)
            .effect(MAY_BE_REJECTED)
            .case_if(is_message(site), misfit::case_when_sent(path)),
    };
    // It was meant for another place, which removing it does not give it.
    let grade = if value.is_null() { Applicability::Safe } else { Applicability::Choice };
    Some(finding.fix(home.fix.unwrap_or_else(|| removal(path, value).at_least(grade))))
}

fn family(object: &Object) -> &'static str {
    tools::family(object.tags.first().unwrap_or(&""))
}

fn is_from_server(site: &Site) -> bool {
    site.node.tag().and_then(blocks::find).is_some_and(|block| block.kind == BlockKind::ServerResult)
}

/// In an object that this one holds, or could hold.
fn below(site: Site, key: &str, value: Node) -> Option<Home> {
    let suits_request =
        key != "cache_control" && api::REQUEST.field(key).is_some_and(|field| fits(value, field));
    if is_message(site) && !suits_request && api::CONTENT_BLOCK.objects.iter().any(|block| block.has(key)) {
        return Some(Home { advice: "; it belongs on a block".to_owned(), fix: None });
    }
    let may_hold = |field: &&Field| field.value.objects.iter().any(|object| object.has(key));
    let inner = |field: &'static Field| {
        let object = match site.node.field(field.name) {
            Some(node) => Site::new(node, field.value).object,
            None => field.value.objects.first().copied().filter(|object| object.tags.is_empty()),
        };
        Some((field.name, object?.field(key)?))
    };
    let homes = site.object?.fields.iter().filter(may_hold).filter_map(inner);
    let (holder, field) = homes.min_by_key(|(holder, _)| !site.node.has(holder))?;
    let fix = conversions::nest(value, holder, key, Piece::copy(value), Applicability::Unsafe);
    Some(Home { advice: format!("; it belongs in `{holder}`"), fix: fix.filter(|_| fits(value, field)) })
}

/// In the nearest object that holds this one.
fn above(path: &[Site], key: &str, value: Node) -> Option<Home> {
    let [above @ .., site] = path else { return None };
    if is_message(*site) {
        return api::REQUEST
            .has(key)
            .then(|| Home { advice: "; it belongs on the request".to_owned(), fix: None });
    }
    if site.is(&api::REQUEST) && key == "custom_id" {
        return Some(Home { advice: "; it belongs beside `params`, in a batch".to_owned(), fix: None });
    }
    let owner = *above.iter().rfind(|site| site.object.is_some())?;
    let field = owner.field(key)?;
    let ops = [Op::remove(value), Op::put(owner.node, key, Piece::copy(value))];
    let noun = misfit::noun(owner);
    let fix = (owner.node.get(key).is_none() && fits(value, field))
        .then(|| Fix::unsafe_edit(format!("Move `{key}` to the {noun}"), ops));
    Some(Home { advice: format!("; it belongs on the {noun}"), fix })
}

fn fits(value: Node, field: &Field) -> bool {
    !value.is_null() && is_of_kind(value, field.value)
}
