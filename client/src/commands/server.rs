//! `server`: what an operator does on a node.

use serde_json::{Value, json};
use tacit_api::v1::{
    AddOrganisationRequest, Allowance, GetServerRequest, InviteAdminRequest, MoveLogsRequest, Organisation,
    RenewEpochsRequest, SetAllowanceRequest,
};

use super::team::invitation;
use crate::arguments::{Limits, ServerAction};
use crate::failure::{Failure, Result};
use crate::input;
use crate::output::{BAD, GOOD, Report, count, inert, paint};
use crate::session::Session;
use crate::show::{json, text};

pub fn run(session: &Session, action: Option<ServerAction>) -> Result<Report> {
    let (mut server, mut patient) = (session.client.server(), session.patient.server());
    match action {
        None => status(session),
        Some(ServerAction::Add { name, admin }) => {
            let added = session.call(server.add_organisation(AddOrganisationRequest { name, admin: admin.clone() }))?;
            Ok(invitation(&admin, added.invitation.unwrap_or_default()))
        }
        Some(ServerAction::InviteAdmin { organisation, name }) => {
            let invited =
                session.call(server.invite_admin(InviteAdminRequest { organisation, admin: name.clone() }))?;
            Ok(invitation(&name, invited.invitation.unwrap_or_default()))
        }
        Some(ServerAction::Limit { organisation, limits: Limits { calls_a_second, megabytes, members } }) => {
            let allowance = Some(Allowance { calls_a_second, megabytes, members });
            let changed = session.call(server.set_allowance(SetAllowanceRequest { organisation, allowance }))?;
            let organisation = changed.organisation.unwrap_or_default();
            Ok(Report::new(as_json(&organisation), text::columns([row(&organisation)])))
        }
        Some(ServerAction::MoveTo { database }) => {
            let events =
                session.call(patient.move_logs(MoveLogsRequest { database: input::secret(database)? }))?.events;
            let said = format!(
                "Moved {} to PostgreSQL, which this node now uses. The embedded logs stay as log.moved.db, until an \
                 erasure deletes them.",
                count(events, "event")
            );
            Ok(Report::new(json!({"events": events}), said))
        }
        Some(ServerAction::Restored) => {
            let renewed = session.call(patient.renew_epochs(RenewEpochsRequest {}))?.organisations;
            let said = format!("Every node and laptop reads the logs of {} anew.", count(renewed, "organisation"));
            Ok(Report::new(json!({"organisations": renewed}), said))
        }
    }
}

fn status(session: &Session) -> Result<Report> {
    let server = session.call(session.client.server().get_server(GetServerRequest {}))?;
    let rows = [
        ("node", if server.problem.is_none() { paint(GOOD, "ready") } else { paint(BAD, "not ready") }),
        ("serves", inert(&server.servers.join(", "))),
        ("log", inert(&server.log)),
    ];
    let organisations = match &server.organisations[..] {
        [] if server.problem.is_none() => "No organisation yet: `tacit server add NAME --admin NAME` makes one.".into(),
        all => text::columns(all.iter().map(row)),
    };
    let fields = json!({
        "ready": server.problem.is_none(), "problem": server.problem, "servers": server.servers, "log": server.log,
        "organisations": json::each(&server.organisations, as_json),
    });
    let failure = server.problem.map(|problem| Failure::new(problem, "it is ready again as soon as that is mended"));
    Ok(Report::new(fields, format!("{}\n{organisations}", text::table(&rows))).failing(failure))
}

fn row(organisation: &Organisation) -> [String; 5] {
    let allowance = organisation.allowance.unwrap_or_default();
    [
        inert(&organisation.name),
        format!("{} of {}", organisation.members, count(allowance.members(), "member")),
        format!("{:.1} of {} MB", organisation.bytes as f64 / 1e6, allowance.megabytes()),
        format!("{} a second", count(allowance.calls_a_second(), "call")),
        if organisation.open { "open here" } else { "" }.into(),
    ]
}

fn as_json(organisation: &Organisation) -> Value {
    let Allowance { calls_a_second, megabytes, members } = organisation.allowance.unwrap_or_default();
    json!({
        "id": organisation.id, "name": organisation.name, "members": organisation.members, "bytes": organisation.bytes,
        "open": organisation.open,
        "limits": {"calls_a_second": calls_a_second, "megabytes": megabytes, "members": members},
    })
}
