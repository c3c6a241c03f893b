//! Finds the place that a tool's call belongs to, wherever its agent was started.

use std::path::{Path, PathBuf};

use tacit_curation::target::Targets;
use tacit_knowledge::Privacy;
use tacit_ledger::Call;

use crate::Result;
use crate::place::{Place, resolved};
use crate::places::Places;

/// How many of a call's files are looked up in other projects.
const MOST_FILES: usize = 16;

impl Places {
    /// The place that a tool call acts on, or `None` if that is `start`, where it was made. A call that touches a
    /// folder with stricter privacy belongs to that folder.
    pub fn place_of_call(&self, call: &Call, start: &Place, targets: impl FnOnce() -> Targets) -> Option<Place> {
        let folder = start.folder.as_deref().filter(|_| start.privacy != Privacy::Off)?;
        let targets = targets();
        let elsewhere =
            |path: &PathBuf| self.place_holding(call, &absolute(folder, path)).filter(|place| place.root != start.root);

        if !start.machine.is_all_on() {
            let covered = targets.named.iter().map(|path| absolute(folder, path)).filter_map(|path| {
                let privacy = Some(start.machine.privacy_at(&path)).filter(|privacy| *privacy > start.privacy)?;
                let mut place = self.place_holding(call, &path)?;
                // If a pattern covers a file but not its folder, no private project can hold the call, so it counts as
                // off.
                place.privacy = if place.privacy < privacy { Privacy::Off } else { place.privacy };
                Some(place)
            });
            let moved_to =
                targets.folders.iter().chain(&targets.main).filter(|path| *path != Path::new("")).filter_map(elsewhere);
            let strictest =
                covered.chain(moved_to).filter(|place| place.privacy > start.privacy).max_by_key(|place| place.privacy);
            if strictest.is_some() {
                return strictest;
            }
        }
        let main = targets
            .main
            .as_ref()
            .and_then(elsewhere)
            .filter(|main| main.root.is_some() && main.privacy >= start.privacy)?;
        // Reading a file of some installed repository does not make that a project.
        let is_other = main.project().map_or(!targets.only_looks, |project| Some(project) != start.project());
        is_other.then_some(main)
    }

    /// The checkouts besides `own` in which learnings cite one of the files. A submodule's file is in two.
    pub fn places_citing(&self, call: &Call, own: &Place, files: &[PathBuf]) -> Result<Vec<Place>> {
        let mut places: Vec<Place> = Vec::new();
        for file in files.iter().take(MOST_FILES) {
            for checkout in own.machine.checkouts.iter().filter(|checkout| Some(*checkout) != own.checkout.as_ref()) {
                let Some(path) = file.strip_prefix(&checkout.root).ok().and_then(Path::to_str) else { continue };
                let is_cited = self.records.views().store.citing(checkout.project, path).next().transpose()?.is_some();
                if is_cited && places.iter().all(|place| place.checkout.as_ref() != Some(checkout)) {
                    places.extend(self.place_holding(call, &checkout.root));
                }
            }
        }
        Ok(places)
    }

    pub fn place_holding(&self, call: &Call, path: &Path) -> Option<Place> {
        self.place(call, Some(path.ancestors().find(|folder| folder.is_dir())?)).ok()
    }
}

/// Resolves a path as a shell in `folder` would, with `~` expanded and links followed.
pub fn absolute(folder: &Path, path: &Path) -> PathBuf {
    let in_home = ["~", "$HOME", "${HOME}"]
        .iter()
        .find_map(|home| Some(std::env::home_dir()?.join(path.strip_prefix(home).ok()?)));
    resolved(&in_home.unwrap_or_else(|| folder.join(path)))
}
