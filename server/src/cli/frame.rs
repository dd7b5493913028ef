//! Code frames, cropped so that a line of megabytes costs no more than a short one.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::diagnostic::Diagnostic;
use crate::display::inert;
use crate::finding::{Grade, Severity};
use crate::json::skim::BOM;
use crate::secrets;
use crate::text::{Span, Text};

const CONTEXT_BYTES: u32 = 48;
const MARKED_BYTES: u32 = 56;
const SECRET_BYTES: u32 = 1024;

/// Part of one line, and the stretch of it to mark.
pub struct Excerpt {
    text: String,
    marked: Range<usize>,
}

impl Excerpt {
    pub fn around(text: &str, span: Span) -> Excerpt {
        // Masked before it is cropped, since a secret is known by how it starts.
        let from = text.floor_char_boundary(span.start.saturating_sub(SECRET_BYTES) as usize) as u32;
        let masked = secrets::mask(&Text::Str(text).window(from, span.start + SECRET_BYTES));
        let window = |start: u32, end: u32| Text::Str(&masked).window(start - from, end - from);
        let marked_end = span.end.min(span.start + MARKED_BYTES);
        let earlier = window(span.start.saturating_sub(CONTEXT_BYTES), span.start);
        let before = earlier.rsplit(['\n', '\r']).next().unwrap_or_default();
        let later = window(span.start, marked_end + CONTEXT_BYTES);
        let rest = later.split(['\n', '\r']).next().unwrap_or_default();
        let (marked, after) = rest.split_at(rest.floor_char_boundary((marked_end - span.start) as usize));

        let is_cut_before = before.len() == earlier.len() && before.len() < span.start as usize;
        let is_cut_after = rest.len() == later.len() && span.start as usize + rest.len() < text.len();
        let shown = |part: &str| inert(&part.trim_start_matches(BOM).replace('\t', "  ")).into_owned();
        let mut line = if is_cut_before { "…" } else { "" }.to_owned() + &shown(before);
        let start = line.len();
        line += &shown(marked);
        let marked = start..line.len();
        line += &shown(after);
        line += if is_cut_after { "…" } else { "" };
        Excerpt { text: line, marked }
    }
}

pub fn render(diagnostic: &Diagnostic, renderer: &Renderer) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::INFO.with_name("hint"),
    };
    let (start, file) = (diagnostic.start, inert(&diagnostic.file));
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code))
        .element(Origin::path(file).line(start.line).char_column(start.column));
    if let Some(excerpt) = &diagnostic.excerpt {
        let mark = AnnotationKind::Primary.span(excerpt.marked.clone());
        group = group.element(Snippet::source(&excerpt.text).line_start(start.line).annotation(mark));
    }
    let notes = diagnostic.related.iter().map(|related| {
        Level::NOTE.message(format!(
            "line {}, column {}: {}",
            related.start.line, related.start.column, related.message
        ))
    });
    let fixes = diagnostic.fixes.iter().map(|fix| {
        let name = match fix.grade {
            Grade::Safe => "fix",
            Grade::Unsafe => "unsafe fix",
            Grade::Choice => "editor fix",
        };
        Level::HELP.with_name(name).message(&fix.title)
    });
    // The excerpt has no path, lest the renderer count the column within it. That leaves an empty `:::` line.
    let rendered = renderer.render(&[group.elements(notes.chain(fixes))]);
    let is_empty_origin =
        |line: &&str| line.contains(":::") && anstream::adapter::strip_str(line).to_string().trim() == ":::";
    rendered
        .lines()
        .filter(|line| !is_empty_origin(line))
        .flat_map(|line| [line, "\n"])
        .chain(["\n"])
        .collect()
}
