//! Requests inside recordings: YAML and JSON cassettes, and HAR.
//!
//! YAML is rewritten as JSON, and each body is then linted as a document of its own. Findings are
//! carried back out through each layer of quoting.

use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::lint::lint;
use crate::analysis::reading::Reading;
use crate::base::Severity;
use crate::base::text::{Span, Text};
use crate::model::exchange::{self, Exchange};
use crate::model::options::Options;
use crate::rules::Finding;
use crate::rules::syntax::NOT_CHECKED;
use crate::syntax::json::{Node, Tree};
use crate::syntax::source_map::{self, Quoting, Stretch};
use crate::syntax::yaml;

/// The variant of a finding in a request that was recorded with a 400. No other status says anything about the body.
pub const EXPECTED: &str = "expected";

/// `None` if there is no request of ours in it.
pub fn check(root: Node, options: &Options) -> Option<Vec<Finding>> {
    // A body is never itself a recording.
    let exchanges = if options.endpoint.is_none() { Exchange::find_all(root) } else { Vec::new() };
    let check = |exchange: &Exchange| check_exchange(exchange, options);
    let checked: Vec<_> = if exchanges.len() > 16 {
        exchanges.par_iter().filter_map(check).collect()
    } else {
        exchanges.iter().filter_map(check).collect()
    };
    (!checked.is_empty()).then(|| checked.concat())
}

/// The body of each request of ours: a string of JSON, or the parsed object.
pub fn bodies(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    Exchange::find_all(root).into_iter().map(|exchange| exchange.body)
}

fn check_exchange(exchange: &Exchange, options: &Options) -> Option<Vec<Finding>> {
    let body = exchange.body;
    let text = body.as_str().unwrap_or(body.raw());
    let options = Options {
        endpoint: Some(exchange.endpoint),
        is_sent_to_claude: exchange.is_sent_to_claude,
        api_version: exchange.api_version.or(options.api_version),
        organization: options.organization.clone(),
        failed_calls: options.failed_calls.clone(),
        ..Options::default()
    };
    let reading = Reading::new(text, Arc::new(options));
    let Some(mut found) = lint(&reading, Text::Str(text)).into_findings() else {
        let cause =
            "This request's body is not JSON, so it was not checked. It may be compressed or redacted.";
        let is_unread =
            exchange.is_sent_to_claude && reading.document.is_broken() && exchange.status != Some(400);
        return is_unread.then(|| vec![NOT_CHECKED.at(body.opening(), cause)]);
    };
    for finding in &mut found {
        finding.fixes.clear();
        if exchange.status == Some(400) {
            finding.severity = Severity::Hint;
            (finding.variant, finding.effect) =
                (EXPECTED, Some("The recorded answer is 400, so this is expected.".into()));
        }
    }
    let quoting = if body.is_string() { Quoting::Double } else { Quoting::None };
    let whole = Stretch { from: (Span::from(0..text.len()), Quoting::None), to: (body.span(), quoting) };
    Some(source_map::carry(&found, &[whole], text, body.tree().text()))
}

pub fn check_yaml(text: &str, options: &Options) -> Option<Vec<Finding>> {
    if !exchange::may_be_in(text) {
        return None;
    }
    let yaml::Json { text: json, stretches, failure } = yaml::to_json(text);
    let tree = Tree::parse(json.as_str());
    let found = tree.root().and_then(|root| check(root, options));
    match failure {
        // What was read before a syntax error may be half a request, so it is not judged.
        Some(failure) => (found.is_some() || failure.is_limit).then(|| vec![failure.finding]),
        None => Some(source_map::carry(&found?, &stretches, &json, text)),
    }
}
