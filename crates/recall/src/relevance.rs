//! Decides whether a learning is worth an agent's attention.
//!
//! Something is always the best match, so rank cannot decide this. It takes evidence that would count whatever else
//! was stored. The figures are set for the default model, on the cases in `tests/programs/data/requests.tsv`.

use tacit_index::Signal;

/// What meaning has to reach by itself.
const ENOUGH: f32 = 0.35;
/// What each telling word in common adds, for up to three.
const PER_WORD: f32 = 0.05;

pub fn is_relevant(signal: &Signal, query_words: u16) -> bool {
    let shared = signal.shared_words;
    let has_them_all = shared > 0 && shared == query_words;
    let enough = match signal.cosine {
        Some(cosine) => cosine + PER_WORD * f32::from(shared.min(3)) >= ENOUGH,
        // A long request shares a few words with anything.
        None => shared >= 2 && shared * 5 >= query_words.min(30) || (shared == 1 && query_words <= 2),
    };
    enough || has_them_all || signal.shares_name
}
