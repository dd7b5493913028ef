//! Finding the requests in a recording, whichever library wrote it.

use memchr::memmem;

use crate::model::options::{ApiVersion, Endpoint, Options, Syntax};
use crate::syntax::json::Node;

/// How far below the root a recording keeps its exchanges.
const DEEPEST: usize = 5;

pub struct Exchange<'t> {
    /// A string of JSON, or the parsed object.
    pub body: Node<'t>,
    pub sent: Sent,
    /// Whether only the body's own text shows that it was sent to Claude.
    pub rests_on_body: bool,
}

/// What a recording knows about a request, beside its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sent {
    pub endpoint: Endpoint,
    /// Whether the address or a header names the vendor.
    pub is_to_claude: bool,
    pub api_version: Option<ApiVersion>,
    /// It was answered with 400. No other status says anything about the body.
    pub was_rejected: bool,
}

impl Sent {
    /// The options for the body, in a recording that has `host`.
    pub fn options(self, host: &Options) -> Options {
        Options {
            syntax: Syntax::Json,
            first_invalid_byte: None,
            dialect: None,
            endpoint: Some(self.endpoint),
            is_sent_to_claude: self.is_to_claude,
            api_version: self.api_version.or(host.api_version),
            ..host.clone()
        }
    }
}

/// Whether the text has any of the paths, which spares other files from being parsed.
pub fn may_be_in(text: &str) -> bool {
    ["v1/messages", "/invoke", "awPredict"]
        .iter()
        .any(|path| memmem::find(text.as_bytes(), path.as_bytes()).is_some())
}

fn endpoint_of(url: &str, body: Node) -> Option<Endpoint> {
    let path = url.split(['?', '#']).next()?.trim_end_matches('/');
    let is_bedrock = path.contains("/model/")
        && (path.ends_with("/invoke") || path.ends_with("/invoke-with-response-stream"));
    let is_vertex = path.contains("/publishers/anthropic/") && path.to_lowercase().ends_with("rawpredict");
    let is_counting =
        path.ends_with("v1/messages/count_tokens") || is_vertex && path.contains("count-tokens");
    if is_counting {
        Some(Endpoint::CountTokens)
    } else if path.ends_with("v1/messages/batches") {
        Some(Endpoint::Batch)
    } else {
        // Bedrock serves other vendors' models at the same path.
        let is_ours = is_bedrock && (path.contains("anthropic") || body.raw().contains("anthropic_version"));
        (path.ends_with("v1/messages") || is_vertex || is_ours).then_some(Endpoint::Create)
    }
}

fn first_of<'t>(object: Node<'t>, keys: &[&str]) -> Option<Node<'t>> {
    keys.iter().find_map(|key| object.field(key))
}

impl<'t> Exchange<'t> {
    pub fn find_all(root: Node<'t>) -> Vec<Exchange<'t>> {
        let (mut found, mut level) = (Vec::new(), vec![root]);
        for _ in 0..DEEPEST {
            level.retain(|&node| Exchange::read(node).map(|exchange| found.push(exchange)).is_none());
            level = level
                .into_iter()
                .flat_map(Node::children)
                .filter(|node| node.is_object() || node.is_array())
                .collect();
        }
        found
    }

    fn read(node: Node<'t>) -> Option<Exchange<'t>> {
        let request = first_of(node, &["request", "when"]).unwrap_or(node);
        let url = first_of(request, &["uri", "url", "path"])?.as_str()?;
        let body = body_within(first_of(request, &["parsed_body", "body", "postData", "content"])?);
        let response = first_of(node, &["response", "then"]);
        let status = [response, Some(node)]
            .into_iter()
            .flatten()
            .find_map(|owner| first_of(owner, &["code", "status_code", "status"]));
        let status = status.map(|status| status.get("code").unwrap_or(status));
        let version = first_of(request, &["headers", "header", "reqheaders"]).and_then(version_header);
        let status = status.and_then(|status| {
            status.as_integer().or_else(|| status.as_str()?.split(' ').next()?.parse().ok())
        });
        let sent = Sent {
            endpoint: endpoint_of(url, body)?,
            is_to_claude: version.is_some() || url.contains("anthropic"),
            api_version: version.and_then(ApiVersion::named),
            was_rejected: status == Some(400),
        };
        Some(Exchange { body, sent, rests_on_body: url.contains("/model/") && !url.contains("anthropic") })
    }
}

/// Some libraries wrap a body in an object of their own.
pub fn body_within(node: Node) -> Node {
    if node.has("messages") {
        node
    } else {
        first_of(node, &["string", "text", "value", "json"]).unwrap_or(node)
    }
}

/// Headers are a map to a value or to a list of values, or a list of names and values.
fn version_header(headers: Node<'_>) -> Option<&str> {
    let listed = headers.items().filter_map(|header| header.string("name").zip(header.get("value")));
    let (_, value) =
        headers.members().chain(listed).find(|(name, _)| name.eq_ignore_ascii_case("anthropic-version"))?;
    value.items().next().unwrap_or(value).as_str()
}
