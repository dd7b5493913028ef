//! One pass over a document's summaries: runs the rules, and decides how much each finding weighs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::conversation::{self, Conversation, Origin};
use crate::document::{Body, Document, Format};
use crate::finding::{Finding, Grade, Severity, When};
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::models;
use crate::rules;
use crate::summary::{Flags, Traits};
use crate::text::{Span, Text};

/// The findings in order of position, or `None` if the document is none of ours.
pub fn lint(document: &Document, text: Text) -> Option<Vec<Finding>> {
    let format = document.format()?;
    // A transcript's own rules report its bad lines, with what each costs.
    let errors = document.syntax_errors().filter(|_| format != Format::Transcript);
    let mut found: Vec<_> =
        errors.map(|(span, error)| rules::syntax::syntax_error(span, error, document.is_lines())).collect();
    if format == Format::Records {
        if let Some((head, Some(frame))) = document.head() {
            found.extend(head.faults.iter().map(|fault| fault.relocated(|span| frame.to_document(span))));
        }
        for (base, unit) in document.units() {
            if let Body::Checked(faults) = &unit.body {
                found.extend(faults.iter().map(|fault| fault.relocated(|span| span.shifted(base))));
            }
        }
    }
    conversation::for_each(document, text, |conversation| found.extend(judge(conversation)));
    found.retain_mut(|finding| {
        if finding.severity == Severity::Error {
            finding.effect.get_or_insert(finding.rule.effect.into());
        }
        let level =
            document.options().levels.get(finding.rule.code).copied().unwrap_or(Some(finding.severity));
        level.map(|level| finding.severity = level).is_some()
    });
    found.sort_by_key(|finding| (finding.span.start, finding.rule.code));
    found.dedup_by_key(|finding| (finding.span.start, finding.rule.code));
    Some(found)
}

fn judge(conversation: &Conversation) -> Vec<Finding> {
    let mut found = Vec::new();
    let applies = |fault: &&Finding| match fault.when {
        When::Always => true,
    };
    if let Some((head, frame)) = conversation.head.zip(conversation.head_frame) {
        found.extend(
            head.faults.iter().filter(applies).map(|fault| fault.relocated(|span| frame.to_document(span))),
        );
    }
    for (_, entry) in conversation.entries_with(Traits::FAULTS) {
        let faults = entry.message.faults.iter().filter(applies);
        found.extend(faults.map(|fault| fault.relocated(|span| span.shifted(entry.base))));
    }
    rules::check_conversation(conversation, &mut found);
    if conversation.is_merged() {
        rules::transcripts::effects::weigh(conversation, &mut found);
    }
    excuse_other_vendors(conversation, &mut found);
    protect_signatures(conversation, &mut found);
    if let Some(transcript) = conversation.transcript.filter(|_| conversation.origin == Origin::Resumed) {
        rules::transcripts::check(conversation, transcript, &mut found);
    }
    found
}

fn excuse_other_vendors(conversation: &Conversation, found: &mut [Finding]) {
    let is_excusable = |finding: &Finding| rules::is_first_party_only(finding.rule);
    if found.iter().any(is_excusable) && conversation.model_id().is_some_and(|id| !models::is_claude(&id)) {
        for finding in found.iter_mut().filter(|finding| is_excusable(finding)) {
            (finding.severity, finding.effect) =
                (Severity::Hint, Some("This matters only on a switch to Claude.".into()));
            finding.fixes.iter_mut().for_each(|fix| Arc::make_mut(fix).grade = Grade::Choice);
        }
    }
}

/// On some models a thinking signature covers all that precedes it, so no edit there is safe.
fn protect_signatures(conversation: &Conversation, found: &mut [Finding]) {
    if found.is_empty() || !conversation.model().is_some_and(|model| model.binds_signatures) {
        return;
    }
    let Some((last, _)) = conversation.entries_with(Traits::SIGNED_THINKING).next_back() else { return };
    let signed = conversation
        .blocks_of(last)
        .rfind(|block| block.kind == BlockKind::Thinking && block.is(Flags::SIGNED));
    let Some(signed) = signed else { return };
    let history = Span::new(conversation.entries[0].base, signed.span().end);
    let in_head =
        conversation.head.into_iter().flat_map(|head| [head.tools_span, head.system_span]).flatten();
    let covered: Vec<_> = in_head.filter_map(|span| conversation.in_head(span)).chain([history]).collect();
    let is_covered =
        |target: Span| covered.iter().any(|span| span.range().contains(&(target.start as usize)));
    // Findings that shared a fix go on sharing it.
    let mut regraded = FxHashMap::default();
    for fix in found.iter_mut().flat_map(|finding| &mut finding.fixes).filter(|fix| fix.grade == Grade::Safe)
    {
        let (_, verdict) = regraded.entry(Arc::as_ptr(fix)).or_insert_with(|| {
            let mut verdict = Arc::clone(fix);
            if fix.ops.iter().any(|op| is_covered(op.target())) {
                let copy = Arc::make_mut(&mut verdict);
                copy.grade = Grade::Unsafe;
                copy.title += " (invalidates later thinking signatures)";
            }
            (Arc::clone(fix), verdict)
        });
        *fix = Arc::clone(verdict);
    }
}
