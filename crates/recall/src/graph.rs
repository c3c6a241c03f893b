//! The graph. Its edges are never stored as such: learnings are joined by the labels, sources and evidence they share.

use std::collections::{HashMap, HashSet, VecDeque};

use tacit_knowledge::{Facet, Id, Label, Learning};

use crate::{CheckedLearning, ErrorMatches, Match, Result, Search};

const MOST_FINDINGS: usize = 8;
const MOST_DIRECT: usize = 3;
const MOST_FROM_A_NODE: usize = 4;
/// The most learnings that are read for one label.
const NODE_WIDTH: usize = 500;
/// The most matches that are ranked. The rest count as equally far from the question.
const MOST_RANKED: usize = 10_000;
/// Nodes in a path: the question, a learning, its cause, another learning, a resolution, one more.
const LONGEST_PATH: usize = 6;
const MOST_EDGES: usize = 10;

pub struct Edge {
    pub learning: Id,
    /// A label, `source:PATH` or `evidence`.
    pub through: String,
}

#[derive(Clone, Debug)]
pub struct GraphResult {
    pub checked: CheckedLearning,
    /// From `question` to the learning's id, through labels and other learnings' ids.
    pub path: Vec<String>,
}

impl Search<'_> {
    /// A learning's neighbours, the closest first.
    pub fn edges(&self, learning: &Learning) -> Result<Vec<Edge>> {
        let mut edges: Vec<Edge> = Vec::new();
        let mut add =
            |through: String, others: &mut dyn Iterator<Item = tacit_store::Result<Learning>>| -> Result<()> {
                for other in self.readable(others).take(MOST_EDGES + 1) {
                    let other = other?;
                    if other.id != learning.id
                        && self.may_serve(&other)
                        && edges.iter().all(|edge| edge.learning != other.id)
                    {
                        edges.push(Edge { learning: other.id, through: through.clone() });
                    }
                }
                Ok(())
            };
        for ground in learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()).chain([learning.id])
        {
            add("evidence".into(), &mut self.store.resting_on(ground))?;
        }
        for anchor in &learning.anchors {
            add(format!("source:{}", anchor.path), &mut self.store.citing(anchor.project, &anchor.path))?;
        }
        for label in &learning.labels {
            add(label.to_string(), &mut self.store.labelled(label))?;
        }
        edges.truncate(MOST_EDGES);
        Ok(edges)
    }

    /// Deep search. It starts from what matches the question and from the `labels` that the question reads as, and
    /// walks through root causes and resolutions, across banks.
    pub fn explore(&self, labels: &[Label], error: &ErrorMatches) -> Result<Vec<GraphResult>> {
        let ranking = self.ranking(None, |_| true)?;
        let best = ranking.best(MOST_RANKED, |_| true);
        let order: HashMap<Id, usize> = best.iter().map(|candidate| candidate.signal.id).zip(0..).collect();
        let mut walk = Walk { search: self, findings: Vec::new(), nodes: VecDeque::new(), visited: HashSet::new() };
        let start = vec!["question".to_owned()];

        let same = error.matches.iter().filter(|(_, matched)| *matched == Match::Same).map(|(id, _)| *id);
        let same = same.filter(|id| self.learning(*id).is_ok_and(|found| found.is_some()));
        let relevant = best.iter().filter(|candidate| candidate.relevance >= 0.0).map(|candidate| candidate.signal.id);
        walk.nodes.extend(
            labels.iter().filter(|label| label.facet == Facet::Cause).map(|label| (label.clone(), start.clone())),
        );
        for id in same.chain(relevant).take(NODE_WIDTH) {
            if walk.findings.len() < MOST_DIRECT
                && let Some(learning) = self.store.learning(id)?
            {
                walk.reach(learning, &start)?;
            }
        }

        // An operation alone is too broad to lead to a fix, but a principle is about all of it.
        for operation in labels.iter().filter(|label| label.facet == Facet::Operation) {
            for learning in
                self.readable(self.store.labelled(operation)).take(if walk.nodes.is_empty() { NODE_WIDTH } else { 0 })
            {
                if let Some(principle) = Some(learning?).filter(|learning| !learning.drawn_from().is_empty()) {
                    walk.reach(principle, &[start[0].clone(), operation.to_string()])?;
                }
            }
        }

        // Beyond the first cause, a learning has to have something else in common with the question or its matches.
        let mut about: HashSet<Label> = labels.iter().cloned().collect();
        about.extend(walk.findings.iter().flat_map(|finding| finding.checked.learning.labels.clone()));
        while let Some((label, mut path)) = walk.nodes.pop_front() {
            if !walk.visited.insert(label.clone()) || path.len() + 2 > LONGEST_PATH {
                continue;
            }
            path.push(label.to_string());
            let shared = |learning: &Learning| {
                learning.labels.iter().filter(|own| **own != label && about.contains(own)).count()
            };
            let mut learnings =
                self.readable(self.store.labelled(&label)).take(NODE_WIDTH).collect::<tacit_store::Result<Vec<_>>>()?;
            learnings.retain(|learning| path.len() == 2 || shared(learning) > 0);
            learnings.sort_by_key(|l| {
                (
                    std::cmp::Reverse(shared(l)),
                    l.drawn_from().is_empty(),
                    order.get(&l.id).copied().unwrap_or(usize::MAX),
                )
            });
            let enough = walk.findings.len() + MOST_FROM_A_NODE;
            for learning in learnings {
                if walk.findings.len() < enough {
                    walk.reach(learning, &path)?;
                }
            }
        }
        Ok(walk.findings)
    }
}

struct Walk<'s, 'a> {
    search: &'s Search<'a>,
    findings: Vec<GraphResult>,
    /// Labels still to go through, each with the way to it.
    nodes: VecDeque<(Label, Vec<String>)>,
    visited: HashSet<Label>,
}

impl Walk<'_, '_> {
    fn reach(&mut self, learning: Learning, from: &[String]) -> Result<()> {
        let is_known = self.findings.iter().any(|finding| finding.checked.learning.id == learning.id);
        if is_known
            || self.findings.len() == MOST_FINDINGS
            || !self.search.may_give(&learning)
            || (self.search.environment.is_unfit)(&learning)
        {
            return Ok(());
        }
        let checked = self.search.check(learning)?;
        if !checked.freshness().is_outdated() {
            let path = [from, &[checked.learning.id.to_string()]].concat();
            let onward =
                [Facet::Cause, Facet::Resolution].into_iter().filter_map(|facet| checked.learning.label(facet));
            self.nodes.extend(onward.map(|label| (label.clone(), path.clone())));
            self.findings.push(GraphResult { checked, path });
        }
        Ok(())
    }
}
