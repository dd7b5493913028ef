//! A request that is spelled inside something else, such as a cassette or HAR.

use std::sync::Arc;

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::exchange::{self, Exchange, Sent};
use crate::base::text::{Span, Text};
use crate::syntax::json::{Kind, Node, Tree};
use crate::syntax::source_map::{Quoting, SourceMap, Stretch};
use crate::syntax::yaml;

/// Fewer regions than this are handled sooner than threads start.
pub const REGIONS_WORTH_THREADS: usize = 16;

/// No recording keeps a body deeper than this, so one that is read alone must leave room for as many levels.
const DEEPEST_BODY: usize = 16;

#[derive(Clone, Debug)]
pub struct Region {
    /// Its spelling, counted from the start of its unit.
    pub span: Span,
    pub sent: Sent,
    decoded: Arc<Decoded>,
    spelling: Spelling,
}

#[derive(Debug)]
struct Decoded {
    text: String,
    /// Their spelled side counts from the start of the region.
    stretches: Vec<Stretch>,
    fingerprint: u64,
}

/// How to decode a region again without reading the rest of its host.
#[derive(Clone, Copy, Debug)]
enum Spelling {
    Json,
    /// From the start of its key's line, which lies this far before it.
    Yaml {
        lead: u32,
    },
    /// The host depends on its text, so it is read only with the host.
    Entangled,
}

impl Region {
    /// The requests in JSON, in order.
    pub fn find_in_json(root: Node) -> Vec<Region> {
        Region::find(root, Region::in_json)
    }

    /// The requests in YAML, which `json` is the rewriting of.
    pub fn find_in_yaml(json: &yaml::Json, host: &str) -> Vec<Region> {
        let tree = Tree::parse(json.text.as_str());
        let find = |root| Region::find(root, |body, sent| Region::in_yaml(body, sent, json, host));
        tree.root().map(find).unwrap_or_default()
    }

    fn find(root: Node, read: impl Fn(Node, Sent) -> Region + Sync) -> Vec<Region> {
        let read = |exchange: Exchange| {
            let region = read(exchange.body, exchange.sent);
            if exchange.rests_on_body { Region { spelling: Spelling::Entangled, ..region } } else { region }
        };
        let exchanges = Exchange::find_all(root);
        let mut regions: Vec<_> = if exchanges.len() > REGIONS_WORTH_THREADS {
            exchanges.into_par_iter().map(read).collect()
        } else {
            exchanges.into_iter().map(read).collect()
        };
        regions.sort_by_key(|region| region.span);
        regions
    }

    fn in_json(body: Node, sent: Sent) -> Region {
        let text = body.as_str().unwrap_or(body.raw());
        let quoting = if body.is_string() { Quoting::Double } else { Quoting::None };
        let stretches = vec![Stretch::whole(text, (body.span(), quoting))];
        Region::new(text, stretches, body.tree().text(), sent, Spelling::Json)
    }

    fn in_yaml(body: Node, sent: Sent, json: &yaml::Json, host: &str) -> Region {
        let (text, span) = (body.as_str().unwrap_or(body.raw()), body.span());
        let first_at = |offset| json.stretches.partition_point(|stretch| stretch.decoded.0.end <= offset);
        let end = json.stretches.partition_point(|stretch| stretch.decoded.0.start < span.end);
        let stretches = match &json.stretches[first_at(span.start)..end] {
            // A scalar, or an alias of something that holds the body.
            [one] => vec![Stretch::whole(text, one.spelled)],
            parts => {
                let within_body = |&Stretch { decoded: (part, quoting), spelled }: &Stretch| Stretch {
                    decoded: (part.relative_to(span.start), quoting),
                    spelled,
                };
                parts.iter().map(within_body).collect()
            }
        };
        let mut region = Region::new(text, stretches, host, sent, Spelling::Entangled);
        if !json.has_aliases {
            let key = json.stretches[first_at(body.key_span().start)].spelled.0;
            let line = host[..key.start as usize].rfind('\n').map_or(0, |line_break| line_break + 1);
            region.spelling = Spelling::Yaml { lead: region.span.start.saturating_sub(line as u32) };
        }
        region
    }

