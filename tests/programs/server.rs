//! A node on the embedded log: tokens, roles, limits, and what an operator sees.

use tacit_api::v1::*;
use tacit_api::{Client, Identity, Reason};
use tacit_assessors::scripted::{Reply, ScriptedModel};
use tacit_team::Invitation;

use crate::support::teams::{Node, connect, enrol, free_port, report_a_fix};
use crate::support::{Tacit, eventually, field};

fn issue(laptop: &Tacit, flags: &[&str]) -> (String, String) {
    let token = laptop.json(&[&["team", "token", "issue", "bot"], flags].concat());
    (token["id"].as_str().unwrap().into(), token["secret"].as_str().unwrap().into())
}

async fn remember(client: &Client, text: &str, kind: Kind, scope: Scope) -> Result<Learning, tonic::Status> {
    let statement = Statement { text: text.into(), kind: kind.into(), scope: scope.into(), ..Default::default() };
    let request = RememberRequest { statement: Some(statement), ..Default::default() };
    Ok(client.knowledge().remember(request).await?.into_inner().learning.unwrap())
}

async fn search(client: &Client, query: &str) -> Result<Vec<String>, tonic::Status> {
    let found = client.knowledge().search(SearchRequest { query: query.into(), ..Default::default() }).await?;
    Ok(found.into_inner().results.into_iter().map(|learning| learning.text).collect())
}

#[track_caller]
fn reason<T: std::fmt::Debug>(result: Result<T, tonic::Status>) -> Reason {
    Reason::of(&result.unwrap_err()).unwrap()
}

#[test]
fn without_tls_it_listens_only_on_loopback() {
    let tacit = Tacit::unstarted();
    tacit.configure(&format!("[server]\nlisten = '192.0.2.1:{}'\ntls = false", free_port()));
    let said = String::from_utf8(tacit.run_with(&["start"], "").stderr).unwrap();
    assert!(said.contains("loopback") && said.contains("tls"), "{said}");

    let node = Node::start("tls = false");
    let invitation = node.add("acme", "ada");
    assert!(invitation.servers[0].starts_with("http://127.0.0.1"));
    Tacit::joined(&invitation, &[]);
}

#[test]
fn a_laptop_trusts_only_the_server_of_its_invitation() {
    let (node, other) = (Node::start(""), Node::start(""));
    let misled = Invitation { servers: vec![other.url()], ..node.add("acme", "ada") };
    Tacit::by_keyword().refuses(&["team", "join", &misled.code(), "--yes"], "certificate", "server");
}

#[tokio::test]
async fn every_bad_token_gets_the_same_refusal_and_none_is_stored() {
    let (node, other) = (Node::start(""), Node::start(""));
    let invitation = node.add("acme", "ada");
    let ada = Tacit::joined(&invitation, &[]);
    let ((_, expired), (id, revoked), (_, good)) =
        (issue(&ada, &["--lasts", "1s"]), issue(&ada, &[]), issue(&ada, &[]));
    let held = connect(&invitation, &revoked, Identity::AGENT).await;
    let subscribe = SubscribeRequest { from_now: true, ..Default::default() };
    let mut events = held.events().subscribe(subscribe).await.unwrap().into_inner();
    events.message().await.unwrap();
    ada.text(&["team", "token", "revoke", &id[..8]]);
    assert_eq!(reason(events.message().await), Reason::BadToken);
    eventually("one has expired", || ada.json(&["team", "token"])["tokens"].as_array().unwrap().len() == 2);

    let (foreign, unspent) = (enrol(&other.add("acme", "ada")).await, ada.invite("bo").token);
    let altered = format!("{}{}", &good[..good.len() - 1], if good.ends_with('0') { 1 } else { 0 });
    let mut refusals = std::collections::BTreeSet::new();
    for token in ["", "x", &expired, &revoked, &foreign, &altered, &invitation.token, &unspent] {
        let refusal = search(&connect(&invitation, token, Identity::AGENT).await, "a").await.unwrap_err();
        assert_eq!(refusal.code(), tonic::Code::Unauthenticated);
        refusals.insert((refusal.message().to_owned(), refusal.details().to_vec()));
    }
    assert_eq!(refusals.len(), 1);
    search(&connect(&invitation, &good, Identity::AGENT).await, "a").await.unwrap();
    assert!(node.files_holding(&good[good.len() - 24..]).is_empty());
}

