//! The audit trail: the roster's stream and the organisation's, merged by time.
//!
//! Invariant: it is read from the log, so it cannot disagree with what happened. It holds no learning's text, and
//! nothing of a member's own stream.

use std::collections::VecDeque;

use tacit_knowledge::{
    Caller, Event, Id, LearningEvent, MachineEvent, RecordedEvent, Role, Roster, RosterEvent, Status, StreamId, Time,
    TokenKind,
};

use super::AuthenticatedMember;
use crate::Result;

/// The most events that are read from each stream for one page.
const READ: usize = 2_000;

pub struct AuditEntry {
    pub time: Time,
    pub caller: Caller,
    pub member: String,
    pub action: String,
}

pub struct AuditPage {
    pub entries: Vec<AuditEntry>,
    /// Where the next page starts in the two streams, if there is one.
    pub next: Option<[u64; 2]>,
}

impl AuthenticatedMember {
    pub fn audit(&self, from: Option<[u64; 2]>, size: usize) -> Result<AuditPage> {
        let (org, roster) = (self.tenant.org, self.read_roster(Roster::clone)?);
        roster.must_be_admin(Some(self.member.id), "read the audit trail")?;
        let (mut positions, mut pages) = (from.unwrap_or([u64::MAX; 2]), Vec::new());
        for (stream, position) in [StreamId::Roster(org), StreamId::Org(org)].into_iter().zip(&mut positions) {
            let page = VecDeque::from(self.tenant.log.back_from(stream, *position, READ)?);
            *position = page.front().map_or(0, |newest| newest.envelope.cursor.position);
            pages.push(page);
        }
        let mut entries = Vec::new();
        // Stop if a stream's page is used up but the stream has older events, because one of them may come next.
        while entries.len() < size && pages.iter().zip(positions).all(|(page, left)| !page.is_empty() || left == 0) {
            let newest = (0..2).max_by_key(|at| pages[*at].front().map(|event| event.envelope.time));
            let Some((at, event)) = newest.and_then(|at| Some((at, pages[at].pop_front()?))) else { break };
            positions[at] = event.envelope.cursor.position - 1;
            let (time, caller) = (event.envelope.time, event.envelope.caller);
            let member = name(&roster, caller.user.id);
            entries.extend(action(&event, &roster).map(|action| AuditEntry { time, caller, member, action }));
        }
        Ok(AuditPage { entries, next: (positions != [0; 2]).then_some(positions) })
    }
}

fn name(roster: &Roster, member: Id) -> String {
    roster.members.get(&member).map_or("server", |member| &member.name).into()
}

fn action(event: &RecordedEvent, roster: &Roster) -> Option<String> {
    let is_shared = event.envelope.caller.role == Role::Assessor;
    match event.body.as_ref()? {
        Event::Roster(event) => Some(of_roster(event, roster)),
        Event::Machine(MachineEvent::TeamProjectNamed(project)) => Some(format!("named the project {}", project.name)),
        Event::Learning(id, event) => {
            let verb = match event {
                LearningEvent::Remembered(new) if is_shared => format!("shared the {}", new.form),
                LearningEvent::Remembered(new) if new.status == Status::Proposed => {
                    format!("proposed the {}", new.kind)
                }
                LearningEvent::Remembered(new) => format!("added the {}", new.kind),
                LearningEvent::Revised(_) => "revised".into(),
                LearningEvent::Cited { .. } if !is_shared => "anchored".into(),
                LearningEvent::Repeated => "stood behind".into(),
                LearningEvent::StatusChanged(status) => return Some(format!("made {} {status}", id.short())),
                LearningEvent::SupersededBy(_) => "superseded".into(),
                LearningEvent::Raised(review) => format!("raised the {} of", review.concern),
                LearningEvent::Settled(review) => format!("settled the {} of", review.concern),
                LearningEvent::Undone(_) => "took back a change to".into(),
                LearningEvent::Erased(_) => "erased".into(),
                _ => return None,
            };
            Some(format!("{verb} {}", id.short()))
        }
        _ => None,
    }
}

fn of_roster(event: &RosterEvent, roster: &Roster) -> String {
    let name = |member: &Id| name(roster, *member);
    match event {
        RosterEvent::Founded(name) => format!("founded {name}"),
        RosterEvent::Added { name, rank, .. } => format!("added {name} as {rank}"),
        RosterEvent::Ranked(member, rank) => format!("made {} {rank}", name(member)),
        RosterEvent::Removed(member) => format!("removed {}", name(member)),
        RosterEvent::Contributes(..) => "chose what they contribute".into(),
        RosterEvent::Issued(token) if token.bearer == TokenKind::Invitation => {
            format!("invited {} with {}", name(&token.member), token.id.short())
        }
        RosterEvent::Issued(token) => {
            let scopes: Vec<String> = token.scopes.iter().map(ToString::to_string).collect();
            format!("got the {} token {} ({}: {})", token.bearer, token.id.short(), token.name, scopes.join(", "))
        }
        RosterEvent::Extended(token, _) => format!("extended the token {}", token.short()),
        RosterEvent::Revoked(token) => format!("revoked the token {}", token.short()),
        RosterEvent::Accepted(token) => format!("accepted the invitation {}", token.short()),
        RosterEvent::PolicySet(policy) => {
            let approval = if policy.approval { "on" } else { "off" };
            format!("set approval {approval}, and the lease to {} s", policy.lease.as_secs())
        }
        RosterEvent::AllowanceSet(_) => "changed the organisation's limits".into(),
    }
}
