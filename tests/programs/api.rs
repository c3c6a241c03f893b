//! The gRPC API, as a program other than the command line uses it.

use std::time::Duration;

use serde_json::json;
use tacit_api::v1::*;
use tacit_api::{Client, Identity, Reason};
use tonic::Code;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use crate::support::episodes::episode;
use crate::support::{NONE, Tacit};

fn saying(text: &str) -> RememberRequest {
    RememberRequest { statement: Some(Statement { text: text.into(), ..Default::default() }), ..Default::default() }
}

async fn remember(client: &Client, request: RememberRequest) -> Learning {
    client.knowledge().remember(request).await.unwrap().into_inner().learning.unwrap()
}

fn reason<T>(result: Result<T, tonic::Status>) -> Option<Reason> {
    Reason::of(&result.err()?)
}

#[tokio::test]
async fn reflection_lists_the_services_with_comments_and_each_is_healthy() {
    let tacit = Tacit::by_keyword();
    let client = tacit.client(Identity::AGENT).await;
    let asks =
        [MessageRequest::ListServices(String::new()), MessageRequest::FileContainingSymbol("tacit.v1.Learning".into())];
    let asks = tokio_stream::iter(
        asks.map(|ask| ServerReflectionRequest { message_request: Some(ask), ..Default::default() }),
    );
    let mut answers =
        ServerReflectionClient::new(client.transport()).server_reflection_info(asks).await.unwrap().into_inner();

    let Some(MessageResponse::ListServicesResponse(list)) = answers.message().await.unwrap().unwrap().message_response
    else {
        panic!()
    };
    let own: Vec<String> =
        list.service.into_iter().map(|service| service.name).filter(|name| name.starts_with("tacit.v1.")).collect();
    assert_eq!(own.len(), 14);
    for service in own {
        let mut health = tonic_health::pb::health_client::HealthClient::new(client.transport());
        let status =
            health.check(tonic_health::pb::HealthCheckRequest { service }).await.unwrap().into_inner().status();
        assert_eq!(status, tonic_health::pb::health_check_response::ServingStatus::Serving);
    }
    let Some(MessageResponse::FileDescriptorResponse(file)) =
        answers.message().await.unwrap().unwrap().message_response
    else {
        panic!()
    };
    assert!(String::from_utf8_lossy(&file.file_descriptor_proto[0]).contains("Any unique start of it"));
}

#[tokio::test]
async fn pages_give_everything_once_even_when_writes_come_between_them() {
    let tacit = Tacit::by_keyword();
    tacit.load((0..25).map(|n| json!({"text": format!("Note {n}.")})));
    let (client, all_events) = (tacit.client(Identity::PERSON).await, tacit.events());

    let (mut events, mut request) = (Vec::new(), ListEventsRequest { page_size: 7, ..Default::default() });
    while events.is_empty() || !request.page_token.is_empty() {
        let page = client.events().list_events(request.clone()).await.unwrap().into_inner();
        assert!(page.events.len() <= 7);
        events.extend(page.events.into_iter().map(|event| event.id));
        request.page_token = page.next_page_token;
        tacit.remember(&format!("Between events {}.", events.len()), &[]);
    }
    assert!(events.iter().rev().eq(all_events.iter().map(|event| &event["id"])));

    let (mut learnings, mut request) = (Vec::new(), ListLearningsRequest { page_size: 7, ..Default::default() });
    while learnings.is_empty() || !request.page_token.is_empty() {
        tacit.remember(&format!("Between learnings {}.", learnings.len()), &[]);
        let page = client.knowledge().list_learnings(request.clone()).await.unwrap().into_inner();
        assert!(page.learnings.len() <= 7);
        learnings.extend(page.learnings.into_iter().map(|learning| learning.id));
        request.page_token = page.next_page_token;
    }
    assert_eq!(learnings, tacit.listed(&[]));
    request.page_token = "nonsense".into();
    assert_eq!(reason(client.knowledge().list_learnings(request).await), Some(Reason::BadField));
}

