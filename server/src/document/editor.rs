//! Builds splices, reparsing only the units that a fix touches. No other code writes commas, indentation or line ends.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Attached;
use super::render::Spot;
use super::style::{self, Style};
use crate::base::text::{Span, Text};
use crate::document::{Document, Parsed, Place, Surroundings};
use crate::syntax::edit::{Edit, Op, Piece, Splice};
use crate::syntax::fix::Fix;
use crate::syntax::json::{self, Kind, Tree, skim};

pub struct Editor<'a> {
    document: &'a Document,
    pub(super) text: Text<'a>,
    pub(super) style: Style,
    parsed: RefCell<FxHashMap<Place, Rc<Parsed<'a>>>>,
}

/// What a fix takes from one place to another.
#[derive(Default)]
pub(super) struct Moves {
    /// In order.
    spans: Vec<Span>,
    /// The comments that go along with each item.
    pub comments: FxHashMap<Span, Attached>,
    /// Whether a comment stays with its value when that, or a new neighbour, moves.
    minds_comments: bool,
}

impl Moves {
    fn carries(&self, comment: Span) -> bool {
        let before = &self.spans[..self.spans.partition_point(|copy| copy.start <= comment.start)];
        before.last().is_some_and(|copy| copy.contains(comment))
    }
}

