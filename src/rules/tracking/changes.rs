//! Noticing that an agent has changed the work tree, so that only such turns are gated.

use super::turn;
use crate::base::ids::AgentId;
use crate::ledger::agents::Agent;
use crate::ledger::{AgentWork, SessionChange};
use crate::rules::event::{Event, Tool};
use crate::rules::{Decision, Situation};
use crate::shell::WriteKind;

pub fn track(situation: &Situation, out: &mut Decision) {
    if !situation.config().gate.is_on() {
        return;
    }
    let old = stored_shift(situation, situation.facts.caller.agent.as_ref());
    let new = after_event(shift_of(situation, situation.facts.caller.agent.as_ref()), situation);
    if new != old {
        match situation.facts.event.upcoming() {
            Some(_) => out.record_if_allowed(SessionChange::AgentWork(new)),
            None => out.record(SessionChange::AgentWork(new)),
        }
    }
    for orphan in orphans(situation) {
        out.record(SessionChange::AgentWork(AgentWork {
            agent: orphan.agent.clone(),
            ..AgentWork::default()
        }));
    }
}

fn after_event(mut work: AgentWork, situation: &Situation) -> AgentWork {
    let facts = situation.facts;
    let tree = if needs_tree(situation) { situation.probe.tree_hash() } else { None };
    let edits = is_watching(situation) && !situation.unignored(&situation.work_tree_writes()).is_empty();
    match &facts.event {
        Event::BeforeTool(call) => {
            work.baseline = work.baseline.or(tree);
            work.open_calls += u32::from(is_compared(situation) && work.baseline.is_some());
            // An editing tool may yet be denied or fail, and then it has changed nothing.
            let is_tentative = matches!(call.tool, Tool::Edit(_)) && call.id.is_some();
            if !is_tentative {
                work.edited |= edits;
            } else if edits && !work.has_edited() {
                work.editing = call.id.clone();
            }
        }
        Event::AfterTool(..) => {
            work.edited |= edits || (!work.edited && work.baseline.is_none() && is_unpredictable(situation))
        }
        Event::ToolFailed(call, _) if call.id == work.editing => work.editing = None,
        Event::CallsOver(calls) => {
            work.editing = work.editing.filter(|id| calls.iter().all(|(over, _)| over != id))
        }
        // The gate was put off until those agents end, and is still owed.
        Event::Typed if situation.has_background_agents() => work.failures = 0,
        Event::Typed => work = AgentWork { tree: work.tree, ..AgentWork::default() },
        _ => {}
    }
    if closes_call(situation) && work.open_calls > 1 {
        work.open_calls -= 1;
    } else if closes_call(situation) && tree == work.baseline {
        // Whatever changes from now on is somebody else's doing.
        (work.baseline, work.open_calls) = (None, 0);
    }
    work
}

/// An agent's unchecked work, together with that of dead agents which has fallen to it.
pub fn shift_of(situation: &Situation, agent: Option<&AgentId>) -> AgentWork {
    let mut work = stored_shift(situation, agent);
    let tree = work.tree;
    orphans(situation).filter(|orphan| orphan.tree == tree).for_each(|orphan| work.take_over(orphan));
    work
}

fn stored_shift(situation: &Situation, agent: Option<&AgentId>) -> AgentWork {
    let known = situation
        .session
        .and_then(|session| session.agent_work.iter().find(|work| work.agent.as_ref() == agent));
    AgentWork {
        agent: agent.cloned(),
        tree: situation.facts.project.gate_tree(),
        ..known.cloned().unwrap_or_default()
    }
}

/// At the end of the main agent's turn, the work of the agents that died before they reached the gate.
fn orphans<'a>(situation: &Situation<'a>) -> impl Iterator<Item = &'a AgentWork> {
    let ends_turn = match situation.facts.event {
        Event::Stop { .. } => !situation.waits_for_agents(),
        Event::Typed => !situation.has_background_agents(),
        _ => false,
    };
    let (agents, facts) = (situation.agents(), situation.facts);
    let is_over = move |agent: &Agent| {
        !agent.is_running(facts.now) || facts.event.ends(&agent.id) || turn::was_cut_off(agent, situation)
    };
    let has_died = move |id: &AgentId| agents.get(id).is_some_and(|agent| !agent.reported && is_over(agent));
    let agent_work =
        situation.session.filter(|_| ends_turn).into_iter().flat_map(|session| &session.agent_work);
    agent_work.filter(move |work| work.agent.as_ref().is_some_and(has_died))
}

/// Whether the call must be looked at, because its agent is not yet known to have changed anything.
fn is_watching(situation: &Situation) -> bool {
    situation.config().gate.is_on() && !shift_of(situation, situation.facts.caller.agent.as_ref()).edited
}

/// Whether the tree must be read: before the first call that only a comparison can judge, and after the last.
fn needs_tree(situation: &Situation) -> bool {
    let work = stored_shift(situation, situation.facts.caller.agent.as_ref());
    match work.baseline {
        None => situation.facts.event.upcoming().is_some() && is_compared(situation),
        Some(_) => closes_call(situation) && work.open_calls <= 1,
    }
}

fn is_compared(situation: &Situation) -> bool {
    is_watching(situation) && is_unpredictable(situation)
}

fn closes_call(situation: &Situation) -> bool {
    situation.facts.event.ended_call().is_some_and(|call| !call.lingers) && is_compared(situation)
}

fn is_unpredictable(situation: &Situation) -> bool {
    situation.has_unknown_effects() || situation.writes().any(|write| write.kind == WriteKind::Within)
}
