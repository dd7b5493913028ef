//! Questions at a terminal. The end of input is a no.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::{Context, Result};

use crate::cli::output::tell;

pub fn is_possible() -> bool {
    stdin().is_terminal()
}

pub fn whether(question: &str) -> Result<bool> {
    Ok(matches!(answer(&format!("{question} [y/N]"))?.as_str(), "y" | "yes"))
}

/// Indices of things that were listed from 1 to `most`. Empty if the person wants none.
pub fn numbers(question: &str, most: usize, takes_several: bool) -> Result<Vec<usize>> {
    let forms = if takes_several { format!("1-{most}, several, or all") } else { format!("1-{most}") };
    loop {
        let answer = answer(&format!("{question} [{forms}; Enter for none]"))?;
        let words = answer.split([' ', ',']).filter(|word| !word.is_empty());
        let numbers: Option<Vec<usize>> = words.map(|word| word.parse().ok()).collect();
        match (answer.as_str(), numbers.and_then(|numbers| indices(&numbers, most, takes_several))) {
            ("q" | "n" | "no" | "none", _) => return Ok(Vec::new()),
            ("a" | "all", _) if takes_several => return Ok((0..most).collect()),
            (_, Some(indices)) => return Ok(indices),
            (_, None) => tell("That is not one of the numbers."),
        }
    }
}

/// `None` unless the numbers are an answer.
pub fn indices(numbers: &[usize], most: usize, takes_several: bool) -> Option<Vec<usize>> {
    let is_answer =
        numbers.iter().all(|number| (1..=most).contains(number)) && (takes_several || numbers.len() < 2);
    is_answer.then(|| (0..most).filter(|index| numbers.contains(&(index + 1))).collect())
}

fn answer(question: &str) -> Result<String> {
    write!(stderr(), "{question} ").ok();
    let mut line = String::new();
    if stdin().read_line(&mut line).context("cannot read the answer")? == 0 {
        tell("");
    }
    Ok(line.trim().to_lowercase())
}
