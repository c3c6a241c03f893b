//! `demo`: runs this same program on a scratch home and repository, and shows what it prints.

mod sandbox;
mod transcripts;

use serde_json::json;
use tacit_api::Home;
use tacit_common::error::Result;
use tacit_common::output::Report;
use tacit_common::session::{GlobalOptions, Session};

use self::sandbox::{Sandbox, broken};
use super::model::ModelChoice;

const LIMITS: &str = "def upload_retries():\n    return 3\n\n\ndef upload_timeout():\n    return 30\n";
const REQUEST: &str = "how many times is a failed upload retried?";

pub fn run(options: GlobalOptions) -> Result<Report> {
    let mut sandbox = Sandbox::new(options).map_err(broken)?;
    sandbox.quietly(&["init", "--yes", "--enable", "remember,curate,use"])?;
    // The demo downloads nothing. Without the model it works by keyword, and its output says so.
    let session = Session::open_in(&Home::at(&sandbox.home()), options)?;
    let choice = ModelChoice::describe(&session, "default")?;
    if choice.model.download_bytes == 0 {
        choice.make(&session)?;
    }
    drop(session);

    transcripts::write(&sandbox.user(), &sandbox.repository()).map_err(broken)?;
    sandbox
        .say("A scratch repository and home, with three made-up conversations. Nothing of yours is read or changed.")?;
    sandbox.show(&["learn", "--yes"])?;
    sandbox.say("The person makes that correction a rule. In a terminal, `learn` does this with one key.")?;
    sandbox.show(&["remember", "Don't force push, add a commit instead.", "--here", "--never", "git push --force"])?;
    sandbox.say("Every conversation now opens with this.")?;
    sandbox.show(&["brief"])?;
    sandbox.say("An agent forgets the rule, and its call is stopped before it runs.")?;
    sandbox.try_command("git push --force origin main")?;

    sandbox.say("The person tells Tacit something, and cites the code that it rests on.")?;
    sandbox.save(LIMITS)?;
    sandbox.show(&["remember", "A failed upload is retried three times.", "--cite", "limits.py#upload_retries"])?;
    sandbox.say("An agent's request brings it back.")?;
    sandbox.show(&["recall", REQUEST])?;
    sandbox.say("Someone changes that code. The very next request is not given the claim.")?;
    sandbox.save(&LIMITS.replacen("return 3", "return 5", 1))?;
    sandbox.show(&["recall", REQUEST])?;
    sandbox.say("The change is reverted, and the function has moved down the file. The learning is fresh again.")?;
    sandbox.save(&format!("import os\n\n\n{LIMITS}"))?;
    sandbox.show(&["search", "upload retries", "--limit", "1"])?;

    let next = "The scratch folders are gone. For your own code: tacit init";
    Ok(Report::new(json!({"steps": sandbox.steps}), format!("\n{next}")))
}
