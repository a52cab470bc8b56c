//! The implementation of the `hookgate` binary. This library is not a stable interface;
//! `docs/architecture.md` says how its parts fit together.

pub mod cli;
pub mod config;
pub mod digest;
pub mod doctor;
pub mod env;
pub mod files;
pub mod gate;
pub mod git;
pub mod hook;
pub mod json;
pub mod ledger;
pub mod lint;
pub mod markdown;
pub mod paths;
pub mod pipeline;
pub mod process;
pub mod project;
pub mod rules;
pub mod settings;
pub mod shell;
pub mod terminal;
pub mod text;
pub mod time;
pub mod tree;
pub mod words;
pub mod yaml;