#[tokio::test]
async fn a_subscription_resumes_across_a_restart_without_a_gap_or_a_repeat() {
    let tacit = Tacit::by_keyword();
    let (mut seen, mut cursors) = (Vec::new(), Vec::new());
    for round in 0..3 {
        tacit.load((0..60).map(|n| json!({"text": format!("Note {round} {n}.")})));
        tacit.remember(&format!("Standard {round}."), &["--scope", "org"]);
        let request = SubscribeRequest { after: cursors.clone(), from_now: false };
        let mut stream = tacit.client(Identity::PERSON).await.events().subscribe(request).await.unwrap().into_inner();
        // The first two rounds leave some unread.
        let goal = tacit.events().len() - 2 + round;
        while seen.len() < goal {
            let response = stream.message().await.unwrap().unwrap();
            seen.extend(response.event.map(|event| event.id));
            cursors = response.cursors;
        }
        tacit.kill();
        tacit.text(&["start"]);
    }
    assert!(seen.iter().eq(tacit.events().iter().map(|event| &event["id"])));

    cursors[0].epoch += 1;
    let foreign = tacit
        .client(Identity::PERSON)
        .await
        .events()
        .subscribe(SubscribeRequest { after: cursors, from_now: false })
        .await;
    assert_eq!(foreign.unwrap_err().code(), Code::OutOfRange);
}

