//! `hookgate pause`: turns a run's guards off until `resume`.

use anyhow::{Context, Result};

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::ledger::{Journal, LedgerEntry, RunChange};
use crate::sys::env::Env;

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let run = args.run_to_rescue(&project, env)?;
    Journal::record(&project, env.now, vec![LedgerEntry::Run(run.id.clone(), RunChange::Paused)])
        .context("a pause is kept in the ledger, though `hookgate abandon` needs none")?;
    let message = format!("Paused {}. Its guards are off until `hookgate resume`.", run.name());
    target::announce_override(&project, env, "pause", Some(&run), message);
    Ok(Exit::Done)
}
