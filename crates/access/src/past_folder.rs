//! Finds the place of a past conversation, whose folder may be gone by now.

use std::path::{Path, PathBuf};

use tacit_knowledge::{Privacy, Project, ProjectMatch};
use tacit_ledger::{Call, new_id};

use crate::place::{Place, resolved};
use crate::places::Places;

pub enum PastFolder {
    /// `former_root` is set if the folder was in a checkout that is gone, for which the place's checkout stands in.
    Found {
        place: Box<Place>,
        former_root: Option<PathBuf>,
    },
    Off,
    /// It no longer exists, and nothing shows which project it was in.
    Gone,
}

impl Places {
    /// The folders in `moved_from` are known to have been checkouts of the project of `here`, or to have held some.
    pub fn past_folder(&self, call: &Call, folder: &Path, here: &Place, moved_from: &[PathBuf]) -> PastFolder {
        let (is_gone, privacy) = (!folder.is_dir(), here.machine.privacy_at(&resolved(folder)));
        let stand_in = is_gone.then(|| stand_in(folder, here, moved_from)).flatten();
        let place = self.place_holding(call, stand_in.as_ref().map_or(folder, |(_, root)| root));
        match place {
            _ if privacy == Privacy::Off => PastFolder::Off,
            Some(place) if place.privacy == Privacy::Off => PastFolder::Off,
            // What was private must not end up in a project that is not.
            Some(place) if !is_gone || (place.root.is_some() && place.privacy >= privacy) => {
                PastFolder::Found { place: Box::new(place), former_root: stand_in.map(|(former, _)| former) }
            }
            _ => PastFolder::Gone,
        }
    }

    /// Whether `other` is in the project of `here`, which need not be known yet. Outside every checkout, a folder
    /// counts with those beneath it.
    pub fn is_same_project(&self, here: &Place, other: &Place) -> bool {
        match (&here.root, &other.root) {
            (Some(_), Some(_)) if here.project().is_some() => here.project() == other.project(),
            (Some(own), Some(root)) => {
                let project = Project { id: new_id(), name: own.name(), aliases: self.aliases.of(own) };
                let kinship = || project.kinship(&self.aliases.of(root));
                own == root || kinship().is_some_and(|kinship| kinship != ProjectMatch::FirstOrigin)
            }
            (None, None) => here.folder.as_ref().zip(other.folder.as_ref()).is_some_and(|(a, b)| b.starts_with(a)),
            _ => false,
        }
    }
}

/// The root of the checkout that a folder was in, and that of a checkout of the same project which is still there.
fn stand_in(folder: &Path, here: &Place, moved_from: &[PathBuf]) -> Option<(PathBuf, PathBuf)> {
    if let Some((named, rest)) = moved_from.iter().find_map(|named| Some((named, folder.strip_prefix(named).ok()?))) {
        // The named folder was either the checkout itself, or one that held a worktree for each task.
        let root = here.root_path()?;
        return Some((if root.join(rest).is_dir() { named } else { folder }.into(), root.into()));
    }
    let watched = here.machine.checkouts.iter().filter(|checkout| folder.starts_with(&checkout.root));
    let former = watched.max_by_key(|checkout| &checkout.root).filter(|checkout| !checkout.root.is_dir())?;
    Some((former.root.clone(), here.checkout_of(former.project)?.root.clone()))
}
