//! Carrying out the follow-ups that a transition asks for, and logging what it did.

use anyhow::{Context, Result};

use super::{Driver, halt};
use crate::delivery::Activity;
use crate::ledger::log::{self, LogRecord, Outcome};
use crate::ledger::{LedgerEntry, RunChange};
use crate::pipeline::engine::{FollowUp, PhaseResult, Usage};
use crate::pipeline::findings::Finding;
use crate::pipeline::halt::RULE_NAME;
use crate::pipeline::patterns;
use crate::pipeline::state_guards::Refusal;
use crate::sys::files;

impl Driver<'_> {
    /// Notes that agents get new work. What changes from here on is theirs, unless the hooks show otherwise.
    fn note_dispatch(&self) -> Result<()> {
        let delivery = self.delivery();
        delivery.look()?;
        delivery.note(Activity::Dispatched { for_commit: self.run.works_towards_commit() })
    }

    /// Does the part of a follow-up that must succeed before the state is saved.
    pub(super) fn before_saving(&mut self, follow_up: &FollowUp) -> Result<()> {
        match follow_up {
            FollowUp::Archive(name) => self.folder().archive(name),
            FollowUp::Write { name, text } => files::replace(&self.run.workspace.join(name), text.as_bytes())
                .with_context(|| format!("cannot write {name}")),
            FollowUp::MarkTests => self.delivery().gate().mark_tests(),
            FollowUp::Dispatched => self.run.required_if_it_commits(self.note_dispatch()),
            FollowUp::Reported => self.run.required_if_it_commits(self.delivery().note(Activity::Reported)),
            FollowUp::Redact(name) => self.delivery().redact_file(name),
            FollowUp::ApproveHold => self.delivery().approve_hold(),
            FollowUp::OweFinalCommit => self.delivery().owe_final_commit(),
            FollowUp::Halt(reason) => {
                self.run.halt = Some(halt(&self.run, reason, &self.ledger, self.env.now)?);
                Ok(())
            }
            FollowUp::Learn { .. }
            | FollowUp::ForgetUsage
            | FollowUp::Log { .. }
            | FollowUp::Warn(_)
            | FollowUp::Tell(_) => Ok(()),
        }
    }

    /// Does the part of the follow-ups that only tells of a saved state.
    pub(super) fn after_saving(&mut self, follow_ups: Vec<FollowUp>) {
        let mut records = Vec::new();
        for follow_up in follow_ups {
            match follow_up {
                FollowUp::Tell(text) => self.messages.push(text),
                FollowUp::Warn(text) => self.warnings.push(text),
                FollowUp::Learn { agent, findings } => self.learn(&agent, &findings),
                FollowUp::Halt(reason) => {
                    self.messages.extend(self.run.halt.as_ref().map(|halt| halt.announcement(&self.run)));
                    records.push(self.log_record(RULE_NAME, Outcome::Halted, reason.to_string()));
                }
                FollowUp::ForgetUsage if !self.spent().is_empty() => {
                    self.record(LedgerEntry::Run(self.run.id.clone(), RunChange::UsageLogged));
                }
                FollowUp::Log { phase, result, usage } => {
                    records.push(self.phase_record(phase, result, &usage))
                }
                _ => {}
            }
        }
        log::append(self.project, &records).ok();
    }

    fn learn(&mut self, agent: &str, findings: &[Finding]) {
        let specs = self.run.root.path.join(&self.project.config.specs_dir);
        if let Err(error) = patterns::learn(&specs, agent, findings, self.env.now) {
            self.warnings.push(format!("the findings were not added: {error:#}"));
        }
    }

    fn phase_record(&self, phase: String, result: PhaseResult, usage: &Usage) -> LogRecord {
        let outcome = match result {
            PhaseResult::Running => Outcome::Running,
            PhaseResult::Passed => Outcome::Passed,
            PhaseResult::Failed => Outcome::Failed,
        };
        let mut record = self.log_record("phase", outcome, phase);
        for (name, value) in [("tokens", usage.tokens), ("duration_ms", usage.duration_ms)] {
            if value > 0 {
                record.metrics.insert(name.to_owned(), value);
            }
        }
        record
    }

    pub(super) fn log_refusal(&self, Refusal(violations): &Refusal) {
        let records: Vec<_> = violations
            .iter()
            .map(|violation| {
                self.log_record(violation.guard.id(), Outcome::Blocked, violation.cause_for_log().to_owned())
            })
            .collect();
        log::append(self.project, &records).ok();
    }

    fn log_record(&self, rule: &str, outcome: Outcome, message: String) -> LogRecord {
        LogRecord {
            run: Some(self.run.id.clone()),
            session: self.env.session(),
            ..LogRecord::new(self.env.now, rule, outcome, message)
        }
    }
}
