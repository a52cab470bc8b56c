//! Whether the main agent's turn is open, from which an interrupt is inferred.
//!
//! Older clients know no Interrupt event, so `init` does not wire it. An interrupted turn has no Stop, and is
//! therefore still open when the person types the next prompt.

use super::event::{Beginning, Event};
use super::{Case, Decision};
use crate::ledger::SessionChange;
use crate::ledger::agents::Agent;

pub fn track(case: &Case, out: &mut Decision) {
    if case.facts.agent.is_some() {
        return;
    }
    match &case.facts.event {
        // A Stop that a rule blocks does not end the turn.
        Event::Stop { .. } if is_open(case) => out.admit(SessionChange::TurnClosed),
        Event::ApiError | Event::Interrupt { .. } | Event::SessionStart(Beginning::Start)
            if is_open(case) =>
        {
            out.record(SessionChange::TurnClosed);
        }
        Event::Typed | Event::Notified(_) | Event::BeforeTool(_) | Event::AfterTool(..)
            if !is_open(case) && matters(case) =>
        {
            out.record(SessionChange::TurnOpened);
        }
        _ => {}
    }
}

/// Whether this event is the first news that a person cut the last turn short.
pub fn follows_interrupt(case: &Case) -> bool {
    matches!(case.facts.event, Event::Typed) && case.facts.agent.is_none() && is_open(case)
}

/// Whether `agent` died of that interrupt. In a terminal, work in the background goes on.
pub fn was_cut_off(agent: &Agent, case: &Case) -> bool {
    follows_interrupt(case) && (case.facts.interrupt_ends_all || !case.agents().is_in_background(agent))
}

/// Whether the session may have lain idle after an interrupt, up to this event.
pub fn may_have_idled(case: &Case) -> bool {
    let is_between_turns = matches!(
        case.facts.event,
        Event::Typed | Event::Notified(_) | Event::SessionStart(_) | Event::SessionEnd { .. }
    );
    is_between_turns && is_open(case)
}

fn is_open(case: &Case) -> bool {
    case.session.is_some_and(|session| session.in_turn)
}

/// With no run and no agent, an interrupt changes nothing, and the ledger is spared two writes a turn.
fn matters(case: &Case) -> bool {
    case.own_runs().next().is_some()
        || case.starts_agent()
        || case.agents().running(case.facts.now).next().is_some()
}
