//! Consults the outside assessor about the queued episodes.
//!
//! Invariant: an episode leaves the queue only together with what was learned from it. It is given up on only when it
//! keeps failing while others succeed.

use tacit_access::Result;
use tacit_curation::outside;
use tacit_knowledge::{
    Batch, CurationProgress, Episode, Id, Observation, Privacy, Proposal, RejectedProposal, RejectionReason,
};
use tacit_ledger::Call;

use crate::assessor::AssessorFailure;
use crate::curation::Curator;
use crate::curation::pass::Pass;

/// Failed runs in a row that end a pass, and failed attempts after which an episode may be set aside.
const ATTEMPTS: u32 = 3;
/// Leaves room for the answer in a context of 4,096 tokens, which is what small local servers have.
const PROMPT_BYTES: usize = 8_000;

/// Episodes, and the observations of each.
type EpisodeBatch = (Vec<Episode>, Vec<Vec<Observation>>);

impl Pass<'_> {
    /// Returns why it stopped, if episodes are left.
    pub(super) fn consult(&mut self) -> Result<Option<String>> {
        let curator = self.curator;
        let (mut last_failure, mut in_a_row, mut any_got_through) = (None, 0, false);
        while let Some((episodes, observations)) = self.next_batch()? {
            let Err(failed) = self.assess(&episodes, observations)? else {
                (last_failure, in_a_row, any_got_through) = (None, 0, true);
                continue;
            };
            let attempts = episodes
                .iter()
                .map(|episode| curator.retries.lock().count_attempt(episode).unwrap_or(ATTEMPTS))
                .min()
                .unwrap_or_default();
            if failed.is_caused_by_batch && any_got_through && attempts >= ATTEMPTS {
                let refused = episodes
                    .iter()
                    .map(|e| RejectedProposal {
                        objection: RejectionReason::Unreadable,
                        observation: e.0.first().copied(),
                    })
                    .collect();
                self.finish(episodes, Vec::new(), Batch::default(), refused)?;
                last_failure = None;
                continue;
            }
            in_a_row += 1;
            if !last_failure.insert(failed).is_caused_by_batch || in_a_row == ATTEMPTS {
                break;
            }
        }
        let Some(failure) = last_failure else {
            curator.retries.lock().record_success();
            return Ok(None);
        };
        let why = format!("the outside assessor failed: {}. Its episodes stay queued", failure.why);
        curator.retries.lock().record_failure(why.clone(), failure.retry_after);
        Ok(Some(why))
    }

    /// Episodes of one project, the least tried first. One that was in a failed batch is sent alone.
    fn next_batch(&mut self) -> Result<Option<EpisodeBatch>> {
        let (mut batch, withheld) = (Default::default(), &mut Vec::new());
        if self.curator.settings.curation.outside.is_some() {
            batch = self.curator.pick_batch(withheld)?;
        }
        if !withheld.is_empty() {
            self.finish(std::mem::take(withheld), Vec::new(), Batch::default(), Vec::new())?;
        }
        Ok(Some(batch).filter(|(episodes, _)| !episodes.is_empty()))
    }

    fn assess(
        &mut self,
        episodes: &[Episode],
        observations: Vec<Vec<Observation>>,
    ) -> Result<std::result::Result<(), AssessorFailure>> {
        let curator = self.curator;
        let ids: Vec<Id> = observations.iter().flatten().map(|seen| seen.id).collect();
        let answer = match curator.assessor_client.send(
            &outside::prompt(&observations),
            &outside::schema(&observations),
            ids.clone(),
            Vec::new(),
        )? {
            Ok(answer) => answer,
            Err(failure) => return Ok(Err(failure)),
        };
        let machine = curator.records.machine();
        let Some(drafts) =
            outside::drafts(&curator.context(&machine), answer, &observations, &curator.records.lessons()?)
        else {
            return Ok(Err(AssessorFailure::of_batch("its answer was not in the schema")));
        };
        let batch = Batch { observations: ids.into_iter().collect(), ..Batch::default() };
        let invents = |draft: &tacit_knowledge::LearningDraft| {
            draft.evidence.iter().any(|e| e.observation().is_none_or(|id| !batch.observations.contains(&id)))
        };
        // An answer that invents one citation is not to be trusted for the rest. The gate records the refusal.
        let invented: Vec<_> = drafts
            .iter()
            .filter(|draft| invents(draft))
            .map(|draft| Proposal::Learn(Box::new(draft.clone())))
            .collect();
        if !invented.is_empty() {
            self.submit(invented, batch, None, Vec::new())?;
            return Ok(Err(AssessorFailure::of_batch("it cited what it was not given")));
        }
        self.finish(
            episodes.to_vec(),
            drafts.into_iter().map(|draft| Proposal::Learn(Box::new(draft))).collect(),
            batch,
            Vec::new(),
        )
        .map(Ok)
    }

    fn finish(
        &mut self,
        done: Vec<Episode>,
        proposals: Vec<Proposal>,
        batch: Batch,
        refused: Vec<RejectedProposal>,
    ) -> Result<()> {
        self.curator.retries.lock().forget_attempts(&done);
        self.submit(proposals, batch, Some(CurationProgress { done, ..CurationProgress::default() }), refused)
    }
}

impl Curator {
    /// The evidence that the outside assessor would be sent next, for a person who is deciding whether to allow that.
    pub fn next_evidence(&self, call: &Call) -> Result<Option<String>> {
        if self.settings.curation.outside.is_none() || !call.caller.is_person() {
            return Ok(None);
        }
        let (_, mut episodes) = self.pick_batch(&mut Vec::new())?;
        if episodes.is_empty() {
            // Nothing is queued before consent, so the latest observations stand in for an episode.
            let (stream, machine) = (tacit_knowledge::StreamId::User(self.principal.user), self.records.machine());
            let mut latest = self.records.latest_observations(stream, u64::MAX, 200)?;
            latest.retain(|seen| machine.privacy(seen.project) == Privacy::On);
            episodes.push(latest.split_off(latest.len().saturating_sub(3)));
        }
        Ok(Some(outside::evidence(&episodes)))
    }

    /// Episodes that may not be sent are added to `withheld`.
    fn pick_batch(&self, withheld: &mut Vec<Episode>) -> Result<EpisodeBatch> {
        let (mut queue, machine) = (self.records.curation_progress()?.queue, self.records.machine());
        let tried = |episode: &Episode| self.retries.lock().attempts_at(episode);
        queue.sort_by_cached_key(tried);
        let (mut episodes, mut observations) = (Vec::<Episode>::new(), Vec::<Vec<Observation>>::new());
        for episode in queue {
            if !episodes.is_empty() && (tried(&episode) > 0 || episodes.len() == self.settings.curation.limits.episodes)
            {
                break;
            }
            let seen = self.records.observations(episode.0.iter().copied())?;
            let Some(project) =
                seen.first().map(|first| first.project).filter(|project| machine.privacy(*project) == Privacy::On)
            else {
                withheld.push(episode);
                continue;
            };
            let is_other_project = observations.first().is_some_and(|first| first[0].project != project);
            observations.push(seen);
            if !episodes.is_empty() && (is_other_project || outside::prompt(&observations).len() > PROMPT_BYTES) {
                observations.pop();
                break;
            }
            episodes.push(episode);
        }
        Ok((episodes, observations))
    }
}
