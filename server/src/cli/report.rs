//! The output formats of `check`.

use std::path::PathBuf;

use annotate_snippets::Renderer;
use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;

use super::diagnostic::{Detail, Diagnostic};
use super::{ci_formats, frame};
use crate::analysis::Applicability;
use crate::base::Severity;
use crate::base::display::{count, inert};
use crate::base::position::Position;
use crate::disk::backup_note;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    /// Each finding with its line of source
    Full,
    /// One line a finding
    Concise,
    /// One JSON object for programs
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Default, Serialize)]
pub struct Report {
    version: Version,
    pub checked: usize,
    pub skipped: usize,
    pub diagnostics: Vec<Diagnostic>,
    /// How many findings were fixed.
    #[serde(skip)]
    pub mended: usize,
    #[serde(skip)]
    pub backups: Vec<PathBuf>,
    /// What was left undone, without being a failure.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// Why some of the job was not done.
    #[serde(skip)]
    pub failures: Vec<String>,
}

#[derive(Serialize)]
struct Version(u32);

impl Default for Version {
    fn default() -> Version {
        Version(1)
    }
}

impl OutputFormat {
    pub fn detail(self) -> Detail {
        match self {
            OutputFormat::Full => Detail::Excerpt,
            OutputFormat::Concise | OutputFormat::Sarif | OutputFormat::Github => Detail::None,
            OutputFormat::Json => Detail::Pointer,
        }
    }

    /// Whether the summary may follow the findings on the same stream.
    pub fn is_for_people(self) -> bool {
        !matches!(self, OutputFormat::Json | OutputFormat::Sarif)
    }
}

impl Report {
    pub fn total(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    pub fn render(&self, format: OutputFormat) -> serde_json::Result<String> {
        Ok(match format {
            OutputFormat::Full if self.diagnostics.is_empty() => String::new(),
            OutputFormat::Full => {
                let is_plain = AutoStream::choice(&std::io::stdout()) == ColorChoice::Never;
                // Excerpts are cropped already.
                let renderer = if is_plain { Renderer::plain() } else { Renderer::styled() }
                    .term_width(usize::from(u16::MAX));
                self.diagnostics
                    .par_iter()
                    .with_min_len(64)
                    .map(|diagnostic| frame::render(diagnostic, &renderer))
                    .collect()
            }
            OutputFormat::Concise => self.diagnostics.iter().map(concise).collect(),
            OutputFormat::Sarif => {
                serde_json::to_string(&ci_formats::sarif(&self.diagnostics, &self.failures))? + "\n"
            }
            OutputFormat::Github => self.diagnostics.iter().map(ci_formats::github).collect(),
            OutputFormat::Json => serde_json::to_string(self)? + "\n",
        })
    }

    pub fn summary(&self) -> String {
        let mut summary: String = self.notes.iter().flat_map(|note| [note, "\n"]).collect();
        summary += &format!("Checked {}, skipped {}", count(self.checked, "file"), self.skipped);
        let totals = [Severity::Error, Severity::Warning, Severity::Hint]
            .map(|severity| (self.total(severity), severity));
        let totals: Vec<_> = totals
            .iter()
            .filter(|(total, _)| *total > 0)
            .map(|(total, severity)| count(*total, severity.name()))
            .collect();
        summary += &match self.checked {
            0 => ".".to_owned(),
            _ if totals.is_empty() => ": no findings.".to_owned(),
            _ => format!(": {}.", totals.join(", ")),
        };
        if self.mended > 0 {
            summary += &format!(" Fixed {}.", count(self.mended, "finding"));
        }
        for backup in &self.backups {
            summary += &format!("\n{}", backup_note(backup));
        }
        for (applicability, flags) in
            [(Applicability::Safe, "--fix"), (Applicability::Unsafe, "--fix --unsafe-fixes")]
        {
            let best = |diagnostic: &&Diagnostic| {
                diagnostic.fixes.iter().map(|fix| fix.applicability).min() == Some(applicability)
            };
            if let fixable @ 1.. = self.diagnostics.iter().filter(best).count() {
                summary += &format!("\n{fixable} can be fixed with `{flags}`.");
            }
        }
        summary
    }
}

pub fn concise(diagnostic: &Diagnostic) -> String {
    let Diagnostic { file, code, severity, message, start: Position { line, column }, .. } = diagnostic;
    format!("{}:{line}:{column}: {}[{code}] {message}\n", inert(file), severity.name())
}
