//! A user's description of a command: a program, then its first operands, then flags in any order.

mod arguments;
mod synonyms;
mod words;

use self::arguments::Arguments;
use self::words::{Flag, Glob, Word};
use super::{Command, pattern, text};

/// As in `git commit --no-verify` or `npm install|i`.
#[derive(Clone, Debug)]
pub struct RunPattern<'a> {
    /// The programs' file names.
    programs: Vec<&'a str>,
    words: Vec<Word>,
}

impl<'a> RunPattern<'a> {
    /// The error says what is wrong with `text`.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let words = words::split(text)?;
        let Some((program, arguments)) = words.split_first() else {
            return Err("it names no program".to_owned());
        };
        let programs = words::programs(program)?;
        let words = words::arguments(arguments)?;
        Ok(Self { programs, words })
    }

    pub fn matches(&self, command: &Command) -> bool {
        if !self.programs.iter().any(|wanted| is_program(wanted, &command.program)) {
            return false;
        }
        // A program's name alone stands for every start of it.
        if self.words.is_empty() {
            return true;
        }
        let arguments = Arguments::of(command);
        if arguments.idle_flag().is_some_and(|flag| !self.names_flag(flag, &arguments)) {
            return false;
        }
        arguments.forms().any(|form| fits(&self.words, &form, 0))
    }

    /// Whether the pattern itself asks for the flag `name`.
    fn names_flag(&self, name: &str, arguments: &Arguments) -> bool {
        let is_named = |flag: &Flag| arguments.spellings(name).any(|spelling| flag.name.matches(spelling));
        self.words.iter().any(|word| matches!(word, Word::Flag(flags) if flags.iter().any(is_named)))
    }
}

fn is_program(wanted: &str, program: &str) -> bool {
    wanted == program
        || (wanted.contains('*') && pattern::matches(wanted, program) && text::is_known(program))
        || synonyms::is_other_name(program, wanted)
}

/// Whether the command has all of `words`, with their operands from the place `next` on.
fn fits(words: &[Word], arguments: &Arguments, next: usize) -> bool {
    match words {
        [] => true,
        [Word::Operand(globs), rest @ ..] => {
            let mut places = arguments.places_from(next);
            places.any(|at| arguments.has_operand(at, globs) && fits(rest, arguments, at + 1))
        }
        [Word::EndOfOptions, rest @ ..] => arguments.has_end_of_options() && fits(rest, arguments, next),
        // A word after a flag is its value, as in `-n prod`, or else the next operand, as in `-rf dist`.
        [Word::Flag(flags), Word::Operand(values), rest @ ..] if has_value(flags, values, arguments) => {
            fits(rest, arguments, next)
        }
        [Word::Flag(flags), rest @ ..] => {
            flags.iter().any(|flag| arguments.has_flag(flag)) && fits(rest, arguments, next)
        }
    }
}

/// Whether one of `flags` is given one of `values`.
fn has_value(flags: &[Flag], values: &[Glob], arguments: &Arguments) -> bool {
    let mut open = flags.iter().filter(|flag| flag.value.is_none());
    open.any(|flag| values.iter().any(|value| arguments.has_option(&flag.name, Some(value))))
}
