//! Lines of a transcript that do not parse: what each costs, and how to get it back.

use super::chain::HistoryLoss;
use crate::base::Severity;
use crate::base::text::Span;
use crate::conversation::transcript::{Cause, TornRow};
use crate::rules::{Finding, syntax};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::{Problem, Tree, literal, skim};

pub fn check(losses: &HistoryLoss, found: &mut Vec<Finding>) {
    let transcript = losses.transcript;
    let mut breaks = vec![Vec::new(); transcript.torn.len()];
    for fault in &transcript.breaks {
        if let Cause::Torn(index) = fault.cause {
            breaks[index].push(fault);
        }
    }
    for (torn, breaks) in transcript.torn.iter().zip(breaks) {
        let line = losses.live.text.slice(torn.span);
        let finding = syntax::syntax_error(
            losses.live.text,
            torn.broken.error.span.shifted(torn.span.start),
            &torn.broken.error,
            true,
        );
        let salvage = salvage(torn, &line);
        let is_partly_loaded = transcript
            .row_at(torn.span.start)
            .is_some_and(|row| transcript.rows[row].base == torn.span.start);
        let skipped = if is_partly_loaded { "the rest of this line" } else { "this line" };
        let cost = breaks.iter().map(|fault| losses.effect(fault)).max_by_key(|(severity, _)| *severity);
        let (severity, effect) = match cost {
            _ if torn.broken.error.problem == Problem::TooDeep => {
                found.push(finding);
                continue;
            }
            Some((Severity::Error, loss)) => {
                (Severity::Error, format!("Claude Code skips {skipped}. {loss}"))
            }
            _ if line.contains("}\r{") => (Severity::Error, format!("Claude Code skips {skipped}.")),
            _ if salvage.is_none() && !line.ends_with('\n') => {
                found.push(
                    finding
                        .severity(Severity::Hint)
                        .effect("That is normal while Claude Code is writing the file."),
                );
                continue;
            }
            _ => (Severity::Warning, format!("Claude Code skips {skipped}, and whatever that held.")),
        };
        let fix = salvage.unwrap_or_else(|| {
            let fragment = line.trim_end_matches(['\r', '\n']);
            let span = Span::from(0..fragment.len()).shifted(torn.span.start);
            let set_aside =
                Op::Rewrite(span, format!("{{\"type\":\"torn-line\",\"text\":{}}}", literal(fragment)));
            let relinks = breaks.iter().map(|fault| losses.relink(fault));
            Fix::unsafe_edit(
                "Keep the fragment as a note, and link the chain past it",
                relinks.chain([set_aside]),
            )
        });
        found.push(finding.severity(severity).effect(effect).fix(fix));
    }
}

/// A fix that gives back whole records, if the line holds any.
fn salvage(torn: &TornRow, line: &str) -> Option<Fix> {
    let at = |range: std::ops::Range<usize>| Span::from(range).shifted(torn.span.start);
    let padding = line.len() - line.trim_start_matches('\0').len();
    if padding > 0 {
        return Some(Fix::safe_edit("Remove the NUL bytes", [Op::Rewrite(at(0..padding), String::new())]));
    }
    let mut splits = record_starts(line);
    if splits.is_empty() {
        splits.extend(last_record_start(line));
    }
    let ops: Vec<_> = splits.into_iter().map(|start| Op::BreakLine(at(start..start))).collect();
    (!ops.is_empty()).then(|| Fix::safe_edit("Give each record a line of its own", ops))
}

/// Where something follows each of the whole records that a line opens with.
fn record_starts(line: &str) -> Vec<usize> {
    let bytes = line.as_bytes();
    let next = |&start: &usize| {
        if bytes.get(start) != Some(&b'{') {
            return None;
        }
        let end = skim::value_end(bytes, start)?;
        let rest = bytes[end..].trim_ascii_start();
        (!rest.is_empty() && Tree::parse(&line[start..end]).error.is_none()).then(|| bytes.len() - rest.len())
    };
    std::iter::successors(skim::root_start(line), next).skip(1).collect()
}

/// Where a whole record starts that was written straight after a torn one.
fn last_record_start(line: &str) -> Option<usize> {
    const MOST_TRIES: usize = 16;
    let openings = ["{\"parentUuid\"", "{\"type\""]
        .into_iter()
        .flat_map(|opening| line.match_indices(opening).filter(|(at, _)| *at > 0).take(MOST_TRIES));
    openings.map(|(at, _)| at).find(|&at| {
        let tree = Tree::parse(&line[at..]);
        tree.error.is_none() && tree.root().is_some_and(|record| record.has("sessionId"))
    })
}
