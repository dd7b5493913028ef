//! Working out a repair: the vetted bulk fixes, and between their rounds what only a person can choose.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::typed;
use super::{Fault, ends_in_error, faults, read, troubles};
use crate::analysis::{Analysis, Fixed, Refusal};
use crate::base::display::count;
use crate::conversation::transcript::RowId;
use crate::conversation::{self, Conversation, Entry};
use crate::model::{Line, MessageFacts};
use crate::rules::Finding;
use crate::rules::case::Scope;
use crate::rules::transcripts::size;
use crate::rules::transcripts::stuck::SETTLE;
use crate::syntax::edit;
use crate::syntax::fix::{Applicability, Fix};

const LONGEST_TYPED_PROMPT: u32 = 20_000;

#[derive(Default)]
pub struct Plan {
    /// `None` if nothing can be done.
    pub text: Option<String>,
    /// Each kind of change, as an order such as "Remove the copy", and how often it is made.
    pub changes: Vec<(String, usize)>,
    /// How much of the conversation is there afterwards, as a sentence.
    pub outcome: String,
    /// What is still wrong then, and why fixes for that are not applied.
    pub left: Vec<Fault>,
    pub refusals: Vec<String>,
    /// The question that got no answer.
    pub open_question: Option<Question>,
    /// The prompt to go back to, to be rid of what is left.
    pub rewind_to: Option<String>,
}

pub struct Question {
    pub about: String,
    pub choices: Vec<String>,
    pub takes_several: bool,
}

/// `choose` answers a question with indices of its choices, or with none.
pub fn plan(original: &str, mut choose: impl FnMut(&Question) -> Vec<usize>) -> Plan {
    let (mut plan, mut titles) = (Plan::default(), Vec::new());
    loop {
        let text = plan.text.take();
        let analysis = read(text.as_deref().unwrap_or(original));
        let Some(Fixed { analysis: fixed, applied, findings, refused, .. }) =
            analysis.fix_all(Applicability::Unsafe)
        else {
            return plan;
        };
        titles.extend(applied.iter().map(|fix| fix.title.clone()));
        let left = troubles(&findings);
        let mut why_not: Vec<_> = refused.iter().map(|fix| (fix.title.clone(), fix.why)).collect();
        if let Some((question, finding)) =
            left.iter().find_map(|finding| Some((question(&fixed, finding)?, finding)))
        {
            match apply_choices(&fixed, finding, &choose(&question)) {
                Some(Ok((text, chosen))) => {
                    plan.text = Some(text);
                    titles.extend(chosen);
                    continue;
                }
                Some(Err(refusal)) => why_not.push(refusal),
                None => {}
            }
            plan.open_question = Some(question);
        }
        plan.text = (!titles.is_empty()).then(|| fixed.text().whole().into_owned());
        plan.changes = counted(titles);
        plan.outcome = outcome(&read(original), &fixed);
        plan.left = faults(&fixed, &left);
        if let Some(worst) = left.first() {
            plan.refusals = why_not
                .iter()
                .map(|(title, why)| format!("\"{title}\" is not applied, since {why}."))
                .collect();
            let is_in_a_message = ends_in_error(worst) || worst.case.scope != Scope::File;
            let find = |live: &Conversation| if is_in_a_message { rewind_target(live, worst) } else { None };
            plan.rewind_to = conversation::find_at(fixed.document(), fixed.text(), 0, find);
        }
        return plan;
    }
}

fn choices_among(fixes: &[Arc<Fix>]) -> Vec<&Arc<Fix>> {
    fixes.iter().filter(|fix| fix.applicability == Applicability::Choice && fix.title != SETTLE).collect()
}

