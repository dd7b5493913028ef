//! `turnlint check`.

use std::borrow::Cow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::diagnostic::{self, Diagnostic};
use super::file::Source;
use super::output::{Status, complain, print, tell};
use super::progress;
use super::report::{OutputFormat, Report};
use super::walk::{self, Input};
use crate::analysis::catalogue::{self, NOT_CHECKED, leaves_unread};
use crate::analysis::{self, Analysis, Applicability, Finding, Fixed, Options, Refused};
use crate::base::Severity;
use crate::base::display::inert;
use crate::base::position::{Position, positions};
use crate::disk::{self, Decoded, Original, backup_note};
use crate::settings::Cache;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files and folders to check, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Apply the safe fixes, which only move or respell
    #[arg(long)]
    fix: bool,
    /// With --fix or --diff, also apply fixes that invent, drop or widen something
    #[arg(long)]
    unsafe_fixes: bool,
    /// Print what --fix would change, and change nothing
    #[arg(long, conflicts_with = "output_format")]
    diff: bool,
    /// Run only these rules, even if turnlint.toml turns them off
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    select: Vec<String>,
    /// Do not run these rules
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Use this settings file instead of the nearest turnlint.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The path that standard input stands for
    #[arg(long, value_name = "PATH")]
    stdin_filename: Option<PathBuf>,
    /// Apply `exclude` to files that are named outright, too
    #[arg(long)]
    force_exclude: bool,
    /// Exit with 1 on warnings, too
    #[arg(long)]
    deny_warnings: bool,
    /// Exit with 0 when no file is recognised
    #[arg(long)]
    allow_empty: bool,
    /// The id of a call that failed, whose result must say so (repeatable)
    #[arg(long, value_name = "ID")]
    failed_call: Vec<String>,
    /// List what folder walks skip, and why
    #[arg(short, long)]
    verbose: bool,
    /// How to print the findings
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "full")]
    output_format: OutputFormat,
}

/// What became of one file.
#[derive(Default)]
struct Outcome {
    is_checked: bool,
    diagnostics: Vec<Diagnostic>,
    mended: usize,
    /// A diff, or the fixed text of standard input.
    output: String,
    backup: Option<PathBuf>,
    /// What was left undone, without being a failure.
    notes: Vec<String>,
    failure: Option<String>,
}

struct Run<'a> {
    arguments: &'a Arguments,
    settings: Cache,
    reads_stdin: bool,
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let mut report = Report::default();
    let mut output = String::new();
    match Run::new(arguments) {
        Ok(run) => run.check_all(&mut report, &mut output),
        Err(error) => report.failures.push(format!("{error:#}")),
    }
    if report.checked == 0 && report.failures.is_empty() && !arguments.allow_empty {
        let advice = "--verbose lists what a folder walk skips; --allow-empty makes this no error.";
        report
            .failures
            .push(format!("found no request, transcript, recording or MCP config to check.\n{advice}"));
    }
    let format = arguments.output_format;
    if arguments.diff {
        print(&output)?;
        tell(&report.summary());
    } else if arguments.fix && arguments.reads_stdin() {
        print(&output)?;
        tell(&(anstream::adapter::strip_str(&report.render(format)?).to_string() + &report.summary()));
    } else if format.is_for_people() {
        print(&(report.render(format)? + &report.summary() + "\n"))?;
    } else {
        print(&report.render(format)?)?;
        report.notes.iter().for_each(|note| tell(note));
        report.backups.iter().for_each(|backup| tell(&backup_note(backup)));
    }
    report.failures.dedup();
    report.failures.iter().for_each(|failure| complain(failure));
    let faults = report.total(Severity::Error)
        + if arguments.deny_warnings { report.total(Severity::Warning) } else { 0 };
    Ok(match faults {
        _ if !report.failures.is_empty() => Status::Failed,
        0 => Status::Clean,
        _ => Status::Faults,
    })
}

impl Arguments {
    fn reads_stdin(&self) -> bool {
        self.paths.iter().any(|path| path == "-")
            || self.stdin_filename.is_some() && self.paths == [Path::new(".")]
    }
}

