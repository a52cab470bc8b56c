//! The command line. Each command has a file that parses, calls and prints.

mod completions;
mod init;
mod uninstall;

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
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add hookgate's hooks to Claude Code's settings
    Init(init::Args),
    /// Remove hookgate's hooks from Claude Code's settings
    Uninstall(uninstall::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

pub fn run(env: &Env, args: Vec<OsString>) -> Exit {
    match Cli::try_parse_from(args) {
        Ok(Cli { command }) => match command {
            Command::Init(args) => init::run(args, env),
            Command::Uninstall(args) => uninstall::run(args, env),
            Command::Completions(args) => completions::run(args),
        }
        .unwrap_or_else(|error| {
            crate::terminal::complain(&format!("hookgate: {error:#}"));
            Exit::Failed
        }),
        Err(error) => {
            error.print().ok();
            if error.use_stderr() { Exit::Usage } else { Exit::Done }
        }
    }
}
