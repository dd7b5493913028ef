//! Calls and their results.

mod asynchronous;
pub mod ids;
mod lost_ids;
pub mod responses;
pub mod result_order;
pub mod results;
mod roles;
pub mod server_calls;
mod toolsets;
mod trailing_text;

use super::Rule;
use crate::conversation::Conversation;
use crate::rules::Finding;

pub use asynchronous::inspect_result;
pub use roles::BLOCK_IN_WRONG_ROLE;

pub static MODULES: &[&[&Rule]] = &[
    results::RULES,
    result_order::RULES,
    trailing_text::RULES,
    ids::RULES,
    roles::RULES,
    responses::RULES,
    toolsets::RULES,
    asynchronous::RULES,
    server_calls::RULES,
];

pub fn check(conversation: &Conversation, found: &mut Vec<Finding>) {
    lost_ids::offer_missing(conversation, found);
    roles::check(conversation, found);
    results::check(conversation, found);
    result_order::check(conversation, found);
    found.extend(trailing_text::check(conversation));
    server_calls::check(conversation, found);
    asynchronous::check(conversation, found);
    toolsets::check(conversation, found);
    found.extend(roles::unjudged(conversation, found));
}
