//! What to leave out of YAML: each scalar fares as it does in the JSON that it is read as.

use super::elisions::Elisions;
use super::harmless::Zone;
use super::tokens::{self, holds_any};
use crate::base::text::Span;
use crate::syntax::json::Tree;
use crate::syntax::source_map::{Quoting, SourceMap, Stretch};
use crate::syntax::yaml;

pub fn elide(yaml: &str, subjects: &[u32]) -> Vec<Span> {
    let json = yaml::to_json(yaml);
    let held = json.stretches.iter().filter(|stretch| holds_any(stretch.spelled.0, subjects));
    let subjects: Vec<_> = held.map(|stretch| stretch.decoded.0.start).collect();
    let zone = if json.failure.is_some() { Zone::BROKEN } else { Zone::empty() };
    let in_json =
        tokens::elide(&json.text, &Tree::parse(json.text.as_str()), zone, &|span| holds_any(span, &subjects));

    let mut elisions = Elisions::new(yaml);
    for stretch @ &Stretch { decoded: (decoded, _), spelled: (spelled, quoting) } in &json.stretches {
        // Base64 is no spelling of its text, and a key with no value may be a value that lost its key.
        if quoting == Quoting::Opaque || json.text[decoded.end as usize..].starts_with(":null") {
            continue;
        }
        let first = in_json.partition_point(|span| span.end <= decoded.start);
        let parts = &in_json[first..in_json.partition_point(|span| span.start < decoded.end)];
        let is_quoted = matches!(quoting, Quoting::Single | Quoting::Double) && spelled.len() >= 2;
        match parts {
            [] => elisions.token(spelled, []),
            [all] if all.len() + 2 >= decoded.len() => {
                elisions.token(spelled, [if is_quoted { spelled.interior() } else { spelled }]);
            }
            _ => {
                let map = SourceMap { stretches: &[*stretch], decoded: &json.text, host: yaml };
                elisions.token(spelled, parts.iter().copied().map(map.to_host(parts.iter().copied())));
            }
        }
    }
    elisions.finish()
}
