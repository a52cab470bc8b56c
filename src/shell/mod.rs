//! Command text in, effects out.
//!
//! `syntax` turns text into a tree, `machine` walks it as a shell would, and `programs` says what each
//! program does with its arguments. Only `disk` looks at the world.

mod budget;
mod disk;
mod effect;
mod machine;
mod options;
mod pattern;
mod programs;
mod syntax;
mod text;

use std::path::Path;

pub use effect::{Effect, HistoryChange, Invocation, Repo, TOO_LARGE, UNKNOWN_PART, Write, WriteKind};
pub use syntax::outline;

use crate::sys::env::Env;

/// What `command` would do if a shell ran it in `cwd`, a resolved path. Nothing is executed.
pub fn effects(command: &str, cwd: &Path, env: &Env) -> Vec<Effect> {
    let budget = budget::Budget::new();
    machine::Machine::new(env, &budget).analyse(command, cwd)
}
