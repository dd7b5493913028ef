//! What every finding of the walk needs: a name for its place, its case, and a way to give way.

use crate::base::text::Span;
use crate::knowledge::api;
use crate::model::typed::Site;
use crate::rules::Finding;
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume, Scope};

use super::IN_REQUEST;

const IN_TOOLS: Case = Case::body(Scope::Tools, MayAccept);
const ON_MESSAGE: Case = Case::messages(OnResume::Harmless, MayAccept);
const IN_BLOCK: Case = Case::messages(OnResume::Varies, MayAccept);
const IN_SENT_BLOCK: Case = Case { scope: Scope::Sent, ..IN_BLOCK };

#[derive(Default)]
pub struct Misfits(Vec<(Finding, [Span; 2])>);

impl Misfits {
    /// It gives way to another rule's finding within `subject`.
    pub fn add(&mut self, finding: Finding, subject: Span) {
        self.0.push((finding, [subject; 2]));
    }

    /// Which keys an object takes is in doubt while its tag is at fault.
    pub fn add_on_keys(&mut self, finding: Finding, subject: Span, owner: Site) {
        self.0.push((finding, [subject, owner.tag().map_or(subject, |tag| tag.span())]));
    }

    pub fn apart_from(self, others: &[Finding]) -> Vec<Finding> {
        if self.0.is_empty() {
            return Vec::new();
        }
        // Most files do not show the API version, and these findings then do not count.
        let counted = others.iter().filter(|other| other.case.scope != Scope::NewApi);
        let mut others: Vec<_> = counted.map(|other| (other.span.start, other.severity)).collect();
        others.sort_unstable();
        let gives_way = |finding: &Finding, subject: &Span| {
            let later = &others[others.partition_point(|&(start, _)| start < subject.start)..];
            later
                .iter()
                .take_while(|&&(start, _)| start < subject.end)
                .any(|&(_, level)| level >= finding.severity)
        };
        let kept = self
            .0
            .into_iter()
            .filter(|(finding, subjects)| !subjects.iter().any(|subject| gives_way(finding, subject)));
        kept.map(|(finding, _)| finding).collect()
    }
}

pub fn is_message(site: Site) -> bool {
    site.expected.includes(&api::USER_MESSAGE)
}

pub fn is_block(site: Site) -> bool {
    site.expected.includes(&api::TEXT_BLOCK)
}

pub fn is_in_message(path: &[Site]) -> bool {
    is_message(path[0]) || path[0].node.is_array()
}

/// Where a fault at the end of this path counts.
pub fn case(path: &[Site]) -> &'static Case {
    let is_about_tools =
        |site: &Site| site.expected.includes(&api::TOOL) || site.expected.includes(&api::TOOL_CHOICE_AUTO);
    match is_in_message(path) {
        true if path.iter().any(|&site| is_block(site)) => &IN_BLOCK,
        true => &ON_MESSAGE,
        false if path.iter().any(is_about_tools) => &IN_TOOLS,
        false => &IN_REQUEST,
    }
}

/// The same for a form that an application may well save, and convert before it sends it.
pub fn case_when_sent(path: &[Site]) -> &'static Case {
    match case(path) {
        case if case.scope != Scope::Messages => case,
        case if matches!(case.on_resume, OnResume::Varies) => &IN_SENT_BLOCK,
        _ => &IN_REQUEST,
    }
}

/// What to call a value, after "this".
pub fn noun(site: Site) -> String {
    let tag = site.object.and_then(|object| object.tags.iter().find(|&&tag| site.node.tag() == Some(tag)));
    let of_type = |kind: &str| tag.map_or(kind.to_owned(), |tag| format!("`{tag}` {kind}"));
    let name = match site.node.key_name() {
        _ if site.expected.includes(&api::REQUEST) => return "request".to_owned(),
        _ if site.expected.includes(&api::BATCH_ITEM) => return "item of the batch".to_owned(),
        _ if is_message(site) => return "message".to_owned(),
        _ if is_block(site) => return of_type("block"),
        _ if site.expected.includes(&api::TOOL) => return of_type("tool"),
        Some(key) => crate::base::display::quote(key),
        None if let Some(tag) = tag => return format!("`{tag}`"),
        None => {
            format!("item of `{}`", site.node.parent().and_then(|list| list.key_name()).unwrap_or_default())
        }
    };
    match tag {
        Some(tag) if site.expected.objects.len() > 1 => format!("{name} of type `{tag}`"),
        _ => name,
    }
}
