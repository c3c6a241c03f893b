//! Follows an anchor whose file or part is no longer where it was cited.
//!
//! Invariant: an identical copy that was there all along is not taken for the moved part. So only files that have
//! changed since the cited commit are searched, and only for parts that they did not have then. Without that history,
//! the fully qualified name has to match exactly once.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use parking_lot::Mutex;
use tacit_knowledge::{Anchor, AnchorKind, AnchorPart, AnchorState, Digest, Fingerprint, Freshness};
use tacit_syntax::{Format, extension, file_name};

use crate::files::File;
use crate::fingerprint::Value;
use crate::scan::ChangedFile;
use crate::source_cache::Verdict;
use crate::{CheckoutView, words};

const MOST_MOVES: usize = 100_000;
/// New files that are opened in search of a renamed one.
const MOST_OPENED: usize = 8;

type Place = (String, AnchorPart);
type Origin = (PathBuf, String, AnchorPart, Vec<Fingerprint>);

#[derive(Default)]
pub struct Moves {
    /// Where anchors were last found. Each is checked there again before it is believed.
    found: Mutex<HashMap<Origin, Place>>,
    /// For each checkout's root, the cited files in which some anchor was no longer found.
    left: Mutex<HashMap<PathBuf, HashSet<String>>>,
}

