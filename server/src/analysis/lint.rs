//! One pass over a document's summaries, which gathers the findings of all rules.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::weigh::{is_in_scope, judge};
use crate::analysis::reading::Reading;
use crate::base::Severity;
use crate::base::text::Text;
use crate::conversation;
use crate::document::{Body, Document, Format};
use crate::model::options::Options;
use crate::rules::syntax::NOT_CHECKED;
use crate::rules::{self, Finding};

/// What becomes of a file. It has no default, so that no caller can take "not checked" for "clean".
#[derive(Debug)]
pub enum Outcome {
    /// The findings, in order of position.
    Checked(Vec<Finding>),
    NotOurs,
    /// It is ours, but some or all of it could not be judged. A finding among these says why.
    Unreadable(Vec<Finding>),
}

impl Outcome {
    /// `None` if the file is none of ours.
    pub fn into_findings(self) -> Option<Vec<Finding>> {
        match self {
            Outcome::Checked(findings) | Outcome::Unreadable(findings) => Some(findings),
            Outcome::NotOurs => None,
        }
    }

    pub fn of(findings: Vec<Finding>) -> Outcome {
        if findings.iter().any(|finding| *finding.rule == NOT_CHECKED) {
            Outcome::Unreadable(findings)
        } else {
            Outcome::Checked(findings)
        }
    }
}

/// Drops the findings of rules that are off, and gives the others the level that the settings ask for.
pub fn at_chosen_levels(mut found: Vec<Finding>, options: &Options) -> Vec<Finding> {
    found.retain(|finding| options.runs(finding.rule.code));
    for finding in &mut found {
        if let Some(&Some(level)) = options.levels.get(finding.rule.code) {
            finding.severity = level;
        }
    }
    found
}

/// In order of position, and apart from those inside regions. `None` if the document is none of ours.
pub fn with_every_rule(Reading { document, inspections }: &Reading, text: Text) -> Option<Vec<Finding>> {
    if is_ours_in_wide_characters(document, text) {
        return Some(vec![rules::syntax::wide_characters()]);
    }
    let format = document.format()?;
    let mut found = Vec::new();
    // A transcript's own rules report its bad lines, with what each costs.
    if format != Format::Transcript {
        let errors = document.syntax_errors();
        found.extend(
            errors.map(|(span, error)| rules::syntax::syntax_error(text, span, error, document.is_lines())),
        );
    }
    if format == Format::Records {
        rules::request::batches::check(document, text, &mut found);
    }
    let mut in_outer = Vec::new();
    if let (Some(faults), Some((_, Some(offsets)))) = (inspections.outer(), document.head()) {
        in_outer.extend(faults.iter().map(|fault| fault.relocated(|span| offsets.to_document(span))));
    }
    let mut by_base = FxHashMap::default();
    for (index, faults) in inspections.units() {
        let base = document.span_of_unit(index).start;
        if !document.unit(index).body.stands_alone() {
            by_base.insert(base, &faults[..]);
        } else if format == Format::Records {
            found.extend(faults.iter().map(|fault| fault.relocated(|span| span.shifted(base))));
        }
    }
    if matches!(format, Format::Records | Format::Recording) {
        found.extend(in_outer.drain(..).filter(|finding| is_in_scope(finding, None)));
    }
    conversation::for_each(document, text, |conversation| {
        let mut inspected = std::mem::take(&mut in_outer);
        if !by_base.is_empty() {
            for base in conversation.bases() {
                let faults = by_base.get(&base).copied().unwrap_or_default();
                inspected.extend(faults.iter().map(|fault| fault.relocated(|span| span.shifted(base))));
            }
        }
        found.extend(judge(conversation, inspected));
    });
    let has_conversation =
        || document.units().any(|(_, unit)| matches!(unit.body, Body::Request(_) | Body::Message(_)));
    if format == Format::Conversation || format == Format::Records && has_conversation() {
        rules::syntax::check_strictness(document, text, &mut found);
    }
    if format == Format::Stream {
        // Blocks arrive in pieces, which no edit of a whole block can follow.
        found.iter_mut().for_each(|finding| finding.fixes.clear());
        rules::streams::check(document, &mut found);
    }
    for finding in found.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        finding.effect.get_or_insert(finding.rule.effect.into());
    }
    found.sort_by_key(|finding| (finding.span.start, finding.rule.code));
    found.dedup_by_key(|finding| (finding.span.start, finding.rule.code));
    Some(found)
}

/// Without a byte order mark, UTF-16 reads as text with a NUL beside each letter.
fn is_ours_in_wide_characters(document: &Document, text: Text) -> bool {
    let is_wide = matches!(text.window(0, 4).as_bytes(), [(1..), 0, (1..), 0] | [0, (1..), 0, (1..)]);
    is_wide
        && Document::read(&text.whole().replace('\0', ""), Arc::clone(document.options())).format().is_some()
}
