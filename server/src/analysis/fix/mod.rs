//! The one way from a fix's intent to a change of text. Every fix is tried on a copy, and the copy is read again.

mod batch;
mod bulk;
mod content;
mod draft;
mod refusal;
#[cfg(test)]
mod tests;
mod touched;
mod vet;

use std::sync::Arc;

use batch::Batch;
pub use bulk::{Bulk, Refused, fix_all};
use draft::Draft;
pub use refusal::Refusal;

use crate::analysis::reading::Reading;
use crate::base::text::Text;
use crate::rules::Finding;
use crate::syntax::edit::Splice;
use crate::syntax::fix::{Applicability, Fix};

/// Vets the fixes of one document one by one, as an editor offers them.
pub struct Fixer<'a> {
    original: Draft<'a>,
}

/// A fix that passed, with whatever had to follow it.
pub struct Offer {
    pub title: String,
    pub applicability: Applicability,
    pub splices: Vec<Splice>,
}

impl<'a> Fixer<'a> {
    /// `None` if the document is none of ours.
    pub fn new(reading: &'a Reading, text: Text<'a>) -> Option<Fixer<'a>> {
        Some(Fixer { original: Draft::new(reading, text)? })
    }

    /// The fixes of a finding, the preferred one first. Findings that one edit mends together share it.
    pub fn fixes_of(&self, finding: &Finding) -> &[Arc<Fix>] {
        let same =
            |own: &&Finding| (own.span, own.rule, &own.cause) == (finding.span, finding.rule, &finding.cause);
        self.original.findings.iter().find(same).map_or(&[], |own| &own.fixes)
    }

    pub fn offer(&self, fix: &Arc<Fix>) -> Result<Offer, Refusal> {
        self.offer_in_place_of(fix, fix)
    }

    /// Several fixes of one finding at once.
    pub fn offer_together(&self, first: &Arc<Fix>, others: &[&Arc<Fix>]) -> Result<Offer, Refusal> {
        self.offer_in_place_of(
            first,
            &Arc::new(others.iter().fold(Fix::clone(first), |all, other| all.and(other))),
        )
    }

    fn offer_in_place_of(&self, own: &Arc<Fix>, fix: &Arc<Fix>) -> Result<Offer, Refusal> {
        let batch = Batch::of_one(&self.original, own, fix).ok_or(Refusal::Unwritable)?;
        let vetted = vet::vet(&self.original, &batch.entries(), Applicability::Unsafe)?;
        let mut offer = Offer {
            title: fix.title.clone(),
            applicability: fix.applicability,
            splices: vetted.draft.splices(),
        };
        for (index, follow_up) in vetted.follow_ups.iter().enumerate() {
            offer.applicability = offer.applicability.max(follow_up.applicability);
            if !vetted.follow_ups[..index].iter().any(|earlier| earlier.title == follow_up.title) {
                let (first, rest) = follow_up.title.split_at(1);
                offer.title += &format!(", then {}{rest}", first.to_lowercase());
            }
        }
        Ok(offer)
    }
}
