//! The parts of sources that learnings cite, and how they stand in a checkout.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{Digest, Id};

/// An inclusive range, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    File,
    /// Where the span was when it was cited. It is found again by its content.
    Span(Lines),
}

/// What the cited content was. Only `tacit-sources` knows what a version's value means.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint {
    pub version: u32,
    pub value: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Anchor {
    pub project: Id,
    /// From the checkout's root, with `/` between its parts.
    pub path: String,
    pub part: Part,
    /// The anchor is fresh wherever any of these is found.
    pub accepted: Vec<Fingerprint>,
    /// The commit that was checked out when it was cited.
    pub commit: Option<String>,
}

impl Anchor {
    /// Whether both cite the same content in the same place, at whichever commit.
    pub fn same_as(&self, other: &Self) -> bool {
        self.same_source(other) && self.part == other.part && self.accepted == other.accepted
    }

    pub fn same_source(&self, other: &Self) -> bool {
        self.project == other.project && self.path == other.path
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            Part::File => f.write_str(&self.path),
            Part::Span(Lines { first, last }) if first == last => write!(f, "{}:{first}", self.path),
            Part::Span(Lines { first, last }) => write!(f, "{}:{first}-{last}", self.path),
        }
    }
}

/// An anchor with the masked text that it cited. The text stays in the log, out of the views.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Citation {
    pub anchor: Anchor,
    pub text: String,
    /// The source was binary, or the text was longer than [`crate::limits::CITED_TEXT`].
    pub partial: bool,
}

/// Ordered from best to worst, so a learning's freshness is the maximum of its anchors'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Freshness {
    #[default]
    Fresh,
    Unchecked,
    Stale,
    Withdrawn,
}

impl Freshness {
    pub fn is_outdated(self) -> bool {
        self >= Self::Stale
    }
}

/// One file in one checkout.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Source {
    pub checkout: Id,
    pub path: String,
}

/// A settled change that outdated or healed a learning, or changed a source under an outdated one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceChange {
    pub source: Source,
    /// `None` if the file is gone or cannot be read.
    pub content: Option<Digest>,
    /// Every learning that cites the source, with the freshness of its anchors there.
    pub learnings: Vec<(Id, Freshness)>,
}

impl SourceChange {
    pub fn all_fresh(&self) -> bool {
        self.learnings.iter().all(|(_, freshness)| *freshness == Freshness::Fresh)
    }

    /// Whether this says anything that `earlier` did not. Without one, everything was fresh.
    pub fn is_news_after(&self, earlier: Option<&Self>) -> bool {
        let Some(earlier) = earlier else { return !self.all_fresh() };
        let was = |id| earlier.learnings.iter().find(|(other, _)| *other == id).map_or(Freshness::Fresh, |l| l.1);
        self.content != earlier.content || self.learnings.iter().any(|&(id, now)| was(id) != now)
    }
}
