//! Everything other than its text that decides a file's findings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::base::Severity;
use crate::knowledge::clients::Dialect;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub syntax: Syntax,
    /// Where the file first had bytes that are not UTF-8, which its text no longer shows.
    pub first_invalid_byte: Option<u32>,
    /// The MCP client that the file's path names.
    pub dialect: Option<Dialect>,
    /// Whether its name is one such as `request.json`, which is enough for completion.
    pub is_named_as_request: bool,
    pub api_version: Option<ApiVersion>,
    /// Where the text was sent, for a request inside a recording.
    pub endpoint: Option<Endpoint>,
    /// Whether more than its path shows that. Other services have a `/v1/messages` too.
    pub is_sent_to_claude: bool,
    pub organization: Organization,
    /// Calls that the user knows to have failed.
    pub failed_calls: Vec<String>,
    /// Rules whose level is set, by code. `None` is off.
    pub levels: BTreeMap<&'static str, Option<Severity>>,
}

impl Options {
    pub fn runs(&self, code: &str) -> bool {
        self.levels.get(code) != Some(&None)
    }
}

/// What the file's extension says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// JSON, or JSONL if the text turns out to be.
    #[default]
    Json,
    /// The same, where comments and trailing commas are meant.
    Jsonc,
    Lines,
    /// Server-sent events.
    Events,
    Yaml,
}

impl Syntax {
    pub fn of_path(path: &Path) -> Option<Syntax> {
        Syntax::of_extension(path.extension()?.to_str()?)
    }

    pub fn of_extension(extension: &str) -> Option<Syntax> {
        match extension.to_ascii_lowercase().as_str() {
            "json" | "har" => Some(Syntax::Json),
            "jsonc" | "code-workspace" => Some(Syntax::Jsonc),
            "jsonl" | "ndjson" => Some(Syntax::Lines),
            "sse" => Some(Syntax::Events),
            "yaml" | "yml" => Some(Syntax::Yaml),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
pub enum ApiVersion {
    #[serde(rename = "2023-06-01")]
    V2023,
    #[serde(rename = "2026-10-21")]
    V2026,
}

impl ApiVersion {
    /// From a header, or from the body of a Bedrock or Vertex request.
    pub fn named(name: &str) -> Option<ApiVersion> {
        match name {
            _ if name.ends_with("2026-10-21") => Some(ApiVersion::V2026),
            "2023-06-01" | "bedrock-2023-05-31" | "vertex-2023-10-16" => Some(ApiVersion::V2023),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endpoint {
    Create,
    CountTokens,
    Batch,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Organization {
    pub zero_data_retention: bool,
    pub allowed_domains: Option<Vec<String>>,
    pub blocked_domains: Vec<String>,
}
