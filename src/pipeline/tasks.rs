//! A run's tasks, and which of them are due.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::state::or_default;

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

impl Task {
    pub fn is_parallel(&self) -> bool {
        self.execution_mode == ExecutionMode::Parallel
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

    /// The unfinished tasks whose known dependencies are done, in order.
    pub fn ready(&self) -> impl Iterator<Item = (TaskId, &Task)> {
        let is_done = |id: &TaskId| self.get(*id).is_none_or(Task::is_implemented);
        self.iter().filter(move |(_, task)| !task.is_implemented() && task.depends_on.iter().all(is_done))
    }

    /// The parallel tasks at the head of [`Tasks::ready`].
    pub fn ready_in_parallel(&self) -> impl Iterator<Item = TaskId> {
        self.ready().take_while(|(_, task)| task.is_parallel()).map(|(id, _)| id)
    }
}
