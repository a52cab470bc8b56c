//! `hookgate resume`: lifts a pause or a halt, with a fresh budget.

use anyhow::Result;

use super::Exit;
use super::target::{self, Workspace};
use crate::env::Env;
use crate::ledger::{Entry, Journal, RunChange};
use crate::pipeline::halt::Halt;

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let run = args.unfinished_run(&project, env)?;
    let baselines = run.all_retries().map(|retries| (retries.name, retries.count)).collect();
    Journal::record(&project, env.now, vec![Entry::Run(run.id.clone(), RunChange::Resumed { baselines })])?;
    Halt::lift(&run.workspace)?;
    let message = format!("Resumed {} at {}, with a fresh budget.", run.name(), run.state.current_phase);
    target::announce_override(&project, env, "resume", Some(&run), message);
    Ok(Exit::Done)
}
