//! Notices that a connected agent lacks the hooks that guards need.

use tacit_api::v1::{Note, NoteKind};

use super::event::HookPoint;
use crate::settings::Agent;

pub fn note(name: &str) -> Option<Note> {
    let agent = Agent::named(name)?;
    let entries = agent.hooks_file()?.entries();
    let is_for_guards = |point: &HookPoint| matches!(point, HookPoint::BeforeCall | HookPoint::TurnEnd);
    let lacks_one =
        agent.hooks()?.events.iter().any(|(event, point, _)| is_for_guards(point) && !entries.serves(event));
    let text =
        format!("Tacit can now stop a call that breaks one of your rules. To let it: tacit connect {}", agent.name);
    (lacks_one && !entries.hooks.is_empty()).then(|| Note { kind: NoteKind::Review.into(), text })
}
