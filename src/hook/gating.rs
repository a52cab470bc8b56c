//! The facts about gates: running the one that is due, and what pre-tool must know of them.

use anyhow::Result;

use super::Inquiry;
use crate::env::Env;
use crate::gate::frozen::FrozenTests;
use crate::gate::{Colour, ContentHash, Gate, Outcome};
use crate::ledger::log::{self, Record};
use crate::pipeline::run::{Run, RunId};
use crate::rules::{Case, Facts, RuleId, changes, gate, gate_command};
use crate::shell::{self, Effect, Invocation};

/// The slow part of a hook call, which `explain` leaves out.
pub fn run_due(inquiry: &mut Inquiry) {
    let case = inquiry.case();
    let baseline = changes::needs_baseline(&case).then(|| gate_of(case.facts).fingerprint().ok()).flatten();
    let outcome = gate::due(&case).map(|due| run(&due, case.facts)).transpose();
    inquiry.facts.baseline = baseline;
    match outcome {
        Ok(outcome) => inquiry.facts.gate = outcome.flatten(),
        Err(error) => inquiry.facts.troubles.push(format!("the gate did not run: {error:#}")),
    }
}

fn gate_of(facts: &Facts) -> Gate<'_> {
    let mut gate = Gate::new(&facts.project, facts.project.gate_root());
    if facts.manual {
        gate.leave_no_trace();
    }
    gate
}

fn run(due: &gate::Due, facts: &Facts) -> Result<Option<Outcome>> {
    let note = |outcome, metrics: &[(&str, u64)]| {
        let record = Record::new(crate::env::now(), RuleId::Gate.name(), outcome, due.colour.to_string());
        let metrics = metrics.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect();
        let record = Record {
            session: facts.session.clone(),
            run: due.run.map(|run| run.id.clone()),
            metrics,
            ..record
        };
        log::append(&facts.project, Some(record).filter(|_| !facts.manual).as_slice()).ok();
    };
    let mut gate = gate_of(facts);
    if due.unless.is_some() && due.unless == Some(gate.fingerprint()?) {
        return Ok(None);
    }
    gate.workspace = due.run.map(|run| run.workspace.as_path());
    note(log::Outcome::Running, &[]);
    let outcome = gate.run(due.colour, !facts.manual)?;
    let result = if outcome.fault.is_none() { log::Outcome::Passed } else { log::Outcome::Failed };
    note(result, &[("duration_ms", outcome.duration_ms), ("reused", outcome.reused.into())]);
    Ok(Some(outcome))
}

/// The frozen tests that the call would change. One that has changed already may be put back.
pub fn frozen_hit(case: &Case) -> Result<Vec<(RunId, Vec<String>)>> {
    let facts = case.facts;
    let has_red = |run: &&Run| run.pipeline.phases.iter().any(|phase| phase.gate == Some(Colour::Red));
    let runs = case.own_runs().filter(has_red).filter(|_| facts.writes().next().is_some());
    let hit = |run: &Run| {
        let root = facts.project.gate_root().path;
        let is_hit = |(name, hash): &(String, ContentHash)| {
            let path = root.join(name);
            facts.writes().any(|write| write.hits(&path)) && ContentHash::of_file(&path) == Some(*hash)
        };
        let frozen = FrozenTests::read(&run.workspace)?.unwrap_or_default().frozen;
        Ok((run.id.clone(), frozen.into_iter().filter(is_hit).map(|(name, _)| name).collect()))
    };
    runs.map(hit).collect()
}

/// The programs that the gate's commands name themselves, if the agent may not run them.
pub fn invocations(case: &Case, env: &Env) -> Vec<Invocation> {
    let (facts, config) = (case.facts, &case.facts.config().gate);
    if facts.invocations().next().is_none() || !gate_command::is_forbidden(case) {
        return Vec::new();
    }
    let root = facts.project.gate_root().path;
    let of_command = |command: String| {
        shell::effects(&command, &root, env).into_iter().filter_map(move |effect| match effect {
            Effect::Run(invocation) if command.contains(&invocation.program) => Some(invocation),
            _ => None,
        })
    };
    config.green.iter().cloned().chain(config.red()).flat_map(of_command).collect()
}
