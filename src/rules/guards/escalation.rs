use crate::ledger::agents::AgentProfile;
use crate::ledger::{LedgerEntry, SessionChange, Streak};
use crate::rules::event::{AgentOutcome, Call, Event, Notification, Tool};
use crate::rules::tracking::life_cycle;
use crate::rules::{Decision, Rule, RuleId, Situation};

pub const RULE: Rule = Rule {
    id: RuleId("escalation"),
    doc: "\
Suggests a stronger model when agents of one type keep failing.

After two failures in a row, and again when that type is next started without a stronger model, the
orchestrator is pointed up the ladder: haiku, sonnet, opus. It is only ever advice. An agent fails when its
call ends in an error or it runs out of turns; a review's verdict on its work does not count.",
    switchable: true,
    check,
    ..Rule::DEFAULT
};

const FAILURES_BEFORE_ADVICE: u32 = 2;

fn check(situation: &Situation, out: &mut Decision) {
    let event = &situation.facts.event;
    if let Event::Notified(notifications) = event {
        return note_background_agents(notifications, situation, out);
    }
    let Some(Call { tool: Tool::Spawn(spawn), .. }) = event.call() else { return };
    let profile = life_cycle::profile_of(spawn, situation);
    match event {
        Event::BeforeTool(_) => remind(&profile, situation, out),
        Event::ToolFailed(_, failure) if !failure.is_interrupt => note(&profile, true, situation, out),
        Event::AfterTool(_, Some(AgentOutcome::Finished(report))) => {
            note(&profile, report.ran_out_of_turns, situation, out)
        }
        _ => {}
    }
}

fn note_background_agents(notifications: &[Notification], situation: &Situation, out: &mut Decision) {
    for news in notifications {
        if let Some(agent) = situation.agents().get(&news.agent) {
            note(&agent.profile, news.failed, situation, out);
        }
    }
}

fn remind(profile: &AgentProfile, situation: &Situation, out: &mut Decision) {
    if let Some(streak) = streak_of(profile, situation)
        && rung(profile.model.as_deref(), situation) <= rung(streak.model.as_deref(), situation)
    {
        advise(streak, situation, out);
    }
}

fn streak_of<'a>(profile: &AgentProfile, situation: &Situation<'a>) -> Option<&'a Streak> {
    situation.session?.streaks.iter().find(|streak| streak.agent_type == profile.agent_type)
}

fn note(profile: &AgentProfile, failed: bool, situation: &Situation, out: &mut Decision) {
    // One prompt can bring news of several agents.
    let just_noted = out.entries.iter().rev().find_map(|entry| match entry {
        LedgerEntry::Session(_, SessionChange::Streak(streak)) if streak.agent_type == profile.agent_type => {
            Some(streak)
        }
        _ => None,
    });
    let earlier = just_noted.or(streak_of(profile, situation)).map_or(0, |streak| streak.failures);
    let failures = if failed { earlier + 1 } else { 0 };
    if failures != earlier {
        let streak =
            Streak { agent_type: profile.agent_type.clone(), model: profile.model.clone(), failures };
        advise(&streak, situation, out);
        out.record(SessionChange::Streak(streak));
    }
}

fn advise(streak: &Streak, situation: &Situation, out: &mut Decision) {
    if streak.failures < FAILURES_BEFORE_ADVICE {
        return;
    }
    let models = situation.facts.client.models();
    let advice = match rung(streak.model.as_deref(), situation).map(|rung| &models[rung..]) {
        Some([current, next, ..]) => {
            format!("Escalate from {current} to {next}: start it with model \"{next}\".")
        }
        Some([strongest]) => {
            format!("It already runs on {strongest}, so split the task or change the approach.")
        }
        _ => format!("Escalate to a stronger model ({}), or split the task.", models.join(" → ")),
    };
    let (agent_type, failures) = (&streak.agent_type, streak.failures);
    out.warn(format!("Model escalation: the {agent_type} agent has failed {failures} times in a row"))
        .advise(advice);
}

/// The model's place among the client's models, from the weakest.
fn rung(model: Option<&str>, situation: &Situation) -> Option<usize> {
    situation.facts.client.models().iter().position(|name| model.is_some_and(|model| model.contains(name)))
}
