//! The links that decide which lines are loaded.

use crate::base::Severity;
use crate::base::display::count;
use crate::conversation::Conversation;
use crate::conversation::transcript::{Break, Cause, RowId, Transcript};
use crate::knowledge::blocks::Role;
use crate::model::MessageFacts;
use crate::rules::case::Case;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;

rules! {
    effect: "";

    /// A line's `parentUuid` names no line, is null in the middle of the file, or closes a cycle.
    ///
    /// Claude Code rebuilds a conversation by following parents from the last line. Everything on the far side of
    /// a break vanishes on resume, with no warning. Deleting a line by hand causes this. It is a hint where the
    /// client bridges the gap, which it does from 2.1 on if the line before is at most five seconds older.
    ///
    /// The fix points the line at the one before it. That is a guess if a rewind happened just there.
    BROKEN_PARENT_LINK: "broken-parent-link", Error,
    case: Case::FILE,
    example: Example::file("session.jsonl", r#"
        {"type": "user", "uuid": "a", "parentUuid": null, "sessionId": "s", "message": {"role": "user", "content": "Hi."}}
        {"type": "assistant", "uuid": "b", "parentUuid": "a", "sessionId": "s", "message": {"role": "assistant", "content": "Hello."}}
        {"type": "user", "uuid": "c", "parentUuid": "«x¦b»", "sessionId": "s", "message": {"role": "user", "content": "Go on."}}"#);

    /// The newest messages are on a branch that does not resume.
    ///
    /// The last `last-prompt` line decides which branch is loaded. After two sessions wrote to one file, or a
    /// crash after a rewind, it can name the older one.
    ///
    /// Switching branches unloads the other, so only the editor and `turnlint rescue` offer it.
    UNLOADED_MESSAGES: "unloaded-messages", Warning,
    case: Case::FILE,
    example: Example::file("session.jsonl", r#"
        {"type": "user", "uuid": "a", "parentUuid": null, "sessionId": "s", "message": {"role": "user", "content": "Hi."}}
        {"type": "assistant", "uuid": "b", "parentUuid": "a", "sessionId": "s", "message": {"role": "assistant", "content": "Old."}}
        {"type": "assistant", "uuid": "c", "parentUuid": "a", "sessionId": "s", "message": {"role": "assistant", "content": "New."}}
        {"type": "last-prompt", "leafUuid": "«b¦c»", "sessionId": "s"}"#);

    /// A compaction carries over a line that is not in the file.
    ///
    /// If one of the preserved lines is missing, Claude Code loads none of them. The fix takes the missing line
    /// off the list, which brings the others back.
    MISSING_PRESERVED_LINE: "missing-preserved-line", Error,
    case: Case::FILE,
    example: Example::file("session.jsonl", r#"
        {"type": "assistant", "uuid": "b", "parentUuid": "a", "sessionId": "s", "message": {"role": "assistant", "content": "Kept."}}
        {"type": "system", "subtype": "compact_boundary", "uuid": "c", "parentUuid": null, "compactMetadata": {"preservedMessages": {"anchorUuid": "d", "uuids": [«"a", ¦»"b"]}}}
        {"type": "user", "uuid": "d", "parentUuid": "c", "sessionId": "s", "message": {"role": "user", "content": "Summary."}}"#);
}

/// Counts what a break costs, in messages as the API would see them.
pub struct HistoryLoss<'c, 'a> {
    pub live: &'c Conversation<'a>,
    pub transcript: &'c Transcript<'a>,
    /// Which rows the client loads. Empty unless the file is damaged.
    loaded: Vec<bool>,
    /// For each message that the client does not load in full, how far down the path that starts.
    lost: Vec<u32>,
    /// How far down the path the client gets.
    reached: Option<u32>,
    /// Whether damage makes it load lines that are not of the newest branch.
    loads_abandoned: bool,
}

impl<'c, 'a> HistoryLoss<'c, 'a> {
    pub fn new(live: &'c Conversation<'a>, transcript: &'c Transcript<'a>) -> HistoryLoss<'c, 'a> {
        if transcript.breaks.is_empty() && transcript.torn.is_empty() {
            return HistoryLoss {
                live,
                transcript,
                loaded: Vec::new(),
                lost: Vec::new(),
                reached: None,
                loads_abandoned: false,
            };
        }
        let loaded = transcript.loaded(live.options);
        let [wanted, newest] = transcript.loaded_if_mended(live.options);
        let loads_abandoned = (0..loaded.len())
            .any(|row| loaded[row] && !newest[row] && transcript.rows[row].line.sent().is_some());
        let (mut lost, mut depth, mut last_turn) = (Vec::new(), 0, None);
        for (entry, row) in
            live.entries.iter().filter_map(|entry| Some((entry, transcript.row_at(entry.base)?)))
        {
            depth = transcript.depth(row).map_or(depth, |own| own.max(depth));
            if wanted[row] && !loaded[row] && last_turn.replace(entry.turn) != Some(entry.turn) {
                lost.push(depth);
            }
        }
        let reached =
            transcript.path.iter().rfind(|&&row| loaded[row]).and_then(|&row| transcript.depth(row));
        HistoryLoss { live, transcript, loaded, lost, reached, loads_abandoned }
    }

    pub fn effect(&self, fault: &Break) -> (Severity, String) {
        let (transcript, breaks) = (self.transcript, &self.transcript.breaks);
        let above = |row: RowId| self.lost.partition_point(|&lost| Some(lost) < transcript.depth(row));
        let (lost, side) = if self.reached.is_some() && self.reached < transcript.depth(fault.row) {
            (self.lost.len() - above(fault.row), "from here on")
        } else if fault.bridge.is_none() && fault.cause != Cause::Bypass {
            (above(fault.row), "before this")
        } else if self.loaded[fault.row] {
            // A bridge can pass over lines. What is lost beyond the next break is that one's doing.
            let next = breaks.get(
                breaks.partition_point(|other| transcript.depth(other.row) >= transcript.depth(fault.row)),
            );
            (above(fault.row) - next.map_or(0, |next| above(next.row)), "before this")
        } else {
            (0, "")
        };
        match lost {
            0 if fault.bridge.is_some() => {
                (Severity::Hint, "Claude Code bridges the gap on resume.".to_owned())
            }
            0 => (Severity::Hint, "No message is lost by it.".to_owned()),
            _ => (
                Severity::Error,
                format!("On resume Claude Code loses the {} {side}.", count(lost, "message")),
            ),
        }
    }

    /// A repair that brings back the newest branch unloads what stood in for it, which only a person may decide.
    pub fn or_leaving_branch(&self, fix: Fix) -> Vec<Fix> {
        let leaving = self.loads_abandoned.then(|| {
            Fix {
                title: format!("{}, even if the older branch then no longer resumes", fix.title),
                ..fix.clone()
            }
            .switching_branch()
        });
        [fix].into_iter().chain(leaving).collect()
    }

    pub fn relink(&self, fault: &Break) -> Op {
        self.transcript.set_parent(fault.row, self.transcript.uuid_of(fault.predecessor))
    }
}

pub fn check(losses: &HistoryLoss, found: &mut Vec<Finding>) {
    found.extend(losses.transcript.breaks.iter().filter_map(|fault| broken_link(losses, fault)));
    found.extend(unloaded(losses.live, losses.transcript));
    missing_preserved(losses.transcript, found);
}

fn broken_link(losses: &HistoryLoss, fault: &Break) -> Option<Finding> {
    let cause = match fault.cause {
        Cause::Dangling => "No line has the uuid that this one names as its parent.",
        Cause::Null => "This line has no parent, in the middle of a conversation.",
        Cause::Cycle => "This line's parent is one of its own descendants.",
        Cause::UnknownType => "This line's parent is of a type that Claude Code does not follow.",
        Cause::Bypass => {
            "The call of this result is gone, and its link leads past the other calls of that reply."
        }
        Cause::Torn(_) => return None,
    };
    let (row, predecessor) = (losses.transcript.rows[fault.row], losses.transcript.rows[fault.predecessor]);
    let span = if row.line.parent_span.is_empty() { row.line.uuid.span } else { row.line.parent_span };
    let (severity, effect) = losses.effect(fault);
    let finding = BROKEN_PARENT_LINK
        .at(row.place(span), cause)
        .severity(severity)
        .effect(effect)
        .related(predecessor.place(predecessor.line.uuid.span), "its likely parent")
        .fixes(losses.or_leaving_branch(Fix::unsafe_edit(
            "Link the line to the one before it",
            [losses.relink(fault)],
        )));
    Some(finding)
}

fn unloaded(live: &Conversation, transcript: &Transcript) -> Option<Finding> {
    let rows = &transcript.rows;
    if transcript.chosen_leaf().is_some() {
        return None;
    }
    // A result that was appended late says nothing about how far the conversation got.
    let is_result = |row: RowId| {
        rows[row].line.sent().is_some_and(|message| message.facts.contains(MessageFacts::RESULT))
    };
    let reached = transcript.path.iter().copied().rfind(|&row| !is_result(row))?;
    let reached = reached.max(transcript.boundary.unwrap_or_default());
    let recent: rustc_hash::FxHashSet<_> =
        live.entries.iter().rev().take(rows.len() - reached).map(|entry| entry.base).collect();
    let is_unloaded = |&row: &RowId| {
        transcript.is_main(row) && !transcript.is_on_path(row) && !recent.contains(&rows[row].base)
    };
    let newer: Vec<_> = (reached + 1..rows.len()).filter(is_unloaded).collect();
    let roles: Vec<_> = newer.iter().filter_map(|&row| Some(rows[row].line.sent()?.role)).collect();
    roles.iter().find(|&&role| role == Role::Assistant)?;
    let (first, leaf, last) = (rows[*newer.first()?], *newer.last()?, rows.last()?);
    let point_to = |leaf: RowId| {
        let session = Piece::Copy(rows[leaf].place(rows[leaf].line.session.span));
        let mut members = vec![("leafUuid", transcript.uuid_of(leaf))];
        members.extend(rows[leaf].line.session.is_present().then_some(("sessionId", session)));
        members.extend((Some(leaf) != transcript.last_node()).then(|| ("explicit", Piece::literal(true))));
        [Op::After(last.place(last.line.span), vec![Piece::tagged("last-prompt", members)])]
    };
    let stay = Fix::editor_choice("Stay on the older branch", point_to(*transcript.path.last()?));
    let resumed = rows[*transcript.path.last()?];
    let finding = UNLOADED_MESSAGES
        .at(
            first.place(first.line.uuid.span),
            "A newer branch starts here, but an older one is the one that resumes.",
        )
        .effect(format!(
            "Claude Code does not load its {}.",
            count(roles.chunk_by(Role::eq).count(), "message")
        ))
        .related(resumed.place(resumed.line.uuid.span), "the conversation resumes from here")
        .fix(Fix::editor_choice("Resume the newer branch instead", point_to(leaf)).switching_branch())
        .fix(stay);
    Some(finding)
}

fn missing_preserved(transcript: &Transcript, found: &mut Vec<Finding>) {
    let is_in_effect = |&row: &RowId| transcript.is_on_path(transcript.preserved_tail.unwrap_or(row));
    let Some(boundary) = transcript.boundary.filter(is_in_effect).map(|row| transcript.rows[row]) else {
        return;
    };
    let Some(preserved) = &boundary.line.preserved else { return };
    // The line may be one of those that do not parse, which are reported themselves.
    if transcript.torn.first().is_some_and(|torn| torn.span.start < boundary.base) {
        return;
    }
    let missing = &transcript.missing_preserved;
    let kept = preserved.list.as_ref().map_or(2, Vec::len);
    if missing.is_empty() && kept > 0 && transcript.find(preserved.anchor).is_none() {
        let (span, own) =
            (boundary.place(preserved.anchor.span), Piece::Copy(boundary.place(boundary.line.uuid.span)));
        let finding = MISSING_PRESERVED_LINE
            .at(span, "The compaction's summary, which the lines that it keeps follow, is not in the file.")
            .severity(Severity::Warning)
            .effect("Claude Code resumes without it.");
        found.push(
            finding.fix(Fix::unsafe_edit(
                "Make them follow the compaction itself",
                [Op::Replace(span, vec![own])],
            )),
        );
    }
    let others = kept - missing.len();
    for uuid in missing {
        let span = boundary.place(uuid.span);
        let finding = MISSING_PRESERVED_LINE.at(span, "The compaction keeps a line that is not in the file.");
        found.push(match (&preserved.list, others) {
            (_, 0) => {
                finding.severity(Severity::Warning).effect("Claude Code resumes from the summary alone.")
            }
            (None, _) => finding.effect("On resume Claude Code loses all the preserved lines."),
            (Some(_), _) => finding
                .effect(format!(
                    "On resume Claude Code loses the other {} too.",
                    count(others, "preserved line")
                ))
                .fix(Fix::unsafe_edit("Take the line off the list", [Op::Remove(span)])),
        });
    }
}
