mod before;
pub mod ending;
mod failure;
mod owed;

use self::failure::Failure;
use crate::base::words::some_of;
use crate::config::Mode;
use crate::ledger::{Attempts, SessionChange};
use crate::rules::event::Event;
use crate::rules::{
    Audience, Decision, GateJob, GateRequest, GateResult, Judged, Rule, RuleId, Severity, Situation,
};

pub const RULE: Rule = Rule {
    id: RuleId("gate"),
    doc: "\
An agent that has changed something cannot finish, or push, while the gate fails.

hookgate reads the work tree before a turn's first call that may write, and again on Stop and SubagentStop.
If the agent's calls have changed it, the fixes and then the checks that are due run, and a failure sends the
same agent back. A phase that names a gate is gated whatever has changed. `gate.before` says whether
`git push` and `git commit` wait for the gate too.

Attempt `max_iterations` is announced as the last. When it fails too, the agent may stop, the user and the
parent are told that the work is not green, and a run is halted. A typed prompt or `resume` starts a fresh
count. A subagent is not gated while siblings are changing its work tree, but the main agent answers for all.

A turn that changed nothing is never held. If an earlier one was cut short, the user is told once which of
its changes are unproved. `hookgate allow gate` lets one failure through, and `hookgate pause` all of them.",
    switchable: true,
    allowable: true,
    in_force: |run, situation| situation.config().gate.is_on() && owed::gate_in(run).is_some(),
    check,
    ..Rule::DEFAULT
};

/// Whether the session's changes are followed. They still are when its own call has taken the config away.
pub fn follows_changes(situation: &Situation) -> bool {
    RULE.mode(situation.config()) != Mode::Off
        && (situation.config().gate.is_on() || situation.probe.is_followed())
}

fn check(situation: &Situation, out: &mut Decision) {
    if !situation.config().gate.is_on() {
        return;
    }
    match situation.facts.event {
        Event::BeforeTool(_) => before::check(situation, out),
        Event::Typed => forget_failures(situation, out),
        Event::Stop { .. } if situation.waits_for_agents() => {}
        Event::Stop { .. } | Event::AgentStop(..) => check_ending(situation, out),
        _ => {}
    }
}

fn check_ending(situation: &Situation, out: &mut Decision) {
    let Some(results) = results_of(owed::at_ending(situation), situation, out) else { return };
    for judged in results {
        report_side_effects(judged, situation, out);
    }
    if let Some(failure) = Failure::among(results) {
        return failure.answer(situation, out);
    }
    forget_failures(situation, out);
    let proofs = results.iter().map(|judged| &judged.outcome.proof).filter(|proof| !proof.is_empty());
    if let Some(first) = results.first().filter(|_| proofs.clone().next().is_some()) {
        let result = format!("gate: {}", first.outcome.colour);
        let verdict = out.say(Severity::Note, format!("{result}: {}", some_of(proofs, 3)));
        verdict.only_for(Audience::User).log_as(result);
    }
}

/// What came of `jobs`; `None` while they have yet to be run.
fn results_of<'a>(jobs: Vec<GateJob>, situation: &Situation<'a>, out: &mut Decision) -> Option<&'a [Judged]> {
    match situation.probe.gate_result() {
        GateResult::Judged(results) => Some(results),
        GateResult::NotRun if jobs.is_empty() => Some(&[]),
        GateResult::NotRun => {
            out.gate_request = Some(GateRequest { rule: RULE.id, jobs });
            None
        }
    }
}

/// What the user should know whether or not the gate passes.
fn report_side_effects(judged: &Judged, situation: &Situation, out: &mut Decision) {
    for failure in &judged.fix_failures {
        out.warn(format!("gate: {failure}")).once_per(failure).log_as("gate: a fix failed");
    }
    let lost = &judged.outcome.lost_tests;
    if !lost.is_empty() {
        let headline = format!("Since the last gate, {}", some_of(lost, 10));
        let verdict = out.warn(headline).log_as("gate: tests that ran before no longer do");
        // The gate goes on reporting them until a turn ends green, which is when the user looks.
        if situation.facts.caller.agent.is_some() || !judged.has_passed() {
            verdict.once_per(lost);
        }
    }
}

fn forget_failures(situation: &Situation, out: &mut Decision) {
    let agent = &situation.facts.caller.agent;
    if situation
        .session
        .is_some_and(|session| session.attempts.iter().any(|attempts| attempts.agent == *agent))
    {
        out.record(SessionChange::Attempts(Attempts { agent: agent.clone(), ..Attempts::default() }));
    }
}
