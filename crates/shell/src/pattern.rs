//! The patterns of `config/programs.toml`, which says how they are written.

use serde::Deserialize;

use crate::ShellCommand;

/// Alternatives, each of which may begin or end with `*`.
#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct Alternatives {
    /// As they were written.
    all: Vec<String>,
    /// The same, in the form in which they are compared. Every command is compared with hundreds.
    choices: Vec<Choice>,
    /// One bit for the first byte of each word that could match.
    first_bytes: u128,
}

#[derive(Debug)]
enum Choice {
    Is(String),
    StartsWith(String),
    EndsWith(String),
    Contains(String),
}

impl From<String> for Alternatives {
    fn from(text: String) -> Self {
        let choice = |text: &str| match (text.strip_prefix('*'), text.strip_suffix('*')) {
            (Some(rest), Some(_)) => Choice::Contains(rest.trim_end_matches('*').into()),
            (Some(end), None) => Choice::EndsWith(end.into()),
            (None, Some(start)) => Choice::StartsWith(start.into()),
            (None, None) => Choice::Is(text.into()),
        };
        let bits = text.split('|').map(|one| if one.starts_with('*') { u128::MAX } else { first_byte(one) });
        let (all, choices) = text.split('|').map(|one| (String::from(one), choice(one))).unzip();
        Self { all, choices, first_bytes: bits.fold(0, |all, bit| all | bit) }
    }
}

fn first_byte(word: &str) -> u128 {
    1 << (word.bytes().next().unwrap_or_default() % 128)
}

impl Alternatives {
    pub fn matches(&self, word: &str) -> bool {
        self.first_bytes & first_byte(word) != 0
            && self.choices.iter().any(|choice| match choice {
                Choice::Is(whole) => word == whole,
                Choice::StartsWith(start) => word.starts_with(start),
                Choice::EndsWith(end) => word.ends_with(end),
                Choice::Contains(part) => word.contains(part),
            })
    }

    fn is_option_of(&self, command: &ShellCommand) -> bool {
        self.all.iter().any(|option| command.has_option(option))
            || command.arguments().iter().any(|word| word.is_option() && self.matches(&word.value))
    }
}

#[derive(Debug)]
enum Term {
    Operand(Alternatives),
    NoMoreOperands,
    Option(Alternatives),
    NoOption(Alternatives),
    AnyWord(Alternatives),
}

#[derive(Debug, Deserialize)]
#[serde(from = "String")]
pub struct Pattern {
    program: Alternatives,
    terms: Vec<Term>,
}

impl From<String> for Pattern {
    fn from(text: String) -> Self {
        let choice = |text: &str| Alternatives::from(text.to_owned());
        let term = |word: &str| match word.split_at(1) {
            ("$", _) => Term::NoMoreOperands,
            ("-", _) => Term::Option(choice(word)),
            ("!", options) => Term::NoOption(choice(options)),
            ("~", words) => Term::AnyWord(choice(words)),
            _ => Term::Operand(choice(word)),
        };
        let mut words = text.split_whitespace();
        Self { program: choice(words.next().unwrap_or_default()), terms: words.map(term).collect() }
    }
}

impl Pattern {
    pub fn matches(&self, command: &ShellCommand) -> bool {
        if !self.program.matches(command.program()) {
            return false;
        }
        let mut operands = command.operands();
        self.terms.iter().all(|term| match term {
            Term::Operand(choice) => operands.next().is_some_and(|word| choice.matches(&word.value)),
            Term::NoMoreOperands => operands.next().is_none(),
            Term::Option(choice) => choice.is_option_of(command),
            Term::NoOption(choice) => !choice.is_option_of(command),
            Term::AnyWord(choice) => command.all_words().any(|word| choice.matches(&word.value.to_lowercase())),
        })
    }

    /// If the command starts with this pattern, the number of its words that the pattern covers.
    pub fn length_in(&self, command: &ShellCommand) -> Option<usize> {
        if !self.program.matches(command.program()) {
            return None;
        }
        let (arguments, mut at) = (command.arguments(), 0);
        for term in &self.terms {
            let (word, choice) = match term {
                Term::Operand(choice) => (command.operands().next()?, choice),
                Term::Option(choice) => (arguments.get(at)?, choice),
                _ => return None,
            };
            at = 1 + arguments.iter().position(|own| std::ptr::eq(own, word) && choice.matches(&own.value))?;
        }
        Some(at + 1)
    }

    /// The program and its subcommands. `None` if the pattern has alternatives or options.
    pub fn plain_words(&self) -> Option<Vec<&str>> {
        let operands = self.terms.iter().map(|term| if let Term::Operand(choice) = term { Some(choice) } else { None });
        let choices = [Some(&self.program)].into_iter().chain(operands);
        choices.map(|choice| if let [word] = &choice?.all[..] { Some(word.as_str()) } else { None }).collect()
    }

    /// Whether the pattern names this program, and is not a wildcard for every program.
    pub fn names(&self, program: &str) -> bool {
        self.program.matches(program) && self.program.all != ["*"]
    }
}

#[derive(Debug, Default, Deserialize)]
pub struct Patterns(Vec<Pattern>);

impl Patterns {
    pub fn any_matches(&self, command: &ShellCommand) -> bool {
        self.0.iter().any(|pattern| pattern.matches(command))
    }

    pub fn any_names(&self, program: &str) -> bool {
        self.0.iter().any(|pattern| pattern.names(program))
    }
}
