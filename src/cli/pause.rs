//! `hookgate pause`: turns a run's guards off until `resume`, or outside a run the gate.

use anyhow::{Context, Result};

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::ledger::{Journal, LedgerEntry, RunChange};
use crate::pipeline::discovery::{Cache, Runs};
use crate::project::Project;
use crate::sys::env::Env;

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    if args.workspace.is_none() && project.config.gate.is_on() && !has_run_in_force(&project, env) {
        Journal::record(&project, env.now, vec![LedgerEntry::GatePaused])
            .context("a pause is kept in the ledger")?;
        let message = "Paused the gate. It holds no agent until `hookgate resume`.".to_owned();
        target::announce_override(&project, env, "pause", None, message);
        return Ok(Exit::Done);
    }
    let run = args.run_to_rescue(&project, env)?;
    Journal::record(&project, env.now, vec![LedgerEntry::Run(run.id.clone(), RunChange::Paused)])
        .context("a pause is kept in the ledger, though `hookgate abandon` needs none")?;
    let message = format!("Paused {}. Its guards are off until `hookgate resume`.", run.name());
    target::announce_override(&project, env, "pause", Some(&run), message);
    Ok(Exit::Done)
}

fn has_run_in_force(project: &Project, env: &Env) -> bool {
    let ledger = Journal::read(project, env.now).map(|journal| journal.ledger).unwrap_or_default();
    Runs::find(project, env.now, Cache::Update).unfinished.iter().any(|run| {
        let applies = run.why_not_live(env.now).is_none() || ledger.attached_to(&run.id).next().is_some();
        applies && !ledger.is_paused(&run.id)
    })
}
