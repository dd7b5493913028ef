//! The answers of `ide`, in LSP's terms.

use serde_json::{Value, json};
use tower_lsp::lsp_types::*;

use super::actions::Target;
use crate::analysis::{Completion, CompletionKind, Explanation, Hint, Links, OutlineItem};
use crate::base::text::Span;

impl Target<'_> {
    fn links(self, position: Position) -> Option<Links> {
        self.buffer.analysis()?.links(self.buffer.offset(position))
    }

    pub fn location(self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.buffer.range(span))
    }

    pub fn definition(self, position: Position) -> Option<GotoDefinitionResponse> {
        let targets = self.links(position)?.targets();
        Some(GotoDefinitionResponse::Array(targets.into_iter().map(|span| self.location(span)).collect()))
    }

    pub fn references(self, position: Position, with_declaration: bool) -> Option<Vec<Location>> {
        let links = self.links(position)?;
        let spans = if with_declaration { links.all() } else { links.uses };
        Some(spans.into_iter().map(|span| self.location(span)).collect())
    }

    pub fn highlights(self, position: Position) -> Option<Vec<DocumentHighlight>> {
        let links = self.links(position)?;
        let highlight = |span| DocumentHighlight {
            range: self.buffer.range(span),
            kind: Some(if Some(span) == links.declaration {
                DocumentHighlightKind::WRITE
            } else {
                DocumentHighlightKind::READ
            }),
        };
        Some(links.all().into_iter().map(highlight).collect())
    }

    pub fn prepare_rename(self, position: Position) -> Option<PrepareRenameResponse> {
        let links = self.links(position).filter(|links| links.is_id)?;
        Some(PrepareRenameResponse::Range(self.buffer.range(links.name)))
    }

    pub fn rename(self, position: Position, new_id: &str) -> Option<Result<WorkspaceEdit, String>> {
        let splices = self.buffer.analysis()?.rename(self.buffer.offset(position), new_id)?;
        Some(splices.map(|splices| self.edit(splices)))
    }

    pub fn hover(self, position: Position) -> Option<Hover> {
        let buffer = self.buffer;
        let line_of = |offset| buffer.position(offset).line + 1;
        let found = buffer.analysis()?.hover(buffer.offset(position), &line_of)?;
        Some(Hover {
            contents: HoverContents::Markup(markdown(found.markdown)),
            range: Some(buffer.range(found.span)),
        })
    }

    pub fn completion(self, position: Position) -> Option<CompletionResponse> {
        let found = self.buffer.analysis()?.complete(self.buffer.offset(position))?;
        let range = self.buffer.range(found.span);
        let comma =
            found.comma.map(|at| vec![TextEdit::new(self.buffer.range(Span::empty(at)), ",".to_owned())]);
        let is_snippet = |item: &Completion| self.abilities.takes_snippets && item.snippet.is_some();
        let convert = |(rank, item): (usize, Completion)| CompletionItem {
            insert_text_format: is_snippet(&item).then_some(InsertTextFormat::SNIPPET),
            additional_text_edits: comma.clone(),
            label: item.label,
            kind: Some(match item.kind {
                CompletionKind::Field => CompletionItemKind::PROPERTY,
                CompletionKind::Value => CompletionItemKind::VALUE,
                CompletionKind::Variable => CompletionItemKind::VARIABLE,
            }),
            documentation: (!item.doc.is_empty()).then(|| Documentation::MarkupContent(markdown(item.doc))),
            sort_text: Some(format!("{rank:05}")),
            filter_text: Some(item.filter),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(
                range,
                item.snippet.filter(|_| self.abilities.takes_snippets).unwrap_or(item.text),
            ))),
            ..CompletionItem::default()
        };
        Some(CompletionResponse::Array(found.items.into_iter().enumerate().map(convert).collect()))
    }

    /// `{"message": …, "location": …}`. The message is plain text.
    pub fn explain(self, error: &str) -> Option<Value> {
        let buffer = self.buffer;
        let Explanation { verdict, places, .. } = buffer.analysis()?.explain(error, &buffer.findings);
        let notes = places
            .iter()
            .map(|place| format!("\nLine {}: {}", buffer.position(place.span.start).line + 1, place.note));
        Some(
            json!({"message": verdict + &notes.collect::<String>(), "location": places.first().map(|place| self.location(place.span))}),
        )
    }

    pub fn symbols(self) -> Option<DocumentSymbolResponse> {
        let mut conversations = self.buffer.analysis()?.outline()?;
        conversations.retain(|items| !items.is_empty());
        let is_one = conversations.len() == 1;
        let mut symbols = Vec::new();
        for (index, items) in conversations.into_iter().enumerate() {
            let extent = items.iter().map(|item| item.span).reduce(Span::join)?;
            let heading = OutlineItem {
                label: format!("conversation {}", index + 1),
                span: extent,
                focus: items[0].focus,
            };
            let messages = items.into_iter().map(|item| self.symbol(item, None));
            if is_one {
                symbols.extend(messages);
            } else {
                symbols.push(self.symbol(heading, Some(messages.collect())));
            }
        }
        Some(DocumentSymbolResponse::Nested(symbols))
    }

    #[expect(deprecated, reason = "the struct cannot be built without its `deprecated` field")]
    fn symbol(self, item: OutlineItem, children: Option<Vec<DocumentSymbol>>) -> DocumentSymbol {
        DocumentSymbol {
            name: item.label,
            detail: None,
            kind: if children.is_some() { SymbolKind::ARRAY } else { SymbolKind::OBJECT },
            tags: None,
            deprecated: None,
            range: self.buffer.range(item.span),
            selection_range: self.buffer.range(item.focus),
            children,
        }
    }

    pub fn inlay_hints(self, range: Range) -> Option<Vec<InlayHint>> {
        let hints = self.buffer.analysis()?.hints(self.buffer.span(range))?;
        let convert = |hint: Hint| InlayHint {
            position: self.buffer.position(hint.offset),
            label: InlayHintLabel::String(hint.label),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_left: Some(!hint.leads),
            padding_right: Some(hint.leads),
            data: None,
        };
        Some(hints.into_iter().map(convert).collect())
    }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}
