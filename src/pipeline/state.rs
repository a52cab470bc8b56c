//! A run's `state.json`, in claude-forge's format. Any key may be missing or null; keys that are not
//! listed here are kept by [`super::store`].

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::definition::{Counter, is_default};
use super::tasks::{ImplStatus, Task, TaskId, Tasks};
use crate::base::digest::Digest;
use crate::formats::json::{self, or_default};
use crate::tree::ContentHash;

/// The newest format version that is understood, and the one that is written.
pub const VERSION: u32 = 2;

/// The content of `state.json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct State {
    #[serde(deserialize_with = "or_default")]
    pub version: u32,
    #[serde(deserialize_with = "or_default")]
    pub spec_name: String,
    #[serde(deserialize_with = "or_default")]
    pub workspace: String,
    pub branch: Option<String>,
    /// Version 1 only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_type: Option<String>,
    pub effort: Option<String>,
    pub flow_template: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub auto_approve: bool,
    #[serde(deserialize_with = "or_default")]
    pub skip_pr: bool,
    #[serde(deserialize_with = "or_default")]
    pub use_current_branch: bool,
    #[serde(deserialize_with = "or_default")]
    pub branch_pushed: bool,
    #[serde(deserialize_with = "or_default")]
    pub skipped_phases: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub current_phase: String,
    #[serde(rename = "currentPhaseStatus", deserialize_with = "or_default")]
    pub status: Status,
    #[serde(deserialize_with = "or_default")]
    pub completed_phases: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub revisions: Revisions,
    #[serde(deserialize_with = "or_default")]
    pub checkpoint_revision_pending: BTreeMap<String, bool>,
    #[serde(deserialize_with = "or_default")]
    pub needs_batch_commit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pending_human_gate: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub tasks: Tasks,
    #[serde(deserialize_with = "or_default")]
    pub phase_log: Vec<LogEntry>,
    #[serde(deserialize_with = "or_default")]
    pub timestamps: Timestamps,
    pub error: serde_json::Value,
    #[serde(rename = "hookgate", deserialize_with = "or_default")]
    pub engine: EngineMemory,
}

/// What hookgate's engine needs that claude-forge's format has no key for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EngineMemory {
    /// Digests of the user's uncommitted files, in a run that began without a record of changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirty_at_start: Option<BTreeSet<String>>,
    /// The remote's default branch, where the clone does not know it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_branch: Option<String>,
    /// Whether the run awaits a person because its branch may not be pushed as it is.
    #[serde(skip_serializing_if = "is_default")]
    pub push_is_held: bool,
    /// HEAD when the run began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_commit: Option<String>,
    /// The content that each of the gate's checks depended on then, by the check's key.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) start_contents: BTreeMap<String, ContentHash>,
    /// The tasks that the next batch commit is for.
    pub batch: Vec<TaskId>,
    /// The reviews that sent work back. They are archived once it has been redone.
    pub superseded: BTreeSet<String>,
    /// How often each review phase has turned work down, where claude-forge has no counter for it.
    pub rounds: BTreeMap<String, u32>,
    /// Each counter's value when a person last granted a fresh budget.
    pub baselines: BTreeMap<String, u32>,
    /// The phase whose nodes `tasks` holds.
    pub tasks_of: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LogEntry {
    #[serde(deserialize_with = "or_default")]
    pub phase: String,
    #[serde(deserialize_with = "or_default")]
    pub tokens: u64,
    #[serde(deserialize_with = "or_default")]
    pub duration_ms: u64,
    #[serde(deserialize_with = "or_default")]
    pub model: String,
    #[serde(deserialize_with = "or_default")]
    pub timestamp: String,
}

/// One retry counter and its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retries {
    pub name: String,
    pub task: Option<TaskId>,
    pub count: u32,
}

impl Retries {
    fn of_task(id: TaskId, task: &Task) -> Self {
        Self { name: format!("task {id}"), task: Some(id), count: task.impl_retries }
    }

    /// How far the counter has risen since its baseline. One below its baseline has been reset by the state's
    /// owner.
    pub fn since(&self, baselines: &BTreeMap<String, u32>) -> u64 {
        let baseline = baselines.get(&self.name).copied().unwrap_or(0);
        self.count.checked_sub(baseline).unwrap_or(self.count).into()
    }
}

