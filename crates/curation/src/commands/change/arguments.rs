//! Finds the cure in an argument that the error points at.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use tacit_shell::{Action, ShellCommand, ShellWord, is_path};

use super::{Between, Change, Kind, change, only_in, resembles};
use crate::commands::blame::pointed_at;
use crate::commands::folder::is_not_found;
use crate::commands::placeholders::{is_text, placeholder};
use crate::commands::run::Run;

pub fn other_quoting(failed: &Run, right: &ShellCommand, why: &str) -> Option<Change> {
    let requoted = |word: &ShellWord| {
        let twin = right.arguments().iter().find(|twin| twin.value == word.value && twin.written != word.written)?;
        let is_pattern = word.written == word.value && word.value.contains(['*', '?', '[', '(', '&', '!', '{']);
        (is_pattern && (why.contains(&word.value) || failed.shows(&["wrong-parameter"])))
            .then(|| change(Kind::Quoting, std::slice::from_ref(word), std::slice::from_ref(twin), true))
    };
    failed.command().arguments().iter().find_map(requoted)
}

pub fn other_order(wrong: &ShellCommand, right: &ShellCommand, why: &str) -> Option<Change> {
    let operands_before = |command: &ShellCommand, option: &ShellWord| {
        let at = command.arguments().iter().position(|word| word == option)?;
        Some(command.arguments()[..at].iter().filter(|word| !word.is_option()).count())
    };
    let is_moved = |option: &&ShellWord| {
        let places = operands_before(wrong, option).zip(operands_before(right, option));
        option.is_option() && pointed_at(why, option).is_some() && places.is_some_and(|(then, now)| now < then)
    };
    let moved = std::slice::from_ref(wrong.arguments().iter().find(is_moved)?);
    (wrong.words.len() == right.words.len()).then(|| change(Kind::Order, moved, moved, true))
}

/// The program would not take so many arguments.
pub fn fewer_operands(wrong: &ShellCommand, right: &ShellCommand, why: &str) -> Option<Change> {
    let dropped = only_in(wrong, right);
    let is_option = |word: &&ShellWord| word.is_option() && word.value != "--";
    let count = right.operands().count();
    let is_fewer = count > right.subcommands().len() && count < wrong.operands().count();
    let error_says_so =
        ["unexpected argument", "at most", "too many", "extra operand"].iter().any(|sign| why.contains(sign));
    (is_fewer && error_says_so && !dropped.iter().any(is_option)).then(|| change(Kind::Surplus, &[], &[], true))
}

/// Only one option or its value was replaced or dropped, and the error speaks of that option by its plain name.
pub fn other_option(failed: &Run, worked: &Run, why: &str) -> Option<Change> {
    let (wrong, right) = (failed.command(), worked.command());
    let [dropped, added] = [(wrong, right), (right, wrong)].map(|(own, other)| {
        let (words, mut changed) = (own.arguments(), only_in(own, other));
        changed.retain(|word| words.contains(word));
        let Some(at) = words.iter().position(|word| changed.contains(&word)) else { return Some(&words[..0]) };
        let start = if words[at].is_option() { at } else { at.checked_sub(1)? };
        let count =
            |command: &ShellCommand, word: &ShellWord| command.values().filter(|value| *value == word.value).count();
        let has_value =
            words.get(start + 1).is_some_and(|next| !next.is_option() && count(own, next) > count(other, next));
        let option = &words[start..=start + usize::from(has_value)];
        (option[0].is_option() && changed.iter().all(|word| option.contains(word))).then_some(option)
    });
    let (dropped, added) = (dropped.filter(|words| !words.is_empty())?, added?);
    // Dropping an option may only make the command do less, so the error must quote the option's value.
    let is_quoted = |word: &ShellWord| {
        failed.error().lines().any(|line| !line.contains(&dropped[0].value) && line.contains(&word.value))
    };
    if added.is_empty() && !dropped.get(1).is_some_and(is_quoted) {
        return None;
    }
    let name = dropped[0].name().trim_start_matches('-').to_lowercase();
    let is_named = name.len() > 2 && why.to_lowercase().split(' ').any(|word| word.starts_with(&name));
    let is_tasks_own = failed.shows(&["missing-file"]) || dropped.iter().any(|word| placeholder(wrong, word).is_some());
    (is_named
        && !is_tasks_own
        && !ShellCommand::is_strict(&dropped[0])
        && !added.iter().any(ShellCommand::only_shapes_run))
    .then(|| change(Kind::Words, dropped, added, failed.action != Action::Looks))
}

