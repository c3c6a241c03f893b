//! What has become of a learning's sources, and anchoring it to them again.

use std::path::Path;

use similar::TextDiff;
use tacit_knowledge::{
    Anchor, Channel, Citation, Command, Confirmation, Event, Id, Kind, Learning, LearningEvent, Privacy, Recorded,
    Standing, Tie, Time, accepting_too, limits,
};
use tacit_ledger::Submission;
use tacit_redact::mask;
use tacit_sources::{Cause, ChangedUse, Root};

use crate::intake::{Intake, keep_little};
use crate::place::Place;
use crate::writes::request_id;
use crate::{Amendment, Call, Checked, Engine, Error, Result, Written};

const DIFF_TIME: std::time::Duration = std::time::Duration::from_secs(1);

/// One anchor as evidence.
pub struct Cited {
    pub citation: Citation,
    pub at: Time,
    pub standing: Standing,
    /// For an outdated one: from the cited text to what is there now, both masked, and what brought that about.
    pub change: Option<(String, Cause)>,
}

pub enum Confirmed {
    Written(Box<Written>),
    /// The learning as it still is, and the review that waits for a person.
    Waits(Box<Checked>, Option<Id>),
}

/// How much of a learning is being vouched for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Vouching {
    /// Its words, for its sources as they were and as they are. One that is gone is an error.
    SameWords,
    /// The same, but a source that is gone is dropped.
    SameWordsWithoutGone,
    /// New words, for its sources as they are.
    NewWords,
}

impl Engine {
    /// `cites` take the place of the anchors that are gone, and of the outdated ones in the same files.
    pub fn confirm(
        &self,
        call: &Call,
        folder: Option<&Path>,
        request: Option<&str>,
        id: &str,
        text: Option<String>,
        cites: &[String],
    ) -> Result<Confirmed> {
        let mut intake = self.intake(call, folder)?;
        let known = self.visible(&intake.place, id)?;
        let text = text.map(|text| intake.text("the text", &text)).transpose()?.filter(|text| *text != known.text);
        let cited = intake.resolve(cites)?;
        // The anchors wait too, or the earlier words would be fresh meanwhile.
        let leaves_project = intake.place.privacy != Privacy::On && known.origin.project != intake.place.project();
        let needs_person = known.is_stated() || known.kind == Kind::Rule || leaves_project;
        if text.is_some() && !call.caller.is_person() && needs_person {
            let review = self.request_change(call, folder, id, Some(Amendment { text, ..Amendment::default() }))?;
            return Ok(Confirmed::Waits(Box::new(self.checked(known.id, &intake.place)?), review));
        }
        let vouching = if text.is_some() { Vouching::NewWords } else { Vouching::SameWords };
        let reworded = Learning { text: text.clone().unwrap_or_else(|| known.text.clone()), ..known };
        let cited = intake.finish(cited)?;
        let confirmation = Confirmation { text, ..self.anchors_with(&mut intake, &reworded, vouching, cited)? };
        let submission = Submission {
            command: Command::Confirm(reworded.id, confirmation),
            request: request_id(call, "confirm", request),
        };
        Ok(Confirmed::Written(Box::new(self.write_one(call, intake, submission)?)))
    }

    pub(crate) fn anchors_anew(
        &self,
        intake: &mut Intake,
        learning: &Learning,
        vouching: Vouching,
    ) -> Result<Confirmation> {
        self.anchors_with(intake, learning, vouching, Vec::new())
    }

    /// Whether someone has vouched for the learning's anchors, apart from the study and the upgrade that made them.
    pub(crate) fn was_confirmed(&self, id: Id) -> Result<bool> {
        let vouches = |event: &Recorded| {
            matches!(event.body, Some(Event::Learning(_, LearningEvent::Cited { .. })))
                && ![Channel::Study, Channel::Daemon].contains(&event.envelope.caller.channel)
        };
        Ok(self.history(id)?.iter().any(vouches))
    }

    fn anchors_with(
        &self,
        intake: &mut Intake,
        learning: &Learning,
        vouching: Vouching,
        cited: Vec<Citation>,
    ) -> Result<Confirmation> {
        let (mut confirmation, history) = (Confirmation::default(), self.history(learning.id)?);
        if vouching == Vouching::NewWords && intake.may_infer_for(learning) {
            confirmation.dropped.extend(learning.anchors.iter().filter(|anchor| anchor.tie.is_inferred()).cloned());
            confirmation.added = intake.inferred(&learning.text, learning.kind, &learning.reach)?;
        }
        for anchor in &learning.anchors {
            let now = self.standing(&intake.place, anchor);
            if !now.freshness.is_outdated() || confirmation.dropped.contains(anchor) {
                continue;
            }
            let (Some(root), true) = (intake.place.root.clone(), intake.place.project() == Some(anchor.project)) else {
                let path = intake.place.folder.clone().unwrap_or_default();
                return Err(Error::Folder { path, why: "the learning cites another project's files".into() });
            };
            confirmation.dropped.push(anchor.clone());
            if cited.iter().any(|new| new.anchor.path == now.place(anchor).0) {
                continue;
            }
            let earlier = citation_of(anchor, &history).map(|(_, citation)| citation.clone());
            let earlier =
                earlier.unwrap_or_else(|| Citation { anchor: anchor.clone(), text: String::new(), partial: true });
            let again = match self.inspector.look(&root, intake.place.began).cite_again(&earlier, &now) {
                Err(_) if vouching == Vouching::SameWordsWithoutGone || !cited.is_empty() => continue,
                again => intake.finish(vec![again?])?,
            };
            let kept = |again| if vouching == Vouching::NewWords { again } else { accepting_too(anchor, again) };
            confirmation.added.extend(again.into_iter().map(kept));
        }
        confirmation.added.extend(cited);
        Ok(confirmation)
    }

