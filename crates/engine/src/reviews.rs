//! Lists the questions that wait for a person, and settles them.

use std::path::Path;
use std::sync::Arc;

use tacit_access::{Error, Place, Places, Principal, Records, Result, Seen, Writer, request_id};
use tacit_embedding::Embeddings;
use tacit_intake::{ConfirmMode, WritePath};
use tacit_knowledge::{Command, Edit, Guard, Id, Learning, Observation, Review, ReviewKind, Verdict};
use tacit_ledger::{Call, Submission};
use tacit_recall::guards::Trial;
use tacit_recall::{
    CheckedLearning, OpenReview, activating_review, open_reviews, reviews_of, sort_by_urgency, try_guards,
    try_proposed_guards,
};

use crate::publishing::Publishing;

/// How many of the latest events a proposed guard is tried on.
const MOST_EVENTS: usize = 5_000;

/// Lists and settles the open reviews.
pub struct Reviews {
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) write_path: Arc<WritePath>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) publishing: Arc<Publishing>,
}

impl Reviews {
    /// The most urgent first. They include the guards that the folder's repository publishes.
    pub fn reviews(&self, call: &Call, folder: Option<&Path>) -> Result<Vec<OpenReview>> {
        call.caller.must_be_person("review")?;
        // The other questions can still be read on a full disk.
        if let Err(error) = self.publishing.take_up_guarded(call, self.places.place(call, folder)?) {
            tracing::warn!(%error, "cannot take up the published guards");
        }
        let mut reviews = self.reviews_without_trials(call, folder)?;
        sort_by_urgency(&mut reviews);
        self.add_trials(&mut reviews, None)?;
        Ok(reviews)
    }

    pub(crate) fn is_open(&self, learning: Id, review: Id) -> bool {
        let found = self.records.views().store.learning(learning).ok().flatten();
        found.is_some_and(|found| reviews_of(&found).iter().any(|open| open.id(learning) == review))
    }

    fn reviews_without_trials(&self, call: &Call, folder: Option<&Path>) -> Result<Vec<OpenReview>> {
        call.caller.must_be_person("review")?;
        let (place, views) = (self.places.place(call, folder)?, self.records.views());
        let (store, environment) = (&views.store, self.places.environment(&place));
        let questions = open_reviews(&call.caller, store, &views.index, &environment, |_| true)?;
        let open = questions.into_iter().map(|(learning, review)| {
            let other =
                review.other.map(|other| store.learning(other)).transpose()?.flatten().filter(Learning::is_active);
            Ok(OpenReview {
                id: review.id(learning.id),
                other: other.map(|other| CheckedLearning::new(other, store, &environment)).transpose()?,
                learning: CheckedLearning::new(learning, store, &environment)?,
                review,
                trials: Vec::new(),
            })
        });
        open.collect()
    }

    /// Counts the reviews that pass `is_wanted`. It is quicker than [`Self::reviews`].
    pub fn count_reviews(&self, call: &Call, folder: Option<&Path>, is_wanted: fn(&Review) -> bool) -> Result<usize> {
        call.caller.must_be_person("review")?;
        let (place, views) = (self.places.place(call, folder)?, self.records.views());
        Ok(open_reviews(&call.caller, &views.store, &views.index, &self.places.environment(&place), is_wanted)?.len())
    }

