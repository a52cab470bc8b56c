//! `hookgate state`: single steps, for other orchestrators.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::target;
use crate::base::exit::Exit;
use crate::driver::Driver;
use crate::pipeline::discovery;
use crate::pipeline::engine::{TaskField, Usage};
use crate::pipeline::tasks::{ImplStatus, ReviewStatus, TaskId, Tasks};
use crate::sys::env::Env;
use crate::sys::terminal::say;

#[derive(clap::Subcommand)]
pub enum StateCommand {
    /// Mark the current phase as in progress
    PhaseStart(PhaseArgs),
    /// Check the current phase's artifact, and move on by its verdict
    PhaseComplete(PhaseArgs),
    /// Add an entry to the phase log
    PhaseLog {
        #[command(flatten)]
        at: PhaseArgs,
        #[arg(default_value_t = 0)]
        tokens: u64,
        #[arg(default_value_t = 0)]
        duration_ms: u64,
        #[arg(default_value = "")]
        model: String,
    },
    /// Make the current checkpoint wait for a person
    Checkpoint(PhaseArgs),
    /// Set the run's tasks
    TaskInit {
        /// The run's folder
        workspace: PathBuf,
        /// An object of tasks by number, as in state.json [default: read tasks.md]
        json: Option<String>,
    },
    /// Change one field of a task
    TaskUpdate {
        /// The run's folder
        workspace: PathBuf,
        /// The task's number
        task: u32,
        #[arg(value_enum)]
        field: Field,
        /// A status as state.json spells it, or a count
        value: String,
    },
    /// Keep a checkpoint from completing until a revision has been made
    SetRevisionPending(PhaseArgs),
    /// Let a checkpoint complete again
    ClearRevisionPending(PhaseArgs),
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[value(rename_all = "camelCase")]
pub enum Field {
    ImplStatus,
    ReviewStatus,
    ImplRetries,
    ReviewRetries,
}

#[derive(clap::Args)]
pub struct PhaseArgs {
    /// The run's folder
    workspace: PathBuf,
    /// The phase's id, such as phase-1
    phase: String,
}

pub fn run(command: &StateCommand, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let mut driver =
        Driver::open(discovery::named(&project, &project.cwd, command.workspace())?, &project, env)?;
    match command {
        StateCommand::PhaseStart(at) => driver.advance(|engine| engine.start_phase(&at.phase))?,
        StateCommand::PhaseComplete(at) => driver.advance(|engine| engine.complete_phase(&at.phase))?,
        StateCommand::Checkpoint(at) => driver.advance(|engine| engine.await_person(&at.phase))?,
        StateCommand::SetRevisionPending(at) => {
            driver.change(|engine| engine.flag_revision(&at.phase, true))?
        }
        StateCommand::ClearRevisionPending(at) => {
            driver.change(|engine| engine.flag_revision(&at.phase, false))?
        }
        StateCommand::PhaseLog { at, tokens, duration_ms, model } => {
            let usage = Usage { tokens: *tokens, duration_ms: *duration_ms, model: model.clone() };
            driver.change(|engine| engine.log_phase(&at.phase, &usage))?;
        }
        StateCommand::TaskInit { json, .. } => {
            let given = json.as_deref().map(serde_json::from_str::<Tasks>).transpose();
            let given = given.context("the tasks are not valid")?;
            driver.advance(|engine| engine.init_tasks(given))?;
        }
        StateCommand::TaskUpdate { task, field, value, .. } => {
            let field = task_field(*field, value)?;
            driver.advance(|engine| engine.update_task(TaskId(*task), field))?;
        }
    }
    driver.attach();
    target::tell(&driver, say);
    Ok(Exit::Done)
}

impl StateCommand {
    fn workspace(&self) -> &PathBuf {
        match self {
            Self::TaskInit { workspace, .. } | Self::TaskUpdate { workspace, .. } => workspace,
            Self::PhaseStart(at)
            | Self::PhaseComplete(at)
            | Self::PhaseLog { at, .. }
            | Self::Checkpoint(at)
            | Self::SetRevisionPending(at)
            | Self::ClearRevisionPending(at) => &at.workspace,
        }
    }
}

fn task_field(field: Field, value: &str) -> Result<TaskField> {
    let count = || value.parse().context("a number of retries must be a whole number");
    Ok(match field {
        Field::ImplRetries => TaskField::ImplRetries(count()?),
        Field::ReviewRetries => TaskField::ReviewRetries(count()?),
        Field::ImplStatus => TaskField::ImplStatus(match value {
            "pending" => ImplStatus::Pending,
            "in_progress" => ImplStatus::InProgress,
            "completed" => ImplStatus::Completed,
            _ => bail!("implStatus must be pending, in_progress or completed"),
        }),
        Field::ReviewStatus => TaskField::ReviewStatus(match value {
            "pending" => ReviewStatus::Pending,
            "completed_pass" => ReviewStatus::CompletedPass,
            "completed_pass_with_notes" => ReviewStatus::CompletedPassWithNotes,
            "completed_fail" => ReviewStatus::CompletedFail,
            _ => bail!(
                "reviewStatus must be pending, completed_pass, completed_pass_with_notes or completed_fail"
            ),
        }),
    })
}
