//! A document, with the findings that its units show by themselves.

use std::sync::Arc;

use crate::base::text::{Span, Text};
use crate::document::{Document, PerUnit};
use crate::model::options::Options;
use crate::rules::{self, Finding};

#[derive(Clone)]
pub struct Reading {
    pub document: Document,
    pub inspections: PerUnit<Vec<Finding>>,
}

impl Reading {
    pub fn new(text: &str, options: Arc<Options>) -> Reading {
        let mut inspections = PerUnit::new(rules::inspect);
        Reading { document: Document::read_into(text, options, &mut inspections), inspections }
    }

    pub fn refresh(&mut self, text: Text) {
        self.document.refresh(text, &mut self.inspections);
    }

    /// This reading after edits, given from the last to the first, which made it `text`.
    pub fn edited_copy(&self, edits: impl ExactSizeIterator<Item = (Span, u32)>, text: Text) -> Reading {
        let (document, inspections) = self.document.edited_copy(edits, text, &self.inspections);
        Reading { document, inspections }
    }
}
