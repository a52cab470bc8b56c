//! A command's arguments, as a pattern sees them.

use super::synonyms;
use super::words::{Flag, Glob};
use crate::shell::Command;
use crate::shell::options::{Options, Reading, borrowed};

#[derive(Clone)]
pub struct Arguments<'c> {
    command: &'c Command,
    operands: Vec<Operand<'c>>,
    /// Each name, with its dashes, and its value.
    options: Vec<(String, Option<&'c str>)>,
    /// The program's groups of flags that mean the same.
    same_flags: &'static str,
}

#[derive(Clone, Copy)]
struct Operand<'c> {
    text: &'c str,
    /// Whether it follows an option of which it is not known whether it takes a value.
    may_be_value: bool,
}

impl<'c> Operand<'c> {
    fn certain(text: &'c str) -> Self {
        Self { text, may_be_value: false }
    }
}

impl<'c> Arguments<'c> {
    pub fn of(command: &'c Command) -> Self {
        let mut arguments = Self {
            command,
            operands: Vec::new(),
            options: command.options().map(|(name, value)| (name.to_owned(), value)).collect(),
            same_flags: synonyms::flags(command),
        };
        let operands = borrowed(&command.operands);
        match command.reading {
            Reading::Whole => arguments.operands = operands.into_iter().map(Operand::certain).collect(),
            Reading::Leading => arguments.add_guesses(&operands),
            Reading::Guessed => arguments.add_guesses(&command.spelling().collect::<Vec<_>>()),
        }
        arguments
    }

    /// Adds words whose grammar is not known. One that follows an option counts as its value and as an operand.
    fn add_guesses(&mut self, words: &[&'c str]) {
        let mut open_option = None;
        let mut words = words.iter().copied();
        for word in words.by_ref().take_while(|word| *word != "--") {
            let guess = Options::guess(&[word]);
            if guess.operands.is_empty() {
                let given = guess.given().iter();
                self.options
                    .extend(given.map(|option| ([option.dashes, option.name].concat(), option.value)));
                open_option = Some(word).filter(|word| !word.contains('='));
            } else {
                self.operands.push(Operand { text: word, may_be_value: open_option.is_some() });
                self.options.extend(open_option.take().map(|name| (name.to_owned(), Some(word))));
            }
        }
        self.operands.extend(words.map(Operand::certain));
    }

    /// These arguments, then the same with the subcommand spelt in another way, as `run test` for `test`.
    pub fn forms(&self) -> impl Iterator<Item = Self> {
        let others = synonyms::subcommands(self.command).into_iter().map(|(replaced, words)| {
            let mut form = self.clone();
            let replaced = replaced.min(form.operands.len());
            form.operands.splice(..replaced, words.split_whitespace().map(Operand::certain));
            form
        });
        std::iter::once(self.clone()).chain(others)
    }

    /// The flag, if one is given, with which the command only tells what it is or would do.
    pub fn idle_flag(&self) -> Option<&'static str> {
        let is_given = |name: &str| self.spellings(name).any(|spelling| self.command.has_option(spelling));
        if is_given("--help") {
            Some("--help")
        } else if self.operands.is_empty() && is_given("--version") {
            // With operands it names the version to install.
            Some("--version")
        } else if self.command.program == "git" && is_given("--dry-run") {
            Some("--dry-run")
        } else {
            None
        }
    }

    /// The places at which the next operand may stand: `first`, and those past any possible values.
    pub fn places_from(&self, first: usize) -> impl Iterator<Item = usize> {
        let skipped = self.operands.iter().skip(first).take_while(|operand| operand.may_be_value).count();
        first..=first + skipped
    }

    pub fn has_operand(&self, at: usize, globs: &[Glob]) -> bool {
        self.operands.get(at).is_some_and(|operand| globs.iter().any(|glob| glob.matches(operand.text)))
    }

    pub fn has_end_of_options(&self) -> bool {
        self.command.spelling().any(|word| word == "--")
    }

    /// Whether `flag` is given, or all its letters are if it is a bundle.
    pub fn has_flag(&self, flag: &Flag) -> bool {
        if self.has_option(&flag.name, flag.value.as_ref()) {
            return true;
        }
        let letters = flag.name.literal().and_then(|name| name.strip_prefix('-')).unwrap_or_default();
        let is_bundle = letters.len() > 1 && letters.chars().all(|letter| letter.is_ascii_alphanumeric());
        let has_letter = |letter| self.has_option(&Glob::new(&format!("-{letter}")), None);
        is_bundle && flag.value.is_none() && letters.chars().all(has_letter)
    }

    /// Whether the option is given in any spelling, and with `value` if there is one.
    pub fn has_option(&self, name: &Glob, value: Option<&Glob>) -> bool {
        let is_named = |given: &str| {
            self.spellings(given).any(|spelling| name.matches(spelling))
                || (synonyms::takes_any_dashes(&self.command.program) && name.matches(&other_dashes(given)))
        };
        let mut values = self.options.iter().filter(|(given, _)| is_named(given)).map(|(_, value)| *value);
        match (value, values.next_back()) {
            (Some(glob), last) => values.chain(last).flatten().any(|given| glob.matches(given)),
            // `--force=false` turns the flag off.
            (None, Some(last)) => last != Some("false"),
            // The program's model may know more spellings.
            (None, None) => name.literal().is_some_and(|name| self.command.has_option(name)),
        }
    }

    /// `name`, and the other names of the same flag.
    pub fn spellings<'n>(&self, name: &'n str) -> impl Iterator<Item = &'n str> + use<'n> {
        let group = synonyms::group_of(name, self.same_flags);
        group.unwrap_or(name).split_whitespace()
    }
}

/// `--name` for `-name`, and the reverse.
fn other_dashes(name: &str) -> String {
    match name.strip_prefix("--") {
        Some(bare) => format!("-{bare}"),
        None => format!("-{name}"),
    }
}
