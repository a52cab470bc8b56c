//! Pipelines and their runs: definitions, `state.json`, and finding the runs of a project.

pub mod definition;
pub mod discovery;
pub mod findings;
mod finished_cache;
pub mod halt;
pub mod run;
pub mod state;
pub mod store;
pub mod tasks;
pub mod verdict;
