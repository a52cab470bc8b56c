//! `hookgate report`: checks the result of the current action, and advances.

use anyhow::Result;
use serde_json::json;

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::driver::Driver;
use crate::pipeline::tasks::TaskId;
use crate::sys::env::Env;
use crate::sys::terminal::{say, say_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: Workspace,
    /// The action's command failed; or, with ids, these nodes' agents died without writing their output
    #[arg(long, value_name = "ID", value_delimiter = ',', num_args = 0..)]
    failed: Option<Vec<u32>>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut driver = Driver::open(args.run.unfinished_run(&project, env)?, &project, env)?;
    let reported = driver.run.state.current_phase.clone();
    let usage = driver.usage();
    let failed: Vec<_> = args.failed.iter().flatten().copied().map(TaskId).collect();
    if args.failed.is_some() && failed.is_empty() {
        driver.advance(|engine| engine.hand_over())?;
    } else {
        driver.advance(|engine| engine.report(usage, &failed))?;
    }
    driver.attach();
    let state = &driver.run.state;
    let halted = driver.run.halt.is_some();
    if args.json {
        say_json(&json!({
            "reported": reported, "phase": state.current_phase, "status": state.status, "halted": halted,
            "messages": driver.messages, "warnings": driver.warnings,
        }))?;
    } else {
        target::tell(&driver, say);
        let status = if halted { "halted".to_owned() } else { state.status.to_string() };
        say(&format!("Recorded {reported}. The run is at {} ({status}).", state.current_phase));
    }
    Ok(Exit::Done)
}
