use super::{kill_switch, stop};
use crate::base::digest::Digest;
use crate::base::ids::AgentId;
use crate::config::Limit;
use crate::gate::{Colour, Fault, GateRun};
use crate::ledger::agents::Agent;
use crate::ledger::{AgentWork, SessionChange};
use crate::pipeline::halt::HaltReason;
use crate::pipeline::run::Run;
use crate::rules::event::Event;
use crate::rules::tracking::changes::shift_of;
use crate::rules::{Audience, Decision, GateRequest, GateResult, Rule, RuleId, Severity, Situation, Verdict};
use crate::tree::ContentHash;

pub const RULE: Rule = Rule {
    id: RuleId("gate"),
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
    in_force: |run, situation| situation.config().gate.is_on() && colour_of(run).is_some(),
    check,
    ..Rule::DEFAULT
};

/// The gate that this event calls for.
struct OwedGate<'a> {
    colour: Colour,
    run: Option<&'a Run>,
    /// There is nothing to judge if the tree still has this content.
    unless: Option<ContentHash>,
}

/// The gate that the run's phase in progress ends with.
fn colour_of(run: &Run) -> Option<Colour> {
    if run.halt.is_some() { None } else { run.phase_in_progress()?.gate }
}

fn owed<'a>(situation: &Situation<'a>) -> Option<OwedGate<'a>> {
    let config = situation.config();
    let is_ending = match situation.facts.event {
        Event::Stop { .. } => !situation.waits_for_agents(),
        Event::AgentStop(..) => true,
        _ => false,
    };
    if !is_ending || !config.gate.is_on() {
        return None;
    }
    let work = shift_of(situation, situation.facts.caller.agent.as_ref());
    if situation.own_runs().next().is_none() {
        return owed_outside_runs(&work, situation);
    }
    situation.runs_under(&RULE).find_map(|run| owed_in(run, &work, situation))
}

fn owed_outside_runs<'a>(work: &AgentWork, situation: &Situation) -> Option<OwedGate<'a>> {
    let facts = situation.facts;
    // Without a ledger nobody knows who changed what, so the tree is judged as it is.
    let is_unknown = facts.caller.session.is_none() || (!facts.recording && !facts.manual);
    let unless = work.baseline.filter(|_| !work.has_edited());
    (work.may_have_changed() || is_unknown).then_some(OwedGate { colour: Colour::Green, run: None, unless })
}

fn owed_in<'a>(run: &'a Run, work: &AgentWork, situation: &Situation) -> Option<OwedGate<'a>> {
    let colour = colour_of(run)?;
    let is_bystander = match situation.facts.event.report() {
        Some(report) => situation.facts.client.only_reads(&report.agent_type) || parent(situation).is_some(),
        None => situation.facts.caller.agent.is_none() && stop::is_released(situation, run),
    };
    (work.has_edited() || !is_bystander).then_some(OwedGate { colour, run: Some(run), unless: None })
}

fn parent<'a>(situation: &Situation<'a>) -> Option<&'a AgentId> {
    situation.agent()?.profile.parent.as_ref()
}

/// Whether a failure might well be another agent's doing.
fn is_excused(situation: &Situation) -> bool {
    let only_reads = situation
        .facts
        .event
        .report()
        .is_some_and(|report| situation.facts.client.only_reads(&report.agent_type));
    (only_reads && !shift_of(situation, situation.facts.caller.agent.as_ref()).has_edited())
        || has_busy_siblings(situation)
}

fn has_busy_siblings(situation: &Situation) -> bool {
    let facts = situation.facts;
    let (Event::AgentStop(..), Some(session)) = (&facts.event, situation.session) else { return false };
    let is_sibling =
        |other: &Agent| ![facts.caller.agent.as_ref(), parent(situation)].contains(&Some(&other.id));
    let changes_this_tree = |other: &Agent| {
        let work = session.agent_work.iter().find(|work| work.agent.as_ref() == Some(&other.id));
        work.is_some_and(|work| work.may_have_changed() && work.tree == facts.project.gate_tree())
    };
    let mut running = situation.agents().running(facts.now);
    running.any(|other| {
        is_sibling(other)
            && !situation.facts.client.only_reads(&other.profile.agent_type)
            && changes_this_tree(other)
    })
}

