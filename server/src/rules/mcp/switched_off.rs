//! Servers that the file marks as off, in a way that their client does not heed. Only a fault keeps them from starting.

use super::files;
use crate::base::Severity;
use crate::knowledge::clients::{Client, EntryBehaviour};
use crate::model::config::Config;
use crate::rules::{Finding, regrade};
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::Node;

/// The keys that people and clients switch a server with, in any case, and after any `_` or `is`.
const OFF_SWITCHES: [&str; 3] = ["disabled", "disable", "inactive"];
const ON_SWITCHES: [&str; 3] = ["enabled", "enable", "active"];

/// Leaves every fix that might start such a server to a person.
pub fn keep_off(config: &Config, found: &mut [Finding]) {
    let client = config.dialect.client;
    let entries = || config.server_maps().flat_map(Node::children);
    if found.is_empty() || !entries().any(|entry| is_off_in_vain(client, entry)) {
        return;
    }
    let mut entries: Vec<_> =
        entries().map(|entry| (entry.member_span(), is_off_in_vain(client, entry))).collect();
    entries.sort_unstable();
    let may_start_one = |finding: &Finding| {
        let earlier = &entries[..entries.partition_point(|(span, _)| span.start <= finding.span.start)];
        let is_error = finding.severity == Severity::Error;
        match earlier.last().filter(|(span, _)| span.contains(finding.span)) {
            Some((_, true)) => true,
            Some((_, false)) => {
                is_error && (client.has(EntryBehaviour::FAULT_COSTS_FILE) || files::costs_file(finding.rule))
            }
            None => is_error,
        }
    };
    let raise = |finding: &Finding, _: &Fix| may_start_one(finding).then_some(Applicability::Choice);
    regrade(found, raise, " (may start a server that is marked as off)");
}

fn is_off_in_vain(client: &Client, entry: Node) -> bool {
    entry.members().any(|(key, switch)| {
        let is_heeded = || switch.as_bool().is_some() && client.field(key).is_some();
        means_off(key, switch) && !is_heeded()
    })
}

fn means_off(key: &str, switch: Node) -> bool {
    let key = key.to_lowercase();
    let name = key.trim_start_matches('_').trim_start_matches("is").trim_start_matches('_');
    let says =
        |words: [&str; 4]| words.iter().any(|word| switch.raw().trim_matches('"').eq_ignore_ascii_case(word));
    OFF_SWITCHES.contains(&name) && says(["true", "1", "yes", "on"])
        || ON_SWITCHES.contains(&name) && says(["false", "0", "no", "off"])
}
