//! Checks the period that is read from requests. The cases are model-labelled.

#[path = "../../language/tests/labelled/mod.rs"]
mod labelled;

use jiff::tz::{TimeZone, offset};
use jiff::{Timestamp, ZonedDateTime};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tacit_classify::{period_in, versions_in};
use tacit_knowledge::Time;
use tacit_language::{ClaimSet, RequestShape};

/// A Wednesday, at an hour when it is still Tuesday in UTC.
fn now() -> ZonedDateTime {
    jiff::civil::date(2024, 2, 14).at(1, 0, 0, 0).to_zoned_datetime(TimeZone::fixed(offset(9))).expect("a valid time")
}

#[test]
fn periods_are_read_as_labelled() {
    let date =
        |time: Time| Timestamp::from_microsecond(time.0).unwrap().to_zoned_datetime(now().time_zone().clone()).date();
    labelled::check(include_str!("data/periods.txt"), |text| {
        period_in(text, &now()).map_or("none".into(), |period| format!("{} {}", date(period.from), date(period.until)))
    });
}

fn read_every_way(text: &str) {
    let claims = ClaimSet::with_steps(text, &[text.to_owned()]);
    let other = ClaimSet::of("Never use npm. Minimum wall thickness is 2 mm.");
    for (one, other) in [(&claims, &other), (&other, &claims), (&claims, &claims)] {
        let _ = (one.judge(other), one.differs_from(other), one.judge_as_successor(other));
    }
    let _ = (RequestShape::of(text), versions_in(text).iter().all(|version| version.admits(text)));
    assert!(period_in(text, &now()).is_none_or(|period| period.from.0 < period.until.0));
}

#[test]
fn long_repetitions_are_read() {
    for piece in ["a", "1 ", "not npm, ", "2 or ", "x-", "may ", "2022 ", "年", "`", "a@", "use x. ", "last week of "]
    {
        read_every_way(&piece.repeat(16_384 / piece.len()));
    }
}

fn jumble() -> impl Strategy<Value = String> {
    let data = concat!(
        include_str!("../../language/tests/data/conflicts.txt"),
        include_str!("data/periods.txt"),
        "v >= @ numpy>= version 65535"
    );
    let word = prop::sample::select(data.split_whitespace().collect::<Vec<_>>()).prop_map(String::from);
    prop::collection::vec(prop_oneof![6 => word, 1 => "\\PC{0,6}", 1 => "[-0-9.,:<>=`v+é\n]{1,6}"], 0..30)
        .prop_map(|words| words.join(" "))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_causes_a_panic(text in jumble()) {
        read_every_way(&text);
    }
}
