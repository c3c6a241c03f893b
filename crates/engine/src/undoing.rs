//! Takes back one of a person's actions: in their own streams, in their team's, and in a repository's published files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use tacit_access::{Places, Records, Result, TeamOutbox, Writer, request_id};
use tacit_embedding::Embeddings;
use tacit_knowledge::{Channel, Command, Id, MARKING, Outcome, Refusal, RelayedCommand, State, StreamId, Time};
use tacit_ledger::{Call, Submission};
use tacit_recall::CheckedLearning;

use crate::publishing::Publishing;

const MOST_LISTED: usize = 100;

/// Which action to take back.
pub enum UndoChoice<'a> {
    Last,
    /// The one that was sent with this idempotency key.
    OfRequest(&'a str),
    /// The last one that changed the learning whose id starts with this.
    OfLearning(&'a str),
    Action(Id),
}

pub struct UndoReport {
    pub action: Id,
    /// What the action had done, for a person to read.
    pub summary: String,
    pub made: Option<(Time, Channel)>,
    pub learnings: Vec<CheckedLearning>,
    pub is_queued: bool,
}

/// Runs `tacit undo`.
pub struct Undoing {
    pub(crate) records: Arc<Records>,
    pub(crate) places: Arc<Places>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) embeddings: Arc<Embeddings>,
    pub(crate) outbox: Arc<TeamOutbox>,
    pub(crate) publishing: Arc<Publishing>,
}

/// All that still stands of one action.
#[derive(Default)]
struct ActionEffects {
    /// The learnings that it changed, by the stream that has the change.
    streams: BTreeMap<StreamId, Vec<Id>>,
    /// The same learnings, by what it did to them.
    verbs: BTreeMap<String, Vec<Id>>,
    is_in_outbox: bool,
    /// What it did besides, in words.
    others: Vec<String>,
    made: Option<(Time, Channel)>,
}

impl Undoing {
    pub fn undo(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        choice: UndoChoice,
        is_dry_run: bool,
    ) -> Result<UndoReport> {
        call.caller.must_be_person("undo a change")?;
        let place = self.places.place(call, folder)?;
        let key = request_id(call, "undo", request);
        let earlier = key.map(|key| self.records.undone_by(key)).transpose()?.flatten();
        let action = earlier.map_or_else(|| self.action_of(call, choice), Ok)?;
        let effects = self.effects_of(call, action)?;
        let is_queued = earlier.is_none() && self.take_back(call, key, action, &effects, is_dry_run)?;
        let listed = effects.verbs.values().flatten().take(MOST_LISTED);
        Ok(UndoReport {
            action,
            summary: effects.summary(),
            made: effects.made,
            learnings: listed.map(|id| self.places.checked(*id, &place)).collect::<Result<_>>()?,
            is_queued,
        })
    }

    /// Every part is tried before any is written. Returns whether a part waits for the team's server.
    fn take_back(
        &self,
        call: &Call,
        mut key: Option<Id>,
        action: Id,
        effects: &ActionEffects,
        is_dry_run: bool,
    ) -> Result<bool> {
        if effects.made.is_none() || self.queued_undos()?.contains(&action) {
            return Err(Refusal::NothingToUndo.into());
        }
        let command = |ids: &Vec<Id>| Submission::new(Command::Undo(action, ids.clone()));
        let all = Vec::from_iter(effects.streams.values().map(command));
        self.writer.rehearse(call, &all)?.into_iter().try_for_each(|answer| answer.map(drop))?;
        self.publishing.undo(action, is_dry_run)?;
        if is_dry_run {
            return Ok(false);
        }
        for (_, ids) in effects.streams.iter().filter(|(stream, _)| !call.caller.follows(**stream)) {
            self.writer.submit(call, Submission { request: key.take(), ..command(ids) })?;
            ids.iter().take(MOST_LISTED).for_each(|id| self.embeddings.embed_now(*id));
        }
        self.embeddings.wake();
        if effects.is_in_outbox || effects.streams.keys().any(|stream| call.caller.follows(*stream)) {
            return Ok(self.writer.undo_on_server(call, action)?.outcome == Outcome::Queued);
        }
        Ok(false)
    }

