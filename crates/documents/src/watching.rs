//! Where a change could add or alter a studied document.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use tacit_knowledge::{Checkout, Id, Machine, Privacy, Source, Study, Switch};
use tacit_sources::{CheckoutRoot, ENTRIES, WatchedSource, is_present};
use tacit_syntax::folder_of;

use crate::Document;
use crate::document::all_instructions;

const MOST_FOLDERS: usize = 2_000;

/// The studies that are kept up to date in a checkout.
pub fn studies<'a>(machine: &'a Machine, checkout: &'a Checkout) -> impl Iterator<Item = &'a Study> {
    let is_allowed = |study: &&Study| study.is_persons || machine.consent.require(Switch::Remember).is_ok();
    let is_on = machine.privacy(Some(checkout.project)) != Privacy::Off;
    machine
        .studies
        .iter()
        .filter(move |study| is_on && !study.is_left_out && study.project == checkout.project)
        .filter(is_allowed)
}

/// The folder and those under it that are not hidden, the nearest first.
fn subfolders(root: &Path, folder: &str) -> Vec<String> {
    let mut found = Vec::from_iter(root.join(folder).is_dir().then(|| folder.to_owned()));
    let mut next = 0;
    while let Some(parent) = found.get(next).filter(|_| found.len() < MOST_FOLDERS).cloned() {
        let entries = std::fs::read_dir(root.join(&parent)).into_iter().flatten().flatten();
        let names = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .filter_map(|entry| entry.file_name().into_string().ok());
        let own = names.filter(|name| !name.starts_with('.') && !["node_modules", "target"].contains(&name.as_str()));
        found.extend(own.filter_map(|name| Path::new(&parent).join(name).to_str().map(String::from)));
        next += 1;
    }
    found
}

/// What to watch. `folders` has the result of [`folders_to_watch`] for each checkout.
pub fn sources_to_watch(machine: &Machine, folders: &HashMap<Id, BTreeSet<String>>) -> BTreeMap<Source, WatchedSource> {
    let mut sources = BTreeMap::new();
    for checkout in
        machine.checkouts.iter().filter(|checkout| studies(machine, checkout).next().is_some() && is_present(checkout))
    {
        let version = format!("{:?}", studies(machine, checkout).collect::<Vec<_>>()).into_bytes();
        let mut add = |root: &Path, path: String| {
            sources.insert(
                Source { checkout: checkout.id, path },
                WatchedSource { root: root.into(), version: version.clone() },
            );
        };
        for study in studies(machine, checkout) {
            add(&checkout.root, study.path.clone().filter(|path| !path.is_empty()).unwrap_or_else(|| ENTRIES.into()));
        }
        for folder in folders.get(&checkout.id).into_iter().flatten().take(MOST_FOLDERS) {
            add(&checkout.root, if folder.is_empty() { ENTRIES.into() } else { format!("{folder}/{ENTRIES}") });
        }
        CheckoutRoot::from(checkout).git_folder().into_iter().for_each(|folder| add(&folder, "logs/HEAD".into()));
    }
    sources
}

/// Where a repository's first document of each kind will appear. Any other is found at the next commit or switch.
fn usual_folders() -> Vec<String> {
    let rules = all_instructions().flat_map(|own| &own.rules).map(|rules| rules.folder.as_str());
    ["", ".github", "docs/adr", "docs/decisions", "doc/adr"].into_iter().chain(rules).map(String::from).collect()
}

/// The folders of a study's documents, and those in which a new one may appear.
pub fn folders_to_watch(root: &Path, study: &Study, documents: &[Document]) -> Vec<String> {
    let mut folders = study.path.as_ref().map_or_else(usual_folders, |path| subfolders(root, path));
    folders.extend(documents.iter().map(|document| folder_of(&document.path).to_owned()));
    folders
}
