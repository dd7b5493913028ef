//! `FILE.N.bak`: a name that no client lists, and that no later run reuses.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::base::display::inert;

/// Saves `bytes` beside a file, with its permissions. The backup gets its name only once it is whole.
pub fn back_up(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    // It starts out readable by its owner alone, as a transcript is.
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(path.metadata()?.permissions())?;
    file.as_file().sync_all()?;
    let mut number = 1;
    let backup = loop {
        let backup = path.with_added_extension(format!("{number}.bak"));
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

pub fn backup_note(backup: &Path) -> String {
    format!(
        "The original is in {}. Quit Claude Code and resume to load the repair.",
        inert(&backup.to_string_lossy())
    )
}
