//! Phases that work through tasks: dispatching them, reviewing them, and what a failure leads to.

use super::completion::objections;
use super::dispatch::Batch;
use super::{Chore, Engine, Transition};
use crate::config::Limit;
use crate::pipeline::definition::{Content, Counter, FailureStrategy, Phase, Pipeline, TaskWork};
use crate::pipeline::halt::Reason;
use crate::pipeline::state::{State, Status};
use crate::pipeline::state_guards::{Refusal, StateGuard};
use crate::pipeline::task_list;
use crate::pipeline::tasks::{ExecutionMode, ImplStatus, ReviewStatus, Task, TaskId, Tasks};
use crate::pipeline::verdict::Grade;

type Graded = Vec<(TaskId, Option<Grade>)>;

impl Engine<'_> {
    /// Marks the next tasks as started. Empty if the phase has moved on, or waits for a person.
    pub(super) fn dispatch_tasks(&mut self, phase: &Phase) -> Transition<Vec<TaskId>> {
        self.load_tasks(phase)?;
        let due = self.dispatched(phase);
        let first_ready = self.state.tasks.ready().next().map(|(id, _)| id);
        match (due.as_slice(), first_ready) {
            ([], Some(gate)) => {
                self.state.pending_human_gate = Some(gate.to_string());
                self.state.status = Status::AwaitingHuman;
            }
            ([], None) => match self.state.tasks.cycle() {
                Some((_, cycle)) if !self.state.tasks.are_settled() => {
                    return Err(StateGuard::TasksExist.refuses(cycle));
                }
                _ => self.settle(phase),
            },
            _ => {}
        }
        self.state.tasks.change(&due, |task| {
            task.impl_status = ImplStatus::InProgress;
            // A node that runs alone may commit.
            if phase.graph.is_some() && due.len() == 1 {
                task.execution_mode = ExecutionMode::Sequential;
            }
        });
        Ok(due)
    }

    /// The tasks whose agents are at work, or would be started now. D22.
    pub(super) fn dispatched(&self, phase: &Phase) -> Vec<TaskId> {
        let (tasks, most) = (&self.state.tasks, self.limits.parallel(phase.parallel_limit) as usize);
        let started = tasks.ids(|task| task.impl_status == ImplStatus::InProgress && !task.is_human_gate());
        match (phase.tasks, tasks.ready().next()) {
            (None, _) => Vec::new(),
            (Some(TaskWork::Review), _) => tasks.ids(Task::awaits_review).into_iter().take(most).collect(),
            _ if !started.is_empty() => started,
            (_, Some((_, first))) if first.is_parallel() => tasks.ready_in_parallel().take(most).collect(),
            (_, first) => {
                first.filter(|(_, task)| !task.is_human_gate()).map(|(id, _)| id).into_iter().collect()
            }
        }
    }

    pub(super) fn load_tasks(&mut self, phase: &Phase) -> Transition {
        match &phase.graph {
            Some(graph) if self.state.engine.tasks_of.as_ref() != Some(&phase.id) => {
                self.state.tasks = graph.tasks();
                self.state.engine.tasks_of = Some(phase.id.clone());
                self.state.engine.baselines.retain(|name, _| !name.starts_with("task "));
                Ok(())
            }
            None if self.state.tasks.0.is_empty() => self.init_tasks(None),
            _ => Ok(()),
        }
    }

    /// The tasks in the artifact that lists them. If its phase was skipped, the request is the one task.
    pub(super) fn listed_tasks(&mut self) -> Transition<Tasks> {
        let planner = self.pipeline.phases.iter().find(|phase| phase.content == Content::Tasks);
        let Some((planner, name)) = planner.and_then(|phase| Some((phase, phase.artifact.clone()?))) else {
            return Err(StateGuard::TasksExist.refuses("no phase of this pipeline lists tasks"));
        };
        if self.is_skipped(planner) && !self.exists(&name) {
            let title = Some(self.request().title())
                .filter(|title| !title.is_empty())
                .unwrap_or("Implement the design".to_owned());
            let text =
                format!("# Tasks\n\n## Task 1: {title}\n\nmode: sequential\n\nImplement the whole design.\n");
            let tasks = task_list::read(&text).tasks;
            self.chores.push(Chore::Write { name, text });
            return Ok(tasks);
        }
        let checks = [self.check(planner, &name)];
        Refusal::of(objections(planner, &checks).into_iter().map(|fault| {
            StateGuard::TasksExist.says(format!("there are no tasks, since {}", fault.message))
        }))?;
        let [check] = checks;
        Ok(check.tasks)
    }

    pub(super) fn take_tasks(&mut self, phase: &Phase, graded: Graded) {
        for (id, grade) in graded {
            if grade == Some(Grade::Bad) {
                self.fail_node(phase, id);
                continue;
            }
            self.chores.extend(self.failed_review_of(id).map(Chore::Archive));
            self.state.tasks.change(&[id], |task| {
                (task.impl_status, task.review_status) = (ImplStatus::Completed, ReviewStatus::Pending)
            });
            if phase.commits {
                self.state.needs_batch_commit = true;
                self.state.engine.batch.push(id);
            }
        }
        let stops = phase.graph.as_ref().is_some_and(|graph| graph.on_failure != FailureStrategy::Skip);
        if stops && !self.state.tasks.ids(|task| task.impl_status == ImplStatus::Failed).is_empty() {
            let unstarted = self.state.tasks.ids(|task| task.impl_status == ImplStatus::Pending);
            self.state.tasks.change(&unstarted, |task| task.impl_status = ImplStatus::Skipped);
        }
        if self.state.tasks.are_settled() {
            self.settle(phase);
        }
    }

    fn fail_node(&mut self, phase: &Phase, id: TaskId) {
        let retries =
            self.state.retries(&Counter::PerTask).into_iter().find(|retries| retries.task == Some(id));
        let may_retry = phase.graph.as_ref().is_some_and(|graph| graph.on_failure == FailureStrategy::Retry)
            && retries.is_some_and(|retries| self.state.spent(&retries) < self.limits.get(Limit::MaxRetries));
        if may_retry {
            self.chores.push(Chore::Archive(phase.artifact_of(id)));
            self.state.tasks.change(&[id], |task| {
                (task.impl_status, task.impl_retries) = (ImplStatus::Pending, task.impl_retries + 1)
            });
        } else {
            self.state.tasks.fail(id);
        }
    }

    /// Ends a phase in which no task is left to run.
    fn settle(&mut self, phase: &Phase) {
        // 3a: a task that was only said to be done is due again.
        let mut unproven = self.state.tasks.ids(|task| task.is_implemented() && !task.is_human_gate());
        unproven.retain(|id| !self.exists(&phase.artifact_of(*id)));
        if !unproven.is_empty() {
            for id in &unproven {
                let message = format!("{} does not exist, so task {id} is due again", phase.artifact_of(*id));
                self.warn(StateGuard::ArtifactExists, message);
            }
            return self.state.tasks.change(&unproven, |task| task.impl_status = ImplStatus::Pending);
        }
        self.chores.extend(completion_gate(self.pipeline, self.state).map(Chore::Tell));
        if result_of(phase, &self.state.tasks) == GateResult::Fail {
            self.state.status = Status::Failed;
            let failed = self.state.tasks.iter().filter(|(_, task)| task.impl_status == ImplStatus::Failed);
            let failed = crate::words::some_of(failed.map(|(_, task)| &task.title), 5);
            self.chores.push(Chore::Halt(Reason::NodeFailed(failed)));
        } else {
            self.advance(phase);
        }
    }

    /// Empty if the phase has moved on, or waits for a person.
    pub(super) fn dispatch_reviews(&mut self, phase: &Phase) -> Transition<Vec<TaskId>> {
        let stays = self.route_reviews(phase)?;
        Ok(if stays { self.dispatched(phase) } else { Vec::new() })
    }

    pub(super) fn take_reviews(&mut self, phase: &Phase, graded: Graded) -> Transition {
        for (id, grade) in graded {
            self.state.tasks.change(&[id], |task| {
                task.review_status = match grade {
                    Some(Grade::Good) => ReviewStatus::CompletedPass,
                    Some(Grade::GoodWithNotes) => ReviewStatus::CompletedPassWithNotes,
                    _ => ReviewStatus::CompletedFail,
                };
                task.impl_retries = task.impl_retries.saturating_add(task.has_failed_review().into());
            });
        }
        self.route_reviews(phase).map(drop)
    }

    /// D23 and D21. Returns whether reviews are still to be made.
    pub(super) fn route_reviews(&mut self, phase: &Phase) -> Transition<bool> {
        let failed = self.state.tasks.ids(Task::has_failed_review);
        if !self.exhausted(phase).is_empty() {
            self.state.status = Status::AwaitingHuman;
        } else if !failed.is_empty() {
            self.state.tasks.change(&failed, |task| task.impl_status = ImplStatus::Pending);
            self.rewind(phase)?;
        } else if self.state.tasks.ids(Task::awaits_review).is_empty() {
            self.advance(phase);
        } else {
            return Ok(true);
        }
        Ok(false)
    }

    /// The review that sent this task back.
    pub(super) fn failed_review_of(&self, id: TaskId) -> Option<String> {
        let review = self.pipeline.phases.iter().find(|phase| phase.tasks == Some(TaskWork::Review))?;
        self.state.tasks.get(id).filter(|task| task.has_failed_review()).map(|_| review.artifact_of(id))
    }

    pub(super) fn batch(&self) -> Batch {
        let (earlier, from_here) = self.pipeline.split_at(&self.state.current_phase);
        let in_tasks = from_here.first().filter(|phase| phase.commits && phase.tasks.is_some());
        let source = in_tasks.or_else(|| earlier.iter().rev().find(|phase| phase.commits));
        // claude-forge asks for a commit without saying for which tasks.
        let ids = match source.and_then(|phase| phase.tasks) {
            Some(_) if self.state.engine.batch.is_empty() => self.state.tasks.ids(Task::is_implemented),
            _ => self.state.engine.batch.clone(),
        };
        let tasks: Vec<_> = ids.iter().filter_map(|id| self.state.tasks.get(*id)).collect();
        let notes = source.into_iter().flat_map(|phase| match phase.tasks {
            Some(_) => ids.iter().map(|id| phase.artifact_of(*id)).collect(),
            None => Vec::from_iter(phase.artifact.clone()),
        });
        let noted = notes
            .filter_map(|name| self.workspace.read(&name).ok()?)
            .flat_map(|text| task_list::files_in(&text));
        let message = match tasks[..] {
            [] => format!("{} ({})", self.request().title(), source.map_or("", |phase| &phase.id)),
            [task] if !task.title.is_empty() => task.title.clone(),
            _ => {
                let numbers = crate::words::some_of(ids.iter().map(ToString::to_string), 10);
                tasks.iter().fold(format!("Implement tasks {numbers}\n"), |message, task| {
                    format!("{message}\n- {}", task.title)
                })
            }
        };
        Batch {
            message,
            declared: tasks.iter().flat_map(|task| task.files.iter().cloned()).chain(noted).collect(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GateResult {
    Pass,
    Partial,
    Fail,
}

fn result_of(phase: &Phase, tasks: &Tasks) -> GateResult {
    let tolerates = phase.graph.as_ref().is_some_and(|graph| graph.on_failure == FailureStrategy::Skip);
    match tasks.ids(Task::is_implemented).len() {
        all if all == tasks.0.len() => GateResult::Pass,
        1.. if tolerates => GateResult::Partial,
        _ => GateResult::Fail,
    }
}

/// How the latest graph of nodes came out, once none of them is left to run.
pub fn completion_gate(pipeline: &Pipeline, state: &State) -> Option<String> {
    let phase = pipeline.phase(state.engine.tasks_of.as_deref()?)?;
    // A lone step among others is no graph to report on.
    if !state.tasks.are_settled() || (state.tasks.0.len() == 1 && pipeline.phases.len() > 1) {
        return None;
    }
    let [completed, failed, skipped] = [ImplStatus::Completed, ImplStatus::Failed, ImplStatus::Skipped]
        .map(|status| state.tasks.ids(|task| task.impl_status == status).len());
    let result = match result_of(phase, &state.tasks) {
        GateResult::Pass => "PASS",
        GateResult::Partial => "PARTIAL",
        GateResult::Fail => "FAIL",
    };
    Some(format!(
        "[DAG Completion Gate]\n├── Nodes completed: {completed}/{}\n├── Nodes failed: {failed}\n├── Nodes skipped: {skipped}\n\
         └── Result: {result}",
        state.tasks.0.len()
    ))
}
