//! The rules. Each module holds a few that belong together: their codes, manual, checks and fixes.
//!
//! `inspect_*` checks see the tree of one unit and run when it is read. `check_conversation` sees only
//! summaries, and runs after every edit.

mod agents;
mod content;
mod domains;
mod example;
mod ids;
pub mod mcp;
mod parallel_flag;
mod responses;
mod result_order;
mod results;
mod roles;
mod rule;
mod server_calls;
pub mod syntax;
mod thinking_blocks;
pub mod transcripts;
mod web_tools;

pub use example::Example;
pub use rule::Rule;
use rule::{REJECTED, rules};

use crate::conversation::{Conversation, Origin};
use crate::finding::Finding;
use crate::json::Node;
use crate::knowledge::blocks::BlockKind;
use crate::options::Options;
use crate::summary::{Head, Message};

/// A page of the manual.
pub struct Group {
    pub name: &'static str,
    pub title: &'static str,
    modules: &'static [&'static [&'static Rule]],
}

pub static GROUPS: &[Group] = &[
    Group {
        name: "pairing",
        title: "Calls and results",
        modules: &[results::RULES, result_order::RULES, ids::RULES, roles::RULES, responses::RULES],
    },
    Group { name: "server-tools", title: "Server tools", modules: &[server_calls::RULES, web_tools::RULES] },
    Group {
        name: "messages",
        title: "Messages and content",
        modules: &[content::RULES, thinking_blocks::RULES],
    },
    Group { name: "tools", title: "Tool definitions", modules: &[parallel_flag::RULES] },
    Group { name: "domains", title: "Domain filters", modules: &[domains::RULES, agents::RULES] },
    Group {
        name: "transcripts",
        title: "Claude Code transcripts",
        modules: &[transcripts::chain::RULES, transcripts::effects::RULES],
    },
    Group {
        name: "mcp",
        title: "MCP configs",
        modules: &[
            mcp::files::RULES,
            mcp::launch::RULES,
            mcp::timeouts::RULES,
            mcp::field_types::RULES,
            mcp::variables::RULES,
            mcp::claude_settings::RULES,
        ],
    },
    Group {
        name: "tasks",
        title: "MCP tasks and repeat logs",
        modules: &[mcp::tasks::RULES, mcp::repeat_log::RULES],
    },
    Group { name: "syntax", title: "Syntax and limits", modules: &[syntax::RULES] },
];

impl Group {
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> {
        self.modules.iter().copied().flatten().copied()
    }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(Group::rules)
}

/// The rule with this code, or an error that names the code and the nearest real one.
pub fn find(code: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.code == code).ok_or_else(|| {
        let nearest =
            all().min_by_key(|rule| strsim::osa_distance(code, rule.code)).map_or("", |rule| rule.code);
        format!("unknown rule {}; the nearest is `{nearest}`", crate::display::quote(code))
    })
}

/// Whether the API's answer to this fault is the one that Claude Code calls "tool use concurrency issues".
pub fn is_about_pairing(rule: &Rule) -> bool {
    let server_side =
        [&server_calls::UNRESOLVED_SERVER_TOOL_USE, &server_calls::UNEXPECTED_SERVER_TOOL_RESULT];
    results::RULES.contains(&rule)
        || server_side.contains(&rule)
        || [&result_order::TEXT_BEFORE_RESULT, &ids::DUPLICATE_TOOL_USE_ID].contains(&rule)
}

/// Whether other vendors' compatible endpoints are known to accept this.
pub fn is_first_party_only(rule: &Rule) -> bool {
    [&ids::INVALID_TOOL_USE_ID, &thinking_blocks::MISSING_THINKING_SIGNATURE].contains(&rule)
}

/// The faults of one message that its own text shows.
pub fn inspect_message(node: Node, message: &Message, options: &Options) -> Vec<Finding> {
    let mut found = Vec::new();
    syntax::inspect_message(node, &mut found);
    responses::inspect(node, message, &mut found);
    for (block, summary) in node.list("content").zip(&message.blocks) {
        if summary.kind == BlockKind::Result {
            found.extend(responses::unmarked_failure(block, options));
            content::inspect_result(block, &mut found);
        }
    }
    found
}

/// The faults of a body apart from those of its messages.
pub fn inspect_head(root: Node, head: &Head, options: &Options) -> Vec<Finding> {
    let mut found = Vec::new();
    syntax::inspect_head(root, &mut found);
    parallel_flag::inspect(root, head, &mut found);
    web_tools::inspect(root, head, options, &mut found);
    domains::inspect(root, head, options, &mut found);
    agents::inspect(root, head, &mut found);
    found
}

pub fn check_conversation(conversation: &Conversation, found: &mut Vec<Finding>) {
    ids::check(conversation, found);
    if conversation.origin == Origin::Response {
        return;
    }
    roles::check(conversation, found);
    results::check(conversation, found);
    result_order::check(conversation, found);
    server_calls::check(conversation, found);
    content::check(conversation, found);
    thinking_blocks::check(conversation, found);
}
