//! `hookgate pause`: turns a run's guards off until `resume`.

use anyhow::Result;

use super::Exit;
use super::target::{self, Workspace};
use crate::env::Env;
use crate::ledger::{Entry, Journal, RunChange};

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let run = args.unfinished_run(&project, env)?;
    Journal::record(&project, env.now, vec![Entry::Run(run.id.clone(), RunChange::Paused)])?;
    let message = format!("Paused {}. Its guards are off until `hookgate resume`.", run.name());
    target::announce_override(&project, env, "pause", Some(&run), message);
    Ok(Exit::Done)
}