    /// Settles the review whose id starts with `prefix`, and returns its learning as it then is.
    pub fn settle(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        prefix: &str,
        verdict: Verdict,
        seen: Seen,
    ) -> Result<CheckedLearning> {
        call.caller.must_be_person("review")?;
        let (call, request) = (&call.named(request), request_id(call, "settle", request));
        let mut intake = self.write_path.intake(call, folder)?;
        if let Some(earlier) = self.write_path.earlier_result(request, &intake.place)? {
            return Ok(earlier.learning);
        }
        let mut found = self.reviews_without_trials(call, folder)?;
        found.retain(|open| !prefix.is_empty() && open.id.to_string().starts_with(&prefix.to_lowercase()));
        let Ok([OpenReview { review, learning, other, .. }]) = <[OpenReview; 1]>::try_from(found) else {
            return Err(Error::UnknownReview(prefix.into()));
        };
        let own = &learning.learning;
        let command = match (review.concern, verdict) {
            (ReviewKind::Outdated, Verdict::Accept) => {
                let confirmation = intake.anchors_anew(own, ConfirmMode::SameWordsWithoutGone)?;
                self.places.check_sources(&intake.place, own, seen)?;
                Command::Confirm(own.id, confirmation)
            }
            (ReviewKind::Outdated, Verdict::Keep) => {
                Command::Edit(own.id, Edit { citations: Some(Vec::new()), ..Edit::default() })
            }
            _ => Command::Settle(own.id, review, verdict),
        };
        let other = other.map(|other| other.learning.into_inner());
        let decided =
            self.writer.submit(call, Submission { command: command.if_unchanged(own.id, seen.revision), request })?;
        // One person's verdict must not pause a learning that their team shares.
        let is_apart = |other: &Learning| other.stream != own.stream && !call.caller.shares(other.stream);
        if let Some(other) = other.filter(|other| verdict == Verdict::Accept && is_apart(other)) {
            self.writer.submit(
                call,
                Submission::new(Command::Edit(other.id, Edit { active: Some(false), ..Edit::default() })),
            )?;
        }
        self.embeddings.embed_now(own.id);
        let settled = self.places.after(&decided, &self.places.place(call, folder)?)?;
        // New text for an outdated learning describes its sources as they are now, so anchor it again. If that
        // cannot be done from this folder, it stays outdated.
        let is_revised = settled.learning.text != own.text && learning.freshness().is_outdated();
        let anchor_anew = || {
            let confirmation = intake.anchors_anew(&settled.learning, ConfirmMode::NewWords)?;
            self.places.check_sources(&intake.place, own, seen)?;
            let decided = self.writer.submit(call, Submission::new(Command::Confirm(own.id, confirmation)))?;
            self.places.after(&decided, &intake.place)
        };
        Ok(is_revised.then(anchor_anew).and_then(Result::ok).unwrap_or(settled))
    }

    /// What the guards would have stopped lately, in `folder`'s project or `everywhere`.
    pub fn try_guards(
        &self,
        call: &Call,
        folder: Option<&Path>,
        guards: Vec<Guard>,
        everywhere: bool,
    ) -> Result<Vec<Trial>> {
        call.caller.must_be_person("try a guard")?;
        let intake = self.write_path.intake(call, folder)?;
        intake.guards(guards.clone(), &[])?;
        let observed = self.latest_calls((!everywhere).then(|| intake.place.project()))?;
        Ok(try_guards(&guards, &observed, &self.records.machine()))
    }

    /// The latest observations, oldest first. `only_in` keeps to one project's.
    fn latest_calls(&self, only_in: Option<Option<Id>>) -> Result<Vec<Observation>> {
        let machine = self.records.machine();
        let mut observed = self.records.latest_observations(self.principal.user.stream(), u64::MAX, MOST_EVENTS)?;
        observed.iter_mut().for_each(|seen| seen.project = seen.project.map(|project| machine.current(project)));
        observed.retain(|seen| only_in.is_none_or(|project| project == seen.project));
        Ok(observed)
    }

    /// Tries proposed guards on what was observed, so that a person sees their effect before they hold.
    /// `only_in` keeps to one project's observations, whatever the rule's reach.
    fn add_trials(&self, reviews: &mut [OpenReview], only_in: Option<Option<Id>>) -> Result<()> {
        if reviews.iter().all(|open| open.proposed_guards().is_empty()) {
            return Ok(());
        }
        try_proposed_guards(reviews, &self.latest_calls(only_in)?, &self.records.machine());
        Ok(())
    }

    /// The review that would activate the rule or its new guards, with their trials.
    pub(crate) fn question_about(&self, rule: &CheckedLearning, place: &Place) -> Result<Option<OpenReview>> {
        let learning = &rule.learning;
        let Some(review) = activating_review(learning) else { return Ok(None) };
        let other = review.other.and_then(|other| self.places.checked(other, place).ok());
        let mut open =
            [OpenReview { id: review.id(learning.id), review, learning: rule.clone(), other, trials: Vec::new() }];
        self.add_trials(&mut open, Some(place.project()))?;
        Ok(open.into_iter().next())
    }
}
