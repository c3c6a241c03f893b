//! Finds what a cited text has become.

use std::collections::HashMap;

use tacit_knowledge::{AnchorKind, AnchorPart, AnchorState, Citation, Lines};

use crate::fingerprint::Value;
use crate::{CheckoutView, CitationError, FileSnapshot, words};

/// The share of words that some lines must have in common with a cited span to count as its edited version.
const LEAST_LIKENESS: f64 = 0.5;

impl CheckoutView<'_> {
    /// A citation of the same part as it now is. Its text is not yet masked.
    pub fn cite_again(&self, earlier: &Citation, now: &AnchorState) -> Result<Citation, CitationError> {
        let anchor = &earlier.anchor;
        let gone = || CitationError::Gone(anchor.to_string());
        let (path, part) = now.place(anchor);
        let reading = self.reading(path).filter(|_| anchor.kind != AnchorKind::Existence).ok_or_else(gone)?;
        let part = match part {
            AnchorPart::Span(then) => {
                let same = anchor.accepted.iter().find_map(|fingerprint| Value::of(fingerprint)?.place_in(&reading));
                AnchorPart::Span(same.or_else(|| most_similar_lines(&earlier.text, *then, &reading)).ok_or_else(gone)?)
            }
            AnchorPart::Page(_) => return Err(gone()),
            other => other.clone(),
        };
        let again = self.cite(&reading, part, anchor.kind).map_err(|error| match error {
            CitationError::Unknown { .. } => gone(),
            other => other,
        })?;
        // A name also matches by its last segments, so the part that was found may be a different one.
        let is_another = matches!(anchor.part, AnchorPart::Named(_)) && again.anchor.part != *now.place(anchor).1;
        if is_another { Err(gone()) } else { Ok(again) }
    }
}

/// The lines whose words are most like the cited ones; of equals, the nearest to where those were.
pub(crate) fn most_similar_lines(cited: &str, then: Lines, reading: &FileSnapshot) -> Option<Lines> {
    let lines: Vec<&str> = reading.text.as_deref()?.lines().collect();
    let length = cited.lines().count().clamp(1, lines.len().max(1));
    let mut window = Window::against(cited);
    let mut best = (0.0, usize::MAX, 0);
    for (at, line) in lines.iter().enumerate() {
        window.count(line, 1);
        let Some(start) = (at + 1).checked_sub(length) else { continue };
        let (likeness, distance) = (window.likeness(), (start + 1).abs_diff(then.first as usize));
        if likeness > best.0 || (likeness == best.0 && distance < best.1) {
            best = (likeness, distance, start);
        }
        window.count(lines[start], -1);
    }

    // Lines may have been added or taken out, so each end is tried a little further in and out.
    let likeness = |start: usize, end: usize| {
        let mut window = Window::against(cited);
        lines.get(start..end).into_iter().flatten().for_each(|line| window.count(line, 1));
        window.likeness()
    };
    let slack = (length / 2 + 1).min(20);
    let (start, end) = (best.2, best.2 + length);
    let around = |at: usize| (0..=slack).flat_map(move |by| [at + by, at.saturating_sub(by)]);
    let end = around(end).min_by(|a, b| likeness(start, *b).total_cmp(&likeness(start, *a)))?;
    let start = around(start).min_by(|a, b| likeness(*b, end).total_cmp(&likeness(*a, end)))?;
    (likeness(start, end) >= LEAST_LIKENESS).then_some(Lines { first: start as u32 + 1, last: end as u32 })
}

/// Dice's coefficient between the cited words and those of some lines.
struct Window {
    /// For each cited word, how many more of it there are in the citation than in the lines.
    lacking: HashMap<u64, i64>,
    shared: i64,
    total: i64,
}

impl Window {
    fn against(cited: &str) -> Self {
        let mut lacking = HashMap::new();
        words::hashes(cited).for_each(|word| *lacking.entry(word).or_default() += 1);
        Self { total: lacking.values().sum(), lacking, shared: 0 }
    }

    /// `by` is 1 to add the line, and -1 to take it out.
    fn count(&mut self, line: &str, by: i64) {
        for word in words::hashes(line) {
            self.total += by;
            if let Some(lacking) = self.lacking.get_mut(&word) {
                self.shared += (*lacking).max(0) - (*lacking - by).max(0);
                *lacking -= by;
            }
        }
    }

    fn likeness(&self) -> f64 {
        2.0 * self.shared as f64 / self.total.max(1) as f64
    }
}
