//! Why a fix is not applied.

use std::fmt;

use crate::conversation::transcript::Harm;
use crate::rules::Rule;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    Unwritable,
    TooLarge,
    BreaksSyntax,
    RepeatsKey,
    Unrecognisable,
    LosesContent,
    LeavesFinding,
    Causes(&'static Rule),
    Harms(Harm),
    /// So many others failed that the search for good ones was given up.
    Untried,
    Endless,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Refusal::Causes(rule) => return write!(formatter, "it would lead to {}", rule.code),
            Refusal::Unwritable => "the text around it does not parse",
            Refusal::TooLarge => "it would make the file too large",
            Refusal::BreaksSyntax => "it would break the JSON",
            Refusal::RepeatsKey => "it would give an object one key twice",
            Refusal::Unrecognisable => "its outcome could not be checked",
            Refusal::LosesContent => "it would lose some of the content",
            Refusal::LeavesFinding => "it would not mend the fault",
            Refusal::Harms(Harm::Unloads) => "Claude Code would no longer load some of the history",
            Refusal::Harms(Harm::Revives) => "Claude Code would load history that was rewound or compacted",
            Refusal::Untried => "too many other fixes failed",
            Refusal::Endless => "the fixes here do not come to an end",
        })
    }
}
