//! A session's agents, as far as hook events show them.
//!
//! A spawn is known by its call's id and an agent by its own, and the event that links the two may come
//! before the agent starts, after it ends, or never. So they are counted side by side, and an agent
//! that started while a spawn was unaccounted for stands in for one.

use serde::{Deserialize, Serialize};

use super::Stopwatch;
use crate::base::ids::{AgentId, CallId, RunId};
use crate::base::time::Time;
use crate::config::Limit;

/// The type of the agents that a workflow starts, with no spawn of their own.
pub const WORKFLOW_AGENT: &str = "workflow-subagent";
/// Without a sign of life for this long, an end event must have been lost.
const EXPIRY_SECONDS: u64 = Limit::TimeoutPerNode.cap();
/// Signs of life are recorded at most this often.
const HEARTBEAT_SECONDS: u64 = 10;
/// Ended agents are kept for comparing durations, and to recognise their late events.
const MOST_ENDED: usize = 10;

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
    pub brief: Brief,
}

/// What a spawn says about its agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Brief {
    pub agent_type: String,
    pub model: Option<String>,
    pub run: Option<RunId>,
    pub parent: Option<AgentId>,
    pub files: u64,
    /// A person has let it go past the cap on files.
    pub uncapped: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: AgentId,
    pub brief: Brief,
    pub link: Link,
    pub started: Time,
    pub seen: Time,
    pub ended: Option<Time>,
    /// Whether it ended by giving its report.
    pub reported: bool,
    pub clock: Stopwatch,
    /// Each path, with the call that is about to edit it until that call has succeeded.
    pub edited: Vec<(String, Option<CallId>)>,
    /// Calls refused since its run was halted.
    pub refusals: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// It belongs to one of the pending spawns.
    Pending,
    /// It runs in the background, where the client lists it.
    Background,
    Loose,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AgentChange {
    Reserved(Option<CallId>, Brief),
    /// The call has put this agent in the background, or run it to its end.
    Linked {
        call: Option<CallId>,
        agent: AgentId,
        background: bool,
    },
    /// The call is over: it holds no slot, and what it has not edited it will not.
    Settled(CallId),
    /// One of the spawns whose payloads had no `tool_use_id` is over.
    SettledWithoutId,
    /// The main agent's turn is over, so its spawns and foreground agents are too.
    TurnOver,
    /// The agent is at work, even if it had seemed to end.
    Alive(AgentId, Brief),
    Waiting(AgentId),
    Ended {
        agent: AgentId,
        reported: bool,
    },
    Edited {
        agent: AgentId,
        path: String,
        call: Option<CallId>,
    },
    Uncapped(AgentId),
    Refused(AgentId),
}

impl Agent {
    pub fn is_running(&self, now: Time) -> bool {
        self.ended.is_none() && now.seconds_since(self.seen) < EXPIRY_SECONDS
    }

    /// For a person's permission or answer.
    pub fn is_waiting(&self) -> bool {
        self.ended.is_none() && self.clock.since.is_none()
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
        let lineage = std::iter::successors(Some(agent), |child| self.get(child.brief.parent.as_ref()?));
        // Payloads could name agents as each other's parents.
        let mut lineage = lineage.take(self.known.len());
        lineage.any(|agent| agent.link == Link::Background || agent.brief.agent_type == WORKFLOW_AGENT)
    }

    /// The slots held by the agents and spawns that `counts`.
    pub fn slots(&self, now: Time, counts: impl Fn(&Brief) -> bool) -> usize {
        let spawns = self
            .spawns
            .iter()
            .filter(|spawn| counts(&spawn.brief) && now.seconds_since(spawn.at) < EXPIRY_SECONDS);
        let stand_ins = self.stand_ins().filter(|agent| counts(&agent.brief)).count();
        self.running(now).filter(|agent| counts(&agent.brief)).count()
            + spawns.count().saturating_sub(stand_ins)
    }

