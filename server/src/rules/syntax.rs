use super::{Example, Rule, rules};
use crate::base::display::quote;
use crate::base::text::{MAX_FILE_BYTES, Span, Text};
use crate::base::{Severity, surrogates};
use crate::document::Document;
use crate::model::options::Syntax;
use crate::rules::Finding;
use crate::rules::case::Effect::{Healed, Sent};
use crate::rules::case::OtherVendors::MayAccept;
use crate::rules::case::{Case, OnResume};
use crate::syntax::edit::Op;
use crate::syntax::fix::{Applicability, Fix};
use crate::syntax::json::{MAX_DEPTH, Node, Problem, SyntaxError};

rules! {
    effect: "";

    /// The text is not JSON.
    ///
    /// Comments and trailing commas have a rule of their own. In JSONL each bad line is one finding. A bad line,
    /// like a half-typed message in the editor, silences pairing with its neighbours and nothing else.
    INVALID_JSON: "invalid-json", Error,
    case: Case::FILE,
    example: Example::fields(r#"
        "stream": «True¦true»"#);

    /// An object has the same key twice, and only the last value counts.
    ///
    /// Tool inputs and outputs are data, and are not checked.
    DUPLICATE_KEY: "duplicate-key", Warning,
    case: Case::FILE,
    example: Example::fields(r#"
        «"max_tokens": 8192,¦»
        "max_tokens": 1024"#);

    /// A string has a `\uD800` to `\uDFFF` escape without its other half.
    ///
    /// Cutting text by UTF-16 units, as JavaScript's `slice` does, leaves half an emoji. The fix writes U+FFFD.
    LONE_SURROGATE: "lone-surrogate", Error,
    case: Case::messages(OnResume::changed_in_2_1(Sent, Healed), MayAccept),
    api_errors: ["no low surrogate in string", "invalid high surrogate in string", "surrogates not allowed", "lone leading surrogate"],
    example: Example::messages(r#"
        {"role": "assistant", "content": "Yes \ud83c«¦\udf27»"},
        {"role": "user", "content": "Thanks."}"#);

    /// The file has a comment or a trailing comma, and is read as strict JSON.
    ///
    /// One is enough to lose every server in the file. Removing a comment is an unsafe fix, since its words are lost.
    ///
    /// In a request or a history that is not named `.jsonc` it is a warning, and only the editor removes a comment.
    COMMENTS_NOT_ALLOWED: "comments-not-allowed", Error,
    case: Case::FILE,
    example: Example::file(".mcp.json", r#"
        {"mcpServers": {"notes": {"command": "notes-mcp"}«,¦»}}"#);

    /// A request or a history has bytes that are not UTF-8, so most programs cannot load it.
    ///
    /// It was probably saved in a legacy encoding. turnlint checks the rest, and never rewrites such a file. Only the
    /// command line reports this, since an editor decodes the file itself.
    INVALID_UTF8: "invalid-utf8", Warning,
    case: Case::FILE,
    example: Example::messages(r#"
        {"role": "user", "content": "Or in Troms«…byte F8…¦ø»?"}"#);

    /// Some or all of a file could not be judged, so `check` exits with 2.
    ///
    /// That is a history whose calls stand beside a role that turnlint cannot place, a recorded body that is
    /// compressed or redacted, or UTF-16 without a byte order mark. To let such a file pass, ignore this rule for it.
    NOT_CHECKED: "not-checked", Warning,
    case: Case { on_resume: OnResume::Harmless, ..Case::FILE },
    example: Example::file("history.jsonl", r#"
        {"role": "assistant", "content": [{"type": "tool_use", "id": "toolu_1", "name": "weather", "input": {}}]}
        «{"role": "observation", "content": "Rain."}¦{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "toolu_1", "content": "Rain."}]}»"#);

    /// The file is larger than 2 GiB, or nested more than 512 deep.
    ///
    /// turnlint does not read further, so the file, or that line of it, is not checked.
    LIMIT_EXCEEDED: "limit-exceeded", Error,
    case: Case::FILE,
    example: Example::fields(r#"
        "system": «…513 levels…¦"Answer briefly."»"#);
}

pub fn syntax_error(text: Text, span: Span, error: &SyntaxError, is_line: bool) -> Finding {
    let finding = match &error.problem {
        Problem::TooDeep => LIMIT_EXCEEDED.at(span, format!("This is nested more than {MAX_DEPTH} deep.")),
        Problem::TooLarge(cause) => LIMIT_EXCEEDED.at(span, cause),
        Problem::Yaml(reason) => INVALID_JSON.at(span, format!("Invalid YAML: {reason}.")),
        Problem::Trailing => {
            INVALID_JSON.at(span, format!("Invalid JSON: {}.", what_trails(text, span, is_line)))
        }
        Problem::Malformed(reason) => INVALID_JSON.at(span, format!("Invalid JSON: {reason}.")),
        Problem::Unfinished(reason) => INVALID_JSON.at(span, format!("Invalid JSON: {reason}.")),
    };
    finding.effect(if is_line { "Nothing on this line can be read or checked." } else { "" })
}

fn what_trails(text: Text, span: Span, is_line: bool) -> &'static str {
    let edge = text.window(span.start.saturating_sub(1), span.start + 1);
    if edge == "\r{" {
        "these records end in a carriage return alone, and JSONL needs a line feed"
    } else if edge.ends_with('{') && !is_line {
        "another value follows the first. Put them in one list (`jq -s`), or one on each line (`jq -c`)"
    } else {
        "more text follows the end of the value"
    }
}

/// What turnlint reads in a conversation's file, and most programs that would load it do not.
pub fn check_strictness(document: &Document, text: Text, found: &mut Vec<Finding>) {
    if let Some(offset) = document.options().first_invalid_byte {
        found.push(
            INVALID_UTF8
                .at(Span::empty(offset), "This file has bytes that are not UTF-8, first here.")
                .effect("Most programs cannot load it."),
        );
    }
    if document.options().syntax == Syntax::Jsonc {
        return;
    }
    for unit in document.places_with_extensions(text).map(|place| document.parse(place, text)) {
        let extensions = document.extensions(&unit);
        // The file works for whoever reads it leniently, so its notes are theirs to remove.
        let comments =
            extensions.comments.iter().map(|&span| comment(unit.tree.text(), span, Applicability::Choice));
        for finding in comments.chain(extensions.trailing_commas.iter().map(|&span| trailing_comma(span))) {
            let finding = finding
                .severity(Severity::Warning)
                .effect("Most programs cannot load it; if yours can, name it `.jsonc`.");
            found.push(finding.relocated(|span| unit.offsets.to_document(span)));
        }
    }
}

pub fn wide_characters() -> Finding {
    NOT_CHECKED.at(
        Span::default(),
        "This file is UTF-16 without a byte order mark, so it was not checked. Save it as UTF-8.",
    )
}

/// Whether a finding of this rule means that some text went unread.
pub fn leaves_unread(rule: &Rule) -> bool {
    [&INVALID_JSON, &NOT_CHECKED, &LIMIT_EXCEEDED].contains(&rule)
}

pub fn too_large() -> Finding {
    let cause = format!("The file is larger than {} GiB, so it was not checked.", MAX_FILE_BYTES >> 30);
    LIMIT_EXCEEDED.at(Span::default(), cause)
}

pub fn inspect_message(message: Node, found: &mut Vec<Finding>) {
    duplicate_keys(message, found);
    lone_surrogates(message, found);
    for block in message.list("content") {
        duplicate_keys(block, found);
    }
}

pub fn inspect_head(root: Node, found: &mut Vec<Finding>) {
    duplicate_keys(root, found);
    for (_, value) in root.members().filter(|(key, _)| *key != "messages") {
        value.descendants().for_each(|node| duplicate_keys(node, found));
        lone_surrogates(value, found);
    }
}

fn lone_surrogates(node: Node, found: &mut Vec<Finding>) {
    let all = &node.tree().lone_surrogates;
    let until = |offset| all.partition_point(|escape| escape.start < offset);
    for &escape in &all[until(node.span().start)..until(node.span().end)] {
        let fix = Fix::unsafe_edit(
            "Replace it with U+FFFD",
            [Op::Rewrite(escape, surrogates::REPLACEMENT.to_owned())],
        );
        found.push(
            LONE_SURROGATE
                .at(escape, "This escape is half of a character, as left by cutting text through an emoji.")
                .effect(super::REJECTED)
                .fix(fix),
        );
    }
}

pub fn duplicate_keys(object: Node, found: &mut Vec<Finding>) {
    for (earlier, later) in object.overridden() {
        let key = quote(later.key_name().unwrap_or_default());
        // The list of messages is cut out of a head, so equal text there would prove nothing.
        let fix = if earlier.raw() == later.raw() && !later.is_array() {
            Fix::safe_edit("Remove the repeated key", [Op::remove(earlier)])
        } else {
            Fix::removing("Remove the value that is ignored", earlier).at_least(Applicability::Choice)
        };
        let cause = format!("{key} appears again in this object, so this value is ignored.");
        found.push(
            DUPLICATE_KEY
                .at(earlier.key_span(), cause)
                .related(later.key_span(), "this value counts")
                .fix(fix),
        );
    }
}

pub fn comment(text: &str, span: Span, applicability: Applicability) -> Finding {
    let remove = Op::Rewrite(with_its_space(text, span), String::new());
    COMMENTS_NOT_ALLOWED
        .at(span, "This file may not have comments.")
        .fix(Fix::new(applicability, "Remove the comment", [remove]).dropping([span]))
}

pub fn trailing_comma(span: Span) -> Finding {
    COMMENTS_NOT_ALLOWED
        .at(span, "This file may not have trailing commas.")
        .fix(Fix::safe_edit("Remove the comma", [Op::Rewrite(span, String::new())]))
}

/// A comment with the space before it, or with its whole line if it is alone there.
fn with_its_space(text: &str, comment: Span) -> Span {
    let before = text[..comment.start as usize].trim_end_matches([' ', '\t']);
    let after = &text[comment.end as usize..];
    let line_break = ["\r\n", "\n"].into_iter().find(|line_break| after.starts_with(line_break));
    let is_alone = before.is_empty() || before.ends_with('\n');
    let trailing = if is_alone { line_break.unwrap_or_default() } else { "" };
    Span::new(before.len() as u32, comment.end + trailing.len() as u32)
}
