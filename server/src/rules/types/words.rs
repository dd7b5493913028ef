//! Words and tags that the types do not list. Most are merely new.

use super::claims::{Claim, Words};
use super::kinds::is_template;
use super::misfit::{self, Misfits, is_block, is_message};
use super::{INVALID_FIELD_TYPE, MAY_BE_REJECTED, UNKNOWN_VALUE};
use crate::base::display::{alternatives, quote};
use crate::knowledge::{api, mistakes};
use crate::model::typed::{Fault, Site};
use crate::rules::Finding;
use crate::rules::messages::structure;
use crate::rules::tools::builtin;
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

pub fn report_word(path: &[Site], misfits: &mut Misfits) {
    let [above @ .., site] = path else { return };
    let claim = Claim::on_value(path, Fault::UnknownWord);
    let owner = above.iter().rfind(|site| site.node.is_object()).copied().unwrap_or(*site);
    if let Some(finding) = unknown(path, owner, site.node, site.expected.words, claim) {
        misfits.add(finding, site.node.member_span());
    }
}

pub fn report_tag(path: &[Site], misfits: &mut Misfits) {
    let [.., site] = *path else { return };
    let (Some(tag), Some(key)) = (site.tag(), site.expected.tag_key()) else { return };
    let claim = Claim::on_field(path, key, Fault::UnknownTag);
    let finding = match tag.as_str() {
        _ if is_message(site) => None,
        None => {
            let cause = format!("`{key}` must be a string, not {}.", tag.kind().noun());
            claim.finding(&INVALID_FIELD_TYPE, path, tag.opening(), cause)
        }
        Some(name) if is_block(site) => structure::unknown_type(site, tag, name),
        Some(name) if site.expected.includes(&api::TOOL) => builtin::unknown_type(site.node, name),
        Some(_) => unknown(path, site, tag, &Vec::from_iter(site.expected.tags()), claim),
    };
    finding.into_iter().for_each(|finding| misfits.add(finding, tag.member_span()));
}

fn unknown(path: &[Site], owner: Site, node: Node, words: &[&'static str], claim: Claim) -> Option<Finding> {
    let word = node.as_str().filter(|word| !is_template(word))?;
    let meant = mistakes::word_meant_by(word, words.iter().copied());
    let growth = if let Claim::Rule(_, growth) = claim { growth } else { Words::Grow };
    if meant.is_none() && growth == Words::Grow {
        return None;
    }
    let key = node.key_name().or(node.parent()?.key_name())?;
    let noun = misfit::noun(owner);
    let cause = match meant {
        Some(meant) if growth == Words::Grow => {
            format!("In this {noun}, `{key}` takes `{meant}`, not {}.", quote(word))
        }
        _ => format!("In this {noun}, `{key}` must be {}.", alternatives(words)),
    };
    let finding = claim.finding(&UNKNOWN_VALUE, path, node.span(), cause)?;
    let finding = if matches!(claim, Claim::None) { finding.effect(MAY_BE_REJECTED) } else { finding };
    let may_be_outgrown = meant.is_none() && growth == Words::GrowWithModels;
    let right = meant.unwrap_or(words[0]);
    let fix = Fix::unsafe_edit(format!("Use `{right}`"), [Op::set(node, Piece::string(right))])
        .dropping([node.span()]);
    Some(Finding { may_be_outgrown, ..finding }.fix(fix))
}
