//! Where a request is made: its folder, and the checkout that holds it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tacit_knowledge::{Anchor, Checkout, Command, Freshness, Id, Learning, Machine, Project, Standing};
use tacit_recall::Viewpoint;
use tacit_sources::{Root, is_present, remote_name};

use crate::engine::new_id;
use crate::writer::Submission;
use crate::{Call, Engine, Error, Result};

const MOST_CACHED_ROOTS: usize = 1_024;

/// Finding a root commit walks the history, which is too slow to do on every request.
#[derive(Default)]
pub struct AliasCache(Mutex<HashMap<Root, Vec<String>>>);

impl AliasCache {
    fn of(&self, root: &Root) -> Vec<String> {
        if let Some(aliases) = self.0.lock().get(root) {
            return aliases.clone();
        }
        let aliases = root.aliases();
        if has_root_commit(&aliases) {
            let mut cache = self.0.lock();
            if cache.len() >= MOST_CACHED_ROOTS {
                cache.clear();
            }
            cache.insert(root.clone(), aliases.clone());
        }
        aliases
    }
}

fn has_root_commit(aliases: &[String]) -> bool {
    aliases.iter().any(|alias| alias.starts_with("root:"))
}

#[derive(Clone)]
pub struct Place {
    /// Canonical. `None` if the request named no folder.
    pub folder: Option<PathBuf>,
    /// `None` outside every repository and watched folder.
    pub root: Option<Root>,
    /// `None` until the project is known.
    pub checkout: Option<Checkout>,
    /// On a server, where there are no checkouts: the project that the request named.
    named: Option<Id>,
    pub machine: Arc<Machine>,
    pub began: Instant,
}

impl Place {
    pub fn project(&self) -> Option<Id> {
        self.checkout.as_ref().map(|checkout| checkout.project).or(self.named)
    }

    /// Where a project's anchors are checked: here if this is it, and otherwise in its oldest checkout that still exists.
    pub fn checkout_of(&self, project: Id) -> Option<&Checkout> {
        let here = self.checkout.as_ref().filter(|checkout| checkout.project == project);
        here.or_else(|| self.machine.checkouts_of(project).find(|checkout| is_present(checkout)))
    }

    pub fn folder(&self) -> Result<&Path> {
        self.folder.as_deref().ok_or(Error::NoFolder)
    }

    /// The root that a citation made here must stay inside. A folder in no checkout becomes one.
    pub fn root_or_folder(&self) -> Result<Root> {
        self.root.clone().map_or_else(|| Ok(Root::plain(self.folder()?.into())), Ok)
    }

    /// Whether a path from the folder or the checkout's root exists. `None` outside every checkout.
    pub fn has_file(&self, path: &str) -> Option<bool> {
        Some([&self.root.as_ref()?.path, self.folder.as_ref()?].iter().any(|start| start.join(path).exists()))
    }

    /// A path from the folder, as one from the checkout's root. The file need not exist.
    pub fn path_from_root(&self, path: &str) -> Option<String> {
        let mut whole = PathBuf::new();
        for part in self.folder.as_ref()?.join(path).components() {
            if part.as_os_str() == ".." {
                whole.pop();
            } else {
                whole.push(part);
            }
        }
        let root = &self.root.as_ref()?.path;
        let real = if whole.starts_with(root) { whole } else { whole.canonicalize().ok()? };
        real.strip_prefix(root).ok()?.to_str().map(String::from)
    }
}

impl Engine {
    /// Finds the place without waiting for a write. A new checkout of a known project starts being watched.
    pub(crate) fn place(&self, folder: Option<&Path>) -> Result<Place> {
        let machine = self.machine();
        if self.is_server {
            let named = folder.and_then(|name| team_project(name.to_str()?, &machine));
            return Ok(Place { folder: None, root: None, checkout: None, named, machine, began: Instant::now() });
        }
        let folder = folder.map(canonical).transpose()?;
        let root = folder.as_ref().and_then(|folder| Root::holding(folder, &machine));
        let checkout = root.as_ref().and_then(|root| self.recognise(root, &machine));
        Ok(Place { folder, root, checkout, named: None, machine, began: Instant::now() })
    }

