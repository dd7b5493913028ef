//! The repeat gate: may a non-interactive run send an MCP call again?

use crate::base::text::Text;
use crate::rules::Finding;
use crate::rules::mcp::repeat_log::Verdict;
use crate::rules::syntax::syntax_error;
use crate::syntax::json::Tree;

/// The verdict on a repeat log, or its syntax error.
pub fn gate(log: &str) -> Result<Verdict, Box<Finding>> {
    let tree = Tree::parse(log);
    match &tree.error {
        Some(error) => Err(Box::new(syntax_error(Text::Str(log), error.span, error, false))),
        None => Ok(tree.root().map_or(Verdict::Schema, Verdict::of)),
    }
}
