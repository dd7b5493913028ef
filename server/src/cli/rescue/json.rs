//! The plans of a dry run, for programs such as the VS Code extension.

use anyhow::Result;
use serde_json::{Value, json};

use super::patient::{self, Patient};
use super::{Arguments, repair, words};
use crate::cli::output::{Status, print};

pub fn print_plans(arguments: &Arguments, checked: usize, troubled: &[Patient]) -> Result<Status> {
    let conversations: Result<Vec<_>> = troubled.iter().map(|patient| describe(arguments, patient)).collect();
    print(&format!("{}\n", json!({"version": 1, "checked": checked, "conversations": conversations?})))?;
    Ok(if troubled.is_empty() { Status::Clean } else { Status::Faults })
}

fn describe(arguments: &Arguments, patient: &Patient) -> Result<Value> {
    let mut plan = repair::plan(arguments, &patient::open(&patient.path)?.decode()?.text)?;
    let question = plan.open_question.take().map(|question| {
        json!({"about": question.about, "choices": question.choices, "several": question.takes_several})
    });
    let account = [
        patient.trouble().map(words::trouble).unwrap_or_default(),
        words::plan(&plan),
        words::remainder(&plan, patient),
    ];
    Ok(json!({
        "file": patient.path.to_string_lossy(),
        "id": patient.id(),
        "name": words::name(patient),
        "age": words::age(patient),
        "folder": patient.folder,
        "trouble": patient.trouble().map(|trouble| &trouble.headline),
        "account": account.concat().trim(),
        "repairable": plan.text.is_some(),
        "question": question,
        "resume": words::resume_command(patient),
    }))
}
