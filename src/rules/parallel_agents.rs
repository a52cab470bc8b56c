use super::event::Tool;
use super::{Case, Decision, Rule, RuleId, assigned_files, life_cycle};
use crate::config::Limit;
use crate::ledger::SessionChange;
use crate::ledger::agents::{AgentChange, Brief};
use crate::pipeline::run::Run;

pub const RULE: Rule = Rule {
    id: RuleId::ParallelAgents,
    name: "parallel-agents",
    doc: "\
At most `max_parallel_agents` agents run at once.

Within a spec's parallel block the limit is `max_parallel_steps`. Of six spawns in one turn, exactly four
get through, and the others are told to wait. Outside a run it is a warning.

A slot is freed however its agent ends: finished, denied, failed, stopped, interrupted or by an API
error. Slots are checked against the client's own list of background tasks, and one that shows no sign
of life for 600 seconds expires, so a lost event locks nobody out. The agents of a Workflow call hold
slots, but cannot be refused one by one.",
    switchable: false,
    allowable: false,
    check,
};

fn check(case: &Case, out: &mut Decision) {
    let Some(call) = case.facts.event.call().filter(|_| case.starts_agent()) else { return };
    // A hook that is wired twice sees each call twice.
    let has_slot = call.id.is_some() && case.agents().spawns.iter().any(|spawn| spawn.call == call.id);
    if !has_slot {
        case.own_runs_or_none().for_each(|run| object_if_full(run, case, out));
    }
    if let Tool::Spawn(spawn) = &call.tool {
        let files = assigned_files::of(spawn, case.own_runs().next(), case.facts).len() as u64;
        let uncapped = files > Limit::MaxFilesPerAgent.cap() && case.ledger.has_grant(RuleId::FileCount);
        let brief = Brief { files, uncapped, ..life_cycle::brief_of(spawn, case) };
        out.admit(SessionChange::Agents(AgentChange::Reserved(call.id.clone(), brief)));
    }
}

fn object_if_full(run: Option<&Run>, case: &Case, out: &mut Decision) {
    let of_phase = run.and_then(Run::phase).and_then(|phase| phase.parallel_limit);
    let (taken, most) = (slots_taken(case, run), case.limits(run).parallel(of_phase));
    if taken < most {
        return;
    }
    let headline = format!("Parallel agents {taken}/{most} — wait for one to finish");
    let verdict = if case.enforces_limits(run) { out.block(headline) } else { out.warn(headline) };
    let has_own_agents = case.agents().slots(case.facts.now, |_| true) > 0;
    verdict.about(run).measure("agents", taken).advise(match case.facts.agent {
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
fn slots_taken(case: &Case, run: Option<&Run>) -> u64 {
    let in_run = |brief: &Brief| run.is_some_and(|run| brief.run.as_ref() == Some(&run.id));
    let slots = case.ledger.sessions.iter().map(|(id, session)| {
        let is_own = case.facts.session.as_ref() == Some(id);
        session.agents.slots(case.facts.now, |brief| is_own || in_run(brief)) as u64
    });
    slots.sum()
}
