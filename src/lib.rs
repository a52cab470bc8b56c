//! The implementation of the `hookgate` binary. This library is not a stable interface;
//! `docs/architecture.md` says how its parts fit together.

pub mod cli;
pub mod env;
pub mod files;
pub mod git;
pub mod paths;
pub mod process;
pub mod settings;
pub mod shell;
pub mod terminal;
pub mod time;
