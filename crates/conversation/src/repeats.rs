//! Finds the corrections that a person gave in more than one past conversation.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tacit_knowledge::{Digest, Id, Time};
use tacit_language::tokens::subject_words;

use crate::tallies::Tallies;

fn tune(name: &str, default: f32) -> f32 {
    std::fs::read_to_string(format!("/tmp/t/tune/{name}")).ok().and_then(|s| s.trim().parse().ok()).unwrap_or(default)
}
const MOST_DISMISSED: usize = 2_000;

/// A sentence of a person's that may say how the agent should work.
#[derive(Clone, Debug)]
pub struct PossibleCorrection {
    pub text: String,
    pub conversation: String,
    /// The root of the checkout that it was said in, or else the folder.
    pub root: PathBuf,
    pub at: Time,
    /// How likely it is to be a correction.
    pub chance: f32,
    /// The command line that the person refused with it.
    pub refused: Option<String>,
}

pub struct RepeatedCorrection {
    /// The wording that best stands for them all is first.
    pub said: Vec<PossibleCorrection>,
    pub conversations: usize,
}

/// What two sentences are compared by.
pub struct SentenceMeaning {
    vector: Option<Vec<f32>>,
    words: BTreeSet<String>,
}

impl SentenceMeaning {
    pub fn new(text: &str, vector: Option<Vec<f32>>) -> Self {
        Self { vector, words: subject_words(text) }
    }

    /// The cosine of the vectors, or else of the sets of words.
    fn likeness(&self, other: &Self) -> f32 {
        let shared = self.words.intersection(&other.words).count();
        match (&self.vector, &other.vector) {
            // Short orders have near vectors whatever they are about, so they must share a word too.
            _ if shared == 0 => 0.0,
            (Some(own), Some(other)) => own.iter().zip(other).map(|(a, b)| a * b).sum(),
            _ => shared as f32 / ((self.words.len() * other.words.len()) as f32).sqrt(),
        }
    }
}

/// Groups one project's sentences, and leaves out the groups that one of its `rules` says already.
pub fn repeated_corrections(
    sentences: &[(PossibleCorrection, SentenceMeaning)],
    rules: &[SentenceMeaning],
) -> Vec<RepeatedCorrection> {
    let (alike, likely) = (tune("alike", 0.6), tune("likely", 0.5));
    let neighbours = Vec::from_iter(sentences.iter().map(|(_, own)| {
        let all = sentences.iter().map(|(_, other)| own.likeness(other)).enumerate();
        Vec::from_iter(all.filter(|(_, likeness)| *likeness >= alike))
    }));
    // A sentence stands well for others if it is a correction, and is close to many that are.
    let merit = |at: &usize| {
        let support: f32 = neighbours[*at].iter().map(|(other, likeness)| sentences[*other].0.chance * likeness).sum();
        sentences[*at].0.chance * support
    };
    let mut by_merit = Vec::from_iter((0..sentences.len()).map(|at| (merit(&at), at)));
    by_merit.sort_by(|a, b| b.0.total_cmp(&a.0));

    let (mut is_taken, mut found) = (vec![false; sentences.len()], Vec::new());
    for (_, first) in by_merit {
        if is_taken[first] || sentences[first].0.chance < likely {
            continue;
        }
        let members = [first].into_iter().chain(neighbours[first].iter().map(|(other, _)| *other));
        let members = members.filter(|at| !std::mem::replace(&mut is_taken[*at], true));
        let said = Vec::from_iter(members.map(|at| sentences[at].0.clone()));
        let conversations = BTreeSet::from_iter(said.iter().map(|one| &one.conversation)).len();
        if conversations > 1 && rules.iter().all(|rule| rule.likeness(&sentences[first].1) < alike) {
            found.push(RepeatedCorrection { said, conversations });
        }
    }
    found
}

impl Tallies {
    /// Adds to the hashes of the sentences that the person has dismissed, and returns them all. Asking also keeps them
    /// from expiring.
    pub fn dismissed_corrections(&self, more: impl IntoIterator<Item = Digest>) -> Vec<Digest> {
        let id = Id::derive(&[b"dismissed", &self.user.0]);
        let mut all: Vec<Digest> = self.load(id);
        all.splice(..0, more);
        all.truncate(MOST_DISMISSED);
        if !all.is_empty() {
            self.store(id, &all);
        }
        all
    }
}
