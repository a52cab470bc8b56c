//! The state of one shell on one path through the command.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::shell::pattern::GlobOptions;
use crate::shell::text;

/// What is known of a command's exit status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShellStatus {
    #[default]
    Success,
    Failure,
    /// An ordinary program: it can fail, but the command is written for its success.
    Likely,
    /// A question whose answer is not known.
    Either,
}

impl ShellStatus {
    /// The status of a question with this answer, if it has a certain one.
    pub fn of(answer: Option<bool>) -> Self {
        answer.map_or(Self::Either, |yes| if yes { Self::Success } else { Self::Failure })
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::Likely | Self::Either => Self::Either,
        }
    }
}

/// Why the commands that follow are skipped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break(usize),
    Continue(usize),
    Return,
    Exit,
}

/// A shell variable.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Variable {
    /// One for a plain variable, none for one that is unset.
    pub values: Rc<Vec<String>>,
    pub exported: bool,
}

/// A shell's folder, variables and functions: all by which two paths can differ in what they go on to do.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ShellScope {
    pub cwd: Option<Rc<Path>>,
    pub variables: Rc<BTreeMap<String, Variable>>,
    /// `$0`, then the positional parameters.
    pub arguments: Rc<Vec<String>>,
    /// Each function's place in the machine's list of bodies.
    pub functions: Rc<BTreeMap<String, usize>>,
    /// The folders that `pushd` has saved.
    pub folders: Rc<Vec<String>>,
    /// What the running function's local variables hide.
    pub shadowed: Rc<BTreeMap<String, Option<Variable>>>,
    pub exits_on_error: bool,
    pub is_zsh: bool,
    /// Whether an unquoted variable stays one word, as it does in zsh.
    pub keeps_values_whole: bool,
    pub globs: GlobOptions,
}

/// One shell on one path through the command.
#[derive(Clone, Default)]
pub struct Shell {
    pub scope: ShellScope,
    pub status: ShellStatus,
    pub jump: Option<Jump>,
    /// This path is taken only if an ordinary program fails.
    pub unlikely: bool,
}

impl Shell {
    pub fn new(scope: ShellScope) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn with(self, status: ShellStatus) -> Self {
        Self { status, ..self }
    }

    /// What `set -e` does after a command.
    pub fn exit_on_error(&mut self) {
        if self.scope.exits_on_error && self.status == ShellStatus::Failure {
            self.jump.get_or_insert(Jump::Exit);
        }
    }

    /// This shell, if its last command can have had this outcome.
    pub fn assuming(&self, success: bool) -> Option<Self> {
        let outcome = ShellStatus::of(Some(success));
        let unlikely = self.unlikely || (self.status == ShellStatus::Likely && !success);
        (self.status != outcome.negated()).then(|| Self { status: outcome, unlikely, ..self.clone() })
    }

    /// Makes this path stand for `other` too, as far as their outcome goes.
    pub fn merge_outcome(&mut self, other: &Self) {
        let expected = |shell: &Self| {
            shell.unlikely || matches!(shell.status, ShellStatus::Success | ShellStatus::Likely)
        };
        if self.status != other.status {
            self.status =
                if expected(self) && expected(other) { ShellStatus::Likely } else { ShellStatus::Either };
        }
        self.unlikely &= other.unlikely;
    }
}

impl ShellScope {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.values.first().map(String::as_str)
    }

    /// A variable that the command itself has put into the environment.
    pub fn exported(&self, name: &str) -> Option<&str> {
        let variable = self.variables.get(name).filter(|variable| variable.exported)?;
        variable.values.first().map(String::as_str)
    }

    pub fn variable(&mut self, name: &str) -> &mut Variable {
        Rc::make_mut(&mut self.variables).entry(name.to_owned()).or_default()
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.set_all(name, vec![value.to_owned()]);
    }

    pub fn set_all(&mut self, name: &str, values: Vec<String>) {
        self.variable(name).values = Rc::new(values);
    }

    pub fn export(&mut self, name: &str, value: &str) {
        *self.variable(name) = Variable { values: Rc::new(vec![value.to_owned()]), exported: true };
    }

    /// Puts back a variable that was saved, or removes one that did not exist.
    pub fn restore(&mut self, name: &str, variable: Option<Variable>) {
        match variable {
            Some(variable) => *self.variable(name) = variable,
            None => drop(Rc::make_mut(&mut self.variables).remove(name)),
        }
    }

    pub fn positional(&self) -> &[String] {
        self.arguments.get(1..).unwrap_or_default()
    }

    pub fn set_positional(&mut self, values: &[&str]) {
        let name = self.arguments.first().cloned().unwrap_or_default();
        self.arguments =
            Rc::new([name].into_iter().chain(values.iter().map(|&value| value.to_owned())).collect());
    }

    /// This scope, for a program that starts in another folder.
    pub fn at(&self, cwd: Option<PathBuf>) -> Self {
        let mut scope = Self { cwd: cwd.map(Rc::from), ..self.clone() };
        scope.restore("PWD", None);
        scope
    }

    /// This scope, with the defaults of the shell in the file `program`.
    pub fn run_by(mut self, program: &str) -> Self {
        self.is_zsh = text::base_name(program).starts_with("zsh");
        self.keeps_values_whole = self.is_zsh;
        self.globs.recursive = self.is_zsh;
        self
    }

    /// Turns an option of `shopt` or `setopt` on or off, if it is one that is followed.
    pub fn set_option(&mut self, name: &str, is_on: bool) {
        match name.replace('_', "").to_lowercase().as_str() {
            "globstar" => self.globs.recursive = is_on || self.is_zsh,
            "dotglob" | "globdots" => self.globs.dots = is_on,
            "nullglob" => self.globs.may_be_empty = is_on,
            "shwordsplit" => self.keeps_values_whole = !is_on,
            _ => {}
        }
    }

    /// What a new shell inherits.
    pub fn child(&self, arguments: &[&str]) -> Self {
        let exported = self.variables.iter().filter(|(_, variable)| variable.exported);
        Self {
            cwd: self.cwd.clone(),
            variables: Rc::new(exported.map(|(name, variable)| (name.clone(), variable.clone())).collect()),
            arguments: Rc::new(arguments.iter().map(|&argument| argument.to_owned()).collect()),
            functions: self.functions.clone(),
            ..Self::default()
        }
    }
}
