//! The numeric limits, with hard caps that nothing at run time raises.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    MaxIterations,
    MaxRetries,
    MaxDagNodes,
    MaxParallelAgents,
    MaxParallelSteps,
    TimeoutPerNode,
    TimeoutPipeline,
    MaxPrImproveItems,
    MaxAutoImproveItems,
    MaxFilesPerAgent,
}

struct Row {
    key: &'static str,
    default: u64,
    cap: u64,
}

impl Limit {
    pub const ALL: [Self; 10] = [
        Self::MaxIterations,
        Self::MaxRetries,
        Self::MaxDagNodes,
        Self::MaxParallelAgents,
        Self::MaxParallelSteps,
        Self::TimeoutPerNode,
        Self::TimeoutPipeline,
        Self::MaxPrImproveItems,
        Self::MaxAutoImproveItems,
        Self::MaxFilesPerAgent,
    ];

    const fn row(self) -> Row {
        let (key, default, cap) = match self {
            Self::MaxIterations => ("max_iterations", 3, 5),
            Self::MaxRetries => ("max_retries", 2, 3),
            Self::MaxDagNodes => ("max_dag_nodes", 20, 30),
            Self::MaxParallelAgents => ("max_parallel_agents", 4, 5),
            Self::MaxParallelSteps => ("max_parallel_steps", 4, 4),
            Self::TimeoutPerNode => ("timeout_per_node", 300, 600),
            Self::TimeoutPipeline => ("timeout_pipeline", 900, 1800),
            Self::MaxPrImproveItems => ("max_pr_improve_items", 20, 50),
            Self::MaxAutoImproveItems => ("max_auto_improve_items", 20, 50),
            Self::MaxFilesPerAgent => ("max_files_per_agent", 10, 15),
        };
        Row { key, default, cap }
    }

    pub const fn key(self) -> &'static str {
        self.row().key
    }

    pub const fn default(self) -> u64 {
        self.row().default
    }

    pub const fn cap(self) -> u64 {
        self.row().cap
    }

    /// Zero of anything but retries would stop all work.
    pub const fn least(self) -> u64 {
        if matches!(self, Self::MaxRetries) { 0 } else { 1 }
    }

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|limit| limit.key() == key)
    }
}

/// Where a value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Default,
    User,
    Project,
    Spec,
    Argument,
}

impl std::fmt::Display for Source {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits([(u64, Source); Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self(Limit::ALL.map(|limit| (limit.default(), Source::Default)))
    }
}

impl Limits {
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize].0
    }

    pub fn source(&self, limit: Limit) -> Source {
        self.0[limit as usize].1
    }

    /// How many agents may run at once, where `also` bounds them too.
    pub fn parallel(&self, also: Option<Limit>) -> u64 {
        self.get(Limit::MaxParallelAgents).min(also.map_or(u64::MAX, |limit| self.get(limit)))
    }

    /// Sets a limit as near to `wanted` as is allowed, and returns a warning if that is not `wanted`.
    pub fn set(&mut self, limit: Limit, wanted: u64, source: Source) -> Option<String> {
        let value = wanted.clamp(limit.least(), limit.cap());
        self.0[limit as usize] = (value, source);
        let bound = if wanted > value { "over the hard cap" } else { "under the minimum" };
        (value != wanted)
            .then(|| format!("{} = {wanted} is {bound}, so it is clamped to {value}", limit.key()))
    }
}
