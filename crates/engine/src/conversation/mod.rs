//! Follows an agent through a conversation: gives it what it lacks, and learns from what it reports.

mod calls;
mod correction_detection;
mod corrections;
mod delivery;
mod guarding;
mod late_write;
mod lesson_request;
mod pending_notes;
mod replies;
mod statements;
mod surroundings;
mod tool_call;
mod upgrade;

pub use self::corrections::Correction;
pub use self::delivery::Delivery;
pub use self::guarding::{GuardAction, GuardAnswer};
pub use self::tool_call::ToolAnswer;

use std::path::PathBuf;
use std::sync::Arc;

use statements::PickedUp;
use tacit_access::{Place, Places, Principal, Records, Result, TeamOutbox, Writer};
use tacit_conversation::{HookStep, RecentMessages, Tallies, Tally, Visits};
use tacit_curation::Schedule;
use tacit_embedding::Embeddings;
use tacit_intake::{WritePath, checked_name};
use tacit_knowledge::{Id, Kind, Privacy, Switch, Time, limits};
use tacit_language::{Message, PrecedingTurn};
use tacit_ledger::{Call, now};
use tacit_recall::CheckedLearning;

use crate::background::JobCount;

use crate::curation::Curator;
use crate::guard_index::GuardIndex;
use crate::health::Health;
use crate::publishing::Publishing;
use crate::recalling::{RecallQuery, Recalling};
use crate::reviews::Reviews;
use crate::settings::EngineSettings;

/// Characters of the budget that are reserved for a question to the agent.
pub(crate) const ROOM_TO_ASK: usize = 600;

/// A conversation, as the caller describes it.
#[derive(Clone, Debug)]
pub struct Conversation {
    pub id: String,
    pub agent: String,
    pub subagent: Option<String>,
    pub folder: Option<PathBuf>,
    /// The agent's cap on the context, in bytes.
    pub budget: Option<usize>,
    /// The answer may not reach the model.
    pub unsure: bool,
    /// Identifies the latest summary of the history, so a change means a compaction. Empty if there is none.
    pub summary: String,
    /// A script may be writing its prompts.
    pub unattended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    New,
    Resumed,
    Compacted,
    /// The person cleared the history. Some agents then go on under a new id, and some under the same one.
    Cleared,
}

/// Answers an agent's hooks: gives context, enforces guards, and records what happened.
#[derive(Clone)]
pub struct Conversations {
    pub(crate) settings: Arc<EngineSettings>,
    pub(crate) principal: Arc<Principal>,
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) write_path: Arc<WritePath>,
    pub(crate) curator: Arc<Curator>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) guard_index: Arc<GuardIndex>,
    pub(crate) health: Arc<Health>,
    pub(crate) late_writes: JobCount,
    pub(crate) outbox: Arc<TeamOutbox>,
    pub(crate) publishing: Arc<Publishing>,
    pub(crate) recalling: Arc<Recalling>,
    pub(crate) recent_messages: Arc<RecentMessages>,
    pub(crate) reviews: Arc<Reviews>,
    pub(crate) schedule: Arc<Schedule>,
    pub(crate) tallies: Arc<Tallies>,
}

/// Who wrote a prompt, as far as the agent shows.
#[derive(Clone, Copy)]
enum Author {
    Person,
    Script,
}

/// The state of one hook call in a conversation.
pub struct Exchange<'a> {
    service: &'a Conversations,
    call: &'a Call,
    conversation: &'a Conversation,
    /// Tacit's id for the conversation, or for the subagent's part of it.
    id: Id,
    /// The same for the whole conversation.
    main_id: Id,
    place: Place,
}

impl Conversations {
    pub fn start_conversation(
        &self,
        call: &Call,
        conversation: &Conversation,
        opening: Opening,
        defer: bool,
    ) -> Result<Delivery> {
        let exchange = self.exchange(call, conversation)?;
        exchange.with_tally(|tally| {
            tally.is_briefed = false;
            tally.is_unattended = conversation.unattended
                || (tally.is_unattended && matches!(opening, Opening::Compacted | Opening::Cleared));
            tally.is_under_way |= matches!(opening, Opening::Resumed | Opening::Compacted);
            match opening {
                Opening::New => {}
                Opening::Resumed => tally.given.lose(&[Kind::Rule]),
                Opening::Compacted | Opening::Cleared => tally.lose_history(),
            }
        });
        exchange.note_visit(Visits::note_activity);
        if defer { Ok(Delivery::default()) } else { exchange.deliver(None, &[], HookStep::Start) }
    }

