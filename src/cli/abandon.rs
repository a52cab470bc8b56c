//! `hookgate abandon`: ends a run. Its files and commits stay.

use anyhow::{Context, Result};

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::delivery::Delivery;
use crate::formats::json::NewerVersion;
use crate::ledger::{Journal, Ledger, LedgerEntry, RunChange};
use crate::pipeline::discovery;
use crate::pipeline::run::{STATE_FILE, read_state};
use crate::pipeline::state::Status;
use crate::pipeline::store::LockedState;
use crate::sys::env::Env;
use crate::sys::files;

pub fn run(args: &Workspace, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let workspace = discovery::chosen_workspace(&project, args.workspace.as_deref(), env.now)?;
    if let Some(fault) = read_state(&workspace).err().filter(|fault| !fault.is::<NewerVersion>()) {
        let kept = files::set_aside(&workspace.join(STATE_FILE)).with_context(|| format!("{fault:#}"))?;
        let name = project.shown(&workspace);
        let kept = project.shown(&kept);
        let message = format!("Abandoned {name}. Its state could not be read, and is kept as {kept}.");
        target::announce_override(&project, env, "abandon", None, message);
        return Ok(Exit::Done);
    }
    let run = args.run_to_rescue(&project, env)?;
    let mut stored = LockedState::open(&run.workspace)?;
    stored.state.status = Status::Abandoned;
    stored.save(env.now)?;
    // The state alone ends the run, so a broken ledger must not stand in the way.
    Journal::record(&project, env.now, vec![LedgerEntry::Run(run.id.clone(), RunChange::Ended)]).ok();
    Delivery::new(&run, &project, &Ledger::default(), env).close(Vec::new()).ok();
    let message = format!("Abandoned {}. Its files and commits are kept.", run.name());
    target::announce_override(&project, env, "abandon", Some(&run), message);
    Ok(Exit::Done)
}
