//! `hookgate abandon`: ends a run. Its files and commits stay.

use anyhow::Result;

use super::Exit;
use super::target::{self, Workspace};
use crate::env::Env;
use crate::ledger::{Entry, Journal, RunChange};
use crate::pipeline::state::Status;
use crate::pipeline::store::LockedState;

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let run = args.unfinished_run(&project, env)?;
    let mut stored = LockedState::open(&run.workspace)?;
    stored.state.status = Status::Abandoned;
    stored.save(env.now)?;
    // The state alone ends the run, so a broken ledger must not stand in the way.
    Journal::record(&project, env.now, vec![Entry::Run(run.id.clone(), RunChange::Ended)]).ok();
    let message = format!("Abandoned {}. Its files and commits are kept.", run.name());
    target::announce_override(&project, env, "abandon", Some(&run), message);
    Ok(Exit::Done)
}
