//! The repeat log, and the gate that reads it: may a non-interactive run send this MCP call again?

use super::tasks::{STATUSES, respell};
use crate::base::display::{alternatives, quote};
use crate::model::repeat_log::{REASONS, REQUIRED, SESSIONS};
use crate::rules::case::Case;
use crate::rules::types::unquote;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{Kind, Node};

rules! {
    effect: "";

    /// A repeat log does not have the log's fields and values.
    ///
    /// It needs `session`, `tool`, `status`, `reason` and `repeat`, may have `taskId`, and takes nothing else.
    REPEAT_LOG_SCHEMA: "repeat-log-schema", Error,
    case: Case::FILE,
    example: Example::file("call-log.json", r#"
        {"session": "non_interactive", "tool": "deploy", "status": "failed", "reason": "none", "repeat": «"false"¦false»}"#);

    /// A non-interactive run means to repeat a call that waits for a person.
    ///
    /// Nobody is there to answer, so the call would stall again, after doing its first steps twice.
    REPEAT_CONFLICT: "repeat-conflict", Error,
    case: Case::FILE,
    example: Example::file("call-log.json", r#"
        {"session": "non_interactive", "tool": "deploy", "status": "input_required", "reason": "elicitation_unanswered", "repeat": «true¦false»}"#);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Schema,
    NotHeadless,
    CheckServer,
    RepeatConflict,
    Stop,
    NoRule,
}

impl Verdict {
    pub fn of(log: Node) -> Verdict {
        let reason = log.string("reason").unwrap_or_default();
        let waits_for_person =
            reason.starts_with("elicitation_") || log.string("status") == Some("input_required");
        // With a key twice, readers disagree on what the log says.
        if !log.is_object() || !schema_faults(log).is_empty() || !log.overridden().is_empty() {
            Verdict::Schema
        } else if log.string("session") == Some("interactive") {
            Verdict::NotHeadless
        } else if reason == "outcome_unknown" {
            Verdict::CheckServer
        } else if !waits_for_person {
            Verdict::NoRule
        } else if log.is_true("repeat") {
            Verdict::RepeatConflict
        } else {
            Verdict::Stop
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Verdict::Schema => "schema",
            Verdict::NotHeadless => "not_headless",
            Verdict::CheckServer => "check_server",
            Verdict::RepeatConflict => "repeat_conflict",
            Verdict::Stop => "stop",
            Verdict::NoRule => "no_rule",
        }
    }

    pub fn lets_call_through(self) -> bool {
        matches!(self, Verdict::NotHeadless | Verdict::NoRule)
    }
}

pub fn check(log: Node) -> Vec<Finding> {
    let mut found = schema_faults(log);
    if Verdict::of(log) == Verdict::RepeatConflict
        && let Some(repeat) = log.get("repeat")
    {
        let finding = REPEAT_CONFLICT
            .at(repeat.span(), "This call waits for a person, and nobody is there in a non-interactive run.")
            .effect("It must not be sent again.")
            .fix(Fix::unsafe_edit("Set `repeat` to false", [Op::set(repeat, Piece::literal(false))]));
        found.push(finding);
    }
    found
}

fn schema_faults(log: Node) -> Vec<Finding> {
    let fault =
        |span, cause: String| REPEAT_LOG_SCHEMA.at(span, cause).effect("The gate lets no call through.");
    let mut found = Vec::new();
    let absent: Vec<_> = REQUIRED.into_iter().filter(|key| log.get(key).is_none()).collect();
    if !absent.is_empty() {
        found.push(fault(log.opening(), format!("This log has no {}.", alternatives(&absent))));
    }
    for (key, value) in log.members() {
        let one_of = |known: &[&str]| {
            (
                value.as_str().is_some_and(|value| known.contains(&value)),
                alternatives(known),
                respell(value, known),
            )
        };
        let (is_valid, wanted, fix) = match key {
            "session" => one_of(SESSIONS),
            "status" => one_of(STATUSES),
            "reason" => one_of(REASONS),
            "tool" => (value.is_string() && !value.is_empty(), "a name".to_owned(), None),
            "taskId" => (
                value.is_string(),
                "a string".to_owned(),
                value.is_null().then(|| Fix::removing_field(value)),
            ),
            "repeat" => {
                (value.as_bool().is_some(), "`true` or `false`".to_owned(), unquote(value, Kind::Boolean))
            }
            _ => {
                let finding = fault(value.key_span(), format!("A repeat log has no field {}.", quote(key)));
                found.push(finding.fix(Fix::removing_field(value)));
                continue;
            }
        };
        // Any of these fixes can open the gate.
        let fix = fix.map(|fix| fix.at_least(Applicability::Unsafe));
        found.extend(
            (!is_valid).then(|| fault(value.span(), format!("`{key}` must be {wanted}.")).fixes(fix)),
        );
    }
    found
}
