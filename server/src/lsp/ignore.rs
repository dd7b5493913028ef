//! Ignoring a rule for one file. JSON has no comments, so the entry goes into `turnlint.toml`.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, table, value};

use crate::analysis::Rule;
use crate::disk::{self, Original};
use crate::settings;

/// Adds the entry, and keeps the rest of the settings file as it is written.
pub fn ignore_rule(settings_path: &Path, file: &Path, rule: &Rule) -> Result<()> {
    let metadata = settings_path.metadata().ok();
    let text = match std::fs::read_to_string(settings_path) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        read => read?,
    };
    // A file that is already invalid is left alone, with an error that does not quote it.
    settings::Settings::parse(&text, settings_path)?;
    let mut settings: DocumentMut = text.parse()?;
    let ignores = settings.entry("per-file-ignores").or_insert_with(table).as_table_like_mut();
    let codes = ignores.and_then(|ignores| {
        ignores
            .entry(&settings::pattern_for(file, settings_path))
            .or_insert_with(|| value(Array::new()))
            .as_array_mut()
    });
    let codes = codes.context("`per-file-ignores` is not a table of lists")?;
    if !codes.iter().any(|code| code.as_str() == Some(rule.code)) {
        codes.push(rule.code);
    }
    let mut new = settings.to_string();
    if text.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    match &metadata {
        Some(metadata) => {
            disk::rewrite(Original { path: settings_path, bytes: text.as_bytes(), metadata }, new.as_bytes())
        }
        None => Ok(std::fs::write(settings_path, new)?),
    }
}
