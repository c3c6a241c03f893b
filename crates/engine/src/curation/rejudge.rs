//! Judges again the lessons that an earlier release stored, when a home is opened and before a pass.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use tacit_access::Result;
use tacit_knowledge::{Batch, Learning, Observation, Scope, Stance};

use crate::curation::Curator;

/// The most conversations that are read again for one lesson, and the most lessons in one transaction.
const MOST_CONVERSATIONS: usize = 4;
const STEP: usize = 500;

impl Curator {
    /// A full disk must not keep the daemon from starting. Until it is done, recall holds back what could do harm.
    pub(crate) fn rejudge_or_log(&self) {
        if let Err(error) = self.rejudge_lessons() {
            tracing::error!(%error, "cannot judge the lessons of an earlier release");
        }
    }

    pub(crate) fn rejudge_lessons(&self) -> Result<()> {
        let stream = self.principal.user.stream();
        // A team's copies have no evidence to read again. They are judged as they are served.
        if stream.scope() != Scope::User {
            return Ok(());
        }
        let mut stored = self.records.views().store.unjudged(stream).collect::<tacit_store::Result<Vec<_>>>()?;
        // Of several lessons for one mistake, the best supported is the one that stays.
        stored.sort_by_key(|learning| (Reverse(learning.weight.supports), learning.created, learning.id));
        let (machine, mut kept) = (self.records.machine(), HashSet::new());
        for learnings in stored.chunks(STEP) {
            let (mut proposals, mut batch) = (Vec::new(), Batch::default());
            for learning in learnings {
                let threads = self.threads_behind(learning)?;
                proposals.extend(tacit_curation::rejudge(&self.context(&machine), learning, &threads, &mut kept));
            }
            batch.add_learnings(learnings);
            self.propose(&self.principal.assessor_call(), proposals, batch)?;
        }
        Ok(())
    }

    /// What led up to the lesson's latest successes.
    fn threads_behind(&self, learning: &Learning) -> Result<Vec<Vec<Observation>>> {
        let mut last_of = BTreeMap::new();
        for (at, evidence) in learning.weight.evidence.iter().enumerate().filter(|(_, e)| e.stance == Stance::Supports)
        {
            last_of.extend(evidence.conversation().zip(evidence.observation().map(|id| (at, id))));
        }
        let mut successes = Vec::from_iter(last_of.into_values());
        successes.sort();
        let mut threads = Vec::new();
        for (_, id) in successes.into_iter().take(MOST_CONVERSATIONS) {
            let Some(recorded) = self.records.own_observation(id)? else { continue };
            let position = recorded.envelope.cursor.position;
            threads.extend(
                recorded.into_observation().map(|seen| self.records.thread_until(&seen, position)).transpose()?,
            );
        }
        Ok(threads)
    }
}
