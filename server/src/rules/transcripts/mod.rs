//! What only a Claude Code transcript can get wrong.

pub mod chain;
pub mod outdated;
pub mod torn;

use crate::conversation::Conversation;
use crate::conversation::transcript::Transcript;
use crate::rules::Finding;

pub fn check<'a>(live: &Conversation<'a>, transcript: &Transcript<'a>, found: &mut Vec<Finding>) {
    let losses = chain::HistoryLoss::new(live, transcript);
    chain::check(&losses, found);
    torn::check(&losses, found);
}
