//! Reading a file as text, and changing it so that a kill, a full disk or another writer loses nothing.
//!
//! The file is rewritten where it is. A new file renamed over it would lose its hard links, its owner and its
//! attributes, and whatever a program that had just opened the old one went on to write.

mod backup;
mod claude_home;
mod decode;
mod overwrite;
mod running;
mod writers;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub use backup::{back_up, backup_note, last_backup, retire};
pub use claude_home::{ClaudeHome, project_name};
pub use decode::{Decoded, decode, encode_lines, read_text};
pub use overwrite::Original;
use overwrite::Overwriter;
pub use running::refuse_if_running;
pub use writers::refuse_if_being_written;

/// The backup is there only while the file is being written.
pub fn rewrite(original: Original, new: &[u8]) -> Result<()> {
    let backup = overwrite(original, new, |path, bytes| backup::back_up_from(1, path, bytes))?;
    std::fs::remove_file(&backup).with_context(|| format!("cannot remove {}", backup.display()))
}

/// A transcript is not under version control, and a client that holds it in memory would not see the change.
pub fn rewrite_transcript(original: Original, new: &[u8]) -> Result<PathBuf> {
    refuse_if_running(original.path)?;
    overwrite(original, new, back_up)
}

fn overwrite(
    original: Original,
    new: &[u8],
    back_up: fn(&Path, &[u8]) -> io::Result<PathBuf>,
) -> Result<PathBuf> {
    ensure!(!original.metadata.permissions().readonly(), "the file is read-only");
    let backup = back_up(original.path, original.bytes).context("cannot save a backup")?;
    let overwriter =
        Overwriter::reserve(original, new).inspect_err(|_| drop(std::fs::remove_file(&backup)))?;
    if let Err(error) = overwriter.write() {
        bail!("the file is half written ({error}), and the original is in {}", backup.display());
    }
    Ok(backup)
}
