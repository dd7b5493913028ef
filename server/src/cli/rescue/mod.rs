//! `turnlint rescue`.

mod ask;
mod find;
mod json;
mod patient;
mod repair;
mod undo;
mod words;

use std::path::PathBuf;

use anyhow::{Result, bail};
use patient::{Examined, Patient};
use rayon::prelude::*;

use super::output::{Status, complain, print};
use super::progress;
use crate::analysis::rescue::Checkup;
use crate::base::display::count;

#[derive(clap::Args)]
pub struct Arguments {
    /// A transcript, or a session id or the start of one [default: the conversations of this folder]
    #[arg(value_name = "FILE | SESSION_ID")]
    conversation: Option<PathBuf>,
    /// Look at the conversations of every folder
    #[arg(long, conflicts_with = "conversation")]
    all: bool,
    /// Repair every conversation that is listed, without asking
    #[arg(short, long)]
    yes: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Put the last backup back, and keep the turns that were added since
    #[arg(long)]
    undo: bool,
    /// Answer the question about this conversation with these numbers
    #[arg(
        long,
        value_name = "NUMBERS",
        value_delimiter = ',',
        requires = "conversation",
        conflicts_with = "undo"
    )]
    choose: Vec<usize>,
    /// With --dry-run, print one JSON object for programs
    #[arg(long, requires = "dry_run", conflicts_with = "undo")]
    json: bool,
}

impl Arguments {
    fn asks(&self) -> bool {
        !self.yes && !self.dry_run && ask::is_possible()
    }
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let found = find::conversations(arguments)?;
    if arguments.undo {
        return undo::run(arguments, &found);
    }
    let (patients, healthy, failed) =
        examine(&found.files, |checkup| matches!(checkup, Checkup::Troubled(_) | Checkup::Recovered(_)));
    let (troubled, recovered): (Vec<_>, Vec<_>) =
        patients.into_iter().partition(|patient| patient.trouble().is_some());
    let total = healthy + troubled.len() + recovered.len();
    if total == 0 && failed == Status::Clean {
        bail!("{}", found.absence);
    }
    if arguments.json {
        return Ok(json::print_plans(arguments, total, &troubled)?.max(failed));
    }
    if troubled.is_empty() {
        print(&words::all_well(arguments, total, &recovered))?;
        return Ok(failed);
    }
    let heading = format!("{} of {} stuck or damaged:", troubled.len(), count(total, "conversation"));
    let status = treat_chosen(arguments, &heading, &troubled, |patient| repair::run(arguments, patient))?;
    Ok(status.max(failed))
}

/// The conversations that are wanted, the newest first, and how many others there are. One that cannot be read fails alone.
fn examine(files: &[PathBuf], is_wanted: impl Fn(&Checkup) -> bool + Sync) -> (Vec<Patient>, usize, Status) {
    let examined: Vec<_> = progress::during(|advance| {
        files.par_iter().map(|path| Patient::examine(path, &is_wanted)).inspect(|_| advance()).collect()
    });
    let (mut wanted, mut others, mut status) = (Vec::new(), 0, Status::Clean);
    for outcome in examined {
        match outcome {
            Ok(Examined::Wanted(patient)) => wanted.push(*patient),
            Ok(Examined::Other) => others += 1,
            Ok(Examined::NoTranscript) => {}
            Err(error) => {
                complain(&format!("{error:#}"));
                status = Status::Failed;
            }
        }
    }
    wanted.sort_by(|a, b| (b.identity.last_active, &a.path).cmp(&(a.identity.last_active, &b.path)));
    (wanted, others, status)
}

/// With several, lists them and lets a person choose. Whatever goes wrong with one, the others are still treated.
fn treat_chosen(
    arguments: &Arguments,
    heading: &str,
    patients: &[Patient],
    treat: impl Fn(&Patient) -> Result<Status>,
) -> Result<Status> {
    let mut chosen: Vec<_> = (0..patients.len()).collect();
    if patients.len() > 1 {
        print(&format!("{heading}\n\n{}\n", words::list(patients, arguments.all)))?;
        if arguments.asks() {
            chosen = ask::numbers("Which one?", patients.len(), true)?;
        } else if !arguments.yes && !arguments.dry_run {
            chosen.clear();
        }
    }
    if chosen.is_empty() {
        print("Nothing was changed. Name one by its id, or pass --yes for all of them.\n")?;
        return Ok(Status::Faults);
    }
    let mut worst = Status::Clean;
    for (index, patient) in chosen.into_iter().map(|index| &patients[index]).enumerate() {
        print(&format!("{}{}\n", if index > 0 { "\n" } else { "" }, words::title(patient)))?;
        worst = worst.max(treat(patient).unwrap_or_else(|error| {
            complain(&format!("{error:#}"));
            Status::Failed
        }));
    }
    Ok(worst)
}
