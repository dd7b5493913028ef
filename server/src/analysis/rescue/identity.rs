//! What a person knows a conversation by.

use std::time::SystemTime;

use crate::analysis::Analysis;
use crate::base::display::headline;
use crate::conversation::transcript::{RowId, Transcript};
use crate::document::Body;
use crate::knowledge::blocks::BlockKind;
use crate::model::LineFacts;
use crate::syntax::json::Tree;

/// The type and the key of each record that gives a name, the best first. Of each kind the last counts.
const TITLES: [(&str, &str); 3] =
    [("custom-title", "customTitle"), ("ai-title", "aiTitle"), ("summary", "summary")];

pub struct Identity {
    /// Conversation text, short and inert.
    pub name: Option<String>,
    pub session: Option<String>,
    /// The file's own time would not do, since a copy or a repair changes it.
    pub last_active: Option<SystemTime>,
}

impl Identity {
    pub fn of(analysis: &Analysis) -> Identity {
        let transcript = analysis.transcript();
        let rows = || transcript.rows.iter().enumerate();
        let is_own = |row: RowId| !transcript.rows[row].line.is(LineFacts::SIDECHAIN);
        let first_prompt =
            || rows().filter(|&(row, _)| is_own(row)).find_map(|(row, _)| typed(&transcript, row));
        let session = rows().rfind(|(_, row)| row.line.session.is_present());
        Identity {
            name: title(analysis).or_else(first_prompt),
            session: session.map(|(id, row)| transcript.string(id, row.line.session.span)),
            last_active: rows().rev().find_map(|(_, row)| row.line.time),
        }
    }
}

/// The folder that Claude Code ran in, if this line of a transcript says.
pub fn started_in(line: &str) -> Option<String> {
    Some(Tree::parse(line).root()?.string("cwd")?.to_owned())
}

/// The start of what a person typed on this line. The client's own commands open with a tag.
pub(super) fn typed(transcript: &Transcript, row: RowId) -> Option<String> {
    let line = transcript.rows[row].line;
    let blocks = line.sent().filter(|_| line.is_prompt())?.blocks.iter();
    let mut texts = blocks
        .filter(|block| block.kind == BlockKind::Text)
        .map(|block| transcript.string(row, block.content.span));
    texts
        .find(|text| !text.trim().is_empty() && !text.trim_start().starts_with('<'))
        .map(|text| headline(&text))
}

fn title(analysis: &Analysis) -> Option<String> {
    let others = analysis
        .document()
        .units()
        .rev()
        .filter(|(_, unit)| !matches!(unit.body, Body::Blank | Body::Broken(_)));
    let records = others.filter(|(_, unit)| unit.body.line().is_none_or(|line| line.kind.is_bookkeeping()));
    let titles = records.filter_map(|(base, unit)| {
        let tree = Tree::parse(analysis.text().slice(unit.value.shifted(base)));
        let record = tree.root()?;
        let rank = TITLES.iter().position(|(tag, _)| record.tag() == Some(tag))?;
        Some((rank, headline(record.string(TITLES[rank].1)?))).filter(|(_, title)| !title.is_empty())
    });
    titles.min_by_key(|&(rank, _)| rank).map(|(_, title)| title)
}
