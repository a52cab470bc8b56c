//! An abstract shell. It follows every path through a command that can be taken, and notes the effects.

mod braces;
mod builtins;
mod command;
mod condition;
mod downstream;
mod expand;
mod flow;
mod parameter;
mod reads;
mod shell;
mod streams;
mod zsh;

use std::path::Path;
use std::rc::Rc;

pub use self::condition::test;
use self::shell::Shell;
pub use self::shell::{ShellScope, ShellStatus};
use self::streams::Streams;
use super::analysis::Recorder;
use super::budget::Budget;
use super::disk::{Disk, PathChange, PathKind};
use super::syntax::{self, Flaw, Script, Statement};
use super::text::ANYTHING;
use super::{Analysis, CommandId, Effect, Write, WriteKind};
use crate::sys::env::Env;

/// How deep blocks, calls, scripts and wrappers may nest, all counted together.
const MAX_DEPTH: usize = 120;

/// The state that all paths through a command share: the disk, the streams and what has been found.
pub struct Machine<'a> {
    pub env: &'a Env,
    pub budget: &'a Budget,
    pub disk: Disk<'a>,
    pub streams: Streams,
    pub follows_reads: bool,
    pub(super) recorder: Recorder,
    /// The command that the last simple command's words started, which its redirections belong to.
    last_started: Option<CommandId>,
    functions: Vec<Rc<Statement>>,
    /// What `trap` has left for the end of the running shell.
    traps: Vec<String>,
    depth: usize,
    /// Whether a failure is being asked about, so that `set -e` ignores it.
    in_condition: bool,
    serial: usize,
}

impl<'a> Machine<'a> {
    pub fn new(env: &'a Env, budget: &'a Budget) -> Self {
        Self {
            env,
            budget,
            disk: Disk::new(budget),
            streams: Streams::default(),
            follows_reads: false,
            recorder: Recorder::default(),
            last_started: None,
            functions: Vec::new(),
            traps: Vec::new(),
            depth: 0,
            in_condition: false,
            serial: 0,
        }
    }

    /// Follows `command` from its start in `cwd`.
    pub fn analyse(mut self, command: &str, cwd: &Path) -> Analysis {
        let scope = ShellScope { cwd: Some(cwd.into()), ..ShellScope::default() }.child(&["bash"]);
        let scope = scope.run_by(&self.env.var("SHELL").unwrap_or_default());
        self.in_subshell(|machine| machine.run_text(command, Shell::new(scope)));
        if self.budget.refused() {
            self.unknown(super::TOO_LARGE);
        }
        let added_trees = std::mem::take(&mut self.disk.git.added_trees);
        let mut analysis = self.recorder.finish(self.disk.into_contents());
        analysis.added_trees = added_trees;
        analysis
    }

    /// Notes an effect of the running command.
    pub fn note(&mut self, effect: Effect) {
        self.recorder.note(effect);
    }

    /// Notes that something happens which the text does not show.
    pub fn unknown(&mut self, reason: &str) {
        self.note(Effect::Unknown(reason.to_owned()));
    }

    /// Notes that something runs which may make any file and print any text.
    pub fn may_do_anything(&mut self, reason: &str) {
        self.unknown(reason);
        self.disk.mark_uncertain(Path::new("/"));
        self.streams.print(ANYTHING);
    }

    /// Notes a write, which later parts of the command then see.
    pub fn write(&mut self, path: Option<&Path>, kind: WriteKind) {
        if let Some(effect) = self.apply_write(path, kind) {
            self.note(effect);
        }
    }

    /// Lets later parts of the command see a write, and gives its effect. Writing to a device has none.
    fn apply_write(&mut self, path: Option<&Path>, kind: WriteKind) -> Option<Effect> {
        let Some(path) = path else {
            return Some(Effect::Unknown("a write to a path that is not known".to_owned()));
        };
        match kind {
            _ if crate::sys::paths::is_device(path) => return None,
            WriteKind::File => self.disk.put(path, PathChange::File(ANYTHING.to_owned())),
            WriteKind::Folder => self.disk.put(path, PathChange::Folder),
            WriteKind::Remove => self.disk.put(path, PathChange::Gone),
            WriteKind::Within => {
                if self.disk.kind(path) == PathKind::Missing {
                    self.disk.put(path, PathChange::Folder);
                }
                self.disk.mark_uncertain(path);
            }
        }
        Some(Effect::Write(Write { path: path.to_owned(), kind }))
    }

    /// Notes a write that leaves the content as it is, such as a change of mode.
    pub fn note_write(&mut self, path: &Path, kind: WriteKind) {
        self.note(Effect::Write(Write { path: path.to_owned(), kind }));
    }

    /// A number for a name that must differ from all earlier ones.
    pub fn unique_number(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    /// Runs text in a shell of its own.
    pub fn run_script(&mut self, text: &str, scope: ShellScope) -> ShellStatus {
        self.in_subshell(|machine| machine.run_nested_text(text, Shell::new(scope)))
    }

    fn run_text(&mut self, text: &str, shell: Shell) -> Vec<Shell> {
        let scripts = syntax::parse_as(text, shell.scope.is_zsh);
        let mut shells = vec![shell];
        for Script { statements, flaw } in scripts {
            if let Some(flaw) = flaw {
                self.budget.check_limit(flaw != Flaw::PastLimits);
                self.unknown("a command that does not parse");
            }
            shells = self.sequence(&statements, shells);
        }
        shells
    }

    /// Runs text that the command itself produces or reads, of which there can be any amount.
    fn run_nested_text(&mut self, text: &str, shell: Shell) -> Vec<Shell> {
        match self.budget.affords(20 + text.len() / 8) {
            true => self.run_text(text, shell),
            false => self.run(&Statement::Unsupported, shell),
        }
    }

    /// Goes one level deeper, unless that is too deep.
    pub fn descend(&mut self) -> bool {
        let allowed = self.budget.check_limit(self.depth < MAX_DEPTH);
        if allowed {
            self.depth += 1;
        }
        allowed
    }

    /// Comes back from a [`Self::descend`] that was allowed.
    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}
