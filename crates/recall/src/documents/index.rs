//! Indexes document sections by activity, command, name and path, for look-ups that need no search.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

use tacit_index::topic_words;
use tacit_knowledge::{AnchorPart, Digest, Globs, Id, Kind, Learning, Reach};
use tacit_language::Activity;
use tacit_shell::{Action, CommandPattern, Line, ShellCommand};

use super::{section_of, split};
use crate::query::skill_name;

/// A section inherits the activity of a heading above it, with its probability scaled by this for each level.
const INHERITED: f32 = 0.7;
/// The penalty for each folder in a document's path, since a project's main guides are near its root.
const PER_FOLDER: f32 = 0.08;
/// How sure a heading's activity must be for its section to be given with a command.
const SURE_FOR_A_COMMAND: f32 = 0.4;
/// A section shorter than this many bytes is rarely worth opening.
const SLIGHT: usize = 160;

static COMMANDS: LazyLock<Vec<(Activity, CommandPattern)>> = LazyLock::new(|| {
    let table: BTreeMap<Activity, Vec<String>> =
        toml::from_str(include_str!("../../../../config/activities.toml")).expect("a valid table of activities");
    let all = table.iter().flat_map(|(activity, commands)| commands.iter().map(move |command| (*activity, command)));
    all.map(|(activity, command)| (activity, CommandPattern::parse(command).expect("a simple command"))).collect()
});

/// The index only suggests passages. Each is read from the knowledge view and checked before it is given.
#[derive(Default)]
pub struct SectionIndex {
    /// By project.
    sections: BTreeMap<(Id, Digest), Section>,
    section_of: HashMap<Id, (Id, Digest)>,
}

pub(super) struct Section {
    pub path: String,
    /// The activity that the section describes, with a score for how sure that is.
    activity: Option<(Activity, f32)>,
    globs: Option<Globs>,
    /// It has no heading but the document's title.
    is_preface: bool,
    passages: BTreeMap<Id, Passage>,
}

struct Passage {
    line: u32,
    bytes: usize,
    /// The passage's commands that its heading also names.
    jobs: BTreeSet<String>,
}

impl SectionIndex {
    /// Takes in a learning as it now is. Returns whether the index may have changed.
    pub fn update(&mut self, id: Id, learning: Option<&Learning>) -> bool {
        let earlier = self.section_of.remove(&id);
        if let Some(key) = earlier
            && let Some(section) = self.sections.get_mut(&key)
            && section.passages.remove(&id).is_some()
            && section.passages.is_empty()
        {
            self.sections.remove(&key);
        }
        let fact = learning.filter(|learning| learning.is_active() && learning.kind == Kind::Fact);
        fact.and_then(|fact| self.add(fact)).is_some() || earlier.is_some()
    }

    fn add(&mut self, learning: &Learning) -> Option<()> {
        let (passage, (headings, words)) = (learning.documented_at()?, split(&learning.text));
        let key = (passage.project, section_of(learning)?);
        let section = self.sections.entry(key).or_insert_with(|| Section {
            path: passage.path.clone(),
            activity: activity_of(headings, &passage.path),
            globs: None,
            is_preface: !headings.contains(" › "),
            passages: BTreeMap::new(),
        });
        section.globs = if let Reach::Paths(_, globs) = &learning.reach { Some(globs.clone()) } else { None };
        let line = if let AnchorPart::Span(lines) = passage.part { lines.first } else { 0 };
        section.passages.insert(learning.id, Passage { line, bytes: words.len(), jobs: jobs_in(headings, words) });
        self.section_of.insert(learning.id, key);
        Some(())
    }

    /// Word lists for the hook's quick test. A command that a section is about has all the words of some list.
    pub fn certain_words(&self) -> Vec<Vec<String>> {
        let described = BTreeSet::from_iter(self.sections.values().filter_map(|section| Some(section.activity?.0)));
        let starting = COMMANDS.iter().filter(|(activity, _)| described.contains(activity));
        let jobs = BTreeSet::from_iter(self.sections.values().flat_map(Section::jobs));
        starting
            .flat_map(|(_, command)| command.certain_words())
            .chain(jobs.into_iter().map(|job| vec![job.clone()]))
            .collect()
    }

    pub fn is_about(&self, project: Id, line: &Line) -> bool {
        line.commands.iter().any(|command| !self.on_command(project, command).is_empty())
    }

    pub(super) fn is_slight(&self, passage: Id) -> bool {
        self.section_of.get(&passage).and_then(|key| self.sections.get(key)).is_some_and(|own| own.bytes() < SLIGHT)
    }

    /// The first passage of each section on the activity, with how surely it is the right one.
    pub(super) fn on_activity(&self, project: Id, activity: Activity) -> impl Iterator<Item = (Id, f32)> {
        self.of(project).filter_map(move |section| {
            let (_, sureness) = section.activity.filter(|(own, _)| *own == activity)?;
            Some((section.first()?.1, sureness - if section.bytes() < SLIGHT { PER_FOLDER } else { 0.0 }))
        })
    }

