//! Counting the rounds in which a review turns work down, and ending them.

use super::{Engine, FollowUp, Transition};
use crate::config::Limit;
use crate::pipeline::definition::{Counter, Phase};
use crate::pipeline::halt::HaltReason;
use crate::pipeline::state::{Retries, Status};
use crate::pipeline::verdict::Grade;

impl Engine<'_> {
    /// Counts a negative verdict and sends the work back. At a limit, the run waits for a person or halts.
    pub(super) fn turn_down(&mut self, review: &Phase) -> Transition {
        let Some(counter) = &review.counter else { return self.rewind(review) };
        self.state.count_round(counter);
        if !self.exhausted_counters(review).is_empty() {
            self.state.status = Status::AwaitingHuman;
            return Ok(());
        }
        if counter.ends_in_halt() && self.is_out_of_iterations(counter) {
            self.follow_ups
                .push(FollowUp::Tell("[Guard] 🛑 Max iterations reached — pipeline stopped".to_owned()));
            self.follow_ups.push(FollowUp::Halt(HaltReason::MaxIterations));
        }
        self.rewind(review)
    }

    fn is_out_of_iterations(&self, counter: &Counter) -> bool {
        let most = self.limits.get(Limit::MaxIterations);
        self.state.retries(counter).iter().any(|retries| self.state.spent(retries) >= most)
    }

    /// The review's counters that have reached `max_retries`, at which a person decides.
    pub(super) fn exhausted_counters(&self, review: &Phase) -> Vec<Retries> {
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

    /// Whether the review on disk is negative and used the last retry. Another orchestrator may have counted
    /// that round without stopping the run.
    pub(super) fn was_turned_down_at_limit(&self, phase: &Phase) -> bool {
        let is_bad = |file: &String| self.check(phase, file).grade == Some(Grade::Bad);
        !self.exhausted_counters(phase).is_empty() && phase.artifact.as_ref().is_some_and(is_bad)
    }
}
