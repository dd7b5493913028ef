//! What the client and the server tell each other they can do.

use tower_lsp::lsp_types::*;

use super::buffer::Encoding;
use super::commands::{BACK_UP, EXPLAIN, FIX_ALL, IGNORE_RULE};

#[derive(Clone, Copy, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    /// Whether the client can refuse an edit that was made for an older version.
    pub checks_versions: bool,
    pub shows_disabled_actions: bool,
    pub takes_snippets: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Abilities {
        let encodings = client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        let offers_utf8 = encodings.is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8));
        let edits = client.workspace.as_ref().and_then(|workspace| workspace.workspace_edit.as_ref());
        let actions = client.text_document.as_ref().and_then(|documents| documents.code_action.as_ref());
        let completion = client.text_document.as_ref().and_then(|documents| documents.completion.as_ref());
        let items = completion.and_then(|completion| completion.completion_item.as_ref());
        Abilities {
            takes_snippets: items.is_some_and(|items| items.snippet_support == Some(true)),
            shows_disabled_actions: actions.is_some_and(|actions| actions.disabled_support == Some(true)),
            encoding: if offers_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            checks_versions: edits.is_some_and(|edits| edits.document_changes == Some(true)),
        }
    }

    pub fn server_capabilities(self) -> ServerCapabilities {
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Utf16 => PositionEncodingKind::UTF16,
            }),
            text_document_sync: Some(TextDocumentSyncCapability::Options(TextDocumentSyncOptions {
                open_close: Some(true),
                change: Some(TextDocumentSyncKind::INCREMENTAL),
                ..TextDocumentSyncOptions::default()
            })),
            code_action_provider: Some(CodeActionProviderCapability::Options(CodeActionOptions {
                code_action_kinds: Some(vec![CodeActionKind::QUICKFIX, FIX_ALL]),
                ..CodeActionOptions::default()
            })),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: vec![IGNORE_RULE.to_owned(), EXPLAIN.to_owned(), BACK_UP.to_owned()],
                ..ExecuteCommandOptions::default()
            }),
            rename_provider: Some(OneOf::Right(RenameOptions {
                prepare_provider: Some(true),
                work_done_progress_options: WorkDoneProgressOptions::default(),
            })),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(["\"", ":", "$"].map(str::to_owned).into()),
                ..CompletionOptions::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            inlay_hint_provider: Some(OneOf::Left(true)),
            hover_provider: Some(true.into()),
            ..ServerCapabilities::default()
        }
    }
}
