//! Phases that implement tasks: dispatching them, and what a failure leads to.

use super::completion::CheckedWork;
use super::completion_gate::{GraphResult, completion_gate};
use super::{Engine, FollowUp, Transition};
use crate::base::words::some_of;
use crate::config::Limit;
use crate::pipeline::definition::{Counter, FailureStrategy, Phase, TaskWork};
use crate::pipeline::halt::HaltReason;
use crate::pipeline::state::Status;
use crate::pipeline::state_guards::{Refusal, StateGuard};
use crate::pipeline::task_list;
use crate::pipeline::tasks::{ExecutionMode, ImplStatus, ReviewStatus, Task, TaskId, Tasks};

impl Engine<'_> {
    /// Marks the next tasks as started. Empty if the phase has moved on, or waits for a person.
    pub(super) fn dispatch_tasks(&mut self, phase: &Phase) -> Transition<Vec<TaskId>> {
        self.load_tasks(phase)?;
        let due = self.dispatched(phase);
        if due.is_empty() {
            self.go_on_without_agents(phase)?;
        }
        // The phase's first batch is announced when the phase begins.
        let is_new = |id: &TaskId| {
            self.state.tasks.get(*id).is_some_and(|task| task.impl_status == ImplStatus::Pending)
        };
        if self.state.status == Status::InProgress && due.iter().any(is_new) {
            self.follow_ups.push(FollowUp::Dispatched);
        }
        self.state.tasks.set_status(&due, ImplStatus::InProgress);
        // A node that runs alone may commit.
        if phase.graph.is_some() && due.len() == 1 {
            self.state.tasks.change(&due, |task| task.execution_mode = ExecutionMode::Sequential);
        }
        Ok(due)
    }

    fn go_on_without_agents(&mut self, phase: &Phase) -> Transition {
        let tasks = &self.state.tasks;
        let for_person = tasks.ready().next().map(|(id, _)| id);
        if let Some(id) = for_person {
            self.state.pending_human_gate = Some(id.to_string());
            self.state.status = Status::AwaitingHuman;
        } else if let Some(cycle) = tasks.cycle()
            && !tasks.are_settled()
        {
            return Err(StateGuard::TasksExist.refuses(cycle.to_string(), self.task_list_remedy()));
        } else {
            self.end_task_phase(phase);
        }
        Ok(())
    }

    pub(super) fn task_list_remedy(&self) -> String {
        if self.state.has_begun_tasks() {
            return "Tell the user. To start over with other tasks, they can type: ! hookgate abandon"
                .to_owned();
        }
        format!("Correct the list of tasks, then run `hookgate state task-init {}`.", self.workspace_word())
    }

    /// The tasks whose agents are at work, or would be started now, up to the parallel limit.
    pub(super) fn dispatched(&self, phase: &Phase) -> Vec<TaskId> {
        let most = self.limits.parallel(phase.parallel_limit) as usize;
        match phase.tasks {
            None => Vec::new(),
            Some(TaskWork::Review) => {
                self.state.tasks.ids(Task::awaits_review).into_iter().take(most).collect()
            }
            Some(TaskWork::Implement) => to_implement(&self.state.tasks, most),
        }
    }

    pub(super) fn load_tasks(&mut self, phase: &Phase) -> Transition {
        match &phase.graph {
            Some(graph) if self.state.engine.tasks_of.as_ref() != Some(&phase.id) => {
                self.state.take_up_nodes(&phase.id, graph.tasks());
                Ok(())
            }
            None if self.state.tasks.0.is_empty() => self.init_tasks(None),
            _ => Ok(()),
        }
    }

    /// The tasks in the artifact that lists them. If its phase was skipped, the request is the one task.
    pub(super) fn listed_tasks(&mut self) -> Transition<Tasks> {
        let Some(planner @ Phase { artifact: Some(name), .. }) = self.pipeline.planner() else {
            return Err(
                StateGuard::TasksExist.refuses("no phase of this pipeline lists tasks", super::ASK_NEXT)
            );
        };
        if self.is_skipped(planner) && !self.exists(name) {
            return Ok(self.request_as_task(name));
        }
        let check = self.check(planner, name);
        let remedy =
            format!("List the tasks in {}, as `## Task N: title`, and try again.", self.workspace.path(name));
        let violation =
            |error| StateGuard::TasksExist.violation(format!("there are no tasks: {name} {error}"), &remedy);
        Refusal::of(check.errors.iter().map(violation))?;
        Ok(check.tasks)
    }

    fn request_as_task(&mut self, list: &str) -> Tasks {
        let title = self.public_request().title();
        let title = if title.is_empty() { "Implement the design" } else { &title };
        let text =
            format!("# Tasks\n\n## Task 1: {title}\n\nmode: sequential\n\nImplement the whole design.\n");
        let tasks = task_list::read(&text).tasks;
        self.follow_ups.push(FollowUp::Write { name: list.to_owned(), text });
        tasks
    }

    pub(super) fn take_tasks(&mut self, phase: &Phase, done: &[CheckedWork]) {
        for work in done {
            match work.task {
                Some(id) if work.is_bad() => self.fail_node(phase, id),
                Some(id) => self.take_task(phase, id),
                None => {}
            }
        }
        let tasks = &mut self.state.tasks;
        let stops = matches!(phase.on_failure(), Some(FailureStrategy::Stop | FailureStrategy::Retry));
        if stops && tasks.any(|task| task.impl_status == ImplStatus::Failed) {
            tasks.set_status(&tasks.with_status(ImplStatus::Pending), ImplStatus::Skipped);
        }
        if tasks.are_settled() {
            self.end_task_phase(phase);
        }
    }

    fn take_task(&mut self, phase: &Phase, id: TaskId) {
        self.follow_ups.extend(self.failed_review_of(id).map(FollowUp::Archive));
        self.state.tasks.change(&[id], |task| {
            task.impl_status = ImplStatus::Completed;
            task.review_status = ReviewStatus::Pending;
        });
        if phase.commits {
            self.state.needs_batch_commit = true;
            self.state.engine.batch.push(id);
        }
    }

    fn fail_node(&mut self, phase: &Phase, id: TaskId) {
        let most = self.limits.get(Limit::MaxRetries);
        let counters = self.state.retries(&Counter::PerTask);
        let has_budget =
            counters.iter().any(|retries| retries.task == Some(id) && self.state.spent(retries) < most);
        if !has_budget || phase.on_failure() != Some(FailureStrategy::Retry) {
            return self.state.tasks.fail(id);
        }
        self.follow_ups.push(FollowUp::Archive(phase.artifact_of(id)));
        self.state.tasks.change(&[id], |task| {
            task.impl_status = ImplStatus::Pending;
            task.impl_retries = task.impl_retries.saturating_add(1);
        });
    }

    /// Ends a phase in which no task is left to run.
    fn end_task_phase(&mut self, phase: &Phase) {
        self.reopen_tasks_without_notes(phase);
        let tasks = &self.state.tasks;
        if !tasks.are_settled() {
            return;
        }
        self.follow_ups.extend(completion_gate(self.pipeline, self.state).map(FollowUp::Tell));
        if GraphResult::of(phase, tasks) != GraphResult::Fail {
            return self.advance(phase);
        }
        let failed = tasks.0.values().filter(|task| task.impl_status == ImplStatus::Failed);
        self.follow_ups
            .push(FollowUp::Halt(HaltReason::NodeFailed(some_of(failed.map(|task| &task.title), 5))));
        self.state.status = Status::Failed;
    }

    /// Makes each task due again that is marked as done but has no artifact.
    fn reopen_tasks_without_notes(&mut self, phase: &Phase) {
        for id in self.state.tasks.ids(|task| task.is_implemented() && !task.is_human_gate()) {
            let notes = phase.artifact_of(id);
            if !self.exists(&notes) {
                self.warn(
                    StateGuard::ArtifactExists,
                    format!("{notes} does not exist, so task {id} is due again"),
                );
                self.state.tasks.set_status(&[id], ImplStatus::Pending);
            }
        }
    }
}

/// The tasks under way, or else the next to start: one sequential task, or up to `most` parallel ones.
fn to_implement(tasks: &Tasks, most: usize) -> Vec<TaskId> {
    let started = tasks.ids(|task| task.impl_status == ImplStatus::InProgress && !task.is_human_gate());
    if !started.is_empty() {
        return started;
    }
    match tasks.ready().next() {
        Some((_, first)) if first.is_parallel() => tasks.ready_in_parallel().take(most).collect(),
        Some((id, first)) if !first.is_human_gate() => vec![id],
        _ => Vec::new(),
    }
}
