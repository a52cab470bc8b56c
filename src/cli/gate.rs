//! `hookgate gate`: the gate that the hooks run, between turns or in CI.

use std::io::Write;

use anyhow::{Result, ensure};

use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::config::PROJECT_FILE;
use crate::gate::{Colour, Gate, Reuse};
use crate::pipeline::discovery;
use crate::pipeline::run::Run;
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::terminal::{complain, one_line, say, warn};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum, default_value_t = ColourArg::Green)]
    colour: ColourArg,
    /// Run the commands even if they have passed on this very content
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    run: Workspace,
}

/// A gate's colour as the command line takes it.
#[derive(Clone, Copy, clap::ValueEnum)]
enum ColourArg {
    /// A new or changed test fails
    Red,
    /// Every command passes, and so do its tests
    Green,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let colour = match args.colour {
        ColourArg::Red => Colour::Red,
        ColourArg::Green => Colour::Green,
    };
    ensure!(
        project.config.gate.is_on(),
        "no gate is configured; set gate.green in {PROJECT_FILE}, or run `hookgate init --green CMD`"
    );
    let run = run_in_force(&args.run, &project, env)?;
    let mut gate = Gate::new(&project, project.gate_root());
    gate.workspace = run.as_ref().map(|run| run.workspace.as_path());
    gate.reuse = if args.force { Reuse::Nothing } else { Reuse::Wanted };
    gate.echo = Some(echo);
    // Outside a red phase, freezing would bless whatever the tests have become.
    gate.freezes = run.as_ref().and_then(|run| run.phase()?.gate) == Some(Colour::Red);
    // What an agent's command prints never reaches the user.
    gate.tells_user = env.session().is_none();
    if let Err(error) = gate.baseline() {
        warn(&format!("{error:#}"));
    }
    let outcome = gate.run(colour)?;
    target::log(
        &project,
        env,
        "gate",
        crate::ledger::log::Outcome::of_check(outcome.fault.is_none()),
        run.as_ref(),
        colour.to_string(),
    );
    for lost in &outcome.lost_tests {
        complain(&format!("[Guard] ⚠ Since the last gate, {}", one_line(lost)));
    }
    let Some(fault) = outcome.fault else {
        let how =
            if outcome.reused { " It has passed on this content before; --force runs it again." } else { "" };
        say(&format!("The gate is {colour}: {}.{how}", one_line(&outcome.proof)));
        return Ok(Exit::Done);
    };
    complain(&format!("[Guard] 🛑 gate: not {colour}: {}\n{}", one_line(&fault.cause()), fault.remedy()));
    // The output has been shown, but a report's failures, or those among many known ones, are not plain from it.
    if fault.names_failures() {
        complain(&format!("\n{}", fault.evidence()));
    }
    Ok(Exit::Refused)
}

/// The run whose frozen tests count: the one named, or else the only one, if it is for this branch.
fn run_in_force(given: &Workspace, project: &Project, env: &Env) -> Result<Option<Run>> {
    let chosen = discovery::chosen(project, given.workspace.as_deref(), env.now);
    if given.workspace.is_some() {
        return chosen.map(Some);
    }
    Ok(chosen.ok().filter(|run| !run.is_on_another_branch()))
}

pub fn echo(bytes: &[u8]) {
    let mut out = std::io::stdout();
    out.write_all(bytes).and_then(|()| out.flush()).ok();
}
