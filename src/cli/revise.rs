//! `hookgate revise`: a person sends the work at a checkpoint back to its author.

use anyhow::Result;

use super::resume;
use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::driver::Driver;
use crate::sys::env::Env;

#[derive(clap::Args)]
pub struct Args {
    /// What to change, for the author to read
    note: Option<String>,
    #[command(flatten)]
    run: Workspace,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut driver = Driver::open(args.run.unfinished_run(&project, env)?, &project, env)?;
    driver.advance(|engine| engine.revise(args.note.as_deref()))?;
    let run = &driver.run;
    // Without a ledger the iteration guard counts nothing, so there is no budget to renew.
    resume::renew_budget(run, &project, env).ok();
    let message = format!("Sent {} back to {}. Go on with /pipeline.", run.name(), run.state.current_phase);
    target::announce_override(&project, env, "revise", Some(run), message);
    Ok(Exit::Done)
}
