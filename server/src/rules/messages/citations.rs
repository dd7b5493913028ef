//! Citations, which are on for everything or for nothing.

use crate::conversation::Conversation;
use crate::knowledge::tools::WEB_SEARCH;
use crate::model::{Head, Mark, MarkKind};
use crate::rules::case::Effect::Sent;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// Citations are on for some documents and off for others.
    ///
    /// The same holds among search results, which must also have them on while web search is in `tools`.
    MIXED_CITATIONS: "mixed-citations", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["citations must be either enabled or disabled", "citations must be enabled"],
    example: Example::messages(r#"
        {"role": "user", "content": [
          {"type": "document", "source": {"type": "url", "url": "https://example.org/a.pdf"}, "citations": {"enabled": true}},
          {"type": "document", "source": {"type": "url", "url": "https://example.org/b.pdf"}«¦, "citations": {"enabled": true}»}
        ]}"#);

    /// Citations are on in a request with `output_config.format`.
    CITATIONS_WITH_OUTPUT_FORMAT: "citations-with-output-format", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["citations cannot be enabled when output format"],
    example: Example::fields(r#"
        "output_config": {"format": {"type": "json_schema", "schema": {"type": "string"}}},
        "messages": [{"role": "user", "content": [
          {"type": "document", "source": {"type": "url", "url": "https://example.org/a.pdf"}«, "citations": {"enabled": true}¦»}
        ]}]"#);

    /// A user's text has `citations`, which API version 2026-10-21 rejects.
    CITATIONS_IN_USER_TEXT: "citations-in-user-text", Error,
    case: Case { scope: Scope::NewApi, on_resume: OnResume::always(Sent), other_vendors: MayAccept },
    example: Example::messages(r#"
        {"role": "user", "content": [{"type": "text", "text": "It rains."«,¦»
          «"citations": [{"type": "web_search_result_location", "url": "https://example.org", "cited_text": "Rain.", "encrypted_index": "RXFF"}]¦»}]}"#)
        .with_settings("api-version = \"2026-10-21\"\n");
}

pub fn inspect_user_text(block: Node, found: &mut Vec<Finding>) {
    let cited = block.list("content").chain([block]).filter_map(|text| text.get("citations"));
    for citations in cited.filter(|citations| citations.is_array() && !citations.is_empty()) {
        let finding = CITATIONS_IN_USER_TEXT.at(
            citations.key_span(),
            "From API version 2026-10-21 on, a user's text may not have citations.",
        );
        found.push(finding.fix(Fix::removing("Remove them", citations)));
    }
}

pub fn check(conversation: &Conversation, head: &Head, found: &mut Vec<Finding>) {
    let sources = |wanted: bool| {
        conversation.marks().filter_map(move |mark| match mark.kind {
            MarkKind::Source { is_search, is_cited } if is_search == wanted => Some((mark, is_cited)),
            _ => None,
        })
    };
    for is_search in [false, true] {
        let (cited, uncited): (Vec<_>, Vec<_>) = sources(is_search).partition(|(_, is_cited)| *is_cited);
        if head.has_output_format
            && let Some((first, _)) = cited.first()
        {
            let fix =
                Fix::editor_choice("Turn citations off", cited.iter().map(|(mark, _)| Op::Remove(mark.span)));
            found.push(
                CITATIONS_WITH_OUTPUT_FORMAT
                    .at(first.span, "Citations cannot be used with `output_config.format`.")
                    .fix(fix),
            );
            continue;
        }
        let Some((first, _)) = uncited.first() else { continue };
        let finding = match cited.first() {
            Some((other, _)) => MIXED_CITATIONS
                .at(first.span, "Citations are off here, but they must be on for all or for none.")
                .related(other.span, "they are on here"),
            None if is_search && head.tools.iter().any(|tool| tool.family == WEB_SEARCH) => MIXED_CITATIONS
                .at(first.span, "Beside web search, every search result must have citations on."),
            None => continue,
        };
        found.push(finding.fix(Fix::unsafe_edit(
            "Turn citations on for all",
            uncited.iter().map(|(mark, _)| enable(mark)),
        )));
    }
}

fn enable(source: &Mark) -> Op {
    let setting = Piece::object([("enabled", Piece::literal(true))]);
    if source.span.len() > 1 {
        Op::Replace(source.span, vec![setting])
    } else {
        Op::Append(source.owner, vec![Piece::member("citations", setting)])
    }
}
