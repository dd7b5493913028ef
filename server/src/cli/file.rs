//! Reading a file or standard input.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::base::text::MAX_FILE_BYTES;
use crate::disk::{self, Decoded};

/// Enough of a file that is too large to tell whether it is ours.
const SAMPLE_BYTES: u64 = 1 << 20;

pub struct Source {
    pub bytes: Vec<u8>,
    /// Whether `bytes` are only the start of a file past the size limit.
    pub is_too_large: bool,
    /// `None` for standard input.
    pub metadata: Option<Metadata>,
}

impl Source {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Source> {
        if path == "-" {
            return Source::read(std::io::stdin().lock(), None).context("cannot read standard input");
        }
        // Opening would wait for ever on a pipe with no writer.
        let is_special = path.metadata().is_ok_and(|metadata| !metadata.is_file());
        ensure!(
            !is_special,
            "cannot read {}: it is not a regular file; to read a stream, pipe it to `-`",
            path.display()
        );
        Source::open_regular(path)
    }

    pub fn open_regular(path: &Path) -> Result<Source> {
        let read = || {
            let file = File::open(path)?;
            Source::read(&file, Some(file.metadata()?))
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn decode(&self) -> Result<Decoded<'_>> {
        let decoded = disk::decode(&self.bytes);
        ensure!(
            decoded.text.len() as u64 <= MAX_FILE_BYTES,
            "as UTF-8 it is larger than {} GiB",
            MAX_FILE_BYTES >> 30
        );
        Ok(decoded)
    }

    /// The bytes of a new text for this file, which was read as `old`. Only a transcript may have been torn inside a character.
    pub fn encode<'n>(&self, old: &Decoded, new: &'n str, is_transcript: bool) -> Result<Cow<'n, [u8]>> {
        let bytes = match old.text {
            Cow::Borrowed(_) => Some(new.as_bytes().into()),
            _ if is_transcript && old.first_invalid.is_some() => {
                disk::encode_lines(&self.bytes, new).map(Cow::Owned)
            }
            _ => None,
        };
        bytes.context("it is not UTF-8, and rewriting it would change other bytes")
    }

    /// The whole text, for commands that have no use for part of it.
    pub fn open_whole(path: &Path) -> Result<String> {
        let source = Source::open(path)?;
        source.ensure_whole(path)?;
        Ok(source.decode()?.text.into_owned())
    }

    pub fn ensure_whole(&self, path: &Path) -> Result<()> {
        ensure!(!self.is_too_large, "{} is larger than {} GiB", path.display(), MAX_FILE_BYTES >> 30);
        Ok(())
    }

    fn read(reader: impl Read, metadata: Option<Metadata>) -> Result<Source> {
        let size = metadata.as_ref().map_or(0, Metadata::len);
        let wanted = match size {
            0 => MAX_FILE_BYTES + 1,
            1..=MAX_FILE_BYTES => size,
            _ => SAMPLE_BYTES,
        };
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size.min(wanted) as usize)?;
        reader.take(wanted).read_to_end(&mut bytes)?;
        let is_too_large = size.max(bytes.len() as u64) > MAX_FILE_BYTES;
        if is_too_large {
            bytes.truncate(SAMPLE_BYTES as usize);
        }
        Ok(Source { bytes, is_too_large, metadata })
    }
}
