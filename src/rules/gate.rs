use super::changes::shift_of;
use super::event::Event;
use super::{Case, Decision, Level, Rule, RuleId, Verdict, kill_switch, stop};
use crate::base::digest::Digest;
use crate::base::ids::AgentId;
use crate::config::{Limit, Mode};
use crate::gate::{Colour, ContentHash, Fault, Outcome};
use crate::ledger::agents::Agent;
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

A subagent is not gated while siblings are changing its work tree; the duty passes to its parent. The work
of one that dies, is stopped or runs out of turns falls to the main agent.",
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
    owed(case).filter(|_| !is_excused(case))
}

fn owed<'a>(case: &Case<'a>) -> Option<Due<'a>> {
    let config = case.facts.config();
    let is_ending = match case.facts.event {
        Event::Stop { .. } => !case.waits_for_agents(),
        Event::AgentStop(..) => true,
        _ => false,
    };
    if !is_ending || !config.gate.is_on() || config.mode(RULE.id) == Mode::Off {
        return None;
    }
    let shift = shift_of(case, case.facts.agent.as_ref());
    if case.own_runs().next().is_none() {
        return owed_outside_runs(&shift, case);
    }
    case.own_runs().filter(|run| run.halt.is_none()).find_map(|run| owed_in(run, &shift, case))
}

fn owed_outside_runs<'a>(shift: &Shift, case: &Case) -> Option<Due<'a>> {
    let facts = case.facts;
    // Without a ledger nobody knows who changed what, so the tree is judged as it is.
    let is_unknown = facts.session.is_none() || (!facts.recording && !facts.manual);
    let unless = shift.baseline.filter(|_| !shift.has_edited());
    (shift.may_have_changed() || is_unknown).then_some(Due { colour: Colour::Green, run: None, unless })
}

fn owed_in<'a>(run: &'a Run, shift: &Shift, case: &Case) -> Option<Due<'a>> {
    let colour = run.phase_in_progress()?.gate?;
    let is_bystander = match case.facts.event.report() {
        Some(report) => super::only_reads(&report.agent_type) || parent(case).is_some(),
        None => case.facts.agent.is_none() && stop::is_released(case, run),
    };
    (shift.has_edited() || !is_bystander).then_some(Due { colour, run: Some(run), unless: None })
}

fn parent<'a>(case: &Case<'a>) -> Option<&'a AgentId> {
    case.agent()?.brief.parent.as_ref()
}

/// Whether a failure might well be another agent's doing.
fn is_excused(case: &Case) -> bool {
    let only_reads = case.facts.event.report().is_some_and(|report| super::only_reads(&report.agent_type));
    (only_reads && !shift_of(case, case.facts.agent.as_ref()).has_edited()) || has_busy_siblings(case)
}

fn has_busy_siblings(case: &Case) -> bool {
    let facts = case.facts;
    let (Event::AgentStop(..), Some(session)) = (&facts.event, case.session) else { return false };
    let is_sibling = |other: &Agent| ![facts.agent.as_ref(), parent(case)].contains(&Some(&other.id));
    let changes_this_tree = |other: &Agent| {
        let shift = session.shifts.iter().find(|shift| shift.agent.as_ref() == Some(&other.id));
        shift.is_some_and(|shift| shift.may_have_changed() && shift.tree == facts.project.gate_tree())
    };
    let mut running = case.agents().running(facts.now);
    running.any(|other| {
        is_sibling(other) && !super::only_reads(&other.brief.agent_type) && changes_this_tree(other)
    })
}

fn check(case: &Case, out: &mut Decision) {
    let Some(Due { run, .. }) = owed(case) else { return };
    let (shift, outcome) = (shift_of(case, case.facts.agent.as_ref()), case.facts.gate.as_ref());
    let has_passed = outcome.is_some_and(|outcome| outcome.fault.is_none());
    if !has_passed && is_excused(case) {
        pass_duty_to_parent(&shift, case, out);
    } else if let Some(Outcome { colour, fault: Some(fault), .. }) = outcome {
        return Failure::after(shift, *colour, fault, run, case).answer(case, out);
    }
    if !shift.is_blank() {
        out.record(SessionChange::Shift(Shift { agent: shift.agent, ..Shift::default() }));
    }
}

fn pass_duty_to_parent(shift: &Shift, case: &Case, out: &mut Decision) {
    let mut parents = shift_of(case, parent(case));
    parents.take_over(shift);
    out.record(SessionChange::Shift(parents));
}

struct Failure<'a> {
    colour: Colour,
    fault: &'a Fault,
    run: Option<&'a Run>,
    /// With this failure counted.
    shift: Shift,
    most: u64,
}

impl<'a> Failure<'a> {
    fn after(shift: Shift, colour: Colour, fault: &'a Fault, run: Option<&'a Run>, case: &Case) -> Self {
        let most = case.limits(run).get(Limit::MaxIterations);
        let gate = Digest::of(&run.map(|run| (&run.id, &run.state.current_phase)));
        let earlier = if shift.gate == gate { shift.failures } else { 0 };
        let is_uncounted_retry = !case.facts.recording && case.facts.was_sent_back;
        let failures = if is_uncounted_retry { most } else { (earlier + 1).min(most) };
        Self { colour, fault, run, shift: Shift { failures, gate, ..shift }, most }
    }

    fn answer(self, case: &Case, out: &mut Decision) {
        if self.shift.failures < self.most { self.send_back(out) } else { self.let_go(case, out) }
    }

    fn send_back(self, out: &mut Decision) {
        let Self { colour, fault, most, .. } = self;
        let attempt = self.shift.failures;
        let mut advice = format!(
            "{}\nThen end your turn, and the gate runs again.\n\n{}",
            fault.remedy(),
            fault.evidence()
        );
        if attempt + 1 == most {
            advice = format!("[Guard] ⚠ Iteration {most}/{most} — final attempt\n{advice}");
        }
        self.say(Level::Block, format!("gate: not {colour}, attempt {attempt}/{most}"), out).advise(advice);
        out.record(SessionChange::Shift(self.shift));
    }

    fn let_go(self, case: &Case, out: &mut Decision) {
        let (colour, Shift { failures, gate, .. }) = (self.colour, &self.shift);
        let (level, work) = match &case.facts.agent {
            Some(agent) => (Level::Warn, format!("The work of agent {}", agent.0)),
            None => (Level::Tell, "The work".to_owned()),
        };
        self.say(level, format!("{work} is not {colour} after {failures} attempts"), out).advise(format!(
            "The agent was let go with the gate still failing. To see the failure, run: hookgate gate {colour}"
        ));
        let count =
            Shift { agent: case.facts.agent.clone(), failures: *failures, gate: *gate, ..Shift::default() };
        out.record(SessionChange::Shift(count));
        if let Some(run) = self.run {
            kill_switch::pull(run, Reason::GateFailed { attempts: *failures }, case, out);
        }
    }

    /// The cause quotes the gate's command, so it stays out of the log.
    fn say<'o>(&self, level: Level, result: String, out: &'o mut Decision) -> &'o mut Verdict {
        let verdict = out.say(level, format!("{result}: {}", self.fault.cause()));
        verdict.about(self.run).measure("attempt", self.shift.failures).log_as(result)
    }
}
