//! What a unit alone can tell about the rules that may hold in it.

use super::case::Scope;
use super::rule::Rule;

/// Where a message stands, as far as its own unit shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// In a list that may turn out to be a request's.
    Listed,
    /// On a line of its own, and so in no request.
    Alone,
}

impl Placement {
    /// Whether any of these rules can hold here. A check that is spared costs a long transcript nothing.
    pub fn admits(self, rules: &[&Rule]) -> bool {
        self == Placement::Listed || rules.iter().any(|rule| rule.usual.scope != Scope::Request)
    }
}
