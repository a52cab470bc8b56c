//! One transition at a time, for orchestrators that choose the steps themselves.

use super::people::waits_for_person;
use super::{ASK_NEXT, Engine, FollowUp, Transition, Usage};
use crate::pipeline::definition::{BuiltinStep, Phase, TaskWork};
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::{Refusal, StateGuard, Violation};
use crate::pipeline::tasks::{ExecutionMode, ImplStatus, ReviewStatus, Task, TaskId, Tasks};
use crate::pipeline::verdict::Grade;

/// A new value for one field of a task.
#[derive(Clone, Copy, Debug)]
pub enum TaskField {
    ImplStatus(ImplStatus),
    ReviewStatus(ReviewStatus),
    ImplRetries(u32),
    ReviewRetries(u32),
}

impl TaskField {
    fn set_in(self, task: &mut Task) -> Transition {
        match self {
            Self::ImplStatus(status) => task.impl_status = status,
            Self::ReviewStatus(status) => task.review_status = status,
            Self::ReviewRetries(count) => task.review_retries = count,
            Self::ImplRetries(count) if count >= task.impl_retries => task.impl_retries = count,
            Self::ImplRetries(_) => {
                let remedy = "Leave it as it is. For a fresh budget, the user can type: ! hookgate resume";
                return Err(StateGuard::CurrentPhase.refuses("implRetries cannot go down", remedy));
            }
        }
        Ok(())
    }
}

impl<'a> Engine<'a> {
    pub fn start_phase(&mut self, id: &str) -> Transition {
        let (phase, mut violations) = self.reach(id)?;
        violations.extend(self.missing_tasks_violation(phase));
        if self.state.status == Status::AwaitingHuman {
            violations.push(waits_for_person(phase));
        }
        Refusal::of(violations)?;
        self.begin(phase);
        Ok(())
    }

    pub fn complete_phase(&mut self, id: &str) -> Transition {
        let (phase, mut violations) = self.reach(id)?;
        if self.is_skipped(phase) {
            Refusal::of(violations)?;
            self.advance(phase);
            return Ok(());
        }
        if self.needs_person(phase) {
            violations.extend(self.not_awaited(phase));
            violations.extend(self.revision_pending(phase));
            Refusal::of(violations)?;
            return self.approve();
        }
        let tasks = match phase.tasks {
            Some(TaskWork::Implement) => self.state.tasks.ids(|task| !task.is_human_gate()),
            _ => self.state.tasks.ids(Task::awaits_review),
        };
        let mut work = self.work_of(phase, &tasks, &[]);
        // This step completes all of the phase's tasks at once, where `report` takes one batch.
        violations.extend(self.missing_tasks_violation(phase));
        let has_open_gate = self.state.tasks.any(|task| task.is_human_gate() && !task.is_implemented());
        if phase.tasks.is_some() && has_open_gate && self.state.status != Status::AwaitingHuman {
            violations.push(waits_for_person(phase));
        }
        self.check_completion(phase, &work, violations)?;
        if phase.agent.is_some() && phase.tasks.is_none() && !self.state.has_logged(id) {
            self.warn(
                StateGuard::MissingLog,
                format!("{id} has no log entry; see `hookgate state phase-log`"),
            );
        }
        if phase.tasks == Some(TaskWork::Implement) {
            // A task that is already done keeps the review that it has.
            let done = self.state.tasks.ids(Task::is_implemented);
            work.retain(|work| work.is_bad() || work.task.is_none_or(|id| !done.contains(&id)));
        }
        self.conclude(phase, work, Usage::default())
    }

    /// Adds an entry to the phase log. Any id will do, since orchestrators also log parts of a phase, such as
    /// `task-3-impl`.
    pub fn log_phase(&mut self, id: &str, usage: &Usage) -> Transition {
        if self.state.has_logged(id) {
            self.warn(StateGuard::DuplicateLog, format!("{id} already has a log entry"));
        }
        self.log(id, usage);
        Ok(())
    }

    pub fn await_person(&mut self, id: &str) -> Transition {
        let (phase, mut violations) = self.reach(id)?;
        if !matches!(phase.step, Some(BuiltinStep::Checkpoint | BuiltinStep::PostToSource)) {
            violations.push(no_checkpoint(id));
        }
        Refusal::of(violations)?;
        self.state.status = Status::AwaitingHuman;
        Ok(())
    }

    pub fn flag_revision(&mut self, id: &str, pending: bool) -> Transition {
        self.current()?;
        if !self.named(id)?.is_checkpoint() {
            return Err(no_checkpoint(id).into());
        }
        self.state.set_revision_pending(id, pending);
        Ok(())
    }

    /// Sets the run's tasks to `given`, or else to those in the artifact that lists them.
    pub fn init_tasks(&mut self, given: Option<Tasks>) -> Transition {
        self.check_tasks_may_be_set()?;
        let mut tasks = match given {
            Some(tasks) => self.with_human_gates(tasks),
            None => self.listed_tasks()?,
        };
        if let Some(cycle) = tasks.cycle() {
            return Err(StateGuard::TasksExist.refuses(cycle.to_string(), self.task_list_remedy()));
        }
        if tasks.0.is_empty() {
            return Err(StateGuard::TasksExist.refuses("there are no tasks", self.task_list_remedy()));
        }
        for task in tasks.0.values_mut() {
            task.impl_status = ImplStatus::Pending;
            task.review_status = ReviewStatus::Pending;
        }
        self.state.tasks = tasks;
        self.redact_tasks();
        Ok(())
    }

