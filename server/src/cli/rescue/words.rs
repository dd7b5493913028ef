//! What `rescue` says. A paragraph starts with its blank line.

use std::fmt::Write;
use std::time::SystemTime;

use super::Arguments;
use super::patient::Patient;
use crate::analysis::rescue::{Checkup, Fault, Plan, Question, Trouble};
use crate::base::display::{count, inert};

/// How many faults, or kinds of change, are spelled out.
const MOST_SHOWN: usize = 8;

const SHORT_ID: usize = 8;

pub fn name(patient: &Patient) -> &str {
    patient.identity.name.as_deref().unwrap_or("(no name)")
}

pub fn age(patient: &Patient) -> String {
    let Some(time) = patient.identity.last_active else { return "no date".to_owned() };
    let minutes = SystemTime::now().duration_since(time).unwrap_or_default().as_secs() as usize / 60;
    let units =
        [(365 * 24 * 60, "year"), (30 * 24 * 60, "month"), (24 * 60, "day"), (60, "hour"), (1, "minute")];
    let largest = units.into_iter().find(|&(length, _)| minutes >= length);
    largest.map_or("just now".to_owned(), |(length, unit)| format!("{} ago", count(minutes / length, unit)))
}

fn short_id(patient: &Patient) -> String {
    inert(&patient.id().chars().take(SHORT_ID).collect::<String>()).into_owned()
}

pub fn title(patient: &Patient) -> String {
    let trouble = patient.trouble().map(|trouble| format!(", {}", trouble.headline)).unwrap_or_default();
    format!("\"{}\" ({}, {}){trouble}", name(patient), short_id(patient), age(patient))
}

/// The name comes last, since its width on a screen is not known.
pub fn list(patients: &[Patient], with_folders: bool) -> String {
    let cells = |patient: &Patient| {
        [
            short_id(patient),
            age(patient),
            patient.trouble().map_or("healthy".to_owned(), |trouble| trouble.headline.clone()),
        ]
    };
    let rows: Vec<_> = patients.iter().map(cells).collect();
    let [ids, ages, troubles] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or_default());
    let numbers = patients.len().to_string().len();
    let mut list = String::new();
    for ((number, patient), [id, age, trouble]) in (1..).zip(patients).zip(&rows) {
        let folder = patient
            .folder
            .as_ref()
            .filter(|_| with_folders)
            .map(|folder| format!("  (in {})", inert(folder)));
        let (name, folder) = (name(patient), folder.unwrap_or_default());
        writeln!(list, "  {number:>numbers$}  {id:ids$}  {age:ages$}  {trouble:troubles$}  {name}{folder}")
            .ok();
    }
    list
}

pub fn all_well(arguments: &Arguments, total: usize, recovered: &[Patient]) -> String {
    let mut words = match total {
        0 => String::new(),
        1 => "The conversation is healthy. Nothing needs repair.\n".to_owned(),
        _ => format!("All {total} conversations are healthy. Nothing needs repair.\n"),
    };
    for patient in recovered.iter().take(MOST_SHOWN) {
        if let Checkup::Recovered(why) = &patient.checkup {
            writeln!(words, "{}: {why}", title(patient)).ok();
        }
    }
    if arguments.conversation.is_none() && !arguments.all {
        words += "`turnlint rescue --all` looks at the conversations of every folder.\n";
    }
    words
}

fn paragraph(heading: &str, items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(MOST_SHOWN);
    let items = items.take(MOST_SHOWN).chain((more > 0).then(|| format!("… and {more} more.")));
    format!("\n{heading}\n{}", items.map(|item| format!("  {item}\n")).collect::<String>())
}

fn faults(heading: &str, faults: &[Fault]) -> String {
    paragraph(heading, faults.iter().map(|Fault { line, message }| format!("Line {line}: {message}")))
}

pub fn trouble(trouble: &Trouble) -> String {
    trouble.advice.as_ref().map(|advice| format!("\n{advice}\n")).unwrap_or_default()
        + &faults("What is wrong", &trouble.faults)
}

pub fn question(question: &Question) -> String {
    paragraph(
        &question.about,
        question.choices.iter().enumerate().map(|(index, choice)| format!("{}  {choice}", index + 1)),
    )
}

pub fn plan(plan: &Plan) -> String {
    if plan.text.is_none() {
        return String::new();
    }
    let change = |(title, times): &(String, usize)| {
        if *times > 1 { format!("{title} ({times} times).") } else { format!("{title}.") }
    };
    paragraph("What the repair does", plan.changes.iter().map(change)) + &format!("  {}\n", plan.outcome)
}

/// What the repair leaves, and what a person can do about that.
pub fn remainder(plan: &Plan, patient: &Patient) -> String {
    if plan.left.is_empty() {
        return String::new();
    }
    let mut words = match (&plan.text, &plan.open_question) {
        (Some(_), _) => faults("What it leaves", &plan.left),
        (None, Some(_)) => String::new(),
        (None, None) => "\nNothing was changed: turnlint cannot repair this by itself.\n".to_owned(),
    };
    plan.refusals.iter().take(MOST_SHOWN).for_each(|refusal| words += &format!("  {refusal}\n"));
    if let Some(open) = &plan.open_question {
        words += &question(open);
        writeln!(
            words,
            "Only you can choose. Answer with: turnlint rescue {} --choose NUMBER",
            argument(patient)
        )
        .ok();
    }
    if let Some(prompt) = &plan.rewind_to {
        writeln!(words, "\nTo go on from before the trouble, resume it and /rewind to {prompt}.").ok();
    }
    words
}

pub fn next_steps(patient: &Patient) -> String {
    let undo = format!("To undo: turnlint rescue {} --undo\n", argument(patient));
    let place = match &patient.folder {
        _ if !patient.is_at_home() => {
            format!(
                "Claude Code runs its own copy for `claude --resume {}`. To go on in this file, run",
                quoted(&patient.id())
            )
        }
        Some(folder) if std::env::current_dir().is_ok_and(|here| here != *folder) => {
            format!("To go on, run this in {}", inert(folder))
        }
        _ => "To go on, run".to_owned(),
    };
    format!("{undo}{place}:\n\n  {}\n", resume_command(patient))
}

pub fn resume_command(patient: &Patient) -> String {
    format!("claude --resume {}", argument(patient))
}

/// How a command names the conversation.
fn argument(patient: &Patient) -> String {
    let id = patient.id();
    if patient.is_at_home() && !id.starts_with('-') {
        return quoted(&id);
    }
    quoted(&std::path::absolute(&patient.path).unwrap_or_else(|_| patient.path.clone()).to_string_lossy())
}

fn quoted(word: &str) -> String {
    shlex::try_quote(&inert(word)).unwrap_or_default().into_owned()
}
