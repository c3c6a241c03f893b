//! Finds the cure in a command that was changed: another option, order, quoting or program.
//!
//! Two runs that differ are not yet a correction, since the second may be other work. The error has to point at the
//! difference, or else nothing but the difference may have changed.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use tacit_shell::{Action, Command, Word, alternatives_to, is_path};

use super::blame::{has_word, pointed_at};
use super::placeholders::{is_text, placeholder};
use super::run::Run;

const MOST_CHANGED_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A program is missing, and another is there, or the same one by another way.
    Program,
    /// Options, variables or operands were dropped, added or replaced.
    Words,
    /// The program that ran the command was dropped.
    Unwrapped,
    /// It was run through another program.
    Wrapped,
    /// An option was moved before the operands.
    Order,
    Quoting,
    /// Another command does the same work.
    Command,
}

#[derive(Clone, Debug)]
pub struct Change {
    pub kind: Kind,
    /// What the failed command had, and what the one that worked had in its place.
    pub wrong: Vec<Word>,
    pub right: Vec<Word>,
    /// Whether one episode is enough to believe it.
    pub is_sure: bool,
}

/// What lies between a failure and a success.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Between {
    /// Only looking around.
    Nothing,
    /// A few commands, and no edit.
    Little,
    Much,
}

pub fn find(failed: &Run, worked: &Run, between: Between) -> Option<Change> {
    let why = &failed.failures.first()?.line;
    if failed.symptom.is_transient || asks_for_help(worked.command()) {
        return None;
    }
    if failed.shows(&["missing-program"])
        && let Some(change) = other_program(failed, worked, why)
    {
        return Some(change);
    }
    if failed.job != worked.job {
        return if between <= Between::Little { other_command(failed, worked, why) } else { None };
    }
    let (wrong, right) = (failed.command(), worked.command());
    let (dropped, added) = (only_in(wrong, right), only_in(right, wrong));
    let is_misuse = failed.shows(&["wrong-parameter"]);
    if failed.action != worked.action
        || failed.symptom.is_own_bug
        || (wrong.has_inline_code() && !failed.lacks_environment())
    {
        return None;
    }
    if let Some(change) = other_quoting(failed, right, why).or_else(|| other_order(wrong, right, why)) {
        return Some(change);
    }
    let wrapper = wrong.wrappers.first().filter(|wrapper| dropped.contains(wrapper));
    if wrapper.is_some_and(|wrapper| is_misuse && has_word(failed.error(), &wrapper.value, "-_")) {
        return Some(change(Kind::Unwrapped, &wrong.wrappers, &right.wrappers, true));
    }
    let blamed = || other_words(failed, right, why, between).filter(|_| is_misuse || between <= Between::Little);
    blamed().or_else(|| within_a_word(failed, &dropped, &added, why)).or_else(|| more_words(failed, worked, between))
}

fn change(kind: Kind, wrong: &[Word], right: &[Word], is_sure: bool) -> Change {
    Change { kind, wrong: wrong.to_vec(), right: right.to_vec(), is_sure }
}

fn asks_for_help(command: &Command) -> bool {
    command.values().any(|value| ["--help", "-h", "help", "--version", "version", "--dry-run"].contains(&value))
}

fn only_in<'c>(own: &'c Command, other: &Command) -> Vec<&'c Word> {
    own.all_words().filter(|word| other.all_words().all(|theirs| theirs.value != word.value)).collect()
}

/// `python a.py` was not there, and `python3 a.py` or `uv run python b.py` was.
fn other_program(failed: &Run, worked: &Run, why: &str) -> Option<Change> {
    let (wrong, right) = (failed.command(), worked.command());
    let start = |command: &Command| Vec::from_iter(command.wrappers.iter().chain(command.words.first()).cloned());
    let (wrong_start, right_start) = (start(wrong), start(right));
    let is_missing = |word: &&Word| why.split([' ', ':', '\'', '`', '"']).any(|said| said == word.value);
    let missing = wrong_start.iter().find(is_missing)?;
    let is_variant = |one: &str, other: &str| one.len() > 2 && other.contains(one) && other.len() <= one.len() + 4;
    // The same program, reached another way, may be run on anything. Another has to be run on the same things.
    let is_same_work = is_variant(wrong.program(), right.program())
        || (!wrong.arguments().is_empty() && wrong.values().eq(right.values()) && failed.action == worked.action);
    // `python a.py` in place of `python -m pytest a.py` succeeds by not running the tests.
    let only_drops_it = wrong.wrappers.iter().any(|wrapper| wrapper.value == right.program());
    if !is_same_work || only_drops_it || right_start.first() == Some(missing) || wrong_start == right_start {
        return None;
    }
    if right_start.iter().any(|word| word == missing)
        && right_start.len() <= wrong_start.len()
        && wrong.wrappers.is_empty()
    {
        return None;
    }
    if wrong_start.first() == Some(missing) && !wrong.wrappers.is_empty() {
        return Some(match &right.wrappers[..] {
            [] => change(Kind::Unwrapped, &wrong.wrappers, &[], true),
            others if others.len() == wrong.wrappers.len() => {
                change(Kind::Program, &wrong_start[..1], &others[..1], true)
            }
            _ => change(Kind::Program, &wrong_start, &right_start, true),
        });
    }
    Some(change(Kind::Program, &wrong_start, &right_start, true))
}

