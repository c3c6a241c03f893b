//! Joins what an agent says of an episode to what was observed in it.
//!
//! The agent supplies wording, the cause and the mechanism. Steps still come only from observations.

use tacit_knowledge::identity::handed_in_topic;
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{Id, LearningDraft, Lesson, Observation};
use tacit_shell::harm_in_text;

use crate::CurationContext;
use crate::draft::LONGEST_ERROR;
use crate::failure::ErrorLine;

/// An agent's account, with its secrets masked.
pub struct AgentExplanation {
    pub text: String,
    pub cause: String,
    pub mechanism: String,
}

impl AgentExplanation {
    /// The fix in the agent's words. `None` if those words advise something risky.
    pub fn rewording(
        &self,
        context: &CurationContext,
        seen: &Observation,
        mut fix: LearningDraft,
    ) -> Option<LearningDraft> {
        if self.is_risky() {
            return None;
        }
        let words = |text: &str| context.particulars(seen).scrub(text);
        (fix.text, fix.lesson.mechanism, fix.rewords) = (words(&self.with_cause()), words(&self.mechanism), true);
        if !self.cause.is_empty() {
            fix.lesson.cause = words(&self.cause);
        }
        Some(fix)
    }

    /// The lesson for a separate learning in `project`, with the steps of the episode's fix if it has one. Steps that
    /// would need a review are left out. That makes it a note, which is never shared automatically.
    pub fn lesson(&self, project: Option<Id>, error: Option<&str>, fix: Option<LearningDraft>) -> Lesson {
        let failure = error.and_then(ErrorLine::of);
        let failure = failure.as_ref();
        Lesson {
            topic: handed_in_topic(project, &self.text),
            error: failure.map(|failure| start_of(&failure.line, LONGEST_ERROR)).unwrap_or_default(),
            signature: failure.map(|failure| failure.signature.clone()).unwrap_or_default(),
            other_signatures: Vec::from_iter(error.and_then(ErrorLine::rule_in)),
            aliases: Vec::new(),
            edition: Lesson::EDITION,
            cause: self.cause.clone(),
            mechanism: self.mechanism.clone(),
            ..fix.filter(|fix| fix.review.is_none() && !self.is_risky()).map(|fix| fix.lesson).unwrap_or_default()
        }
    }

    fn is_risky(&self) -> bool {
        [&self.text, &self.cause, &self.mechanism].iter().any(|words| harm_in_text(words).is_some())
    }

    pub fn with_cause(&self) -> String {
        let is_said = self.text.to_lowercase().contains(self.cause.to_lowercase().trim_end_matches('.'));
        if is_said { self.text.clone() } else { format!("{} Cause: {}", self.text, self.cause) }
    }
}
