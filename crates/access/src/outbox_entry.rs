//! Prepares a command for the team's server.

use tacit_knowledge::{Citation, Command, Id, Machine, Project, Reach, Refusal, RelayedCommand};
use tacit_ledger::Call;

use crate::writer::Writer;

impl Writer {
    /// Gives a command the team's ids for its projects, and removes what the team may not see. `seen` is the last
    /// position of the local copy of the stream.
    pub fn outbox_entry(
        &self,
        machine: &Machine,
        call: &Call,
        request: Id,
        seen: u64,
        mut command: Command,
    ) -> Result<RelayedCommand, Refusal> {
        let caller = &call.caller;
        let is_open = |project| {
            machine.teams_project(project).is_some() || self.principal.contributes(machine, Some(project), None)
        };
        // An explicit citation is always sent. An inferred one was read from the checkout without being asked for, so
        // it is sent only if the project is open to the team.
        let trim = |citations: &mut Vec<Citation>| {
            citations.retain(|citation| !citation.anchor.kind.is_inferred() || is_open(citation.anchor.project))
        };
        match &mut command {
            Command::Remember(said) => {
                if !caller.is_person() && !self.principal.contributes(machine, said.project, said.bank.as_ref()) {
                    return Err(Refusal::NotContributing);
                }
                trim(&mut said.citations);
                if let Some((lesson, _)) = &mut said.lesson {
                    let (own, projects) = (&**lesson, said.project.as_slice());
                    **lesson = self
                        .principal
                        .with_trimmer(machine, |trimmer| trimmer.lesson(own, &own.error, projects, false));
                }
                let reaches = said.reach.iter().chain([&said.usual_reach]).filter_map(Reach::project);
                let named: Vec<Id> = reaches.chain(said.citations.iter().map(|cited| cited.anchor.project)).collect();
                said.project = said.project.filter(|project| is_open(*project) || named.contains(project));
            }
            Command::Edit(_, edit) => edit.inferred.iter_mut().chain([&mut edit.added]).for_each(trim),
            Command::Confirm(_, confirmation) => trim(&mut confirmation.added),
            _ => {}
        }

        let mut projects: Vec<Project> = Vec::new();
        for id in command.projects_mut() {
            let own = machine.project(*id);
            *id = machine.teams_project(*id).map_or(*id, |teams| teams.id);
            let aliases = own.iter().flat_map(|own| &own.aliases).filter(|alias| Project::is_portable(alias));
            let described =
                own.map(|own| Project { id: *id, name: own.name.clone(), aliases: aliases.cloned().collect() });
            projects.extend(described.filter(|described| !projects.contains(described)));
        }
        let action = call.action.filter(|_| caller.is_person());
        Ok(RelayedCommand { request, action, role: caller.role, channel: caller.channel, seen, projects, command })
    }
}
