//! The settings of a request as a whole.

pub mod batches;
pub mod caching;
mod context;
pub mod conversions;
pub mod fields;
pub mod limits;
mod platforms;
mod sampling;
pub mod thinking;

use super::Rule;
use crate::conversation::Conversation;
use crate::model::Head;
use crate::model::options::Options;
use crate::rules::Finding;
use crate::syntax::json::Node;

pub static MODULES: &[&[&Rule]] = &[
    super::types::RULES,
    fields::RULES,
    limits::RULES,
    thinking::RULES,
    sampling::RULES,
    caching::RULES,
    context::RULES,
    platforms::RULES,
    batches::RULES,
];

pub fn inspect(root: Node, head: &Head, options: &Options, found: &mut Vec<Finding>) {
    caching::inspect_head(root, head, found);
    fields::inspect(root, head, options, found);
    limits::inspect(root, head, found);
    thinking::inspect(root, head, found);
    sampling::inspect(root, head, found);
    context::inspect(root, head, found);
    platforms::inspect(root, head, found);
    batches::inspect(root, head, found);
}

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    if let Some(head) = conversation.request() {
        found.extend(limits::check(conversation, head));
        thinking::check(conversation, head, found);
        caching::check(conversation, head, found);
    }
}
