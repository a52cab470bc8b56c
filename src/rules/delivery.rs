//! Getting each message to its reader, once. What is said at SubagentStop reaches nobody, so it is
//! queued for the parent's next event.

use super::event::Event;
use super::{Case, Decision, Level};
use crate::ledger::{Notice, SessionChange};

pub fn arrange(case: &Case, out: &mut Decision) {
    let event = &case.facts.event;
    let stopping = if let Event::AgentStop(report, _) = event { report.agent.as_ref() } else { None };
    for verdict in std::mem::take(&mut out.verdicts) {
        let is_old = verdict.once.zip(case.session).is_some_and(|(key, session)| session.told.contains(&key));
        let is_repeat = out.verdicts.iter().any(|earlier| earlier.headline == verdict.headline);
        let queue_for = stopping.filter(|_| verdict.level == Level::Warn);
        let is_heard = event.has_audience() || queue_for.is_some() || verdict.level == Level::Block;
        if is_old || is_repeat || !(is_heard || case.facts.manual) {
            continue;
        }
        if let Some(key) = verdict.once {
            out.record(SessionChange::Told(key));
        }
        if let Some(agent) = queue_for {
            out.record(SessionChange::Queued(Notice {
                about: agent.clone(),
                rule: verdict.rule,
                text: verdict.text(),
            }));
        }
        out.verdicts.push(verdict);
    }
    if event.has_audience() && case.facts.recording {
        relay(case, out);
    }
}

fn relay(case: &Case, out: &mut Decision) {
    let finished = case.facts.event.report().and_then(|report| report.agent.as_ref());
    let is_for_caller = |notice: &&Notice| case.facts.agent.is_none() || finished == Some(&notice.about);
    for notice in case.session.iter().flat_map(|session| &session.notices).filter(is_for_caller) {
        let (headline, advice) = notice.text.split_once('\n').unwrap_or((&notice.text, ""));
        out.say_as(notice.rule, Level::Relay, headline).advise(advice);
        out.record(SessionChange::Dequeued(notice.about.clone(), notice.rule));
    }
}
