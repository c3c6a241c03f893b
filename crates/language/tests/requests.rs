//! Holds the models to cases that they must get right. The cases are model-labelled, and the training was fitted to them.

mod labelled;

use labelled::check;
use tacit_language::{Activity, RequestShape};

fn name(activity: Option<Activity>) -> String {
    activity.map_or("None".into(), |activity| format!("{activity:?}"))
}

#[test]
fn shapes_are_read_as_labelled() {
    check(include_str!("data/shapes.txt"), |text| format!("{:?}", RequestShape::of(text)));
}

#[test]
fn a_request_starts_its_weightiest_activity() {
    let cases = "\
PullRequest | Create a PR | ok can we get a pull request up for this | commit this, push, then open a draft PR
Release | /release patch | I want to cut a new release. What do I need to do?
WriteTests | can you add an integration test for the importer?
Commit | commit | ok saved, please commit this
None | release the lock before returning | address the comments on the PR | add paging to the orders list | yes";
    check(cases, |text| name(Activity::started_by(text)));
}

#[test]
fn a_heading_tells_the_activity_of_its_section() {
    let cases = "\
PullRequest | Submitting a Pull Request | PR checklist | Submitting changes
Release | Release Process | Publishing
None | Overview | Configuration options | Error conventions";
    check(cases, |text| name(Activity::of_heading(text).map(|(activity, _)| activity)));
}
