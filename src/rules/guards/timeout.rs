use std::hash::Hash;

use super::kill_switch;
use crate::base::time::Time;
use crate::config::{Limit, Source};
use crate::ledger::agents::Agent;
use crate::ledger::{LedgerEntry, RunChange, Stopwatch};
use crate::pipeline::halt::HaltReason;
use crate::pipeline::run::{Owner, Run};
use crate::pipeline::state::Status;
use crate::rules::event::{Beginning, Event, Tool};
use crate::rules::tracking::turn;
use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("timeout"),
    doc: "\
Agents and runs finish within `timeout_per_node` and `timeout_pipeline`.

`timeout_per_node` applies to each agent of a DAG run, `timeout_pipeline` to a worker-reviewer run, and
either to any run whose config or spec sets it. A `forge` run has neither by default. Time spent waiting
for a person does not count: at a checkpoint, for a permission or an answer, or between turns.

At 80% there is one warning. At 100% the agent is told to wrap up, and can start no agents. At twice the
timeout, or the hard cap if that is sooner, its next call is refused, its turn ends and the run is
halted. Hooks run only between calls, so a call under way is never cut.",
    in_force: has_timeout,
    check,
    ..Rule::DEFAULT
};

/// How much of a running clock is lost if the client is killed.
const TICK_SECONDS: u64 = 10;

fn has_timeout(run: &Run, situation: &Situation) -> bool {
    [Limit::TimeoutPerNode, Limit::TimeoutPipeline]
        .into_iter()
        .any(|limit| Timeout::of(limit, situation, Some(run)).is_some())
}

fn check(situation: &Situation, out: &mut Decision) {
    let now = situation.facts.now;
    for run in situation.own_runs_or_none().filter(|run| run.is_none_or(|run| run.halt.is_none())) {
        if let Some(run) = run
            && let Some(timeout) = Timeout::of(Limit::TimeoutPipeline, situation, Some(run))
        {
            let spent = wind_clock(situation, run, out).millis(now);
            timeout.judge(spent, (&run.id, &situation.facts.caller.agent), situation, out);
        }
        if let Some(timeout) = Timeout::of(Limit::TimeoutPerNode, situation, run)
            && let Some(agent) = situation.agent()
        {
            timeout.judge(agent.clock.millis(now), &agent.id, situation, out);
        }
    }
}

/// Whether the run may start no more agents, and so cannot go on.
pub fn is_up(situation: &Situation, run: &Run) -> bool {
    let clock = situation.ledger.runs.get(&run.id).and_then(|record| record.clock);
    let timeout = Timeout::of(Limit::TimeoutPipeline, situation, Some(run));
    clock
        .zip(timeout)
        .is_some_and(|(clock, timeout)| clock.millis(situation.facts.now) / 1000 >= timeout.seconds)
}

struct Timeout<'a> {
    limit: Limit,
    seconds: u64,
    run: Option<&'a Run>,
}

impl<'a> Timeout<'a> {
    fn of(limit: Limit, situation: &Situation, run: Option<&'a Run>) -> Option<Self> {
        let limits = situation.limits(run);
        let applies =
            run.map_or(limits.source(limit) != Source::Default, |run| run.has_timeout(limit, &limits));
        applies.then_some(Self { limit, seconds: limits.get(limit), run })
    }

