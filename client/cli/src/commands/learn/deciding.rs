//! Lets the person settle each repeated correction with one key.

use serde_json::Value;
use tacit_api::v1::{
    DismissCorrectionRequest, Guard, Kind, PossibleCorrection, RememberRequest, RepeatedCorrection, Statement,
};
use tacit_common::error::Result;
use tacit_common::output::{DIM, Report, STRONG, aside, count, inert, paint};
use tacit_common::session::{Session, request_id};
use tacit_common::show::{guards, text};

use super::findings;
use crate::ask;

const KEYS: &str = "[r] make it a rule  [w] reword it  [g] add a guard  [d] drop it  [s] skip  [q] quit";

/// `names_folders` if the corrections may be from several projects.
pub fn go_through(session: &Session, corrections: &[RepeatedCorrection], names_folders: bool) -> Result<Report> {
    aside(paint(STRONG, "Corrections that you gave more than once"));
    let mut rules = 0;
    for correction in corrections {
        let Some(first) = correction.said.first() else { continue };
        let refused = correction.said.iter().find_map(|said| said.refused.as_deref());
        aside(format_args!("\n{}", findings::correction(correction).trim_end()));
        refused.iter().for_each(|command| aside(paint(DIM, format!("    said while refusing: {}", inert(command)))));
        if names_folders {
            aside(paint(DIM, format!("    in {}", inert(&first.root))));
        }
        let statement = Statement { text: first.text.clone(), ..Statement::default() };
        let is_settled = loop {
            let statement = match ask::key(KEYS, "rwgdsq")? {
                'r' => statement.clone(),
                'w' => Statement { text: ask::line("The rule", &first.text)?, ..statement.clone() },
                'g' => {
                    let never = ask::line("The command to stop, such as `git push --force`", "")?;
                    Statement { guards: vec![Guard { never: Some(never), ..Guard::default() }], ..statement.clone() }
                }
                'd' => break true,
                's' => break false,
                _ => return Ok(summary(rules)),
            };
            match make_rule(session, first, statement) {
                Ok(()) => {
                    rules += 1;
                    break true;
                }
                Err(refusal) => refusal.print(),
            }
        };
        if is_settled {
            let texts = correction.said.iter().map(|said| said.text.clone()).collect();
            session.call(session.client.history().dismiss_correction(DismissCorrectionRequest { texts }))?;
        }
    }
    Ok(summary(rules))
}

/// The rule reaches the project that it was said in.
fn make_rule(session: &Session, said: &PossibleCorrection, statement: Statement) -> Result<()> {
    let statement = Some(Statement { kind: Kind::Rule.into(), picked_up: true, ..statement });
    let request = RememberRequest { folder: said.root.clone(), request_id: request_id(), statement };
    let rule = session.call(session.client.knowledge().remember(request))?.learning.unwrap_or_default();
    aside(text::entry(&rule).trim_end());
    guards::hint(&rule).iter().for_each(|hint| aside(paint(DIM, hint)));
    Ok(())
}

fn summary(rules: usize) -> Report {
    Report::new(
        Value::Null,
        format!("\nMade {}. `tacit brief` shows what a conversation now opens with.", count(rules, "rule")),
    )
}
