//! On a server: decides again what a laptop has sent.

use tacit_access::{Error, Result};
use tacit_intake::{vet_command, vet_project};
use tacit_knowledge::{Caller, Command, Id, Outcome, Project, RelayedCommand, Role, Scope};
use tacit_ledger::{Call, Submission};

use crate::team::TeamSync;

/// The subject of a command and what became of it, or why it was refused.
type Received = Result<(Option<Id>, Outcome)>;

impl TeamSync {
    /// One answer for each command, in order. If the whole fails, sending them all again is safe.
    pub fn receive(&self, call: &Call, entries: Vec<RelayedCommand>) -> Result<Vec<Received>> {
        let mut answers = Vec::new();
        // An erasure has to know every wording, and an undo every learning, so what comes before is committed first.
        let goes_with = |one: &RelayedCommand, next: &RelayedCommand| {
            (one.role, one.channel, one.action) == (next.role, next.channel, next.action)
                && !matches!(next.command, Command::Erase(..) | Command::Undo(..))
        };
        for entries in entries.chunk_by(goes_with) {
            let RelayedCommand { role, channel, action, .. } = entries[0];
            let call = Call { caller: Caller { role, channel, ..call.caller }, action, ..*call };
            let mut submissions = Vec::new();
            for entry in entries {
                submissions.push(match self.admitted(&call, entry.clone()) {
                    Err(error @ (Error::Refused(_) | Error::BadCommand(_) | Error::SecretName(_))) => Err(error),
                    submission => Ok(submission?),
                });
            }
            let decided = self.writer.submit_good(&call, submissions)?.into_iter();
            answers.extend(decided.map(|decided| decided.map(|decided| (decided.subject, decided.outcome))));
        }
        self.embeddings.embed_latest();
        self.archive.finish_erasure()?;
        Ok(answers)
    }

    fn admitted(&self, call: &Call, entry: RelayedCommand) -> Result<Submission> {
        let RelayedCommand { request, role, seen, projects, mut command, .. } = entry;
        vet_command(&mut command, self.records.log().erasure_key())?;
        if matches!(command, Command::Share(_) | Command::Attest(..)) != (role == Role::Assessor) {
            return Err(Error::BadCommand("know-how is shared by an assessor, and nothing else is"));
        }
        let readable = |id| {
            Ok::<_, Error>(self.records.views().store.learning(id)?.filter(|found| call.caller.may_read(found.stream)))
        };
        let is_for_all = match &mut command {
            Command::Remember(said) => {
                said.id = RelayedCommand::new_id(self.principal.user, request);
                said.scope == Scope::Org
            }
            Command::Erase(id, erasure) => {
                *erasure =
                    readable(*id)?.map(|learning| self.records.erasure_of(&learning)).transpose()?.unwrap_or_default();
                false
            }
            Command::Undo(action, learnings) => {
                *learnings = Vec::from_iter(self.records.views().store.changed_in(self.principal.user, *action)?);
                false
            }
            Command::Edit(id, _) | Command::Confirm(id, _) | Command::Request(id, _) => {
                readable(*id)?.is_some_and(|learning| learning.scope() == Scope::Org)
            }
            Command::Share(_) | Command::NameProject(_) => true,
            _ => false,
        };
        for mut project in projects {
            vet_project(&mut project)?;
            let (sent, id) = (project.id, self.team_id_of(&project).unwrap_or(project.id));
            command.projects_mut().into_iter().filter(|named| **named == sent).for_each(|named| *named = id);
            // Name a project to the team only if the command is for the whole team.
            if is_for_all {
                self.writer.submit(call, Submission::new(Command::NameProject(Project { id, ..project })))?;
            }
        }
        let request = Some(Id::derive(&[b"received", &self.principal.user.id.0, &request.0]));
        Ok(Submission { command: Command::Relayed { seen, command: Box::new(command) }, request })
    }

    fn team_id_of(&self, project: &Project) -> Option<Id> {
        let known = &self.records.machine().team_projects;
        known.get(&project.id).or_else(|| Some(Project::nearest(known.values(), &project.aliases)?.0)).map(|p| p.id)
    }

    /// On a laptop: makes one of its projects known to the team, so that the server's agents can name it.
    pub fn name_project(&self, call: &Call, id: Id) -> Result<()> {
        let Some(mut project) = self.records.machine().projects.get(&id).cloned() else { return Ok(()) };
        project.aliases.retain(|alias| Project::is_portable(alias));
        self.writer.submit(call, Submission::new(Command::NameProject(project))).map(drop)
    }
}
