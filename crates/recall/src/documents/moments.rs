//! Adds the document sections that go with a command or with a file.

use std::collections::BTreeSet;
use std::path::Path;

use tacit_knowledge::{Anchor, AnchorKind, AnchorPart, Id, Learning};
use tacit_shell::Line;

use super::{PointerTarget, section_of, split};
use crate::context::Criteria;
use crate::{Context, Result, Search};

/// A passage that names more files than this is a list, and is not about any one of them.
const MOST_FILES_NAMED: usize = 2;
const MOST_SECTIONS_ON_FILES: usize = 2;

impl Search<'_> {
    /// One section for each of the line's commands.
    pub(crate) fn add_on_commands(&self, context: &mut Context, line: &Line, criteria: &Criteria) -> Result<()> {
        let Some(project) = criteria.situation.project else { return Ok(()) };
        for command in &line.commands {
            let sections = self.sections.read().on_command(project, command);
            self.add_first(context, sections, criteria)?;
        }
        Ok(())
    }

    /// The instruction files that apply to the paths, and the best of the passages `citing` them.
    pub(crate) fn add_on_files(
        &self,
        context: &mut Context,
        paths: &[String],
        citing: &[Learning],
        criteria: &Criteria,
    ) -> Result<()> {
        let Some(project) = criteria.situation.project.filter(|_| !paths.is_empty()) else { return Ok(()) };
        let (from, instructions) = (context.references.len(), self.sections.read().applying_to(project, paths));
        self.add_unsearched(context, instructions.into_iter(), criteria)?;
        for checked in &mut context.references[from..] {
            checked.pointed = PointerTarget::Instructions;
        }

        let mut about = Vec::from_iter(citing.iter().filter_map(|passage| Some((closeness(passage, paths)?, passage))));
        about.sort_by_key(|(closeness, passage)| (*closeness, passage.id));
        let mut sections = BTreeSet::new();
        let firsts = about.iter().filter(|(_, passage)| sections.insert(section_of(passage)));
        let chosen = Vec::from_iter(firsts.take(MOST_SECTIONS_ON_FILES).map(|(_, passage)| passage.id));
        self.add_unsearched(context, chosen.into_iter(), criteria)
    }

    fn add_first(&self, context: &mut Context, ids: Vec<Id>, criteria: &Criteria) -> Result<()> {
        let before = context.references.len();
        for id in ids {
            self.add_unsearched(context, [id].into_iter(), criteria)?;
            if context.references.len() > before || context.references.iter().any(|given| given.learning.id == id) {
                break;
            }
        }
        Ok(())
    }
}

/// How a passage comes to be about a file, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    InHeading,
    /// It says what the file does or holds.
    Claim,
    Mention,
}

fn closeness(passage: &Learning, paths: &[String]) -> Option<Closeness> {
    let named = passage.anchors.iter().filter(|anchor| anchor.kind != AnchorKind::Passage);
    let is_a_list = BTreeSet::from_iter(named.clone().map(|anchor| &anchor.path)).len() > MOST_FILES_NAMED;
    // An agent that lists a folder is only looking around.
    let is_file = |anchor: &&Anchor| anchor.part != AnchorPart::File || Path::new(&anchor.path).extension().is_some();
    let on_paths = named.filter(|anchor| paths.contains(&anchor.path)).filter(is_file);
    let each = on_paths.filter_map(|anchor| match anchor.kind {
        _ if anchor.path.rsplit('/').next().is_some_and(|name| split(&passage.text).0.contains(name)) => {
            Some(Closeness::InHeading)
        }
        AnchorKind::Content | AnchorKind::Cited => Some(Closeness::Claim),
        // That it names a script or a function says nothing of the rest of the file.
        _ => (anchor.part == AnchorPart::File && !is_a_list).then_some(Closeness::Mention),
    });
    each.min()
}
