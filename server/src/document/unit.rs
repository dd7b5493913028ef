//! Reads one unit of a document into its summary.

use std::sync::Arc;

use super::Broken;
use super::per_unit::{Inspect, Subject};
use crate::base::text::{BOM, Span};
use crate::knowledge::clients::FileBehaviour;
use crate::model::config::Config;
use crate::model::options::{Endpoint, Options};
use crate::model::region::Region;
use crate::model::task::Task;
use crate::model::{Event, HashedStr, Head, Line, Message, repeat_log, tool_list};
use crate::syntax::json::{Node, SyntaxError, Tree};

#[derive(Clone, Debug)]
pub struct Unit {
    /// The JSON value, without the comma and whitespace that follow it.
    pub value: Span,
    pub body: Body,
    /// Whether it has a comment or a trailing comma, or a comment follows it.
    pub has_extensions: bool,
}

#[derive(Clone, Debug)]
pub enum Body {
    Blank,
    /// Valid JSON that is none of ours.
    Other,
    Broken(Box<Broken>),
    Message(Message),
    Request(Box<Request>),
    /// Shared with the copies that fixes are tried on.
    Line(Arc<Line>),
    Event(Box<Event>),
    /// An MCP config.
    Config,
    Task,
    /// The result of MCP's `tools/list`.
    ToolList,
    RepeatLog,
    /// A recording. It is ours only if one of the requests in it turns out to be.
    Host(Vec<Region>),
}

/// A body that is a unit by itself: a line of a log, an item of a batch, or a file with no list to cut up.
#[derive(Clone, Debug)]
pub struct Request {
    pub head: Head,
    pub messages: Vec<Message>,
    pub custom_id: Option<HashedStr>,
}

/// What a unit's place in the document says it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Message,
    Record,
    File,
}

impl Unit {
    pub const BLANK: Unit = Unit::without_value(Body::Blank);

    pub const fn without_value(body: Body) -> Unit {
        Unit { value: Span::empty(0), body, has_extensions: false }
    }

    pub fn read<T>(
        tree: &Tree,
        expected: Expected,
        options: &Options,
        inspect: Inspect<T>,
    ) -> (Unit, Option<T>) {
        let value = tree.root().map_or(Span::default(), Node::span);
        let body = match (tree.root(), &tree.error) {
            (None, _)
                if is_config_by_path(expected, options)
                    && tree.text().trim_start_matches(BOM).trim().is_empty() =>
            {
                Body::Config
            }
            (None, Some(error)) if error.is_unfinished() && error.span.is_empty() => Body::Blank,
            (_, Some(error)) => Body::Broken(Box::new(Broken::read(tree, error.clone(), expected, options))),
            (Some(root), None) => Body::read(root, expected, options),
            (None, None) => Body::Blank,
        };
        let subject = tree.root().map(|root| match &body {
            Body::Message(message) if expected == Expected::Message => Subject::ListedMessage(root, message),
            body => Subject::Record(root, body),
        });
        let inspection = subject.and_then(|subject| inspect(subject, options));
        (Unit { value, body, has_extensions: tree.has_extensions() }, inspection)
    }

    pub fn broken(error: SyntaxError, stand_in: Message) -> Unit {
        Unit::without_value(Body::Broken(Box::new(Broken::new(error, stand_in))))
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.body, Body::Blank)
    }

    /// The message that this unit is, or the gap that stands in for it.
    pub fn message(&self) -> Option<&Message> {
        match &self.body {
            Body::Message(message) => Some(message),
            Body::Broken(broken) => Some(&broken.stand_in),
            _ => None,
        }
    }
}

impl Body {
    pub(super) fn read(root: Node, expected: Expected, options: &Options) -> Body {
        if expected == Expected::Message {
            return Body::Message(Message::read(root));
        }
        if expected == Expected::File && Config::read(root, options).is_some() {
            return Body::Config;
        }
        if expected == Expected::Record
            && let Some(line) = Line::read(root)
        {
            return Body::Line(Arc::new(line));
        }
        if expected == Expected::Record
            && let Some(event) = Event::read(root)
        {
            return Body::Event(Box::new(event));
        }
        if root.has("role") && root.get("messages").is_none() {
            return Body::Message(Message::read(root));
        }
        if let Some(request) = Request::read(root, options) {
            Body::Request(Box::new(request))
        } else if repeat_log::is_log(root) {
            Body::RepeatLog
        } else if Task::read(root).is_some() {
            Body::Task
        } else if tool_list::find(root).is_some() {
            Body::ToolList
        } else if options.endpoint.is_none() {
            Body::holding(Region::find_in_json(root))
        } else {
            // A recorded body is never itself a recording.
            Body::Other
        }
    }

    pub(super) fn holding(regions: Vec<Region>) -> Body {
        if regions.is_empty() { Body::Other } else { Body::Host(regions) }
    }

    pub fn regions(&self) -> &[Region] {
        if let Body::Host(regions) = self { regions } else { &[] }
    }

    /// The line of a transcript that this is, or opens with.
    pub fn line(&self) -> Option<&Line> {
        match self {
            Body::Line(line) => Some(line),
            Body::Broken(broken) => broken.opening.as_ref(),
            _ => None,
        }
    }

    /// Whether it is judged by its own tree alone, and has no conversation in it.
    pub fn stands_alone(&self) -> bool {
        matches!(self, Body::Config | Body::Task | Body::ToolList | Body::RepeatLog)
    }

    /// Whether this is ours whatever stands around it.
    pub fn is_ours(&self) -> bool {
        match self {
            Body::Blank | Body::Other | Body::Line(_) | Body::Event(_) | Body::Host(_) => false,
            Body::Broken(broken) => broken.is_ours,
            Body::Message(message) => message.is_response() && message.evidence.is_ours(),
            Body::Request(_) | Body::Config | Body::Task | Body::ToolList | Body::RepeatLog => true,
        }
    }
}

impl Request {
    /// The body within a record, which may be an item of a batch.
    pub fn body_in(record: Node) -> Node {
        Request::batched_in(record).or(record.get("modelInput")).unwrap_or(record)
    }

    pub fn messages_in(body: Node) -> impl Iterator<Item = Node> {
        body.get("messages").unwrap_or(body).items()
    }

    fn batched_in(record: Node) -> Option<Node> {
        record.get("custom_id").and(record.get("params"))
    }

    fn read(root: Node, options: &Options) -> Option<Request> {
        let (body, is_batched) = (Request::body_in(root), Request::batched_in(root).is_some());
        let endpoint = if is_batched { Some(Endpoint::Batch) } else { options.endpoint };
        let head = if body.is_array() { Head::default() } else { Head::read(body, options, endpoint)? };
        let messages: Vec<_> = Request::messages_in(body).map(Message::read).collect();
        let evidence = head.evidence | messages.iter().map(|message| message.evidence).collect();
        let custom_id = if is_batched { HashedStr::under(root, "custom_id") } else { None };
        evidence.is_ours().then_some(Request { head, messages, custom_id })
    }
}

pub(super) fn is_config_by_path(expected: Expected, options: &Options) -> bool {
    expected == Expected::File
        && options.dialect.is_some_and(|dialect| !dialect.has(FileBehaviour::INCIDENTAL))
}
