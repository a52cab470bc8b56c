//! `make bench`: whole calls of the binary, as ratios to a process that does nothing.
#![allow(clippy::unwrap_used, clippy::print_stdout, reason = "a benchmark panics and prints")]

#[path = "../../tests/support/mod.rs"]
mod support;

mod commands;
mod hooks;
mod projects;
mod timing;

use serde_json::Value;
use support::Project;

/// One call, and the project that it is made in.
pub struct Case {
    project: Project,
    args: Vec<String>,
    stdin: String,
    status: i32,
    /// Undoes what a call did, so that every round measures the same work.
    reset: Box<dyn Fn(&Project)>,
    /// What the call is compared with, in place of the empty process.
    yardstick: Option<&'static [&'static str]>,
}

/// A name, and how to set the case up.
type Entry = (&'static str, fn() -> Case);

impl Case {
    fn new(project: Project, args: &[&str]) -> Self {
        let args = args.iter().map(|arg| (*arg).to_owned()).collect();
        Self { project, args, stdin: String::new(), status: 0, reset: Box::new(|_| {}), yardstick: None }
    }

    fn hook(project: Project, subcommand: &str, mut payload: Value) -> Self {
        payload["session_id"] = "s1".into();
        payload["tool_use_id"] = "toolu_1".into();
        payload["cwd"] = project.dir.to_str().into();
        Self { stdin: payload.to_string(), ..Self::new(project, &[subcommand]) }
    }

    fn exiting(self, status: i32) -> Self {
        Self { status, ..self }
    }

    fn resetting(self, reset: impl Fn(&Project) + 'static) -> Self {
        Self { reset: Box::new(reset), ..self }
    }
}

fn main() {
    let only = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let bench = timing::Bench::new();
    println!("| Case | Median | Ratio | Peak memory |\n|---|--:|--:|--:|");
    let cases = [hooks::USUAL, hooks::LARGE, commands::CASES].concat();
    for (name, set_up) in cases.into_iter().filter(|(name, _)| name.contains(&only)) {
        let timing::Figures { milliseconds, ratio, megabytes } = bench.measure(&set_up());
        let memory = megabytes.map_or("–".to_owned(), |megabytes| format!("{megabytes:.1} MB"));
        println!("| {name} | {milliseconds:.2} ms | {ratio:.2}x | {memory} |");
    }
}
