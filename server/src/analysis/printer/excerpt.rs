//! Part of one line, cropped so that a line of megabytes costs no more than a short one.

use std::ops::Range;

use super::{ELLIPSIS, Printer};
use crate::base::display::inert;
use crate::base::text::{BOM, Span};

const CONTEXT_BYTES: usize = 48;
const MARKED_BYTES: usize = 56;
const LINE_BREAKS: [char; 2] = ['\n', '\r'];

pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

impl Printer<'_> {
    pub fn excerpt(&mut self, span: Span) -> Excerpt {
        let length = self.text.len() as u32;
        let (start, marked_end) = self.widened(span);
        let from = self.reach_back(start, CONTEXT_BYTES);
        let marked_end = self.reach_on(Span::new(start, marked_end), MARKED_BYTES);
        let to = self.reach_on(Span::new(marked_end, length), CONTEXT_BYTES);
        let [before, marked, after] =
            [(from, start), (start, marked_end), (marked_end, to)].map(|(start, end)| {
                inert(&self.show(Span::new(start, end)).trim_start_matches(BOM).replace('\t', "  "))
                    .into_owned()
            });
        let is_cut_before = from > 0 && !self.text[..from as usize].ends_with(LINE_BREAKS);
        let is_cut_after = to < length && !self.text[to as usize..].starts_with(LINE_BREAKS);
        let lead = if is_cut_before && !before.starts_with(ELLIPSIS) { ELLIPSIS } else { "" };
        let tail = if is_cut_after && !after.ends_with(ELLIPSIS) { ELLIPSIS } else { "" };
        let start = lead.len() + before.len();
        Excerpt { marked: start..start + marked.len(), text: [lead, &before, &marked, &after, tail].concat() }
    }

    /// A mark that starts in what is left out covers all of that.
    fn widened(&mut self, span: Span) -> (u32, u32) {
        let first = (span.start < self.text.len() as u32).then(|| self.piece_at(span.start));
        let span = first.filter(|piece| piece.is_elided).map_or(span, |piece| piece.span.join(span));
        (span.start, span.end.min(self.text.len() as u32))
    }

    /// How far back from `offset` the line can be shown in so many bytes.
    fn reach_back(&mut self, mut offset: u32, mut room: usize) -> u32 {
        while offset > 0 && room >= ELLIPSIS.len() {
            let piece = self.piece_at(offset - 1);
            if piece.is_elided {
                (offset, room) = (piece.span.start, room - ELLIPSIS.len());
                continue;
            }
            let all = &self.text[piece.span.start as usize..offset as usize];
            let fitting = &all[all.ceil_char_boundary(all.len().saturating_sub(room))..];
            let shown = fitting.rsplit(LINE_BREAKS).next().unwrap_or_default().len();
            (offset, room) = (offset - shown as u32, if shown < all.len() { 0 } else { room - shown });
        }
        offset
    }

    /// How far into `span` the line can be shown in so many bytes.
    fn reach_on(&mut self, span: Span, mut room: usize) -> u32 {
        let mut offset = span.start;
        while offset < span.end && room >= ELLIPSIS.len() {
            let piece = self.piece_at(offset);
            if piece.is_elided {
                (offset, room) = (piece.span.end, room - ELLIPSIS.len());
                continue;
            }
            let all = &self.text[offset as usize..piece.span.end.min(span.end) as usize];
            let shown =
                all[..all.floor_char_boundary(room)].split(LINE_BREAKS).next().unwrap_or_default().len();
            (offset, room) = (offset + shown as u32, if shown < all.len() { 0 } else { room - shown });
        }
        offset
    }
}
