//! How `status` draws a run: its phases, its task graph and the budgets left.

use std::fmt;

use serde::Serialize;

use crate::base::time::Time;
use crate::config::{Limit, Limits};
use crate::ledger::Ledger;
use crate::ledger::agents::AgentProfile;
use crate::pipeline::definition::{Counter, FailureStrategy, Phase};
use crate::pipeline::run::Run;
use crate::pipeline::state::{State, Status};
use crate::pipeline::tasks::{ImplStatus, ReviewStatus, Task, TaskId, Tasks};
use crate::sys::terminal::one_line;

#[derive(Serialize)]
pub struct RunOverview<'a> {
    phases: Vec<PhaseRow<'a>>,
    tasks: Vec<TaskRow>,
    budgets: Vec<BudgetRow>,
}

#[derive(Serialize)]
struct PhaseRow<'a> {
    id: &'a str,
    state: Progress,
    #[serde(skip)]
    is_current: bool,
}

#[derive(Serialize)]
struct TaskRow {
    id: TaskId,
    state: Progress,
    #[serde(flatten)]
    task: Task,
}

#[derive(Serialize)]
struct BudgetRow {
    name: String,
    left: u64,
    of: u64,
}

/// How far a phase or a task has got.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Progress {
    Skipped,
    /// The task is implemented, and has passed its review.
    Passed,
    #[serde(untagged)]
    At(Status),
}

impl<'a> RunOverview<'a> {
    pub fn of(run: &'a Run, limits: &Limits, ledger: &Ledger, now: Time) -> Self {
        let phases = run.pipeline.phases.iter().map(|phase| PhaseRow::of(phase, &run.state));
        let tasks =
            tasks_of(run).0.into_iter().map(|(id, task)| TaskRow { id, state: Progress::of(&task), task });
        let mut budgets = retry_budgets(run, limits);
        budgets.extend(ledger_budgets(run, limits, ledger, now));
        Self { phases: phases.collect(), tasks: tasks.collect(), budgets }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.phases.iter().map(PhaseRow::line).collect();
        if !self.tasks.is_empty() {
            lines.push("  tasks:".to_owned());
        }
        lines.extend(self.tasks.iter().map(TaskRow::line));
        lines.extend(self.budgets.iter().map(BudgetRow::line));
        lines.iter().map(|line| one_line(line).into_owned()).collect()
    }
}

impl<'a> PhaseRow<'a> {
    fn of(Phase { id, .. }: &'a Phase, state: &State) -> Self {
        let is_current = *id == state.current_phase;
        let state = if is_current {
            Progress::At(state.status)
        } else if state.skipped_phases.contains(id) {
            Progress::Skipped
        } else {
            Progress::At(if state.has_completed(id) { Status::Completed } else { Status::Pending })
        };
        Self { id, state, is_current }
    }

    fn line(&self) -> String {
        let mark = if self.is_current { '▶' } else { self.state.mark() };
        format!("  {mark} {:<20} {}", self.id, self.state)
    }
}

impl TaskRow {
    fn line(&self) -> String {
        let Self { id, state, task } = self;
        let needs: Vec<_> = task.depends_on.iter().map(ToString::to_string).collect();
        let needs = if needs.is_empty() { String::new() } else { format!(" ← {}", needs.join(", ")) };
        let mode = if task.is_human_gate() { ", for a person" } else { "" };
        format!("    {} {id} {}{needs} ({state}{mode})", state.mark(), task.title)
    }
}

impl BudgetRow {
    fn new(name: impl Into<String>, of: u64, spent: u64) -> Self {
        Self { name: name.into(), left: of.saturating_sub(spent), of }
    }

    fn line(&self) -> String {
        format!("  budget: {} of {} {} left", self.left, self.of, self.name)
    }
}

impl Progress {
    fn of(task: &Task) -> Self {
        match (task.impl_status, task.review_status) {
            (ImplStatus::Failed, _) | (ImplStatus::Completed, ReviewStatus::CompletedFail) => {
                Self::At(Status::Failed)
            }
            (ImplStatus::Completed, ReviewStatus::Pending) => Self::At(Status::Completed),
            (ImplStatus::Completed, _) => Self::Passed,
            (ImplStatus::InProgress, _) => Self::At(Status::InProgress),
            (ImplStatus::Skipped, _) => Self::Skipped,
            (ImplStatus::Pending, _) => Self::At(Status::Pending),
        }
    }

    fn mark(self) -> char {
        match self {
            Self::At(Status::Completed) | Self::Passed => '✓',
            Self::Skipped => '-',
            Self::At(Status::Failed) => '✗',
            Self::At(Status::InProgress) => '▶',
            Self::At(_) => '·',
        }
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// The run's tasks, or the nodes of its current phase, which enter the state only when that starts.
fn tasks_of(run: &Run) -> Tasks {
    match run.phase() {
        Some(Phase { id, graph: Some(graph), .. }) if run.state.engine.tasks_of.as_ref() != Some(id) => {
            graph.tasks()
        }
        _ => run.state.tasks.clone(),
    }
}

/// The counter that a failure in this phase adds to.
fn counter_of(phase: &Phase) -> Option<&Counter> {
    match phase.on_failure() {
        Some(strategy) => (strategy == FailureStrategy::Retry).then_some(&Counter::PerTask),
        None => phase.verdict.and(phase.counter.as_ref()),
    }
}

fn retry_budgets(run: &Run, limits: &Limits) -> Vec<BudgetRow> {
    let (_, ahead) = run.pipeline.split_at(&run.state.current_phase);
    let mut budgets = Vec::new();
    for counter in ahead.iter().filter_map(counter_of) {
        let (unit, limit) = if counter.ends_in_halt() {
            ("iterations", Limit::MaxIterations)
        } else {
            ("retries", Limit::MaxRetries)
        };
        for retries in
            run.state.retries(counter).iter().filter(|retries| retries.task.is_none() || retries.count > 0)
        {
            budgets.push(BudgetRow::new(
                format!("{} {unit}", retries.name),
                limits.get(limit),
                run.state.spent(retries),
            ));
        }
    }
    budgets
}

fn ledger_budgets(run: &Run, limits: &Limits, ledger: &Ledger, now: Time) -> Vec<BudgetRow> {
    let in_run = |profile: &AgentProfile| profile.run.as_ref() == Some(&run.id);
    let agents: usize = ledger.sessions.values().map(|session| session.agents.slots(now, in_run)).sum();
    let slots = limits.parallel(run.phase().and_then(|phase| phase.parallel_limit));
    let mut budgets = vec![BudgetRow::new("agent slots", slots, agents as u64)];
    if run.has_timeout(Limit::TimeoutPipeline, limits) {
        let clock = ledger.runs.get(&run.id).and_then(|record| record.clock).unwrap_or_default();
        budgets.push(BudgetRow::new("seconds", limits.get(Limit::TimeoutPipeline), clock.millis(now) / 1000));
    }
    budgets
}
