//! Finds the cure in an argument that the error points at.

use similar::{Algorithm, DiffTag, capture_diff_slices};
use tacit_shell::{Action, Command, Word, is_path};

use super::{Between, Change, Kind, change, only_in, resembles};
use crate::commands::blame::pointed_at;
use crate::commands::placeholders::{is_text, placeholder};
use crate::commands::run::Run;

pub fn other_quoting(failed: &Run, right: &Command, why: &str) -> Option<Change> {
    let requoted = |word: &Word| {
        let twin = right.arguments().iter().find(|twin| twin.value == word.value && twin.written != word.written)?;
        let is_pattern = word.written == word.value && word.value.contains(['*', '?', '[', '(', '&', '!', '{']);
        (is_pattern && (why.contains(&word.value) || failed.shows(&["wrong-parameter"])))
            .then(|| change(Kind::Quoting, std::slice::from_ref(word), std::slice::from_ref(twin), true))
    };
    failed.command().arguments().iter().find_map(requoted)
}

pub fn other_order(wrong: &Command, right: &Command, why: &str) -> Option<Change> {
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

/// The program would not take so many arguments.
pub fn fewer_operands(wrong: &Command, right: &Command, why: &str) -> Option<Change> {
    let dropped = only_in(wrong, right);
    let is_option = |word: &&Word| word.is_option() && word.value != "--";
    let count = right.operands().count();
    let is_fewer = count > right.subcommands().len() && count < wrong.operands().count();
    let is_told = ["unexpected argument", "at most", "too many", "extra operand"].iter().any(|sign| why.contains(sign));
    (is_fewer && is_told && !dropped.iter().any(is_option)).then(|| change(Kind::Surplus, &[], &[], true))
}

/// Only one option or its value was replaced, and the error speaks of that option by its plain name.
pub fn other_option(failed: &Run, worked: &Run, why: &str) -> Option<Change> {
    let (wrong, right) = (failed.command(), worked.command());
    let [dropped, added] = [(wrong, right), (right, wrong)].map(|(own, other)| {
        let (words, changed) = (own.arguments(), only_in(own, other));
        let at = words.iter().position(|word| changed.contains(&word))?;
        let start = if words[at].is_option() { at } else { at.checked_sub(1)? };
        let count = |command: &Command, word: &Word| command.values().filter(|value| *value == word.value).count();
        let has_value =
            words.get(start + 1).is_some_and(|next| !next.is_option() && count(own, next) > count(other, next));
        let option = &words[start..=start + usize::from(has_value)];
        (option[0].is_option() && changed.iter().all(|word| option.contains(word))).then_some(option)
    });
    let (dropped, added) = (dropped?, added?);
    let name = dropped[0].name().trim_start_matches('-').to_lowercase();
    let is_named = name.len() > 2 && why.to_lowercase().split(' ').any(|word| word.starts_with(&name));
    let is_tasks_own = failed.shows(&["missing-file"]) || dropped.iter().any(|word| placeholder(wrong, word).is_some());
    (is_named && !is_tasks_own && !Command::is_strict(&dropped[0]) && !Command::only_shapes_run(&added[0]))
        .then(|| change(Kind::Words, dropped, added, failed.action != Action::Looks))
}

/// The error names a word that the command which worked does not have.
pub fn other_words(failed: &Run, right: &Command, why: &str, between: Between) -> Option<Change> {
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
        let is_cure = |new: &&&Word| {
            new.is_option() && new.value != "--" && (!Command::only_shapes_run(new) || wrong.subcommands().is_empty())
        };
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
pub fn within_a_word(failed: &Run, dropped: &[&Word], added: &[&Word], why: &str) -> Option<Change> {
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
