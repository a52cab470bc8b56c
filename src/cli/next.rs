//! `hookgate next`: starts the phase that is due, and prints the one thing to do.

use anyhow::Result;

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::driver::Driver;
use crate::pipeline::discovery;
use crate::sys::env::Env;
use crate::sys::terminal::{complain, say, say_json};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: Workspace,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    // The report of a run's last phase finishes it, and the loop still has to hear `done`.
    let run = discovery::chosen_or_latest(&project, args.run.workspace.as_deref(), env.now)?;
    let mut driver = Driver::open(run, &project, env)?;
    let action = driver.next_action();
    target::tell(&driver, complain);
    let action = action?;
    driver.attach();
    if args.json {
        say_json(&action)?
    } else {
        say(&action.to_string())
    }
    Ok(Exit::Done)
}
