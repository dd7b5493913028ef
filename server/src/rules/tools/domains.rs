//! The domain filters of web search and web fetch.

use crate::base::display::{inert, quote};
use crate::base::{Severity, secrets};
use crate::knowledge::tools::{self, DOMAIN_LISTS};
use crate::model::options::{Options, Organization};
use crate::model::{Head, HeadKind};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::Node;

const MOST_AGENT_DOMAINS: usize = 64;

rules! {
    effect: REJECTED;

    /// One tool has both `allowed_domains` and `blocked_domains`.
    ///
    /// Which to keep is your choice, so the editor offers both and `--fix` applies neither.
    CONFLICTING_DOMAIN_LISTS: "conflicting-domain-lists", Error,
    case: Case::body(Scope::Messages, MayAccept),
    api_errors: ["only one of allowed_domains or blocked_domains", "both allowed_domains and blocked_domains"],
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search",
          "allowed_domains": ["example.org"]«, "blocked_domains": ["ads.example.org"]¦»}]"#);

    /// A domain list is empty, which could mean all or none.
    ///
    /// The fix removes the list. For an allow list that opens every domain, so it is unsafe.
    EMPTY_DOMAIN_LIST: "empty-domain-list", Error,
    case: Case::body(Scope::Messages, MayAccept),
    api_errors: ["empty list of domains is ambiguous"],
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search"«, "blocked_domains": []¦»}]"#);

    /// A domain list of a Managed Agent has more than 64 entries.
    ///
    /// An entry covers its subdomains, so a parent domain can often stand for several.
    TOO_MANY_DOMAINS: "too-many-domains", Error,
    case: Case::body(Scope::Messages, MayAccept),
    example: Example::file("agent.json", r#"
        {"type": "agent_toolset_20260401", "configs": [{"name": "web_search", "allowed_domains": [«…65 hosts…¦"example.org"»]}]}"#);

    /// A domain starts with a scheme such as `https://`.
    DOMAIN_WITH_SCHEME: "domain-with-scheme", Error,
    case: Case::body(Scope::Messages, MayAccept),
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["«https://¦»example.org"]}]"#);

    /// A domain has `*` in its host.
    ///
    /// Subdomains are always included, so `*.example.org` is written `example.org`. That also admits the bare
    /// domain, which makes the fix unsafe. A `*` in the path of a search entry is fine.
    WILDCARD_DOMAIN: "wildcard-domain", Error,
    case: Case::body(Scope::Messages, MayAccept),
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["«*.¦»example.org"]}]"#);

    /// A domain has a character outside ASCII, which may only look like the one you meant.
    ///
    /// The Messages API accepts it; Managed Agents reject it. The editor offers both Punycode and the ASCII
    /// look-alike, and `--fix` applies neither.
    NON_ASCII_DOMAIN: "non-ascii-domain", Warning,
    case: Case::body(Scope::Messages, MayAccept),
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["ex«\u0430¦a»mple.org"]}]"#);

    /// A web fetch filter has a path, so it never matches.
    ///
    /// Fetch compares hosts only: such an entry allows nothing and blocks nothing. The Messages API accepts it;
    /// Managed Agents reject it. The fix widens the entry to its whole host.
    FETCH_DOMAIN_WITH_PATH: "fetch-domain-with-path", Warning,
    case: Case::body(Scope::Messages, MayAccept),
    example: Example::fields(r#"
        "tools": [{"type": "web_fetch_20250910", "name": "web_fetch", "blocked_domains": ["example.org«/private¦»"]}]"#);

    /// An allowed domain is one that your organisation does not allow.
    ///
    /// A request may only narrow the organisation's list. Give that list under `[organization]` in
    /// `turnlint.toml`. A domain covers its subdomains.
    DOMAIN_OUTSIDE_ORGANIZATION: "domain-outside-organization", Error,
    case: Case::body(Scope::Messages, MayAccept),
    example: Example::fields(r#"
        "tools": [{"type": "web_search_20250305", "name": "web_search", "allowed_domains": ["«example.com¦docs.example.org»"]}]"#)
        .with_settings("[organization]\nallowed-domains = [\"example.org\"]\n");
}

/// Which tool a list filters, and on which API.
#[derive(Clone, Copy)]
struct Filter<'o> {
    is_fetch: bool,
    is_agent: bool,
    organization: &'o Organization,
}

/// An entry of a list, taken apart.
struct Domain<'t> {
    node: Node<'t>,
    scheme: &'t str,
    host: &'t str,
    path: &'t str,
}

