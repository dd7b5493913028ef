//! The entries of `tools`, and what refers to them.

mod agents;
pub mod builtin;
pub mod choice;
pub mod domains;
mod keywords;
pub mod listed;
mod mcp_servers;
pub mod names;
pub mod parallel_flag;
pub mod schemas;
mod strict;
mod web_tools;

use super::Rule;
use crate::model::options::Options;
use crate::model::{Head, HeadKind};
use crate::rules::Finding;
use crate::syntax::json::Node;

pub static MODULES: &[&[&Rule]] = &[
    names::RULES,
    schemas::RULES,
    keywords::RULES,
    strict::RULES,
    choice::RULES,
    parallel_flag::RULES,
    builtin::RULES,
    web_tools::RULES,
    mcp_servers::RULES,
    domains::RULES,
    agents::RULES,
];

pub fn inspect(root: Node, head: &Head, options: &Options, found: &mut Vec<Finding>) {
    domains::inspect(root, head, options, found);
    if head.kind == HeadKind::Agent {
        return agents::inspect(root, found);
    }
    parallel_flag::inspect(root, head, found);
    web_tools::inspect(root, head, options, found);
    builtin::inspect(root, head, found);
    schemas::inspect(root, head, found);
    choice::inspect(root, head, found);
    mcp_servers::inspect(root, head, found);
}
