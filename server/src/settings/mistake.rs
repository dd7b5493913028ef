//! What is wrong with a settings file, and where.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::base::secrets;

#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub path: PathBuf,
    /// Counted from 0. `None` if the file could not be read.
    pub line: Option<usize>,
    pub cause: String,
}

impl Mistake {
    pub(super) fn at(path: &Path, text: &str, span: Option<Range<usize>>, cause: String) -> Mistake {
        let line =
            span.map(|span| text.as_bytes()[..span.start].iter().filter(|&&byte| byte == b'\n').count());
        Mistake {
            path: path.to_owned(),
            line,
            cause: secrets::mask_tokens(cause.trim_end()).replace('\n', " "),
        }
    }

    /// It names the key but not the value, since a credential may have been pasted into the file.
    pub(super) fn of_toml(path: &Path, text: &str, mut error: toml::de::Error) -> Mistake {
        error.set_input(None);
        let mut cause = error.to_string();
        let quotes_value = ["invalid type:", "invalid value:", "unknown variant"]
            .iter()
            .any(|start| cause.starts_with(start));
        if quotes_value && let Some(end) = cause.rfind(", expected ") {
            cause.drain(..end + ", ".len());
        }
        Mistake::at(path, text, error.span(), cause)
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (path, cause) = (self.path.display(), &self.cause);
        match self.line {
            Some(line) => write!(formatter, "invalid settings in {path}: line {}: {cause}", line + 1),
            None => write!(formatter, "cannot read {path}: {cause}"),
        }
    }
}

impl std::error::Error for Mistake {}
