//! What curation reports, as the API's messages.

use tacit_api::v1;
use tacit_engine::{
    CauseGraph, ChangeType, CheckedLearning, CurationDigest, GraphResult, LabelNode, LearningChange, OpenReview,
};
use tacit_knowledge::{AssessorRequest, Capture, Machine, RequestedChange, Time, Visible};

use super::event::event;
use super::response::{learning, strings, time};

pub fn changes(digest: &Visible<CurationDigest>, machine: &Machine) -> Vec<v1::Change> {
    let convert = |change: &LearningChange| {
        let kind = match change.happened {
            ChangeType::Learned => v1::ChangeKind::Learned,
            ChangeType::Revised => v1::ChangeKind::Revised,
            ChangeType::Raised => v1::ChangeKind::Raised,
            ChangeType::SetAside => v1::ChangeKind::SetAside,
        };
        let reasons: Vec<String> =
            change.events.iter().map(|recorded| event(recorded, machine, None).summary).collect();
        v1::Change {
            kind: kind.into(),
            id: change.id.to_string(),
            text: change.text.clone(),
            reason: reasons.join("; "),
        }
    };
    digest.changes.iter().map(convert).collect()
}

pub fn assessor_request((at, request): (Time, AssessorRequest)) -> v1::Sending {
    v1::Sending {
        time: time(at),
        assessor: request.assessor,
        destination: request.destination,
        observations: strings(&request.observations),
        learnings: strings(&request.learnings),
        tokens: request.tokens,
    }
}

pub fn review(open: &OpenReview, machine: &Machine) -> v1::Review {
    v1::Review {
        id: open.id.to_string(),
        concern: open.review.concern.to_string(),
        reason: open.review.reason.clone(),
        wished: open.review.change.as_ref().map(|change| with_change(&open.learning, change, machine)),
        learning: Some(learning(&open.learning, machine)),
        trials: open.trials.iter().map(super::guard::trial).collect(),
        other: open.other.as_ref().map(|other| learning(other, machine)),
    }
}

pub fn finding(finding: &GraphResult, machine: &Machine) -> v1::Finding {
    v1::Finding { learning: Some(learning(&finding.checked, machine)), path: finding.path.clone() }
}

pub fn capture(capture: &Capture) -> v1::Capture {
    let Capture { tool, input, attributes, errors, bank } = capture.clone();
    v1::Capture { tool, input, attributes, errors, bank: bank.map(|bank| bank.to_string()) }
}

fn with_change(checked: &CheckedLearning, change: &RequestedChange, machine: &Machine) -> v1::Learning {
    learning(&CheckedLearning { learning: checked.learning.with_change(change), ..checked.clone() }, machine)
}

pub fn graph(graph: CauseGraph, machine: &Machine) -> v1::GetGraphResponse {
    let node = |LabelNode { label, about, fixes }| v1::GraphNode { label: label.to_string(), about, fixes };
    let cures = graph.cures.into_iter();
    v1::GetGraphResponse {
        causes: graph.causes.into_iter().map(node).collect(),
        resolutions: graph.resolutions.into_iter().map(node).collect(),
        cures: cures
            .map(|((cause, resolution), fixes)| v1::Cure {
                cause: cause.to_string(),
                resolution: resolution.to_string(),
                fixes,
            })
            .collect(),
        principles: graph.principles.iter().map(|principle| learning(principle, machine)).collect(),
    }
}
