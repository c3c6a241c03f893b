//! Receipts, explanations and statistics, as the API's messages.

use tacit_api::v1;
use tacit_engine::{Explanation, LearningUse, Stats};
use tacit_knowledge::{Machine, Receipt, Withheld};

use super::response::{learning, project, strings, time, word};

pub fn receipt(receipt: &Receipt, machine: &Machine) -> v1::Receipt {
    let withheld = |withheld: &Withheld| v1::Withheld {
        id: withheld.id.to_string(),
        why: word::<v1::Omission>(withheld.why),
        in_favour_of: withheld.in_favour_of.map(|id| id.to_string()),
    };
    v1::Receipt {
        id: receipt.id.to_string(),
        time: time(receipt.at),
        project: project(receipt.project, machine),
        banks: strings(&receipt.banks),
        rules: strings(&receipt.rules),
        references: strings(&receipt.references),
        briefing: strings(&receipt.briefing),
        outdated: strings(&receipt.outdated),
        left_out: strings(&receipt.left_out),
        agent: receipt.conversation.as_ref().map(|(agent, _)| agent.clone()),
        conversation: receipt.conversation.as_ref().map(|(_, id)| id.to_string()),
        notices: receipt.notices.clone(),
        held: strings(&receipt.held),
        withheld: receipt.withheld.iter().map(withheld).collect(),
        tokens: receipt.tokens,
        occasion: receipt.occasion.map_or(0, word::<v1::Occasion>),
        parent: receipt.parent.map(|id| id.to_string()),
        sent: receipt.words.as_ref().map(|words| words.sent.clone()),
        call: receipt.words.as_ref().and_then(|words| words.call.clone()),
    }
}

pub fn explanation(Explanation { checked, considered }: &Explanation, machine: &Machine) -> v1::Explanation {
    let signals = considered.candidate.map(|candidate| v1::Signals {
        keywords: candidate.parts.keywords,
        meaning: candidate.parts.meaning,
        graph: candidate.parts.graph,
        time: candidate.parts.time,
        answer: candidate.parts.answer,
        relevance: candidate.relevance,
        cosine: candidate.signal.cosine,
        shared_words: candidate.signal.shared_words.into(),
    });
    v1::Explanation {
        learning: Some(learning(checked, machine)),
        signals,
        omission: considered.omission.map_or(0, word::<v1::Omission>),
        in_favour_of: considered.in_favour_of.map(|id| id.to_string()),
    }
}

pub fn stats(stats: &Stats, machine: &Machine) -> v1::GetStatsResponse {
    let uses = |uses: &[LearningUse]| {
        let describe = |one: &LearningUse| v1::Use {
            learning: Some(learning(&one.learning, machine)),
            given: one.given,
            worked: one.worked,
            failed: one.failed,
        };
        uses.iter().map(describe).collect()
    };
    let lessons = stats.lessons.iter().map(|(lesson, counts)| v1::LessonCounts {
        learning: Some(learning(lesson, machine)),
        known_at: time(lesson.learning.created),
        before: counts.before,
        since: counts.since,
        since_without: counts.since_without,
    });
    let rules = stats.incidents.rules.iter().map(|(rule, counts)| v1::RuleCounts {
        learning: Some(learning(rule, machine)),
        calls_stopped: counts.calls_stopped,
        turns_held: counts.turns_held,
        repeated: counts.repeated,
    });
    v1::GetStatsResponse {
        since: stats.since.and_then(time),
        requests: stats.requests,
        with_references: stats.with_references,
        rules: stats.rules,
        references: stats.references,
        outdated: stats.outdated,
        withheld: stats.withheld,
        tokens: stats.tokens,
        errors_answered: stats.errors_answered,
        most_used: uses(&stats.most_used),
        fixes: uses(&stats.fixes),
        unhelpful: uses(&stats.unhelpful),
        lessons: lessons.collect(),
        observed_days: u32::try_from(stats.observed.as_secs() / 86_400).unwrap_or(u32::MAX),
        calls_stopped: stats.incidents.total.calls_stopped,
        turns_held: stats.incidents.total.turns_held,
        corrections_repeated: stats.incidents.total.repeated,
        rule_counts: rules.collect(),
    }
}
