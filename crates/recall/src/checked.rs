//! A learning after its checks for one request: what the caller may see of it, and how fresh it is.

use tacit_knowledge::{
    Anchor, AnchorKind, AnchorState, Freshness, Guard, Id, Incidents, Kind, Learning, Refusal, Status, User, Viewer,
    Visible,
};
use tacit_store::Store;

use crate::{PointerTarget, Presentation, Result};

/// The caller and project of a request, with the checks that need the disk.
pub struct RequestEnvironment<'a> {
    pub viewer: Viewer,
    pub user: User,
    pub project: Option<Id>,
    /// Checks an anchor against the disk.
    pub standing: Box<dyn Fn(&Anchor) -> AnchorState + 'a>,
    /// Whether an outdated anchor is from a branch that is not merged here.
    pub is_unmerged: Box<dyn Fn(&Anchor) -> bool + 'a>,
    /// Whether a lesson could do harm here, or is no cure, so that an agent may not have it.
    pub is_unfit: Box<dyn Fn(&Learning) -> bool + 'a>,
    /// Whether the script that a rule's guard names has left the project.
    pub has_left: HasLeft<'a>,
}

type HasLeft<'a> = Box<dyn Fn(&Learning, &Guard) -> bool + 'a>;

impl RequestEnvironment<'_> {
    /// What the viewer sees, less the lessons that an agent may not have.
    pub fn shows(&self, learning: &Learning) -> bool {
        self.viewer.sees(learning) && !(self.viewer.is_agent() && (self.is_unfit)(learning))
    }
}

/// How a learning's error compares with the one that was asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Same,
    Similar,
}

#[derive(Clone, Debug)]
pub struct CheckedLearning {
    pub learning: Visible<Learning>,
    /// One for each of its anchors.
    pub anchors: Vec<AnchorState>,
    /// For each of its guards, whether its script has left the project.
    pub scripts_gone: Vec<bool>,
    pub incidents: Incidents,
    /// Stale if a learning that it was drawn from is outdated or no longer active.
    pub grounds: Freshness,
    /// The text of the learning that it superseded, unless that is forgotten, erased or private to another project.
    pub earlier_text: Option<String>,
    /// Whether this is the project that it came from.
    pub is_home: bool,
    pub matched: Option<Match>,
    /// What the agent is told beside it in this context.
    pub caveats: Vec<String>,
    pub shown: Presentation,
    pub pointed: PointerTarget,
    /// Set if this shows the result of a command that still waits in the outbox for the team's server.
    pub is_queued: bool,
}

impl CheckedLearning {
    /// Checks a learning. One that the viewer may not see is reported as unknown.
    pub fn new(learning: Learning, store: &Store, environment: &RequestEnvironment) -> Result<Self> {
        Self::let_through(learning, store, environment, Viewer::learning)
    }

    /// Like [`Self::new`], for the answer to a write, which does not need the `use` switch.
    pub fn written(learning: Learning, store: &Store, environment: &RequestEnvironment) -> Result<Self> {
        Self::let_through(learning, store, environment, Viewer::written)
    }

    fn let_through(
        mut learning: Learning,
        store: &Store,
        environment: &RequestEnvironment,
        show: fn(&Viewer, Learning) -> Option<Visible<Learning>>,
    ) -> Result<Self> {
        learning.unhelpful = store.marks(environment.user, &learning)?;
        let earlier = learning.supersedes.as_ref().map(|s| store.learning(s.earlier)).transpose()?.flatten();
        let earlier = earlier.filter(|e| e.superseded_by == Some(learning.id) && e.status == Status::Superseded);
        let earlier = earlier.filter(|earlier| environment.viewer.for_agent().sees(earlier));
        let mut grounds = Freshness::Fresh;
        // One level is enough, because a principle is drawn from fixes and a fix from no other learning.
        for id in learning.drawn_from() {
            let holds = |ground: Learning| {
                ground.is_active() && !ground.anchors.iter().any(|a| (environment.standing)(a).freshness.is_outdated())
            };
            if !store.learning(*id)?.is_some_and(holds) {
                grounds = Freshness::Stale;
            }
        }
        let standing = |anchor: &Anchor| {
            let now = (environment.standing)(anchor);
            if environment.viewer.sees_source(anchor) { now } else { now.freshness.into() }
        };
        let unknown = tacit_store::Error::Refused(Refusal::Unknown(learning.id.short()));
        Ok(Self {
            anchors: learning.anchors.iter().map(standing).collect(),
            scripts_gone: learning.guards.iter().map(|guard| (environment.has_left)(&learning, guard)).collect(),
            incidents: if learning.kind == Kind::Rule {
                store.incidents(environment.user, learning.id)?
            } else {
                Incidents::default()
            },
            grounds,
            earlier_text: earlier.map(|earlier| earlier.text),
            is_home: learning.origin.project == environment.project,
            matched: None,
            caveats: Vec::new(),
            shown: Presentation::Whole,
            pointed: PointerTarget::Section,
            is_queued: false,
            learning: show(&environment.viewer, learning).ok_or(unknown)?,
        })
    }

    pub fn freshness(&self) -> Freshness {
        self.anchors.iter().map(|now| now.freshness).fold(self.grounds, Freshness::max)
    }

    /// The passage that it was studied from, and how that stands.
    pub fn passage(&self) -> Option<(&Anchor, &AnchorState)> {
        self.learning.anchors.iter().zip(&self.anchors).find(|(anchor, _)| anchor.kind == AnchorKind::Passage)
    }

    /// Whether it is outdated for a reason not worth reporting: it comes from an unmerged branch, or its passage was
    /// rewritten and the new passage is served instead.
    pub fn is_beside_the_point(&self, environment: &RequestEnvironment) -> bool {
        let anchors = self.learning.anchors.iter().zip(&self.anchors);
        let outdated: Vec<&Anchor> =
            anchors.filter(|(_, now)| now.freshness.is_outdated()).map(|(anchor, _)| anchor).collect();
        let is_rewritten = self.learning.documented_at().is_some_and(|passage| outdated.contains(&passage));
        is_rewritten || (!outdated.is_empty() && outdated.into_iter().all(&environment.is_unmerged))
    }

    /// The steps: exact in the project that they came from, and elsewhere without that project's details.
    pub fn steps(&self) -> &[String] {
        self.learning.lesson.as_ref().map_or(&[], |lesson| if self.is_home { &lesson.own_steps } else { &lesson.steps })
    }
}
