//! How a document spells its whitespace, so that new text looks as if it had always been there.

use crate::base::text::Text;

/// How much of the document is sampled, and how far back a line's indentation is sought.
const SAMPLE_BYTES: u32 = 4096;

pub(super) struct Style {
    pub newline: &'static str,
    /// One level of indentation.
    pub step: String,
    /// What follows a colon, or a comma within a line.
    pub space: &'static str,
}

impl Style {
    pub fn of(text: Text) -> Style {
        let sample = text.window(0, SAMPLE_BYTES);
        let step = sample.lines().map(indentation).find(|indent| !indent.is_empty()).unwrap_or("  ");
        let is_compact = sample.split_once("\":").is_some_and(|(_, rest)| !rest.starts_with(' '));
        let first_break = match text {
            Text::Str(text) => text.find('\n'),
            Text::Rope(rope) => (rope.len_lines() > 1).then(|| rope.line_to_byte(1) - 1),
        };
        let is_crlf =
            first_break.is_some_and(|at| text.window(at.saturating_sub(1) as u32, at as u32) == "\r");
        Style {
            newline: if is_crlf { "\r\n" } else { "\n" },
            step: step.to_owned(),
            space: if is_compact { "" } else { " " },
        }
    }

    /// What goes between two items: a new line at `indent`, or a space.
    pub fn separator(&self, indent: Option<&str>) -> String {
        match indent {
            Some(indent) => format!(",{}{indent}", self.newline),
            None => format!(",{}", self.space),
        }
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The indentation before `offset`, if nothing else precedes it on its line.
pub(super) fn indent_before(text: Text, offset: u32) -> Option<String> {
    let before = text.window(offset.saturating_sub(SAMPLE_BYTES), offset);
    let rest = before.trim_end_matches([' ', '\t']);
    rest.ends_with('\n').then(|| before[rest.len()..].to_owned())
}

/// Moves a value that spans lines to a new indentation. Its closing bracket shows the old one.
pub(super) fn reindent(value: &str, indent: &str) -> String {
    match value.rsplit_once('\n') {
        Some((_, last)) => value.replace(&format!("\n{}", indentation(last)), &format!("\n{indent}")),
        None => value.to_owned(),
    }
}
