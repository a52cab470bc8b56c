//! Carrying out the follow-ups that a transition asks for, and logging what it did.

use anyhow::{Context, Result};

use super::{Driver, halt};
use crate::delivery::Activity;
use crate::ledger::log::{self, Outcome, Record};
use crate::ledger::{Entry, RunChange};
use crate::pipeline::engine::{Chore, PhaseResult, Usage};
use crate::pipeline::findings::Finding;
use crate::pipeline::halt::RULE_NAME;
use crate::pipeline::patterns;
use crate::pipeline::state_guards::Refusal;
use crate::sys::files;

impl Driver<'_> {
    /// What changes from here on is the agents' work, unless the hooks show otherwise.
    fn note_dispatch(&self) -> Result<()> {
        let delivery = self.delivery();
        delivery.look()?;
        delivery.note(Activity::Dispatched { for_commit: self.run.works_towards_commit() })
    }

    /// The part of a chore that must succeed before the state is saved.
    pub(super) fn before_saving(&mut self, chore: &Chore) -> Result<()> {
        match chore {
            Chore::Archive(name) => self.folder().archive(name),
            Chore::Write { name, text } => files::replace(&self.run.workspace.join(name), text.as_bytes())
                .with_context(|| format!("cannot write {name}")),
            Chore::MarkTests => self.folder().gate().mark_tests(),
            Chore::Dispatched => self.run.needs_record(self.note_dispatch()),
            Chore::Reported => self.run.needs_record(self.delivery().note(Activity::Reported)),
            Chore::Redact(name) => self.delivery().redact_file(name),
            Chore::ApproveHold => self.delivery().approve_hold(),
            Chore::OweFinalCommit => self.delivery().owe_final_commit(),
            Chore::Halt(reason) => {
                self.run.halt = Some(halt(&self.run, reason, &self.ledger, self.env.now)?);
                Ok(())
            }
            Chore::Learn { .. }
            | Chore::ForgetUsage
            | Chore::Log { .. }
            | Chore::Warn(_)
            | Chore::Tell(_) => Ok(()),
        }
    }

    /// The part of the chores that only tells of a saved state.
    pub(super) fn after_saving(&mut self, chores: Vec<Chore>) {
        let mut records = Vec::new();
        for chore in chores {
            match chore {
                Chore::Tell(text) => self.messages.push(text),
                Chore::Warn(text) => self.warnings.push(text),
                Chore::Learn { agent, findings } => self.learn(&agent, &findings),
                Chore::Halt(reason) => {
                    self.messages.extend(self.run.halt.as_ref().map(|halt| halt.announcement(&self.run)));
                    records.push(self.log_record(RULE_NAME, Outcome::Halted, reason.to_string()));
                }
                Chore::ForgetUsage if !self.spent().is_empty() => {
                    self.record(Entry::Run(self.run.id.clone(), RunChange::UsageLogged));
                }
                Chore::Log { phase, result, usage } => records.push(self.phase_record(phase, result, &usage)),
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

    fn phase_record(&self, phase: String, result: PhaseResult, usage: &Usage) -> Record {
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

    pub(super) fn log_refusal(&self, Refusal(objections): &Refusal) {
        let records: Vec<_> = objections
            .iter()
            .map(|fault| {
                self.log_record(fault.guard.id(), Outcome::Blocked, fault.cause_for_log().to_owned())
            })
            .collect();
        log::append(self.project, &records).ok();
    }

    fn log_record(&self, rule: &str, outcome: Outcome, message: String) -> Record {
        Record {
            run: Some(self.run.id.clone()),
            session: self.env.session(),
            ..Record::new(self.env.now, rule, outcome, message)
        }
    }
}
