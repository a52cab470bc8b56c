//! What shell commands are found to do, in a real repository.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod cases;
mod commands;
mod differential;
mod everyday;
mod executed;
mod fixture;
mod git;
mod labelled;
mod pushes;
mod reads;
mod run_patterns;
mod texts;
mod zsh;

use hookgate::shell::{self, Analysis, Effect};
use hookgate::sys::env::Env;

fn analyse(command: &str, project: &support::Project) -> Analysis {
    let env = Env { home: Some(project.home.clone()), ..Env::read(&hookgate::claude::ClaudeCode) };
    shell::analyse(command, &project.dir, &env)
}

fn effects(command: &str, project: &support::Project) -> Vec<Effect> {
    analyse(command, project).effects().cloned().collect()
}
