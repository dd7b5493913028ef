//! One line of a Claude Code transcript, or of a stream-json capture.

use std::time::SystemTime;

use super::{Block, HashedStr, Mark, Message, MessageFacts};
use crate::base::text::Span;
use crate::knowledge::blocks::Role;
use crate::knowledge::models;
use crate::knowledge::resume::Version;
use crate::syntax::json::Node;

/// The `type` of the record that holds a fragment.
pub const SET_ASIDE: &str = "torn-line";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineKind {
    /// A `user` or `assistant` line.
    Message,
    /// An attachment or a system line: a link in the chain with no part in pairing.
    Link,
    Progress,
    Boundary,
    /// A `last-prompt`, which names the leaf to resume from.
    Pointer,
    /// A `torn-line` record, in which a repair keeps a fragment.
    SetAside,
    /// The start of a run in a capture.
    Init,
    #[default]
    Unknown,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct LineFacts: u16 {
        /// It has the keys by which a transcript is recognised.
        const SHOWS_TRANSCRIPT = 1 << 0;
        const SHOWS_CAPTURE = 1 << 1;
        /// It names a Claude model, or Claude Code.
        const CLAUDE = 1 << 2;
        /// It has the envelope, and something that marks another agent's log.
        const LOOK_ALIKE = 1 << 4;
        const SIDECHAIN = 1 << 5;
        /// The client's note of a failed request, which is never sent.
        const API_ERROR = 1 << 6;
        /// The client made up this reply.
        const SYNTHETIC = 1 << 7;
        /// The client wrote it, not the person.
        const META = 1 << 8;
        /// The client's note that it leaves out media that the API refused.
        const MEDIA_REMOVED = 1 << 9;
        /// A pointer that the person chose.
        const EXPLICIT = 1 << 10;
        /// The summary that a compaction wrote.
        const SUMMARY = 1 << 11;
        /// An attachment with a prompt that was typed while a tool ran.
        const QUEUED_PROMPT = 1 << 12;
/// Its note that it leaves out all earlier thinking.
const THINKING_STRIPPED = 1 << 13;
    }
}

/// The fields that every keystroke reads come first, so that they share few cache lines.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Line {
    pub kind: LineKind,
    pub facts: LineFacts,
    pub version: Option<Version>,
    pub uuid: HashedStr,
    /// Absent where `parentUuid` is null or missing.
    pub parent: HashedStr,
    /// The value of `parentUuid`, even if it is null.
    pub parent_span: Span,
    /// `message.id`, which the lines of one reply share.
    pub reply: HashedStr,
    pub message: Option<Message>,
    pub span: Span,
    pub session: HashedStr,
    pub version_span: Span,
    pub time: Option<SystemTime>,
    /// The number of a prompt along its conversation, from 1.
    pub turn: Option<u32>,
    pub model: Span,
    /// The other line that this one names: a pointer's leaf, a result's call, or a boundary's old tail.
    pub mention: HashedStr,
    /// In a capture, the call that started this line's subagent.
    pub spawned_by: HashedStr,
    pub preserved: Option<Box<Preserved>>,
    /// The images and documents of a queued prompt, which is sent though it is no message.
    pub queued_media: Box<[Mark]>,
}

/// The lines that a compaction carries over.
#[derive(Clone, Debug)]
pub struct Preserved {
    pub anchor: HashedStr,
    pub list: Option<Vec<HashedStr>>,
    /// The first and the last of them, for clients that write no list.
    pub ends: [HashedStr; 2],
}

impl LineKind {
    pub fn of(tag: &str, subtype: &str) -> LineKind {
        match (tag, subtype) {
            ("user" | "assistant", _) => LineKind::Message,
            ("system", "compact_boundary") => LineKind::Boundary,
            ("system", "init") => LineKind::Init,
            ("system" | "attachment", _) => LineKind::Link,
            ("progress", _) => LineKind::Progress,
            ("last-prompt", _) => LineKind::Pointer,
            (SET_ASIDE, _) => LineKind::SetAside,
            _ => LineKind::Unknown,
        }
    }

    /// Whether it has no place in the tree.
    pub fn is_bookkeeping(self) -> bool {
        !matches!(self, LineKind::Message | LineKind::Link | LineKind::Progress | LineKind::Boundary)
    }
}

