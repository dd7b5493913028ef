//! Paths, and the patterns that match them.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// An absolute path as the patterns in a settings file see it: from that file's folder, or else from the root.
pub fn relative<'p>(path: &'p Path, settings_path: &Path) -> &'p Path {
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
pub fn globs(patterns: &[String]) -> Result<GlobSet> {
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
