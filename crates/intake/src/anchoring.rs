//! Gives a text its anchors: those that were cited, and those that it names.

use std::path::{Component, Path};
use std::time::{Duration, Instant};

use tacit_access::{Error, Result};
use tacit_documents::{NameResolver, ResolvedName, may_name_something};
use tacit_knowledge::{Anchor, AnchorPart, Channel, Citation, Kind, Learning, Reach, limits};
use tacit_redact::mask;
use tacit_sources::FileIndex;

use crate::intake::Intake;

/// How long the search for one text's symbols may take. What is not found by then gets no anchor.
const SEARCH_TIME: Duration = Duration::from_secs(2);
const SEARCH_TIME_IN_HOOK: Duration = Duration::from_millis(150);

pub const UNSOUND_ANCHOR: &str = "an anchor has a path, a range of lines, a branch or a commit that is not valid";

/// The files, symbols and scripts of the checkout that a text mentions.
#[derive(Default)]
pub struct NamedAnchors {
    pub named: Vec<ResolvedName>,
}

impl NamedAnchors {
    /// The citations to store. A rule for every project is not anchored to common names, such as `README.md` or `npm
    /// test`.
    pub fn citations(self, kind: Kind, reach: &Reach) -> Vec<Citation> {
        let is_general = kind == Kind::Rule && reach.project().is_none();
        self.named.into_iter().filter(|named| named.is_own || !is_general).map(|named| named.citation).collect()
    }
}

impl Intake<'_> {
    /// Finds the part of a file that each of a caller's citations refers to.
    pub fn resolve(&mut self, cites: &[String]) -> Result<Vec<Citation>> {
        limits::count("citations", cites.len(), limits::CITATIONS)?;
        if self.write_path.principal.is_on_server && !cites.is_empty() {
            return Err(Error::NoCheckouts);
        }
        let resolve = |cite: &String| {
            limits::text("a citation", cite, limits::TEXT)?;
            let root = self.place.root_or_folder()?;
            Ok(self.write_path.places.source_cache.view(&root, self.place.began).resolve(cite, self.place.folder()?)?)
        };
        cites.iter().map(resolve).collect()
    }

    /// Looks up what a text mentions. Its paths are relative to `folder`, which is given from the checkout's root and
    /// defaults to the request's folder.
    pub fn naming(&mut self, text: &str, folder: Option<&str>) -> NamedAnchors {
        let mut naming = NamedAnchors::default();
        let Some(root) = &self.place.root else { return naming };
        if may_name_something(text) {
            let source_cache = &self.write_path.places.source_cache;
            let (file_index, here) = (
                self.file_index.get_or_insert_with(|| FileIndex::of_disk(source_cache, root)),
                self.place.path_from_root("."),
            );
            let time = if self.call.caller.channel == Channel::Hook { SEARCH_TIME_IN_HOOK } else { SEARCH_TIME };
            file_index.give_up_at(Some(Instant::now() + time));
            let resolver = NameResolver { file_index, folder: folder.or(here.as_deref()).unwrap_or_default() };
            naming.named = resolver.anchors(text);
        }
        naming
    }

    /// The anchors that follow from a text, for a learning of this kind and reach.
    pub fn inferred(&mut self, text: &str, kind: Kind, reach: &Reach) -> Result<Vec<Citation>> {
        let naming = self.naming(text, None);
        self.finish(naming.citations(kind, reach))
    }

    /// Whether anchors may be inferred from the learning's text here. They may not if it has an explicit citation, or
    /// belongs to another project.
    pub fn may_infer_for(&self, learning: &Learning) -> bool {
        let project = learning.anchors.first().map(|anchor| anchor.project).or(learning.reach.project());
        learning.anchors.iter().all(|anchor| anchor.kind != tacit_knowledge::AnchorKind::Cited)
            && project.is_none_or(|project| self.place.project() == Some(project))
    }

    /// Adds the project and the Git commit to citations, and masks their text. Their checkout becomes watched.
    pub fn finish(&mut self, mut citations: Vec<Citation>) -> Result<Vec<Citation>> {
        citations.retain(|citation| !(citation.anchor.kind.is_inferred() && self.place.hides(&citation.anchor.path)));
        if let Some(hidden) = citations.iter().find(|citation| self.place.hides(&citation.anchor.path)) {
            let why = "it is more private than this project, so it can be cited only from within".into();
            return Err(Error::Folder { path: hidden.anchor.path.clone().into(), why });
        }
        for citation in &mut citations {
            citation.anchor.project = self.project()?;
            let root = self.place.root_or_folder()?;
            let head = self.head.get_or_insert_with(|| root.head()).clone();
            (citation.anchor.commit, citation.anchor.branch) = (head.commit, head.branch);
            keep_little(citation);
        }
        Ok(citations)
    }
}

/// Masks and shortens the cited text.
pub fn keep_little(citation: &mut Citation) {
    citation.text = mask(&citation.text).text;
    citation.partial |= citation.text.len() > limits::CITED_TEXT;
    citation.text.truncate(citation.text.floor_char_boundary(limits::CITED_TEXT));
}

/// Masks and shortens citations that were made on another machine. Returns whether all their anchors are sound.
pub fn vet_citations(citations: &mut [Citation]) -> bool {
    citations.iter_mut().for_each(keep_little);
    citations.iter().all(|citation| is_sound(&citation.anchor))
}

/// A sound anchor names no file outside its checkout, and nothing that Git would take for an option.
fn is_sound(anchor: &Anchor) -> bool {
    let is_plain =
        |word: &String| word.len() <= limits::TEXT && !word.starts_with('-') && !word.contains(char::is_control);
    let is_inside =
        Path::new(&anchor.path).components().all(|part| matches!(part, Component::Normal(n) if n != ".git"));
    let has_part = match &anchor.part {
        AnchorPart::Span(lines) => 1 <= lines.first && lines.first <= lines.last,
        AnchorPart::Named(name) => name.len() <= limits::TEXT,
        AnchorPart::File | AnchorPart::Page(_) => true,
    };
    is_inside
        && has_part
        && (1..=limits::TEXT).contains(&anchor.path.len())
        && anchor.branch.iter().all(is_plain)
        && anchor.commit.iter().all(|commit| commit.len() <= 64 && commit.chars().all(|c| c.is_ascii_hexdigit()))
}
