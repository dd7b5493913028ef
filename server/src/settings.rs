//! `turnlint.toml`: finding it, reading it, and what it means for one file.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use dashmap::DashMap;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rustc_hash::FxBuildHasher;
use serde::Deserialize;

use crate::base::display::{alternatives, quote};
use crate::base::{Severity, secrets};
use crate::disk;
pub use crate::knowledge::clients::may_keep_config_in;
use crate::knowledge::clients::{self, Client, Dialect, FileBehaviour};
use crate::model::options::{ApiVersion, Options, Organization, Syntax};
use crate::rules::{self, Rule};

pub const FILE_NAME: &str = "turnlint.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SettingsFile {
    api_version: Option<ApiVersion>,
    exclude: Vec<String>,
    rules: BTreeMap<String, Level>,
    per_file_ignores: BTreeMap<String, Vec<String>>,
    mcp_clients: BTreeMap<String, String>,
    organization: Organization,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

#[derive(Debug, Default)]
pub struct Settings {
    /// The file that these came from, if any. Globs count from its folder.
    pub path: Option<PathBuf>,
    shared: Options,
    exclude: GlobSet,
    ignores: Vec<(GlobSet, Vec<&'static Rule>)>,
    clients: Vec<(GlobSet, &'static Client)>,
}

impl Settings {
    pub fn parse(text: &str, path: &Path) -> Result<Settings> {
        Settings::parse_unnamed(text, path).with_context(|| format!("invalid settings in {}", path.display()))
    }

    pub fn load(path: &Path) -> Result<Settings> {
        let text = disk::read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
        Settings::parse(&text, &absolute(path))
    }

    fn parse_unnamed(text: &str, path: &Path) -> Result<Settings> {
        let file: SettingsFile = toml::from_str(text).map_err(|error| without_source(error, text))?;
        let rule = |code: &String| rules::find(code).map_err(|error| anyhow!(error));
        let mut settings =
            Settings { path: Some(path.to_owned()), exclude: globs(&file.exclude)?, ..Settings::default() };
        settings.shared =
            Options { api_version: file.api_version, organization: file.organization, ..Options::default() };
        for (code, level) in &file.rules {
            let severity = match level {
                Level::Off => None,
                Level::Hint => Some(Severity::Hint),
                Level::Warning => Some(Severity::Warning),
                Level::Error => Some(Severity::Error),
            };
            settings.shared.levels.insert(rule(code)?.code, severity);
        }
        for (glob, codes) in file.per_file_ignores {
            settings.ignores.push((globs(&[glob])?, codes.iter().map(rule).collect::<Result<_>>()?));
        }
        // The longest pattern is taken to be the most specific.
        let mut overrides: Vec<_> = file.mcp_clients.into_iter().collect();
        overrides.sort_by_key(|(glob, _)| std::cmp::Reverse(glob.len()));
        for (glob, id) in overrides {
            let known = || alternatives(&clients::CLIENTS.iter().map(|client| client.id).collect::<Vec<_>>());
            let client = clients::by_id(&id)
                .ok_or_else(|| anyhow!("unknown MCP client {}; use {}", quote(&id), known()))?;
            settings.clients.push((globs(&[glob])?, client));
        }
        Ok(settings)
    }

    fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        relative(path, self.path.as_deref().unwrap_or(Path::new("")))
    }

    pub fn excludes(&self, path: &Path) -> bool {
        !self.exclude.is_empty() && self.exclude.is_match(self.relative(path))
    }

    /// The options for a file at an absolute path, or for text that has none.
    pub fn options_for(&self, path: Option<&Path>) -> Options {
        let mut options = self.shared.clone();
        let Some(path) = path else { return options };
        let relative = self.relative(path);
        options.syntax = Syntax::of_path(path).unwrap_or_default();
        let chosen = self.clients.iter().find(|(globs, _)| globs.is_match(relative));
        options.dialect = Dialect::of_path(&path.to_string_lossy(), chosen.map(|(_, client)| *client));
        if let Some(dialect) =
            options.dialect.as_mut().filter(|dialect| dialect.has(FileBehaviour::NEEDS_SERVERS_KEY))
            && path.with_file_name(".claude-plugin").join("plugin.json").is_file()
        {
            dialect.file = &clients::PLUGIN_FILE;
        }
        options.levels.extend(self.ignored_in(path).map(|rule| (rule.code, None)));
        options
    }

    /// Whether `[rules]` alone keeps a rule from running on this file.
    pub fn turns_off(&self, rule: &Rule, path: &Path) -> bool {
        self.shared.levels.get(rule.code) == Some(&None)
            && !self.ignored_in(path).any(|ignored| ignored == rule)
    }

    fn ignored_in(&self, path: &Path) -> impl Iterator<Item = &'static Rule> {
        let matching = self.ignores.iter().filter(move |(globs, _)| globs.is_match(self.relative(path)));
        matching.flat_map(|(_, rules)| rules).copied()
    }
}

