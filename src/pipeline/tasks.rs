//! A run's tasks, and which of them are due.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::graph;
use crate::formats::json::or_default;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TaskId(pub u32);

impl fmt::Display for TaskId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tasks(pub BTreeMap<TaskId, Task>);

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Task {
    #[serde(deserialize_with = "or_default")]
    pub title: String,
    #[serde(deserialize_with = "or_default")]
    pub execution_mode: ExecutionMode,
    #[serde(rename = "depends_on", deserialize_with = "or_default")]
    pub depends_on: Vec<TaskId>,
    #[serde(deserialize_with = "or_default")]
    pub files: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub impl_status: ImplStatus,
    #[serde(deserialize_with = "or_default")]
    pub review_status: ReviewStatus,
    #[serde(deserialize_with = "or_default")]
    pub impl_retries: u32,
    #[serde(deserialize_with = "or_default")]
    pub review_retries: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExecutionMode {
    Parallel,
    HumanGate,
    #[default]
    #[serde(other)]
    Sequential,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImplStatus {
    InProgress,
    Completed,
    /// This and the next are for the nodes of a spec.
    Failed,
    Skipped,
    #[default]
    #[serde(other)]
    Pending,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReviewStatus {
    CompletedPass,
    CompletedPassWithNotes,
    CompletedFail,
    #[default]
    #[serde(other)]
    Pending,
}

/// Tasks that each wait for the next. The first is repeated at the end.
pub struct Cycle(pub Vec<TaskId>);

impl fmt::Display for Cycle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path: Vec<_> = self.0.iter().take(20).map(ToString::to_string).collect();
        write!(out, "the tasks have a dependency cycle: {}", path.join(" → "))
    }
}

impl Task {
    pub fn is_parallel(&self) -> bool {
        self.execution_mode == ExecutionMode::Parallel
    }

    pub fn is_human_gate(&self) -> bool {
        self.execution_mode == ExecutionMode::HumanGate
    }

    pub fn has_failed_review(&self) -> bool {
        self.review_status == ReviewStatus::CompletedFail
    }

    /// Whether it has failed its review, and nobody has been told to redo it yet.
    pub fn is_sent_back(&self) -> bool {
        self.has_failed_review() && self.impl_status == ImplStatus::Pending
    }

    pub fn awaits_review(&self) -> bool {
        self.is_implemented() && !self.is_human_gate() && self.review_status == ReviewStatus::Pending
    }

    fn is_open(&self) -> bool {
        matches!(self.impl_status, ImplStatus::Pending | ImplStatus::InProgress)
    }

    pub fn is_implemented(&self) -> bool {
        self.impl_status == ImplStatus::Completed
    }

    pub fn has_passed(&self) -> bool {
        matches!(self.review_status, ReviewStatus::CompletedPass | ReviewStatus::CompletedPassWithNotes)
    }
}

impl Tasks {
    pub fn iter(&self) -> impl Iterator<Item = (TaskId, &Task)> {
        self.0.iter().map(|(id, task)| (*id, task))
    }

    pub fn get(&self, id: TaskId) -> Option<&Task> {
        self.0.get(&id)
    }

    pub fn ids(&self, wanted: impl Fn(&Task) -> bool) -> Vec<TaskId> {
        self.iter().filter(|(_, task)| wanted(task)).map(|(id, _)| id).collect()
    }

    pub fn with_status(&self, status: ImplStatus) -> Vec<TaskId> {
        self.ids(|task| task.impl_status == status)
    }

    pub fn any(&self, wanted: impl Fn(&Task) -> bool) -> bool {
        self.0.values().any(wanted)
    }

    pub fn change(&mut self, ids: &[TaskId], change: impl Fn(&mut Task)) {
        for id in ids {
            if let Some(task) = self.0.get_mut(id) {
                change(task);
            }
        }
    }

    pub fn set_status(&mut self, ids: &[TaskId], status: ImplStatus) {
        self.change(ids, |task| task.impl_status = status);
    }

    /// Whether no task is left to run.
    pub fn are_settled(&self) -> bool {
        !self.any(Task::is_open)
    }

    /// Marks a task as failed, and all that depend on it as skipped.
    pub fn fail(&mut self, id: TaskId) {
        self.set_status(&[id], ImplStatus::Failed);
        let mut lost = vec![id];
        while let Some(id) = lost.pop() {
            let dependants = self.ids(|task| task.is_open() && task.depends_on.contains(&id));
            self.set_status(&dependants, ImplStatus::Skipped);
            lost.extend(dependants);
        }
    }

    pub fn cycle(&self) -> Option<Cycle> {
        let dependencies = self.iter().map(|(id, task)| (id, task.depends_on.clone())).collect();
        graph::order(&dependencies).err().map(Cycle)
    }

    /// The unfinished tasks whose known dependencies are done, in order.
    pub fn ready(&self) -> impl Iterator<Item = (TaskId, &Task)> {
        let is_done = |id: &TaskId| self.get(*id).is_none_or(Task::is_implemented);
        self.iter().filter(move |(_, task)| task.is_open() && task.depends_on.iter().all(is_done))
    }

    /// The parallel tasks at the head of [`Tasks::ready`].
    pub fn ready_in_parallel(&self) -> impl Iterator<Item = TaskId> {
        self.ready().take_while(|(_, task)| task.is_parallel()).map(|(id, _)| id)
    }
}
