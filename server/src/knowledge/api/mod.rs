//! The types of a request. `scripts/api-types` writes them, and has their descriptions.

#[rustfmt::skip]
mod generated;

pub use generated::*;

use super::types::{NOTHING, Object, Type};

pub static REQUEST_BODY: Type = Type { objects: &[&REQUEST], ..NOTHING };
pub static BATCH_BODY: Type = Type { objects: &[&BATCH], ..NOTHING };
pub static BATCH_RECORD: Type = Type { objects: &[&BATCH_ITEM], ..NOTHING };

/// The blocks that a `tool_result` may hold.
pub fn result_block() -> &'static Type {
    TOOL_RESULT_BLOCK.field("content").and_then(|content| content.value.items).unwrap_or(&NOTHING)
}

/// A block of a message or of a result.
pub fn block(tag: &str) -> Option<&'static Object> {
    CONTENT_BLOCK.tagged(tag).or_else(|| result_block().tagged(tag))
}

#[cfg(test)]
mod tests {
    use crate::knowledge::{blocks, models};

    /// After a refresh, these name the rows that are still to be written by hand.
    #[test]
    fn the_other_tables_know_every_model_and_block() {
        for id in super::MODEL.words {
            assert!(models::find(id).is_some(), "knowledge/models.rs has no row for {id}");
        }
        for tag in super::CONTENT_BLOCK.tags().chain(super::result_block().tags()) {
            assert!(blocks::find(tag).is_some(), "knowledge/blocks.rs has no row for {tag}");
        }
    }
}
