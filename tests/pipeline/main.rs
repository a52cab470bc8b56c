//! Whole pipelines through the real binary, a module per topic.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod agent;
mod artifacts;
mod authorship;
mod branches;
mod commands;
mod commits;
mod completion;
mod decisions;
mod driver;
mod gates;
mod git_hooks;
mod guards;
mod pushes;
mod released;
mod requests;
mod sequences;
mod specs;
mod storage;
