//! What a change must pass before anyone sees it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::batch::{Batch, Entry};
use super::draft::Draft;
use super::refusal::Refusal;
use super::touched;
use crate::base::Severity;
use crate::base::text::{MAX_FILE_BYTES, Span};
use crate::document::{Body, Document, Format};
use crate::rules::Finding;
use crate::rules::case::Scope;
use crate::rules::syntax::INVALID_JSON;
use crate::rules::transcripts::chain::BROKEN_PARENT_LINK;
use crate::rules::transcripts::stuck;
use crate::syntax::edit::Splice;
use crate::syntax::fix::{Applicability, Drops, Fix};

/// How many rounds of further fixes may deal with the errors that a fix brings to light.
const MOST_FOLLOW_UPS: usize = 8;

pub struct Vetted<'a> {
    pub draft: Draft<'a>,
    /// The fixes for the errors that came to light, in order.
    pub follow_ups: Vec<Arc<Fix>>,
}

/// The faults that a change may leave behind: those that were there, less those that it set out to mend.
struct Allowance<'f> {
    least: Severity,
    by_rule: FxHashMap<&'static str, usize>,
    by_cause: FxHashMap<(&'static str, &'f str), usize>,
}

/// Tries fixes together. One fault can hide another, which is then mended too, by a fix of at most the given grade.
pub fn vet<'a>(before: &Draft<'a>, entries: &[&Entry], most: Applicability) -> Result<Vetted<'a>, Refusal> {
    let mended = || entries.iter().flat_map(|entry| &entry.mends).map(|&index| &before.findings[index]);
    let allowance = Allowance::new(before, mended());
    let mends_syntax = mended().any(|finding| *finding.rule == INVALID_JSON);
    let keeps_history = entries.iter().all(|entry| !matches!(entry.fix.drops, Drops::Branch));
    let mut vetted = Vetted { draft: step(before, entries)?, follow_ups: Vec::new() };
    let mut rounds = 0;
    loop {
        if let Some(settlement) = stuck::settlement(&before.findings, &vetted.draft.findings) {
            vetted.draft =
                step(&vetted.draft, &Batch::new(&vetted.draft, [settlement].into_iter()).entries())?;
        }
        let after = &vetted.draft;
        let history = if keeps_history { before.history() } else { None };
        let gains = history.map(|history| history.gains(&after.reading.document, after.text()));
        // What broken syntax hid, or the other branch held, was there all along.
        let is_excused = (mends_syntax || !keeps_history) && !matches!(gains, Some(Err(_)));
        let mut new_faults = if is_excused { Vec::new() } else { allowance.exceeded_by(&after.findings) };
        if let Some(Ok(gains)) = &gains {
            new_faults.extend(sent_again(&after.findings, gains));
        }
        let refusal = match (gains, new_faults.first()) {
            (Some(Err(harm)), _) => Refusal::Harms(harm),
            (_, Some(&first)) => Refusal::Causes(after.findings[first].rule),
            (_, None) => return Ok(vetted),
        };
        let fix_of = |index: usize| {
            Some((index, after.findings[index].fixes.iter().find(|fix| fix.applicability <= most)?))
        };
        let mut batch = Batch::new(after, new_faults.into_iter().filter_map(fix_of));
        if batch.is_empty() && matches!(refusal, Refusal::Harms(_)) {
            // A restored line takes effect, and so does whatever was wrong around it.
            let decides_what_loads = |&index: &usize| {
                let rule = after.findings[index].rule;
                mends_syntax
                    && (rule.is_about_pairing() || [&INVALID_JSON, &BROKEN_PARENT_LINK].contains(&rule))
            };
            batch =
                Batch::new(after, (0..after.findings.len()).filter(decides_what_loads).filter_map(fix_of));
        }
        if batch.is_empty() || rounds == MOST_FOLLOW_UPS {
            return Err(refusal);
        }
        vetted.draft = step(after, &batch.entries()).map_err(|_| refusal)?;
        vetted.follow_ups.extend(batch.entries().iter().map(|entry| Arc::clone(&entry.fix)));
        rounds += 1;
    }
}

/// The errors in messages on lines that were not loaded, and that would now get the whole conversation rejected.
fn sent_again(findings: &[Finding], lines: &[Span]) -> impl Iterator<Item = usize> {
    (0..findings.len()).filter(move |&index| {
        let Finding { severity, case, span, .. } = findings[index];
        let line = lines.get(lines.partition_point(|line| line.end <= span.start));
        severity == Severity::Error
            && case.scope != Scope::File
            && line.is_some_and(|line| line.contains(span))
    })
}