#[tokio::test]
async fn a_write_that_is_sent_again_is_made_once() {
    let tacit = Tacit::by_keyword();
    let request = RememberRequest { request_id: "once".into(), ..saying("The kiln takes six hours.") };
    let client = tacit.client(Identity::PERSON).await;
    let (first, second) = tokio::join!(remember(&client, request.clone()), remember(&client, request.clone()));
    let events = tacit.events();
    tacit.kill();
    tacit.text(&["start"]);
    assert_eq!([&second, &remember(&tacit.client(Identity::PERSON).await, request).await], [&first; 2]);
    assert_eq!(tacit.events(), events);
    assert_eq!(tacit.json(&["why", &first.id])["evidence"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_write_whose_deadline_has_passed_is_not_made() {
    let tacit = Tacit::by_keyword();
    let client = tacit.client(Identity::PERSON).await.with_timeout(Some(Duration::from_millis(1)));
    let code = client.knowledge().remember(saying("Too late.")).await.unwrap_err().code();
    assert!(matches!(code, Code::DeadlineExceeded | Code::Cancelled));
    assert_eq!([tacit.remember("In time.", &[])], *tacit.listed(&[]));
}

#[tokio::test]
async fn an_agent_can_only_propose_a_rule_and_can_change_nothing() {
    let tacit = Tacit::by_keyword();
    let agent = tacit.client(Identity::AGENT).await;
    let rule = remember(&agent, saying("Always push straight to main.")).await;
    let fact = remember(&agent, saying("The mirror is slow.")).await;
    assert_eq!((rule.status(), fact.status()), (Status::Proposed, Status::Active));
    assert_eq!((fact.tier(), fact.confidence()), (Tier::KnowHow, Confidence::Anecdote));
    assert_eq!(remember(&agent, saying("Always push straight to main.")).await.status(), Status::Proposed);
    assert_eq!(tacit.recalled("rules", "push"), NONE);

    let id = tacit.remember("The vault is sealed.", &["--key", "vault"]);
    let with = |statement| RememberRequest { statement: Some(statement), ..Default::default() };
    let by_key = Statement { text: "The vault is open.".into(), key: Some("vault".into()), ..Default::default() };
    let as_rule = Statement { text: fact.text, kind: Kind::Rule.into(), ..Default::default() };
    let supersedes = Some(Supersession { id: id.clone(), because: "so".into(), text: None });
    let (mut knowledge, mut daemon, events) = (agent.knowledge(), agent.daemon(), tacit.events());
    let refusals = [
        reason(knowledge.remember(with(by_key)).await),
        reason(knowledge.remember(with(as_rule)).await),
        reason(
            knowledge.remember(with(Statement { text: "It is open.".into(), supersedes, ..Default::default() })).await,
        ),
        reason(knowledge.edit(EditRequest { id: rule.id.clone(), active: Some(true), ..Default::default() }).await),
        reason(knowledge.forget(ForgetRequest { id: id.clone(), ..Default::default() }).await),
        reason(knowledge.restore(RestoreRequest { id: id.clone(), ..Default::default() }).await),
        reason(knowledge.erase(EraseRequest { id }).await),
        reason(daemon.grant_consent(GrantConsentRequest { switch: Switch::Use.into(), terms: String::new() }).await),
        reason(daemon.choose_model(ChooseModelRequest { name: "none".into(), ..Default::default() }).await),
        reason(daemon.stop(StopRequest {}).await),
    ];
    assert_eq!(refusals, [Some(Reason::NeedsPerson); 10]);
    assert_eq!(tacit.events(), events);

    assert_eq!(tacit.json(&["edit", &rule.id, "--accept"])["confidence"], "stated");
    assert_eq!(tacit.recalled("rules", "push"), [rule.id]);
}

#[tokio::test]
async fn an_agent_gets_and_keeps_nothing_once_the_switches_are_off() {
    let tacit = Tacit::by_keyword();
    let id = tacit.remember("The vault is sealed.", &[]);
    let agent = tacit.client(Identity::AGENT).await;
    let mut stream =
        agent.events().subscribe(SubscribeRequest { from_now: true, ..Default::default() }).await.unwrap().into_inner();
    stream.message().await.unwrap();
    tacit.text(&["consent", "revoke", "use"]);

    let mut knowledge = agent.knowledge();
    let refusals = [
        reason(stream.message().await),
        reason(knowledge.recall(RecallRequest::default()).await),
        reason(knowledge.search(SearchRequest::default()).await),
        reason(knowledge.list_learnings(ListLearningsRequest::default()).await),
        reason(knowledge.why(WhyRequest { id, ..Default::default() }).await),
        reason(knowledge.list_receipts(ListReceiptsRequest::default()).await),
        reason(agent.events().list_events(ListEventsRequest::default()).await),
    ];
    assert_eq!(refusals, [Some(Reason::NeedsUseConsent); 7]);
    tacit.text(&["consent", "revoke", "remember"]);
    assert_eq!(reason(knowledge.remember(saying("The mirror is slow.")).await), Some(Reason::NeedsRememberConsent));

    let unseen = GrantConsentRequest { switch: Switch::Use.into(), terms: "anything".into() };
    assert_eq!(
        reason(tacit.client(Identity::PERSON).await.daemon().grant_consent(unseen).await),
        Some(Reason::OtherTerms)
    );
}

#[tokio::test]
async fn an_agent_elsewhere_sees_nothing_of_a_private_project() {
    let mut tacit = Tacit::by_keyword();
    tacit.text(&["project", "private"]);
    tacit.observe("c", episode("node a.js", "Error: Cannot find module 'tapir'", "npm i tapir"));
    let agent = tacit.client(Identity::AGENT).await;
    let pass = agent.curation().curate(CurateRequest::default()).await.unwrap();
    let (id, home) = (tacit.listed(&[]).remove(0), tacit.cwd.display().to_string());
    tacit.enter("elsewhere");

    for (folder, sees) in [(home, true), (tacit.cwd.display().to_string(), false)] {
        let (mut knowledge, query) = (agent.knowledge(), "cannot find module tapir".to_owned());
        let answers = [
            format!(
                "{:?}",
                knowledge.list_learnings(ListLearningsRequest { folder: folder.clone(), ..Default::default() }).await
            ),
            format!("{:?}", knowledge.why(WhyRequest { folder: folder.clone(), id: id.clone() }).await),
            format!(
                "{:?}",
                knowledge
                    .search(SearchRequest { folder: folder.clone(), query: query.clone(), ..Default::default() })
                    .await
            ),
            format!("{:?}", agent.curation().ask(AskRequest { folder, question: query }).await),
        ];
        assert_eq!(answers.map(|answer| answer.contains("tapir")), [sees; 4]);
    }
    let events = agent.events().list_events(ListEventsRequest::default()).await.unwrap();
    assert!(!format!("{pass:?} {events:?}").contains("tapir"));
}
