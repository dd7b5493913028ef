//! Everything that can be asked about a file, in byte offsets. The front ends see nothing behind this module.

mod explain;
mod facade;
mod fix;
mod gate;
mod ide;
mod lint;
mod printer;
mod reading;
mod regions;
pub mod rescue;
mod shape;
mod storage;
mod weigh;

pub use explain::{Explanation, explain};
pub use facade::{Analysis, Fixed};
pub use fix::{Fixer, Offer, Refusal, Refused};
pub use gate::gate;
pub use ide::completion::{Completion, CompletionKind};
pub use ide::links::Links;
pub use ide::outline::{Hint, OutlineItem};
pub use lint::Outcome;
pub use printer::Excerpt;

pub use crate::base::Severity;
pub use crate::base::text::{Span, Text};
pub use crate::model::options::{Options, Syntax};
pub use crate::rules::{Finding, Rule};
pub use crate::syntax::edit::{Splice, apply};
pub use crate::syntax::fix::{Applicability, Fix};

/// The rules as a list, and those that a front end has findings of its own for.
pub mod catalogue {
    pub use crate::rules::syntax::{LIMIT_EXCEEDED, NOT_CHECKED, leaves_unread, too_large};
    pub use crate::rules::{GROUPS, all, find};
}
