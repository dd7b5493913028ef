//! Which files a `check` covers.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashSet;

use crate::options::Syntax;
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

/// Hands `work` the files as they are found, each once, and adds what could not be listed to `failures`.
pub fn stream<T>(
    paths: &[PathBuf],
    settings: &Cache,
    failures: &mut Vec<String>,
    work: impl FnOnce(&mut (dyn Iterator<Item = Input> + Send)) -> T,
) -> T {
    let (folders, files): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
    let (sender, receiver) = mpsc::channel();
    let found = receiver.into_iter().filter_map(|found: Result<Input, ignore::Error>| {
        found.map_err(|error| failures.push(format!("cannot list {error}"))).ok()
    });
    let mut seen = FxHashSet::default();
    let mut inputs = (files.into_iter().map(|path| Input::named(path)).chain(found))
        .filter(|input| paths.len() == 1 || seen.insert(input.absolute.clone()));
    std::thread::scope(|scope| {
        scope.spawn(move || folders.into_iter().for_each(|folder| walk(folder, settings, &sender)));
        work(&mut inputs)
    })
}

fn walk(folder: &Path, settings: &Cache, found: &mpsc::Sender<Result<Input, ignore::Error>>) {
    // Hidden folders such as `.cursor` hold configs, and a checkout need not have its `.git`.
    let walk = WalkBuilder::new(folder)
        .hidden(false)
        .ignore(false)
        .git_global(false)
        .require_git(false)
        .build_parallel();
    let folder = Input::named(folder);
    walk.run(|| Box::new(|entry| visit(entry, &folder, settings, found)));
}

fn visit(
    entry: Result<DirEntry, ignore::Error>,
    folder: &Input,
    settings: &Cache,
    found: &mpsc::Sender<Result<Input, ignore::Error>>,
) -> WalkState {
    let report = |result| found.send(result).map_or(WalkState::Quit, |()| WalkState::Continue);
    let entry = match entry {
        Ok(entry) => entry,
        Err(error) => return report(Err(error)),
    };
    let Some(kind) = entry.file_type().filter(|_| entry.depth() > 0) else { return WalkState::Continue };
    let is_candidate =
        || Syntax::of_path(entry.path()).is_some() && (kind.is_file() || entry.path().is_file());
    if !kind.is_dir() && !is_candidate() {
        return WalkState::Continue;
    }
    let input = Input::found(entry.path(), folder);
    if entry.file_name() == ".git" || input.is_excluded(settings) {
        WalkState::Skip
    } else if kind.is_dir() {
        WalkState::Continue
    } else {
        report(Ok(input))
    }
}
