//! A team's server on a real PostgreSQL, with two nodes and two laptops.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use tacit_api::v1::*;
use tacit_api::{Identity, Reason};
use tacit_assessors::scripted::{Reply, ScriptedModel};

use crate::database::{Database, Pooler};
use crate::support::cable::Cable;
use crate::support::episodes::episode;
use crate::support::probing::probe_every_rpc;
use crate::support::teams::{Node, connect, enrol, free_port, through};
use crate::support::{Tacit, eventually, field};

const NO_ZOD: &str = "Error: Cannot find module 'zod'";

fn node_on(database: &Database, more: &str) -> Node {
    node_at(&database.url(), more)
}

fn node_at(url: &str, more: &str) -> Node {
    Node::start(&format!("database = '{url}'\n{more}"))
}

/// Few connections, each used in turn, so that whatever relies on a session fails.
fn transaction_pooler(database: &Database) -> Pooler {
    database.pooler("transaction", "default_pool_size = 4\nserver_round_robin = 1")
}

/// Ada tries the first node first. Bo reaches only the second, over a cable.
struct Team {
    ada: Tacit,
    bo: Tacit,
    cable: Cable,
    nodes: [Node; 2],
    database: Database,
}

impl Team {
    fn start() -> Self {
        let database = Database::start();
        Self::at(&database.url(), database)
    }

    fn at(url: &str, database: Database) -> Self {
        let nodes = [node_at(url, ""), node_at(url, "")];
        let cable = Cable::to(nodes[1].port);
        let invitation = through(nodes[0].add("acme", "ada"), &[&nodes[0].url(), &nodes[1].url()]);
        let ada = Tacit::joined(&invitation, &["--everything"]);
        ada.text(&["team", "policy", "--approval", "off"]);
        let bo = Tacit::joined(&through(ada.invite("bo"), &[&cable.url]), &["--everything"]);
        Self { ada, bo, cable, nodes, database }
    }

    /// Both laptops write from before `trouble` until after it, and it is given a way to wait for more writes. Then
    /// both, and a laptop that joins later, have every write exactly once.
    fn survives(&self, trouble: impl FnOnce(&dyn Fn())) {
        let (written, goes_on) = (Mutex::new(Vec::new()), AtomicBool::new(true));
        let counts = [AtomicUsize::new(0), AtomicUsize::new(0)];
        let more_writes = || {
            let before = counts.each_ref().map(|count| count.load(SeqCst));
            eventually("both write on", || {
                counts.iter().zip(before).all(|(count, before)| count.load(SeqCst) >= before + 5)
            });
        };
        std::thread::scope(|scope| {
            for ((laptop, name), count) in [(&self.ada, "Ada"), (&self.bo, "Bo")].into_iter().zip(&counts) {
                let (written, goes_on) = (&written, &goes_on);
                scope.spawn(move || {
                    while goes_on.load(SeqCst) && count.load(SeqCst) < 2000 {
                        let text = format!("{name} counted to {}.", count.load(SeqCst));
                        laptop.remember(&text, &["--scope", "org", "--fact"]);
                        written.lock().unwrap().push(text);
                        count.fetch_add(1, SeqCst);
                    }
                });
            }
            more_writes();
            trouble(&more_writes);
            more_writes();
            goes_on.store(false, SeqCst);
        });
        let mut written = written.into_inner().unwrap();
        written.sort();
        [&self.ada, &self.bo].iter().for_each(|laptop| laptop.await_link(true));
        let late = Tacit::joined(&self.ada.invite("cy"), &[]);
        for laptop in [&self.ada, &self.bo, &late] {
            eventually("it has every write", || laptop.teams_texts() == written);
            assert_eq!(laptop.team()["outbox_size"], 0);
            laptop.text(&["verify"]);
        }
        // A command that was made twice would show as a repetition.
        let kinds = field(&late.events().into(), "type");
        assert!(kinds.iter().all(|kind| kind != "repeated"));
        assert_eq!(kinds.iter().filter(|kind| *kind == "remembered").count(), written.len());
    }
}

