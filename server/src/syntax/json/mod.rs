//! JSON with comments, read into a flat tree of spans.

mod node;
mod parse;
pub mod skim;
mod tokens;

pub use node::{Kind, Node};
pub use parse::{MAX_DEPTH, Problem, SyntaxError, Tree};

/// `text` as a JSON string literal.
pub fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
