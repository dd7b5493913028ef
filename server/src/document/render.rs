//! Writes the pieces of a fix as text, in the document's own style.

use std::borrow::Cow;

use super::comments::Comment;
use super::editor::{Editor, Moves};
use super::style;
use crate::syntax::edit::Piece;
use crate::syntax::json;

/// Where new text goes: the indentation of its line, and whether its containers get lines of their own.
#[derive(Clone, Copy)]
pub(super) struct Spot<'i> {
    pub indent: Option<&'i str>,
    pub expand: bool,
    pub moves: &'i Moves,
}

/// Values one after another. The comments that end the last one's line are apart, since a comma may have to come first.
#[derive(Default)]
pub(super) struct Row<'m> {
    pub text: String,
    trailing: &'m [Comment],
}

impl Row<'_> {
    pub fn ends_in_comment(&self) -> bool {
        !self.trailing.is_empty()
    }
}

impl Editor<'_> {
    pub(super) fn render_row<'m>(&self, pieces: &[Piece], spot: Spot<'m>, separator: &str) -> Row<'m> {
        let mut row = Row::default();
        for (index, piece) in self.flattened(pieces).iter().map(Cow::as_ref).enumerate() {
            if index > 0 {
                row = Row { text: self.continued(row, separator, spot), trailing: &[] };
            }
            let carried = if let Piece::Copy(span) = piece { spot.moves.comments.get(span) } else { None };
            for comment in carried.into_iter().flat_map(|carried| &carried.leading) {
                row.text += &self.text.slice(comment.span);
                row.text += &self.space_after(comment, spot);
            }
            row = Row {
                text: row.text + &self.render(piece, spot),
                trailing: carried.map_or(&[], |carried| &carried.trailing),
            };
        }
        row
    }

    /// A row, and then `next`, which is a separator or other text that starts with no value.
    pub(super) fn continued(&self, row: Row, next: &str, spot: Spot) -> String {
        let Row { mut text, trailing } = row;
        let Some(last) = trailing.last() else { return text + next };
        let (comma, rest) = next.split_at(usize::from(next.starts_with(',')));
        text += comma;
        trailing.iter().for_each(|comment| text += &format!(" {}", self.text.slice(comment.span)));
        if !rest.starts_with(['\r', '\n']) && self.text.slice(last.span).starts_with("//") {
            text += &self.space_after(last, spot);
        }
        text + rest
    }

    pub(super) fn space_after(&self, comment: &Comment, spot: Spot) -> String {
        if comment.ends_line {
            [self.style.newline, spot.indent.unwrap_or_default()].concat()
        } else {
            " ".to_owned()
        }
    }

    /// With the contents of containers spelled out.
    fn flattened<'p>(&self, pieces: &'p [Piece]) -> Vec<Cow<'p, Piece>> {
        let mut flat = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Contents(container) => flat
                    .extend(self.contents(*container).into_iter().map(|item| Cow::Owned(Piece::Copy(item)))),
                _ => flat.push(Cow::Borrowed(piece)),
            }
        }
        flat
    }

    pub(super) fn render_all(&self, pieces: &[Piece], spot: Spot, separator: &str, end: &str) -> String {
        self.continued(self.render_row(pieces, spot, separator), end, spot)
    }

    fn render(&self, piece: &Piece, spot: Spot) -> String {
        match piece {
            Piece::Literal(text) => text.clone(),
            Piece::Copy(span) => match spot.indent {
                Some(indent) => style::reindent(&self.text.slice(*span), indent),
                None => self.text.slice(*span).into_owned(),
            },
            Piece::Contents(_) => {
                self.render_all(std::slice::from_ref(piece), spot, &self.style.separator(spot.indent), "")
            }
            Piece::Stringified(span) => json::literal(&self.text.slice(*span)),
            Piece::Joined(parts) => self.render_all(parts, spot, "", ""),
            Piece::Member(key, value) => {
                format!("{}:{}{}", json::literal(key), self.style.space, self.render(value, spot))
            }
            Piece::Array(items) => format!("[{}]", self.render_interior(items, spot)),
            Piece::Object(members) => format!("{{{}}}", self.render_interior(members, spot)),
        }
    }

    fn render_interior(&self, pieces: &[Piece], spot: Spot) -> String {
        let (Spot { indent: Some(indent), expand: true, .. }, [_, ..]) = (spot, pieces) else {
            return self.render_all(pieces, spot, &self.style.separator(None), "");
        };
        let (newline, inner) = (self.style.newline, format!("{indent}{}", self.style.step));
        let (separator, end) = (self.style.separator(Some(&inner)), format!("{newline}{indent}"));
        format!(
            "{newline}{inner}{}",
            self.render_all(pieces, Spot { indent: Some(&inner), ..spot }, &separator, &end)
        )
    }
}