impl<'a> Editor<'a> {
    pub fn new(document: &'a Document, text: Text<'a>) -> Editor<'a> {
        Editor { document, text, style: Style::of(text), parsed: RefCell::default() }
    }

    /// `None` if the text around the fix is too broken to edit.
    pub fn edit(&self, fix: &Fix) -> Option<Edit> {
        // Steps that only touch may overlap once they take in comments, which then stay where they are.
        self.edit_with(fix, true).or_else(|| self.edit_with(fix, false))
    }

    fn edit_with(&self, fix: &Fix, minds_comments: bool) -> Option<Edit> {
        let mut moves = Moves { minds_comments, ..Moves::default() };
        let (mut removed, mut items) = (Vec::new(), Vec::new());
        for op in &fix.ops {
            match op {
                Op::Rewrite(..) | Op::BreakLine(_) => {}
                Op::Remove(span) => removed.push(self.surroundings(*span)?),
                Op::Replace(_, new) | Op::Before(_, new) | Op::After(_, new) | Op::Append(_, new) => {
                    new.iter().for_each(|piece| self.collect_moved(piece, &mut moves.spans));
                    collect_items(new, &mut items);
                }
            }
        }
        removed.sort_by_key(|item| item.span);
        if minds_comments {
            self.take_comments_along(&items, &mut removed, &mut moves);
        }
        moves.spans.sort_unstable();
        moves.spans.dedup();
        let mut splices = self.removals(removed, &moves);
        for op in &fix.ops {
            splices.extend(match op {
                Op::Remove(_) => None,
                Op::Rewrite(span, text) => Some(Splice { span: *span, text: text.clone() }),
                Op::BreakLine(span) => Some(Splice { span: *span, text: self.style.newline.to_owned() }),
                Op::Replace(span, new) => Some(self.replacement(*span, new, &moves)?),
                Op::Before(span, new) => Some(self.insertion(*span, new, true, &moves)?),
                Op::After(span, new) => Some(self.insertion(*span, new, false, &moves)?),
                Op::Append(span, new) => Some(self.appendix(*span, new, &moves)?),
            });
        }
        splices.sort_by_key(|splice| splice.span);
        if splices.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
            return None;
        }
        let new_keys = fix.ops.iter().filter_map(|op| self.new_keys(op)).flatten().collect();
        Some(Edit { splices, copied: moves.spans, new_keys })
    }

    /// `removed` is in order. A removal grows to take in the comments above its item.
    fn take_comments_along(&self, copied_items: &[Span], removed: &mut [Surroundings], moves: &mut Moves) {
        for &span in copied_items {
            let holder = removed.partition_point(|item| item.span.start <= span.start).checked_sub(1);
            let Some(index) = holder.filter(|&index| removed[index].span.contains(span)) else { continue };
            let Some(item) = self.surroundings(span).filter(|item| item.span == span) else { continue };
            let attached = Attached::to(&item, self.text);
            if let Some(first) = attached.leading.first().filter(|_| removed[index].span == span) {
                removed[index].span.start = first.span.start;
                if let Some(previous) =
                    removed[..index].last_mut().filter(|previous| previous.next == Some(span.start))
                {
                    previous.next = Some(first.span.start);
                }
            }
            moves.spans.extend(attached.all());
            moves.comments.insert(span, attached);
        }
    }

    fn new_keys(&self, op: &Op) -> Option<Vec<(u32, String)>> {
        let unit = self.unit_at(op.target().start);
        let node = unit.node_at(op.target().start)?;
        let (object, keys) = match op {
            Op::Rewrite(_, key) if node.kind() == Kind::Key => (node.parent()?, vec![Tree::string(key)]),
            Op::Append(_, pieces) => (node, self.keys_in(pieces)),
            Op::Replace(_, pieces) | Op::Before(_, pieces) | Op::After(_, pieces) => {
                (node.parent()?, self.keys_in(pieces))
            }
            Op::Rewrite(..) | Op::BreakLine(_) | Op::Remove(_) => return None,
        };
        let start = unit.offsets.to_document(object.span()).start;
        Some(keys.into_iter().map(|key| (start, key)).collect())
    }

    fn keys_in(&self, pieces: &[Piece]) -> Vec<String> {
        let mut keys = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Member(key, _) => keys.push(key.clone()),
                Piece::Contents(container) => {
                    let unit = self.unit_at(container.start);
                    let members = unit.node_at(container.start).into_iter().flat_map(json::Node::members);
                    keys.extend(members.map(|(key, _)| key.to_owned()));
                }
                _ => {}
            }
        }
        keys
    }

    fn unit_at(&self, offset: u32) -> Rc<Parsed<'a>> {
        let place = self.document.place_at(offset);
        let mut parsed = self.parsed.borrow_mut();
        Rc::clone(parsed.entry(place).or_insert_with(|| Rc::new(self.document.parse(place, self.text))))
    }

    fn surroundings(&self, value: Span) -> Option<Surroundings> {
        self.document.surroundings(&self.unit_at(value.start), value.start)
    }

    pub(super) fn contents(&self, container: Span) -> Vec<Span> {
        let unit = self.unit_at(container.start);
        let children = unit.node_at(container.start).into_iter().flat_map(json::Node::children);
        children.map(|child| unit.offsets.to_document(child.member_span())).collect()
    }

    fn collect_moved(&self, piece: &Piece, moved: &mut Vec<Span>) {
        match piece {
            Piece::Literal(_) => {}
            Piece::Copy(span) | Piece::Stringified(span) => moved.push(*span),
            Piece::Contents(span) => moved.extend(self.contents(*span)),
            Piece::Member(_, value) => self.collect_moved(value, moved),
            Piece::Joined(parts) | Piece::Array(parts) | Piece::Object(parts) => {
                parts.iter().for_each(|part| self.collect_moved(part, moved));
            }
        }
    }

    fn indent_of(&self, item: &Surroundings) -> Option<String> {
        if self.document.is_lines() { None } else { style::indent_before(self.text, item.span.start) }
    }

    fn spot<'i>(&self, item: &Surroundings, indent: Option<&'i str>, moves: &'i Moves) -> Spot<'i> {
        let is_one_line_item = item.span == item.value && !self.text.slice(item.value).contains('\n');
        Spot { indent, expand: indent.is_some() && !is_one_line_item, moves }
    }

    fn separator(&self, item: &Surroundings, indent: Option<&str>) -> String {
        if item.container.is_none() { self.style.newline.to_owned() } else { self.style.separator(indent) }
    }

    fn replacement(&self, value: Span, pieces: &[Piece], moves: &Moves) -> Option<Splice> {
        let item = self.surroundings(value)?;
        let span = if matches!(pieces.first(), Some(Piece::Member(..))) { item.span } else { item.value };
        let indent = self.indent_of(&item);
        let (spot, separator) =
            (self.spot(&item, indent.as_deref(), moves), self.separator(&item, indent.as_deref()));
        let text = self.orphaned_comments(span, moves) + &self.render_all(pieces, spot, &separator, "");
        Some(Splice { span, text })
    }

    fn insertion(&self, beside: Span, pieces: &[Piece], before: bool, moves: &Moves) -> Option<Splice> {
        let item = self.surroundings(beside)?;
        let indent = self.indent_of(&item);
        let (spot, separator) =
            (self.spot(&item, indent.as_deref(), moves), self.separator(&item, indent.as_deref()));
        let own = if moves.minds_comments { Attached::to(&item, self.text) } else { Attached::default() };
        if before {
            let start = own.leading.first().map_or(item.span.start, |comment| comment.span.start);
            return Some(Splice {
                span: Span::empty(start),
                text: self.render_all(pieces, spot, &separator, &separator),
            });
        }
        let row = self.render_row(pieces, spot, &separator);
        if own.trailing.is_empty() && !row.ends_in_comment() {
            return Some(Splice { span: Span::empty(item.span.end), text: separator + &row.text });
        }
        // The rest of the line is written anew, so that each comma comes before its comment.
        let last = own.trailing.last();
        let kept = self
            .text
            .slice(Span::new(item.span.end, last.map_or(item.span.end, |comment| comment.span.end)))
            .into_owned();
        let has_comma = skim::trivia_end(kept.as_bytes(), 0).is_some_and(|at| at < kept.len());
        let start = item.span.end + kept.len() as u32;
        let following = self.text.window(start, start + 3);
        let tail = [",\r\n", ",\n", ",", "\r\n", "\n"]
            .into_iter()
            .find(|tail| following.starts_with(tail))
            .unwrap_or_default();
        let (first_comma, last_comma) = if has_comma { ("", ",") } else { (",", "") };
        let space = last.map_or(separator[1..].to_owned(), |comment| self.space_after(comment, spot));
        let text =
            [first_comma, &kept, &space, &self.continued(row, &[last_comma, tail].concat(), spot)].concat();
        Some(Splice { span: Span::new(item.span.end, start + tail.len() as u32), text })
    }

    fn appendix(&self, container: Span, pieces: &[Piece], moves: &Moves) -> Option<Splice> {
        let unit = self.unit_at(container.start);
        if let Some(last) = unit.node_at(container.start)?.last_child() {
            return self.insertion(unit.offsets.to_document(last.span()), pieces, false, moves);
        }
        // The splice takes in the closing bracket, since a second one here would need a comma.
        let (span, spot) =
            (Span::new(container.start + 1, container.end), Spot { indent: None, expand: false, moves });
        Some(Splice {
            span,
            text: self.render_all(pieces, spot, &self.style.separator(None), &self.text.slice(span)),
        })
    }

    /// An item goes with the comma after it, or with the one before it when nothing that stays follows.
    fn removals(&self, mut items: Vec<Surroundings>, moves: &Moves) -> Vec<Splice> {
        items.sort_by_key(|item| std::cmp::Reverse(item.span));
        items.dedup_by_key(|item| item.span);
        let mut at_end = FxHashSet::default();
        let mut splices: Vec<Splice> = Vec::new();
        // Whether a line break follows the items at the end of a container, once they are gone.
        let mut meets_line_end = false;
        for item in items {
            let comments = self.orphaned_comments(item.span, moves);
            let Some(container) = item.container else {
                let rest = self.text.slice(Span::new(item.span.end, item.line_end));
                let text = comments + if rest.trim().is_empty() { "" } else { &rest };
                splices.push(Splice { span: Span::new(item.span.start, item.line_end), text });
                continue;
            };
            if let Some(next) = item.next.filter(|next| !at_end.contains(next)) {
                let text = comments + self.without_comma(Span::new(item.span.end, next), moves).trim_start();
                splices.push(Splice { span: Span::new(item.span.start, next), text });
                continue;
            }
            at_end.insert(item.span.start);
            if let Some(previous) = item.previous {
                let trailing = moves
                    .comments
                    .get(&item.value)
                    .and_then(|own| own.trailing.last())
                    .filter(|_| item.next.is_none());
                let end = trailing.map_or(item.span.end, |comment| comment.span.end);
                let mut text = self.without_comma(Span::new(previous, item.span.start), moves) + &comments;
                if item.next.is_none() {
                    meets_line_end = self.text.window(end, end + 1).starts_with(['\r', '\n']);
                }
                if meets_line_end {
                    text.truncate(text.trim_end().len());
                }
                meets_line_end &= text.is_empty();
                splices.push(Splice { span: Span::new(previous, end), text });
                continue;
            }
            // The container is left empty: fold what was to become of its other items into one splice.
            let mut kept =
                self.without_comma(Span::new(container.start + 1, item.span.start), moves) + &comments;
            let mut end = item.span.end;
            while let Some(later) = splices.pop_if(|later| later.span.start == end) {
                kept += &later.text;
                end = later.span.end;
            }
            kept += &self.without_comma(Span::new(end, container.end - 1), moves);
            let bracket = |at| self.text.slice(Span::new(at, at + 1));
            let text = format!("{}{kept}{}", bracket(container.start), bracket(container.end - 1));
            splices.push(Splice { span: container, text });
        }
        splices
    }

    /// What must stay of the gap between two items: nothing, unless it holds a comment that is not moved.
    fn without_comma(&self, span: Span, moves: &Moves) -> String {
        let mut gap = self.text.slice(span).into_owned();
        let starting_before = |end: u32| moves.spans.partition_point(|moved| moved.start < end);
        for moved in moves.spans[starting_before(span.start)..starting_before(span.end)].iter().rev() {
            let (start, end) = ((moved.start - span.start) as usize, (moved.end - span.start) as usize);
            gap.replace_range(gap[..start].trim_end_matches([' ', '\t']).len()..end, "");
        }
        if !gap.contains('/') {
            return String::new();
        }
        if let Some(comma) = skim::trivia_end(gap.as_bytes(), 0).filter(|&at| at < gap.len()) {
            gap.remove(comma);
        }
        gap
    }

    /// The comments in `span` that no moved text carries along, ready to stand in its place.
    fn orphaned_comments(&self, span: Span, moves: &Moves) -> String {
        let unit = self.unit_at(span.start);
        let comments = &unit.tree.comments;
        let first = comments.partition_point(|&comment| unit.offsets.to_document(comment).start < span.start);
        let inside = comments[first..].iter().map(|&comment| unit.offsets.to_document(comment));
        let mut kept = String::new();
        for comment in
            inside.take_while(|comment| comment.end <= span.end).filter(|&comment| !moves.carries(comment))
        {
            let comment = self.text.slice(comment);
            kept += &comment;
            if comment.starts_with("//") {
                kept += self.style.newline;
                kept += &style::indent_before(self.text, span.start).unwrap_or_default();
            } else {
                kept.push(' ');
            }
        }
        kept
    }
}

/// The copies that become items of a list.
fn collect_items(pieces: &[Piece], items: &mut Vec<Span>) {
    for piece in pieces {
        match piece {
            Piece::Copy(span) => items.push(*span),
            Piece::Array(inner) | Piece::Object(inner) => collect_items(inner, items),
            Piece::Member(_, value) if !matches!(**value, Piece::Copy(_)) => {
                collect_items(std::slice::from_ref(value), items)
            }
            _ => {}
        }
    }
}