pub fn inspect(root: Node, head: &Head, options: &Options, found: &mut Vec<Finding>) {
    let entries = Head::tool_entries(root).map(|tool| (tool, tool.tag().map(tools::family)));
    let configs =
        Head::agent_tool_configs(root).map(|config| (config, config.string("name").or(config.tag())));
    for (tool, family) in entries.chain(configs) {
        if let Some(family @ (tools::WEB_SEARCH | tools::WEB_FETCH)) = family {
            let (is_fetch, is_agent) = (family == tools::WEB_FETCH, head.kind == HeadKind::Agent);
            Filter { is_fetch, is_agent, organization: &options.organization }.inspect(tool, found);
        }
    }
}

impl Filter<'_> {
    fn inspect(self, tool: Node, found: &mut Vec<Finding>) {
        let [allowed, blocked] = DOMAIN_LISTS.map(|key| tool.get(key).filter(|list| list.is_array()));
        if let (Some(allowed), Some(blocked)) = (allowed, blocked)
            && !allowed.is_empty()
            && !blocked.is_empty()
        {
            let finding = CONFLICTING_DOMAIN_LISTS
                .at(blocked.key_span(), "A tool may have `allowed_domains` or `blocked_domains`, not both.")
                .related(allowed.key_span(), "the other list")
                .fix(Fix::editor_choice("Keep `allowed_domains`", [Op::remove(blocked)]))
                .fix(Fix::editor_choice("Keep `blocked_domains`", [Op::remove(allowed)]));
            found.push(finding);
        }
        for (list, allows) in [(allowed, true), (blocked, false)] {
            let Some(list) = list else { continue };
            found.extend(self.length(list, allows));
            for domain in list.items().filter_map(Domain::read) {
                found.extend(
                    [domain.scheme(), domain.wildcard(), self.non_ascii(&domain), self.path(&domain)]
                        .into_iter()
                        .flatten(),
                );
                if allows {
                    found.extend(self.outside_organization(&domain));
                }
            }
        }
    }

    fn length(self, list: Node, allows: bool) -> Option<Finding> {
        match list.items().count() {
            0 => {
                let fix = if allows { Fix::unsafe_edit } else { Fix::safe_edit }(
                    "Remove the empty list",
                    [Op::remove(list)],
                );
                Some(
                    EMPTY_DOMAIN_LIST
                        .at(list.span(), "An empty list of domains could mean all or none.")
                        .fix(fix),
                )
            }
            length if self.is_agent && length > MOST_AGENT_DOMAINS => {
                let cause =
                    format!("This list has {length} domains, and Managed Agents take {MOST_AGENT_DOMAINS}.");
                Some(TOO_MANY_DOMAINS.at(list.key_span(), cause))
            }
            _ => None,
        }
    }

    fn non_ascii(self, domain: &Domain) -> Option<Finding> {
        let character = domain.host.chars().find(|character| !character.is_ascii())?;
        let name = unicode_names2::name(character).map(|name| format!(" {name}")).unwrap_or_default();
        let imitates = look_alike(character)
            .map(|ascii| format!(", which looks like {}", quote(&ascii)))
            .unwrap_or_default();
        let shown = inert(&character.to_string()).into_owned();
        let cause = format!("This domain has `{shown}` (U+{:04X}{name}){imitates}.", u32::from(character));
        let plain: Option<String> = domain.host.chars().map(look_alike).collect();
        let punycode =
            idna::domain_to_ascii(domain.host).ok().filter(|punycode| Some(punycode) != plain.as_ref());
        let fixes = [(plain, "the ASCII look-alike"), (punycode, "Punycode")].into_iter().filter_map(
            |(host, kind)| {
                let host = host?;
                Some(Fix::editor_choice(
                    format!("Use {kind}: {}", quote_host(&host)),
                    [domain.rewritten(domain.scheme, &host, domain.path)],
                ))
            },
        );
        let finding = NON_ASCII_DOMAIN
            .at(domain.node.span(), cause)
            .severity(Severity::error_if(self.is_agent))
            .fixes(fixes);
        Some(if self.is_agent {
            finding
        } else {
            finding.effect("The filter may match another site than you mean.")
        })
    }

    fn path(self, domain: &Domain) -> Option<Finding> {
        if !self.is_fetch || matches!(domain.path, "" | "/") {
            return None;
        }
        let fix =
            Fix::unsafe_edit("Filter the whole host", [domain.rewritten(domain.scheme, domain.host, "")]);
        let cause = "Web fetch compares hosts only, so an entry with a path never matches.";
        Some(
            FETCH_DOMAIN_WITH_PATH
                .at(domain.node.span(), cause)
                .severity(Severity::error_if(self.is_agent))
                .fix(fix),
        )
    }

    fn outside_organization(self, domain: &Domain) -> Option<Finding> {
        let covers = |parent: &String| domain.is_within(parent);
        let relation = if self.organization.blocked_domains.iter().any(covers) {
            "on the block list"
        } else if !self.organization.allowed_domains.as_ref()?.iter().any(covers) {
            "outside the allow list"
        } else {
            return None;
        };
        let cause = format!("{} is {relation} of your organisation.", quote_host(domain.host));
        // Without its last entry an allow list would be empty, and then be removed, which allows everything.
        let has_others = domain.node.previous_sibling().or(domain.node.next_sibling()).is_some();
        let fix = has_others.then(|| Fix::editor_choice("Remove the domain", [Op::remove(domain.node)]));
        Some(DOMAIN_OUTSIDE_ORGANIZATION.at(domain.node.span(), cause).fixes(fix))
    }
}

