//! A fix: its steps, how far it can be trusted, and what it means to lose.

use super::edit::Op;
use super::json::Node;
use crate::base::display::quote;
use crate::base::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applicability {
    /// Moves or respells, where the file allows only one reading. It changes nothing that worked.
    Safe,
    /// Invents, drops or widens something, or guesses between readings.
    Unsafe,
    /// Only a person can tell whether it is right, so it is never applied in bulk.
    Choice,
}

#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub applicability: Applicability,
    pub ops: Vec<Op>,
    pub drops: Drops,
}

/// What a fix means to lose. One that loses anything else is refused.
#[derive(Clone, Debug)]
pub enum Drops {
    Nothing,
    Values(Vec<Span>),
    /// The branch of a transcript that resumes.
    Branch,
}

impl Drops {
    pub fn spans(&self) -> &[Span] {
        if let Drops::Values(spans) = self { spans } else { &[] }
    }
}

impl Fix {
    pub fn new(
        applicability: Applicability,
        title: impl Into<String>,
        ops: impl IntoIterator<Item = Op>,
    ) -> Fix {
        Fix { title: title.into(), applicability, ops: ops.into_iter().collect(), drops: Drops::Nothing }
    }

    /// Removes a value with all that it holds.
    pub fn removing(title: impl Into<String>, value: Node) -> Fix {
        Fix::unsafe_edit(title, [Op::remove(value)]).dropping([value.span()])
    }

    pub fn removing_field(value: Node) -> Fix {
        Fix::removing(format!("Remove {}", value.key_name().map_or("the item".to_owned(), quote)), value)
    }

    /// Declares that the content of these values goes, which the title must say. Such a fix is never safe.
    pub fn dropping(self, spans: impl IntoIterator<Item = Span>) -> Fix {
        Fix { drops: Drops::Values(spans.into_iter().collect()), ..self }.at_least(Applicability::Unsafe)
    }

    /// With the steps of another fix too. Where both change one place, this one's step stands.
    pub fn and(mut self, other: &Fix) -> Fix {
        let taken: Vec<_> = self.ops.iter().map(Op::target).collect();
        self.ops.extend(other.ops.iter().filter(|op| !taken.contains(&op.target())).cloned());
        if let Drops::Values(spans) = &mut self.drops {
            spans.extend(other.drops.spans());
        }
        self.at_least(other.applicability)
    }

    pub fn switching_branch(self) -> Fix {
        Fix { drops: Drops::Branch, ..self }.at_least(Applicability::Choice)
    }

    pub fn at_least(self, applicability: Applicability) -> Fix {
        Fix { applicability: self.applicability.max(applicability), ..self }
    }

    pub fn safe_edit(title: impl Into<String>, ops: impl IntoIterator<Item = Op>) -> Fix {
        Fix::new(Applicability::Safe, title, ops)
    }

    pub fn unsafe_edit(title: impl Into<String>, ops: impl IntoIterator<Item = Op>) -> Fix {
        Fix::new(Applicability::Unsafe, title, ops)
    }

    pub fn editor_choice(title: impl Into<String>, ops: impl IntoIterator<Item = Op>) -> Fix {
        Fix::new(Applicability::Choice, title, ops)
    }
}
