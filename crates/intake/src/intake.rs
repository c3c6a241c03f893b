//! Turns a statement into a command, checking and masking its texts.
//!
//! Invariant: a checkout starts being watched only after the input has been checked, so bad input leaves no event
//! behind.

use tacit_access::{Error, Place, Result};
use tacit_classify::leans_on_its_date;
use tacit_knowledge::{
    Bank, Citation, Command, Globs, Guard, Id, Kind, Privacy, Reach, Refusal, Remember, RestatePolicy, Review, Scope,
    Supersession, Time, limits,
};
use tacit_ledger::{Call, new_id, now};
use tacit_redact::mask;
use tacit_shell::{Severity, harm_in_text};
use tacit_sources::{FileIndex, Head};

use crate::write_path::WritePath;

/// Something to remember, as a caller said it.
#[derive(Clone, Debug, Default)]
pub struct StatementInput {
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
    /// The kind that a new learning gets if none is asked for. Unset, its text decides.
    pub reads_as: Option<Kind>,
    /// It came up in a conversation, so it reaches only its project unless a reach is asked for.
    pub picked_up: bool,
    /// Giving guards makes it a rule. A rule with none given gets the guards that its text implies.
    pub guards: Vec<Guard>,
    /// The person's own words, if an agent has reworded them.
    pub quote: Option<String>,
}

/// Where a caller wants a learning to apply, before the project is known.
#[derive(Clone, Debug)]
pub enum ReachChoice {
    Everywhere,
    /// The project in which the request is made.
    Here,
    /// Patterns from that project's root.
    Paths(Vec<String>),
    Bank,
}

/// Checks, masks and anchors the input of one request.
pub struct Intake<'a> {
    pub(crate) write_path: &'a WritePath,
    pub(crate) call: &'a Call,
    pub place: Place,
    /// How many secrets have been masked.
    pub secrets: usize,
    pub(crate) reported: Vec<Id>,
    pub(crate) file_index: Option<FileIndex<'a>>,
    pub(crate) head: Option<Head>,
}

impl<'a> Intake<'a> {
    pub fn new(write_path: &'a WritePath, call: &'a Call, place: Place) -> Self {
        Self { write_path, call, place, secrets: 0, reported: Vec::new(), file_index: None, head: None }
    }

    pub fn statement(&mut self, statement: StatementInput, restating: RestatePolicy) -> Result<Command> {
        Ok(Command::Remember(Box::new(self.remember(statement, restating)?)))
    }

    pub fn remember(&mut self, statement: StatementInput, restating: RestatePolicy) -> Result<Remember> {
        let text = self.text("the text", &statement.text)?;
        let key = statement.key.map(|key| checked_name("the key", key)).transpose()?;
        let bank = statement.bank.map(checked_bank).transpose()?;
        let mut scope = statement.scope;
        let mut supersedes = None;
        if let Some((earlier, because)) = statement.supersedes {
            let earlier = self.write_path.places.find(self.call, &earlier)?;
            scope.get_or_insert(earlier.scope());
            supersedes = Some(Supersession { earlier: earlier.id, because: self.text("the reason", &because)? });
        }
        let (reach, mut citations) = self.locate(statement.reach, &statement.cites)?;
        self.watch_if_repository()?;
        let kind = statement.kind.or((!statement.guards.is_empty()).then_some(Kind::Rule));
        let by_words = || if tacit_language::is_rule(&text) { Kind::Rule } else { Kind::Fact };
        let reads_as = kind.or(statement.reads_as).unwrap_or_else(by_words);
        let guards = match (reads_as, statement.guards.is_empty()) {
            (Kind::Rule, true) => self.guards_named_in(&text, None),
            (Kind::Fact, false) => return Err(only_rules_have_guards()),
            _ => self.guards(statement.guards, &[])?,
        };
        let quote = statement.quote.map(|quote| mask(&quote).text);
        let naming = if citations.is_empty() { self.naming(&text, None) } else { Default::default() };
        let stays_here = statement.picked_up || (self.place.privacy != Privacy::On && scope != Some(Scope::Org));
        let usual_reach = self.place.project().filter(|_| stays_here).map_or(Reach::Everywhere, Reach::Project);
        citations.extend(self.finish(naming.citations(reads_as, reach.as_ref().unwrap_or(&usual_reach)))?);
        // Statements from a file get no date and are not checked for conflicts, so loading it again changes nothing.
        let is_spoken = restating != RestatePolicy::IsRefused && key.is_none();
        let mut said = Remember {
            id: new_id(),
            scope: scope.unwrap_or(Scope::User),
            key,
            kind,
            guards,
            quote,
            reads_as,
            reach,
            usual_reach,
            lesson: None,
            review: self.review_of(&[&text]),
            bank,
            project: self.place.project(),
            at: statement.at.or_else(|| (is_spoken && leans_on_its_date(&text)).then(now)),
            citations,
            supersedes,
            erasure_digest: self.write_path.records.erasure_digest(&text),
            text,
            restating,
        };
        if is_spoken && said.supersedes.is_none() {
            self.resolve_conflicts(&mut said, statement.picked_up)?;
        }
        Ok(said)
    }

