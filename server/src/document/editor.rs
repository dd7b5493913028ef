//! Builds splices, reparsing only the units that a fix touches. No other code writes commas, indentation or line ends.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::style::{self, Style};
use crate::base::text::{Span, Text};
use crate::document::{Document, Parsed, Place, Surroundings};
use crate::syntax::edit::{Edit, Op, Piece, Splice};
use crate::syntax::fix::Fix;
use crate::syntax::json::{self, Kind, Tree, skim};

pub struct Editor<'a> {
    document: &'a Document,
    text: Text<'a>,
    style: Style,
    parsed: RefCell<FxHashMap<Place, Rc<Parsed<'a>>>>,
}

/// Where new text goes: the indentation of its line, and whether its containers get lines of their own.
#[derive(Clone, Copy)]
struct Spot<'i> {
    indent: Option<&'i str>,
    expand: bool,
}

impl<'a> Editor<'a> {
    pub fn new(document: &'a Document, text: Text<'a>) -> Editor<'a> {
        Editor { document, text, style: Style::of(text), parsed: RefCell::default() }
    }

    /// `None` if the text around the fix is too broken to edit.
    pub fn edit(&self, fix: &Fix) -> Option<Edit> {
        let mut moved = Vec::new();
        let mut removed = Vec::new();
        for op in &fix.ops {
            match op {
                Op::Rewrite(..) | Op::BreakLine(_) => {}
                Op::Remove(span) => removed.push(self.surroundings(*span)?),
                Op::Replace(_, new) | Op::Before(_, new) | Op::After(_, new) | Op::Append(_, new) => {
                    new.iter().for_each(|piece| self.collect_moved(piece, &mut moved));
                }
            }
        }
        moved.sort_unstable();
        let mut splices = self.removals(removed, &moved);
        for op in &fix.ops {
            splices.extend(match op {
                Op::Remove(_) => None,
                Op::Rewrite(span, text) => Some(Splice { span: *span, text: text.clone() }),
                Op::BreakLine(span) => Some(Splice { span: *span, text: self.style.newline.to_owned() }),
                Op::Replace(span, new) => Some(self.replacement(*span, new, &moved)?),
                Op::Before(span, new) => Some(self.insertion(*span, new, true)?),
                Op::After(span, new) => Some(self.insertion(*span, new, false)?),
                Op::Append(span, new) => Some(self.appendix(*span, new)?),
            });
        }
        splices.sort_by_key(|splice| splice.span);
        if splices.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
            return None;
        }
        let new_keys = fix.ops.iter().filter_map(|op| self.new_keys(op)).flatten().collect();
        Some(Edit { splices, copied: moved, new_keys })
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

    fn contents(&self, container: Span) -> Vec<Span> {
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

    fn spot<'i>(&self, item: &Surroundings, indent: Option<&'i str>) -> Spot<'i> {
        let is_one_line_item = item.span == item.value && !self.text.slice(item.value).contains('\n');
        Spot { indent, expand: indent.is_some() && !is_one_line_item }
    }

    fn separator(&self, item: &Surroundings, indent: Option<&str>) -> String {
        if item.container.is_none() { self.style.newline.to_owned() } else { self.style.separator(indent) }
    }

    fn render_siblings(&self, item: &Surroundings, pieces: &[Piece]) -> (String, String) {
        let indent = self.indent_of(item);
        let separator = self.separator(item, indent.as_deref());
        (self.render_all(pieces, self.spot(item, indent.as_deref())).join(&separator), separator)
    }

    fn replacement(&self, value: Span, pieces: &[Piece], moved: &[Span]) -> Option<Splice> {
        let item = self.surroundings(value)?;
        let span = if matches!(pieces.first(), Some(Piece::Member(..))) { item.span } else { item.value };
        let text = self.orphaned_comments(span, moved) + &self.render_siblings(&item, pieces).0;
        Some(Splice { span, text })
    }

    fn insertion(&self, beside: Span, pieces: &[Piece], before: bool) -> Option<Splice> {
        let item = self.surroundings(beside)?;
        let (new, separator) = self.render_siblings(&item, pieces);
        Some(if before {
            Splice { span: Span::empty(item.span.start), text: new + &separator }
        } else {
            Splice { span: Span::empty(item.span.end), text: separator + &new }
        })
    }

    fn appendix(&self, container: Span, pieces: &[Piece]) -> Option<Splice> {
        let unit = self.unit_at(container.start);
        if let Some(last) = unit.node_at(container.start)?.last_child() {
            return self.insertion(unit.offsets.to_document(last.span()), pieces, false);
        }
        // The splice takes in the closing bracket, since a second one here would need a comma.
        let items = self.render_all(pieces, Spot { indent: None, expand: false });
        let span = Span::new(container.start + 1, container.end);
        Some(Splice { span, text: items.join(&self.style.separator(None)) + &self.text.slice(span) })
    }

    /// An item goes with the comma after it, or with the one before it when nothing that stays follows.
    fn removals(&self, mut items: Vec<Surroundings>, moved: &[Span]) -> Vec<Splice> {
        items.sort_by_key(|item| std::cmp::Reverse(item.span));
        items.dedup_by_key(|item| item.span);
        let mut at_end = FxHashSet::default();
        let mut splices: Vec<Splice> = Vec::new();
        for item in items {
            let comments = self.orphaned_comments(item.span, moved);
            let Some(container) = item.container else {
                let rest = self.text.slice(Span::new(item.span.end, item.line_end));
                let text = comments + if rest.trim().is_empty() { "" } else { &rest };
                splices.push(Splice { span: Span::new(item.span.start, item.line_end), text });
                continue;
            };
            if let Some(next) = item.next.filter(|next| !at_end.contains(next)) {
                let text = comments + self.without_comma(Span::new(item.span.end, next)).trim_start();
                splices.push(Splice { span: Span::new(item.span.start, next), text });
                continue;
            }
            at_end.insert(item.span.start);
            if let Some(previous) = item.previous {
                let text = self.without_comma(Span::new(previous, item.span.start)) + &comments;
                splices.push(Splice { span: Span::new(previous, item.span.end), text });
                continue;
            }
            // The container is left empty: fold what was to become of its other items into one splice.
            let mut kept = self.without_comma(Span::new(container.start + 1, item.span.start)) + &comments;
            let mut end = item.span.end;
            while let Some(later) = splices.pop_if(|later| later.span.start == end) {
                kept += &later.text;
                end = later.span.end;
            }
            kept += &self.without_comma(Span::new(end, container.end - 1));
            let bracket = |at| self.text.slice(Span::new(at, at + 1));
            let text = format!("{}{kept}{}", bracket(container.start), bracket(container.end - 1));
            splices.push(Splice { span: container, text });
        }
        splices
    }

    /// What must stay of the gap between two items: nothing, unless it holds a comment.
    fn without_comma(&self, gap: Span) -> String {
        let mut gap = self.text.slice(gap).into_owned();
        if !gap.contains('/') {
            return String::new();
        }
        if let Some(comma) = skim::trivia_end(gap.as_bytes(), 0).filter(|&at| at < gap.len()) {
            gap.remove(comma);
        }
        gap
    }

    /// The comments in `span` that no moved text carries along, ready to stand in its place.
    fn orphaned_comments(&self, span: Span, moved: &[Span]) -> String {
        let unit = self.unit_at(span.start);
        let comments = &unit.tree.comments;
        let first = comments.partition_point(|&comment| unit.offsets.to_document(comment).start < span.start);
        let inside = comments[first..].iter().map(|&comment| unit.offsets.to_document(comment));
        let is_moved = |comment: &Span| {
            let before = &moved[..moved.partition_point(|copy| copy.start <= comment.start)];
            before.last().is_some_and(|copy| copy.contains(*comment))
        };
        let mut kept = String::new();
        for comment in
            inside.take_while(|comment| comment.end <= span.end).filter(|comment| !is_moved(comment))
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

    fn render_all(&self, pieces: &[Piece], spot: Spot) -> Vec<String> {
        let mut rendered = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Contents(container) => {
                    let items = self.contents(*container).into_iter();
                    rendered.extend(items.map(|item| self.render(&Piece::Copy(item), spot)));
                }
                _ => rendered.push(self.render(piece, spot)),
            }
        }
        rendered
    }

    fn render(&self, piece: &Piece, spot: Spot) -> String {
        match piece {
            Piece::Literal(text) => text.clone(),
            Piece::Copy(span) => match spot.indent {
                Some(indent) => style::reindent(&self.text.slice(*span), indent),
                None => self.text.slice(*span).into_owned(),
            },
            Piece::Contents(_) => {
                self.render_all(std::slice::from_ref(piece), spot).join(&self.style.separator(spot.indent))
            }
            Piece::Stringified(span) => json::literal(&self.text.slice(*span)),
            Piece::Joined(parts) => self.render_all(parts, spot).concat(),
            Piece::Member(key, value) => {
                format!("{}:{}{}", json::literal(key), self.style.space, self.render(value, spot))
            }
            Piece::Array(items) => format!("[{}]", self.render_interior(items, spot)),
            Piece::Object(members) => format!("{{{}}}", self.render_interior(members, spot)),
        }
    }

    fn render_interior(&self, pieces: &[Piece], spot: Spot) -> String {
        let (Spot { indent: Some(indent), expand: true }, [_, ..]) = (spot, pieces) else {
            return self.render_all(pieces, spot).join(&self.style.separator(None));
        };
        let (newline, inner) = (self.style.newline, format!("{indent}{}", self.style.step));
        let items = self.render_all(pieces, Spot { indent: Some(&inner), expand: true });
        format!("{newline}{inner}{}{newline}{indent}", items.join(&self.style.separator(Some(&inner))))
    }
}
