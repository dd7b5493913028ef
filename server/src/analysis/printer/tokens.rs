//! What to leave out of JSON, token by token.

use super::elisions::Elisions;
use super::harmless::{self, Zone};
use crate::base::text::Span;
use crate::model::exchange::Exchange;
use crate::syntax::json::{Kind, Node, Tree};
use crate::syntax::source_map::{Quoting, SourceMap, Stretch};

struct Walk<'t> {
    elisions: Elisions<'t>,
    /// The strings that hold a recorded request and are to be shown as one, in order.
    bodies: Vec<Span>,
}

/// `text` is what the tree was read from, with anything that was blanked out for the parser.
pub fn elide(text: &str, tree: &Tree, zone: Zone, is_subject: &dyn Fn(Span) -> bool) -> Vec<Span> {
    let mut walk = Walk { elisions: Elisions::new(text), bodies: Vec::new() };
    if let Some(root) = tree.root() {
        if !zone.contains(Zone::TALK) {
            let bodies = Exchange::find_all(root).into_iter().map(|exchange| exchange.body.span());
            walk.bodies.extend(bodies.filter(|&body| is_subject(body)));
            walk.bodies.sort_unstable();
        }
        walk.value(root, zone);
    }
    if let Some(key) = tree.key_without_value.filter(|key| harmless::is_word(&tree.text()[key.range()])) {
        walk.elisions.token(key, []);
    }
    walk.elisions.finish()
}

impl Walk<'_> {
    fn value(&mut self, node: Node, zone: Zone) {
        let is_body = self.bodies.binary_search(&node.span()).is_ok();
        let zone = if is_body { Zone::empty() } else { zone.within(node) };
        if let Some(key) = node.key() {
            let is_harmless = harmless::is_harmless_key(key, zone);
            self.elisions.token(key.span(), (!is_harmless).then(|| key.span().interior()));
        }
        match node.kind() {
            Kind::Object | Kind::Array => node.children().for_each(|child| self.value(child, zone)),
            Kind::String if is_body => self.elisions.token(node.span(), elide_body(node)),
            Kind::String => {
                let inner = &node.tree().text()[node.span().interior().range()];
                let parts = harmless::elided_parts(node, inner, zone);
                self.elisions
                    .token(node.span(), parts.iter().map(|part| part.shifted(node.span().start + 1)));
            }
            Kind::Number => {
                self.elisions.token(node.span(), (!harmless::shows_number(node, zone)).then(|| node.span()));
            }
            // These count as unread text, as does a value that is nested too deeply.
            Kind::Boolean | Kind::Null | Kind::Key => {}
        }
    }
}

fn elide_body(body: Node) -> Vec<Span> {
    let tree = Tree::parse(body.as_str().unwrap_or_default());
    let zone = if tree.error.is_some() { Zone::BROKEN } else { Zone::empty() };
    let stretches = &[Stretch::whole(tree.text(), (body.span(), Quoting::Double))];
    let elided = elide(tree.text(), &tree, zone, &|_| false);
    let map = SourceMap { stretches, decoded: tree.text(), host: body.tree().text() };
    elided.iter().copied().map(map.to_host(elided.iter().copied())).collect()
}

pub fn holds_any(span: Span, sorted_offsets: &[u32]) -> bool {
    let first = sorted_offsets.partition_point(|&offset| offset < span.start);
    sorted_offsets.get(first).is_some_and(|&offset| offset <= span.end)
}
