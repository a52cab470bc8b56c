//! What the commands that act on a run have in common.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::driver::Driver;
use crate::ledger::log::{self, LogRecord, Outcome};
use crate::pipeline::discovery;
use crate::pipeline::run::Run;
use crate::project::Project;
use crate::rules;
use crate::sys::env::Env;
use crate::sys::terminal::{say, warn};

#[derive(clap::Args)]
pub struct Workspace {
    /// The run's workspace [default: the only unfinished one]
    #[arg(long, value_name = "PATH")]
    pub workspace: Option<PathBuf>,
}

impl Workspace {
    pub fn unfinished_run(&self, project: &Project, env: &Env) -> Result<Run> {
        self.run_to_rescue(project, env)?.intact()
    }

    /// The chosen unfinished run, even if its pipeline cannot be read, so that a person's ways out always
    /// work.
    pub fn run_to_rescue(&self, project: &Project, env: &Env) -> Result<Run> {
        let workspace = discovery::chosen_workspace(project, self.workspace.as_deref(), env.now)?;
        let run = discovery::load(project, workspace)?;
        ensure!(!run.state.is_finished(), "{} is already {}", run.name(), run.state.status);
        Ok(run)
    }
}

/// The project around the working directory. Faults in its config are reported, and the rest applies.
pub fn project(env: &Env) -> Result<Project> {
    let project = Project::current(env)?;
    rules::config_warnings(&project).for_each(|warning| warn(&warning));
    Ok(project)
}

/// Tells a person what their command has changed, and logs it.
pub fn announce_override(project: &Project, env: &Env, command: &str, run: Option<&Run>, message: String) {
    say(&message);
    log(project, env, command, Outcome::Override, run, message);
}

pub fn log(project: &Project, env: &Env, rule: &str, outcome: Outcome, run: Option<&Run>, message: String) {
    let record = LogRecord::new(env.now, rule, outcome, message);
    let record = LogRecord { run: run.map(|run| run.id.clone()), session: env.session(), ..record };
    if let Err(error) = log::append(project, &[record]) {
        warn(&format!("{error:#}"));
    }
}

/// Prints what a transition had to say: its warnings on stderr, the rest with `print`.
pub fn tell(driver: &Driver, print: fn(&str)) {
    driver.messages.iter().for_each(|message| print(message));
    driver.warnings.iter().for_each(|warning| warn(warning));
}