/// How the current phase stands or, once the run is finished, how it ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    InProgress,
    AwaitingHuman,
    Failed,
    Abandoned,
    Completed,
    #[default]
    #[serde(other)]
    Unknown,
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Revisions {
    #[serde(deserialize_with = "or_default")]
    pub design_revisions: u32,
    #[serde(deserialize_with = "or_default")]
    pub task_revisions: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Timestamps {
    pub created: Option<String>,
    pub last_updated: Option<String>,
    pub phase_started: Option<String>,
}

impl State {
    pub fn parse(text: &str) -> Result<Self> {
        let state = json::parse_versioned(text, VERSION, |state: &Self| state.version)?;
        ensure!(state.status != Status::Unknown, "currentPhaseStatus is missing or not a known status");
        Ok(state)
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.status, Status::Completed | Status::Abandoned)
    }

    pub fn has_completed(&self, phase: &str) -> bool {
        self.completed_phases.iter().any(|completed| completed == phase)
    }

    pub fn has_logged(&self, phase: &str) -> bool {
        self.phase_log.iter().any(|entry| entry.phase == phase)
    }

    pub fn skip(&mut self, phase: &str) {
        if !self.skipped_phases.iter().any(|skipped| skipped == phase) {
            self.skipped_phases.push(phase.to_owned());
        }
    }

    pub fn is_revision_pending(&self, checkpoint: &str) -> bool {
        self.checkpoint_revision_pending.get(checkpoint) == Some(&true)
    }

    pub fn set_revision_pending(&mut self, checkpoint: &str, pending: bool) {
        self.checkpoint_revision_pending.insert(checkpoint.to_owned(), pending);
    }

    /// The task for which the run waits on a person.
    pub fn human_gate(&self) -> Option<(TaskId, &Task)> {
        let id = TaskId(self.pending_human_gate.as_deref()?.parse().ok()?);
        Some((id, self.tasks.get(id)?))
    }

    pub fn has_begun_tasks(&self) -> bool {
        self.tasks.any(|task| task.impl_status != ImplStatus::Pending || task.impl_retries > 0)
            || self.human_gate().is_some()
    }

    /// Makes the nodes of `phase` the tasks. They take the old ones' numbers, but not their budgets.
    pub fn take_up_nodes(&mut self, phase: &str, nodes: Tasks) {
        for old in self.retries(&Counter::PerTask) {
            self.engine.baselines.remove(&old.name);
        }
        self.tasks = nodes;
        self.engine.tasks_of = Some(phase.to_owned());
    }

    /// The counters of one kind of loop. A task that has passed review has left its loop.
    pub fn retries(&self, counter: &Counter) -> Vec<Retries> {
        let one = |name: &str, count| vec![Retries { name: name.to_owned(), task: None, count }];
        match counter {
            Counter::Design => one("design", self.revisions.design_revisions),
            Counter::Tasks => one("tasks", self.revisions.task_revisions),
            Counter::Rounds(review) => one(review, self.engine.rounds.get(review).copied().unwrap_or(0)),
            Counter::PerTask => {
                let in_loop = self.tasks.iter().filter(|(_, task)| !task.has_passed());
                in_loop.map(|(id, task)| Retries::of_task(id, task)).collect()
            }
        }
    }

    pub fn all_retries(&self) -> impl Iterator<Item = Retries> {
        let rounds = self.engine.rounds.keys().cloned().map(Counter::Rounds);
        [Counter::Design, Counter::Tasks, Counter::PerTask]
            .into_iter()
            .chain(rounds)
            .flat_map(|counter| self.retries(&counter))
    }

    pub fn count_round(&mut self, counter: &Counter) {
        let count = match counter {
            Counter::Design => &mut self.revisions.design_revisions,
            Counter::Tasks => &mut self.revisions.task_revisions,
            Counter::Rounds(review) => self.engine.rounds.entry(review.clone()).or_default(),
            Counter::PerTask => return,
        };
        *count = count.saturating_add(1);
    }

    /// The retries made since a person last granted a fresh budget.
    pub fn spent(&self, retries: &Retries) -> u64 {
        retries.since(&self.engine.baselines)
    }

    pub fn renew_budget(&mut self) {
        self.engine.baselines = self
            .all_retries()
            .filter(|retries| retries.count > 0)
            .map(|retries| (retries.name, retries.count))
            .collect();
    }

    /// A digest that changes when the run advances, and not when it is merely rewritten or logged to.
    pub fn progress(&self) -> Digest {
        let position = (&self.current_phase, self.status, self.completed_phases.len());
        Digest::of(&(position, &self.revisions, &self.engine.rounds, self.needs_batch_commit, &self.tasks))
    }
}
