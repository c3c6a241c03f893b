//! Learns from a failed command or call and its corrected twin.
//!
//! Two runs that differ are not yet a correction: the second may be other work. The error has to point at the
//! difference.

use std::sync::LazyLock;

use regex::Regex;
use tacit_classify::{Action, CommandLine, Failure, is_path};

use crate::draft::Cure;
use crate::regex;
use crate::step::Step;

/// A correction comes within this many further tries.
const MOST_TRIES: usize = 4;
const MOST_CHANGED_WORDS: usize = 4;

/// The first success in `after` that is `failed` put right.
pub fn find(failed: &Step, failure: &Failure, after: &[Step]) -> Option<(usize, Cure)> {
    let successes = || after.iter().enumerate().filter(|(_, step)| step.succeeded() && step.is_same_tool(failed));
    if let Some(line) = failed.line.as_ref().filter(|_| failed.symptom_is("missing-program")) {
        return successes().find_map(|(at, step)| Some((at, other_program(line, failure, step.line.as_ref()?)?)));
    }
    if failed.is_transient() || (failed.line.is_some() && failed.symptom_is("missing-file")) {
        return None;
    }
    let is_try =
        |step: &&Step| step.is_same_tool(failed) && (step.action != Action::Looks || failed.action == Action::Looks);
    let last_try = after.iter().filter(is_try).nth(MOST_TRIES).map(|step| step.seen.id);
    let mut near = successes().take_while(|(_, step)| Some(step.seen.id) != last_try);
    near.find_map(|(at, step)| match (&failed.line, &step.line) {
        // After an edit, it may have been the edit.
        (Some(_), Some(_)) if after[..at].iter().any(|step| step.action == Action::Edits) || failed.is_own_bug() => {
            None
        }
        (Some(wrong), Some(right)) => Some((at, other_options(failed, failure, wrong, right)?)),
        _ => Some((at, other_call(failed, failure, step)?)),
    })
}

/// `pytest a.py` was not there, and `bin/test a.py` was.
fn other_program(wrong: &CommandLine, failure: &Failure, right: &CommandLine) -> Option<Cure> {
    let (wrong_words, right_words) = (wrong.sole_command()?, right.sole_command()?);
    let absent = wrong_words.iter().position(|word| failure.line.split([' ', ':', '\'']).any(|said| said == *word))?;
    let (missing, arguments) = wrong_words.split_at(absent + 1);
    // The same program, reached another way, may be run on anything. Another has to be run on the same things.
    let instead = match right_words.iter().position(|word| word.rsplit('/').next() == Some(missing[absent])) {
        Some(at) => &right_words[..=at],
        None => right_words.strip_suffix(arguments).filter(|_| !arguments.is_empty())?,
    };
    // `python a.py` in place of `python -m pytest a.py` succeeds by not running the tests.
    let only_drops_it = missing.starts_with(instead);
    let installs_it = instead.iter().any(|word| ["install", "add", "i"].contains(word));
    (instead.len() <= 3 && right.action() == wrong.action() && !only_drops_it && !installs_it).then(|| Cure::Instead {
        wrong: missing.join(" "),
        right: instead.join(" "),
        step: without_files(&[instead, arguments].concat(), instead),
    })
}

fn other_options(failed: &Step, failure: &Failure, wrong: &CommandLine, right: &CommandLine) -> Option<Cure> {
    let (wrong_words, right_words) = (wrong.sole_command()?, right.sole_command()?);
    let (dropped, added) = difference(&wrong_words, &right_words)?;
    let is_option = |word: &&str| word.starts_with('-') || word.contains('=') || *word == "sudo";
    let asks_for_help = right.action() == Action::Looks && wrong.action() != Action::Looks;
    if wrong.program() != right.program() || asks_for_help || dropped.iter().any(|word| is_path(word)) {
        return None;
    }
    let is_about_usage = failed.symptom_is("wrong-parameter");
    let signs = |word: &&str| [mentions(&failure.line, word), is_option(word), is_about_usage];
    // `git stash` after `git pull --rebase` has no `--rebase` because it is another command.
    let is_other_command = wrong_words.get(1).is_some_and(|word| dropped.contains(word) && !is_option(word));
    let blames_dropped = (is_about_usage || !is_other_command)
        && dropped.iter().any(|word| signs(word).into_iter().filter(|sign| *sign).count() >= 2);
    let only_adds = dropped.is_empty() && added.first().is_some_and(is_option);
    let suggests_added = added.iter().any(|word| is_option(word) && mentions(failed.error(), word));
    (blames_dropped || only_adds || suggests_added).then(|| Cure::Instead {
        wrong: span_of(&dropped, &wrong_words),
        right: span_of(&added, &right_words),
        step: without_files(&right_words, &[&added[..], &right_words[..1]].concat()),
    })
}

/// The words of a command from the first that changed to the last.
fn span_of(changed: &[&str], words: &[&str]) -> String {
    let is_changed = |word: &&str| changed.contains(word);
    let span = words.iter().position(is_changed).zip(words.iter().rposition(is_changed));
    span.map(|(first, last)| without_files(&words[first..=last], changed)).unwrap_or_default()
}

