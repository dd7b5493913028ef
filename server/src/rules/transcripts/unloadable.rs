//! Lines that make an older client fail before it sends anything.

use crate::conversation::transcript::{RowId, Transcript};
use crate::knowledge::blocks::Role;
use crate::knowledge::resume::Version;
use crate::model::{ContentKind, LineKind};
use crate::rules::case::Case;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;

rules! {
    effect: "Claude Code fails to resume the conversation.";

    /// A line has no message or no content, or a reply's content is a string, and Claude Code is 2.1.150 or older.
    ///
    /// Scripts that edit a transcript write these. The fix makes the string a text block, or removes the empty line.
    UNLOADABLE_LINE: "unloadable-line", Error,
    case: Case::FILE,
    example: Example::file("session.jsonl", r#"
        {"type": "assistant", "uuid": "a", "parentUuid": null, "sessionId": "s", "version": "2.1.150", "message": {"role": "assistant", "content": «"Hello."¦[{"type": "text", "text": "Hello."}]»}}"#);
}

pub fn check(transcript: &Transcript, found: &mut Vec<Finding>) {
    if transcript.client() <= Version::LAST_STRICT {
        let faults = transcript.path.iter().filter_map(|&row| fault(transcript, row));
        found.extend(faults.map(|finding| Finding { is_cured_by_update: true, ..finding }));
    }
}

fn fault(transcript: &Transcript, id: RowId) -> Option<Finding> {
    let row = Some(transcript.rows[id]).filter(|row| row.line.kind == LineKind::Message)?;
    match row.line.message.as_ref().map(|message| (message.role, message.content)) {
        Some((Role::Assistant, content)) if content.kind == ContentKind::String => {
            let span = row.place(content.span);
            let fix = Fix::safe_edit(
                "Make the reply a list of blocks",
                [Op::extend_blocks(span, content.kind, Vec::new())],
            );
            Some(
                UNLOADABLE_LINE
                    .at(span, "The content of this reply is a string, not a list of blocks.")
                    .fix(fix),
            )
        }
        Some((_, content)) if content.kind != ContentKind::Absent => None,
        _ => {
            let finding =
                UNLOADABLE_LINE.at(row.place(row.line.uuid.span), "This line's message has no content.");
            Some(finding.fix(Fix::unsafe_edit("Remove the empty line", transcript.remove(&[id]))))
        }
    }
}
