//! Telling an MCP task from other JSON.

use crate::syntax::json::{Kind, Node};

/// Each required field, its type, and whether Claude Code does without it from 2.1.317 on.
pub const REQUIRED: [(&str, Kind, bool); 5] = [
    ("taskId", Kind::String, false),
    ("status", Kind::String, false),
    ("createdAt", Kind::String, true),
    ("lastUpdatedAt", Kind::String, true),
    ("ttlMs", Kind::Number, true),
];

pub enum Task<'t> {
    /// A task of the extension of revision 2026-07-28.
    Extension(Node<'t>, Shape),
    /// The tasks of revision 2025-11-25.
    BuiltIn(Vec<Node<'t>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    FirstAnswer,
    FullState,
    Notification,
    /// Of the extension, but it does not say which answer it is.
    Untyped,
}

impl<'t> Task<'t> {
    /// `None` if the record holds no task.
    pub fn read(root: Node<'t>) -> Option<Task<'t>> {
        let (method, is_rpc) = (root.string("method"), root.has("jsonrpc"));
        let task = match method {
            Some("notifications/tasks" | "notifications/tasks/status") => root.get("params")?,
            Some(_) => return None,
            None if root.has("taskId") || root.has("resultType") => root,
            None => root.get("result").unwrap_or(root),
        };
        let has = |key| task.get(key).is_some();
        // `task` and `ttl` are common words, so it takes more than one of the protocol's own.
        let is_old = |task: &Node| {
            let marks =
                ["ttl", "pollInterval", "lastUpdatedAt", "createdAt"].map(|key| task.get(key).is_some());
            task.has("taskId")
                && (marks[0] || marks[1] || marks[2] && marks[3] && is_rpc)
                && (is_rpc || marks.iter().filter(|&&mark| mark).count() > 1)
        };
        let old: Vec<_> =
            task.get("task").into_iter().chain(task.list("tasks")).chain([task]).filter(is_old).collect();
        let shape = match task.string("resultType") {
            Some("task") if is_rpc || REQUIRED.iter().any(|(key, ..)| has(key)) => Shape::FirstAnswer,
            _ if method == Some("notifications/tasks") && task.is_object() => Shape::Notification,
            Some("complete") if has("taskId") => Shape::FullState,
            _ if !old.is_empty() => return Some(Task::BuiltIn(old)),
            _ if has("taskId") && has("ttlMs") => Shape::Untyped,
            _ => return None,
        };
        Some(Task::Extension(task, shape))
    }
}
