//! Which files a `check` covers.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, IncrementalIgnore, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use super::report::Report;
use crate::analysis::Syntax;
use crate::base::display::inert;
use crate::settings::{self, Cache};

pub struct Input {
    pub absolute: PathBuf,
    /// Found in a folder, rather than named outright.
    pub is_found: bool,
    /// As the user would write it.
    pub shown: PathBuf,
}

impl Input {
    pub fn named(path: &Path) -> Input {
        Input { absolute: settings::absolute(path), is_found: false, shown: path.to_owned() }
    }

    fn found(path: &Path, folder: &Input) -> Input {
        let absolute = folder.absolute.join(path.strip_prefix(&folder.shown).unwrap_or(path));
        Input { absolute, is_found: true, shown: path.strip_prefix(".").unwrap_or(path).to_owned() }
    }

    pub fn folder(&self) -> &Path {
        self.absolute.parent().unwrap_or(&self.absolute)
    }

    /// A broken `turnlint.toml` excludes nothing, and is reported when a file needs it.
    pub fn is_excluded(&self, settings: &Cache) -> bool {
        settings.for_folder(self.folder()).is_ok_and(|settings| settings.excludes(&self.absolute))
    }
}

pub const EXCLUDED: &str = "`exclude` in turnlint.toml covers it";

pub fn skip_note(path: &Path, why: &str) -> String {
    format!("Skipped {}: {why}.", inert(&path.to_string_lossy()))
}

enum Found {
    File(Input),
    Skipped(String),
    Failure(String),
}

/// One thread's part in the walk of a folder.
struct Visitor<'w> {
    folder: &'w Input,
    settings: &'w Cache,
    gitignore: IncrementalIgnore,
    lists_skipped: bool,
    found: &'w mpsc::Sender<Found>,
}

/// Hands `work` the files as they are found, each once, and tells the report what was skipped or could not be listed.
pub fn stream<T>(
    paths: &[PathBuf],
    settings: &Cache,
    lists_skipped: bool,
    report: &mut Report,
    work: impl FnOnce(&mut (dyn Iterator<Item = Input> + Send)) -> T,
) -> T {
    let (folders, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
    let (sender, receiver) = mpsc::channel();
    let found = receiver.into_iter().filter_map(|found| {
        match found {
            Found::File(input) => return Some(input),
            Found::Skipped(note) => report.notes.push(note),
            Found::Failure(failure) => report.failures.push(failure),
        }
        None
    });
    let mut seen = FxHashSet::default();
    let mut inputs = (files.into_iter().map(|path| Input::named(path)).chain(found))
        .filter(|input| paths.len() == 1 || seen.insert(input.absolute.clone()));
    let done = std::thread::scope(|scope| {
        scope.spawn(move || {
            folders.into_iter().for_each(|folder| walk(folder, settings, lists_skipped, &sender))
        });
        work(&mut inputs)
    });
    report.notes.sort_unstable();
    done
}

fn walk(folder: &Path, settings: &Cache, lists_skipped: bool, found: &mpsc::Sender<Found>) {
    // Hidden folders such as `.cursor` hold configs, and a checkout need not have its `.git`.
    let matchers = WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        .git_global(false)
        .require_git(false)
        .build_matchers();
    let everything = WalkBuilder::new(folder).standard_filters(false).build_parallel();
    let folder = &Input::named(folder);
    everything.run(|| {
        let mut visitor = Visitor { folder, settings, gitignore: matchers[0].clone(), lists_skipped, found };
        Box::new(move |entry| visitor.visit(entry))
    });
}

impl Visitor<'_> {
    fn visit(&mut self, entry: Result<DirEntry, ignore::Error>) -> WalkState {
        let entry = match entry {
            Ok(entry) if entry.depth() == 0 => return WalkState::Continue,
            Ok(entry) if entry.file_name() == ".git" => return WalkState::Skip,
            Ok(entry) => entry,
            Err(error) => return self.send(Found::Failure(format!("cannot list {error}"))),
        };
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let is_file = || entry.file_type().is_some_and(|kind| kind.is_file()) || entry.path().is_file();
        if !is_folder && Syntax::of_path(entry.path()).is_none() {
            return self.skip(&entry, "turnlint does not look for files with this extension");
        }
        if !is_folder && !is_file() {
            return self.skip(&entry, "it is not a regular file");
        }
        let input = Input::found(entry.path(), self.folder);
        if input.is_excluded(self.settings) {
            return self.skip(&entry, EXCLUDED);
        }
        let relative = entry.path().strip_prefix(&self.folder.shown).unwrap_or(entry.path());
        if self.gitignore.matched(relative, is_folder).is_ignore()
            && !self.is_read_by_a_client(&input, is_folder)
        {
            return self.skip(&entry, ".gitignore covers it");
        }
        if is_folder { WalkState::Continue } else { self.send(Found::File(input)) }
    }

    /// People keep their configs out of Git because of the keys in them, and the client loads them all the same.
    fn is_read_by_a_client(&self, input: &Input, is_folder: bool) -> bool {
        if is_folder {
            return settings::may_keep_config_in(&input.absolute);
        }
        let settings = self.settings.for_folder(input.folder());
        settings.is_ok_and(|settings| settings.options_for(Some(&input.absolute)).dialect.is_some())
    }

    fn skip(&self, entry: &DirEntry, why: &str) -> WalkState {
        if self.lists_skipped {
            self.send(Found::Skipped(skip_note(&Input::found(entry.path(), self.folder).shown, why)));
        }
        WalkState::Skip
    }

    fn send(&self, found: Found) -> WalkState {
        self.found.send(found).map_or(WalkState::Quit, |()| WalkState::Continue)
    }
}