    fn recognise(&self, root: &Root, machine: &Machine) -> Option<Checkout> {
        let known = machine.checkout_at(&root.path).filter(|checkout| checkout.mark == root.mark);
        let project = known.and_then(|checkout| machine.projects.get(&checkout.project));
        // A repository that was watched before its first commit still has an alias to gain.
        if machine.all_projects().next().is_none()
            || project.is_some_and(|p| root.mark.is_none() || has_root_commit(&p.aliases))
        {
            return known.cloned();
        }
        let (mut checkout, found) = self.describe(root);
        let project = project.or_else(|| machine.project_for(&root.path, &found.aliases))?;
        checkout.project = project.id;
        if known.is_none() || found.aliases.iter().any(|alias| !project.aliases.contains(alias)) {
            // If the queue is full, the next request here asks again.
            let _ =
                self.writer.enqueue(&self.own_call(), vec![Submission::new(Command::Watch(checkout.clone(), found))]);
        }
        Some(known.cloned().unwrap_or(checkout))
    }

    /// Makes the place's checkout a watched one, of a new project if need be.
    pub(crate) fn watch_place(&self, call: &Call, place: &mut Place) -> Result<Checkout> {
        if self.is_server {
            return Err(Error::NoCheckouts);
        }
        let root = place.root_or_folder()?;
        let watched = |machine: &Machine| machine.checkout_at(&root.path).filter(|c| c.mark == root.mark).cloned();
        if watched(&place.machine).is_none() {
            let (checkout, project) = self.describe(&root);
            self.submit(call, Submission::new(Command::Watch(checkout, project)))?;
            place.machine = self.machine();
        }
        let replaced = || Error::Folder { path: root.path.clone(), why: "it was replaced during the request".into() };
        let checkout = watched(&place.machine).ok_or_else(replaced)?;
        (place.root, place.checkout) = (Some(root), Some(checkout.clone()));
        Ok(checkout)
    }

    fn describe(&self, root: &Root) -> (Checkout, Project) {
        let project = Project { id: new_id(), name: root.name(), aliases: self.aliases.of(root) };
        (Checkout { id: new_id(), project: project.id, root: root.path.clone(), mark: root.mark.clone() }, project)
    }

    pub(crate) fn standing(&self, place: &Place, anchor: &Anchor) -> Standing {
        let root = place.checkout_of(anchor.project).map(Root::from);
        root.map_or(Freshness::Unchecked.into(), |root| self.inspector.look(&root, place.began).standing(anchor))
    }

    pub(crate) fn viewpoint<'a>(&'a self, place: &'a Place) -> Viewpoint<'a> {
        let is_unmerged = move |anchor: &Anchor| {
            let root = place.checkout_of(anchor.project).map(Root::from);
            root.is_some_and(|root| self.inspector.look(&root, place.began).is_unmerged(anchor))
        };
        let standing = Box::new(move |anchor: &Anchor| self.standing(place, anchor));
        let is_unfit = Box::new(move |learning: &Learning| self.objection_to(learning, place.root.as_ref()).is_some());
        Viewpoint { user: self.user, project: place.project(), standing, is_unmerged: Box::new(is_unmerged), is_unfit }
    }
}

/// By its Git remote, its name or its id.
fn team_project(name: &str, machine: &Machine) -> Option<Id> {
    let remote = Vec::from_iter(remote_name(name).map(|remote| format!("remote:{remote}")));
    let is_it = |project: &&Project| project.has_any(&remote) || project.name == name || project.id.to_string() == name;
    machine.team_projects.values().find(is_it).map(|project| project.id)
}

fn canonical(folder: &Path) -> Result<PathBuf> {
    let refuse = |why: &str| Error::Folder { path: folder.into(), why: why.into() };
    if !folder.is_absolute() {
        return Err(refuse("it is not an absolute path"));
    }
    match folder.canonicalize() {
        Ok(real) if !real.is_dir() => Err(refuse("it is not a folder")),
        Ok(real) if real.to_str().is_none() => Err(refuse("its path is not UTF-8")),
        Ok(real) => Ok(real),
        Err(error) => Err(refuse(&error.to_string())),
    }
}
