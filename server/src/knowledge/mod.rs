//! What is known about the API and its clients, as tables. Checks, hover and completion all read them.

pub mod blocks;
pub mod clients;
pub mod errors;
pub mod fields;
pub mod mistakes;
pub mod models;
pub mod resume;
pub mod tools;

/// The known word that `word` is most likely a misspelling of. A word that is merely new has none.
pub fn near_miss<'k>(word: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    const LONGEST_WORD: usize = 64;
    if word.len() > LONGEST_WORD {
        return None;
    }
    let letters = |word: &str| word.replace(['_', '-', ' '], "").to_lowercase();
    let spelled = letters(word);
    // Short words are one letter away from too many others.
    let allowed = usize::from(spelled.len() >= 4);
    let distances = known.into_iter().map(|known| (strsim::osa_distance(&spelled, &letters(known)), known));
    distances
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, known)| known)
}
