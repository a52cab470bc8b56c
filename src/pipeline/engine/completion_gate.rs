//! How a graph of nodes came out.

use crate::pipeline::definition::{FailureStrategy, Phase, Pipeline};
use crate::pipeline::state::State;
use crate::pipeline::tasks::{ImplStatus, Tasks};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GraphResult {
    Pass,
    Partial,
    Fail,
}

impl GraphResult {
    pub fn of(phase: &Phase, tasks: &Tasks) -> Self {
        match tasks.with_status(ImplStatus::Completed).len() {
            all if all == tasks.0.len() => Self::Pass,
            1.. if phase.on_failure() == Some(FailureStrategy::Skip) => Self::Partial,
            _ => Self::Fail,
        }
    }
}

/// The report on the latest graph, once none of its nodes is left to run.
pub fn completion_gate(pipeline: &Pipeline, state: &State) -> Option<String> {
    let phase = pipeline.phase(state.engine.tasks_of.as_deref()?)?;
    let tasks = &state.tasks;
    let is_lone_step = tasks.0.len() == 1 && pipeline.phases.len() > 1;
    if is_lone_step || !tasks.are_settled() {
        return None;
    }
    let count = |status| tasks.with_status(status).len();
    let result = match GraphResult::of(phase, tasks) {
        GraphResult::Pass => "PASS",
        GraphResult::Partial => "PARTIAL",
        GraphResult::Fail => "FAIL",
    };
    let lines = [
        "[DAG Completion Gate]".to_owned(),
        format!("├── Nodes completed: {}/{}", count(ImplStatus::Completed), tasks.0.len()),
        format!("├── Nodes failed: {}", count(ImplStatus::Failed)),
        format!("├── Nodes skipped: {}", count(ImplStatus::Skipped)),
        format!("└── Result: {result}"),
    ];
    Some(lines.join("\n"))
}
