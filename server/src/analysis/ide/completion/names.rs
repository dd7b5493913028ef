//! The ids and names that the rest of a request offers to a field.

use rustc_hash::FxHashSet;

use super::template::Template;
use crate::base::display::quote;
use crate::base::text::Text;
use crate::conversation::{self, Conversation};
use crate::document::Document;
use crate::knowledge::blocks::{BlockKind, Role};
use crate::knowledge::types::Object;
use crate::knowledge::{api, tools};
use crate::model::typed::Site;
use crate::syntax::json::Node;

pub struct OpenCall {
    pub id: String,
    pub tool: String,
    pub toolset: Option<String>,
}

pub struct Names<'t> {
    request: Option<Node<'t>>,
    /// The calls of the turn before the cursor that nothing answers yet.
    pub open_calls: Vec<OpenCall>,
    unused_id: String,
}

impl<'t> Names<'t> {
    /// `value` is at the cursor, and `path` leads to it or to its object.
    pub fn around(
        path: &[Site<'t>],
        value: Node<'t>,
        (document, text, offset): (&Document, Text, u32),
    ) -> Names<'t> {
        let message =
            path.iter().find(|site| site.expected.includes(&api::USER_MESSAGE)).map(|site| site.node);
        let open_calls = match message {
            Some(message) if message.parent().is_some_and(Node::is_array) => open_in_list(message),
            Some(message) => {
                let mut calls = conversation::find_at(document, text, offset, |all| open_before(all, offset))
                    .unwrap_or_default();
                calls.retain(|call| !answers(message).any(|id| id == call.id));
                calls
            }
            None => Vec::new(),
        };
        // Far messages are not in the tree. Their number keeps the id from being one that was proposed there.
        let mut ids = (document.units().len()..).map(|number| format!("toolu_{number:02}"));
        let unused_id = ids.find(|id| !value.tree().text().contains(id)).unwrap_or_default();
        Names {
            request: path.iter().find(|site| site.is(&api::REQUEST)).map(|site| site.node),
            open_calls,
            unused_id,
        }
    }

    /// The values that a field can refer to, each with what it is.
    pub fn referred_to(&self, owner: &Object, field: &str) -> Vec<(String, String)> {
        let named = |list: &str, is_wanted: &dyn Fn(Node) -> bool, key: &str| {
            let entries = self
                .request
                .into_iter()
                .flat_map(|request| request.list(list))
                .filter(|&entry| is_wanted(entry));
            let names = entries.filter_map(|entry| entry.string(key)).filter(|name| !name.is_empty());
            names.map(|name| (name.to_owned(), format!("An entry of `{list}`."))).collect()
        };
        let is_run_by_client =
            |tool: Node| tool.string("name").is_none_or(|name| tools::serving(name).is_none());
        match field {
            "tool_use_id" if *owner == api::TOOL_RESULT_BLOCK => self
                .open_calls
                .iter()
                .map(|call| (call.id.clone(), format!("The open call of {}.", quote(&call.tool))))
                .collect(),
            "name" if *owner == api::TOOL_USE_BLOCK => named("tools", &is_run_by_client, "name"),
            "name" if *owner == api::TOOL_CHOICE_TOOL => named("tools", &|_| true, "name"),
            "tool_name" => named("tools", &|tool| tool.is_true("defer_loading"), "name"),
            "server_name" | "mcp_server_name" => named("mcp_servers", &|_| true, "name"),
            _ => Vec::new(),
        }
    }

    pub fn propose(&self, owner: Option<&Object>, field: &str) -> Option<Template> {
        let name = match field {
            "id" if *owner? == api::TOOL_USE_BLOCK => self.unused_id.clone(),
            _ => self.referred_to(owner?, field).into_iter().next()?.0,
        };
        Some(Template::string(&name, &name))
    }
}

fn answers(message: Node<'_>) -> impl Iterator<Item = &str> {
    message.list("content").filter_map(|block| block.string("tool_use_id"))
}

fn open_in_list(message: Node) -> Vec<OpenCall> {
    let is_reply = |message: &Node| message.string("role") == Some("assistant");
    let earlier = || std::iter::successors(Some(message), |message| message.previous_sibling());
    let later = std::iter::successors(message.next_sibling(), |message| message.next_sibling());
    let turn =
        earlier().take_while(|other| !is_reply(other)).chain(later.take_while(|other| !is_reply(other)));
    let answered: FxHashSet<_> = turn.flat_map(answers).collect();
    let reply: Vec<_> = earlier()
        .skip_while(|other| !is_reply(other))
        .take_while(is_reply)
        .filter(|_| !is_reply(&message))
        .collect();
    let calls = reply
        .into_iter()
        .rev()
        .flat_map(|message| message.list("content"))
        .filter(|block| block.tag() == Some("tool_use"));
    let open = |call: Node| {
        let id = call.string("id").filter(|id| !answered.contains(id))?.to_owned();
        Some(OpenCall {
            id,
            tool: call.string("name")?.to_owned(),
            toolset: call.string("toolset_name").map(str::to_owned),
        })
    };
    calls.filter_map(open).collect()
}

/// For a message on a line of its own, whose neighbours only the summaries show.
fn open_before(conversation: &Conversation, offset: u32) -> Option<Vec<OpenCall>> {
    let reply = conversation.entries.iter().rfind(|entry| {
        entry.message.role == Role::Assistant && entry.span().end <= offset && entry.base < offset
    })?;
    let calls = conversation.pairing().calls_in(reply.turn as usize).iter();
    let open = calls
        .filter(|call| call.block.kind == BlockKind::Call && call.answer.is_none())
        .map(|call| call.block);
    let call = |block: conversation::Located| OpenCall {
        id: conversation.string(block.id_span()),
        tool: conversation.string(block.place(block.name)),
        toolset: block.toolset.is_present().then(|| conversation.string(block.place(block.toolset))),
    };
    Some(open.map(call).collect())
}
