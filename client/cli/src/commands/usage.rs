//! `used` and `unhelpful`: what agents were given, and whether it helped.

use clap::Args;
use serde_json::json;
use tacit_api::v1::{ListReceiptsRequest, MarkUnhelpfulRequest, Occasion, Receipt};
use tacit_api::{EnumWord, MOST_ITEMS};
use tacit_common::error::{ClientError, Result};
use tacit_common::output::{DIM, Report, STRONG, aside, count, inert, paint};
use tacit_common::session::{Session, request_id};
use tacit_common::show::{explanation, json, text, timestamp};

#[derive(Args)]
pub struct UsedArgs {
    /// A receipt's id, or the start of it
    receipt: Option<String>,
    /// How many receipts to show
    #[arg(long, short = 'n', default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    limit: u32,
    /// Show the whole of that receipt's conversation, in order, with the words as they were sent
    #[arg(long, conflicts_with = "limit")]
    conversation: bool,
}

pub fn used(session: &Session, UsedArgs { receipt: id, limit, conversation }: UsedArgs) -> Result<Report> {
    let list = |request| session.call(session.client.knowledge().list_receipts(request)).map(|list| list.receipts);
    let (limit, prefix) = (if conversation { MOST_ITEMS as u32 } else { limit }, id.clone().unwrap_or_default());
    let receipts = list(ListReceiptsRequest { id: prefix, limit, words: !conversation, ..Default::default() })?;
    match id {
        Some(id) if receipts.is_empty() => {
            return Err(ClientError::new(
                format!("no receipt has the id {id}"),
                "receipts expire; `tacit used -n 20` shows the latest",
            ));
        }
        None if receipts.is_empty() => aside("Nothing has been recalled yet."),
        _ => {}
    }
    if conversation
        && let Some(whole) = receipts.iter().find_map(|one| one.parent.as_ref().or(one.conversation.as_ref()))
    {
        let request =
            ListReceiptsRequest { conversation: Some(whole.clone()), limit, words: true, ..Default::default() };
        let receipts = Vec::from_iter(list(request)?.into_iter().rev());
        let shown: Vec<String> = receipts.iter().map(step).collect();
        return Ok(Report::new(json!({"receipts": json::each(&receipts, json::receipt)}), shown.join("\n")));
    } else if conversation && !receipts.is_empty() {
        return Err(ClientError::new(
            "no such receipt is part of a conversation",
            "`tacit used -n 20` shows the latest",
        ));
    }
    let shown: Vec<String> = receipts.iter().map(|receipt| describe(session, receipt)).collect();
    if receipts.iter().any(|receipt| !receipt.references.is_empty()) && crate::ask::has_terminal() {
        aside(paint(DIM, "If a reference was no help: tacit unhelpful ID"));
    }
    Ok(Report::new(json!({"receipts": json::each(&receipts, json::receipt)}), shown.join("\n")))
}

/// One step of a conversation: what caused it, and what the agent was sent.
fn step(receipt: &Receipt) -> String {
    let who = if receipt.parent.is_some() { ", in a subagent" } else { "" };
    let call = receipt.call.as_ref().map(|call| format!(": {}", text::hanging(call, 4))).unwrap_or_default();
    let sent = match receipt.sent.as_deref().map(str::trim_end) {
        None => paint(DIM, "The words are no longer kept."),
        Some("") => paint(DIM, "Nothing was sent."),
        Some(sent) => text::hanging(sent, 4),
    };
    let heading = paint(STRONG, format!("{}{who}", receipt.occasion().word().replace('-', " ")));
    format!("{}  {}  {heading}{call}\n    {sent}\n", text::id(&receipt.id), text::time(receipt.time))
}

/// Each learning is shown as it is now.
fn describe(session: &Session, receipt: &Receipt) -> String {
    let entry = |id: &String| match session.why(id).map(|why| why.learning.unwrap_or_default()) {
        Ok(learning) if timestamp(learning.reword_time) > timestamp(receipt.time) => {
            format!("{}{:10}{}\n", text::entry(&learning), "", paint(DIM, "reworded since"))
        }
        Ok(learning) => text::entry(&learning),
        Err(failure) => format!("{}  ({})\n", text::id(id), inert(&failure.cause)),
    };
    let place = receipt.project.as_ref().map(|project| format!(" in {}", inert(&project.name))).unwrap_or_default();
    let agent = receipt.agent.as_ref().map(|agent| format!(", for {}", inert(agent))).unwrap_or_default();
    let mut shown = format!("Receipt {}, {}{place}{agent}\n", text::id(&receipt.id), text::time(receipt.time));
    shown.extend(receipt.call.iter().map(|call| {
        let what = if receipt.occasion() == Occasion::StoppedCall { "A guard stopped" } else { "With" };
        format!("{what}: {}\n", text::hanging(call, 4))
    }));
    let references = Vec::from_iter(receipt.references.iter().filter(|id| !receipt.briefing.contains(id)).cloned());
    let lists = [
        ("Rules", &receipt.rules),
        ("Briefing", &receipt.briefing),
        ("References", &references),
        ("Outdated", &receipt.outdated),
        ("Left out", &receipt.left_out),
    ];
    for (heading, ids) in lists.iter().filter(|(_, ids)| !ids.is_empty()) {
        shown += &format!("{}\n{}", paint(STRONG, heading), ids.iter().map(entry).collect::<String>());
    }
    if lists.iter().all(|(_, ids)| ids.is_empty()) {
        shown += if receipt.tokens == 0 { "Nothing was given.\n" } else { "No learning was given.\n" };
    }
    shown.extend((!receipt.withheld.is_empty()).then(|| paint(STRONG, "Gave way") + "\n"));
    for withheld in &receipt.withheld {
        let why = explanation::reason(withheld.why(), withheld.in_favour_of.as_deref());
        shown += &format!("{}{:10}{}\n", entry(&withheld.id), "", paint(DIM, why));
    }
    let earlier = (!receipt.held.is_empty()).then(|| format!("{} had been given earlier", receipt.held.len()));
    let cost = (receipt.tokens > 0).then(|| format!("about {}", count(receipt.tokens, "token")));
    let sums: Vec<String> = cost.into_iter().chain(earlier).collect();
    let notes = receipt.notices.iter().cloned().chain((!sums.is_empty()).then(|| sums.join("; ")));
    shown + &notes.map(|note| paint(DIM, inert(&note)) + "\n").collect::<String>()
}

#[derive(Args)]
pub struct UnhelpfulArgs {
    /// The learning's id, or any unique start of it
    id: String,
    /// The receipt that gave it [default: the latest that did]
    #[arg(long, value_name = "ID")]
    receipt: Option<String>,
    /// Remove every `unhelpful` mark from this learning
    #[arg(long, conflicts_with = "receipt")]
    undo: bool,
}

pub fn unhelpful(session: &Session, UnhelpfulArgs { id, receipt, undo }: UnhelpfulArgs) -> Result<Report> {
    let (folder, receipt) = (session.folder.clone(), receipt.unwrap_or_default());
    let request = MarkUnhelpfulRequest { folder, request_id: request_id(), id, receipt, undo };
    let learning = session.call(session.client.usage().mark_unhelpful(request))?.learning.unwrap_or_default();
    let id = text::short(&learning.id);
    let said = if undo {
        format!("{id} is given as it was before.")
    } else {
        format!("{id} now needs a better match to be given. Undo: tacit unhelpful {id} --undo")
    };
    Ok(Report::new(json::learning(&learning), said))
}
