//! Everything in a body other than its messages.

use super::{Content, HashedStr, Mark, VendorEvidence};
use crate::base::text::Span;
use crate::knowledge::limits::Platform;
use crate::knowledge::models::{self, Model};
use crate::knowledge::{api, fields, mistakes, near_miss, tools};
use crate::model::options::{ApiVersion, Endpoint, Options};
use crate::syntax::json::Node;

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

#[derive(Clone, Debug, Default)]
pub struct Head {
    pub kind: HeadKind,
    pub evidence: VendorEvidence,
    pub span: Span,
    pub model: Option<&'static Model>,
    pub model_id: Option<String>,
    pub tools: Vec<Tool>,
    pub tools_span: Option<Span>,
    pub system: Content,
    /// The key of `messages`, if that is a list.
    pub messages_key: Option<Span>,
    /// The name in `tool_choice`.
    pub chosen_tool: Option<HashedStr>,
    pub api_version: Option<ApiVersion>,
    pub thinking: Thinking,
    pub effort: Option<&'static str>,
    /// The markers on tools and on the system prompt, in that order.
    pub cache_markers: Vec<Mark>,
    pub top_marker: Option<Mark>,
    /// Its size without whitespace or messages.
    pub bytes: u32,
    pub platform: Platform,
    /// Where it is sent shows that it is no token count.
    pub asks_for_reply: bool,
    pub is_batched: bool,
    /// It has an application's own keys, so it is never sent as it stands.
    pub is_store: bool,
    pub has_output_format: bool,
    pub compacts: bool,
    /// It picks up an interrupted reply, and so may end on one.
    pub resumes: bool,
    pub has_container: bool,
    pub has_mcp_servers: bool,
    /// The earlier turns and the tools are on the server.
    pub continues_thread: bool,
}

#[derive(Clone, Debug)]
pub struct Tool {
    pub span: Span,
    pub name: HashedStr,
    /// The type without its date. Empty for a custom tool.
    pub family: String,
    /// Whether it brings code execution with it.
    pub runs_from_code: bool,
    pub has_invalid_name: bool,
}

/// The thinking that the request asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Thinking {
    #[default]
    Unset,
    Off,
    Adaptive,
    Budgeted,
}

impl Thinking {
    pub fn is_on(self) -> bool {
        matches!(self, Thinking::Adaptive | Thinking::Budgeted)
    }
}

impl Head {
    /// `None` if the object is no kind of body.
    pub fn read(root: Node, options: &Options, endpoint: Option<Endpoint>) -> Option<Head> {
        let is_one_body = root.is_object() && !root.has("requests");
        let kind = match endpoint {
            Some(Endpoint::CountTokens) if is_one_body => HeadKind::Prompt,
            Some(Endpoint::Batch) if is_one_body => HeadKind::Request,
            Some(Endpoint::Create) if is_one_body && root.get("messages").is_some() => HeadKind::Request,
            _ if is_store(root) => HeadKind::History,
            _ => HeadKind::of(root)?,
        };
        let platform = root.string("anthropic_version");
        let evidence = match kind {
            HeadKind::Agent => VendorEvidence::OUR_TOOL,
            _ if Head::is_tool_entry(root) => VendorEvidence::OUR_TOOL,
            HeadKind::Fragment => VendorEvidence::of_head(root) - VendorEvidence::CLAUDE_MODEL,
            _ if endpoint.is_some_and(|endpoint| endpoint != Endpoint::Batch)
                && (options.is_sent_to_claude || root.has("max_tokens")) =>
            {
                VendorEvidence::CERTAIN
            }
            _ => VendorEvidence::of_head(root),
        };
        Some(Head {
            kind,
            evidence,
            span: root.span(),
            model: if Head::is_tool_entry(root) { None } else { root.string("model").and_then(models::find) },
            model_id: root.string("model").map(str::to_owned),
            tools: Head::tool_entries(root).map(Tool::read).collect(),
            tools_span: root.get("tools").map(Node::span),
            system: root.get("system").map(Content::read).unwrap_or_default(),
            messages_key: root.get("messages").filter(|list| list.is_array()).map(Node::key_span),
            chosen_tool: root.path(&["tool_choice", "name"]).and_then(HashedStr::read),
            api_version: platform.map_or(options.api_version, ApiVersion::named),
            thinking: match root.get("thinking").and_then(Node::tag) {
                Some("enabled") => Thinking::Budgeted,
                Some("adaptive") => Thinking::Adaptive,
                Some("disabled" | "between_tools") => Thinking::Off,
                _ => Thinking::Unset,
            },
            effort: Head::effort_in(root).map(|(_, level)| level),
            cache_markers: root.list("tools").chain(root.list("system")).filter_map(Mark::cache).collect(),
            top_marker: Mark::cache(root),
            bytes: root
                .members()
                .filter(|(key, _)| *key != "messages")
                .map(|(_, value)| value.compact_len())
                .sum(),
            platform: platform.map(Platform::named).unwrap_or_default(),
            asks_for_reply: matches!(endpoint, Some(Endpoint::Create | Endpoint::Batch)),
            is_store: kind == HeadKind::History && is_store(root),
            is_batched: endpoint == Some(Endpoint::Batch),
            has_output_format: root.path(&["output_config", "format"]).is_some() || root.has("output_format"),
            compacts: root.has("compaction"),
            resumes: root.has("fallback_credit_token") || root.path(&["resumption", "token"]).is_some(),
            has_container: root.field("container").is_some_and(|container| {
                container.is_string() && !container.is_empty() || container.has("id")
            }),
            has_mcp_servers: root.list("mcp_servers").next().is_some(),
            continues_thread: root.get("thread").and_then(Node::tag) == Some("continue"),
        })
    }

