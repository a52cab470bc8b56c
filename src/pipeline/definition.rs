//! A pipeline is data: an ordered list of phases. Rules and the engine ask a phase for its properties,
//! and never test its name.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::verdict::Scale;
use crate::config::Limit;

/// The format version of `pipeline.json`.
pub const VERSION: u32 = 1;

const FORGE: &str = include_str!("builtin/forge.json");

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pipeline {
    pub version: u32,
    pub name: String,
    /// Agents must all work in the run's own work tree, or their changes would miss its commits.
    #[serde(default)]
    pub shared_tree: bool,
    /// The spec's limits, which override the config's.
    #[serde(default)]
    pub limits: BTreeMap<Limit, u64>,
    /// The timeouts that apply even when neither the config nor the spec sets them.
    #[serde(default)]
    pub timeouts: Vec<Limit>,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Phase {
    pub id: String,
    pub agent: Option<String>,
    /// Nothing outside the workspace may be written.
    pub read_only: bool,
    /// The run's effort should be settled before this phase starts.
    pub needs_effort: bool,
    /// The file in the workspace that the phase must produce. `{task}` stands for a task's number.
    pub artifact: Option<String>,
    /// The agent judges work and makes none.
    pub reviews: bool,
    /// The verdicts of which the agent must give one.
    pub verdict: Option<Scale>,
    /// The phase that redoes the work after a negative verdict.
    pub back_to: Option<String>,
    /// The counter of the retry loop that this phase is part of.
    pub counter: Option<Counter>,
    pub tasks: Option<TaskWork>,
    /// A limit on its agents besides `max_parallel_agents`.
    pub parallel_limit: Option<Limit>,
    /// Completing this phase calls for the final commit.
    pub ends_work: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counter {
    /// `revisions.designRevisions`
    Design,
    /// `revisions.taskRevisions`
    Tasks,
    /// Each task's `implRetries`
    PerTask,
}

/// What a phase does with the run's tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskWork {
    Implement,
    Review,
}

impl Pipeline {
    /// What a run without a `pipeline.json` follows.
    pub fn forge() -> Result<Self> {
        Self::parse(FORGE)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let pipeline: Self = serde_json::from_str(text)?;
        ensure!(pipeline.version <= VERSION, "format version {} needs a newer hookgate", pipeline.version);
        Ok(pipeline)
    }

    pub fn phase(&self, id: &str) -> Option<&Phase> {
        self.phases.iter().find(|phase| phase.id == id)
    }

    /// Whether a workspace holds a file of this name because the pipeline asks for it.
    pub fn has_artifact(&self, name: &str) -> bool {
        self.phases.iter().filter_map(|phase| phase.artifact.as_deref()).any(|pattern| {
            let Some((before, after)) = pattern.split_once("{task}") else { return pattern == name };
            let number = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
            number.is_some_and(|number| number.parse::<u32>().is_ok())
        })
    }
}
