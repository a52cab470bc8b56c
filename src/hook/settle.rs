//! Recording a decision as if the hooks had run one after another, however many run at once.

use std::io::ErrorKind;

use anyhow::Result;

use super::call::{HookCall, ledger_warning};
use super::disk_probe::DiskProbe;
use crate::base::digest::Digest;
use crate::ledger::Journal;
use crate::ledger::log::{self, LogRecord, Outcome};
use crate::rules::{self, Audience, Decision, Facts, Severity, Verdict};
use crate::sys::files;

/// Gives the decision that stands, which differs if the ledger has changed meanwhile or cannot be written.
pub fn record(mut decision: Decision, call: &mut HookCall) -> Decision {
    if let Some(journal) = call.journal.as_mut().filter(|_| call.facts.recording) {
        match record_in(journal, decision, &DiskProbe { facts: &call.facts, memo: &call.memo }) {
            Ok(decision) => return decision,
            Err(error) => call.facts.warnings.push(ledger_warning(&error)),
        }
        call.facts.recording = false;
        decision = call.decide();
    }
    if !call.facts.manual {
        decision.verdicts.retain(|verdict| is_news(verdict, call));
    }
    decision
}

/// Most calls have nothing to record, and take no lock.
fn record_in(journal: &mut Journal, mut decision: Decision, probe: &DiskProbe) -> Result<Decision> {
    if !decision.entries.is_empty() {
        let writer = journal.lock()?;
        if writer.was_behind {
            decision = rules::decide(probe.facts, writer.ledger(), probe);
        }
        writer.append(std::mem::take(&mut decision.entries))?;
    }
    Ok(decision)
}

/// Without a ledger, an empty file in the temporary folder remembers that something has been said.
fn is_news(verdict: &Verdict, call: &HookCall) -> bool {
    let Some(key) = verdict.once else { return true };
    let name = format!("hookgate-told-{}", Digest::of(&(&call.facts.caller.session, key)));
    let created = files::create_new(&call.memo.env.temp_dirs()[0].join(name));
    !created.is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
}

pub fn log(facts: &Facts, decision: &Decision) {
    if facts.manual {
        return;
    }
    let records: Vec<_> = decision.verdicts.iter().filter_map(|verdict| record_of(verdict, facts)).collect();
    // No verdict depends on the log, and `doctor` reports a state folder that cannot be written.
    log::append(&facts.project, &records).ok();
}

/// `None` for what is no decision: a briefing, or a message that is only repeated.
fn record_of(verdict: &Verdict, facts: &Facts) -> Option<LogRecord> {
    let outcome = match verdict.severity {
        _ if verdict.is_relayed || verdict.audience == Audience::Model => return None,
        Severity::Halt if verdict.once.is_some() => return None,
        Severity::Block => Outcome::Blocked,
        Severity::Ask => Outcome::Asked,
        Severity::Warning => Outcome::Warned,
        Severity::Note => Outcome::Noted,
        Severity::Halt => Outcome::Halted,
        Severity::Lifted => Outcome::Override,
    };
    Some(LogRecord {
        session: facts.caller.session.clone(),
        run: verdict.run.clone(),
        metrics: verdict.metrics.clone(),
        ..LogRecord::new(facts.now, verdict.rule.name(), outcome, verdict.logged().to_owned())
    })
}
