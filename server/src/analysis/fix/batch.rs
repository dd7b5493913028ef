//! Fixes that can be applied to one text at once, because none is in another's way.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use crate::base::text::Span;
use crate::document::Editor;
use crate::syntax::edit::Edit;
use crate::syntax::fix::Fix;

pub struct Entry {
    pub fix: Arc<Fix>,
    pub edit: Edit,
    /// Indices into the draft's findings, in order.
    pub mends: Vec<usize>,
}

#[derive(Default)]
pub struct Batch {
    entries: Vec<Entry>,
    /// Fixes that cannot be written, because the text around them is broken.
    pub unwritable: Vec<Arc<Fix>>,
}

/// What the fixes so far have laid hands on.
#[derive(Default)]
struct Claims {
    written: Stretches,
    copied: Stretches,
    keys: FxHashSet<(u32, String)>,
}

/// Stretches of text that do not overlap, from start to end.
#[derive(Default)]
struct Stretches(BTreeMap<u32, u32>);

impl Batch {
    /// Takes each finding's fix, unless an earlier one is in its way. Those wait for the next batch.
    pub fn new<'f>(draft: &Draft, fixes: impl Iterator<Item = (usize, &'f Arc<Fix>)>) -> Batch {
        let editor = Editor::new(&draft.reading.document, draft.text());
        let (mut batch, mut claims) = (Batch::default(), Claims::default());
        let mut places = FxHashMap::default();
        for (finding, fix) in fixes {
            let place = *places.entry(Arc::as_ptr(fix)).or_insert_with(|| {
                let Some(edit) = editor.edit(fix) else {
                    batch.unwritable.push(Arc::clone(fix));
                    return None;
                };
                if !claims.take(&edit) {
                    return None;
                }
                batch.entries.push(Entry { fix: Arc::clone(fix), edit, mends: Vec::new() });
                Some(batch.entries.len() - 1)
            });
            if let Some(place) = place {
                batch.entries[place].mends.push(finding);
            }
        }
        batch
    }

    /// One fix, for all the findings that share `shared`. `None` if it cannot be written.
    pub fn of_one(draft: &Draft, shared: &Arc<Fix>, fix: &Arc<Fix>) -> Option<Batch> {
        let findings = draft.findings.iter().enumerate();
        let sharing =
            findings.filter(|(_, finding)| finding.fixes.iter().any(|own| Arc::ptr_eq(own, shared)));
        Some(Batch::new(draft, sharing.map(|(index, _)| (index, fix)))).filter(|batch| !batch.is_empty())
    }

    pub fn entries(&self) -> Vec<&Entry> {
        self.entries.iter().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl Claims {
    /// Says whether the edit is in nobody's way, and if so notes what it needs.
    fn take(&mut self, edit: &Edit) -> bool {
        let written = || edit.splices.iter().map(|splice| splice.span);
        if written().any(|span| self.written.overlap(span) || self.copied.overlap(span))
            || edit.copied.iter().any(|&span| self.written.overlap(span))
            || edit.new_keys.iter().any(|key| self.keys.contains(key))
        {
            return false;
        }
        written().for_each(|span| self.written.add(span));
        edit.copied.iter().for_each(|&span| self.copied.add(span));
        self.keys.extend(edit.new_keys.iter().cloned());
        true
    }
}

impl Stretches {
    /// An empty span overlaps only what lies on both sides of it.
    fn overlap(&self, span: Span) -> bool {
        self.0.range(..span.end).next_back().is_some_and(|(_, &end)| end > span.start)
    }

    fn add(&mut self, mut span: Span) {
        while let Some((&start, &end)) =
            self.0.range(..span.end).next_back().filter(|(_, end)| **end > span.start)
        {
            self.0.remove(&start);
            span = span.join(Span::new(start, end));
        }
        let end = self.0.entry(span.start).or_default();
        *end = span.end.max(*end);
    }
}