    fn new(text: &str, mut stretches: Vec<Stretch>, host: &str, sent: Sent, spelling: Spelling) -> Region {
        let span = stretches.iter().map(|stretch| stretch.spelled.0).reduce(Span::join).unwrap_or_default();
        stretches
            .iter_mut()
            .for_each(|stretch| stretch.spelled.0 = stretch.spelled.0.relative_to(span.start));
        let fingerprint = xxh3_64_with_seed(host[span.range()].as_bytes(), xxh3_64(text.as_bytes()));
        Region {
            span,
            sent,
            decoded: Arc::new(Decoded { text: text.to_owned(), stretches, fingerprint }),
            spelling,
        }
    }

    pub fn text(&self) -> &str {
        &self.decoded.text
    }

    /// The same for regions that are spelled and sent alike, wherever they stand.
    pub fn identity(&self) -> (u64, Sent) {
        (self.decoded.fingerprint, self.sent)
    }

    /// `spelled` is the host's text at `span`, and the map's offsets in the host count from its start.
    pub fn source_map<'a>(&'a self, spelled: &'a str) -> SourceMap<'a> {
        SourceMap { stretches: &self.decoded.stretches, decoded: self.text(), host: spelled }
    }

    /// This region after an edit inside it, which `span` already allows for. Its unit starts at `base`.
    /// `None` if the edit may have changed more than the body, as an unescaped quote does.
    pub fn reread(&self, host: Text, base: u32) -> Option<Region> {
        let span = self.span.shifted(base);
        let (lead, region) = match self.spelling {
            Spelling::Json => {
                let tree = Tree::parse_nested(host.slice(span), DEEPEST_BODY);
                let body = tree.root().filter(|&body| is_sound(body) && !tree.has_extensions())?;
                (0, Region::in_json(body, self.sent))
            }
            Spelling::Yaml { lead } => {
                (lead, self.reread_yaml(host, Span::new(span.start - lead, span.end))?)
            }
            Spelling::Entangled => return None,
        };
        let span = region.span.shifted(self.span.start - lead);
        (span.start == self.span.start).then_some(Region { span, ..region })
    }

    /// Reads the body's key and the body as a YAML document of their own.
    fn reread_yaml(&self, host: Text, member: Span) -> Option<Region> {
        /// What follows a body on its last line is at most a few brackets or a comment.
        const LONGEST_TAIL: u32 = 256;
        let text = host.window(member.start, member.end + LONGEST_TAIL);
        let end = member.len() as usize;
        let text = &text[..=end + text.get(end..)?.find('\n')?];
        let json = yaml::to_json(text);
        let tree = Tree::parse_nested(json.text.as_str(), DEEPEST_BODY);
        let body = tree.root()?.descendants().find(|node| node.kind() == Kind::Key)?.value();
        let is_alone = body.ancestors().all(|node| node.next_sibling().is_none());
        (json.failure.is_none() && !json.has_aliases && is_alone && is_sound(body))
            .then(|| Region::in_yaml(body, self.sent, &json, text))
    }
}

/// Whether a search of the whole host would take this value for the body too.
fn is_sound(body: Node) -> bool {
    body.tree().error.is_none()
        && (body.is_string() || body.is_object())
        && exchange::body_within(body).span() == body.span()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The decoded body after `typed` is put before its first `x`, if the region can be read alone.
    fn reread_after_typing(yaml: &str, typed: &str) -> Option<String> {
        let mut region = Region::find_in_yaml(&yaml::to_json(yaml), yaml).remove(0);
        region.span.end += typed.len() as u32;
        let edited = yaml.replacen('x', &format!("{typed}x"), 1);
        region.reread(Text::Str(&edited), 0).map(|region| region.text().to_owned())
    }

    #[test]
    fn a_body_is_read_alone_unless_the_edit_reaches_beyond_it() {
        let cassette = |body: &str| format!("- uri: /v1/messages\n  body: {body}\n  status: 200\n");
        assert_eq!(reread_after_typing(&cassette("'a x'"), "''").as_deref(), Some("a 'x"));
        assert_eq!(reread_after_typing(&cassette("|\n    a\n    x"), "b").as_deref(), Some("a\nbx\n"));
        assert_eq!(reread_after_typing(&cassette("\n    a: x"), "b").as_deref(), Some(r#"{"a":"bx"}"#));
        assert_eq!(reread_after_typing(&cassette("'a x'"), "'"), None);
        assert_eq!(reread_after_typing(&cassette("\n    a: x"), "b\n  uri: "), None);
        assert_eq!(reread_after_typing(&cassette("&it 'a x'\n  copy: *it"), "b"), None);
    }
}