impl<'t> Domain<'t> {
    fn read(node: Node<'t>) -> Option<Domain<'t>> {
        let (scheme, host, path) = split_address(node.as_str()?);
        Some(Domain { node, scheme, host, path })
    }

    fn rewritten(&self, scheme: &str, host: &str, path: &str) -> Op {
        Op::set_string(self.node.span(), &format!("{scheme}{host}{path}"))
    }

    fn scheme(&self) -> Option<Finding> {
        (!self.scheme.is_empty()).then(|| {
            let path = if self.path == "/" { "" } else { self.path };
            DOMAIN_WITH_SCHEME
                .at(self.node.span(), format!("A domain may not start with {}.", quote(self.scheme)))
                .fix(Fix::safe_edit("Remove the scheme", [self.rewritten("", self.host, path)]))
        })
    }

    fn wildcard(&self) -> Option<Finding> {
        self.host.contains('*').then(|| {
            let parent =
                self.host.strip_prefix("*.").filter(|parent| parent.contains('.') && !parent.contains('*'));
            let fix = parent.map(|parent| {
                let title = format!("Use {}, which covers its subdomains", quote_host(parent));
                Fix::unsafe_edit(title, [self.rewritten(self.scheme, parent, self.path)])
            });
            WILDCARD_DOMAIN.at(self.node.span(), "A domain may not have `*` in its host.").fixes(fix)
        })
    }

    fn is_within(&self, parent: &str) -> bool {
        let (_, parent_host, parent_path) = split_address(parent);
        let canonical = |host: &str| {
            let host = host.trim_start_matches("*.").trim_end_matches('.');
            format!(".{}", idna::domain_to_ascii(host).unwrap_or_else(|_| host.to_lowercase()))
        };
        canonical(self.host).ends_with(&canonical(parent_host))
            && self.path.starts_with(parent_path.trim_end_matches('/'))
    }
}

/// The scheme with its `://`, the host, and the path with its `/`.
pub fn split_address(address: &str) -> (&str, &str, &str) {
    let is_scheme = |end: &usize| {
        address[..*end].bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+.-".contains(&byte))
    };
    let (scheme, rest) = address.split_at(address.find("://").filter(is_scheme).map_or(0, |end| end + 3));
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    (scheme, host, path)
}

/// Without any credentials or query that were pasted along with it.
fn quote_host(host: &str) -> String {
    quote(secrets::scheme_and_host(host).1.unwrap_or("…"))
}

/// The ASCII that a character can be mistaken for.
fn look_alike(character: char) -> Option<String> {
    let text = character.to_string();
    if character.is_ascii() {
        return Some(text);
    }
    // Skeletons are compared and never shown: that of `m` is `rn`.
    let skeleton = |text: &str| unicode_security::skeleton(text).collect::<String>();
    let wanted = skeleton(&text);
    // `I` and `l` have one skeleton, so the letters of the character's own case come first.
    let letters = if character.is_uppercase() { ['A'..='Z', 'a'..='z'] } else { ['a'..='z', 'A'..='Z'] };
    let mut candidates = letters.into_iter().flatten().chain('0'..='9').chain(['-', '.']).map(String::from);
    let mapped =
        || idna::domain_to_ascii(&text).ok().filter(|ascii| !ascii.is_empty() && !ascii.starts_with("xn--"));
    candidates.find(|ascii| skeleton(ascii) == wanted).map(|ascii| ascii.to_lowercase()).or_else(mapped)
}
