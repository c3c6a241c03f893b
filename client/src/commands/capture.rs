//! `capture`: what is kept of a tool.

use serde_json::{Value, json};
use tacit_api::v1::{Capture, ListCapturesRequest, SetCaptureRequest};

use crate::arguments;
use crate::ask;
use crate::failure::Result;
use crate::output::{Report, aside, inert};
use crate::session::Session;
use crate::show::{json, text};

pub fn tool(session: &Session, choice: arguments::Capture) -> Result<Report> {
    let list = || session.call(session.client.curation().list_captures(ListCapturesRequest {}));
    if let Some(tool) = choice.tool {
        let everything = choice.input.is_empty() && choice.attribute.is_empty() && !choice.off;
        let profile = list()?
            .profiles
            .into_iter()
            .find(|profile| profile.name == tool || profile.tools.contains(&tool.to_lowercase()));
        // A tool with a profile is better served by that than by keeping all of its arguments.
        let reset = choice.reset || (everything && choice.bank.is_none() && profile.is_some());
        let input = if everything { vec!["*".into()] } else { choice.input };
        let capture = Capture { tool, input, attributes: choice.attribute, errors: !choice.off, bank: choice.bank };
        let kept = if reset { profile.map(|profile| profile.keeps) } else { (!choice.off).then(|| keeps(&capture)) };
        if let Some(kept) = kept {
            aside(inert(&format!(
                "Of each call of {}, Tacit will keep {kept}.\nSecrets are masked. Its output is not kept.",
                capture.tool
            )));
            ask::confirm("Keep that?", choice.yes)?;
        }
        session.call(session.client.curation().set_capture(SetCaptureRequest { capture: Some(capture), reset }))?;
    }

    let all = list()?;
    let shipped = all.profiles.iter().filter(|profile| all.captures.iter().all(|capture| capture.tool != profile.name));
    let mut rows: Vec<(String, String)> =
        shipped.map(|profile| (profile.name.clone(), profile.keeps.clone())).collect();
    rows.extend(all.captures.iter().map(|capture| (inert(&capture.tool), inert(&keeps(capture)))));
    rows.push(("any other".into(), keeps(&Capture::default())));
    let json = json!({
        "profiles": json::each(&all.profiles, |profile| json!({"name": profile.name, "tools": profile.tools, "keeps": profile.keeps})),
        "captures": json::each(&all.captures, as_json),
    });
    Ok(Report::new(
        json,
        text::table(&rows.iter().map(|(tool, kept)| (tool.as_str(), kept.clone())).collect::<Vec<_>>()),
    ))
}

fn keeps(capture: &Capture) -> String {
    let field =
        |name: &String| if name == "*" { "all of its arguments".into() } else { format!("the argument `{name}`") };
    let mut kept: Vec<String> = capture.input.iter().chain(&capture.attributes).map(field).collect();
    kept.extend(capture.errors.then(|| "the lines of an error".into()));
    if kept.is_empty() { "only that it ran, and how it ended".into() } else { kept.join(", ") }
}

fn as_json(capture: &Capture) -> Value {
    let Capture { tool, input, attributes, errors, bank } = capture;
    json!({"tool": tool, "input": input, "attributes": attributes, "errors": errors, "bank": bank})
}
