//! Sums up receipts: how much was given, and which learnings were used most.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use tacit_knowledge::{Id, Learning, MistakeCounts, Receipt, Stance, Time};
use tacit_store::Store;

use crate::{CheckedLearning, RequestEnvironment, Result, RuleIncidents};

const MOST_LISTED: usize = 10;

#[derive(Default)]
pub struct Stats {
    /// The first receipt's time, which is later than the period's start if older ones have expired.
    pub since: Option<Time>,
    pub requests: u64,
    pub with_references: u64,
    /// How often a rule, or a reference, was sent. What a conversation had already is not counted again.
    pub rules: u64,
    pub references: u64,
    pub outdated: u64,
    pub withheld: u64,
    pub tokens: u64,
    /// Failures that were answered with a known fix.
    pub errors_answered: u64,
    pub most_used: Vec<LearningUse>,
    pub fixes: Vec<LearningUse>,
    pub unhelpful: Vec<LearningUse>,
    /// These come from the log, and not from receipts.
    pub lessons: Vec<(CheckedLearning, MistakeCounts)>,
    pub incidents: RuleIncidents,
    /// The period of the lessons' `since` counts. It is no longer than observations are kept.
    pub observed: Duration,
}

#[derive(Clone)]
pub struct LearningUse {
    pub learning: CheckedLearning,
    pub given: u64,
    /// In how many conversations it held, and did not, since it was first given in the period.
    pub worked: u32,
    pub failed: u32,
}

/// Sums up receipts as they are read.
#[derive(Default)]
pub struct StatsBuilder {
    stats: Stats,
    counts: HashMap<Id, Count>,
}

struct Count {
    first: Time,
    given: u64,
    for_errors: bool,
}

impl StatsBuilder {
    pub fn add(&mut self, receipt: &Receipt) {
        let Self { stats, counts } = self;
        stats.tokens += u64::from(receipt.tokens);
        if receipt.is_of_guard() {
            return;
        }
        let held: BTreeSet<&Id> = receipt.held.iter().collect();
        let sent = |ids: &[Id]| -> Vec<Id> { ids.iter().filter(|id| !held.contains(id)).copied().collect() };
        let references = sent(&receipt.references);
        stats.since.get_or_insert(receipt.at);
        stats.requests += 1;
        stats.with_references += u64::from(!references.is_empty());
        stats.rules += sent(&receipt.rules).len() as u64;
        stats.references += references.len() as u64;
        stats.outdated += sent(&receipt.outdated).len() as u64;
        stats.withheld += receipt.withheld.len() as u64;
        stats.errors_answered += u64::from(receipt.is_for_error && !receipt.references.is_empty());
        for id in references {
            let count = counts.entry(id).or_insert(Count { first: receipt.at, given: 0, for_errors: false });
            count.given += 1;
            count.for_errors |= receipt.is_for_error;
        }
    }

    pub fn finish(self, store: &Store, environment: &RequestEnvironment) -> Result<Stats> {
        let Self { mut stats, counts } = self;
        let mut counts: Vec<(Id, Count)> = counts.into_iter().collect();
        counts.sort_by_key(|(id, count)| (Reverse(count.given), *id));
        for (id, count) in counts {
            let Some(learning) = store.learning(id)?.filter(|l| environment.viewer.sees(l)) else { continue };
            let (worked, failed) =
                (since(&learning, count.first, Stance::Supports), since(&learning, count.first, Stance::Disputes));
            let (is_fix, is_marked) = (count.for_errors && learning.lesson.is_some(), learning.unhelpful.marks > 0);
            let lists =
                [(&mut stats.most_used, !is_fix), (&mut stats.fixes, is_fix), (&mut stats.unhelpful, is_marked)];
            for (list, _) in lists.into_iter().filter(|(list, belongs)| *belongs && list.len() < MOST_LISTED) {
                list.push(LearningUse {
                    learning: CheckedLearning::new(learning.clone(), store, environment)?,
                    given: count.given,
                    worked,
                    failed,
                });
            }
        }
        Ok(stats)
    }
}

/// The conversations that have spoken on one side since `time`.
fn since(learning: &Learning, time: Time, stance: Stance) -> u32 {
    let spoken = learning.weight.evidence.iter().filter(|evidence| evidence.stance == stance && evidence.at >= time);
    spoken.filter_map(|evidence| evidence.conversation()).collect::<BTreeSet<_>>().len() as u32
}
