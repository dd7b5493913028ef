//! Finding the settings of a folder, and reading each file once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{FILE_NAME, Settings, absolute};
use crate::disk;

/// Each settings file is parsed again only when its text has changed.
#[derive(Default)]
pub struct Cache {
    /// Given outright, this file stands for every folder.
    pub fixed: Option<PathBuf>,
    files: DashMap<PathBuf, Loaded, FxBuildHasher>,
    by_folder: DashMap<OsString, Loaded, FxBuildHasher>,
}

#[derive(Clone, Default)]
struct Loaded {
    /// `None` if the file could not be read.
    text: Option<Arc<str>>,
    /// The last settings that the file held without error.
    settings: Arc<Settings>,
    error: Option<String>,
}

impl Cache {
    pub fn new(config: Option<&Path>) -> Result<Cache> {
        let cache = Cache { fixed: config.map(absolute), ..Cache::default() };
        match cache.fixed.as_ref().and_then(|path| cache.load(path).0.error) {
            Some(error) => Err(anyhow!(error)),
            None => Ok(cache),
        }
    }

    /// For one run, which looks at each folder once.
    pub fn for_folder(&self, folder: &Path) -> Result<Arc<Settings>, String> {
        let loaded = self.remembered(folder);
        loaded.error.map_or(Ok(loaded.settings), Err)
    }

    /// For a server, which looks at the disk each time and goes on with the last good settings.
    /// An error is returned once for each text that has it.
    pub fn reloaded_for(&self, folder: Option<&Path>) -> (Arc<Settings>, Option<String>) {
        let Some(path) = self.path_for(folder) else { return Default::default() };
        let (loaded, is_new) = self.load(&path);
        (loaded.settings, if is_new { loaded.error } else { None })
    }

    /// The file that was given outright, or else the `turnlint.toml` in a folder or the nearest one above it.
    pub fn path_for(&self, folder: Option<&Path>) -> Option<PathBuf> {
        self.fixed.clone().or_else(|| folder?.ancestors().find_map(file_in))
    }

    fn remembered(&self, folder: &Path) -> Loaded {
        let key = self.fixed.as_deref().unwrap_or(folder).as_os_str();
        if let Some(known) = self.by_folder.get(key) {
            return known.clone();
        }
        let loaded = match (self.fixed.clone().or_else(|| file_in(folder)), folder.parent()) {
            (Some(path), _) => self.load(&path).0,
            (None, Some(parent)) => self.remembered(parent),
            (None, None) => Loaded::default(),
        };
        self.by_folder.insert(key.into(), loaded.clone());
        loaded
    }

    /// The file as it is now, and whether that differs from when it was last read.
    fn load(&self, path: &Path) -> (Loaded, bool) {
        let text = disk::read_text(path);
        let earlier = self.files.get(path).map(|loaded| loaded.clone());
        if let Some(same) = earlier.as_ref().filter(|earlier| earlier.text.as_deref() == text.as_deref().ok())
        {
            return (same.clone(), false);
        }
        let mut loaded =
            Loaded { text: text.as_deref().ok().map(Arc::from), error: None, ..earlier.unwrap_or_default() };
        let text = text.with_context(|| format!("cannot read {}", path.display()));
        match text.and_then(|text| Settings::parse(&text, path)) {
            Ok(settings) => loaded.settings = Arc::new(settings),
            Err(error) => loaded.error = Some(format!("{error:#}")),
        }
        self.files.insert(path.to_owned(), loaded.clone());
        (loaded, true)
    }
}

fn file_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(FILE_NAME)).filter(|path| path.is_file())
}
