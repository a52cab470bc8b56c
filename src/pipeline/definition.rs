//! A pipeline is data: an ordered list of phases. Rules and the engine ask a phase for its properties,
//! and never test its name.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::tasks::{ExecutionMode, Task, TaskId, Tasks};
use super::verdict::Scale;
use crate::config::{Limit, QualityGate};
use crate::formats::json;
use crate::gate::Colour;

/// The format version of `pipeline.json`.
pub const VERSION: u32 = 1;
/// The names of the built-in pipelines. The first is also what a run without a `pipeline.json` follows.
pub const BUILTIN: [&str; 3] = ["forge", "tdd", "worker-reviewer"];
/// What `currentPhase` says once the last phase is over.
pub const END: &str = "completed";
/// In an artifact's name, stands for a task's number.
pub const TASK_NUMBER: &str = "{task}";
/// The agent of a phase or a node that names none.
pub const ANY_AGENT: &str = "general-purpose";

/// The content of `pipeline.json`: a run's phases, and the settings that hold for all of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pipeline {
    pub version: u32,
    pub name: String,
    /// Agents must all work in the run's own work tree, or their changes would miss its commits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shared_tree: bool,
    /// Agents leave running the gate's commands to the hook.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hook_runs_tests: bool,
    /// The spec's limits, which override the config's.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: BTreeMap<Limit, u64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub quality_gate: Option<QualityGate>,
    /// The timeouts that apply even when neither the config nor the spec sets them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timeouts: Vec<Limit>,
    pub phases: Vec<Phase>,
}

/// One stage of a pipeline.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Phase {
    pub id: String,
    #[serde(skip_serializing_if = "is_default")]
    pub agent: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// The agent's prompt. Without one, its built-in role is used.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt: Option<String>,
    /// Nothing outside the workspace may be written.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// The run's effort should be settled before this phase starts.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_effort: bool,
    /// The file in the workspace that the phase must produce.
    #[serde(skip_serializing_if = "is_default")]
    pub artifact: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub content: Content,
    /// The agent judges work and makes none.
    #[serde(skip_serializing_if = "is_default")]
    pub reviews: bool,
    /// The verdicts of which the agent must give one.
    #[serde(skip_serializing_if = "is_default")]
    pub verdict: Option<Scale>,
    /// The review's findings decide, by the quality gate.
    #[serde(skip_serializing_if = "is_default")]
    pub counts_findings: bool,
    /// The phase that redoes the work after a negative verdict, or when a person asks for a revision.
    #[serde(skip_serializing_if = "is_default")]
    pub back_to: Option<String>,
    /// The counter of the retry loop that this phase is part of.
    #[serde(skip_serializing_if = "is_default")]
    pub counter: Option<Counter>,
    #[serde(skip_serializing_if = "is_default")]
    pub tasks: Option<TaskWork>,
    /// The phase's tasks, where the spec fixes them instead of an artifact.
    #[serde(skip_serializing_if = "is_default")]
    pub graph: Option<Graph>,
    /// A limit on its agents besides `max_parallel_agents`.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel_limit: Option<Limit>,
    /// What was edited is committed when the phase, or a batch of its tasks, is done.
    #[serde(skip_serializing_if = "is_default")]
    pub commits: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub step: Option<BuiltinStep>,
    /// What must be proved before the phase's agent may stop, if a gate is configured.
    #[serde(skip_serializing_if = "is_default")]
    pub gate: Option<Colour>,
    /// The efforts at which the phase is skipped.
    #[serde(skip_serializing_if = "is_default")]
    pub skip_at: Vec<Effort>,
}

/// How many phases the work deserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Effort {
    S,
    M,
    L,
}

impl Effort {
    pub const ALL: [Self; 3] = [Self::S, Self::M, Self::L];

    /// The letter by which specs, the command line and `state.json` name it.
    pub fn name(self) -> &'static str {
        match self {
            Self::S => "S",
            Self::M => "M",
            Self::L => "L",
        }
    }

    /// The effort with this name, in either letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|effort| effort.name().eq_ignore_ascii_case(name))
    }
}

/// What an artifact must hold, besides any verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    #[default]
    Any,
    NotBlank,
    Heading,
    Tasks,
}

/// Where the rounds of a retry loop are counted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counter {
    /// `revisions.designRevisions`
    Design,
    /// `revisions.taskRevisions`
    Tasks,
    /// Each task's `implRetries`
    PerTask,
    /// The failed rounds of the review phase with this id. Unlike the others, it ends in a halt.
    Rounds(String),
}

/// What a phase does with the run's tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskWork {
    Implement,
    Review,
}

/// A phase that needs no agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BuiltinStep {
    /// Waits for a person.
    Checkpoint,
    PullRequest,
    /// Reports back to the issue. Completing it calls for the final commit.
    PostToSource,
    FinalCommit,
}