    /// The first passage of each section that is about the command, the best first.
    pub(super) fn on_command(&self, project: Id, command: &ShellCommand) -> Vec<Id> {
        let started = COMMANDS.iter().filter(|(_, pattern)| pattern.matches(command));
        let mut found = Vec::from_iter(started.flat_map(|(activity, _)| self.on_activity(project, *activity)));
        found.retain(|(_, sureness)| *sureness >= SURE_FOR_A_COMMAND);
        let job = command.job();
        let naming = self.of(project).filter(|section| section.jobs().any(|own| *own == job));
        // Among the sections that name the command, prefer the longest.
        found.extend(naming.filter_map(|section| Some((section.first()?.1, -1.0 / section.bytes() as f32))));
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.into_iter().map(|(id, _)| id).collect()
    }

    /// Where the steps begin of a skill or a slash command that the request names.
    pub(super) fn named_in(&self, project: Id, request: &str) -> Option<Id> {
        // Skip a leading slash command, which the agent loads itself. One-word names are too ambiguous to match.
        let words = request.split_whitespace().skip(usize::from(request.starts_with('/')));
        let names = words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
        let names = BTreeSet::from_iter(names.filter(|name| name.contains(['-', '_'])));
        let named = self.of(project).filter(|own| callable_name(&own.path).is_some_and(|name| names.contains(name)));
        named.filter_map(|section| Some((section.is_preface, section.first()?))).min().map(|(_, (_, id))| id)
    }

    /// The first passage of each instruction file that is limited to paths, and applies to one of these.
    pub(super) fn applying_to(&self, project: Id, paths: &[String]) -> Vec<Id> {
        let mut firsts: BTreeMap<&str, (u32, Id)> = BTreeMap::new();
        let mut verdicts: HashMap<&str, bool> = HashMap::new();
        for section in self.of(project) {
            let Some((globs, first)) = section.globs.as_ref().zip(section.first()) else { continue };
            if *verdicts.entry(&section.path).or_insert_with(|| globs.match_any(paths)) {
                firsts.entry(&section.path).and_modify(|known| *known = first.min(*known)).or_insert(first);
            }
        }
        firsts.into_values().map(|(_, id)| id).collect()
    }

    fn of(&self, project: Id) -> impl Iterator<Item = &Section> {
        self.sections.range((project, Digest([0; 16]))..=(project, Digest([u8::MAX; 16]))).map(|(_, section)| section)
    }
}

impl Section {
    fn first(&self) -> Option<(u32, Id)> {
        self.passages.iter().map(|(id, passage)| (passage.line, *id)).min()
    }

    fn bytes(&self) -> usize {
        self.passages.values().map(|passage| passage.bytes).sum()
    }

    fn jobs(&self) -> impl Iterator<Item = &String> {
        let says_more = self.bytes() >= SLIGHT;
        self.passages.values().filter(move |_| says_more).flat_map(|passage| &passage.jobs)
    }
}

/// What a skill or a slash command at this path is called.
fn callable_name(path: &str) -> Option<&str> {
    let mut parts = path.rsplit('/');
    let (file, folder) = (parts.next()?, parts.next()?);
    let is_command = path.starts_with('.') && matches!(folder, "commands" | "prompts");
    skill_name(path).or(file.split('.').next().filter(|_| is_command))
}

/// The activity of the nearest heading that has one, with its score.
fn activity_of(headings: &str, path: &str) -> Option<(Activity, f32)> {
    let outwards = headings.rsplit(" › ").zip(0..);
    let (activity, chance) = outwards
        .filter_map(|(heading, steps)| {
            Activity::of_heading(heading).map(|(own, chance)| (own, chance * INHERITED.powi(steps)))
        })
        .next()?;
    Some((activity, chance - PER_FOLDER * path.matches('/').count() as f32))
}

/// The commands among the code in `words` whose last word is in the nearest heading, as in "Seeding" and `make seed`.
fn jobs_in(headings: &str, words: &str) -> BTreeSet<String> {
    let heading = topic_words(headings.rsplit(" › ").next().unwrap_or_default());
    let is_named = |text: &str| !topic_words(text).is_disjoint(&heading);
    let lines = words.split('`').skip(1).step_by(2).flat_map(str::lines).filter(|line| is_named(line));
    let commands =
        lines.filter_map(|line| Line::parse_step(line.trim_start_matches("$ "))).flat_map(|line| line.commands);
    let jobs = commands.filter(|command| command.action() != Action::Looks).map(|command| command.job());
    jobs.filter(|job| job.contains([' ', '/']) && job.rsplit([' ', '/']).next().is_some_and(is_named)).collect()
}
