//! Where Claude Code keeps its conversations.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// A longer name is cut here, and gets a hash.
const LONGEST_NAME: usize = 200;

pub struct ClaudeHome(pub PathBuf);

impl ClaudeHome {
    pub fn find() -> Result<ClaudeHome> {
        let chosen =
            std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen.or_else(|| Some(std::env::home_dir()?.join(".claude")));
        Ok(ClaudeHome(
            folder.context("there is no home folder; set CLAUDE_CONFIG_DIR to Claude Code's folder")?,
        ))
    }

    /// The one that a conversation lies in.
    pub fn around(transcript: &Path) -> Option<ClaudeHome> {
        let transcript = transcript.canonicalize().ok()?;
        let projects = transcript.ancestors().nth(2).filter(|folder| folder.ends_with("projects"))?;
        Some(ClaudeHome(projects.parent()?.to_owned()))
    }

    pub fn projects(&self) -> PathBuf {
        self.0.join("projects")
    }

    /// The files of every project, without those of subagents.
    pub fn conversations(&self) -> Result<Vec<PathBuf>> {
        let is_conversation = |path: &PathBuf| {
            path.extension().is_some_and(|extension| extension == "jsonl")
                && !path.file_name().unwrap_or_default().to_string_lossy().starts_with("agent-")
                && path.is_file()
        };
        let mut files = Vec::new();
        for project in entries(&self.projects())?.into_iter().filter(|project| project.is_dir()) {
            files.extend(entries(&project)?.into_iter().filter(is_conversation));
        }
        Ok(files)
    }
}

/// The name of the folder for the conversations that start in `folder`. If it is too long, the start of that name.
pub fn project_name(folder: &str) -> String {
    let spelled = folder.encode_utf16().map(|unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric));
    spelled.take(LONGEST_NAME).map(|letter| letter.map_or('-', char::from)).collect()
}

pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed: io::Result<Vec<_>> =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    match listed {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.with_context(|| format!("cannot read {}", folder.display())),
    }
}
