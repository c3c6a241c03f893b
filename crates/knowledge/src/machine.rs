//! The state of the machine's stream: its user, consent, projects and checkouts.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::privacy::PrivacyChoices;
use crate::{Bank, Banks, Checkout, Consent, Id, MachineEvent, Membership, Pack, Project, User};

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
    /// The path is not studied, and wider studies leave it out.
    pub is_left_out: bool,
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
    /// Maps each merged project to the project that absorbed it.
    merged: BTreeMap<Id, Id>,
    pub(crate) privacy: PrivacyChoices,
    pub captures: BTreeMap<String, Capture>,
    pub studies: Vec<Study>,
    pub banks: Banks,
    pub membership: Option<Membership>,
    /// The team's projects, by the team's ids. They are removed together with the organisation's stream.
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
            MachineEvent::PrivacySet(project, privacy) => self.privacy.projects.extend([(*project, *privacy)]),
            MachineEvent::PatternSet(pattern, privacy) => self.privacy.set_pattern(pattern, *privacy),
            MachineEvent::ProjectsMerged { from, into } => self.merge(*from, *into),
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
        use MachineEvent::{PatternSet, PrivacySet, ProjectsMerged, Watched};
        if matches!(event, PatternSet(..) | PrivacySet(..) | ProjectsMerged { .. } | Watched(_)) {
            self.privacy.work_out(&self.checkouts);
        }
    }

    fn merge(&mut self, from: Id, into: Id) {
        let aliases = self.projects.remove(&from).map(|project| project.aliases).unwrap_or_default();
        self.projects.entry(into).and_modify(|project| project.add_aliases(aliases));
        let strictest = self.privacy.projects.remove(&from).max(self.privacy.projects.get(&into).copied());
        self.privacy.projects.extend(strictest.map(|privacy| (into, privacy)));
        let is_studied = |study: &Study| self.studies.iter().any(|own| (own.project, &own.path) == (into, &study.path));
        self.studies =
            self.studies.iter().filter(|study| study.project != from || !is_studied(study)).cloned().collect();
        let named = (self.checkouts.iter_mut().map(|checkout| &mut checkout.project))
            .chain(self.studies.iter_mut().map(|study| &mut study.project))
            .chain(self.banks.0.values_mut().flat_map(|choice| &mut choice.projects))
            .chain(self.merged.values_mut());
        named.filter(|project| **project == from).for_each(|project| *project = into);
        self.merged.insert(from, into);
    }

    pub fn merged(&self) -> &BTreeMap<Id, Id> {
        &self.merged
    }

    /// The id that a project has now. Observations keep the one that it had before a merge.
    pub fn current(&self, project: Id) -> Id {
        self.merged.get(&project).copied().unwrap_or(project)
    }

    /// The events that would give another machine these projects and choices.
    pub fn settings(&self) -> Vec<MachineEvent> {
        let projects = self.projects.values().cloned().map(MachineEvent::ProjectNamed);
        (projects.chain(self.checkouts.iter().cloned().map(MachineEvent::Watched)))
            .chain(self.privacy.projects.iter().map(|(project, privacy)| MachineEvent::PrivacySet(*project, *privacy)))
            .chain(self.patterns().iter().map(|(pattern, privacy)| MachineEvent::PatternSet(pattern.clone(), *privacy)))
            .chain(self.merged.iter().map(|(&from, &into)| MachineEvent::ProjectsMerged { from, into }))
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
        self.projects.get(&self.current(id)).or_else(|| self.team_projects.get(&id))
    }

    /// The local id for one of the team's projects. It differs only if the project existed here first.
    pub fn own_id_of(&self, teams: Id) -> Id {
        let alias = Project::team_alias(teams);
        self.projects.values().find(|project| project.aliases.contains(&alias)).map_or(teams, |project| project.id)
    }

    /// The team's record of a local project.
    pub fn teams_project(&self, own: Id) -> Option<&Project> {
        let aliases = self.projects.get(&own).map_or(&[][..], |project| &project.aliases);
        self.team_projects.values().find(|teams| teams.id == own || aliases.contains(&Project::team_alias(teams.id)))
    }

    /// Whether a person has left this document out of the study. A study of the document itself overrides its folder's.
    pub fn leaves_out(&self, study: &Study, document: &str) -> bool {
        let studied = Path::new(study.path.as_deref().unwrap_or_default());
        let left_out = self.studies.iter().filter(|other| other.is_left_out && other.project == study.project);
        (left_out.filter_map(|other| other.path.as_deref()))
            .any(|path| Path::new(document).starts_with(path) && Path::new(path).starts_with(studied))
    }

    pub fn checkout_at(&self, root: &Path) -> Option<&Checkout> {
        self.checkouts.iter().find(|checkout| checkout.root == root)
    }

    pub fn checkouts_of(&self, project: Id) -> impl Iterator<Item = &Checkout> {
        self.checkouts.iter().filter(move |checkout| checkout.project == project)
    }

    /// A plain folder stays the same project when `git init` is run in it.
    pub fn project_of_folder(&self, root: &Path) -> Option<&Project> {
        self.projects.get(&self.checkout_at(root).filter(|earlier| earlier.mark.is_none())?.project)
    }
}
