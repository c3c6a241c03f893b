//! `review`: walks a person through the open questions, or lists them where there is no terminal.

use clap::Args;
use dialoguer::Select;
use serde_json::{Value, json};
use tacit_api::EnumWord;
use tacit_api::v1::{Learning, ListReviewsRequest, Outcome, Review, Seen, SettleReviewRequest, Verdict};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{DIM, Report, STRONG, aside, count, inert, paint};
use tacit_common::session::{GlobalOptions, Session, request_id, seen};
use tacit_common::show::{guards, json, text};

use crate::ask;
use crate::commands::one_of;

#[derive(Args)]
pub struct ReviewArgs {
    /// One review to settle, without being asked
    #[arg(requires = "verdict")]
    id: Option<String>,
    #[arg(value_parser = one_of::<Verdict>(&["accept", "reject", "keep"]))]
    verdict: Option<Verdict>,
}

pub fn run(session: &Session, ReviewArgs { id, verdict }: ReviewArgs, options: GlobalOptions) -> Result<Report> {
    if let Some((id, verdict)) = id.zip(verdict) {
        let learning = settle(session, id, verdict, None)?;
        let said = text::waiting(&learning, Outcome::Updated).unwrap_or("Your verdict is recorded.");
        return Ok(super::write::learning_report(said, &learning));
    }
    let open =
        || session.call(session.client.curation().list_reviews(ListReviewsRequest { folder: session.folder.clone() }));
    if ask::has_terminal() && !options.json {
        let mut skipped = Vec::new();
        // One answer can close other questions, so the list is asked for anew each time.
        while let Some(review) = open()?.reviews.into_iter().find(|review| !skipped.contains(&review.id)) {
            aside(format_args!("\n{}", describe(&review).trim_end()));
            let choices = choices(&review.concern);
            let labels = choices.iter().map(|(_, label)| *label).chain(["Decide later"]);
            let picked = Select::new().items(labels).default(choices.len()).interact_opt();
            let picked = picked.map_err(|error| ClientError::new(error, "settle it with `tacit review ID VERDICT`"))?;
            match picked.map(|at| choices.get(at)) {
                Some(Some((verdict, _))) => aside(text::entry(&answer(session, &review, *verdict)?).trim_end()),
                Some(None) => skipped.push(review.id),
                None => break,
            }
        }
        return Ok(Report::new(Value::Null, format!("{} left.", count(open()?.reviews.len(), "question"))));
    }
    let reviews = open()?.reviews;
    let with_commands = |review: &Review| {
        let id = text::short(&review.id);
        let command = |(verdict, label): &(Verdict, &str)| {
            format!("  tacit review {id} {:6}  {}\n", verdict.word(), paint(DIM, label))
        };
        describe(review) + &choices(&review.concern).iter().map(command).collect::<String>()
    };
    let shown = if reviews.is_empty() {
        "Nothing waits for you.".into()
    } else {
        reviews.iter().map(with_commands).collect::<Vec<_>>().join("\n")
    };
    Ok(Report::new(json!({"reviews": json::each(&reviews, as_json)}), shown))
}

/// Settles a review that the person was shown. It is refused if its learning has changed since.
pub fn answer(session: &Session, review: &Review, verdict: Verdict) -> Result<Learning> {
    settle(session, review.id.clone(), verdict, review.learning.as_ref().map(seen))
}

fn settle(session: &Session, id: String, verdict: Verdict, seen: Option<Seen>) -> Result<Learning> {
    let (folder, request_id) = (session.folder.clone(), request_id());
    let request = SettleReviewRequest { folder, request_id, id, verdict: verdict.into(), seen };
    Ok(session.call(session.client.curation().settle_review(request))?.learning.unwrap_or_default())
}

fn describe(review: &Review) -> String {
    let mut shown = format!("{} {}\n", paint(STRONG, format!("{}:", inert(&review.concern))), inert(&review.reason));
    shown.extend(review.learning.iter().chain(&review.other).map(text::entry));
    if matches!(review.concern.as_str(), "risk" | "harm") {
        let steps = review.learning.iter().flat_map(|learning| &learning.steps);
        shown.extend(steps.map(|step| format!("{:16}$ {}\n", "", text::hanging(step, 18))));
    }
    // The trials say all that a published fact would gain.
    let is_first_offer = review.concern == "published"
        && review.learning.as_ref().is_some_and(|own| {
            own.kind() == tacit_api::v1::Kind::Fact && own.confidence() != tacit_api::v1::Confidence::Stated
        });
    if let Some(wished) = review.wished.as_ref().filter(|_| review.concern != "instruction" && !is_first_offer) {
        shown += &format!("{}\n{}", paint(DIM, "would become"), text::entry(wished));
    }
    shown.extend(review.trials.iter().map(|trial| format!("{:16}{}\n", "", text::hanging(&guards::trial(trial), 16))));
    shown
}

/// What each verdict does for this kind of question.
fn choices(concern: &str) -> Vec<(Verdict, &'static str)> {
    let labels: &[&str] = match concern {
        "risk" => &["Let it be used in every project", "Forget it", "Keep it where it is"],
        "harm" => &["Let agents be offered it", "Forget it"],
        "contradiction" | "twin" => &["Keep the first", "Keep the second", "Keep both"],
        "supersession" => &["Switch to the first", "Stay with the second"],
        "widening" => &["Use it in every project", "Keep each in its project"],
        "feedback" => &["Make it a rule", "Leave it as feedback"],
        "instruction" => &["Make it a rule", "Leave it as a fact"],
        "published" => &["Accept it, guards included", "Leave it as it is"],
        "request" | "amendment" => &["Do it", "Leave it as it is"],
        "outdated" => &["It still holds: anchor it again", "Forget it", "Keep it, without its citations"],
        _ => &["Accept it", "Forget it"],
    };
    [Verdict::Accept, Verdict::Reject, Verdict::Keep].into_iter().zip(labels.iter().copied()).collect()
}

fn as_json(review: &Review) -> Value {
    let [learning, other, wished] =
        [&review.learning, &review.other, &review.wished].map(|learning| learning.as_ref().map(json::learning));
    json!({"id": review.id, "concern": review.concern, "reason": review.reason, "learning": learning, "other": other, "wished": wished,
        "trials": json::each(&review.trials, guards::trial_as_json)})
}