    /// Anchors a fix that stays in its project to the scripts that it runs, and to the existence of the project's own files
    /// that it names. One that was anchored before has just worked again, and so holds for them as they are now.
    pub(crate) fn anchor_drawn(&self, id: Id) -> Result<()> {
        let (machine, call) = (self.machine(), self.assessor_call());
        let learning = self.ledger.views().store.learning(id)?;
        let Some(learning) = learning
            .filter(|learning| learning.is_active() && learning.reach.project().is_some() && !learning.is_stated())
        else {
            return Ok(());
        };
        let seen = self
            .observations(learning.weight.evidence.iter().filter_map(|evidence| evidence.observation()).next_back())?;
        let is_its = |checkout: &&tacit_knowledge::Checkout| seen.iter().any(|seen| seen.checkout == Some(checkout.id));
        let checkout = learning.reach.project().and_then(|project| machine.checkouts_of(project).find(is_its));
        let Some(Ok(place)) = checkout.map(|checkout| self.place(&call, Some(&checkout.root))) else { return Ok(()) };
        let mut intake = Intake::new(self, &call, place);
        let confirmation = if learning.anchors.is_empty() {
            let scripts =
                intake.place.root.iter().flat_map(|root| self.scripts_run_by(&learning, root)).collect::<Vec<_>>();
            let mut added: Vec<Citation> =
                scripts.into_iter().flat_map(|script| intake.resolve(&[script])).flatten().collect();
            let named = intake.naming(&learning.text, None).named.into_iter();
            let own = named
                .filter(|named| named.is_own && named.citation.anchor.tie == Tie::Existence)
                .map(|named| named.citation);
            let own: Vec<Citation> =
                own.filter(|one| added.iter().all(|script| script.anchor.part != one.anchor.part)).collect();
            added.extend(own);
            Ok(Confirmation { added: intake.finish(added)?, ..Confirmation::default() })
        } else {
            self.anchors_anew(&mut intake, &learning, Vouching::SameWordsWithoutGone)
        };
        let Some(confirmation) = confirmation.ok().filter(|one| !one.added.is_empty() || !one.dropped.is_empty())
        else {
            return Ok(());
        };
        match self.submit(&call, Submission::new(Command::Confirm(id, confirmation))) {
            Ok(_) | Err(Error::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// The learning's anchors, with the texts that only its history holds.
    pub(crate) fn cited(&self, checked: &Checked, history: &[Recorded], place: &Place) -> Vec<Cited> {
        let describe = |(anchor, standing): (&Anchor, &Standing)| {
            let (at, citation) = citation_of(anchor, history)?;
            let root = place.checkout_of(anchor.project).map(Root::from).filter(|_| standing.freshness.is_outdated());
            let change = root.map(|root| {
                let look = self.inspector.look(&root, place.began);
                let mut now = look.cite_again(citation, standing).ok();
                now.iter_mut().for_each(keep_little);
                let own = diff(&citation.text, now.as_ref().map_or("", |now| &now.text));
                let used: String = look.changed_uses(anchor, standing).iter().map(diff_of_use).collect();
                (own + &used, look.cause(anchor, standing))
            });
            Some(Cited { citation: citation.clone(), at, standing: standing.clone(), change })
        };
        checked.learning.anchors.iter().zip(&checked.anchors).filter_map(describe).collect()
    }
}

pub(crate) fn citation_of<'a>(anchor: &Anchor, history: &'a [Recorded]) -> Option<(Time, &'a Citation)> {
    history.iter().rev().find_map(|event| match &event.body {
        Some(Event::Learning(_, LearningEvent::Cited { added, .. })) => {
            Some((event.envelope.time, added.iter().find(|citation| citation.anchor == *anchor)?))
        }
        _ => None,
    })
}

fn diff(then: &str, now: &str) -> String {
    let [then, now] = [then, now].map(|text| text.lines().flat_map(|line| [line, "\n"]).collect::<String>());
    TextDiff::configure().timeout(DIFF_TIME).diff_lines(&then, &now).unified_diff().to_string()
}

/// A hunk that is headed by what has changed.
fn diff_of_use(used: &ChangedUse) -> String {
    let marked = |mark: char, text: &str| {
        let text = limits::start_of(&mask(text).text, limits::TEXT);
        text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>()
    };
    format!("@@ {} @@\n{}{}", used.subject, marked('-', &used.then), marked('+', &used.now))
}
