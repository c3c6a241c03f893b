//! `team`: this laptop's membership, and its outbox.

mod contribution;
mod roster;
mod tokens;

use serde_json::{Value, json};
use tacit_api::Word;
use tacit_api::v1::{
    DescribeInvitationRequest, DiscardQueuedRequest, GetTeamRequest, JoinTeamRequest, LeaveTeamRequest, QueuedCommand,
    SetContributionRequest, Switch, Team,
};

pub use self::roster::invitation;
use super::consent;
use crate::arguments::{Contributing, Options, TeamAction};
use crate::failure::{Failure, Result};
use crate::output::{BAD, DIM, GOOD, Report, STRONG, WARN, aside, count, inert, note, paint, wrapped};
use crate::session::Session;
use crate::show::{json, text};
use crate::{ask, input};

const OUTSIDE: &str = "this laptop is in no team";
const HOW_TO_JOIN: &str = "ask an admin for `tacit team invite NAME`, and give that to `tacit team join`";

pub fn run(session: &Session, action: Option<TeamAction>, options: Options) -> Result<Report> {
    let may_ask = ask::has_terminal() && !options.json;
    match action {
        None => Ok(match current(session)? {
            Some(team) => standing(&team, ""),
            None => Report::new(json!({"team": null}), format!("In no team. To join one, {HOW_TO_JOIN}.")),
        }),
        Some(TeamAction::Join { invitation, contributing, yes }) => join(session, invitation, contributing, yes),
        Some(TeamAction::Leave { discard, yes }) => leave(session, discard, yes),
        Some(TeamAction::Share(named)) => share(session, named, true, may_ask),
        Some(TeamAction::Unshare(named)) => share(session, named, false, may_ask),
        Some(TeamAction::Discard { id }) => {
            let request = DiscardQueuedRequest { id: id.unwrap_or_default() };
            let discarded = session.call(session.client.team().discard_queued(request))?.discarded;
            Ok(Report::new(json!({"discarded": discarded}), format!("Discarded {}.", count(discarded, "command"))))
        }
        Some(TeamAction::Invite { name, admin }) => roster::invite(session, name, admin),
        Some(TeamAction::Members) => roster::members(session),
        Some(TeamAction::Role { name, role }) => roster::set_role(session, name, role),
        Some(TeamAction::Remove { name, erase, yes }) => roster::remove(session, name, erase, yes),
        Some(TeamAction::Token { action }) => tokens::run(session, action),
        Some(TeamAction::Policy(flags)) => roster::policy(session, flags),
        Some(TeamAction::Audit { limit }) => roster::audit(session, limit),
    }
}

fn current(session: &Session) -> Result<Option<Team>> {
    Ok(session.call(session.client.team().get_team(GetTeamRequest {}))?.team)
}

fn joined(session: &Session) -> Result<Team> {
    current(session)?.ok_or_else(|| Failure::new(OUTSIDE, HOW_TO_JOIN))
}

fn join(session: &Session, invitation: String, named: Contributing, yes: bool) -> Result<Report> {
    let invitation = input::secret(invitation)?;
    let request = DescribeInvitationRequest { invitation: invitation.clone() };
    let about = session.call(session.client.team().describe_invitation(request))?;
    let heading = format!("{} at {}, as {}", about.organisation, about.servers.join(", "), about.member);
    aside(format_args!("{}\n{}", paint(STRONG, inert(&heading)), wrapped(&inert(&about.disclosure), "  ")));
    ask::confirm("Join?", yes)?;
    let chosen = if yes || named != Contributing::default() {
        contribution::named(session, named)?
    } else {
        contribution::picked(session, &Default::default())?
    };
    let request = JoinTeamRequest { invitation, contribution: Some(chosen) };
    let team = session.call(session.patient.team().join_team(request))?.team.unwrap_or_default();
    note_switches(session, &team)?;
    Ok(standing(&team, "Joined.\n"))
}