/// `pnpm test` was refused and `bun test` was not, or `gh api` did what `gh pr edit` could not.
fn other_command(failed: &Run, worked: &Run, why: &str) -> Option<Change> {
    let (wrong, right) = (failed.command(), worked.command());
    let is_candidate = failed.action == worked.action
        && failed.action != Action::Edits
        && (failed.action != Action::Looks || failed.shows(&["wrong-parameter"]))
        && !failed.symptom.is_own_bug
        && !failed.failures[0].is_vague()
        && !failed.shows(&["missing-file", "working-tree", "unformatted"])
        && !wrong.has_inline_code()
        && !right.has_inline_code();
    let (wrong_name, right_name) = (words_of(&wrong.name()), words_of(&right.name()));
    let rest = |command: &Command| {
        let subcommands = command.subcommands();
        Vec::from_iter(command.arguments().iter().filter(|word| !subcommands.contains(word)).map(|w| w.value.clone()))
    };
    let is_same_task = wrong_name.len() > 1 && wrong_name.last() == right_name.last();
    let is_rival = alternatives_to(wrong.program()).is_some_and(|all| all.iter().any(|one| one == right.program()));
    let is_renamed = wrong.program() == right.program()
        && rest(wrong) == rest(right)
        && wrong_name.last().zip(right_name.last()).is_some_and(|(wrong, right)| {
            has_word(why, &wrong.value, "-_:") && resembles(&wrong.value, &right.value) && is_unknown(failed, why)
        });
    let is_sure = is_renamed || (is_same_task && is_rival && has_word(failed.error(), right.program(), "-_"));
    let is_telling = |value: &String| value.len() > 1 && !value.starts_with('-');
    let names_it = |value: &String| right.values().any(|theirs| has_word(theirs, value, "-_"));
    let shares_subject = rest(wrong).iter().filter(|value| is_telling(value)).any(names_it);
    let is_same_program = wrong.program() == right.program();
    let is_likely = (is_same_task && !is_same_program)
        || (shares_subject && !(is_same_program && right.is_housekeeping() && right.program() == "git"));
    (is_candidate && (is_sure || is_likely)).then(|| change(Kind::Command, &wrong_name, &right_name, is_sure))
}

fn is_unknown(failed: &Run, why: &str) -> bool {
    let why = why.to_lowercase();
    failed.shows(&["wrong-parameter"]) || ["missing", "not found", "no rule", "unknown"].iter().any(|s| why.contains(s))
}

fn words_of(text: &str) -> Vec<Word> {
    text.split(' ').map(Word::plain).collect()
}

/// Whether two names share enough to be two spellings of one thing.
fn resembles(one: &str, other: &str) -> bool {
    let is_opposite = one.starts_with("--no-") != other.starts_with("--no-");
    !is_opposite && strsim::sorensen_dice(&one.to_lowercase(), &other.to_lowercase()) >= 0.4
}

fn other_quoting(failed: &Run, right: &Command, why: &str) -> Option<Change> {
    let requoted = |word: &Word| {
        let twin = right.arguments().iter().find(|twin| twin.value == word.value && twin.written != word.written)?;
        let is_pattern = word.written == word.value && word.value.contains(['*', '?', '[', '(', '&', '!', '{']);
        (is_pattern && (why.contains(&word.value) || failed.shows(&["wrong-parameter"])))
            .then(|| change(Kind::Quoting, std::slice::from_ref(word), std::slice::from_ref(twin), true))
    };
    failed.command().arguments().iter().find_map(requoted)
}

fn other_order(wrong: &Command, right: &Command, why: &str) -> Option<Change> {
    let operands_before = |command: &Command, option: &Word| {
        let at = command.arguments().iter().position(|word| word == option)?;
        Some(command.arguments()[..at].iter().filter(|word| !word.is_option()).count())
    };
    let is_moved = |option: &&Word| {
        let places = operands_before(wrong, option).zip(operands_before(right, option));
        option.is_option() && pointed_at(why, option).is_some() && places.is_some_and(|(then, now)| now < then)
    };
    let moved = std::slice::from_ref(wrong.arguments().iter().find(is_moved)?);
    (wrong.words.len() == right.words.len()).then(|| change(Kind::Order, moved, moved, true))
}

