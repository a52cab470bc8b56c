//! Following agents through their irregular life cycle, so that a slot is freed however its agent ends.

use super::turn;
use crate::base::ids::{AgentId, CallId};
use crate::ledger::SessionChange;
use crate::ledger::agents::{Agent, AgentChange, AgentProfile, Agents, Link, WORKFLOW_AGENT};
use crate::rules::event::{
    AgentOutcome, Background, Beginning, Call, Event, Launch, Notification, Report, Spawn, Tool,
};
use crate::rules::{Decision, Situation};

pub fn track(situation: &Situation, out: &mut Decision) {
    let mut agents = situation.agents().clone();
    for change in own_sign_of_life(situation).into_iter().chain(changes(situation)) {
        let before = agents.clone();
        agents.apply(situation.facts.now, change.clone());
        if agents == before {
            continue;
        }
        // An agent that a rule sends back has not ended.
        let is_conditional = matches!(change, AgentChange::Ended { reported: true, .. });
        if is_conditional {
            out.record_if_allowed(SessionChange::Agents(change));
        } else {
            out.record(SessionChange::Agents(change));
        }
    }
}

pub fn profile_of(spawn: &Spawn, situation: &Situation) -> AgentProfile {
    let agent_type = if spawn.agent_type.is_empty() {
        situation.facts.client.default_agent_type()
    } else {
        &spawn.agent_type
    };
    AgentProfile {
        model: spawn.model.clone(),
        parent: situation.facts.caller.agent.clone(),
        ..plain_profile(agent_type, situation)
    }
}

fn plain_profile(agent_type: &str, situation: &Situation) -> AgentProfile {
    AgentProfile {
        agent_type: agent_type.to_owned(),
        run: situation.own_runs().next().map(|run| run.id.clone()),
        ..AgentProfile::default()
    }
}

fn own_sign_of_life(situation: &Situation) -> Option<AgentChange> {
    let id = situation.facts.caller.agent.clone()?;
    let has_ended = situation.agents().get(&id).is_some_and(|agent| agent.ended.is_some());
    let agent_type = match &situation.facts.event {
        Event::BeforeTool(call) if matches!(call.tool, Tool::Question) => {
            return Some(AgentChange::Waiting(id));
        }
        Event::PermissionAsked => return Some(AgentChange::Waiting(id)),
        Event::AgentStart { agent_type } => agent_type,
        Event::BeforeTool(_) => "",
        // Late news of a call does not bring back an agent that has ended since.
        Event::AfterTool(..) | Event::ToolFailed(..) | Event::CallsOver(_) | Event::ApiError
            if !has_ended =>
        {
            ""
        }
        Event::AgentStop(report, _) if !has_ended => &report.agent_type,
        _ => return None,
    };
    Some(AgentChange::Alive(id, plain_profile(agent_type, situation)))
}

fn changes(situation: &Situation) -> Vec<AgentChange> {
    let agents = situation.agents();
    let mut changes = match &situation.facts.event {
        Event::AfterTool(call, Some(AgentOutcome::Launched(launch))) => launched(call.id.as_ref(), launch),
        Event::AfterTool(call, Some(AgentOutcome::Finished(report))) => finished(call, report),
        Event::AfterTool(Call { tool: Tool::StopAgent(agent), .. }, _) => vec![died(agent)],
        Event::ToolFailed(call, _) => settled(call),
        Event::CallsOver(calls) => calls.iter().flat_map(call_over).collect(),
        Event::AgentStop(Report { agent: Some(agent), .. }, background) => stopped(agent, background, agents),
        Event::ApiError => vec![situation.facts.caller.agent.as_ref().map_or(AgentChange::TurnOver, died)],
        Event::Stop { background } => reconcile(situation, background),
        Event::Notified(news) => news.iter().flat_map(|news| notified(news, agents)).collect(),
        Event::Typed if turn::follows_interrupt(situation) => {
            end_turn(agents, |agent| turn::was_cut_off(agent, situation))
        }
        Event::Interrupt { spares_background: true } => {
            end_turn(agents, |agent| !agents.is_in_background(agent))
        }
        Event::Interrupt { .. } | Event::SessionStart(Beginning::Start) => end_turn(agents, |_| true),
        _ => Vec::new(),
    };
    if let Some(Call { id: None, tool: Tool::Spawn(_), .. }) = situation.facts.event.ended_call() {
        changes.push(AgentChange::SettledWithoutId);
    }
    changes
}

