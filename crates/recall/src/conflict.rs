//! Where two learnings disagree, the higher tier wins. Within a tier, the later comes first.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tacit_knowledge::{Digest, Id, Omission, Tier};
use tacit_language::{Agreement, ClaimSet};

use crate::{CheckedLearning, Context, Search};

const MOST_CACHED: usize = 4_096;
/// Pairs of rules that one request compares.
const MOST_PAIRS: usize = 20_000;

/// A cache of parsed texts, since every request compares every rule.
#[derive(Default)]
pub struct ClaimCache(Mutex<HashMap<Digest, Arc<ClaimSet>>>);

/// The stated learnings that can overrule others, the highest tier first.
pub struct Authorities(Vec<(Id, Tier, Arc<ClaimSet>)>);

impl ClaimCache {
    pub(crate) fn of(&self, checked: &CheckedLearning) -> Arc<ClaimSet> {
        let (text, steps) = (&checked.learning.text, checked.steps());
        let key = Digest::of(steps.iter().fold(text.clone(), |key, step| key + "\0" + step));
        let mut cache = self.0.lock();
        if cache.len() >= MOST_CACHED {
            cache.clear();
        }
        cache.entry(key).or_insert_with(|| Arc::new(ClaimSet::with_steps(text, steps))).clone()
    }
}

impl Authorities {
    pub fn new<'c>(search: &Search, learnings: impl Iterator<Item = &'c CheckedLearning>) -> Self {
        let stated = learnings.filter(|checked| checked.learning.tier() != Tier::KnowHow);
        let mut all: Vec<_> = stated.map(|c| (c.learning.id, c.learning.tier(), search.claim_sets.of(c))).collect();
        all.sort_by_key(|(_, tier, _)| *tier);
        Self(all)
    }

    /// The learning of a higher tier that says otherwise.
    pub fn against(&self, search: &Search, checked: &CheckedLearning) -> Option<Id> {
        let mut higher = self.0.iter().take_while(|(_, tier, _)| *tier < checked.learning.tier()).peekable();
        let own = higher.peek().map(|_| search.claim_sets.of(checked))?;
        higher.find(|(_, _, claims)| claims.judge(&own) == Agreement::Conflict).map(|(id, ..)| *id)
    }
}

impl Search<'_> {
    /// Orders conflicting rules and notes which one wins. No rule is dropped, since the conflict may be misjudged.
    pub(crate) fn rank_rules(&self, context: &mut Context) {
        self.mark_overruled(context);
        self.put_later_first(&mut context.rules);
    }

    /// `rules` are by tier, and then oldest first.
    fn put_later_first(&self, rules: &mut [CheckedLearning]) {
        // The newest are the likeliest to have overturned something.
        let from = rules.len().saturating_sub(MOST_PAIRS / rules.len().max(1));
        let mut claim_sets: Vec<Arc<ClaimSet>> = rules.iter().map(|rule| self.claim_sets.of(rule)).collect();
        for at in from..rules.len() {
            let later = &rules[at].learning;
            let is_rival = |earlier: &usize| {
                let other = &rules[*earlier].learning;
                other.tier() == later.tier()
                    && claim_sets[at].judge(&claim_sets[*earlier]) != Agreement::BothHold
                    && !later.is_kept_beside(other)
            };
            let Some(first) = (0..at).find(is_rival) else { continue };
            let earlier = rules[first].learning.id.short();
            rules[at].caveats.push(format!("said later than [{earlier}], so this wins where the two conflict"));
            rules[first..=at].rotate_right(1);
            claim_sets[first..=at].rotate_right(1);
        }
    }

    fn mark_overruled(&self, context: &mut Context) {
        let standards = context.rules.iter().take_while(|rule| rule.learning.tier() == Tier::Standard).count();
        if standards == 0 || standards == context.rules.len() {
            return;
        }
        let authorities = Authorities::new(self, context.rules[..standards].iter());
        for at in (standards..context.rules.len()).take(MOST_PAIRS / standards) {
            if let Some(winner) = authorities.against(self, &context.rules[at]) {
                let rule = &mut context.rules[at];
                rule.caveats.push(format!("where this conflicts with the standard [{}], that wins", winner.short()));
                let id = rule.learning.id;
                context.omit(id, Omission::Contradicted, Some(winner));
            }
        }
    }

    /// Drops the references from index `from` on that conflict with a rule. Search results are checked elsewhere.
    pub(crate) fn yield_to_rules(&self, context: &mut Context, from: usize) {
        if context.references.len() <= from || context.rules.is_empty() {
            return;
        }
        let authorities = Authorities::new(self, context.rules.iter());
        for reference in context.references.split_off(from) {
            match authorities.against(self, &reference) {
                Some(winner) => context.omit(reference.learning.id, Omission::Contradicted, Some(winner)),
                None => context.references.push(reference),
            }
        }
    }
}
