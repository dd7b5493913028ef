//! Lints a fixture, and proves of every one that its fixes converge, still parse and add no error.

use std::path::Path;
use std::sync::Arc;

use serde::de::IgnoredAny;
use serde_json::Value;
use turnlint::analysis::{Analysis, Applicability, Finding, Fix, Offer, Options, Severity, apply};
use turnlint::settings::Settings;

use super::build::pretty;

pub struct Linted {
    pub text: String,
    pub analysis: Analysis<'static>,
    pub findings: Vec<Finding>,
}

pub fn options(file: &str, settings: &str) -> Arc<Options> {
    let root = Path::new("/project");
    Arc::new(
        Settings::parse(settings, &root.join("turnlint.toml")).unwrap().options_for(Some(&root.join(file))),
    )
}

impl Linted {
    #[track_caller]
    pub fn new(text: &str, options: Arc<Options>) -> Linted {
        let Some(linted) = Linted::if_ours(text, options) else { panic!("not recognised:\n{text}") };
        linted
    }

    pub fn if_ours(text: &str, options: Arc<Options>) -> Option<Linted> {
        let mut analysis = Analysis::editable(text, options);
        let findings = analysis.lint().into_findings()?;
        Some(Linted { text: text.to_owned(), analysis, findings })
    }

    /// `code` for an error, and `code:level` for anything milder.
    pub fn codes(&self) -> Vec<String> {
        let name = |finding: &Finding| match finding.severity {
            Severity::Error => finding.rule.code.to_owned(),
            level => format!("{}:{}", finding.rule.code, level.name()),
        };
        self.findings.iter().map(name).collect()
    }

    pub fn marked(&self) -> Vec<&str> {
        self.findings.iter().map(|finding| &self.text[finding.span.range()]).collect()
    }

    pub fn messages(&self) -> String {
        self.findings.iter().map(|finding| finding.message() + "\n").collect()
    }

    /// After the fixes up to a grade. Vetting is a last defence, so a refusal fails the test.
    pub fn fixed(&self, most: Applicability) -> Linted {
        let (fixed, refusals) = self.fixed_despite_refusals(most);
        assert!(refusals.is_empty(), "{refusals:?}:\n{}", fixed.text);
        fixed
    }

    /// The same, with the title of each fix that was refused and the reason.
    pub fn fixed_despite_refusals(&self, most: Applicability) -> (Linted, Vec<String>) {
        let fixed = self.analysis.fix_all(most).unwrap();
        let text = fixed.analysis.text().whole();
        assert_eq!(apply(&self.text, &fixed.splices), text);
        self.assert_still_json(&text);
        let refusals = fixed.refused.iter().map(|fix| format!("{}: {}", fix.title, fix.why)).collect();
        (Linted::new(&text, Arc::clone(self.analysis.options())), refusals)
    }

    /// turnlint's own parser takes comments and trailing commas, so another one is the judge.
    fn assert_still_json(&self, fixed: &str) {
        let is_json = |text: &str| {
            let text = text.trim_start_matches('\u{feff}');
            let parses = |json: &str| serde_json::from_str::<IgnoredAny>(json).is_ok();
            if self.analysis.is_lines() {
                text.lines().filter(|line| !line.is_empty()).all(parses)
            } else {
                parses(text)
            }
        };
        assert!(is_json(fixed) || !is_json(&self.text), "this is no longer JSON:\n{fixed}");
    }

    /// Each quick fix of a finding, with the text after it.
    pub fn offers(&self, finding: &Finding) -> Vec<(Offer, String)> {
        let fixer = self.analysis.fixer().unwrap();
        let apply = |fix: &Arc<Fix>| {
            let offer = fixer.offer(fix).unwrap_or_else(|why| panic!("{}: {why}:\n{}", fix.title, self.text));
            let text = apply(&self.text, &offer.splices);
            self.assert_still_json(&text);
            (offer, text)
        };
        fixer.fixes_of(finding).iter().map(apply).collect()
    }

    /// The value after every fix that `--unsafe-fixes` applies, which must leave no error.
    pub fn mended(&self) -> Value {
        serde_json::from_str(self.mended_text().trim_start_matches('\u{feff}')).unwrap()
    }

    pub fn mended_text(&self) -> String {
        let fixed = self.fixed(Applicability::Unsafe);
        assert!(fixed.errors().next().is_none(), "{}{}", fixed.messages(), fixed.text);
        fixed.text
    }

    fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }

    pub fn prove_fixes(self) -> Linted {
        for finding in &self.findings {
            assert_eq!(self.offers(finding).len(), finding.fixes.len());
        }
        for grade in [Applicability::Safe, Applicability::Unsafe] {
            let fixed = self.fixed(grade);
            // A fix to the syntax lays bare what the broken text hid.
            let is_new = |error: &&Finding| {
                !self.analysis.is_broken() && self.findings.iter().all(|old| old.rule != error.rule)
            };
            assert!(
                !fixed.errors().any(|error| is_new(&error)),
                "fixing adds an error:\n{}{}",
                fixed.messages(),
                fixed.text
            );
            assert_eq!(fixed.fixed(grade).text, fixed.text, "a second fix changes the text again");
        }
        self
    }
}

#[track_caller]
pub fn check_with(file: &str, settings: &str, text: &str, expected: &[&str]) -> Linted {
    let linted = Linted::new(text, options(file, settings));
    assert_eq!(linted.codes(), expected, "\n{}{text}", linted.messages());
    linted.prove_fixes()
}

#[track_caller]
pub fn check_text(file: &str, text: &str, expected: &[&str]) -> Linted {
    check_with(file, "", text, expected)
}

/// Checks the value minified, as Windows saves it, and indented.
#[track_caller]
pub fn check_as(file: &str, value: &Value, expected: &[&str]) -> Linted {
    check_text(file, &value.to_string(), expected);
    let windows = check_text(file, &format!("\u{feff}{}", pretty(value).replace('\n', "\r\n")), expected);
    let fixed = windows.fixed(Applicability::Unsafe).text;
    assert!(fixed.starts_with('\u{feff}') && fixed.matches('\n').count() == fixed.matches("\r\n").count());
    check_text(file, &pretty(value), expected)
}

#[track_caller]
pub fn check(value: &Value, expected: &[&str]) -> Linted {
    check_as("request.json", value, expected)
}

#[track_caller]
pub fn check_ignored(file: &str, text: &str) {
    assert!(Linted::if_ours(text, options(file, "")).is_none(), "should be left alone:\n{text}");
}
