//! The handlers. The transport runs them one at a time, and calls `publish_pending` when it has caught up.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};

use dashmap::DashMap;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use super::actions::{self, EAGER_FIX_ALL_BYTES, Target};
use super::buffer::{Buffer, Lint};
use super::capabilities::Abilities;
use super::commands::{BACK_UP, EXPLAIN, FIX_ALL, IGNORE_RULE};
use super::diagnostics;
use super::ignore::ignore_rule;
use super::lock::locked;
use super::workspace::{self, Workspace};
use crate::analysis::{catalogue, explain};
use crate::disk;
use anyhow::{Context, anyhow};
use serde_json::{Value, json};

pub struct Backend {
    client: Client,
    lint: Lint,
    abilities: OnceLock<Abilities>,
    buffers: DashMap<Url, Buffer>,
    /// The documents whose diagnostics are out of date.
    pending: Mutex<Vec<Url>>,
    workspace: Mutex<Workspace>,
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
        locked(&self.workspace).recheck_mistakes();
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
        let news = std::mem::take(&mut locked(&self.workspace).news);
        for (path, mistake) in news {
            if let Ok(uri) = Url::from_file_path(path) {
                self.client
                    .publish_diagnostics(uri, mistake.iter().map(diagnostics::in_settings).collect(), None)
                    .await;
                tokio::task::yield_now().await;
            }
            // The file may not be open.
            if let Some(mistake) = mistake {
                self.client.show_message(MessageType::ERROR, format!("turnlint: {mistake}")).await;
            }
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

    fn ignore(&self, uri: &Url, code: &str) -> anyhow::Result<()> {
        let rule = catalogue::find(code).map_err(|error| anyhow!(error))?;
        anyhow::ensure!(self.buffers.contains_key(uri), "this is not an open file");
        let file = workspace::file_path(uri).context("this is not a file on disk")?;
        let settings = locked(&self.workspace).settings_path_for(&file).context("this file has no folder")?;
        ignore_rule(&settings, &file, rule).with_context(|| format!("cannot update {}", settings.display()))
    }

    fn back_up(&self, uri: &Url, version: &str) -> anyhow::Result<PathBuf> {
        let original = self.buffers.get(uri).and_then(|buffer| buffer.text_of_version(version));
        let (file, original) =
            workspace::file_path(uri).zip(original).context("no repair was offered for this text")?;
        disk::back_up(&file, original.as_bytes())
            .context("cannot save a backup; undo the repair before you save")
    }

    /// Answers a request about an open document; about any other, the answer is null.
    fn answer<T>(&self, uri: &Url, answer: impl FnOnce(Target) -> Option<T>) -> Result<Option<T>> {
        let abilities = self.abilities();
        Ok(self.buffers.get(uri).and_then(|buffer| answer(Target { uri, buffer: &buffer, abilities })))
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

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let arguments = serde_json::from_value::<(Url, String)>(params.arguments.into());
        let (uri, argument) = arguments.map_err(|_| Error::invalid_params("expected a URI and a string"))?;
        match params.command.as_str() {
            IGNORE_RULE => {
                self.ignore(&uri, &argument).map_err(|error| Error::invalid_params(format!("{error:#}")))?;
                self.reload_settings().await;
                Ok(None)
            }
            BACK_UP => {
                let backup = self
                    .back_up(&uri, &argument)
                    .map_err(|error| Error::invalid_params(format!("{error:#}")))?;
                self.client.show_message(MessageType::INFO, disk::backup_note(&backup)).await;
                Ok(None)
            }
            EXPLAIN => {
                let without_file = || json!({"message": explain(&argument).verdict, "location": null});
                Ok(self.answer(&uri, |target| target.explain(&argument))?.or_else(|| Some(without_file())))
            }
            _ => Err(Error::method_not_found()),
        }
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, |target| target.definition(at.position))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let at = params.text_document_position;
        self.answer(&at.text_document.uri, |target| {
            target.references(at.position, params.context.include_declaration)
        })
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, |target| target.highlights(at.position))
    }

    async fn prepare_rename(&self, at: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        self.answer(&at.text_document.uri, |target| target.prepare_rename(at.position))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let at = params.text_document_position;
        let renamed =
            self.answer(&at.text_document.uri, |target| target.rename(at.position, &params.new_name))?;
        renamed.transpose().map_err(Error::invalid_params)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let at = params.text_document_position_params;
        self.answer(&at.text_document.uri, |target| target.hover(at.position))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let at = params.text_document_position;
        self.answer(&at.text_document.uri, |target| target.completion(at.position))
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        self.answer(&params.text_document.uri, |target| target.symbols())
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.answer(&params.text_document.uri, |target| target.inlay_hints(params.range))
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        if let Some(mut buffer) = self.buffers.get_mut(&params.text_document.uri) {
            buffer.keep_for_backup();
        }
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
                let near = actions::findings_near(target.buffer, params.range);
                offered = [actions::quick_fixes(target, &near), actions::ignores(target, &near)].concat();
            }
            if asks_for(FIX_ALL).unwrap_or(target.buffer.text().span().len() <= EAGER_FIX_ALL_BYTES) {
                offered.extend(actions::fix_all(target));
            }
            Some(offered.into_iter().map(CodeActionOrCommand::CodeAction).collect())
        })
    }
}
