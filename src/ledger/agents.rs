//! A session's agents, as far as hook events show them, and the slots that they hold.
//!
//! A *spawn* is an admitted Agent call, known by the call's id. Its agent is known by an id of its own. The
//! event that links the two may come before the agent starts, after it ends, or never. Until it comes, the
//! agent is *unmatched*: it belongs to one of the spawns, but nobody knows to which.
//!
//! A slot is held by each running agent, and by each spawn whose agent has not appeared. To count none of
//! them twice and miss none, [`Agents`] keeps one invariant:
//!
//! **Each unmatched agent can be paired with a spawn of its own that has not expired, and that was admitted
//! before the agent started.**
//!
//! So whenever a spawn goes, an agent that is left without one stops being unmatched. It never passes for
//! the agent of a later spawn, which would then hold no slot.

#[cfg(test)]
mod slot_tests;

use serde::{Deserialize, Serialize};

use super::Stopwatch;
use crate::base::ids::{AgentId, CallId, RunId};
use crate::base::time::Time;
use crate::config::Limit;

/// The type of the agents that a workflow starts, with no spawn of their own.
pub const WORKFLOW_AGENT: &str = "workflow-subagent";
/// How long a slot is held without a sign of life. By then, its end event must have been lost.
const EXPIRY_SECONDS: u64 = Limit::TimeoutPerNode.cap();
/// The least time between two recorded signs of life.
const HEARTBEAT_SECONDS: u64 = 10;
/// How many ended agents are kept, for comparing durations and to recognise their late events.
const MOST_ENDED: usize = 10;

/// One session's spawns and agents, each list oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Agents {
    pub spawns: Vec<PendingSpawn>,
    pub known: Vec<Agent>,
}

/// An Agent call that was admitted, and is not yet linked to its agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingSpawn {
    pub call: Option<CallId>,
    pub at: Time,
    #[serde(rename = "brief")]
    pub profile: AgentProfile,
}

/// What a spawn says about its agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentProfile {
    pub agent_type: String,
    pub model: Option<String>,
    pub run: Option<RunId>,
    pub parent: Option<AgentId>,
    /// How many files the agent is assigned.
    pub files: u64,
    /// A person has let it go past the cap on files.
    pub uncapped: bool,
}

/// A subagent that an event has named.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: AgentId,
    #[serde(rename = "brief")]
    pub profile: AgentProfile,
    pub link: Link,
    pub started: Time,
    /// Its last recorded sign of life.
    pub seen: Time,
    pub ended: Option<Time>,
    /// Whether it ended by giving its report.
    pub reported: bool,
    /// Its working time, which leaves out waits for a person.
    pub clock: Stopwatch,
    /// Each path, with the call that is about to edit it until that call has succeeded.
    pub edited: Vec<(String, Option<CallId>)>,
    /// Calls refused since its run was halted.
    pub refusals: u32,
}

/// How an agent stands to the spawn that started it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// The agent belongs to one of the pending spawns, and the two hold one slot between them.
    #[serde(rename = "pending")]
    Unmatched,
    /// The agent runs in the background, where the client lists it.
    Background,
    /// The agent is not known to run in the background, and its spawn is gone or was never seen.
    #[serde(rename = "loose")]
    Standalone,
}

/// What an event says about a spawn or an agent, as the ledger stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentChange {
    /// An Agent call was admitted, and holds a slot from now on.
    Reserved(Option<CallId>, AgentProfile),
    /// The call has put this agent in the background, or run it to its end.
    Linked { call: Option<CallId>, agent: AgentId, background: bool },
    /// The call is over: it holds no slot, and what it has not edited it will not.
    Settled(CallId),
    /// One of the spawns whose payloads had no `tool_use_id` is over.
    SettledWithoutId,
    /// The main agent's turn is over, so its spawns and foreground agents are too.
    TurnOver,
    /// The agent is at work, even if it had seemed to end.
    Alive(AgentId, AgentProfile),
    /// The agent waits for a person's permission or answer.
    Waiting(AgentId),
    /// The agent has stopped, with or without a report.
    Ended { agent: AgentId, reported: bool },
    /// The agent has edited `path`, or is about to in `call`.
    Edited { agent: AgentId, path: String, call: Option<CallId> },
    /// A person has let the agent go past the cap on files.
    Uncapped(AgentId),
    /// One of the agent's calls was refused because its run is halted.
    Refused(AgentId),
}

