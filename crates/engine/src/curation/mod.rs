//! Runs the assessors, and submits their proposals to the curation gate, which accepts or refuses each.

mod anchoring;

mod digest;
mod handed_in;
mod outside;
mod pass;
mod rejudge;

pub use self::handed_in::AgentLesson;
pub use self::pass::{PassReport, Trigger};

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tacit_access::{Places, Principal, Records, Result, Writer};
use tacit_conversation::Tallies;
use tacit_curation::{CurationContext, RetryState, Schedule};
use tacit_embedding::Embeddings;
use tacit_intake::WritePath;
use tacit_knowledge::{AssessorIdentity, Machine, StreamId, Switch, Time};

use crate::assessor::AssessorClient;
use crate::background::Shutdown;

use crate::settings::EngineSettings;
use crate::sharing::Sharing;

pub struct CurationState {
    pub assessor: AssessorIdentity,
    /// Episodes that wait for the outside assessor.
    pub queued: usize,
    pub stopped: Option<String>,
}

/// Draws learnings from observations, and takes the lessons that agents hand in.
pub struct Curator {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,

    pub(crate) write_path: Arc<WritePath>,
    pub(crate) embeddings: Arc<Embeddings>,

    pub(crate) schedule: Arc<Schedule>,
    pub(crate) sharing: Arc<Sharing>,
    pub(crate) shutdown: Arc<Shutdown>,
    pub(crate) tallies: Arc<Tallies>,
    pub(crate) assessor_client: Arc<AssessorClient>,
    /// Locked for the length of a pass.
    pub(crate) running: Mutex<()>,
    pub(crate) retries: Mutex<RetryState>,
}

impl Curator {
    pub fn assessor(&self) -> AssessorIdentity {
        self.settings.curation.assessor()
    }

    pub fn may_curate(&self) -> bool {
        self.settings.curation.is_allowed(&self.records.machine())
    }

    /// Brings the next pass forward, because a piece of work has ended.
    pub(crate) fn hasten_curation(&self) {
        self.schedule.hasten();
        // The scheduler sleeps until a commit.
        self.writer.notify();
    }

    /// When the next pass is due for what has been observed.
    pub fn pass_due(&self) -> Option<Instant> {
        let settings = &self.settings.curation;
        // Colleagues may be waiting for the fix, and only an outside assessor makes a pass cost anything.
        let is_urgent = settings.outside.is_none() && self.principal.contributes_anything();
        let due =
            self.schedule.due(if is_urgent { Duration::ZERO } else { settings.after_episode }, settings.after_quiet);
        due.into_iter().chain(self.retries.lock().retry_at).min()
    }

    /// When the last nightly pass was, or else when the home was made.
    pub fn last_night(&self) -> Result<Time> {
        let made = || {
            Ok(self.records.log().after(StreamId::Machine, 0, 1)?.first().map_or(Time(0), |first| first.envelope.time))
        };
        self.records.curation_progress()?.night.map_or_else(made, Ok)
    }

    /// At the start: schedules a pass if observations or episodes are still waiting for one.
    pub(crate) fn notice_backlog(&self) -> Result<()> {
        let curation = self.records.curation_progress()?;
        if self.records.head()? > curation.through || !curation.queue.is_empty() {
            self.schedule.notice_backlog();
        }
        Ok(())
    }

    pub(crate) fn curation_state(&self) -> Result<CurationState> {
        let assessor = self.settings.curation.assessor();
        let lapsed = "the assessor has changed, so consent to curate has lapsed; `tacit consent grant curate` shows the new terms";
        let stopped = if self.records.machine().consent.has_lapsed(Switch::Curate, &assessor) {
            Some(lapsed.into())
        } else {
            self.retries.lock().problem.clone().filter(|_| self.may_curate())
        };
        Ok(CurationState {
            queued: if assessor == AssessorIdentity::BuiltIn {
                0
            } else {
                self.records.curation_progress()?.queue.len()
            },
            assessor,
            stopped,
        })
    }

    pub(crate) fn context<'a>(&'a self, machine: &'a Machine) -> CurationContext<'a> {
        CurationContext {
            taxonomy: &self.settings.curation.taxonomy,
            machine,
            zone: jiff::tz::TimeZone::system(),
            checkouts: &*self.places,
        }
    }
}
