//! Everything in a body other than its messages.

use super::{Forms, Word};
use crate::finding::Finding;
use crate::json::Node;
use crate::knowledge::models::{self, Model};
use crate::knowledge::{fields, tools};
use crate::text::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HeadKind {
    /// Asks for a reply.
    Request,
    /// Has a model and messages but no `max_tokens`: token counting, or a history saved with its model.
    Prompt,
    #[default]
    History,
    /// One tool entry, or `tools` and `tool_choice` without messages.
    Fragment,
    /// A Managed Agents body.
    Agent,
}

#[derive(Debug, Default)]
pub struct Head {
    pub kind: HeadKind,
    pub forms: Forms,
    pub span: Span,
    pub model: Option<&'static Model>,
    pub model_id: Option<String>,
    pub tools: Vec<Tool>,
    pub tools_span: Option<Span>,
    pub system_span: Option<Span>,
    pub has_container: bool,
    pub has_mcp_servers: bool,
    /// The earlier turns and the tools are on the server.
    pub continues_thread: bool,
    pub faults: Vec<Finding>,
}

#[derive(Debug)]
pub struct Tool {
    pub span: Span,
    pub name: Word,
    /// The type without its date. Empty for a custom tool.
    pub family: String,
    /// Whether it brings code execution with it.
    pub runs_from_code: bool,
}

impl Head {
    /// `None` if the object is no kind of body.
    pub fn read(root: Node) -> Option<Head> {
        let kind = HeadKind::of(root)?;
        let forms = match kind {
            HeadKind::Agent => Forms::OUR_TOOL,
            _ if Head::is_tool_entry(root) => Forms::OUR_TOOL,
            HeadKind::Fragment => Forms::of_head(root) - Forms::CLAUDE_MODEL,
            _ => Forms::of_head(root),
        };
        Some(Head {
            kind,
            forms,
            span: root.span(),
            model: root.string("model").and_then(models::find).filter(|_| !Head::is_tool_entry(root)),
            model_id: root.string("model").map(str::to_owned),
            tools: Head::tool_entries(root).map(Tool::read).collect(),
            tools_span: root.get("tools").map(Node::span),
            system_span: root.get("system").map(Node::span),
            has_container: root.field("container").is_some_and(|container| {
                container.is_string() && !container.is_empty() || container.has("id")
            }),
            has_mcp_servers: root.list("mcp_servers").next().is_some(),
            continues_thread: root.get("thread").and_then(Node::tag) == Some("continue"),
            faults: Vec::new(),
        })
    }

    pub fn tool_entries(root: Node) -> impl Iterator<Item = Node> + Clone {
        let alone = Some(root).filter(|&root| Head::is_tool_entry(root));
        let owner = root.get("agent").filter(|agent| agent.has("tools")).unwrap_or(root);
        alone
            .into_iter()
            .chain(owner.list("tools").filter(move |_| alone.is_none()))
            .filter(|tool| tool.is_object())
    }

    /// Whether an object is by itself the entry of a built-in tool.
    pub fn is_tool_entry(node: Node) -> bool {
        node.tag()
            .is_some_and(|tag| tools::is_of_known_family(tag) || tag.starts_with(tools::AGENT_TOOLSET_PREFIX))
    }

    /// Whether rules about a whole request apply.
    pub fn is_request(&self) -> bool {
        matches!(self.kind, HeadKind::Request | HeadKind::Prompt)
    }
}

impl HeadKind {
    fn of(root: Node) -> Option<HeadKind> {
        let only_request_fields = || {
            root.members()
                .all(|(key, _)| key == fields::PARALLEL_FLAG || fields::find(fields::REQUEST, key).is_some())
        };
        let is_agent_toolset =
            |tool: Node| tool.tag().is_some_and(|tag| tag.starts_with(tools::AGENT_TOOLSET_PREFIX));
        if root.get("messages").is_some() {
            return Some(if root.has("max_tokens") || root.has("anthropic_version") {
                HeadKind::Request
            } else if root.has("model") && only_request_fields() {
                HeadKind::Prompt
            } else {
                HeadKind::History
            });
        }
        let model = root.get("model").and_then(|model| model.as_str().or(model.string("id")));
        let has_agent_tools =
            root.list("tools").any(|tool| matches!(tool.tag(), Some("custom" | tools::MCP_TOOLSET)));
        if Head::tool_entries(root).any(is_agent_toolset)
            || root.has("name") && model.is_some_and(models::is_claude) && has_agent_tools
        {
            return Some(HeadKind::Agent);
        }
        let has_builtin = root.list("tools").filter_map(Node::tag).any(tools::is_of_known_family);
        let has_tools = root.has("tools") || root.has("tool_choice");
        (Head::is_tool_entry(root) || has_builtin || has_tools && only_request_fields())
            .then_some(HeadKind::Fragment)
    }
}

impl Tool {
    pub fn read(entry: Node) -> Tool {
        let tag = entry.tag().filter(|&tag| tag != "custom").unwrap_or_default();
        let runs_from_code = match entry.field("allowed_callers") {
            Some(callers) => callers.items().filter_map(Node::as_str).any(|caller| caller != "direct"),
            None => tools::is_dynamic(tag),
        };
        Tool {
            span: entry.span(),
            name: Word::under(entry, "name").unwrap_or_default(),
            family: tools::family(tag).to_owned(),
            runs_from_code,
        }
    }
}