fn end_turn(agents: &Agents, is_doomed: impl Fn(&Agent) -> bool) -> Vec<AgentChange> {
    let doomed = agents.known.iter().filter(|agent| agent.ended.is_none() && is_doomed(agent));
    doomed.map(|agent| died(&agent.id)).chain([AgentChange::TurnOver]).collect()
}

fn settled(call: &Call) -> Vec<AgentChange> {
    call.id.iter().cloned().map(AgentChange::Settled).collect()
}

fn finished(call: &Call, report: &Report) -> Vec<AgentChange> {
    let Some(agent) = &report.agent else { return settled(call) };
    vec![
        AgentChange::Linked { call: call.id.clone(), agent: agent.clone(), background: false },
        AgentChange::Ended { agent: agent.clone(), reported: !report.ran_out_of_turns },
    ]
}

fn call_over((call, launch): &(CallId, Option<Launch>)) -> Vec<AgentChange> {
    match launch {
        Some(launch) => launched(Some(call), launch),
        None => vec![AgentChange::Settled(call.clone())],
    }
}

fn stopped(agent: &AgentId, background: &Background, agents: &Agents) -> Vec<AgentChange> {
    // The list has every background agent, the stopping one included.
    let is_complete = agents.get(agent).is_none_or(|known| known.link != Link::Background)
        || background.agents.as_ref().is_some_and(|listed| listed.contains(agent));
    let gone = unlisted(agents, background).filter(|other| is_complete && other.link == Link::Background);
    let ending = AgentChange::Ended { agent: agent.clone(), reported: true };
    gone.map(|other| died(&other.id)).chain([ending]).collect()
}

fn notified(Notification { agent, call, .. }: &Notification, agents: &Agents) -> Vec<AgentChange> {
    // Background shells are announced in the same way.
    let is_agent = agents.get(agent).is_some() || agents.spawns.iter().any(|spawn| spawn.call == *call);
    if !is_agent {
        return Vec::new();
    }
    vec![AgentChange::Linked { call: call.clone(), agent: agent.clone(), background: true }, died(agent)]
}

fn died(agent: &AgentId) -> AgentChange {
    AgentChange::Ended { agent: agent.clone(), reported: false }
}

fn launched(call: Option<&CallId>, Launch { agent, .. }: &Launch) -> Vec<AgentChange> {
    agent
        .iter()
        .map(|agent| AgentChange::Linked { call: call.cloned(), agent: agent.clone(), background: true })
        .collect()
}

/// At Stop, the only agents left are those in the background and those that these have started.
fn reconcile(situation: &Situation, background: &Background) -> Vec<AgentChange> {
    let Some(listed) = &background.agents else { return Vec::new() };
    let is_nested = |agent: &Agent| match &agent.profile.parent {
        Some(_) => agent.link != Link::Background && background.is_busy(),
        None => agent.profile.agent_type == WORKFLOW_AGENT && background.workflow,
    };
    let gone = unlisted(situation.agents(), background)
        .filter(|agent| !is_nested(agent))
        .map(|agent| died(&agent.id));
    // An agent is listed until just after its SubagentStop, so only an unknown one is news.
    let alive = listed
        .iter()
        .filter(|id| situation.agents().get(id).is_none_or(|agent| agent.ended.is_none()))
        .flat_map(|id| {
            let link = AgentChange::Linked { call: None, agent: id.clone(), background: true };
            let still_waits = situation.agents().get(id).is_some_and(Agent::is_waiting);
            let wait = still_waits.then(|| AgentChange::Waiting(id.clone()));
            [AgentChange::Alive(id.clone(), plain_profile("", situation)), link].into_iter().chain(wait)
        });
    gone.chain(alive).chain([AgentChange::TurnOver]).collect()
}

fn unlisted<'a>(agents: &'a Agents, background: &'a Background) -> impl Iterator<Item = &'a Agent> {
    let is_unlisted =
        |agent: &Agent| background.agents.as_ref().is_some_and(|listed| !listed.contains(&agent.id));
    agents.known.iter().filter(move |agent| agent.ended.is_none() && is_unlisted(agent))
}
