//! The commands that look into one file: `explain`, `shape` and `gate`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::file::Source;
use super::walk::Input;
use super::{Status, print};
use crate::analysis::lint::lint;
use crate::analysis::{explain, shape};
use crate::base::display::inert;
use crate::base::position::positions;
use crate::base::text::Text;
use crate::disk::Decoded;
use crate::document::Document;
use crate::rules::Finding;
use crate::rules::mcp::repeat_log::Verdict;
use crate::rules::syntax::syntax_error;
use crate::settings::Cache;
use crate::syntax::json::Tree;

struct Linted {
    text: String,
    document: Document,
    findings: Vec<Finding>,
}

/// Every rule runs: one that the settings turn off can still be what the API complains of.
fn read(path: &Path) -> Result<Linted> {
    let (text, input) = (Source::open_whole(path)?, Input::named(path));
    let settings = Cache::new(None)?.for_folder(input.folder()).map_err(|error| anyhow!(error))?;
    let mut options = settings.options_for(Some(&input.absolute));
    options.levels.clear();
    let document = Document::read(&text, Arc::new(options));
    let findings = lint(&document, Text::Str(&text))
        .into_findings()
        .with_context(|| format!("{} is not a request or a transcript", path.display()))?;
    Ok(Linted { text, document, findings })
}

pub fn explain(error: &str, path: Option<&Path>) -> Result<Status> {
    let error = if error == "-" { Source::open_whole(Path::new("-"))? } else { error.to_owned() };
    let linted = path.map(read).transpose()?;
    let file = linted.as_ref().map(|linted| explain::File {
        document: &linted.document,
        text: Text::Str(&linted.text),
        findings: &linted.findings,
    });
    let explanation = explain::explain(&error, file);
    let mut output = explanation.verdict + "\n";
    if let Some((path, linted)) = path.zip(linted) {
        let positions =
            positions(&linted.text, explanation.places.iter().map(|place| place.span.start).collect());
        for place in explanation.places {
            let position = positions[&place.span.start];
            output += &format!(
                "{}:{}:{}: {}\n",
                inert(&path.to_string_lossy()),
                position.line,
                position.column,
                place.note
            );
        }
    }
    print(&output)?;
    Ok(if explanation.is_complete { Status::Clean } else { Status::Faults })
}

pub fn shape(path: &Path, everything: bool) -> Result<Status> {
    let Linted { text, document, findings } = read(path)?;
    print(&shape::shape(&document, &text, &findings, everything))?;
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
    let tree = Tree::parse(&*text);
    if let Some(error) = &tree.error {
        let line = positions(&text, vec![error.span.start])[&error.span.start].line;
        bail!(
            "{}:{line}: {}",
            path.display(),
            syntax_error(Text::Str(&text), error.span, error, false).message()
        );
    }
    let verdict = tree.root().map_or(Verdict::Schema, Verdict::of);
    print(&format!("{}\n", verdict.word()))?;
    Ok(if verdict.lets_call_through() { Status::Clean } else { Status::Faults })
}
