//! `hookgate start`: validates a request, and makes its run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;

use super::target;
use crate::base::exit::Exit;
use crate::delivery;
use crate::delivery::branch::Base;
use crate::driver::Driver;
use crate::driver::create::{NewRun, Started};
use crate::gate::Colour;
use crate::ledger::{Journal, LedgerEntry, RunChange};
use crate::pipeline::definition::{BUILTIN, Effort, Pipeline};
use crate::pipeline::request::Request;
use crate::pipeline::spec::{self, Spec};
use crate::pipeline::state_guards::{Refusal, StateGuard};
use crate::project::Project;
use crate::sys::env::Env;
use crate::sys::files;
use crate::sys::terminal::{say, say_json, warn};

const MOST_PROBLEMS: usize = 20;
/// How many changed files the JSON lists. It is read by a model, and untracked files can be countless.
const MOST_LISTED: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// What to do: text, or the URL of a GitHub, Jira or Linear issue
    #[arg(required_unless_present = "spec")]
    request: Option<String>,
    /// A built-in pipeline
    #[arg(long, default_value = BUILTIN[0], value_parser = BUILTIN, conflicts_with = "spec")]
    pipeline: String,
    /// A pipeline in YAML: a DAG, steps, a worker and a reviewer, or phases
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// How many phases the work deserves
    #[arg(long, value_parser = effort_parser(), default_value = Effort::M.name(), ignore_case = true)]
    effort: Effort,
    /// Let a reviewer's approval pass the checkpoint after it
    #[arg(long)]
    auto: bool,
    /// The run's branch [default: the current one, or a new one if that is protected or another run's]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Push nothing, and open no pull request
    #[arg(long, alias = "nopr")]
    no_pr: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn effort_parser() -> impl TypedValueParser<Value = Effort> {
    PossibleValuesParser::new(Effort::ALL.map(Effort::name))
        .try_map(|name| Effort::named(&name).ok_or("no such effort"))
}

pub fn run(args: Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let (pipeline, description) = match &args.spec {
        Some(file) => read_spec(file, &project).map(|spec| (spec.pipeline, spec.description))?,
        None => (Pipeline::builtin(&args.pipeline)?, None),
    };
    if !project.config.gate.is_on() {
        refuse_gates(&pipeline, &args)?;
    }
    let request = args.request.or(description).unwrap_or_else(|| format!("Run {}", pipeline.name));
    let request = Request::validate(&request)?;
    let new = NewRun {
        request,
        pipeline,
        effort: args.effort,
        auto_approve: args.auto,
        skip_pr: args.no_pr,
        branch: args.branch,
    };
    let started = new.create(&project, env)?;
    // A deleted workspace of the same name must leave nothing behind.
    Journal::record(&project, env.now, vec![LedgerEntry::Run(started.run.id.clone(), RunChange::Ended)]).ok();
    Driver::open(started.run.clone(), &project, env)?.attach();
    if args.json {
        say_json(&as_json(&started))?;
    } else {
        say(&format!("{}\n`hookgate next` gives the first step.", as_text(&started)));
    }
    Ok(Exit::Done)
}

fn as_json(started: &Started) -> serde_json::Value {
    let Started { run, base, already_changed } = started;
    let listed: Vec<_> =
        already_changed.iter().take(MOST_LISTED).map(|file| file.to_string_lossy()).collect();
    json!({
        "workspace": run.name(),
        "pipeline": run.pipeline.name,
        "branch": run.branch(),
        "base": base.as_ref().map(|base| &base.name),
        "already_changed": listed,
        "already_changed_count": already_changed.len(),
        "present_to_user": as_text(started),
    })
}

fn as_text(Started { run, base, already_changed }: &Started) -> String {
    let place = match (run.branch(), base) {
        (None, _) => String::new(),
        (Some(branch), None) => format!(" on {branch}, the branch that was checked out"),
        (Some(branch), Some(base)) => format!(" on {branch}, a new branch based on {}", base.name),
    };
    let mut text = format!("Started {}{place}.", run.name());
    if let Some(Base { name, run: Some(other) }) = base {
        text += &format!(
            "\n{name} is the branch of {other}, so its commits are part of this one. To start without them, \
             abandon this run and switch to another branch first."
        );
    }
    if !already_changed.is_empty() {
        text += &format!("\nAlready changed, and yours to commit: {}.", delivery::list(already_changed));
    }
    text
}

/// Refuses a pipeline that needs a test gate, where none is configured. A built-in pipeline can do without
/// its green gate. A red one, or one that a spec asks for, cannot.
fn refuse_gates(pipeline: &Pipeline, args: &Args) -> Result<(), Refusal> {
    let is_needed = |colour| colour == Colour::Red || args.spec.is_some();
    let Some(phase) = pipeline.phases.iter().find(|phase| phase.gate.is_some_and(is_needed)) else {
        return Ok(());
    };
    let cause = format!("{} needs a gate, and gate.green is not set", phase.id);
    Err(StateGuard::Request.refuses(cause, "The user can set one by typing: ! hookgate init --green CMD"))
}

fn read_spec(file: &Path, project: &Project) -> Result<Spec> {
    let text = files::read_text(file).with_context(|| format!("cannot read {}", file.display()))?;
    let spec = spec::read(&text, project.config.limits);
    let (fatal, lesser): (Vec<_>, Vec<_>) = spec.problems.iter().partition(|problem| problem.is_fatal());
    lesser.iter().take(MOST_PROBLEMS).for_each(|problem| warn(&problem.located(file, &text)));
    let causes = fatal.iter().take(MOST_PROBLEMS).map(|problem| problem.located(file, &text));
    Refusal::of(
        causes.map(|cause| StateGuard::Request.violation(cause, "Correct the spec, and start again.")),
    )?;
    Ok(spec)
}