/// The cause of an error, its key and its line, but no value: a key may have been pasted into the file.
fn without_source(mut error: toml::de::Error, text: &str) -> anyhow::Error {
    let line = error.span().map(|span| text.as_bytes()[..span.start].split(|&byte| byte == b'\n').count());
    error.set_input(None);
    let mut cause = error.to_string();
    let quotes_value =
        ["invalid type:", "invalid value:", "unknown variant"].iter().any(|start| cause.starts_with(start));
    if let Some(end) = cause.rfind(", expected ").filter(|_| quotes_value) {
        cause.drain(..end + ", ".len());
    }
    let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
    anyhow!("{place}{}", secrets::mask_tokens(cause.trim_end()).replace('\n', " "))
}

/// An absolute path as the patterns in a settings file see it: from that file's folder, or else from the root.
fn relative<'p>(path: &'p Path, settings_path: &Path) -> &'p Path {
    let mut folders = settings_path.parent().into_iter().chain(path.ancestors().last());
    folders.find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(path)
}

/// The pattern that matches one file and no other.
pub fn pattern_for(path: &Path, settings_path: &Path) -> String {
    let pattern = globset::escape(
        &relative(path, settings_path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
    );
    if pattern.contains('/') { pattern } else { format!("./{pattern}") }
}

/// As in `.gitignore`, a pattern with no inner `/` matches at any depth, and a folder covers what it holds.
fn globs(patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let pattern = pattern.trim_end_matches('/');
        let anchored = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
            Some(rest) => rest.to_owned(),
            None if pattern.contains('/') => pattern.to_owned(),
            None => format!("**/{pattern}"),
        };
        for glob in [format!("{anchored}/**"), anchored] {
            set.add(GlobBuilder::new(&glob).literal_separator(true).build()?);
        }
    }
    Ok(set.build()?)
}

/// The path from the root, with `.` and `..` resolved as text so that links keep the name they were given.
pub fn absolute(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}

/// The `turnlint.toml` in a folder or the nearest one above it.
pub fn nearest(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
}

/// The settings of many folders, each file read once.
pub struct Cache {
    /// Given outright, these stand for every folder.
    fixed: Option<Arc<Settings>>,
    by_folder: DashMap<OsString, Result<Arc<Settings>, String>, FxBuildHasher>,
}

impl Cache {
    pub fn new(config: Option<&Path>) -> Result<Cache> {
        Ok(Cache {
            fixed: config.map(Settings::load).transpose()?.map(Arc::new),
            by_folder: DashMap::default(),
        })
    }

    pub fn for_folder(&self, folder: &Path) -> Result<Arc<Settings>, String> {
        if let Some(settings) = &self.fixed {
            return Ok(Arc::clone(settings));
        }
        if let Some(known) = self.by_folder.get(folder.as_os_str()) {
            return known.clone();
        }
        let path = folder.join(FILE_NAME);
        let settings = match folder.parent() {
            _ if path.is_file() => Settings::load(&path).map(Arc::new).map_err(|error| format!("{error:#}")),
            Some(parent) => self.for_folder(parent),
            None => Ok(Arc::default()),
        };
        self.by_folder.insert(folder.into(), settings.clone());
        settings
    }
}