    /// Returns what the agent gets, and the learnings that the prompt made or added to.
    pub fn submit_turn(
        &self,
        call: &Call,
        conversation: &Conversation,
        request: Option<&str>,
        prompt: String,
        files: Vec<String>,
    ) -> Result<(Delivery, Vec<CheckedLearning>)> {
        let mut exchange = self.exchange(call, conversation)?;
        self.tallies.heard_from(&conversation.agent, HookStep::Turn);
        exchange.note_visit(Visits::note_activity);
        let is_unattended = conversation.unattended || exchange.with_tally(|tally| tally.is_unattended);
        let is_from_person = call.caller.is_person() && conversation.subagent.is_none() && !is_unattended;
        let may_keep = conversation.subagent.is_none() && exchange.may(Switch::Remember);
        let moment = exchange.with_tally(|tally| {
            if is_from_person || is_unattended {
                tally.stops.begin_turn(is_unattended);
            }
            prompt
                .strip_prefix('/')
                .and_then(|rest| rest.split_whitespace().next())
                .inspect(|name| tally.note_skill(name));
            std::mem::replace(&mut tally.moment, PrecedingTurn::AfterTalk)
        });
        let about_reply = if is_from_person { exchange.take_reply(&prompt) } else { None };

        let message = Message::read(if may_keep && (is_from_person || is_unattended) { &prompt } else { "" });
        let statements = message.statements();
        let author = if is_from_person { Author::Person } else { Author::Script };
        let picked = if statements.is_empty() {
            PickedUp::default()
        } else {
            exchange.pick_up_in_background(&prompt, request, author)
        };
        let is_listening = is_from_person && may_keep && exchange.may(Switch::Use);
        let suspect = if is_listening {
            self.recent_messages.add(exchange.id, exchange.place.root_path(), exchange.place.project(), &message);
            message.suspect(moment, &statements)
        } else {
            None
        };

        let question = RecallQuery { query: prompt.clone(), files, ..RecallQuery::default() };
        let may_add_line = suspect.is_some() || picked.question.is_some() || about_reply.is_some();
        // Embedding a possible correction takes about as long as recall, so the two run in parallel.
        let (delivery, asking) = std::thread::scope(|scope| {
            let noticing = suspect.as_ref().map(|suspect| scope.spawn(|| exchange.notice(suspect)));
            let delivery = exchange.deliver_leaving(
                if may_add_line { ROOM_TO_ASK } else { 0 },
                Some(question),
                &[],
                HookStep::Turn,
            );
            (delivery, noticing.and_then(|noticing| noticing.join().ok()).flatten())
        });
        let mut delivery = delivery?;
        let asking = asking.or(picked.question).filter(|_| is_listening);
        for line in about_reply.into_iter().chain(asking.as_deref()) {
            exchange.add_line(&mut delivery, &format!("{line}\n"), None);
        }
        if is_from_person && !exchange.is_late() {
            delivery.notes.extend(exchange.notes_for_person()?);
        } else if is_unattended && !exchange.is_late() {
            delivery.notes.extend(exchange.announcements());
        }
        Ok((delivery, picked.learnings))
    }

    pub fn end_conversation(&self, call: &Call, conversation: &Conversation) -> Result<()> {
        let exchange = self.exchange(call, conversation)?;
        exchange.with_tally(|tally| tally.recent_work = Default::default());
        if conversation.subagent.is_none() {
            exchange.note_visit(Visits::note_end);
        }
        self.recent_messages.forget(Some(exchange.id));
        self.curator.hasten_curation();
        Ok(())
    }

    pub(crate) fn exchange<'a>(&'a self, call: &'a Call, conversation: &'a Conversation) -> Result<Exchange<'a>> {
        limits::text("the conversation's id", &conversation.id, limits::NAME)?;
        if !conversation.agent.is_empty() {
            limits::text(
                "the agent's name",
                &checked_name("the agent's name", conversation.agent.clone())?,
                limits::BANK_NAME,
            )?;
        }
        let id_of = |subagent: &str| {
            let (agent, id) = (conversation.agent.as_bytes(), conversation.id.as_bytes());
            Id::derive(&[&call.caller.user.id.0, agent, id, subagent.as_bytes()])
        };
        Ok(Exchange {
            service: self,
            call,
            conversation,
            id: id_of(conversation.subagent.as_deref().unwrap_or_default()),
            main_id: id_of(""),
            place: self.places.place(call, conversation.folder.as_deref())?,
        })
    }
}

impl Exchange<'_> {
    fn pick_up_in_background(&mut self, prompt: &str, request: Option<&str>, author: Author) -> PickedUp {
        let (conversation, id, place) = (self.conversation.clone(), self.id, self.place.clone());
        let (prompt, request) = (prompt.to_owned(), request.map(String::from));
        let write = self.service.write_in_background(self.call, move |service, call| {
            let mut exchange = Exchange { service, call, conversation: &conversation, id, main_id: id, place };
            let picked_up = match author {
                Author::Person => exchange.pick_up(&prompt, request.as_deref()),
                Author::Script => exchange.propose_rules(&prompt, request.as_deref()),
            };
            (picked_up, exchange.place)
        });
        let Some((picked_up, place)) = write.ok().and_then(|write| write.outcome(self.service, self.call)) else {
            return PickedUp::default();
        };
        self.place = place;
        picked_up
    }

    fn may(&self, switch: Switch) -> bool {
        let machine = self.service.records.machine();
        let is_in_scope = switch != Switch::Remember
            || self.call.caller.member_access.is_none_or(|member_access| !member_access.is_read_only);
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

    fn with_tally<T>(&self, change: impl FnOnce(&mut Tally) -> T) -> T {
        self.service.tallies.with_tally(self.id, change)
    }

    /// Updates the conversation's visit to this checkout, if it has worked there.
    fn note_visit(&self, note: fn(&mut Visits, &str, Time)) {
        if let Some(checkout) = self.place.checkout.as_ref().filter(|_| self.may(Switch::Remember)) {
            self.service.tallies.with_visits(checkout.id, |visits| note(visits, &self.conversation.id, now()));
        }
    }

    /// For what a conversation shares with its subagents.
    fn with_main_tally<T>(&self, change: impl FnOnce(&mut Tally) -> T) -> T {
        self.service.tallies.with_tally(self.main_id, change)
    }
}
