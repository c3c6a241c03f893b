//! Chooses the instruction file to publish in.

use tacit_conventions::{Conventions, agents};
use tacit_documents::{AutoloadedDocuments, real_path};
use tacit_sources::CheckoutView;

use crate::publication::Publication;

pub const DEFAULT_FILE: &str = "AGENTS.md";
/// What marks an instruction file as one person's own.
const PERSONAL: [&str; 2] = [".local.", ".override."];

/// The checkout's shared instruction files that an agent loads by name, behind any links.
fn files_of(agent: &Conventions, view: CheckoutView) -> Vec<String> {
    let own = &agent.instructions;
    let in_folder =
        own.folder.iter().flat_map(|folder| own.files_anywhere.iter().map(move |name| format!("{folder}/{name}")));
    let names = own.files_above.iter().chain(&own.files_anywhere).cloned().chain(in_folder);
    names
        .filter(|name| !PERSONAL.iter().any(|mark| name.contains(mark)))
        .filter_map(|name| real_path(view, &name))
        .collect()
}

/// Those of all agents, each once, with `AGENTS.md` first.
pub fn usual_files(view: CheckoutView) -> Vec<String> {
    let mut files = Vec::from_iter(real_path(view, DEFAULT_FILE));
    agents().iter().for_each(|agent| tacit_conventions::add_missing(&mut files, &files_of(agent, view)));
    files
}

/// The file that has the published lines. Before there are any, the one that most agents load.
pub fn choose(view: CheckoutView, publication: &Publication) -> String {
    if let Some(line) = publication.lines.first() {
        return line.path.clone();
    }
    let loaded = Vec::from_iter(agents().iter().map(|agent| AutoloadedDocuments::of(agent, view, "")));
    let readers = |path: &String| loaded.iter().filter(|own| own.starts_with(path, 1)).count();
    let shared = usual_files(view).into_iter().filter(|path| !is_untracked_on_purpose(view, path));
    shared.min_by_key(|path| std::cmp::Reverse(readers(path))).unwrap_or_else(|| DEFAULT_FILE.into())
}

/// Whether Git ignores the file, so that no clone has it.
pub fn is_untracked_on_purpose(view: CheckoutView, path: &str) -> bool {
    view.root.git().is_ignored(path) && !view.root.git().tracks(path)
}

/// Says which of the project's agents will not load the file as far as this line.
pub fn unread_by(view: CheckoutView, path: &str, line: u32) -> Vec<String> {
    let notice = |agent: &'static Conventions| {
        let (own, loaded) = (files_of(agent, view).into_iter().next()?, AutoloadedDocuments::of(agent, view, ""));
        Some(match () {
            () if loaded.starts_with(path, line) => return None,
            () if loaded.starts_with(path, 1) => {
                format!(
                    "an agent that reads only the start of {path} will miss these lines, unless you move the section up"
                )
            }
            () if own == path => return None,
            () if agent.instructions.imports.is_some() => {
                format!("the agent that reads {own} does not load {path}; a line `@{path}` there would import it")
            }
            () => format!("an agent that reads {own} does not load {path}"),
        })
    };
    let mut notices = Vec::new();
    tacit_conventions::add_missing(&mut notices, &Vec::from_iter(agents().iter().filter_map(notice)));
    notices
}
