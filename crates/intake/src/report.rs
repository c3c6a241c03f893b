//! Turns a report of what happened into an observation, keeping only what its tool has opted in.

use std::collections::BTreeMap;

use tacit_access::{Error, Place, Result};
use tacit_curation::capture;
use tacit_curation::capture::RawCall;
use tacit_curation::ending::{ReportedCall, settle};
use tacit_curation::target::Targets;
use tacit_knowledge::{Command, Ending, Id, Observation, Privacy, Refusal, Time, ToolClass, limits};
use tacit_ledger::{Submission, new_id, now};
use tacit_redact::{Secrets, mask, mask_named};

use crate::intake::{Intake, checked_bank};

/// What happened, as a caller reported it.
#[derive(Clone, Debug)]
pub struct ToolReport {
    pub tool: String,
    pub ending: Ending,
    pub call: Option<String>,
    pub conversation: Option<String>,
    pub subagent: Option<String>,
    pub at: Option<Time>,
    pub bank: Option<String>,
    pub input: Option<String>,
    pub error: Option<String>,
    pub note: Option<String>,
    pub attributes: BTreeMap<String, String>,
    /// The id of an earlier call, whose success this shows not to have been one.
    pub disputes: Option<String>,
    /// The call as an agent saw it. The tool's capture profile decides what is kept of it.
    pub raw: Option<RawCall>,
    pub exit_status: Option<i32>,
}

/// Keeps both ends of a long detail: a compiler's first error, and a traceback's last line.
fn shortened(detail: String) -> String {
    if detail.len() <= limits::DETAIL {
        return detail;
    }
    let (head, tail) =
        (detail.floor_char_boundary(limits::DETAIL / 2), detail.ceil_char_boundary(detail.len() - limits::DETAIL / 2));
    format!("{}\n[{} bytes left out]\n{}", &detail[..head], tail - head, &detail[tail..])
}

