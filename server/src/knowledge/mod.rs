//! What is known about the API and its clients, as tables. Checks, hover and completion all read them.

pub mod blocks;
pub mod clients;
pub mod errors;
pub mod fields;
pub mod mistakes;
pub mod models;
pub mod resume;
pub mod tools;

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