#[test]
fn one_persons_fix_reaches_the_others_error_recall_and_a_standard_overrides_it() {
    let Team { ada, bo, .. } = &Team::start();
    assert_ne!(ada.team()["following"], bo.team()["following"]);
    bo.observe("1", episode("node a.js", NO_ZOD, "npm install zod"));
    let fix = ada.teams_fix(NO_ZOD);
    assert_eq!(fix["steps"][0], "npm install zod");

    let standard = ada.remember("Never use npm install; use pnpm.", &["--scope", "org", "--everywhere"]);
    eventually("the standard has arrived", || bo.listed(&["--rules"]) == [standard.as_str()]);
    for laptop in [ada, bo] {
        let recalled = laptop.json_with(&["recall", "--error"], NO_ZOD);
        assert_eq!(recalled["references"], serde_json::json!([]));
        assert!(field(&recalled["receipt"]["withheld"], "in_favour_of").contains(&standard), "{recalled}");
    }
}

#[test]
fn nothing_is_lost_or_doubled_when_a_node_is_killed() {
    let team = Team::start();
    team.survives(|more_writes| {
        for node in &team.nodes {
            node.kill();
            more_writes();
            node.text(&["start"]);
            more_writes();
        }
    });
}

#[test]
fn nothing_is_lost_or_doubled_when_the_database_crashes() {
    let team = Team::start();
    team.survives(|more_writes| {
        team.database.crash();
        more_writes();
        assert!(team.ada.json(&["status"])["outbox"].as_u64() > Some(0));
        team.database.start_again();
        eventually("it follows again", || team.ada.team()["following"].is_string());
    });
}

#[test]
fn nothing_is_lost_or_doubled_when_a_laptop_is_cut_off() {
    let team = Team::start();
    team.survives(|more_writes| {
        team.cable.lose_answers();
        eventually("an answer is lost", || team.bo.json(&["status"])["outbox"].as_u64() > Some(1));
        team.cable.cut();
        more_writes();
        team.cable.mend();
        eventually("it follows again", || team.bo.team()["following"].is_string());
    });
}

fn saying(text: &str) -> RememberRequest {
    let statement = Statement { text: text.into(), scope: Scope::Org.into(), ..Statement::default() };
    RememberRequest { statement: Some(statement), ..Default::default() }
}

#[tokio::test]
async fn a_caller_reads_their_own_writes_on_any_node_and_an_erasure_reaches_every_one() {
    let database = Database::start();
    let nodes = [node_on(&database, ""), node_on(&database, "")];
    let invitation = nodes[0].add("acme", "ada");
    let token = enrol(&invitation).await;
    let second = through(invitation.clone(), &[&nodes[1].url()]);
    let clients =
        [connect(&invitation, &token, Identity::PERSON).await, connect(&second, &token, Identity::PERSON).await];
    for n in 0..20 {
        let (writer, reader) = (&clients[n % 2], &clients[1 - n % 2]);
        let request =
            RememberRequest { request_id: format!("write-{n}"), ..saying(&format!("The code word is wombat{n}x.")) };
        let id = writer.knowledge().remember(request.clone()).await.unwrap().into_inner().learning.unwrap().id;
        let search = SearchRequest { query: format!("wombat{n}x"), ..Default::default() };
        assert_eq!(reader.knowledge().search(search).await.unwrap().into_inner().results[0].id, id);
        reader.knowledge().remember(request).await.unwrap();
        let why = writer.knowledge().why(WhyRequest { id: id.clone(), ..Default::default() }).await.unwrap();
        assert_eq!(why.into_inner().history.len(), 1, "a retry on another node is the same write");
        if n == 7 {
            writer.knowledge().erase(EraseRequest { id }).await.unwrap();
        }
    }
    eventually("no node has it", || nodes.iter().all(|node| node.files_holding("wombat7x").is_empty()));
    let rows =
        |word| database.ask(&format!("SELECT count(*) FROM tacit_events WHERE position('{word}'::bytea IN body) > 0"));
    assert_eq!([rows("wombat7x"), rows("wombat8x")], ["0", "1"]);
}

