//! The tools that read.

use tacit_api::v1::{
    AskRequest, Learning, ListLearningsRequest, ListReceiptsRequest, RecallRequest, Receipt, SearchRequest, Status,
    WhyResponse,
};
use tacit_common::error::Result;
use tacit_common::show::explanation;
use tacit_common::show::text::{self, short};

use super::inputs;
use super::link::Connection;
use super::wording::{entry, fenced, indented};

const PAGE: u32 = 50;
const SEARCHED: u32 = 100;
const FOUND: usize = 10;
/// The last receipt is that of the message which asks, so the one before it is usually the one that is meant.
const RECEIPTS: usize = 3;

pub async fn recall(
    link: &Connection,
    inputs::Recall { query, files }: inputs::Recall,
    agent: String,
) -> Result<String> {
    context(link, RecallRequest { query, files, agent, ..RecallRequest::default() }).await
}

pub async fn error(link: &Connection, input: inputs::LookUpError) -> Result<String> {
    let failed_input = Some(input.command.unwrap_or_default());
    context(link, RecallRequest { query: input.error, failed_input, ..RecallRequest::default() }).await
}

async fn context(link: &Connection, request: RecallRequest) -> Result<String> {
    let request = RecallRequest { folder: link.folder.clone(), ..request };
    let context = link.client.knowledge().recall(request).await?.into_inner();
    let nothing =
        (context.references.is_empty() && context.outdated.is_empty()).then(|| "Nothing relevant is known.".into());
    let notices = context.receipt.unwrap_or_default().notices.into_iter().map(|notice| format!("Note: {notice}."));
    let parts = [context.text].into_iter().filter(|text| !text.is_empty()).chain(nothing).chain(notices);
    Ok(parts.collect::<Vec<_>>().join("\n"))
}

pub async fn deep_search(link: &Connection, inputs::DeepSearch { question }: inputs::DeepSearch) -> Result<String> {
    let found = link.client.curation().ask(AskRequest { folder: link.folder.clone(), question }).await?.into_inner();
    let Some(answer) = found.answer else { return Ok("Tacit does not know.".into()) };
    let findings = found.findings.iter().map(|finding| {
        let path: Vec<&str> =
            finding.path.iter().map(|node| if node.contains(':') { node } else { short(node) }).collect();
        format!(
            "{}    (reached by {})\n",
            entry(&finding.learning.clone().unwrap_or_default()),
            indented(&path.join(" > "))
        )
    });
    Ok(fenced([format!("Answer: {}\n", indented(&answer))].into_iter().chain(findings)))
}

pub async fn memory(link: &Connection, input: inputs::ShowMemory) -> Result<String> {
    let (folder, kind) = (link.folder.clone(), inputs::kind(input.kind));
    if let Some(id) = input.id {
        return Ok(with_evidence(link.why(&id).await?));
    }
    let (learnings, more) = match input.about {
        Some(query) => {
            let request = SearchRequest { folder, query, limit: SEARCHED, ..Default::default() };
            let results = link.client.knowledge().search(request).await?.into_inner().results.into_iter();
            let found: Vec<Learning> = results.filter(|found| kind == 0 || found.kind == kind).take(FOUND).collect();
            (found, "These are the nearest, and some may have nothing to do with it.".into())
        }
        None => {
            let page_token = input.page.unwrap_or_default();
            let request =
                ListLearningsRequest { folder, kind, page_size: PAGE, page_token, here: true, ..Default::default() };
            let page = link.client.knowledge().list_learnings(request).await?.into_inner();
            let more = match page.next_page_token.as_str() {
                "" => "That is all that applies here. `tacit list` also shows other projects'.".into(),
                token => format!("There is more, with page \"{token}\"."),
            };
            (page.learnings, more)
        }
    };
    Ok(if learnings.is_empty() { "There is none.".into() } else { fenced(learnings.iter().map(entry)) + &more })
}

fn with_evidence(why: WhyResponse) -> String {
    let evidence = why.evidence.iter().map(|evidence| {
        let plain = anstream::adapter::strip_str(&text::evidence(evidence)).to_string();
        format!("Evidence: {}\n", indented(plain.trim()))
    });
    fenced([entry(&why.learning.clone().unwrap_or_default())].into_iter().chain(evidence))
}

pub async fn used(link: &Connection, inputs::ShowUsed { receipt }: inputs::ShowUsed) -> Result<String> {
    let request = ListReceiptsRequest {
        id: receipt.unwrap_or_default(),
        limit: SEARCHED,
        folder: Some(link.folder.clone()),
        ..Default::default()
    };
    let mut receipts = link.client.knowledge().list_receipts(request).await?.into_inner().receipts;
    // MCP does not say which conversation is asking. It is the one that was last heard from here.
    let latest = receipts.first().and_then(|receipt| receipt.conversation.clone());
    receipts.retain(|receipt| receipt.conversation.is_none() || latest.is_none() || receipt.conversation == latest);
    let mut parts = Vec::new();
    for receipt in receipts.iter().take(RECEIPTS) {
        parts.push(describe(link, receipt).await);
    }
    Ok(if parts.is_empty() {
        "There is no such receipt in this project.".into()
    } else {
        format!("Newest first. The newest may be for the message that you are answering.\n{}", fenced(parts))
    })
}

/// A receipt holds only ids, so each learning is shown as it is now.
async fn describe(link: &Connection, receipt: &Receipt) -> String {
    let mut described = format!("Receipt {}, {}:\n", short(&receipt.id), text::time(receipt.time));
    let ids = || receipt.rules.iter().chain(&receipt.references).chain(&receipt.outdated);
    for id in ids() {
        described += &match link.why(id).await.ok().and_then(|why| why.learning) {
            Some(learning) if learning.status() != Status::Forgotten => entry(&learning),
            _ => format!("[{}] has since been removed\n", short(id)),
        };
    }
    described.extend(ids().next().is_none().then_some("Nothing was given.\n"));
    for withheld in &receipt.withheld {
        let why = explanation::reason(withheld.why(), withheld.in_favour_of.as_deref());
        described += &format!("[{}] gave way: {why}\n", short(&withheld.id));
    }
    described.extend(receipt.notices.iter().map(|notice| format!("Note: {}\n", indented(notice))));
    described
}
