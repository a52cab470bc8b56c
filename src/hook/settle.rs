//! Deciding and recording as one step, however many hooks run at once.

use std::io::ErrorKind;

use anyhow::Result;

use super::gather::{Inquiry, ledger_trouble};
use crate::base::digest::Digest;
use crate::ledger::Journal;
use crate::ledger::log::{self, Outcome, Record};
use crate::rules::{self, Decision, Facts, Level, Verdict};
use crate::sys::env::Env;
use crate::sys::files;

pub fn decide_and_record(inquiry: &mut Inquiry, env: &Env) -> Decision {
    if let Some(journal) = inquiry.journal.as_mut().filter(|_| inquiry.facts.recording) {
        match decide_in(journal, &inquiry.facts) {
            Ok(decision) => return decision,
            Err(error) => inquiry.facts.troubles.push(ledger_trouble(&error)),
        }
        inquiry.facts.recording = false;
    }
    let mut decision = rules::decide(&inquiry.facts, inquiry.ledger());
    if !inquiry.facts.manual {
        decision.verdicts.retain(|verdict| is_news(verdict, &inquiry.facts, env));
    }
    decision
}

/// Most calls have nothing to record, and take no lock.
fn decide_in(journal: &mut Journal, facts: &Facts) -> Result<Decision> {
    let mut decision = rules::decide(facts, &journal.ledger);
    if !decision.entries.is_empty() {
        let writer = journal.lock()?;
        if writer.was_behind {
            decision = rules::decide(facts, writer.ledger());
        }
        writer.append(std::mem::take(&mut decision.entries))?;
    }
    Ok(decision)
}

/// Without a ledger, an empty file in the temporary folder remembers that something has been said.
fn is_news(verdict: &Verdict, facts: &Facts, env: &Env) -> bool {
    let Some(key) = verdict.once else { return true };
    let marker = env.temp_dirs()[0].join(format!("hookgate-told-{}", Digest::of(&(&facts.session, key))));
    let created = files::create_new(&marker);
    !created.is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
}

pub fn log(facts: &Facts, decision: &Decision) {
    let record = |verdict: &Verdict| {
        let outcome = match verdict.level {
            Level::Block => Outcome::Blocked,
            Level::Warn | Level::Tell => Outcome::Warned,
            Level::Inform => Outcome::Noted,
            Level::Override => Outcome::Override,
            Level::Banner if verdict.once.is_none() => Outcome::Halted,
            Level::Relay | Level::Brief | Level::Banner => return None,
        };
        let record = Record::new(facts.now, verdict.rule.name(), outcome, verdict.logged().to_owned());
        Some(Record {
            session: facts.session.clone(),
            run: verdict.run.clone(),
            metrics: verdict.metrics.clone(),
            ..record
        })
    };
    if !facts.manual {
        // No verdict depends on the log, and `doctor` reports a state folder that cannot be written.
        log::append(&facts.project, &decision.verdicts.iter().filter_map(record).collect::<Vec<_>>()).ok();
    }
}
