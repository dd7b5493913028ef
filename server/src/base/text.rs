//! Byte ranges, and read access to a document wherever it is stored.

use std::borrow::Cow;
use std::ops::Range;

use ropey::Rope;

pub const BOM: &str = "\u{feff}";

/// The largest file that is read, so that every offset fits in 32 bits.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// Less text than this is read sooner than threads start.
pub const WORTH_THREADS: u32 = 256 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    pub const fn empty(offset: u32) -> Span {
        Span::new(offset, offset)
    }

    /// Where `part`, a slice of `text`, lies in it.
    pub fn within(text: &str, part: &str) -> Span {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Span::from(start..start + part.len())
    }

    pub fn len(self) -> u32 {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn shifted(self, by: u32) -> Span {
        Span::new(self.start + by, self.end + by)
    }

    pub fn relative_to(self, origin: u32) -> Span {
        Span::new(self.start - origin, self.end - origin)
    }

    /// The smallest span that covers both.
    pub fn join(self, other: Span) -> Span {
        Span::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether a cursor at `offset` is in the span or at either edge.
    pub fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    /// The span without its quotes or brackets.
    pub fn interior(self) -> Span {
        Span::new(self.start + 1, self.end - 1)
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span::new(range.start as u32, range.end as u32)
    }
}

/// Where a unit's own text sits in the document.
///
/// The head of a request is read with its list of messages cut out, so its text has a hole in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct UnitOffsets {
    pub base: u32,
    pub hole: Span,
}

impl UnitOffsets {
    pub fn at(base: u32) -> UnitOffsets {
        UnitOffsets { base, hole: Span::default() }
    }

    pub fn around(hole: Span) -> UnitOffsets {
        UnitOffsets { base: 0, hole }
    }

    /// Whether these are the offsets of a unit, and not of the text around a list.
    pub fn is_one_unit(self) -> bool {
        self.hole == Span::default()
    }

    pub fn to_document(self, span: Span) -> Span {
        let skipped = |is_after: bool| self.base + if is_after { self.hole.len() } else { 0 };
        let start = span.start + skipped(span.start >= self.hole.start);
        Span::new(start, start.max(span.end + skipped(span.end > self.hole.start)))
    }

    pub fn to_unit(self, offset: u32) -> u32 {
        offset - self.base - if offset >= self.hole.end { self.hole.len() } else { 0 }
    }
}

/// A file read by the command line, or a buffer held by the server.
#[derive(Clone, Copy)]
pub enum Text<'a> {
    Str(&'a str),
    Rope(&'a Rope),
}

impl<'a> Text<'a> {
    pub fn span(self) -> Span {
        Span::from(match self {
            Text::Str(text) => 0..text.len(),
            Text::Rope(rope) => 0..rope.len_bytes(),
        })
    }

    pub fn slice(self, span: Span) -> Cow<'a, str> {
        match self {
            Text::Str(text) => Cow::Borrowed(&text[span.range()]),
            Text::Rope(rope) => rope.byte_slice(span.range()).into(),
        }
    }

    pub fn whole(self) -> Cow<'a, str> {
        self.slice(self.span())
    }

    /// A rope is shared, not copied.
    pub fn to_rope(self) -> Rope {
        match self {
            Text::Str(text) => Rope::from_str(text),
            Text::Rope(rope) => rope.clone(),
        }
    }

    /// Like `slice`, for a window whose edges may fall inside a character or past the end.
    pub fn window(self, start: u32, end: u32) -> Cow<'a, str> {
        let floor = |offset: u32| match self {
            Text::Str(text) => text.floor_char_boundary(offset as usize),
            Text::Rope(rope) => rope.char_to_byte(rope.byte_to_char(rope.len_bytes().min(offset as usize))),
        };
        self.slice(Span::from(floor(start)..floor(end)))
    }
}

pub fn replace(rope: &mut Rope, old: Span, new: &str) {
    let start = rope.byte_to_char(old.start as usize);
    rope.remove(start..rope.byte_to_char(old.end as usize));
    rope.insert(start, new);
}
