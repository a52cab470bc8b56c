//! The command line. Each command has a file that parses, calls and prints.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::env::Env;

/// How the process ends. Claude Code blocks on any status 2, so only a guard may give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    Refused = 2,
    Usage = 64,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

#[derive(Parser)]
#[command(version, about)]
struct Cli {}

pub fn run(_env: &Env, args: Vec<OsString>) -> Exit {
    match Cli::try_parse_from(args) {
        Ok(Cli {}) => Exit::Done,
        Err(error) => {
            error.print().ok();
            if error.use_stderr() { Exit::Usage } else { Exit::Done }
        }
    }
}
