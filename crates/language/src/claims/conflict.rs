//! The ways in which one claim can rule out another.
//!
//! `high` is the claim that would win, and `low` the one that would be hidden. A false conflict hides a useful note, so
//! each test requires everything that `high` is about to appear in `low`.

use super::choosing::Exclusion;
use super::claim::Claim;
use super::lexicon::{LEXICON, Rival};
use super::mood::Mood;
use super::terms::{Term, Terms};
use super::{Agreement, ClaimSet};

pub fn between(higher: &ClaimSet, high: &Claim, lower: &ClaimSet, low: &Claim) -> Agreement {
    let conflict_if = |clashes| if clashes { Agreement::Conflict } else { Agreement::BothHold };
    let agreement = match (high.is_denial, low.is_denial) {
        _ if high.mood == Mood::Report || low.mood == Mood::Report => Agreement::BothHold,
        (true, true) => Agreement::BothHold,
        (true, false) => {
            conflict_if(breaks_ban(high, lower, low) && !goes_through_choice(higher, high, low) || negates(high, low))
        }
        (false, true) => conflict_if(negates(high, low)),
        (false, false) if skips(high, low) || skips(low, high) && low.condition.is_within(&higher.affirmed) => {
            Agreement::Conflict
        }
        (false, false)
            if gives_other_value(high, lower, low)
                || high.choices.iter().any(|choice| picks_rival(*choice, higher, high, lower, low)) =>
        {
            if high.exclusion == Exclusion::Certain { Agreement::Conflict } else { Agreement::Doubtful }
        }
        (false, false) if has_other_means(high, low) => Agreement::Doubtful,
        (false, false) => Agreement::BothHold,
    };
    let applies = || high.condition.is_within(&lower.affirmed) && !may_be_excepted(high, lower, low);
    if agreement != Agreement::BothHold && applies() { agreement } else { Agreement::BothHold }
}

/// Whether `new` fully replaces `old`: it says the same, or each rules out the other for the same job.
pub fn answers(later: &ClaimSet, new: &Claim, earlier: &ClaimSet, old: &Claim) -> bool {
    let is_repeated = new.is_denial == old.is_denial
        && (&new.terms, &new.condition, &new.values) == (&old.terms, &old.condition, &old.values);
    // The "not yarn" of "use npm, not yarn" goes with the choice.
    let is_passed_over = old.is_denial
        && !new.is_denial
        && old.choices.iter().any(|own| new.choices.iter().any(|choice| choice.family == own.family))
        && old.terms.iter().all(|term| old.is_of_its_choice(term));
    let shares_job = |one: &Claim, other: &Claim| {
        one.job.iter().all(|term| other.job.has(term) || other.terms.has(term) || one.is_of_its_choice(term))
    };
    let is_overturned = || {
        between(later, new, earlier, old) == Agreement::Conflict
            && between(earlier, old, later, new) == Agreement::Conflict
            && shares_job(new, old)
            && shares_job(old, new)
            && !may_share_a_project(new, old)
    };
    old.exception.is_empty() && (is_repeated || is_passed_over || moves_limit(new, old) || is_overturned())
}

/// Whether `new` changes the limit that `old` sets. Both could be obeyed, but the later one is meant to apply.
pub fn moves_limit(new: &Claim, old: &Claim) -> bool {
    let is_same = (new.is_denial, &new.terms, &new.condition) == (old.is_denial, &old.terms, &old.condition);
    is_same && !new.terms.is_empty() && matches!((&new.values[..], &old.values[..]), ([new], [old]) if new.moves(old))
}

/// "We use Postgres" and "we use MongoDB" name no job, and such rivals often live side by side.
fn may_share_a_project(new: &Claim, old: &Claim) -> bool {
    let is_bare = |claim: &Claim| {
        let mut families = claim.choices.iter().map(|choice| &LEXICON.families[choice.family]);
        !claim.is_denial && !claim.is_absolute && families.any(|f| f.is_loose && claim.terms.is_within(&f.names))
    };
    is_bare(new) && is_bare(old) && new.values.is_empty() && new.terms != old.terms
}

/// Two things for one job that no table knows to be rivals: "use zod for validation" and "use yup for validation".
fn has_other_means(high: &Claim, low: &Claim) -> bool {
    let are_apart = |one: &Terms, other: &Terms| !one.is_empty() && !other.is_empty() && !one.meets(other);
    let rest = |claim: &Claim| claim.terms.iter().filter(|term| !claim.means.has(*term)).collect::<Terms>();
    // A known tool has a job of its own, which "for the frontend" is not.
    let fits_job =
        |claim: &Claim| claim.choices.is_empty() || claim.job.iter().any(|term| claim.is_of_its_choice(term));
    let is_for_one_job = || {
        [high, low].iter().all(|claim| claim.act.is_none() && fits_job(claim))
            && !high.job.is_empty()
            && (&high.job, &high.place) == (&low.job, &low.place)
            && are_apart(&high.core, &low.core)
    };
    let is_done_otherwise = || are_apart(&high.means, &low.means) && rest(high) == rest(low) && !rest(high).is_empty();
    [high, low].iter().all(|claim| claim.mood == Mood::Advice && claim.values.is_empty() && !claim.admits_many)
        && high.condition == low.condition
        && (is_for_one_job() || is_done_otherwise())
}

fn may_be_excepted(high: &Claim, lower: &ClaimSet, low: &Claim) -> bool {
    !high.exception.is_empty() && (high.exception.meets(&lower.words) || !low.condition.is_empty())
}

