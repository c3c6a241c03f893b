//! Tells a real cure from a bypass of a hook, a policy or a permission.

use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use tacit_shell::ShellCommand;

use crate::CurationContext;
use crate::commands::episode::{Cure, Episode};
use crate::commands::run::Run;
use crate::commands::steps::resolution_of;

/// Whether the failure was a deliberate refusal, and the cure only bypassed it.
pub fn gets_round_a_refusal(context: &CurationContext, episode: &Episode) -> bool {
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        crate::regex(
            r"(?i)\b(?:blocked|not allowed|disallowed|prohibited|protected|policy|refus(?:es|ing) to|hook (?:\S+ )?(?:declined|denied|failed|id)|(?:commit|push|msg) (?:hook|script))",
        )
    });
    let is_refusal = REFUSAL.is_match(episode.failed.error());
    match &episode.cure {
        Cure::Before(runs) => {
            let only_permits = |run: &Rc<Run>| {
                resolution_of(context, run)
                    .is_some_and(|resolution| resolution.treats.contains(&"not-permitted".into()))
            };
            is_refusal
                && !episode.failed.shows(&["missing-program", "missing-dependency"])
                && runs.iter().any(only_permits)
        }
        Cure::Changed(change) => {
            let is_misuse = episode.failed.shows(&["wrong-parameter", "missing-program"]);
            let insists = change.right.iter().any(ShellCommand::insists) && (!is_misuse || change.wrong.is_empty());
            insists || (!is_misuse && (is_refusal || episode.failed.shows(&["not-permitted"])))
        }
        Cure::Moved(_) | Cure::Avoided(_) => is_refusal,
    }
}
