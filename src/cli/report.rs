//! `hookgate report`: checks the result of the current action, and advances.

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::target::{self, Workspace};
use crate::env::Env;
use crate::pipeline::driver::Driver;
use crate::pipeline::tasks::TaskId;
use crate::terminal::{say, say_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: Workspace,
    /// The id of a node whose agent failed without writing its output
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    failed: Vec<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut driver = Driver::open(args.run.unfinished_run(&project, env)?, &project, env)?;
    let (reported, usage) = (driver.run.state.current_phase.clone(), driver.usage());
    let failed: Vec<_> = args.failed.iter().copied().map(TaskId).collect();
    driver.advance(|engine| engine.report(usage, &failed))?;
    driver.attach();
    let (state, halted) = (&driver.run.state, driver.run.halt.is_some());
    if args.json {
        say_json(&json!({
            "reported": reported, "phase": state.current_phase, "status": state.status, "halted": halted,
            "messages": driver.messages, "warnings": driver.warnings,
        }))?;
    } else {
        target::tell(&driver, say);
        say(&format!(
            "Recorded {reported}. The run is at {} ({}).",
            state.current_phase,
            if halted { "halted".to_owned() } else { state.status.to_string() }
        ));
    }
    Ok(Exit::Done)
}
