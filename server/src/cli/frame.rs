//! Code frames.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::diagnostic::Diagnostic;
use crate::analysis::Applicability;
use crate::base::Severity;
use crate::base::display::inert;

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
        let name = match fix.applicability {
            Applicability::Safe => "fix",
            Applicability::Unsafe => "unsafe fix",
            Applicability::Choice => "editor fix",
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
