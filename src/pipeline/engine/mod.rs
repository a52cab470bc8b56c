//! The one engine. It chooses every next step from a pipeline's definition, the state and the
//! artifacts, and does no I/O: what else must happen is returned as [`FollowUp`]s.
//!
//! After a refusal the state may be half changed, and must be thrown away.

mod action;
mod batch;
mod commands;
mod completion;
mod completion_gate;
mod dispatch;
mod people;
mod prompts;
mod pushes;
mod quality_gate;
mod questions;
mod retry_limits;
mod single_steps;
mod task_reviews;
mod task_work;
mod test_gate;

pub use action::NextAction;
pub use batch::{Batch, BatchTitle};
pub use completion::Usage;
pub use completion_gate::completion_gate;
pub use dispatch::Due;
pub use prompts::role;
pub use single_steps::TaskField;

use super::artifact::{self, ArtifactCheck, Text};
use super::definition::{BuiltinStep, END, Phase, Pipeline};
use super::findings::Finding;
use super::halt::HaltReason;
use super::redactor::Redactor;
use super::request::{REQUEST_FILE, Request};
use super::state::{LogEntry, State, Status};
use super::state_guards::{Refusal, StateGuard, Violation};
use crate::base::quoting::shell_word;
use crate::base::time::Time;
use crate::base::words::some_of;
use crate::config::{Limits, QualityGate};
use crate::gate::{Colour, Fault};
use crate::pipeline::gating::PhaseGate;
use crate::pipeline::run::Owner;

/// The result of one step of the engine: its value, or why a state guard refuses it.
pub type Transition<T = ()> = Result<T, Refusal>;

const ASK_NEXT: &str = "Run `hookgate next`, and do what it says.";

/// What the engine may ask about a run's files and its work tree.
pub trait Workspace {
    fn read(&self, name: &str) -> Text;
    /// The full path of a file in the workspace, for an agent that may be in any folder.
    fn path(&self, name: &str) -> String;
    /// Why the work tree does not pass this gate. `None` if it does, or if no gate is configured.
    fn gate_fault(&self, gate: PhaseGate) -> anyhow::Result<Option<Fault>>;
    /// The run's branch, if its remote lacks it. `None` also if the remote cannot be asked.
    fn unpushed(&self) -> Option<Unpushed>;
    /// Makes texts fit to publish.
    fn redactor(&self) -> &Redactor;
}

/// A branch that its remote does not have.
pub struct Unpushed {
    pub branch: String,
    pub remote: String,
}

/// One transition in the making: the state that it changes, what it may consult, and its follow-ups.
pub struct Engine<'a> {
    pub pipeline: &'a Pipeline,
    pub owner: Owner,
    pub state: &'a mut State,
    pub workspace: &'a dyn Workspace,
    pub limits: Limits,
    pub quality_gate: QualityGate,
    pub now: Time,
    pub follow_ups: Vec<FollowUp>,
}

/// I/O that a transition needs. The driver carries it out, unless the transition is refused.
#[derive(Debug)]
pub enum FollowUp {
    /// Move a superseded artifact out of the way, so that it cannot be read as a new one.
    Archive(String),
    /// Write a file in the workspace.
    Write {
        name: String,
        text: String,
    },
    /// Add a review's findings to `patterns.json`.
    Learn {
        agent: String,
        findings: Vec<Finding>,
    },
    Halt(HaltReason),
    /// Note how the tests stand, because a red phase begins.
    MarkTests,
    /// Note that agents are given new work, so that changes from here on count as theirs.
    Dispatched,
    /// Note that the agents' result has been taken.
    Reported,
    /// Take what must not be published out of this file.
    Redact(String),
    /// Note that a person has accepted the reasons for which the push waited.
    ApproveHold,
    /// Note that the final commit is due, so that it is made even after a crash.
    OweFinalCommit,
    /// Drop the hooks' figures for this phase, now that they have been logged.
    ForgetUsage,
    /// Add the phase's result to the decision log.
    Log {
        phase: String,
        result: PhaseResult,
        usage: Usage,
    },
    /// Show a warning.
    Warn(String),
    /// Show a message.
    Tell(String),
}

/// How a phase stands, for the decision log.
#[derive(Clone, Copy, Debug)]
pub enum PhaseResult {
    Running,
    Passed,
    Failed,
}