impl PendingSpawn {
    fn has_expired(&self, now: Time) -> bool {
        now.seconds_since(self.at) >= EXPIRY_SECONDS
    }
}

impl Agent {
    /// Whether it has neither ended nor been silent for so long that its slot has expired.
    pub fn is_running(&self, now: Time) -> bool {
        self.ended.is_none() && now.seconds_since(self.seen) < EXPIRY_SECONDS
    }

    /// Whether it waits for a person's permission or answer.
    pub fn is_waiting(&self) -> bool {
        self.ended.is_none() && self.clock.since.is_none()
    }

    /// Marks the agent as at work. Frequent signs change nothing, so that they need not be recorded.
    fn note_sign_of_life(&mut self, at: Time) {
        let was_idle = self.ended.is_some() || self.is_waiting();
        if was_idle || at.seconds_since(self.seen) >= HEARTBEAT_SECONDS {
            self.ended = None;
            self.seen = at;
            self.clock = self.clock.running(at);
        }
    }

    fn end(&mut self, at: Time) {
        self.clock = self.clock.stopped(at);
        self.ended.get_or_insert(at);
    }
}

impl Agents {
    pub fn get(&self, id: &AgentId) -> Option<&Agent> {
        self.known.iter().find(|agent| agent.id == *id)
    }

    pub fn running(&self, now: Time) -> impl Iterator<Item = &Agent> {
        self.known.iter().filter(move |agent| agent.is_running(now))
    }

    /// Whether `agent` works in the background, or for an agent or a workflow that does.
    pub fn is_in_background(&self, agent: &Agent) -> bool {
        let lineage = std::iter::successors(Some(agent), |child| self.get(child.profile.parent.as_ref()?));
        // Payloads could name agents as each other's parents.
        let mut lineage = lineage.take(self.known.len());
        lineage.any(|agent| agent.link == Link::Background || agent.profile.agent_type == WORKFLOW_AGENT)
    }

    /// The number of slots held by the agents and spawns whose profile `counts`.
    pub fn slots(&self, now: Time, counts: impl Fn(&AgentProfile) -> bool) -> usize {
        let running = self.running(now).filter(|agent| counts(&agent.profile));
        let spawns = self.spawns.iter().filter(|spawn| counts(&spawn.profile) && !spawn.has_expired(now));
        let unmatched = self.unmatched().filter(|agent| counts(&agent.profile));
        running.count() + Pairing::of(spawns, unmatched).spawns_without_agent
    }

    /// Takes in a change that was recorded at `at`.
    pub fn apply(&mut self, at: Time, change: AgentChange) {
        self.expire_spawns(at);
        match change {
            AgentChange::Reserved(call, profile) => self.reserve(at, call, profile),
            AgentChange::Linked { call, agent, background } => {
                self.link(at, call.as_ref(), &agent, background)
            }
            AgentChange::Settled(call) => {
                self.settle_spawn(Some(&call));
                for agent in &mut self.known {
                    agent.edited.retain(|(_, pending)| pending.as_ref() != Some(&call));
                }
            }
            AgentChange::SettledWithoutId => self.settle_spawn(None),
            AgentChange::TurnOver => self.spawns.retain(|spawn| spawn.profile.parent.is_some()),
            AgentChange::Alive(id, profile) => self.find_or_start(at, &id, profile).note_sign_of_life(at),
            AgentChange::Ended { agent, reported } => self.change(&agent, |agent| {
                agent.reported |= reported;
                agent.end(at);
            }),
            AgentChange::Waiting(id) => self.change(&id, |agent| agent.clock = agent.clock.stopped(at)),
            AgentChange::Edited { agent, path, call } => self.change(&agent, |agent| {
                agent.edited.retain(|(other, _)| *other != path);
                agent.edited.push((path, call));
            }),
            AgentChange::Uncapped(id) => self.change(&id, |agent| agent.profile.uncapped = true),
            AgentChange::Refused(id) => self.change(&id, |agent| agent.refusals += 1),
        }
        self.end_agents_without_spawn(at);
        self.forget_oldest_ended(at);
    }

