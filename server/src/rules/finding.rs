//! What a rule reports: a place, a message, and the intent of its fixes.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::base::Severity;
use crate::base::text::Span;
use crate::rules::Rule;
use crate::rules::case::Case;
use crate::syntax::fix::{Applicability, Drops, Fix};

pub const UPDATE_FIRST: &str = "Update Claude Code first: a newer one gets past this.";

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub span: Span,
    /// What is wrong, as whole sentences.
    pub cause: String,
    /// What comes of it. Left unset, an error gets the usual effect of its rule.
    pub effect: Option<Cow<'static, str>>,
    pub related: Vec<Related>,
    /// The preferred fix comes first. Findings that one edit mends together share it.
    pub fixes: Vec<Arc<Fix>>,
    pub case: &'static Case,
    /// Only a list of today's values or limits shows it, which a newer model may have outgrown.
    pub may_be_outgrown: bool,
    /// A transcript ends in an error that this fault explains.
    pub is_blamed: bool,
    /// A newer Claude Code than wrote the transcript gets past it.
    pub is_cured_by_update: bool,
}

#[derive(Clone, Debug)]
pub struct Related {
    pub span: Span,
    pub label: Cow<'static, str>,
}

impl Rule {
    pub fn at(&'static self, span: Span, cause: impl Into<String>) -> Finding {
        Finding {
            rule: self,
            severity: self.severity,
            span,
            cause: cause.into(),
            effect: None,
            related: Vec::new(),
            fixes: Vec::new(),
            case: &self.usual,
            may_be_outgrown: false,
            is_blamed: false,
            is_cured_by_update: false,
        }
    }
}

impl Finding {
    pub fn severity(self, severity: Severity) -> Finding {
        Finding { severity, ..self }
    }

    pub fn effect(self, effect: impl Into<Cow<'static, str>>) -> Finding {
        Finding { effect: Some(effect.into()), ..self }
    }

    pub fn case(self, case: &'static Case) -> Finding {
        Finding { case, ..self }
    }

    pub fn case_if(self, holds: bool, case: &'static Case) -> Finding {
        if holds { self.case(case) } else { self }
    }

    pub fn unless_model_is_newer(self) -> Finding {
        Finding { may_be_outgrown: true, ..self }
    }

    pub fn related(mut self, span: Span, label: impl Into<Cow<'static, str>>) -> Finding {
        self.related.push(Related { span, label: label.into() });
        self
    }

    pub fn fix(self, fix: impl Into<Arc<Fix>>) -> Finding {
        self.fixes([fix])
    }

    pub fn fixes(mut self, fixes: impl IntoIterator<Item = impl Into<Arc<Fix>>>) -> Finding {
        self.fixes.extend(fixes.into_iter().map(Into::into));
        self
    }

    pub fn message(&self) -> String {
        if self.is_cured_by_update {
            format!("{UPDATE_FIRST} {}", self.cause_and_effect())
        } else {
            self.cause_and_effect()
        }
    }

    pub fn cause_and_effect(&self) -> String {
        match &self.effect {
            Some(effect) if !effect.is_empty() => format!("{} {effect}", self.cause),
            _ => self.cause.clone(),
        }
    }

    /// Its own place, and the related ones.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.related.iter().map(|related| related.span).chain([self.span])
    }

    /// A copy with every span passed through `to`.
    pub fn relocated(&self, to: impl Fn(Span) -> Span) -> Finding {
        let mut finding = self.clone();
        finding.span = to(finding.span);
        finding.related.iter_mut().for_each(|related| related.span = to(related.span));
        for fix in &mut finding.fixes {
            let fix = Arc::make_mut(fix);
            fix.ops.iter_mut().for_each(|op| op.relocate(&to));
            if let Drops::Values(spans) = &mut fix.drops {
                spans.iter_mut().for_each(|span| *span = to(*span));
            }
        }
        finding
    }
}

/// Raises the grade of each fix for which `raise` names one. Findings that shared a fix go on sharing it.
pub fn regrade(found: &mut [Finding], raise: impl Fn(&Finding, &Fix) -> Option<Applicability>, remark: &str) {
    let mut raised = FxHashMap::default();
    for finding in found.iter() {
        for fix in &finding.fixes {
            if let Some(applicability) =
                raise(finding, fix).filter(|&applicability| applicability > fix.applicability)
            {
                let copy =
                    || Arc::new(Fix { title: fix.title.clone() + remark, applicability, ..Fix::clone(fix) });
                // The original is held too, so that no new fix can take over its address.
                raised.entry(Arc::as_ptr(fix)).or_insert_with(|| (Arc::clone(fix), copy()));
            }
        }
    }
    for fix in found.iter_mut().flat_map(|finding| &mut finding.fixes) {
        if let Some((_, copy)) = raised.get(&Arc::as_ptr(fix)) {
            *fix = Arc::clone(copy);
        }
    }
}
