//! Applying fixes in bulk, pass after pass, until none is left that passes.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::batch::{Batch, Entry};
use super::draft::Draft;
use super::refusal::Refusal;
use super::vet::{Vetted, vet};
use crate::analysis::lint;
use crate::analysis::reading::Reading;
use crate::base::text::{Span, Text};
use crate::rules::Finding;
use crate::rules::syntax::INVALID_JSON;
use crate::syntax::fix::{Applicability, Fix};

/// Passes beyond one for each finding. Far more than any chain of fixes needs.
const SPARE_PASSES: usize = 50;

/// Each trial reads the file again, so a pass may make this many, and as many more as read `TRIAL_BYTES`.
const LEAST_TRIALS: u32 = 128;
const TRIAL_BYTES: u32 = 64 << 20;

pub struct Bulk<'a> {
    pub draft: Draft<'a>,
    /// How many findings were mended.
    pub mended: usize,
    /// The fixes that did it, in order.
    pub applied: Vec<Arc<Fix>>,
    /// The findings that remain, without the fixes that were refused.
    pub findings: Vec<Finding>,
    pub refused: Vec<Refused>,
}

pub struct Refused {
    /// The place of its finding, in the fixed text.
    pub span: Span,
    pub title: String,
    pub why: Refusal,
}

/// What one pass has done.
struct Step<'a> {
    draft: Draft<'a>,
    mended: usize,
    applied: Vec<Arc<Fix>>,
}

/// One search for fixes that pass, in one draft.
struct Pass<'p, 'a> {
    draft: &'p Draft<'a>,
    most: Applicability,
    refusals: FxHashMap<*const Fix, Refusal>,
    trials_left: u32,
}

/// Applies each finding's first fix of at most the given grade that passes. `None` if the document is none of ours.
pub fn fix_all<'a>(reading: &'a Reading, text: Text<'a>, most: Applicability) -> Option<Bulk<'a>> {
    let mut draft = Draft::new(reading, text)?;
    let (mut mended, mut passes_left) = (0, draft.findings.len() + SPARE_PASSES);
    let mut applied = Vec::new();
    let refusals = loop {
        let trials_left = LEAST_TRIALS + TRIAL_BYTES / draft.text().span().len().max(1);
        let mut pass = Pass { draft: &draft, most, refusals: FxHashMap::default(), trials_left };
        if passes_left == 0 {
            pass.refuse_rest(Refusal::Endless);
        }
        let Some(step) = pass.run() else { break pass.refusals };
        applied.extend(step.applied);
        (draft, mended, passes_left) = (step.draft, mended + step.mended, passes_left - 1);
    };
    let mut findings =
        lint::at_chosen_levels(std::mem::take(&mut draft.findings), reading.document.options());
    let mut refused = Vec::new();
    let mut unnamed = refusals.clone();
    for finding in &mut findings {
        let span = finding.span;
        refused.extend(finding.fixes.iter().filter_map(|fix| {
            Some(Refused { span, title: fix.title.clone(), why: unnamed.remove(&Arc::as_ptr(fix))? })
        }));
        finding.fixes.retain(|fix| !refusals.contains_key(&Arc::as_ptr(fix)));
    }
    Some(Bulk { draft, mended, applied, findings, refused })
}

impl<'p, 'a> Pass<'p, 'a> {
    /// `None` once every fix that is left has been refused.
    fn run(&mut self) -> Option<Step<'a>> {
        loop {
            let mut wanted = self.wanted();
            // What a bad line hides can be the cause of other findings, so such lines are restored first.
            let restores = |(index, _): &(usize, _)| *self.draft.findings[*index].rule == INVALID_JSON;
            if wanted.iter().any(restores) {
                wanted.retain(restores);
            }
            if wanted.is_empty() {
                return None;
            }
            let batch = Batch::new(self.draft, wanted.into_iter());
            self.refusals.extend(batch.unwritable.iter().map(|fix| (Arc::as_ptr(fix), Refusal::Unwritable)));
            if let Some(passed) = self.sift(batch.entries()) {
                return Some(passed);
            }
            if self.trials_left == 0 {
                self.refuse_rest(Refusal::Untried);
            }
        }
    }

    /// The first fix of each finding that may be applied and has not been refused.
    fn wanted(&self) -> Vec<(usize, &'p Arc<Fix>)> {
        let options = self.draft.reading.document.options();
        let is_open = |fix: &&Arc<Fix>| {
            fix.applicability <= self.most && !self.refusals.contains_key(&Arc::as_ptr(fix))
        };
        let findings =
            self.draft.findings.iter().enumerate().filter(|(_, finding)| options.runs(finding.rule.code));
        findings.filter_map(|(index, finding)| Some((index, finding.fixes.iter().find(is_open)?))).collect()
    }

    fn refuse_rest(&mut self, why: Refusal) {
        for fix in self
            .draft
            .findings
            .iter()
            .flat_map(|finding| &finding.fixes)
            .filter(|fix| fix.applicability <= self.most)
        {
            self.refusals.entry(Arc::as_ptr(fix)).or_insert(why);
        }
    }

    /// Tries all at once, and divides what fails until each bad fix stands alone.
    fn sift(&mut self, mut entries: Vec<&Entry>) -> Option<Step<'a>> {
        let draft = self.draft;
        let code = |entry: &Entry| draft.findings[entry.mends[0]].rule.code;
        entries.sort_by_key(|entry| code(entry));
        let (mut first, mut good) = (None, Vec::new());
        let mut parts = VecDeque::from([&entries[..]]);
        while let Some(part) = parts.pop_front().filter(|part| !part.is_empty() && self.trials_left > 0) {
            self.trials_left -= 1;
            match (vet(draft, part, self.most), part) {
                (Ok(vetted), _) => {
                    good.push(part);
                    first.get_or_insert_with(|| Step::new(vetted, part));
                }
                (Err(why), [bad]) => drop(self.refusals.insert(Arc::as_ptr(&bad.fix), why)),
                // The fixes of one rule tend to fail for one reason.
                (Err(_), [one, .., other]) if code(one) != code(other) => {
                    parts.extend(part.chunk_by(|a, b| code(a) == code(b)))
                }
                (Err(_), _) => parts.extend(part.chunks(part.len().div_ceil(2))),
            }
        }
        // Fixes can be right alone and wrong together. The others then wait for the next pass.
        let together = good.concat();
        if good.len() > 1
            && together.len() < entries.len()
            && let Ok(vetted) = vet(draft, &together, self.most)
        {
            return Some(Step::new(vetted, &together));
        }
        first
    }
}

impl<'a> Step<'a> {
    fn new(Vetted { draft, follow_ups }: Vetted<'a>, entries: &[&Entry]) -> Step<'a> {
        let applied = entries.iter().map(|entry| Arc::clone(&entry.fix)).chain(follow_ups).collect();
        Step { draft, mended: entries.iter().map(|entry| entry.mends.len()).sum(), applied }
    }
}