fn check(situation: &Situation, out: &mut Decision) {
    let Some(OwedGate { colour, run, unless }) = owed(situation) else { return };
    let work = shift_of(situation, situation.facts.caller.agent.as_ref());
    if is_excused(situation) {
        pass_duty_to_parent(&work, situation, out);
    } else {
        match situation.probe.gate_result() {
            GateResult::NotRun => {
                out.gate_request = Some(GateRequest { rule: RULE.id, colour, run: run.cloned(), unless });
                return;
            }
            GateResult::Judged(GateRun { colour, fault: Some(fault), .. }) => {
                return GateFailure::after(work, *colour, fault, run, situation).answer(situation, out);
            }
            GateResult::Judged(_) | GateResult::NothingJudged => {}
        }
    }
    if !work.is_blank() {
        out.record(SessionChange::AgentWork(AgentWork { agent: work.agent, ..AgentWork::default() }));
    }
}

fn pass_duty_to_parent(work: &AgentWork, situation: &Situation, out: &mut Decision) {
    let mut parents = shift_of(situation, parent(situation));
    parents.take_over(work);
    out.record(SessionChange::AgentWork(parents));
}

struct GateFailure<'a> {
    colour: Colour,
    fault: &'a Fault,
    run: Option<&'a Run>,
    /// With this failure counted.
    work: AgentWork,
    most: u64,
}

impl<'a> GateFailure<'a> {
    fn after(
        work: AgentWork,
        colour: Colour,
        fault: &'a Fault,
        run: Option<&'a Run>,
        situation: &Situation,
    ) -> Self {
        let most = situation.limits(run).get(Limit::MaxIterations);
        let gate = Digest::of(&run.map(|run| (&run.id, &run.state.current_phase)));
        let earlier = if work.gate == gate { work.failures } else { 0 };
        let is_uncounted_retry = !situation.facts.recording && situation.facts.caller.was_sent_back;
        let failures = if is_uncounted_retry { most } else { (earlier + 1).min(most) };
        Self { colour, fault, run, work: AgentWork { failures, gate, ..work }, most }
    }

    fn answer(self, situation: &Situation, out: &mut Decision) {
        if self.work.failures < self.most { self.send_back(out) } else { self.let_go(situation, out) }
    }

    fn send_back(self, out: &mut Decision) {
        let Self { colour, fault, most, .. } = self;
        let attempt = self.work.failures;
        let mut advice = format!(
            "{}\nThen end your turn, and the gate runs again.\n\n{}",
            fault.remedy(),
            fault.evidence()
        );
        if attempt + 1 == most {
            advice = format!("[Guard] ⚠ Iteration {most}/{most} — final attempt\n{advice}");
        }
        self.say(Severity::Block, format!("gate: not {colour}, attempt {attempt}/{most}"), out)
            .advise(advice);
        out.record(SessionChange::AgentWork(self.work));
    }

    fn let_go(self, situation: &Situation, out: &mut Decision) {
        let (colour, AgentWork { failures, gate, .. }) = (self.colour, &self.work);
        let (audience, work) = match &situation.facts.caller.agent {
            Some(agent) => (Audience::Both, format!("The work of agent {}", agent.0)),
            None => (Audience::User, "The work".to_owned()),
        };
        let verdict =
            self.say(Severity::Warning, format!("{work} is not {colour} after {failures} attempts"), out);
        verdict.only_for(audience).advise(format!(
            "The agent was let go with the gate still failing. To see the failure, run: hookgate gate {colour}"
        ));
        let count = AgentWork {
            agent: situation.facts.caller.agent.clone(),
            failures: *failures,
            gate: *gate,
            ..AgentWork::default()
        };
        out.record(SessionChange::AgentWork(count));
        if let Some(run) = self.run {
            kill_switch::pull(run, HaltReason::GateFailed { attempts: *failures }, situation, out);
        }
    }

    /// The cause quotes the gate's command, so it stays out of the log.
    fn say<'o>(&self, severity: Severity, result: String, out: &'o mut Decision) -> &'o mut Verdict {
        let verdict = out.say(severity, format!("{result}: {}", self.fault.cause()));
        verdict.about(self.run).measure("attempt", self.work.failures).log_as(result)
    }
}