/// The error names a word that the command which worked does not have.
fn other_words(failed: &Run, right: &Command, why: &str, between: Between) -> Option<Change> {
    let (wrong, is_misuse) = (failed.command(), failed.shows(&["wrong-parameter"]));
    let (words, dropped, added) = (wrong.arguments(), only_in(wrong, right), only_in(right, wrong));
    let is_blamed = |word: &Word| {
        dropped.contains(&word)
            && !is_text(word)
            && placeholder(wrong, word).is_none()
            && pointed_at(why, word).is_some()
    };
    // A path that is not there is a slip of one task.
    let at = words.iter().position(is_blamed).filter(|_| !failed.shows(&["missing-file"]))?;
    let (word, named) = (&words[at], pointed_at(why, &words[at])?);
    let is_dropped = |at: usize| words.get(at).is_some_and(|word| dropped.contains(&word));
    if !word.is_option() && is_path(&word.value) {
        // A folder that the program will not take is something to know.
        let is_left_out = named != word.value
            && !right.values().any(|value| value.starts_with(named))
            && added.iter().all(|word| !word.is_option());
        return is_left_out.then(|| change(Kind::Words, &[Word::plain(named)], &[], true));
    }
    let option = at.checked_sub(1).filter(|before| words[*before].is_option() && !word.is_option());
    let has_value =
        word.is_option() && is_dropped(at + 1) && !wrong.operands().any(|w| std::ptr::eq(w, &words[at + 1]));
    let has_value = has_value && !words[at + 1].is_option();
    let first = option.filter(|option| is_dropped(*option)).unwrap_or(at);
    let mut blamed = words[first..=at + usize::from(has_value)].to_vec();
    let mut instead = replacement(wrong, right, word, &added);
    // Long after the failure, any other option is more likely other work.
    instead.retain(|new| between <= Between::Little || resembles(new.name(), word.name()));
    if let Some(option) = option.filter(|option| !is_dropped(*option)) {
        instead.first()?;
        blamed.insert(0, words[option].clone());
        instead.insert(0, words[option].clone());
    }
    if word.is_option() && !is_misuse && Command::is_strict(word) {
        return None;
    }
    let is_of_option = is_misuse || word.is_option() || option.is_some();
    let is_sure = is_of_option && (between <= Between::Little || !instead.is_empty());
    (is_of_option || !instead.is_empty()).then(|| change(Kind::Words, &blamed, &instead, is_sure))
}

/// What stands where `word` stood: another option for an option, and another value for a value.
fn replacement(wrong: &Command, right: &Command, word: &Word, added: &[&Word]) -> Vec<Word> {
    if word.is_option() {
        let is_cure =
            |new: &&&Word| new.is_option() && (!Command::only_shapes_run(new) || wrong.subcommands().is_empty());
        let options: Vec<&&Word> = added.iter().filter(is_cure).collect();
        let same = options.iter().find(|new| resembles(new.name(), word.name()));
        return Vec::from_iter(same.or(options.first().filter(|_| options.len() == 1)).map(|new| (**new).clone()));
    }
    let at = wrong.arguments().iter().position(|own| own == word).unwrap_or_default();
    let before = at.checked_sub(1).map(|before| &wrong.arguments()[before]).filter(|before| before.is_option());
    let there = match before {
        Some(option) => right.arguments().iter().position(|theirs| theirs == option).map(|option| option + 1),
        None => Some(at).filter(|_| wrong.words.len() == right.words.len()),
    };
    Vec::from_iter(there.and_then(|at| right.arguments().get(at)).filter(|new| added.contains(new)).cloned())
}

/// One name inside an argument was changed: a query's column, a list's field.
fn within_a_word(failed: &Run, dropped: &[&Word], added: &[&Word], why: &str) -> Option<Change> {
    let subject = why.rsplit([':', '\'', '"', '`']).map(str::trim).find(|part| !part.is_empty() && *part != ".")?;
    let pieces = |word: &Word| -> Vec<String> {
        let split = word.value.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
        let parts = split.flat_map(|piece| {
            let name = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
            [name, &piece[name.len()..]]
        });
        parts.filter(|part| !part.is_empty()).map(String::from).collect()
    };
    let word = dropped.iter().find(|word| word.value != subject && pieces(word).iter().any(|part| part == subject))?;
    let old = pieces(word);
    let is_sure = failed.shows(&["wrong-parameter", "schema-behind"]);
    added.iter().find_map(|twin| {
        let new = pieces(twin);
        let edits = capture_diff_slices(Algorithm::Myers, &old, &new);
        let kept: usize = edits.iter().filter(|e| e.tag() == DiffTag::Equal).map(|e| e.old_range().len()).sum();
        let edit =
            edits.iter().find(|e| e.tag() != DiffTag::Equal && old[e.old_range()].iter().any(|p| p == subject))?;
        let instead = new[edit.new_range()].iter().find(|name| resembles(name, subject)).map(|name| Word::plain(name));
        let is_list = word.value.contains(',') && !word.value.contains(' ');
        (kept * 2 >= old.len() && !new.iter().any(|part| part == subject) && (instead.is_some() || is_list))
            .then(|| change(Kind::Words, &[Word::plain(subject)], instead.as_slice(), is_sure))
    })
}

