//! What the daemon's configuration chooses.

use std::sync::Arc;
use std::time::Duration;

use tacit_assessors::OutsideAssessor as Outside;
use tacit_classify::Taxonomy;
use tacit_knowledge::{AssessorIdentity, Machine, Service, Switch};
use tacit_models::Model;

pub struct EngineSettings {
    pub model: Option<Model>,
    /// Characters in a context, for a request that names no budget.
    pub budget: usize,
    pub receipts_kept: Duration,
    pub observations_kept: Duration,
    pub source_changes_kept: Duration,
    pub backups_kept: usize,
    pub curation: CurationSettings,
    /// Publishes word lists for the hooks. A call that concerns a guard or a section has every word of some list.
    pub publish_guard_words: PublishGuardWords,
}

pub type PublishGuardWords = Arc<dyn Fn(&[Vec<String>]) -> std::io::Result<()> + Send + Sync>;

pub struct CurationSettings {
    /// `None` for the built-in assessor alone.
    pub outside: Option<Outside>,
    pub limits: AssessorLimits,
    pub taxonomy: Taxonomy,
    pub after_episode: Duration,
    pub after_quiet: Duration,
}

/// What an outside assessor may be given, and may cost.
pub struct AssessorLimits {
    pub episodes: usize,
    pub runs_a_day: u32,
    pub tokens_a_day: u64,
    pub run_time: Duration,
}

impl CurationSettings {
    pub fn assessor(&self) -> AssessorIdentity {
        let masked = |url: &String| tacit_redact::mask(url).text;
        let (service, model) = match &self.outside {
            None => return AssessorIdentity::BuiltIn,
            Some(Outside::OpenAi { url, model, .. }) => (Service::OpenAi { url: masked(url) }, Some(model.clone())),
            Some(Outside::Claude { program, model }) => {
                (Service::Claude { program: program.display().to_string() }, model.clone())
            }
            Some(Outside::Codex { program, model, url }) => (
                Service::Codex { program: program.display().to_string(), url: url.as_ref().map(masked) },
                model.clone(),
            ),
        };
        AssessorIdentity::Outside { service, model }
    }

    /// Whether a person has agreed to curation by this assessor.
    pub fn is_allowed(&self, machine: &Machine) -> bool {
        machine.consent.allows(Switch::Curate, &self.assessor())
    }
}
