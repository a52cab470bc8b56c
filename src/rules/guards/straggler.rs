use crate::config::Limit;
use crate::ledger::agents::Agent;
use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("straggler"),
    doc: "\
Suggests splitting the task of an agent that has run twice as long as its finished siblings.

Siblings are the agents with the same parent that ran beside it. The agent and its parent are each told
once, more firmly if it has more files than `max_files_per_agent`. It is only ever advice.",
    switchable: true,
    check,
    ..Rule::DEFAULT
};

/// Below this, the difference is the noise of starting up.
const LEAST_LEAD_MS: u64 = 1000;

fn check(situation: &Situation, out: &mut Decision) {
    let (now, reader) = (situation.facts.now, &situation.facts.caller.agent);
    let concerns_reader =
        |agent: &&Agent| agent.profile.parent == *reader || reader.as_ref() == Some(&agent.id);
    let is_ending = |agent: &Agent| situation.facts.event.ends(&agent.id);
    for agent in situation.agents().running(now).filter(concerns_reader).filter(|agent| !is_ending(agent)) {
        let Some(usual) = mean_of_siblings(agent, situation) else { continue };
        let spent = agent.clock.millis(now);
        if spent < (2 * usual).max(usual + LEAST_LEAD_MS) {
            continue;
        }
        let run = situation.own_runs().next();
        let files = agent.profile.files.max(agent.edited.len() as u64);
        let advice = match files > situation.limits(run).get(Limit::MaxFilesPerAgent) {
            true => format!(
                "It has {files} files, so splitting is strongly advised: hand the rest out by folder."
            ),
            false => "If much is left, have it report what it has, and split the rest.".to_owned(),
        };
        let (kind, id, spent, usual) = (&agent.profile.agent_type, &agent.id.0, spent / 1000, usual / 1000);
        out.warn(format!("The {kind} agent {id} has run {spent}s, over twice its siblings' {usual}s — consider splitting its task"))
            .about(run)
            .advise(advice)
            .once_per((&agent.id, reader));
    }
}

fn mean_of_siblings(agent: &Agent, situation: &Situation) -> Option<u64> {
    let is_sibling = |other: &&Agent| {
        other.reported
            && other.profile.parent == agent.profile.parent
            && other.ended.is_some_and(|end| end > agent.started)
    };
    let durations: Vec<_> = situation
        .agents()
        .known
        .iter()
        .filter(is_sibling)
        .map(|other| other.clock.millis(situation.facts.now))
        .collect();
    durations.iter().sum::<u64>().checked_div(durations.len() as u64)
}
