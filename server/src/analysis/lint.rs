//! One pass over a document's summaries: runs the rules, and decides how much each finding weighs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::reading::Reading;
use crate::base::Severity;
use crate::base::text::{Span, Text};
use crate::conversation::{self, Conversation, Origin};
use crate::document::{Body, Document, Format};
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::models;
use crate::model::options::{ApiVersion, Options};
use crate::model::{BlockFacts, MessageFacts};
use crate::rules::syntax::NOT_CHECKED;
use crate::rules::{self, Finding, When, regrade};
use crate::syntax::fix::{Applicability, Fix};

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
    // A transcript's own rules report its bad lines, with what each costs.
    let errors = document.syntax_errors().filter(|_| format != Format::Transcript);
    let mut found: Vec<_> = errors
        .map(|(span, error)| rules::syntax::syntax_error(text, span, error, document.is_lines()))
        .collect();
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
        if !matches!(document.unit(index).body, Body::Config | Body::Task | Body::RepeatLog) {
            by_base.insert(base, &faults[..]);
        } else if format == Format::Records {
            found.extend(faults.iter().map(|fault| fault.relocated(|span| span.shifted(base))));
        }
    }
    if matches!(format, Format::Records | Format::Recording) {
        found.append(&mut in_outer);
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

/// `found` starts as what its units show by themselves.
fn judge(conversation: &Conversation, mut found: Vec<Finding>) -> Vec<Finding> {
    let applies = |fault: &Finding| match fault.when {
        When::Always => true,
        When::Request => conversation.request().is_some(),
        When::AllToolsShown => conversation.shows_all_tools(),
        When::NewApi => {
            conversation.head.map_or(conversation.options.api_version, |head| head.api_version)
                == Some(ApiVersion::V2026)
        }
    };
    found.retain(applies);
    rules::check_conversation(conversation, &mut found);
    if conversation.is_merged() {
        rules::transcripts::effects::weigh(conversation, &mut found);
    }
    if conversation.is_store() {
        found.retain(|finding| rules::holds_in_a_store(finding.rule));
    }
    excuse_newer_models(conversation, &mut found);
    excuse_compacted(conversation, &mut found);
    excuse_other_vendors(conversation, &mut found);
    leave_doubt_to_a_person(conversation, &mut found);
    protect_signatures(conversation, &mut found);
    if let Some(transcript) = conversation.transcript.filter(|_| conversation.origin == Origin::Resumed) {
        rules::transcripts::check(conversation, transcript, &mut found);
    }
    found
}

fn excuse_newer_models(conversation: &Conversation, found: &mut Vec<Finding>) {
    if !found.is_empty() && conversation.model_id().is_some_and(|id| models::is_newer(&id)) {
        found.retain(|finding| !finding.may_be_outgrown);
    }
}

/// The API ignores what comes before an unsigned compaction, and whether it still validates it is not known.
fn excuse_compacted(conversation: &Conversation, found: &mut [Finding]) {
    let mut compactions = conversation
        .entries_with(MessageFacts::COMPACTION)
        .flat_map(|(entry, _)| conversation.blocks_of(entry));
    let Some(last) =
        compactions.rfind(|block| block.type_name() == "compaction" && !block.is(BlockFacts::SIGNED))
    else {
        return;
    };
    let ignored = Span::new(conversation.entries[0].span().start, last.span().start);
    for finding in found
        .iter_mut()
        .filter(|finding| finding.severity == Severity::Error && ignored.contains(finding.span))
    {
        (finding.severity, finding.effect) =
            (Severity::Warning, Some("A compaction follows, so the API may not mind.".into()));
    }
}

/// Compatible endpoints share the rules of pairing, but are stricter or looser about the rest.
fn excuse_other_vendors(conversation: &Conversation, found: &mut [Finding]) {
    if found.is_empty() || conversation.model_id().is_none_or(|id| models::is_claude(&id)) {
        return;
    }
    regrade(
        found,
        |finding, _| rules::is_normal_elsewhere(finding.rule).then_some(Applicability::Choice),
        "",
    );
    for finding in found.iter_mut().filter(|finding| !rules::is_about_pairing(finding.rule)) {
        if rules::is_normal_elsewhere(finding.rule) {
            (finding.severity, finding.effect) =
                (Severity::Hint, Some("This matters only on a switch to Claude.".into()));
        } else if finding.severity == Severity::Error {
            (finding.severity, finding.effect) =
                (Severity::Warning, Some("Anthropic's API rejects this; this model's may not.".into()));
        }
    }
}

/// On some models a thinking signature covers all that precedes it, so no edit there is safe.
fn protect_signatures(conversation: &Conversation, found: &mut [Finding]) {
    if found.is_empty() || !conversation.model().is_some_and(|model| model.binds_signatures) {
        return;
    }
    let Some((last, _)) = conversation.entries_with(MessageFacts::SIGNED_THINKING).next_back() else {
        return;
    };
    let signed = conversation
        .blocks_of(last)
        .rfind(|block| block.kind == BlockKind::Thinking && block.is(BlockFacts::SIGNED));
    let Some(signed) = signed else { return };
    let history = Span::new(conversation.entries[0].base, signed.span().end);
    let in_head =
        conversation.head.into_iter().flat_map(|head| [head.tools_span, Some(head.system.span)]).flatten();
    let covered: Vec<_> = in_head.filter_map(|span| conversation.in_head(span)).chain([history]).collect();
    let is_covered =
        |target: Span| covered.iter().any(|span| span.range().contains(&(target.start as usize)));
    let raise = |_: &Finding, fix: &Fix| {
        fix.ops.iter().any(|op| is_covered(op.target())).then_some(Applicability::Unsafe)
    };
    regrade(found, raise, " (invalidates later thinking signatures)");
}

/// Where calls share an id and the file cannot say which of them a result answers, only a person can.
fn leave_doubt_to_a_person(conversation: &Conversation, found: &mut [Finding]) {
    if found.is_empty() {
        return;
    }
    let doubtful = conversation.doubtful_ids();
    regrade(found, |finding, _| doubtful.contains(&finding.span).then_some(Applicability::Choice), "");
}
