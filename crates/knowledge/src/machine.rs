//! What the machine's own stream adds up to: its user, consent, projects and checkouts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Consent, Id, MachineEvent, User};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub id: Id,
    pub name: String,
    /// Remotes, root commits and Git folders by which another checkout is recognised.
    pub aliases: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkout {
    pub id: Id,
    pub project: Id,
    pub root: PathBuf,
    /// Tells this repository from a later one in the same folder. `None` for a plain folder.
    pub mark: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub user: Option<User>,
    pub consent: Consent,
    pub projects: BTreeMap<Id, Project>,
    /// Oldest first, with at most one for each root.
    pub checkouts: Vec<Checkout>,
}

impl Machine {
    pub fn apply(&mut self, event: &MachineEvent) {
        match event {
            MachineEvent::Started(user) => self.user = Some(*user),
            MachineEvent::Granted { switch, terms } => drop(self.consent.0.insert(*switch, terms.clone())),
            MachineEvent::Revoked(switch) => drop(self.consent.0.remove(switch)),
            MachineEvent::ProjectNamed(project) => drop(self.projects.insert(project.id, project.clone())),
            MachineEvent::Watched(checkout) => match self.checkouts.iter_mut().find(|c| c.root == checkout.root) {
                Some(earlier) => *earlier = checkout.clone(),
                None => self.checkouts.push(checkout.clone()),
            },
        }
    }

    pub fn checkout_at(&self, root: &Path) -> Option<&Checkout> {
        self.checkouts.iter().find(|checkout| checkout.root == root)
    }

    pub fn checkouts_of(&self, project: Id) -> impl Iterator<Item = &Checkout> {
        self.checkouts.iter().filter(move |checkout| checkout.project == project)
    }

    /// The project that a checkout at `root` with these aliases belongs to, if it is a known one.
    pub fn project_for(&self, root: &Path, aliases: &[String]) -> Option<&Project> {
        let by_alias = || self.projects.values().find(|p| p.aliases.iter().any(|alias| aliases.contains(alias)));
        // A plain folder stays the same project when `git init` is run in it.
        let plain = self.checkout_at(root).filter(|earlier| earlier.mark.is_none());
        plain.and_then(|earlier| self.projects.get(&earlier.project)).or_else(by_alias)
    }
}
