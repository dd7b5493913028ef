//! Quick fixes and fix-all, worked out from the document as it is now.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, Command, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, Position, Range, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use super::buffer::Buffer;
use super::capabilities::Abilities;
use super::commands::{BACK_UP, FIX_ALL, IGNORE_RULE};
use super::diagnostics;
use crate::analysis::{Analysis, Applicability, Finding, Splice};
use crate::base::display::inert;
use crate::base::text::Span;

/// A minified file has all its findings on one line.
const MOST_FINDINGS: usize = 12;

/// Editors ask for actions at every move of the cursor, so in a larger file fix-all must be asked for by kind.
pub const EAGER_FIX_ALL_BYTES: u32 = 64 << 10;

/// An open document, as the handlers of requests see it.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub uri: &'a Url,
    pub buffer: &'a Buffer,
    pub abilities: Abilities,
}

impl Target<'_> {
    fn repair(self, title: String, splices: Vec<Splice>) -> CodeAction {
        let arguments = vec![self.uri.as_str().into(), self.buffer.version.to_string().into()];
        let back_up = Command::new("Back up the transcript".to_owned(), BACK_UP.to_owned(), Some(arguments));
        let command = (self.buffer.is_transcript() && self.uri.scheme() == "file").then_some(back_up);
        CodeAction { title, edit: Some(self.edit(splices)), command, ..CodeAction::default() }
    }

    pub fn edit(self, splices: Vec<Splice>) -> WorkspaceEdit {
        let edits =
            splices.into_iter().map(|splice| TextEdit::new(self.buffer.range(splice.span), splice.text));
        if !self.abilities.checks_versions {
            return WorkspaceEdit::new([(self.uri.clone(), edits.collect())].into());
        }
        let text_document =
            OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.buffer.version);
        let change = TextDocumentEdit { text_document, edits: edits.map(OneOf::Left).collect() };
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(vec![change])),
            ..WorkspaceEdit::default()
        }
    }
}

/// The findings on the lines of `range`, nearest first.
pub fn findings_near(buffer: &Buffer, range: Range) -> Vec<&Finding> {
    let cursor = buffer.span(range);
    let lines =
        buffer.span(Range::new(Position::new(range.start.line, 0), Position::new(range.end.line, u32::MAX)));
    let distance =
        |from: Span, to: Span| from.start.saturating_sub(to.end).max(to.start.saturating_sub(from.end));
    let mut near: Vec<_> =
        buffer.findings.iter().filter(|finding| distance(finding.span, lines) == 0).collect();
    near.sort_by_key(|finding| distance(finding.span, cursor));
    near.truncate(MOST_FINDINGS);
    near
}

pub fn quick_fixes(target: Target, findings: &[&Finding]) -> Vec<CodeAction> {
    let Target { uri, buffer, abilities } = target;
    if findings.iter().all(|finding| finding.fixes.is_empty()) {
        return Vec::new();
    }
    let Some(fixer) = buffer.analysis().and_then(Analysis::fixer) else {
        return Vec::new();
    };
    let mut offered = FxHashSet::default();
    let (mut actions, mut places) = (Vec::new(), Vec::new());
    for finding in findings {
        for (rank, fix) in
            fixer.fixes_of(finding).iter().enumerate().filter(|(_, fix)| offered.insert(Arc::as_ptr(fix)))
        {
            let action = match fixer.offer(fix) {
                Ok(offer) => CodeAction {
                    is_preferred: Some(rank == 0 && offer.applicability != Applicability::Choice),
                    ..target.repair(offer.title, offer.splices)
                },
                Err(why) if abilities.shows_disabled_actions => CodeAction {
                    title: fix.title.clone(),
                    disabled: Some(CodeActionDisabled { reason: format!("Not offered, since {why}.") }),
                    ..CodeAction::default()
                },
                Err(_) => continue,
            };
            let diagnostics = Some(vec![diagnostics::one(uri, buffer, finding)]);
            actions.push(CodeAction { kind: Some(CodeActionKind::QUICKFIX), diagnostics, ..action });
            places.push(finding.span);
        }
    }
    let pointers =
        |spans: &[Span]| buffer.analysis().map(|analysis| analysis.pointers(spans)).unwrap_or_default();
    tell_apart(&mut actions, &places, |spans| {
        pointers(spans)
            .iter()
            .map(|pointer| format!("at {}", inert(pointer.trim_start_matches('/')).replace('/', ".")))
            .collect()
    });
    tell_apart(&mut actions, &places, |spans| {
        let starts = spans.iter().map(|span| buffer.position(span.start));
        starts.map(|start| format!("line {}, column {}", start.line + 1, start.character + 1)).collect()
    });
    actions
}

/// Adds a name for its place to each title that another row has too.
fn tell_apart(actions: &mut [CodeAction], places: &[Span], names: impl Fn(&[Span]) -> Vec<String>) {
    let is_repeated =
        |&row: &usize| actions.iter().filter(|other| other.title == actions[row].title).count() > 1;
    let rows: Vec<_> = (0..actions.len()).filter(is_repeated).collect();
    if !rows.is_empty() {
        for (&row, name) in rows.iter().zip(names(&Vec::from_iter(rows.iter().map(|&row| places[row])))) {
            actions[row].title += &format!(" ({name})");
        }
    }
}

/// Fixtures are often broken on purpose.
pub fn ignores(Target { uri, buffer, .. }: Target, findings: &[&Finding]) -> Vec<CodeAction> {
    let mut offered = FxHashSet::default();
    let action = |finding: &&Finding| {
        let title = format!("Ignore {} for this file in turnlint.toml", finding.rule.code);
        let arguments = vec![uri.as_str().into(), finding.rule.code.into()];
        CodeAction {
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![diagnostics::one(uri, buffer, finding)]),
            command: Some(Command::new(title.clone(), IGNORE_RULE.to_owned(), Some(arguments))),
            title,
            ..CodeAction::default()
        }
    };
    findings
        .iter()
        .filter(|finding| uri.scheme() == "file" && offered.insert(finding.rule.code))
        .map(action)
        .collect()
}

pub fn fix_all(target: Target) -> Option<CodeAction> {
    let buffer = target.buffer;
    buffer
        .findings
        .iter()
        .flat_map(|finding| &finding.fixes)
        .find(|fix| fix.applicability == Applicability::Safe)?;
    let fixed = buffer.analysis()?.fix_all(Applicability::Safe).filter(|fixed| !fixed.splices.is_empty())?;
    Some(CodeAction {
        kind: Some(FIX_ALL),
        ..target.repair("Apply all safe turnlint fixes".to_owned(), fixed.splices)
    })
}
