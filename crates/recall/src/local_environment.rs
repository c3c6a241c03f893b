//! Checks know-how against the versions and the files that are here.

use tacit_classify::{Bound, Version, versions_in};
use tacit_knowledge::{Lesson, Omission, Tier};
use tacit_shell::{Line, ShellCommand};

use crate::{CheckedLearning, Context, Result, Search};

/// The files that a build or a package manager reads, and that a step cannot do without.
const INPUTS: [&str; 12] = ["txt", "toml", "json", "yaml", "yml", "lock", "sh", "py", "js", "cfg", "example", "sql"];

pub struct LocalEnvironment<'a> {
    /// Whether a path from the current folder or the checkout's root exists. `None` outside every checkout.
    pub has_file: &'a dyn Fn(&str) -> Option<bool>,
    /// The versions that the checkout pins a tool or a dependency to.
    pub pinned: &'a dyn Fn(&str) -> Vec<String>,
    /// The versions that the request or the error names.
    pub named: Vec<Version>,
}

/// Why a learning does not fit the versions or files here.
pub struct Mismatch {
    pub why: Omission,
    pub caveat: String,
    /// Whether it surely does not apply. A lesson that was merely learned on another version usually still holds.
    pub is_certain: bool,
}

impl Search<'_> {
    pub(crate) fn mismatch(&self, checked: &CheckedLearning, local: &LocalEnvironment) -> Result<Option<Mismatch>> {
        let learning = &checked.learning;
        if learning.tier() != Tier::KnowHow {
            return Ok(None);
        }
        let learned_on = learning.lesson.as_deref().and_then(learned_on);
        let is_certain = learned_on.is_none();
        let claimed = learned_on.map_or_else(|| versions_in(&learning.text), |version| vec![version]);
        for claim in &claimed {
            let in_use = self.versions_in_use(&claim.tool, local)?;
            let of_tool = || claimed.iter().filter(|other| other.tool == claim.tool);
            // A learning anchored in the project is trusted about the versions that the project uses.
            if !in_use.is_empty()
                && !in_use.iter().any(|version| of_tool().any(|claim| claim.admits(version)))
                && learning.anchors.is_empty()
            {
                let caveat = format!("{} {} is in use here, which this was not learned on", claim.tool, in_use[0]);
                return Ok(Some(Mismatch { why: Omission::OtherVersion, caveat, is_certain }));
            }
        }
        let files = if checked.is_home { Vec::new() } else { files_in(checked.steps()) };
        let are_missing = !files.is_empty() && files.iter().all(|file| (local.has_file)(file) == Some(false));
        let caveat = || format!("this project has no {}", files.join(" or "));
        Ok(are_missing.then(|| Mismatch { why: Omission::MissingFiles, caveat: caveat(), is_certain: true }))
    }

    /// Drops a lesson from another version of a tool, if the same failure has a lesson for the version in use.
    pub(crate) fn yield_to_version_in_use(&self, context: &mut Context, local: &LocalEnvironment) -> Result<()> {
        let mut current = Vec::new();
        for checked in &context.references {
            if let Some(lesson) = checked.learning.lesson.as_deref()
                && let Some(version) = learned_on(lesson)
                && self.versions_in_use(&version.tool, local)?.first().is_some_and(|in_use| version.admits(in_use))
            {
                current.push((checked.learning.id, lesson.clone()));
            }
        }
        for checked in std::mem::take(&mut context.references) {
            let own = checked.learning.lesson.as_deref().filter(|own| own.version.is_some());
            let winner = current.iter().find(|(_, other)| {
                own.is_some_and(|own| {
                    (&other.tool, &other.signature) == (&own.tool, &own.signature) && other.version != own.version
                })
            });
            match winner {
                Some((winner, _)) => context.omit(checked.learning.id, Omission::OtherVersion, Some(*winner)),
                None => context.references.push(checked),
            }
        }
        Ok(())
    }

    /// The tool's versions, most reliable first: from the request, the checkout's pins, or its last observation.
    fn versions_in_use(&self, tool: &str, local: &LocalEnvironment) -> Result<Vec<String>> {
        let named = local.named.iter().filter(|version| version.tool == tool).map(|version| version.number.clone());
        let mut versions: Vec<String> = named.chain((local.pinned)(tool)).collect();
        if versions.is_empty() {
            versions.extend(self.store.version_in_use(self.environment.user, self.environment.project, tool)?);
        }
        Ok(versions)
    }
}

fn learned_on(lesson: &Lesson) -> Option<Version> {
    Some(Version { tool: lesson.tool.clone(), number: lesson.version.clone()?, bound: Bound::Exactly })
}

/// The files of a project that the steps read.
fn files_in(steps: &[String]) -> Vec<String> {
    let is_input = |word: &&str| {
        !word.starts_with(['/', '~', '$', '-', '@'])
            && !word.contains(['%', '*', ':', '=', '('])
            && word.rsplit_once('.').is_some_and(|(_, extension)| INPUTS.contains(&extension))
    };
    // `npm install chart.js` names a package, and `touch a.txt` needs no such file.
    let read_by = |command: ShellCommand| {
        let words: Vec<&str> = command.words.iter().map(|word| word.value.as_str()).collect();
        let leads = ["-r", "-f", "-c", "cp", "sh", "bash", "source", "node", "python", "python3"];
        let read = words.windows(2).filter(|pair| leads.contains(&pair[0])).map(|pair| pair[1]);
        words.first().copied().into_iter().chain(read).filter(is_input).map(String::from).collect::<Vec<_>>()
    };
    let commands = steps.iter().filter_map(|step| Line::parse_step(step)).flat_map(|line| line.commands);
    commands.flat_map(read_by).collect()
}
