//! The implementation of the `hookgate` binary. This library is not a stable interface;
//! `docs/architecture.md` says how its layers fit together.

mod delivery;
mod doctor;
mod driver;
mod duty;
mod formats;
mod gate;
mod git;
mod hook;
mod ledger;
mod project;
mod runners;
mod secrets;
mod tree;

// The binary, the tests or the fuzzers use parts of these.
pub mod base;
pub mod claude;
pub mod cli;
pub mod config;
pub mod lint;
pub mod pipeline;
pub mod rules;
pub mod shell;
pub mod sys;