    pub fn apply(&mut self, at: Time, change: AgentChange) {
        match change {
            AgentChange::Reserved(call, brief) => {
                self.take_spawn(call.as_ref());
                self.spawns.push(PendingSpawn { call, at, brief });
            }
            AgentChange::Linked { call, agent, background } => {
                self.link(at, call.as_ref(), &agent, background)
            }
            AgentChange::Settled(call) => {
                self.take_spawn(Some(&call));
                for agent in &mut self.known {
                    agent.edited.retain(|(_, pending)| pending.as_ref() != Some(&call));
                }
            }
            AgentChange::SettledWithoutId => {
                if let Some(oldest) = self.spawns.iter().position(|spawn| spawn.call.is_none()) {
                    self.spawns.remove(oldest);
                }
            }
            AgentChange::TurnOver => self.spawns.retain(|spawn| spawn.brief.parent.is_some()),
            AgentChange::Alive(id, brief) => {
                let agent = self.find_or_start(at, &id, brief);
                if agent.ended.take().is_some()
                    || agent.clock.since.is_none()
                    || at.seconds_since(agent.seen) >= HEARTBEAT_SECONDS
                {
                    (agent.seen, agent.clock) = (at, agent.clock.running(at));
                }
            }
            AgentChange::Ended { agent, reported } => self.change(&agent, |agent| {
                agent.reported |= reported;
                agent.end(at);
            }),
            AgentChange::Waiting(id) => self.change(&id, |agent| agent.clock = agent.clock.stopped(at)),
            AgentChange::Edited { agent, path, call } => self.change(&agent, |agent| {
                agent.edited.retain(|(other, _)| *other != path);
                agent.edited.push((path, call));
            }),
            AgentChange::Uncapped(id) => self.change(&id, |agent| agent.brief.uncapped = true),
            AgentChange::Refused(id) => self.change(&id, |agent| agent.refusals += 1),
        }
        self.tidy(at);
    }

    /// A fresh budget for the agents of one run.
    pub fn restart_clocks(&mut self, at: Time, run: &RunId) {
        for agent in self
            .known
            .iter_mut()
            .filter(|agent| agent.brief.run.as_ref() == Some(run) && agent.ended.is_none())
        {
            (agent.clock, agent.refusals) = (Stopwatch::started(at), 0);
        }
    }

    fn link(&mut self, at: Time, call: Option<&CallId>, id: &AgentId, background: bool) {
        let spawn = self.take_spawn(call);
        let agent = self.find_or_start(at, id, Brief::default());
        if let Some(PendingSpawn { brief, .. }) = spawn {
            agent.brief = Brief { uncapped: brief.uncapped || agent.brief.uncapped, ..brief };
        }
        agent.link = if background { Link::Background } else { Link::Loose };
    }

    fn find_or_start(&mut self, at: Time, id: &AgentId, brief: Brief) -> &mut Agent {
        if let Some(index) = self.known.iter().position(|agent| agent.id == *id) {
            return &mut self.known[index];
        }
        // Until the link is known, the next pending spawn of its type is the best guess.
        let earlier = self.stand_ins().filter(|agent| agent.brief.agent_type == brief.agent_type).count();
        let spawn =
            self.spawns.iter().filter(|spawn| spawn.brief.agent_type == brief.agent_type).nth(earlier);
        let stands_in = brief.agent_type != WORKFLOW_AGENT && self.spawns.len() > self.stand_ins().count();
        self.known.push_mut(Agent {
            id: id.clone(),
            brief: spawn.map_or(brief, |spawn| spawn.brief.clone()),
            link: if stands_in { Link::Pending } else { Link::Loose },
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
        self.known.iter_mut().find(|agent| agent.id == *id).map(change);
    }

    fn take_spawn(&mut self, call: Option<&CallId>) -> Option<PendingSpawn> {
        let index = self.spawns.iter().position(|spawn| call.is_some() && spawn.call.as_ref() == call)?;
        Some(self.spawns.remove(index))
    }

    fn stand_ins(&self) -> impl Iterator<Item = &Agent> {
        self.known.iter().filter(|agent| agent.link == Link::Pending)
    }

    fn tidy(&mut self, at: Time) {
        self.spawns.retain(|spawn| at.seconds_since(spawn.at) < EXPIRY_SECONDS);
        // A stand-in whose spawn has gone has ended with it. If that is wrong, its next call revives it.
        let surplus = self.stand_ins().count().saturating_sub(self.spawns.len());
        let mut stand_ins: Vec<_> =
            self.known.iter_mut().filter(|agent| agent.link == Link::Pending).collect();
        stand_ins.sort_by_key(|agent| (agent.ended.is_none(), agent.seen));
        for agent in stand_ins.into_iter().take(surplus) {
            agent.link = Link::Loose;
            if at.seconds_since(agent.started) < EXPIRY_SECONDS {
                agent.end(at);
            }
        }
        let is_past = |agent: &Agent| !agent.is_running(at) && agent.link != Link::Pending;
        while self.known.iter().filter(|agent| is_past(agent)).count() > MOST_ENDED {
            let past = self.known.iter().enumerate().filter(|(_, agent)| is_past(agent));
            let Some((oldest, _)) = past.min_by_key(|(_, agent)| agent.ended.unwrap_or(agent.seen)) else {
                break;
            };
            self.known.remove(oldest);
        }
    }
}
