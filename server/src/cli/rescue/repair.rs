//! Saying what a repair would do, asking, and doing it.

use anyhow::{Context, Result, anyhow, ensure};

use super::patient::{self, Patient};
use super::{Arguments, ask, words};
use crate::analysis::rescue::{self, Plan, Question};
use crate::base::display::inert;
use crate::cli::output::{Status, print};
use crate::disk;

pub fn run(arguments: &Arguments, patient: &Patient) -> Result<Status> {
    print(&patient.trouble().map(words::trouble).unwrap_or_default())?;
    if arguments.yes && !arguments.dry_run || arguments.asks() {
        disk::refuse_if_running(&patient.path)?;
    }
    let source = patient::open(&patient.path)?;
    let decoded = source.decode()?;
    let plan = plan(arguments, &decoded.text)?;
    print(&words::plan(&plan))?;
    print(&words::remainder(&plan, patient))?;
    let Some(text) = &plan.text else { return Ok(Status::Faults) };
    let not_repaired = || format!("{} was not repaired", patient.path.display());
    let bytes = source.encode(&decoded, text, true).with_context(not_repaired)?;
    if arguments.dry_run || !arguments.yes && !arguments.asks() {
        let advice = if arguments.dry_run {
            "this is a dry run"
        } else {
            "there is no terminal to ask at; pass --yes to repair it"
        };
        let running = disk::refuse_if_running(&patient.path).err().map(|error| format!("{error}.\n"));
        print(&format!("\nNothing was changed, since {advice}.\n{}", running.unwrap_or_default()))?;
        return Ok(Status::Faults);
    }
    print("\n")?;
    if !arguments.yes && !ask::whether("Repair it?")? {
        print("Nothing was changed.\n")?;
        return Ok(Status::Faults);
    }
    let backup = patient.rewrite(&source, &bytes).with_context(not_repaired)?;
    let done = if plan.left.is_empty() { "Repaired" } else { "Repaired in part" };
    print(&format!(
        "{done}. The original is in {}\n{}",
        inert(&backup.to_string_lossy()),
        words::next_steps(patient)
    ))?;
    Ok(if plan.left.is_empty() { Status::Clean } else { Status::Faults })
}

/// `--choose` answers the first question.
pub fn plan(arguments: &Arguments, text: &str) -> Result<Plan> {
    let (mut given, mut failure) = (arguments.choose.clone(), None);
    let mut answer = |question: &Question| {
        let most = question.choices.len();
        if !given.is_empty() {
            let many = if question.takes_several { "numbers" } else { "one number" };
            let indices = ask::indices(&std::mem::take(&mut given), most, question.takes_several);
            return indices.ok_or_else(|| anyhow!("--choose takes {many} from 1 to {most} here"));
        }
        if !arguments.asks() {
            return Ok(Vec::new());
        }
        print(&words::question(question))?;
        ask::numbers("Your choice?", most, question.takes_several)
    };
    let mut plan = rescue::plan(text, |question| {
        answer(question).map_err(|error| failure = Some(error)).unwrap_or_default()
    });
    failure.map_or(Ok(()), Err)?;
    ensure!(given.is_empty(), "--choose was given, but there is nothing to choose");
    // It has been asked already.
    plan.open_question.take_if(|_| arguments.asks());
    Ok(plan)
}
