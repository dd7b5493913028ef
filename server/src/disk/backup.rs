//! `FILE.N.bak`: a name that no client lists, and that no later run reuses.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::base::display::inert;

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

fn named(path: &Path, number: u32) -> PathBuf {
    path.with_added_extension(format!("{number}.bak"))
}

fn highest_number(path: &Path) -> Option<u32> {
    let name = path.file_name()?.to_str()?;
    let number =
        |other: &str| other.strip_prefix(name)?.strip_prefix('.')?.strip_suffix(".bak")?.parse().ok();
    folder_of(path).read_dir().ok()?.flatten().filter_map(|entry| number(entry.file_name().to_str()?)).max()
}

pub fn last_backup(path: &Path) -> Option<PathBuf> {
    Some(named(path, highest_number(path)?))
}

/// A backup that stays, and so is numbered after all the others.
pub fn back_up(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    back_up_from(highest_number(path).map_or(1, |highest| highest.saturating_add(1)), path, bytes)
}

/// Saves `bytes` beside a file, with its permissions. The backup gets its name only once it is whole.
pub(super) fn back_up_from(mut number: u32, path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let folder = folder_of(path);
    // It starts out readable by its owner alone, as a transcript is.
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    file.as_file().sync_all()?;
    let backup = loop {
        let backup = named(path, number);
        match file.persist_noclobber(&backup) {
            Ok(_) => break backup,
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => {
                (file, number) = (taken.file, number + 1)
            }
            Err(failure) => return Err(failure.error),
        }
    };
    // Not every system lets a folder be synced.
    std::fs::File::open(folder).and_then(|folder| folder.sync_all()).ok();
    Ok(backup)
}

/// Once `restored` is back in its file, the backup before it is the last. What it replaced is kept under another name.
pub fn retire(restored: &Path, replaced: &Path) -> io::Result<PathBuf> {
    let mut names =
        (1..).map(|number| restored.with_extension("").with_extension(format!("{number}.undone")));
    let kept = names.find(|name| !name.exists()).unwrap_or_default();
    std::fs::rename(replaced, &kept)?;
    std::fs::remove_file(restored)?;
    Ok(kept)
}

pub fn backup_note(backup: &Path) -> String {
    format!(
        "The original is in {}. Quit Claude Code and resume to load the repair.",
        inert(&backup.to_string_lossy())
    )
}
