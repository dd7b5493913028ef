//! From what a person typed, or the folder that they are in, to files.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::Arguments;
use crate::analysis::rescue;
use crate::disk::{ClaudeHome, project_name};

/// The first message comes after a few lines of bookkeeping.
const MOST_LINES_BEFORE_A_MESSAGE: usize = 200;

pub struct Found {
    pub files: Vec<PathBuf>,
    /// What to say if none of them is a conversation.
    pub absence: String,
}

pub fn conversations(arguments: &Arguments) -> Result<Found> {
    if let Some(path) = arguments.conversation.as_ref().filter(|path| path.exists()) {
        ensure!(
            !path.is_dir(),
            "{} is a folder; run `turnlint rescue` in it, or name a file",
            path.display()
        );
        ensure!(path.is_file(), "{} is not a regular file", path.display());
        return Ok(only(path.clone()));
    }
    let home = ClaudeHome::find()?;
    let (files, projects) = (home.conversations()?, home.projects());
    match &arguments.conversation {
        Some(id) => by_id(id, files, &projects),
        None if arguments.all => {
            Ok(Found { files, absence: format!("found no conversation in {}", projects.display()) })
        }
        None => of_this_folder(files, &projects),
    }
}

fn only(path: PathBuf) -> Found {
    Found { absence: format!("{} is not a Claude Code conversation", path.display()), files: vec![path] }
}

fn by_id(id: &Path, mut files: Vec<PathBuf>, projects: &Path) -> Result<Found> {
    let id = id.to_string_lossy();
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    files.retain(|path| !id.is_empty() && name(path).starts_with(&*id));
    if files.iter().any(|path| name(path) == format!("{id}.jsonl")) {
        files.retain(|path| name(path) == format!("{id}.jsonl"));
    }
    files.sort();
    match &files[..] {
        [] => bail!("{id} is no file, and no conversation in {} has that id", projects.display()),
        [path] => Ok(only(path.clone())),
        several => {
            let paths: String = several.iter().map(|path| format!("\n  {}", path.display())).collect();
            bail!(
                "{} conversations have an id that starts with {id}; name one of these files:{paths}",
                several.len()
            )
        }
    }
}

/// Two folders can share a project's name, and a project can be given any name, so the lines have the last word.
fn of_this_folder(files: Vec<PathBuf>, projects: &Path) -> Result<Found> {
    let here = std::env::current_dir().context("cannot tell the current folder")?;
    let here = here.to_string_lossy();
    let usual = project_name(&here);
    let name = std::env::var("CLAUDE_CODE_PROJECT_DIR_NAME").ok().filter(|name| !name.is_empty());
    let is_ours = |path: &PathBuf| {
        let project = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let has_usual_name = project_name(&project) == usual;
        match started_in(path) {
            _ if name.as_deref() == Some(&project) => true,
            Some(folder) if Path::new(&folder) == Path::new(&*here) => true,
            Some(folder) if project_name(&folder) == usual => false,
            _ => has_usual_name,
        }
    };
    let files = files.into_par_iter().filter(is_ours).collect();
    let looked_in = projects.join(name.as_deref().unwrap_or(&usual));
    let advice = "`turnlint rescue --all` looks at the conversations of every folder.";
    Ok(Found {
        files,
        absence: format!("found no conversation of this folder in {}\n{advice}", looked_in.display()),
    })
}

pub fn started_in(transcript: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(transcript).ok()?).split(b'\n').map_while(Result::ok);
    lines
        .take(MOST_LINES_BEFORE_A_MESSAGE)
        .find_map(|line| rescue::started_in(&String::from_utf8_lossy(&line)))
}