    fn action_of(&self, call: &Call, choice: UndoChoice) -> Result<Id> {
        let action = match choice {
            UndoChoice::Action(action) => Some(action),
            UndoChoice::OfRequest(key) => call.named(Some(key)).action,
            UndoChoice::OfLearning(prefix) => self.last_action(call, Some(self.places.find(call, prefix)?.id))?,
            UndoChoice::Last => self.last_action(call, None)?,
        };
        Ok(action.ok_or(Refusal::NothingToUndo)?)
    }

    /// The caller's last action that has not been taken back, or the last that changed the learning `about`.
    fn last_action(&self, call: &Call, about: Option<Id>) -> Result<Option<Id>> {
        let (views, undone) = (self.records.views(), self.queued_undos()?);
        let is_wanted =
            |action, learning: Option<Id>| !undone.contains(&action) && (about.is_none() || about == learning);
        let mut latest = Vec::from_iter(self.publishing.last_action().filter(|(_, action)| is_wanted(*action, None)));
        for user in BTreeSet::from([call.caller.user, call.caller.member()]) {
            for change in views.store.changes_by(user) {
                let (at, action, id) = change?;
                if is_wanted(action, Some(id)) && views.store.learning(id)?.is_some() {
                    latest.push((at, action));
                    break;
                }
            }
        }
        let queued =
            self.queued_changes()?.into_iter().filter(|(_, action, entry)| is_wanted(*action, entry.learning()));
        Ok(latest.into_iter().chain(queued.map(|(at, action, _)| (at, action))).max().map(|(_, action)| action))
    }

    fn effects_of(&self, call: &Call, action: Id) -> Result<ActionEffects> {
        let (views, mut effects) = (self.records.views(), ActionEffects::default());
        let (store, own) = (&views.store, call.caller.user.stream());
        let mut ids = store.changed_in(call.caller.user, action)?;
        ids.extend(store.changed_in(call.caller.member(), action)?);
        for id in ids {
            let Some(learning) = store.learning(id)? else { continue };
            let marks = store.draft().own_marks(own, id)?;
            let of_marks = marks.changes.of_persons().find(|change| change.action == action);
            let of_learning = learning.changes.of_persons().find(|change| change.action == action);
            let (stream, verb, made) = match (of_marks, of_learning) {
                (Some(change), _) => (own, MARKING.into(), (change.at, change.by.channel)),
                (None, Some(change)) => {
                    (learning.stream, learning.last_change_in_words(), (change.at, change.by.channel))
                }
                (None, None) => continue,
            };
            effects.streams.entry(stream).or_default().push(id);
            effects.verbs.entry(verb).or_default().push(id);
            effects.made = Some(made);
        }

        let mut changed = BTreeSet::from_iter(effects.streams.values().flatten().copied());
        for (at, own_action, entry) in self.queued_changes()? {
            if own_action == action {
                (effects.is_in_outbox, effects.made) = (true, Some((at, entry.channel)));
                changed.extend(entry.learning());
            } else if let Some(id) = entry.learning().filter(|id| changed.contains(id)) {
                return Err(Refusal::ChangedSince { id, by: "by a command that waits in the outbox" }.into());
            }
        }
        effects.others.extend(effects.is_in_outbox.then(|| "queued a change for the team".into()));
        if let Some((summary, made)) = self.publishing.describe(action) {
            effects.others.push(summary);
            effects.made = Some(made);
        }
        Ok(effects)
    }

    /// A person's commands that wait in the outbox, oldest first, each with its time and its action.
    fn queued_changes(&self) -> Result<Vec<(Time, Id, RelayedCommand)>> {
        let waiting = self.outbox.entries()?.into_iter().filter(|entry| entry.refusal.is_none());
        Ok(waiting.filter_map(|entry| Some((entry.at, entry.relayed.action_to_undo()?, entry.relayed))).collect())
    }

    /// The actions whose undo waits in the outbox.
    fn queued_undos(&self) -> Result<BTreeSet<Id>> {
        let waiting = self.outbox.entries()?.into_iter().filter(|entry| entry.refusal.is_none());
        let undone = |command| if let Command::Undo(action, _) = command { Some(action) } else { None };
        Ok(waiting.filter_map(|entry| undone(entry.relayed.command)).collect())
    }
}

impl ActionEffects {
    fn summary(&self) -> String {
        let of_learnings = self.verbs.iter().map(|(verb, ids)| match ids[..] {
            [id] => format!("{verb} {}", id.short()),
            _ => format!("{verb} {} learnings", ids.len()),
        });
        Vec::from_iter(of_learnings.chain(self.others.iter().cloned())).join("; ")
    }
}
