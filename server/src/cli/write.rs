//! Replacing a file so that a crash, a full disk or another writer loses nothing.

use std::fs::Metadata;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use atomic_write_file::AtomicWriteFile;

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

        let error = replace(&path, "fixed\n", &seen).unwrap_err();

        assert!(error.to_string().contains("changed"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "one\ntwo\n");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
