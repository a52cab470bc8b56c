//! Whether the main agent's turn is open, from which an interrupt is inferred.
//!
//! Older clients know no Interrupt event, so `init` does not wire it. An interrupted turn has no Stop, and is
//! therefore still open when the person types the next prompt.

use crate::ledger::SessionChange;
use crate::ledger::agents::Agent;
use crate::rules::event::{Beginning, Event};
use crate::rules::{Decision, Situation};

pub fn track(situation: &Situation, out: &mut Decision) {
    if situation.facts.caller.agent.is_some() {
        return;
    }
    match &situation.facts.event {
        // A Stop that a rule blocks does not end the turn.
        Event::Stop { .. } if is_open(situation) => out.record_if_allowed(SessionChange::TurnClosed),
        Event::ApiError | Event::Interrupt { .. } | Event::SessionStart(Beginning::Start)
            if is_open(situation) =>
        {
            out.record(SessionChange::TurnClosed);
        }
        Event::Typed | Event::Notified(_) | Event::BeforeTool(_) | Event::AfterTool(..)
            if !is_open(situation) && matters(situation) =>
        {
            out.record(SessionChange::TurnOpened);
        }
        _ => {}
    }
}

/// Whether this event is the first news that a person cut the last turn short.
pub fn follows_interrupt(situation: &Situation) -> bool {
    matches!(situation.facts.event, Event::Typed)
        && situation.facts.caller.agent.is_none()
        && is_open(situation)
}

/// Whether `agent` died of that interrupt. In a terminal, work in the background goes on.
pub fn was_cut_off(agent: &Agent, situation: &Situation) -> bool {
    follows_interrupt(situation)
        && (situation.facts.caller.interrupt_ends_all || !situation.agents().is_in_background(agent))
}

/// Whether the session may have lain idle after an interrupt, up to this event.
pub fn may_have_idled(situation: &Situation) -> bool {
    let is_between_turns = matches!(
        situation.facts.event,
        Event::Typed | Event::Notified(_) | Event::SessionStart(_) | Event::SessionEnd { .. }
    );
    is_between_turns && is_open(situation)
}

fn is_open(situation: &Situation) -> bool {
    situation.session.is_some_and(|session| session.in_turn)
}

/// With no run and no agent, an interrupt changes nothing, and the ledger is spared two writes a turn.
fn matters(situation: &Situation) -> bool {
    situation.own_runs().next().is_some()
        || situation.starts_agent()
        || situation.agents().running(situation.facts.now).next().is_some()
}
