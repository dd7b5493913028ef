//! stream-json captures: the events of one run, in which subagents interleave with the main conversation.

use rustc_hash::FxHashMap;

use super::Row;
use super::merge::Exchange;
use crate::base::text::Text;
use crate::conversation::{Conversation, Origin};
use crate::document::{Body, Document};
use crate::model::LineKind;

pub fn for_each_lane(document: &Document, text: Text, mut visit: impl FnMut(&Conversation)) {
    let (mut lanes, mut by_key): (Vec<Vec<Row>>, FxHashMap<_, usize>) = Default::default();
    let mut torn = Vec::new();
    for (base, unit) in document.units() {
        match &unit.body {
            Body::Broken(_) => torn.push(base),
            // The run before may have been killed in the middle of a call.
            Body::Line(line) if line.kind == LineKind::Init => by_key.clear(),
            Body::Line(line) if line.sent().is_some() => {
                let lane = *by_key.entry((line.session.hash, line.spawned_by.hash)).or_insert(lanes.len());
                lanes.resize_with(lanes.len().max(lane + 1), Vec::new);
                lanes[lane].push(Row { line, base });
            }
            _ => {}
        }
    }
    for rows in &lanes {
        let mut conversation = Conversation::new(text, document.options(), Origin::Capture, rows.len());
        conversation.starts_midway = true;
        let mut exchange = Exchange::default();
        for (id, &row) in rows.iter().enumerate() {
            if !exchange.accepts(id, row) {
                exchange.finish(rows, &mut conversation);
                exchange.accepts(id, row);
            }
        }
        exchange.finish(rows, &mut conversation);
        let until =
            |row: Option<&Row>| torn.partition_point(|&offset| Some(offset) < row.map(|row| row.base));
        conversation.blur_around(torn[until(rows.first())..until(rows.last())].to_vec());
        visit(&conversation);
    }
}
