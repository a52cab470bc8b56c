//! The limit on parallel agents, over random orders of the client's events.

use super::fakes::FakeSession;
use super::{call, run_at, spawn};
use crate::base::ids::AgentId;
use crate::base::time::Time;
use crate::config::Limit;
use crate::rules::event::{AgentOutcome, Background, Event, Failure, Launch, Report};

/// One admitted spawn, and the events about it that the client has yet to send.
struct Spawned {
    number: usize,
    to_come: Vec<Stage>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Starts,
    Launched,
    Stops,
    Finished,
    Fails,
    Dies,
    /// It is gone with no event at all.
    Vanishes,
}

/// The orders in which the client tells of an agent.
const LIVES: [&[Stage]; 8] = [
    &[Stage::Starts, Stage::Launched, Stage::Stops],
    &[Stage::Launched, Stage::Starts, Stage::Stops],
    &[Stage::Starts, Stage::Stops, Stage::Launched],
    &[Stage::Starts, Stage::Stops, Stage::Finished],
    &[Stage::Starts, Stage::Launched, Stage::Dies],
    &[Stage::Starts, Stage::Dies, Stage::Fails],
    &[Stage::Starts, Stage::Vanishes],
    &[Stage::Fails],
];

impl Spawned {
    /// Whether its agent is at work, or is about to be.
    fn is_running(&self) -> bool {
        self.to_come.iter().any(|stage| matches!(stage, Stage::Stops | Stage::Dies | Stage::Vanishes))
    }

    fn go_on(&mut self, session: &mut FakeSession) {
        let id = format!("a{}", self.number);
        let agent = Some(AgentId(id.clone()));
        let its_call = call(&format!("c{}", self.number), spawn(false));
        let report = Report {
            agent: agent.clone(),
            agent_type: "worker".to_owned(),
            text: String::new(),
            ran_out_of_turns: false,
            spent: None,
        };
        let failure = Failure { error: id.clone(), is_interrupt: true, duration_ms: 0 };
        let (sender, event) = match self.to_come.remove(0) {
            Stage::Starts => (Some(&*id), Event::AgentStart { agent_type: "worker".to_owned() }),
            Stage::Launched => (
                None,
                Event::AfterTool(its_call, Some(AgentOutcome::Launched(Launch { agent, spent: None }))),
            ),
            Stage::Stops => (Some(&*id), Event::AgentStop(report, Background::default())),
            Stage::Finished => (None, Event::AfterTool(its_call, Some(AgentOutcome::Finished(report)))),
            Stage::Fails => (None, Event::ToolFailed(its_call, failure)),
            Stage::Dies => (Some(&*id), Event::ApiError),
            Stage::Vanishes => return,
        };
        session.send(sender, event);
    }
}

fn is_admitted(session: &mut FakeSession, number: usize) -> bool {
    !session.send(None, Event::BeforeTool(call(&format!("c{number}"), spawn(false)))).blocks()
}

#[test]
fn no_order_of_events_runs_too_many_agents_or_keeps_a_slot() {
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut session = FakeSession::new(vec![run_at("forge", "phase-7", "in_progress")]);
        let limit = session.facts.project.config.limits.get(Limit::MaxParallelAgents) as usize;
        let mut spawned: Vec<Spawned> = Vec::new();
        let mut story = Vec::new();
        for number in 0..60 {
            spawned.retain(|one| !one.to_come.is_empty());
            if !spawned.is_empty() && rng.bool() {
                let one = rng.usize(..spawned.len());
                story.push(format!("{} {:?}", spawned[one].number, spawned[one].to_come[0]));
                spawned[one].go_on(&mut session);
            } else if is_admitted(&mut session, number) {
                story.push(format!("{number} is admitted"));
                spawned.push(Spawned { number, to_come: LIVES[rng.usize(..LIVES.len())].to_vec() });
            }
            assert!(spawned.iter().filter(|one| one.is_running()).count() <= limit, "seed {seed}: {story:?}");
        }

        // Once the silent ones have expired, the whole limit is free, and no more.
        session.facts.now = Time::from_seconds(700);
        let admitted = (100..110).filter(|number| is_admitted(&mut session, *number)).count();
        assert_eq!(admitted, limit, "seed {seed}");
    }
}
