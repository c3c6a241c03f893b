//! The one answer to "may this caller see it from here?"
//!
//! Invariant: only a [`Viewer`] makes a [`Visible`] or a [`VisibleEvent`], and the API's messages are made from those
//! alone. So a read that forgets to ask does not compile. Tested by `tests/programs/visibility.rs`.

use std::ops::Deref;
use std::sync::Arc;

use crate::{
    Anchor, AnchorPart, Caller, Checkout, Event, Id, Learning, Machine, MachineEvent, Observation, Privacy, Receipt,
    RecordedEvent, Refusal, RequestedChange, Status, StreamId, Switch,
};

/// Stands for the path of an anchor in a project that the viewer may not see.
const HIDDEN_PATH: &str = "a file of a private project";

/// Decides what one caller may see from the project that they are in.
#[derive(Clone)]
pub struct Viewer {
    caller: Caller,
    machine: Arc<Machine>,
    here: Option<Id>,
    is_off: bool,
    /// Also set when a person asks on an agent's behalf. Otherwise a person sees all of their own memory.
    is_agent: bool,
}

/// A value that a [`Viewer`] has allowed its caller to see.
#[derive(Clone, Debug)]
pub struct Visible<T>(T);

/// An event of which the viewer may know everything, or only that it took place.
#[non_exhaustive]
pub struct VisibleEvent {
    pub recorded: RecordedEvent,
    pub is_withheld: bool,
}

impl Viewer {
    /// `privacy` is that of the caller's folder.
    pub fn new(caller: Caller, machine: Arc<Machine>, here: Option<Id>, privacy: Privacy) -> Self {
        Self { caller, machine, here, is_off: privacy == Privacy::Off, is_agent: !caller.is_person() }
    }

    pub fn for_agent(&self) -> Self {
        Self { is_agent: true, ..self.clone() }
    }

    pub fn is_agent(&self) -> bool {
        self.is_agent
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Fails if the viewer may see nothing at all: `use` is off, or the project is.
    pub fn may_look(&self) -> Result<(), Refusal> {
        if !self.caller.is_person() {
            self.machine.consent.require(Switch::Use)?;
        }
        if self.is_agent && self.is_off { Err(Refusal::ProjectOff) } else { Ok(()) }
    }

    pub fn sees_stream(&self, stream: StreamId) -> bool {
        self.caller.may_read(stream)
    }

    /// Whether it may know of the project, and of what happened there.
    pub fn sees_project(&self, project: Option<Id>) -> bool {
        let is_here = || project.map(|project| self.machine.current(project)) == self.here && !self.is_off;
        !self.is_agent || self.machine.privacy(project) == Privacy::On || is_here()
    }

    pub fn sees(&self, learning: &Learning) -> bool {
        self.may_look().is_ok() && self.may_reach(learning)
    }

    /// Like [`Self::sees`], but ignores the `use` switch. It is for the learning that the caller is writing to.
    ///
    /// A lesson from a private project stays there. A person's statement follows the reach that they gave it.
    pub fn may_reach(&self, learning: &Learning) -> bool {
        self.sees_stream(learning.stream)
            && self.sees_project(learning.reach.project())
            && (learning.origin.caller.is_person() || self.sees_sources(learning))
    }

    fn sees_sources(&self, learning: &Learning) -> bool {
        self.sees_project(learning.origin.project) && learning.anchors.iter().all(|anchor| self.sees_source(anchor))
    }

    /// A file may lie in a folder that is more private than its project.
    pub fn sees_source(&self, anchor: &Anchor) -> bool {
        let is_covered = |checkout: &Checkout| {
            self.machine.privacy_at(&checkout.root.join(&anchor.path)) > self.machine.privacy_at(&checkout.root)
        };
        !self.is_agent
            || self.machine.is_all_on()
            || (self.sees_project(Some(anchor.project)) && !self.machine.checkouts_of(anchor.project).any(is_covered))
    }

    pub fn learning(&self, learning: Learning) -> Option<Visible<Learning>> {
        self.may_look().ok().and_then(|()| self.written(learning))
    }

    /// Like [`Self::learning`], for the answer to a write, which does not need the `use` switch.
    pub fn written(&self, mut learning: Learning) -> Option<Visible<Learning>> {
        if !self.may_reach(&learning) {
            return None;
        }
        if learning.origin.project.take_if(|project| !self.sees_project(Some(*project))).is_some() {
            learning.quote = None;
        }
        for anchor in learning.anchors.iter_mut().filter(|anchor| !self.sees_source(anchor)) {
            let (project, path, accepted) = (Id([0; 16]), HIDDEN_PATH.into(), Vec::new());
            *anchor = Anchor {
                project,
                path,
                part: AnchorPart::File,
                kind: anchor.kind,
                accepted,
                commit: None,
                branch: None,
            };
        }
        Some(Visible(learning))
    }

    /// An agent sees an observation only in its own project, or if it was trimmed for sharing.
    pub fn evidence(&self, of: &Visible<Learning>, seen: Observation) -> Option<Visible<Observation>> {
        let is_here = seen.project.map(|project| self.machine.current(project)) == self.here;
        (!self.is_agent || self.caller.shares(of.stream) || is_here).then_some(Visible(seen))
    }

    pub fn receipt(&self, receipt: Receipt) -> Option<Visible<Receipt>> {
        (self.may_look().is_ok() && self.sees_project(receipt.project)).then_some(Visible(receipt))
    }

    /// `about` is the learning that the event is about, unless there is none or it was erased.
    pub fn event(&self, recorded: RecordedEvent, about: Option<&Learning>) -> VisibleEvent {
        let sees_all = |projects: Vec<&mut Id>| projects.into_iter().all(|project| self.sees_project(Some(*project)));
        let is_open = |body: &Event| match body.clone() {
            Event::Observed(_) | Event::Machine(MachineEvent::PatternSet(..)) => false,
            Event::Machine(mut event) => sees_all(event.projects_mut()),
            Event::SourceChanged(change) => {
                let checkout = self.machine.checkouts.iter().find(|checkout| checkout.id == change.source.checkout);
                checkout.is_some_and(|checkout| self.sees_project(Some(checkout.project)))
            }
            // Its earlier wordings may not have been meant to leave its project.
            mut event => {
                sees_all(event.projects_mut())
                    && about.is_none_or(|learning| self.may_reach(learning) && self.sees_sources(learning))
            }
        };
        let may_read = self.may_look().is_ok() && self.sees_stream(recorded.envelope.cursor.stream);
        let is_shown = may_read && (!self.is_agent || recorded.body.as_ref().is_none_or(is_open));
        VisibleEvent { recorded, is_withheld: !is_shown }
    }

    /// For results that cover every project, such as the digest. Only a person sees them.
    pub fn everything<T>(&self, value: T) -> Option<Visible<T>> {
        (!self.is_agent).then_some(Visible(value))
    }
}

impl<T> Visible<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl Visible<Learning> {
    /// The learning as it would be if the requested change were accepted.
    pub fn with_change(&self, change: &RequestedChange) -> Self {
        let mut learning = self.0.clone();
        match change.clone() {
            RequestedChange::Forget => learning.status = Status::Forgotten,
            RequestedChange::Revise(revision) => {
                learning.text = revision.text.unwrap_or(learning.text);
                learning.reach = revision.reach.unwrap_or(learning.reach);
                learning.kind = revision.kind.unwrap_or(learning.kind);
                learning.guards = revision.guards.unwrap_or(learning.guards);
            }
        }
        Self(learning)
    }
}

impl<T> Deref for Visible<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
