//! The receipt of a context.

use tacit_knowledge::{Id, Kind, Receipt, Time};

use crate::{CheckedLearning, Context, tokens_in};

pub fn receipt_of(context: &Context, id: Id, at: Time, project: Option<Id>, mut notices: Vec<String>) -> Receipt {
    notices.extend(context.notices.iter().cloned());
    if !context.left_out.is_empty() {
        notices.push(format!("{} learning(s) did not fit the size budget", context.left_out.len()));
    }
    let ids = |given: &[CheckedLearning], is_like: fn(&CheckedLearning) -> bool| {
        let held = context.held.iter().filter(|held| is_like(held));
        held.chain(given).map(|checked| checked.learning.id).collect()
    };
    Receipt {
        id,
        at,
        project,
        banks: context.banks.clone(),
        rules: ids(&context.rules, |held| held.learning.kind == Kind::Rule),
        references: ids(&[&context.briefing[..], &context.references].concat(), |held| {
            held.learning.kind == Kind::Fact && !held.freshness().is_outdated()
        }),
        briefing: ids(&context.briefing, |_| false),
        outdated: ids(&context.outdated, |held| held.learning.kind == Kind::Fact && held.freshness().is_outdated()),
        held: ids(&[], |_| true),
        left_out: context.left_out.clone(),
        withheld: context.withheld(),
        relevance: context.relevance(),
        request: context.request,
        tokens: tokens_in(&context.text),
        notices,
        ..Receipt::default()
    }
}
