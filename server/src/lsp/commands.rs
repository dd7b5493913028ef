//! The names that clients know the server's commands and actions by.

use tower_lsp::lsp_types::CodeActionKind;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.turnlint");

/// Takes a document's URI and a rule's code.
pub const IGNORE_RULE: &str = "turnlint.server.ignoreRule";

/// Takes a document's URI and the text of an API error.
pub const EXPLAIN: &str = "turnlint.server.explain";

/// Takes a transcript's URI and, as a string, the version of it that a repair was made for.
pub const BACK_UP: &str = "turnlint.server.backUp";
