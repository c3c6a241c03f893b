//! Finds the earlier learnings that a new statement disagrees with.
//!
//! Invariant: a statement replaces an earlier one only if both have the same reach and cannot both be true. After any
//! other disagreement both are kept, and the person is asked.

use std::cmp::Reverse;

use tacit_access::Result;
use tacit_knowledge::{Bank, Id, Kind, Learning, Reach, Remember, Review, ReviewKind, Supersession};
use tacit_language::{Agreement, ClaimSet};
use tacit_recall::Query;

use crate::intake::Intake;

/// How many of the most similar facts are compared with a new one.
const MOST_FACTS: usize = 16;
/// If more facts than this disagree, they are taken for a list, such as the rack of each host, and left alone.
const MOST_CONFLICTS: usize = 3;

impl Intake<'_> {
    /// Makes `said` supersede a conflicting learning, or attaches a review. A fact supersedes another only if it was
    /// picked up in conversation, because someone who runs `remember` twice may be making a list.
    pub(crate) fn resolve_conflicts(&self, said: &mut Remember, is_picked_up: bool) -> Result<()> {
        let (caller, kind) = (&self.call.caller, said.kind.unwrap_or(said.reads_as));
        if said.review.is_some() || (kind == Kind::Fact && !caller.is_person()) {
            return Ok(());
        }
        let mut conflicts = self.conflicts_with(said, kind)?;
        let is_cited = said.citations.iter().any(|citation| !citation.anchor.kind.is_inferred());
        let may_replace = |(agreement, earlier): &(Agreement, Learning)| {
            *agreement == Agreement::Conflict
                && (kind == Kind::Rule || is_picked_up)
                && earlier.reach == said.first_reach()
                && earlier.key.is_none()
                && !is_cited
                && earlier.anchors.iter().all(|anchor| anchor.kind.is_inferred())
        };
        if let Some((_, earlier)) = conflicts.iter().position(may_replace).map(|at| conflicts.remove(at)) {
            if caller.is_person() {
                said.supersedes = Some(Supersession::without_reason(earlier.id));
            } else {
                said.review =
                    Some(Review::new(ReviewKind::Supersession, Some(earlier.id), Supersession::DEFAULT_REASON));
            }
        }
        // A team's statement gets no such review, because an admin's answer would also count as approving it.
        if caller.is_person() && !caller.shares(caller.stream(said.scope)?) {
            said.review = conflicts.first().and_then(|(agreement, earlier)| {
                Some(Review::new(ReviewKind::Contradiction, Some(earlier.id), agreement.objection()?))
            });
        }
        Ok(())
    }

    /// The owner's stated learnings that disagree with `said` within its reach. The clearest conflict comes first, and
    /// among equals the newest.
    fn conflicts_with(&self, said: &Remember, kind: Kind) -> Result<Vec<(Agreement, Learning)>> {
        let (stream, reach) = (self.call.caller.stream(said.scope)?, said.first_reach());
        let bank = said.bank.clone().unwrap_or_else(Bank::general);
        let mut earlier = self.candidates(said, kind)?;
        earlier.retain(|other| {
            (other.stream, other.kind, &other.bank) == (stream, kind, &bank)
                && other.is_active()
                && other.is_stated()
                && overlap(&other.reach, &reach, self.place.project())
        });
        let again = earlier.iter().find(|other| other.text.eq_ignore_ascii_case(&said.text)).cloned();
        earlier.retain(|other| again.as_ref().is_none_or(|again| !again.is_kept_beside(other)));

        let claims = ClaimSet::of(&said.text);
        let judged = earlier.into_iter().map(|other| (claims.judge_as_successor(&ClaimSet::of(&other.text)), other));
        let mut conflicts: Vec<_> = judged.filter(|(agreement, _)| *agreement != Agreement::BothHold).collect();
        conflicts.sort_by_key(|(agreement, other)| Reverse((*agreement, other.created)));
        Ok(if kind == Kind::Fact && conflicts.len() > MOST_CONFLICTS { Vec::new() } else { conflicts })
    }

    /// The learnings to compare. Two conflicting rules may share no word, so all rules are compared.
    fn candidates(&self, said: &Remember, kind: Kind) -> Result<Vec<Learning>> {
        if kind == Kind::Rule {
            let rules: Vec<_> =
                self.write_path.records.views().store.active_rules().collect::<tacit_store::Result<_>>()?;
            let viewer = self.place.viewer();
            return Ok(rules.into_iter().filter(|rule| viewer.may_reach(rule)).collect());
        }
        let query = Query::of(&said.text);
        let (found, _) =
            self.write_path.searcher.searching(self.call, &self.place, &query, |search| search.best(MOST_FACTS))?;
        Ok(found.into_iter().map(|checked| checked.learning.into_inner()).collect())
    }
}

/// Whether one request could be given learnings of both reaches. Those of other projects are not considered.
fn overlap(earlier: &Reach, later: &Reach, here: Option<Id>) -> bool {
    match (earlier, later) {
        (Reach::Paths(..), Reach::Paths(..)) => earlier == later,
        _ => earlier.project().is_none_or(|project| Some(project) == later.project().or(here)),
    }
}
