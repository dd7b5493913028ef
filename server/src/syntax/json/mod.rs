//! JSON with comments, read into a flat tree of spans.

mod error;
mod node;
mod parse;
pub mod skim;
mod tokens;

pub use error::{Problem, SyntaxError};
pub use node::{Kind, Node};
pub use parse::{MAX_DEPTH, Tree};

/// `text` as a JSON string literal.
pub fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
