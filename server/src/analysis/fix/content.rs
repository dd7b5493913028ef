//! Everything that a conversation says, in a form that no move or respelling changes.
//!
//! Whatever is not known to be a label counts, so that a block type that is new is protected too.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::text::Span;
use crate::document::{Document, Parsed};
use crate::knowledge::mistakes;
use crate::model::Block;
use crate::syntax::json::{Kind, Node, Tree};

/// The keys that lead from a record to what is said in it.
const CARRIERS: &[&str] = &["requests", "params", "modelInput", "messages", "message", "attachment"];
const SAYINGS: &[&str] = &["content", "system", "tool_calls", "text", "prompt"];

/// The fields of a block that say what it is, not what it holds.
const LABELS: &[&str] = &[
    "type",
    "id",
    "tool_use_id",
    "tool_call_id",
    "name",
    "tool_name",
    "toolset_name",
    "media_type",
    "status",
    "is_error",
    "cache_control",
    "enabled",
    "role",
    "clear_at",
];

/// The fields of a block that hold a tool's own data, in which no key is a label.
const DATA: &[&str] = &["input", "arguments"];

#[derive(Clone, PartialEq, Eq, Hash)]
struct Piece<'t> {
    text: Cow<'t, str>,
    /// Written out as text, an image is no longer one.
    is_media: bool,
}

#[derive(Default)]
pub struct Content<'t> {
    pieces: Vec<Piece<'t>>,
}

/// Gathers the pieces of one tree.
struct Reader<'c, 't> {
    content: &'c mut Content<'t>,
    is_dropped: &'c dyn Fn(Span) -> bool,
    skipped: &'c [&'c str],
}

impl<'t> Content<'t> {
    /// What must survive a fix. `dropped` is in order, and what lies in it is left out.
    pub fn at_stake(
        document: &Document,
        units: impl Iterator<Item = &'t Parsed<'t>>,
        dropped: &[Span],
    ) -> Content<'t> {
        Content::read(document, units, dropped, LABELS)
    }

    /// Labels too, since the value of a misspelled field becomes one.
    pub fn all(document: &Document, units: impl Iterator<Item = &'t Parsed<'t>>) -> Content<'t> {
        Content::read(document, units, &[], &[])
    }

    fn read(
        document: &Document,
        units: impl Iterator<Item = &'t Parsed<'t>>,
        dropped: &[Span],
        skipped: &[&str],
    ) -> Content<'t> {
        let mut content = Content::default();
        for unit in units {
            let is_dropped = |span| {
                let span = unit.offsets.to_document(span);
                let earlier = &dropped[..dropped.partition_point(|drop| drop.start <= span.start)];
                earlier.last().is_some_and(|drop| drop.contains(span))
            };
            let mut reader = Reader { content: &mut content, is_dropped: &is_dropped, skipped };
            for comment in document.extensions(unit).comments {
                reader.add(comment, &unit.tree.text()[comment.range()], false);
            }
            if let Some(root) = unit.tree.root() {
                reader.record(root);
            }
        }
        content
    }

    pub fn survives_in(self, other: Content) -> bool {
        let (mut missing, mut added) = difference(self.pieces, other.pieces);
        // What was not media may become that.
        if !missing.iter().any(|piece| piece.is_media) {
            added.iter_mut().for_each(|piece| piece.is_media = false);
            (missing, added) = difference(missing, added);
        }
        missing.is_empty() || difference(unpacked(missing), unpacked(added)).0.is_empty()
    }
}

/// What only the first has, and what only the second has. A piece counts as often as it occurs.
fn difference<'t>(first: Vec<Piece<'t>>, second: Vec<Piece<'t>>) -> (Vec<Piece<'t>>, Vec<Piece<'t>>) {
    let mut balance: FxHashMap<Piece, isize> = FxHashMap::default();
    first.into_iter().for_each(|piece| *balance.entry(piece).or_default() += 1);
    second.into_iter().for_each(|piece| *balance.entry(piece).or_default() -= 1);
    let (mut only_first, mut only_second) = (Vec::new(), Vec::new());
    for (piece, count) in balance {
        let side = if count > 0 { &mut only_first } else { &mut only_second };
        side.extend(std::iter::repeat_n(piece, count.unsigned_abs()));
    }
    (only_first, only_second)
}

