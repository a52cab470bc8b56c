//! `hookgate resume`: lifts a pause or a halt, with a fresh budget.

use anyhow::Result;

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::driver::Driver;
use crate::ledger::{Journal, LedgerEntry, RunChange};
use crate::pipeline::discovery::{Cache, Runs};
use crate::pipeline::halt::Halt;
use crate::pipeline::run::{Owner, Run};
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::warn;

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    if args.workspace.is_none() && resume_gate(&project, env)? {
        return Ok(Exit::Done);
    }
    let mut driver = Driver::open(args.run_to_rescue(&project, env)?, &project, env)?;
    if driver.run.owner == Owner::Hookgate && driver.run.pipeline_fault.is_none() {
        driver.change(|engine| engine.resume())?;
        if driver.run.halt.as_ref().is_some_and(|halt| !halt.doubts_the_work()) {
            driver.change(|engine| engine.take_passed_nodes())?;
        }
    }
    let run = &driver.run;
    // A broken ledger must not keep a run halted.
    renew_budget(run, &project, env).unwrap_or_else(|error| warn(&format!("{error:#}")));
    Halt::lift(&run.workspace)?;
    let message = format!("Resumed {} at {}, with a fresh budget.", run.name(), run.state.current_phase);
    target::announce_override(&project, env, "resume", Some(run), message);
    Ok(Exit::Done)
}

/// Lifts a pause of the gate, or with no run to resume gives it a fresh count. Says whether it has.
fn resume_gate(project: &Project, env: &Env) -> Result<bool> {
    let is_paused = Journal::read(project, env.now).is_ok_and(|journal| journal.ledger.gate_is_paused);
    let runs = Runs::find(project, env.now, Cache::Update);
    let is_meant = is_paused || (project.config.gate.is_on() && runs.unfinished.is_empty());
    if is_meant {
        Journal::record(project, env.now, vec![LedgerEntry::GateResumed])?;
        let rest = if runs.unfinished.is_empty() { "" } else { " To resume a run as well, type this again." };
        target::announce_override(
            project,
            env,
            "resume",
            None,
            format!("The gate is on, with a fresh count.{rest}"),
        );
    }
    Ok(is_meant)
}

pub fn renew_budget(run: &Run, project: &Project, env: &Env) -> Result<()> {
    let baselines = run.state.all_retries().map(|retries| (retries.name, retries.count)).collect();
    Journal::record(
        project,
        env.now,
        vec![LedgerEntry::Run(run.id.clone(), RunChange::Resumed { baselines })],
    )
}
