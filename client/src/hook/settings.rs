//! Notices that a connected agent lacks the hooks that guards need.

use tacit_api::v1::{Note, NoteKind};

use super::event::Agent;
use crate::commands::connect::{agents, disk, edit, undo::Undo};

pub fn missing_hooks(agent: Agent) -> Option<Note> {
    let agent = agents::Agent::chosen(&[agent.name().into()]).ok()?.pop()?;
    let file = agent.hooks_file()?;
    let entries = edit::entries(file.format, disk::read(&file.path).ok()?.as_deref(), &Undo::default()).ok()?;
    let hooks = agent.hooks()?;
    let lacks_one = [hooks.before_call.0, hooks.turn_end].iter().any(|event| !entries.serves(event));
    let text =
        format!("Tacit can now stop a call that breaks one of your rules. To let it: tacit connect {}", agent.name);
    (lacks_one && !entries.hooks.is_empty()).then(|| Note { kind: NoteKind::Review.into(), text })
}
