//! The one engine. It chooses every next step from a pipeline's definition, the state and the
//! artifacts, and does no I/O: what else must happen is returned as [`Chore`]s.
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

pub use action::Action;
pub use batch::{Batch, BatchTitle};
pub use completion::Usage;
pub use completion_gate::completion_gate;
pub use dispatch::Due;
pub use prompts::role;
pub use single_steps::TaskField;

use super::artifact::{self, Check, Text};
use super::definition::{END, Phase, Pipeline, Step};
use super::findings::Finding;
use super::halt::Reason;
use super::redactor::Redactor;
use super::request::{REQUEST_FILE, Request};
use super::state::{LogEntry, State, Status};
use super::state_guards::{Objection, Refusal, StateGuard};
use crate::base::quoting::shell_word;
use crate::base::time::Time;
use crate::base::words::some_of;
use crate::config::{Limits, QualityGate};
use crate::gate::{Colour, Fault};

pub type Transition<T = ()> = Result<T, Refusal>;

const ASK_NEXT: &str = "Run `hookgate next`, and do what it says.";

/// What the engine may ask about a run's files and its work tree.
pub trait Workspace {
    fn read(&self, name: &str) -> Text;
    /// The full path, for an agent that may be in any folder.
    fn path(&self, name: &str) -> String;
    /// Why the work tree does not pass this gate. `None` if it does, or if no gate is configured.
    fn gate_fault(&self, colour: Colour) -> anyhow::Result<Option<Fault>>;
    /// `None` if the remote has the run's branch, or cannot be asked.
    fn unpushed(&self) -> Option<Unpushed>;
    /// Makes texts fit to publish.
    fn redactor(&self) -> &Redactor;
}

pub struct Unpushed {
    pub branch: String,
    pub remote: String,
}

pub struct Engine<'a> {
    pub pipeline: &'a Pipeline,
    pub state: &'a mut State,
    pub workspace: &'a dyn Workspace,
    pub limits: Limits,
    pub quality_gate: QualityGate,
    pub now: Time,
    pub chores: Vec<Chore>,
}

#[derive(Debug)]
pub enum Chore {
    /// Move a superseded artifact out of the way, so that it cannot be read as a new one.
    Archive(String),
    Write {
        name: String,
        text: String,
    },
    Learn {
        agent: String,
        findings: Vec<Finding>,
    },
    Halt(Reason),
    /// A red phase begins, so note how the tests stand.
    MarkTests,
    /// Agents are given new work.
    Dispatched,
    /// Their result has been taken.
    Reported,
    /// Take what must not be published out of this file.
    Redact(String),
    /// A person has accepted the reasons for which the push waited.
    ApproveHold,
    OweFinalCommit,
    /// The hooks' figures for this phase have been logged.
    ForgetUsage,
    Log {
        phase: String,
        result: PhaseResult,
        usage: Usage,
    },
    Warn(String),
    Tell(String),
}

#[derive(Clone, Copy, Debug)]
pub enum PhaseResult {
    Running,
    Passed,
    Failed,
}

impl<'a> Engine<'a> {
    fn current(&self) -> Transition<&'a Phase> {
        if self.state.is_finished() {
            let cause = format!("the run is already {}", self.state.status);
            return Err(
                StateGuard::CurrentPhase.refuses(cause, "Begin another with `hookgate start REQUEST`.")
            );
        }
        let way_on = "The run cannot go on. Tell the user, who can type: ! hookgate abandon";
        self.named(&self.state.current_phase)
            .map_err(|unknown| Objection { way_on: way_on.to_owned(), ..unknown }.into())
    }

    fn named(&self, id: &str) -> Result<&'a Phase, Objection> {
        let Pipeline { name, phases, .. } = self.pipeline;
        self.pipeline.phase(id).ok_or_else(|| {
            let known = some_of(phases.iter().map(|phase| &phase.id), 20);
            StateGuard::CurrentPhase
                .objects(format!("{name} has no phase {id}"), format!("Name one of: {known}"))
        })
    }

    /// The workspace, for a command that a message suggests.
    fn workspace_word(&self) -> String {
        shell_word(self.workspace.path("").trim_end_matches('/'))
    }

    fn check(&self, phase: &Phase, file: &str) -> Check {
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
        self.chores.push(Chore::Warn(guard.says(&message)));
    }

    /// D14, D24 and D26.
    fn is_skipped(&self, phase: &Phase) -> bool {
        self.state.skipped_phases.contains(&phase.id)
            || match phase.step {
                Some(Step::PullRequest) => self.state.skip_pr,
                Some(Step::PostToSource) => self.request().source.is_none(),
                _ => false,
            }
    }

    /// D26: only a person can post to a tracker that has no command.
    fn is_for_person(&self, phase: &Phase) -> bool {
        let has_no_command = |request: Request| request.source.is_some() && request.github_issue().is_none();
        phase.is_checkpoint() || (phase.step == Some(Step::PostToSource) && has_no_command(self.request()))
    }

    /// D20: with `--auto`, the approval of the review before a checkpoint passes it.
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

    fn begin(&mut self, phase: &Phase) {
        if self.state.status != Status::InProgress {
            self.state.status = Status::InProgress;
            self.state.timestamps.phase_started = Some(self.now.to_string());
            self.state.error = serde_json::Value::Null;
            self.chores.extend(phase.step.is_none().then_some(Chore::Dispatched));
            self.chores.extend((phase.gate == Some(Colour::Red)).then_some(Chore::MarkTests));
            self.chores.push(Chore::Log {
                phase: phase.id.clone(),
                result: PhaseResult::Running,
                usage: Usage::default(),
            });
        }
    }

    fn advance(&mut self, phase: &Phase) {
        if !self.state.has_completed(&phase.id) {
            self.state.completed_phases.push(phase.id.clone());
        }
        match self.pipeline.split_at(&phase.id).1.get(1) {
            Some(successor) => self.move_to(&successor.id, Status::Pending),
            None => self.move_to(END, Status::Completed),
        }
    }

    /// Back to the author of what `judge` has turned down. The reviews in between stay for the author to read.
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
        (self.state.current_phase, self.state.status) = (phase.to_owned(), status);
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
