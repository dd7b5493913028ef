//! Telling credentials by their look, or by the name that they go under.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::text::Span;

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
        masked.to_mut().replace_range(Span::within(text, token).range(), &"*".repeat(token.len()));
    }
    masked
}

/// How the name of a credential ends.
#[rustfmt::skip]
const NAME_ENDINGS: &[&str] = &[
    "key", "token", "secret", "password", "passwd", "passphrase", "pwd", "credential", "credentials",
    "authorization", "auth", "cookie", "_pat", "-pat", "_pass", "-pass",
];

/// Whether a key is named like a credential, or holds a map in which any value may be one.
pub fn names_a_credential(key: &str) -> bool {
    let ends_with = |ending: &&str| {
        key.len()
            .checked_sub(ending.len())
            .is_some_and(|at| key.as_bytes()[at..].eq_ignore_ascii_case(ending.as_bytes()))
    };
    NAME_ENDINGS.iter().chain(&["env", "environment", "headers"]).any(ends_with)
}

/// Values that their place in the spelling of a JSON string marks as secret. Each alternative captures only the value.
static SECRET_PLACES: LazyLock<Regex> = LazyLock::new(|| {
    // Any variable of an environment counts, as it does in a config.
    let name = format!("(?:(?i-u:{})|[A-Z]_[A-Z0-9_]+)", NAME_ENDINGS.join("|"));
    let scheme = "(?i-u:bearer|basic) +";
    let is = format!(r#"(?:\\+"|')? *(?:=|:) *(?:{scheme}|token +)?"#);
    let places = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)".to_owned(),
        r"(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]+)".to_owned(),
        r#"(?:env|headers)\\+" *: *\{([^{}]+)"#.to_owned(),
        r#"(?i-u:cookie): *([^\\']+)"#.to_owned(),
        format!(r#"{name}{is}(?:\\+"([^\\]+)|'([^'\\]+)|([^ '\\&=:][^ '\\&]*))"#),
        format!(r"--[a-zA-Z_-]*{name} +([^ \\-][^ \\]*)"),
        r" (?:-u|--user) +[^ :\\]*:([^ \\]+)".to_owned(),
        format!(r"{scheme}([^ '\\]*[0-9][^ '\\]*)"),
        r"://([^ /\\]+)@".to_owned(),
    ];
    Regex::new(&places.join("|")).expect("the pattern is fixed")
});

/// Where free text, spelled as in a JSON string, has tokens and passwords, in order.
pub fn credentials(text: &str) -> Vec<Span> {
    let placed = SECRET_PLACES.captures_iter(text).filter_map(|found| found.iter().skip(1).flatten().next());
    let values = placed.map(|value| value.as_str()).filter(|value| !is_reference(value));
    let mut spans: Vec<_> = values.chain(tokens(text)).map(|value| Span::within(text, value)).collect();
    spans.sort_unstable();
    spans
}

/// The harmless parts of an address. It has no host if a password with a `/` in it may pass for one.
pub fn scheme_and_host(address: &str) -> (&str, Option<&str>) {
    let is_scheme = |&end: &usize| address[..end].bytes().all(|byte| byte.is_ascii_alphabetic());
    let (scheme, rest) = address.split_at(address.find("://").filter(is_scheme).map_or(0, |end| end + 3));
    let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next().unwrap_or_default();
    let port = host.rsplit(']').next().and_then(|host| host.split_once(':')).map_or("", |(_, port)| port);
    let is_plain = !path.contains('@')
        && !host.replace("\\u", "").contains('\\')
        && port.bytes().all(|byte| byte.is_ascii_digit());
    (scheme, is_plain.then_some(host))
}

fn is_reference(value: &str) -> bool {
    let is_name =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:.".contains(&byte));
    let braced = value.trim_start_matches('$').strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    braced.is_some_and(is_name)
        || value.strip_prefix('$').is_some_and(|name| is_name(name) && name == name.to_uppercase())
}
