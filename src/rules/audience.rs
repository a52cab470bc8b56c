//! Getting each message to its reader, once. What is said at SubagentStop reaches nobody, so it is
//! queued for the parent's next event.

use super::event::Event;
use super::{Decision, Situation, Verdict};
use crate::base::ids::AgentId;
use crate::ledger::{Notice, SessionChange};
use crate::rules::{Audience, Severity};

pub fn arrange(situation: &Situation, out: &mut Decision) {
    for verdict in std::mem::take(&mut out.verdicts) {
        let notice = notice_for_parent(&verdict, situation);
        let is_heard = situation.facts.caller.is_listening || verdict.blocks() || notice.is_some();
        if !(is_heard || situation.facts.manual)
            || was_told(&verdict, situation)
            || (verdict.severity != Severity::Ask && is_said(&verdict.text(), out))
        {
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
    if situation.facts.caller.is_listening && situation.facts.recording {
        relay(situation, out);
    }
}

fn notice_for_parent(verdict: &Verdict, situation: &Situation) -> Option<Notice> {
    let Event::AgentStop(report, _) = &situation.facts.event else { return None };
    if verdict.severity != Severity::Warning || verdict.audience != Audience::Both {
        return None;
    }
    let about = report.agent.clone().unwrap_or_else(|| AgentId(report.agent_type.clone()));
    Some(Notice { about, rule: verdict.rule.into(), text: verdict.text() })
}

fn was_told(verdict: &Verdict, situation: &Situation) -> bool {
    verdict.once.zip(situation.session).is_some_and(|(key, session)| session.told.contains(&key))
}

/// Whether this reply already has a message with the same first line.
fn is_said(text: &str, out: &Decision) -> bool {
    let mut own = out.verdicts.iter().filter(|verdict| !verdict.is_relayed);
    own.any(|verdict| verdict.text().lines().next() == text.lines().next())
}

fn relay(situation: &Situation, out: &mut Decision) {
    let finished = situation.facts.event.report().and_then(|report| report.agent.as_ref());
    let is_for_caller =
        |notice: &&Notice| situation.facts.caller.agent.is_none() || finished == Some(&notice.about);
    for notice in situation.session.iter().flat_map(|session| &session.notices).filter(is_for_caller) {
        // A response that does not name its agent is judged a second time.
        if let Some(rule) = super::named(&notice.rule.0).filter(|_| !is_said(&notice.text, out)) {
            let (headline, advice) = notice.text.split_once('\n').unwrap_or((&notice.text, ""));
            let verdict = out.say_as(rule.id, Severity::Warning, headline).advise(advice);
            verdict.is_relayed = true;
        }
        out.record(SessionChange::Dequeued(notice.about.clone(), notice.rule.clone()));
    }
}
