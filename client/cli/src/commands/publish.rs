//! `publish`: writes rules and lessons into the repository, as a diff to review.

use clap::Args;
use dialoguer::MultiSelect;
use serde_json::{Value, json};
use tacit_api::EnumWord;
use tacit_api::v1::{Learning, PublishRequest, PublishResponse, PublishedLine};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{BAD, DIM, GOOD, Report, aside, inert, note, paint};
use tacit_common::process::ScratchDaemon;
use tacit_common::session::{GlobalOptions, Session};
use tacit_common::show::{json, text};

use crate::ask;

#[derive(Args)]
pub struct Publish {
    /// The learnings to publish [default: offer this project's rules and lessons]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Take this line out again (repeatable)
    #[arg(long, value_name = "ID")]
    remove: Vec<String>,
    /// Say that this line still holds for the code as it is now (repeatable). Needs no set-up
    #[arg(long, value_name = "ID")]
    confirm: Vec<String>,
    /// With --confirm: what the line rests on now, in place of what is gone (repeatable)
    #[arg(long = "cite", value_name = "CITATION", requires = "confirm")]
    cites: Vec<String>,
    /// The instruction file to write in [default: the one that the project has, or a new AGENTS.md]
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Write these learnings even over a person's edit, and put back a line that was deleted
    #[arg(long, requires = "ids")]
    overwrite: bool,
    /// Only show the diff
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(publish: Publish, options: GlobalOptions) -> Result<Report> {
    let Publish { ids, remove, confirm, cites, file, overwrite, dry_run, yes } = publish;
    let is_upkeep = ids.is_empty() && remove.len() + confirm.len() > 0;
    let is_open = ids.is_empty() && !is_upkeep;
    // Removing and confirming need only the files, so that someone who does not use Tacit can mend a failing check.
    let (_scratch, session) = match Session::open(options) {
        Ok(session) => (None, session),
        Err(_) if is_upkeep => ScratchDaemon::start(options).map(|(scratch, session)| (Some(scratch), session))?,
        Err(failure) => return Err(failure),
    };
    let folder = session.folder.clone();
    let mut request =
        PublishRequest { folder, ids, remove, confirm, cites, file, overwrite, dry_run: true, ..Default::default() };
    let call = |request: &PublishRequest| session.call(session.patient.sources().publish(request.clone()));
    let mut planned = call(&request)?;
    let may_ask = ask::has_terminal() && !options.json;
    if may_ask && !yes && !dry_run && !planned.candidates.is_empty() {
        request.ids = choose(&planned.candidates)?;
        planned = PublishResponse { candidates: Vec::new(), ..call(&request)? };
    }
    // With nothing named and nobody to ask, it only looks.
    if dry_run || planned.files.is_empty() || (is_open && !yes && !may_ask) {
        return Ok(report(&planned, painted(&planned.diff), is_open, false));
    }
    if !yes {
        aside(painted(&planned.diff));
        std::mem::take(&mut planned.notices).iter().for_each(|notice| note(notice));
        ask::confirm(&format!("Write {}?", inert(&planned.files.join(" and "))), false)?;
    }
    let written = call(&PublishRequest { dry_run: false, expected: Some(planned.digest), ..request })?;
    Ok(report(&written, if yes { painted(&written.diff) } else { String::new() }, false, true))
}

fn choose(candidates: &[Learning]) -> Result<Vec<String>> {
    let line = |learning: &Learning| {
        format!(
            "{}  {}",
            learning.kind().word(),
            inert(&learning.text.split_whitespace().collect::<Vec<_>>().join(" "))
        )
    };
    let picked = MultiSelect::new()
        .with_prompt("Which should go into the repository? Space picks, `a` picks all, Enter ends")
        .items(candidates.iter().map(line))
        .max_length(12)
        .report(false)
        .interact_opt();
    let picked = picked.map_err(|error| ClientError::new(error, "name them: `tacit publish ID…`"))?.unwrap_or_default();
    Ok(picked.into_iter().filter_map(|at| Some(candidates.get(at)?.id.clone())).collect())
}

fn report(response: &PublishResponse, diff: String, is_open: bool, is_written: bool) -> Report {
    let PublishResponse { lines, files, candidates, notices, .. } = response;
    notices.iter().for_each(|notice| note(notice));
    let mut said = diff + &lines.iter().filter_map(left_alone).collect::<String>();
    let names = inert(&files.join(" and "));
    said += &match () {
        () if is_written => format!("Wrote {names}. Nothing is committed.\n"),
        () if !files.is_empty() => {
            format!("Nothing was written. Run it with --yes and no --dry-run to change {names}.\n")
        }
        () if !is_open => "Nothing to change.\n".into(),
        () if candidates.is_empty() => {
            "Nothing of this project's is left to publish. What is personal is taken only by its id: tacit list\n"
                .into()
        }
        () => String::new(),
    };
    if !candidates.is_empty() {
        said.extend(candidates.iter().map(text::entry));
        said += "To publish any of these: tacit publish ID…\n";
    }
    let json = json!({
        "written": is_written,
        "files": files,
        "lines": json::each(lines, as_json),
        "diff": response.diff,
        "candidates": json::each(candidates, json::learning),
        "notices": notices,
    });
    Report::new(json, said)
}

fn painted(diff: &str) -> String {
    let line = |line: &str| match line.as_bytes() {
        [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] | [b'@', ..] => paint(DIM, line),
        [b'+', ..] => paint(GOOD, line),
        [b'-', ..] => paint(BAD, line),
        _ => line.into(),
    };
    inert(diff).lines().map(|own| line(own) + "\n").collect()
}

fn left_alone(line: &PublishedLine) -> Option<String> {
    let (id, again) = (text::id(&line.id), format!("tacit publish {} --overwrite", line.id));
    match line.outcome.as_str() {
        "edited" => Some(format!("{id} was edited in the repository, and stays so. To write over that: {again}\n")),
        "deleted" => Some(format!("{id} was deleted from the repository, and stays out. To put it back: {again}\n")),
        _ => None,
    }
}

fn as_json(line: &PublishedLine) -> Value {
    let PublishedLine { id, outcome, path, text, guards, .. } = line;
    json!({"id": id, "outcome": outcome, "path": path, "text": text, "kind": line.kind().word(), "guards": guards})
}
