//! Everything other than its text that decides a file's findings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::finding::Severity;
use crate::knowledge::clients::Dialect;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub syntax: Syntax,
    /// The MCP client that the file's path names.
    pub dialect: Option<Dialect>,
    pub api_version: Option<ApiVersion>,
    pub organization: Organization,
    /// Calls that the user knows to have failed.
    pub failed_calls: Vec<String>,
    /// Rules whose level is set, by code. `None` is off.
    pub levels: BTreeMap<&'static str, Option<Severity>>,
}

/// What the file's extension says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// JSON, or JSONL if the text turns out to be.
    #[default]
    Json,
    Lines,
}

impl Syntax {
    pub fn of_path(path: &Path) -> Option<Syntax> {
        Syntax::of_extension(path.extension()?.to_str()?)
    }

    pub fn of_extension(extension: &str) -> Option<Syntax> {
        match extension.to_ascii_lowercase().as_str() {
            "json" | "jsonc" | "code-workspace" => Some(Syntax::Json),
            "jsonl" | "ndjson" => Some(Syntax::Lines),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum ApiVersion {
    #[serde(rename = "2023-06-01")]
    V2023,
    #[serde(rename = "2026-10-21")]
    V2026,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Organization {
    pub zero_data_retention: bool,
    pub allowed_domains: Option<Vec<String>>,
    pub blocked_domains: Vec<String>,
}