    /// The known level that a request or a system message sets.
    pub fn effort_in(owner: Node) -> Option<(Span, &'static str)> {
        let effort = owner.path(&["output_config", "effort"])?;
        Some((effort.span(), models::EFFORTS.iter().find(|&&level| effort.as_str() == Some(level))?))
    }

    pub fn tool_entries(root: Node) -> impl Iterator<Item = Node> + Clone {
        let owner = root.get("agent").filter(|agent| agent.has("tools")).unwrap_or(root);
        let (alone, list) =
            if Head::is_tool_entry(root) { (Some(root), None) } else { (None, owner.get("tools")) };
        alone.into_iter().chain(list.into_iter().flat_map(Node::items)).filter(|tool| tool.is_object())
    }

    /// The entries for single tools in an agent's built-in toolset.
    pub fn agent_tool_configs(root: Node) -> impl Iterator<Item = Node> {
        let is_toolset =
            |tool: &Node| tool.tag().is_some_and(|tag| tag.starts_with(tools::AGENT_TOOLSET_PREFIX));
        Head::tool_entries(root).filter(is_toolset).flat_map(|toolset| toolset.list("configs"))
    }

    /// Whether an object is by itself the entry of a built-in tool.
    pub fn is_tool_entry(node: Node) -> bool {
        node.tag()
            .is_some_and(|tag| tools::is_of_known_family(tag) || tag.starts_with(tools::AGENT_TOOLSET_PREFIX))
    }

    /// Whether a toolset, or a tool in another API's form, brings names that the head does not show.
    pub fn has_unnamed_tools(&self) -> bool {
        self.has_mcp_servers || self.tools.iter().any(|tool| !tool.name.is_present())
    }

    /// Whether rules about a whole request apply.
    pub fn is_request(&self) -> bool {
        matches!(self.kind, HeadKind::Request | HeadKind::Prompt)
    }
}

/// A field of a request, a misspelling of one, or another API's.
fn is_meant_for_request(key: &str) -> bool {
    api::REQUEST.has(key)
        || key == fields::PARALLEL_FLAG
        || mistakes::remedy_in(&api::REQUEST, key).is_some()
        || near_miss(key, api::REQUEST.fields.iter().map(|field| field.name)).is_some()
}

/// A request may have a field or two that are merely new.
fn is_store(root: Node) -> bool {
    let keys = || root.members().map(|(key, _)| key);
    root.get("messages").is_some()
        && (keys().any(mistakes::is_bookkeeping)
            || keys().filter(|key| !is_meant_for_request(key)).nth(2).is_some())
}

impl HeadKind {
    fn of(root: Node) -> Option<HeadKind> {
        let only_request_fields = || root.members().all(|(key, _)| is_meant_for_request(key));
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
            name: HashedStr::under(entry, "name").unwrap_or_default(),
            family: tools::family(tag).to_owned(),
            runs_from_code,
            has_invalid_name: tag.is_empty()
                && entry
                    .string("name")
                    .is_some_and(|name| !fields::is_identifier(name) || name.len() > tools::LONGEST_NAME),
        }
    }
}
