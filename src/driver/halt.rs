//! Halting a run, for the engine, the guards and `hookgate halt` alike.

use anyhow::Result;

use crate::base::time::Time;
use crate::ledger::Ledger;
use crate::pipeline::halt::{Halt, HaltReason};
use crate::pipeline::run::Run;

/// Halts `run` by writing its `halt.json`, and gives that record. The caller announces and logs it, each to
/// its own audience.
pub fn halt(run: &Run, reason: &HaltReason, ledger: &Ledger, now: Time) -> Result<Halt> {
    let halt = Halt::describe(run, reason, ledger.last_output(&run.id), now);
    halt.write(&run.workspace)?;
    Ok(halt)
}
