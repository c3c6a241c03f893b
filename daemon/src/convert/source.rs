//! Anchors, studies, checks and published lines, as the API's messages.

use tacit_api::{Reason, v1};
use tacit_engine::{
    AnchorEvidence, CheckReport, FileAnchors, PublishReport, PublishRequest, StaleCause, StudiedDocument,
};
use tacit_knowledge::{Anchor, AnchorPart, AnchorState, Lines, Machine};

use super::Failure;
use super::request::choice;
use super::response::{learning, project, time, word};

pub fn anchor(anchor: &Anchor, now: &AnchorState, machine: &Machine) -> v1::Anchor {
    v1::Anchor {
        path: now.place(anchor).0.into(),
        citation: now.citation(anchor),
        freshness: word::<v1::Freshness>(now.freshness),
        project: project(Some(anchor.project), machine),
        commit: anchor.commit.clone(),
        branch: anchor.branch.clone(),
        moved_from: now.moved_to.as_ref().map(|_| anchor.to_string()),
        tie: anchor.kind.to_string(),
    }
}

pub fn cited_text(cited: &AnchorEvidence, machine: &Machine) -> v1::CitedText {
    let change = cited.change.clone().map(|(diff, cause)| {
        let cause = match cause {
            StaleCause::Commit(commit) => Some(v1::source_diff::Cause::Commit(v1::Commit {
                id: commit.id,
                author: commit.author,
                time: time(commit.at),
                subject: commit.subject,
            })),
            StaleCause::Uncommitted => Some(v1::source_diff::Cause::Uncommitted(true)),
            StaleCause::Unmerged(branch) => Some(v1::source_diff::Cause::UnmergedBranch(branch)),
            StaleCause::Unknown => None,
        };
        v1::SourceDiff { diff, cause }
    });
    v1::CitedText {
        anchor: Some(anchor(&cited.citation.anchor, &cited.standing, machine)),
        text: cited.citation.text.clone(),
        partial: cited.citation.partial,
        change,
    }
}

pub fn document(document: StudiedDocument, machine: &Machine) -> v1::StudiedDocument {
    let StudiedDocument { path, project: own, learned, known, retired, instructions, outdated, problem } = document;
    let [learned, known, retired, instructions, outdated] =
        [learned, known, retired, instructions, outdated].map(|count| count as u32);
    v1::StudiedDocument {
        path,
        project: project(own, machine),
        learned,
        known,
        retired,
        instructions,
        outdated,
        problem,
    }
}

pub fn selection(v1::Lines { first, last }: v1::Lines) -> Result<Lines, Failure> {
    let refusal = || Failure::new(Reason::BadSpan, format!("`{first}-{last}` is not a range of lines"));
    (1 <= first && first <= last).then_some(Lines { first, last }).ok_or_else(refusal)
}

pub fn located(located: FileAnchors, machine: &Machine) -> v1::LocateResponse {
    let lines = |Lines { first, last }| v1::Lines { first, last };
    let mut placements = Vec::new();
    for (checked, places) in located.learnings {
        let learning = learning(&checked, machine);
        placements.extend(places.into_iter().map(|(at, place)| {
            let (name, column) = place.name.unwrap_or_default();
            v1::Placement {
                learning: Some(learning.clone()),
                anchor: learning.cites.get(at).cloned(),
                lines: place.lines.into_iter().map(lines).collect(),
                head: Some(lines(place.head)),
                name,
                column,
            }
        }));
    }
    let holder = located.holder.map(|(part, own)| v1::Holder {
        citation: format!("{}{part}", located.path),
        lines: own.into_iter().map(lines).collect(),
        named: matches!(part, AnchorPart::Named(_)),
    });
    v1::LocateResponse {
        root: located.root.display().to_string(),
        path: located.path,
        placements,
        left_out: located.left_out as u32,
        instructions: located.is_instructions,
        holder,
    }
}

pub fn check(report: CheckReport) -> v1::CheckResponse {
    let findings = report.findings.into_iter().map(|finding| v1::CheckFinding {
        path: finding.path,
        line: finding.line,
        column: finding.column,
        problem: finding.problem.to_string(),
        subject: finding.subject,
        message: finding.message,
    });
    v1::CheckResponse {
        findings: findings.collect(),
        documents: report.documents,
        mentions: report.mentions as u32,
        learnings: report.learnings as u32,
        notices: report.notices,
        unchecked: report
            .unchecked
            .into_iter()
            .map(|one| v1::Unchecked { subject: one.subject, reason: one.reason })
            .collect(),
    }
}

pub fn publish_request(request: v1::PublishRequest) -> Result<PublishRequest, Failure> {
    let v1::PublishRequest { ids, text, kind, remove, confirm, cites, file, overwrite, dry_run, expected, .. } =
        request;
    let kind = choice::<v1::Kind, _>(kind, "kind")?;
    let statement = text.map(|text| (text, kind));
    Ok(PublishRequest { ids, statement, remove, confirm, cites, file, overwrite, dry_run, expected })
}

pub fn published(report: PublishReport, machine: &Machine) -> v1::PublishResponse {
    let PublishReport { changes, files, diff, digest, candidates, notices } = report;
    let lines = changes.into_iter().map(|change| v1::PublishedLine {
        id: change.id,
        outcome: change.outcome.to_string(),
        path: change.path,
        text: change.words,
        kind: word::<v1::Kind>(change.kind),
        guards: change.guards,
    });
    let candidates = candidates.iter().map(|checked| learning(checked, machine)).collect();
    v1::PublishResponse { lines: lines.collect(), files, diff, digest, candidates, notices }
}
