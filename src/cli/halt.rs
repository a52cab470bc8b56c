//! `hookgate halt`: the kill switch.

use anyhow::Result;

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::driver;
use crate::ledger::Journal;
use crate::ledger::log::Outcome;
use crate::pipeline::halt::{Halt, HaltReason, RULE_NAME};
use crate::pipeline::run::Run;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: Workspace,
    /// Why, for the record
    #[arg(long, default_value = "user_cancel", allow_hyphen_values = true)]
    reason: String,
}

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let run = args.run.unfinished_run(&project, env)?;
    // The first reason is the one worth keeping.
    let halt = match &run.halt {
        Some(first) => first.clone(),
        None => halt_and_log(&run, &HaltReason::Requested(args.reason), &project, env)?,
    };
    say(&halt.announcement(&run));
    Ok(Exit::Done)
}

fn halt_and_log(run: &Run, reason: &HaltReason, project: &Project, env: &Env) -> Result<Halt> {
    let ledger = Journal::read(project, env.now).map(|journal| journal.ledger).unwrap_or_default();
    let halt = driver::halt(run, reason, &ledger, env.now)?;
    let message = format!("Halted {}: {}", run.name(), halt.reason);
    target::log(project, env, RULE_NAME, Outcome::Halted, Some(run), message);
    Ok(halt)
}
