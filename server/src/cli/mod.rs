//! The command line.

mod check;
mod ci_formats;
mod diagnostic;
mod file;
mod frame;
mod inspect;
mod manual;
mod output;
mod progress;
mod report;
mod rescue;
mod walk;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};
pub use manual::pages;
use output::{Status, complain, print};

use crate::analysis::catalogue;
use crate::lsp;

/// Lints the JSON around Claude tool use: API requests, saved transcripts and MCP configs.
#[derive(Parser)]
#[command(name = "turnlint", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check files and folders, and mend what can be mended
    Check(check::Arguments),
    /// Get a stuck or damaged Claude Code conversation going again
    Rescue(rescue::Arguments),
    /// List the rules, or explain one
    Rule {
        /// A rule's code, such as missing-tool-result
        code: Option<String>,
    },
    /// Say what an API error means, and where in a file it comes from
    Explain {
        /// The error as you have it, in quotes, or `-` to read it from standard input
        #[arg(allow_hyphen_values = true)]
        error_text: String,
        /// The request or transcript that drew the error
        file: Option<PathBuf>,
    },
    /// Print roles, block types and ids only: safe to paste into a bug report
    Shape {
        /// A request or transcript
        file: PathBuf,
        /// Show every turn, not only those around the findings
        #[arg(long)]
        all: bool,
    },
    /// Say whether a non-interactive run may repeat an MCP call; exits with 0 only if it may
    Gate {
        /// A repeat log, or `-` for standard input
        file: PathBuf,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Run the language server on standard input and output
    Server {
        /// Accepted for editors that pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
}

pub fn run() -> ExitCode {
    // A panic's own message can quote the text that it failed on.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        complain(&format!("internal error{place}; please report it"));
    }));
    let status = match Arguments::parse().command {
        Command::Server { .. } => return lsp::run(),
        Command::Check(arguments) => check::run(&arguments),
        Command::Rescue(arguments) => rescue::run(&arguments),
        Command::Explain { error_text, file } => inspect::explain(&error_text, file.as_deref()),
        Command::Shape { file, all } => inspect::shape(&file, all),
        Command::Gate { file } => inspect::gate(&file),
        Command::Completions { shell } => completions(shell),
        Command::Rule { code } => rule(code.as_deref()),
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        complain(&format!("{error:#}"));
        Status::Failed
    }) as u8)
}

fn rule(code: Option<&str>) -> Result<Status> {
    print(&match code {
        Some(code) => manual::page(catalogue::find(code).map_err(|error| anyhow!(error))?, "#"),
        None => manual::list(),
    })?;
    Ok(Status::Clean)
}

fn completions(shell: clap_complete::Shell) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "turnlint", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(Status::Clean)
}