impl<'a> Engine<'a> {
    /// The phase that the run is in. A finished run is refused.
    fn current(&self) -> Transition<&'a Phase> {
        if self.state.is_finished() {
            let cause = format!("the run is already {}", self.state.status);
            return Err(
                StateGuard::CurrentPhase.refuses(cause, "Begin another with `hookgate start REQUEST`.")
            );
        }
        let remedy = "The run cannot go on. Tell the user, who can type: ! hookgate abandon";
        self.named(&self.state.current_phase)
            .map_err(|unknown| Violation { remedy: remedy.to_owned(), ..unknown }.into())
    }

    fn named(&self, id: &str) -> Result<&'a Phase, Violation> {
        let Pipeline { name, phases, .. } = self.pipeline;
        self.pipeline.phase(id).ok_or_else(|| {
            let known = some_of(phases.iter().map(|phase| &phase.id), 20);
            StateGuard::CurrentPhase
                .violation(format!("{name} has no phase {id}"), format!("Name one of: {known}"))
        })
    }

    /// The workspace, for a command that a message suggests.
    fn workspace_word(&self) -> String {
        shell_word(self.workspace.path("").trim_end_matches('/'))
    }

    fn check(&self, phase: &Phase, file: &str) -> ArtifactCheck {
        artifact::check(phase, file, self.workspace.read(file), &self.limits)
    }

    fn exists(&self, file: &str) -> bool {
        !matches!(self.workspace.read(file), Ok(None))
    }

    fn request(&self) -> Request {
        Request::from_file(&self.workspace.read(REQUEST_FILE).ok().flatten().unwrap_or_default())
    }

    /// The request as a commit or a pull request may show it.
    fn public_request(&self) -> Request {
        let request = self.request();
        Request { text: self.workspace.redactor().text(&request.text), ..request }
    }

    fn warn(&mut self, guard: StateGuard, message: String) {
        self.follow_ups.push(FollowUp::Warn(guard.says(&message)));
    }

    /// Whether the run passes over `phase`: its effort skips it, `--no-pr` was given, or there is no issue to
    /// report to.
    fn is_skipped(&self, phase: &Phase) -> bool {
        self.state.skipped_phases.contains(&phase.id)
            || match phase.step {
                Some(BuiltinStep::PullRequest) => self.state.skip_pr,
                Some(BuiltinStep::PostToSource) => self.request().source.is_none(),
                _ => false,
            }
    }

    /// Whether only a person can complete `phase`: it is a checkpoint, or posts to a tracker that has no
    /// command.
    fn is_for_person(&self, phase: &Phase) -> bool {
        let has_no_command = |request: Request| request.source.is_some() && request.github_issue().is_none();
        phase.is_checkpoint()
            || (phase.step == Some(BuiltinStep::PostToSource) && has_no_command(self.request()))
    }

    /// Whether `phase` is a checkpoint that `--auto` passes, because the review before it has approved.
    fn is_auto_approved(&self, phase: &Phase) -> bool {
        let was_reviewed = |review: &Phase| {
            review.verdict.is_some() && self.state.has_completed(&review.id) && !self.is_skipped(review)
        };
        phase.is_checkpoint()
            && self.state.auto_approve
            && self.state.status == Status::Pending
            && !self.state.is_revision_pending(&phase.id)
            && self.pipeline.split_at(&phase.id).0.last().is_some_and(was_reviewed)
    }

    /// Moves past the phases that need nobody, but not past `until`.
    fn pass_idle_phases(&mut self, until: Option<&str>) {
        while let Some(phase) = self.current().ok().filter(|phase| Some(phase.id.as_str()) != until) {
            if self.is_skipped(phase) {
                self.state.skip(&phase.id);
                self.log(&phase.id, &Usage::named("skipped"));
            } else if self.is_auto_approved(phase) {
                self.log(&phase.id, &Usage::named("checkpoint"));
            } else if !phase.is_empty() {
                return;
            }
            self.advance(phase);
        }
    }

    /// Marks `phase` as in progress, unless it already is.
    fn begin(&mut self, phase: &Phase) {
        if self.state.status != Status::InProgress {
            self.state.status = Status::InProgress;
            self.state.timestamps.phase_started = Some(self.now.to_string());
            self.state.error = serde_json::Value::Null;
            if phase.step.is_none() {
                self.follow_ups.push(FollowUp::Dispatched);
            }
            if phase.gate == Some(Colour::Red) {
                self.follow_ups.push(FollowUp::MarkTests);
            }
            self.follow_ups.push(FollowUp::Log {
                phase: phase.id.clone(),
                result: PhaseResult::Running,
                usage: Usage::default(),
            });
        }
    }

    /// Marks `phase` as completed, and moves to the next one or to the end.
    fn advance(&mut self, phase: &Phase) {
        if !self.state.has_completed(&phase.id) {
            self.state.completed_phases.push(phase.id.clone());
        }
        match self.pipeline.split_at(&phase.id).1.get(1) {
            Some(successor) => self.move_to(&successor.id, Status::Pending),
            None => self.move_to(END, Status::Completed),
        }
    }

    /// Moves back to the author of what `judge` has turned down. The reviews in between stay for the author
    /// to read.
    fn rewind(&mut self, judge: &Phase) -> Transition {
        let author = self.named(judge.back_to.as_deref().unwrap_or(&judge.id))?;
        let (_, redone) = self.pipeline.split_at(&author.id);
        self.state.completed_phases.retain(|id| redone.iter().all(|phase| phase.id != *id));
        let reviews = redone.iter().filter(|phase| phase.verdict.is_some() && phase.tasks.is_none());
        let superseded: Vec<_> =
            reviews.filter_map(|phase| phase.artifact.clone()).filter(|file| self.exists(file)).collect();
        self.state.engine.superseded.extend(superseded);
        self.move_to(&author.id, Status::Pending);
        Ok(())
    }

    fn move_to(&mut self, phase: &str, status: Status) {
        self.state.current_phase = phase.to_owned();
        self.state.status = status;
        self.state.timestamps.phase_started = None;
    }

    fn log(&mut self, phase: &str, usage: &Usage) {
        let Usage { tokens, duration_ms, model } = usage.clone();
        self.state.phase_log.push(LogEntry {
            phase: phase.to_owned(),
            tokens,
            duration_ms,
            model,
            timestamp: self.now.to_string(),
        });
    }
}
