//! Counting the rounds in which a review turns work down, and ending them.

use super::{Chore, Engine, Transition};
use crate::config::Limit;
use crate::pipeline::definition::{Counter, Phase};
use crate::pipeline::halt::Reason;
use crate::pipeline::state::{Retries, Status};
use crate::pipeline::verdict::Grade;

impl Engine<'_> {
    pub(super) fn turn_down(&mut self, review: &Phase) -> Transition {
        let Some(counter) = &review.counter else { return self.rewind(review) };
        self.state.count_round(counter);
        if !self.exhausted(review).is_empty() {
            self.state.status = Status::AwaitingHuman;
            return Ok(());
        }
        if counter.ends_in_halt() && self.is_out_of_iterations(counter) {
            self.chores.push(Chore::Tell("[Guard] 🛑 Max iterations reached — pipeline stopped".to_owned()));
            self.chores.push(Chore::Halt(Reason::MaxIterations));
        }
        self.rewind(review)
    }

    fn is_out_of_iterations(&self, counter: &Counter) -> bool {
        let most = self.limits.get(Limit::MaxIterations);
        self.state.retries(counter).iter().any(|retries| self.state.spent(retries) >= most)
    }

    /// D21: the review's counters that have reached `max_retries`.
    pub(super) fn exhausted(&self, review: &Phase) -> Vec<Retries> {
        let mut counters = match &review.counter {
            Some(counter) if review.verdict.is_some() && !counter.ends_in_halt() => {
                self.state.retries(counter)
            }
            _ => return Vec::new(),
        };
        let most = self.limits.get(Limit::MaxRetries).max(1);
        counters.retain(|retries| {
            let task = retries.task.and_then(|id| self.state.tasks.get(id));
            task.is_none_or(|task| task.has_failed_review()) && self.state.spent(retries) >= most
        });
        counters
    }

    /// Another orchestrator may have counted the last round without stopping the run.
    pub(super) fn was_turned_down_at_limit(&self, phase: &Phase) -> bool {
        let is_bad = |file: &String| self.check(phase, file).grade == Some(Grade::Bad);
        !self.exhausted(phase).is_empty() && phase.artifact.as_ref().is_some_and(is_bad)
    }
}
