//! What Claude Code does with a fault in a transcript when it resumes.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u16, pub u16, pub u16);

impl Version {
    /// The newest client whose behaviour is known.
    pub const NEWEST_KNOWN: Version = Version(2, 1, 358);
    /// Older clients ignore leaf pointers, and neither bridge a missing parent nor mend pairing.
    pub const MENDS: Version = Version(2, 1, 0);

    pub fn parse(text: &str) -> Option<Version> {
        let mut parts = text.split(['.', '-']).map(|part| part.parse().ok());
        Some(Version(parts.next()??, parts.next()??, parts.next()??))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The fault reaches the API.
    Sent,
    /// The request is valid, but lacks what is named here.
    Drops(&'static str),
    Healed,
}

use Effect::{Drops, Healed, Sent};

const CALL: Effect = Drops("the call");
const RESULT: Effect = Drops("the result");

/// By rule and variant, the effect on clients after 2.1.150, on 2.1 up to that, and on older ones.
/// A fault with no row has not been seen to matter, and is not reported in a transcript.
static EFFECTS: &[(&str, &str, [Effect; 3])] = &[
    ("missing-tool-result", "", [CALL; 3]),
    ("missing-tool-result", "strayed", [Drops("the real output"), Drops("the real output"), Sent]),
    ("unexpected-tool-result", "", [RESULT, RESULT, Sent]),
    ("duplicate-tool-result", "", [RESULT, RESULT, Sent]),
    ("duplicate-tool-result", "copy", [Healed, Healed, Sent]),
    (
        "duplicate-tool-use-id",
        "",
        [Drops("this call and its result"), Drops("this call and its result"), Sent],
    ),
    ("duplicate-tool-use-id", "copy", [Healed, Healed, Sent]),
    ("text-before-result", "", [Sent, Sent, Healed]),
    ("invalid-tool-use-id", "", [Sent; 3]),
    ("empty-error-result", "", [Sent; 3]),
    ("empty-content", "user string", [Sent; 3]),
    ("unexpected-server-tool-result", "", [Sent; 3]),
    ("unresolved-server-tool-use", "", [CALL, CALL, Sent]),
    ("missing-thinking-signature", "", [Drops("all thinking, after one rejected request"), Sent, Sent]),
    ("empty-text", "", [Healed, Sent, Sent]),
    ("tool-input-not-object", "", [Healed, Sent, Sent]),
    ("invalid-result-content", "object", [Healed, Sent, Sent]),
    ("invalid-media-data", "empty", [Sent; 3]),
    ("lone-surrogate", "", [Healed, Healed, Sent]),
];

pub fn effect(code: &str, variant: &str, client: Version) -> Option<Effect> {
    let column = usize::from(client <= Version(2, 1, 150)) + usize::from(client < Version::MENDS);
    EFFECTS.iter().find(|row| (row.0, row.1) == (code, variant)).map(|row| row.2[column])
}
