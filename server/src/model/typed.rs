//! A tree beside the types that describe it.

use smallvec::SmallVec;

use crate::knowledge::near_miss;
use crate::knowledge::types::{Field, Object, Scalars, Type};
use crate::syntax::json::{Kind, Node};

/// A value, and what may stand in its place.
#[derive(Clone, Copy)]
pub struct Site<'t> {
    pub node: Node<'t>,
    pub expected: &'static Type,
    /// The alternative that it is meant as.
    pub object: Option<&'static Object>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    WrongKind,
    UnknownWord,
    /// An object does not say which of several it is.
    NoTag,
    UnknownTag,
    /// An object lacks a field, or has a key that its type does not.
    Keys,
}

impl<'t> Site<'t> {
    pub fn new(node: Node<'t>, expected: &'static Type) -> Site<'t> {
        Site { node, expected, object: if node.is_object() { alternative(node, expected) } else { None } }
    }

    /// The sites from `root` down to a value. `None` within data that no type describes.
    pub fn path(root: Site<'t>, value: Node<'t>) -> Option<Vec<Site<'t>>> {
        let below: Vec<_> = value.ancestors().take_while(|node| node.span() != root.node.span()).collect();
        below.into_iter().rev().try_fold(vec![root], |mut path, node| {
            path.push(Site::new(node, path.last()?.expected_of(node)?));
            Some(path)
        })
    }

    pub fn expected_of(self, child: Node) -> Option<&'static Type> {
        match child.key_name() {
            None => self.expected.items,
            Some(key) => self.field(key).map(|field| field.value).or(self.expected.values),
        }
    }

    pub fn field(self, key: &str) -> Option<&'static Field> {
        self.object?.field(key)
    }

    /// The value that says which alternative this is.
    pub fn tag(self) -> Option<Node<'t>> {
        self.node.field(self.expected.tag_key()?)
    }

    pub fn is(self, object: &Object) -> bool {
        self.object == Some(object)
    }

    /// The alternatives that know the most of its keys, for an object whose tag does not tell.
    pub fn likely_objects(self) -> Vec<&'static Object> {
        let known = |object: &Object| known_members(self.node, object);
        let most = self.expected.objects.iter().map(|object| known(object)).max();
        self.expected.objects.iter().copied().filter(|object| Some(known(object)) == most).collect()
    }
}

fn alternative(node: Node, expected: &Type) -> Option<&'static Object> {
    let Some(tag_key) = expected.tag_key() else { return expected.objects.first().copied() };
    if let Some(tag) = node.field(tag_key) {
        return expected.tagged(tag.as_str()?);
    }
    let misspelled = |(key, value): (&str, Node)| {
        expected.tagged(value.as_str()?).filter(|_| near_miss(key, [tag_key]).is_some())
    };
    let is_whole =
        |object: &Object| object.fields.iter().all(|field| !field.is_required || node.has(field.name));
    let fits_best = |object: &Object| {
        expected.objects.iter().all(|other| known_members(node, other) <= known_members(node, object))
    };
    let needs_no_tag = |object: &&Object| {
        expected.objects.len() == 1
            || !object.fields[0].is_required && (is_whole(object) || fits_best(object))
    };
    node.members().find_map(misspelled).or_else(|| expected.objects.iter().copied().find(needs_no_tag))
}

/// Apart from the tag. A field with a fixed value counts only with that value.
fn known_members(node: Node, object: &Object) -> usize {
    let allows = |field: &Field, value: Node| match field.value.words {
        _ if object.tag_field().is_some_and(|tag| tag.name == field.name) => false,
        [word] if !field.value.scalars.contains(Scalars::STRING) => value.as_str() == Some(word),
        _ => true,
    };
    node.members().filter(|&(key, value)| object.field(key).is_some_and(|field| allows(field, value))).count()
}

