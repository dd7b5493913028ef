//! Reading a parsed tree. Where a key repeats the last one counts, as in JavaScript and Python.

use std::iter::successors;

use rustc_hash::FxHashMap;

use super::Tree;
use crate::base::text::Span;

pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Object,
    Array,
    Key,
    String,
    Number,
    Boolean,
    Null,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Object => "an object",
            Kind::Array => "an array",
            Kind::Key | Kind::String => "a string",
            Kind::Number => "a number",
            Kind::Boolean => "a boolean",
            Kind::Null => "null",
        }
    }
}

pub(super) struct Slot {
    pub kind: Kind,
    pub span: Span,
    pub parent: u32,
    /// The place among the parent's values.
    pub position: u32,
    /// The first slot past this one's descendants.
    pub after: u32,
    /// An index into `Tree::unescaped`, for a string that has escapes.
    pub unescaped: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Node<'t> {
    pub(super) fn new(tree: &'t Tree<'t>, index: u32) -> Node<'t> {
        Node { tree, index }
    }

    fn slot(self) -> &'t Slot {
        &self.tree.slots[self.index as usize]
    }

    fn at(self, index: u32) -> Node<'t> {
        Node { index, ..self }
    }

    pub fn tree(self) -> &'t Tree<'t> {
        self.tree
    }

    pub fn kind(self) -> Kind {
        self.slot().kind
    }

    pub fn span(self) -> Span {
        self.slot().span
    }

    pub fn raw(self) -> &'t str {
        &self.tree.text[self.span().range()]
    }

    pub fn is_object(self) -> bool {
        self.kind() == Kind::Object
    }

    pub fn is_array(self) -> bool {
        self.kind() == Kind::Array
    }

    pub fn is_string(self) -> bool {
        self.kind() == Kind::String
    }

    pub fn is_null(self) -> bool {
        self.kind() == Kind::Null
    }

    /// Whether this is `""`, `[]` or `{}`.
    pub fn is_empty(self) -> bool {
        match self.kind() {
            Kind::Object | Kind::Array => self.slot().after == self.index + 1,
            _ => self.as_str() == Some(""),
        }
    }

    #[inline]
    pub fn as_str(self) -> Option<&'t str> {
        let slot = self.slot();
        match (slot.kind, slot.unescaped) {
            (Kind::String | Kind::Key, NONE) => Some(&self.tree.text[slot.span.interior().range()]),
            (Kind::String | Kind::Key, index) => Some(&self.tree.unescaped[index as usize]),
            _ => None,
        }
    }

    pub fn as_number(self) -> Option<f64> {
        (self.kind() == Kind::Number).then(|| self.raw().parse().ok())?
    }

    /// A number with no fraction, however it is spelled.
    pub fn as_integer(self) -> Option<i64> {
        self.as_number().filter(|number| number.fract() == 0.0).map(|number| number as i64)
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Kind::Boolean).then(|| self.raw() == "true")
    }

    /// The values of a container of the given kind; nothing for any other node.
    fn values_of(self, kind: Kind) -> impl Iterator<Item = Node<'t>> + Clone {
        let end = if self.kind() == kind { self.slot().after } else { 0 };
        let key_slots = u32::from(kind == Kind::Object);
        let mut next = self.index + 1;
        std::iter::from_fn(move || {
            let value = (next < end).then(|| self.at(next + key_slots))?;
            next = value.slot().after;
            Some(value)
        })
    }

    pub fn items(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.values_of(Kind::Array)
    }

    pub fn members(self) -> impl Iterator<Item = (&'t str, Node<'t>)> + Clone {
        self.values_of(Kind::Object)
            .map(|value| (value.at(value.index - 1).as_str().unwrap_or_default(), value))
    }

    /// Each member that a later one overrides, with that later one.
    pub fn overridden(self) -> Vec<(Node<'t>, Node<'t>)> {
        // Most objects are small, and comparing a few keys is quicker than hashing them.
        const FEW: usize = 8;
        let mut keys = [""; FEW];
        let mut members = self.members().enumerate();
        let is_clear = members.all(|(index, (key, _))| {
            let is_new = index < FEW && !keys[..index].contains(&key);
            if is_new {
                keys[index] = key;
            }
            is_new
        });
        if is_clear {
            return Vec::new();
        }
        let mut latest = FxHashMap::default();
        self.members().filter_map(|(key, value)| Some((latest.insert(key, value)?, value))).collect()
    }

    /// The values of an array or an object.
    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.items().chain(self.values_of(Kind::Object))
    }

    pub fn last_child(self) -> Option<Node<'t>> {
        self.at(self.slot().after - 1).ancestors().find(|node| node.slot().parent == self.index)
    }

    /// This node and every key and value within it.
    pub fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        (self.index..self.slot().after).map(move |index| self.at(index))
    }

    /// The length of this value with no whitespace in it, to within a byte an item.
    pub fn compact_len(self) -> u32 {
        let slots = &self.tree.slots[self.index as usize..self.slot().after as usize];
        slots
            .iter()
            .map(|slot| if matches!(slot.kind, Kind::Object | Kind::Array) { 2 } else { slot.span.len() + 1 })
            .sum()
    }

    pub fn get(self, key: &str) -> Option<Node<'t>> {
        self.members().filter(|(name, _)| *name == key).last().map(|(_, value)| value)
    }

    /// Like `get`, reading `null` as absent, which is how the API reads optional fields.
    pub fn field(self, key: &str) -> Option<Node<'t>> {
        self.get(key).filter(|value| !value.is_null())
    }

    pub fn has(self, key: &str) -> bool {
        self.field(key).is_some()
    }

    pub fn path(self, keys: &[&str]) -> Option<Node<'t>> {
        keys.iter().try_fold(self, |node, key| node.field(key))
    }

    pub fn string(self, key: &str) -> Option<&'t str> {
        self.get(key)?.as_str()
    }

    /// The value under `key`, if it is `true`.
    pub fn set_flag(self, key: &str) -> Option<Node<'t>> {
        self.get(key).filter(|value| value.as_bool() == Some(true))
    }

    pub fn is_true(self, key: &str) -> bool {
        self.set_flag(key).is_some()
    }

    /// The items of the array under `key`, if there is one.
    pub fn list(self, key: &str) -> impl Iterator<Item = Node<'t>> + Clone + use<'t> {
        self.get(key).into_iter().flat_map(Node::items)
    }

    /// The value of `type`.
    pub fn tag(self) -> Option<&'t str> {
        self.string("type")
    }

    pub fn parent(self) -> Option<Node<'t>> {
        let parent = self.slot().parent;
        (parent != NONE).then(|| self.at(parent))
    }

    /// This node, then its parent, up to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'t>> {
        successors(Some(self), |node| node.parent())
    }

    /// The key that this value stands under.
    pub fn key(self) -> Option<Node<'t>> {
        (self.kind() != Kind::Key && self.parent()?.is_object()).then(|| self.at(self.index - 1))
    }

    pub fn key_name(self) -> Option<&'t str> {
        self.key()?.as_str()
    }

    /// The span of this value's key, or its own if it has none.
    pub fn key_span(self) -> Span {
        self.key().unwrap_or(self).span()
    }

    /// The span of this value together with its key.
    pub fn member_span(self) -> Span {
        Span::new(self.key_span().start, self.span().end)
    }

    /// The first character of this value: a small place for a finding about all of it.
    pub fn opening(self) -> Span {
        Span::new(self.span().start, self.span().start + 1)
    }

    /// The value of a key; any other node is its own value.
    pub fn value(self) -> Node<'t> {
        if self.kind() == Kind::Key { self.at(self.index + 1) } else { self }
    }

    pub fn previous_sibling(self) -> Option<Node<'t>> {
        let before = self.key().unwrap_or(self).index.checked_sub(1)?;
        self.at(before).ancestors().find(|node| node.slot().parent == self.slot().parent)
    }

    pub fn next_sibling(self) -> Option<Node<'t>> {
        let after = self.slot().after;
        (after < self.parent()?.slot().after).then(|| self.at(after).value())
    }

    /// The JSON Pointer of this node, from the root of its tree.
    pub fn pointer(self) -> String {
        let step = |node: Node| match node.key_name() {
            Some(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            None => format!("/{}", node.slot().position),
        };
        let steps: Vec<_> = self.value().ancestors().filter(|node| node.index > 0).map(step).collect();
        steps.into_iter().rev().collect()
    }
}
