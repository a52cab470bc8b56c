//! Running the gates that a rule asks for. This is the slow part of a hook call, which `explain` leaves out.

use anyhow::Result;

use super::disk_probe::DiskProbe;
use crate::gate::{Colour, fix};
use crate::ledger::log::{self, LogRecord};
use crate::rules::event::Event;
use crate::rules::{Facts, GateJob, GateRequest, Judged, RuleId};
use crate::sys::env;
use crate::tree::Tree;

/// Leaves the results with the probe, for the next decision. It stops at the first work tree that fails.
pub fn run(request: GateRequest, probe: &DiskProbe) {
    let mut results: Vec<Judged> = Vec::new();
    for job in request.jobs {
        match judge(job, request.rule, probe) {
            Ok(judged) => results.push(judged),
            Err(error) => probe.memo.warn(format!("the gate did not run: {error:#}")),
        }
        if !results.iter().all(Judged::has_passed) {
            break;
        }
    }
    probe.memo.gate_results.get_or_init(|| results);
}

fn judge(mut job: GateJob, rule: RuleId, probe: &DiskProbe) -> Result<Judged> {
    let config = &probe.facts.config().gate;
    let fixes = !job.to_fix.is_empty() && !probe.facts.manual;
    let fix_failures = if fixes { fix::run(config, &job.root.path, &job.to_fix) } else { Vec::new() };

    let run = job.run.clone();
    let mut gate = probe.gate(&job.root);
    gate.tells_user = matches!(probe.facts.event, Event::Stop { .. });
    let fresh: Tree;
    let tree = match probe.tree_seen(&job.root).filter(|_| !fixes) {
        Some(tree) => tree,
        None => {
            fresh = probe.duty().map_or_else(|| gate.tree(), |duty| duty.look_again(&job.root))?;
            &fresh
        }
    };
    let mut colour = Colour::Green;
    if let Some((run, wanted)) = &run {
        job.checks.extend(run.due_checks(*wanted, config, tree));
        (gate.workspace, colour) = (Some(run.workspace.as_path()), wanted.colour);
    }
    gate.run_only(&job.checks, tree);
    job.checks = gate.checks.clone();

    let note = |outcome, metrics: &[_]| note(&job, rule, colour, probe.facts, outcome, metrics);
    note(log::Outcome::Running, &[]);
    let outcome = gate.run_on(tree, colour)?;
    let metrics = [("duration_ms", outcome.duration_ms), ("reused", outcome.reused.into())];
    note(log::Outcome::of_check(outcome.fault.is_none()), &metrics);
    Ok(Judged { job, outcome, fix_failures })
}

fn note(
    job: &GateJob,
    rule: RuleId,
    colour: Colour,
    facts: &Facts,
    outcome: log::Outcome,
    metrics: &[(&str, u64)],
) {
    if facts.manual || job.checks.is_empty() {
        return;
    }
    let record = LogRecord {
        session: facts.caller.session.clone(),
        run: job.run.as_ref().map(|(run, _)| run.id.clone()),
        metrics: metrics.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect(),
        ..LogRecord::new(env::now(), rule.name(), outcome, colour.to_string())
    };
    log::append(&facts.project, &[record]).ok();
}
