//! Completion. The types say what could stand at the cursor, and the rules which of that is offered.

mod config;
mod cursor;
mod names;
mod request;
mod sketch;
mod template;
mod trial;
mod values;

use cursor::Cursor;
use template::Template;

use super::hover::describe_field;
use crate::base::text::{Span, Text};
use crate::document::{Document, Format};
use crate::knowledge::types::{Field, Object};
use crate::model::config::Config;
use crate::syntax::json::literal;

/// A file that is none of ours and larger than this is not a request that has just been begun.
const LONGEST_BEGUN: u32 = 256 << 10;

pub struct Completions {
    /// What each of them replaces.
    pub span: Span,
    /// Where each of them adds the comma that is missing before it.
    pub comma: Option<u32>,
    pub items: Vec<Completion>,
}

pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub text: String,
    /// The same as an LSP snippet, whose stops are the places to fill.
    pub snippet: Option<String>,
    /// What the editor matches against the text in the span.
    pub filter: String,
    pub doc: String,
}

#[derive(Clone, Copy)]
pub enum CompletionKind {
    Field,
    Value,
    Variable,
}

#[derive(Clone)]
struct Suggestion {
    label: String,
    kind: CompletionKind,
    doc: String,
    /// Ways to write it. The first that passes its trial is used.
    forms: Vec<Template>,
    /// The kind of object that it makes.
    object: Option<&'static Object>,
    /// It is offered whatever else is wrong.
    is_needed: bool,
}

impl Suggestion {
    fn value(label: &str, doc: impl Into<String>, form: Template) -> Suggestion {
        Suggestion {
            label: label.to_owned(),
            kind: CompletionKind::Value,
            doc: doc.into(),
            forms: vec![form],
            object: None,
            is_needed: false,
        }
    }

    fn field(field: &Field, forms: Vec<Template>, cursor: &Cursor) -> Suggestion {
        let key = Suggestion::value(field.name, describe_field(field), Template::text(literal(field.name)));
        let forms = if cursor.has_colon || forms.is_empty() { key.forms } else { forms };
        Suggestion { kind: CompletionKind::Field, forms, ..key }
    }

    fn map(self, wrap: impl Fn(Template) -> Template) -> Suggestion {
        Suggestion { forms: self.forms.into_iter().map(wrap).collect(), ..self }
    }
}

pub fn complete(document: &Document, text: Text, offset: u32) -> Option<Completions> {
    let may_be_begun = text.span().len() <= LONGEST_BEGUN && !document.is_lines();
    if document.format().map_or(!may_be_begun, |format| format == Format::Recording) {
        return None;
    }
    let cursor = Cursor::new(document, text, offset)?;
    let suggestions = match Config::read(cursor.node()?.tree().root()?, document.options()) {
        Some(config) if let Some(variables) = config::variables(&config, text, &cursor) => {
            return Some(variables);
        }
        Some(config) => config::suggest(&config, document.options(), &cursor)?,
        None if document.options().dialect.is_some() => return None,
        None => request::suggest(document, text, &cursor)?,
    };
    // Two edits at one offset have no order.
    let comma = cursor.missing_comma_before();
    let before = if comma == Some(cursor.token.start) { ", " } else { "" };
    let after = if cursor.needs_comma_after() { "," } else { "" };
    let finish = |Suggestion { label, kind, doc, mut forms, .. }| {
        let form = forms.swap_remove(0).between(before, after);
        let filter = if cursor.is_quoted() { literal(&label) } else { label.clone() };
        Completion { label, kind, text: form.plain(), snippet: Some(form.snippet()), filter, doc }
    };
    Some(Completions {
        span: cursor.token,
        comma: comma.filter(|_| before.is_empty()),
        items: suggestions.into_iter().map(finish).collect(),
    })
}
