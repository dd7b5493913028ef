//! What a fault really does in a transcript, where the client stands between the file and the API.

use crate::base::Severity;
use crate::conversation::transcript::Transcript;
use crate::conversation::{Conversation, Origin};
use crate::knowledge::models;
use crate::knowledge::resume::{self, Effect, Version};
use crate::model::LineFacts;
use crate::rules::calls::responses;
use crate::rules::{self, Example, Finding, rules, syntax};

const FIXED_IN: Version = Version(2, 1, 156);
const AFFECTED_MODELS: [&str; 2] = ["claude-opus-4-7", "claude-opus-4-8"];

rules! {
    effect: "";

    /// A pairing fault on Opus 4.7 or 4.8 was written by a Claude Code older than 2.1.156.
    ///
    /// Those clients can cause this error themselves, and a rewind may not clear it. Update first. This is
    /// reported only beside a pairing fault or a recorded 400.
    OUTDATED_CLAUDE_CODE: "outdated-claude-code", Warning,
    example: Example::file("session.jsonl", r#"
        {"type": "assistant", "uuid": "a", "parentUuid": null, "sessionId": "s", "version": "«2.1.150¦2.1.156»", "message": {"role": "assistant", "model": "claude-opus-4-8", "content": "Hello."}}
        {"type": "assistant", "uuid": "b", "parentUuid": "a", "sessionId": "s", "isApiErrorMessage": true, "apiError": "tool_history_mismatch", "message": {"role": "assistant", "content": "API Error: 400"}}"#);
}

/// Rewrites findings about what the API would do into what becomes of them here.
pub fn weigh(conversation: &Conversation, found: &mut Vec<Finding>) {
    if found.is_empty() && conversation.origin != Origin::Resumed {
        return;
    }
    let client = conversation.transcript.map_or(Version::NEWEST_KNOWN, Transcript::client);
    let live = conversation.transcript.filter(|_| conversation.origin == Origin::Resumed);
    let needs_look = |transcript: &&Transcript| !found.is_empty() || transcript.client() < FIXED_IN;
    let last_400 = live.filter(needs_look).and_then(last_pairing_error);
    found.retain_mut(|finding| {
        let is_about_file =
            [&syntax::DUPLICATE_KEY, &responses::FAILED_RESULT_NOT_ERROR].contains(&finding.rule);
        let effect = resume::effect(finding.rule.code, finding.variant, client);
        let (severity, effect) = match (conversation.origin, effect) {
            (_, None) if !is_about_file => return false,
            (Origin::Unloaded, _) => {
                (Severity::Hint, "This line is not loaded on resume, so it does no harm.".to_owned())
            }
            (_, None) => (finding.severity, finding.effect.as_deref().unwrap_or_default().to_owned()),
            (Origin::Capture, _) => (Severity::Warning, String::new()),
            _ if finding.severity == Severity::Hint => (Severity::Hint, String::new()),
            _ if rules::is_about_pairing(finding.rule) && last_400 > Some(finding.span.start) => {
                (Severity::Error, "The API has since rejected this conversation.".to_owned())
            }
            (_, Some(Effect::Sent)) => {
                (Severity::Error, "Claude Code sends it as it is, and the API rejects it.".to_owned())
            }
            (_, Some(Effect::Drops(what))) => {
                (Severity::Warning, format!("On resume Claude Code drops {what}."))
            }
            (_, Some(Effect::Healed)) => {
                (Severity::Hint, "Claude Code mends this itself on resume.".to_owned())
            }
        };
        (finding.severity, finding.effect) = (severity, Some(effect.into()));
        if live.is_none() {
            finding.fixes.clear();
        }
        true
    });
    if last_400.is_some() || found.iter().any(|finding| rules::is_about_pairing(finding.rule)) {
        found.extend(live.and_then(outdated));
    }
}

/// Where the client last noted that the API rejected the pairing.
pub fn last_pairing_error(transcript: &Transcript) -> Option<u32> {
    let is_error =
        |&row: &usize| transcript.rows[row].line.is(LineFacts::PAIRING_ERROR) && transcript.is_main(row);
    (transcript.boundary.unwrap_or_default()..transcript.rows.len())
        .rfind(is_error)
        .map(|row| transcript.rows[row].base)
}

fn outdated(transcript: &Transcript) -> Option<Finding> {
    let newest = transcript.rows[transcript.newest.filter(|_| transcript.client() < FIXED_IN)?];
    let model = models::find(&transcript.model()?).filter(|model| AFFECTED_MODELS.contains(&model.id))?;
    let cause =
        format!("Claude Code {} can break tool pairing by itself on `{}`.", transcript.client(), model.id);
    let advice = format!("Update to {FIXED_IN} or later first, since a rewind may not clear it.");
    Some(OUTDATED_CLAUDE_CODE.at(newest.place(newest.line.version_span), cause).effect(advice))
}
