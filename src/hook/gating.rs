//! Running the gate that a rule asks for. This is the slow part of a hook call, which `explain` leaves out.

use anyhow::Result;

use super::disk_probe::DiskProbe;
use crate::gate;
use crate::ledger::log::{self, LogRecord};
use crate::rules::{Facts, GateRequest};
use crate::sys::env;

/// Leaves the result with the probe, for the next decision.
pub fn run(request: &GateRequest, probe: &DiskProbe) {
    let outcome = judge(request, probe).unwrap_or_else(|error| {
        probe.memo.warn(format!("the gate did not run: {error:#}"));
        None
    });
    probe.memo.gate_outcome.get_or_init(|| outcome);
}

/// `None` if there turns out to be nothing to judge.
fn judge(request: &GateRequest, probe: &DiskProbe) -> Result<Option<gate::GateRun>> {
    let mut gate = probe.gate();
    gate.workspace = request.run.as_ref().map(|run| run.workspace.as_path());
    let tree = gate.tree()?;
    if request.unless == Some(tree.hash()) {
        return Ok(None);
    }
    note(request, probe.facts, log::Outcome::Running, &[]);
    let outcome = gate.run_on(&tree, request.colour)?;
    let metrics = [("duration_ms", outcome.duration_ms), ("reused", outcome.reused.into())];
    note(request, probe.facts, log::Outcome::of_check(outcome.fault.is_none()), &metrics);
    Ok(Some(outcome))
}

fn note(request: &GateRequest, facts: &Facts, outcome: log::Outcome, metrics: &[(&str, u64)]) {
    if facts.manual {
        return;
    }
    let record = LogRecord {
        session: facts.caller.session.clone(),
        run: request.run.as_ref().map(|run| run.id.clone()),
        metrics: metrics.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect(),
        ..LogRecord::new(env::now(), request.rule.name(), outcome, request.colour.to_string())
    };
    log::append(&facts.project, &[record]).ok();
}