#[tokio::test]
async fn while_the_database_is_down_a_node_says_so() {
    let database = Database::start();
    let node = node_on(&database, "");
    let invitation = node.add("acme", "ada");
    let ada = connect(&invitation, &enrol(&invitation).await, Identity::PERSON).await;
    assert_eq!(node.get("/ready").0, 200);
    database.crash();
    let (code, said) = node.get("/ready");
    assert!(code == 503 && said.contains("database"), "{said}");
    assert_eq!(node.json_of_failure(&["server"])["ready"], false);
    let refusal = ada.knowledge().remember(saying("A fact.")).await.unwrap_err();
    assert_eq!((refusal.code(), Reason::of(&refusal)), (tonic::Code::Unavailable, Some(Reason::DatabaseUnavailable)));

    database.start_again();
    eventually("it is ready again", || node.get("/ready").0 == 200);
    assert_eq!(ada.knowledge().remember(saying("A fact.")).await.unwrap().into_inner().outcome(), Outcome::Added);
    database.ask("UPDATE tacit_schema SET version = version + 1");
    assert_eq!(node.get("/ready").0, 503, "a newer node has migrated the database");
}

#[test]
fn a_small_team_moves_to_postgresql_with_one_command() {
    let (database, node) = (Database::start(), Node::start(""));
    let (ada, bo) = node.pair();
    let embedded = ada.remember("This was embedded.", &["--scope", "org"]);
    let unreachable = format!("postgres://tacit:hunter2@127.0.0.1:{}/none", free_port());
    let said = String::from_utf8(node.run_with(&["server", "move-to", &unreachable], "").stderr).unwrap();
    assert!(said.contains("database") && !said.contains("hunter2"), "{said}");

    node.text(&["server", "move-to", &database.url()]);
    ada.remember("This came after the move.", &["--scope", "org"]);
    node.kill();
    node.text(&["start"]);
    assert_eq!(node.json(&["server"])["log"], "postgresql");
    let second = node_on(&database, "");
    let cy = Tacit::joined(&through(ada.invite("cy"), &[&second.url()]), &[]);
    for laptop in [&bo, &cy] {
        eventually("it has both", || laptop.teams_texts() == ["This came after the move.", "This was embedded."]);
    }
    assert!(!node.files_holding("was embedded").is_empty());
    ada.text(&["forget", &embedded, "--erase", "--yes"]);
    eventually("the old log has gone too", || node.files_holding("was embedded").is_empty());
}

#[test]
fn a_dump_of_the_database_is_a_whole_backup() {
    let team = Team::start();
    team.ada.remember("This is in the backup.", &["--scope", "org"]);
    team.database.run("pg_dump", &["--format", "custom", "--file", "backup", &team.database.url()]);
    team.ada.remember("This came later.", &["--scope", "org"]);
    team.nodes.iter().for_each(|node| drop(node.text(&["stop"])));
    team.database.run("pg_restore", &["--clean", "--dbname", &team.database.url(), "backup"]);
    team.nodes[0].text(&["start"]);
    team.nodes[0].text(&["server", "restored"]);
    team.nodes[1].text(&["start"]);
    team.ada.remember("This is new.", &["--scope", "org"]);
    for laptop in [&team.ada, &team.bo] {
        eventually("it has what the server has", || laptop.teams_texts() == ["This is in the backup.", "This is new."]);
    }
}

#[tokio::test]
async fn one_node_curates_at_a_time() {
    let database = Database::start();
    curates_in_turn(&database.url()).await;
}

#[tokio::test]
async fn one_node_curates_at_a_time_through_pgbouncer() {
    for mode in ["session", "transaction"] {
        let database = Database::start();
        let pooler = database.pooler(mode, "server_round_robin = 1");
        curates_in_turn(&pooler.url).await;
        eventually("no lock is left", || {
            database.ask("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'") == "0"
        });
    }
}

