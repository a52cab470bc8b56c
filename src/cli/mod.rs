//! The command line. Each command has a file that parses, calls and prints.

mod abandon;
mod allow;
mod approve;
mod baseline;
mod completions;
mod doctor;
mod explain;
mod gate;
mod gate_overview;
mod halt;
mod init;
mod limits;
mod lint;
mod log;
mod next;
mod patterns;
mod pause;
mod report;
mod resume;
mod revise;
mod rule_overview;
mod run_overview;
mod start;
mod state;
mod status;
mod target;
mod uninstall;
mod validate;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};

use self::target::Workspace;
use crate::base::exit::Exit;
use crate::claude::Hook;
use crate::pipeline::state_guards::Refusal;
use crate::sys::env::Env;
use crate::sys::terminal::complain;

const AFTER_HELP: &str = "\
Begin with `hookgate init` in a project, then `hookgate doctor`.

A run is one request on its way through a pipeline, and its workspace is its folder under .specs/. An agent
cannot run the commands for people: type them in a terminal, or after `!` in Claude Code.

Exit status: 0 done, 1 failed, 2 a guard said no, 64 wrong usage.";

#[derive(Parser)]
#[command(version, about, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add hookgate's hooks and the /pipeline skill to Claude Code's settings
    Init(init::Args),
    /// Remove what `init` added
    Uninstall(uninstall::Args),
    /// Check that the guards are really on
    Doctor(doctor::Args),
    /// Print a shell's completion script
    Completions(completions::Args),

    /// Show the runs and the gate, and which guards are on
    Status(status::Args),
    /// Show a rule's documentation, or how a command or payload would be judged
    Explain(explain::Args),
    /// Show decisions, overrides and guard results
    Log(log::Args),
    /// Show the limits, or check values against their hard caps
    Limits(limits::Args),
    /// Show what reviews keep finding, most frequent first
    Patterns(patterns::Args),
    /// Find the hooks that silently do nothing
    Lint(lint::Args),
    /// Check the files that a run's agents wrote, without advancing
    Validate(validate::Args),
    /// Run the project's tests as the hooks do, with live output
    Gate(gate::Args),

    /// Start a run: take a request through a pipeline
    Start(start::Args),
    /// Start the phase that is due, and print the one thing to do
    Next(next::Args),
    /// Check the result of the step that `next` gave, and advance
    Report(report::Args),
    /// Make single steps, for other orchestrators
    #[command(subcommand)]
    State(state::StateCommand),
    /// Halt a run until a person resumes it
    Halt(halt::Args),

    /// For people: pass the checkpoint at which a run waits
    Approve(Workspace),
    /// For people: send the work at a checkpoint back to its author
    Revise(revise::Args),
    /// For people: let one call through that a rule would block
    Allow(allow::Args),
    /// For people: record the tests that fail today, so that only new failures count
    Baseline,
    /// For people: turn a run's guards, or without a run the gate, off until `resume`
    Pause(Workspace),
    /// For people: lift a pause or a halt, with a fresh budget
    Resume(Workspace),
    /// For people: end a run
    Abandon(Workspace),

    /// Hook for PreToolUse: judge the call in the payload on stdin
    PreTool(HookArgs),
    /// Hook for SubagentStop and a finished Agent call: check the agent's report
    PostAgent(HookArgs),
    /// Hook for a finished Bash call: check what it did, and make a run's final commit
    PostBash(HookArgs),
    /// Hook for Stop: run the gate, and keep a run from ending half-way
    Stop(HookArgs),
    /// Hook for any event, told by the payload's hook_event_name (the default, given a payload)
    Hook(HookArgs),
}

#[derive(clap::Args)]
struct HookArgs {
    /// Judge in full, but record, commit and push nothing
    #[arg(long)]
    dry_run: bool,
}

/// The whole command line, from which completions and man pages are made.
pub fn command() -> clap::Command {
    Cli::command()
}

pub fn run(env: &Env, args: Vec<OsString>) -> Exit {
    match Cli::try_parse_from(args) {
        Ok(cli) => dispatch(cli.command, env).unwrap_or_else(|error| report_failure(&error)),
        Err(error) => {
            error.print().ok();
            if error.use_stderr() { Exit::Usage } else { Exit::Done }
        }
    }
}

fn report_failure(error: &anyhow::Error) -> Exit {
    if error.is::<Refusal>() {
        complain(&error.to_string());
        Exit::Refused
    } else {
        complain(&format!("hookgate: {error:#}"));
        Exit::Failed
    }
}

fn dispatch(command: Command, env: &Env) -> anyhow::Result<Exit> {
    let hook = |hook, args: HookArgs| Ok(crate::claude::run(hook, args.dry_run, env));
    match command {
        Command::Init(args) => init::run(&args, env),
        Command::Uninstall(args) => uninstall::run(&args, env),
        Command::Completions(args) => completions::run(&args),
        Command::Status(args) => status::run(&args, env),
        Command::Explain(args) => explain::run(&args, env),
        Command::Log(args) => log::run(&args, env),
        Command::Limits(args) => limits::run(&args, env),
        Command::Halt(args) => halt::run(args, env),
        Command::Patterns(args) => patterns::run(&args, env),
        Command::Validate(args) => validate::run(&args, env),
        Command::Start(args) => start::run(args, env),
        Command::Next(args) => next::run(&args, env),
        Command::Report(args) => report::run(&args, env),
        Command::State(args) => state::run(&args, env),
        Command::Approve(args) => approve::run(&args, env),
        Command::Revise(args) => revise::run(&args, env),
        Command::Gate(args) => gate::run(&args, env),
        Command::Baseline => baseline::run(env),
        Command::Lint(args) => lint::run(&args, env),
        Command::Doctor(args) => doctor::run(&args, env),
        Command::Allow(args) => allow::run(&args, env),
        Command::Pause(args) => pause::run(&args, env),
        Command::Resume(args) => resume::run(&args, env),
        Command::Abandon(args) => abandon::run(&args, env),
        Command::PreTool(args) => hook(Hook::PreTool, args),
        Command::PostAgent(args) => hook(Hook::PostAgent, args),
        Command::PostBash(args) => hook(Hook::PostBash, args),
        Command::Stop(args) => hook(Hook::Stop, args),
        Command::Hook(args) => hook(Hook::Any, args),
    }
}
