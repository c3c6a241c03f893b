//! Follows an agent through a conversation: gives it what it lacks, and learns from what it reports.

mod asking;
mod delivery;
mod late_write;
mod lesson;
mod notes;
mod picking;
mod tally;
mod tool_call;
mod turns;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use tacit_knowledge::{Id, Kind, Privacy, Switch, limits};

pub use delivery::Delivery;
pub use lesson::HandedIn;
pub use notes::{Note, NoteKind};
pub use tally::AgentActivity;
use tally::Step;
pub(crate) use tally::Tallies;
pub use tool_call::ToolAnswer;

use crate::intake::name;
use crate::place::Place;
use crate::reads::Question;
use crate::{Call, Checked, Engine, Result};

/// Who is being spoken to, and where.
#[derive(Clone, Debug)]
pub struct Conversation {
    pub id: String,
    pub agent: String,
    pub subagent: Option<String>,
    pub folder: Option<PathBuf>,
    /// In bytes.
    pub budget: Option<usize>,
    /// The answer may not reach the model.
    pub unsure: bool,
    /// Names the latest summary of the history. Empty if the agent knows of none.
    pub summary: String,
    /// A script may be writing its prompts.
    pub unattended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    New,
    Resumed,
    Compacted,
}

/// Who wrote a prompt, as far as the agent shows.
#[derive(Clone, Copy)]
enum Author {
    Person,
    Script,
}

/// One call in a conversation.
struct Visit<'a> {
    engine: &'a Engine,
    call: &'a Call,
    conversation: &'a Conversation,
    /// Tacit's id for the conversation, or for the subagent's part of it.
    id: Id,
    place: Place,
}

impl Engine {
    pub fn start_conversation(
        &self,
        call: &Call,
        conversation: &Conversation,
        opening: Opening,
        defer: bool,
    ) -> Result<Delivery> {
        let visit = self.visit(call, conversation)?;
        visit.with_tally(|tally| {
            tally.is_briefed = false;
            tally.is_unattended = conversation.unattended || (tally.is_unattended && opening == Opening::Compacted);
            match opening {
                Opening::New => {}
                Opening::Resumed => tally.given.lose(&[Kind::Rule]),
                Opening::Compacted => tally.given.lose(&[Kind::Rule, Kind::Fact]),
            }
        });
        if defer { Ok(Delivery::default()) } else { visit.deliver(None, &[], Step::Start) }
    }

    /// Returns what the agent gets, and the learnings that the prompt made or added to.
    pub fn submit_turn(
        &self,
        call: &Call,
        conversation: &Conversation,
        request: Option<&str>,
        prompt: String,
        files: Vec<String>,
    ) -> Result<(Delivery, Vec<Checked>)> {
        let mut visit = self.visit(call, conversation)?;
        self.tallies.heard_from(self, &conversation.agent, Step::Turn);
        let is_unattended = conversation.unattended || visit.with_tally(|tally| tally.is_unattended);
        let is_from_person = call.caller.is_person() && conversation.subagent.is_none() && !is_unattended;
        let may_keep = conversation.subagent.is_none() && visit.may(Switch::Remember);
        let picked_up = match (is_from_person, is_unattended) {
            (true, _) if may_keep => visit.pick_up_beside(&prompt, request, Author::Person),
            (_, true) if may_keep => visit.pick_up_beside(&prompt, request, Author::Script),
            _ => Vec::new(),
        };
        let question = Question { query: prompt, files, ..Question::default() };
        let mut delivery = visit.deliver(Some(question), &[], Step::Turn)?;
        if is_from_person && !visit.is_late() {
            delivery.notes.extend(visit.notes_for_person()?);
        } else if is_unattended && !visit.is_late() {
            delivery.notes.extend(visit.announcements());
        }
        Ok((delivery, picked_up))
    }

    pub fn end_conversation(&self, call: &Call, conversation: &Conversation) -> Result<()> {
        self.visit(call, conversation)?.with_tally(|tally| tally.lately = Default::default());
        self.hasten_curation();
        Ok(())
    }

    fn visit<'a>(&'a self, call: &'a Call, conversation: &'a Conversation) -> Result<Visit<'a>> {
        limits::text("the conversation's id", &conversation.id, limits::NAME)?;
        if !conversation.agent.is_empty() {
            limits::text(
                "the agent's name",
                &name("the agent's name", conversation.agent.clone())?,
                limits::BANK_NAME,
            )?;
        }
        let subagent = conversation.subagent.as_deref().unwrap_or_default();
        let parts =
            [&call.caller.user.id.0, conversation.agent.as_bytes(), conversation.id.as_bytes(), subagent.as_bytes()];
        Ok(Visit {
            engine: self,
            call,
            conversation,
            id: Id::derive(&parts),
            place: self.place(call, conversation.folder.as_deref())?,
        })
    }
}

impl Visit<'_> {
    fn pick_up_beside(&mut self, prompt: &str, request: Option<&str>, author: Author) -> Vec<Checked> {
        let (conversation, id, place) = (self.conversation.clone(), self.id, self.place.clone());
        let (prompt, request) = (prompt.to_owned(), request.map(String::from));
        let write = self.engine.write_beside(self.call, move |engine, call| {
            let mut visit = Visit { engine, call, conversation: &conversation, id, place };
            let picked_up = match author {
                Author::Person => visit.pick_up(&prompt, request.as_deref()),
                Author::Script => visit.propose_rules(&prompt, request.as_deref()),
            };
            (picked_up, visit.place)
        });
        let Some((picked_up, place)) = write.ok().and_then(|write| write.outcome(self.engine, self.call)) else {
            return Vec::new();
        };
        self.place = place;
        picked_up
    }

    fn may(&self, switch: Switch) -> bool {
        let machine = self.engine.machine();
        let is_in_scope = switch != Switch::Remember || self.call.caller.seat.is_none_or(|seat| !seat.is_read_only);
        is_in_scope && machine.consent.require(switch).is_ok() && self.place.privacy != Privacy::Off
    }

    /// Whether the caller has stopped waiting, so that nothing in the answer will arrive.
    fn is_late(&self) -> bool {
        self.call.deadline.is_some_and(|deadline| deadline <= std::time::Instant::now())
    }

    /// For writes: what a person said or a tool did is kept even if the hook has stopped waiting.
    fn patient_call(&self) -> Call {
        Call { deadline: None, ..*self.call }
    }
}

/// Counts as pending work for as long as it lives, which may be longer than any caller waits.
pub(crate) struct Pending<'a>(&'a AtomicU64);

impl<'a> Pending<'a> {
    pub(crate) fn new(count: &'a AtomicU64) -> Self {
        count.fetch_add(1, Ordering::SeqCst);
        Self(count)
    }
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}