fn leave(session: &Session, discard: bool, yes: bool) -> Result<Report> {
    let organisation = inert(&joined(session)?.organisation);
    ask::confirm(&format!("Leave {organisation}? Coming back takes a new invitation."), yes)?;
    let revoked = session.call(session.patient.team().leave_team(LeaveTeamRequest { discard }))?.revoked;
    if !revoked {
        note("the server could not be told; unless it has ended already, have an admin revoke this laptop's token");
    }
    let said = format!("Left {organisation}. Its copy is gone from here, and what you shared stays with it.");
    Ok(Report::new(json!({"left": true, "revoked": revoked}), said))
}

fn share(session: &Session, named: Contributing, adds: bool, may_ask: bool) -> Result<Report> {
    let before = joined(session)?.contribution.unwrap_or_default();
    let after = match named == Contributing::default() {
        true if may_ask => contribution::picked(session, &before)?,
        true => return Err(Failure::new("nothing was named", "add --here, --project, --bank or --everything")),
        false if adds => contribution::with(before, contribution::named(session, named)?),
        false => contribution::without(before, contribution::named(session, named)?)?,
    };
    let request = SetContributionRequest { contribution: Some(after) };
    let team = session.call(session.client.team().set_contribution(request))?.team.unwrap_or_default();
    note_switches(session, &team)?;
    Ok(standing(&team, ""))
}

/// Joining turns no switch on, so without them it would seem to do nothing.
fn note_switches(session: &Session, team: &Team) -> Result<()> {
    let contributes = team.contribution.as_ref().is_some_and(|chosen| *chosen != Default::default());
    for off in consent::all(session)?.iter().filter(|consent| !consent.on) {
        let lack = match off.switch() {
            Switch::Use => "your agents get nothing of the team's",
            _ if contributes => "nothing is learned for the team",
            _ => continue,
        };
        note(&format!("{lack} until `tacit consent grant {}`", off.switch().word()));
    }
    Ok(())
}

fn standing(team: &Team, before: &str) -> Report {
    let chosen = team.contribution.clone().unwrap_or_default();
    let link = match (&team.following, &team.trouble) {
        (Some(server), _) => format!("{} {}", paint(GOOD, "following"), inert(server)),
        (_, Some(why)) if team.removed => paint(BAD, inert(why)),
        (_, trouble) => format!("{}: {}", paint(WARN, "offline"), inert(trouble.as_deref().unwrap_or("connecting"))),
    };
    let mut rows = vec![
        ("team", inert(&format!("{}, as {} ({})", team.organisation, team.member, team.role().word()))),
        ("server", link),
        ("lease", format!("{} {}", if team.removed { "ended" } else { "until" }, text::time(team.lease_end_time))),
        ("shares", inert(&contribution::in_words(&chosen))),
        ("standards", roster::approval(team.approval).into()),
        ("outbox", if team.outbox_size == 0 { "empty".into() } else { count(team.outbox_size, "command") }),
    ];
    rows.extend(team.outbox.iter().map(|queued| ("", queued_line(queued))));
    let is_refused = team.outbox.iter().any(|queued| queued.refusal.is_some());
    let next = if team.removed {
        Some(paint(
            DIM,
            "Nothing goes to the team or comes from it. Join with a new invitation, or run `tacit team leave`.",
        ))
    } else {
        is_refused.then(|| paint(DIM, "`tacit team discard` clears those that were turned down."))
    };
    let fields = json!({
        "organisation": team.organisation,
        "member": team.member,
        "role": team.role().word(),
        "servers": team.servers,
        "following": team.following,
        "trouble": team.trouble,
        "removed": team.removed,
        "lease_ends": json::time(team.lease_end_time),
        "shares": contribution::as_json(&chosen),
        "approval": team.approval,
        "outbox": json::each(&team.outbox, queued_json),
        "outbox_size": team.outbox_size,
    });
    Report::new(json!({"team": fields}), format!("{before}{}{}", text::table(&rows), next.unwrap_or_default()))
}

fn queued_line(queued: &QueuedCommand) -> String {
    let refusal = queued.refusal.as_ref().map(|why| paint(BAD, format!("\n{:21}turned down: {}", "", inert(why))));
    format!("{}  {}{}", text::id(&queued.id), text::hanging(&queued.summary, 21), refusal.unwrap_or_default())
}

fn queued_json(queued: &QueuedCommand) -> Value {
    json!({"id": queued.id, "at": json::time(queued.time), "summary": queued.summary, "refusal": queued.refusal})
}
