//! Which documents an agent loads by itself, and so need not be sent, and which skills it lists to its model.
//!
//! Each agent is taken to have its default settings. In doubt a passage counts as not loaded.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use tacit_conventions::{Conventions, SkillSwitch};
use tacit_knowledge::{Anchor, AnchorState};
use tacit_sources::CheckoutView;
use tacit_syntax::{file_name, folder_of, settings};

use crate::document::{Document, is_in_rules};
use crate::front_matter::front_matter;
use crate::imports::{real_path, with_imports};

/// The documents that one agent, working in one folder, loads without Tacit's help.
pub struct AutoloadedDocuments<'a> {
    agent: &'static Conventions,
    view: CheckoutView<'a>,
    /// The folders from the checkout's root down to the agent's working folder.
    folders: Vec<String>,
    whole: BTreeSet<String>,
    /// The file that exceeds the agent's size limit, and how many of its lines still fit.
    cut: Option<(String, u32)>,
    skills: OnceCell<BTreeSet<String>>,
}

impl<'a> AutoloadedDocuments<'a> {
    /// `folder` is where the agent works, from the checkout's root. An unknown agent loads nothing.
    pub fn by(agent: &str, view: CheckoutView<'a>, folder: &str) -> Self {
        Self::of(tacit_conventions::of_agent(agent), view, folder)
    }

    pub fn of(agent: &'static Conventions, view: CheckoutView<'a>, folder: &str) -> Self {
        let instructions = &agent.instructions;
        let mut folders: Vec<String> =
            Path::new(folder).ancestors().filter_map(Path::to_str).map(String::from).collect();
        folders.reverse();
        let in_folder = |folder: &String| -> Vec<String> {
            let paths = instructions.files_above.iter().map(|name| Path::new(folder).join(name));
            let found = paths.filter_map(|path| real_path(view, path.to_str()?));
            found.take(if instructions.first_only { 1 } else { usize::MAX }).collect()
        };
        let files = folders.iter().flat_map(in_folder);
        let (whole, cut) = match (instructions.most_bytes, &instructions.imports) {
            (Some(room), _) => within(view, files, room),
            (None, Some(imports)) => {
                (with_imports(view, files, imports.hops, |import| imports.in_markup || !import.is_in_markup), None)
            }
            (None, None) => (files.collect(), None),
        };
        Self { agent, view, folders, whole, cut, skills: OnceCell::new() }
    }

    /// Whether the agent has read all of a passage that is still in its document.
    pub fn has(&self, passage: &Anchor) -> bool {
        let (path, instructions) = (&passage.path, &self.agent.instructions);
        let is_before_cut = |(file, lines): &(String, u32)| {
            file == path && self.view.placement(passage, &AnchorState::default(), "").head.last <= *lines
        };
        self.whole.contains(path)
            || instructions.files_anywhere.iter().any(|name| name == file_name(path))
            || is_in_rules(instructions, path)
            || self.cut.iter().any(is_before_cut)
    }

    /// Whether the agent starts with a file's lines up to this one, whatever it works on.
    pub fn starts_with(&self, path: &str, line: u32) -> bool {
        let is_at_root = || Document::at(path).is_some_and(|document| document.folder().is_empty());
        self.whole.contains(path)
            || (self.agent.instructions.files_anywhere.iter().any(|name| name == file_name(path)) && is_at_root())
            || self.cut.as_ref().is_some_and(|(file, lines)| file == path && line <= *lines)
    }

    /// Whether the agent itself tells its model of the skill with this `SKILL.md`, also through a link to it.
    pub fn offers_skill(&self, path: &str) -> bool {
        self.skills.get_or_init(|| self.skills_found()).contains(path) && !self.is_only_for_people(path)
    }

    fn skills_found(&self) -> BTreeSet<String> {
        let homes = self
            .folders
            .iter()
            .flat_map(|folder| self.agent.skills.folders.iter().map(move |home| Path::new(folder).join(home)));
        let in_home = |home: std::path::PathBuf| {
            let entries = self.view.root.path.join(&home).read_dir().into_iter().flatten().flatten();
            entries
                .filter_map(move |entry| real_path(self.view, home.join(entry.file_name()).join("SKILL.md").to_str()?))
        };
        homes.flat_map(in_home).collect()
    }

    /// Whether the skill's author has hidden it from this agent's model.
    fn is_only_for_people(&self, skill: &str) -> bool {
        let text = |path: &str| self.view.reading(path).and_then(|reading| reading.text.clone()).unwrap_or_default();
        match &self.agent.skills.hidden_by {
            Some(SkillSwitch::FrontMatter(key)) => front_matter(&text(skill), key) == ["true"],
            Some(SkillSwitch::Setting { file, keys, value }) => {
                let path = format!("{}/{file}", folder_of(skill));
                settings(&path, &text(&path)).into_iter().any(|found| found.0 == *keys && found.1 == *value)
            }
            None => false,
        }
    }
}

/// The files that fit whole in `room` bytes, and the first that does not, with the number of its lines that fit.
fn within(
    view: CheckoutView,
    files: impl Iterator<Item = String>,
    mut room: usize,
) -> (BTreeSet<String>, Option<(String, u32)>) {
    let mut whole = BTreeSet::new();
    for path in files {
        let Some(reading) = view.reading(&path) else { continue };
        let bytes = reading.text_or_empty().as_bytes();
        if bytes.len() > room {
            let lines = bytes[..=room].iter().filter(|byte| **byte == b'\n').count();
            return (whole, Some((path, lines as u32)));
        }
        room -= bytes.len();
        whole.insert(path);
    }
    (whole, None)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tacit_sources::{CheckoutRoot, SourceCache};

    use super::*;

    #[test]
    fn an_agent_offers_the_skills_in_its_own_folders_unless_they_are_hidden() {
        let folder = tempfile::tempdir().unwrap();
        let root = CheckoutRoot::plain(folder.path().canonicalize().unwrap());
        let files = [
            (".claude/skills/claude/SKILL.md", ""),
            (".claude/skills/manual/SKILL.md", "---\ndisable-model-invocation: true\n---\n"),
            (".agents/skills/shared/SKILL.md", ""),
            (".agents/skills/quiet/SKILL.md", ""),
            (".agents/skills/quiet/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n"),
            (".github/skills/github/SKILL.md", ""),
            ("skills/plain/SKILL.md", ""),
            ("skills/linked/SKILL.md", ""),
            ("web/.agents/skills/web/SKILL.md", ""),
        ];
        for (path, text) in files {
            fs::create_dir_all(root.path.join(folder_of(path))).unwrap();
            fs::write(root.path.join(path), text).unwrap();
        }
        std::os::unix::fs::symlink("../../skills/linked", root.path.join(".claude/skills/linked")).unwrap();
        let source_cache = SourceCache::default();
        let offered = |agent, folder| {
            let loaded = AutoloadedDocuments::by(agent, source_cache.view(&root, std::time::Instant::now()), folder);
            let paths = files.iter().map(|(path, _)| *path).filter(|path| loaded.offers_skill(path));
            paths.map(|path| file_name(folder_of(path))).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(offered("claude-code", ""), "claude linked");
        assert_eq!(offered("codex", ""), "shared");
        assert_eq!(offered("codex", "web"), "shared web");
        assert_eq!(offered("gemini", ""), "shared quiet");
        assert_eq!(offered("cursor", ""), "claude shared quiet linked");
        assert_eq!(offered("copilot", ""), "claude shared quiet github linked");
        assert_eq!(offered("other", ""), "");
    }
}