    /// Gives the agents of one run a fresh budget of time and refusals.
    pub fn restart_clocks(&mut self, at: Time, run: &RunId) {
        for agent in self
            .known
            .iter_mut()
            .filter(|agent| agent.profile.run.as_ref() == Some(run) && agent.ended.is_none())
        {
            agent.clock = Stopwatch::started(at);
            agent.refusals = 0;
        }
    }

    /// Adds a spawn. A hook that is wired twice reserves each call twice, which adds only one.
    fn reserve(&mut self, at: Time, call: Option<CallId>, profile: AgentProfile) {
        match self.spawns.iter_mut().find(|spawn| call.is_some() && spawn.call == call) {
            Some(spawn) => spawn.profile = profile,
            None => self.spawns.push(PendingSpawn { call, at, profile }),
        }
    }

    /// Hands the slot and the profile of the spawn `call` over to its agent.
    fn link(&mut self, at: Time, call: Option<&CallId>, id: &AgentId, background: bool) {
        let spawn = call.and_then(|call| self.take_spawn(Some(call)));
        let agent = self.find_or_start(at, id, AgentProfile::default());
        // Its own call was not over, so it has been taken for the agent of another call.
        let was_mistaken = spawn.is_some() && agent.link == Link::Standalone && agent.ended.is_some();
        if let Some(PendingSpawn { profile, .. }) = spawn {
            agent.profile = AgentProfile { uncapped: profile.uncapped || agent.profile.uncapped, ..profile };
        }
        agent.link = if background { Link::Background } else { Link::Standalone };
        if was_mistaken {
            if !agent.reported {
                agent.note_sign_of_life(at);
            }
            self.release_ended_agent(|_| true);
        }
    }

    /// Removes the spawn of a call that is over and has not named its agent.
    fn settle_spawn(&mut self, call: Option<&CallId>) {
        if let Some(spawn) = self.take_spawn(call) {
            self.release_ended_agent(|agent| agent.started >= spawn.at);
        }
    }

    /// Takes an unmatched agent that has ended for the agent of a call that is over. Left unmatched, it
    /// would cancel the slot of a spawn that is still to start.
    fn release_ended_agent(&mut self, may_be_it: impl Fn(&Agent) -> bool) {
        let ended =
            self.known.iter_mut().filter(|agent| agent.link == Link::Unmatched && agent.ended.is_some());
        // The call of an agent that gave its report will name it.
        if let Some(agent) = ended.filter(|agent| may_be_it(agent)).min_by_key(|agent| agent.reported) {
            agent.link = Link::Standalone;
        }
    }

    /// The agent with this id, which is added if it is new.
    fn find_or_start(&mut self, at: Time, id: &AgentId, profile: AgentProfile) -> &mut Agent {
        if let Some(index) = self.known.iter().position(|agent| agent.id == *id) {
            return &mut self.known[index];
        }
        // Until the link is known, the next pending spawn of its type is the best guess at its profile.
        let is_same_type = |other: &AgentProfile| other.agent_type == profile.agent_type;
        let earlier = self.unmatched().filter(|agent| is_same_type(&agent.profile)).count();
        let spawn = self.spawns.iter().filter(|spawn| is_same_type(&spawn.profile)).nth(earlier);
        let is_awaited = self.spawns.get(self.unmatched().count()).is_some_and(|next| next.at <= at);
        let has_spawn = is_awaited && profile.agent_type != WORKFLOW_AGENT;
        self.known.push_mut(Agent {
            id: id.clone(),
            profile: spawn.map_or(profile, |spawn| spawn.profile.clone()),
            link: if has_spawn { Link::Unmatched } else { Link::Standalone },
            started: at,
            seen: at,
            ended: None,
            reported: false,
            clock: Stopwatch::started(at),
            edited: Vec::new(),
            refusals: 0,
        })
    }

