//! Guards, to and from the API.

use tacit_api::v1;
use tacit_engine::{CheckedLearning, Trial};
use tacit_knowledge::{Globs, Guard, GuardCondition, GuardFields};

use super::Failure;

pub fn from_request(guards: Vec<v1::Guard>) -> Result<Vec<Guard>, Failure> {
    let convert = |guard: v1::Guard| {
        let fields = GuardFields {
            never: guard.never,
            on_branch: guard.on_branch,
            never_edit: Globs::parted(guard.never_edit),
            never_write: guard.never_write,
            in_files: Globs::parted(guard.in_files),
            before: guard.before,
            require: guard.require,
            require_change: Globs::parted(guard.require_change),
            remind_at: guard.remind_at,
            remind_at_files: Globs::parted(guard.remind_at_files),
            before_finishing: guard.before_finishing,
        };
        Ok(Guard { condition: GuardCondition::from_fields(fields)?, is_paused: guard.paused, script_folder: None })
    };
    guards.into_iter().map(convert).collect()
}

pub fn of_rule(rule: &CheckedLearning) -> Vec<v1::Guard> {
    let convert = |(at, guard): (usize, &Guard)| {
        let fields = guard.condition.fields();
        v1::Guard {
            never: fields.never,
            on_branch: fields.on_branch,
            never_edit: fields.never_edit,
            never_write: fields.never_write,
            in_files: fields.in_files,
            before: fields.before,
            require: fields.require,
            require_change: fields.require_change,
            remind_at: fields.remind_at,
            remind_at_files: fields.remind_at_files,
            before_finishing: fields.before_finishing,
            paused: guard.is_paused,
            description: guard.condition.to_string(),
            fired: rule.incidents.fired.get(&guard.condition.id()).copied().unwrap_or_default(),
            script_gone: rule.scripts_gone.get(at) == Some(&true),
        }
    };
    rule.learning.guards.iter().enumerate().map(convert).collect()
}

pub fn trial(trial: &Trial) -> v1::GuardTrial {
    let Trial { condition, calls, stopped, examples, is_at_most } = trial.clone();
    v1::GuardTrial { description: condition.to_string(), calls, stopped, examples, at_most: is_at_most }
}
