//! Decides whether one mention still holds.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use tacit_sources::{Catalogue, Look, Reading};
use tacit_syntax::{Format, nearest};

use super::Problem;
use crate::claim::{around, claims_content, is_subject, version_after, words};
use crate::mention::{Mention, Runner, Sort, is_compound};
use crate::naming::{Target, folder_of, is_manifest};
use crate::{Document, Namer, regex};

/// In a longer symbol most changes have nothing to do with any one claim, so the change must touch the claim's words.
const MOST_LINES: usize = 30;

type Verdict = Option<(Problem, String)>;

pub struct Judge<'a> {
    pub look: Look<'a>,
    pub now: Namer<'a>,
    pub document: &'a Document,
    pub text: &'a str,
    pub sentence: &'a str,
    pub mention: &'a Mention,
    /// The sentence's mentions.
    pub beside: &'a [Mention],
    /// What never held is also to be reported.
    pub is_new: bool,
    /// Whether to look for a near name, which goes through every script.
    pub may_suggest: bool,
    /// A line that is not may have been written after the code changed.
    pub is_committed: &'a dyn Fn() -> bool,
}

impl Judge<'_> {
    /// `then` lists the commit to compare with. That takes time, so it is called only when something is in doubt.
    pub fn verdict<'c>(&self, then: impl FnOnce() -> Option<&'c Catalogue<'c>>) -> Verdict {
        let then = || then().map(|catalogue| Namer { catalogue, folder: self.document.folder() });
        if self.is_example() {
            return None;
        }
        // Finding a definition means parsing, and a name that is only mentioned needs none.
        if self.mention.sort == Sort::Name
            && !claims_content(self.text, self.mention)
            && version_after(self.text, self.mention).is_none()
        {
            return self.name_gone(then);
        }
        match (self.now.resolve(self.mention, &self.now.files_among(self.beside)), &self.mention.sort) {
            (Target::Several | Target::Path(_), _) => None,
            (Target::Part(reading, name), _) => self.changed(&reading, &name, then),
            (Target::Nothing, Sort::Path) => self.path_gone(then),
            (Target::Nothing, Sort::Script { runner, is_certain }) => self.script_gone(*runner, *is_certain, then),
            (Target::Nothing, Sort::Name | Sort::Word) => self.name_gone(then),
        }
    }

    fn path_gone<'c>(&self, then: impl FnOnce() -> Option<Namer<'c>>) -> Verdict {
        let (name, git) = (&self.mention.name, self.look.root.git());
        let mut places = self.now.places_of(name);
        // A link starts from the file that has it.
        places.extend(Namer { folder: folder_of(&self.document.path), ..self.now }.places_of(name));
        let is_elsewhere = |place: &String| self.look.root.path.join(place).exists() || self.look.is_left_out(place);
        if places.iter().any(is_elsewhere) {
            return None;
        }
        let is_ignored = |place: &String| git.is_ignored(place) || git.is_ignored(&format!("{place}/"));
        let was = match then().map(|then| then.path(name)) {
            Some(Target::Path(path)) => Some(path.trim_end_matches('/').to_owned()),
            Some(Target::Several) => Some(name.clone()),
            _ if !self.is_new || self.is_hypothetical() || !name.trim_end_matches('/').contains('/') => return None,
            _ if places.iter().any(is_ignored) => return None,
            _ => places.iter().find(|place| git.last_change(place).is_some()).cloned(),
        };
        if was.iter().any(is_ignored) {
            return None;
        }
        let Some(was) = was else {
            let has_folder =
                |place: &String| !folder_of(place).is_empty() && self.look.root.path.join(folder_of(place)).is_dir();
            // In a command, a path that never existed stands for the reader's own. From a `/`, it is a web site's.
            let written = &self.text[self.mention.at.clone()];
            let stands_alone = written.starts_with(['`', ']']) && !written.contains(' ') && !name.starts_with('/');
            // What a tool keeps in a hidden folder is often made on each machine.
            let is_a_tools = name.starts_with('.') && !name.starts_with("../") && !name.starts_with(".github/");
            let is_plainly_missing =
                stands_alone && !is_a_tools && Path::new(name).extension().is_some() && places.iter().any(has_folder);
            return is_plainly_missing.then(|| (Problem::PathGone, format!("`{name}` does not exist")));
        };
        let commit = git.last_change(&was).filter(|commit| !git.has(commit, &was));
        let fate = match commit.map(|commit| (git.new_name(&commit, &was), commit)) {
            Some((Some(new), commit)) if self.look.root.path.join(&new).exists() => {
                format!("was renamed to `{new}` in {}", short(&commit))
            }
            Some((None, commit)) => format!("was removed in {}", short(&commit)),
            _ => "is gone".into(),
        };
        Some((Problem::PathGone, format!("`{name}` {fate}")))
    }

    fn script_gone<'c>(&self, runner: Runner, is_certain: bool, then: impl FnOnce() -> Option<Namer<'c>>) -> Verdict {
        let (name, manifests) = (&self.mention.name, self.now.manifests(runner));
        let was_there = then().is_some_and(|then| !matches!(then.script(runner, name), Target::Nothing));
        let readings: Vec<_> = manifests.iter().filter_map(|path| self.now.catalogue.reading(path)).collect();
        // Make can have a target that no line names.
        let is_open = |line: &str| {
            line.contains("include ")
                || line.split(':').next().is_some_and(|target| {
                    line.contains(':') && target.contains(['%', '$']) && !target.starts_with('\t')
                })
        };
        let may_hide = runner == Runner::Make
            && readings.iter().flat_map(|reading| &reading.text).any(|text| text.lines().any(is_open));
        let is_plainly_missing = self.is_new
            && is_certain
            && !readings.is_empty()
            && !may_hide
            && !self.is_hypothetical()
            && self.is_a_command();
        if !was_there && !is_plainly_missing {
            return None;
        }
        let outlines = readings.iter().filter(|_| self.may_suggest).filter_map(|reading| reading.outline().ok());
        let names = outlines.flat_map(|outline| &outline.parts).filter_map(|part| match &part.names[..] {
            [scripts, name] if scripts == "scripts" => Some(name),
            [name] if runner != Runner::Npm => Some(name),
            _ => None,
        });
        let near =
            nearest(name, names.map(|name| (name.clone(), name))).map(|near| format!("; the nearest is `{near}`"));
        let (what, tense) =
            (if runner == Runner::Npm { "script" } else { "target" }, if was_there { "no longer a" } else { "no" });
        Some((Problem::ScriptGone, format!("there is {tense} {what} called `{name}`{}", near.unwrap_or_default())))
    }

    /// A name that the code still uses anywhere may be a dependency's, or be made by a macro.
    fn name_gone<'c>(&self, then: impl FnOnce() -> Option<Namer<'c>>) -> Verdict {
        let name = &self.mention.name;
        let is_code = |path: &str| Document::at(path).is_none() && Format::of(path) != Some(Format::Lock);
        let gone = words(name).find(|word| word.len() > 2 && !self.now.catalogue.has_word(word, is_code));
        let may_be_dependency = (self.mention.sort == Sort::Word || name.chars().all(|c| !c.is_uppercase()))
            && !self.now.catalogue.locks().is_empty()
            && matches!(self.now.dependency(name), Target::Nothing);
        if !may_be_dependency && (gone.is_none() || self.mention.sort == Sort::Word) {
            return None;
        }
        let then = then()?;
        if let Target::Part(lock, locked) = then.dependency(name) {
            // A package of the workspace itself leaves the lock file, and is still depended on.
            let is_still_named = words(&locked).all(|word| self.now.catalogue.has_word(&word, is_manifest));
            let is_still_locked = is_still_named
                || self.now.catalogue.locks().iter().any(|lock| self.now.catalogue.has_part(lock, &locked));
            let message = format!("`{name}` is no longer a dependency in {}", lock.path);
            return (!is_still_locked && !self.now.catalogue.locks().is_empty())
                .then_some((Problem::DependencyGone, message));
        }
        let gone = gone.filter(|_| self.mention.sort == Sort::Name)?;
        let message = match then.catalogue.definition(name, |_| true) {
            Some(found) => format!("`{name}` is gone; it was in {}", found.reading.path),
            None if self.mention.is_marked
                && is_compound(&gone)
                && !self.is_hypothetical()
                && then.catalogue.has_word(&gone, is_code) =>
            {
                format!("`{gone}` is no longer anywhere in the code")
            }
            None => return None,
        };
        Some((Problem::SymbolGone, message))
    }

    fn changed<'c>(&self, now: &Reading, name: &str, then: impl FnOnce() -> Option<Namer<'c>>) -> Verdict {
        let is_dependency = Format::of(&now.path) == Some(Format::Lock);
        let version = version_after(self.text, self.mention);
        if if is_dependency { version.is_none() } else { !claims_content(self.text, self.mention) } {
            return None;
        }
        let part_of = |catalogue: &Catalogue, reading: &Reading| {
            let part = reading.outline().ok()?.lookup(name).ok()?;
            let text = part.lines.iter().map(|lines| reading.lines(*lines)).collect::<Vec<_>>().join("\n");
            Some((part.digest, text, catalogue.constants(&reading.path, &part.lines)))
        };
        let then = then()?.catalogue;
        let (before, mut old, used) = part_of(then, &*then.reading(&now.path)?)?;
        let (after, mut new, uses) = part_of(self.now.catalogue, now)?;
        // A constant that has changed counts as part of the code that uses it.
        let changed = used.iter().filter(|(name, (digest, _))| uses.get(*name).is_none_or(|now| now.0 != *digest));
        let changed: Vec<_> =
            changed.map(|(name, (_, text))| (text, uses.get(name).map_or("", |now| &now.1))).collect();
        if before == after && changed.is_empty() {
            return None;
        }
        for (had, has) in changed {
            old.extend(["\n", had]);
            new.extend(["\n", has]);
        }
        let subject = format!("`{}` in {}", self.mention.name, now.path);
        if let Some(version) = version.filter(|_| is_dependency) {
            let is_at = |text: &str| {
                text.split(|c: char| !c.is_ascii_digit() && c != '.')
                    .any(|number| format!("{number}.").starts_with(&format!("{version}.")))
            };
            return (is_at(&old) && !is_at(&new))
                .then(|| (Problem::Changed, format!("{subject} is no longer at {version}")));
        }
        let (had, has): (BTreeSet<String>, BTreeSet<String>) = (words(&old).collect(), words(&new).collect());
        let is_telling = |word: &String| {
            is_compound(word)
                || word.starts_with(|c: char| c.is_ascii_digit())
                || self.sentence.contains(&format!("`{word}"))
        };
        let lost = words(self.sentence).find(|word| {
            had.contains(word)
                && !has.contains(word)
                && (is_telling(word) || old.lines().count() <= MOST_LINES && word.len() > 3)
        });
        let message = match lost {
            Some(word) => format!("{subject} has changed since this was written, and no longer has `{word}`"),
            // What is only added to seldom stops doing what it did, and a recipe is spoken of by its purpose.
            None if Format::of(&now.path) != Some(Format::Recipes)
                && old.lines().count() <= MOST_LINES
                && is_subject(self.text, self.mention)
                && (had == has || !had.is_subset(&has))
                && (self.is_committed)() =>
            {
                format!("{subject} has changed since this was written")
            }
            None => return None,
        };
        Some((Problem::Changed, message))
    }

    /// An example shows a form, which holds whether or not the thing itself is still there.
    fn is_example(&self) -> bool {
        static LEAD: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?:e\.g\.|\b(?:like|such as|for (?:example|instance))\b|\bnaming\b|\bexamples?:|例えば|例如)[^)]*$|naming convention",
            )
        });
        LEAD.is_match(&around(self.text, self.mention).0)
    }

    /// Whether the sentence may speak of what is to be made, or is known to be gone.
    fn is_hypothetical(&self) -> bool {
        static WORDS: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"(?i)e\.g\.|\b(?:examples?|such as|like|if|creat\w+|add\w*|generat\w+|new|writ\w+|sav\w+|output\w*|not?|never|don't|removed|deleted|old|legacy|formerly|was|were|instead|optional\w*|foo|bar|my\w*|your\w*|some\w*|path|should|any|each)\b|[_/](?:foo|bar|my|your|name|file|example|xxx)|(?:name|here)\.|例|如|예",
            )
        });
        WORDS.is_match(self.sentence)
    }

    /// In a block of text, "make" and "just" may still be English.
    fn is_a_command(&self) -> bool {
        let code = self.text[self.mention.at.clone()].trim_start_matches(['`', '$', ' ', '\t']);
        ["npm ", "pnpm ", "make ", "just "].iter().any(|program| code.starts_with(program))
    }
}

fn short(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}
