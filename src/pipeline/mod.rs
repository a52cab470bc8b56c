//! Pipelines and their runs: definitions, `state.json`, artifacts, and the engine that ties them together.

pub(crate) mod artifact;
pub mod definition;
pub(crate) mod discovery;
pub(crate) mod engine;
pub mod findings;
mod finished_cache;
pub(crate) mod gating;
mod graph;
pub(crate) mod halt;
pub(crate) mod patterns;
pub(crate) mod redactor;
pub mod request;
pub(crate) mod run;
pub mod spec;
pub mod state;
pub mod state_guards;
pub(crate) mod store;
pub mod task_list;
pub(crate) mod tasks;
pub mod verdict;
