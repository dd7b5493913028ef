//! Applying fixes in bulk, pass after pass, until none is left.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::conversation::transcript;
use crate::document::{Document, Format};
use crate::edit::{self, Editor, Splice};
use crate::finding::{Finding, Grade};
use crate::lint::lint;
use crate::rules::syntax::INVALID_JSON;
use crate::text::{MAX_FILE_BYTES, Span, Text};

/// Far more than any chain of fixes needs, so reaching it means that two fixes undo each other.
const MOST_PASSES: usize = 50;

pub struct Fixed {
    pub text: String,
    pub document: Document,
    /// The findings that remain.
    pub findings: Vec<Finding>,
    /// How many findings were mended.
    pub mended: usize,
    /// What changed in the original text, if one pass did it all.
    pub splices: Option<Vec<Splice>>,
}

/// Why a document was left as it was.
#[derive(Debug)]
pub struct Refusal(pub &'static str);

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "the fixes would {}", self.0)
    }
}

impl std::error::Error for Refusal {}

/// Applies each finding's first fix of at most the given grade. `None` if there is none to apply.
pub fn fix_all(
    document: &Document,
    text: &str,
    findings: &[Finding],
    most: Grade,
) -> Result<Option<Fixed>, Refusal> {
    let mut fixed: Option<Fixed> = None;
    for _ in 0..MOST_PASSES {
        let (document, text, findings, mended) = match &fixed {
            Some(fixed) => (&fixed.document, fixed.text.as_str(), &fixed.findings[..], fixed.mended),
            None => (document, text, findings, 0),
        };
        let (splices, newly_mended) = one_pass(document, text, findings, most);
        if splices.is_empty() {
            return Ok(fixed);
        }
        let (before, text) = (text, edit::apply(text, &splices));
        if text.len() as u64 > MAX_FILE_BYTES {
            return Err(Refusal("make the file too large"));
        }
        let after = Document::read(&text, Arc::clone(document.options()));
        verify((document, Text::Str(before)), (&after, Text::Str(&text)))?;
        let findings = lint(&after, Text::Str(&text)).unwrap_or_default();
        let splices = fixed.is_none().then_some(splices);
        fixed = Some(Fixed { text, document: after, findings, mended: mended + newly_mended, splices });
    }
    Err(Refusal("never come to an end"))
}

/// Whether a fixed text may take the place of the original.
pub fn verify(before: (&Document, Text), after: (&Document, Text)) -> Result<(), Refusal> {
    let errors = |document: &Document| document.syntax_errors().count();
    // Splitting a line of glued records can lay bare several torn ones.
    if errors(after.0) > errors(before.0) && !(before.0.is_lines() && errors(before.0) > 0) {
        Err(Refusal("break the JSON"))
    } else if before.0.format() == Some(Format::Transcript)
        && transcript::History::of(before.0, before.1).harm(after.0, after.1).is_some()
    {
        Err(Refusal("leave some of the history unreachable"))
    } else {
        Ok(())
    }
}

/// Takes the fixes that do not overlap. The others wait for the next pass.
fn one_pass(document: &Document, text: &str, findings: &[Finding], most: Grade) -> (Vec<Splice>, usize) {
    let editor = Editor::new(document, Text::Str(text));
    // Keyed by arrival too, so that insertions at one offset keep the order of their findings.
    let mut taken: BTreeMap<(Span, usize), String> = BTreeMap::new();
    let (mut tried, mut applied) = (FxHashSet::default(), FxHashSet::default());
    let mut mended = 0;
    // What a bad line hides can be the cause of other findings, so such lines are restored first.
    let restores = |finding: &Finding| {
        *finding.rule == INVALID_JSON && finding.fixes.first().is_some_and(|fix| fix.grade == Grade::Safe)
    };
    let must_restore = findings.iter().any(restores);
    for fix in findings
        .iter()
        .filter(|finding| !must_restore || restores(finding))
        .filter_map(|finding| finding.fixes.iter().find(|fix| fix.grade <= most))
    {
        let overlaps = |splice: &Splice| {
            let before = taken.range(..(Span::empty(splice.span.end), 0)).next_back();
            before.is_some_and(|((span, _), _)| span.end > splice.span.start)
        };
        if tried.insert(Arc::as_ptr(fix))
            && let Some(splices) = editor.splices(fix).filter(|splices| !splices.iter().any(overlaps))
        {
            for splice in splices {
                taken.insert((splice.span, taken.len()), splice.text);
            }
            applied.insert(Arc::as_ptr(fix));
        }
        mended += usize::from(applied.contains(&Arc::as_ptr(fix)));
    }
    (taken.into_iter().map(|((span, _), text)| Splice { span, text }).collect(), mended)
}
