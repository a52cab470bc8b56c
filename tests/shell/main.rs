//! What shell commands are found to do, in a real repository.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic as the test itself may")]

#[path = "../support/mod.rs"]
mod support;

mod bounds;
mod cases;
mod differential;
mod everyday;
mod executed;
mod fixture;
mod labelled;

use hookgate::shell::{self, Effect};
use hookgate::sys::env::Env;

fn effects(command: &str, project: &support::Project) -> Vec<Effect> {
    shell::effects(
        command,
        &project.dir,
        &Env { home: Some(project.home.clone()), ..Env::read(&hookgate::claude::ClaudeCode) },
    )
}
