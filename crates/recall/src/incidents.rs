//! Sums up what happened to rules in a period: what their guards stopped, and how often they had to be said again.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use tacit_knowledge::identity::next_incident_key;
use tacit_knowledge::{Digest, Event, Guard, GuardCondition, Id, Incident, LearningEvent, RecordedEvent, Time};
use tacit_store::Store;

use crate::{CheckedLearning, RequestEnvironment, Result};

#[derive(Clone, Copy, Default)]
pub struct IncidentCounts {
    /// Calls that a guard stopped, or put to the person.
    pub calls_stopped: u32,
    /// Times that a guard kept the agent from ending its turn.
    pub turns_held: u32,
    /// Times that the person had to give the correction again.
    pub repeated: u32,
}

#[derive(Default)]
pub struct RuleIncidents {
    /// A call that broke several rules counts once here.
    pub total: IncidentCounts,
    /// The most first.
    pub rules: Vec<(CheckedLearning, IncidentCounts)>,
}

/// Reads a user's events once, in the log's order.
pub struct IncidentCounter {
    start: Time,
    /// The guards that acted on each call or turn, with their rules.
    firings: Vec<Vec<(Id, Digest)>>,
    /// The key that an event has if it is about the same call as the last firing.
    next_key: Option<Id>,
    repeated: Vec<Id>,
    /// The guards that act at the end of a turn, including those that have been removed since.
    of_turns: BTreeSet<Digest>,
}

impl IncidentCounter {
    pub fn since(start: Time) -> Self {
        Self { start, firings: Vec::new(), next_key: None, repeated: Vec::new(), of_turns: BTreeSet::new() }
    }

    pub fn add(&mut self, event: &RecordedEvent) {
        match &event.body {
            Some(Event::Learning(_, LearningEvent::Revised(revision))) => {
                self.note_guards(revision.guards.as_deref().unwrap_or_default());
            }
            _ if event.envelope.time < self.start => {}
            Some(Event::Incident(rule, Incident::Broken)) => self.repeated.push(*rule),
            Some(Event::Incident(rule, Incident::Fired(guard))) => {
                match self.firings.last_mut().filter(|_| self.next_key == Some(event.envelope.request)) {
                    Some(call) => call.push((*rule, *guard)),
                    None => self.firings.push(vec![(*rule, *guard)]),
                }
                self.next_key = Some(next_incident_key(event.envelope.request));
            }
            _ => {}
        }
    }

    fn note_guards(&mut self, guards: &[Guard]) {
        let of_turns = guards.iter().filter(|guard| matches!(guard.condition, GuardCondition::CheckBeforeFinishing(_)));
        self.of_turns.extend(of_turns.map(|guard| guard.condition.id()));
    }

    /// With `here`, only the rules that reach this project count. An incident does not say where it took place.
    pub fn finish(mut self, store: &Store, environment: &RequestEnvironment, here: bool) -> Result<RuleIncidents> {
        let ids =
            BTreeSet::from_iter(self.firings.iter().flatten().map(|(rule, _)| rule).chain(&self.repeated).copied());
        let (mut rules, mut total) = (BTreeMap::new(), IncidentCounts::default());
        for id in ids {
            let Some(rule) = store.learning(id)?.filter(|rule| environment.viewer.sees(rule)) else { continue };
            if !here || rule.reach.includes(environment.project) {
                self.note_guards(&rule.guards);
                rules.insert(id, (CheckedLearning::new(rule, store, environment)?, IncidentCounts::default()));
            }
        }
        for firing in &self.firings {
            let is_of_turn = firing.iter().all(|(_, guard)| self.of_turns.contains(guard));
            let add = |counts: &mut IncidentCounts| {
                *(if is_of_turn { &mut counts.turns_held } else { &mut counts.calls_stopped }) += 1;
            };
            let broken = BTreeSet::from_iter(firing.iter().map(|(rule, _)| *rule).filter(|id| rules.contains_key(id)));
            for id in &broken {
                rules.entry(*id).and_modify(|(_, counts)| add(counts));
            }
            if !broken.is_empty() {
                add(&mut total);
            }
        }
        for id in &self.repeated {
            if let Some((_, counts)) = rules.get_mut(id) {
                counts.repeated += 1;
                total.repeated += 1;
            }
        }
        let mut rules = Vec::from_iter(rules.into_values());
        rules.sort_by_key(|(_, counts)| Reverse(counts.calls_stopped + counts.turns_held + counts.repeated));
        Ok(RuleIncidents { total, rules })
    }
}
