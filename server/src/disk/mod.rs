//! Reading a file as text, and changing it so that a kill, a full disk or another writer loses nothing.
//!
//! The file is rewritten where it is. A new file renamed over it would lose its hard links, its owner and its
//! attributes, and whatever a program that had just opened the old one went on to write.

mod backup;
mod decode;
mod overwrite;
mod writers;

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
pub use backup::{back_up, backup_note};
pub use decode::{Decoded, decode, encode_lines, read_text};
pub use overwrite::Original;
use overwrite::Overwriter;
pub use writers::refuse_if_being_written;

/// The backup is there only while the file is being written.
pub fn rewrite(original: Original, new: &[u8]) -> Result<()> {
    let backup = rewrite_with_backup(original, new)?;
    std::fs::remove_file(&backup).with_context(|| format!("cannot remove {}", backup.display()))
}

pub fn rewrite_with_backup(original: Original, new: &[u8]) -> Result<PathBuf> {
    ensure!(!original.metadata.permissions().readonly(), "the file is read-only");
    let backup = back_up(original.path, original.bytes).context("cannot save a backup")?;
    let overwriter =
        Overwriter::reserve(original, new).inspect_err(|_| drop(std::fs::remove_file(&backup)))?;
    if let Err(error) = overwriter.write() {
        bail!("the file is half written ({error}), and the original is in {}", backup.display());
    }
    Ok(backup)
}
