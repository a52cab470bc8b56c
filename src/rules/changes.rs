//! Noticing that an agent has changed the work tree, so that only such turns are gated.

use super::event::{Event, Tool};
use super::{Case, Decision, turn};
use crate::base::ids::AgentId;
use crate::ledger::agents::Agent;
use crate::ledger::{SessionChange, Shift};
use crate::shell::{Write, WriteKind};

pub fn track(case: &Case, out: &mut Decision) {
    if !case.facts.config().gate.is_on() {
        return;
    }
    let old = stored_shift(case, case.facts.agent.as_ref());
    let new = after_event(shift_of(case, case.facts.agent.as_ref()), case);
    if new != old {
        match case.facts.event.upcoming() {
            Some(_) => out.admit(SessionChange::Shift(new)),
            None => out.record(SessionChange::Shift(new)),
        }
    }
    for orphan in orphans(case) {
        out.record(SessionChange::Shift(Shift { agent: orphan.agent.clone(), ..Shift::default() }));
    }
}

fn after_event(mut shift: Shift, case: &Case) -> Shift {
    let facts = case.facts;
    let edits = edits(case).any(|write| !facts.scratch.contains(&write.path));
    match &facts.event {
        Event::BeforeTool(call) => {
            shift.baseline = shift.baseline.or(facts.tree);
            shift.open_calls += u32::from(is_compared(case) && shift.baseline.is_some());
            // An editing tool may yet be denied or fail, and then it has changed nothing.
            let is_tentative = matches!(call.tool, Tool::Edit(_)) && call.id.is_some();
            if !is_tentative {
                shift.edited |= edits;
            } else if edits && !shift.has_edited() {
                shift.editing = call.id.clone();
            }
        }
        Event::AfterTool(..) => shift.edited |= edits || (is_unpredictable(case) && shift.baseline.is_none()),
        Event::ToolFailed(call, _) if call.id == shift.editing => shift.editing = None,
        Event::CallsOver(calls) => {
            shift.editing = shift.editing.filter(|id| calls.iter().all(|(over, _)| over != id))
        }
        // The gate was put off until those agents end, and is still owed.
        Event::Typed if case.has_background_agents() => shift.failures = 0,
        Event::Typed => shift = Shift { tree: shift.tree, ..Shift::default() },
        _ => {}
    }
    if closes_call(case) && shift.open_calls > 1 {
        shift.open_calls -= 1;
    } else if closes_call(case) && facts.tree == shift.baseline {
        // Whatever changes from now on is somebody else's doing.
        (shift.baseline, shift.open_calls) = (None, 0);
    }
    shift
}

/// With the work that has fallen to this agent.
pub fn shift_of(case: &Case, agent: Option<&AgentId>) -> Shift {
    let mut shift = stored_shift(case, agent);
    let tree = shift.tree;
    orphans(case).filter(|orphan| orphan.tree == tree).for_each(|orphan| shift.take_over(orphan));
    shift
}

fn stored_shift(case: &Case, agent: Option<&AgentId>) -> Shift {
    let known =
        case.session.and_then(|session| session.shifts.iter().find(|shift| shift.agent.as_ref() == agent));
    Shift {
        agent: agent.cloned(),
        tree: case.facts.project.gate_tree(),
        ..known.cloned().unwrap_or_default()
    }
}

/// At the end of the main agent's turn, the work of the agents that died before they reached the gate.
fn orphans<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Shift> {
    let ends_turn = match case.facts.event {
        Event::Stop { .. } => !case.waits_for_agents(),
        Event::Typed => !case.has_background_agents(),
        _ => false,
    };
    let (agents, facts) = (case.agents(), case.facts);
    let is_over = move |agent: &Agent| {
        !agent.is_running(facts.now) || facts.event.ends(&agent.id) || turn::was_cut_off(agent, case)
    };
    let has_died = move |id: &AgentId| agents.get(id).is_some_and(|agent| !agent.reported && is_over(agent));
    let shifts = case.session.filter(|_| ends_turn).into_iter().flat_map(|session| &session.shifts);
    shifts.filter(move |shift| shift.agent.as_ref().is_some_and(has_died))
}

/// Whether the call must be looked at, because its agent is not yet known to have changed anything.
pub fn is_watching(case: &Case) -> bool {
    case.facts.config().gate.is_on() && !shift_of(case, case.facts.agent.as_ref()).edited
}

/// Whether the tree must be read: before the first call that only a comparison can judge, and after the last.
pub fn needs_tree(case: &Case) -> bool {
    let shift = stored_shift(case, case.facts.agent.as_ref());
    match shift.baseline {
        None => case.facts.event.upcoming().is_some() && is_compared(case),
        Some(_) => closes_call(case) && shift.open_calls <= 1,
    }
}

fn is_compared(case: &Case) -> bool {
    is_unpredictable(case) && is_watching(case)
}

fn closes_call(case: &Case) -> bool {
    case.facts.event.ended_call().is_some_and(|call| !call.lingers) && is_compared(case)
}

/// The call's writes to the tree that the gate tests. Some may yet turn out to be ignored files.
pub fn edits<'a>(case: &Case<'a>) -> impl Iterator<Item = &'a Write> {
    let (project, is_watching) = (&case.facts.project, is_watching(case));
    case.facts.file_writes().filter(move |write| is_watching && project.is_content(&write.path))
}

fn is_unpredictable(case: &Case) -> bool {
    case.facts.has_unknown_effects() || case.facts.writes().any(|write| write.kind == WriteKind::Within)
}
