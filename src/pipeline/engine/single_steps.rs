//! One transition at a time, for orchestrators that choose the steps themselves.

use super::completion::objections;
use super::{Engine, Transition, Usage};
use crate::pipeline::definition::{Phase, Step, TaskWork};
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::{Objection, Refusal, StateGuard};
use crate::pipeline::tasks::{ImplStatus, ReviewStatus, Task, TaskId, Tasks};
use crate::pipeline::verdict::Grade;

#[derive(Clone, Copy, Debug)]
pub enum TaskField {
    ImplStatus(ImplStatus),
    ReviewStatus(ReviewStatus),
    ImplRetries(u32),
    ReviewRetries(u32),
}

impl<'a> Engine<'a> {
    pub fn start_phase(&mut self, id: &str) -> Transition {
        let (phase, mut faults) = self.reach(id)?;
        faults.extend(self.no_tasks(phase));
        faults.extend((self.state.status == Status::AwaitingHuman).then(|| self.waits_for_person(phase)));
        Refusal::of(faults)?;
        self.begin(phase);
        Ok(())
    }

    pub fn complete_phase(&mut self, id: &str) -> Transition {
        let (phase, mut faults) = self.reach(id)?;
        if self.is_skipped(phase) {
            return Refusal::of(faults).map(|()| self.advance(phase));
        }
        if self.needs_person(phase) {
            faults.extend(self.not_awaited(phase).into_iter().chain(self.revision_pending(phase)));
            return Refusal::of(faults).and_then(|()| self.approve());
        }
        let tasks = match phase.tasks {
            Some(TaskWork::Implement) => self.state.tasks.ids(|task| !task.is_human_gate()),
            _ => self.state.tasks.ids(Task::awaits_review),
        };
        let checks = self.checks(phase, &tasks, &[]);
        faults.extend(objections(phase, &checks).into_iter().chain(self.no_tasks(phase)));
        let gates = self.state.tasks.ids(|task| task.is_human_gate() && !task.is_implemented());
        if self.state.status == Status::AwaitingHuman || (phase.tasks.is_some() && !gates.is_empty()) {
            faults.push(self.waits_for_person(phase));
        }
        Refusal::of(faults)?;
        self.prove(phase)?;
        if phase.agent.is_some() && phase.tasks.is_none() && !self.state.has_logged(id) {
            self.warn(
                StateGuard::MissingLog,
                format!("{id} has no log entry; see `hookgate state phase-log`"),
            );
        }
        // A task that is already done keeps the review that it has.
        let is_open = |id: &TaskId| {
            phase.tasks == Some(TaskWork::Review)
                || self.state.tasks.get(*id).is_some_and(|task| !task.is_implemented())
        };
        let (tasks, checks) = match phase.tasks {
            Some(_) => tasks.into_iter().zip(checks).filter(|(id, _)| is_open(id)).unzip(),
            None => (Vec::new(), checks),
        };
        self.conclude(phase, &tasks, checks, Usage::default())
    }

    pub fn log_phase(&mut self, id: &str, usage: &Usage) -> Transition {
        if self.state.has_logged(id) {
            self.warn(StateGuard::DuplicateLog, format!("{id} already has a log entry"));
        }
        // Orchestrators also log parts of a phase, such as `task-3-impl`.
        self.log(&Phase { id: id.to_owned(), ..Phase::default() }, usage);
        Ok(())
    }

    pub fn await_person(&mut self, id: &str) -> Transition {
        let (phase, mut faults) = self.reach(id)?;
        if !matches!(phase.step, Some(Step::Checkpoint | Step::PostToSource)) {
            faults.push(StateGuard::Checkpoint.says(format!("{id} is not a checkpoint")));
        }
        Refusal::of(faults).map(|()| self.state.status = Status::AwaitingHuman)
    }

    pub fn flag_revision(&mut self, id: &str, pending: bool) -> Transition {
        self.current()?;
        if !self.named(id)?.is_checkpoint() {
            return Err(StateGuard::Checkpoint.refuses(format!("{id} is not a checkpoint")));
        }
        self.state.set_revision_pending(id, pending);
        Ok(())
    }

