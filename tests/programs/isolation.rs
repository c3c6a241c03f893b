//! Nothing crosses from one organisation to another, or from one member to another.

use tacit_api::v1::*;

use crate::support::eventually;
use crate::support::probing::{Cast, probe_every_rpc};
use crate::support::teams::Node;

#[tokio::test]
async fn no_marker_crosses_a_boundary_through_any_rpc() {
    probe_every_rpc(&Node::start("calls_a_second = 100000")).await;
}

#[tokio::test]
async fn one_organisations_results_are_the_same_with_and_without_anothers_data() {
    let node = Node::start("");
    node.text(&["model", "default", "--yes"]);
    let mut cast = Cast::default();
    let ada = cast.organisation(&node, "acme").await;
    let settle = async |client: &tacit_api::Client| {
        while client.daemon().get_status(GetStatusRequest::default()).await.unwrap().into_inner().pending > 0 {
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    eventually("the model is there", || node.get("/ready").0 == 200);
    settle(&ada).await;

    // Asking leaves a receipt, so these come first the first time, and last the second.
    let asked = async || {
        let mut answers = Vec::new();
        for (query, failed_input) in
            [("how often does the wombat queue drain?", None), (Cast::ERROR, Some("node a.js".into()))]
        {
            let request =
                RecallRequest { query: query.into(), failed_input, explain: Some(String::new()), ..Default::default() };
            let recalled = ada.knowledge().recall(request).await.unwrap().into_inner();
            assert!(!recalled.references.is_empty() && !recalled.explanations.is_empty());
            answers.push(format!("{:#?}", RecallResponse { receipt: None, ..recalled }));
            let request = AskRequest { question: query.into(), ..Default::default() };
            answers.push(format!("{:#?}", ada.curation().ask(request).await.unwrap().into_inner()));
        }
        answers
    };
    macro_rules! read {
        ($($call:expr),+) => { [$(format!("{:#?}", $call.await.unwrap().into_inner())),+] };
    }
    let looked = async || {
        read![
            ada.knowledge().search(SearchRequest { query: "wombat queue module".into(), ..Default::default() }),
            ada.knowledge().list_learnings(ListLearningsRequest::default()),
            ada.knowledge().list_receipts(ListReceiptsRequest::default()),
            ada.curation().get_graph(GetGraphRequest::default()),
            ada.curation().get_digest(GetDigestRequest::default()),
            ada.curation().list_reviews(ListReviewsRequest::default()),
            ada.usage().get_stats(GetStatsRequest::default()),
            ada.banks().list_banks(ListBanksRequest::default()),
            ada.events().list_events(ListEventsRequest::default()),
            ada.daemon().get_status(GetStatusRequest::default()),
            ada.roster().list_audit(ListAuditRequest::default())
        ]
    };
    let (answers, looks) = (asked().await, looked().await);

    let rae = cast.organisation(&node, "rival").await;
    let alike = |n| Statement {
        text: format!("The wombat queue {n} drains often."),
        scope: Scope::Org.into(),
        ..Default::default()
    };
    let request = RememberBatchRequest { statements: (0..100).map(alike).collect(), ..Default::default() };
    rae.knowledge().remember_batch(request).await.unwrap();
    settle(&rae).await;
    looked().await.iter().zip(&looks).for_each(|(after, before)| assert_eq!(after, before));
    asked().await.iter().zip(&answers).for_each(|(after, before)| assert_eq!(after, before));
}
