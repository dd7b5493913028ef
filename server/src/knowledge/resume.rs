//! The versions of Claude Code that resume a transcript differently.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u16, pub u16, pub u16);

impl Version {
    /// The newest client whose behaviour is known.
    pub const NEWEST_KNOWN: Version = Version(2, 1, 358);
    /// Older clients ignore leaf pointers, and neither bridge a missing parent nor mend pairing.
    pub const MENDS: Version = Version(2, 1, 0);
    /// The newest client that was seen to send, or fail on, many faults that the current one mends.
    pub const LAST_STRICT: Version = Version(2, 1, 150);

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
