//! Clients that break the pairing by themselves.

use crate::conversation::transcript::Transcript;
use crate::knowledge::models;
use crate::knowledge::resume::Version;
use crate::rules::case::Case;
use crate::rules::{Example, Finding, rules};

const FIXED_IN: Version = Version(2, 1, 156);
const AFFECTED_MODELS: [&str; 2] = ["claude-opus-4-7", "claude-opus-4-8"];

rules! {
    effect: "";

    /// A pairing fault on Opus 4.7 or 4.8 was written by a Claude Code older than 2.1.156.
    ///
    /// Those clients can cause this error themselves, and a rewind may not clear it. Update first. This is
    /// reported only beside a pairing fault or a recorded 400.
    OUTDATED_CLAUDE_CODE: "outdated-claude-code", Warning,
    case: Case::FILE,
    example: Example::file("session.jsonl", r#"
        {"type": "assistant", "uuid": "a", "parentUuid": null, "sessionId": "s", "version": "«2.1.150¦2.1.156»", "message": {"role": "assistant", "model": "claude-opus-4-8", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]}}
        {"type": "user", "uuid": "b", "parentUuid": "a", "sessionId": "s", "message": {"role": "user", "content": [«{"type": "tool_result", "tool_use_id": "toolu_1"}, ¦»{"type": "tool_result", "tool_use_id": "toolu_1"}]}}"#);
}

pub fn outdated(transcript: &Transcript) -> Option<Finding> {
    if transcript.client() >= FIXED_IN {
        return None;
    }
    let newest = transcript.rows[transcript.newest?];
    let model = models::find(&transcript.model()?).filter(|model| AFFECTED_MODELS.contains(&model.id))?;
    let cause =
        format!("Claude Code {} can break tool pairing by itself on `{}`.", transcript.client(), model.id);
    let advice = format!("Update to {FIXED_IN} or later first, since a rewind may not clear it.");
    Some(OUTDATED_CLAUDE_CODE.at(newest.place(newest.line.version_span), cause).effect(advice))
}