fn question(analysis: &Analysis, finding: &Finding) -> Option<Question> {
    let choices: Vec<_> = choices_among(&finding.fixes).iter().map(|fix| fix.title.clone()).collect();
    choices.first()?;
    let transcript = analysis.transcript();
    let last_prompt = |path: &[RowId]| path.iter().rev().find_map(|&row| typed(&transcript, row));
    let about = match (last_prompt(&transcript.path), last_prompt(&transcript.newest_path())) {
        _ if size::offers_shortenings(finding.rule) => {
            format!("{} Which of the largest results can you spare?", finding.cause)
        }
        (Some(older), Some(newer)) if older != newer && finding.case.scope == Scope::File => {
            format!(
                "Which branch do you want? The older one ends with \"{older}\", the newer one with \"{newer}\"."
            )
        }
        _ => format!("{} What is to be done?", finding.cause),
    };
    Some(Question { about, choices, takes_several: size::offers_shortenings(finding.rule) })
}

type Chosen = Result<(String, Vec<String>), (String, Refusal)>;

/// The new text and the titles of what made it, or why not. `None` if nothing is chosen.
fn apply_choices(analysis: &Analysis, finding: &Finding, answers: &[usize]) -> Option<Chosen> {
    answers.first()?;
    let fixer = analysis.fixer()?;
    let offered = choices_among(fixer.fixes_of(finding));
    let chosen: Vec<_> = answers.iter().filter_map(|&answer| offered.get(answer).copied()).collect();
    let (first, others) = chosen.split_first()?;
    let titles = chosen.iter().map(|fix| fix.title.clone()).collect();
    Some(match fixer.offer_together(first, others) {
        Ok(offer) => Ok((edit::apply(&analysis.text().whole(), &offer.splices), titles)),
        Err(why) => Err((first.title.clone(), why)),
    })
}

fn counted(titles: Vec<String>) -> Vec<(String, usize)> {
    let (mut counted, mut places) = (Vec::new(), FxHashMap::default());
    for title in titles {
        let place = *places.entry(title.clone()).or_insert_with(|| {
            counted.push((title, 0));
            counted.len() - 1
        });
        counted[place].1 += 1;
    }
    counted
}

fn outcome(before: &Analysis, after: &Analysis) -> String {
    let [old, new] =
        [before, after].map(|analysis| analysis.transcript().loaded_messages(analysis.options()));
    let were_loaded: FxHashSet<_> = old.iter().flatten().collect();
    let is_back: Vec<_> =
        new.iter().map(|lines| !lines.iter().any(|uuid| were_loaded.contains(uuid))).collect();
    let back = is_back.iter().filter(|&&is_back| is_back).count();
    let noun = match back {
        0 => return format!("The conversation then resumes with {}.", count(new.len(), "message")),
        _ if !is_back[back..].contains(&true) => "earlier message",
        _ if !is_back[..new.len() - back].contains(&true) => "later message",
        _ => "message",
    };
    format!("That brings back {}, for {} in all.", count(back, noun), new.len())
}

/// The prompt that led to a fault, or to whatever came last before the errors began.
fn rewind_target(live: &Conversation, fault: &Finding) -> Option<String> {
    let transcript = live.resumed_from()?;
    let first_error = transcript.recorded_errors().last().map(|error| error.span.start);
    let may_be_cause = |entry: &&Entry| {
        let is_reply = live.line(**entry).is_some_and(Line::is_reply);
        let is_pasted = entry.message.bytes > LONGEST_TYPED_PROMPT;
        Some(entry.base) < first_error
            && (is_reply
                || is_pasted
                || entry.message.facts.intersects(MessageFacts::RESULT | MessageFacts::MEDIA))
    };
    let cause = live.entries.iter().rfind(may_be_cause).map(|entry| entry.base);
    let offset = if Some(fault.span.start) >= first_error { cause } else { None }.unwrap_or(fault.span.start);
    let words = |prompt: &Entry| typed(transcript, transcript.row_at(prompt.base)?);
    let mut prompts = live.prompts();
    prompts.retain(|prompt| prompt.message.facts.contains(MessageFacts::MEDIA) || words(prompt).is_some());
    let number = prompts.iter().rposition(|prompt| prompt.base <= offset)?;
    let words = words(&prompts[number]).map(|words| format!(", \"{words}\""));
    Some(format!("prompt {} of {}{}", number + 1, prompts.len(), words.unwrap_or_default()))
}
