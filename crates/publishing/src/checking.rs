//! Holds the published lines to the code. It needs only the checkout, so it works where Tacit knows nothing.

use std::collections::BTreeSet;

use tacit_documents::{CheckReport, DocumentFinding, Problem, UncheckedItem};
use tacit_knowledge::{AnchorKind, Freshness, Id};
use tacit_sources::CheckoutView;

use crate::publication::{Fault, Publication, PublishedLine};
use crate::record::RECORD;

/// Adds the findings on the published lines of the report's documents. With `since`, a commit, it leaves out what was
/// outdated then. Returns the ids of the lines that are outdated.
pub fn check(report: &mut CheckReport, view: CheckoutView, since: Option<&str>, is_whole: bool) -> BTreeSet<String> {
    let mut outdated = BTreeSet::new();
    let publication = match Publication::read(view) {
        Ok(publication) => publication,
        Err(fault) => {
            report.findings.extend((is_whole || report.documents.contains(&fault.path)).then(|| broken(fault)));
            return outdated;
        }
    };
    let then = since.and_then(|since| view.reading_in(since, RECORD));
    for line in &publication.lines {
        let Some(row) = publication.record.row(&line.id).filter(|_| is_whole || report.documents.contains(&line.path))
        else {
            continue;
        };
        let entry = publication.entry(line);
        let fault =
            entry.guards().and(entry.reach(Id::default())).and(entry.anchors()).err().map(|error| error.to_string());
        report.findings.extend(fault.map(|why| broken(Fault { path: RECORD.into(), line: row.line, why })));
        report.documents.extend((!report.documents.contains(&line.path)).then(|| line.path.clone()));

        let anchors = entry.anchors().unwrap_or_default();
        // A fingerprint judges a change exactly, and can be confirmed. So it replaces the guess from the line's words.
        if anchors.iter().any(|anchor| anchor.kind != AnchorKind::Existence) {
            report.findings.retain(|finding| !is_on(line, finding) || finding.problem != Problem::Changed);
        }
        let is_named = report.findings.iter().any(|finding| is_on(line, finding));
        let was_recorded = then.as_ref().is_some_and(|then| then.text_or_empty().contains(&row.text));
        for anchor in &anchors {
            let now = view.standing(anchor);
            report.mentions += 1;
            let citation = now.citation(anchor);
            let what = match (now.freshness, view.changed_uses(anchor, &now).first()) {
                (Freshness::Fresh, _) => continue,
                (Freshness::Unchecked, _) => {
                    let reason = format!("what it cites, {citation}, cannot be looked at in this checkout");
                    report
                        .unchecked
                        .push(UncheckedItem { subject: format!("{}:{}", line.path, line.lines.first), reason });
                    continue;
                }
                _ if was_recorded && since.is_some_and(|since| !view.has_held_since(since, anchor, &now)) => continue,
                (Freshness::Withdrawn, _) => format!("{citation} is gone"),
                (Freshness::Stale, Some(used)) => format!("{}, which {citation} rests on, has changed", used.subject),
                (Freshness::Stale, None) => format!("{citation} has changed"),
            };
            outdated.insert(line.id.clone());
            // The line's own finding already says that what it names is gone.
            if is_named && anchor.kind.is_inferred() {
                continue;
            }
            let more = if now.freshness == Freshness::Withdrawn { " --cite PATH" } else { "" };
            report.findings.push(DocumentFinding {
                path: line.path.clone(),
                line: line.lines.first,
                column: 0,
                problem: Problem::PublishedOutdated,
                subject: line.id.clone(),
                message: format!("{what}; if this line still holds, run `tacit publish --confirm {}{more}`", line.id),
                doubt: None,
            });
        }
    }
    outdated
}

fn is_on(line: &PublishedLine, finding: &DocumentFinding) -> bool {
    finding.path == line.path && (line.lines.first..=line.lines.last).contains(&finding.line)
}

fn broken(Fault { path, line, why }: Fault) -> DocumentFinding {
    let message = format!("what is published here cannot be used: {why}");
    DocumentFinding {
        subject: path.clone(),
        path,
        line,
        column: 0,
        problem: Problem::PublishedBroken,
        message,
        doubt: None,
    }
}
