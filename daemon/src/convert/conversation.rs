//! Conversations, to and from the API.

use tacit_api::{Reason, v1};
use tacit_engine::{AgentLesson, Conversation, Correction, Delivery, Note, Opening};
use tacit_knowledge::Machine;

use super::{Failure, request, response, usage};

pub fn conversation(conversation: Option<v1::Conversation>) -> Conversation {
    let v1::Conversation { id, agent, subagent, folder, budget, unsure, summary, unattended } =
        conversation.unwrap_or_default();
    let (folder, budget) = (request::folder(&folder).map(Into::into), (budget > 0).then_some(budget as usize));
    Conversation { id, agent, subagent, folder, budget, unsure, summary, unattended }
}

pub fn opening(number: i32) -> Result<Opening, Failure> {
    match v1::Opening::try_from(number) {
        Ok(v1::Opening::Unspecified) => Ok(Opening::New),
        Ok(v1::Opening::Resumed) => Ok(Opening::Resumed),
        Ok(v1::Opening::Compacted) => Ok(Opening::Compacted),
        Ok(v1::Opening::Cleared) => Ok(Opening::Cleared),
        Err(_) => Err(Failure::new(Reason::BadField, format!("{number} is not a valid value for `opening`"))),
    }
}

pub fn lesson(request: v1::HandInLessonRequest) -> Result<AgentLesson, Failure> {
    let v1::HandInLessonRequest { text, cause, mechanism, scope, cites, episode, error, bank, .. } = request;
    Ok(AgentLesson {
        text,
        cause,
        mechanism,
        scope: request::choice::<v1::Scope, _>(scope, "scope")?,
        cites,
        episode,
        error,
        bank,
    })
}

pub fn correction(request: v1::KeepCorrectionRequest) -> Result<Correction, Failure> {
    let v1::KeepCorrectionRequest { quote, text, guards, reach, rule, .. } = request;
    Ok(Correction { quote, text, guards: super::guard::from_request(guards)?, reach: request::reach(reach)?, rule })
}

pub fn notes(notes: Vec<Note>) -> Vec<v1::Note> {
    notes
        .into_iter()
        .map(|note| v1::Note { kind: response::word::<v1::NoteKind>(note.kind), text: note.text })
        .collect()
}

pub fn delivery(Delivery { context, receipt, notes: own }: Delivery, machine: &Machine) -> Option<v1::Delivery> {
    Some(v1::Delivery {
        notes: notes(own),
        rules: response::learnings(&context.rules, machine),
        briefing: response::learnings(&context.briefing, machine),
        references: response::learnings(&context.references, machine),
        outdated: response::learnings(&context.outdated, machine),
        retracted: context.retracted.iter().map(|retraction| retraction.id.to_string()).collect(),
        receipt: receipt.map(|receipt| usage::receipt(&receipt, machine)),
        context: context.text,
    })
}