    /// Takes `given`, or else the tasks in the artifact that lists them.
    pub fn init_tasks(&mut self, given: Option<Tasks>) -> Transition {
        if self.current()?.graph.is_some() {
            return Err(StateGuard::CurrentPhase.refuses("the spec fixes this run's tasks"));
        }
        let before_tasks = self.pipeline.phases.iter().take_while(|phase| phase.tasks.is_none());
        let checkpoint = before_tasks.filter(|phase| phase.is_checkpoint()).last();
        if let Some(open) =
            checkpoint.filter(|phase| !self.state.has_completed(&phase.id) && !self.is_skipped(phase))
        {
            return Err(StateGuard::CheckpointBeforeTasks
                .refuses(format!("{} must be done or skipped before tasks are set", open.id)));
        }
        let has_begun = |task: &Task| task.impl_status != ImplStatus::Pending || task.impl_retries > 0;
        if !self.state.tasks.ids(has_begun).is_empty() || self.state.human_gate().is_some() {
            return Err(
                StateGuard::CurrentPhase.refuses("work on the tasks has begun, so they cannot be replaced")
            );
        }
        let mut tasks = given.map_or_else(|| self.listed_tasks(), Ok)?;
        if let Some(fault) = tasks
            .cycle()
            .map(|(_, cycle)| cycle)
            .or(tasks.0.is_empty().then(|| "there are no tasks".to_owned()))
        {
            return Err(StateGuard::TasksExist.refuses(fault));
        }
        let all = tasks.ids(|_| true);
        tasks.change(&all, |task| (task.impl_status, task.review_status) = Default::default());
        self.state.tasks = tasks;
        Ok(())
    }

    pub fn update_task(&mut self, id: TaskId, field: TaskField) -> Transition {
        let phase = self.current()?;
        let Some(mut task) = self.state.tasks.get(id).cloned() else {
            self.warn(StateGuard::UnknownTask, format!("there is no task {id}, so nothing was changed"));
            return Ok(());
        };
        let had_failed = task.has_failed_review();
        match field {
            TaskField::ImplStatus(status) => task.impl_status = status,
            TaskField::ReviewStatus(status) => task.review_status = status,
            TaskField::ReviewRetries(count) => task.review_retries = count,
            TaskField::ImplRetries(count) if count >= task.impl_retries => task.impl_retries = count,
            TaskField::ImplRetries(_) => {
                return Err(
                    StateGuard::CurrentPhase.refuses("implRetries cannot go down; see `hookgate resume`")
                );
            }
        }
        if matches!(field, TaskField::ReviewStatus(_)) && task.has_passed() {
            Refusal::of(self.unreviewed(id))?;
        }
        if self.state.human_gate().is_some_and(|(gate, _)| gate == id) && task.is_implemented() {
            return self.approve();
        }
        Refusal::of(
            (self.state.status == Status::AwaitingHuman && phase.tasks.is_some())
                .then(|| self.waits_for_person(phase)),
        )?;
        // Otherwise the old verdict would be counted again, or send the task back for ever.
        if had_failed && matches!(field, TaskField::ImplStatus(ImplStatus::Completed)) {
            self.chores.extend(self.failed_review_of(id).map(super::Chore::Archive));
            task.review_status = ReviewStatus::Pending;
        }
        self.state.tasks.0.insert(id, task);
        Ok(())
    }

    fn unreviewed(&self, id: TaskId) -> Option<Objection> {
        let review = self.pipeline.phases.iter().find(|phase| phase.tasks == Some(TaskWork::Review))?;
        let check = self.check(review, &review.artifact_of(id));
        let fault = check
            .errors
            .first()
            .map(String::as_str)
            .or((check.grade == Some(Grade::Bad)).then_some("says FAIL"));
        fault.map(|fault| {
            StateGuard::ReviewExists.says(format!("task {id} cannot pass review: {} {fault}", check.file))
        })
    }

    /// Passes any skipped phases before `id`, and objects if that is not enough to reach it.
    fn reach(&mut self, id: &str) -> Transition<(&'a Phase, Vec<Objection>)> {
        let (_, phase) = (self.current()?, self.named(id)?);
        self.pass_idle_phases(Some(id));
        if phase.graph.is_some() && self.state.current_phase == id {
            self.load_tasks(phase)?;
        }
        let current = &self.state.current_phase;
        let fault = (current != id)
            .then(|| StateGuard::CurrentPhase.says(format!("{id} is not the current phase; {current} is")));
        Ok((phase, fault.into_iter().collect()))
    }

    fn needs_person(&self, phase: &Phase) -> bool {
        (self.is_for_person(phase) && !self.is_auto_approved(phase))
            || (phase.step.is_some() && self.state.status == Status::AwaitingHuman)
    }

    fn no_tasks(&self, phase: &Phase) -> Option<Objection> {
        let has_none = phase.tasks.is_some() && self.state.tasks.0.is_empty();
        has_none.then(|| {
            StateGuard::TasksExist
                .says(format!("{} needs tasks; run `hookgate state task-init` first", phase.id))
        })
    }
}
