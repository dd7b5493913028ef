//! Keeping credentials out of everything that turnlint prints.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::json::{Kind, Node, Tree};

const TOKEN_PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "hf_",
    "npm_",
    "ntn_",
    "sbp_",
    "figd_",
    "lin_api_",
    "tvly-",
    "pplx-",
];
const SHORTEST_TOKEN: usize = 16;

fn is_token_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

/// Each word of `text` that has the prefix and the length of a known kind of token.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_token = |word: &&str| {
        let body = || TOKEN_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix));
        // Names such as `npm_config_cache_folder` have a prefix too, but no digit or capital.
        let is_random = |body: &str| {
            body.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
                || !body.contains(['_', '-'])
        };
        body().is_some_and(|body| body.len() >= SHORTEST_TOKEN && is_random(body))
    };
    // A word may start with the tail of an escape, as in `\n` or `%3D`.
    let words =
        text.split(|character| !is_token_character(character)).filter(|word| word.len() > SHORTEST_TOKEN);
    words.filter_map(move |word| {
        [
            word,
            word.strip_prefix(['n', 'r', 't']).unwrap_or(""),
            word.strip_prefix("3D").or(word.strip_prefix("20")).unwrap_or(""),
        ]
        .into_iter()
        .find(is_token)
    })
}

/// `text` with each known token starred out. The length stays the same, so offsets hold.
pub fn mask_tokens(text: &str) -> Cow<'_, str> {
    let mut masked = Cow::Borrowed(text);
    for token in tokens(text) {
        let start = token.as_ptr().addr() - text.as_ptr().addr();
        masked.to_mut().replace_range(start..start + token.len(), &"*".repeat(token.len()));
    }
    masked
}

/// Values that their place marks as secret. Each alternative captures only the value.
static SECRET_PLACES: LazyLock<Regex> = LazyLock::new(|| {
    let name =
        "(?i-u:key|token|secret|passw(?:or)?d|pwd|credentials?|authorization|auth|cookie|[_-]pat|[_-]pass)";
    let scheme = "(?i-u:bearer|basic) +";
    let places = [
        format!(r#"{name}" *: *"((?:[^"\\\r\n]|\\[^\r\n])*)"#),
        format!(r#"{name}\\" *: *\\"([^"\\\r\n]*)"#),
        format!(r#""-[a-zA-Z_-]*{name}",[ \t\r\n]*"([^"\r\n]*)"#),
        format!(r#"{name}(?:=|: *(?:{scheme}|token +)?)([^ \r\n"\\&]+)"#),
        format!(r#"--[a-zA-Z_-]*{name} +([^ \r\n"-][^ \r\n"]*)"#),
        format!(r#"{scheme}([^ \r\n"\\]{{8,}})"#),
        r#"(?:://|")[^ \r\n/"@:]*:([^ \r\n/"@]+)@"#.to_owned(),
    ];
    Regex::new(&places.join("|")).expect("the pattern is fixed")
});

/// A file's own text with tokens, passwords and the values of credential fields starred out, at the same length.
pub fn mask(text: &str) -> String {
    let hide = |found: &Captures| {
        let (whole, mut shown) = (found.get_match(), found[0].to_owned());
        let value = found.iter().skip(1).flatten().next();
        // A reference to a variable is no secret, and is often what a finding is about.
        if let Some(value) = value.filter(|value| !is_reference(value.as_str())) {
            shown.replace_range(
                value.start() - whole.start()..value.end() - whole.start(),
                &"*".repeat(value.len()),
            );
        }
        shown
    };
    mask_tokens(&SECRET_PLACES.replace_all(text, hide)).into_owned()
}

/// The same for an MCP config, where any long value of an environment variable or a header may be a secret.
pub fn mask_config(text: &str) -> String {
    const SHORTEST_SECRET: usize = 8;
    let (tree, mut masked) = (Tree::parse(text), mask(text).into_bytes());
    let is_map = |node: &Node| matches!(node.key_name(), Some("env" | "environment" | "headers"));
    for value in
        tree.root().into_iter().flat_map(Node::descendants).filter(is_map).flat_map(Node::descendants)
    {
        let span = match value.kind() {
            Kind::String
                if !value.raw().contains("${") && !is_reference(value.as_str().unwrap_or_default()) =>
            {
                value.span().interior()
            }
            Kind::Number => value.span(),
            _ => continue,
        };
        if span.range().len() >= SHORTEST_SECRET {
            masked[span.range()].fill(b'*');
        }
    }
    String::from_utf8_lossy(&masked).into_owned()
}

fn is_reference(value: &str) -> bool {
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    let is_name =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:.".contains(&byte));
    let braced = value.trim_start_matches('$').strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    braced.is_some_and(is_name)
        || value.strip_prefix('$').is_some_and(|name| is_name(name) && name == name.to_uppercase())
}
