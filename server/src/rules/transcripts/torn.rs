//! Lines of a transcript that do not parse: what each costs, and how to get it back.

use super::chain::HistoryLoss;
use crate::base::Severity;
use crate::base::text::Span;
use crate::conversation::transcript::{Cause, TornRow, salvage};
use crate::model::SET_ASIDE;
use crate::rules::{Finding, syntax};
use crate::syntax::edit::Op;
use crate::syntax::fix::Fix;
use crate::syntax::json::{Problem, literal};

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
        let skipped = if torn.opens_with_a_row { "the rest of this line" } else { "this line" };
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
                Op::Rewrite(span, format!("{{\"type\":\"{SET_ASIDE}\",\"text\":{}}}", literal(fragment)));
            let relinks = breaks.iter().map(|fault| losses.relink(fault));
            Fix::unsafe_edit(
                "Keep the fragment as a note, and link the chain past it",
                relinks.chain([set_aside]),
            )
        });
        found.push(finding.severity(severity).effect(effect).fixes(losses.or_leaving_branch(fix)));
    }
}

/// A fix that gives each write a line of its own again, if the line holds several or is padded.
fn salvage(torn: &TornRow, line: &str) -> Option<Fix> {
    let parts = salvage::parts(line);
    if !line.contains('\0') && !parts.iter().any(|part| salvage::is_record(&line[part.clone()])) {
        return None;
    }
    let starts = [0].into_iter().chain(parts.iter().map(|part| part.end));
    let ends = parts.iter().map(|part| part.start).chain([line.len()]);
    let mut ops = Vec::new();
    for (index, (start, end)) in starts.zip(ends).enumerate() {
        let at = |range: std::ops::Range<usize>| Span::from(range).shifted(torn.span.start + start as u32);
        let gap = &line[start..end];
        if index > 0 && index < parts.len() {
            ops.push(Op::BreakLine(at(0..0)));
        }
        if let (Some(first), Some(last)) = (gap.find('\0'), gap.rfind('\0')) {
            ops.push(Op::Rewrite(at(first..last + 1), String::new()));
        }
    }
    let title = if parts.len() > 1 { "Give each record a line of its own" } else { "Remove the NUL bytes" };
    (!ops.is_empty()).then(|| Fix::safe_edit(title, ops))
}
