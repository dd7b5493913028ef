//! A conversation that ends in errors which its history causes. Any rule whose `api_errors` have the words is a suspect.

use std::sync::Arc;

use super::{chain, guesses, size};
use crate::base::Severity;
use crate::base::display::count;
use crate::conversation::Conversation;
use crate::conversation::transcript::{RecordedError, Transcript};
use crate::knowledge::errors::{self, Blame};
use crate::knowledge::limits::{Limits, Platform};
use crate::rules::calls::ids::{INVALID_SERVER_TOOL_USE_ID, INVALID_TOOL_USE_ID};
use crate::rules::calls::server_calls::UNEXPECTED_SERVER_TOOL_RESULT;
use crate::rules::case::{Case, Effect, OnResume, Scope};
use crate::rules::messages::content::{EMPTY_ERROR_RESULT, EMPTY_TEXT};
use crate::rules::messages::media;
use crate::rules::messages::structure::INVALID_CALL_NAME;
use crate::rules::request::limits::REQUEST_TOO_LARGE;
use crate::rules::syntax::{INVALID_JSON, LONE_SURROGATE};
use crate::rules::types::{MISSING_FIELD, UNKNOWN_FIELD};
use crate::rules::{self, Example, Finding, Related, Rule, rules};
use crate::syntax::fix::Fix;

rules! {
    effect: "";

    /// The conversation ends in a 400 or a 413 that no other finding explains.
    ///
    /// Each prompt sends the whole history again, and draws the same error. Where only the error shows the fault, such as
    /// a bad thinking signature or an image that cannot be read, this is an error, and its fix removes the likely blocks.
    /// It is a hint if the cause is no longer in the history, or lies in the tools or the settings.
    ///
    /// Errors about load, limits, sign-in or the network do not count, nor do those that a real reply follows.
    STUCK_CONVERSATION: "stuck-conversation", Warning,
    case: Case::FILE,
    example: Example::file("session.jsonl", r#"
        {"type": "user", "uuid": "a", "parentUuid": null, "sessionId": "s", "message": {"role": "user", "content": "Hi."}}
        «{"type": "assistant", "uuid": "b", "parentUuid": "a", "sessionId": "s", "isApiErrorMessage": true, "message": {"role": "assistant", "content": "API Error: 400 Something new."}}¦»"#);
}

/// The title of the fix that changes nothing but what is reported.
pub const SETTLE: &str = "Mark the error as dealt with";

/// The faults that a check or a guess always finds, so that no finding means that the cause is gone.
static NEVER_MISSED: &[&[&Rule]] = &[
    media::data::RULES,
    media::limits::RULES,
    &[&EMPTY_TEXT, &EMPTY_ERROR_RESULT, &INVALID_CALL_NAME, &LONE_SURROGATE, &UNEXPECTED_SERVER_TOOL_RESULT],
    &[&INVALID_TOOL_USE_ID, &INVALID_SERVER_TOOL_USE_ID],
];

/// The last error of a conversation that has not gone on since.
pub struct DeadEnd<'t> {
    pub transcript: &'t Transcript<'t>,
    pub error: &'t RecordedError,
    /// The most telling first.
    pub suspects: Vec<&'static Rule>,
    pub blame: Option<Blame>,
    /// How many prompts have failed.
    tries: usize,
}

