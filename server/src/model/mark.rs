//! Rare facts within a message that rules compare across the whole request.

use super::media::Media;
use super::{Block, HashedStr};
use crate::base::text::Span;
use crate::syntax::json::Node;

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub kind: MarkKind,
    /// The value that it is about, or the opening of its owner if that value is absent.
    pub span: Span,
    /// The block or tool that has it.
    pub owner: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Cache {
        is_long: bool,
    },
    /// A document or a search result.
    Source {
        is_search: bool,
        is_cited: bool,
    },
    /// An image or a document. The span is the start of its data.
    Media(Media),
    /// The hash of a tool's name, where the history uses it.
    Reference(u64),
    /// The same, where the history defines it.
    Definition(u64),
}

impl Mark {
    /// The cache marker of a block, a tool or a request.
    pub fn cache(owner: Node) -> Option<Mark> {
        let marker = owner.field("cache_control")?;
        Some(Mark {
            kind: MarkKind::Cache { is_long: marker.string("ttl") == Some("1h") },
            span: marker.span(),
            owner: owner.span(),
        })
    }

    /// Adds the marks of a block, and of those inside it if it is a result.
    pub fn read(block: Node, marks: &mut Vec<Mark>) {
        let named = |node: Option<Node>, kind: fn(u64) -> MarkKind| {
            let name = HashedStr::read(node?)?;
            Some(Mark { kind: kind(name.hash), span: name.span, owner: block.span() })
        };
        match block.tag().unwrap_or_default() {
            "tool_result" => block.list("content").for_each(|inner| Mark::read(inner, marks)),
            "tool_reference" => marks.extend(named(block.get("tool_name"), MarkKind::Reference)),
            "compaction" => block.list("tool_changes").for_each(|change| Mark::read(change, marks)),
            "tool_addition" | "tool_removal" => {
                let reference = block.get("tool").filter(|tool| tool.tag() == Some("tool_reference"));
                marks.extend(named(reference.and_then(|tool| tool.get("name")), MarkKind::Reference));
                let definition = block.path(&["tool", "definition"]);
                marks.extend(named(
                    definition.and_then(|tool| tool.get("name").or(tool.get("type"))),
                    MarkKind::Definition,
                ));
            }
            tag @ ("document" | "search_result") => {
                let setting = block.get("citations");
                let kind = MarkKind::Source {
                    is_search: tag == "search_result",
                    is_cited: setting.is_some_and(|setting| setting.is_true("enabled")),
                };
                marks.push(Mark {
                    kind,
                    span: setting.map_or(block.opening(), Node::span),
                    owner: block.span(),
                });
            }
            _ => {}
        }
        if Block::is_media(block) {
            let span = Media::data(block).unwrap_or(block).opening();
            marks.push(Mark { kind: MarkKind::Media(Media::read(block)), span, owner: block.span() });
        }
        marks.extend(Mark::cache(block));
    }

    pub fn relocated(self, to: impl Fn(Span) -> Span) -> Mark {
        Mark { span: to(self.span), owner: to(self.owner), ..self }
    }
}
