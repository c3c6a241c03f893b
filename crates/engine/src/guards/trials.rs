//! Tries proposed guards on what was observed, so that a person sees their effect before they hold.

use tacit_knowledge::{Demand, Id, Observation, Recorded, Status, Wish};
use tacit_recall::guards::{ToolCall, trial};

use crate::{Engine, OpenReview, Result};

/// The latest events, among which the observations are looked for.
const MOST_EVENTS: usize = 5_000;

impl Engine {
    /// `only_in` keeps to one project's observations, whatever the rule's reach.
    pub(crate) fn add_trials(&self, reviews: &mut [OpenReview], only_in: Option<Option<Id>>) -> Result<()> {
        if reviews.iter().all(|open| proposed(open).is_empty()) {
            return Ok(());
        }
        let (machine, events) =
            (self.machine(), self.ledger.log().back_from(self.user.stream(), u64::MAX, MOST_EVENTS)?);
        let project_of = |seen: &Observation| seen.project.map(|project| machine.current(project));
        let mut calls: Vec<(u64, Observation, ToolCall)> = Vec::new();
        for event in events {
            let position = event.envelope.cursor.position;
            let seen =
                Recorded::into_observation(event).filter(|seen| only_in.is_none_or(|own| own == project_of(seen)));
            let Some(seen) = seen else { continue };
            let root = machine.checkouts.iter().find(|checkout| Some(checkout.id) == seen.checkout);
            let call = ToolCall::of_observation(&seen, root.map(|checkout| checkout.root.as_path()));
            calls.extend(call.map(|call| (position, seen, call)));
        }
        calls.sort_by_key(|(position, ..)| *position);
        for open in reviews {
            let project = open.learning.learning.reach.project();
            let in_reach = calls.iter().filter(|(_, seen, _)| project.is_none() || project == project_of(seen));
            let tried = |demand| trial(demand, in_reach.clone().map(|(_, seen, call)| (seen, call)));
            open.trials = proposed(open).iter().filter_map(tried).collect();
        }
        Ok(())
    }
}

/// The guards that accepting the review would put to use.
fn proposed(open: &OpenReview) -> Vec<Demand> {
    let own = &open.learning.learning;
    let (new, holding) = match &open.review.wish {
        Some(Wish::Revise(wish)) => (wish.guards.as_deref().unwrap_or_default(), &own.guards[..]),
        None if own.status == Status::Proposed => (&own.guards[..], &[][..]),
        _ => return Vec::new(),
    };
    new.iter().filter(|guard| !guard.is_paused && !holding.contains(guard)).map(|guard| guard.demand.clone()).collect()
}
