//! Command text in, commands and their effects out.
//!
//! `syntax` turns text into a tree, `machine` walks it as a shell would, and `programs` says what each
//! program does with its arguments. Only `disk` looks at the world, and `search` when a rule asks it to.

mod analysis;
mod budget;
mod command;
mod disk;
mod effect;
mod git_state;
mod machine;
mod options;
mod pattern;
mod programs;
mod read;
mod run_pattern;
mod search;
mod steps;
mod syntax;
mod text;

use std::path::Path;

pub use analysis::Analysis;
pub use command::{Command, CommandId};
pub use effect::{Effect, HistoryChange, Repo, TOO_LARGE, UNKNOWN_PART, Write, WriteKind};
pub use programs::wrapped_command;
pub use read::{Extent, Read};
pub use run_pattern::RunPattern;
pub use search::{Search, SearchTool};
pub use steps::{Step, steps};
pub(crate) use syntax::outline;

use crate::sys::env::Env;

/// What `command` would do if a shell ran it in `cwd`, a resolved path. Nothing is executed.
pub fn analyse(command: &str, cwd: &Path, env: &Env) -> Analysis {
    let budget = budget::Budget::new();
    machine::Machine::new(env, &budget).analyse(command, cwd)
}

/// Like [`analyse`], and also what the command reads.
pub fn analyse_with_reads(command: &str, cwd: &Path, env: &Env) -> Analysis {
    let budget = budget::Budget::new();
    let mut machine = machine::Machine::new(env, &budget);
    machine.follows_reads = true;
    machine.analyse(command, cwd)
}