/// Whether the value is of a kind that the type takes, whatever it holds.
pub fn is_of_kind(node: Node, expected: &Type) -> bool {
    is_free(node, expected)
        || match node.kind() {
            Kind::Object => expected.takes_object(),
            Kind::Array => expected.items.is_some(),
            _ => node.is_string() && expected.takes_string(),
        }
}

/// Whether the type takes every value of this one's kind.
#[inline]
fn is_free(node: Node, expected: &Type) -> bool {
    let scalar = match node.kind() {
        Kind::Key | Kind::String => Scalars::STRING,
        Kind::Number => Scalars::NUMBER,
        Kind::Boolean => Scalars::BOOLEAN,
        Kind::Null => Scalars::NULL,
        Kind::Object | Kind::Array => Scalars::empty(),
    };
    expected.scalars.intersects(scalar | Scalars::ANY)
}

/// Reports each fault with the path to it. The depth is that of the types, whatever the depth of the text.
pub struct Walk<'w, 't> {
    path: SmallVec<[Site<'t>; 8]>,
    reach: Reach<'w>,
    report: &'w mut dyn FnMut(&[Site<'t>], Fault),
}

#[derive(Clone, Copy, Default)]
pub struct Reach<'w> {
    /// Values of this type are left to a walk of their own.
    pub skipped: Option<&'static Type>,
    /// Fields that the outermost object needs here, though not everywhere.
    pub also_needed: &'w [&'w str],
}

impl<'w, 't> Walk<'w, 't> {
    pub fn run(
        root: Node<'t>,
        expected: &'static Type,
        reach: Reach<'w>,
        report: &'w mut dyn FnMut(&[Site<'t>], Fault),
    ) {
        Walk { path: SmallVec::new(), reach, report }.visit(root, expected);
    }

    #[inline]
    fn visit(&mut self, node: Node<'t>, expected: &'static Type) {
        let is_settled = is_free(node, expected)
            || node.as_str().is_some_and(|word| expected.words.contains(&word))
            || self.reach.skipped.is_some_and(|skipped| std::ptr::eq(skipped, expected));
        if !is_settled {
            self.enter(Site::new(node, expected));
        }
    }

    fn enter(&mut self, site: Site<'t>) {
        self.path.push(site);
        let Site { node, expected, object } = site;
        let fault = match (object, if node.is_array() { expected.items } else { expected.values }) {
            (Some(object), _) => (!self.visit_fields(node, object)).then_some(Fault::Keys),
            _ if !is_of_kind(node, expected) => Some(Fault::WrongKind),
            _ if node.is_string() => Some(Fault::UnknownWord),
            (_, Some(each)) => {
                node.children().for_each(|child| self.visit(child, each));
                None
            }
            _ => Some(if site.tag().is_some() { Fault::UnknownTag } else { Fault::NoTag }),
        };
        if let Some(fault) = fault {
            (self.report)(&self.path, fault);
        }
        self.path.pop();
    }

    /// Whether the object has just the keys that it should.
    fn visit_fields(&mut self, node: Node<'t>, object: &'static Object) -> bool {
        let (mut present, mut knows_all) = (0_u64, true);
        for (key, value) in node.members() {
            match object.fields.iter().position(|field| field.name == key) {
                Some(index) if value.is_null() && self.needs(&object.fields[index]) => {}
                Some(index) => {
                    present |= 1_u64.unbounded_shl(index as u32);
                    self.visit(value, object.fields[index].value);
                }
                None => knows_all &= object.is_open,
            }
        }
        let is_absent = |index: usize| present & 1_u64.unbounded_shl(index as u32) == 0;
        knows_all
            && !object.fields.iter().enumerate().any(|(index, field)| is_absent(index) && self.needs(field))
    }

    fn needs(&self, field: &Field) -> bool {
        self.reach.needs(&self.path, field)
    }
}

impl Reach<'_> {
    /// Whether the object at the end of the path must have this field.
    pub fn needs(&self, path: &[Site], field: &Field) -> bool {
        field.is_needed() || path.len() == 1 && self.also_needed.contains(&field.name)
    }
}
