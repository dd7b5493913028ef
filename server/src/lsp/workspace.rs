//! Which settings apply to a document. They are looked up at every lint, so a change needs no restart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use tower_lsp::lsp_types::Url;

use crate::analysis::{Options, Syntax};
use crate::settings::{self, Cache, Mistake, Settings};

#[derive(Default)]
pub struct Workspace {
    pub roots: Vec<PathBuf>,
    /// Its fixed file is the editor's `configPath`.
    cache: Cache,
    /// What is wrong with each settings file, as the client has been or is about to be told.
    mistakes: BTreeMap<PathBuf, Mistake>,
    /// The settings files that have a new mistake, or have lost one.
    pub news: Vec<(PathBuf, Option<Mistake>)>,
}

impl Workspace {
    /// Takes the editor's settings, with or without their `turnlint` section around them.
    pub fn configure(&mut self, settings: &Value) {
        if let Some(path) = settings.get("turnlint").unwrap_or(settings).get("configPath") {
            let root = self.roots.first().cloned().unwrap_or_default();
            self.cache.fixed = path
                .as_str()
                .filter(|path| !path.is_empty())
                .map(|path| settings::absolute(&root.join(path)));
        }
    }

    pub fn options_for(&mut self, uri: &Url, language: &str) -> Options {
        let path = path_of(uri);
        let mut options = self.settings_for(uri).options_for(path.as_deref());
        if path.as_deref().and_then(Syntax::of_path).is_none() {
            options.syntax = Syntax::of_extension(language).unwrap_or_default();
        }
        options
    }

    /// The settings file of a document on disk, or where a new one belongs.
    pub fn settings_path_for(&self, file: &Path) -> Option<PathBuf> {
        let root =
            self.roots.iter().filter(|root| file.starts_with(root)).max_by_key(|root| root.as_os_str().len());
        let new = root.map(PathBuf::as_path).or(file.parent())?.join(settings::FILE_NAME);
        self.cache.path_for(file.parent()).or(Some(new))
    }

    fn settings_for(&mut self, uri: &Url) -> Arc<Settings> {
        let on_disk = file_path(uri);
        let folder = on_disk.as_deref().and_then(Path::parent).or(self.roots.first().map(PathBuf::as_path));
        self.cache.path_for(folder).map(|path| self.load(path)).unwrap_or_default()
    }

    /// No open document need lead to a file any more, for its diagnostic to go.
    pub fn recheck_mistakes(&mut self) {
        for path in Vec::from_iter(self.mistakes.keys().cloned()) {
            self.load(path);
        }
    }

    fn load(&mut self, path: PathBuf) -> Arc<Settings> {
        let (settings, mistake) = self.cache.reloaded(&path);
        let mistake = mistake.filter(|_| path.exists() || self.cache.fixed.as_ref() == Some(&path));
        if self.mistakes.get(&path) != mistake.as_ref() {
            self.mistakes.remove(&path);
            self.mistakes.extend(mistake.clone().map(|mistake| (path.clone(), mistake)));
            self.news.push((path, mistake));
        }
        settings
    }
}

pub fn file_path(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() == "file" { uri.to_file_path().ok() } else { None }
}

/// A document under another scheme, such as `git:`, still has a name that tells what it is.
fn path_of(uri: &Url) -> Option<PathBuf> {
    file_path(uri).or_else(|| {
        uri.path()
            .starts_with('/')
            .then(|| PathBuf::from(&*percent_decode_str(uri.path()).decode_utf8_lossy()))
    })
}
