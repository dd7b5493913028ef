//! MCP tasks: the extension of revision 2026-07-28, and the built-in tasks of 2025-11-25.

use crate::base::Severity;
use crate::base::display::alternatives;
use crate::knowledge::near_miss;
use crate::model::task::{REQUIRED, Shape, Task};
use crate::rules::case::Case;
use crate::rules::types::unquote;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::Fix;
use crate::syntax::json::{Kind, Node};

pub const STATUSES: &[&str] = &["working", "input_required", "completed", "failed", "cancelled"];
const LONGEST_ID: usize = 128;

rules! {
    effect: "Claude Code fails the call.";

    /// A task lacks a field that the tasks extension requires.
    ///
    /// Those are `resultType`, `taskId`, `status`, `createdAt`, `lastUpdatedAt` and `ttlMs`, which may be null. The full
    /// state of a finished task also needs its `result` or `error`. No fix invents an id or a time.
    TASK_MISSING_FIELD: "task-missing-field", Error,
    case: Case::FILE,
    example: Example::file("task.json", r#"
        {"resultType": "task", "taskId": "t1", "status": "working", "«ttl¦ttlMs»": 60000,
         "createdAt": "2027-01-01T09:00:00Z", "lastUpdatedAt": "2027-01-01T09:00:00Z"}"#);

    /// A task's `status` is not `working`, `input_required`, `completed`, `failed` or `cancelled`.
    ///
    /// This is the only check on a task of revision 2025-11-25.
    TASK_INVALID_STATUS: "task-invalid-status", Error,
    case: Case::FILE,
    example: Example::file("task.json", r#"
        {"task": {"taskId": "t1", "status": "«canceled¦cancelled»", "ttl": 60000,
         "createdAt": "2027-01-01T09:00:00Z", "lastUpdatedAt": "2027-01-01T09:00:00Z"}}"#);

    /// A required field of a task has the wrong type, or its id is one that Claude Code refuses.
    ///
    /// Claude Code takes up to 128 printable ASCII characters, with no space.
    TASK_INVALID_FIELD: "task-invalid-field", Error,
    case: Case::FILE,
    example: Example::file("task.json", r#"
        {"resultType": "task", "taskId": "t1", "status": "working", "ttlMs": «"60000"¦60000»,
         "createdAt": "2027-01-01T09:00:00Z", "lastUpdatedAt": "2027-01-01T09:00:00Z"}"#);

    /// A task waits for input but has no `inputRequests`.
    ///
    /// In the first answer to a call this is a warning, since the protocol asks for them only in the full state.
    TASK_MISSING_INPUT_REQUESTS: "task-missing-input-requests", Error,
    case: Case::FILE,
    example: Example::file("task.json", r#"
        {"resultType": "complete", "taskId": "t1", "status": "input_required", "ttlMs": null,
         «¦"inputRequests": {"roots": {"method": "roots/list"}},»
         "createdAt": "2027-01-01T09:00:00Z", "lastUpdatedAt": "2027-01-01T09:00:00Z"}"#);

    /// A task has `repeat` or `reason`, which belong in the repeat log and mean nothing to a client.
    REPEAT_IN_TASK: "repeat-in-task", Warning,
    case: Case::FILE,
    example: Example::file("task.json", r#"
        {"resultType": "task", "taskId": "t1", "status": "working", "ttlMs": null,« "repeat": false,¦»
         "createdAt": "2027-01-01T09:00:00Z", "lastUpdatedAt": "2027-01-01T09:00:00Z"}"#);
}

pub fn check(task: Task) -> Vec<Finding> {
    let (task, shape) = match task {
        Task::Extension(task, shape) => (task, shape),
        Task::BuiltIn(tasks) => return tasks.into_iter().filter_map(invalid_status).collect(),
    };
    let mut found: Vec<_> = invalid_status(task)
        .into_iter()
        .chain(missing(task, shape))
        .chain(no_input_requests(task, shape))
        .collect();
    found.extend(REQUIRED.into_iter().filter_map(|(key, kind, _)| invalid_field(key, task.get(key)?, kind)));
    for (key, value) in task.members().filter(|(key, _)| matches!(*key, "repeat" | "reason")) {
        let finding =
            REPEAT_IN_TASK.at(value.key_span(), format!("`{key}` belongs in the repeat log, not in a task."));
        found.push(finding.effect("No client reads it.").fix(Fix::removing_field(value)));
    }
    found
}

/// The fix for a value that is one slip away from a known one.
pub fn respell(value: Node, known: &[&str]) -> Option<Fix> {
    let meant = near_miss(value.as_str()?, known.iter().copied())?;
    Some(Fix::safe_edit(format!("Spell it `{meant}`"), [Op::set_string(value.span(), meant)]))
}

fn invalid_status(task: Node) -> Option<Finding> {
    let status =
        task.get("status").filter(|status| status.as_str().is_none_or(|name| !STATUSES.contains(&name)))?;
    let synonym = match status.as_str().map(str::to_lowercase).as_deref() {
        Some("running" | "pending" | "in_progress" | "queued" | "submitted") => Some("working"),
        Some("done" | "success" | "succeeded" | "finished") => Some("completed"),
        Some("error" | "failure") => Some("failed"),
        _ => None,
    };
    let guess = synonym
        .map(|meant| Fix::unsafe_edit(format!("Use `{meant}`"), [Op::set_string(status.span(), meant)]));
    let finding =
        TASK_INVALID_STATUS.at(status.span(), format!("`status` must be {}.", alternatives(STATUSES)));
    Some(finding.fixes(respell(status, STATUSES).or(guess)))
}

/// One finding names them all, since they share one place.
fn missing(task: Node, shape: Shape) -> Option<Finding> {
    let outcome = match (shape, task.string("status")) {
        (Shape::FullState | Shape::Notification, Some("completed")) => Some("result"),
        (Shape::FullState | Shape::Notification, Some("failed")) => Some("error"),
        _ => None,
    };
    let also =
        outcome.into_iter().chain((shape == Shape::Untyped).then_some("resultType")).map(|key| (key, false));
    let absent: Vec<_> = REQUIRED
        .iter()
        .map(|&(key, _, forgiven)| (key, forgiven))
        .chain(also)
        .filter(|(key, _)| task.get(key).is_none())
        .collect();
    absent.first()?;
    let keys: Vec<_> = absent.iter().map(|(key, _)| *key).collect();

    let mut finding =
        TASK_MISSING_FIELD.at(task.opening(), format!("This task has no {}.", alternatives(&keys)));
    if absent.iter().all(|(_, forgiven)| *forgiven) {
        finding = finding.effect("The protocol requires it, and Claude Code fails the call before 2.1.317.");
    } else if !keys.contains(&"taskId") && !keys.contains(&"status") {
        finding = finding.effect("The protocol requires it.");
    }
    let add_type = |kind| {
        Fix::editor_choice(
            format!("Add `\"resultType\": \"{kind}\"`"),
            [Op::put(task, "resultType", Piece::string(kind))],
        )
    };
    Some(match (&keys[..], task.get("ttl")) {
        (["ttlMs"], Some(old)) => {
            finding.fix(Fix::safe_edit("Rename `ttl` to `ttlMs`", [Op::rename(old, "ttlMs")]))
        }
        (["ttlMs"], None) => finding
            .fix(Fix::unsafe_edit("Add `\"ttlMs\": null`", [Op::put(task, "ttlMs", Piece::literal("null"))])),
        (["resultType"], _) => finding.fixes(["task", "complete"].map(add_type)),
        _ => finding,
    })
}

fn invalid_field(key: &str, value: Node, kind: Kind) -> Option<Finding> {
    let (cause, fix) = match (key, value.as_str()) {
        ("status", _) => return None,
        ("ttlMs", _) if value.is_null() || value.as_integer().is_some() => return None,
        ("ttlMs", _) => ("`ttlMs` must be a whole number or null.".to_owned(), unquote(value, kind)),
        ("taskId", Some(id))
            if id.is_empty() || id.len() > LONGEST_ID || !id.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            (format!("`taskId` must be 1 to {LONGEST_ID} printable ASCII characters, with no space."), None)
        }
        (_, Some(_)) => return None,
        _ => {
            let quoted = (key == "taskId" && value.kind() == Kind::Number)
                .then(|| Op::set_string(value.span(), value.raw()));
            (
                format!("`{key}` must be a string, not {}.", value.kind().noun()),
                quoted.map(|op| Fix::safe_edit("Put it in quotes", [op])),
            )
        }
    };
    let finding = TASK_INVALID_FIELD.at(value.span(), cause).fixes(fix);
    Some(if key == "taskId" { finding } else { finding.effect("It breaks the protocol.") })
}

fn no_input_requests(task: Node, shape: Shape) -> Option<Finding> {
    let status = task.get("status").filter(|status| status.as_str() == Some("input_required"))?;
    task.get("inputRequests").is_none_or(|requests| !requests.is_object()).then(|| {
        TASK_MISSING_INPUT_REQUESTS
            .at(status.span(), "This task waits for input, but has no `inputRequests` object.")
            .severity(Severity::error_if(matches!(shape, Shape::FullState | Shape::Notification)))
            .effect("The client cannot tell what to ask.")
    })
}