impl<'a> Run<'a> {
    fn new(arguments: &'a Arguments) -> Result<Run<'a>> {
        for code in arguments.select.iter().chain(&arguments.ignore) {
            catalogue::find(code).map_err(|error| anyhow!(error))?;
        }
        let reads_stdin = arguments.reads_stdin();
        ensure!(!reads_stdin || arguments.paths.len() == 1, "`-` cannot be combined with other paths");
        Ok(Run { arguments, settings: Cache::new(arguments.config.as_deref())?, reads_stdin })
    }

    fn check_all(&self, report: &mut Report, output: &mut String) {
        let outcomes = match &self.arguments.paths[..] {
            _ if self.reads_stdin => {
                let name = self.arguments.stdin_filename.as_deref().unwrap_or(Path::new("-"));
                vec![self.check_contained(&Input::named(name), true)]
            }
            [only] if !only.is_dir() => vec![self.check_contained(&Input::named(only), true)],
            paths => walk::stream(paths, &self.settings, self.arguments.verbose, report, |inputs| {
                let mut outcomes: Vec<_> = progress::during(|advance| {
                    inputs
                        .par_bridge()
                        .map(|input| (self.check_contained(&input, false), input.absolute.into_os_string()))
                        .inspect(|_| advance())
                        .collect()
                });
                outcomes.sort_unstable_by(|(_, a), (_, b)| a.cmp(b));
                outcomes.into_iter().map(|(outcome, _)| outcome).collect()
            }),
        };
        for outcome in outcomes {
            report.checked += usize::from(outcome.is_checked);
            report.skipped += usize::from(!outcome.is_checked);
            report.diagnostics.extend(outcome.diagnostics);
            report.mended += outcome.mended;
            report.backups.extend(outcome.backup);
            report.notes.extend(outcome.notes);
            report.failures.extend(outcome.failure);
            *output += &outcome.output;
        }
    }

    /// Whatever goes wrong with one file, the others are still checked.
    fn check_contained(&self, input: &Input, is_only: bool) -> Outcome {
        let panicked =
            |_| Err(anyhow!("{} could not be checked, because of a bug in turnlint", input.shown.display()));
        let result = catch_unwind(AssertUnwindSafe(|| self.check(input, is_only))).unwrap_or_else(panicked);
        result.unwrap_or_else(|error| Outcome { failure: Some(format!("{error:#}")), ..Outcome::default() })
    }

    fn options_for(&self, input: &Input) -> Result<Options> {
        let Arguments { select, ignore, failed_call, .. } = self.arguments;
        let settings = self.settings.for_folder(input.folder()).map_err(|error| anyhow!(error))?;
        let mut options = settings.options_for(Some(&input.absolute));
        options.failed_calls.clone_from(failed_call);
        if select.is_empty() && ignore.is_empty() {
            return Ok(options);
        }
        for rule in catalogue::all() {
            let is_among = |codes: &[String]| codes.iter().any(|code| code == rule.code);
            if is_among(ignore) || !select.is_empty() && !is_among(select) && !leaves_unread(rule) {
                options.levels.insert(rule.code, None);
            } else if is_among(select) && settings.turns_off(rule, &input.absolute) {
                options.levels.remove(rule.code);
            }
        }
        Ok(options)
    }

    fn check(&self, input: &Input, is_only: bool) -> Result<Outcome> {
        let source = match input {
            _ if self.reads_stdin => Source::open(Path::new("-")),
            Input { is_found: true, shown, .. } => Source::open_regular(shown),
            Input { shown, .. } => Source::open(shown),
        }?;
        let decoded = source.decode().with_context(|| format!("cannot read {}", input.shown.display()))?;
        let Decoded { ref text, first_invalid } = decoded;
        let is_exact = matches!(text, Cow::Borrowed(_));
        let mut outcome = Outcome::default();
        if self.reads_stdin && self.arguments.fix && !self.arguments.diff {
            ensure!(is_exact && !source.is_too_large, "only UTF-8 of at most 2 GiB can be fixed");
            outcome.output = text.to_string();
        }
        if self.arguments.force_exclude && input.is_excluded(&self.settings) {
            return Ok(self.skipped(input, walk::EXCLUDED, outcome));
        }
        let options = Options { first_invalid_byte: first_invalid, ..self.options_for(input)? };
        let mut analysis = Analysis::new(text, Arc::new(options));
        let detail = self.arguments.output_format.detail();
        let name = input.shown.to_string_lossy();
        let findings = match analysis.lint() {
            linted
                if source.is_too_large
                    && (!matches!(linted, analysis::Outcome::NotOurs) || !input.is_found) =>
            {
                vec![catalogue::too_large()]
            }
            analysis::Outcome::Checked(findings) => findings,
            analysis::Outcome::Unreadable(findings) => {
                outcome.diagnostics = diagnostic::describe(&name, &analysis, &findings, detail);
                outcome.failure = Some(format!("{name} was not checked in full: see `{}`", NOT_CHECKED.code));
                return Ok(outcome);
            }
            analysis::Outcome::NotOurs => return Ok(self.skipped(input, why_not_ours(&analysis), outcome)),
        };
        outcome.is_checked = true;
        let fixed = self
            .fix(input, (&source, &decoded), &analysis, &findings, &mut outcome)
            .with_context(|| format!("{name} was not fixed"));
        outcome.diagnostics = match &fixed {
            Ok(Some(fixed)) => diagnostic::describe(&name, &fixed.analysis, &fixed.findings, detail),
            _ => diagnostic::describe(&name, &analysis, &findings, detail),
        };
        if !(is_exact || first_invalid.is_some() && analysis.is_transcript()) {
            outcome.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.fixes.clear());
        }
        outcome.failure = fixed.err().map(|error| format!("{error:#}"));
        if is_only {
            // The process is about to end, and freeing a large document piece by piece takes a while.
            std::mem::forget(analysis);
        }
        Ok(outcome)
    }

