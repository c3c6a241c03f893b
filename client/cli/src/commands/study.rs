//! `study`: learns from documents, and offers their instructions as rules.

use clap::Args;
use dialoguer::MultiSelect;
use serde_json::{Value, json};
use tacit_api::v1::{GuardTrial, ListReviewsRequest, Review, StudiedDocument, StudyRequest, Verdict};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{DIM, Report, STRONG, WARN, aside, count, inert, paint};
use tacit_common::session::Session;
use tacit_common::show::{guards, json};

use super::review;

const LISTED: usize = 8;

#[derive(Args, Default)]
pub struct Study {
    /// Text, Markdown or PDF files, or folders of them [default: this repository's instruction files, READMEs and
    /// decision records]
    #[arg(value_name = "PATH")]
    pub paths: Vec<String>,
    /// Let what is learned reach every project, as suits a folder of notes
    #[arg(long)]
    pub everywhere: bool,
    /// Make a rule of every instruction in these documents, without being asked about each
    #[arg(long)]
    pub accept_rules: bool,
    /// Only list the documents
    #[arg(long, conflicts_with = "accept_rules")]
    pub dry_run: bool,
    /// Stop studying them, even as part of a wider study, until you name them again. What was learned stays
    #[arg(long, conflicts_with_all = ["everywhere", "accept_rules", "dry_run"])]
    pub stop: bool,
}

/// `may_ask` if there is a person to choose among the instructions.
pub fn run(session: &Session, study: Study, may_ask: bool) -> Result<Report> {
    let documents = call(session, &study)?;
    if study.stop {
        let said = "They will not be studied again. What was learned stays; `tacit forget --document PATH` forgets it.";
        return Ok(Report::new(json!({"documents": []}), said));
    }
    if study.dry_run {
        let paths: String = documents.iter().map(|document| inert(&document.path) + "\n").collect();
        return Ok(Report::new(json!({"documents": json::each(&documents, |d| json!({"path": d.path}))}), paths));
    }
    let total = |of: fn(&StudiedDocument) -> u32| documents.iter().map(of).sum::<u32>();
    let mut said = summary(&documents);
    let mut offered = offers(session, &documents)?;
    let accepted = match () {
        () if study.accept_rules => std::mem::take(&mut offered),
        () if may_ask && total(|document| document.instructions) > 0 => {
            aside(std::mem::take(&mut said).trim_end());
            choose(&mut offered)?
        }
        () => Vec::new(),
    };
    let rules = accepted.len();
    let trials: Vec<String> = accepted.iter().flat_map(|review| &review.trials).map(guards::trial).collect();
    accepted.iter().try_for_each(|review| review::answer(session, review, Verdict::Accept).map(drop))?;
    said.extend((rules > 0).then(|| format!("Made {}.\n", count(rules, "rule"))));
    said.extend(trials.iter().map(|trial| inert(trial) + "\n"));
    said.extend((!offered.is_empty()).then(|| {
        format!("{} kept as facts, and offered as rules: tacit review\n", count(offered.len(), "instruction"))
    }));

    let is_in_vain = |document: &StudiedDocument| document.problem.is_some() && document.learned + document.known == 0;
    let failure = (!documents.is_empty() && documents.iter().all(is_in_vain))
        .then(|| ClientError::new("nothing could be studied", "see the reason beside each document"));
    let json = json!({
        "learned": total(|document| document.learned),
        "known": total(|document| document.known),
        "retired": total(|document| document.retired),
        "offered": offered.len(),
        "rules": rules,
        "documents": json::each(&documents, as_json),
    });
    Ok(Report::new(json, said).failing(failure))
}

/// For `init`: what studying this repository would do, if it has documents.
pub fn offer(session: &Session) -> Option<String> {
    // Outside a repository there is nothing to offer.
    let found = call(session, &Study { dry_run: true, ..Study::default() }).unwrap_or_default();
    if found.is_empty() {
        return None;
    }
    let mut names: Vec<String> = found.iter().take(LISTED).map(|document| inert(&document.path)).collect();
    names.extend((found.len() > LISTED).then(|| format!("and {} more", found.len() - LISTED)));
    Some(format!(
        "Tacit can learn from this repository's documents, and keep up with them as they change: {}. Nothing in them \
         becomes a rule unless you choose it.",
        names.join(", ")
    ))
}

fn call(session: &Session, study: &Study) -> Result<Vec<StudiedDocument>> {
    let Study { everywhere, dry_run, stop, .. } = *study;
    let request =
        StudyRequest { folder: session.folder.clone(), paths: study.paths.clone(), everywhere, dry_run, stop };
    Ok(session.call(session.patient.sources().study(request))?.documents)
}

/// The open offers that are from these documents of this project.
fn offers(session: &Session, documents: &[StudiedDocument]) -> Result<Vec<Review>> {
    let mut reviews = session
        .call(session.patient.curation().list_reviews(ListReviewsRequest { folder: session.folder.clone() }))?
        .reviews;
    reviews.retain(|review| {
        let mut cites =
            review.learning.iter().flat_map(|learning| &learning.cites).filter(|anchor| anchor.tie == "passage");
        matches!(review.concern.as_str(), "instruction" | "published")
            && cites.any(|anchor| documents.iter().any(|d| d.path == anchor.path && d.project == anchor.project))
    });
    Ok(reviews)
}

/// Lets the person pick offers, and removes the picked ones from the list.
fn choose(offered: &mut Vec<Review>) -> Result<Vec<Review>> {
    let line = |review: &Review| {
        let text = review.learning.as_ref().map_or("", |learning| &learning.text);
        let guard =
            |trial: &GuardTrial| format!(" [{}: {} of {} calls]", trial.description, trial.stopped, trial.calls);
        let line = text.to_owned() + &review.trials.iter().map(guard).collect::<String>();
        inert(&line.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    let question = "Which should be rules, and go with every task? Space picks, `a` picks all, Enter ends";
    let picked = MultiSelect::new()
        .with_prompt(question)
        .items(offered.iter().map(line))
        .max_length(12)
        .report(false)
        .interact_opt();
    let picked =
        picked.map_err(|error| ClientError::new(error, "choose among them with `tacit review`"))?.unwrap_or_default();
    Ok(picked.into_iter().rev().map(|at| offered.remove(at)).collect())
}

fn summary(documents: &[StudiedDocument]) -> String {
    if documents.is_empty() {
        return "There is no document to study yet. One that appears will be.\n".into();
    }
    let line = |document: &StudiedDocument| {
        let counts = [(document.learned, "learned"), (document.known, "known"), (document.retired, "no longer said")];
        let mut parts: Vec<String> =
            counts.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
        parts.extend(
            (document.outdated > 0).then(|| paint(WARN, format!("{} out of date (tacit check)", document.outdated))),
        );
        parts.extend(document.problem.as_ref().map(|problem| paint(WARN, inert(problem))));
        let outcome = if parts.is_empty() { paint(DIM, "nothing to learn") } else { parts.join(", ") };
        format!("{}  {outcome}\n", paint(STRONG, inert(&document.path)))
    };
    documents.iter().map(line).collect()
}

fn as_json(document: &StudiedDocument) -> Value {
    let StudiedDocument { path, learned, known, retired, instructions, outdated, problem, .. } = document;
    json!({"path": path, "learned": learned, "known": known, "retired": retired, "instructions": instructions, "outdated": outdated, "problem": problem})
}
