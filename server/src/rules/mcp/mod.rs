//! MCP configs, judged by the client that reads them.

use super::{Example, rules, syntax};
use crate::edit::Op;
use crate::finding::{Finding, Fix};
use crate::json::Node;
use crate::knowledge::clients::CLIENTS;
use crate::options::Options;

rules! {
    effect: "";

    /// A `timeout` looks like seconds, but the client counts milliseconds.
    TIMEOUT_TOO_SHORT: "timeout-too-short", Warning,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp", "timeout": «60¦60000»}}}"#);
}

/// `None` if the file is not an MCP config.
pub fn check_config(root: Node, options: &Options) -> Option<Vec<Finding>> {
    let servers = root.get(options.client.map_or("mcpServers", |client| client.servers_key));
    let servers = servers.filter(|servers| servers.is_object());
    if servers.is_none() && options.client.is_none() {
        return None;
    }
    let entries = || servers.into_iter().flat_map(Node::children);
    let may_count_seconds = entries().any(|entry| entry.has("autoApprove") || entry.has("alwaysAllow"));
    let client = options.client.or((!may_count_seconds).then_some(&CLIENTS[0]));
    let mut found = Vec::new();
    root.descendants().for_each(|node| syntax::duplicate_keys(node, &mut found));
    for timeout in entries().filter_map(|entry| entry.get("timeout")) {
        if let Some(client) = client.filter(|client| client.counts_milliseconds)
            && let Some(value @ 1..=999) = timeout.as_integer()
        {
            let cause = format!("{} reads this timeout as {value} milliseconds.", client.name);
            let fix = Fix::risky(
                format!("Make it {value} seconds"),
                [Op::Rewrite(timeout.span(), format!("{value}000"))],
            );
            found.push(TIMEOUT_TOO_SHORT.at(timeout.span(), cause).fix(fix));
        }
    }
    Some(found)
}
