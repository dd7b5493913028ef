//! The MCP servers that the API connects to itself.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::respell_name;
use crate::base::Severity;
use crate::base::display::quote;
use crate::knowledge::clients::CLIENTS;
use crate::knowledge::near_miss;
use crate::knowledge::tools::MCP_TOOLSET;
use crate::model::Head;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::{Op, Piece};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// An `mcp_toolset` names no entry of `mcp_servers`.
    UNKNOWN_MCP_SERVER: "unknown-mcp-server", Error,
    case: Case::body(Scope::Request, MayAccept),
    example: Example::fields(r#"
        "mcp_servers": [{"type": "url", "name": "docs", "url": "https://example.org/mcp"}],
        "tools": [{"type": "mcp_toolset", "mcp_server_name": "«doc¦docs»"}]"#);

    /// An entry of `mcp_servers` has no `mcp_toolset`, or more than one.
    ///
    /// With no toolset at all it is a warning, since the deprecated beta `mcp-client-2025-04-04` works that way.
    UNREFERENCED_MCP_SERVER: "unreferenced-mcp-server", Error,
    case: Case::body(Scope::RequestWithAllTools, MayAccept),
    api_errors: ["not referenced by any mcp_toolset"],
    example: Example::fields(r#"
        "mcp_servers": [
          {"type": "url", "name": "docs", "url": "https://example.org/docs"},
          {"type": "url", "name": "wiki", "url": "https://example.org/wiki"}
        ],
        "tools": [{"type": "mcp_toolset", "mcp_server_name": "docs"}«¦, {"type": "mcp_toolset", "mcp_server_name": "wiki"}»]"#);

    /// An entry of `mcp_servers` is not of type `url` with an `https://` address and a name of its own.
    ///
    /// The API cannot start a local server.
    INVALID_MCP_SERVER: "invalid-mcp-server", Error,
    case: Case::body(Scope::Request, MayAccept),
    example: Example::fields(r#"
        "mcp_servers": [{"type": "«http¦url»", "name": "docs", "url": "https://example.org/mcp"}],
        "tools": [{"type": "mcp_toolset", "mcp_server_name": "docs"}]"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    let mut servers = FxHashMap::default();
    for server in root.list("mcp_servers").filter(|server| server.is_object()) {
        let is_repeat = server
            .string("name")
            .zip(server.get("name"))
            .is_some_and(|(name, node)| servers.insert(name, node).is_some());
        found.extend(invalid(server, is_repeat));
    }
    let toolsets = root
        .list("tools")
        .filter(|tool| tool.tag() == Some(MCP_TOOLSET))
        .filter_map(|tool| tool.get("mcp_server_name"));
    let named: FxHashSet<_> = toolsets.clone().filter_map(Node::as_str).collect();
    let (mut used, mut has_unknown) = (FxHashSet::default(), false);
    for (node, name) in toolsets.filter_map(|node| Some((node, node.as_str()?))) {
        if !servers.contains_key(name) {
            has_unknown = true;
            let only = if servers.len() == 1 { servers.keys().copied().next() } else { None };
            let meant =
                near_miss(name, servers.keys().copied()).or(only).filter(|meant| !named.contains(meant));
            let fix = meant.map(|meant| respell_name(name, meant, Op::set_string(node.span(), meant)));
            found.push(
                UNKNOWN_MCP_SERVER
                    .at(node.span(), format!("No entry of `mcp_servers` is named {}.", quote(name)))
                    .fixes(fix),
            );
        } else if !used.insert(name) {
            found.push(
                UNREFERENCED_MCP_SERVER
                    .at(node.span(), format!("The server {} already has its toolset.", quote(name))),
            );
        }
    }
    // A toolset with a wrong name is the likely reason that a server has none.
    for (name, node) in servers.iter().filter(|(name, _)| !has_unknown && !used.contains(*name)) {
        let toolset = Piece::tagged(MCP_TOOLSET, [("mcp_server_name", Piece::copy(*node))]);
        let add = root
            .get("tools")
            .filter(|tools| tools.is_array())
            .map(|tools| Op::Append(tools.span(), vec![toolset.clone()]));
        let add = [add.unwrap_or_else(|| Op::put(root, "tools", Piece::Array(vec![toolset])))];
        let finding = UNREFERENCED_MCP_SERVER
            .at(node.span(), format!("No `mcp_toolset` uses the server {}.", quote(name)));
        found.push(match head.tools.iter().any(|tool| tool.family == MCP_TOOLSET) {
            true => finding.fix(Fix::unsafe_edit("Add its toolset", add)),
            false => finding
                .severity(Severity::Warning)
                .effect("Only a deprecated beta accepts that.")
                .fix(Fix::editor_choice("Add its toolset", add)),
        });
    }
}

fn invalid(server: Node, is_repeat: bool) -> Option<Finding> {
    let is_plain = |url: &Node| {
        url.as_str()
            .is_some_and(|url| !url.to_lowercase().starts_with("https://") && !url.contains(['$', '{', '<']))
    };
    if let Some(command) = server.get("command") {
        Some(
            INVALID_MCP_SERVER.at(
                command.key_span(),
                "The API cannot start a local server: give it an `https://` address.",
            ),
        )
    } else if server.tag() != Some("url") {
        let finding = INVALID_MCP_SERVER.at(
            server.get("type").map_or(server.opening(), Node::span),
            "The `type` of a server must be `url`.",
        );
        let is_of_a_client =
            server.tag().is_none_or(|tag| CLIENTS.iter().any(|client| client.transports.contains(&tag)));
        let finding = Finding { may_be_outgrown: !is_of_a_client, ..finding };
        let applicability = if server.has("url") { Applicability::Safe } else { Applicability::Unsafe };
        Some(finding.fix(Fix::new(
            applicability,
            "Use `url`",
            [Op::put(server, "type", Piece::string("url"))],
        )))
    } else if let Some(url) = server.get("url").filter(is_plain) {
        Some(INVALID_MCP_SERVER.at(url.key_span(), "A server's address must start with `https://`."))
    } else if is_repeat {
        Some(INVALID_MCP_SERVER.at(server.get("name")?.span(), "An earlier server has this name."))
    } else {
        None
    }
}