/// Replaces each string of JSON with what it holds, so that data and its serialised form are the same content.
fn unpacked(mut packed: Vec<Piece>) -> Vec<Piece> {
    let mut plain = Vec::new();
    while let Some(piece) = packed.pop() {
        let tree = Tree::parse(if piece.text.starts_with(['{', '[']) { &*piece.text } else { "" });
        let (Some(root), None) = (tree.root(), &tree.error) else {
            plain.push(piece);
            continue;
        };
        let comments = tree.comments.iter().map(|comment| &tree.text()[comment.range()]);
        let texts = root.descendants().filter_map(scalar).chain(comments).filter_map(essence);
        packed.extend(texts.map(|text| Piece { text: Cow::Owned(text.to_owned()), is_media: false }));
    }
    plain
}

fn scalar(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        Kind::Number | Kind::Boolean => Some(node.raw()),
        _ => node.as_str(),
    }
}

/// Without the whitespace around it or the prefix of a `data:` URL. `None` if that leaves nothing.
fn essence(text: &str) -> Option<&str> {
    let payload =
        text.strip_prefix("data:").and_then(|url| url.split_once(";base64,")).map(|(_, payload)| payload);
    Some(payload.unwrap_or(text).trim()).filter(|text| !text.is_empty())
}

impl<'t> Reader<'_, 't> {
    fn add(&mut self, span: Span, text: &'t str, is_media: bool) {
        if let Some(text) = essence(text)
            && !(self.is_dropped)(span)
        {
            self.content.pieces.push(Piece { text: Cow::Borrowed(text), is_media });
        }
    }

    fn record(&mut self, node: Node<'t>) {
        node.items().for_each(|item| self.record(item));
        CARRIERS.iter().filter_map(|key| node.get(key)).for_each(|value| self.record(value));
        // Any key of a message may hold its words, as `parts` and `reasoning_content` do. A response's do not.
        let is_open = node.has("role") && !node.has("model") && node.tag() != Some("message");
        let is_label = |key| self.skipped.contains(&key) || mistakes::is_bookkeeping(key);
        let is_said = |&(key, value): &(&'t str, Node)| {
            let may_be_words = !matches!(value.kind(), Kind::Number | Kind::Boolean);
            SAYINGS.contains(&key) || is_open && may_be_words && !is_label(key) && !CARRIERS.contains(&key)
        };
        let said: FxHashMap<_, _> = node.members().filter(is_said).collect();
        said.into_values().for_each(|value| self.blocks(value, false));
    }

    /// A string, a block, or a list of them. Data that stands in their place is read in the same way.
    fn blocks(&mut self, node: Node<'t>, is_media: bool) {
        if let Some(text) = scalar(node) {
            return self.add(node.span(), text, is_media);
        }
        node.items().for_each(|item| self.blocks(item, is_media));
        let ignored: FxHashSet<_> =
            node.overridden().into_iter().map(|(earlier, _)| earlier.span()).collect();
        for (key, value) in node
            .members()
            .filter(|(key, value)| !self.skipped.contains(key) && !ignored.contains(&value.span()))
        {
            if DATA.contains(&key) {
                self.data(value);
            } else {
                let holds_media = key == "image_url" || key == "source" && Block::is_media(node);
                self.blocks(value, is_media || holds_media);
            }
        }
    }

    fn data(&mut self, node: Node<'t>) {
        for inner in node.descendants() {
            if let Some(text) = scalar(inner) {
                self.add(inner.span(), text, false);
            }
        }
    }
}
