//! Scenarios in the real Claude Code, against a scripted model. `make e2e` runs them.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod agents;
mod client;
mod gates;
mod limits;
mod orchestrator;
mod pipelines;
mod plugin;
mod rules;
mod runners;
mod stop;
mod wiring;
mod work_tree;
