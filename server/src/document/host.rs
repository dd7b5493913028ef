//! Documents that hold regions, where an edit inside one region costs only that region.

use std::sync::Arc;

use super::{Body, Broken, Document, Unit};
use crate::base::text::{Span, Text};
use crate::knowledge::blocks::Role;
use crate::model::options::Options;
use crate::model::region::Region;
use crate::model::{Message, MessageFacts, VendorEvidence, exchange};
use crate::syntax::json::Problem;
use crate::syntax::yaml;

/// A region, by the index of its unit and its index there.
pub type RegionId = (usize, usize);

pub fn read_yaml(text: &str, options: &Options) -> Unit {
    if !exchange::may_be_in(text) {
        return Unit::without_value(Body::Other);
    }
    let json = yaml::to_json(text);
    let regions = Region::find_in_yaml(&json, text);
    Unit::without_value(match json.failure {
        None => Body::holding(regions),
        // What was read before a syntax error may be half a request, so it is not judged.
        Some(error) => {
            let is_ours = !matches!(error.problem, Problem::Yaml(_)) || has_ours(&regions, options);
            let nothing = Message::gap(Role::Unknown, MessageFacts::empty(), VendorEvidence::empty());
            Body::Broken(Box::new(Broken { is_ours, ..Broken::new(error, nothing) }))
        }
    })
}

pub fn has_ours(regions: &[Region], options: &Options) -> bool {
    regions
        .iter()
        .any(|region| region.sent.is_to_claude || Document::of_region(region, options).format().is_some())
}

impl Document {
    pub fn of_region(region: &Region, host_options: &Options) -> Document {
        Document::read(region.text(), Arc::new(region.sent.options(host_options)))
    }

    /// Each region, with its place in the document.
    pub fn regions(&self) -> impl Iterator<Item = (Span, &Region)> {
        self.units().flat_map(|(base, unit)| {
            unit.body.regions().iter().map(move |region| (region.span.shifted(base), region))
        })
    }

    pub fn region_at(&self, offset: u32) -> Option<(Span, &Region)> {
        Some(self.region(self.find_region(offset)?))
    }

    fn region(&self, (unit, index): RegionId) -> (Span, &Region) {
        let region = &self.units.unit(unit).body.regions()[index];
        (region.span.shifted(self.units.span_of(unit).start), region)
    }

    fn find_region(&self, offset: u32) -> Option<RegionId> {
        let unit = self.units.index_at(offset);
        let offset = offset.checked_sub(self.units.span_of(unit).start)?;
        let regions = self.units.unit(unit).body.regions();
        let index = regions.partition_point(|region| region.span.end < offset);
        regions.get(index)?.span.touches(offset).then_some((unit, index))
    }

    /// Records an edit if it lies inside one region, and says whether it does.
    pub(super) fn edit_region(&mut self, old: Span, new_len: u32) -> bool {
        let Some(id @ (unit, index)) = self.find_region(old.start) else { return false };
        let (span, _) = self.region(id);
        if old.start <= span.start || old.end >= span.end {
            return false;
        }
        let moved = |offset: u32| offset + new_len - old.len();
        self.units.shift_from(unit + 1, old, new_len);
        let Unit { value, body: Body::Host(regions), .. } = self.units.unit_mut(unit) else { return false };
        if !value.is_empty() {
            value.end = moved(value.end);
        }
        regions[index].span.end = moved(regions[index].span.end);
        for later in &mut regions[index + 1..] {
            later.span = Span::new(moved(later.span.start), moved(later.span.end));
        }
        if !self.edited_regions.contains(&id) {
            self.edited_regions.push(id);
        }
        true
    }

    /// Decodes the edited regions again. One that cannot be read alone has its whole unit read.
    pub(super) fn refresh_regions(&mut self, text: Text) {
        for id @ (unit, index) in std::mem::take(&mut self.edited_regions) {
            let (span, region) = self.region(id);
            let splits_line = self.is_lines() && text.slice(span).contains('\n');
            let reread = if splits_line { None } else { region.reread(text, self.units.span_of(unit).start) };
            match (reread, &mut self.units.unit_mut(unit).body) {
                (Some(region), Body::Host(regions)) => regions[index] = region,
                _ => self.edited_regions.push(id),
            }
        }
        self.give_up_on_regions();
    }

    /// Marks the units of the edited regions as edited themselves.
    pub(super) fn give_up_on_regions(&mut self) {
        for id in std::mem::take(&mut self.edited_regions) {
            self.edit_units(Span::empty(self.region(id).0.start), 0);
        }
    }
}
