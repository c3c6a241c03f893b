//! Finds what the last conversation on the branch left unfinished, for a briefing.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tacit_access::{Place, Places, Principal, Records, Result};
use tacit_conversation::{HeadMark, Tallies};
use tacit_curation::{CurationContext, LastConversation};
use tacit_knowledge::{Channel, FailingCheck, Id, Observation, Switch, Time, UnfinishedWork};
use tacit_ledger::{Call, now};
use tacit_sources::CheckoutRoot;

use crate::settings::EngineSettings;

/// What was left longer ago than this is not mentioned.
const LONGEST_AGO: Duration = Duration::from_hours(7 * 24);
/// How many of the branch's latest conversations are searched for one that did more than look around.
const MOST_CONVERSATIONS: usize = 4;
/// How many events are read: at a time, and in all. Then how many of the checkout's observations are used.
const PAGE: usize = 250;
const MOST_EVENTS: usize = 5_000;
const MOST_OBSERVATIONS: usize = 1_000;
/// How many edited files Git is asked about.
const MOST_FILES: usize = 200;
/// How long Git is given if the call has no deadline.
const PATIENCE: Duration = Duration::from_secs(5);

/// Reads a checkout's latest observations, and holds them against the checkout as it is now.
pub(crate) struct UnfinishedWorkFinder {
    pub settings: Arc<EngineSettings>,
    pub principal: Arc<Principal>,
    pub records: Arc<Records>,
    pub places: Arc<Places>,
    pub tallies: Arc<Tallies>,
}

/// The place's checkout, with what is checked out there now.
pub(crate) fn head_of(place: &Place) -> Option<(Id, HeadMark)> {
    let (checkout, head) = (place.checkout.as_ref()?.id, place.root.as_ref()?.head());
    Some((checkout, HeadMark::new(checkout, head.branch.as_deref(), head.commit.as_deref())?))
}

impl UnfinishedWorkFinder {
    /// `opening` is the conversation that is to be told, if there is one.
    pub fn find(&self, call: &Call, place: &Place, opening: Option<&str>) -> Result<Option<UnfinishedWork>> {
        // While nothing is observed, a check may pass unseen.
        let may_tell = place.machine.consent.require(Switch::Remember).is_ok() && place.viewer().may_look().is_ok();
        let Some((root, (checkout, head))) = place.root.as_ref().filter(|_| may_tell).zip(head_of(place)) else {
            return Ok(None);
        };
        let (visits, now) = (self.tallies.with_visits(checkout, |visits| visits.clone()), now());
        let start = visits.start_of_latest(head.branch, MOST_CONVERSATIONS, now.before(LONGEST_AGO));
        let Some(start) = start.filter(|_| opening.is_none_or(|own| !visits.includes(own))) else { return Ok(None) };

        let (observations, followed) = self.observations_since(checkout, start)?;
        let is_on_branch = |seen: &Observation| {
            let conversation = seen.conversation.as_ref().filter(|_| followed.contains(&seen.id))?;
            Some(visits.head_at(conversation, seen.at)?.branch == head.branch)
        };
        let context = CurationContext {
            taxonomy: &self.settings.curation.taxonomy,
            machine: &place.machine,
            zone: jiff::tz::TimeZone::UTC,
            checkouts: &*self.places,
        };
        let last = LastConversation::find(&context, observations, &is_on_branch);
        let Some(mut last) = last.filter(|last| visits.is_over(&last.id, last.stopped_at, now)) else {
            return Ok(None);
        };

        let has_moved_since = |at| visits.head_at(&last.id, at).is_none_or(|then| then.commit != head.commit);
        last.checks.retain(|check| !names_hidden_path(place, check));
        last.checks.iter_mut().for_each(|check| check.is_before_changes |= has_moved_since(check.at));
        // After a commit, what differs in a file that was written later still is someone else's change.
        let edited = last.edited.iter().filter_map(|(path, at)| {
            let path = place.path_from_root(root.path.join(path).to_str()?).filter(|path| !path.is_empty())?;
            let is_overtaken = has_moved_since(*at) && was_written_after(root, &path, last.stopped_at);
            (!is_overtaken && !place.hides(&path)).then_some(path)
        });
        let uncommitted = uncommitted_among(call, root, edited.take(MOST_FILES).collect());
        let work = UnfinishedWork { stopped_at: last.stopped_at, checks: last.checks, uncommitted };
        Ok(Some(work).filter(|work| !work.is_empty()))
    }

    /// The checkout's observations since a time, and the ids of those that came from an agent as it worked.
    fn observations_since(&self, checkout: Id, start: Time) -> Result<(Vec<Observation>, BTreeSet<Id>)> {
        let (mut observations, mut followed, mut position) = (Vec::new(), BTreeSet::new(), u64::MAX);
        'pages: for _ in 0..MOST_EVENTS / PAGE {
            let page = self.records.log().back_from(self.principal.user.stream(), position, PAGE)?;
            let Some(oldest) = page.last() else { break };
            position = oldest.envelope.cursor.position.saturating_sub(1);
            for event in page.into_iter().filter(|event| event.envelope.is_of_observation()) {
                let is_followed = matches!(event.envelope.caller.channel, Channel::Hook | Channel::Api);
                let is_too_early = is_followed && event.envelope.time < start;
                // An erased observation may have been a pass, so nothing before it can be relied on.
                let Some(seen) = event.into_observation() else { break 'pages };
                if is_too_early || observations.len() == MOST_OBSERVATIONS {
                    break 'pages;
                }
                if seen.checkout == Some(checkout) && seen.at >= start {
                    followed.extend(is_followed.then_some(seen.id));
                    observations.push(seen);
                }
            }
        }
        observations.reverse();
        Ok((observations, followed))
    }
}

/// Whether the check ran in, or names, a folder that is more private than the place.
fn names_hidden_path(place: &Place, check: &FailingCheck) -> bool {
    let texts = check.commands.iter().chain(&check.error);
    let words = texts.flat_map(|text| text.split(|c: char| c.is_whitespace() || "=:,;\"'`()".contains(c)));
    let mut paths = words.map(|word| tacit_shell::joined(Path::new(&check.folder), word));
    !place.machine.is_all_on() && (place.hides(&check.folder) || paths.any(|path| place.hides(&path.to_string_lossy())))
}

fn was_written_after(root: &CheckoutRoot, path: &str, time: Time) -> bool {
    let modified = root.path.join(path).symlink_metadata().and_then(|found| found.modified());
    modified.is_ok_and(|at| jiff::Timestamp::try_from(at).is_ok_and(|at| at.as_microsecond() > time.0))
}

/// Git gets half of the time that is left. If it takes longer, no file is named.
fn uncommitted_among(call: &Call, root: &CheckoutRoot, mut paths: Vec<String>) -> Vec<String> {
    let patience = call.deadline.map_or(PATIENCE, |end| end.saturating_duration_since(Instant::now()) / 2);
    let mut differing = BTreeSet::from_iter(root.git().uncommitted_among(&paths, patience).unwrap_or_default());
    paths.retain(|path| differing.remove(path));
    paths
}
