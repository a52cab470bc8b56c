//! `hookgate approve`: a person passes the checkpoint at which a run waits.

use anyhow::Result;

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::driver::Driver;
use crate::ledger::{LedgerEntry, RunChange};
use crate::sys::env::Env;
use crate::sys::terminal::say;

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut driver = Driver::open(args.unfinished_run(&project, env)?, &project, env)?;
    let phase = driver.run.state.current_phase.clone();
    let waited = RunChange::WaitedSince(driver.run.modified.min(env.now));
    driver.advance(|engine| engine.approve())?;
    driver.record(LedgerEntry::Run(driver.run.id.clone(), waited));
    target::tell(&driver, say);
    let message = format!("Approved {phase} of {}. Go on with /pipeline.", driver.run.name());
    target::announce_override(&project, env, "approve", Some(&driver.run), message);
    Ok(Exit::Done)
}
