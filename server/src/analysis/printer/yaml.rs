//! What to leave out of YAML: each scalar fares as it does in the JSON that it is read as.

use super::elisions::Elisions;
use super::harmless::Zone;
use super::{holds_any, tokens};
use crate::base::text::Span;
use crate::syntax::json::Tree;
use crate::syntax::source_map::{Quoting, Stretch, carrier};
use crate::syntax::yaml;

pub fn elide(yaml: &str, subjects: &[u32]) -> Vec<Span> {
    let json = yaml::to_json(yaml);
    let held = json.stretches.iter().filter(|stretch| holds_any(stretch.to.0, subjects));
    let subjects: Vec<_> = held.map(|stretch| stretch.from.0.start).collect();
    let zone = if json.failure.is_some() { Zone::BROKEN } else { Zone::empty() };
    let in_json =
        tokens::elide(&json.text, &Tree::parse(json.text.as_str()), zone, &|span| holds_any(span, &subjects));

    let mut elisions = Elisions::new(yaml);
    for stretch @ &Stretch { from: (from, _), to: (to, quoting) } in &json.stretches {
        // Base64 is no spelling of its text, and a key with no value may be a value that lost its key.
        if quoting == Quoting::Opaque || json.text[from.end as usize..].starts_with(":null") {
            continue;
        }
        let first = in_json.partition_point(|span| span.end <= from.start);
        let parts = &in_json[first..in_json.partition_point(|span| span.start < from.end)];
        let is_quoted = matches!(quoting, Quoting::Single | Quoting::Double) && to.len() >= 2;
        match parts {
            [] => elisions.token(to, []),
            [all] if all.len() + 2 >= from.len() => {
                elisions.token(to, [if is_quoted { to.interior() } else { to }]);
            }
            _ => {
                let carry = carrier(parts.iter().copied(), &[*stretch], &json.text, yaml);
                elisions.token(to, parts.iter().copied().map(carry));
            }
        }
    }
    elisions.finish()
}
