//! Checks which texts conflict, differ or replace one another.
//!
//! The pairs in `data` are model-labelled, and the judge was tuned on them, so they catch regressions and do not measure
//! its quality. A line is `yes` or `no`, the higher text, the lower text and any steps of the lower, with ` | ` between
//! them. `doubt` is a `no` that a person would be asked about. `unmet` before a label marks a case that the judge does
//! not get right yet: the label is the right answer, and is not checked.

use tacit_language::{Agreement, Bound, ClaimSet, Version, versions_in};

fn check(data: &str, holds: impl Fn(&ClaimSet, &ClaimSet) -> bool) {
    let mut misread = Vec::new();
    for line in data.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let columns: Vec<String> = line.split(" | ").map(String::from).collect();
        let (higher, lower) = (ClaimSet::of(&columns[1]), ClaimSet::with_steps(&columns[2], &columns[3..]));
        if !line.starts_with("unmet ") && holds(&higher, &lower) != (columns[0] == "yes") {
            misread.push(line);
        }
        assert!(higher.judge(&higher) == Agreement::BothHold && !higher.differs_from(&higher), "{line}");
    }
    assert!(misread.is_empty(), "{} misread:\n{}", misread.len(), misread.join("\n"));
}

fn overrules(higher: &ClaimSet, lower: &ClaimSet) -> bool {
    higher.judge(lower) == Agreement::Conflict
}

/// A line is `conflict`, `doubt` or `both`, the earlier statement and the later. Even an `unmet` case must not be taken
/// for a conflict unless it is one, since a conflict replaces the earlier statement.
#[test]
fn a_later_statement_replaces_only_what_cannot_hold_with_it() {
    let mut misjudged = Vec::new();
    for line in include_str!("data/changes.txt").lines() {
        let columns: Vec<&str> = line.split(" | ").collect();
        let judged = match ClaimSet::of(columns[2]).judge_as_successor(&ClaimSet::of(columns[1])) {
            Agreement::Conflict => "conflict",
            Agreement::Doubtful => "doubt",
            Agreement::BothHold => "both",
        };
        let is_excused = line.starts_with("unmet ") && judged != "conflict";
        if !is_excused && columns[0].trim_start_matches("unmet ") != judged {
            misjudged.push(format!("{judged}: {line}"));
        }
    }
    assert!(misjudged.is_empty(), "{} misjudged:\n{}", misjudged.len(), misjudged.join("\n"));
}

#[test]
fn conflicts_are_seen() {
    check(include_str!("data/conflicts.txt"), overrules);
}

#[test]
fn conflicts_are_seen_in_varied_wording() {
    check(include_str!("data/conflicts_varied.txt"), overrules);
}

#[test]
fn conflicts_are_seen_in_longer_notes() {
    check(include_str!("data/conflicts_long.txt"), overrules);
}

#[test]
fn near_duplicates_differ_in_what_matters() {
    check(include_str!("data/differences.txt"), ClaimSet::differs_from);
    check(include_str!("data/differences.txt"), |one, other| other.differs_from(one));
}

#[test]
fn another_value_is_another_version() {
    let replaces = |later: &ClaimSet, earlier: &ClaimSet| later.judge_as_successor(earlier) == Agreement::Conflict;
    check(include_str!("data/revisions.txt"), replaces);
    check(include_str!("data/revisions.txt"), |one, other| replaces(other, one));
}

#[test]
fn versions_are_found() {
    let show = |version: &Version| format!("{} {:?} {}", version.tool, version.bound, version.number);
    for (text, expected) in [
        ("In Blender 3.6, bake first.", "blender Exactly 3.6"),
        ("pydantic v2 renamed it", "pydantic Exactly 2"),
        ("since Python 3.11", "python AtLeast 3.11"),
        ("needs `numpy>=2` and scipy < 1.12", "numpy AtLeast 2, scipy Below 1.12"),
        ("before React 18", "react Below 18"),
        ("Node 20+", "node AtLeast 20"),
        ("Node.js 18.x or later", "node AtLeast 18"),
        ("Django 4.2 and earlier", "django Below 4.3"),
        ("pin left-pad@1.3.0 and httpx==0.27", "left-pad Exactly 1.3.0, httpx Exactly 0.27"),
        ("Gmsh 4.11 and meshio version 5", "gmsh Exactly 4.11, meshio Exactly 5"),
        ("port 5432", ""),
        ("Step 2, then Section 3.1", ""),
        ("Wait 30 seconds. Wait 1.5 seconds", ""),
        ("run pytest 3 times", ""),
        ("Use 1.2 for retries=3 on host 10.0.0.1", ""),
    ] {
        assert_eq!(versions_in(text).iter().map(show).collect::<Vec<_>>().join(", "), expected, "{text}");
    }
}

#[test]
fn versions_compare_on_shared_components() {
    for (bound, own, number, expected) in [
        (Bound::Exactly, "3.6", "3.6.2", true),
        (Bound::Exactly, "3.6.2", "v3", true),
        (Bound::Exactly, "3.1", "3.10", false),
        (Bound::AtLeast, "3.9", "3.11.0rc1", true),
        (Bound::AtLeast, "20", "18.19", false),
        (Bound::Below, "18", "17.0.2", true),
        (Bound::Below, "18", "18.2", false),
        (Bound::Below, "18", "latest", true),
    ] {
        let version = Version { tool: "tool".into(), number: own.into(), bound };
        assert_eq!(version.admits(number), expected, "{version:?} {number}");
    }
}
