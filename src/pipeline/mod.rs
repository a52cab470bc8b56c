//! Pipelines and their runs: definitions, `state.json`, artifacts, and the engine that ties them together.

pub mod artifact;
pub mod definition;
pub mod discovery;
pub mod engine;
pub mod findings;
mod finished_cache;
mod graph;
pub mod halt;
pub mod patterns;
pub mod redactor;
pub mod request;
pub mod run;
pub mod spec;
pub mod state;
pub mod state_guards;
pub mod store;
pub mod task_list;
pub mod tasks;
pub mod verdict;
