//! What a command writes, and how it ends.

use std::io::{ErrorKind, Write};

use anyhow::{Result, anyhow};

use crate::base::display;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Clean = 0,
    Faults = 1,
    /// The command could not do its job.
    Failed = 2,
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match std::io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(anyhow!("cannot write the output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error. There is nowhere left to report a failure of that.
pub fn tell(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

pub fn complain(message: &str) {
    let lines: Vec<_> = message.lines().map(display::inert).collect();
    tell(&format!("turnlint: {}", lines.join("\n")));
}