    /// The review that holds back an agent's advice until a person has read it, if the advice could do harm.
    pub fn review_of(&self, texts: &[&str]) -> Option<Review> {
        let harm = texts.iter().filter(|_| !self.call.caller.is_person()).filter_map(|text| harm_in_text(text)).max();
        harm.filter(|harm| harm.severity > Severity::Risky)
            .map(|harm| tacit_curation::review_of("what it advises", harm))
    }

    /// Resolves a reach and citations against the project. If either needs the project, its checkout becomes watched.
    pub fn locate(&mut self, reach: Option<ReachChoice>, cites: &[String]) -> Result<(Option<Reach>, Vec<Citation>)> {
        let citations = self.resolve(cites)?;
        let reach = match reach {
            None => None,
            Some(ReachChoice::Everywhere) => Some(Reach::Everywhere),
            Some(ReachChoice::Bank) => Some(Reach::Bank),
            Some(ReachChoice::Here) => Some(Reach::Project(self.project()?)),
            Some(ReachChoice::Paths(patterns)) => {
                let globs = Globs::parse(
                    Globs::parted(patterns)
                        .into_iter()
                        .map(|p| checked_name("a path pattern", p))
                        .collect::<Result<_>>()?,
                )?;
                Some(Reach::Paths(self.project()?, globs))
            }
        };
        Ok((reach, self.finish(citations)?))
    }

    /// The id of the request's project. The checkout becomes watched if it is not yet.
    pub fn project(&mut self) -> Result<Id> {
        match self.place.project().filter(|_| self.write_path.principal.is_on_server) {
            Some(named) => Ok(named),
            None => Ok(self.write_path.watch_place(self.call, &mut self.place)?.project),
        }
    }

    /// Watches the checkout, if there is one, so that the learning's origin can name its project. A plain folder
    /// becomes a project only when a caller asks for that.
    pub(crate) fn watch_if_repository(&mut self) -> Result<()> {
        self.place.root.is_some().then(|| self.project()).transpose().map(drop)
    }

    /// Trims a text, checks its length and masks it. `what` names it in an error.
    pub fn text(&mut self, what: &'static str, text: &str) -> Result<String> {
        limits::text(what, text.trim(), limits::TEXT)?;
        Ok(self.masked(text.trim()))
    }

    pub(crate) fn masked(&mut self, text: &str) -> String {
        let masked = mask(text);
        self.secrets += masked.secrets;
        masked.text
    }
}

pub(crate) fn only_rules_have_guards() -> Error {
    Refusal::BadGuard("only a rule can have one".into()).into()
}

/// Checks a name's length, and refuses one that holds a secret. Masking it could make two names the same.
pub fn checked_name(what: &'static str, name: String) -> Result<String> {
    limits::text(what, &name, limits::NAME)?;
    if mask(&name).secrets > 0 { Err(Error::SecretName(what)) } else { Ok(name) }
}

pub fn check_names<'a>(what: &'static str, names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    names.into_iter().try_for_each(|name| checked_name(what, name.clone()).map(drop))
}

pub fn checked_bank(bank: String) -> Result<Bank> {
    Ok(Bank::parse(&checked_name("the bank", bank)?)?)
}
