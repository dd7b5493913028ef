//! Managed Agents bodies.

use std::net::IpAddr;

use rustc_hash::FxHashSet;

use super::domains::split_address;
use crate::knowledge::tools;
use crate::model::Head;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

rules! {
    effect: REJECTED;

    /// A tool's entry in a Managed Agents toolset has a field that only the Messages API takes.
    ///
    /// `max_uses`, `citations` and `cache_control` are the usual ones. The fix removes the field.
    FIELD_NOT_IN_MANAGED_AGENTS: "field-not-in-managed-agents", Error,
    case: Case::body(Scope::Tools, MayAccept),
    example: Example::file("agent.json", r#"
        {
          "name": "forecaster",
          "model": "claude-opus-4-8",
          "tools": [{"type": "agent_toolset_20260401", "configs": [{"name": "web_search"«, "max_uses": 5¦»}]}]
        }"#);

    /// A Managed Agent lists a domain twice, ignoring case.
    DUPLICATE_DOMAIN: "duplicate-domain", Error,
    case: Case::body(Scope::Tools, MayAccept),
    example: Example::file("agent.json", r#"
        {"type": "agent_toolset_20260401", "configs": [{"name": "web_search", "allowed_domains": ["example.org"«, "Example.org"¦»]}]}"#);

    /// A Managed Agent lists something other than a plain public host name.
    ///
    /// That is a port, credentials, an IP address, a single label, a bare suffix such as `co.uk`, a local name, or a
    /// search path with a space or one of `|?#$,^!`.
    INVALID_DOMAIN: "invalid-domain", Error,
    case: Case::body(Scope::Tools, MayAccept),
    api_errors: ["provide a plain hostname"],
    example: Example::file("agent.json", r#"
        {"type": "agent_toolset_20260401", "configs": [{"name": "web_search", "allowed_domains": ["example.org«:8443¦»"]}]}"#);
}

const LOCAL_ENDINGS: [&str; 5] = ["localhost", "local", "internal", "localdomain", "invalid"];

fn inspect_list(list: Node, is_search: bool, found: &mut Vec<Finding>) {
    let mut seen = FxHashSet::default();
    for (node, entry) in list.items().filter_map(|node| Some((node, node.as_str()?))) {
        let (_, host, path) = split_address(entry);
        if let Some(problem) = problem(&host.to_lowercase(), if is_search { path } else { "" }) {
            found
                .push(INVALID_DOMAIN.at(node.span(), format!("A Managed Agent's domain may not {problem}.")));
        } else if !seen.insert(entry.to_lowercase()) {
            found.push(
                DUPLICATE_DOMAIN
                    .at(node.span(), "This domain is already in the list.")
                    .fix(Fix::safe_edit("Remove the repeated domain", [Op::remove(node)])),
            );
        }
    }
}

fn problem(host: &str, path: &str) -> Option<&'static str> {
    let labels: Vec<_> = host.trim_end_matches('.').split('.').collect();
    Some(match labels[..] {
        _ if host.contains('*') => return None,
        _ if host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() => "be an IP address",
        _ if host.contains([':', '@']) => "have a port or credentials",
        _ if host.contains(char::is_whitespace) => "have whitespace",
        _ if host.len() > 255 => "be longer than 255 characters",
        [.., last] if LOCAL_ENDINGS.contains(&last) => "be a local name",
        [_] => "be a single label",
        _ if is_bare_suffix(&labels.join(".")) => "be a bare suffix",
        _ if labels.iter().any(|label| label.starts_with('-') || label.ends_with('-')) => {
            "have a label that starts or ends with `-`"
        }
        _ if path.contains([' ', '|', '?', '#', '$', ',', '^', '!']) => {
            "have a space or one of `|?#$,^!` in its path"
        }
        _ => return None,
    })
}

/// A private suffix such as `github.io` is a site too.
fn is_bare_suffix(host: &str) -> bool {
    psl::suffix(host.as_bytes())
        .is_some_and(|suffix| suffix.typ() == Some(psl::Type::Icann) && suffix == host)
}

pub fn inspect(root: Node, found: &mut Vec<Finding>) {
    for (key, value) in Head::agent_tool_configs(root).flat_map(Node::members) {
        if tools::DOMAIN_LISTS.contains(&key) {
            inspect_list(
                value,
                value.parent().and_then(|config| config.string("name")) == Some(tools::WEB_SEARCH),
                found,
            );
        }
        if tools::MESSAGES_ONLY_FIELDS.contains(&key) {
            let cause = format!("Managed Agents have no `{key}` on a tool.");
            let fix = Fix::removing(format!("Remove `{key}`"), value);
            found.push(FIELD_NOT_IN_MANAGED_AGENTS.at(value.key_span(), cause).fix(fix));
        }
    }
}
