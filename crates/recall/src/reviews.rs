//! Finds the questions that wait for a person.

use tacit_index::Index;
use tacit_knowledge::{
    Caller, Guard, GuardCondition, Id, Kind, Learning, Machine, Observation, RequestedChange, Review, ReviewKind,
    Revision, Status,
};
use tacit_store::Store;

use crate::guards::{ToolCall, Trial, trial};
use crate::{CheckedLearning, RequestEnvironment, Result};

pub struct OpenReview {
    pub id: Id,
    pub review: Review,
    pub learning: CheckedLearning,
    pub other: Option<CheckedLearning>,
    /// One for each guard that accepting it would put to use.
    pub trials: Vec<Trial>,
}

impl OpenReview {
    /// The guards that accepting the review would put to use.
    pub fn proposed_guards(&self) -> Vec<GuardCondition> {
        let own = &self.learning.learning;
        let (new, holding) = match &self.review.change {
            Some(RequestedChange::Revise(change)) => (change.guards.as_deref().unwrap_or_default(), &own.guards[..]),
            None if own.status == Status::Proposed => (&own.guards[..], &[][..]),
            _ => return Vec::new(),
        };
        new.iter()
            .filter(|guard| !guard.is_paused && !holding.contains(guard))
            .map(|guard| guard.condition.clone())
            .collect()
    }
}

/// Tries each review's proposed guards on the observations in its reach. They are oldest first.
pub fn try_proposed_guards(reviews: &mut [OpenReview], observed: &[Observation], machine: &Machine) {
    let calls = calls_of(observed, machine);
    for open in reviews {
        let project = open.learning.learning.reach.project();
        let in_reach = calls.iter().filter(|(seen, _)| project.is_none() || project == seen.project);
        let tried = |condition| trial(condition, in_reach.clone().map(|(seen, call)| (*seen, call)));
        open.trials = open.proposed_guards().iter().filter_map(tried).collect();
    }
}

/// Tries guards on observations, which are oldest first.
pub fn try_guards(guards: &[Guard], observed: &[Observation], machine: &Machine) -> Vec<Trial> {
    let calls = calls_of(observed, machine);
    guards.iter().filter_map(|guard| trial(&guard.condition, calls.iter().map(|(seen, call)| (*seen, call)))).collect()
}

fn calls_of<'a>(observed: &'a [Observation], machine: &Machine) -> Vec<(&'a Observation, ToolCall)> {
    let with_call = |seen: &'a Observation| {
        let checkout = machine.checkouts.iter().find(|checkout| Some(checkout.id) == seen.checkout);
        Some((seen, ToolCall::of_observation(seen, checkout.map(|checkout| checkout.root.as_path()))?))
    };
    observed.iter().filter_map(with_call).collect()
}

/// The review that would activate a rule, or its new guards.
pub fn activating_review(rule: &Learning) -> Option<Review> {
    let is_offer = |review: &Review| {
        let Some(RequestedChange::Revise(revision)) = &review.change else { return false };
        let kind = revision.kind.filter(|kind| *kind != Kind::Rule);
        review.concern == ReviewKind::Request
            && Revision { kind, guards: None, ..revision.clone() } == Revision::default()
    };
    reviews_of(rule).into_iter().find(|review| rule.status == Status::Proposed || is_offer(review))
}

/// A proposal with no other question is itself one.
pub fn reviews_of(learning: &Learning) -> Vec<Review> {
    let reason = match learning.kind {
        _ if !learning.reviews.is_empty() || learning.status != Status::Proposed => return learning.reviews.clone(),
        _ if learning.is_stated() => "a member proposes it as a standard",
        Kind::Rule => "only a person can make a rule",
        Kind::Fact => "its bank waits for a second conversation to bear it out",
    };
    vec![Review::new(ReviewKind::Proposal, None, reason)]
}

/// Puts first what may mislead or harm an agent, and last the lines of documents. Within each rank the oldest is first.
pub fn sort_by_urgency(reviews: &mut [OpenReview]) {
    reviews.sort_by_key(|open| {
        let learning = &open.learning.learning;
        let rank = match open.review.concern {
            ReviewKind::Outdated => 0,
            ReviewKind::Harm => 1,
            ReviewKind::Risk => 2,
            ReviewKind::Published => 4,
            ReviewKind::Instruction => 7,
            _ if learning.documented_at().is_some() => 6,
            _ if open.learning.freshness().is_outdated() => 0,
            ReviewKind::Contradiction | ReviewKind::Supersession => 3,
            ReviewKind::Proposal | ReviewKind::Request | ReviewKind::Amendment | ReviewKind::Feedback => 4,
            ReviewKind::Twin | ReviewKind::Widening => 5,
        };
        (rank, learning.created, learning.id)
    });
}

/// Each open review that the caller can settle, with its learning.
pub fn open_reviews(
    caller: &Caller,
    store: &Store,
    index: &Index,
    environment: &RequestEnvironment,
    is_wanted: fn(&Review) -> bool,
) -> Result<Vec<(Learning, Review)>> {
    let plain = |concern, reason: &str| Review::new(concern, None, reason);
    let mut questions: Vec<(Learning, Review)> = Vec::new();
    for learning in store.waiting() {
        let learning = learning?;
        questions.extend(reviews_of(&learning).into_iter().filter(is_wanted).map(|review| (learning.clone(), review)));
    }
    let is_outdated = |learning: &Learning| {
        let mut anchors = learning.anchors.iter();
        anchors
            .any(|anchor| (environment.standing)(anchor).freshness.is_outdated() && !(environment.is_unmerged)(anchor))
    };
    for rule in store.active_rules() {
        let rule = rule?;
        if is_outdated(&rule) {
            questions.push((rule, plain(ReviewKind::Outdated, "what this rule cites has changed")));
        }
    }
    for lesson in store.lessons_in(caller.user.stream()) {
        let lesson = lesson?;
        if lesson.is_active() && lesson.kind == Kind::Fact && is_outdated(&lesson) {
            questions
                .push((lesson, plain(ReviewKind::Outdated, "what this lesson cites has changed, so it is not given")));
        }
    }

    let is_admins = |stream| {
        caller.shares(stream) && caller.member_access.is_some_and(|member_access| member_access.needs_approval)
    };
    questions.retain(|(learning, review)| {
        environment.viewer.sees(learning) && (review.concern == ReviewKind::Outdated || !is_admins(learning.stream))
    });
    // With the other learning or the passage gone, there is nothing left to choose.
    questions.retain(|(learning, review)| {
        let is_rewritten = matches!(review.concern, ReviewKind::Instruction | ReviewKind::Published)
            && learning.passage().is_some_and(|passage| (environment.standing)(passage).freshness.is_outdated());
        !is_rewritten && (review.other.is_none_or(|other| index.has(other)) || learning.status == Status::Proposed)
    });
    Ok(questions)
}
