//! What only a Claude Code transcript can get wrong.

pub mod chain;
mod guesses;
pub mod outdated;
pub mod size;
pub mod stuck;
pub mod torn;
pub mod unloadable;

use stuck::DeadEnd;

use crate::conversation::Conversation;
use crate::conversation::transcript::Transcript;
use crate::rules::Finding;

pub fn check<'a>(
    live: &Conversation<'a>,
    transcript: &Transcript<'a>,
    dead_end: Option<&DeadEnd>,
    found: &mut Vec<Finding>,
) {
    let has_pairing_fault = found.iter().any(|finding| finding.rule.is_about_pairing());
    let losses = chain::HistoryLoss::new(live, transcript);
    chain::check(&losses, found);
    torn::check(&losses, found);
    unloadable::check(transcript, found);
    if has_pairing_fault || dead_end.is_some_and(DeadEnd::is_about_pairing) {
        found.extend(outdated::outdated(transcript));
    }
    if let Some(dead_end) = dead_end {
        dead_end.report(live, found);
    }
}
