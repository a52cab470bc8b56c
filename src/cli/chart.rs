//! How `status` draws a run: its phases, its task graph and the budgets left.

use serde::Serialize;

use crate::config::{Limit, Limits};
use crate::ledger::Ledger;
use crate::pipeline::definition::{Counter, FailureStrategy, Graph, Phase};
use crate::pipeline::run::Run;
use crate::pipeline::tasks::{ImplStatus, ReviewStatus, Task, TaskId};
use crate::terminal::one_line;
use crate::time::Time;

#[derive(Serialize)]
pub struct Chart<'a> {
    phases: Vec<PhaseRow<'a>>,
    tasks: Vec<TaskRow>,
    budgets: Vec<Budget>,
}

#[derive(Serialize)]
struct PhaseRow<'a> {
    id: &'a str,
    state: String,
}

#[derive(Serialize)]
struct TaskRow {
    id: TaskId,
    state: &'static str,
    #[serde(flatten)]
    task: Task,
}

#[derive(Serialize)]
struct Budget {
    name: String,
    left: u64,
    of: u64,
}

impl<'a> Chart<'a> {
    pub fn of(run: &'a Run, limits: &Limits, ledger: &Ledger, now: Time) -> Self {
        let state = &run.state;
        let phases = run.pipeline.phases.iter().map(|phase| PhaseRow {
            id: &phase.id,
            state: match &phase.id {
                id if *id == state.current_phase => state.status.to_string(),
                id if state.skipped_phases.contains(id) => "skipped".to_owned(),
                id if state.has_completed(id) => "completed".to_owned(),
                _ => "pending".to_owned(),
            },
        });
        // A spec's nodes enter the state only when their phase starts.
        let unstarted = run.phase().filter(|phase| state.engine.tasks_of.as_ref() != Some(&phase.id));
        let tasks = unstarted
            .and_then(|phase| phase.graph.as_ref())
            .map_or_else(|| state.tasks.clone(), Graph::tasks);
        let tasks = tasks.0.into_iter().map(|(id, task)| TaskRow { id, state: task_state(&task), task });
        Self { phases: phases.collect(), tasks: tasks.collect(), budgets: budgets(run, limits, ledger, now) }
    }

    pub fn lines(&self, current_phase: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for PhaseRow { id, state } in &self.phases {
            let mark = if *id == current_phase { '▶' } else { mark(state) };
            lines.push(format!("  {mark} {id:<20} {state}"));
        }
        lines.extend((!self.tasks.is_empty()).then(|| "  tasks:".to_owned()));
        for TaskRow { id, state, task } in &self.tasks {
            let needs: Vec<_> = task.depends_on.iter().map(ToString::to_string).collect();
            let needs = if needs.is_empty() { String::new() } else { format!(" ← {}", needs.join(", ")) };
            let mode = if task.is_human_gate() { ", for a person" } else { "" };
            lines.push(format!("    {} {id} {}{needs} ({state}{mode})", mark(state), task.title));
        }
        lines.extend(
            self.budgets
                .iter()
                .map(|Budget { name, left, of }| format!("  budget: {left} of {of} {name} left")),
        );
        lines.iter().map(|line| one_line(line).into_owned()).collect()
    }
}

fn mark(state: &str) -> char {
    match state {
        "completed" | "passed" => '✓',
        "skipped" => '-',
        "failed" => '✗',
        "in_progress" => '▶',
        _ => '·',
    }
}

fn task_state(task: &Task) -> &'static str {
    match (task.impl_status, task.review_status) {
        (ImplStatus::Failed, _) | (ImplStatus::Completed, ReviewStatus::CompletedFail) => "failed",
        (ImplStatus::Completed, ReviewStatus::Pending) => "completed",
        (ImplStatus::Completed, _) => "passed",
        (ImplStatus::InProgress, _) => "in_progress",
        (ImplStatus::Skipped, _) => "skipped",
        (ImplStatus::Pending, _) => "pending",
    }
}

/// The counter that a failure in this phase adds to.
fn counter_of(phase: &Phase) -> Option<&Counter> {
    match &phase.graph {
        Some(graph) => (graph.on_failure == FailureStrategy::Retry).then_some(&Counter::PerTask),
        None => phase.verdict.and(phase.counter.as_ref()),
    }
}

fn budgets(run: &Run, limits: &Limits, ledger: &Ledger, now: Time) -> Vec<Budget> {
    let budget = |name: String, limit, spent: u64| Budget {
        name,
        left: limits.get(limit).saturating_sub(spent),
        of: limits.get(limit),
    };
    let (_, ahead) = run.pipeline.split_at(&run.state.current_phase);
    let mut budgets = Vec::new();
    for counter in ahead.iter().filter_map(counter_of) {
        let (unit, limit) = if matches!(counter, Counter::Rounds(_)) {
            ("iterations", Limit::MaxIterations)
        } else {
            ("retries", Limit::MaxRetries)
        };
        let counters = run
            .state
            .retries(counter)
            .into_iter()
            .filter(|retries| retries.task.is_none() || retries.count > 0);
        budgets.extend(
            counters
                .map(|retries| budget(format!("{} {unit}", retries.name), limit, run.state.spent(&retries))),
        );
    }
    let agents = ledger
        .sessions
        .values()
        .map(|session| session.agents.slots(now, |brief| brief.run.as_ref() == Some(&run.id)));
    budgets.push(budget("agent slots".to_owned(), Limit::MaxParallelAgents, agents.sum::<usize>() as u64));
    let clock = ledger.runs.get(&run.id).and_then(|record| record.clock).unwrap_or_default();
    if run.has_timeout(Limit::TimeoutPipeline, limits) {
        budgets.push(budget("seconds".to_owned(), Limit::TimeoutPipeline, clock.millis(now) / 1000));
    }
    budgets
}