    fn change(&mut self, id: &AgentId, change: impl FnOnce(&mut Agent)) {
        if let Some(agent) = self.known.iter_mut().find(|agent| agent.id == *id) {
            change(agent);
        }
    }

    /// Removes the spawn with this call id or, given `None`, the oldest that has no id.
    fn take_spawn(&mut self, call: Option<&CallId>) -> Option<PendingSpawn> {
        let index = self.spawns.iter().position(|spawn| spawn.call.as_ref() == call)?;
        Some(self.spawns.remove(index))
    }

    fn unmatched(&self) -> impl Iterator<Item = &Agent> {
        self.known.iter().filter(|agent| agent.link == Link::Unmatched)
    }

    /// Drops the spawns that have expired. That says nothing about their agents, which keep their own slots
    /// for as long as they show signs of life.
    fn expire_spawns(&mut self, now: Time) {
        self.spawns.retain(|spawn| !spawn.has_expired(now));
        while let Some(agent) = self.agent_without_spawn() {
            agent.link = Link::Standalone;
        }
    }

    /// Ends each unmatched agent whose call is over, since a failed call sends no other news of its agent. If
    /// the wrong one is picked, its next call brings it back, and one slot too many may then be held until
    /// the turn ends or that slot expires.
    fn end_agents_without_spawn(&mut self, now: Time) {
        while let Some(agent) = self.agent_without_spawn() {
            agent.link = Link::Standalone;
            agent.end(now);
        }
    }

    /// An unmatched agent that breaks the invariant. Of several that have too few spawns between them, it
    /// is one that has ended, or else the one that has been silent longest.
    fn agent_without_spawn(&mut self) -> Option<&mut Agent> {
        let last = Pairing::of(self.spawns.iter(), self.unmatched()).first_agent_without_spawn?;
        let unmatched = self.known.iter_mut().filter(|agent| agent.link == Link::Unmatched);
        unmatched.take(last + 1).min_by_key(|agent| (agent.ended.is_none(), agent.seen))
    }

    /// Keeps no more than [`MOST_ENDED`] of the agents that no longer bear on any slot.
    fn forget_oldest_ended(&mut self, now: Time) {
        let is_past = |agent: &Agent| !agent.is_running(now) && agent.link != Link::Unmatched;
        while self.known.iter().filter(|agent| is_past(agent)).count() > MOST_ENDED {
            let past = self.known.iter().enumerate().filter(|(_, agent)| is_past(agent));
            let Some((oldest, _)) = past.min_by_key(|(_, agent)| agent.ended.unwrap_or(agent.seen)) else {
                break;
            };
            self.known.remove(oldest);
        }
    }
}

/// What is left over when each unmatched agent takes the oldest free spawn admitted before it started.
struct Pairing {
    spawns_without_agent: usize,
    /// The position, among the unmatched agents, of the first that found no spawn.
    first_agent_without_spawn: Option<usize>,
}

impl Pairing {
    /// Pairs `spawns` with `unmatched` agents. Both come oldest first.
    fn of<'a>(
        spawns: impl Iterator<Item = &'a PendingSpawn>,
        unmatched: impl Iterator<Item = &'a Agent>,
    ) -> Self {
        let mut free_spawns = spawns.peekable();
        let mut first_agent_without_spawn = None;
        for (position, agent) in unmatched.enumerate() {
            if free_spawns.next_if(|spawn| spawn.at <= agent.started).is_none() {
                first_agent_without_spawn.get_or_insert(position);
            }
        }
        Self { spawns_without_agent: free_spawns.count(), first_agent_without_spawn }
    }
}
