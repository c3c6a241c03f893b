//! `cargo bench --bench teams [-- [ORGANISATIONS] [postgres://…]]`: one node under many teams, over TLS on loopback.
//!
//! Each organisation (50 by default) has 10 members and 4,000 learnings, half of them its own and half its members'.
//! The database has to be empty; without one, the log is embedded. The peer is one SQLite FTS5 table of the same texts,
//! asked in process for the best eight that the caller may see. Memory comes from `/proc`, so it needs Linux.

#[allow(dead_code)]
mod support;

use std::net::TcpListener;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::Connection;
use support::workload::Picker;
use support::{Bench, Result, megabytes};
use tacit_api::v1::*;
use tacit_api::{Client, Home, Identity};
use tacit_team::Invitation;

const MEMBERS: usize = 10;
/// From each member, in each of the two scopes.
const NOTES: usize = 200;
const CALLERS: usize = 8;
const REQUESTS: usize = 250;
const FIXES: usize = 50;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let organisations = arguments.iter().find_map(|argument| argument.parse().ok()).unwrap_or(50);
    let database = arguments.iter().find(|argument| argument.starts_with("postgres")).map_or("", String::as_str);
    let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let node = daemon(&format!("[server]\nlisten = '{address}'\ndatabase = '{database}'"))?;
    let peer = node.0.path().join("peer.db");

    let began = Instant::now();
    let members = load(&node, organisations, &peer).await?;
    println!("{} learnings of {} members, loaded in {:.0?}", members.len() * NOTES * 2, members.len(), began.elapsed());
    for phase in ["after loading", "after a restart"] {
        let process = node.process()?;
        let began = Instant::now();
        for admin in members.iter().step_by(MEMBERS) {
            settle(admin).await?;
        }
        println!("{phase}: every organisation is open and embedded after {:.1?}", began.elapsed());
        report("  tasks", recalls(&members, Picker::request).await?);
        report("  questions", recalls(&members, Picker::question).await?);
        println!("  node: {} MB, {} MB at its peak", megabytes(&process, "VmRSS:")?, megabytes(&process, "VmHWM:")?);
        if phase == "after loading" {
            node.json(&["stop"])?;
            node.json(&["start"])?;
        }
    }
    report("peer", peers_recalls(&peer, members.len())?);
    report("a fix, from one laptop's last observation to another's recall", fixes(&members[0]).await?);
    Ok(())
}

fn daemon(config: &str) -> Result<Bench> {
    let bench = Bench::new(config)?;
    bench.json(&["init", "--yes", "--enable", "remember,curate,use", "--model", "default"])?;
    Ok(bench)
}

/// Returns a connection for each member, each organisation's admin first.
async fn load(node: &Bench, organisations: usize, peer: &Path) -> Result<Vec<Client>> {
    let (mut members, mut picker, mut peer) = (Vec::<Client>::new(), Picker(1), Connection::open(peer)?);
    let rows = peer.transaction()?;
    rows.execute_batch("CREATE VIRTUAL TABLE notes USING fts5(text, owner, tokenize = 'porter')")?;
    for n in 0..organisations * MEMBERS {
        let code = if n % MEMBERS == 0 {
            let added = node.json(&["server", "add", &format!("team-{n}"), "--admin", "admin"])?;
            added["invitation"].as_str().ok_or("no invitation")?.into()
        } else {
            invite(&members[n - n % MEMBERS], &format!("member-{n}")).await?
        };
        let Invitation { servers, authority, token, .. } = Invitation::parse(&code)?;
        let connect =
            async |token| Client::connect_to_server(&servers[0], authority.as_deref(), token, Identity::PERSON).await;
        let token = connect(&token).await?.sync().enrol(EnrolRequest {}).await?.into_inner().secret;
        let member = connect(&token).await?.with_timeout(Some(Duration::from_secs(600)));
        if n % MEMBERS == 0 {
            let policy = Some(Policy { approval: Some(false), ..Policy::default() });
            member.roster().set_policy(SetPolicyRequest { policy, ..Default::default() }).await?;
        }
        for (scope, owner) in [(Scope::Org, format!("o{}", n / MEMBERS)), (Scope::User, format!("u{n}"))] {
            let mut statements = Vec::new();
            for _ in 0..NOTES {
                let text = picker.note(rows.last_insert_rowid() as usize);
                rows.execute("INSERT INTO notes VALUES (?, ?)", [&text, &owner])?;
                statements.push(Statement {
                    text,
                    kind: Kind::Fact.into(),
                    scope: scope.into(),
                    ..Statement::default()
                });
            }
            let request = RememberBatchRequest { statements, ..Default::default() };
            let results = member.knowledge().remember_batch(request).await?.into_inner().results;
            results.iter().find(|one| one.outcome() != Outcome::Added).map_or(Ok(()), |one| Err(format!("{one:?}")))?;
        }
        members.push(member);
    }
    rows.commit()?;
    Ok(members)
}