/// Applies the fixes, if that mends their findings and neither breaks nor loses anything.
fn step<'a>(before: &Draft<'a>, entries: &[&Entry]) -> Result<Draft<'a>, Refusal> {
    let splices = splices_of(entries);
    let added: usize = splices.iter().map(|splice| splice.text.len()).sum();
    if u64::from(before.text().span().len()) + added as u64 > MAX_FILE_BYTES {
        return Err(Refusal::TooLarge);
    }
    let after = before.spliced(&splices).ok_or(Refusal::Unrecognisable)?;
    let (old, new) = (&before.reading.document, &after.reading.document);
    let mended = || entries.iter().flat_map(|entry| &entry.mends).map(|&index| &before.findings[index]);
    // Splitting one bad line can lay bare several, so there it is the unreadable text that must shrink.
    if mended().any(|finding| *finding.rule == INVALID_JSON) {
        if broken_bytes(new) >= broken_bytes(old) {
            return Err(Refusal::LeavesFinding);
        }
    } else if new.syntax_errors().count() > old.syntax_errors().count() {
        return Err(Refusal::BreaksSyntax);
    } else if records(new) < records(old) {
        return Err(Refusal::Unrecognisable);
    } else if is_any_left(mended(), &before.findings, &after.findings) {
        return Err(Refusal::LeavesFinding);
    }
    touched::compare((old, before.text()), (new, after.text()), &splices, &dropped_by(before, entries))?;
    Ok(after)
}

/// Insertions at one offset keep the order of their findings.
fn splices_of(entries: &[&Entry]) -> Vec<Splice> {
    let mut splices: Vec<_> = entries
        .iter()
        .flat_map(|entry| entry.edit.splices.iter().map(|splice| (splice, entry.mends[0])))
        .collect();
    splices.sort_by_key(|&(splice, finding)| (splice.span, finding));
    splices.into_iter().map(|(splice, _)| splice.clone()).collect()
}

/// In order, and with none inside another.
fn dropped_by(before: &Draft, entries: &[&Entry]) -> Vec<Span> {
    let superseded = before.history().into_iter().flat_map(|history| &history.superseded);
    let mut dropped: Vec<_> =
        entries.iter().flat_map(|entry| entry.fix.drops.spans()).chain(superseded).copied().collect();
    dropped.sort_unstable_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    dropped.dedup_by(|later, earlier| earlier.contains(*later));
    dropped
}

fn broken_bytes(document: &Document) -> u32 {
    let broken = document.units().enumerate().filter(|(_, (_, unit))| matches!(unit.body, Body::Broken(_)));
    // Without its line break, lest a split that only moves that count for nothing.
    broken.map(|(index, _)| document.span_of_unit(index).len().saturating_sub(1)).sum()
}

/// How many units are checked each by itself. One that is no longer recognised has no findings, which proves nothing.
fn records(document: &Document) -> usize {
    if document.format() != Some(Format::Records) {
        return 0;
    }
    document.units().filter(|(_, unit)| unit.body.is_ours()).count()
}

/// Findings move with the text, so they are told apart by what they say, and counted.
fn is_any_left<'f>(mended: impl Iterator<Item = &'f Finding>, before: &[Finding], after: &[Finding]) -> bool {
    let mut surplus: FxHashMap<_, isize> = FxHashMap::default();
    mended.for_each(|finding| *surplus.entry(identity(finding)).or_default() += 1);
    for (findings, weight) in [(before, -1), (after, 1)] {
        for finding in findings {
            if let Some(count) = surplus.get_mut(&identity(finding)) {
                *count += weight;
            }
        }
    }
    surplus.values().any(|&count| count > 0)
}

fn identity(finding: &Finding) -> (&'static str, &str) {
    (finding.rule.code, &finding.cause)
}

impl<'f> Allowance<'f> {
    fn new(before: &'f Draft, mended: impl Iterator<Item = &'f Finding>) -> Allowance<'f> {
        // In a transcript, a warning means that the client drops something.
        let least = if before.history().is_some() { Severity::Warning } else { Severity::Error };
        let mut allowance =
            Allowance { least, by_rule: FxHashMap::default(), by_cause: FxHashMap::default() };
        for finding in before.findings.iter().filter(|finding| finding.severity >= least) {
            *allowance.by_rule.entry(finding.rule.code).or_default() += 1;
            *allowance.by_cause.entry(identity(finding)).or_default() += 1;
        }
        for finding in mended.filter(|finding| finding.severity >= least) {
            *allowance.by_rule.entry(finding.rule.code).or_default() -= 1;
            *allowance.by_cause.entry(identity(finding)).or_default() -= 1;
        }
        allowance
    }

    /// The faults, by index, of each rule that has too many, but for those that were surely there before.
    fn exceeded_by(&self, findings: &[Finding]) -> Vec<usize> {
        let faults = || findings.iter().enumerate().filter(|(_, finding)| finding.severity >= self.least);
        let (mut by_rule, mut by_cause): (FxHashMap<_, usize>, FxHashMap<_, usize>) = Default::default();
        for (_, finding) in faults() {
            *by_rule.entry(finding.rule.code).or_default() += 1;
            *by_cause.entry(identity(finding)).or_default() += 1;
        }
        let is_new = |finding: &Finding| {
            !stuck::is_about_recorded_error(finding.rule)
                && by_rule.get(finding.rule.code) > self.by_rule.get(finding.rule.code)
                && by_cause.get(&identity(finding)) > self.by_cause.get(&identity(finding))
        };
        faults().filter(|(_, finding)| is_new(finding)).map(|(index, _)| index).collect()
    }
}
