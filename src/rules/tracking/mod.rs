//! What is followed from event to event, whatever the rules say: sessions, turns, agents and calls.

pub(super) mod authorship;
pub(super) mod calls;
pub(super) mod life_cycle;
pub(super) mod scope;
pub(super) mod spending;
pub(super) mod turn;