async fn curates_in_turn(url: &str) {
    let overlap = Arc::new((AtomicUsize::new(0), AtomicUsize::new(0)));
    let counted = overlap.clone();
    let model = ScriptedModel::start(move |_| {
        counted.1.fetch_max(counted.0.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(std::time::Duration::from_millis(500));
        counted.0.fetch_sub(1, SeqCst);
        Reply::Text(r#"{"learnings": []}"#.into())
    });
    let curation = format!("[curation]\nassessor = 'openai'\nurl = '{}'\nmodel = 'm'", model.url());
    let nodes = [node_at(url, &curation), node_at(url, &curation)];
    let invitation = nodes[0].add("acme", "ada");
    let ada = Tacit::joined(&invitation, &[]);
    ada.text(&["team", "policy", "--curate", "on", "--yes"]);
    let token = ada.json(&["team", "token", "issue", "bot"])["secret"].as_str().unwrap().to_owned();
    let one = connect(&invitation, &token, Identity::AGENT).await;
    let other = connect(&through(invitation, &[&nodes[1].url()]), &token, Identity::AGENT).await;
    crate::support::teams::report_a_fix(&one, "zod").await;

    let (mut one, mut other) = (one.curation(), other.curation());
    let passes = tokio::join!(one.curate(CurateRequest::default()), other.curate(CurateRequest::default()));
    assert!(passes.0.is_ok() && passes.1.is_ok(), "{passes:?}");
    assert_eq!((model.requests().len(), overlap.1.load(SeqCst)), (1, 1));
}

#[tokio::test]
async fn no_marker_crosses_a_boundary_through_any_rpc() {
    let database = Database::start();
    probe_every_rpc(&node_on(&database, "calls_a_second = 100000")).await;
}

/// A write, a restore and an erasure reach the other node, and leave nothing in the pool's sessions.
fn works_through(pooler: &Pooler, database: Database) {
    // Each write notes the settings that it was made with, which the database's own default would make unsafe.
    database.ask("ALTER DATABASE postgres SET synchronous_commit = off");
    let team = Team::at(&pooler.url, database);
    team.database.ask(
        "CREATE TABLE seen (settings text);
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
             INSERT INTO seen VALUES (current_setting('synchronous_commit') || current_setting('statement_timeout'));
             RETURN NULL;
         END $$;
         CREATE TRIGGER noted AFTER UPDATE ON tacit_organisations EXECUTE FUNCTION note()",
    );
    let id = team.ada.remember("The code word is wombat.", &["--scope", "org"]);
    eventually("it has reached the other node's laptop", || team.bo.teams_texts().len() == 1);
    team.nodes[1].text(&["server", "restored"]);
    team.ada.await_link(true);
    team.bo.catch_up();
    eventually("the copy is back", || team.ada.listed(&[]).contains(&id));
    // Nobody calls the second node any more, so only a notice makes it clear its views.
    eventually("its views have it", || !team.nodes[1].files_holding("wombat").is_empty());
    team.bo.text(&["stop"]);
    team.ada.text(&["forget", &id, "--erase", "--yes"]);
    eventually("no node has it", || team.nodes.iter().all(|node| node.files_holding("wombat").is_empty()));
    assert_eq!(team.database.ask("SELECT DISTINCT settings FROM seen"), "on1min");
    let left = team
        .database
        .run("psql", &[&pooler.url, "-XAtc", "SHOW statement_timeout", "-c", "TABLE pg_prepared_statements"]);
    assert_eq!(left.trim(), "0", "another client of the pool gets nothing of Tacit's");
}

#[test]
fn a_team_works_through_pgbouncer_in_session_mode() {
    let database = Database::start();
    works_through(&database.pooler("session", ""), database);
}

#[test]
fn a_team_works_through_pgbouncer_in_transaction_mode() {
    let database = Database::start();
    works_through(&transaction_pooler(&database), database);
}

#[test]
fn nothing_is_lost_or_doubled_behind_pgbouncer_when_a_node_is_killed_and_the_database_crashes() {
    let database = Database::start();
    let pooler = transaction_pooler(&database);
    let team = Team::at(&pooler.url, database);
    team.survives(|more_writes| {
        team.nodes[0].kill();
        more_writes();
        team.nodes[0].text(&["start"]);
        team.database.crash();
        more_writes();
        assert_eq!(team.nodes[1].get("/ready").0, 503);
        team.database.start_again();
        eventually("it is ready again", || team.nodes.iter().all(|node| node.get("/ready").0 == 200));
    });
}

/// Starts a node on this URL, and returns why it would not start, if so.
fn refusal_of(url: &str) -> Option<String> {
    let node = Tacit::unstarted();
    node.configure(&format!("[server]\nlisten = '127.0.0.1:{}'\ndatabase = \"{url}\"", free_port()));
    let output = node.run_with(&["start"], "");
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!said.contains("hunter2"), "{said}");
    (!output.status.success()).then_some(said)
}

#[track_caller]
fn check_urls<const N: usize>(cases: [(String, Option<&str>); N]) {
    for (url, expected) in cases {
        let said = refusal_of(&url);
        assert!(
            said.as_ref().zip(expected).map_or(said.is_none() && expected.is_none(), |(said, why)| said.contains(why)),
            "{url}: {said:?}"
        );
    }
}

#[test]
fn the_databases_certificate_is_checked_as_sslmode_asks() {
    let database = Database::start();
    for (name, authority) in [("ca", None), ("other", None), ("server", Some("ca")), ("certified", Some("ca"))] {
        database.certify(name, authority);
    }
    let [ca, other, own, key, saved] =
        ["ca.crt", "other.crt", "certified.crt", "certified.key", "saved.crt"].map(|name| database.path(name));
    let port = database.port;
    check_urls([(format!("{}?sslmode=verify-full&sslrootcert={ca}", database.url()), Some("does not support TLS"))]);

    database.require_tls("server");
    let bundle = [&other, &ca].map(|file| std::fs::read_to_string(file).unwrap()).concat();
    std::fs::write(&saved, format!("\u{feff}{}", bundle.replace('\n', "\r\n"))).unwrap();
    // Whoever makes the tables owns them.
    check_urls([(database.url(), None)]);
    let url = |host: &str, query: String| format!("postgres://hosted:hunter2@{host}:{port}/postgres?{query}");
    let refused = Some("certificate was refused");
    check_urls([
        (url("localhost", format!("sslmode=verify-full&sslrootcert={ca}&channel_binding=require")), None),
        (url("localhost", format!("sslmode=verify-full&sslrootcert={saved}&sslnegotiation=direct")), None),
        (url("localhost", format!("sslmode=verify-full&sslrootcert={other}")), refused),
        (url("127.0.0.1", format!("sslmode=verify-full&sslrootcert={ca}")), Some("not valid for name")),
        (url("127.0.0.1", format!("sslrootcert={ca}")), refused),
        (url("127.0.0.1", format!("sslmode=verify-ca&sslrootcert={ca}")), None),
        (url("localhost", format!("sslmode=verify-ca&sslrootcert={other}")), refused),
        (url("localhost", format!("sslmode=require&sslrootcert={other}")), refused),
        (url("localhost", "sslmode=require".into()), refused),
        (url("localhost", "sslmode=verify-full&sslrootcert=system".into()), refused),
        (url("localhost", format!("sslmode=verify-full&sslrootcert={key}")), Some("no certificate in PEM")),
        (url("localhost", String::new()), None),
        (url("localhost", "sslmode=disable".into()), Some("no encryption")),
        (
            format!(
                "host=localhost port={port} dbname=postgres user=certified sslrootcert={ca} sslcert={own} sslkey={key}"
            ),
            None,
        ),
    ]);

    let node = Node::start("");
    let (ada, bo) = node.pair();
    database.ask("CREATE DATABASE moved");
    let verified = url("localhost", format!("sslmode=verify-full&sslrootcert={ca}")).replace("/postgres?", "/moved?");
    node.text(&["server", "move-to", &verified]);
    ada.remember("This went over TLS.", &["--scope", "org"]);
    eventually("it has arrived", || bo.teams_texts() == ["This went over TLS."]);

    let tls = "client_tls_sslmode = require\nclient_tls_cert_file = server.crt\nclient_tls_key_file = server.key";
    let pooler = database.pooler("transaction", tls);
    check_urls([
        (format!("{}?sslmode=verify-full&sslrootcert={ca}", pooler.url), None),
        (format!("{}?sslmode=verify-full&sslrootcert={other}", pooler.url), refused),
    ]);
}

#[test]
fn a_self_signed_certificate_is_its_own_authority() {
    let database = Database::start();
    ["ca", "other"].iter().for_each(|name| database.certify(name, None));
    database.require_tls("ca");
    let url = |host, root| {
        format!("postgres://hosted:hunter2@{host}:{}/postgres?sslrootcert={}", database.port, database.path(root))
    };
    check_urls([
        (url("localhost", "ca.crt"), None),
        (url("127.0.0.1", "ca.crt"), Some("not valid for name")),
        (url("localhost", "other.crt"), Some("certificate was refused")),
    ]);
}
