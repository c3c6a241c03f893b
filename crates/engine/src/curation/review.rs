//! The questions that wait for a person.

use std::path::Path;

use tacit_knowledge::{Command, Concern, Edit, Id, Kind, Learning, Review, Status, Verdict};
use tacit_ledger::{Submission, Views};
use tacit_recall::Viewpoint;

use crate::confirm::Vouching;
use crate::{Amendment, Call, Checked, Engine, Error, Result};

pub struct OpenReview {
    pub id: Id,
    pub review: Review,
    pub learning: Checked,
    pub other: Option<Checked>,
    /// One for each guard that accepting it would put to use.
    pub trials: Vec<crate::Trial>,
}

impl Engine {
    /// Oldest first.
    pub fn reviews(&self, call: &Call, folder: Option<&Path>) -> Result<Vec<OpenReview>> {
        let mut reviews = self.reviews_without_trials(call, folder)?;
        self.add_trials(&mut reviews, None)?;
        Ok(reviews)
    }

    pub(crate) fn is_open(&self, learning: Id, review: Id) -> bool {
        let found = self.ledger.views().store.learning(learning).ok().flatten();
        found.is_some_and(|found| reviews_of(&found).iter().any(|open| open.id(learning) == review))
    }

    fn reviews_without_trials(&self, call: &Call, folder: Option<&Path>) -> Result<Vec<OpenReview>> {
        call.caller.must_be_person("review")?;
        let (place, views) = (self.place(call, folder)?, self.ledger.views());
        let (store, viewpoint) = (&views.store, self.viewpoint(&place));
        let mut questions = questions(call, &views, &viewpoint, |_| true)?;
        questions.sort_by_key(|(learning, _)| (learning.created, learning.id));
        let open = questions.into_iter().map(|(learning, review)| {
            let other =
                review.other.map(|other| store.learning(other)).transpose()?.flatten().filter(Learning::is_active);
            Ok(OpenReview {
                id: review.id(learning.id),
                other: other.map(|other| Checked::new(other, store, &viewpoint)).transpose()?,
                learning: Checked::new(learning, store, &viewpoint)?,
                review,
                trials: Vec::new(),
            })
        });
        open.collect()
    }

    /// How many of [`Self::reviews`] are wanted. It is quicker than listing them.
    pub fn count_reviews(&self, call: &Call, folder: Option<&Path>, is_wanted: fn(&Review) -> bool) -> Result<usize> {
        call.caller.must_be_person("review")?;
        let place = self.place(call, folder)?;
        Ok(questions(call, &self.ledger.views(), &self.viewpoint(&place), is_wanted)?.len())
    }

    /// Settles the review whose id starts with `prefix`, and returns its learning as it then is.
    pub fn settle(&self, call: &Call, folder: Option<&Path>, prefix: &str, verdict: Verdict) -> Result<Checked> {
        let mut found = self.reviews_without_trials(call, folder)?;
        found.retain(|open| !prefix.is_empty() && open.id.to_string().starts_with(&prefix.to_lowercase()));
        let Ok([OpenReview { review, learning, other, .. }]) = <[OpenReview; 1]>::try_from(found) else {
            return Err(Error::UnknownReview(prefix.into()));
        };
        let (own, id) = (&learning.learning, learning.learning.id.to_string());
        let mut intake = self.intake(call, folder)?;
        let mut anchor_anew = |learning: &Learning, vouching| {
            let confirmation = self.anchors_anew(&mut intake, learning, vouching)?;
            self.after(&self.submit(call, Submission::new(Command::Confirm(learning.id, confirmation)))?, &intake.place)
        };
        match (review.concern, verdict) {
            (Concern::Outdated, Verdict::Accept) => return anchor_anew(own, Vouching::SameWordsWithoutGone),
            (Concern::Outdated, Verdict::Keep) => {
                return Ok(self
                    .edit(call, folder, None, &id, Amendment { cites: Some(Vec::new()), ..Amendment::default() })?
                    .learning);
            }
            _ => {}
        }
        let other = other.map(|other| other.learning.into_inner());
        let decided = self.submit(call, Submission::new(Command::Settle(own.id, review, verdict)))?;
        // One person's choice does not set aside what their whole team goes by.
        let is_apart = |other: &Learning| other.stream != own.stream && !call.caller.shares(other.stream);
        if let Some(other) = other.filter(|other| verdict == Verdict::Accept && is_apart(other)) {
            self.submit(
                call,
                Submission::new(Command::Edit(other.id, Edit { active: Some(false), ..Edit::default() })),
            )?;
        }
        self.embed_now(own.id);
        let settled = self.after(&decided, &self.place(call, folder)?)?;
        // New words for an outdated learning are about its sources as they are now. If those cannot be cited from here,
        // it stays outdated, and shows that.
        let is_revised = settled.learning.text != own.text && learning.freshness().is_outdated();
        Ok(is_revised.then(|| anchor_anew(&settled.learning, Vouching::NewWords).ok()).flatten().unwrap_or(settled))
    }
}

/// A proposal with no other question is itself one.
pub(crate) fn reviews_of(learning: &Learning) -> Vec<Review> {
    let reason = match learning.kind {
        _ if !learning.reviews.is_empty() || learning.status != Status::Proposed => return learning.reviews.clone(),
        _ if learning.is_stated() => "a member proposes it as a standard",
        Kind::Rule => "only a person can make a rule",
        Kind::Fact => "its bank waits for a second conversation to bear it out",
    };
    vec![Review::new(Concern::Proposal, None, reason)]
}

fn questions(
    call: &Call,
    views: &Views,
    viewpoint: &Viewpoint,
    is_wanted: fn(&Review) -> bool,
) -> Result<Vec<(Learning, Review)>> {
    let plain = |concern, reason: &str| Review::new(concern, None, reason);
    let mut questions: Vec<(Learning, Review)> = Vec::new();
    for learning in views.store.waiting() {
        let learning = learning?;
        questions.extend(reviews_of(&learning).into_iter().filter(is_wanted).map(|review| (learning.clone(), review)));
    }
    for rule in views.store.active_rules() {
        let rule = rule?;
        let is_outdated =
            |anchor| (viewpoint.standing)(anchor).freshness.is_outdated() && !(viewpoint.is_unmerged)(anchor);
        if rule.anchors.iter().any(is_outdated) {
            questions.push((rule, plain(Concern::Outdated, "what this rule cites has changed")));
        }
    }

    let is_admins = |stream| call.caller.shares(stream) && call.caller.seat.is_some_and(|seat| seat.needs_approval);
    questions.retain(|(learning, review)| {
        viewpoint.viewer.sees(learning) && (review.concern == Concern::Outdated || !is_admins(learning.stream))
    });
    // With the other learning or the passage gone, there is nothing left to choose.
    questions.retain(|(learning, review)| {
        let is_rewritten = review.concern == Concern::Instruction
            && learning.passage().is_some_and(|passage| (viewpoint.standing)(passage).freshness.is_outdated());
        !is_rewritten
            && (review.other.is_none_or(|other| views.index.has(other)) || learning.status == Status::Proposed)
    });
    Ok(questions)
}
