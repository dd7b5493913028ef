//! Finding the settings of a folder, and reading each file once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{FILE_NAME, Mistake, Settings, absolute};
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
    error: Option<Mistake>,
}

impl Cache {
    pub fn new(config: Option<&Path>) -> Result<Cache> {
        let cache = Cache { fixed: config.map(absolute), ..Cache::default() };
        match cache.fixed.as_ref().and_then(|path| cache.load(path).error) {
            Some(error) => Err(error.into()),
            None => Ok(cache),
        }
    }

    /// For one run, which looks at each folder once.
    pub fn for_folder(&self, folder: &Path) -> Result<Arc<Settings>, String> {
        let loaded = self.remembered(folder);
        loaded.error.map_or(Ok(loaded.settings), |mistake| Err(mistake.to_string()))
    }

    /// For a server, which looks at the disk each time and goes on with the last good settings.
    pub fn reloaded(&self, path: &Path) -> (Arc<Settings>, Option<Mistake>) {
        let loaded = self.load(path);
        (loaded.settings, loaded.error)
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
            (Some(path), _) => self.load(&path),
            (None, Some(parent)) => self.remembered(parent),
            (None, None) => Loaded::default(),
        };
        self.by_folder.insert(key.into(), loaded.clone());
        loaded
    }

    /// The file as it is now.
    fn load(&self, path: &Path) -> Loaded {
        let text = disk::read_text(path);
        let earlier = self.files.get(path).map(|loaded| loaded.clone());
        if let Some(same) = earlier.as_ref().filter(|earlier| earlier.text.as_deref() == text.as_deref().ok())
        {
            return same.clone();
        }
        let mut loaded =
            Loaded { text: text.as_deref().ok().map(Arc::from), error: None, ..earlier.unwrap_or_default() };
        let text = text.map_err(|error| Mistake::at(path, "", None, format!("{error:#}")));
        match text.and_then(|text| Settings::parse(&text, path)) {
            Ok(settings) => loaded.settings = Arc::new(settings),
            Err(mistake) => loaded.error = Some(mistake),
        }
        self.files.insert(path.to_owned(), loaded.clone());
        loaded
    }
}

fn file_in(folder: &Path) -> Option<PathBuf> {
    Some(folder.join(FILE_NAME)).filter(|path| path.is_file())
}
