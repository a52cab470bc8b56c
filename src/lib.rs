//! The implementation of the `hookgate` binary. This library is not a stable interface;
//! `docs/architecture.md` says how its layers fit together.

pub mod base;
pub mod claude;
pub mod cli;
pub mod config;
pub mod delivery;
pub mod doctor;
pub mod driver;
pub mod formats;
pub mod gate;
pub mod git;
pub mod hook;
pub mod ledger;
pub mod lint;
pub mod pipeline;
pub mod project;
pub mod rules;
pub mod secrets;
pub mod shell;
pub mod sys;
