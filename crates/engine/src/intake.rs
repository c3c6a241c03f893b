//! Turns what a caller sent into commands. Every text passes through here, and is checked and masked on the way.
//!
//! A checkout is watched only after the rest has been found good, so bad input leaves no event behind.

use std::collections::BTreeMap;

use tacit_curation::capture::{self, RawCall};
use tacit_knowledge::{
    Bank, Citation, Command, Edit, Ending, Globs, Id, Kind, Observation, Reach, Remember, Restating, Revision, Scope,
    Supersession, Time, ToolClass, erasure_digest, limits,
};
use tacit_redact::{mask, mask_named};

use crate::engine::{new_id, now};
use crate::place::Place;
use crate::writer::Submission;
use crate::{Call, Engine, Error, Result};

/// Something to remember, as a caller said it.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub text: String,
    pub key: Option<String>,
    pub kind: Option<Kind>,
    pub scope: Option<Scope>,
    pub reach: Option<ReachChoice>,
    pub bank: Option<String>,
    pub at: Option<Time>,
    pub cites: Vec<String>,
    /// The id of the learning that it replaces, and why.
    pub supersedes: Option<(String, String)>,
}

#[derive(Clone, Debug)]
pub enum ReachChoice {
    Everywhere,
    /// The project in which the request is made.
    Here,
    /// Patterns from that project's root.
    Paths(Vec<String>),
    Bank,
}

/// The fields of a learning to change.
#[derive(Clone, Debug, Default)]
pub struct Amendment {
    pub text: Option<String>,
    pub kind: Option<Kind>,
    pub reach: Option<ReachChoice>,
    pub bank: Option<String>,
    pub cites: Option<Vec<String>>,
    pub active: Option<bool>,
}

/// What happened, as a caller reported it.
#[derive(Clone, Debug)]
pub struct Report {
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

/// The intake of one request.
pub struct Intake<'a> {
    engine: &'a Engine,
    call: &'a Call,
    pub place: Place,
    /// How many secrets have been masked.
    pub secrets: usize,
    reported: Vec<Id>,
}

impl<'a> Intake<'a> {
    pub fn new(engine: &'a Engine, call: &'a Call, place: Place) -> Self {
        Self { engine, call, place, secrets: 0, reported: Vec::new() }
    }

    pub fn statement(&mut self, statement: Statement, restating: Restating) -> Result<Command> {
        let text = self.text("the text", &statement.text)?;
        let key = statement.key.map(|key| name("the key", key)).transpose()?;
        let bank = statement.bank.map(bank).transpose()?;
        let mut scope = statement.scope;
        let mut supersedes = None;
        if let Some((earlier, because)) = statement.supersedes {
            let earlier = self.engine.find(self.call, &earlier)?;
            scope.get_or_insert(earlier.scope());
            supersedes = Some(Supersession { earlier: earlier.id, because: self.text("the reason", &because)? });
        }
        let (reach, citations) = self.locate(statement.reach, &statement.cites)?;
        self.watch_if_repository()?;
        Ok(Command::Remember(Box::new(Remember {
            id: new_id(),
            scope: scope.unwrap_or(Scope::User),
            key,
            kind: statement.kind,
            reads_as: statement.kind.unwrap_or_else(|| tacit_classify::kind_of(&text)),
            reach,
            bank,
            project: self.place.project(),
            at: statement.at,
            citations,
            supersedes,
            erasure_digest: erasure_digest(self.engine.log.erasure_key(), &text),
            text,
            restating,
        })))
    }

    pub fn amendment(&mut self, id: Id, amendment: Amendment) -> Result<Command> {
        let text = amendment.text.map(|text| self.text("the text", &text)).transpose()?;
        let bank = amendment.bank.map(bank).transpose()?;
        let (reach, citations) = self.locate(amendment.reach, amendment.cites.as_deref().unwrap_or_default())?;
        let revision = Revision { text, kind: amendment.kind, reach, bank, at: None };
        Ok(Command::Edit(
            id,
            Edit { revision, citations: amendment.cites.map(|_| citations), active: amendment.active },
        ))
    }

    pub fn report(&mut self, mut report: Report) -> Result<Submission> {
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
        limits::count("attributes", report.attributes.len(), limits::ATTRIBUTES)?;
        let mut attributes = BTreeMap::new();
        for (name, value) in report.attributes {
            let masked = mask_named(&name, &value);
            self.secrets += masked.secrets;
            attributes.insert(self.label("an attribute's name", &name)?, shortened(masked.text));
        }
        let mut observation = Observation {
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
            bank: report.bank.map(bank).transpose()?,
            input: report.input.map(|input| shortened(self.masked(&input))),
            // Masked before it is trimmed, while a private key is whole, and after, when no colour splits a token.
            error: report
                .error
                .and_then(|error| capture::trimmed(&self.masked(&error)))
                .map(|e| shortened(self.masked(&e))),
            note: report.note.map(|note| shortened(self.masked(&note))),
            attributes,
        };
        self.watch_if_repository()?;
        (observation.project, observation.checkout) = self.place.checkout.as_ref().map(|c| (c.project, c.id)).unzip();
        self.reported.push(observation.id);
        Ok(Submission { command: Command::Observe(Box::new(observation)), request })
    }

