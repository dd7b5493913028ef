//! The rules. Each module holds a few that belong together: their codes, manual, checks and fixes.
//!
//! `inspect` functions see the tree of one unit and run when it is read. `check` functions see only
//! summaries, and run after every edit.

pub mod calls;
pub mod case;
mod example;
mod finding;
pub mod mcp;
pub(crate) mod messages;
mod placement;
pub mod request;
mod rule;
pub mod streams;
pub mod syntax;
pub(crate) mod tools;
pub mod transcripts;
pub mod types;

pub use example::Example;
pub use finding::{Finding, Related, UPDATE_FIRST, regrade};
use placement::Placement;
pub use rule::Rule;
use rule::{REJECTED, rules};

use crate::conversation::{Conversation, Origin};
use crate::document::{Body, Request, Subject};
use crate::knowledge::blocks::Role;
use crate::knowledge::errors;
use crate::knowledge::pasted::Pasted;
use crate::model::config::Config;
use crate::model::options::Options;
use crate::model::task::Task;
use crate::model::{Head, Message, tool_list};
use crate::syntax::json::Node;

/// A page of the manual.
pub struct Group {
    pub name: &'static str,
    pub title: &'static str,
    modules: &'static [&'static [&'static Rule]],
}

pub static GROUPS: &[Group] = &[
    Group { name: "calls", title: "Calls and results", modules: calls::MODULES },
    Group { name: "messages", title: "Messages and content", modules: messages::MODULES },
    Group { name: "request", title: "Request settings", modules: request::MODULES },
    Group { name: "tools", title: "Tool definitions", modules: tools::MODULES },
    Group {
        name: "transcripts",
        title: "Transcripts and streams",
        modules: &[
            transcripts::chain::RULES,
            transcripts::stuck::RULES,
            transcripts::size::RULES,
            transcripts::unloadable::RULES,
            transcripts::outdated::RULES,
            streams::RULES,
        ],
    },
    Group { name: "mcp", title: "MCP configs", modules: mcp::MODULES },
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
        format!("unknown rule {}; the nearest is `{nearest}`", crate::base::display::quote(code))
    })
}

/// The rules whose wording an error has. The longest phrase that matches is the most telling.
pub fn worded_like(error: &Pasted) -> Vec<&'static Rule> {
    if errors::is_client_wording(error) {
        let may_be_meant = |rule: &&Rule| {
            rule.is_about_pairing() || **rule == messages::thinking_blocks::MISSING_THINKING_SIGNATURE
        };
        return all().filter(may_be_meant).collect();
    }
    let mut matching: Vec<_> = all().filter(|rule| rule.longest_phrase_in(error).is_some()).collect();
    matching.sort_by_key(|rule| std::cmp::Reverse(rule.longest_phrase_in(error)));
    matching
}

/// The faults that one unit's own text shows, with spans that count from its start.
pub fn inspect(subject: Subject, options: &Options) -> Option<Vec<Finding>> {
    let mut found = Vec::new();
    match subject {
        Subject::Outer(root, head) => inspect_head(root, head, options, &mut found),
        Subject::ListedMessage(node, message) => {
            inspect_message(node, message, Placement::Listed, options, &mut found)
        }
        Subject::Record(root, Body::Message(message)) => {
            inspect_message(root, message, Placement::Alone, options, &mut found)
        }
        Subject::Record(root, Body::Request(request)) => {
            let body = Request::body_in(root);
            if request.head.is_batched && body.span() != root.span() {
                found = types::of_envelope(root);
            }
            inspect_head(body, &request.head, options, &mut found);
            for (node, message) in Request::messages_in(body).zip(&request.messages) {
                inspect_message(node, message, Placement::Listed, options, &mut found);
            }
        }
        Subject::Record(root, Body::Config) => found = mcp::check_config(&Config::read(root, options)?),
        Subject::Record(root, Body::Task) => {
            found = mcp::tasks::check(Task::read(root)?);
            syntax::duplicate_keys(root, &mut found);
        }
        Subject::Record(root, Body::ToolList) => tools::listed::inspect(tool_list::find(root)?, &mut found),
        Subject::Record(root, Body::RepeatLog) => {
            found = mcp::repeat_log::check(root);
            syntax::duplicate_keys(root, &mut found);
        }
        Subject::Record(root, Body::Line(line)) if !line.queued_media.is_empty() => {
            for block in root.get("attachment")?.list("prompt") {
                messages::media::data::inspect(
                    block,
                    block.tag().unwrap_or_default(),
                    Role::User,
                    &mut found,
                );
            }
        }
        Subject::Record(root, body) => {
            let message = body.line()?.message.as_ref()?;
            inspect_message(root.get("message")?, message, Placement::Alone, options, &mut found);
        }
    }
    (!found.is_empty()).then_some(found)
}

fn inspect_message(
    node: Node,
    message: &Message,
    placement: Placement,
    options: &Options,
    found: &mut Vec<Finding>,
) {
    syntax::inspect_message(node, found);
    let start = found.len();
    calls::responses::inspect(node, message, found);
    messages::inspect(node, message, placement, options, found);
    found.extend(types::of_message(node, message, placement, &found[start..]));
}

fn inspect_head(root: Node, head: &Head, options: &Options, found: &mut Vec<Finding>) {
    syntax::inspect_head(root, found);
    let start = found.len();
    tools::inspect(root, head, options, found);
    request::inspect(root, head, options, found);
    messages::content::inspect_system(root, found);
    found.extend(types::of_head(root, head, &found[start..]));
}

pub fn check_conversation(conversation: &Conversation, found: &mut Vec<Finding>) {
    calls::ids::check(conversation, found);
    if conversation.origin != Origin::Response {
        calls::check(conversation, found);
        messages::check(conversation, found);
        tools::names::check(conversation, found);
        request::check(conversation, found);
    }
    if conversation.resumed_from().is_some() {
        found.extend(transcripts::size::request_too_large(conversation));
    }
}