async fn invite(admin: &Client, name: &str) -> Result<String> {
    let request = InviteRequest { name: name.into(), ..Default::default() };
    Ok(admin.roster().invite(request).await?.into_inner().invitation)
}

async fn settle(client: &Client) -> Result<()> {
    let status =
        async || client.daemon().get_status(GetStatusRequest::default()).await.map(|status| status.into_inner());
    // The first call may find that its connection has closed.
    let _ = status().await;
    while let status = status().await?
        && (status.pending > 0 || status.model.is_none())
    {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}

/// Each caller asks again as soon as it has its answer, each time as a member chosen at random.
async fn recalls(members: &[Client], ask: fn(&mut Picker) -> String) -> Result<Vec<Duration>> {
    let mut callers = tokio::task::JoinSet::new();
    for member in members {
        let _ = member.roster().list_members(ListMembersRequest {}).await;
    }
    for seed in 0..CALLERS as u64 {
        let (members, mut picker, mut random) = (members.to_vec(), Picker(seed), fastrand::Rng::with_seed(seed));
        callers.spawn(async move {
            let (mut times, mut answered) = (Vec::new(), 0);
            for _ in 0..REQUESTS {
                let (member, query, began) =
                    (&members[random.usize(..members.len())], ask(&mut picker), Instant::now());
                let recalled = member.knowledge().recall(RecallRequest { query, ..Default::default() }).await?;
                times.push(began.elapsed());
                answered += usize::from(!recalled.into_inner().references.is_empty());
            }
            if answered < REQUESTS / 2 { Err(tonic::Status::not_found("most found nothing")) } else { Ok(times) }
        });
    }
    Ok(callers.join_all().await.into_iter().collect::<std::result::Result<Vec<_>, _>>()?.concat())
}

fn peers_recalls(file: &Path, members: usize) -> Result<Vec<Duration>> {
    let caller = |seed| -> rusqlite::Result<Vec<Duration>> {
        let (peer, mut picker, mut random) = (Connection::open(file)?, Picker(seed), fastrand::Rng::with_seed(seed));
        let mut best = peer.prepare("SELECT text FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT 8")?;
        let time = |_| {
            let (member, words, began) =
                (random.usize(..members), picker.request().replace(' ', " OR "), Instant::now());
            let query = format!("owner: (o{} OR u{member}) AND text: ({words})", member / MEMBERS);
            best.query_map([query], |row| row.get::<_, String>(0))?.try_for_each(|row| row.map(drop))?;
            Ok(began.elapsed())
        };
        (0..REQUESTS / 5).map(time).collect()
    };
    std::thread::scope(|scope| {
        let callers: Vec<_> = (0..CALLERS as u64).map(|seed| scope.spawn(move || caller(seed))).collect();
        let times = callers.into_iter().map(|caller| Ok(caller.join().map_err(|_| "a caller panicked")??));
        Ok(times.collect::<Result<Vec<_>>>()?.concat())
    })
}

async fn fixes(admin: &Client) -> Result<Vec<Duration>> {
    let mut laptops = Vec::new();
    for name in ["finder", "colleague"] {
        let laptop = daemon("")?;
        laptop.json(&["team", "join", &invite(admin, name).await?, "--yes", "--everything"])?;
        let client = Client::connect(&Home::at(&laptop.home()), Identity::AGENT).await?;
        settle(&client).await?;
        laptops.push((laptop, client));
    }
    let (mut times, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    for _ in 0..FIXES {
        let module: String = (0..8).map(|_| random.lowercase()).collect();
        let (error, step) = (format!("Error: Cannot find module '{module}'"), format!("npm i {module}"));
        let call = |input: &str, error: Option<&String>| Observation {
            tool: "shell".into(),
            ok: Some(error.is_none()),
            input: Some(input.into()),
            error: error.cloned(),
            conversation: Some(module.clone()),
            ..Observation::default()
        };
        let observations = vec![call("node a.js", Some(&error)), call(&step, None), call("node a.js", None)];
        let asked = RecallRequest { query: error, failed_input: Some("node b.js".into()), ..Default::default() };
        let began = Instant::now();
        laptops[0].1.knowledge().observe(ObserveRequest { observations, ..Default::default() }).await?;
        while let found = laptops[1].1.knowledge().recall(asked.clone()).await?.into_inner().references
            && !found.iter().any(|fix| fix.steps.contains(&step))
        {
            if began.elapsed() > Duration::from_secs(30) {
                return Err(format!("`{step}` never arrived").into());
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        times.push(began.elapsed());
    }
    Ok(times)
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let [median, p95, most] = [50, 95, 100].map(|share| times[(times.len() - 1) * share / 100]);
    println!("{what}: median {median:.1?}, p95 {p95:.1?}, longest {most:.1?}, of {}", times.len());
}
