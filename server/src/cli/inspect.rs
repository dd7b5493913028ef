//! The commands that look into one file: `explain`, `shape` and `gate`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::file::Source;
use super::output::{Status, print};
use super::walk::Input;
use crate::analysis::{self, Analysis, Finding};
use crate::base::display::inert;
use crate::base::position::{Position, positions};
use crate::disk::Decoded;
use crate::settings::Cache;

/// Every rule runs: one that the settings turn off can still be what the API complains of.
fn lint<'t>(path: &Path, text: &'t str) -> Result<(Analysis<'t>, Vec<Finding>)> {
    let input = Input::named(path);
    let settings = Cache::new(None)?.for_folder(input.folder()).map_err(|error| anyhow!(error))?;
    let mut options = settings.options_for(Some(&input.absolute));
    options.levels.clear();
    let mut analysis = Analysis::new(text, Arc::new(options));
    let findings = (analysis.lint().into_findings())
        .with_context(|| format!("{} is not a request or a transcript", path.display()))?;
    Ok((analysis, findings))
}

pub fn explain(error: &str, path: Option<&Path>) -> Result<Status> {
    let error = if error == "-" { Source::open_whole(Path::new("-"))? } else { error.to_owned() };
    let mut places = String::new();
    let explanation = match path {
        None => analysis::explain(&error),
        Some(path) => {
            let text = Source::open_whole(path)?;
            let (analysis, findings) = lint(path, &text)?;
            let explanation = analysis.explain(&error, &findings);
            let positions =
                positions(&text, explanation.places.iter().map(|place| place.span.start).collect());
            for place in &explanation.places {
                let Position { line, column } = positions[&place.span.start];
                places += &format!("{}:{line}:{column}: {}\n", inert(&path.to_string_lossy()), place.note);
            }
            explanation
        }
    };
    print(&format!("{}\n{places}", explanation.verdict))?;
    Ok(if explanation.is_complete { Status::Clean } else { Status::Faults })
}

pub fn shape(path: &Path, everything: bool) -> Result<Status> {
    let text = Source::open_whole(path)?;
    let (analysis, findings) = lint(path, &text)?;
    print(&analysis.shape(&findings, everything))?;
    Ok(Status::Clean)
}

pub fn gate(path: &Path) -> Result<Status> {
    let source = Source::open(path)?;
    let Decoded { text, first_invalid } = source.decode()?;
    ensure!(
        first_invalid.is_none() && !source.is_too_large,
        "{} is not a repeat log in UTF-8",
        path.display()
    );
    let verdict = analysis::gate(&text).map_err(|error| {
        let line = positions(&text, vec![error.span.start])[&error.span.start].line;
        anyhow!("{}:{line}: {}", path.display(), error.message())
    })?;
    print(&format!("{}\n", verdict.word()))?;
    Ok(if verdict.lets_call_through() { Status::Clean } else { Status::Faults })
}
