//! From the text of an API error to its fault, and to its place in a file.

use crate::base::Severity;
use crate::base::text::{Span, Text};
use crate::conversation::{self, Conversation, Origin};
use crate::document::Document;
use crate::knowledge::errors;
use crate::knowledge::pasted::Pasted;
use crate::model::MessageFacts;
use crate::rules::{self, Finding, Rule};

pub struct Explanation {
    /// What the error means.
    pub verdict: String,
    pub places: Vec<Place>,
    /// Whether the error is known and, if it has a place in the given file, that place was found.
    pub is_complete: bool,
}

pub struct Place {
    pub span: Span,
    pub note: String,
}

pub struct File<'a> {
    pub document: &'a Document,
    pub text: Text<'a>,
    pub findings: &'a [Finding],
}

/// What the error points to in one conversation.
#[derive(Default)]
struct Clues {
    /// Each place where a quoted id stands.
    ids: Vec<Span>,
    /// The turn or tool at the quoted index, and then its neighbours.
    indexed: Vec<Span>,
}

/// What an error means, with no file to find it in.
pub fn explain(error: &str) -> Explanation {
    explain_in(error, None)
}

pub fn explain_in(error: &str, file: Option<File>) -> Explanation {
    let pasted = Pasted::new(error);
    let is_client_wording = errors::is_client_wording(&pasted);
    let suspects = rules::worded_like(&pasted);
    let unseen = errors::unseen(&pasted).map(|fault| fault.meaning);
    let mut verdict = match (&suspects[..], unseen) {
        _ if is_client_wording => {
            "This is Claude Code's wording for a call, a result or a thinking block that is out of place in the history.".to_owned()
        }
        ([], Some(meaning)) => return Explanation { verdict: meaning.to_owned(), places: Vec::new(), is_complete: true },
        ([], None) => "This is not an error that turnlint knows as a fault in a request or its history.".to_owned(),
        ([rule], _) => format!("This is {}: {}", rule.code, rule.summary()),
        (several, _) => {
            let lines = several.iter().map(|rule| format!("\n  {}: {}", rule.code, rule.summary()));
            format!("The API words several faults this way:{}", lines.collect::<String>())
        }
    };
    let Some(file) = file else {
        return Explanation { verdict, places: Vec::new(), is_complete: !suspects.is_empty() };
    };
    let clues = Clues::gather(&pasted, &file);
    let mut places = Vec::new();
    let culprit = clues.culprit(&file, &suspects);
    if let Some(finding) = culprit {
        verdict = format!("This is {}: {}", finding.rule.code, finding.rule.summary());
        let note = format!("{}[{}] {}", finding.severity.name(), finding.rule.code, finding.message());
        places.push(Place { span: finding.span, note });
    } else {
        verdict += "\nturnlint finds no such fault in this file.";
        verdict.extend(unseen.map(|meaning| format!(" {meaning}")));
        let named = clues.ids.first().or(clues.indexed.first());
        places.extend(named.map(|&span| Place { span, note: "the place that the error names".to_owned() }));
    }
    if !pasted.ids().is_empty() && clues.ids.is_empty() {
        verdict +=
            "\nThe id that the error quotes is not in this file, so it may come from another conversation.";
    }
    conversation::for_each(file.document, file.text, |conversation| {
        places.extend(rewind(conversation, culprit));
    });
    Explanation { verdict, places, is_complete: culprit.is_some() }
}

