//! Which findings count in a conversation, and how much. Checks report all that they see.

use rustc_hash::FxHashMap;

use crate::base::Severity;
use crate::base::text::Span;
use crate::conversation::transcript::Transcript;
use crate::conversation::{Conversation, Origin};
use crate::knowledge::blocks::BlockKind;
use crate::knowledge::models;
use crate::knowledge::resume::Version;
use crate::model::options::ApiVersion;
use crate::model::{BlockFacts, HeadKind, LineFacts, MessageFacts};
use crate::rules::case::{Effect, OnResume, OtherVendors, Scope};
use crate::rules::transcripts::stuck::DeadEnd;
use crate::rules::{self, Finding, regrade};
use crate::syntax::fix::{Applicability, Fix};

/// `found` starts as what its units show by themselves.
pub fn judge(conversation: &Conversation, mut found: Vec<Finding>) -> Vec<Finding> {
    rules::check_conversation(conversation, &mut found);
    found.retain(|finding| is_in_scope(finding, Some(conversation)));
    let dead_end = conversation.resumed_from().and_then(DeadEnd::of);
    if let Some(dead_end) = &dead_end {
        dead_end.blame(conversation, &mut found);
    }
    if conversation.is_merged() {
        weigh_on_resume(conversation, &mut found);
    }
    if !dead_end.as_ref().is_some_and(DeadEnd::is_known) {
        excuse_newer_models(conversation, &mut found);
        excuse_compacted(conversation, &mut found);
        excuse_other_vendors(conversation, &mut found);
    }
    leave_doubt_to_a_person(conversation, &mut found);
    protect_signatures(conversation, &mut found);
    if let Some(transcript) = conversation.resumed_from() {
        rules::transcripts::check(conversation, transcript, dead_end.as_ref(), &mut found);
    }
    found
}

/// Without a conversation, the finding is in the text around a list of something else.
pub fn is_in_scope(finding: &Finding, conversation: Option<&Conversation>) -> bool {
    let Some(conversation) = conversation else {
        return matches!(finding.case.scope, Scope::File | Scope::Messages);
    };
    let api_version = || conversation.head.map_or(conversation.options.api_version, |head| head.api_version);
    match finding.case.scope {
        Scope::File | Scope::Pairing => true,
        _ if conversation.is_store() => false,
        Scope::Messages => true,
        Scope::Tools => conversation.head.is_some_and(|head| head.kind != HeadKind::History),
        Scope::Request => conversation.request().is_some(),
        Scope::Sent => conversation.request().is_some() || conversation.resumed_from().is_some(),
        Scope::RequestWithAllTools => conversation.shows_all_tools(),
        Scope::NewApi => api_version() == Some(ApiVersion::V2026),
    }
}

fn excuse_newer_models(conversation: &Conversation, found: &mut Vec<Finding>) {
    if !found.is_empty() && conversation.model_id().is_some_and(|id| models::is_newer(&id)) {
        found.retain(|finding| !finding.may_be_outgrown);
    }
}

/// The API ignores what comes before an unsigned compaction, and whether it still validates it is not known.
fn excuse_compacted(conversation: &Conversation, found: &mut [Finding]) {
    let mut compactions = conversation
        .entries_with(MessageFacts::COMPACTION)
        .flat_map(|(entry, _)| conversation.blocks_of(entry));
    let Some(last) =
        compactions.rfind(|block| block.type_name() == "compaction" && !block.is(BlockFacts::SIGNED))
    else {
        return;
    };
    let ignored = Span::new(conversation.entries[0].span().start, last.span().start);
    for finding in found
        .iter_mut()
        .filter(|finding| finding.severity == Severity::Error && ignored.contains(finding.span))
    {
        (finding.severity, finding.effect) =
            (Severity::Warning, Some("A compaction follows, so the API may not mind.".into()));
    }
}

/// Compatible endpoints share the rules of pairing, but are stricter or looser about the rest.
fn excuse_other_vendors(conversation: &Conversation, found: &mut [Finding]) {
    if found.is_empty() || conversation.model_id().is_none_or(|id| models::is_claude(&id)) {
        return;
    }
    let is_normal = |finding: &Finding| finding.case.other_vendors == OtherVendors::WriteThis;
    regrade(found, |finding, _| is_normal(finding).then_some(Applicability::Choice), "");
    for finding in found {
        let (severity, effect) = match finding.case.other_vendors {
            OtherVendors::WriteThis => (Severity::Hint, "This matters only on a switch to Claude."),
            OtherVendors::MayAccept if finding.severity == Severity::Error => {
                (Severity::Warning, "Anthropic's API rejects this; this model's may not.")
            }
            OtherVendors::MayAccept | OtherVendors::Alike => continue,
        };
        (finding.severity, finding.effect, finding.is_cured_by_update) =
            (severity, Some(effect.into()), false);
    }
}

