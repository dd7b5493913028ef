//! Where a fault counts, and what it comes to away from the API. Every rule states this; there is no default.

use crate::knowledge::resume::Version;
use crate::model::LineFacts;

/// A finding has the usual case of its rule, unless its form of the fault fares differently.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub scope: Scope,
    pub on_resume: OnResume,
    pub other_vendors: OtherVendors,
}

/// From the widest to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Wherever it is found, even in an application's own message store.
    File,
    /// The same, for what Claude Code calls "tool use concurrency issues".
    Pairing,
    /// Whatever may be sent as it stands: a request, a fragment of one, a history or a transcript.
    Messages,
    /// A body or a fragment, but no saved history, which may keep its tools in any form.
    Tools,
    /// A whole request.
    Request,
    /// The same, or a transcript, whose blocks are sent with all their fields.
    Sent,
    /// A request whose head shows every tool.
    RequestWithAllTools,
    /// Like `Messages`, where API version 2026-10-21 is known to be in use.
    NewApi,
}

/// What becomes of the fault in a Claude Code transcript.
#[derive(Clone, Copy, Debug)]
pub enum OnResume {
    Observed {
        before_2_1: Effect,
        until_2_1_150: Effect,
        current: Effect,
    },
    /// The client mends some of its forms and sends others, so it is a warning.
    Varies,
    /// It cannot be in a transcript, or does no harm there.
    Harmless,
    /// It is about the file and not about what is sent, so it stands as it is.
    Unchanged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The fault reaches the API.
    Sent,
    /// The request is valid, but lacks what is named here.
    Drops(&'static str),
    /// The same after one rejected request, which the client notes in a line with this fact.
    Sheds(&'static str, LineFacts),
    Healed,
}

/// What another vendor's model, behind a compatible endpoint, makes of the fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OtherVendors {
    Alike,
    /// An error is then a warning.
    MayAccept,
    /// They write this as a matter of course, so it is a hint.
    WriteThis,
}

impl Case {
    /// A fault of a config, a task, a stream or a transcript's links, or in the text of any file.
    pub const FILE: Case =
        Case { scope: Scope::File, on_resume: OnResume::Unchanged, other_vendors: OtherVendors::Alike };

    pub const fn pairing(on_resume: OnResume) -> Case {
        Case { scope: Scope::Pairing, on_resume, other_vendors: OtherVendors::Alike }
    }

    pub const fn messages(on_resume: OnResume, other_vendors: OtherVendors) -> Case {
        Case { scope: Scope::Messages, on_resume, other_vendors }
    }

    /// A fault of a body's own fields, which a transcript does not hold.
    pub const fn body(scope: Scope, other_vendors: OtherVendors) -> Case {
        Case { scope, on_resume: OnResume::Harmless, other_vendors }
    }
}

impl OnResume {
    pub const fn always(effect: Effect) -> OnResume {
        OnResume::changed_in_2_1(effect, effect)
    }

    pub const fn changed_in_2_1(before: Effect, since: Effect) -> OnResume {
        OnResume::Observed { before_2_1: before, until_2_1_150: since, current: since }
    }

    pub const fn changed_after_2_1_150(before: Effect, since: Effect) -> OnResume {
        OnResume::Observed { before_2_1: before, until_2_1_150: before, current: since }
    }

    /// Whether this client sends it, and the newest does not.
    pub fn is_cured_after(self, client: Version) -> bool {
        self.effect(client) == Some(Effect::Sent) && self.effect(Version::NEWEST_KNOWN) != Some(Effect::Sent)
    }

    /// `None` unless it was observed.
    pub fn effect(self, client: Version) -> Option<Effect> {
        let OnResume::Observed { before_2_1, until_2_1_150, current } = self else { return None };
        Some(if client < Version::MENDS {
            before_2_1
        } else if client <= Version::LAST_STRICT {
            until_2_1_150
        } else {
            current
        })
    }
}
