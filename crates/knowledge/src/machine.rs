//! What the machine's own stream adds up to: its user, consent, projects and checkouts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Bank, Banks, Consent, Id, MachineEvent, Membership, Origin, Pack, User};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub id: Id,
    pub name: String,
    /// Remotes, root commits and Git folders by which another checkout is recognised.
    pub aliases: Vec<String>,
}

impl Project {
    pub fn add_aliases(&mut self, aliases: impl IntoIterator<Item = String>) {
        for alias in aliases {
            if !self.aliases.contains(&alias) {
                self.aliases.push(alias);
            }
        }
    }

    /// Whether an alias is the same in every clone, on any machine.
    pub fn is_portable(alias: &str) -> bool {
        alias.starts_with("remote:") || alias.starts_with("root:")
    }

    pub(crate) fn team_alias(teams: Id) -> String {
        format!("team:{teams}")
    }

    pub fn has_any(&self, aliases: &[String]) -> bool {
        self.aliases.iter().any(|alias| aliases.contains(alias))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    pub id: Id,
    pub project: Id,
    pub root: PathBuf,
    /// Tells this repository from a later one in the same folder. `None` for a plain folder.
    pub mark: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Privacy {
    #[default]
    On,
    /// Nothing from it crosses to another project, or goes to an outside assessor.
    Private,
    /// Nothing is observed, learned or recalled in it.
    Off,
}

/// A person's choice of what is kept of one tool's calls. With nothing chosen, only that it ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    pub tool: String,
    /// The arguments that say what was asked for. `*` is all of them.
    pub input: Vec<String>,
    /// The arguments that are kept as circumstances.
    pub attributes: Vec<String>,
    pub errors: bool,
    pub bank: Option<Bank>,
}

impl Capture {
    pub fn keeps_nothing(&self) -> bool {
        self.input.is_empty() && self.attributes.is_empty() && !self.errors
    }
}

/// Documents that are studied again whenever they change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Study {
    pub project: Id,
    /// A file or a folder, from the checkout's root. `None` is the instruction files, READMEs and decision records.
    pub path: Option<String>,
    pub everywhere: bool,
    /// An agent's study goes on only while `remember` is on.
    pub is_persons: bool,
}

impl Study {
    pub fn is_of_the_same(&self, other: &Self) -> bool {
        (self.project, &self.path) == (other.project, &other.path)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub user: Option<User>,
    pub consent: Consent,
    pub projects: BTreeMap<Id, Project>,
    /// Oldest first, with at most one for each root.
    pub checkouts: Vec<Checkout>,
    privacy: BTreeMap<Id, Privacy>,
    pub captures: BTreeMap<String, Capture>,
    pub studies: Vec<Study>,
    pub banks: Banks,
    pub membership: Option<Membership>,
    /// From the organisation's stream, by its own ids. They go when that stream does, as a pack goes with its own.
    pub team_projects: BTreeMap<Id, Project>,
    pub packs: BTreeMap<Id, Pack>,
}

impl Machine {
    pub fn apply(&mut self, event: &MachineEvent) {
        match event {
            MachineEvent::Started(user) => self.user = Some(*user),
            MachineEvent::MembershipSet(membership) => self.membership.clone_from(membership),
            MachineEvent::TeamProjectNamed(project) => drop(self.team_projects.insert(project.id, project.clone())),
            MachineEvent::PackInstalled(pack) => drop(self.packs.insert(Pack::id_of(&pack.name), pack.clone())),
            MachineEvent::Granted { switch, terms } => drop(self.consent.0.insert(*switch, terms.clone())),
            MachineEvent::Revoked(switch) => drop(self.consent.0.remove(switch)),
            MachineEvent::ProjectNamed(project) => drop(self.projects.insert(project.id, project.clone())),
            MachineEvent::PrivacySet(project, privacy) => self.privacy.extend([(*project, *privacy)]),
            MachineEvent::CaptureSet(capture) => drop(self.captures.insert(capture.tool.clone(), capture.clone())),
            MachineEvent::CaptureReset(tool) => drop(self.captures.remove(tool)),
            MachineEvent::BankSet(bank, choice) if *choice == Default::default() => drop(self.banks.0.remove(bank)),
            MachineEvent::BankSet(bank, choice) => drop(self.banks.0.insert(bank.clone(), choice.clone())),
            MachineEvent::StudyStarted(study) => {
                self.studies.retain(|earlier| !earlier.is_of_the_same(study));
                self.studies.push(study.clone());
            }
            MachineEvent::StudyStopped(study) => self.studies.retain(|earlier| !earlier.is_of_the_same(study)),
            MachineEvent::Watched(checkout) => match self.checkouts.iter_mut().find(|c| c.root == checkout.root) {
                Some(earlier) => *earlier = checkout.clone(),
                None => self.checkouts.push(checkout.clone()),
            },
        }
    }

