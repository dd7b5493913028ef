//! The findings of the requests inside a recording. Each is linted as a document of its own.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lint;
use super::reading::Reading;
use crate::base::Severity;
use crate::base::text::{Span, Text};
use crate::document::Document;
use crate::model::exchange::Sent;
use crate::model::options::Options;
use crate::model::region::{REGIONS_WORTH_THREADS, Region};
use crate::rules::Finding;
use crate::rules::syntax::NOT_CHECKED;

/// By a region's identity, its findings with spans that count from its start. `None` if it is none of ours.
#[derive(Default)]
pub struct RegionFindings(FxHashMap<(u64, Sent), Option<Vec<Finding>>>);

impl RegionFindings {
    /// Lints the regions that are new or changed. `None` if no region is ours.
    pub fn lint(&mut self, document: &Document, text: Text) -> Option<Vec<Finding>> {
        let regions: Vec<_> = document.regions().collect();
        // While its host does not parse, a recording stays ours, and what is known of its regions is kept.
        if regions.is_empty() && document.is_broken() {
            let is_ours =
                self.0.values().any(Option::is_some) || document.units().any(|(_, unit)| unit.body.is_ours());
            return is_ours.then(Vec::new);
        }
        let mut earlier = std::mem::take(&mut self.0);
        let mut new = FxHashMap::default();
        for &(span, region) in &regions {
            if let Some(found) = earlier.remove(&region.identity()) {
                self.0.insert(region.identity(), found);
            } else if !self.0.contains_key(&region.identity()) {
                new.insert(region.identity(), (span, region));
            }
        }
        let lint = |(identity, (span, region)): (_, (Span, &Region))| {
            (identity, lint_region(region, &text.slice(span), document.options()))
        };
        if new.len() > REGIONS_WORTH_THREADS {
            self.0.par_extend(new.into_par_iter().map(lint));
        } else {
            self.0.extend(new.into_iter().map(lint));
        }
        let mut found: Option<Vec<_>> = None;
        for (span, region) in regions {
            if let Some(own) = &self.0[&region.identity()] {
                let placed = own.iter().map(|finding| finding.relocated(|own| own.shifted(span.start)));
                found.get_or_insert_default().extend(placed);
            }
        }
        found
    }
}

fn lint_region(region: &Region, spelled: &str, host_options: &Options) -> Option<Vec<Finding>> {
    let reading = Reading::new(region.text(), Arc::new(region.sent.options(host_options)));
    let Some(found) = lint::with_every_rule(&reading, Text::Str(region.text())) else {
        let is_unread = region.sent.is_to_claude && reading.document.is_broken() && !region.sent.was_rejected;
        let cause =
            "This request's body is not JSON, so it was not checked. It may be compressed or redacted.";
        return is_unread
            .then(|| lint::at_chosen_levels(vec![NOT_CHECKED.at(Span::default(), cause)], host_options));
    };
    let mut found = lint::at_chosen_levels(found, host_options);
    let to_host = region
        .source_map(spelled)
        .to_host(found.iter().flat_map(Finding::spans).collect::<Vec<_>>().into_iter());
    for finding in &mut found {
        finding.fixes.clear();
        *finding = finding.relocated(&to_host);
        if region.sent.was_rejected {
            finding.severity = Severity::Hint;
            finding.effect = Some("The recorded answer is 400, so this is expected.".into());
        }
    }
    Some(found)
}
