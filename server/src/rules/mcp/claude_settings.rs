//! Domains in Claude Code's settings. Wildcards are legal here, unlike in the API's filters.

use crate::base::Severity;
use crate::rules::case::Case;
use crate::rules::tools::domains::split_address;
use crate::rules::{Example, Finding, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

rules! {
    effect: "";

    /// A `WebFetch(…)` permission is not `WebFetch(domain:host)`.
    ///
    /// Without `domain:`, or with a scheme, Claude Code skips the rule, so a deny rule denies nothing. With a path the
    /// rule loads, but only hosts are compared, which is a warning.
    WEBFETCH_RULE_SYNTAX: "webfetch-rule-syntax", Error,
    case: Case::FILE,
    example: Example::file(".claude/settings.json", r#"
        {"permissions": {"deny": ["WebFetch(«https://¦domain:»example.org)"]}}"#);

    /// A sandbox domain is not a host with an optional port.
    ///
    /// An IPv6 address needs brackets. A scheme, a path, a query or a user name has no place here.
    SANDBOX_DOMAIN_SYNTAX: "sandbox-domain-syntax", Warning,
    case: Case::FILE,
    example: Example::file(".claude/settings.json", r#"
        {"sandbox": {"network": {"allowedDomains": ["«::1¦[::1]»"]}}}"#);
}

pub fn check(settings: Node, found: &mut Vec<Finding>) {
    let entries = |path: &[&str], keys: &'static [&str]| {
        settings.path(path).into_iter().flat_map(|owner| keys.iter().flat_map(move |key| owner.list(key)))
    };
    found.extend(entries(&["permissions"], &["allow", "ask", "deny"]).filter_map(fetch_rule));
    found.extend(
        entries(&["sandbox", "network"], &["allowedDomains", "deniedDomains"]).filter_map(sandbox_domain),
    );
}

/// The host of an address, and whether anything after it is lost.
fn host_of(address: &str) -> (&str, bool) {
    let (_, authority, path) = split_address(address);
    let host =
        authority.rsplit('@').next().and_then(|host| host.split(['?', '#']).next()).unwrap_or_default();
    (host, !matches!(path, "" | "/"))
}

fn fetch_rule(node: Node) -> Option<Finding> {
    let argument = node
        .as_str()?
        .strip_prefix("WebFetch(")?
        .strip_suffix(')')
        .filter(|argument| !matches!(*argument, "*" | ""))?;
    let address = argument.strip_prefix("domain:");
    let is_skipped = address.is_none() || argument.contains("://");
    let (host, has_path) = host_of(address.unwrap_or(argument.trim_start_matches("url:")));
    let finding = if is_skipped {
        WEBFETCH_RULE_SYNTAX
            .at(node.span(), "This rule must be `WebFetch(domain:host)`, with no scheme.")
            .effect("Claude Code skips it.")
    } else if argument.contains('/') {
        let finding =
            WEBFETCH_RULE_SYNTAX.at(node.span(), "This rule has a path.").severity(Severity::Warning);
        finding.effect("Claude Code compares only host names.")
    } else {
        return None;
    };
    // An allow rule that starts to work grants something.
    let grants = node.parent().and_then(Node::key_name) == Some("allow");
    let applicability = if has_path || grants { Applicability::Unsafe } else { Applicability::Safe };
    let fix = Fix::new(
        applicability,
        "Name only the host",
        [Op::set_string(node.span(), &format!("WebFetch(domain:{host})"))],
    );
    Some(finding.fixes((!host.is_empty() && !host.contains(' ')).then_some(fix)))
}

fn sandbox_domain(node: Node) -> Option<Finding> {
    let entry = node.as_str()?;
    let (cause, title, fixed) = if entry.contains(['/', '?', '@']) {
        let (host, _) = host_of(entry);
        (
            "A sandbox domain is a host and perhaps a port, and nothing more.",
            "Cut it to its host",
            Some(host.to_owned()).filter(|host| !host.is_empty()),
        )
    } else if !entry.starts_with('[') && entry.matches(':').count() >= 2 {
        let is_address = entry.parse::<std::net::Ipv6Addr>().is_ok();
        (
            "Without brackets, an IPv6 address cannot be told from its port.",
            "Put it in brackets",
            is_address.then(|| format!("[{entry}]")),
        )
    } else {
        return None;
    };
    let finding =
        SANDBOX_DOMAIN_SYNTAX.at(node.span(), cause).effect("Claude Code may not match it as you mean.");
    Some(finding.fixes(fixed.map(|fixed| Fix::unsafe_edit(title, [Op::set_string(node.span(), &fixed)]))))
}
