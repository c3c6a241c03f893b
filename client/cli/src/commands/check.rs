//! `check`: lists the claims that no longer match the code, for a person or for CI.

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use tacit_api::v1::{CheckFinding, CheckRequest, CheckResponse, Unchecked};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{DIM, Report, STRONG, count, inert, note, paint};
use tacit_common::process::ScratchDaemon;
use tacit_common::session::{GlobalOptions, Session, home};
use tacit_common::show::json;
use tacit_common::uri;

/// Each problem, with what it means.
const PROBLEMS: [(&str, &str); 12] = [
    ("path-gone", "A file or folder that is named does not exist"),
    ("script-gone", "A script or target that is named does not exist"),
    ("symbol-gone", "A symbol that is named is not in the code"),
    ("dependency-gone", "A dependency that is named is no longer in the lock file"),
    ("flag-gone", "A flag that is given to one of the project's programs is not in its code"),
    ("import-gone", "An `@` import loads no file"),
    ("heading-gone", "A link points to a heading that its page does not have"),
    ("link-gone", "A reference-style link has lost its definition"),
    ("changed", "What a line makes a claim about has changed since it was written"),
    ("learning-outdated", "What a learning rests on has changed"),
    ("published-outdated", "What a published line cites has changed or is gone"),
    ("published-broken", "The published section, or the record of its guards and citations, cannot be used"),
];

#[derive(Args)]
pub struct Check {
    /// The documents to check, or folders of them [default: the instruction files and skills, and this project's learnings]
    #[arg(value_name = "PATH")]
    pub paths: Vec<String>,
    /// Only what has stopped holding since this checkout branched from REF
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// How to write the findings
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations, for GitHub Actions
    Github,
}

pub fn run(Check { paths, since, format }: Check, options: GlobalOptions) -> Result<Report> {
    let (_scratch, session, unreached) = match Session::open(options) {
        Ok(session) => (None, session, None),
        Err(failure) => {
            let has_learnings = paths.is_empty() && home().is_ok_and(|home| home.is_set_up());
            let (scratch, session) = ScratchDaemon::start(options)?;
            (Some(scratch), session, has_learnings.then_some(failure))
        }
    };
    let mut found =
        session.call(session.patient.sources().check(CheckRequest { folder: session.folder.clone(), paths, since }))?;
    let reason = |failure: &ClientError| format!("{}; {}", failure.cause, failure.hint);
    found
        .unchecked
        .extend(unreached.map(|failure| Unchecked { subject: "the learnings".into(), reason: reason(&failure) }));
    found.notices.iter().for_each(|notice| note(notice));
    found.unchecked.iter().for_each(|one| note(&format!("cannot check {}: {}", one.subject, one.reason)));
    let failure = failure(&found);
    let json = report_as_json(&found);
    let shown = match format {
        Format::Text => as_text(&found) + if failure.is_none() { " Nothing is out of date." } else { "" },
        Format::Json => json.to_string(),
        Format::Sarif => format!("{:#}", as_sarif(&found)),
        Format::Github => found.findings.iter().map(as_annotation).collect(),
    };
    Ok(Report::new(json, shown).failing(failure))
}

/// For `init`: what a check finds here, unless there is no document to check. Findings do not fail it.
pub fn findings(session: &Session) -> Option<Report> {
    let request = CheckRequest { folder: session.folder.clone(), ..CheckRequest::default() };
    let found =
        session.call(session.patient.sources().check(request)).ok().filter(|found| !found.documents.is_empty())?;
    let text = match found.findings.len() {
        0 => as_text(&found) + " Nothing is out of date.",
        _ => format!("{}\n{}", paint(STRONG, "Claims that the code no longer bears out"), as_text(&found)),
    };
    Some(Report::new(report_as_json(&found), text))
}

fn report_as_json(found: &CheckResponse) -> Value {
    json!({
        "ok": failure(found).is_none(),
        "findings": json::each(&found.findings, as_json),
        "documents": found.documents,
        "learnings": found.learnings,
        "notices": found.notices,
        "unchecked": json::each(&found.unchecked, |one| json!({"subject": one.subject, "reason": one.reason})),
    })
}

/// A check fails if it found nothing to check, or could not read something that it should have.
fn failure(found: &CheckResponse) -> Option<ClientError> {
    if !found.findings.is_empty() {
        let hint = "correct or remove each line, or reword one that is still true; for a learning, see `tacit why ID`";
        Some(ClientError::new(format!("the code does not bear out {}", count(found.findings.len(), "claim")), hint))
    } else if let Some(first) = found.unchecked.first() {
        let cause = format!("the check is incomplete, since it could not look at {}", first.subject);
        Some(ClientError::new(cause, "mend what the notes above say, or name the documents to check"))
    } else {
        let hint = "run it in a project with an instruction file such as AGENTS.md, or name a document: `tacit check README.md`";
        (found.documents.is_empty() && found.learnings == 0)
            .then(|| ClientError::new("there is nothing to check here", hint))
    }
}

fn as_text(found: &CheckResponse) -> String {
    let line = |finding: &CheckFinding| {
        let place = if finding.line == 0 { finding.path.clone() } else { format!("{}:{}", finding.path, finding.line) };
        format!(
            "{}: {} {}\n",
            paint(STRONG, inert(&place)),
            inert(&finding.message),
            paint(DIM, format!("[{}]", finding.problem))
        )
    };
    let (names, documents) = (count(found.mentions, "name"), count(found.documents.len(), "document"));
    let learnings =
        if found.learnings == 0 { String::new() } else { format!(", and {}", count(found.learnings, "learning")) };
    found.findings.iter().map(line).collect::<String>() + &format!("Checked {names} in {documents}{learnings}.")
}

fn as_json(finding: &CheckFinding) -> Value {
    let CheckFinding { path, line, problem, subject, message, .. } = finding;
    json!({"path": path, "line": (*line > 0).then_some(line), "problem": problem, "subject": subject, "message": message})
}

/// What has only changed may still be true.
fn level(finding: &CheckFinding) -> &'static str {
    if finding.problem.ends_with("-gone") || finding.problem.ends_with("-broken") { "error" } else { "warning" }
}

fn as_sarif(found: &CheckResponse) -> Value {
    let result = |finding: &CheckFinding| {
        let uri = uri::escaped(finding.path.as_ref());
        let place = json!({"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": {"startLine": finding.line.max(1)}});
        json!({"ruleId": finding.problem, "level": level(finding), "message": {"text": finding.message}, "locations": [{"physicalLocation": place}]})
    };
    let rules = PROBLEMS.map(|(id, meaning)| json!({"id": id, "shortDescription": {"text": meaning}}));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "tacit", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": found.unchecked.is_empty()}],
            "results": found.findings.iter().map(result).collect::<Value>(),
        }],
    })
}

/// A line end would let a document's text start a command of its own.
fn as_annotation(finding: &CheckFinding) -> String {
    let data = |text: &str| inert(text).replace('%', "%25").replace('\n', "%0A");
    let file = data(&finding.path).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{} file={file},line={},title={}::{}\n",
        level(finding),
        finding.line.max(1),
        finding.problem,
        data(&finding.message)
    )
}
