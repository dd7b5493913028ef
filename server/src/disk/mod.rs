//! Replacing a file so that a crash, a full disk or another writer loses nothing.

use std::fs::{File, Metadata};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

/// Saves `original` beside the file, under a name that no client lists and no later run reuses, and then replaces it.
pub fn replace_with_backup(path: &Path, original: &str, text: &str, seen: &Metadata) -> Result<PathBuf> {
    let mut options = File::options();
    options.write(true).create_new(true);
    // A private transcript must not be readable by others even for a moment.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut number = 1;
    let (backup, mut file) = loop {
        let backup = path.with_added_extension(format!("{number}.bak"));
        match options.open(&backup) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            opened => break (backup, opened.context("cannot save a backup")?),
        }
    };
    let saved = file
        .write_all(original.as_bytes())
        .and_then(|()| file.sync_all())
        .and_then(|()| file.set_permissions(seen.permissions()));
    drop(file);
    let outcome = saved.context("cannot save a backup").and_then(|()| replace(path, text, seen));
    if outcome.is_err() {
        std::fs::remove_file(&backup).ok();
    }
    outcome.map(|()| backup)
}

/// `seen` is the file's metadata from before it was read.
pub fn replace(path: &Path, text: &str, seen: &Metadata) -> Result<()> {
    // Renaming over a link would cut it, and renaming over a read-only file would succeed.
    let path = &path.canonicalize()?;
    ensure!(!seen.permissions().readonly(), "the file is read-only");
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()?;
    let now = path.metadata()?;
    ensure!(
        (now.len(), now.modified()?) == (seen.len(), seen.modified()?),
        "the file changed while it was being checked"
    );
    Ok(file.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_grew_is_left_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.jsonl");
        std::fs::write(&path, "one\n").unwrap();
        let seen = path.metadata().unwrap();
        std::fs::write(&path, "one\ntwo\n").unwrap();

        let error = replace_with_backup(&path, "one\n", "fixed\n", &seen).unwrap_err();

        assert!(error.to_string().contains("changed"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "one\ntwo\n");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
