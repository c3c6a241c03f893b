//! Finds the project ids in events and commands. Each home and each team has its own id for a project, so the ids are
//! translated on import and on the way to a server.

use crate::{
    Citation, Command, Event, Id, Learning, LearningEvent, MachineEvent, Reach, RequestedChange, Review, Revision,
};

impl Event {
    pub fn projects_mut(&mut self) -> Vec<&mut Id> {
        match self {
            Self::Learning(_, LearningEvent::Remembered(new)) => {
                in_reach(&mut new.reach).into_iter().chain(&mut new.project).collect()
            }
            Self::Learning(_, LearningEvent::Revised(revision)) => Vec::from_iter(in_revision(revision)),
            Self::Learning(_, LearningEvent::Cited { added, dropped }) => {
                in_citations(added).chain(dropped.iter_mut().map(|anchor| &mut anchor.project)).collect()
            }
            Self::Learning(_, LearningEvent::Raised(review) | LearningEvent::Settled(review)) => {
                Vec::from_iter(in_review(review))
            }
            Self::Learning(_, LearningEvent::Sighted(all)) => all.iter_mut().flat_map(|one| &mut one.project).collect(),
            Self::Learning(_, LearningEvent::Moved { from, into }) => vec![from, into],
            Self::Observed(seen) => seen.project.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

impl Learning {
    pub fn projects_mut(&mut self) -> Vec<&mut Id> {
        (in_reach(&mut self.reach).into_iter().chain(&mut self.origin.project))
            .chain(self.anchors.iter_mut().map(|anchor| &mut anchor.project))
            .chain(self.occurrences.projects.iter_mut().flatten())
            .chain(self.reviews.iter_mut().filter_map(in_review))
            .collect()
    }
}

impl MachineEvent {
    pub fn projects_mut(&mut self) -> Vec<&mut Id> {
        match self {
            Self::ProjectNamed(project) => vec![&mut project.id],
            Self::Watched(checkout) => vec![&mut checkout.project],
            Self::PrivacySet(project, _) => vec![project],
            Self::ProjectsMerged { from, into } => vec![from, into],
            Self::StudyStarted(study) | Self::StudyStopped(study) => vec![&mut study.project],
            Self::BankSet(_, choice) => choice.projects.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

impl Command {
    /// Covers only the commands that a laptop sends to its team.
    pub fn projects_mut(&mut self) -> Vec<&mut Id> {
        match self {
            Self::Remember(said) => {
                let reaches = said.reach.iter_mut().chain([&mut said.usual_reach]).filter_map(in_reach);
                reaches.chain(&mut said.project).chain(in_citations(&mut said.citations)).collect()
            }
            Self::Edit(_, edit) => {
                let cited = edit.citations.iter_mut().chain(&mut edit.inferred).flat_map(|all| in_citations(all));
                (cited.chain(in_citations(&mut edit.added)))
                    .chain(edit.dropped.iter_mut().map(|anchor| &mut anchor.project))
                    .chain(in_revision(&mut edit.revision))
                    .collect()
            }
            Self::Request(_, RequestedChange::Revise(revision)) => Vec::from_iter(in_revision(revision)),
            Self::Confirm(_, confirmation) => in_citations(&mut confirmation.added)
                .chain(confirmation.dropped.iter_mut().map(|anchor| &mut anchor.project))
                .collect(),
            Self::Settle(_, review, _) => Vec::from_iter(in_review(review)),
            Self::Share(shared) => in_citations(&mut shared.citations).chain(in_reach(&mut shared.reach)).collect(),
            Self::NameProject(project) => vec![&mut project.id],
            _ => Vec::new(),
        }
    }
}

fn in_reach(reach: &mut Reach) -> Option<&mut Id> {
    match reach {
        Reach::Project(project) | Reach::Paths(project, _) => Some(project),
        Reach::Everywhere | Reach::Bank => None,
    }
}

fn in_revision(revision: &mut Revision) -> Option<&mut Id> {
    in_reach(revision.reach.as_mut()?)
}

fn in_review(review: &mut Review) -> Option<&mut Id> {
    if let RequestedChange::Revise(revision) = review.change.as_mut()? { in_revision(revision) } else { None }
}

fn in_citations(citations: &mut [Citation]) -> impl Iterator<Item = &mut Id> {
    citations.iter_mut().map(|citation| &mut citation.anchor.project)
}
