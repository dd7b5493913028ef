//! Putting a backup back.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::find::Found;
use super::patient::{self, Patient};
use super::{Arguments, examine, treat_chosen};
use crate::analysis::rescue::{self, Added};
use crate::base::display::{count, inert};
use crate::cli::output::{Status, print};
use crate::disk;

pub fn run(arguments: &Arguments, found: &Found) -> Result<Status> {
    let files: Vec<_> =
        found.files.iter().filter(|path| disk::last_backup(path).is_some()).cloned().collect();
    let (patients, _, failed) = examine(&files, |_| true);
    match (&patients[..], &found.files[..]) {
        ([], []) => bail!("{}", found.absence),
        ([], [only]) => bail!("there is no repair to undo: {} has no backup", only.display()),
        ([], all) => {
            bail!("there is no repair to undo: none of the {} has a backup", count(all.len(), "conversation"))
        }
        _ => {}
    }
    let heading = format!("{} have been repaired:", count(patients.len(), "conversation"));
    Ok(treat_chosen(arguments, &heading, &patients, |patient| undo(arguments, patient))?.max(failed))
}

fn undo(arguments: &Arguments, patient: &Patient) -> Result<Status> {
    let backup = disk::last_backup(&patient.path).context("its backup is gone")?;
    let (old, current) = (patient::open(&backup)?, patient::open(&patient.path)?);
    let (old_text, current_text) = (old.decode()?.text, current.decode()?.text);
    ensure!(
        rescue::read(&old_text).is_transcript(),
        "{} is not a Claude Code conversation",
        backup.display()
    );
    let added = rescue::added_since(&old_text, &current_text);
    let shown = |path: &Path| inert(&path.to_string_lossy()).into_owned();
    let kept = if added.is_empty() {
        String::new()
    } else {
        format!(", with the {} added since", count(added.len(), "line"))
    };
    if arguments.dry_run {
        print(&format!("This would put back {}{kept}. Nothing was changed.\n", shown(&backup)))?;
        return Ok(Status::Clean);
    }
    let mut bytes = old.bytes.clone();
    if !added.is_empty() && !bytes.ends_with(b"\n") {
        bytes.push(b'\n');
    }
    let lines: Vec<_> = current.bytes.split_inclusive(|&byte| byte == b'\n').collect();
    for piece in &added {
        match *piece {
            Added::Line(number) => bytes.extend(lines.get(number).copied().unwrap_or_default()),
            Added::Part(part) => bytes.extend(part.bytes().chain([b'\n'])),
        }
    }
    let replaced = patient.rewrite(&current, &bytes).context("the repair was not undone")?;
    let set_aside = disk::retire(&backup, &replaced)?;
    print(&format!(
        "Undone: the original is back{kept}. The repaired version is in {}\n",
        shown(&set_aside)
    ))?;
    Ok(Status::Clean)
}