/// The command that worked has all that the failed one had, and more.
fn more_words(failed: &Run, worked: &Run, between: Between) -> Option<Change> {
    let (wrong, right) = (failed.command(), worked.command());
    let (mut dropped, mut added) = (only_in(wrong, right), only_in(right, wrong));
    let is_vague = failed.failures.first()?.is_vague();
    [&mut dropped, &mut added]
        .into_iter()
        .for_each(|words| words.retain(|word| !is_text(word) || word.is_assignment()));
    let sets_up = |word: &&Word| right.assignments.iter().chain(&right.wrappers).any(|own| std::ptr::eq(own, *word));
    let mut setup: Vec<Word> = added.iter().copied().filter(sets_up).cloned().collect();
    setup.retain(|word| !word.is_assignment() || !Command::only_shapes_run(word));
    let is_wrapped = wrong.wrappers.is_empty() && !right.wrappers.is_empty();
    let waits = right.wrappers.first().is_some_and(|first| first.value.contains("time"));
    if is_vague || waits || failed.shows(&["missing-file"]) && failed.action == Action::Looks {
        return None;
    }
    if !setup.is_empty() && failed.lacks_environment() && !is_narrower(failed, worked) {
        let is_named = setup.iter().any(|word| word.is_assignment() && has_word(failed.error(), word.name(), "_"));
        let is_sure = is_named || between <= Between::Little;
        let (kind, right) = if is_wrapped { (Kind::Wrapped, &right.wrappers) } else { (Kind::Words, &setup) };
        return Some(change(kind, &[], right, is_sure));
    }
    let begins_well =
        added.first().is_some_and(|first| first.is_option() || sets_up(first) || is_suggested(failed, first));
    let is_shaped = added.iter().any(|word| Command::only_shapes_run(word));
    if !dropped.is_empty() || !begins_well || is_shaped || added.len() > MOST_CHANGED_WORDS || between == Between::Much
    {
        return None;
    }
    let is_suggested = added.iter().any(|word| is_suggested(failed, word));
    let is_sure = is_suggested || (between == Between::Nothing && failed.action != Action::Looks);
    let added: Vec<Word> = added.into_iter().cloned().collect();
    (!is_narrower(failed, worked))
        .then(|| change(if is_wrapped { Kind::Wrapped } else { Kind::Words }, &[], &added, is_sure))
}

/// Whether the error's advice has the word: as an option or a variable, or in a command that it spells out.
fn is_suggested(failed: &Run, word: &Word) -> bool {
    let (name, is_option) = (failed.command().name(), word.is_option() || word.is_assignment());
    let is_advice =
        |line: &&str| if is_option { !line.starts_with(['$', '>']) } else { line.trim().starts_with(&name) };
    failed.error().lines().filter(is_advice).any(|line| has_word(line, word.name(), "-_/"))
}

/// Whether a check that passed was run on less than the one that failed, and not even on what the error names.
pub fn is_narrower(failed: &Run, worked: &Run) -> bool {
    let (wrong, right) = (failed.command(), worked.command());
    let is_new = |word: &&Word| wrong.values().all(|value| value != word.value) && word.value != "run";
    let is_named = |word: &Word| is_path(&word.value) && failed.error().contains(&word.value);
    let is_option_value = |word: &Word| {
        let before = right.arguments().windows(2).find(|pair| std::ptr::eq(&pair[1], word)).map(|pair| &pair[0]);
        before.is_some_and(|option| option.is_option() && !is_path(&word.value) && !Command::only_shapes_run(option))
    };
    let is_whole = |word: &Word| [".", "./..."].contains(&word.value.as_str());
    let narrows = |word: &Word| match word.is_option() {
        true => Command::narrows_run(word),
        false => !is_whole(word) && !is_option_value(word) && !(is_named(word) && failed.lacks_environment()),
    };
    failed.action == Action::Checks && right.arguments().iter().filter(is_new).any(narrows)
}
