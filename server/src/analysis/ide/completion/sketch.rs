//! A small, valid copy of the JSON around the cursor, with a hole where the cursor is.

use crate::base::text::Span;
use crate::syntax::json::{Node, literal};

/// How many items on each side of the cursor, or at the end of another list, are kept.
const NEIGHBOURS: usize = 16;
/// Rules look for a tool by its name, wherever it stands.
const MOST_TOOLS: usize = 256;
const LONGEST_STRING: usize = 200;

/// Data that no rule reads from afar, and what stands for it.
const STUBS: &[(&str, &str)] =
    &[("input", "{}"), ("input_schema", r#"{"type":"object"}"#), ("input_examples", "[]")];

pub struct Sketch {
    /// Without the member or the item that the cursor is in, and without its commas.
    text: String,
    hole: usize,
    /// Where the list of messages ends, if the hole is in its last item.
    open_end: Option<usize>,
}

impl Sketch {
    /// `wrapper` is the text before and after `top`.
    pub fn new(top: Node, hole: Node, wrapper: (&str, &str)) -> Sketch {
        let mut sketch = Sketch { text: wrapper.0.to_owned(), hole: 0, open_end: None };
        sketch.write(top, hole.span());
        sketch.text += wrapper.1;
        sketch
    }

    /// A value by itself.
    pub fn of_value(value: Node) -> String {
        let mut sketch = Sketch { text: String::new(), hole: 0, open_end: None };
        sketch.write(value, Span::empty(u32::MAX));
        sketch.text
    }

    /// Adds a member to the outermost object.
    pub fn prepend(&mut self, member: &str) {
        let comma = if self.text[1..].starts_with('}') { "" } else { "," };
        self.text.insert_str(1, &[member, comma].concat());
        self.hole += member.len() + if self.hole == 1 { 0 } else { comma.len() };
    }

    pub fn is_open_ended(&self) -> bool {
        self.open_end.is_some()
    }

    /// With `filling` in the hole and `last_message` after the messages, and where the filling starts.
    pub fn filled(&self, filling: &str, last_message: Option<&str>) -> (String, u32) {
        let (before, after) = self.text.split_at(self.hole);
        let (after, rest) = after.split_at(self.open_end.map_or(0, |end| end - self.hole));
        let is_first = before.ends_with(['{', '[']);
        let is_last = self.text[self.hole..].starts_with(['}', ']']);
        let lead = if filling.is_empty() || is_first { "" } else { "," };
        let trail = if !filling.is_empty() && is_first && !is_last { "," } else { "" };
        let added = last_message.map(|message| format!(",{message}")).unwrap_or_default();
        ([before, lead, filling, trail, after, &added, rest].concat(), (before.len() + lead.len()) as u32)
    }

    fn write(&mut self, node: Node, hole: Span) {
        if !node.is_object() && !node.is_array() {
            let words = node.as_str().filter(|words| words.len() > LONGEST_STRING);
            let short = words.map(|words| literal(&words[..words.floor_char_boundary(LONGEST_STRING)]));
            return self.text += short.as_deref().unwrap_or(node.raw());
        }
        let holds_hole = |node: Node| node.span().contains(hole);
        let count = node.children().count();
        let place = node.children().position(holds_hole);
        let kept = match (place, node.key_name()) {
            (_, Some("tools")) => {
                place.map_or(0, |place| place.saturating_sub(MOST_TOOLS))..place.unwrap_or(0) + MOST_TOOLS
            }
            _ if node.is_object() && count <= 4 * NEIGHBOURS => 0..count,
            (Some(place), _) => place.saturating_sub(NEIGHBOURS)..place + NEIGHBOURS + 1,
            (None, _) => count.saturating_sub(2 * NEIGHBOURS)..count,
        };
        self.text += &node.raw()[..1];
        for child in node.children().skip(kept.start).take(kept.len()) {
            if child.span() == hole {
                self.hole = self.text.len();
            }
            // A value that is still to be typed has no text.
            if child.span() == hole || child.span().is_empty() {
                continue;
            }
            self.text += if self.text.ends_with(['{', '[']) { "" } else { "," };
            self.text.extend(child.key().map(|key| format!("{}:", key.raw())));
            match STUBS.iter().find(|(key, _)| child.key_name() == Some(key)) {
                Some((_, stub)) if !holds_hole(node) => self.text += stub,
                _ => self.write(child, hole),
            }
        }
        if node.key_name() == Some("messages") && place == Some(count.wrapping_sub(1)) {
            self.open_end = Some(self.text.len());
        }
        self.text += if node.is_object() { "}" } else { "]" };
    }
}