/// The tasks of a phase, where a spec fixes them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graph {
    /// The nodes in order: task 1 is the first, and so on.
    pub nodes: Vec<GraphNode>,
    pub on_failure: FailureStrategy,
}

/// One agent's work in a graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GraphNode {
    pub id: String,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub prompt: String,
    pub depends_on: Vec<TaskId>,
}

/// What a graph does when one of its nodes fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureStrategy {
    #[default]
    Stop,
    /// Go on without the failed node and those that depend on it.
    Skip,
    /// Up to `max_retries` times, then stop.
    Retry,
}

impl Pipeline {
    pub fn builtin(name: &str) -> Result<Self> {
        let text = match name {
            "forge" => Some(include_str!("builtin/forge.json")),
            "tdd" => Some(include_str!("builtin/tdd.json")),
            "worker-reviewer" => Some(include_str!("builtin/worker-reviewer.json")),
            _ => None,
        };
        Self::parse(text.with_context(|| format!("there is no pipeline named {name}"))?)
    }

    pub fn parse(text: &str) -> Result<Self> {
        json::parse_versioned(text, VERSION, |pipeline: &Self| pipeline.version)
    }

    pub fn phase(&self, id: &str) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.id == id)
    }

    /// The phases before this one, and those from it on.
    pub fn split_at(&self, id: &str) -> (&[Phase], &[Phase]) {
        self.phases.split_at(self.phases.iter().position(|phase| phase.id == id).unwrap_or(self.phases.len()))
    }

    /// The phases whose files `committer` commits: itself, or if it is a review, those that it judges.
    pub fn committed_by<'a>(&'a self, committer: &'a Phase) -> impl Iterator<Item = &'a Phase> {
        let (before_author, _) = self.split_at(committer.back_to.as_deref().unwrap_or(&committer.id));
        let (judged, _) = self.split_at(&committer.id);
        let judged = judged.get(before_author.len()..).unwrap_or_default();
        judged.iter().chain([committer]).filter(|phase| committer.commits && !phase.reviews)
    }

    /// Whether hookgate commits the files that `phase` changes.
    pub fn commits_work_of(&self, phase: &Phase) -> bool {
        self.phases
            .iter()
            .flat_map(|committer| self.committed_by(committer))
            .any(|other| other.id == phase.id)
    }

    /// The phase that lists the tasks.
    pub fn planner(&self) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.content == Content::Tasks)
    }

    /// The phase that reviews each task.
    pub fn task_review(&self) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.tasks == Some(TaskWork::Review))
    }

    /// The phase that asks for a file of this name.
    pub fn producer_of(&self, name: &str) -> Option<&Phase> {
        self.phases.iter().find(|phase| {
            let Some(pattern) = phase.artifact.as_deref() else { return false };
            let Some((before, after)) = pattern.split_once(TASK_NUMBER) else { return pattern == name };
            let number = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
            number.is_some_and(|number| number.parse::<u32>().is_ok())
        })
    }
}

impl Counter {
    pub fn ends_in_halt(&self) -> bool {
        matches!(self, Self::Rounds(_))
    }
}

impl Graph {
    /// The nodes as tasks, none of them begun.
    pub fn tasks(&self) -> Tasks {
        let tasks = self.nodes.iter().map(|node| Task {
            title: node.id.clone(),
            execution_mode: ExecutionMode::Parallel,
            depends_on: node.depends_on.clone(),
            ..Task::default()
        });
        Tasks((1..).map(TaskId).zip(tasks).collect())
    }
}

impl Phase {
    pub fn is_checkpoint(&self) -> bool {
        self.step == Some(BuiltinStep::Checkpoint)
    }

    /// Whether there is nothing for anyone to do in it.
    pub fn is_empty(&self) -> bool {
        self.agent.is_none() && self.step.is_none() && self.tasks.is_none()
    }

    pub fn node(&self, task: TaskId) -> Option<&GraphNode> {
        self.graph.as_ref()?.nodes.get(task.0.checked_sub(1)? as usize)
    }

    pub fn on_failure(&self) -> Option<FailureStrategy> {
        self.graph.as_ref().map(|graph| graph.on_failure)
    }

    /// The names of the phase's artifacts: one for each of `tasks` if it works through tasks, or else its
    /// own.
    pub fn artifacts(&self, tasks: &[TaskId]) -> Vec<String> {
        match self.tasks {
            Some(_) => tasks.iter().map(|id| self.artifact_of(*id)).collect(),
            None => Vec::from_iter(self.artifact.clone()),
        }
    }

    pub fn artifact_of(&self, task: TaskId) -> String {
        self.artifact.as_deref().unwrap_or_default().replace(TASK_NUMBER, &task.to_string())
    }
}

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
