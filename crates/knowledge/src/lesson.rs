//! What curation knows of a learning beyond its text: its failure and steps, and its place in the graph.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Digest, Id};

/// The substance of a learning that was drawn from observations or from other learnings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    /// Equal for the same lesson however it is worded, so that meeting it again adds evidence.
    pub topic: Digest,
    pub tool: String,
    /// The tool's version that it was learned on.
    pub version: Option<String>,
    /// The line that says what failed, without the project's name, paths or hosts.
    pub error: String,
    /// What a recurrence is recognised by. It is never shown.
    pub signature: Vec<String>,
    /// Without the project's name, paths or hosts.
    pub steps: Vec<String>,
    /// The steps as they were run. They are shown only in the project that they came from.
    pub own_steps: Vec<String>,
    pub cause: String,
    pub mechanism: String,
    /// The circumstances in which it holds.
    pub when: BTreeMap<String, String>,
    /// For a workflow: the order that failed, and the circumstances in which that order has worked.
    pub other_order: Vec<String>,
    pub other_when: BTreeMap<String, String>,
    /// For a principle: the learnings that it was drawn from.
    pub drawn_from: Vec<Id>,
    /// The other topics, and the other errors, by which its mistake is known.
    pub aliases: Vec<Digest>,
    pub other_signatures: Vec<Vec<String>>,
    /// The commands that have failed this way, each as its program and subcommands.
    pub jobs: Vec<String>,
    /// The words whose presence in such a command is the mistake.
    pub blamed: Vec<String>,
    /// Whether it answers any failure of these commands that has its cause, whatever the error's subject.
    pub covers_jobs: bool,
    /// The rules that it was last judged by. 0 is those of release 0.1.0.
    pub edition: u32,
}

impl Lesson {
    pub const EDITION: u32 = 1;
    /// Begins a signature that stands for a linter's rule.
    pub const RULE: &str = "<rule>";

    /// Whether it only says that a linter's rule keeps being broken, and not how to keep to it.
    pub fn is_warning(&self) -> bool {
        self.signature.first().is_some_and(|first| first == Self::RULE)
    }

    pub fn topics(&self) -> impl Iterator<Item = Digest> {
        [self.topic].into_iter().chain(self.aliases.iter().copied())
    }

    pub fn signatures(&self) -> impl Iterator<Item = &Vec<String>> {
        [&self.signature].into_iter().chain(&self.other_signatures).filter(|signature| !signature.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Facet {
    Cause,
    Resolution,
    Operation,
    Condition,
    Context,
    /// The kind of thing that feedback was given on.
    Work,
}

/// A node of the graph. Learnings that share one are joined by an edge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label {
    pub facet: Facet,
    pub name: String,
}

impl Label {
    pub fn new(facet: Facet, name: impl Into<String>) -> Self {
        Self { facet, name: name.into() }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (facet, name) = text.split_once(':')?;
        Some(Self::new(facet.parse().ok()?, name))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.facet, self.name)
    }
}