    /// The events that would give another machine these projects and choices.
    pub fn settings(&self) -> Vec<MachineEvent> {
        let projects = self.projects.values().cloned().map(MachineEvent::ProjectNamed);
        (projects.chain(self.checkouts.iter().cloned().map(MachineEvent::Watched)))
            .chain(self.privacy.iter().map(|(project, privacy)| MachineEvent::PrivacySet(*project, *privacy)))
            .chain(self.captures.values().cloned().map(MachineEvent::CaptureSet))
            .chain(self.studies.iter().cloned().map(MachineEvent::StudyStarted))
            .chain(self.banks.0.iter().map(|(bank, choice)| MachineEvent::BankSet(bank.clone(), choice.clone())))
            .collect()
    }

    /// This machine's projects, and then its team's.
    pub fn all_projects(&self) -> impl Iterator<Item = &Project> {
        self.projects.values().chain(self.team_projects.values())
    }

    pub fn project(&self, id: Id) -> Option<&Project> {
        self.projects.get(&id).or_else(|| self.team_projects.get(&id))
    }

    /// This machine's id for one of the team's projects. It is the team's own, unless the project was here first.
    pub fn own_id_of(&self, teams: Id) -> Id {
        let alias = Project::team_alias(teams);
        self.projects.values().find(|project| project.aliases.contains(&alias)).map_or(teams, |project| project.id)
    }

    /// What the team knows of one of this machine's projects.
    pub fn teams_project(&self, own: Id) -> Option<&Project> {
        let aliases = self.projects.get(&own).map_or(&[][..], |project| &project.aliases);
        self.team_projects.values().find(|teams| teams.id == own || aliases.contains(&Project::team_alias(teams.id)))
    }

    pub fn privacy(&self, project: Option<Id>) -> Privacy {
        project.and_then(|project| self.privacy.get(&project)).copied().unwrap_or_default()
    }

    /// Whether a learning may be used in the project `here`. What was learned in a private project stays in it, but
    /// what a person said goes where they sent it.
    pub fn may_cross(&self, origin: &Origin, here: Option<Id>) -> bool {
        origin.caller.is_person() || origin.project == here || self.privacy(origin.project) == Privacy::On
    }

    pub fn checkout_at(&self, root: &Path) -> Option<&Checkout> {
        self.checkouts.iter().find(|checkout| checkout.root == root)
    }

    pub fn checkouts_of(&self, project: Id) -> impl Iterator<Item = &Checkout> {
        self.checkouts.iter().filter(move |checkout| checkout.project == project)
    }

    /// The project that a checkout at `root` with these aliases belongs to, if it is a known one.
    pub fn project_for(&self, root: &Path, aliases: &[String]) -> Option<&Project> {
        let by_alias = || self.all_projects().find(|project| project.has_any(aliases));
        // A plain folder stays the same project when `git init` is run in it.
        let plain = self.checkout_at(root).filter(|earlier| earlier.mark.is_none());
        plain.and_then(|earlier| self.projects.get(&earlier.project)).or_else(by_alias)
    }
}