    /// A file that was named outright is never passed over in silence.
    fn skipped(&self, input: &Input, why: &str, mut outcome: Outcome) -> Outcome {
        if self.arguments.verbose || !input.is_found {
            outcome.notes.push(walk::skip_note(&input.shown, why));
        }
        outcome
    }

    /// The file as it now is, if fixes were tried on it.
    fn fix<'t>(
        &self,
        input: &Input,
        (source, decoded): (&Source, &Decoded),
        analysis: &'t Analysis,
        findings: &[Finding],
        outcome: &mut Outcome,
    ) -> Result<Option<Fixed<'t>>> {
        let Arguments { fix, diff, unsafe_fixes, .. } = *self.arguments;
        let most = if unsafe_fixes { Applicability::Unsafe } else { Applicability::Safe };
        if !fix && !diff
            || !findings.iter().flat_map(|finding| &finding.fixes).any(|fix| fix.applicability <= most)
        {
            return Ok(None);
        }
        let Some(fixed) = analysis.fix_all(most) else { return Ok(None) };
        let new_text = fixed.analysis.text().whole();
        outcome.notes = refusal_notes(&input.shown.to_string_lossy(), &new_text, &fixed.refused);
        if fixed.splices.is_empty() {
            return Ok(Some(fixed));
        }
        let bytes = source.encode(decoded, &new_text, analysis.is_transcript())?;
        if diff {
            outcome.output = analysis.diff_to(&fixed.analysis, &input.shown.to_string_lossy());
            return Ok(None);
        }
        if let Some(metadata) = &source.metadata {
            let original = Original { path: &input.shown, bytes: &source.bytes, metadata };
            if analysis.is_lines() {
                disk::refuse_if_being_written(original.path)?;
            }
            if analysis.is_transcript() {
                outcome.backup = Some(disk::rewrite_transcript(original, &bytes)?);
            } else {
                disk::rewrite(original, &bytes)?;
            }
        } else {
            outcome.output = new_text.to_string();
        }
        outcome.mended = fixed.mended;
        Ok(Some(fixed))
    }
}

fn why_not_ours(analysis: &Analysis) -> &'static str {
    if analysis.is_broken() {
        "it is not JSON, and nothing in it shows a request, transcript or MCP config"
    } else {
        "it is no request, transcript, recording or MCP config"
    }
}

fn refusal_notes(file: &str, text: &str, refused: &[Refused]) -> Vec<String> {
    let positions = positions(text, refused.iter().map(|fix| fix.span.start).collect());
    let note = |Refused { span, title, why }: &Refused| {
        let Position { line, column } = positions[&span.start];
        format!("{}:{line}:{column}: \"{title}\" was not applied, since {why}.", inert(file))
    };
    refused.iter().map(note).collect()
}
