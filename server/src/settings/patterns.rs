//! Paths, and the patterns that match them.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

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

/// Patterns as in `.gitignore`, except that each is only ever a pattern, and matches files and folders alike.
#[derive(Debug)]
pub struct Patterns(Gitignore);

impl Patterns {
    /// An error has the index of the pattern at fault.
    pub fn new<'p>(patterns: impl Iterator<Item = &'p str>) -> Result<Patterns, (usize, String)> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for (index, pattern) in patterns.map(|pattern| pattern.trim_end_matches('/')).enumerate() {
            let line = match pattern.strip_prefix('.').filter(|rest| rest.starts_with('/')) {
                Some(anchored) => anchored.to_owned(),
                None if pattern.is_empty() => "*".to_owned(),
                // Neither a comment nor an exception.
                None if pattern.starts_with(['#', '!']) => format!("\\{pattern}"),
                None => pattern.to_owned(),
            };
            // Git would drop a space at the end.
            builder
                .add_line(None, &line.strip_suffix(' ').map_or(line.clone(), |start| format!("{start}[ ]")))
                .map_err(|error| (index, error.to_string()))?;
        }
        builder.build().map(Patterns).map_err(|error| (0, error.to_string()))
    }

    /// Whether they match a relative path, or a folder that holds it.
    pub fn cover(&self, path: &Path) -> bool {
        !self.0.is_empty()
            && path.ancestors().any(|part| part != "" && self.0.matched(part, false).is_ignore())
    }
}

impl Default for Patterns {
    fn default() -> Patterns {
        Patterns(Gitignore::empty())
    }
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