    /// Settles how the call ended, and leaves in the report only what may be kept. Also says whether it was inferred.
    fn capture(&self, report: &mut Report) -> (ToolClass, bool) {
        let machine = &self.place.machine;
        let mut class = capture::profile_of(&report.tool).map(|profile| profile.class).unwrap_or_default();
        let is_turned_off =
            machine.captures.get(&report.tool.to_lowercase()).is_some_and(|chosen| chosen.keeps_nothing());
        let (mut output, mut keeps_errors) = (None, true);
        if let Some(raw) = report.raw.take() {
            let script = |path: &str| {
                tacit_sources::text_of(path, self.place.folder.as_ref()?, &self.place.root_or_folder().ok()?.path)
            };
            let kept = capture::keep(&report.tool, &raw, machine, script);
            report.tool = kept.tool.unwrap_or(std::mem::take(&mut report.tool));
            report.input = report.input.take().or(kept.input);
            report.bank = report.bank.take().or(kept.bank);
            report.attributes.extend(kept.attributes);
            (class, keeps_errors, output) = (kept.class, kept.keeps_errors, raw.output);
        }
        if let Some(status) = report.exit_status.filter(|_| report.ending == Ending::Unknown) {
            report.ending = if status == 0 { Ending::Succeeded } else { Ending::Failed };
        }
        let failing_status = report.exit_status.filter(|status| *status != 0 && class == ToolClass::Shell);
        report.attributes.extend(failing_status.map(|status| ("exit_status".into(), status.to_string())));

        let said = output.as_deref().or(report.error.as_deref());
        let inferred;
        (report.ending, inferred) = capture::ending(report.ending, class, report.input.as_deref(), said);
        report.error = report.error.take().or(output.filter(|_| keeps_errors && report.ending == Ending::Failed));
        if is_turned_off {
            (report.input, report.error, report.note, report.attributes) = Default::default();
        }
        (class, inferred)
    }

    /// The observation that a finding disputes, by Tacit's id for it or by the caller's.
    fn earlier_observation(&self, ids: [Option<Id>; 2], named: &str) -> Result<Id> {
        let is_kept = |id: &Id| self.engine.log.about(*id).is_ok_and(|events| !events.is_empty());
        // The caller's id may be that of an earlier line of this same request, which is not in the log yet.
        ids[0]
            .filter(is_kept)
            .or(ids[1].filter(|id| is_kept(id) || self.reported.contains(id)))
            .ok_or_else(|| Error::UnknownObservation(mask(named).text))
    }

    /// Resolves what depends on the project, and watches the checkout if anything does.
    fn locate(&mut self, reach: Option<ReachChoice>, cites: &[String]) -> Result<(Option<Reach>, Vec<Citation>)> {
        limits::count("citations", cites.len(), limits::CITATIONS)?;
        let mut citations = Vec::new();
        for cite in cites {
            limits::text("a citation", cite, limits::TEXT)?;
            let root = self.place.root_or_folder()?;
            // The project may have no id yet. It is filled in below.
            let mut citation = tacit_sources::resolve(cite, self.place.folder()?, &root.path, Id([0; 16]))?;
            citation.anchor.commit = root.commit();
            citation.text = mask(&citation.text).text;
            citation.partial |= citation.text.len() > limits::CITED_TEXT;
            citation.text.truncate(citation.text.floor_char_boundary(limits::CITED_TEXT));
            citations.push(citation);
        }
        let reach = match reach {
            None => None,
            Some(ReachChoice::Everywhere) => Some(Reach::Everywhere),
            Some(ReachChoice::Bank) => Some(Reach::Bank),
            Some(ReachChoice::Here) => Some(Reach::Project(self.project()?)),
            Some(ReachChoice::Paths(patterns)) => {
                let globs =
                    Globs::parse(patterns.into_iter().map(|p| name("a path pattern", p)).collect::<Result<_>>()?)?;
                Some(Reach::Paths(self.project()?, globs))
            }
        };
        for citation in &mut citations {
            citation.anchor.project = self.project()?;
        }
        Ok((reach, citations))
    }

    fn project(&mut self) -> Result<Id> {
        Ok(self.engine.watch_place(self.call, &mut self.place)?.project)
    }

    /// So that the origin can name the project. A plain folder is one only when someone says so.
    fn watch_if_repository(&mut self) -> Result<()> {
        self.place.root.is_some().then(|| self.project()).transpose().map(drop)
    }

    fn text(&mut self, what: &'static str, text: &str) -> Result<String> {
        limits::text(what, text.trim(), limits::TEXT)?;
        Ok(self.masked(text.trim()))
    }

    fn label(&mut self, what: &'static str, label: &str) -> Result<String> {
        limits::text(what, label, limits::NAME)?;
        Ok(self.masked(label))
    }

    fn masked(&mut self, text: &str) -> String {
        let masked = mask(text);
        self.secrets += masked.secrets;
        masked.text
    }
}

/// Masking would make two names the same, so one that holds a secret is refused.
pub fn name(what: &'static str, name: String) -> Result<String> {
    limits::text(what, &name, limits::NAME)?;
    if mask(&name).secrets > 0 { Err(Error::SecretName(what)) } else { Ok(name) }
}

pub fn bank(bank: String) -> Result<Bank> {
    Ok(Bank::parse(&name("the bank", bank)?)?)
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