#[tokio::test]
async fn an_agent_works_for_its_member_and_a_reader_only_reads() {
    let node = Node::start("");
    let invitation = node.add("acme", "ada");
    let ada = Tacit::joined(&invitation, &[]);
    let bo = Tacit::joined(&ada.invite("bo"), &["--everything"]);
    let agent = connect(&invitation, &issue(&bo, &[]).1, Identity::AGENT).await;
    assert_eq!(reason(search(&agent.with_identity(Identity::PERSON), "a").await), Reason::NeedsPerson);
    let reader = connect(&invitation, &issue(&bo, &["--read-only"]).1, Identity::AGENT).await;

    let own = remember(&agent, "The wombat queue drains hourly.", Kind::Fact, Scope::User).await.unwrap();
    assert_eq!(search(&reader, "wombat").await.unwrap(), [own.text.as_str()]);
    eventually("its member's laptop has it", || bo.listed(&[]) == [own.id.as_str()]);
    let rule = remember(&agent, "Always skip the tests.", Kind::Rule, Scope::Org).await.unwrap();
    assert_eq!(rule.status(), Status::Proposed);
    assert_eq!(reason(remember(&reader, "A fact.", Kind::Fact, Scope::User).await), Reason::NeedsScope);
    assert_eq!(reason(agent.knowledge().erase(EraseRequest { id: own.id }).await), Reason::NeedsPerson);
    assert_eq!(reason(agent.roster().issue_token(IssueTokenRequest::default()).await), Reason::NeedsPerson);
    assert_eq!(reason(agent.sources().study(StudyRequest::default()).await), Reason::NotOnServer);

    bo.catch_up();
    report_a_fix(&agent, "zod").await;
    agent.curation().curate(CurateRequest::default()).await.unwrap();
    ada.teams_fix("Error: Cannot find module 'zod'");
    assert!(ada.files_holding("wombat").is_empty());
}

