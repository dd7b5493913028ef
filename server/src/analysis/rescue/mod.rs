//! A Claude Code conversation in the terms of the person who had it: its name, its trouble and its repair.

mod identity;
mod plan;
mod undo;

use std::sync::Arc;

pub use identity::{Identity, started_in};
pub use plan::{Plan, Question, plan};
pub use undo::{Added, added_since};

use super::Analysis;
use crate::base::Severity;
use crate::base::position::positions;
use crate::model::options::{Options, Syntax};
use crate::rules::calls::responses::FAILED_RESULT_NOT_ERROR;
use crate::rules::case::{OnResume, Scope};
use crate::rules::syntax::{DUPLICATE_KEY, INVALID_JSON};
use crate::rules::transcripts::chain::{BROKEN_PARENT_LINK, MISSING_PRESERVED_LINE, UNLOADED_MESSAGES};
use crate::rules::transcripts::outdated::OUTDATED_CLAUDE_CODE;
use crate::rules::transcripts::stuck::{self, STUCK_CONVERSATION};
use crate::rules::{Finding, UPDATE_FIRST};
use crate::syntax::fix::Applicability;

pub enum Checkup {
    NoTranscript,
    Healthy,
    /// Healthy, though it ends in an error. This says why that does not count.
    Recovered(String),
    Troubled(Trouble),
}

pub struct Trouble {
    /// In a few words.
    pub headline: String,
    /// What to try before any repair.
    pub advice: Option<String>,
    /// The worst first.
    pub faults: Vec<Fault>,
}

pub struct Fault {
    pub line: u32,
    pub message: String,
}

/// No project's settings have a say, and what neither loses nor blocks anything is left as it is.
pub fn read(text: &str) -> Analysis<'_> {
    let levels = [&FAILED_RESULT_NOT_ERROR, &DUPLICATE_KEY].map(|rule| (rule.code, None)).into();
    Analysis::new(text, Arc::new(Options { syntax: Syntax::Lines, levels, ..Options::default() }))
}

pub fn check_up(analysis: &mut Analysis) -> Checkup {
    let Some(findings) = analysis.lint().into_findings().filter(|_| analysis.is_transcript()) else {
        return Checkup::NoTranscript;
    };
    let troubles = troubles(&findings);
    let of_rule = |rule| findings.iter().find(|finding| finding.rule == rule).map(Finding::message);
    let Some(worst) = troubles.first() else {
        return of_rule(&STUCK_CONVERSATION).map_or(Checkup::Healthy, Checkup::Recovered);
    };
    let advice = worst.is_cured_by_update.then(|| UPDATE_FIRST.to_owned());
    Checkup::Troubled(Trouble {
        headline: headline(worst),
        advice: of_rule(&OUTDATED_CLAUDE_CODE).or(advice),
        faults: faults(analysis, &troubles),
    })
}

fn ends_in_error(finding: &Finding) -> bool {
    finding.is_blamed || stuck::is_about_recorded_error(finding.rule)
}

/// The findings that block the conversation or lose some of it, the worst first.
fn troubles(findings: &[Finding]) -> Vec<&Finding> {
    // Other warnings are about what the API may reject, and it has not.
    let can_be_mended = |finding: &Finding| {
        let most =
            if finding.case.scope == Scope::File { Applicability::Choice } else { Applicability::Unsafe };
        !matches!(finding.case.on_resume, OnResume::Varies)
            && finding.fixes.iter().any(|fix| fix.applicability <= most)
    };
    let is_trouble = |finding: &&Finding| match finding.severity {
        Severity::Error => true,
        Severity::Warning => can_be_mended(finding),
        Severity::Hint => false,
    };
    let mut troubles: Vec<_> = findings.iter().filter(is_trouble).collect();
    troubles.sort_by_key(|finding| std::cmp::Reverse((ends_in_error(finding), finding.severity)));
    troubles
}

fn headline(worst: &Finding) -> String {
    let own_words = [
        (&INVALID_JSON, "torn line"),
        (&BROKEN_PARENT_LINK, "broken link"),
        (&MISSING_PRESERVED_LINE, "broken compaction"),
        (&UNLOADED_MESSAGES, "an older branch resumes"),
        (
            &STUCK_CONVERSATION,
            if worst.severity == Severity::Error { "refused content" } else { "unexplained error" },
        ),
    ];
    let own = own_words.into_iter().find(|(rule, _)| *rule == worst.rule).map(|(_, words)| words.to_owned());
    let state = match (worst.severity, worst.case.scope) {
        _ if ends_in_error(worst) => "stuck",
        (Severity::Error, Scope::File) => "history lost",
        (Severity::Error, _) => "stuck",
        _ => "damaged",
    };
    format!("{state}: {}", own.unwrap_or_else(|| worst.rule.code.replace('-', " ").replace("pdf", "PDF")))
}

fn faults(analysis: &Analysis, findings: &[&Finding]) -> Vec<Fault> {
    let lines =
        positions(&analysis.text().whole(), findings.iter().map(|finding| finding.span.start).collect());
    let fault = |finding: &&Finding| Fault {
        line: lines[&finding.span.start].line as u32,
        message: finding.cause_and_effect(),
    };
    findings.iter().map(fault).collect()
}