impl CheckoutView<'_> {
    /// The original paths of the anchors that have been followed to this file.
    pub fn moved_from(&self, path: &str) -> Vec<String> {
        let moves = self.source_cache.moves.found.lock();
        let here = moves.iter().filter(|((root, ..), (now, _))| now == path && *root == self.root.path);
        let mut paths: Vec<String> = here.map(|((_, then, ..), _)| then.clone()).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// The original paths of the anchors that may have moved to this file. This saves trying every anchor of the
    /// project. The watcher checks every cited file when it changes, so the list is only briefly behind the disk.
    pub fn may_have_moved_to(&self, path: &str) -> Vec<String> {
        let left = self.source_cache.moves.left.lock();
        let left = left.get(&self.root.path).into_iter().flatten();
        left.filter(|then| *then != path && Format::of(then) == Format::of(path)).cloned().collect()
    }

    /// Rules out, without asking Git, most anchors that cannot have been followed to this file.
    pub fn may_be_in(&self, anchor: &Anchor, path: &str) -> bool {
        let AnchorPart::Named(name) = &anchor.part else { return !self.root.path.join(&anchor.path).exists() };
        let own = Vec::from_iter(words::hashes(name).last());
        self.source_cache.files.words(self.file(path)).is_ok_and(|words| words.may_have(&own))
    }

    fn record_missing(&self, path: &str) {
        let mut left = self.source_cache.moves.left.lock();
        if left.values().map(HashSet::len).sum::<usize>() >= MOST_MOVES {
            left.clear();
        }
        left.entry(self.root.path.clone()).or_default().insert(path.into());
    }

    pub(crate) fn follow(&self, anchor: &Anchor, is_file_gone: bool) -> Option<AnchorState> {
        self.record_missing(&anchor.path);
        let origin = (self.root.path.clone(), anchor.path.clone(), anchor.part.clone(), anchor.accepted.clone());
        let holds = |(path, part): &Place| self.verdict(self.file(path), part, &anchor.accepted) == Verdict::Holds;
        let earlier = self.source_cache.moves.found.lock().get(&origin).cloned();
        if earlier.as_ref().is_some_and(holds) {
            return Some(AnchorState { freshness: Freshness::Fresh, moved_to: earlier });
        }

        let history = anchor.commit.as_deref().and_then(|commit| Some((commit, self.changed_since(commit)?)));
        let (commit, changed) =
            history.map_or_else(|| (None, self.all_files()), |(commit, changed)| (Some(commit), changed));
        let places = match &anchor.part {
            AnchorPart::Named(name)
                if !matches!(Format::of(&anchor.path), Some(Format::Data | Format::Lock | Format::Recipes)) =>
            {
                self.same_named_parts(anchor, name, commit, &changed)
            }
            _ if is_file_gone => self.renamed(anchor, commit, &changed),
            _ => Vec::new(),
        };
        let has_same_name = |(path, part): &Place| match part {
            AnchorPart::Named(_) => {
                *part == anchor.part && self.verdict(self.file(path), part, &anchor.accepted) <= Verdict::Changed
            }
            _ => file_name(path) == file_name(&anchor.path),
        };
        let (mut holding, mut others): (Vec<Place>, Vec<Place>) = places.into_iter().partition(holds);
        others.retain(has_same_name);
        holding.sort_by_key(|place| !has_same_name(place));
        let is_vouched_for = commit.is_some() && anchor.kind != AnchorKind::Existence;
        let (freshness, place) = match (holding.len(), others.len()) {
            (1, _) => (Freshness::Fresh, holding.swap_remove(0)),
            (2.., _) if is_vouched_for => (Freshness::Fresh, holding.swap_remove(0)),
            (0, 1) if commit.is_some() => (Freshness::Stale, others.swap_remove(0)),
            _ => return None,
        };
        let mut moves = self.source_cache.moves.found.lock();
        if moves.len() >= MOST_MOVES {
            moves.clear();
        }
        moves.insert(origin, place.clone());
        Some(AnchorState { freshness, moved_to: Some(place) })
    }

    /// The parts that have appeared since the commit and whose names end like the anchor's, under any owner.
    fn same_named_parts(
        &self,
        anchor: &Anchor,
        name: &str,
        commit: Option<&str>,
        changed: &[ChangedFile],
    ) -> Vec<Place> {
        let (files, format) = (&self.source_cache.files, Format::of(&anchor.path));
        let is_section = format == Some(Format::Markdown);
        let own = if is_section { name.rsplit(" > ").next() } else { name.rsplit(['.', ':']).next() }.unwrap_or(name);
        let hashes: Vec<u64> = words::hashes(own).collect();
        let digests: Vec<Digest> = anchor
            .accepted
            .iter()
            .filter_map(|f| if let Value::Part(digest) = Value::of(f)? { Some(digest) } else { None })
            .collect();

        let mut places = Vec::new();
        for candidate in changed.iter().filter(|candidate| Format::of(&candidate.path) == format) {
            let file = self.file(&candidate.path);
            if !candidate.words(self).is_some_and(|words| words.may_have(&hashes)) {
                continue;
            }
            // The summary is cached and the outline is not, so use the summary to rule the file out before parsing it.
            let Ok(now) = files.summary(file) else { continue };
            let is_worth_parsing =
                now.part(name).is_some() || now.parts.iter().any(|part| digests.contains(&part.digest));
            let Some(reading) = is_worth_parsing.then(|| files.reading(file).ok()).flatten() else { continue };
            let Ok(outline) = reading.outline() else { continue };
            let then =
                commit.filter(|_| !candidate.is_new).map(|commit| files.summary(File { commit: Some(commit), ..file }));
            for part in outline.parts.iter().filter(|part| part.names.last().is_some_and(|last| last == own)) {
                let whole = outline.full_name(part);
                let has_appeared =
                    then.as_ref().is_none_or(|then| then.as_ref().is_ok_and(|then| then.part(&whole).is_none()));
                if has_appeared
                    && (whole == name || (commit.is_some() && !part.is_local && digests.contains(&part.digest)))
                {
                    places.push((candidate.path.clone(), AnchorPart::Named(whole)));
                }
            }
        }
        places
    }

    /// The new files that the anchor's file is most likely to have become: those with its name, then those whose words are
    /// most like the ones that it had.
    fn renamed(&self, anchor: &Anchor, commit: Option<&str>, changed: &[ChangedFile]) -> Vec<Place> {
        let (files, value) = (&self.source_cache.files, anchor.accepted.last().and_then(Value::of));
        let has_its_name = |path: &str| file_name(path) == file_name(&anchor.path);
        let may_be = |path: &str| match value {
            // A file with another name is not the one that the text speaks of.
            Some(Value::PathExists { is_by_name }) => is_by_name && has_its_name(path),
            Some(Value::PartExists | Value::Part(_)) => has_its_name(path),
            _ => extension(path) == extension(&anchor.path),
        };
        let mut new: Vec<&ChangedFile> =
            changed.iter().filter(|file| file.is_new && file.path != anchor.path && may_be(&file.path)).collect();
        if new.len() > MOST_OPENED {
            let then =
                commit.and_then(|commit| files.words(File { commit: Some(commit), ..self.file(&anchor.path) }).ok());
            let distance = |file: &ChangedFile| Some(then.as_ref()?.distance(file.words(self)?));
            new.sort_by_cached_key(|file| (!has_its_name(&file.path), distance(file).unwrap_or(usize::MAX)));
        }
        new.into_iter().take(MOST_OPENED).map(|file| (file.path.clone(), anchor.part.clone())).collect()
    }
}
