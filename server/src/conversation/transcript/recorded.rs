//! The errors that a conversation ends in, as the client recorded them.

use super::{RowId, Transcript};
use crate::base::text::Span;
use crate::knowledge::errors::{self, Blame};
use crate::knowledge::pasted::Pasted;
use crate::model::LineFacts;
use crate::syntax::edit::{Op, Piece};
use crate::syntax::json::{Node, Tree};

/// The key with which a repair marks an error whose cause it removed, so that no other is sought.
const REPAIRED: &str = "turnlintRepaired";

/// A person who tries again and again draws the same error.
const MOST_READ: usize = 32;

pub struct RecordedError {
    pub row: RowId,
    /// What the person saw.
    pub span: Span,
    /// That, and the API's own words if they were kept.
    pub words: Pasted,
    pub status: Option<i64>,
    /// Whether a repair or the client has dealt with it.
    pub is_settled: bool,
}

impl Transcript<'_> {
    /// The lines of the path that follow its last real reply and its last compaction.
    pub fn unanswered(&self) -> &[RowId] {
        let is_answer = |&row: &RowId| self.rows[row].line.is_reply() || Some(row) <= self.boundary;
        &self.path[self.path.iter().rposition(is_answer).map_or(0, |answer| answer + 1)..]
    }

    /// The errors among them, the last one first, but for those about load, limits, sign-in or the network.
    pub fn recorded_errors(&self) -> &[RecordedError] {
        self.recorded_errors.get_or_init(|| {
            let rows =
                self.unanswered().iter().rev().filter(|&&row| self.rows[row].line.is(LineFacts::API_ERROR));
            let may_be_about_it = |error: &RecordedError| {
                error.status.is_none_or(|status| matches!(status, 400 | 413))
                    && errors::unseen(&error.words).is_none_or(|fault| fault.blame != Blame::Elsewhere)
            };
            rows.take(MOST_READ).filter_map(|&row| self.read_error(row)).filter(may_be_about_it).collect()
        })
    }

    pub fn mark_as_repaired(&self, error: &RecordedError) -> Op {
        let row = self.rows[error.row];
        Op::Append(row.place(row.line.span), vec![Piece::member(REPAIRED, Piece::literal(true))])
    }

    fn read_error(&self, id: RowId) -> Option<RecordedError> {
        let row = self.rows[id];
        let whole = row.place(row.line.span);
        let tree = Tree::parse(self.text.slice(whole));
        let root = tree.root()?;
        let content = root.path(&["message", "content"])?;
        let seen = content.items().find_map(|block| block.get("text")).unwrap_or(content);
        let parts = [Some(seen), root.get("errorDetails"), root.get("apiError")];
        let words =
            Pasted::new(&Vec::from_iter(parts.into_iter().flatten().filter_map(Node::as_str)).join("\n"));
        Some(RecordedError {
            row: id,
            span: seen.span().shifted(whole.start),
            status: root.get("apiErrorStatus").and_then(Node::as_integer).or_else(|| words.status()),
            words,
            is_settled: root.is_true(REPAIRED) || row.line.is(LineFacts::MEDIA_REMOVED),
        })
    }
}
