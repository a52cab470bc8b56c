//! One command of a call, with its arguments in a form that does not depend on how they were spelt.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::options::{Options, Reading};
use super::text;

/// Ends each argument in [`Command::spelling`], since no argument of a real program can hold it.
const END_OF_ARGUMENT: char = '\0';

/// A command's place among those of its [`Analysis`](super::Analysis).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CommandId(pub(super) usize);

/// A program, a builtin or a script file that starts. All its text is expanded and unquoted, with
/// [`UNKNOWN_PART`](super::UNKNOWN_PART) for what cannot be known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub id: CommandId,
    /// The program's file name, without its folder.
    pub program: String,
    /// The arguments that are neither options nor their values. A wrapper's end with the command it wraps.
    pub operands: Vec<String>,
    pub cwd: Option<PathBuf>,
    /// Whether it changes nothing, apart from its redirections and the commands that it starts.
    pub only_reads: bool,
    /// Whether hookgate has a model of the program. It has none of a script file, or of `npm test` and its kin.
    pub is_modelled: bool,
    /// Whether it acts on the shell itself, as `cd` and `set` do.
    pub is_builtin: bool,
    /// The wrapper, shell or script that started it.
    pub(super) parent: Option<CommandId>,
    pub(super) reading: Reading,
    /// Each name, with its dashes, and its value.
    options: Vec<(String, Option<String>)>,
    /// The arguments as they were given, in one string to keep a long command small.
    spelling: String,
}

impl Command {
    /// Whether the option `name`, such as `-n` or `--green`, is given, alone or in a bundle.
    pub fn has_option(&self, name: &str) -> bool {
        self.options().any(|(given, _)| given == name)
    }

    /// The last value that the option `name` is given.
    pub fn option_value(&self, name: &str) -> Option<&str> {
        self.options().filter(|(given, _)| *given == name).filter_map(|(_, value)| value).last()
    }

    /// Each option's name and value, in order. A flag that is repeated is listed once.
    pub fn options(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.options.iter().map(|(name, value)| (name.as_str(), value.as_deref()))
    }

    /// The first operand.
    pub fn subcommand(&self) -> Option<&str> {
        self.operands.first().map(String::as_str)
    }

    /// Whether it is a package manager that may change what is installed.
    pub fn changes_packages(&self) -> bool {
        super::programs::changes_packages(self)
    }

    /// All operands, then all options' names and values.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let options = self.options().flat_map(|(name, value)| std::iter::once(name).chain(value));
        self.operands.iter().map(String::as_str).chain(options)
    }

    /// The arguments as they were given, for showing the command to someone.
    pub fn spelling(&self) -> impl Iterator<Item = &str> {
        self.spelling.split_terminator(END_OF_ARGUMENT)
    }

    /// A command whose model has not run yet, and which so far has changed nothing.
    pub(super) fn new(
        id: CommandId,
        parent: Option<CommandId>,
        file: &str,
        args: &[&str],
        cwd: Option<&Path>,
    ) -> Self {
        let mut spelling = String::new();
        for arg in args {
            spelling.push_str(arg);
            spelling.push(END_OF_ARGUMENT);
        }
        Self {
            id,
            program: text::as_reported(text::base_name(file)),
            operands: Vec::new(),
            cwd: cwd.map(Path::to_owned),
            only_reads: true,
            is_modelled: false,
            is_builtin: false,
            parent,
            reading: Reading::Whole,
            options: Vec::new(),
            spelling: text::into_reported(spelling),
        }
    }

    /// What is equal in two starts of the same command, as in the rounds of a loop.
    pub(super) fn identity(&self) -> impl Eq + std::hash::Hash {
        let cwd = self.cwd.as_deref().map(Path::as_os_str);
        (self.parent, &self.program, &self.spelling, cwd)
    }

    /// Takes the arguments from `parsed`, after a `subcommand` that was read separately.
    pub(super) fn set_arguments(&mut self, subcommand: Option<&str>, parsed: &Options) {
        let operands = subcommand.into_iter().chain(parsed.operands.iter().copied());
        self.operands = operands.map(text::as_reported).collect();
        self.reading = parsed.reading;
        self.options.clear();
        let mut flags = BTreeSet::new();
        for option in parsed.given() {
            if option.value.is_some() || flags.insert((option.dashes, option.name)) {
                let name = text::into_reported([option.dashes, option.name].concat());
                self.options.push((name, option.value.map(text::as_reported)));
            }
        }
    }
}
