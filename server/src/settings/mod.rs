//! `turnlint.toml`: finding it, reading it, and what it means for one file.

mod cache;
mod mistake;
mod patterns;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use cache::Cache;
pub use mistake::Mistake;
use patterns::{Patterns, relative};
pub use patterns::{absolute, pattern_for};
use serde::Deserialize;
use toml::Spanned;

use crate::base::Severity;
use crate::base::display::{alternatives, quote};
pub use crate::knowledge::clients::may_keep_config_in;
use crate::knowledge::clients::{self, Client, Dialect, FileBehaviour};
use crate::model::options::{ApiVersion, Options, Organization, Syntax};
use crate::rules::{self, Rule};

pub const FILE_NAME: &str = "turnlint.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct SettingsFile {
    api_version: Option<ApiVersion>,
    exclude: Vec<Spanned<String>>,
    rules: BTreeMap<Spanned<String>, Level>,
    per_file_ignores: BTreeMap<Spanned<String>, Vec<Spanned<String>>>,
    mcp_clients: BTreeMap<Spanned<String>, Spanned<String>>,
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
    /// The file that these came from, if any. Patterns count from its folder.
    pub path: Option<PathBuf>,
    shared: Options,
    exclude: Patterns,
    ignores: Vec<(Patterns, Vec<&'static Rule>)>,
    clients: Vec<(Patterns, &'static Client)>,
}

impl Settings {
    pub fn parse(text: &str, path: &Path) -> Result<Settings, Mistake> {
        let file: SettingsFile = toml::from_str(text).map_err(|error| Mistake::of_toml(path, text, error))?;
        let at = |value: &Spanned<String>, cause: String| Mistake::at(path, text, Some(value.span()), cause);
        let rule = |code: &Spanned<String>| rules::find(code.get_ref()).map_err(|cause| at(code, cause));
        let patterns = |all: &[Spanned<String>]| {
            Patterns::new(all.iter().map(|pattern| pattern.get_ref().as_str()))
                .map_err(|(index, cause)| at(&all[index], cause))
        };
        let mut settings = Settings {
            path: Some(path.to_owned()),
            exclude: patterns(&file.exclude)?,
            ..Settings::default()
        };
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
        for (pattern, codes) in file.per_file_ignores {
            settings.ignores.push((patterns(&[pattern])?, codes.iter().map(rule).collect::<Result<_, _>>()?));
        }
        // The longest pattern is taken to be the most specific.
        let mut overrides: Vec<_> = file.mcp_clients.into_iter().collect();
        overrides.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.get_ref().len()));
        for (pattern, id) in overrides {
            let known = || alternatives(&clients::CLIENTS.iter().map(|client| client.id).collect::<Vec<_>>());
            let client = clients::by_id(id.get_ref()).ok_or_else(|| {
                at(&id, format!("unknown MCP client {}; use {}", quote(id.get_ref()), known()))
            })?;
            settings.clients.push((patterns(&[pattern])?, client));
        }
        Ok(settings)
    }

    fn relative<'p>(&self, path: &'p Path) -> &'p Path {
        relative(path, self.path.as_deref().unwrap_or(Path::new("")))
    }

    pub fn excludes(&self, path: &Path) -> bool {
        self.exclude.cover(self.relative(path))
    }

    /// The options for a file at an absolute path, or for text that has none.
    pub fn options_for(&self, path: Option<&Path>) -> Options {
        let mut options = self.shared.clone();
        let Some(path) = path else { return options };
        let relative = self.relative(path);
        options.syntax = Syntax::of_path(path).unwrap_or_default();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        options.is_named_as_request =
            ["request", "claude", "anthropic"].iter().any(|word| stem.contains(word));
        let chosen = self.clients.iter().find(|(patterns, _)| patterns.cover(relative));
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
        let matching = self.ignores.iter().filter(move |(patterns, _)| patterns.cover(self.relative(path)));
        matching.flat_map(|(_, rules)| rules).copied()
    }
}