/// On some models a thinking signature covers all that precedes it, so no edit there is safe.
fn protect_signatures(conversation: &Conversation, found: &mut [Finding]) {
    if found.is_empty() || !conversation.model().is_some_and(|model| model.binds_signatures) {
        return;
    }
    let Some((last, _)) = conversation.entries_with(MessageFacts::SIGNED_THINKING).next_back() else {
        return;
    };
    let signed = conversation
        .blocks_of(last)
        .rfind(|block| block.kind == BlockKind::Thinking && block.is(BlockFacts::SIGNED));
    let Some(signed) = signed else { return };
    let history = Span::new(conversation.entries[0].base, signed.span().end);
    let in_head =
        conversation.head.into_iter().flat_map(|head| [head.tools_span, Some(head.system.span)]).flatten();
    let covered: Vec<_> = in_head.filter_map(|span| conversation.in_head(span)).chain([history]).collect();
    let is_covered =
        |target: Span| covered.iter().any(|span| span.range().contains(&(target.start as usize)));
    let raise = |_: &Finding, fix: &Fix| {
        fix.ops.iter().any(|op| is_covered(op.target())).then_some(Applicability::Unsafe)
    };
    regrade(found, raise, " (invalidates later thinking signatures)");
}

/// Where calls share an id and the file cannot say which of them a result answers, only a person can.
fn leave_doubt_to_a_person(conversation: &Conversation, found: &mut [Finding]) {
    if found.is_empty() {
        return;
    }
    let doubtful = conversation.doubtful_ids();
    regrade(found, |finding, _| doubtful.contains(&finding.span).then_some(Applicability::Choice), "");
}

/// Rewrites findings about what the API would do into what becomes of them here.
fn weigh_on_resume(conversation: &Conversation, found: &mut Vec<Finding>) {
    if found.is_empty() {
        return;
    }
    let client = conversation.transcript.map_or(Version::NEWEST_KNOWN, Transcript::client);
    let live = conversation.resumed_from();
    let mut notes = FxHashMap::default();
    let mut left_out_before =
        |note: LineFacts| *notes.entry(note.bits()).or_insert_with(|| live?.left_out_before(note));
    found.retain_mut(|finding| {
        if matches!(finding.case.on_resume, OnResume::Harmless) {
            return false;
        }
        finding.is_cured_by_update = live.is_some()
            && finding.severity == Severity::Error
            && finding.case.on_resume.is_cured_after(client);
        if finding.is_blamed {
            return true;
        }
        let effect = finding.case.on_resume.effect(client);
        let (severity, effect) = match (conversation.origin, effect) {
            (Origin::Unloaded, _) => {
                (Severity::Hint, "This line is not loaded on resume, so it does no harm.".to_owned())
            }
            (_, None) if matches!(finding.case.on_resume, OnResume::Varies) => (
                finding.severity.min(Severity::Warning),
                "Claude Code may send it as it is, for the API to reject.".to_owned(),
            ),
            (_, None) => (finding.severity, finding.effect.as_deref().unwrap_or_default().to_owned()),
            (Origin::Capture, _) => (Severity::Warning, String::new()),
            _ if finding.severity == Severity::Hint => (Severity::Hint, String::new()),

            (_, Some(Effect::Sent)) if finding.severity == Severity::Warning => {
                (Severity::Warning, "Claude Code sends it as it is, and the API may reject it.".to_owned())
            }
            (_, Some(Effect::Sheds(_, note))) if left_out_before(note) > Some(finding.span.start) => {
                finding.fixes.retain(|fix| fix.drops.spans().is_empty());
                (Severity::Hint, "Claude Code has left it out since the API rejected it.".to_owned())
            }
            (_, Some(Effect::Sheds(what, _))) => (
                Severity::Warning,
                format!("On resume Claude Code drops {what}, after one rejected request."),
            ),
            (_, Some(Effect::Sent)) => {
                (Severity::Error, "Claude Code sends it as it is, and the API rejects it.".to_owned())
            }
            (_, Some(Effect::Drops(what))) => {
                (Severity::Warning, format!("On resume Claude Code drops {what}."))
            }
            (_, Some(Effect::Healed)) => {
                (Severity::Hint, "Claude Code mends this itself on resume.".to_owned())
            }
        };
        (finding.severity, finding.effect) = (severity, Some(effect.into()));
        if live.is_none() {
            finding.fixes.clear();
        }
        true
    });
}
