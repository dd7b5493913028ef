//! An API error as people paste it: JSON-escaped, in a Python repr, wrapped, or with quotes for backticks.

use std::sync::LazyLock;

use regex::Regex;

/// The text with nothing left that pasting can change: no whitespace, quotes, escapes or terminal decoration.
pub struct Pasted {
    /// Ids are case-sensitive.
    squashed: String,
    lowercase: String,
    /// In lower case, and otherwise as it came, since numbers run together without their spaces.
    plain: String,
}

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is fixed")
}

static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"\x1b\[[0-9;]*m|\\+(?:u00(?:60|27|22)|x60|[nrt])|&(?:quot|#39|#x27|#96);|[\s\\`'"*‘’“”│⎿>]"#)
});
static PATH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(messages|tools)[.\[/]([0-9]{1,9})(?:\.content\.([0-9]{1,9}))?"));
static STATUS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?:^|(?:error|status|code)[^0-9a-z]{1,4}|http )([45][0-9]{2})(?:[^0-9]|$)"#));
static IDS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u:immediatelyafter:|blocks:|withid:?|followingids:)\[?([A-Za-z0-9_,-]+)"));

impl Pasted {
    pub fn new(text: &str) -> Pasted {
        let squashed = NOISE.replace_all(text, "").into_owned();
        Pasted { lowercase: squashed.to_lowercase(), squashed, plain: text.to_lowercase() }
    }

    pub fn says(&self, phrase: &str) -> bool {
        self.lowercase.contains(&phrase.replace(' ', ""))
    }

    /// The list and the index of a path such as `messages.251`.
    pub fn path(&self) -> Option<(&str, usize)> {
        let found = PATH.captures(&self.lowercase)?;
        Some((found.get(1)?.as_str(), found[2].parse().ok()?))
    }

    /// The second index of a path such as `messages.251.content.2`.
    pub fn block_index(&self) -> Option<usize> {
        PATH.captures(&self.lowercase)?.get(3)?.as_str().parse().ok()
    }

    pub fn status(&self) -> Option<i64> {
        STATUS.captures(&self.plain)?[1].parse().ok()
    }

    /// The number that directly follows the last of these phrases, which stand in this order.
    pub fn number_after(&self, phrases: &[&str]) -> Option<f64> {
        let rest = phrases
            .iter()
            .try_fold(&*self.plain, |rest, phrase| Some(rest.split_once(phrase)?.1))?
            .trim_start();
        let digits = rest.split(|character: char| !character.is_ascii_digit() && character != '.').next()?;
        digits.trim_end_matches('.').parse().ok()
    }

    /// The quoted ids. Without spaces, each may run on into the words after it.
    pub fn ids(&self) -> Vec<&str> {
        let lists = IDS.captures_iter(&self.squashed).filter_map(|found| found.get(1));
        lists.flat_map(|list| list.as_str().split(',')).filter(|id| !id.is_empty()).collect()
    }
}
