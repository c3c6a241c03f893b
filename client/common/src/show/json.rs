//! The JSON that `--json` prints. Programs rely on it, so a field is only ever added.

use serde_json::{Value, json};
use tacit_api::EnumWord;
use tacit_api::v1::event::Detail;
use tacit_api::v1::evidence::Basis;
use tacit_api::v1::source_diff::Cause;
use tacit_api::v1::{
    Anchor, Checkout, Consent, Event, Evidence, Freshness, GetStatusResponse, Learning, Match, Observation, Origin,
    Project, Receipt, SourceDiff,
};

pub fn each<T>(items: &[T], show: fn(&T) -> Value) -> Value {
    items.iter().map(show).collect()
}

/// Adds `more`'s fields to `object`'s.
pub fn with(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}

pub fn learning(learning: &Learning) -> Value {
    let reach = learning.reach.clone().unwrap_or_default();
    let matched = (learning.r#match() != Match::Unspecified).then(|| json!({"match": learning.r#match().word()}));
    let fields = json!({
        "id": learning.id,
        "key": learning.key,
        "text": learning.text,
        "kind": learning.kind().word(),
        "form": learning.form().word(),
        "tier": learning.tier().word(),
        "scope": learning.scope().word(),
        "reach": reach.kind().word(),
        "project": reach.project.as_ref().map(project),
        "paths": reach.paths,
        "status": learning.status().word(),
        "bank": learning.bank,
        "confidence": learning.confidence().word(),
        "freshness": learning.freshness().word(),
        "steps": learning.steps,
        "cites": each(&learning.cites, anchor),
        "origin": learning.origin.as_ref().map(origin),
        "supersedes": learning.supersedes.as_ref().map(|s| json!({"id": s.id, "text": s.text, "because": s.because})),
        "superseded_by": learning.superseded_by,
        "at": time(learning.at),
        "created": time(learning.create_time),
        "updated": time(learning.update_time),
        "labels": learning.labels,
        "error": learning.error,
        "cause": learning.cause,
        "mechanism": learning.mechanism,
        "version": learning.version,
        "supports": learning.supports,
        "disputes": learning.disputes,
        "unhelpful": learning.unhelpful,
        "guards": each(&learning.guards, super::guards::as_json),
        "quote": learning.quote,
        "broken": learning.broken,
    });
    with(with(fields, json!(matched)), json!(learning.queued.then(|| json!({"queued": true}))))
}

pub fn evidence(evidence: &Evidence) -> Value {
    let basis = match &evidence.basis {
        Some(Basis::Statement(by)) => json!({"type": "statement", "caller": by.caller().word(), "channel": by.channel}),
        Some(Basis::Anchor(cited)) => with(
            json!({"type": "anchor", "text": cited.text, "partial": cited.partial, "change": cited.change.as_ref().map(change)}),
            json!(cited.anchor.as_ref().map(anchor)),
        ),
        Some(Basis::Observation(seen)) => {
            json!({"type": "observation", "id": evidence.observation_id, "observation": observation(seen)})
        }
        Some(Basis::Learning(id)) => json!({"type": "learning", "id": id}),
        None => json!({"type": "unknown"}),
    };
    with(json!({"stance": evidence.stance().word(), "at": time(evidence.time)}), basis)
}

pub fn event(event: &Event) -> Value {
    let detail = match &event.detail {
        Some(Detail::SourceChange(change)) => {
            let word = |freshness: i32| Freshness::try_from(freshness).unwrap_or_default().word();
            let learnings: Value =
                change.learnings.iter().map(|(id, freshness)| (id.clone(), word(*freshness))).collect();
            json!({"root": change.root, "path": change.path, "learnings": learnings})
        }
        Some(Detail::Observation(seen)) => json!({"observation": observation(seen)}),
        None => Value::Null,
    };
    let (cursor, by) = (event.cursor.clone().unwrap_or_default(), event.origin.clone().unwrap_or_default());
    let envelope = json!({
        "id": event.id,
        "stream": cursor.stream,
        "position": cursor.position,
        "at": time(event.time),
        "caller": by.caller().word(),
        "channel": by.channel,
        "type": event.r#type().word(),
        "subjects": event.subjects,
        "summary": event.summary,
    });
    with(envelope, detail)
}

pub fn observation(seen: &Observation) -> Value {
    json!({
        "tool": seen.tool, "ok": seen.ok, "inferred": seen.inferred, "id": seen.id, "conversation": seen.conversation,
        "subagent": seen.subagent, "at": time(seen.at), "bank": seen.bank, "input": seen.input, "error": seen.error,
        "note": seen.note, "attributes": seen.attributes, "disputes": seen.disputes,
    })
}

pub fn receipt(receipt: &Receipt) -> Value {
    json!({
        "id": receipt.id,
        "at": time(receipt.time),
        "project": receipt.project.as_ref().map(project),
        "agent": receipt.agent,
        "conversation": receipt.conversation,
        "banks": receipt.banks,
        "rules": receipt.rules,
        "references": receipt.references,
        "briefing": receipt.briefing,
        "outdated": receipt.outdated,
        "left_out": receipt.left_out,
        "notices": receipt.notices,
        "held": receipt.held,
        "withheld": each(&receipt.withheld, |w| json!({"id": w.id, "why": w.why().word(), "in_favour_of": w.in_favour_of})),
        "tokens": receipt.tokens,
        "occasion": (receipt.occasion != 0).then(|| receipt.occasion().word()),
        "parent": receipt.parent,
        "sent": receipt.sent,
        "call": receipt.call,
    })
}

pub fn status(status: &GetStatusResponse) -> Value {
    let fields = json!({
        "pid": status.pid,
        "version": status.version,
        "learnings": status.learnings,
        "rules": status.rules,
        "stale": status.stale,
        "observations": status.observations,
        "pending": status.pending,
        "model": status.model,
        "next_model": status.next_model,
        "consent": consent(&status.consent),
        "checkouts": each(&status.checkouts, checkout),
        "problems": status.problems,
        "assessor": status.assessor,
        "queued": status.queued,
        "reviews": status.reviews,
        "config": status.config_file,
        "data": status.data_folder,
        "socket": status.socket,
    });
    with(fields, json!(status.team.as_ref().map(|team| json!({"team": team, "outbox": status.outbox}))))
}

pub fn consent(consent: &[Consent]) -> Value {
    consent.iter().map(|consent| (consent.switch().word(), consent.on)).collect()
}

pub fn checkout(checkout: &Checkout) -> Value {
    json!({"id": checkout.id, "root": checkout.root, "git": checkout.git, "project": checkout.project.as_ref().map(project),
        "privacy": checkout.privacy().word()})
}

fn anchor(anchor: &Anchor) -> Value {
    json!({"path": anchor.path, "citation": anchor.citation, "freshness": anchor.freshness().word(), "commit": anchor.commit,
 "branch": anchor.branch, "moved_from": anchor.moved_from, "tie": anchor.tie})
}

fn change(change: &SourceDiff) -> Value {
    let (mut commit, mut branch) = (None, None);
    match &change.cause {
        Some(Cause::Commit(by)) => {
            commit = Some(json!({"id": by.id, "author": by.author, "at": time(by.time), "subject": by.subject}))
        }
        Some(Cause::UnmergedBranch(name)) => branch = Some(name),
        Some(Cause::Uncommitted(_)) | None => {}
    }
    let uncommitted = matches!(change.cause, Some(Cause::Uncommitted(_)));
    json!({"diff": change.diff, "commit": commit, "uncommitted": uncommitted, "unmerged_branch": branch})
}

fn origin(origin: &Origin) -> Value {
    json!({"caller": origin.caller().word(), "channel": origin.channel, "project": origin.project.as_ref().map(project)})
}

pub fn project(project: &Project) -> Value {
    json!({"id": project.id, "name": project.name})
}

pub fn time(time: Option<prost_types::Timestamp>) -> Option<String> {
    super::timestamp(time).map(|time| time.to_string())
}
