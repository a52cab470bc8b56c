//! The two promises of the slots, checked against a simulated client whose events are lost, late and
//! repeated: no more agents run than the limit, and every slot is freed in the end.

use std::collections::VecDeque;

use fastrand::Rng;

use super::{AgentChange, AgentProfile, Agents, EXPIRY_SECONDS};
use crate::base::ids::{AgentId, CallId};
use crate::base::time::Time;

const SEEDS: u64 = 2000;
const STEPS: usize = 60;

/// The changes that one hook call records.
type Event = Vec<AgentChange>;

/// An admitted Agent call whose agent is really at work, or about to be.
struct LiveCall {
    call: CallId,
    agent: AgentId,
    in_background: bool,
    has_started: bool,
}

impl LiveCall {
    fn alive(&self) -> AgentChange {
        AgentChange::Alive(self.agent.clone(), AgentProfile::default())
    }

    fn linked(&self) -> AgentChange {
        let call = Some(self.call.clone());
        AgentChange::Linked { call, agent: self.agent.clone(), background: self.in_background }
    }

    fn ended(&self) -> AgentChange {
        AgentChange::Ended { agent: self.agent.clone(), reported: true }
    }

    fn settled(&self) -> AgentChange {
        AgentChange::Settled(self.call.clone())
    }
}

/// A client that knows which agents really run, beside the record that is built from its events.
struct Client {
    rng: Rng,
    limit: usize,
    /// The share of events, in percent, that never arrive.
    loss: u8,
    /// Whether a foreground call may fail, which does not say which agent has died.
    calls_fail: bool,
    now: Time,
    record: Agents,
    calls_made: usize,
    live: Vec<LiveCall>,
    /// Events on their way. Each queue keeps its order, and any queue may overtake another.
    in_transit: Vec<VecDeque<Event>>,
    /// All that has arrived, for the message of a failure.
    history: Vec<String>,
}

impl Client {
    fn new(seed: u64, loss: u8) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            limit: rng.usize(1..=4),
            rng,
            loss,
            calls_fail: true,
            now: Time::default(),
            record: Agents::default(),
            calls_made: 0,
            live: Vec::new(),
            in_transit: Vec::new(),
            history: Vec::new(),
        }
    }

    fn slots(&self) -> usize {
        self.record.slots(self.now, |_| true)
    }

    fn apply(&mut self, change: AgentChange) {
        self.history.push(format!("{} ms: {change:?}", self.now.0));
        self.record.apply(self.now, change);
    }

    /// Puts events on their way, in order, losing some and sending some twice.
    fn send(&mut self, events: Vec<Event>) {
        let mut queue = VecDeque::new();
        for event in events {
            if self.rng.u8(..100) < self.loss {
                continue;
            }
            if self.rng.u8(..100) < 20 {
                queue.push_back(event.clone());
            }
            queue.push_back(event);
        }
        self.in_transit.push(queue);
    }

    fn deliver_one(&mut self) {
        self.in_transit.retain(|queue| !queue.is_empty());
        let Some(index) = self.rng.choice(0..self.in_transit.len()) else { return };
        for change in self.in_transit[index].pop_front().unwrap_or_default() {
            self.apply(change);
        }
    }

    fn deliver_all(&mut self) {
        while !self.in_transit.is_empty() {
            self.deliver_one();
        }
    }

    /// Makes an Agent call, which is admitted as the `parallel-agents` rule would admit it.
    fn spawn(&mut self) {
        if self.slots() >= self.limit {
            return;
        }
        self.calls_made += 1;
        let call = CallId(format!("call-{}", self.calls_made));
        let agent = AgentId(format!("agent-{}", self.calls_made));
        for _ in 0..self.rng.usize(1..=2) {
            self.apply(AgentChange::Reserved(Some(call.clone()), AgentProfile::default()));
        }
        self.live.push(LiveCall { call, agent, in_background: self.rng.bool(), has_started: false });
    }

    /// The agent starts or makes a call. It waits for that hook, so the event is never late.
    fn work(&mut self, index: usize, is_heard: bool) {
        if is_heard {
            self.apply(self.live[index].alive());
        }
        let had_started = std::mem::replace(&mut self.live[index].has_started, true);
        if !had_started && self.live[index].in_background {
            self.send(vec![vec![self.live[index].linked()]]);
        }
    }

    fn end(&mut self, index: usize) {
        let live = self.live.swap_remove(index);
        let was_denied = !live.has_started;
        let has_failed = self.calls_fail && !live.in_background && self.rng.bool();
        if was_denied || has_failed {
            return self.send(vec![vec![live.settled()]]);
        }
        let mut events = vec![vec![live.ended()], vec![live.linked(), live.ended()]];
        if !live.in_background {
            events.push(vec![live.settled()]);
        }
        self.send(events);
    }

    /// Lets minutes pass, in which every agent that is still there is heard from.
    fn wait(&mut self) {
        for _ in 0..self.rng.usize(1..=3) {
            for index in 0..self.live.len() {
                self.work(index, true);
            }
            self.now.0 += self.rng.i64(1..EXPIRY_SECONDS as i64 - 60) * 1000;
        }
        for index in 0..self.live.len() {
            self.work(index, true);
        }
    }

    fn step(&mut self) {
        self.now.0 += self.rng.i64(0..=2);
        let some_call = self.rng.choice(0..self.live.len());
        match (self.rng.u8(..12), some_call) {
            (0..=2, _) => self.spawn(),
            (3..=5, Some(index)) => {
                let is_heard = self.rng.u8(..100) >= self.loss;
                self.work(index, is_heard);
            }
            (6..=7, Some(index)) => self.end(index),
            (8, _) => self.wait(),
            _ => self.deliver_one(),
        }
    }

    /// Takes random steps, and then ends every agent and delivers what is on its way.
    fn run_to_the_end(&mut self) {
        for _ in 0..STEPS {
            self.step();
        }
        while !self.live.is_empty() {
            self.end(0);
        }
        self.deliver_all();
    }
}

