//! The decisions that only a person makes.

use super::{ASK_NEXT, Engine, FollowUp, Transition, Usage};
use crate::base::quoting::shell_word;
use crate::pipeline::definition::{Phase, TaskWork};
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::{Refusal, StateGuard, Violation};
use crate::pipeline::tasks::{ExecutionMode, ImplStatus, ReviewStatus};

const FEEDBACK_FILE: &str = "feedback.md";

impl<'a> Engine<'a> {
    /// Lets the run go on from whatever it waits for a person at.
    pub fn approve(&mut self) -> Transition {
        let phase = self.awaited()?;
        Refusal::of(self.revision_pending(phase))?;
        if self.state.engine.push_is_held {
            self.follow_ups.push(FollowUp::ApproveHold);
            return self.release_push();
        }
        self.state.status = Status::InProgress;
        if let Some((id, _)) = self.state.human_gate() {
            self.state.pending_human_gate = None;
            self.state.tasks.change(&[id], |task| task.impl_status = ImplStatus::Completed);
            return Ok(());
        }
        if phase.tasks == Some(TaskWork::Review) {
            let accepted: Vec<_> =
                self.exhausted_counters(phase).iter().filter_map(|retries| retries.task).collect();
            self.state
                .tasks
                .change(&accepted, |task| task.review_status = ReviewStatus::CompletedPassWithNotes);
            return self.route_reviews(phase);
        }
        // claude-forge can stop for a person in any phase. Approving then lets it go on, but is no artifact.
        let has_verdict = phase.artifact.as_ref().is_some_and(|file| self.check(phase, file).grade.is_some());
        if phase.step.is_some() || has_verdict {
            self.pass_gate_if_last(phase)?;
            self.log(&phase.id, &Usage::named("checkpoint"));
            self.accept(phase);
        }
        Ok(())
    }

    /// Sends the work back to its author, for one more round than the limits would allow.
    pub fn revise(&mut self, note: Option<&str>) -> Transition {
        let phase = self.awaited()?;
        if phase.back_to.is_none() || self.state.human_gate().is_some() {
            let remedy = "Type `! hookgate approve` to go on, or `! hookgate abandon` to end the run.";
            return Err(StateGuard::Checkpoint.refuses(format!("{} has nothing to revise", phase.id), remedy));
        }
        if let Some(note) = note {
            self.follow_ups.push(FollowUp::Write {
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

    /// Grants a fresh budget. Work that was stopped at a limit, or by a failure, is taken up again.
    pub fn resume(&mut self) -> Transition {
        let phase = self.current()?;
        let is_waiting = self.state.status == Status::AwaitingHuman;
        let was_at_limit = is_waiting && !self.exhausted_counters(phase).is_empty();
        self.state.renew_budget();
        if self.state.engine.push_is_held {
            return self.release_push();
        }
        if was_at_limit {
            return self.send_back(phase);
        }
        if phase.graph.is_some() && self.state.status == Status::Failed {
            self.reopen_nodes(phase);
        } else if is_waiting && self.command_of(phase).is_some() {
            self.state.status = Status::Pending;
        }
        Ok(())
    }

    /// Takes the results of the nodes that passed during a halt. Nothing can be reported then, so they would
    /// be given out again.
    pub fn take_passed_nodes(&mut self) -> Transition {
        let phase = self.current()?;
        if phase.graph.is_none() {
            return Ok(());
        }
        let started = self.state.tasks.with_status(ImplStatus::InProgress);
        let mut passed = self.work_of(phase, &started, &[]);
        passed.retain(|work| work.check.grade.is_some() && !work.is_bad());
        if passed.is_empty() { Ok(()) } else { self.conclude(phase, passed, Usage::default()) }
    }

    fn reopen_nodes(&mut self, phase: &Phase) {
        let unfinished = self.state.tasks.ids(|task| !task.is_implemented());
        self.follow_ups.extend(unfinished.iter().map(|id| FollowUp::Archive(phase.artifact_of(*id))));
        self.state.tasks.change(&unfinished, |task| {
            task.impl_status = ImplStatus::Pending;
            task.execution_mode = ExecutionMode::Parallel;
        });
        self.state.status = Status::Pending;
    }

    fn send_back(&mut self, phase: &Phase) -> Transition {
        self.state.status = Status::InProgress;
        if phase.tasks == Some(TaskWork::Review) { self.route_reviews(phase) } else { self.rewind(phase) }
    }

    /// The current phase, if it waits for a person.
    fn awaited(&self) -> Transition<&'a Phase> {
        let phase = self.current()?;
        Refusal::of(self.not_awaited(phase)).map(|()| phase)
    }

    pub(super) fn not_awaited(&self, phase: &Phase) -> Option<Violation> {
        let status = self.state.status;
        let cause = format!("{} is {status}, not awaiting_human", phase.id);
        (status != Status::AwaitingHuman).then(|| StateGuard::Checkpoint.violation(cause, ASK_NEXT))
    }

    pub(super) fn revision_pending(&self, phase: &Phase) -> Option<Violation> {
        if !self.state.is_revision_pending(&phase.id) {
            return None;
        }
        let remedy = format!(
            "Make the revision, then run `hookgate state clear-revision-pending {} {}`.",
            self.workspace_word(),
            shell_word(&phase.id)
        );
        Some(StateGuard::RevisionPending.violation(format!("a revision is pending at {}", phase.id), remedy))
    }
}

pub(super) fn waits_for_person(phase: &Phase) -> Violation {
    let remedy = "Show the user what `hookgate next` prints, and end your turn. Only they can type: ! hookgate approve";
    StateGuard::Checkpoint.violation(format!("{} waits for a person", phase.id), remedy)
}
