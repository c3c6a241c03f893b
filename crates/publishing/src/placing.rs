//! Chooses where in a section new lines go, so that they merge with those of other branches.

use std::collections::BTreeSet;

use tacit_documents::published::{Section, SectionPart};
use tacit_knowledge::Digest;
use tacit_sources::CheckoutView;

/// The key of the part after which to add. It is empty if there are no parts.
///
/// It avoids the places that the known branches have changed. Among the rest it goes by a digest of the checkout, its
/// branch and `seed`, so that one branch keeps to one place and an unknown branch is likely to have another.
pub fn place_for_lines(view: CheckoutView, path: &str, parts: &[SectionPart], seed: &str) -> String {
    if parts.is_empty() {
        return String::new();
    }
    let mut taken = BTreeSet::new();
    for tip in BTreeSet::from_iter(view.root.git().all_branch_tips()) {
        let theirs = view.reading_in(&tip, path).and_then(|file| Section::of(file.text_or_empty()).ok()?);
        taken.extend(theirs.iter().flat_map(|theirs| changed_places(parts, &theirs.parts)));
    }
    let seed = format!("{seed} {} {}", view.root.path.display(), view.root.head().branch.unwrap_or_default());
    let rank = |key: &&str| (taken.contains(key), Digest::of(format!("{seed} {key}")));
    parts.iter().map(|part| part.key.as_str()).min_by_key(rank).unwrap_or_default().into()
}

/// The keys of our parts after which another branch has added a line, and of those around a line that it has reworded.
fn changed_places<'a>(ours: &'a [SectionPart], theirs: &[SectionPart]) -> Vec<&'a str> {
    let (mut changed, mut last) = (Vec::new(), None);
    for part in theirs {
        let own = ours.iter().find(|own| own.key == part.key);
        if own.is_none_or(|own| own.words != part.words) {
            changed.extend(last.into_iter().chain(own).map(|own: &SectionPart| own.key.as_str()));
        }
        last = own.or(last);
    }
    changed
}
