//! Suggestions are tried on a sketch of the file, so that every rule decides what is offered, without being asked.

use std::sync::Arc;

use super::Suggestion;
use super::cursor::Cursor;
use super::sketch::Sketch;
use super::template::Template;
use crate::analysis::lint;
use crate::analysis::reading::Reading;
use crate::base::text::{Span, Text};
use crate::model::options::Options;
use crate::rules::{Finding, Rule};

/// Past this many, a list is of the file's own ids or names, which need no trial.
const MOST_TRIED: usize = 64;

pub const PROMPT: &str = r#"{"role":"user","content":"x"}"#;

pub struct Trial {
    sketch: Sketch,
    options: Arc<Options>,
    /// What comes before and after a suggestion in its member: its key, or the value that its key already has.
    around: (String, String),
    is_value: bool,
    /// The rules that find fault with the file as it is.
    earlier: Vec<&'static Rule>,
}

/// A finding that a suggestion would bring.
#[derive(PartialEq)]
struct Objection {
    rule: &'static Rule,
    is_elsewhere: bool,
}

impl Trial {
    pub fn new(sketch: Sketch, options: Arc<Options>, cursor: &Cursor) -> Option<Trial> {
        let node = cursor.node()?;
        let key = node.key().map(|key| format!("{}:", key.raw()));
        let value = cursor.has_colon.then(|| format!(":{}", Sketch::of_value(node.value())));
        // A key whose value is still to be typed cannot be judged.
        if value.as_deref() == Some(":") {
            return None;
        }
        Some(Trial {
            sketch,
            options,
            is_value: key.is_some(),
            around: (key.unwrap_or_default(), value.unwrap_or_default()),
            earlier: Vec::new(),
        })
    }

    /// Keeps the first form of each suggestion that brings no finding but on its blanks. `word` is what stands there now.
    pub fn sift(mut self, suggestions: Vec<Suggestion>, word: &str) -> Vec<Suggestion> {
        let is_there = |suggestion: &&Suggestion| {
            suggestion.label == word && (self.is_value || !self.around.1.is_empty())
        };
        let present =
            suggestions.iter().find(is_there).map(|suggestion| self.filling(&suggestion.forms[0].filled().0));
        let Some(earlier) = self.lint(&self.sketch.filled(&present.unwrap_or_default(), None).0) else {
            return suggestions;
        };
        self.earlier = earlier.iter().map(|finding| finding.rule).collect();
        let mut judged = Vec::new();
        for (rank, mut suggestion) in suggestions.into_iter().enumerate() {
            let mut objections =
                if rank < MOST_TRIED { self.objections(&suggestion.forms[0]) } else { Vec::new() };
            let mut others = 1..suggestion.forms.len();
            if !objections.is_empty()
                && let Some(other) =
                    others.find(|&other| self.objections(&suggestion.forms[other]).is_empty())
            {
                suggestion.forms.swap(0, other);
                objections.clear();
            }
            judged.push((suggestion, objections));
        }
        // A fault that every value lays bare was there all along.
        let is_revealed = |objection: &Objection| {
            self.is_value
                && objection.is_elsewhere
                && judged.iter().all(|(_, others)| others.contains(objection))
        };
        let passed = judged
            .iter()
            .filter(|(suggestion, objections)| suggestion.is_needed || objections.iter().all(is_revealed));
        passed.map(|(suggestion, _)| suggestion.clone()).collect()
    }

    fn filling(&self, text: &str) -> String {
        [&self.around.0, text, &self.around.1].concat()
    }

    /// At the end of the messages, what a further message would mend is merely unfinished.
    fn objections(&self, form: &Template) -> Vec<Objection> {
        match self.objections_before(form, None) {
            found
                if !found.is_empty()
                    && self.sketch.is_open_ended()
                    && self.objections_before(form, Some(PROMPT)).is_empty() =>
            {
                Vec::new()
            }
            found => found,
        }
    }

    fn objections_before(&self, form: &Template, last_message: Option<&str>) -> Vec<Objection> {
        let (text, blanks) = form.filled();
        let filling = self.filling(&text);
        let (sketch, start) = self.sketch.filled(&filling, last_message);
        let (own, base) =
            (Span::new(start, start + filling.len() as u32), start + self.around.0.len() as u32);
        let mut found = self.lint(&sketch).unwrap_or_default();
        found.retain(|finding| !blanks.iter().any(|blank| blank.shifted(base).contains(finding.span)));
        found.sort_by_key(|finding| own.contains(finding.span));
        let mut earlier = self.earlier.clone();
        found.retain(|finding| {
            earlier
                .iter()
                .position(|&rule| rule == finding.rule)
                .map(|index| earlier.swap_remove(index))
                .is_none()
        });
        found
            .iter()
            .map(|finding| Objection { rule: finding.rule, is_elsewhere: !own.contains(finding.span) })
            .collect()
    }

    fn lint(&self, text: &str) -> Option<Vec<Finding>> {
        let found = lint::with_every_rule(&Reading::new(text, Arc::clone(&self.options)), Text::Str(text))?;
        Some(lint::at_chosen_levels(found, &self.options))
    }
}
