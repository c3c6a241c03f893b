//! Turns what a caller sent into commands. Every text passes through here, and is checked and masked on the way.
//!
//! A checkout is watched only after the rest has been found good, so bad input leaves no event behind.

use std::collections::BTreeMap;

use tacit_knowledge::{
    Bank, Citation, Command, Edit, Ending, Globs, Id, Kind, Observation, Reach, Remember, Restating, Revision, Scope,
    Supersession, Time, erasure_digest, limits,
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
}

/// The intake of one request.
pub struct Intake<'a> {
    engine: &'a Engine,
    call: &'a Call,
    pub place: Place,
    /// How many secrets have been masked.
    pub secrets: usize,
}

impl<'a> Intake<'a> {
    pub fn new(engine: &'a Engine, call: &'a Call, place: Place) -> Self {
        Self { engine, call, place, secrets: 0 }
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

    pub fn report(&mut self, report: Report) -> Result<Submission> {
        // The caller's id makes it safe to send a report twice.
        let request = report.call.as_ref().map(|call| {
            let within =
                [&report.conversation, &report.subagent].map(|name| name.as_deref().unwrap_or_default().as_bytes());
            Id::derive(&[b"observation", &self.call.caller.user.id.0, within[0], within[1], call.as_bytes()])
        });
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
            ending: report.ending,
            at: report.at.unwrap_or_else(now),
            call: report.call.map(|call| self.label("the id", &call)).transpose()?,
            conversation: report.conversation.map(|id| self.label("the conversation", &id)).transpose()?,
            subagent: report.subagent.map(|id| self.label("the subagent", &id)).transpose()?,
            project: None,
            checkout: None,
            bank: report.bank.map(bank).transpose()?,
            input: report.input.map(|input| shortened(self.masked(&input))),
            error: report.error.map(|error| shortened(self.masked(&error))),
            note: report.note.map(|note| shortened(self.masked(&note))),
            attributes,
        };
        self.watch_if_repository()?;
        (observation.project, observation.checkout) = self.place.checkout.as_ref().map(|c| (c.project, c.id)).unzip();
        Ok(Submission { command: Command::Observe(Box::new(observation)), request })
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
fn name(what: &'static str, name: String) -> Result<String> {
    limits::text(what, &name, limits::NAME)?;
    if mask(&name).secrets > 0 { Err(Error::SecretName(what)) } else { Ok(name) }
}

fn bank(bank: String) -> Result<Bank> {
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
