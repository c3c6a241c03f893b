//! `keep_correction`: an agent words what the person said, and the person approves the wording.

use rmcp::model::CallToolResponse;
use tacit_api::v1::{KeepCorrectionRequest, Kind, Learning, Review, SettleReviewRequest, Status, Verdict};
use tacit_common::error::Result;
use tacit_common::show::{guards, text};

use super::confirm::{Answer, Person};
use super::inputs::{self, KeepCorrection};
use super::link::Connection;
use super::wording::{entry, indented, quoted, said};

const LEFT_OPEN: &str = "It is a proposal until the user approves it, and Tacit is asking them. Keep to it in this \
    conversation, and go on with the task. They can also approve it with `tacit review`.";

pub async fn keep(link: &Connection, person: Person, input: KeepCorrection) -> Result<CallToolResponse> {
    let KeepCorrection { quote, text, guards, reach, rule } = input;
    let (guards, reach) = (guards.into_iter().map(Into::into).collect(), inputs::reach(reach, Vec::new()));
    let rule = rule.filter(|id| !id.is_empty());
    let request = KeepCorrectionRequest { folder: link.folder.clone(), quote, text, guards, reach, rule };
    let reply = link.client.conversations().keep_correction(request).await?.into_inner();
    let rule = reply.learning.unwrap_or_default();
    let Some(review) = reply.review else { return Ok(said(format!("It is a rule already.\n{}", entry(&rule)))) };
    let verdict = match person.confirms(question(&rule, &review)).await {
        Answer::Yes => Verdict::Accept,
        Answer::No => Verdict::Reject,
        Answer::Absent => return Ok(said(format!("{LEFT_OPEN}\n{}", entry(&rule)))),
        Answer::Awaited(asking) => return Ok(asking.into()),
    };
    let request = SettleReviewRequest {
        folder: link.folder.clone(),
        id: review.id,
        verdict: verdict.into(),
        ..Default::default()
    };
    let rule = link.as_person().curation().settle_review(request).await?.into_inner().learning.unwrap_or_default();
    Ok(said(match verdict {
        Verdict::Accept => format!("The user approved it, and it holds from now on.\n{}", entry(&rule)),
        _ => "The user declined, so it was not kept.".into(),
    }))
}

fn question(rule: &Learning, review: &Review) -> String {
    let mut lines = vec![
        match rule.status() == Status::Proposed || rule.kind() == Kind::Fact {
            true => format!("Tacit: keep this as a rule, {}?", text::reach(rule)),
            false => "Tacit: guard this rule of yours?".into(),
        },
        quoted(&rule.text),
    ];
    lines.extend(review.other.iter().map(|other| format!("In place of {}", quoted(&other.text))));
    lines.extend(review.trials.iter().map(|trial| indented(&guards::trial(trial))));
    lines.join("\n")
}
