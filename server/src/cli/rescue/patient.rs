//! One conversation, as it was found.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::find;
use crate::analysis::rescue::{self, Checkup, Identity, Trouble};
use crate::cli::file::Source;
use crate::disk::{self, ClaudeHome, Original};

pub struct Patient {
    pub path: PathBuf,
    pub identity: Identity,
    /// Where Claude Code was started.
    pub folder: Option<String>,
    pub checkup: Checkup,
}

pub enum Examined {
    Wanted(Box<Patient>),
    Other,
    NoTranscript,
}

impl Patient {
    pub fn examine(path: &Path, is_wanted: impl Fn(&Checkup) -> bool) -> Result<Examined> {
        let source = open(path)?;
        let text = source.decode().with_context(|| format!("cannot read {}", path.display()))?.text;
        let mut analysis = rescue::read(&text);
        Ok(match rescue::check_up(&mut analysis) {
            checkup if is_wanted(&checkup) => {
                let (identity, folder) = (Identity::of(&analysis), find::started_in(path));
                Examined::Wanted(Box::new(Patient { path: path.to_owned(), identity, folder, checkup }))
            }
            Checkup::NoTranscript => Examined::NoTranscript,
            _ => Examined::Other,
        })
    }

    pub fn trouble(&self) -> Option<&Trouble> {
        if let Checkup::Troubled(trouble) = &self.checkup { Some(trouble) } else { None }
    }

    /// Claude Code finds a conversation by the name of its file. A copy elsewhere has only its lines to go by.
    pub fn id(&self) -> String {
        let stem = || self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.identity.session.clone().filter(|_| !self.is_at_home()).unwrap_or_else(stem)
    }

    pub fn is_at_home(&self) -> bool {
        ClaudeHome::around(&self.path).is_some()
    }

    /// Returns the backup of what `source` held.
    pub fn rewrite(&self, source: &Source, bytes: &[u8]) -> Result<PathBuf> {
        let metadata = source.metadata.as_ref().context("it is not a file")?;
        disk::refuse_if_being_written(&self.path)?;
        disk::rewrite_transcript(Original { path: &self.path, bytes: &source.bytes, metadata }, bytes)
    }
}

pub fn open(path: &Path) -> Result<Source> {
    let source = Source::open_regular(path)?;
    source.ensure_whole(path)?;
    Ok(source)
}