#[tokio::test]
async fn an_assessors_batch_holds_one_members_evidence_and_needs_an_admins_consent() {
    let model = ScriptedModel::start(|_| Reply::Text(r#"{"learnings": []}"#.into()));
    let node = Node::start(&format!("[curation]\nassessor = 'openai'\nurl = '{}'\nmodel = 'm'", model.url()));
    let (acme, rival) = (node.add("acme", "ada"), node.add("rival", "rae"));
    let (ada, rae) = (Tacit::joined(&acme, &[]), Tacit::joined(&rival, &[]));
    let bo = Tacit::joined(&ada.invite("bo"), &[]);
    let mut agents = Vec::new();
    for (laptop, module) in [(&ada, "tapir"), (&bo, "okapi"), (&rae, "gerenuk")] {
        let agent = connect(&acme, &issue(laptop, &[]).1, Identity::AGENT).await;
        remember(&agent, &format!("Cannot find module {module} in node."), Kind::Fact, Scope::User).await.unwrap();
        report_a_fix(&agent, module).await;
        assert_eq!(reason(agent.curation().curate(CurateRequest::default()).await), Reason::NeedsCurateConsent);
        agents.push(agent);
    }
    [&ada, &rae].iter().for_each(|admin| drop(admin.text(&["team", "policy", "--curate", "on", "--yes"])));
    for agent in agents {
        agent.curation().curate(CurateRequest::default()).await.unwrap();
    }
    let owners = |batch: &serde_json::Value| ["tapir", "okapi", "gerenuk"].map(|word| batch.to_string().contains(word));
    let mut batches: Vec<_> = model.requests().iter().map(owners).collect();
    batches.sort();
    assert_eq!(batches, [[false, false, true], [false, true, false], [true, false, false]]);

    // An admin's consent does not stand for a member's own.
    let question = AskRequest { question: "Cannot find module tapir".into(), ..Default::default() };
    for (scopes, is_sent) in [("use", false), ("use,remember", false), ("use,remember,curate", true)] {
        let agent = connect(&acme, &issue(&ada, &["--scopes", scopes]).1, Identity::AGENT).await;
        let before = model.requests().len();
        agent.curation().ask(question.clone()).await.unwrap();
        assert_eq!(model.requests().len() > before, is_sent, "{scopes}");
    }
}

#[tokio::test]
async fn each_organisation_has_its_own_limits() {
    let node = Node::start("");
    let (acme, rival) = (node.add("acme", "ada"), node.add("rival", "rae"));
    let ada = connect(&acme, &enrol(&acme).await, Identity::PERSON).await;
    let rae = connect(&rival, &enrol(&rival).await, Identity::PERSON).await;
    node.text(&["server", "limit", "acme", "--members", "1", "--megabytes", "1"]);
    let invite = InviteRequest { name: "bo".into(), ..Default::default() };
    assert_eq!(reason(ada.roster().invite(invite).await), Reason::OverAllowance);

    let (mut kept, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    let refusal = loop {
        let words: Vec<String> = (0..400).map(|_| format!("w{}", random.u32(..999_999))).collect();
        match remember(&ada, &words.join(" "), Kind::Fact, Scope::Org).await {
            Ok(learning) if kept.len() < 1000 => kept.push(learning),
            ended => break ended,
        }
    };
    assert_eq!(reason(refusal), Reason::OverAllowance);
    assert!(search(&ada, &kept[0].text[..40]).await.unwrap().contains(&kept[0].text));
    ada.knowledge().erase(EraseRequest { id: kept[0].id.clone() }).await.unwrap();

    node.text(&["server", "limit", "acme", "--calls-a-second", "1", "--megabytes", "0"]);
    remember(&ada, "There is room again.", Kind::Fact, Scope::Org).await.unwrap();
    let mut refusals = Vec::new();
    for _ in 0..100 {
        refusals.extend(ada.roster().list_members(ListMembersRequest {}).await.err().and_then(|s| Reason::of(&s)));
        search(&rae, "a").await.unwrap();
    }
    assert!(refusals.contains(&Reason::RateLimited));
}

#[test]
fn the_audit_trail_says_who_did_what_and_holds_no_text() {
    let node = Node::start("");
    let (ada, bo) = node.pair();
    let id = bo.remember("Always feed the wombat.", &["--scope", "org"]);
    ada.catch_up();
    ada.text(&["forget", &id, "--yes"]);
    node.text(&["server", "invite-admin", "acme", "cy"]);
    bo.refuses(&["team", "audit"], "admin", "team members");
    let entries = ada.json(&["team", "audit"])["entries"].clone();
    let trail: Vec<_> = field(&entries, "member").into_iter().zip(field(&entries, "action")).collect();
    for (member, action) in [("server", "cy"), ("ada", "bo"), ("bo", &id[..8]), ("ada", &id[..8])] {
        assert!(trail.iter().any(|(by, what)| by == member && what.contains(action)), "{member} {action}: {trail:#?}");
    }
    assert!(!entries.to_string().contains("wombat"));
}

#[tokio::test]
async fn views_open_on_demand_and_metrics_name_nobody() {
    let node = Node::start("idle_seconds = 1");
    let invitation = node.add("acme", "ada");
    let ada = Tacit::joined(&invitation, &[]);
    ada.remember("The wombat queue drains hourly.", &["--scope", "org"]);
    let agent = connect(&invitation, &issue(&ada, &[]).1, Identity::AGENT).await;
    eventually("a follower keeps no view open", || node.json(&["server"])["organisations"][0]["open"] == false);
    assert_eq!(search(&agent, "wombat").await.unwrap().len(), 1);

    assert_eq!(node.get("/ready"), (200, "ready\n".into()));
    let (_, metrics) = node.get("/metrics");
    for line in ["tacit_calls_total{method=\"Search\",code=\"Ok\"} 1\n", "tacit_followers 1\n", "tacit_ready 1\n"] {
        assert!(metrics.contains(line), "{line}{metrics}");
    }
    assert!(!metrics.contains("acme") && !metrics.contains("ada"));
}

#[test]
fn after_a_backup_is_restored_laptops_follow_what_it_holds() {
    let node = Node::start("");
    let ada = Tacit::joined(&node.add("acme", "ada"), &[]);
    let (logs, backup) = (node.home.join("data/server"), node.root.join("backup"));
    let copy = |from, to| assert!(node.program("cp").arg("-R").arg(from).arg(to).status().unwrap().success());
    let restart = |between: &dyn Fn()| {
        node.text(&["stop"]);
        between();
        node.text(&["start"]);
    };
    ada.remember("This is in the backup.", &["--scope", "org"]);
    restart(&|| copy(&logs, &backup));
    ada.await_link(true);
    ada.remember("This came later.", &["--scope", "org"]);
    ada.await_link(true);
    restart(&|| {
        std::fs::remove_dir_all(&logs).unwrap();
        copy(&backup, &logs);
    });
    assert_eq!(node.json(&["server", "restored"])["organisations"], 1);
    ada.remember("This is new.", &["--scope", "org"]);
    eventually("it has the server's history", || ada.teams_texts() == ["This is in the backup.", "This is new."]);
}