    fn judge(&self, spent_ms: u64, who: impl Hash, situation: &Situation, out: &mut Decision) {
        let Some(call) = situation.facts.event.call() else { return };
        if matches!(call.tool, Tool::Handback) {
            return;
        }
        let (spent, most) = (spent_ms / 1000, self.seconds);
        let hard = (2 * most).min(self.limit.cap());
        let can_block = situation.facts.event.upcoming().is_some() && situation.enforces_limits(self.run);
        let budget = (self.limit.key(), who, self.run.map(|run| situation.ledger.resumptions(&run.id)));
        let wrap_up = format!("Timeout 100% ({spent}s/{most}s) — wrap up now");
        let advice =
            format!("Start nothing new. Save what you have and report it: work is cut off at {hard}s.");
        if spent >= hard && can_block && !matches!(call.tool, Tool::StopAgent(_)) {
            let verdict = out
                .block(format!("Hard timeout ({hard}s) — force stop"))
                .about(self.run)
                .measure("seconds", spent);
            verdict.advise("Make no more calls. Report what is done and what is left.").ending_turn(true);
            if let Some(run) = self.run {
                kill_switch::pull(run, HaltReason::Timeout, situation, out);
            }
        } else if spent >= most && can_block && situation.starts_agent() {
            out.block(format!("{wrap_up}, and start no new agents")).about(self.run).advise(advice);
        } else if spent >= most {
            out.warn(wrap_up).about(self.run).advise(advice).once_per((budget, 100));
        } else if spent_ms >= most * 1000 * 80 / 100 {
            let headline = format!("Timeout 80% ({spent}s/{most}s) — consider early termination");
            out.warn(headline).about(self.run).once_per((budget, 80));
        }
    }
}

/// Starts or stops the run's clock as this event demands, and gives the result.
fn wind_clock(situation: &Situation, run: &Run, out: &mut Decision) -> Stopwatch {
    let now = situation.facts.now;
    let stored = situation.ledger.runs.get(&run.id).and_then(|record| record.clock);
    let old = stored.unwrap_or_else(|| Stopwatch::started(working_since(run, situation).unwrap_or(now)));
    let is_tick_due = old.since.is_none_or(|since| now.seconds_since(since) >= TICK_SECONDS);
    let clock = match situation.facts.event {
        Event::Other => return old,
        // If it still runs, the last session was killed, and nothing has happened since.
        Event::SessionStart(Beginning::Start) => old.stopped(old.since.unwrap_or(now)),
        _ if run.state.status == Status::AwaitingHuman => old.stopped(run.modified.min(now)),
        // The same goes for a session that another takes over from.
        _ if takes_over(situation, run) => old.stopped(old.since.unwrap_or(now)).running(now),
        // Nothing tells when an interrupt came, so the work is taken to have ended at the last tick.
        _ if turn::may_have_idled(situation) => {
            let interrupted = old.stopped(old.since.unwrap_or(now));
            if waits_for_person(situation) { interrupted } else { interrupted.running(now) }
        }
        _ if waits_for_person(situation) => old.stopped(now),
        _ if is_tick_due => old.running(now),
        _ => old,
    };
    if stored != Some(clock) {
        out.entries.push(LedgerEntry::Run(run.id.clone(), RunChange::Clock(clock)));
    }
    clock
}

fn takes_over(situation: &Situation, run: &Run) -> bool {
    let is_attached = situation.session.is_some_and(|session| session.attached.contains(&run.id));
    !is_attached && !situation.facts.manual && situation.ledger.attached_to(&run.id).next().is_some()
}

fn do_all_agents_wait(situation: &Situation) -> bool {
    let is_left = |agent: &&Agent| agent.ended.is_none() && !situation.facts.event.ends(&agent.id);
    let mut left = situation.agents().known.iter().filter(is_left).peekable();
    left.peek().is_some() && left.all(Agent::is_waiting)
}

/// When the work began, if the first that is seen of a run is a call in the middle of it.
fn working_since(run: &Run, situation: &Situation) -> Option<Time> {
    situation.facts.event.call()?;
    let times = &run.state.timestamps;
    let is_just_started = run.owner == Owner::Hookgate && run.state.completed_phases.is_empty();
    let created = times.created.as_deref().filter(|_| is_just_started && !situation.facts.manual);
    Time::parse(created.or(times.phase_started.as_deref())?)
}

fn waits_for_person(situation: &Situation) -> bool {
    match &situation.facts.event {
        Event::SessionStart(Beginning::Clear) | Event::SessionEnd { .. } => true,
        Event::Interrupt { .. } | Event::PermissionAsked => true,
        Event::BeforeTool(call) => matches!(call.tool, Tool::Question),
        Event::Stop { .. } => !situation.waits_for_agents() || do_all_agents_wait(situation),
        Event::ApiError => {
            situation.facts.caller.agent.is_none()
                && situation.agents().running(situation.facts.now).next().is_none()
        }
        _ => false,
    }
}
