//! What every rule has: a code, an explanation and an example.

use super::example::Example;
use crate::base::Severity;
use crate::knowledge::pasted::Pasted;
use crate::rules::case::{Case, Scope};

pub const REJECTED: &str = "The API rejects this.";

#[derive(Debug)]
pub struct Rule {
    pub code: &'static str,
    /// The usual level. A finding may be milder where the file proves less.
    pub severity: Severity,
    /// The rule's doc comment: a one-sentence summary, a blank line, and the explanation.
    pub doc: &'static str,
    /// What an error of this rule leads to, unless the finding says otherwise.
    pub effect: &'static str,
    /// Phrases from the API's own errors for this fault, without quotes and backticks.
    pub api_errors: &'static [&'static str],
    pub usual: Case,
    pub example: Example,
}

impl Rule {
    pub fn is_about_pairing(&self) -> bool {
        self.usual.scope == Scope::Pairing
    }

    /// The length of the longest of its `api_errors` that an error has.
    pub fn longest_phrase_in(&self, error: &Pasted) -> Option<usize> {
        self.api_errors.iter().filter(|phrase| error.says(phrase)).map(|phrase| phrase.len()).max()
    }

    pub fn summary(&self) -> String {
        self.paragraphs().swap_remove(0)
    }

    pub fn paragraphs(&self) -> Vec<String> {
        self.doc
            .split("\n\n")
            .map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect()
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.code == other.code
    }
}

/// Declares a module's rules, and `RULES` to list them. The doc comments become the manual.
macro_rules! rules {
    (
        effect: $effect:expr;
        $(
            $(#[doc = $doc:literal])+
            $name:ident: $code:literal, $severity:ident,
            case: $case:expr,
            $(api_errors: [$($error:literal),+],)?
            example: $example:expr;
        )+
    ) => {
        $(
            $(#[doc = $doc])+
            pub static $name: $crate::rules::Rule = $crate::rules::Rule {
                code: $code,
                severity: $crate::base::Severity::$severity,
                doc: concat!($($doc, "\n"),+),
                effect: $effect,
                api_errors: &[$($($error),+)?],
                usual: $case,
                example: $example,
            };
        )+
        pub static RULES: &[&$crate::rules::Rule] = &[$(&$name),+];
    };
}
pub(crate) use rules;