impl Intake<'_> {
    /// Turns a report into a command that records it, in the project that the call acted on. `files` are those that
    /// it touched.
    pub fn report(&mut self, report: ToolReport, files: &[String]) -> Result<Submission> {
        let elsewhere = self.write_path.places.place_of_call(self.call, &self.place, || report.targets(files));
        let mut observation = self.observation(report)?;
        match elsewhere {
            Some(place) => Intake::new(self.write_path, self.call, place).adopt(&mut observation, &self.place)?,
            None => self.locate_observation(&mut observation)?,
        }
        self.reported.push(observation.id);
        let request = observation.call.as_ref().map(|_| observation.id);
        Ok(Submission { command: Command::Observe(Box::new(observation)), request })
    }

    /// Fills in the observation's project and checkout. This may start watching the checkout.
    pub fn locate_observation(&mut self, observation: &mut Observation) -> Result<()> {
        if self.place.privacy == Privacy::Off {
            return Err(Refusal::ProjectOff.into());
        }
        self.watch_if_repository()?;
        (observation.project, observation.checkout) =
            (self.place.project(), self.place.checkout.as_ref().map(|c| c.id));
        Ok(())
    }

    /// Like [`Self::locate_observation`], for a call that was made in `start` but acted on this intake's place.
    pub fn adopt(&mut self, observation: &mut Observation, start: &Place) -> Result<()> {
        if let Some(folder) = start.folder.as_ref().and_then(|folder| folder.to_str()) {
            let from_root = self.place.path_from_root(folder).unwrap_or_else(|| folder.into());
            let is_kept = observation.class == ToolClass::Shell && observation.input.is_some() && !from_root.is_empty();
            observation.folder = is_kept.then(|| self.masked(&from_root));
        }
        self.locate_observation(observation)
    }

    /// Builds the observation from the parts of a report that may be kept. Nothing is written.
    pub fn observation(&mut self, mut report: ToolReport) -> Result<Observation> {
        // The caller's id makes it safe to send a report twice.
        let id_of = |call: &String| {
            let within =
                [&report.conversation, &report.subagent].map(|name| name.as_deref().unwrap_or_default().as_bytes());
            Id::derive(&[b"observation", &self.call.caller.user.id.0, within[0], within[1], call.as_bytes()])
        };
        let request = report.call.as_ref().map(id_of);
        let disputes = report
            .disputes
            .as_ref()
            .map(|earlier| self.earlier_observation([Id::parse(earlier), Some(id_of(earlier))], earlier))
            .transpose()?;
        let (class, inferred) = self.capture(&mut report);
        let folder = self
            .place
            .path_from_root(".")
            .filter(|folder| !folder.is_empty() && class == ToolClass::Shell && report.input.is_some());
        limits::count("attributes", report.attributes.len(), limits::ATTRIBUTES)?;
        let input = Secrets::of(report.input.as_deref().unwrap_or_default());
        let mut attributes = BTreeMap::new();
        for (name, value) in report.attributes {
            let masked = mask_named(&name, &value);
            self.secrets += masked.secrets;
            attributes.insert(self.label("an attribute's name", &name)?, shortened(masked.text));
        }
        Ok(Observation {
            id: request.unwrap_or_else(new_id),
            tool: self.label("the tool's name", &report.tool)?,
            class,
            ending: report.ending,
            inferred,
            disputes,
            at: report.at.unwrap_or_else(now),
            call: report.call.map(|call| self.label("the id", &call)).transpose()?,
            conversation: report.conversation.map(|id| self.label("the conversation", &id)).transpose()?,
            subagent: report.subagent.map(|id| self.label("the subagent", &id)).transpose()?,
            project: None,
            checkout: None,
            folder: folder.map(|folder| self.masked(&folder)),
            bank: report.bank.map(checked_bank).transpose()?,
            input: report.input.map(|input| shortened(self.masked(&input))),
            // It is masked twice. Trimming could cut a private key in half, so once before. Colour codes can split a
            // token, and trimming removes them, so once after.
            error: report
                .error
                .and_then(|error| capture::trimmed(&self.masked_beside(&error, &input)))
                .map(|error| shortened(self.masked_beside(&error, &input))),
            note: report.note.map(|note| shortened(self.masked_beside(&note, &input))),
            attributes,
        })
    }

    /// Decides how the call ended, and removes from the report what may not be kept. Returns the tool's class, and
    /// whether the ending was inferred.
    fn capture(&self, report: &mut ToolReport) -> (ToolClass, bool) {
        let machine = &self.place.machine;
        let mut class = capture::profile_of(&report.tool).map(|profile| profile.class).unwrap_or_default();
        let is_turned_off =
            machine.captures.get(&report.tool.to_lowercase()).is_some_and(|chosen| chosen.keeps_nothing());
        let (mut output, mut keeps_errors) = (None, true);
        if let Some(raw) = report.raw.take() {
            let script = |path: &str| {
                let root = self.place.root_or_folder().ok()?;
                self.write_path
                    .places
                    .source_cache
                    .view(&root, self.place.began)
                    .text_of(path, self.place.folder.as_ref()?)
            };
            let kept = capture::keep(&report.tool, &raw, machine, script);
            report.tool = kept.tool.unwrap_or(std::mem::take(&mut report.tool));
            report.input = report.input.take().or(kept.input);
            report.bank = report.bank.take().or(kept.bank);
            report.attributes.extend(kept.attributes);
            (class, keeps_errors, output) = (kept.class, kept.keeps_errors, raw.output);
        }
        if class == ToolClass::Shell {
            report.input = report.input.take().map(|line| tacit_shell::Line::without_here_documents(&line));
        }
        if let Some(status) = report.exit_status.filter(|_| report.ending == Ending::Unknown) {
            report.ending = if status == 0 { Ending::Succeeded } else { Ending::Failed };
        }
        let failing_status = report.exit_status.filter(|status| *status != 0 && class == ToolClass::Shell);
        report.attributes.extend(failing_status.map(|status| ("exit_status".into(), status.to_string())));

        let said = output.as_deref().or(report.error.as_deref());
        let command = report.input.as_deref().filter(|_| class == ToolClass::Shell);
        let settled =
            settle(ReportedCall { ending: report.ending, exit_status: report.exit_status, command, output: said });
        let (was_failure, inferred) = (report.ending == Ending::Failed, settled.inferred);
        report.ending = settled.ending;
        let read = settled.error.or(output).filter(|_| keeps_errors && report.ending == Ending::Failed);
        report.error = report.error.take().filter(|_| !was_failure || report.ending == Ending::Failed).or(read);
        if is_turned_off {
            (report.input, report.error, report.note, report.attributes) = Default::default();
        }
        (class, inferred)
    }

    /// The observation that a report disputes, named by Tacit's id or by the caller's.
    fn earlier_observation(&self, ids: [Option<Id>; 2], named: &str) -> Result<Id> {
        let is_kept = |id: &Id| self.write_path.records.own_observation(*id).is_ok_and(|found| found.is_some());
        // The caller's id may be that of an earlier line of this same request, which is not in the log yet.
        ids[0]
            .filter(is_kept)
            .or(ids[1].filter(|id| is_kept(id) || self.reported.contains(id)))
            .ok_or_else(|| Error::UnknownObservation(mask(named).text))
    }

    /// Masks a text, including any secrets that were found in the call's input.
    fn masked_beside(&mut self, text: &str, input: &Secrets) -> String {
        let masked = input.mask(text);
        self.secrets += masked.secrets;
        masked.text
    }

    fn label(&mut self, what: &'static str, label: &str) -> Result<String> {
        limits::text(what, label, limits::NAME)?;
        Ok(self.masked(label))
    }
}

impl ToolReport {
    /// The paths that the call acts on, whether or not its input may be kept. `files` are those that it touched.
    pub fn targets(&self, files: &[String]) -> Targets {
        let input = self.input.clone().or_else(|| capture::input_of(&self.tool, self.raw.as_ref()?));
        Targets::of(&self.tool, input.as_deref(), files)
    }
}
