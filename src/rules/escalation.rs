use super::event::{AgentOutcome, Call, Event, Notification, Tool};
use super::{Case, Decision, Rule, RuleId, life_cycle};
use crate::ledger::agents::Brief;
use crate::ledger::{Entry, SessionChange, Streak};

pub const RULE: Rule = Rule {
    id: RuleId::Escalation,
    name: "escalation",
    doc: "\
Suggests a stronger model when agents of one type keep failing.

After two failures in a row, and again when that type is next started without a stronger model, the
orchestrator is pointed up the ladder: haiku, sonnet, opus. It is only ever advice. An agent fails when its
call ends in an error or it runs out of turns; a review's verdict on its work does not count.",
    switchable: true,
    allowable: false,
    check,
};

const LADDER: [&str; 3] = ["haiku", "sonnet", "opus"];
const FAILURES_BEFORE_ADVICE: u32 = 2;

fn check(case: &Case, out: &mut Decision) {
    let event = &case.facts.event;
    if let Event::Notified(notifications) = event {
        return note_background_agents(notifications, case, out);
    }
    let Some(Call { tool: Tool::Spawn(spawn), .. }) = event.call() else { return };
    let brief = life_cycle::brief_of(spawn, case);
    match event {
        Event::BeforeTool(_) => remind(&brief, case, out),
        Event::ToolFailed(_, failure) if !failure.is_interrupt => note(&brief, true, case, out),
        Event::AfterTool(_, Some(AgentOutcome::Finished(report))) => {
            note(&brief, report.ran_out_of_turns, case, out)
        }
        _ => {}
    }
}

fn note_background_agents(notifications: &[Notification], case: &Case, out: &mut Decision) {
    for news in notifications {
        if let Some(agent) = case.agents().get(&news.agent) {
            note(&agent.brief, news.failed, case, out);
        }
    }
}

fn remind(brief: &Brief, case: &Case, out: &mut Decision) {
    if let Some(streak) = streak_of(brief, case)
        && rung(brief.model.as_deref()) <= rung(streak.model.as_deref())
    {
        advise(streak, out);
    }
}

fn streak_of<'a>(brief: &Brief, case: &Case<'a>) -> Option<&'a Streak> {
    case.session?.streaks.iter().find(|streak| streak.agent_type == brief.agent_type)
}

fn note(brief: &Brief, failed: bool, case: &Case, out: &mut Decision) {
    // One prompt can bring news of several agents.
    let just_noted = out.entries.iter().rev().find_map(|entry| match entry {
        Entry::Session(_, SessionChange::Streak(streak)) if streak.agent_type == brief.agent_type => {
            Some(streak)
        }
        _ => None,
    });
    let earlier = just_noted.or(streak_of(brief, case)).map_or(0, |streak| streak.failures);
    let failures = if failed { earlier + 1 } else { 0 };
    if failures != earlier {
        let streak = Streak { agent_type: brief.agent_type.clone(), model: brief.model.clone(), failures };
        advise(&streak, out);
        out.record(SessionChange::Streak(streak));
    }
}

fn advise(streak: &Streak, out: &mut Decision) {
    if streak.failures < FAILURES_BEFORE_ADVICE {
        return;
    }
    let advice = match rung(streak.model.as_deref()).map(|rung| &LADDER[rung..]) {
        Some([current, next, ..]) => {
            format!("Escalate from {current} to {next}: start it with model \"{next}\".")
        }
        Some(_) => "It already runs on opus, so split the task or change the approach.".to_owned(),
        None => format!("Escalate to a stronger model ({}), or split the task.", LADDER.join(" → ")),
    };
    let (agent_type, failures) = (&streak.agent_type, streak.failures);
    out.warn(format!("Model escalation: the {agent_type} agent has failed {failures} times in a row"))
        .advise(advice);
}

fn rung(model: Option<&str>) -> Option<usize> {
    LADDER.iter().position(|name| model.is_some_and(|model| model.contains(name)))
}
