//! Getting each message to its reader, once. What is said at SubagentStop reaches nobody, so it is
//! queued for the parent's next event.

use super::event::Event;
use super::{Case, Decision, Level, Verdict};
use crate::base::ids::AgentId;
use crate::ledger::{Notice, SessionChange};

pub fn arrange(case: &Case, out: &mut Decision) {
    for verdict in std::mem::take(&mut out.verdicts) {
        let notice = notice_for_parent(&verdict, case);
        let is_heard = case.facts.is_heard || verdict.level == Level::Block || notice.is_some();
        if !(is_heard || case.facts.manual) || was_told(&verdict, case) || is_said(&verdict.text(), out) {
            continue;
        }
        if let Some(key) = verdict.once {
            out.record(SessionChange::Told(key));
        }
        if let Some(notice) = notice {
            out.record(SessionChange::Queued(notice));
        }
        out.verdicts.push(verdict);
    }
    if case.facts.is_heard && case.facts.recording {
        relay(case, out);
    }
}

fn notice_for_parent(verdict: &Verdict, case: &Case) -> Option<Notice> {
    let (Event::AgentStop(report, _), Level::Warn) = (&case.facts.event, verdict.level) else { return None };
    let about = report.agent.clone().unwrap_or_else(|| AgentId(report.agent_type.clone()));
    Some(Notice { about, rule: verdict.rule, text: verdict.text() })
}

fn was_told(verdict: &Verdict, case: &Case) -> bool {
    verdict.once.zip(case.session).is_some_and(|(key, session)| session.told.contains(&key))
}

/// Whether this reply already has a message with the same first line.
fn is_said(text: &str, out: &Decision) -> bool {
    let mut own = out.verdicts.iter().filter(|verdict| verdict.level != Level::Relay);
    own.any(|verdict| verdict.text().lines().next() == text.lines().next())
}

fn relay(case: &Case, out: &mut Decision) {
    let finished = case.facts.event.report().and_then(|report| report.agent.as_ref());
    let is_for_caller = |notice: &&Notice| case.facts.agent.is_none() || finished == Some(&notice.about);
    for notice in case.session.iter().flat_map(|session| &session.notices).filter(is_for_caller) {
        // A response that does not name its agent is judged a second time.
        if !is_said(&notice.text, out) {
            let (headline, advice) = notice.text.split_once('\n').unwrap_or((&notice.text, ""));
            out.say_as(notice.rule, Level::Relay, headline).advise(advice);
        }
        out.record(SessionChange::Dequeued(notice.about.clone(), notice.rule));
    }
}
