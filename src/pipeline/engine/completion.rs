//! Checking a phase's result and routing on it. `report` and `state phase-complete` both end here.

use super::{Chore, Engine, PhaseResult, Transition};
use crate::config::{Limit, QualityGate};
use crate::pipeline::artifact::Check;
use crate::pipeline::definition::{Counter, Phase, TaskWork};
use crate::pipeline::findings::Severity;
use crate::pipeline::halt::Reason;
use crate::pipeline::state::{Retries, Status};
use crate::pipeline::state_guards::{Objection, Refusal, StateGuard};
use crate::pipeline::tasks::{ImplStatus, TaskId};
use crate::pipeline::verdict::Grade;

/// `majority_pass` puts up with this many issues that are not critical.
const MOST_LESSER_ISSUES: usize = 2;

/// What a phase has cost.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub tokens: u64,
    pub duration_ms: u64,
    pub model: String,
}

impl Usage {
    /// For a phase without an agent, `model` says how it was passed.
    pub(super) fn named(model: &str) -> Self {
        Self { model: model.to_owned(), ..Self::default() }
    }
}

impl Engine<'_> {
    /// Takes the result of the action that `next` gave. `failed` names the nodes whose agents died.
    pub fn report(&mut self, usage: Usage, failed: &[TaskId]) -> Transition {
        let phase = self.current()?;
        if self.is_for_person(phase) || self.state.status == Status::AwaitingHuman {
            return Err(Refusal(vec![self.waits_for_person(phase)]));
        }
        // What is in the workspace is then from an earlier round.
        let is_rework = !self.state.engine.superseded.is_empty()
            || phase.tasks.is_some()
            || self.state.has_logged(&phase.id);
        let tasks = self.dispatched(phase);
        let sent_back =
            self.state.tasks.ids(|task| task.has_failed_review() && task.impl_status == ImplStatus::Pending);
        let is_unstarted = self.state.status != Status::InProgress
            && (phase.artifact.is_none() || is_rework || self.is_skipped(phase));
        if is_unstarted || tasks.iter().any(|id| sent_back.contains(id)) {
            return Err(StateGuard::CurrentPhase
                .refuses(format!("{} has not started; run `hookgate next` first", phase.id)));
        }
        if let Some(id) = failed.iter().find(|id| phase.graph.is_none() || !tasks.contains(id)) {
            return Err(
                StateGuard::CurrentPhase.refuses(format!("--failed {id} is not a node that is running"))
            );
        }
        let checks = self.checks(phase, &tasks, failed);
        Refusal::of(objections(phase, &checks))?;
        self.prove(phase)?;
        let usage = self.filled_in(phase, usage);
        self.log(phase, &usage);
        self.chores.push(Chore::ForgetUsage);
        self.conclude(phase, &tasks, checks, usage)
    }

    pub(super) fn waits_for_person(&self, phase: &Phase) -> Objection {
        let advice = "show them what `hookgate next` prints; only they can run `hookgate approve`";
        StateGuard::Checkpoint.says(format!("{} waits for a person: {advice}", phase.id))
    }

    /// The last check, since it may take minutes.
    pub(super) fn prove(&self, phase: &Phase) -> Transition {
        let fault = phase.gate.and_then(|colour| self.workspace.gate_fault(colour));
        Refusal::of(
            fault.map(|fault| StateGuard::Gate.says(format!("{} cannot complete: {fault}", phase.id))),
        )
    }

    fn filled_in(&self, phase: &Phase, mut usage: Usage) -> Usage {
        let started = self.state.timestamps.phase_started.as_deref().and_then(crate::time::Time::parse);
        if usage.duration_ms == 0 {
            usage.duration_ms = started.map_or(0, |started| self.now.millis_since(started));
        }
        if usage.model.is_empty() {
            usage.model =
                phase.step.map(|_| "exec".to_owned()).or_else(|| phase.model.clone()).unwrap_or_default();
        }
        usage
    }

    /// One for each of `tasks`, or else one for the phase's artifact.
    pub(super) fn checks(&self, phase: &Phase, tasks: &[TaskId], failed: &[TaskId]) -> Vec<Check> {
        let of_task = |id: &TaskId| match failed.contains(id) {
            true => Check { grade: Some(Grade::Bad), ..Check::default() },
            false => self.check(phase, &phase.artifact_of(*id)),
        };
        match phase.tasks {
            Some(_) => tasks.iter().map(of_task).collect(),
            None => phase.artifact.iter().map(|file| self.check(phase, file)).collect(),
        }
    }

    /// Acts on checks that have no errors.
    pub(super) fn conclude(
        &mut self,
        phase: &Phase,
        tasks: &[TaskId],
        mut checks: Vec<Check>,
        usage: Usage,
    ) -> Transition {
        if self.state.status != Status::InProgress && !phase.is_checkpoint() && phase.agent.is_some() {
            self.warn(
                StateGuard::NotInProgress,
                format!("{} was {}, not in_progress", phase.id, self.state.status),
            );
        }
        for check in &mut checks {
            self.chores.extend(
                check.warnings.iter().map(|warning| Chore::Warn(format!("{} {warning}", check.file))),
            );
            if phase.counts_findings {
                check.grade = Some(self.apply_quality_gate(check));
            }
            if phase.reviews {
                let agent = phase.agent.clone().unwrap_or_default();
                self.chores.push(Chore::Learn { agent, findings: std::mem::take(&mut check.findings) });
            }
        }
        let is_bad = checks.iter().any(|check| check.grade == Some(Grade::Bad));
        let result = if is_bad { PhaseResult::Failed } else { PhaseResult::Passed };
        self.chores.push(Chore::Log { phase: phase.id.clone(), result, usage });
        self.chores.extend(std::mem::take(&mut self.state.engine.superseded).into_iter().map(Chore::Archive));
        let graded = tasks.iter().copied().zip(checks.iter().map(|check| check.grade));
        match phase.tasks {
            Some(TaskWork::Implement) => self.take_tasks(phase, graded.collect()),
            Some(TaskWork::Review) => return self.take_reviews(phase, graded.collect()),
            None if is_bad => return self.turn_down(phase),
            None => self.accept(phase),
        }
        Ok(())
    }

    pub(super) fn accept(&mut self, phase: &Phase) {
        if phase.commits {
            self.state.needs_batch_commit = true;
        }
        self.advance(phase);
    }

    fn turn_down(&mut self, review: &Phase) -> Transition {
        review.counter.iter().for_each(|counter| self.state.count_round(counter));
        let Some(counter @ Counter::Rounds(_)) = &review.counter else {
            if self.exhausted(review).is_empty() {
                return self.rewind(review);
            }
            self.state.status = Status::AwaitingHuman;
            return Ok(());
        };
        let rounds = self.state.retries(counter).iter().map(|retries| self.state.spent(retries)).max();
        if rounds >= Some(self.limits.get(Limit::MaxIterations)) {
            self.chores.push(Chore::Tell("[Guard] 🛑 Max iterations reached — pipeline stopped".to_owned()));
            self.chores.push(Chore::Halt(Reason::MaxIterations));
        }
        self.rewind(review)
    }

    /// D21: the review's counters that have reached `max_retries`.
    pub(super) fn exhausted(&self, review: &Phase) -> Vec<Retries> {
        let counter = review
            .counter
            .as_ref()
            .filter(|counter| review.verdict.is_some() && !matches!(counter, Counter::Rounds(_)));
        let mut counters = counter.map(|counter| self.state.retries(counter)).unwrap_or_default();
        counters.retain(|retries| {
            let has_failed = retries
                .task
                .and_then(|id| self.state.tasks.get(id))
                .is_none_or(|task| task.has_failed_review());
            has_failed && self.state.spent(retries) >= self.limits.get(Limit::MaxRetries).max(1)
        });
        counters
    }

    /// Another orchestrator may have counted the last round without stopping the run.
    pub(super) fn was_turned_down_at_limit(&self, phase: &Phase) -> bool {
        let is_bad = |file: &String| self.check(phase, file).grade == Some(Grade::Bad);
        !self.exhausted(phase).is_empty() && phase.artifact.as_ref().is_some_and(is_bad)
    }

    /// The findings decide. A FAIL that names none stands.
    fn apply_quality_gate(&mut self, check: &Check) -> Grade {
        let [critical, major, minor] = Severity::ALL
            .map(|severity| check.findings.iter().filter(|finding| finding.severity == severity).count());
        let (name, tolerated) = match self.quality_gate {
            QualityGate::AllPass => ("all_pass", major == 0),
            QualityGate::MajorityPass => ("majority_pass", major + minor <= MOST_LESSER_ISSUES),
        };
        let passes =
            critical == 0 && tolerated && !(check.findings.is_empty() && check.grade == Some(Grade::Bad));
        self.chores.push(Chore::Tell(format!(
            "[Quality Gate Check]\n├── Critical issues: {critical}\n├── Major issues: {major}\n├── Minor issues: {minor}\n\
             ├── Gate: {name}\n└── Result: {}",
            if passes { "PASS" } else { "FAIL" }
        )));
        if passes { Grade::Good } else { Grade::Bad }
    }
}

pub(super) fn objections(phase: &Phase, checks: &[Check]) -> Vec<Objection> {
    let mut objections = Vec::new();
    for check in checks {
        let guard = if check.missing { StateGuard::ArtifactExists } else { StateGuard::Content };
        objections.extend(
            check
                .errors
                .iter()
                .map(|error| guard.says(format!("{} cannot complete: {} {error}", phase.id, check.file))),
        );
    }
    objections
}
