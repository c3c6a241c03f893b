//! `init`: asks in a terminal, and otherwise does what its flags say and no more.

use tacit_api::v1::{Consent, GetStatusResponse, Switch};

use super::consent;
use super::model::{self, Choice};
use crate::arguments::{Init, Options};
use crate::failure::{Failure, Result};
use crate::output::{DIM, Report, STRONG, aside, paint, wrapped};
use crate::session::Session;
use crate::show::{json, text};
use crate::{ask, process};

pub fn run(init: Init, options: Options) -> Result<Report> {
    let guided = !init.yes && ask::has_terminal();
    if !init.yes && !guided && !init.enable.is_empty() {
        return Err(Failure::new("there is no terminal to confirm the switches in", "add --yes to confirm them"));
    }
    let (session, _) = process::start(options)?;
    let before = session.status()?;
    let choice = match &init.model {
        Some(name) => {
            let choice = Choice::describe(&session, name)?;
            choice.announce();
            Some(choice)
        }
        None if guided && before.model.is_none() => offer_model(&session)?,
        None => None,
    };
    // The model comes first, so that a failed download leaves everything as it was.
    choice.map(|choice| choice.make(&session)).transpose()?;

    let offered = |consent: &&Consent| {
        !consent.on && (init.enable.contains(&consent.switch()) || (guided && init.enable.is_empty()))
    };
    for consent in before.consent.iter().filter(offered) {
        if guided {
            aside("");
        }
        consent::disclose(&session, consent)?;
        if !guided || ask::yes_or_no(&consent::question(consent), false)? {
            consent::grant(&session, consent)?;
        }
    }
    let status = session.status()?;
    Ok(Report::new(json::status(&status), summary(&status)))
}

fn offer_model(session: &Session) -> Result<Option<Choice>> {
    let about = "A small model on this machine finds learnings by meaning. Without it, search is by keyword only.";
    aside(format_args!("{}\n{}", paint(STRONG, "model"), wrapped(about, "  ")));
    let choice = Choice::describe(session, "default")?;
    let question = if choice.announce() {
        "Download it?".into()
    } else {
        format!("Use {}, which is on this machine?", choice.model.title)
    };
    Ok(ask::yes_or_no(&question, true)?.then_some(choice))
}

fn summary(status: &GetStatusResponse) -> String {
    let may_use = status.consent.iter().any(|consent| consent.switch() == Switch::Use && consent.on);
    let mut next = vec![
        ("tacit demo", "see a learning go stale, on a scratch repository"),
        ("tacit remember \"…\" --cite FILE:1-9", "tell it something about your code"),
    ];
    next.push(if may_use {
        ("tacit recall \"…\"", "see what an agent would be given")
    } else {
        ("tacit consent grant use", "let agents be given what it knows")
    });
    if status.model.is_none() {
        next.push(("tacit model default", "download the model, to search by meaning"));
    }
    let next: String = next.iter().map(|(command, effect)| format!("  {command:36}{}\n", paint(DIM, effect))).collect();
    let state = text::table(&[("model", model::summary(status)), ("consent", consent::summary(&status.consent))]);
    format!("\n{}\n{state}\nTry next:\n{next}", paint(STRONG, "Tacit is running."))
}
