//! Which gates an agent owes when it stops.

use super::RULE;
use crate::config::Check;
use crate::duty::{Change, Debt, Focus, Unrecorded};
use crate::gate::Colour;
use crate::ledger::agents::Agent;
use crate::pipeline::gating::PhaseGate;
use crate::pipeline::run::Run;
use crate::project::Root;
use crate::rules::event::Event;
use crate::rules::guards::stop;
use crate::rules::{GateJob, Situation};

/// The gate that the run's phase in progress ends with.
pub fn gate_in(run: &Run) -> Option<PhaseGate> {
    let phase = run.phase_in_progress().filter(|_| run.halt.is_none())?;
    run.pipeline.gate_of(phase, run.owner)
}

/// The debts that bear on the agent which stops.
pub fn debts<'a>(situation: &Situation<'a>) -> &'a [Debt] {
    match &situation.facts.caller.agent {
        Some(agent) => situation.probe.debts(Focus::Agent(agent)),
        None => situation.probe.debts(Focus::Untold),
    }
}

pub fn at_ending(situation: &Situation) -> Vec<GateJob> {
    if situation.own_runs().next().is_none() {
        return if situation.ledger.gate_is_paused { Vec::new() } else { for_changes(situation) };
    }
    let gated = situation.runs_under(&RULE).find_map(|run| Some((run, gate_in(run)?)));
    gated.map(|(run, gate)| in_run(run, gate, situation)).unwrap_or_default()
}

/// The checks that depend on any of `names`.
pub fn checks_for(names: &[&String], situation: &Situation) -> Vec<Check> {
    let mut checks = situation.config().gate.checks();
    checks.retain(|check| names.iter().any(|name| check.depends_on(name.as_bytes())));
    checks
}

/// The session's files that some check depends on, and that `revision` has in a version which is untested.
pub fn unproved_in(root: &Root, revision: &str, situation: &Situation) -> Vec<String> {
    let mut names = situation.probe.unproved_in(root, revision);
    names.retain(|name| !checks_for(&[name], situation).is_empty());
    names
}

/// Whether the agent was at work when hookgate was upgraded.
pub fn has_unrecorded_edit(situation: &Situation) -> bool {
    let mut all = situation.session.into_iter().flat_map(|session| &session.attempts);
    all.any(|attempts| attempts.agent == situation.facts.caller.agent && attempts.has_unrecorded_edit())
}

fn for_changes(situation: &Situation) -> Vec<GateJob> {
    if has_unrecorded_edit(situation) {
        return vec![GateJob::green(&situation.facts.project.gate_root(), situation.config().gate.checks())];
    }
    debts(situation).iter().filter_map(|debt| job_for(debt, situation)).collect()
}

fn job_for(debt: &Debt, situation: &Situation) -> Option<GateJob> {
    let agent = &situation.facts.caller.agent;
    // The main agent answers for its subagents, whether they were let go, were excused or died.
    let is_own =
        |change: &Change| if agent.is_some() { change.is_by(agent) } else { change.in_turn.is_some() };
    let is_unrecorded = debt.unrecorded == Some(Unrecorded::ThisTurn);
    if !is_unrecorded && !debt.changes.0.values().any(is_own) {
        return None;
    }
    let due = debt.changes.names(|change| is_own(change) || (agent.is_none() && !change.is_told));
    let checks = match is_unrecorded {
        _ if is_excused(debt, situation) => Vec::new(),
        true => situation.config().gate.checks(),
        false => checks_for(&due, situation),
    };
    let mut to_fix = debt.changes.names(|change| is_own(change) && change.may_be_fixed());
    to_fix.retain(|name| situation.config().gate.is_fixed(name.as_bytes()));
    let to_fix = Vec::from_iter(to_fix.into_iter().cloned());
    (!checks.is_empty() || !to_fix.is_empty())
        .then(|| GateJob { to_fix, ..GateJob::green(&debt.root, checks) })
}

fn in_run(run: &Run, gate: PhaseGate, situation: &Situation) -> Vec<GateJob> {
    let here = situation.facts.project.gate_root();
    let debt_here = debts(situation).iter().find(|debt| debt.root.path == here.path);
    let mut jobs = for_changes(situation);
    let has_job_here = jobs.iter().any(|job| job.root.path == here.path);
    if gate.is_named && !has_job_here && !is_bystander(run, situation) {
        jobs.push(GateJob::green(&here, Vec::new()));
    }
    let is_excused_here = debt_here.is_some_and(|debt| is_excused(debt, situation));
    for job in &mut jobs {
        if job.root.path == here.path && !is_excused_here {
            job.run = Some((run.clone(), gate));
        } else if gate.colour == Colour::Red {
            job.checks.clear();
        }
        let frozen = situation.probe.frozen_tests(run);
        job.to_fix.retain(|name| !frozen.contains_key(name));
    }
    jobs
}

/// Whether an agent that has changed nothing has no part in the phase's work.
fn is_bystander(run: &Run, situation: &Situation) -> bool {
    match situation.facts.event.report() {
        Some(_) => {
            only_reads(situation) || situation.agent().is_some_and(|agent| agent.profile.parent.is_some())
        }
        None => situation.facts.caller.agent.is_none() && stop::is_released(situation, run),
    }
}

fn only_reads(situation: &Situation) -> bool {
    situation.facts.event.report().is_some_and(|report| situation.facts.client.only_reads(&report.agent_type))
}

/// Whether a subagent's failure might well be another agent's doing, or one that it has no tools to mend.
fn is_excused(debt: &Debt, situation: &Situation) -> bool {
    let (facts, Event::AgentStop(..)) = (situation.facts, &situation.facts.event) else { return false };
    let mut in_turn = debt.changes.0.values().filter_map(|change| change.in_turn.as_ref());
    if only_reads(situation) && !in_turn.any(|change| change.named_by.contains(&facts.caller.agent)) {
        return true;
    }
    let parent = situation.agent().and_then(|agent| agent.profile.parent.as_ref());
    let is_busy_sibling = |other: &Agent| {
        let author = Some(other.id.clone());
        ![facts.caller.agent.as_ref(), parent].contains(&author.as_ref())
            && !facts.client.only_reads(&other.profile.agent_type)
            && (debt.busy.contains(&author) || debt.changes.0.values().any(|change| change.is_by(&author)))
    };
    situation.agents().running(facts.now).any(is_busy_sibling)
}