impl<'t> DeadEnd<'t> {
    pub fn of(transcript: &'t Transcript<'t>) -> Option<DeadEnd<'t>> {
        let open = || transcript.recorded_errors().iter().take_while(|error| !error.is_settled);
        open().find_map(|error| {
            let (suspects, blame) =
                (rules::worded_like(&error.words), errors::unseen(&error.words).map(|fault| fault.blame));
            let counts = error.status.is_some() || !suspects.is_empty() || blame.is_some();
            counts.then(|| DeadEnd { transcript, error, suspects, blame, tries: open().count() })
        })
    }

    pub fn is_about_pairing(&self) -> bool {
        self.suspects.iter().any(|rule| rule.is_about_pairing())
    }

    /// Whether the error is in the API's own words, so that Claude's rules hold whatever model replied before.
    pub fn is_known(&self) -> bool {
        !self.suspects.is_empty() || self.blame.is_some()
    }

    /// Makes errors of the faults in messages that it names. If it is in unknown words, any that is sent may be meant.
    pub fn blame(&self, conversation: &Conversation, found: &mut [Finding]) {
        let client = self.transcript.client();
        let suspected = guesses::media(conversation, self);
        let is_meant = |finding: &Finding| {
            let is_sent = finding.severity == Severity::Error
                && finding.case.on_resume.effect(client) == Some(Effect::Sent);
            self.suspects.contains(&finding.rule)
                || self.is_about_pairing() && finding.rule.is_about_pairing()
                || is_sent && !self.is_known()
                || finding.severity == Severity::Error
                    && suspected.iter().any(|attached| attached.block.contains(finding.span))
        };
        let can_be = |finding: &&mut Finding| {
            finding.severity > Severity::Hint
                && !matches!(finding.case.on_resume, OnResume::Harmless | OnResume::Unchanged)
                && is_meant(finding)
        };
        for finding in found.iter_mut().filter(can_be) {
            (finding.severity, finding.is_blamed, finding.effect) =
                (Severity::Error, true, Some(self.effect().into()));
            finding.related.push(Related { span: self.error.span, label: "the recorded error".into() });
        }
    }

    /// Reports the error itself, if no finding has taken the blame.
    pub fn report(&self, conversation: &Conversation, found: &mut Vec<Finding>) {
        if self.is_about_pairing() {
            // A call and its result are parted where the chain breaks, and pairing is not judged there.
            let breaks = |finding: &&mut Finding| {
                finding.severity > Severity::Hint
                    && [&chain::BROKEN_PARENT_LINK, &INVALID_JSON].contains(&finding.rule)
            };
            found.iter_mut().filter(breaks).for_each(|finding| finding.is_blamed = true);
        }
        if found.iter().any(|finding| finding.is_blamed) {
            return;
        }
        let finding = if self.blame == Some(Blame::Length) {
            size::prompt_too_long(conversation, self)
        } else {
            guesses::guess(conversation, self).unwrap_or_else(|| self.unexplained(conversation))
        };
        let settle = Fix::editor_choice(SETTLE, [self.transcript.mark_as_repaired(self.error)]);
        let settle = (finding.severity > Severity::Hint).then_some(settle);
        found.push(finding.fixes(settle));
    }

    pub fn effect(&self) -> String {
        format!(
            "The API rejected the last {}, and will reject the next.",
            count(self.tries, "request").trim_start_matches("1 ")
        )
    }

    fn unexplained(&self, conversation: &Conversation) -> Finding {
        let at = |cause: &str| STUCK_CONVERSATION.at(self.error.span, cause);
        let is_about_messages = |rule: &&Rule| {
            matches!(rule.usual.scope, Scope::Messages | Scope::Pairing)
                || [&MISSING_FIELD, &UNKNOWN_FIELD, &REQUEST_TOO_LARGE].contains(rule)
        };
        let is_elsewhere = match self.error.words.path() {
            Some((list, _)) => list == "tools",
            None => !self.suspects.is_empty() && !self.suspects.iter().any(is_about_messages),
        };
        let fits_anywhere =
            || conversation.bytes() + size::RESERVE < Limits::of(Platform::Bedrock, None).request_bytes;
        let is_gone = self.blame == Some(Blame::Signature)
            || self.suspects.iter().any(|rule| NEVER_MISSED.iter().any(|rules| rules.contains(rule)))
            || self.error.words.says("request too large (max 32") && fits_anywhere();
        if is_elsewhere {
            at("The conversation ends in an error about the tools or the settings, not about its history.")
                .severity(Severity::Hint)
                .effect("A new conversation would draw it too.")
        } else if is_gone && !errors::is_client_wording(&self.error.words) {
            at("The conversation ends in an error whose cause is no longer in its history.")
                .severity(Severity::Hint)
        } else {
            at("The conversation ends in this error, and turnlint finds no cause for it.").effect(
                "Resume it and try once more; if the error comes again, `/rewind` to a prompt before it.",
            )
        }
    }
}

/// The step that must follow a repair after which the error that it mended would be taken for another fault.
pub fn settlement<'f>(before: &[Finding], after: &'f [Finding]) -> Option<(usize, &'f Arc<Fix>)> {
    before.iter().find(|finding| finding.is_blamed)?;
    let index = after.iter().position(|finding| *finding.rule == STUCK_CONVERSATION)?;
    Some((index, after[index].fixes.iter().find(|fix| fix.title == SETTLE)?))
}

/// Whether a rule reports what was recorded, which a fix can bring to light but not cause.
pub fn is_about_recorded_error(rule: &Rule) -> bool {
    [&STUCK_CONVERSATION, &size::PROMPT_TOO_LONG].contains(&rule)
}