    /// `tasks`, with those that the artifact leaves to a person marked as theirs, whatever the orchestrator
    /// makes of them.
    fn with_human_gates(&self, mut tasks: Tasks) -> Tasks {
        let Some(planner @ Phase { artifact: Some(name), .. }) = self.pipeline.planner() else {
            return tasks;
        };
        for (id, gate) in
            self.check(planner, name).tasks.0.into_iter().filter(|(_, task)| task.is_human_gate())
        {
            tasks.0.entry(id).or_insert(gate).execution_mode = ExecutionMode::HumanGate;
        }
        tasks
    }

    fn check_tasks_may_be_set(&self) -> Transition {
        if self.current()?.graph.is_some() {
            return Err(StateGuard::CurrentPhase.refuses("the spec fixes this run's tasks", ASK_NEXT));
        }
        let before_tasks = self.pipeline.phases.iter().take_while(|phase| phase.tasks.is_none());
        if let Some(checkpoint) = before_tasks.filter(|phase| phase.is_checkpoint()).last()
            && !self.state.has_completed(&checkpoint.id)
            && !self.is_skipped(checkpoint)
        {
            let cause = format!("{} must be done or skipped before tasks are set", checkpoint.id);
            return Err(StateGuard::CheckpointBeforeTasks.refuses(cause, ASK_NEXT));
        }
        if self.state.has_begun_tasks() {
            let cause = "work on the tasks has begun, so they cannot be replaced";
            return Err(StateGuard::CurrentPhase.refuses(cause, self.task_list_remedy()));
        }
        Ok(())
    }

    pub fn update_task(&mut self, id: TaskId, field: TaskField) -> Transition {
        let phase = self.current()?;
        let Some(mut task) = self.state.tasks.get(id).cloned() else {
            self.warn(StateGuard::UnknownTask, format!("there is no task {id}, so nothing was changed"));
            return Ok(());
        };
        field.set_in(&mut task)?;
        if matches!(field, TaskField::ReviewStatus(_)) && task.has_passed() {
            Refusal::of(self.review_violation(id))?;
        }
        if phase.graph.is_some() && matches!(field, TaskField::ImplStatus(ImplStatus::Completed)) {
            self.check_node_passed(phase, id)?;
        }
        if self.state.human_gate().is_some_and(|(gate, _)| gate == id) && task.is_implemented() {
            return self.approve();
        }
        if self.state.status == Status::AwaitingHuman && phase.tasks.is_some() {
            return Err(waits_for_person(phase).into());
        }
        // Otherwise the old verdict would be counted again, or send the task back for ever.
        if task.has_failed_review() && matches!(field, TaskField::ImplStatus(ImplStatus::Completed)) {
            self.follow_ups.extend(self.failed_review_of(id).map(FollowUp::Archive));
            task.review_status = ReviewStatus::Pending;
        }
        self.state.tasks.0.insert(id, task);
        Ok(())
    }

    fn check_node_passed(&self, phase: &Phase, id: TaskId) -> Transition {
        let work = self.work_of(phase, &[id], &[]);
        let failures = work.iter().filter(|work| work.is_bad()).map(|work| {
            let cause = format!("node {id} cannot complete: {} says FAIL", work.check.file);
            StateGuard::Content.violation(cause, "Run `hookgate report`, which follows the failure strategy.")
        });
        Refusal::of(failures.chain(self.artifact_violations(phase, &work)))
    }

    fn review_violation(&self, id: TaskId) -> Option<Violation> {
        let review = self.pipeline.task_review()?;
        let check = self.check(review, &review.artifact_of(id));
        let fault = match check.errors.first() {
            Some(error) => error,
            None if check.grade == Some(Grade::Bad) => "says FAIL",
            None => return None,
        };
        let remedy = format!(
            "Have the task reviewed in {}. If it fails, set its reviewStatus to completed_fail, and have it redone.",
            self.workspace.path(&check.file)
        );
        Some(
            StateGuard::ReviewExists
                .violation(format!("task {id} cannot pass review: {} {fault}", check.file), remedy),
        )
    }

    /// Passes any skipped phases before `id` and gives that phase, with a violation if it is still not the
    /// current one.
    fn reach(&mut self, id: &str) -> Transition<(&'a Phase, Vec<Violation>)> {
        // A finished run is refused before the name is looked at.
        self.current()?;
        let phase = self.named(id)?;
        self.pass_idle_phases(Some(id));
        if phase.graph.is_some() && self.state.current_phase == id {
            self.load_tasks(phase)?;
        }
        let current = &self.state.current_phase;
        let cause = format!("{id} is not the current phase; {current} is");
        let fault = (current != id).then(|| StateGuard::CurrentPhase.violation(cause, ASK_NEXT));
        Ok((phase, Vec::from_iter(fault)))
    }

    fn needs_person(&self, phase: &Phase) -> bool {
        (self.is_for_person(phase) && !self.is_auto_approved(phase))
            || (phase.step.is_some() && self.state.status == Status::AwaitingHuman)
    }

    fn missing_tasks_violation(&self, phase: &Phase) -> Option<Violation> {
        if phase.tasks.is_none() || !self.state.tasks.0.is_empty() {
            return None;
        }
        let remedy = format!("Run `hookgate state task-init {}` first.", self.workspace_word());
        Some(StateGuard::TasksExist.violation(format!("{} needs tasks", phase.id), remedy))
    }
}

fn no_checkpoint(id: &str) -> Violation {
    StateGuard::Checkpoint
        .violation(format!("{id} is not a checkpoint"), "`hookgate status` lists the phases.")
}
