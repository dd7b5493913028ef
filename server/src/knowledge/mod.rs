//! What is known about the API and its clients, as tables. Checks, hover and completion all read them.

pub mod api;
pub mod blocks;
pub mod clients;
pub mod errors;
pub mod fields;
pub mod json_schema;
pub mod limits;
pub mod mistakes;
pub mod models;
pub mod pasted;
pub mod resume;
pub mod tools;
pub mod types;

use smallvec::SmallVec;

/// The known word that `word` is most likely a misspelling of. A word that is merely new has none.
pub fn near_miss<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    const LONGEST_WORD: usize = 64;
    if word.len() > LONGEST_WORD {
        return None;
    }
    let letters = |word: &str| -> SmallVec<[u8; LONGEST_WORD]> {
        word.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase()).collect()
    };
    let spelled = letters(word);
    // Short words are one letter away from too many others.
    let allowed = usize::from(spelled.len() >= 4);
    let candidates = known
        .into_iter()
        .map(|known| (letters(known), known))
        .filter(|(letters, _)| letters.len().abs_diff(spelled.len()) <= allowed);
    // One slip leaves the first or the last letter alone.
    let candidates = candidates
        .filter(|(letters, _)| letters.first() == spelled.first() || letters.last() == spelled.last());
    let distances =
        candidates.map(|(letters, known)| (strsim::generic_damerau_levenshtein(&spelled, &letters), known));
    distances
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, known)| known)
}

/// Whether an id or a name that somebody chose is a slip for another, rather than its neighbour in a series.
pub fn is_slip_for(given: &str, meant: &str) -> bool {
    /// Two ids do not share this much by chance.
    const LONG: usize = 16;
    let (whole, given, meant) = (given.as_bytes(), given.as_bytes(), meant.as_bytes());
    let start = given.iter().zip(meant).take_while(|(a, b)| a == b).count();
    let end =
        given[start..].iter().rev().zip(meant[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (given, meant) = (&given[start..given.len() - end], &meant[start..meant.len() - end]);
    let differences = || given.iter().chain(meant);
    let is_long = start + end >= LONG;
    // A counter stands by itself, as in `call_12`, or ends a short name, as in `token2`.
    let before_digits = whole[..start].iter().rfind(|byte| !byte.is_ascii_digit());
    let is_counter = differences().all(u8::is_ascii_digit)
        && (!is_long || !before_digits.is_some_and(u8::is_ascii_alphabetic));
    if given.eq_ignore_ascii_case(meant) && is_long || !differences().any(u8::is_ascii_alphanumeric) {
        true
    } else if given.is_empty() || meant.is_empty() {
        !is_counter && (is_long || differences().count() == 1)
    } else {
        is_long && end > 0 && !is_counter && given.len().max(meant.len()) <= 2
    }
}

#[cfg(test)]
mod tests {
    use super::is_slip_for;

    #[test]
    fn a_slip_is_told_from_a_neighbour_or_a_stranger() {
        let id = "toolu_01Hq7sVb2LmXw9RcT4eKpN6d";
        let slips = [
            &id[..29],
            &id[..20],
            &id[6..],
            &id.replace('9', ""),
            &id.replace("Vb", "bV"),
            &id.replace('_', "-"),
        ];
        assert!(slips.iter().all(|slip| is_slip_for(slip, id)) && is_slip_for("cal_1", "call_1"));
        let others = [
            ("toolu_01Z3fYu8GaJo5DiE1nWtB0xM", id),
            ("call_2", "call_1"),
            ("call_12", "call_1"),
            ("toolu_b", "toolu_a"),
            ("functions_get_weather_12", "functions_get_weather_1"),
            ("toolu_0000000000000002", "toolu_0000000000000001"),
        ];
        for (given, meant) in others {
            assert!(!is_slip_for(given, meant), "{given}");
        }
    }
}
