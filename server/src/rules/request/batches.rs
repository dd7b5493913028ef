//! Batches, whose items are rejected one by one, hours after the batch was accepted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::REQUEST_TOO_LARGE;
use crate::base::display::quote;
use crate::base::text::Text;
use crate::document::{Body, Document, Place};
use crate::knowledge::fields;
use crate::model::{HashedStr, Head};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, Scope};
use crate::rules::{Example, Finding, REJECTED, rules, types};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::{Node, Tree};

const LONGEST_ID: usize = 64;
const MOST_ITEMS: usize = 100_000;
const MOST_MEGABYTES: u64 = 256;

rules! {
    effect: REJECTED;

    /// A `custom_id` is not 1 to 64 letters, digits, `_` and `-`.
    INVALID_CUSTOM_ID: "invalid-custom-id", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["custom_id: string should"],
    example: Example::file("batch.json", r#"
        {"requests": [
          {"custom_id": "oslo«/¦_»1", "params": {"model": "claude-opus-4-8", "max_tokens": 64, "messages": [{"role": "user", "content": "Hi."}]}}
        ]}"#);

    /// Two items of a batch have the same `custom_id`.
    DUPLICATE_CUSTOM_ID: "duplicate-custom-id", Error,
    case: Case::body(Scope::Request, MayAccept),
    api_errors: ["custom_ids must be unique", "duplicate custom_id"],
    example: Example::file("batch.json", r#"
        {"requests": [
          {"custom_id": "a", "params": {"model": "claude-opus-4-8", "max_tokens": 64, "messages": [{"role": "user", "content": "Hi."}]}},
          {"custom_id": "«a¦b»", "params": {"model": "claude-opus-4-8", "max_tokens": 64, "messages": [{"role": "user", "content": "Hei."}]}}
        ]}"#);

    /// An item of a batch uses something that batches do not have.
    ///
    /// That is streaming, `speed`, `max_tokens` 0, threads, billing a user profile, or more than 100,000 items.
    UNSUPPORTED_IN_BATCH: "unsupported-in-batch", Error,
    case: Case::body(Scope::Request, MayAccept),
    example: Example::file("batch.json", r#"
        {"requests": [
          {"custom_id": "a", "params": {"model": "claude-opus-4-8", "max_tokens": 64, «"stream": true, ¦»"messages": [{"role": "user", "content": "Hi."}]}}
        ]}"#);
}

pub fn inspect(root: Node, head: &Head, found: &mut Vec<Finding>) {
    for (key, value) in root.members().filter(|(_, value)| head.is_batched && !value.is_null()) {
        let is_refused = match key {
            "stream" => value.as_bool() == Some(true),
            "speed" | "thread" => true,
            "max_tokens" => value.as_integer() == Some(0),
            "billing_policy" => value.string("bill_to") == Some("user_profile"),
            _ => false,
        };
        if is_refused {
            let fix = (key != "max_tokens" && key != "thread").then(|| Fix::removing_field(value));
            found.push(
                UNSUPPORTED_IN_BATCH
                    .at(value.key_span(), format!("A batch does not take this `{key}`."))
                    .fixes(fix),
            );
        }
    }
}

/// A record that was not taken for a request, though it stands among them.
fn unrecognised_items(document: &Document, text: Text, found: &mut Vec<Finding>) {
    for (index, (base, _)) in
        document.units().enumerate().filter(|(_, (_, unit))| matches!(unit.body, Body::Other))
    {
        let unit = document.parse(Place::Unit(index), text);
        // A JSONL file may have a header, or other records between the items.
        let is_item = |record: &Node| {
            !document.is_lines() || record.get("custom_id").is_some() && !record.has("result")
        };
        let faults = unit.tree.root().filter(is_item).into_iter().flat_map(types::of_unread_item);
        found.extend(faults.map(|fault| fault.relocated(|span| span.shifted(base))));
    }
}

pub fn check(document: &Document, text: Text, found: &mut Vec<Finding>) {
    let items = document.units().filter_map(|(base, unit)| match &unit.body {
        Body::Request(request) => Some((request.custom_id?, base, request)),
        _ => None,
    });
    if items.clone().next().is_some() {
        unrecognised_items(document, text, found);
    }
    let mut taken: Option<FxHashSet<_>> = None;
    let (mut seen, mut bytes) = (FxHashMap::default(), 0);
    for (index, (id, base, request)) in items.clone().enumerate() {
        let span = id.span.shifted(base);
        let source = text.slice(span.interior());
        let earlier = seen.insert(id.hash, span);
        let before = bytes;
        bytes += request.messages.iter().map(|message| u64::from(message.bytes)).sum::<u64>()
            + u64::from(request.head.bytes);
        // A JSONL file may be sent in any number of batches.
        if !document.is_lines() && index == MOST_ITEMS {
            found.push(
                UNSUPPORTED_IN_BATCH
                    .at(span, format!("A batch may have {MOST_ITEMS} items, and this is one more.")),
            );
        } else if !document.is_lines() && (before..bytes).contains(&(MOST_MEGABYTES << 20)) {
            found.push(
                REQUEST_TOO_LARGE.at(span, format!("With this item the batch passes {MOST_MEGABYTES} MB.")),
            );
        }
        let is_valid = |id: &str| fields::is_identifier(id) && id.len() <= LONGEST_ID;
        if earlier.is_none() && is_valid(&source) {
            continue;
        }
        let old = Tree::string(&text.slice(span));
        let finding = match earlier {
            _ if !is_valid(&old) => INVALID_CUSTOM_ID
                .at(span, format!("A `custom_id` must be 1 to {LONGEST_ID} letters, digits, `_` and `-`.")),
            Some(earlier) => DUPLICATE_CUSTOM_ID
                .at(span, format!("An earlier item has the id {}.", quote(&old)))
                .related(earlier, "the earlier item"),
            None => continue,
        };
        let taken = taken.get_or_insert_with(|| items.clone().map(|(id, ..)| id.hash).collect());
        let new = fields::unused_identifier(&old, LONGEST_ID, index + 1, |name| {
            taken.insert(HashedStr::hash(name))
        });
        found.push(
            finding
                .fix(Fix::unsafe_edit(format!("Rename it to {}", quote(&new)), [Op::set_string(span, &new)])),
        );
    }
}
