//! `hookgate status`: the project's gate and runs, and which guards each run has on.

use anyhow::Result;
use serde::Serialize;

use super::gate_overview::GateOverview;
use super::rule_overview::RuleLine;
use super::run_overview::RunOverview;
use super::target::{self, Workspace};
use crate::base::exit::Exit;
use crate::base::ids::SessionId;
use crate::config::Mode;
use crate::hook::{HookCall, HookRequest};
use crate::ledger::{Journal, Ledger};
use crate::pipeline::discovery::{self, Cache, Runs};
use crate::pipeline::run::{Owner, Run};
use crate::pipeline::state::Status;
use crate::project::Project;
use crate::rules::event::Event;
use crate::rules::{RuleId, Scope};
use crate::sys::env::Env;
use crate::sys::terminal::{one_line, say, say_json, warn};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    only: Workspace,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Overview<'a> {
    runs: Vec<RunStatus<'a>>,
    unreadable: Vec<String>,
    /// `None` if there is none.
    gate: Option<GateOverview>,
    rules: Vec<RuleLine<'a>>,
}

#[derive(Serialize)]
struct RunStatus<'a> {
    workspace: String,
    pipeline: &'a str,
    owner: Owner,
    phase: &'a str,
    status: Status,
    branch: Option<&'a str>,
    paused: bool,
    /// Why it was halted.
    halted: Option<&'a str>,
    /// Why the run applies to no session.
    stale: Option<String>,
    sessions: Vec<&'a SessionId>,
    guards: Vec<RuleId>,
    /// Those of the guards that are set to warn.
    only_warn: Vec<RuleId>,
    #[serde(flatten)]
    overview: RunOverview<'a>,
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let project = target::project(env)?;
    let runs = match &args.only.workspace {
        Some(given) => {
            Runs { unfinished: vec![discovery::named(&project, &project.cwd, given)?], ..Runs::default() }
        }
        None => Runs::find(&project, env.now, Cache::Update),
    };
    let journal = Journal::read(&project, env.now).inspect_err(|error| warn(&format!("{error:#}")));
    let ledger = journal.map(|journal| journal.ledger).unwrap_or_default();
    let at_rest = HookCall::new(HookRequest::by_hand(Event::Other, env.cwd.clone()), env)?;
    let overview = Overview {
        runs: runs.unfinished.iter().map(|run| RunStatus::of(run, &project, &ledger, &at_rest)).collect(),
        unreadable: runs.warnings().collect(),
        gate: GateOverview::of(&project, &ledger),
        rules: RuleLine::all(&project.config),
    };
    if args.json {
        say_json(&overview)?;
        return Ok(Exit::Done);
    }
    if overview.runs.is_empty() {
        say(&format!("No unfinished run in {}.", project.config.specs_dir.display()));
    }
    overview.runs.iter().for_each(RunStatus::print);
    overview.unreadable.iter().for_each(|error| say(&format!("Unreadable: {}", one_line(error))));
    overview.gate.iter().flat_map(GateOverview::lines).for_each(|line| say(&one_line(&line)));
    if !overview.rules.is_empty() {
        say(&format!("Rules: {}", Vec::from_iter(overview.rules.iter().map(RuleLine::label)).join(", ")));
    }
    Ok(Exit::Done)
}

impl<'a> RunStatus<'a> {
    fn of(run: &'a Run, project: &Project, ledger: &'a Ledger, at_rest: &HookCall) -> Self {
        let now = at_rest.facts.now;
        let sessions: Vec<_> = ledger.attached_to(&run.id).collect();
        let paused = ledger.is_paused(&run.id);
        let stale = run.why_not_live(now).filter(|_| sessions.is_empty());
        let applies = !paused && stale.is_none() && !run.state.is_finished();
        let in_force = at_rest.inspect(|situation| situation.rules_in_force(run, Scope::Everything));
        let guards = if applies { in_force } else { Vec::new() };
        let only_warn = guards.iter().filter(|rule| rule.mode(&project.config) == Mode::Warn);
        Self {
            workspace: run.name(),
            pipeline: &run.pipeline.name,
            owner: run.owner,
            phase: &run.state.current_phase,
            status: run.state.status,
            branch: run.branch(),
            paused,
            halted: run.halt.as_ref().map(|halt| halt.reason.as_str()),
            stale,
            sessions,
            guards: guards.iter().map(|rule| rule.id).collect(),
            only_warn: only_warn.map(|rule| rule.id).collect(),
            overview: RunOverview::of(run, &run.limits(&project.config), ledger, now),
        }
    }

    fn print(&self) {
        let branch = self.branch.map(|branch| format!(" on {branch}")).unwrap_or_default();
        say(&one_line(&format!(
            "{} ({}{branch}): {}, {}",
            self.workspace, self.pipeline, self.phase, self.status
        )));
        say(&self.overview.lines().join("\n"));
        let label = |rule: &RuleId| {
            if self.only_warn.contains(rule) { format!("{rule} (warns)") } else { rule.to_string() }
        };
        let guards: Vec<_> = self.guards.iter().map(label).collect();
        say(&match &self.stale {
            _ if self.paused => "  guards: off, paused until `hookgate resume`".to_owned(),
            Some(why) => format!("  guards: off, stale: {}", one_line(why)),
            None if guards.is_empty() => "  guards: off".to_owned(),
            None => format!("  guards: {}", guards.join(", ")),
        });
        if let Some(reason) = self.halted {
            say(&format!("  halted until `hookgate resume`: {}", one_line(reason)));
        }
        for session in &self.sessions {
            say(&format!("  session: {}", one_line(&session.0)));
        }
    }
}
