//! Keeps each opted-in tool's track record: one learning for each kind of failure. Its text says how often the tool has
//! failed and succeeded in those circumstances.

use std::collections::{BTreeMap, HashMap, HashSet};

use tacit_knowledge::identity::TopicKey;
use tacit_knowledge::limits::start_of;
use tacit_knowledge::{
    DetailFields, Evidence, EvidenceTally, Facet, Form, Id, Label, Learning, LearningDraft, Lesson, Proposal, Stance,
    ToolClass,
};

use super::step::{Step, circumstances, in_words};
use crate::draft::{LONGEST_ERROR, Placement, placed};
use crate::{Assessment, CurationContext};

const WEEKDAY: &str = "weekday";

struct Record {
    draft: LearningDraft,
    weight: EvidenceTally,
}

pub fn find(
    context: &CurationContext,
    threads: &[Vec<Step>],
    known: &[Learning],
    explained: &HashSet<Id>,
    assessment: &mut Assessment,
) {
    let steps = || threads.iter().flatten().filter(|step| step.is_new && step.seen.class == ToolClass::Other);
    let tools: HashSet<&str> = steps().map(|step| step.seen.tool.as_str()).collect();
    let is_record = |lesson: &Lesson| {
        tools.contains(lesson.tool.as_str()) && !lesson.signature.is_empty() && lesson.steps.is_empty()
    };
    let earlier = known
        .iter()
        .filter(|learning| learning.form == Form::Note && learning.lesson.as_deref().is_some_and(is_record));
    let mut records: BTreeMap<_, Record> =
        earlier.filter_map(Record::from_learning).map(|r| (r.draft.lesson.topic, r)).collect();

    for step in steps().filter(|step| !explained.contains(&step.seen.id) && !step.is_own_bug()) {
        let Some(new) = Record::from_failure(context, step) else { continue };
        let record = records.entry(new.draft.lesson.topic).or_insert(new);
        let now = circumstances_of(context, step);
        record.draft.lesson.edit_detail(|detail| detail.when.retain(|name, value| now.get(name) == Some(value)));
        record.add(step.seen.as_evidence(Stance::Supports));
    }

    let mut by_tool: HashMap<_, Vec<&mut Record>> = HashMap::new();
    for record in records.values_mut() {
        by_tool
            .entry((record.draft.lesson.tool.clone(), record.draft.project, record.draft.lesson.version.clone()))
            .or_default()
            .push(record);
    }
    for step in steps().filter(|step| step.succeeded()) {
        let Some(records) = by_tool.get_mut(&(step.seen.tool.clone(), step.seen.project, step.seen.version())) else {
            continue;
        };
        let now = circumstances_of(context, step);
        records
            .iter_mut()
            .filter(|record| record.covers(&now))
            .for_each(|record| record.add(step.seen.as_evidence(Stance::Disputes)));
    }
    let changed = records.into_values().filter(|record| !record.draft.evidence.is_empty());
    assessment.proposals.extend(changed.map(|record| Proposal::learn(record.worded())));
}

fn circumstances_of(context: &CurationContext, step: &Step) -> BTreeMap<String, String> {
    let mut all = circumstances(&step.seen.attributes);
    let day = jiff::Timestamp::from_microsecond(step.seen.at.0)
        .map(|at| at.to_zoned_datetime(context.zone.clone()).strftime("%A").to_string());
    all.extend(day.map(|day| (WEEKDAY.to_owned(), day)));
    // One call of a tool says nothing of how its other calls fare.
    all.extend(
        step.seen
            .input
            .as_deref()
            .and_then(super::correction::callee)
            .map(|callee| ("the call".to_owned(), callee.to_owned())),
    );
    all
}

impl Record {
    fn from_learning(learning: &Learning) -> Option<Self> {
        let draft = LearningDraft::revising(learning, *learning.lesson.clone()?);
        Some(Self { draft, weight: learning.weight.clone() })
    }

    fn from_failure(context: &CurationContext, step: &Step) -> Option<Self> {
        let failure = step.failure.as_ref()?;
        let lesson = Lesson {
            error: start_of(&context.particulars(step.seen).scrub(&failure.line), LONGEST_ERROR),
            signature: failure.signature.clone(),
            detail: DetailFields { when: circumstances_of(context, step), ..DetailFields::default() }.into(),
            ..Lesson::default()
        };
        let gist = TopicKey::TrackRecord { tool: &step.seen.tool, signature: &failure.signature };
        let mut draft = LearningDraft {
            rewords: true,
            ..placed(context, step.seen, Form::Note, String::new(), lesson, Placement::LOCAL, gist)
        };
        draft.labels.extend(step.symptom.map(|symptom| Label::new(Facet::Cause, &symptom.name)));
        Some(Self { draft, weight: EvidenceTally::default() })
    }

    fn add(&mut self, evidence: Evidence) {
        if !self.weight.news_in(&[evidence]).is_empty() {
            self.weight.add(&[evidence]);
            self.draft.evidence.push(evidence);
        }
    }

    /// Whether a success in these circumstances speaks against it.
    fn covers(&self, now: &BTreeMap<String, String>) -> bool {
        let when = self.draft.lesson.when();
        let holds = |(name, value): (&String, &String)| now.get(name) == Some(value);
        let (day, rest): (Vec<_>, Vec<_>) = when.iter().partition(|(name, _)| *name == WEEKDAY);
        let [day, rest] = [day, rest].map(|part| (!part.is_empty()).then(|| part.into_iter().all(holds)));
        let is_same_call = when.get_key_value("the call").is_none_or(holds);
        // After one failure there is no telling which circumstance mattered, so sharing either kind counts.
        is_same_call
            && if self.weight.supports == 1 && day.is_some() {
                day == Some(true) || rest == Some(true)
            } else {
                day != Some(false) && rest != Some(false)
            }
    }

    fn worded(mut self) -> LearningDraft {
        let Lesson { tool, version, error, .. } = &self.draft.lesson;
        let EvidenceTally { supports: failures, disputes: successes, .. } = self.weight;
        let times = |count: u32| match count {
            1 => "once".to_owned(),
            2 => "twice".to_owned(),
            _ => format!("{count} times"),
        };
        let mut rest = self.draft.lesson.when().clone();
        let day =
            rest.remove(WEEKDAY).map(|day| if failures == 1 { format!(" on a {day}") } else { format!(" on {day}s") });
        let others = if rest.is_empty() { String::new() } else { format!(" when {}", in_words(&rest)) };
        let weight = match (failures, successes) {
            (1, 0) => "That is one occurrence, and too little to call a pattern.".to_owned(),
            (_, 0) => "It has not been seen to succeed in like circumstances.".to_owned(),
            _ => format!("It has also succeeded {} in like circumstances.", times(successes)),
        };
        let version = version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        self.draft.text = format!(
            "The {tool}{version} tool has failed {}{}{others}, with \"{error}\". {weight}",
            times(failures),
            day.unwrap_or_default()
        );
        self.draft
    }
}
