use super::changes::shift_of;
use super::event::Event;
use super::{Case, Decision, Level, Rule, RuleId, kill_switch, stop};
use crate::config::{Limit, Mode};
use crate::digest::Digest;
use crate::gate::{Colour, ContentHash, Fault};
use crate::ledger::{SessionChange, Shift};
use crate::pipeline::halt::Reason;
use crate::pipeline::run::Run;

pub const RULE: Rule = Rule {
    id: RuleId::Gate,
    name: "gate",
    doc: "\
An agent cannot finish while the gate's commands fail.

On Stop and SubagentStop, hookgate runs `gate.green` and sends the same agent back with the failure. In a
run, only the phases that name a gate are gated. Outside one, only a turn in which this agent changed
something is. A red phase passes if test files have changed and the tests ran and failed.

Attempt `max_iterations` is announced as the last. When it fails too, the agent may stop, the user and
the parent are told that the work is not green, and the run is halted. A typed prompt or `resume` starts
a fresh count.

A subagent is not gated while siblings are changing its work tree; the duty passes to its parent.",
    switchable: true,
    allowable: false,
    check,
};

/// The gate that this event calls for.
pub struct Due<'a> {
    pub colour: Colour,
    pub run: Option<&'a Run>,
    /// There is nothing to judge if the tree still has this content.
    pub unless: Option<ContentHash>,
}

pub fn due<'a>(case: &Case<'a>) -> Option<Due<'a>> {
    owed(case).filter(|_| !has_busy_siblings(case))
}

fn owed<'a>(case: &Case<'a>) -> Option<Due<'a>> {
    let facts = case.facts;
    let shift = shift_of(case, facts.agent.as_ref());
    let is_helper = match &facts.event {
        _ if !facts.config().gate.is_on() || facts.config().mode(RULE.id) == Mode::Off => return None,
        Event::Stop { background, .. } if !background.is_busy() => false,
        Event::AgentStop(report, _) => {
            super::only_reads(&report.agent_type)
                || case.agent().is_some_and(|agent| agent.brief.parent.is_some())
        }
        _ => return None,
    };
    if case.own_runs().next().is_none() {
        // Without a ledger nobody knows who changed what, so the tree is judged as it is.
        let is_unknown = facts.session.is_none() || (!facts.recording && !facts.manual);
        let unless = shift.baseline.filter(|_| !shift.has_edited());
        return (shift.may_have_changed() || is_unknown).then_some(Due {
            colour: Colour::Green,
            run: None,
            unless,
        });
    }
    case.own_runs().filter(|run| run.halt.is_none()).find_map(|run| {
        let is_answering = facts.agent.is_none() && stop::is_released(case, run);
        let is_bystander = (is_helper || is_answering) && !shift.has_edited();
        Some(Due {
            colour: run.phase_in_progress()?.gate.filter(|_| !is_bystander)?,
            run: Some(run),
            unless: None,
        })
    })
}

fn has_busy_siblings(case: &Case) -> bool {
    let (facts, Event::AgentStop(..)) = (case.facts, &case.facts.event) else { return false };
    let parent = case.agent().and_then(|agent| agent.brief.parent.as_ref());
    let siblings = case
        .agents()
        .running(facts.now)
        .filter(|other| Some(&other.id) != facts.agent.as_ref() && Some(&other.id) != parent);
    let mut siblings = siblings.filter(|other| !super::only_reads(&other.brief.agent_type));
    let shifts = case.session.map_or(&[][..], |session| &session.shifts);
    siblings.any(|other| {
        let in_this_tree =
            |shift: &Shift| shift.may_have_changed() && shift.tree == facts.project.gate_tree();
        shifts.iter().any(|shift| shift.agent.as_ref() == Some(&other.id) && in_this_tree(shift))
    })
}

fn check(case: &Case, out: &mut Decision) {
    let Some(Due { run, .. }) = owed(case) else { return };
    let shift = shift_of(case, case.facts.agent.as_ref());
    let done = SessionChange::Shift(Shift { agent: shift.agent.clone(), ..Shift::default() });
    match case.facts.gate.as_ref().map(|outcome| (outcome, &outcome.fault)) {
        Some((outcome, Some(fault))) if !has_busy_siblings(case) => {
            fail(outcome.colour, fault, shift, run, case, out)
        }
        None | Some((_, Some(_))) if has_busy_siblings(case) => {
            let parent = shift_of(case, case.agent().and_then(|agent| agent.brief.parent.as_ref()));
            let baseline = parent.baseline.or(shift.baseline);
            out.record(SessionChange::Shift(Shift {
                edited: parent.edited || shift.has_edited(),
                baseline,
                ..parent
            }));
            out.record(done);
        }
        _ if !shift.is_blank() => out.record(done),
        _ => {}
    }
}

fn fail(colour: Colour, fault: &Fault, shift: Shift, run: Option<&Run>, case: &Case, out: &mut Decision) {
    let most = case.limits(run).get(Limit::MaxIterations);
    let gate = Digest::of(&run.map(|run| (&run.id, &run.state.current_phase)));
    let attempt = match shift.gate == gate {
        _ if !case.facts.recording && case.facts.was_sent_back => most,
        true => (shift.failures + 1).min(most),
        false => 1,
    };
    let cause = fault.cause();
    if attempt < most {
        let last_call =
            (attempt + 1 == most).then(|| format!("[Guard] ⚠ Iteration {most}/{most} — final attempt\n"));
        let advice = format!(
            "{}\nThen end your turn, and the gate runs again.\n\n{}",
            fault.remedy(),
            fault.evidence()
        );
        out.block(format!("gate: not {colour}, attempt {attempt}/{most}: {cause}"))
            .about(run)
            .measure("attempt", attempt)
            .advise(last_call.unwrap_or_default() + &advice);
        return out.record(SessionChange::Shift(Shift { failures: attempt, gate, ..shift }));
    }
    let whose = case
        .facts
        .agent
        .as_ref()
        .map_or("The work".to_owned(), |agent| format!("The work of agent {}", agent.0));
    let level = if case.facts.agent.is_some() { Level::Warn } else { Level::Tell };
    out.say(level, format!("{whose} is not {colour} after {attempt} attempts: {cause}"))
        .about(run)
        .measure("attempt", attempt)
        .advise(format!("The agent was let go with the gate still failing. To see the failure, run: hookgate gate {colour}"));
    out.record(SessionChange::Shift(Shift {
        agent: shift.agent,
        failures: attempt,
        gate,
        ..Shift::default()
    }));
    run.inspect(|run| kill_switch::pull(run, Reason::MaxIterations, case, out));
}
