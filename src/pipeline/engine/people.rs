//! The decisions that only a person makes.

use super::{Chore, Engine, Transition, Usage};
use crate::pipeline::definition::{Phase, TaskWork};
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::{Objection, Refusal, StateGuard};
use crate::pipeline::tasks::{ExecutionMode, ImplStatus, ReviewStatus};

const FEEDBACK_FILE: &str = "feedback.md";

impl<'a> Engine<'a> {
    pub fn approve(&mut self) -> Transition {
        let phase = self.awaited()?;
        Refusal::of(self.revision_pending(phase))?;
        self.state.status = Status::InProgress;
        if let Some((id, _)) = self.state.human_gate() {
            self.state.pending_human_gate = None;
            self.state.tasks.change(&[id], |task| task.impl_status = ImplStatus::Completed);
            return Ok(());
        }
        if phase.tasks == Some(TaskWork::Review) {
            let accepted: Vec<_> = self.exhausted(phase).iter().filter_map(|retries| retries.task).collect();
            self.state
                .tasks
                .change(&accepted, |task| task.review_status = ReviewStatus::CompletedPassWithNotes);
            return self.route_reviews(phase).map(drop);
        }
        // claude-forge can stop for a person in any phase. Approving then lets it go on, but is no artifact.
        if phase.step.is_some()
            || phase.artifact.as_ref().is_some_and(|file| self.check(phase, file).grade.is_some())
        {
            self.log(phase, &Usage::named("checkpoint"));
            self.accept(phase);
        }
        Ok(())
    }

    /// Sends the work back to its author, for one more round than the limits would allow.
    pub fn revise(&mut self, note: Option<&str>) -> Transition {
        let phase = self.awaited()?;
        if phase.back_to.is_none() || self.state.human_gate().is_some() {
            return Err(StateGuard::Checkpoint
                .refuses(format!("{} has nothing to revise; approve or abandon it", phase.id)));
        }
        if let Some(note) = note {
            self.chores.push(Chore::Write {
                name: FEEDBACK_FILE.to_owned(),
                text: format!("# From the user\n\n{note}\n"),
            });
            self.state.engine.superseded.insert(FEEDBACK_FILE.to_owned());
        }
        if self.state.is_revision_pending(&phase.id) {
            self.state.set_revision_pending(&phase.id, false);
        }
        self.state.renew_budget();
        self.send_back(phase)
    }

    /// A fresh budget. Work that was stopped at a limit, or by a failure, is taken up again.
    pub fn resume(&mut self) -> Transition {
        let phase = self.current()?;
        let was_at_limit = self.state.status == Status::AwaitingHuman && !self.exhausted(phase).is_empty();
        self.state.renew_budget();
        if phase.graph.is_some() && self.state.status == Status::Failed {
            let unfinished = self.state.tasks.ids(|task| !task.is_implemented());
            self.chores.extend(unfinished.iter().map(|id| Chore::Archive(phase.artifact_of(*id))));
            self.state.tasks.change(&unfinished, |task| {
                (task.impl_status, task.execution_mode) = (ImplStatus::Pending, ExecutionMode::Parallel)
            });
            self.state.status = Status::Pending;
        }
        if was_at_limit { self.send_back(phase) } else { Ok(()) }
    }

    fn send_back(&mut self, phase: &Phase) -> Transition {
        self.state.status = Status::InProgress;
        if phase.tasks == Some(TaskWork::Review) {
            self.route_reviews(phase).map(drop)
        } else {
            self.rewind(phase)
        }
    }

    fn awaited(&self) -> Transition<&'a Phase> {
        let phase = self.current()?;
        Refusal::of(self.not_awaited(phase)).map(|()| phase)
    }

    pub(super) fn not_awaited(&self, phase: &Phase) -> Option<Objection> {
        let status = self.state.status;
        (status != Status::AwaitingHuman)
            .then(|| StateGuard::Checkpoint.says(format!("{} is {status}, not awaiting_human", phase.id)))
    }

    pub(super) fn revision_pending(&self, phase: &Phase) -> Option<Objection> {
        let advice = "make it, then clear it with `hookgate state clear-revision-pending`";
        let pending = self.state.is_revision_pending(&phase.id);
        pending.then(|| {
            StateGuard::RevisionPending.says(format!("a revision is pending at {}: {advice}", phase.id))
        })
    }
}
