//! The phase that reviews each task.

use super::completion::Work;
use super::{Engine, Transition};
use crate::pipeline::definition::Phase;
use crate::pipeline::state::Status;
use crate::pipeline::tasks::{ImplStatus, ReviewStatus, Task, TaskId};
use crate::pipeline::verdict::Grade;

impl Engine<'_> {
    /// Empty if the phase has moved on, or waits for a person.
    pub(super) fn dispatch_reviews(&mut self, phase: &Phase) -> Transition<Vec<TaskId>> {
        self.route_reviews(phase)?;
        let stays = self.state.current_phase == phase.id && self.state.status != Status::AwaitingHuman;
        Ok(if stays { self.dispatched(phase) } else { Vec::new() })
    }

    pub(super) fn take_reviews(&mut self, phase: &Phase, reviews: &[Work]) -> Transition {
        for review in reviews {
            self.state.tasks.change(review.task.as_slice(), |task| {
                task.review_status = match review.check.grade {
                    Some(Grade::Good) => ReviewStatus::CompletedPass,
                    Some(Grade::GoodWithNotes) => ReviewStatus::CompletedPassWithNotes,
                    _ => ReviewStatus::CompletedFail,
                };
                task.impl_retries = task.impl_retries.saturating_add(task.has_failed_review().into());
            });
        }
        self.route_reviews(phase)
    }

    /// D23 and D21.
    pub(super) fn route_reviews(&mut self, phase: &Phase) -> Transition {
        let failed = self.state.tasks.ids(Task::has_failed_review);
        if !self.exhausted(phase).is_empty() {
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
