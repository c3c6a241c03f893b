//! What a person allows: the three switches, and what is kept of each tool.

use std::sync::Arc;

use tacit_access::{Records, Result, Writer};
use tacit_curation::capture::profile_of;
use tacit_intake::checked_name;
use tacit_knowledge::{Capture, Command, Switch};
use tacit_ledger::{Call, Submission};

use crate::settings::EngineSettings;

/// Grants and revokes consent, and sets what is captured from each tool.
pub struct Permissions {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) records: Arc<Records>,
    pub(crate) writer: Arc<Writer>,
}

impl Permissions {
    /// `terms` are those that the person was shown.
    pub fn grant(&self, call: &Call, switch: Switch, terms: String) -> Result<()> {
        self.writer
            .submit(call, Submission::new(Command::Grant(switch, terms, self.settings.curation.assessor())))
            .map(drop)
    }

    pub fn revoke(&self, call: &Call, switch: Switch) -> Result<()> {
        self.writer.submit(call, Submission::new(Command::Revoke(switch))).map(drop)
    }

    pub fn set_capture(&self, call: &Call, mut capture: Capture) -> Result<()> {
        capture.tool = checked_name("the tool's name", capture.tool.to_lowercase())?;
        tacit_knowledge::limits::count(
            "fields",
            capture.input.len() + capture.attributes.len(),
            tacit_knowledge::limits::ATTRIBUTES,
        )?;
        capture
            .input
            .iter()
            .chain(&capture.attributes)
            .try_for_each(|field| checked_name("a field's name", field.clone()).map(drop))?;
        // A choice for one tool comes before its profile's, so turning the profile off has to drop it.
        let is_covered = |own: &&Capture| {
            let is_of_profile = profile_of(&own.tool).is_some_and(|profile| profile.name == capture.tool);
            capture.keeps_nothing() && own.tool != capture.tool && !own.keeps_nothing() && is_of_profile
        };
        let machine = self.records.machine();
        let covered = machine.captures.values().filter(is_covered).map(|own| Command::ResetCapture(own.tool.clone()));
        let commands = [Command::SetCapture(capture.clone())].into_iter().chain(covered);
        self.writer.submit_each(call, commands.collect())
    }

    pub fn reset_capture(&self, call: &Call, tool: &str) -> Result<()> {
        self.writer.submit(call, Submission::new(Command::ResetCapture(tool.to_lowercase()))).map(drop)
    }
}
