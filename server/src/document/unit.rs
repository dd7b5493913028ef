//! Reads one unit of a document into its summary.

use std::sync::Arc;

use super::Broken;
use crate::analysis::recording;
use crate::base::text::{BOM, Span};
use crate::knowledge::clients::FileBehaviour;
use crate::model::options::{Endpoint, Options};
use crate::model::{Event, HashedStr, Head, Line, Message, MessageFacts};
use crate::rules::{self, Finding, Setting};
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
    /// Something that needs no context, so its findings are final.
    Checked(Vec<Finding>),
    /// The findings of the requests that it holds.
    Recording(Vec<Finding>),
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

    pub fn read(tree: &Tree, expected: Expected, options: &Options) -> Unit {
        let value = tree.root().map_or(Span::default(), Node::span);
        let body = match (tree.root(), &tree.error) {
            (None, _)
                if is_config_by_path(expected, options)
                    && tree.text().trim_start_matches(BOM).trim().is_empty() =>
            {
                Body::Checked(Vec::new())
            }
            (None, Some(error)) if error.is_unfinished() && error.span.is_empty() => Body::Blank,
            (_, Some(error)) => Body::Broken(Box::new(Broken::read(tree, error.clone(), expected, options))),
            (Some(root), None) => Body::read(root, expected, options),
            (None, None) => Body::Blank,
        };
        Unit { value, body, has_extensions: tree.has_extensions() }
    }

    pub fn broken(error: SyntaxError, stand_in: Message) -> Unit {
        Unit::without_value(Body::Broken(Box::new(Broken::new(error, stand_in))))
    }

    pub fn is_blank(&self) -> bool {
        matches!(self.body, Body::Blank)
    }

    /// The line of a transcript that this unit is, or opens with.
    pub fn line(&self) -> Option<&Line> {
        match &self.body {
            Body::Line(line) => Some(line),
            Body::Broken(broken) => broken.opening.as_ref(),
            _ => None,
        }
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
            return Body::Message(read_message(root, Setting::Request, options));
        }
        if expected == Expected::File
            && let Some(findings) = rules::mcp::check_config(root, options)
        {
            return Body::Checked(findings);
        }
        if expected == Expected::Record
            && let Some(line) = read_line(root, options)
        {
            return Body::Line(Arc::new(line));
        }
        if expected == Expected::Record
            && let Some(event) = Event::read(root)
        {
            return Body::Event(Box::new(event));
        }
        if root.has("role") && root.get("messages").is_none() {
            return Body::Message(read_message(root, Setting::Saved, options));
        }
        let request = Request::read(root, options).map(|request| Body::Request(Box::new(request)));
        request
            .or_else(|| rules::mcp::check_record(root).map(Body::Checked))
            .or_else(|| recording::check(root, options).map(Body::Recording))
            .unwrap_or(Body::Other)
    }

    /// Whether this is ours whatever stands around it.
    pub fn is_ours(&self) -> bool {
        match self {
            Body::Blank | Body::Other | Body::Line(_) | Body::Event(_) => false,
            Body::Broken(broken) => broken.is_ours,
            Body::Message(message) => message.is_response() && message.evidence.is_ours(),
            Body::Request(_) | Body::Checked(_) | Body::Recording(_) => true,
        }
    }
}

impl Request {
    fn read(root: Node, options: &Options) -> Option<Request> {
        let batched = root.get("params").filter(|_| root.get("custom_id").is_some());
        let body = batched.or(root.get("modelInput")).unwrap_or(root);
        let endpoint = batched.map(|_| Endpoint::Batch).or(options.endpoint);
        let (mut head, list) = if body.is_array() {
            (Head::default(), Some(body))
        } else {
            (Head::read(body, options, endpoint)?, body.get("messages"))
        };
        let messages: Vec<_> = list
            .into_iter()
            .flat_map(Node::items)
            .map(|item| read_message(item, Setting::Request, options))
            .collect();
        if !(head.evidence | messages.iter().map(|message| message.evidence).collect()).is_ours() {
            return None;
        }
        head.faults = rules::inspect_head(body, &head, options);
        Some(Request { head, messages, custom_id: batched.and_then(|_| HashedStr::under(root, "custom_id")) })
    }
}

pub(super) fn read_line(root: Node, options: &Options) -> Option<Line> {
    Line::read(root, |message| read_message(message, Setting::Saved, options))
}

fn read_message(node: Node, setting: Setting, options: &Options) -> Message {
    let mut message = Message::read(node);
    message.faults = rules::inspect_message(node, &message, setting, options).into();
    message.facts.set(MessageFacts::FAULTS, !message.faults.is_empty());
    message
}

pub(super) fn is_config_by_path(expected: Expected, options: &Options) -> bool {
    expected == Expected::File
        && options.dialect.is_some_and(|dialect| !dialect.has(FileBehaviour::INCIDENTAL))
}