impl Line {
    /// `None` for a record that has no part in a transcript.
    pub fn read(root: Node) -> Option<Line> {
        let mut line = Line { span: root.span(), ..Line::default() };
        let (mut tag, mut subtype, mut message) = ("", "", None);
        let (mut has_session, mut has_lane) = (false, false);
        for (key, value) in root.members() {
            let word = || HashedStr::read(value).unwrap_or_default();
            let is_set = || value.as_bool() == Some(true);
            match key {
                "type" => tag = value.as_str().unwrap_or_default(),
                "subtype" => subtype = value.as_str().unwrap_or_default(),
                "message" => message = Some(value),
                "uuid" => line.uuid = word(),
                "parentUuid" => (line.parent, line.parent_span) = (word(), value.span()),
                "sessionId" => (line.session, has_session) = (word(), true),
                "session_id" if !has_session => line.session = word(),
                "parent_tool_use_id" => (line.spawned_by, has_lane) = (word(), true),
                "leafUuid" | "sourceToolAssistantUUID" | "logicalParentUuid" => line.mention = word(),
                "timestamp" => {
                    line.time = value.as_str().and_then(|time| humantime::parse_rfc3339(time).ok())
                }
                "version" | "claude_code_version" => {
                    (line.version, line.version_span) =
                        (value.as_str().and_then(Version::parse), value.span());
                    line.facts |= if key == "version" {
                        LineFacts::empty()
                    } else {
                        LineFacts::CLAUDE | LineFacts::SHOWS_CAPTURE
                    };
                }
                "isSidechain" => line.facts.set(LineFacts::SIDECHAIN, is_set()),
                "isApiErrorMessage" => line.facts.set(LineFacts::API_ERROR, is_set()),
                "isMeta" if is_set() => line.facts |= LineFacts::META,
                "isCompactSummary" if is_set() => line.facts |= LineFacts::META | LineFacts::SUMMARY,
                "attachment" if value.tag() == Some("queued_command") => {
                    line.facts |= LineFacts::QUEUED_PROMPT;
                    let mut marks = Vec::new();
                    value
                        .list("prompt")
                        .filter(|&block| Block::is_media(block))
                        .for_each(|block| Mark::read(block, &mut marks));
                    line.queued_media = marks.into();
                }
                "attachment" if value.tag() == Some("thinking_stripped") => {
                    line.facts |= LineFacts::THINKING_STRIPPED
                }
                "apiError" if value.as_str() == Some("media_removed") => {
                    line.facts |= LineFacts::MEDIA_REMOVED
                }
                "explicit" => line.facts.set(LineFacts::EXPLICIT, is_set()),

                "turnPosition" => {
                    line.turn = value.get("turnIndex").and_then(|turn| turn.as_integer()?.try_into().ok())
                }
                "compactMetadata" => line.preserved = Preserved::read(value).map(Box::new),
                _ => {}
            }
        }
        line.kind = LineKind::of(tag, subtype);
        if let Some(message) =
            message.filter(|message| line.kind == LineKind::Message && message.get("content").is_some())
        {
            line.note_message(message);
            let mut message = Message::read(message);
            message.role = Role::named(tag);
            line.message = Some(message);
            line.facts.set(LineFacts::SHOWS_TRANSCRIPT, has_session && line.uuid.is_present());
            line.facts.set(
                LineFacts::SHOWS_CAPTURE,
                has_lane && line.session.is_present() && line.parent_span.is_empty(),
            );
        }
        // iFlow writes version 1.0.0 in the same envelope, and several agents open a stream with an init line.
        let is_look_alike =
            line.version == Some(Version(1, 0, 0)) || line.kind == LineKind::Init && line.version.is_none();
        line.facts.set(LineFacts::LOOK_ALIKE, is_look_alike);
        let has_links = !line.parent_span.is_empty() || line.mention.is_present();
        let is_known =
            line.session.is_present() && line.kind != LineKind::Unknown || line.kind == LineKind::SetAside;
        (!tag.is_empty() && has_links || is_known).then_some(line)
    }

    fn note_message(&mut self, message: Node) {
        self.reply = HashedStr::under(message, "id").unwrap_or_default();
        match message.get("model").and_then(|value| Some((value, value.as_str()?))) {
            Some((_, "<synthetic>")) => self.facts |= LineFacts::SYNTHETIC,
            Some((value, model)) => {
                self.model = value.span();
                self.facts |= if models::is_claude(model) { LineFacts::CLAUDE } else { LineFacts::empty() };
            }
            None => {}
        }
        // Older clients say it in words alone.
        let says_removed =
            |block: Node| block.string("text").is_some_and(|text| text.contains("processed and was removed"));
        if self.is(LineFacts::API_ERROR) && message.list("content").any(says_removed) {
            self.facts |= LineFacts::MEDIA_REMOVED;
        }
    }

    pub fn is(&self, facts: LineFacts) -> bool {
        self.facts.intersects(facts)
    }

    /// Whether the client follows parent links through it.
    pub fn is_node(&self) -> bool {
        self.uuid.is_present() && !self.kind.is_bookkeeping()
    }

    /// Whether a person typed it.
    pub fn is_prompt(&self) -> bool {
        let is_words =
            |message: &Message| message.role == Role::User && !message.facts.contains(MessageFacts::RESULT);
        self.sent().is_some_and(is_words) && !self.is(LineFacts::META)
    }

    /// Whether a model wrote it, and so took the history before it.
    pub fn is_reply(&self) -> bool {
        self.sent().is_some_and(|message| message.role == Role::Assistant) && !self.is(LineFacts::SYNTHETIC)
    }

    /// The message, if the client would send it.
    pub fn sent(&self) -> Option<&Message> {
        if self.is(LineFacts::API_ERROR) { None } else { self.message.as_ref() }
    }
}

impl Preserved {
    fn read(metadata: Node) -> Option<Preserved> {
        let (listed, segment) = (metadata.field("preservedMessages"), metadata.field("preservedSegment"));
        let end = |key| segment.and_then(|segment| HashedStr::under(segment, key)).unwrap_or_default();
        Some(Preserved {
            anchor: HashedStr::under(listed.or(segment)?, "anchorUuid")?,
            list: listed.map(|listed| listed.list("uuids").filter_map(HashedStr::read).collect()),
            ends: [end("headUuid"), end("tailUuid")],
        })
    }
}