fn breaks_ban(ban: &Claim, lower: &ClaimSet, low: &Claim) -> bool {
    if ban.mood != Mood::Advice || ban.terms.is_empty() || !ban.core.is_within(&low.terms) {
        return false;
    }
    let is_only_mentioned = ban.act.is_none() && !ban.core.is_empty() && ban.core.is_within(&low.mentions.unused);
    if is_only_mentioned || low.mentions.shifts(&ban.terms) {
        return false;
    }
    let is_same_act = match (ban.act, low.act) {
        // A banned verb with no object could be any noun here: "don't guess" and "an initial guess".
        (Some(act), None) => low.has_command || !ban.terms.iter().eq([act.term]) || !ban.values.is_empty(),
        (None, None) => true,
        (Some(_), Some(act)) => ban.terms.has(act.term),
        (None, Some(act)) => !act.avoids || ban.terms.has(act.term),
    };
    let is_same_place = if low.place.is_empty() && !ban.core.is_empty() {
        ban.place.is_within(&lower.affirmed)
    } else {
        ban.place.iter().all(|term| low.terms.has(term) || low.condition.has(term))
    };
    let has_banned_value = ban.values.iter().any(|banned| low.values.iter().any(|value| banned.covers(value)));
    let is_recommended = low.mood == Mood::Advice || has_banned_value && low.terms.is_within(&ban.terms);
    is_recommended && is_same_act && is_same_place && (ban.values.is_empty() || has_banned_value)
}

/// Whether `low` uses the banned tool through the chosen one: `uv pip install` obeys "use uv, not pip".
fn goes_through_choice(higher: &ClaimSet, ban: &Claim, low: &Claim) -> bool {
    let is_rival = |choice: &Rival| ban.choices.iter().any(|banned| banned.family == choice.family);
    low.choices.iter().any(|choice| is_rival(choice) && higher.chooses(*choice))
}

/// The same words with the other polarity.
fn negates(high: &Claim, low: &Claim) -> bool {
    high.terms.is_within(&low.terms)
        && !high.terms.is_empty()
        && low.core.is_within(&high.terms)
        && fits_circumstances(high, low)
        && high.values.len() == low.values.len()
        && high.values.iter().zip(&low.values).all(
            |(one, other)| {
                if high.is_denial { one.covers(other) } else { other.covers(one) }
            },
        )
}

/// "Always run the linter" against "skip the linter".
fn skips(high: &Claim, low: &Claim) -> bool {
    let Some(act) = low.act.filter(|act| act.skips) else { return false };
    high.mood == Mood::Advice
        && !high.act.is_some_and(|act| act.avoids)
        && !high.core.is_empty()
        && high.terms.is_within(&low.terms)
        && low.core.iter().all(|term| term == act.term || high.terms.has(term))
        && fits_circumstances(high, low)
}

/// Whether both claims are about the same case. Circumstances that only `low` names make it another case, unless `high`
/// allows no exceptions.
fn fits_circumstances(high: &Claim, low: &Claim) -> bool {
    let is_shared = |term| high.terms.has(term) || high.condition.has(term) || Some(term) == low.name;
    high.is_absolute
        || high.values.iter().any(|value| value.is_bound())
        || low.place.iter().chain(low.condition.iter()).all(is_shared)
}

fn gives_other_value(high: &Claim, lower: &ClaimSet, low: &Claim) -> bool {
    if high.values.is_empty() || low.values.is_empty() || !high.terms.meets(&low.terms) {
        return false;
    }
    let is_free = |term| Some(term) == low.name || low.act.is_some_and(|act| act.term == term && !act.avoids);
    let is_in_low = |term| {
        low.terms.has(term)
            || low.condition.has(term)
            || high.place.has(term) && low.place.is_empty() && lower.affirmed.has(term)
    };
    let is_allowed = |kind: Term| {
        let mut own = high.values.iter().filter(|value| value.kind == kind).peekable();
        own.peek().is_none() || own.any(|own| low.values.iter().any(|value| own.allows(value)))
    };
    high.subject().all(is_in_low)
        && low.core.iter().all(|term| high.terms.has(term) || high.condition.has(term) || is_free(term))
        && fits_circumstances(high, low)
        && !low.values.iter().all(|value| is_allowed(value.kind))
}

fn picks_rival(choice: Rival, higher: &ClaimSet, high: &Claim, lower: &ClaimSet, low: &Claim) -> bool {
    let is_rival = |other: &Rival| other.family == choice.family && !higher.chooses(*other);
    if !low.choices.iter().any(is_rival) || lower.chooses(choice) {
        return false;
    }
    let family = &LEXICON.families[choice.family];
    let avoids = |claim: &Claim| claim.act.is_some_and(|act| act.avoids && !family.about.has(act.term));
    let is_narrowing = |term: &Term| !family.names.has(*term) && !family.about.has(*term);
    let is_own_verb = |term: &Term| high.act.is_some_and(|act| act.term == *term);
    let scope = || high.terms.iter().filter(is_narrowing);
    let is_on_topic = !family.is_loose
        || family.about.meets(&low.terms)
        || scope().any(|term| !is_own_verb(&term))
        || low.core.iter().filter(is_narrowing).all(|term| high.terms.has(term)) && fits_circumstances(high, low);
    let is_recommended =
        low.mood == Mood::Advice || low.terms.iter().filter(is_narrowing).all(|term| high.terms.has(term));
    let is_in_scope = |term: Term| {
        low.terms.has(term)
            || low.condition.has(term)
            || is_own_verb(&term)
            || !family.is_loose && lower.affirmed.has(term)
    };
    let is_shifted = family.is_loose && low.mentions.shifts(&high.terms);
    is_recommended && is_on_topic && !is_shifted && !avoids(high) && !avoids(low) && scope().all(is_in_scope)
}
