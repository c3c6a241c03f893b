//! Orders learnings by keywords and meaning together.

use tacit_index::Signal;

/// How much keywords count beside meaning.
const KEYWORD_WEIGHT: f32 = 0.5;

/// The signals that `keep` accepts, best first.
///
/// Each score is standardised over all that was searched and the two are added. Unlike fusing by rank, that keeps
/// how far a match stands out.
pub fn ranked(signals: &[Signal], keep: impl Fn(&Signal) -> bool) -> impl Iterator<Item = Signal> {
    let keywords = standardiser(signals.iter().map(|signal| signal.bm25));
    let meaning = standardiser(signals.iter().filter_map(|signal| signal.cosine));
    let score = |signal: &Signal| {
        let by_keywords = keywords(signal.bm25);
        // Until it is embedded, a learning's keywords speak for its meaning too.
        let by_meaning = signal.cosine.map_or(by_keywords, &meaning);
        // Sentence models blur one code into the next, so an exact one outweighs them.
        by_meaning + by_keywords * if signal.shares_name { 1.0 } else { KEYWORD_WEIGHT }
    };
    let mut scored: Vec<(f32, &Signal)> = signals.iter().filter(|signal| keep(signal)).map(|s| (score(s), s)).collect();
    scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.id.cmp(&b.1.id)));
    scored.into_iter().map(|(_, signal)| *signal)
}

fn standardiser(scores: impl Iterator<Item = f32> + Clone) -> impl Fn(f32) -> f32 {
    let count = scores.clone().count().max(1) as f64;
    let mean = scores.clone().map(f64::from).sum::<f64>() / count;
    let deviation = (scores.map(|score| (f64::from(score) - mean).powi(2)).sum::<f64>() / count).sqrt();
    // Among a handful of learnings, a hair's difference would otherwise count as a whole deviation.
    move |score| ((f64::from(score) - mean) / deviation.max(0.08)) as f32
}