impl Clues {
    fn gather(pasted: &Pasted, file: &File) -> Clues {
        let (mut clues, quoted) = (Clues::default(), pasted.ids());
        // An id may run on into the next word, so the longest one in the file that it starts with is meant.
        let mut best = vec![(0, Vec::new()); quoted.len()];
        conversation::for_each(file.document, file.text, |conversation| {
            let pairing = conversation.pairing();
            let blocks = pairing
                .calls
                .iter()
                .map(|call| call.block)
                .chain(pairing.answers.iter().map(|answer| answer.block));
            if !quoted.is_empty() {
                for span in blocks.map(|block| block.id_span()) {
                    let id = conversation.string(span);
                    let ends_well = |rest: &str| {
                        rest.is_empty() || id.len() >= 8 || rest.to_lowercase().starts_with("wasfound")
                    };
                    for (_, (length, spans)) in quoted
                        .iter()
                        .zip(&mut best)
                        .filter(|(word, _)| word.strip_prefix(&id).is_some_and(ends_well))
                    {
                        if id.len() > *length {
                            (*length, *spans) = (id.len(), Vec::new());
                        }
                        spans.extend((id.len() == *length).then_some(span));
                    }
                }
            }
            if conversation.origin != Origin::Unloaded
                && let Some((list, index)) = pasted.path()
            {
                clues.indexed.extend(indexed(conversation, list, index));
            }
        });
        clues.ids = best.into_iter().flat_map(|(_, spans)| spans).collect();
        clues
    }

    /// An id is trusted over an index, which a client's own messages and joining can shift.
    fn culprit<'f>(&self, file: &File<'f>, suspects: &[&Rule]) -> Option<&'f Finding> {
        let names_id = |finding: &&'f Finding| finding.spans().any(|span| self.ids.contains(&span));
        let rank = |finding: &&'f Finding| {
            let place = self.indexed.iter().position(|turn| turn.contains(finding.span));
            let distance = self.indexed.first().map(|turn| turn.start.abs_diff(finding.span.start));
            let wording = suspects.iter().position(|rule| *rule == finding.rule);
            (
                finding.severity == Severity::Hint,
                place.unwrap_or(usize::MAX),
                distance,
                std::cmp::Reverse(finding.severity),
                wording,
            )
        };
        let is_suspect = |finding: &&Finding| suspects.contains(&finding.rule);
        let is_about_ids = |finding: &&Finding| is_suspect(finding) || finding.rule.is_about_pairing();
        let by_id = file.findings.iter().filter(is_about_ids).filter(names_id).min_by_key(rank);
        // Where the id is in the file and sound, a fault elsewhere is not the one that the error is about.
        if by_id.is_some() || !self.ids.is_empty() {
            return by_id;
        }
        file.findings.iter().filter(is_suspect).min_by_key(rank)
    }
}

fn indexed(conversation: &Conversation, list: &str, index: usize) -> Vec<Span> {
    if list == "tools" {
        let tool = conversation.head.and_then(|head| head.tools.get(index));
        return tool.and_then(|tool| conversation.in_head(tool.span)).into_iter().collect();
    }
    let extent = |turn: usize| {
        let entries = conversation.turns.get(turn)?.entries.clone();
        entries.map(|entry| conversation.entries[entry as usize].span()).reduce(Span::join)
    };
    [index, index.wrapping_sub(1), index + 1].into_iter().map_while(extent).collect()
}

/// The prompt that began the broken turn. With no finding, that is the last turn with calls before a recorded 400.
fn rewind(live: &Conversation, culprit: Option<&Finding>) -> Vec<Place> {
    let Some(transcript) = live.resumed_from() else { return Vec::new() };
    let entry_before = |offset, facts| live.entries_with(facts).rfind(|(_, entry)| entry.base <= offset);
    let recorded = transcript.recorded_errors().first().map(|error| error.span.start);
    let suspect =
        recorded.and_then(|offset| entry_before(offset, MessageFacts::CALL)).map(|(_, entry)| entry.span());
    let Some(fault) = culprit.map(|finding| finding.span).or(suspect) else { return Vec::new() };
    let prompts = live.prompts();
    let mut places = Vec::new();
    if culprit.is_none() {
        places.push(Place { span: fault, note: "the last calls before the recorded error".to_owned() });
    }
    if let Some(number) = prompts.iter().rposition(|entry| entry.base <= fault.start) {
        let prompt = prompts[number];
        let other_way = if culprit.is_some() { "instead of a fix, " } else { "" };
        let note = format!("{other_way}/rewind to this prompt, number {} of {}", number + 1, prompts.len());
        places.push(Place { span: prompt.content_span(), note });
    }
    places
}
