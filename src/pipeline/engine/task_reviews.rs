//! The phase that reviews each task.

use super::completion::CheckedWork;
use super::{Engine, Transition};
use crate::pipeline::definition::Phase;
use crate::pipeline::state::Status;
use crate::pipeline::tasks::{ImplStatus, ReviewStatus, Task, TaskId};
use crate::pipeline::verdict::Grade;

impl Engine<'_> {
    /// The tasks to review now. Empty if the phase has moved on, or waits for a person.
    pub(super) fn dispatch_reviews(&mut self, phase: &Phase) -> Transition<Vec<TaskId>> {
        self.route_reviews(phase)?;
        let stays = self.state.current_phase == phase.id && self.state.status != Status::AwaitingHuman;
        Ok(if stays { self.dispatched(phase) } else { Vec::new() })
    }

    pub(super) fn take_reviews(&mut self, phase: &Phase, reviews: &[CheckedWork]) -> Transition {
        for review in reviews {
            self.state.tasks.change(review.task.as_slice(), |task| {
                task.review_status = match review.check.grade {
                    Some(Grade::Good) => ReviewStatus::CompletedPass,
                    Some(Grade::GoodWithNotes) => ReviewStatus::CompletedPassWithNotes,
                    _ => ReviewStatus::CompletedFail,
                };
                if task.has_failed_review() {
                    task.impl_retries = task.impl_retries.saturating_add(1);
                }
            });
        }
        self.route_reviews(phase)
    }

    /// Acts on the tasks' reviews. Failed tasks go back to their implementers, or to a person once their
    /// retries are used up. When all have passed, the phase completes.
    pub(super) fn route_reviews(&mut self, phase: &Phase) -> Transition {
        let failed = self.state.tasks.ids(Task::has_failed_review);
        if !self.exhausted_counters(phase).is_empty() {
            self.state.status = Status::AwaitingHuman;
        } else if !failed.is_empty() {
            self.state.tasks.set_status(&failed, ImplStatus::Pending);
            self.rewind(phase)?;
        } else if !self.state.tasks.any(Task::awaits_review) {
            self.advance(phase);
        }
        Ok(())
    }

    /// The review that sent this task back.
    pub(super) fn failed_review_of(&self, id: TaskId) -> Option<String> {
        let review = self.pipeline.task_review()?;
        self.state.tasks.get(id)?.has_failed_review().then(|| review.artifact_of(id))
    }
}
