//! Lets curation read a project's scripts, and anchors a lesson to those that it runs.

use std::path::Path;
use std::time::Instant;

use tacit_curation::Checkouts;
use tacit_knowledge::{Id, Learning, Objection};
use tacit_shell::{Files, Line, NoFiles, joined};
use tacit_sources::{Inspector, Root};

use crate::Engine;

struct CheckoutFiles<'a> {
    inspector: &'a Inspector,
    root: Root,
}

impl Files for CheckoutFiles<'_> {
    fn text(&self, path: &Path) -> Option<String> {
        self.inspector.look(&self.root, Instant::now()).text_of(path.to_str()?, &self.root.path)
    }

    fn exists(&self, path: &Path) -> bool {
        self.root.path.join(path).exists()
    }

    fn is_tracked(&self, path: &Path) -> bool {
        path.to_str().is_none_or(|path| self.root.git().tracks(path))
    }
}

impl Checkouts for Engine {
    fn files(&self, checkout: Option<Id>) -> Box<dyn Files + '_> {
        self.files_of(self.machine().checkouts.iter().find(|own| Some(own.id) == checkout).map(Root::from))
    }
}

impl Engine {
    pub(crate) fn files_of(&self, root: Option<Root>) -> Box<dyn Files + '_> {
        match root {
            Some(root) => Box::new(CheckoutFiles { inspector: &self.inspector, root }),
            None => Box::new(NoFiles),
        }
    }

    /// Why a lesson may not be offered in this checkout, whose scripts may not be those that it was learned with.
    pub(crate) fn objection_to(&self, learning: &Learning, root: Option<&Root>) -> Option<Objection> {
        tacit_curation::vetting::objection_to(learning, &*self.files_of(root.cloned()))
    }

    /// A citation of each of the project's scripts that the lesson's steps run.
    pub(crate) fn scripts_run_by(&self, learning: &Learning, root: &Root) -> Vec<String> {
        let files = self.files_of(Some(root.clone()));
        let steps = learning.lesson.iter().flat_map(|lesson| &lesson.own_steps);
        let commands = steps.filter_map(|step| Line::parse_step(step)).flat_map(|line| line.commands);
        let scripts = commands.flat_map(|command| {
            let folder = command.folder.as_deref().and_then(Path::to_str).unwrap_or_default();
            command.scripts(&joined(Path::new(""), folder), &*files)
        });
        scripts
            .map(|script| {
                script.part.iter().fold(script.file.display().to_string(), |file, part| format!("{file}#{part}"))
            })
            .collect()
    }
}
