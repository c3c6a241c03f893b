//! Teams, rosters and servers, to and from the API.

use tacit_api::{MOST_ITEMS, v1};
use tacit_engine::Engine;
use tacit_knowledge::{
    Bank, Command, Contribution, Id, Member, MemberRole, OrganisationLimits, Policy, RecordedEvent, RequestedChange,
    Switch, Time, Token, TokenKind,
};
use tacit_log::{OutboxEntry, wire};
use tacit_team::{AuditPage, AuthenticatedMember, Invitation, LinkState, OrganisationSummary};

use super::Failure;
use super::response::{cursor, project, strings, time, word};

pub fn chosen(contribution: Option<v1::Contribution>) -> Result<Contribution, Failure> {
    let v1::Contribution { everything, projects, banks } = contribution.unwrap_or_default();
    let id = |project: v1::Project| Id::parse(&project.id).ok_or(tacit_engine::Error::UnknownProject(project.id));
    let mut projects: Vec<Id> = projects.into_iter().map(id).collect::<Result<_, _>>()?;
    let mut banks: Vec<Bank> = banks.iter().map(|bank| Bank::parse(bank)).collect::<Result<_, _>>()?;
    projects.sort();
    projects.dedup();
    banks.sort();
    banks.dedup();
    Ok(Contribution { everything, projects, banks })
}

pub fn team(state: LinkState, engine: &Engine) -> Result<v1::Team, Failure> {
    let (machine, entries, chosen) = (engine.machine(), engine.outbox.entries()?, state.membership.contribution);
    let projects = chosen.projects.iter().filter_map(|id| project(Some(*id), &machine)).collect();
    Ok(v1::Team {
        organisation: state.membership.organisation,
        member: state.member,
        role: word::<v1::Role>(if state.is_admin { MemberRole::Admin } else { MemberRole::Member }),
        servers: state.servers,
        following: state.following,
        trouble: state.trouble,
        removed: state.is_refused,
        lease_end_time: time(state.lease_until),
        contribution: Some(v1::Contribution { everything: chosen.everything, projects, banks: strings(&chosen.banks) }),
        approval: state.approval,
        outbox_size: entries.len() as u64,
        outbox: entries.into_iter().take(MOST_ITEMS).map(queued).collect(),
    })
}

/// The summary includes any new text in full, so that a person can enter a refused command again.
fn queued(OutboxEntry { at, relayed, refusal }: OutboxEntry) -> v1::QueuedCommand {
    let with = |verb: &str, id: Id, text: Option<String>| {
        format!("{verb} {}{}", id.short(), text.map(|text| format!(": {text}")).unwrap_or_default())
    };
    let summary = match relayed.command {
        Command::Remember(said) => format!("remember: {}", said.text),
        Command::Edit(id, edit) => with("edit", id, edit.revision.text),
        Command::Confirm(id, confirmation) => with("confirm", id, confirmation.text),
        Command::Request(id, RequestedChange::Revise(revision)) => with("ask to change", id, revision.text),
        Command::Request(id, RequestedChange::Forget) => with("ask to forget", id, None),
        Command::Forget(id) => with("forget", id, None),
        Command::Restore(id) => with("bring back", id, None),
        Command::Undo(..) => "take back a change".into(),
        Command::Erase(id, _) => with("erase", id, None),
        Command::Settle(id, _, verdict) => with(&format!("{verdict} the review of"), id, None),
        Command::Attest(id, _) => with("report an outcome of", id, None),
        Command::NameProject(project) => format!("name the project {}", project.name),
        Command::Share(_) => "share know-how".into(),
        tacit_knowledge::never_relayed!() => "a command that cannot be sent".into(),
    };
    v1::QueuedCommand { id: relayed.request.to_string(), time: time(at), summary, refusal }
}

pub fn standing(authenticated: &AuthenticatedMember) -> v1::Standing {
    v1::Standing {
        organisation_id: authenticated.member_access.user.org.to_string(),
        organisation: authenticated.organisation.clone(),
        member_id: authenticated.member.id.to_string(),
        member: authenticated.member.name.clone(),
        role: word::<v1::Role>(authenticated.member.rank),
        policy: Some(policy(authenticated.policy)),
        token_id: authenticated.token.id.to_string(),
    }
}

pub fn stored_event(event: &RecordedEvent) -> v1::StoredEvent {
    let (envelope, body) = wire::event_bytes(event);
    v1::StoredEvent { cursor: Some(cursor(&event.envelope.cursor)), envelope, body }
}

pub fn policy(policy: Policy) -> v1::Policy {
    v1::Policy { approval: Some(policy.approval), lease_seconds: Some(policy.lease.as_secs()) }
}

pub fn invitation((invitation, expires): (Invitation, Time)) -> v1::InviteResponse {
    v1::InviteResponse { invitation: invitation.code(), expire_time: time(expires) }
}

pub fn member(member: &Member) -> v1::Member {
    v1::Member { name: member.name.clone(), role: word::<v1::Role>(member.rank), joined: member.has_joined }
}

pub fn token(token: &Token, member: &Member) -> v1::Token {
    let role = match token.bearer {
        TokenKind::Person => word::<v1::Role>(member.rank),
        TokenKind::Agent if token.scopes == [Switch::Use] => v1::Role::Reader.into(),
        TokenKind::Agent => v1::Role::Agent.into(),
        TokenKind::Invitation => v1::Role::Invited.into(),
    };
    v1::Token {
        id: token.id.to_string(),
        name: token.name.clone(),
        member: member.name.clone(),
        role,
        scopes: token.scopes.iter().map(word::<v1::Switch>).collect(),
        expire_time: time(token.expires),
    }
}

pub fn audit(page: AuditPage) -> v1::ListAuditResponse {
    let entries = page.entries.into_iter().map(|entry| v1::AuditEntry {
        time: time(entry.time),
        member: entry.member,
        caller: entry.caller.role.to_string(),
        channel: entry.caller.channel.to_string(),
        action: entry.action,
    });
    let next_page_token = page.next.map(|[roster, org]| format!("{roster}.{org}")).unwrap_or_default();
    v1::ListAuditResponse { entries: entries.collect(), next_page_token }
}

/// Parses a page token that [`audit`] made.
pub fn audit_token(token: &str) -> Result<[u64; 2], Failure> {
    let parse = || token.split_once('.').and_then(|(roster, org)| Some([roster.parse().ok()?, org.parse().ok()?]));
    parse().ok_or_else(super::request::bad_page_token)
}

pub fn organisation(summary: OrganisationSummary) -> v1::Organisation {
    let OrganisationLimits { calls_a_second, megabytes, members } = summary.allowance;
    v1::Organisation {
        id: summary.id.to_string(),
        name: summary.name,
        members: summary.members as u32,
        bytes: summary.bytes,
        allowance: Some(v1::Allowance { calls_a_second, megabytes, members }),
        open: summary.is_open,
    }
}
