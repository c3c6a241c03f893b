//! Where a request is made: its folder, and the checkout that holds it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tacit_knowledge::{Anchor, Caller, Checkout, Freshness, Id, Learning, Machine, Privacy, Project, Standing, Viewer};
use tacit_recall::Viewpoint;
use tacit_sources::{Root, is_present, remote_name};

use crate::{Call, Engine, Error, Result};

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
    /// The strictest choice that covers the folder or its project.
    pub privacy: Privacy,
    caller: Caller,
    is_for_agent: bool,
}

impl Place {
    pub fn viewer(&self) -> Viewer {
        let viewer = Viewer::new(self.caller, self.machine.clone(), self.project(), self.privacy);
        if self.is_for_agent { viewer.for_agent() } else { viewer }
    }

    /// For what goes to an agent, whoever asks.
    pub fn for_agent(&self) -> Self {
        Self { is_for_agent: true, ..self.clone() }
    }

    /// Whether a file of this checkout lies in a folder that is more private than the checkout.
    pub fn hides(&self, path: &str) -> bool {
        self.root.as_ref().is_some_and(|root| self.machine.privacy_at(&root.path.join(path)) > self.privacy)
    }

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
    pub(crate) fn place(&self, call: &Call, folder: Option<&Path>) -> Result<Place> {
        let (machine, began) = (self.machine(), Instant::now());
        let named = folder.filter(|_| self.is_server).and_then(|name| team_project(name.to_str()?, &machine));
        let folder = folder.filter(|_| !self.is_server).map(canonical).transpose()?;
        let root = folder.as_ref().and_then(|folder| root_of(folder, &machine));
        let covered = folder.as_ref().map(|folder| machine.privacy_at(folder)).unwrap_or_default();
        let checkout = root.as_ref().and_then(|root| self.recognise(root, &machine, covered));
        let privacy = covered.max(machine.privacy(checkout.as_ref().map(|checkout| checkout.project)));
        Ok(Place { folder, root, checkout, named, machine, began, privacy, caller: call.caller, is_for_agent: false })
    }

    /// The same for a read, which is refused if the caller may see nothing there.
    pub(crate) fn place_to_read(&self, call: &Call, folder: Option<&Path>) -> Result<Place> {
        let place = self.place(call, folder)?;
        place.viewer().may_look()?;
        Ok(place)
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
        // It takes the reading of a file, and is only shown to people.
        let is_shown = !place.viewer().is_agent();
        let has_left = Box::new(move |rule: &Learning, guard: &tacit_knowledge::Guard| {
            let checkout = || rule.reach.project().or(rule.origin.project).and_then(|own| place.checkout_of(own));
            is_shown && checkout().is_some_and(|checkout| self.has_script_left(guard, Some(checkout.into())))
        });
        Viewpoint {
            has_left,
            viewer: place.viewer(),
            user: self.user,
            project: place.project(),
            standing,
            is_unmerged: Box::new(is_unmerged),
            is_unfit,
        }
    }
}

/// A folder that a pattern makes private is a project of its own, so that what is learned there has somewhere to stay.
fn root_of(folder: &Path, machine: &Machine) -> Option<Root> {
    let root = Root::holding(folder, machine);
    let is_within = |covered: &PathBuf| root.as_ref().is_none_or(|root| !root.path.starts_with(covered));
    machine.covers(folder).map(|cover| cover.folder).filter(is_within).max().map(Root::plain).or(root)
}

/// With its links followed, as far as it exists: an open file may have been deleted, with its folder.
pub fn resolved(path: &Path) -> PathBuf {
    let resolve =
        |start: &Path| Some(start.canonicalize().ok()?.iter().chain(path.strip_prefix(start).ok()?).collect());
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.into())
}

/// By its Git remote, its name or its id.
fn team_project(name: &str, machine: &Machine) -> Option<Id> {
    let remote = Vec::from_iter(remote_name(name).map(|remote| format!("remote:{remote}")));
    let is_it = |project: &&Project| {
        project.kinship(&remote).is_some() || project.name == name || project.id.to_string() == name
    };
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
