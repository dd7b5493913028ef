//! The handlers. The transport runs them one at a time, and calls `publish_pending` when it has caught up.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use dashmap::DashMap;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::actions::{self, EAGER_FIX_ALL_BYTES, FIX_ALL, Target};
use super::buffer::{Buffer, Encoding, Lint};
use super::diagnostics;
use super::workspace::{self, Workspace};

pub struct Backend {
    client: Client,
    lint: Lint,
    abilities: OnceLock<Abilities>,
    buffers: DashMap<Url, Buffer>,
    /// The documents whose diagnostics are out of date.
    pending: Mutex<Vec<Url>>,
    workspace: Mutex<Workspace>,
}

/// What the client said it can do.
#[derive(Clone, Copy, Default)]
struct Abilities {
    encoding: Encoding,
    checks_versions: bool,
}

impl Abilities {
    fn of(client: &ClientCapabilities) -> Abilities {
        let encodings = client.general.as_ref().and_then(|general| general.position_encodings.as_ref());
        let offers_utf8 = encodings.is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8));
        let edits = client.workspace.as_ref().and_then(|workspace| workspace.workspace_edit.as_ref());
        Abilities {
            encoding: if offers_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            checks_versions: edits.is_some_and(|edits| edits.document_changes == Some(true)),
        }
    }

    fn server_capabilities(self) -> ServerCapabilities {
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
            ..ServerCapabilities::default()
        }
    }
}

/// A panic is contained, so a poisoned lock holds nothing worse than stale data.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Backend {
    pub fn new(client: Client, lint: Lint) -> Backend {
        Backend {
            client,
            lint,
            abilities: OnceLock::new(),
            buffers: DashMap::new(),
            pending: Mutex::default(),
            workspace: Mutex::default(),
        }
    }

    fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
    }

    fn mark_pending(&self, uri: &Url) {
        let mut pending = locked(&self.pending);
        if !pending.contains(uri) {
            pending.push(uri.clone());
        }
    }

    pub async fn reload_settings(&self) {
        for buffer in &self.buffers {
            if !buffer.has_options(&locked(&self.workspace).options_for(buffer.key(), &buffer.language)) {
                self.mark_pending(buffer.key());
            }
        }
        self.publish_pending().await;
    }

    pub async fn publish_pending(&self) {
        let pending = std::mem::take(&mut *locked(&self.pending));
        for uri in pending {
            let (published, panicked) = self.lint_buffer(&uri);
            if panicked {
                let message = format!("{uri} could not be checked, because of a bug in turnlint");
                self.client.log_message(MessageType::ERROR, message).await;
            }
            if let Some((diagnostics, version)) = published {
                self.client.publish_diagnostics(uri, diagnostics, Some(version)).await;
            }
            // Lets the writer send these before the next document is linted.
            tokio::task::yield_now().await;
        }
        let complaints = std::mem::take(&mut locked(&self.workspace).complaints);
        for complaint in complaints {
            self.client.show_message(MessageType::ERROR, complaint).await;
            tokio::task::yield_now().await;
        }
    }

    /// What to publish, if anything, and whether linting panicked.
    fn lint_buffer(&self, uri: &Url) -> (Option<(Vec<Diagnostic>, i32)>, bool) {
        let Some(mut buffer) = self.buffers.get_mut(uri) else { return (None, false) };
        let options = locked(&self.workspace).options_for(uri, &buffer.language);
        let outcome = catch_unwind(AssertUnwindSafe(|| buffer.lint(options, self.lint)));
        let is_ours = matches!(outcome, Ok(true));
        let was_published = std::mem::replace(&mut buffer.is_published, is_ours);
        (
            (is_ours || was_published).then(|| (diagnostics::all(uri, &buffer), buffer.version)),
            outcome.is_err(),
        )
    }

    /// Answers a request about an open document; about any other, the answer is null.
    fn answer<T>(&self, uri: &Url, answer: impl FnOnce(Target) -> Option<T>) -> Result<Option<T>> {
        let checks_versions = self.abilities().checks_versions;
        Ok(self.buffers.get(uri).and_then(|buffer| answer(Target { uri, buffer: &buffer, checks_versions })))
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let abilities = self.abilities.get_or_init(|| Abilities::of(&params.capabilities));
        let folders = params.workspace_folders.iter().flatten().map(|folder| &folder.uri);
        let mut workspace = locked(&self.workspace);
        workspace.roots = folders.chain(&params.root_uri).filter_map(workspace::file_path).collect();
        workspace.configure(&params.initialization_options.unwrap_or_default());
        Ok(InitializeResult {
            capabilities: abilities.server_capabilities(),
            server_info: Some(ServerInfo {
                name: "turnlint".to_owned(),
                version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            }),
        })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, language_id, version, text } = params.text_document;
        let options = locked(&self.workspace).options_for(&uri, &language_id);
        let mut buffer = Buffer::open(&text, version, language_id, self.abilities().encoding, options);
        buffer.is_published = self.buffers.get(&uri).is_some_and(|earlier| earlier.is_published);
        self.mark_pending(&uri);
        self.buffers.insert(uri, buffer);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        if let Some(mut buffer) = self.buffers.get_mut(&uri).filter(|buffer| buffer.version <= version) {
            params.content_changes.iter().for_each(|change| buffer.change(change));
            buffer.version = version;
            self.mark_pending(&uri);
        }
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        if let Some((uri, _)) =
            self.buffers.remove(&params.text_document.uri).filter(|(_, buffer)| buffer.is_published)
        {
            self.client.publish_diagnostics(uri, Vec::new(), None).await;
            tokio::task::yield_now().await;
        }
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        locked(&self.workspace).configure(&params.settings);
        self.reload_settings().await;
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.reload_settings().await;
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let only = params.context.only.as_deref();
        let asks_for = |kind: CodeActionKind| {
            let covers = |asked: &CodeActionKind| {
                format!("{}.", kind.as_str()).starts_with(&format!("{}.", asked.as_str()))
            };
            only.map(|only| only.iter().any(covers))
        };
        self.answer(&params.text_document.uri, |target| {
            let mut offered = Vec::new();
            if asks_for(CodeActionKind::QUICKFIX).unwrap_or(true) {
                offered = actions::quick_fixes(target, &actions::findings_near(target.buffer, params.range));
            }
            if asks_for(FIX_ALL).unwrap_or(target.buffer.text().span().len() <= EAGER_FIX_ALL_BYTES) {
                offered.extend(actions::fix_all(target));
            }
            Some(offered.into_iter().map(CodeActionOrCommand::CodeAction).collect())
        })
    }
}
