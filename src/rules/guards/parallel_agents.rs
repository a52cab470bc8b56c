use super::file_count::assigned;
use crate::config::Limit;
use crate::ledger::SessionChange;
use crate::ledger::agents::{AgentChange, AgentProfile};
use crate::pipeline::run::Run;
use crate::rules::event::Tool;
use crate::rules::guards::file_count;
use crate::rules::tracking::life_cycle;
use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("parallel-agents"),
    doc: "\
At most `max_parallel_agents` agents run at once.

Within a spec's parallel block the limit is `max_parallel_steps`. Of six spawns in one turn, exactly four
get through, and the others are told to wait. Outside a run it is a warning.

A slot is freed however its agent ends: finished, denied, failed, stopped, interrupted or by an API
error. Slots are checked against the client's own list of background tasks, and one that shows no sign
of life for 600 seconds expires, so a lost event locks nobody out. The agents of a Workflow call hold
slots, but cannot be refused one by one.",
    in_force: |_, _| true,
    check,
    ..Rule::DEFAULT
};

fn check(situation: &Situation, out: &mut Decision) {
    let Some(call) = situation.facts.event.call().filter(|_| situation.starts_agent()) else { return };
    // A hook that is wired twice sees each call twice.
    let has_slot = call.id.is_some() && situation.agents().spawns.iter().any(|spawn| spawn.call == call.id);
    if !has_slot {
        situation.own_runs_or_none().for_each(|run| object_if_full(run, situation, out));
    }
    if let Tool::Spawn(spawn) = &call.tool {
        let files = assigned::of(spawn, situation.own_runs().next(), situation.facts).len() as u64;
        let uncapped = files > Limit::MaxFilesPerAgent.cap() && situation.has_grant(&file_count::RULE);
        let profile = AgentProfile { files, uncapped, ..life_cycle::profile_of(spawn, situation) };
        out.record_if_allowed(SessionChange::Agents(AgentChange::Reserved(call.id.clone(), profile)));
    }
}

fn object_if_full(run: Option<&Run>, situation: &Situation, out: &mut Decision) {
    let of_phase = run.and_then(Run::phase).and_then(|phase| phase.parallel_limit);
    let (taken, most) = (slots_taken(situation, run), situation.limits(run).parallel(of_phase));
    if taken < most {
        return;
    }
    let headline = format!("Parallel agents {taken}/{most} — wait for one to finish");
    let verdict = if situation.enforces_limits(run) { out.block(headline) } else { out.warn(headline) };
    let has_own_agents = situation.agents().slots(situation.facts.now, |_| true) > 0;
    verdict.about(run).measure("agents", taken).advise(match situation.facts.caller.agent {
        Some(_) => "Do this part yourself, or name it in your report as work that is left.",
        None if has_own_agents => {
            "End your turn; you will be notified when an agent finishes. Start this one then."
        }
        None => {
            "Another session holds these slots, so you will not be notified. If it was killed, they are free \
             within ten minutes. Tell the user, and try again then."
        }
    });
}

/// By this session's agents, and by other sessions' in the same run.
fn slots_taken(situation: &Situation, run: Option<&Run>) -> u64 {
    let in_run = |profile: &AgentProfile| run.is_some_and(|run| profile.run.as_ref() == Some(&run.id));
    let slots = situation.ledger.sessions.iter().map(|(id, session)| {
        let is_own = situation.facts.caller.session.as_ref() == Some(id);
        session.agents.slots(situation.facts.now, |profile| is_own || in_run(profile)) as u64
    });
    slots.sum()
}
