//! Writing over a file that another program may append to at any moment.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};

/// A file as it was read.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    pub path: &'a Path,
    pub bytes: &'a [u8],
    /// From before the bytes were read.
    pub metadata: &'a Metadata,
}

pub struct Overwriter<'a> {
    file: File,
    /// Where the old and the new text first differ, and the new text from there on.
    start: u64,
    new: &'a [u8],
    /// What others appended before the room was reserved.
    appended: Vec<u8>,
    /// The end of the bytes that may be written over. What lies beyond is somebody else's.
    end: u64,
}

impl<'a> Overwriter<'a> {
    /// Makes room for the new text. On failure the file says what it did before.
    pub fn reserve(original: Original, new: &'a [u8]) -> Result<Overwriter<'a>> {
        let file = File::options().read(true).write(true).open(original.path)?;
        let (then, now) = (original.metadata, file.metadata()?);
        ensure!(
            (now.len(), now.modified()?) == (original.bytes.len() as u64, then.modified()?),
            "the file changed while it was being checked"
        );
        let start = original.bytes.iter().zip(new).take_while(|(old, new)| old == new).count();
        let mut overwriter = Overwriter {
            file,
            start: start as u64,
            new: &new[start..],
            appended: Vec::new(),
            end: now.len(),
        };
        if new.len() > original.bytes.len() {
            overwriter
                .grow(File::options().append(true).open(original.path)?, new.len() - original.bytes.len())?;
        }
        Ok(overwriter)
    }

    /// One appending write cannot land on another's record, and line breaks do no harm if it gets no further.
    fn grow(&mut self, mut appender: File, by: usize) -> Result<()> {
        let written = appender.write(&vec![b'\n'; by])?;
        let end = appender.stream_position()?;
        if written < by {
            if self.file.metadata()?.len() == end {
                self.file.set_len(end - written as u64)?;
            }
            bail!("there is no room for the file to grow");
        }
        self.appended = self.read(self.end, end - by as u64)?;
        self.end = end;
        Ok(())
    }

    pub fn write(mut self) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.start))?;
        self.file.write_all(self.new)?;
        self.file.write_all(&self.appended)?;
        let mut filled = self.start + (self.new.len() + self.appended.len()) as u64;
        // A text that is shorter leaves a gap, across which anything that is appended must be moved.
        while filled < self.end {
            let length = self.file.metadata()?.len();
            if length <= self.end {
                self.file.set_len(filled)?;
                break;
            }
            let appended = self.read(self.end, length)?;
            self.file.seek(SeekFrom::Start(filled))?;
            self.file.write_all(&appended)?;
            (filled, self.end) = (filled + appended.len() as u64, length);
        }
        self.file.sync_all()
    }

    fn read(&mut self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; end.saturating_sub(start) as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "one\ntwo\n";

    /// Runs a rewrite step by step, and returns the file.
    fn rewritten(steps: impl Fn(&Path, Original)) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, OLD).unwrap();
        let metadata = file.path().metadata().unwrap();
        steps(file.path(), Original { path: file.path(), bytes: OLD.as_bytes(), metadata: &metadata });
        std::fs::read_to_string(&file).unwrap()
    }

    fn appender(path: &Path) -> File {
        File::options().append(true).open(path).unwrap()
    }

    #[test]
    fn a_file_that_grew_since_it_was_read_is_left_untouched() {
        let text = rewritten(|path, original| {
            appender(path).write_all(b"late\n").unwrap();
            assert!(
                crate::disk::rewrite_transcript(original, b"new\n")
                    .unwrap_err()
                    .to_string()
                    .contains("changed")
            );
            assert!(!path.with_added_extension("1.bak").exists());
        });
        assert_eq!(text, "one\ntwo\nlate\n");
    }

    #[test]
    fn a_record_that_is_appended_during_the_write_follows_the_new_text() {
        for new in ["one\n", "one\nTWO\n", "one\ntwo and more\n"] {
            let text = rewritten(|path, original| {
                let overwriter = Overwriter::reserve(original, new.as_bytes()).unwrap();
                appender(path).write_all(b"late\n").unwrap();
                overwriter.write().unwrap();
            });
            assert_eq!(text, format!("{new}late\n"));
        }
    }

    #[test]
    fn so_does_one_that_lands_just_before_the_file_grows() {
        let text = rewritten(|path, original| {
            let mut overwriter =
                Overwriter { new: b"three\n", ..Overwriter::reserve(original, OLD.as_bytes()).unwrap() };
            appender(path).write_all(b"late\n").unwrap();
            overwriter.grow(appender(path), overwriter.new.len()).unwrap();
            overwriter.write().unwrap();
        });
        assert_eq!(text, "one\ntwo\nthree\nlate\n");
    }
}