fn other_call(failed: &Step, failure: &Failure, success: &Step) -> Option<Cure> {
    let (wrong_lines, right_lines): (Vec<&str>, Vec<&str>) =
        (failed.text.lines().collect(), success.text.lines().collect());
    let wrong = failing_call(failed);
    let is_new = |line: &&&str| !wrong_lines.contains(line);
    if let Some(at) = right_lines.iter().position(|line| Some(*line) == wrong) {
        // The call is unchanged, so it is what now comes before it.
        let before = right_lines[..at].iter().filter(is_new).filter(|line| !tacit_classify::call_is_looking(line));
        let steps: Vec<_> = before.map(|line| (line.to_string(), success.seen.id)).collect();
        return ((1..=3).contains(&steps.len()) && !failed.is_own_bug()).then_some(Cure::Steps(steps));
    }
    let gone: Vec<&&str> = wrong_lines.iter().filter(|line| !right_lines.contains(line)).collect();
    let wrong = wrong.or(if let [only] = gone[..] { Some(*only) } else { None })?;
    let wrong_words = arguments(wrong);
    right_lines.iter().filter(is_new).find_map(|right| {
        let right_words = arguments(right);
        let [wrong_words, right_words] =
            [&wrong_words, &right_words].map(|words| words.iter().map(String::as_str).collect::<Vec<_>>());
        let (dropped, added) = difference(&wrong_words, &right_words)?;
        let blames =
            |word: &&str| word.split(['=', '.']).any(|part| mentions(&failure.line, part.trim_matches(['"', '\''])));
        let is_blamed = if failed.symptom_is("missing-file") {
            // Naming another file is the task's business. Naming one at all is the call's.
            callee(wrong) == callee(right) && dropped.is_empty()
        } else if callee(wrong) == callee(right) {
            dropped.iter().chain(&added).any(blames)
                || failed.symptom_is("wrong-parameter")
                || (dropped.is_empty() && !failed.is_own_bug())
        } else {
            // A call that was renamed: the error is about the name itself, and it is the only thing that changed.
            let renamed = failure.line.contains("attribute") || failed.symptom_is("wrong-version");
            renamed && dropped.iter().any(blames) && (right_lines.len() > 1 || dropped.len() == 1)
        };
        let step = if success.seen.input.is_none() || right.starts_with('{') {
            format!("{} {right}", success.seen.tool)
        } else {
            right.to_string()
        };
        is_blamed.then(|| Cure::Instead { wrong: dropped.join(", "), right: added.join(", "), step })
    })
}

/// The one call of a script that the error quotes.
pub fn failing_call<'s>(failed: &'s Step) -> Option<&'s str> {
    let lines: Vec<&str> = failed.text.lines().collect();
    match lines[..] {
        [only] => Some(only),
        _ => {
            let named = |line: &&&str| callee(line).is_some_and(|callee| failed.error().contains(callee));
            lines.iter().find(|line| failed.error().contains(**line)).or_else(|| lines.iter().find(named)).copied()
        }
    }
}

pub fn callee(call: &str) -> Option<&str> {
    static CALLEE: LazyLock<Regex> = LazyLock::new(|| regex(r"([\w.]+)\("));
    Some(CALLEE.captures(call)?.get(1)?.as_str())
}

/// The name of a call and each `name=value` in it, whether it is written as code or as JSON.
fn arguments(call: &str) -> Vec<String> {
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#""?([\w.]+)"?\s*[:=]\s*("[^"]*"|'[^']*'|\([^()]*\)|[\w.+-]+)|"[^"]*"|'[^']*'|[\w.+-]+"#)
    });
    let part = |found: regex::Captures| {
        found.get(1).map_or_else(|| found[0].to_owned(), |name| format!("{}={}", name.as_str(), &found[2]))
    };
    PART.captures_iter(call).map(part).collect()
}

/// The words that were dropped and those that were added, if there are some and not many.
fn difference<'w>(wrong: &[&'w str], right: &[&'w str]) -> Option<(Vec<&'w str>, Vec<&'w str>)> {
    let only_in =
        |own: &[&'w str], other: &[&str]| own.iter().filter(|word| !other.contains(word)).copied().collect::<Vec<_>>();
    let (dropped, added) = (only_in(wrong, right), only_in(right, wrong));
    (1..=MOST_CHANGED_WORDS).contains(&dropped.len().max(added.len())).then_some((dropped, added))
}

fn mentions(text: &str, word: &str) -> bool {
    let word = word.split('=').next().unwrap_or(word);
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let bare = word.trim_start_matches('-');
    !bare.is_empty() && text.split(|c: char| !is_part(c)).any(|part| part == word || (bare.len() > 2 && part == bare))
}

/// The files that a command was run on belong to the task, unless they are among the words that put it right.
fn without_files(words: &[&str], kept: &[&str]) -> String {
    let mut words: Vec<&str> =
        words.iter().map(|word| if is_path(word) && !kept.contains(word) { "<file>" } else { word }).collect();
    words.dedup();
    words.join(" ")
}
