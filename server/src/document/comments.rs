//! Which comments belong to a value: those on the lines above it, and those that end its line.

use super::Surroundings;
use crate::base::text::{Span, Text};
use crate::syntax::json::{Tree, skim};

#[derive(Clone, Copy)]
pub struct Comment {
    pub span: Span,
    /// Whether a line break comes before whatever follows it.
    pub ends_line: bool,
}

#[derive(Default)]
pub struct Attached {
    pub leading: Vec<Comment>,
    pub trailing: Vec<Comment>,
}

impl Attached {
    pub fn to(item: &Surroundings, text: Text) -> Attached {
        let Some(container) = item.container else { return Attached::default() };
        let before = Span::new(item.previous.unwrap_or(container.start + 1), item.span.start);
        let after = Span::new(item.span.end, item.next.unwrap_or(container.end - 1));
        Attached {
            leading: divide(before, text, item.previous.is_some(), true).1,
            trailing: divide(after, text, true, item.next.is_some()).0,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = Span> {
        self.leading.iter().chain(&self.trailing).map(|comment| comment.span)
    }
}

/// The comments in a gap: those about what comes before it, and those about what comes after.
fn divide(gap: Span, text: Text, has_previous: bool, has_next: bool) -> (Vec<Comment>, Vec<Comment>) {
    let source = text.slice(gap);
    if !source.contains('/') {
        return Default::default();
    }
    let spans = Tree::parse(source.replace(',', " ")).comments;
    let ends_line = |span: &Span| {
        source[span.end as usize..].trim_start_matches([' ', '\t', ',']).starts_with(['\r', '\n'])
    };
    let comma = skim::trivia_end(source.as_bytes(), 0).filter(|&at| at < source.len());
    // On one line, a comment goes with the value on its side of the comma.
    let border = source
        .find('\n')
        .or(if !has_next {
            Some(source.len())
        } else if has_previous {
            comma
        } else {
            None
        })
        .unwrap_or(0);
    let mut earlier: Vec<_> = spans
        .iter()
        .map(|span| Comment { span: span.shifted(gap.start), ends_line: ends_line(span) })
        .collect();
    let later = earlier.split_off(spans.partition_point(|span| (span.start as usize) < border));
    (earlier, later)
}
