//! Showing text from a user's file without letting it act as anything but text.

use std::borrow::Cow;

use crate::base::secrets;

const LONGEST_QUOTE: usize = 80;

/// Whether a terminal or an editor would obey this character rather than show it.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with control and direction characters spelled out.
pub fn inert(text: &str) -> Cow<'_, str> {
    if text.contains(is_active) { Cow::Owned(spell_out(text, is_active)) } else { Cow::Borrowed(text) }
}

/// The same for text whose tabs and line breaks are meant.
pub fn inert_lines(text: &str) -> String {
    spell_out(text, |character| is_active(character) && !matches!(character, '\t' | '\r' | '\n'))
}

fn spell_out(text: &str, needs_it: impl Fn(char) -> bool) -> String {
    let mut spelled = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_it(character) {
            spelled.extend(character.escape_default());
        } else {
            spelled.push(character);
        }
    }
    spelled
}

/// A name or an id, inert, short, and with no token in it.
pub fn brief(text: &str) -> String {
    let text = &*harmless_start(text);
    let text = &*secrets::mask_tokens(&text[..text.floor_char_boundary(8 * LONGEST_QUOTE)]);
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}…", inert(&text[..end])),
        None if text.is_empty() => "\"\"".to_owned(),
        None => inert(text).into_owned(),
    }
}

/// The start of a title or a prompt, on one line, inert and with no token in it.
pub fn headline(text: &str) -> String {
    const LONGEST: usize = 50;
    let words: Vec<_> = text[..text.floor_char_boundary(64 * LONGEST)].split_whitespace().collect();
    let words = words.join(" ");
    let words = secrets::mask_tokens(&words);
    match words.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", inert(words[..end].trim_end())),
        None => inert(&words).into_owned(),
    }
}

/// What stands in the place of a name can be an address, a sentence, or a key that runs on into its value.
fn harmless_start(text: &str) -> Cow<'_, str> {
    const MOST_WORDS: usize = 3;
    let (scheme, host) = secrets::scheme_and_host(text);
    if !scheme.is_empty() {
        return [scheme, host.unwrap_or_default()].concat().into();
    }
    let is_sentence = text.split(' ').nth(MOST_WORDS).is_some() || text.contains(": ");
    let end = text.find(|character| matches!(character, '"' | '=') || is_sentence && character == ' ');
    match end.filter(|end| end + 1 < text.len()) {
        Some(end) => format!("{}…", &text[..=end]).into(),
        None => text.into(),
    }
}

/// The same, in backticks that it cannot close.
pub fn quote(text: &str) -> String {
    format!("`{}`", brief(text).replace('`', "\\u{60}"))
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "5 MB", "10.4 MB". It rounds up, so that a size over a limit never reads as the limit.
pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", (bytes * 10).div_ceil(1 << 20) as f64 / 10.0)
}

/// "`a`, `b` or `c`".
pub fn alternatives(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| quote(word)).collect();
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}
