//! Checking a phase's result and routing on it. `report` and `state phase-complete` both end here.

use super::people::waits_for_person;
use super::{Engine, FollowUp, PhaseResult, Transition, quality_gate};
use crate::base::time::Time;
use crate::pipeline::artifact::ArtifactCheck;
use crate::pipeline::definition::{Phase, TaskWork};
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::{Refusal, StateGuard, Violation};
use crate::pipeline::tasks::{Task, TaskId};
use crate::pipeline::verdict::Grade;

/// What a phase has cost.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub tokens: u64,
    pub duration_ms: u64,
    pub model: String,
}

impl Usage {
    /// The usage of a phase without an agent, in which `model` says how it was passed.
    pub(super) fn named(model: &str) -> Self {
        Self { model: model.to_owned(), ..Self::default() }
    }
}

/// The check of one agent's artifact.
pub(super) struct CheckedWork {
    pub task: Option<TaskId>,
    pub check: ArtifactCheck,
}

impl CheckedWork {
    pub fn is_bad(&self) -> bool {
        self.check.grade == Some(Grade::Bad)
    }
}

impl Engine<'_> {
    /// Takes the result of the action that `next` gave. `failed` names the nodes whose agents died.
    pub fn report(&mut self, usage: Usage, failed: &[TaskId]) -> Transition {
        let phase = self.current()?;
        if self.is_for_person(phase) || self.state.status == Status::AwaitingHuman {
            return Err(waits_for_person(phase).into());
        }
        let tasks = self.dispatched(phase);
        if self.is_unstarted(phase, &tasks) {
            let cause = format!("{} has not started", phase.id);
            return Err(
                StateGuard::CurrentPhase.refuses(cause, "Run `hookgate next` first, and do what it says.")
            );
        }
        if let Some(id) = failed.iter().find(|id| phase.graph.is_none() || !tasks.contains(id)) {
            let remedy = "Only the nodes of a spec can fail. `hookgate next` gives the agents that are due, to start again.";
            return Err(StateGuard::CurrentPhase
                .refuses(format!("--failed {id} is not a node that is running"), remedy));
        }
        let work = self.work_of(phase, &tasks, failed);
        self.check_completion(phase, &work, Vec::new())?;
        let usage = self.with_defaults(phase, usage);
        self.log(&phase.id, &usage);
        self.follow_ups.push(FollowUp::ForgetUsage);
        self.conclude(phase, work, usage)
    }

    /// Makes the checks that every phase must pass before it completes, whichever command asks.
    ///
    /// `violations` are those that the command has found by itself. They are refused together with
    /// those of the artifacts. The gate and the remote are asked only after that, since they may take minutes.
    pub(super) fn check_completion(
        &self,
        phase: &Phase,
        work: &[CheckedWork],
        mut violations: Vec<Violation>,
    ) -> Transition {
        violations.extend(self.artifact_violations(phase, work));
        if self.state.status == Status::AwaitingHuman {
            violations.push(waits_for_person(phase));
        }
        Refusal::of(violations)?;
        self.pass_gate_of(phase, work.iter().any(CheckedWork::is_bad))?;
        Refusal::of(self.push_violation(phase))
    }

    /// Whether there is nothing to report yet. A first artifact is taken even if nobody ran `next`, but not
    /// what an earlier round may have left.
    fn is_unstarted(&self, phase: &Phase, tasks: &[TaskId]) -> bool {
        if tasks.iter().filter_map(|id| self.state.tasks.get(*id)).any(Task::is_sent_back) {
            return true;
        }
        let may_be_rework = !self.state.engine.superseded.is_empty()
            || phase.tasks.is_some()
            || self.state.has_logged(&phase.id);
        self.state.status != Status::InProgress
            && (phase.artifact.is_none() || may_be_rework || self.is_skipped(phase))
    }

    /// Checks the artifact of each of `tasks`, or else that of the phase's one agent. The tasks in `failed`
    /// count as bad unread.
    pub(super) fn work_of(&self, phase: &Phase, tasks: &[TaskId], failed: &[TaskId]) -> Vec<CheckedWork> {
        if phase.tasks.is_none() {
            return phase
                .artifact
                .iter()
                .map(|file| CheckedWork { task: None, check: self.check(phase, file) })
                .collect();
        }
        let check = |id: TaskId| {
            if failed.contains(&id) {
                ArtifactCheck { grade: Some(Grade::Bad), ..ArtifactCheck::default() }
            } else {
                self.check(phase, &phase.artifact_of(id))
            }
        };
        tasks.iter().map(|&id| CheckedWork { task: Some(id), check: check(id) }).collect()
    }

    /// One violation for each error in the checked artifacts.
    pub(super) fn artifact_violations(&self, phase: &Phase, work: &[CheckedWork]) -> Vec<Violation> {
        let mut violations = Vec::new();
        for CheckedWork { task, check } in work {
            for error in &check.errors {
                let cause = format!("{} cannot complete: {} {error}", phase.id, check.file);
                violations.push(check.guard().violation(cause, self.artifact_remedy(phase, *task, check)));
            }
        }
        violations
    }

    fn artifact_remedy(&self, phase: &Phase, task: Option<TaskId>, check: &ArtifactCheck) -> String {
        let verb = if check.missing { "write" } else { "correct" };
        let path = self.workspace.path(&check.file);
        let way = format!("Have the agent {verb} {path}, and try again; `hookgate next` repeats its prompt.");
        match task {
            Some(node) if phase.graph.is_some() => {
                format!("{way} If it cannot, run `hookgate report --failed {node}`.")
            }
            _ => way,
        }
    }

    /// `usage`, with the duration and the model filled in where the hooks saw none.
    fn with_defaults(&self, phase: &Phase, mut usage: Usage) -> Usage {
        let started = self.state.timestamps.phase_started.as_deref().and_then(Time::parse);
        if usage.duration_ms == 0 {
            usage.duration_ms = started.map_or(0, |started| self.now.millis_since(started));
        }
        if usage.model.is_empty() {
            usage.model = if phase.step.is_some() {
                "exec".to_owned()
            } else {
                phase.model.clone().unwrap_or_default()
            };
        }
        usage
    }

    /// Acts on work that has passed the checks.
    pub(super) fn conclude(&mut self, phase: &Phase, mut work: Vec<CheckedWork>, usage: Usage) -> Transition {
        let status = self.state.status;
        if status != Status::InProgress && !phase.is_checkpoint() && phase.agent.is_some() {
            self.warn(StateGuard::NotInProgress, format!("{} was {status}, not in_progress", phase.id));
        }
        for CheckedWork { check, .. } in &mut work {
            self.take_findings(phase, check);
        }
        self.follow_ups.push(FollowUp::Reported);
        let is_bad = work.iter().any(CheckedWork::is_bad);
        let result = if is_bad { PhaseResult::Failed } else { PhaseResult::Passed };
        self.follow_ups.push(FollowUp::Log { phase: phase.id.clone(), result, usage });
        self.archive_spent_feedback(phase);
        match phase.tasks {
            Some(TaskWork::Implement) => self.take_tasks(phase, &work),
            Some(TaskWork::Review) => self.take_reviews(phase, &work)?,
            None if is_bad => self.turn_down(phase)?,
            None => self.accept(phase),
        }
        Ok(())
    }

    /// Archives the feedback that no later agent needs. A review that sent work back stays for every phase
    /// that redoes it, but must be gone before it is written anew. A person's note also reaches the next
    /// reviewer.
    fn archive_spent_feedback(&mut self, done: &Phase) {
        let next = self.pipeline.split_at(&done.id).1.iter().skip(1).find(|phase| !self.is_skipped(phase));
        let reader = next.filter(|next| next.agent.is_some());
        let is_needed = |file: &String| match self.pipeline.producer_of(file) {
            Some(review) => reader.is_some_and(|reader| reader.id != review.id) && review.id != done.id,
            None => reader.is_some() && done.verdict.is_none(),
        };
        let (kept, spent) =
            std::mem::take(&mut self.state.engine.superseded).into_iter().partition(is_needed);
        self.state.engine.superseded = kept;
        self.follow_ups.extend(spent.into_iter().map(FollowUp::Archive));
    }

    /// Passes on an artifact's warnings and findings. Where findings are counted, they decide its grade.
    fn take_findings(&mut self, phase: &Phase, check: &mut ArtifactCheck) {
        self.follow_ups
            .extend(check.warnings.iter().map(|warning| FollowUp::Warn(format!("{} {warning}", check.file))));
        if phase.counts_findings {
            let tally = quality_gate::Tally::of(check, self.quality_gate);
            check.grade = Some(tally.grade());
            self.follow_ups.push(FollowUp::Tell(tally.to_string()));
        }
        if phase.reviews {
            let agent = phase.agent.clone().unwrap_or_default();
            self.follow_ups.push(FollowUp::Learn { agent, findings: std::mem::take(&mut check.findings) });
        }
    }

    pub(super) fn accept(&mut self, phase: &Phase) {
        self.state.needs_batch_commit |= phase.commits;
        self.advance(phase);
    }
}
