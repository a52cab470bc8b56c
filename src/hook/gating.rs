//! The facts about gates: running the one that is due, and what pre-tool must know of them.

use anyhow::Result;

use super::Inquiry;
use crate::base::ids::RunId;
use crate::gate::frozen::FrozenTests;
use crate::gate::{Colour, ContentHash, Gate, Outcome};
use crate::ledger::log::{self, Record};
use crate::pipeline::run::Run;
use crate::rules::event::{Event, Tool};
use crate::rules::{Case, Facts, RuleId, changes, gate, gate_command};
use crate::shell::{self, Effect, Invocation};
use crate::sys::env::Env;

/// The slow part of a hook call, which `explain` leaves out.
pub fn run_due(inquiry: &mut Inquiry, env: &Env) {
    if !inquiry.facts.config().gate.is_on() {
        return;
    }
    let (case, mut gate) = (inquiry.case(), gate_of(&inquiry.facts));
    if gate.remembers_failures() && may_repair(case.facts, &gate, env) {
        gate.forget_failures();
    }
    let tree = if changes::needs_tree(&case) { gate.tree().ok() } else { None };
    let outcome = gate::due(&case).map_or(Ok(None), |due| {
        gate.workspace = due.run.map(|run| run.workspace.as_path());
        run(&gate, &due, case.facts)
    });
    inquiry.facts.tree = tree.map(|tree| tree.hash());
    match outcome {
        Ok(outcome) => inquiry.facts.gate = outcome,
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

/// Whether this event could end a failure without changing the tree's hash, as `npm install` can.
fn may_repair(facts: &Facts, gate: &Gate, env: &Env) -> bool {
    let Some(call) = facts.event.call() else {
        // A person, or a command in the background, has had time to act unseen.
        return matches!(facts.event, Event::Typed | Event::Notified(_) | Event::SessionStart(_));
    };
    match &call.tool {
        Tool::Edit(_) => !gate.accounts_for(facts.writes().map(|write| &write.path)),
        Tool::Shell(command) => {
            let effects = shell::effects(command, &facts.project.cwd, env);
            let written = effects.iter().filter_map(|effect| match effect {
                Effect::Write(write) => Some(&write.path),
                _ => None,
            });
            !(effects.iter().all(is_in_plain_sight) && gate.accounts_for(written))
        }
        Tool::Question => true,
        Tool::External => true,
        _ => false,
    }
}

fn is_in_plain_sight(effect: &Effect) -> bool {
    match effect {
        Effect::Run(invocation) => invocation.only_looks(),
        other => matches!(other, Effect::Write(_)),
    }
}

/// `None` if there turns out to be nothing to judge.
fn run(gate: &Gate, due: &gate::Due, facts: &Facts) -> Result<Option<Outcome>> {
    let tree = gate.tree()?;
    if due.unless == Some(tree.hash()) {
        return Ok(None);
    }
    note(due, facts, log::Outcome::Running, &[]);
    let outcome = gate.run_on(tree, due.colour)?;
    let metrics = [("duration_ms", outcome.duration_ms), ("reused", outcome.reused.into())];
    note(due, facts, log::Outcome::of_check(outcome.fault.is_none()), &metrics);
    Ok(Some(outcome))
}

fn note(due: &gate::Due, facts: &Facts, outcome: log::Outcome, metrics: &[(&str, u64)]) {
    if facts.manual {
        return;
    }
    let record = Record {
        session: facts.session.clone(),
        run: due.run.map(|run| run.id.clone()),
        metrics: metrics.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect(),
        ..Record::new(crate::sys::env::now(), RuleId::Gate.name(), outcome, due.colour.to_string())
    };
    log::append(&facts.project, &[record]).ok();
}

/// The frozen tests that the call would change. One that has changed already may be put back.
pub fn frozen_hit(case: &Case) -> Result<Vec<(RunId, Vec<String>)>> {
    if case.facts.writes().next().is_none() {
        return Ok(Vec::new());
    }
    let has_red = |run: &&Run| run.pipeline.phases.iter().any(|phase| phase.gate == Some(Colour::Red));
    case.own_runs().filter(has_red).map(|run| Ok((run.id.clone(), frozen_hit_in(run, case.facts)?))).collect()
}

fn frozen_hit_in(run: &Run, facts: &Facts) -> Result<Vec<String>> {
    let root = facts.project.gate_root().path;
    let mut frozen = FrozenTests::read(&run.workspace)?.unwrap_or_default().frozen;
    frozen.retain(|name, hash| {
        let path = root.join(name);
        facts.writes().any(|write| write.hits(&path)) && ContentHash::of_file(&path) == Some(*hash)
    });
    Ok(frozen.into_keys().collect())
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
