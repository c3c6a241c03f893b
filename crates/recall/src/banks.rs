//! Chooses the banks that a request searches.

use std::collections::BTreeSet;

use tacit_index::Partition;
use tacit_knowledge::Bank;

use crate::{Request, Search};

impl Search<'_> {
    /// `general`, and the banks that the tool, the project or the request points to.
    pub(crate) fn banks_for(&self, request: &Request) -> Vec<Bank> {
        let (machine, here) = (self.store.machine(), self.environment.project);
        let mut partitions = self.index.partitions();
        partitions.retain(|(partition, _)| self.environment.viewer.sees_stream(partition.stream));
        let is_from_here = |p: &Partition| (p.project.is_some() && p.project == here) || p.drawn_in == Some(here);
        let mut banks = BTreeSet::from([Bank::general()]);
        banks.extend(partitions.iter().filter(|(p, _)| is_from_here(p)).map(|(p, _)| p.bank.clone()));

        let query = self.query.to_lowercase();
        let is_pointed_to = |bank: &Bank| {
            let application = bank.application();
            let words = application.into_iter().flat_map(|application| &application.words);
            let mut names = machine.banks.tools(bank).chain(words).map(String::as_str).chain([bank.as_str()]);
            request.tool_banks.contains(bank)
                || here.is_some_and(|project| machine.banks.choice(bank).projects.contains(&project))
                || names.any(|name| has_word(&query, name))
                || application.is_some_and(|a| a.files.iter().any(|file| has_file_like(file, request)))
        };
        let others: BTreeSet<Bank> =
            partitions.into_iter().map(|(p, _)| p.bank).filter(|b| !banks.contains(b)).collect();
        banks.extend(others.into_iter().filter(is_pointed_to));
        banks.into_iter().collect()
    }
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        let neighbours = [text[..at].chars().next_back(), text[at + word.len()..].chars().next()];
        !neighbours.into_iter().flatten().any(|c| c.is_ascii_alphanumeric())
    })
}

/// `file` is a name or an extension.
fn has_file_like(file: &str, request: &Request) -> bool {
    let ends_in_it = |path: &String| {
        let end = path.len().checked_sub(file.len()).and_then(|start| path.get(start..));
        end.is_some_and(|end| end.eq_ignore_ascii_case(file))
    };
    request.paths.iter().any(ends_in_it) || (!file.starts_with('.') && (request.local.has_file)(file) == Some(true))
}
