//! Rewrites YAML as JSON, and notes where each scalar came from. Only this module knows the YAML parser.

use base64::Engine;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle};
use rustc_hash::FxHashMap;

use super::source_map::{Quoting, Stretch};
use crate::base::display::inert;
use crate::base::text::{MAX_FILE_BYTES, Span};
use crate::syntax::json::{self, MAX_DEPTH, Problem, SyntaxError};

/// Aliases may add this many times the size of the file, and a megabyte.
const MOST_GROWTH: usize = 8;

#[derive(Default)]
pub struct Json {
    /// A list of the stream's documents. After a failure it is cut short.
    pub text: String,
    pub stretches: Vec<Stretch>,
    pub failure: Option<SyntaxError>,
    /// Whether any text is repeated elsewhere by an alias.
    pub has_aliases: bool,
}

struct Open {
    start: usize,
    anchor: usize,
    is_mapping: bool,
    /// How many keys and values it has so far.
    count: usize,
}

struct Writer {
    json: Json,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Span>,
    alias_budget: usize,
}

pub fn to_json(yaml: &str) -> Json {
    let mut options = granit_parser::Options::default();
    (options.block_nesting_limit, options.flow_nesting_limit) = (2 * MAX_DEPTH, 2 * MAX_DEPTH);
    let alias_budget = yaml.len().saturating_mul(MOST_GROWTH) + (1 << 20);
    let mut writer =
        Writer { json: Json::default(), open: Vec::new(), anchors: FxHashMap::default(), alias_budget };
    writer.enter(false, 0, Span::default());
    let outcome = Parser::new_from_str_with_options(yaml, options).try_for_each(|event| match event {
        Ok((event, span)) => {
            // A block scalar's span runs on into the indentation of the next line.
            let source = &yaml[span.byte_range().unwrap_or_default()];
            writer.write(&event, Span::within(yaml, source.trim_ascii_end()))
        }
        Err(error) => {
            let at = yaml.floor_char_boundary(error.marker().byte_offset().unwrap_or_default()) as u32;
            let problem = match error.kind() {
                ErrorKind::RecursionLimitExceeded => Problem::TooDeep,
                _ => Problem::Yaml(inert(&error.info()).into_owned()),
            };
            Err(SyntaxError { span: Span::empty(at), problem })
        }
    });
    if outcome.is_ok() {
        writer.json.text.push(']');
    }
    Json { failure: outcome.err(), ..writer.json }
}

impl Writer {
    fn write(&mut self, event: &Event, span: Span) -> Result<(), SyntaxError> {
        let refuse = |cause: String| Err(SyntaxError { span, problem: Problem::TooLarge(cause) });
        match event {
            _ if self.json.text.len() as u64 > MAX_FILE_BYTES / 2 => {
                return refuse("This YAML holds more than 1 GiB.".to_owned());
            }
            Event::MappingStart { .. } | Event::SequenceStart { .. } if self.open.len() >= MAX_DEPTH => {
                return Err(SyntaxError { span, problem: Problem::TooDeep });
            }
            Event::MappingStart { anchor_id, .. } => self.enter(true, *anchor_id, span),
            Event::SequenceStart { anchor_id, .. } => self.enter(false, *anchor_id, span),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => self.leave(),
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_binary = tag.as_ref().is_some_and(|tag| tag.suffix() == "binary");
                self.scalar(value, style, *anchor_id, is_binary, span);
            }
            Event::Alias { anchor_id, .. } => {
                let copy =
                    self.anchors.get(anchor_id).map_or("null", |anchor| &self.json.text[anchor.range()]);
                let Some(left) = self.alias_budget.checked_sub(copy.len()) else {
                    return refuse(format!("YAML aliases expand this file more than {MOST_GROWTH} times."));
                };
                let copy = copy.to_owned();
                (self.alias_budget, self.json.has_aliases) = (left, true);
                self.separate();
                self.push(&copy, Quoting::Opaque, (span, Quoting::Opaque));
            }
            _ => {}
        }
        Ok(())
    }

    /// Writes what comes before the next node, and says whether that node is a key.
    fn separate(&mut self) -> bool {
        let Some(parent) = self.open.last_mut() else { return false };
        let is_key = parent.is_mapping && parent.count % 2 == 0;
        if parent.count > 0 {
            self.json.text.push(if parent.is_mapping && !is_key { ':' } else { ',' });
        }
        parent.count += 1;
        is_key
    }

    fn push(&mut self, text: &str, quoting: Quoting, source: (Span, Quoting)) -> Span {
        let start = self.json.text.len();
        self.json.text += text;
        let span = Span::from(start..self.json.text.len());
        self.json.stretches.push(Stretch { decoded: (span, quoting), spelled: source });
        span
    }

    fn enter(&mut self, is_mapping: bool, anchor: usize, span: Span) {
        self.separate();
        let start = self
            .push(if is_mapping { "{" } else { "[" }, Quoting::Opaque, (span, Quoting::Opaque))
            .start as usize;
        self.open.push(Open { start, anchor, is_mapping, count: 0 });
    }

    fn leave(&mut self) {
        if let Some(open) = self.open.pop() {
            self.json.text.push(if open.is_mapping { '}' } else { ']' });
            self.anchors.insert(open.anchor, Span::from(open.start..self.json.text.len()));
        }
    }

    fn scalar(&mut self, value: &str, style: &ScalarStyle, anchor: usize, is_binary: bool, span: Span) {
        let is_key = self.separate();
        let quoting = match style {
            ScalarStyle::SingleQuoted { .. } => Quoting::Single,
            ScalarStyle::DoubleQuoted { .. } => Quoting::Double,
            _ => Quoting::None,
        };
        let is_plain = matches!(style, ScalarStyle::Plain { .. }) && !is_key;
        let decode = || {
            base64::prelude::BASE64_STANDARD
                .decode(value.replace(['\r', '\n', ' '], ""))
                .unwrap_or_else(|_| value.into())
        };
        let written = match value {
            _ if is_binary => self.push(
                &json::literal(&String::from_utf8_lossy(&decode())),
                Quoting::Double,
                (span, Quoting::Opaque),
            ),
            "" | "~" | "null" if is_plain => self.push("null", Quoting::Opaque, (span, Quoting::Opaque)),
            _ if is_plain
                && (matches!(value, "true" | "false") || value.parse::<serde_json::Number>().is_ok()) =>
            {
                self.push(value, Quoting::None, (span, Quoting::None))
            }
            _ => self.push(&json::literal(value), Quoting::Double, (span, quoting)),
        };
        self.anchors.insert(anchor, written);
    }
}
