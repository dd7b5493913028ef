//! How much a finding weighs.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Hint => "hint",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }

    /// An error where the file proves it, and a warning otherwise.
    pub fn error_if(proven: bool) -> Severity {
        if proven { Severity::Error } else { Severity::Warning }
    }
}
