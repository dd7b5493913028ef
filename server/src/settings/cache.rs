//! Finding the settings of a folder, and reading each file once.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::{FILE_NAME, Settings};

/// The `turnlint.toml` in a folder or the nearest one above it.
pub fn nearest(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
}

/// The settings of many folders, each file read once.
pub struct Cache {
    /// Given outright, these stand for every folder.
    fixed: Option<Arc<Settings>>,
    by_folder: DashMap<OsString, Result<Arc<Settings>, String>, FxBuildHasher>,
}

impl Cache {
    pub fn new(config: Option<&Path>) -> Result<Cache> {
        Ok(Cache {
            fixed: config.map(Settings::load).transpose()?.map(Arc::new),
            by_folder: DashMap::default(),
        })
    }

    pub fn for_folder(&self, folder: &Path) -> Result<Arc<Settings>, String> {
        if let Some(settings) = &self.fixed {
            return Ok(Arc::clone(settings));
        }
        if let Some(known) = self.by_folder.get(folder.as_os_str()) {
            return known.clone();
        }
        let path = folder.join(FILE_NAME);
        let settings = match folder.parent() {
            _ if path.is_file() => Settings::load(&path).map(Arc::new).map_err(|error| format!("{error:#}")),
            Some(parent) => self.for_folder(parent),
            None => Ok(Arc::default()),
        };
        self.by_folder.insert(folder.into(), settings.clone());
        settings
    }
}