/// The error names a word that the command which worked does not have.
pub fn other_words(failed: &Run, right: &ShellCommand, why: &str, between: Between) -> Option<Change> {
    let (wrong, is_misuse) = (failed.command(), failed.shows(&["wrong-parameter"]));
    let (words, dropped, added) = (wrong.arguments(), only_in(wrong, right), only_in(right, wrong));
    let is_blamed = |word: &ShellWord| {
        dropped.contains(&word)
            && !is_text(word)
            && placeholder(wrong, word).is_none()
            && pointed_at(why, word).is_some()
    };
    // A missing path is specific to one task, and teaches nothing.
    let at = words.iter().position(is_blamed).filter(|_| !failed.shows(&["missing-file"]))?;
    let (word, named) = (&words[at], pointed_at(why, &words[at])?);
    let is_dropped = |at: usize| words.get(at).is_some_and(|word| dropped.contains(&word));
    if !word.is_option() && is_path(&word.value) {
        // It is worth learning that the program rejects a folder.
        let is_left_out = named != word.value
            && !right.values().any(|value| value.starts_with(named))
            && added.iter().all(|word| !word.is_option());
        return is_left_out.then(|| change(Kind::Words, &[ShellWord::plain(named)], &[], true));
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
    if word.is_option() && !is_misuse && ShellCommand::is_strict(word) {
        return None;
    }
    let is_of_option = is_misuse || word.is_option() || option.is_some();
    let is_sure = is_of_option && (between <= Between::Little || !instead.is_empty());
    (is_of_option || !instead.is_empty()).then(|| change(Kind::Words, &blamed, &instead, is_sure))
}

/// What stands where `word` stood: another option for an option, and another value for a value.
fn replacement(wrong: &ShellCommand, right: &ShellCommand, word: &ShellWord, added: &[&ShellWord]) -> Vec<ShellWord> {
    if word.is_option() {
        let is_cure = |new: &&&ShellWord| {
            new.is_option()
                && new.value != "--"
                && (!ShellCommand::only_shapes_run(new) || wrong.subcommands().is_empty())
        };
        let options: Vec<&&ShellWord> = added.iter().filter(is_cure).collect();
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
pub fn within_a_word(
    failed: &Run,
    dropped: &[&ShellWord],
    added: &[&ShellWord],
    why: &str,
    between: Between,
) -> Option<Change> {
    let subject =
        why.rsplit([':', '\'', '"', '`']).map(str::trim).find(|part| part.len() > 1 && !part.contains(' '))?;
    let named: Vec<&str> = subject.split('/').collect();
    let is_unknown = is_not_found(why) && !failed.shows(&["missing-program"]);
    let is_refused = failed.shows(&["wrong-parameter", "schema-behind"]);
    let changed = |(word, twin): (&&ShellWord, &&ShellWord)| {
        let (old, new) = (pieces(&word.value), pieces(&twin.value));
        let name = *named.iter().find(|name| word.value != **name && old.contains(name) && !new.contains(name))?;
        let edits = capture_diff_slices(Algorithm::Myers, &old, &new);
        let kept: usize = edits.iter().filter(|e| e.tag() == DiffTag::Equal).map(|e| e.old_range().len()).sum();
        let edit = edits.iter().find(|e| e.tag() != DiffTag::Equal && old[e.old_range()].contains(&name))?;
        let (wrong, instead) = ([ShellWord::plain(name)], &new[edit.new_range()]);
        let is_list = word.value.contains(',') && !word.value.contains(' ');
        let is_next = between <= Between::Little;
        match (instead.iter().find(|new| resembles(new, name)), instead) {
            _ if kept * 2 < old.len() || name.chars().all(|c| c.is_ascii_digit()) => None,
            (Some(new), _) => Some(change(Kind::Words, &wrong, &[ShellWord::plain(new)], is_refused)),
            (None, [new]) if !is_refused && is_next && edit.old_range().len() == 1 && is_unknown => {
                Some(change(Kind::Name, &wrong, &[ShellWord::plain(new)], is_text(word)))
            }
            _ if is_list || (failed.shows(&["wrong-parameter"]) && is_next) => {
                Some(change(Kind::Words, &wrong, &[], is_refused))
            }
            _ => None,
        }
    };
    dropped.iter().flat_map(|word| added.iter().map(move |twin| (word, twin))).find_map(changed)
}

/// The names in a text, and each character between them.
fn pieces(text: &str) -> Vec<&str> {
    let is_apart = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    let split = text.split_inclusive(is_apart).map(|piece| piece.split_at(piece.trim_end_matches(is_apart).len()));
    split.flat_map(<[&str; 2]>::from).filter(|piece| !piece.is_empty()).collect()
}
