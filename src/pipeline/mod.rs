//! Pipelines and their runs: definitions, `state.json`, and finding the runs of a project.

pub mod definition;
pub mod discovery;
mod finished_cache;
pub mod run;
pub mod state;
pub mod store;
pub mod tasks;
pub mod verdict;