#[test]
fn no_more_agents_run_than_the_limit() {
    for seed in 0..SEEDS {
        let mut client = Client::new(seed, 25);
        for _ in 0..STEPS {
            client.step();
            let Client { live, limit, history, .. } = &client;
            assert!(live.len() <= *limit, "seed {seed}: over {limit} run after\n{}", history.join("\n"));
        }
    }
}

#[test]
fn an_agent_that_was_wrongly_ended_gets_its_slot_back_with_its_link() {
    let call = |name: &str| CallId(name.to_owned());
    let agent = |name: &str| AgentId(name.to_owned());
    let mut record = Agents::default();
    for name in ["a", "b", "c"] {
        record.apply(Time(0), AgentChange::Reserved(Some(call(name)), AgentProfile::default()));
        record.apply(Time(0), AgentChange::Alive(agent(name), AgentProfile::default()));
    }
    record.apply(Time(1), AgentChange::Settled(call("c")));
    for name in ["a", "b"] {
        record.apply(
            Time(2),
            AgentChange::Linked { call: Some(call(name)), agent: agent(name), background: true },
        );
        assert_eq!(record.slots(Time(2), |_| true), 2);
    }
    let running: Vec<_> = record.running(Time(2)).map(|running| running.id.clone()).collect();
    assert_eq!(running, [agent("a"), agent("b")]);
}

#[test]
fn every_slot_is_freed_at_once_if_every_agent_is_heard_to_end() {
    for seed in 0..SEEDS {
        let mut client = Client { calls_fail: false, ..Client::new(seed, 0) };
        client.run_to_the_end();
        assert_eq!(client.slots(), 0, "seed {seed}, after\n{}", client.history.join("\n"));
    }
}

#[test]
fn every_slot_expires_whatever_was_lost() {
    for seed in 0..SEEDS {
        let mut client = Client::new(seed, 25);
        client.run_to_the_end();
        client.now.0 += EXPIRY_SECONDS as i64 * 1000;
        assert_eq!(client.slots(), 0, "seed {seed}, after\n{}", client.history.join("\n"));
        for _ in 0..=client.limit {
            client.spawn();
        }
        assert_eq!(client.live.len(), client.limit, "seed {seed}, after\n{}", client.history.join("\n"));
    }
}
